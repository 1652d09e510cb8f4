//! Calls of the accessors that an object of a shared shape has itself.
//!
//! An inherited accessor, or one of an object with a unique shape, is watched, and is a constant.
//! A shared shape only says in which slot the pair of getter and setter lies. So the code loads the
//! function, and tests it against those that the access has seen:
//!
//! ```text
//! function f(module) { return module.limit; }     // has seen one getter
//!
//! n12 = Check[wrong-shape](n11) @n7
//! n13 = Load[.limit at 0](n5)
//! n14 = Load[Getter](n13)
//! n16 = SameBits(n14, <function get>)
//! n17 = Check[wrong-target](n16) @n7
//! n18 = JSCall[2, unknown](<function get>, n5) @n7 @n19
//! ```
//!
//! Nothing needs a watch. A pair never changes: redefining the accessor puts another pair into the
//! slot, and deleting it or making it a data property changes the shape.

use tiderace_runtime::Value;
use tiderace_runtime::feedback::{AccessMode, Callee, Handler, PropertySlot};
use tiderace_runtime::object::{Location, Property};
use tiderace_runtime::tuning::speculation::MAX_IDENTITY_FAILURES;

use super::Builder;
use super::property::Access;
use crate::ir::{Bias, ExitReason, Field, Node, Type};

impl Builder<'_, '_> {
    /// Calls the accessor at `location` in `object`, whose shape has been checked. Returns the
    /// value of the access.
    pub(super) fn call_own_accessor(
        &mut self,
        slot: &PropertySlot,
        object: Node,
        location: Location,
        access: Access,
    ) -> Node {
        let seen = slot.own_accessors(location);
        if seen.as_ref().is_some_and(Vec::is_empty) {
            return self.generic_property(slot, object, access);
        }

        let half = match access {
            Access::Get { .. } => Field::Getter,
            Access::Put { .. } => Field::Setter,
        };
        let pair = self.asm.load_property(object, slot.key, location);
        let function = self.asm.load(half, pair);

        let Some(seen) = seen else {
            return self.call_any_accessor(slot, object, function, access);
        };
        self.dispatch(
            &seen,
            ExitReason::WrongTarget,
            |asm, &callee| asm.is_callee(function, callee),
            |builder, &callee| match callee {
                Callee::Exactly(Value::UNDEFINED) => builder.lack_accessor(slot, object, access),
                Callee::Exactly(known) => {
                    let known = builder.asm.constant(known);
                    builder.call_accessor(slot.key, known, None, object, access)
                }
                Callee::AnyClosureOf(literal) => {
                    builder.call_accessor(slot.key, function, Some(literal), object, access)
                }
            },
        )
    }

    /// For an access that has seen too many functions to test for each.
    fn call_any_accessor(
        &mut self,
        slot: &PropertySlot,
        object: Node,
        function: Node,
        access: Access,
    ) -> Node {
        let is_missing = self.asm.is(function, Type::UNDEFINED);
        let if_present = self.asm.branch(is_missing, Bias::Toward(false));
        let value = self.lack_accessor(slot, object, access);
        let missing = self.asm.arm(value);

        self.asm.at = if_present;
        let value = self.call_accessor(slot.key, function, None, object, access);
        let present = self.asm.arm(value);
        self.asm.join(&[missing, present])
    }

    /// The access, where the accessor has only the other half.
    fn lack_accessor(&mut self, slot: &PropertySlot, object: Node, access: Access) -> Node {
        match access {
            Access::Get { .. } => self.asm.undefined(),
            Access::Put { value } if slot.mode == (AccessMode::Set { is_strict: false }) => value,
            // The helper throws.
            Access::Put { .. } => self.generic_property(slot, object, access),
        }
    }

    /// If `object` is a constant whose own property is an accessor, makes sure that it still is
    /// that one, and returns the `Getter` or the `Setter`. This needs no feedback, which may be
    /// mixed with that of other objects.
    pub(super) fn check_accessor_of_constant(
        &mut self,
        slot: &PropertySlot,
        object: Node,
    ) -> Option<Handler> {
        let constant = self.asm.constant_object(object)?;
        if constant.exotic(self.asm.vm).is_some() {
            return None;
        }
        let shape = constant.shape(self.asm.vm);
        if shape.is_unique() || self.asm.failures() >= MAX_IDENTITY_FAILURES {
            return None;
        }

        let (_, attributes, location) = (0..shape.slot_count())
            .map(|index| shape.property_at(index))
            .find(|&(key, ..)| key == slot.key)?;
        let property = Property {
            value: constant.load(location),
            attributes,
        };
        if !property.is_accessor() {
            return None;
        }
        let handler = match slot.mode {
            AccessMode::Get if property.getter().is_callable() => {
                Handler::Getter(property.getter())
            }
            AccessMode::Set { .. } if property.setter().is_callable() => {
                Handler::Setter(property.setter())
            }
            _ => return None,
        };

        // An accessor that is not configurable, as a bundler's exports are, can never change.
        if property.is_configurable() {
            self.asm.check_shape(object, shape.id);
            let pair = self.asm.load_property(object, slot.key, location);
            self.asm
                .check_same(pair, property.value, ExitReason::WrongTarget);
        }
        Some(handler)
    }
}
