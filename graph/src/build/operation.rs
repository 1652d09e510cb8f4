//! From each operation of the tree to the code that builds it.

use tiderace_frontend::tree::{self, Op as Operation, Regs, ValueTest};
use tiderace_runtime::feedback::{FeedbackVector, Hints, Seen};
use tiderace_runtime::native::Helper;
use tiderace_runtime::{Value, ops};

use super::{Builder, Speculation};
use crate::ir::*;

/// False only if the operation has a slot, and that is empty.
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

impl Builder<'_, '_> {
    pub(super) fn visit_operation(&mut self, operation: Operation) {
        let value = match operation {
            Operation::Move { src, .. } => self.get(src),
            Operation::LoadImmediate { value, .. } => self.asm.constant(Value::of_immediate(value)),
            Operation::LoadInt { value, .. } => self.asm.constant(value),
            Operation::LoadConstant { constant, .. } => self.pool_constant(constant),
            _ => {
                self.begin_operation();
                if self.asm.speculation == Speculation::Full && !has_run(operation, self.feedback) {
                    return self.exit(ExitReason::NeverRan);
                }
                self.ensure_checkpoint();
                let value = self.build_operation(operation);
                if std::mem::take(&mut self.asm.has_written) {
                    self.asm.checkpoint = None;
                }
                value
            }
        };
        operation
            .result()
            .into_iter()
            .for_each(|result| self.set(result, value));
    }

    /// Gives the result, in any representation. For an operation without one it may give any node.
    fn build_operation(&mut self, operation: Operation) -> Node {
        use Operation::*;
        let feedback = self.feedback;
        let hints = |slot: tree::HintSlot| feedback.hints[slot.index()].get();
        let property = |slot: tree::PropertySlot| &feedback.properties[slot.index()];
        match operation {
            Move { .. } | LoadImmediate { .. } | LoadInt { .. } | LoadConstant { .. } => {
                unreachable!("it needs no node")
            }
            Binary {
                op, lhs, rhs, slot, ..
            } => self.binary(op, [self.get(lhs), self.get(rhs)], hints(slot)),
            Compare {
                op, lhs, rhs, slot, ..
            } => self.compare(op, [self.get(lhs), self.get(rhs)], hints(slot)),
            Unary { op, src, slot, .. } => self.unary(op, self.get(src), hints(slot)),
            Test { src, test, .. } => self.test(self.get(src), test),
            TypeOf { src, .. } => match self.asm.graph.as_constant(self.get(src)) {
                Some(constant) => {
                    let name = ops::type_of(self.asm.vm, constant);
                    self.asm.constant(name)
                }
                None => self.generic(Helper::TypeOf, &[self.get(src)]),
            },

            CreateContext { parent, size, .. } => self.create_context(self.get(parent), size),
            CloneContext { context, size, .. } => self.clone_context(self.get(context), size),
            LoadContext {
                context,
                depth,
                index,
                written_once,
                ..
            } => self.load_context(self.get(context), depth, index, written_once),
            StoreContext {
                context,
                depth,
                index,
                src,
            } => {
                let context = self.context_at(self.get(context), depth);
                self.asm.emit(
                    Op::Store(Field::ContextSlot(index)),
                    &[context, self.get(src)],
                )
            }
            CheckInitialized { src, name } => self.check_initialized(self.get(src), name),
            LoadGlobal {
                for_typeof, slot, ..
            } => self.load_global(property(slot), for_typeof),
            StoreGlobal { src, slot, .. } => self.store_global(property(slot), self.get(src)),

            GetProperty { object, slot, .. } => {
                self.get_property(property(slot), self.get(object), self.get(object))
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
            } => self.access_element(
                &feedback.elements[slot.index()],
                self.get(object),
                self.get(key),
                None,
            ),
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
                let value = Some(self.get(src));
                self.access_element(
                    &feedback.elements[slot.index()],
                    self.get(object),
                    self.get(key),
                    value,
                )
            }
            In { key, object, .. } => self.has_in(self.get(key), self.get(object)),
            InstanceOf {
                value,
                constructor,
                slot,
                ..
            } => self.instance_of(
                self.get(value),
                self.get(constructor),
                &feedback.calls[slot.index()],
            ),
            GetPrototype { object, .. } => self.get_prototype(self.get(object)),
            IteratesAsArray { src, slot, .. } => self.iterates_as_array(self.get(src), hints(slot)),

            Call {
                callee,
                arguments,
                slot,
                ..
            } => {
                let receiver = self.undefined();
                self.call(
                    Op::JSCall,
                    slot,
                    [self.get(callee), receiver],
                    &self.get_all(arguments),
                )
            }
            CallMethod {
                callee,
                receiver,
                arguments,
                slot,
                ..
            } => self.call(
                Op::JSCall,
                slot,
                [self.get(callee), self.get(receiver)],
                &self.get_all(arguments),
            ),
            Construct {
                callee,
                new_target,
                arguments,
                slot,
                ..
            } => self.call(
                Op::JSConstruct,
                slot,
                [self.get(callee), self.get(new_target)],
                &self.get_all(arguments),
            ),
            CallSpread {
                callee,
                receiver,
                list,
                slot,
                ..
            } => self.call_spread(
                Op::JSCall,
                slot,
                [self.get(callee), self.get(receiver)],
                self.get(list),
            ),
            ConstructSpread {
                callee,
                new_target,
                list,
                slot,
                ..
            } => self.call_spread(
                Op::JSConstruct,
                slot,
                [self.get(callee), self.get(new_target)],
                self.get(list),
            ),
            CallRuntime {
                function,
                arguments,
                ..
            } => self.call_runtime(function, &self.get_all(arguments)),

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
            CreateArray { values, slot, .. } => self.create_array(
                &self.get_all(values),
                feedback.literals[slot.index()].kind.get(),
            ),
            CreateArguments { poisoned, .. } => self.create_arguments(poisoned),
            CreateRest { .. } => self.create_rest(),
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
        }
    }

    pub(super) fn pool_constant(&mut self, id: tree::ConstantId) -> Node {
        self.asm.constant(self.invocation.function.constant(id))
    }

    fn get_all(&self, registers: Regs) -> Nodes {
        registers
            .iter()
            .map(|register| self.get(register))
            .collect()
    }

    fn test(&mut self, value: Node, test: ValueTest) -> Node {
        let ty = match test {
            ValueTest::Falsy => {
                let is_truthy = self.asm.pure(Op::Truthy, &[value]);
                return self.asm.not(is_truthy);
            }
            ValueTest::Undefined => Type::UNDEFINED,
            ValueTest::Null => Type::NULL,
            ValueTest::Nullish => Type::NULLISH,
            ValueTest::Hole => Type::HOLE,
            ValueTest::Object => Type::OBJECT,
            ValueTest::Number => Type::NUMBER,
            ValueTest::String => Type::STRING,
            ValueTest::Boolean => Type::BOOLEAN,
            ValueTest::Symbol => Type::SYMBOL,
            ValueTest::BigInt => Type::BIGINT,
            ValueTest::Callable => Type::CALLABLE,
            ValueTest::TypeofObject => (Type::OBJECT - Type::CALLABLE) | Type::NULL,
        };
        self.asm.is(value, ty)
    }
}
