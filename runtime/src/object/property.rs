//! Properties, and the descriptors that change them.

use std::ops::BitOr;

use crate::heap::{Values, trace_fields};
use crate::{Value, Vm};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Attributes(u8);

impl Attributes {
    pub const NONE: Attributes = Attributes(0);
    pub const WRITABLE: Attributes = Attributes(1);
    pub const ENUMERABLE: Attributes = Attributes(2);
    pub const CONFIGURABLE: Attributes = Attributes(4);
    pub const ACCESSOR: Attributes = Attributes(8);
    /// What an assignment gives.
    pub const ALL: Attributes = Attributes(7);
    /// Writable and configurable, as methods are.
    pub const HIDDEN: Attributes = Attributes(5);

    #[inline]
    pub const fn contains(self, other: Attributes) -> bool {
        self.0 & other.0 == other.0
    }

    pub const fn with(self, other: Attributes, on: bool) -> Attributes {
        Attributes(if on {
            self.0 | other.0
        } else {
            self.0 & !other.0
        })
    }
}

impl BitOr for Attributes {
    type Output = Attributes;

    fn bitor(self, other: Attributes) -> Attributes {
        self.with(other, true)
    }
}

#[derive(Clone, Copy)]
pub struct Property {
    /// For an accessor, a cell with the getter and the setter, which never changes.
    pub value: Value,
    pub attributes: Attributes,
}

trace_fields!(Property { value } no_cells { attributes });

impl Property {
    /// Where the cell of an accessor has its halves.
    pub const GETTER_INDEX: usize = 0;
    pub const SETTER_INDEX: usize = 1;

    #[inline]
    pub fn data(value: Value, attributes: Attributes) -> Property {
        Property { value, attributes }
    }

    /// A missing half is `undefined`.
    pub fn accessor(vm: &mut Vm, getter: Value, setter: Value, attributes: Attributes) -> Property {
        let attributes = attributes.with(Attributes::WRITABLE, false) | Attributes::ACCESSOR;
        Property {
            value: Values::from_slice(vm, &[getter, setter]).into(),
            attributes,
        }
    }

    #[inline]
    pub fn is_accessor(self) -> bool {
        self.attributes.contains(Attributes::ACCESSOR)
    }

    #[inline]
    pub fn is_writable(self) -> bool {
        self.attributes.contains(Attributes::WRITABLE)
    }

    #[inline]
    pub fn is_enumerable(self) -> bool {
        self.attributes.contains(Attributes::ENUMERABLE)
    }

    pub fn is_configurable(self) -> bool {
        self.attributes.contains(Attributes::CONFIGURABLE)
    }

    pub fn getter(self) -> Value {
        self.value
            .cast::<Values>()
            .map_or(Value::UNDEFINED, |pair| pair.get(Property::GETTER_INDEX))
    }

    pub fn setter(self) -> Value {
        self.value
            .cast::<Values>()
            .map_or(Value::UNDEFINED, |pair| pair.get(Property::SETTER_INDEX))
    }
}

/// [The Property Descriptor
/// type](https://tc39.es/ecma262/#sec-property-descriptor-specification-type)
#[derive(Clone, Copy, Default)]
pub struct PropertyDescriptor {
    pub value: Option<Value>,
    pub getter: Option<Value>,
    pub setter: Option<Value>,
    pub writable: Option<bool>,
    pub enumerable: Option<bool>,
    pub configurable: Option<bool>,
}

trace_fields! {
    PropertyDescriptor { value, getter, setter }
    no_cells { writable, enumerable, configurable }
}

impl PropertyDescriptor {
    #[inline]
    pub fn data(value: Value, attributes: Attributes) -> PropertyDescriptor {
        Property::data(value, attributes).into()
    }

    pub fn is_accessor(&self) -> bool {
        self.getter.is_some() || self.setter.is_some()
    }

    pub fn is_data(&self) -> bool {
        self.value.is_some() || self.writable.is_some()
    }

    /// [IsCompatiblePropertyDescriptor](https://tc39.es/ecma262/#sec-iscompatiblepropertydescriptor)
    pub fn is_compatible(
        &self,
        vm: &mut Vm,
        is_extensible: bool,
        current: Option<Property>,
    ) -> bool {
        let Some(current) = current else {
            return is_extensible;
        };
        if current.is_configurable() {
            return true;
        }
        if self.configurable == Some(true) || self.enumerable == Some(!current.is_enumerable()) {
            return false;
        }
        if current.is_accessor() {
            let keeps = |new: Option<Value>, old| new.is_none_or(|new| new == old);
            return !self.is_data()
                && keeps(self.getter, current.getter())
                && keeps(self.setter, current.setter());
        }
        let changes_nothing = self.writable != Some(true)
            && self
                .value
                .is_none_or(|value| value.same_value(vm, current.value));
        !self.is_accessor() && (current.is_writable() || changes_nothing)
    }

    /// The property that results from applying this to `current`.
    pub fn apply(&self, vm: &mut Vm, current: Option<Property>) -> Property {
        let old = current.unwrap_or(Property::data(Value::UNDEFINED, Attributes::NONE));
        let attributes = Attributes::NONE
            .with(
                Attributes::WRITABLE,
                self.writable.unwrap_or(old.is_writable()),
            )
            .with(
                Attributes::ENUMERABLE,
                self.enumerable.unwrap_or(old.is_enumerable()),
            )
            .with(
                Attributes::CONFIGURABLE,
                self.configurable.unwrap_or(old.is_configurable()),
            );
        if self.is_accessor() || (old.is_accessor() && !self.is_data()) {
            let (getter, setter) = (
                self.getter.unwrap_or(old.getter()),
                self.setter.unwrap_or(old.setter()),
            );
            return Property::accessor(vm, getter, setter, attributes);
        }
        let old_value = if old.is_accessor() {
            Value::UNDEFINED
        } else {
            old.value
        };
        Property::data(self.value.unwrap_or(old_value), attributes)
    }
}

impl From<Property> for PropertyDescriptor {
    fn from(property: Property) -> PropertyDescriptor {
        let is_accessor = property.is_accessor();
        PropertyDescriptor {
            value: (!is_accessor).then_some(property.value),
            getter: is_accessor.then(|| property.getter()),
            setter: is_accessor.then(|| property.setter()),
            writable: (!is_accessor).then_some(property.is_writable()),
            enumerable: Some(property.is_enumerable()),
            configurable: Some(property.is_configurable()),
        }
    }
}
