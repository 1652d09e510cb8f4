//! [The arguments object](https://tc39.es/ecma262/#sec-arguments-exotic-objects) whose elements are
//! linked to the parameters. The front end asks for one only where the link can be observed.

use smallvec::SmallVec;
use tiderace_frontend::tree::Descriptor;

use super::expect;
use crate::function::DescriptorCell;
use crate::heap::{Gc, List, Managed, Values, trace_fields};
use crate::object::{
    Attributes, Exotic, Instance, Location, Object, Payload, Property, PropertyDescriptor,
    PropertyKey,
};
use crate::string::{Name, WellKnown};
use crate::{JsResult, Value, Vm, context};

pub struct MappedArguments {
    context: Gc<Values>,
    /// For each element that is still linked, its parameter's slot.
    links: SmallVec<[Option<u32>; 4]>,
    /// The elements, until something other than reading or writing them makes them ordinary
    /// properties.
    untouched: Option<Gc<Values>>,
}

trace_fields!(MappedArguments { context, untouched } no_cells { links });

impl Payload for MappedArguments {
    const EXOTIC: Option<&'static dyn Exotic> = Some(&Linking);
}

type Arguments = Gc<Instance<MappedArguments>>;

/// `unmapped` is an arguments object that no program has seen.
pub(super) fn map(
    vm: &mut Vm,
    unmapped: Gc<Object>,
    context: Gc<Values>,
    slots: Value,
) -> JsResult<Value> {
    let slots: Managed<DescriptorCell> = expect(slots);
    let Descriptor::ParameterSlots(slots) = &*slots.descriptor else {
        return Ok(unmapped.into());
    };
    let elements = unmapped.elements.get();
    let links = slots.iter().copied().take(elements.capacity()).collect();
    let prototype = unmapped.shape(vm).prototype;
    let object = Instance::new(
        vm,
        prototype,
        MappedArguments {
            context,
            links,
            untouched: Some(elements),
        },
    )
    .object();
    let [length, callee, iterator] = [0, 1, 2].map(|index| unmapped.load(Location::Inline(index)));
    object.add_property(vm, Name::length, length, Attributes::HIDDEN);
    object.add_property(vm, Name::callee, callee, Attributes::HIDDEN);
    object.add_property(vm, WellKnown::Iterator, iterator, Attributes::HIDDEN);
    Ok(object.into())
}

/// Where a value is kept.
type Place = (Gc<Values>, usize);

impl Arguments {
    fn parameter(self, key: PropertyKey) -> Option<Place> {
        let data = self.data();
        let slot = (*data.links.get(key.as_index()? as usize)?)?;
        Some((data.context, context::index_of(slot)))
    }

    fn untouched_element(self, key: PropertyKey) -> Option<Place> {
        let (elements, index) = (self.data().untouched?, key.as_index()? as usize);
        (index < elements.capacity()).then(|| self.parameter(key).unwrap_or((elements, index)))
    }

    fn unlink(self, vm: &mut Vm, key: PropertyKey) {
        if let Some(link) = self
            .data_mut(vm)
            .links
            .get_mut(key.as_index().unwrap_or(u32::MAX) as usize)
        {
            *link = None;
        }
    }
}

/// Makes the elements ordinary properties.
fn spill(vm: &mut Vm, object: Gc<Object>) -> Arguments {
    let arguments: Arguments = expect(object.into());
    let untouched = arguments.data_mut(vm).untouched.take();
    let elements = untouched.unwrap_or(vm.empty_values());
    for (index, element) in (0..).zip(elements.cells()) {
        object.put_element(vm, index, Property::data(element.get(), Attributes::ALL));
    }
    arguments
}

struct Linking;

impl Exotic for Linking {
    fn intercepts(&self, _: &mut Vm, key: PropertyKey) -> bool {
        key.as_index().is_some()
    }

    fn get_own_property(
        &self,
        vm: &mut Vm,
        object: Gc<Object>,
        key: PropertyKey,
    ) -> JsResult<Option<Property>> {
        let arguments: Arguments = expect(object.into());
        if let Some((values, index)) = arguments.untouched_element(key) {
            return Ok(Some(Property::data(values.get(index), Attributes::ALL)));
        }
        let linked = arguments
            .parameter(key)
            .map(|(context, slot)| context.get(slot));
        Ok(object
            .ordinary_get_own_property(vm, key)
            .map(|own| Property {
                value: linked.unwrap_or(own.value),
                ..own
            }))
    }

    fn define_own_property(
        &self,
        vm: &mut Vm,
        object: Gc<Object>,
        key: PropertyKey,
        mut descriptor: PropertyDescriptor,
    ) -> JsResult<bool> {
        let arguments = spill(vm, object);
        let Some((context, slot)) = arguments.parameter(key) else {
            return object.ordinary_define_own_property(vm, key, descriptor);
        };
        let freezes = descriptor.writable == Some(false);
        if freezes {
            descriptor.value.get_or_insert(context.get(slot));
        }
        if !object.ordinary_define_own_property(vm, key, descriptor)? {
            return Ok(false);
        }
        descriptor
            .value
            .into_iter()
            .for_each(|value| context.set(vm, slot, value));
        if freezes || descriptor.is_accessor() {
            arguments.unlink(vm, key);
        }
        Ok(true)
    }

    fn has_property(&self, vm: &mut Vm, object: Gc<Object>, key: PropertyKey) -> JsResult<bool> {
        Ok(self.get_own_property(vm, object, key)?.is_some()
            || object.ordinary_has_property(vm, key)?)
    }

    fn get(
        &self,
        vm: &mut Vm,
        object: Gc<Object>,
        key: PropertyKey,
        receiver: Value,
    ) -> JsResult<Value> {
        match self.get_own_property(vm, object, key)? {
            Some(own) if !own.is_accessor() => Ok(own.value),
            _ => object.ordinary_get(vm, key, receiver),
        }
    }

    fn set(
        &self,
        vm: &mut Vm,
        object: Gc<Object>,
        key: PropertyKey,
        value: Value,
        receiver: Value,
    ) -> JsResult<bool> {
        let arguments: Arguments = expect(object.into());
        match arguments
            .untouched_element(key)
            .or(arguments.parameter(key))
            .filter(|_| receiver == object.into())
        {
            Some((values, index)) => {
                values.set(vm, index, value);
                Ok(true)
            }
            None => spill(vm, object)
                .object()
                .ordinary_set(vm, key, value, receiver),
        }
    }

    fn delete(&self, vm: &mut Vm, object: Gc<Object>, key: PropertyKey) -> JsResult<bool> {
        let arguments = spill(vm, object);
        let is_deleted = object.ordinary_delete(vm, key)?;
        if is_deleted {
            arguments.unlink(vm, key);
        }
        Ok(is_deleted)
    }

    fn own_keys(&self, vm: &mut Vm, object: Gc<Object>) -> JsResult<List<PropertyKey>> {
        spill(vm, object).object().ordinary_own_keys(vm)
    }
}
