//! The properties that `for-in`, `Object.keys` and a spread list.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::{Array, Attributes, Object, Property, PropertyKey};
use crate::heap::{Charge, Gc, List};
use crate::{JsResult, Value, Vm};

const MAX_PLAIN_CHAIN: usize = 8;

impl Gc<Object> {
    /// The own enumerable string keys, if the shape alone tells them. The array is shared: never
    /// let a program have it.
    #[inline]
    pub fn cached_enumerable_keys(self, vm: &mut Vm) -> Option<Gc<Array>> {
        let shape = self.shape(vm);
        if shape.is_unique() || !self.lists_only_its_shape(vm) {
            return None;
        }
        shape.enumeration.get().or_else(|| {
            let names = Array::new(vm);
            self.append_listed_names(vm, names);
            shape.enumeration.set(vm, shape, Some(names));
            Some(names)
        })
    }

    /// [EnumerableOwnProperties](https://tc39.es/ecma262/#sec-enumerableownproperties) for keys, as
    /// a new array.
    pub fn enumerable_keys(self, vm: &mut Vm) -> JsResult<Gc<Array>> {
        if let Some(shared) = self.cached_enumerable_keys(vm) {
            return shared.copy(vm);
        }
        let names = Array::new(vm);
        let list_if_enumerable = |vm: &mut Vm, key: PropertyKey| -> JsResult<()> {
            vm.poll()?;
            if key.as_symbol().is_none()
                && self
                    .get_own_property(vm, key)?
                    .is_some_and(Property::is_enumerable)
            {
                let name = key.to_value(vm);
                names.push(vm, name);
            }
            Ok(())
        };
        if self.exotic(vm).is_some() {
            for &key in self.own_keys(vm)?.iter() {
                list_if_enumerable(vm, key)?;
            }
            return Ok(names);
        }
        names.reserve(vm, self.element_count() + self.shape(vm).slot_count())?;
        for index in self.element_indices() {
            list_if_enumerable(vm, PropertyKey::from_index(index))?;
        }
        self.materialize(vm);
        self.append_listed_names(vm, names);
        Ok(names)
    }

    fn append_listed_names(self, vm: &mut Vm, names: Gc<Array>) {
        let shape = self.shape(vm);
        for index in 0..shape.slot_count() {
            let entry = shape.entry_at(index);
            if entry.is_listed() {
                names.push(vm, entry.key.into());
            }
        }
    }

    /// The keys that `for-in` visits. The array may be shared: never let a program have it.
    pub fn for_in_keys(self, vm: &mut Vm) -> JsResult<Gc<Array>> {
        if self.exotic(vm).is_none() && self.inherits_no_enumerable(vm) {
            return self
                .cached_enumerable_keys(vm)
                .map_or_else(|| self.enumerable_keys(vm), Ok);
        }
        if let Some(keys) = self.keys_of_plain_chain(vm) {
            return Ok(keys);
        }
        let keys = Array::new(vm);
        let mut alive = List::<PropertyKey>::new();
        // Untraced: `alive` keeps these alive.
        let mut seen: FxHashSet<PropertyKey> = FxHashSet::default();
        let mut charge = Charge::default();
        let mut next = Some(self);
        while let Some(object) = next {
            vm.poll()?;
            let own = object.own_keys(vm)?;
            charge.raise_to(vm, (alive.len() + own.len()) * PropertyKey::BYTES_IN_SET)?;
            alive.extend_from_slice(vm, &own);
            for &key in own.iter().filter(|key| key.as_symbol().is_none()) {
                vm.poll()?;
                let Some(property) = object.get_own_property(vm, key)? else {
                    continue;
                };
                if seen.insert(key) && property.is_enumerable() {
                    let name = key.to_value(vm);
                    keys.push(vm, name);
                }
            }
            next = object.get_prototype_of(vm)?;
        }
        Ok(keys)
    }

    /// The keys for `for-in`, if the shapes of a short chain tell them all.
    fn keys_of_plain_chain(self, vm: &mut Vm) -> Option<Gc<Array>> {
        // Untraced: they all fit in line, on the stack.
        let mut chain = SmallVec::<[Gc<Object>; MAX_PLAIN_CHAIN]>::new();
        let mut next = Some(self);
        while let Some(object) = next {
            let has_length = object.as_array().is_some();
            if chain.len() == MAX_PLAIN_CHAIN || has_length || !object.lists_only_its_shape(vm) {
                return None;
            }
            object.materialize(vm);
            chain.push(object);
            next = object.shape(vm).prototype;
        }
        let keys = Array::new(vm);
        for (depth, object) in chain.iter().enumerate() {
            let shape = object.shape(vm);
            for index in 0..shape.slot_count() {
                let entry = shape.entry_at(index);
                if entry.is_listed()
                    && chain[..depth]
                        .iter()
                        .all(|nearer| nearer.shape(vm).find(entry.key).is_none())
                {
                    keys.push(vm, entry.key.into());
                }
            }
        }
        Some(keys)
    }

    #[inline]
    fn lists_only_its_shape(self, vm: &Vm) -> bool {
        !self.may_have_elements() && self.exotic(vm).is_none()
    }

    fn inherits_no_enumerable(self, vm: &mut Vm) -> bool {
        let mut object = self;
        while let Some(prototype) = object.shape(vm).prototype {
            prototype.materialize(vm);
            if prototype.shape(vm).table.borrow().may_be_listed
                || !prototype.lists_only_its_shape(vm)
            {
                return false;
            }
            object = prototype;
        }
        true
    }
}

/// Visits each own enumerable property with its value, in the order of the keys.
pub fn for_each_enumerable(
    vm: &mut Vm,
    object: Gc<Object>,
    with_symbols: bool,
    mut visit: impl FnMut(&mut Vm, PropertyKey, Value) -> JsResult<()>,
) -> JsResult<()> {
    vm.poll()?;
    let shape = object.shape(vm);
    // Then the shape's slots are all the keys, in their order, and each is an enumerable string.
    if object
        .cached_enumerable_keys(vm)
        .is_some_and(|keys| keys.length.get() as usize == shape.slot_count())
    {
        for index in 0..shape.slot_count() {
            let (key, attributes, location) = shape.property_at(index);
            let value =
                match object.shape_id() == shape.id && !attributes.contains(Attributes::ACCESSOR) {
                    true => Some(object.load(location)),
                    false => enumerable_value(vm, object, key)?,
                };
            value.map_or(Ok(()), |value| visit(vm, key, value))?;
        }
        return Ok(());
    }
    for &key in object
        .own_keys(vm)?
        .iter()
        .filter(|key| with_symbols || key.as_symbol().is_none())
    {
        vm.poll()?;
        enumerable_value(vm, object, key)?.map_or(Ok(()), |value| visit(vm, key, value))?;
    }
    Ok(())
}

#[inline]
pub fn is_enumerable(vm: &mut Vm, object: Gc<Object>, key: PropertyKey) -> JsResult<bool> {
    Ok(object
        .get_own_property(vm, key)?
        .is_some_and(|property| property.is_enumerable()))
}

fn enumerable_value(vm: &mut Vm, object: Gc<Object>, key: PropertyKey) -> JsResult<Option<Value>> {
    is_enumerable(vm, object, key)?
        .then(|| object.get(vm, key))
        .transpose()
}
