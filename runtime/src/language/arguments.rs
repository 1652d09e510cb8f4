//! [The arguments object](https://tc39.es/ecma262/#sec-arguments-exotic-objects) whose elements are
//! linked to the parameters. The front end asks for one only where the link can be observed.

use tiderace_frontend::tree::Descriptor;

use super::expect;
use crate::function::DescriptorCell;
use crate::heap::{Gc, List, Managed, Values, trace_fields};
use crate::object::{
    Attributes, Exotic, Instance, Location, Object, Payload, Property, PropertyDescriptor,
    PropertyKey, Shape,
};
use crate::realm::CommonShape;
use crate::{JsResult, Value, Vm, context};

pub struct MappedArguments {
    context: Gc<Values>,
    /// The slots of the parameters in `context`.
    parameters: Managed<DescriptorCell>,
    /// The arguments that were passed. Once they have been spilled, it has a hole for each that is
    /// no longer linked.
    elements: Gc<Values>,
    /// Something other than reading or writing the elements has made them ordinary properties.
    is_spilled: bool,
}

trace_fields!(MappedArguments { context, parameters, elements } no_cells { is_spilled });

impl MappedArguments {
    pub(crate) fn shape(vm: &mut Vm) -> Managed<Shape> {
        let unmapped = vm.common_shape(CommonShape::Arguments);
        let mut shape = Instance::<MappedArguments>::root_shape(vm, unmapped.prototype);
        for index in 0..unmapped.slot_count() {
            let (key, attributes, _) = unmapped.property_at(index);
            shape = shape.with_property(vm, key, attributes);
        }
        shape
    }
}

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
    let data = MappedArguments {
        context,
        parameters: expect(slots),
        elements: unmapped.elements.get(),
        is_spilled: false,
    };
    let properties = [0, 1, 2].map(|index| unmapped.load(Location::Inline(index)));
    let properties = Values::from_slice(vm, &properties);
    let shape = vm.common_shape(CommonShape::MappedArguments);
    let object = Instance::with_shape(vm, shape, data).object();
    object.slots.init(object, properties);
    Ok(object.into())
}

impl Gc<Object> {
    /// An own element that is dense, or is an argument that has only been read or written.
    #[inline]
    pub fn plain_element(self, index: u32) -> Option<Value> {
        self.dense_element(index).or_else(|| {
            let arguments: Arguments = self.cast()?;
            let (values, index) = arguments.untouched_element(index)?;
            Some(values.get(index))
        })
    }
}

/// Where a value is kept.
type Place = (Gc<Values>, usize);

impl Arguments {
    /// The parameter that an element is linked to.
    #[inline]
    fn parameter(self, index: u32) -> Option<Place> {
        let data = self.data();
        let Descriptor::ParameterSlots(slots) = &*data.parameters.descriptor else {
            return None;
        };
        let slot = (*slots.get(index as usize)?)?;
        let is_linked = !data.elements.element(index as usize).is_hole();
        is_linked.then(|| (data.context, context::index_of(slot)))
    }

    #[inline]
    fn untouched_element(self, index: u32) -> Option<Place> {
        let data = self.data();
        if data.is_spilled || index as usize >= data.elements.capacity() {
            return None;
        }
        Some(
            self.parameter(index)
                .unwrap_or((data.elements, index as usize)),
        )
    }

    fn unlink(self, index: u32) {
        if let Some(cell) = self.data().elements.cells().get(index as usize) {
            cell.set_immediate(Value::HOLE);
        }
    }
}

/// Makes the elements ordinary properties.
fn spill(vm: &mut Vm, object: Gc<Object>) -> Arguments {
    let arguments: Arguments = expect(object.into());
    if std::mem::replace(&mut arguments.data_mut(vm).is_spilled, true) {
        return arguments;
    }
    let elements = arguments.data().elements;
    for (index, element) in (0..).zip(elements.cells()) {
        object.put_element(vm, index, Property::data(element.get(), Attributes::ALL));
        element.set_immediate(Value::UNDEFINED);
    }
    arguments
}

fn index_of(key: PropertyKey) -> u32 {
    key.as_index().expect("only indices are intercepted")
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
        if let Some((values, index)) = arguments.untouched_element(index_of(key)) {
            return Ok(Some(Property::data(values.get(index), Attributes::ALL)));
        }
        let linked = arguments
            .parameter(index_of(key))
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
        let Some((context, slot)) = arguments.parameter(index_of(key)) else {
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
            arguments.unlink(index_of(key));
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
            .untouched_element(index_of(key))
            .or(arguments.parameter(index_of(key)))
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
            arguments.unlink(index_of(key));
        }
        Ok(is_deleted)
    }

    fn own_keys(&self, vm: &mut Vm, object: Gc<Object>) -> JsResult<List<PropertyKey>> {
        spill(vm, object).object().ordinary_own_keys(vm)
    }
}
