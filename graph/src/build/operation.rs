//! From each operation of the tree to the method that builds it.
//!
//! This file reads the operands from their registers, finds the feedback slot, and stores the
//! result. It also does what all operations share: one that has never run becomes an exit, every
//! other has a checkpoint before it starts, and one that writes ends that checkpoint's life.

use tiderace_frontend::tree::{self, Op as Operation};
use tiderace_runtime::Value;
use tiderace_runtime::feedback::{FeedbackVector, Hints, Seen};

use super::arguments::CalleeProperty;
use super::call::Arguments;
use super::element::Access;
use super::{Builder, Speculation};
use crate::ir::{ExitReason, Node};

impl Builder<'_, '_> {
    pub(super) fn visit_operation(&mut self, operation: Operation) {
        let value = match operation {
            // These cannot fail, and need neither an origin nor a checkpoint.
            Operation::Move { src, .. } => self.get(src),
            Operation::LoadImmediate { value, .. } => self.asm.constant(Value::of_immediate(value)),
            Operation::LoadInt { value, .. } => self.asm.constant(value),
            Operation::LoadConstant { constant, .. } => self.pool_constant(constant),
            _ => {
                self.set_origin();
                if self.asm.speculation == Speculation::Full && !has_run(operation, self.feedback) {
                    self.exit(ExitReason::NeverRan);
                    return;
                }

                self.ensure_checkpoint();
                let value = self.build_operation(operation);
                if self.asm.has_written {
                    self.asm.has_written = false;
                    self.asm.checkpoint = None;
                }
                value
            }
        };
        if let Some(result) = operation.result() {
            self.set(result, value);
        }
    }

