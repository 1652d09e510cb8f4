//! The keys that `for-in` and `Object.keys` list.

use rustc_hash::FxHashSet;

use super::{Array, Attributes, Object, PropertyKey};
use crate::heap::{Gc, List};
use crate::{JsResult, Value, Vm};

impl Gc<Object> {
    /// The own enumerable string keys, if the shape alone tells them. The array is shared: never let a program have it.
    pub fn cached_enumerable_keys(self, vm: &mut Vm) -> Option<Gc<Array>> {
        let shape = self.shape(vm);
        if shape.is_unique() || !self.lists_only_its_shape(vm) {
            return None;
        }
        shape.enumeration.get().or_else(|| {
            let listed = shape.entries().into_iter().filter(|entry| entry.attributes.contains(Attributes::ENUMERABLE));
            let names: Vec<Value> = listed.filter_map(|entry| entry.key.as_name()).map(Value::from).collect();
            shape.enumeration.set(Some(Array::from_values(vm, &names)));
            vm.heap.write_barrier(shape);
            shape.enumeration.get()
        })
    }

    /// The keys that `for-in` visits. The array may be shared: never let a program have it.
    pub fn for_in_keys(self, vm: &mut Vm) -> JsResult<Gc<Array>> {
        if let Some(keys) = self.cached_enumerable_keys(vm).filter(|_| self.inherits_no_enumerable(vm)) {
            return Ok(keys);
        }
        let (keys, mut seen, mut alive) = (Array::new(vm), FxHashSet::default(), List::<PropertyKey>::new());
        let mut next = Some(self);
        while let Some(object) = next {
            vm.poll()?;
            let own = object.own_keys(vm)?;
            alive.extend_from_slice(vm, &own);
            for &key in own.iter().filter(|key| key.as_symbol().is_none()) {
                vm.poll()?;
                let Some(property) = object.get_own_property(vm, key)? else { continue };
                if seen.insert(key) && property.is_enumerable() {
                    let name = key.to_value(vm);
                    keys.push(vm, name);
                }
            }
            next = object.get_prototype_of(vm)?;
        }
        Ok(keys)
    }

    fn lists_only_its_shape(self, vm: &Vm) -> bool {
        !self.may_have_elements() && self.exotic(vm).is_none()
    }

    fn inherits_no_enumerable(self, vm: &mut Vm) -> bool {
        let mut object = self;
        while let Some(prototype) = object.shape(vm).prototype {
            prototype.materialize(vm);
            let shape = prototype.shape(vm);
            let has_enumerable = shape
                .table
                .borrow()
                .entries
                .iter()
                .any(|entry| entry.attributes.contains(Attributes::ENUMERABLE) && entry.key.as_name().is_some());
            if has_enumerable || !prototype.lists_only_its_shape(vm) {
                return false;
            }
            object = prototype;
        }
        true
    }
}
