//! Questions that a prototype chain answers: `instanceof`, the prototype that `super` starts at,
//! and whether a `for-of` may index an array.
//!
//! Each looks at the heap now, and assumes a watch that fires when the answer changes. The runtime
//! keeps these watches: prototypes and functions with properties have unique shapes, through which
//! every change to them goes.

use tiderace_runtime::Value;
use tiderace_runtime::feedback::{CallSlot, Handler, Hints, resolve_inherited};
use tiderace_runtime::heap::Gc;
use tiderace_runtime::library::Original;
use tiderace_runtime::native::Helper;
use tiderace_runtime::object::{IntoKey, Object};
use tiderace_runtime::realm::CommonShape;
use tiderace_runtime::string::{Name, WellKnown};
use tiderace_runtime::tuning::speculation::MAX_IDENTITY_FAILURES;

use super::{Assembler, Builder};
use crate::ir::{ExitReason, Node, Op};

impl Builder<'_, '_> {
    /// With a known constructor, `instanceof` is a walk up the chain to a constant prototype.
    pub(super) fn instance_of(&mut self, value: Node, constructor: Node, slot: &CallSlot) -> Node {
        if let Some(expected) = self.expected_constructor(constructor, slot)
            && self.asm.failures() < MAX_IDENTITY_FAILURES
            && let Some(prototype) = self.assume_ordinary_has_instance(expected)
        {
            self.asm
                .check_same(constructor, expected, ExitReason::WrongTarget);
            let prototype = self.asm.constant(prototype);
            return self.asm.emit(Op::HasInChain, &[value, prototype]);
        }
        self.generic(Helper::InstanceOf, &[value, constructor])
    }

    /// The constructor if it is a constant, or else the only one that the site has seen.
    fn expected_constructor(&self, constructor: Node, slot: &CallSlot) -> Option<Value> {
        if let Some(constant) = self.asm.graph.as_constant(constructor) {
            return Some(constant);
        }
        let only = slot.targets().find(|target| target.count == slot.count())?;
        only.callee.as_value()
    }

    /// Assumes that `instanceof constructor` does nothing but look for `constructor.prototype`, and
    /// returns that prototype.
    fn assume_ordinary_has_instance(&mut self, constructor: Value) -> Option<Gc<Object>> {
        let constructor = constructor.as_object()?;
        // This rules out a bound function, which would ask its target.
        if !constructor.is_plain_function() {
            return None;
        }
        let prototype = self.asm.assume_prototype_property(constructor)?;

        let original = Original::FunctionHasInstance;
        let vm = &mut *self.asm.vm;
        let watch = vm.watch_original(constructor, WellKnown::HasInstance, original)?;
        self.asm.assume(&watch).then_some(prototype)
    }

    pub(super) fn get_prototype(&mut self, object: Node) -> Node {
        if let Some(constant) = self.asm.constant_object(object) {
            constant.materialize(self.asm.vm);
            // No watch stands for the prototype alone. But the lookup of a missing key depends on
            // every link of the chain, so the watch of one serves.
            let lookup = self.asm.assume_lookup(constant, Name::empty);
            if lookup == Some(Handler::Constant(Value::UNDEFINED)) {
                let prototype = constant.shape(self.asm.vm).prototype;
                return self
                    .asm
                    .constant(prototype.map_or(Value::NULL, Value::from));
            }
        }
        self.generic(Helper::GetPrototype, &[object])
    }

    /// Whether a `for-of` may index `value` instead of making an iterator. A constant answer leaves
    /// only one of the loop's two paths in the graph.
    pub(super) fn iterates_as_array(&mut self, value: Node, hints: Hints) -> Node {
        let watch = self.asm.vm.array_iteration_watch();
        if self.trusts(hints) {
            // The answer has always been no. That needs no guard: an iterator is right for any
            // value.
            if hints == Hints::OTHER {
                return self.asm.graph.boolean(false);
            }
            // The answer has always been yes.
            if hints == Hints::OBJECT && self.asm.assume(&watch) {
                let shape = self.asm.vm.common_shape(CommonShape::Array).id;
                self.asm.check_shape(value, shape);
                return self.asm.graph.boolean(true);
            }
        }
        self.generic(Helper::IteratesAsArray, &[value])
    }
}

impl Assembler<'_> {
    pub(super) fn constant_object(&self, node: Node) -> Option<Gc<Object>> {
        self.graph.as_constant(node)?.as_object()
    }

    /// What reading `key` from this very object does, if the code can depend on that staying so. It
    /// then needs no guard.
    pub(super) fn assume_lookup(
        &mut self,
        object: Gc<Object>,
        key: impl IntoKey,
    ) -> Option<Handler> {
        let key = key.into_key(self.vm);
        let (handler, watch) = resolve_inherited(self.vm, object, key)?;
        self.assume(&watch).then_some(handler)
    }

    /// `constructor.prototype`, if it is an object and the code can depend on it staying that one.
    pub(super) fn assume_prototype_property(
        &mut self,
        constructor: Gc<Object>,
    ) -> Option<Gc<Object>> {
        match self.assume_lookup(constructor, Name::prototype)? {
            Handler::Constant(prototype) => prototype.as_object(),
            _ => None,
        }
    }
}