    /// Returns the result, in any representation. For an operation without one it may return any
    /// node.
    fn build_operation(&mut self, operation: Operation) -> Node {
        use Operation::*;
        let feedback = self.feedback;
        let hints = |slot: tree::HintSlot| feedback.hints[slot.index()].get();
        let property = |slot: tree::PropertySlot| &feedback.properties[slot.index()];
        let element = |slot: tree::ElementSlot| &feedback.elements[slot.index()];
        match operation {
            Move { .. } | LoadImmediate { .. } | LoadInt { .. } | LoadConstant { .. } => {
                unreachable!("`visit_operation` builds it")
            }

            // Operators.
            Binary {
                op, lhs, rhs, slot, ..
            } => self.binary(op, [self.get(lhs), self.get(rhs)], hints(slot)),
            Compare {
                op, lhs, rhs, slot, ..
            } => self.compare(op, [self.get(lhs), self.get(rhs)], hints(slot)),
            Unary { op, src, slot, .. } => self.unary(op, self.get(src), hints(slot)),
            Test { src, test, .. } => self.test(self.get(src), test),
            TypeOf { src, .. } => self.type_name(self.get(src)),

            // Variables.
            CreateContext { parent, size, .. } => self.create_context(self.get(parent), size),
            CloneContext { context, size, .. } => self.clone_context(self.get(context), size),
            LoadContext {
                context,
                depth,
                index,
                written_once,
                ..
            } => {
                let context = self.context_at(self.get(context), depth);
                self.load_context(context, index, written_once)
            }
            StoreContext {
                context,
                depth,
                index,
                src,
            } => {
                let context = self.context_at(self.get(context), depth);
                self.store_context(context, index, self.get(src))
            }
            CheckInitialized { src, name } => self.check_initialized(self.get(src), name),
            LoadGlobal {
                for_typeof, slot, ..
            } => self.load_global(property(slot), for_typeof),
            StoreGlobal { src, slot, .. } => self.store_global(property(slot), self.get(src)),
            CoerceThis { src, slot, .. } => self.coerce_this(self.get(src), hints(slot)),
            Suspend {
                coroutine,
                registers,
                state,
            } => self.suspend(self.get(coroutine), registers, state),
            Restore {
                coroutine,
                registers,
                ..
            } => self.restore(self.get(coroutine), registers.0),

            // Properties and elements.
            GetProperty { object, slot, .. } => {
                let object = self.get(object);
                self.get_property(property(slot), object, object)
            }
            GetSuperProperty {
                object,
                receiver,
                slot,
                ..
            } => self.get_property(property(slot), self.get(object), self.get(receiver)),
            SetProperty {
                object, src, slot, ..
            }
            | DefineProperty {
                object, src, slot, ..
            } => self.put_property(property(slot), self.get(object), self.get(src)),
            GetElement {
                object, key, slot, ..
            } => self.access_element(element(slot), self.get(object), self.get(key), Access::Load),
            SetElement {
                object,
                key,
                src,
                slot,
            }
            | DefineElement {
                object,
                key,
                src,
                slot,
            } => {
                let access = Access::Store(self.get(src));
                self.access_element(element(slot), self.get(object), self.get(key), access)
            }
            In { key, object, .. } => self.has_in(self.get(key), self.get(object)),
            InstanceOf {
                value,
                constructor,
                slot,
                ..
            } => {
                let slot = &feedback.calls[slot.index()];
                self.instance_of(self.get(value), self.get(constructor), slot)
            }
            GetPrototype { object, .. } => self.get_prototype(self.get(object)),
            IteratesAsArray { src, slot, .. } => self.iterates_as_array(self.get(src), hints(slot)),

            // Calls.
            Call {
                callee,
                arguments,
                slot,
                ..
            } => {
                let receiver = self.asm.undefined();
                let arguments = Arguments::Plain(arguments);
                self.call(slot, self.get(callee), receiver, arguments)
            }
            CallMethod {
                callee,
                receiver,
                arguments,
                slot,
                ..
            } => {
                let arguments = Arguments::Plain(arguments);
                self.call(slot, self.get(callee), self.get(receiver), arguments)
            }
            CallSpread {
                callee,
                receiver,
                list,
                slot,
                ..
            } => {
                let arguments = Arguments::Spread(list);
                self.call(slot, self.get(callee), self.get(receiver), arguments)
            }
            Construct {
                callee,
                new_target,
                arguments,
                slot,
                ..
            } => {
                let arguments = Arguments::Plain(arguments);
                self.construct(slot, self.get(callee), self.get(new_target), arguments)
            }
            ConstructSpread {
                callee,
                new_target,
                list,
                slot,
                ..
            } => {
                let arguments = Arguments::Spread(list);
                self.construct(slot, self.get(callee), self.get(new_target), arguments)
            }
            CallRuntime {
                function,
                arguments,
                ..
            } => self.call_runtime(function, &self.get_all(arguments)),

            // New objects.
            CreateClosure {
                context, function, ..
            } => self.create_closure(function, self.get(context)),
            CreateObject {
                keys, values, slot, ..
            } => {
                let keys = self.invocation.function.constant(keys);
                let shape = feedback.literals[slot.index()].object_shape(self.asm.vm, keys);
                let values = self.get_all(values);
                self.asm.new_object(shape, &values, None)
            }
            CreateArray { values, slot, .. } => {
                let seen_kind = feedback.literals[slot.index()].kind.get();
                self.create_array(&self.get_all(values), seen_kind)
            }
            CreateArguments { poisoned: true, .. } => {
                self.create_arguments(CalleeProperty::Poisoned)
            }
            CreateArguments { .. } => self.create_arguments(CalleeProperty::Closure),
            CreateRest { .. } => self.create_rest(),
        }
    }

    /// An entry of the function's constant pool.
    pub(super) fn pool_constant(&mut self, id: tree::ConstantId) -> Node {
        self.asm.constant(self.invocation.function.constant(id))
    }
}

/// Whether the interpreter has ever done this operation. One without a feedback slot cannot tell,
/// and counts as having run.
pub(crate) fn has_run(operation: Operation, feedback: &FeedbackVector) -> bool {
    use Operation::*;
    match operation {
        Binary { slot, .. }
        | Compare { slot, .. }
        | Unary { slot, .. }
        | IteratesAsArray { slot, .. }
        | CoerceThis { slot, .. } => feedback.hints[slot.index()].get() != Hints::NONE,
        LoadGlobal { slot, .. }
        | StoreGlobal { slot, .. }
        | GetProperty { slot, .. }
        | GetSuperProperty { slot, .. }
        | SetProperty { slot, .. }
        | DefineProperty { slot, .. } => feedback.properties[slot.index()].has_run(),
        GetElement { slot, .. } | SetElement { slot, .. } | DefineElement { slot, .. } => {
            feedback.elements[slot.index()].seen() != Seen::NOTHING
        }
        InstanceOf { slot, .. }
        | Call { slot, .. }
        | CallMethod { slot, .. }
        | CallSpread { slot, .. }
        | Construct { slot, .. }
        | ConstructSpread { slot, .. } => feedback.calls[slot.index()].count() > 0,
        CreateObject { slot, .. } => feedback.literals[slot.index()].shape.get().is_some(),
        _ => true,
    }
}
