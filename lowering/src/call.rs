//! Calls of closures and of helpers, and what follows each: the test for a throw, and the test for
//! invalidation.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8, I64};
use cranelift_codegen::ir::{self, InstBuilder};
use tiderace_graph::ir::{CallForm, Class, ExitReason, Field, Node, Op, Parameter, Type};
use tiderace_runtime::Value;
use tiderace_runtime::function::FunctionData;
use tiderace_runtime::heap::Boxed;
use tiderace_runtime::native::Helper;

use crate::function::Lowering;

impl Lowering<'_> {
    pub fn lower_call(&mut self, node: Node) -> ir::Value {
        let (op, values) = (self.graph[node].op, self.graph[node].values());
        if op.class() == Class::Call {
            self.set_site(self.graph[node].origin.0);
        }
        let result = match (op, op.call_parameters().map(|call| call.form)) {
            (Op::Generic(helper), _) => self.call_helper(helper, values),
            (Op::JSCall(_), Some(CallForm::Spread)) => self.call_helper(Helper::CallSpread, values),
            (Op::JSCall(_), _) => self.call_function(values),
            (_, Some(CallForm::Spread)) => self.call_helper(Helper::ConstructSpread, values),
            (_, Some(CallForm::WithReceiver)) => self.call_constructor(values),
            _ => self.call_helper(Helper::Construct, values),
        };
        if op.class() == Class::Call {
            self.after_call(node, result);
        }
        result
    }

    /// The count and the address.
    fn list(&mut self, values: &[Node]) -> [ir::Value; 2] {
        if values
            .first()
            .is_some_and(|&only| self.graph[only].op == Op::Parameter(Parameter::AllArguments))
        {
            return [self.frame.arguments[0], self.frame.arguments[1]];
        }
        for (index, &node) in values.iter().enumerate() {
            let value = self.value(node);
            self.emit
                .store_in(self.frame.scratch, index * size_of::<Value>(), value);
        }
        [
            self.emit.word(values.len() as u64),
            self.emit.slot_address(self.frame.scratch),
        ]
    }

    fn call_helper(&mut self, helper: Helper, values: &[Node]) -> ir::Value {
        let (fixed, list) = values.split_at(helper.list_start().unwrap_or(values.len()));
        let mut arguments = vec![self.vm()];
        arguments.extend(
            helper
                .operator()
                .map(|operator| self.emit.word(operator.into())),
        );
        for &node in fixed {
            let value = self.value(node);
            arguments.push(self.emit.widen(value));
        }
        arguments.extend(
            helper
                .list_start()
                .map(|_| self.list(list))
                .into_iter()
                .flatten(),
        );
        self.emit.call_at(helper.address(), &arguments, I64)
    }

    fn call_closure(
        &mut self,
        [callee, this, new_target]: [ir::Value; 3],
        [count, list]: [ir::Value; 2],
    ) -> ir::Value {
        let function = self.emit.load(I64, callee, Field::ClosureData.offset());
        let (entry, vm) = (
            self.emit
                .load(I64, function, offset_of!(Boxed<FunctionData>, data.entry)),
            self.vm(),
        );
        self.emit
            .call(entry, &[vm, callee, this, new_target, count, list], I64)
    }

    fn call_function(&mut self, values: &[Node]) -> ir::Value {
        let is_closure = self.type_of(values[0]).decides(Type::CLOSURE);
        if is_closure == Some(false) {
            return self.call_helper(Helper::Call, values);
        }
        let (list, [callee, this]) = (
            self.list(&values[2..]),
            [values[0], values[1]].map(|node| self.value(node)),
        );
        let undefined = self.emit.word(Value::UNDEFINED.bits());
        if is_closure == Some(true) {
            return self.call_closure([callee, this, undefined], list);
        }
        let ((join, result), direct, other) = (
            self.emit.join_block(I64),
            self.emit.new_block(),
            self.emit.new_block(),
        );
        self.branch_on_type(
            callee,
            self.type_of(values[0]),
            Type::CLOSURE,
            direct,
            other,
        );
        self.emit.switch_to_block(direct);
        let returned = self.call_closure([callee, this, undefined], list);
        self.emit.hand_over(returned, join, other);
        let arguments = [self.vm(), callee, this, list[0], list[1]];
        let returned = self.emit.call_at(Helper::Call.address(), &arguments, I64);
        self.emit.hand_over(returned, join, join);
        result
    }

    /// The receiver replaces a result that is neither an object nor a throw.
    fn call_constructor(&mut self, values: &[Node]) -> ir::Value {
        let last = values.len() - 1;
        let (list, fixed) = (
            self.list(&values[2..last]),
            [0, last, 1].map(|index| self.value(values[index])),
        );
        let returned = self.call_closure(fixed, list);
        let ((join, result), kept, replaced) = (
            self.emit.join_block(I64),
            self.emit.new_block(),
            self.emit.new_block(),
        );
        for (constant, block) in [(Value::UNDEFINED, replaced), (Value::THROWN, kept)] {
            let is_constant = self.emit.equals(returned, constant.bits());
            self.emit.leave_if(is_constant, block);
        }
        self.branch_on_type(returned, Type::VALUE, Type::OBJECT, kept, replaced);
        self.emit.switch_to_block(kept);
        self.emit.hand_over(returned, join, replaced);
        self.emit.hand_over(fixed[1], join, join);
        result
    }

    fn after_call(&mut self, node: Node, result: ir::Value) {
        let graph = self.graph;
        let has_returned = self
            .emit
            .compare(result, IntCC::NotEqual, Value::THROWN.bits());
        let is_valid = graph[node]
            .op
            .runs_javascript()
            .then(|| self.emit.load_at(I8, self.addresses.validity));
        if self.cfg[self.block].end == Some(node) {
            // A handler must not run in invalid code either.
            if let Some(is_valid) = is_valid {
                let exit = self.exit_after(node, ExitReason::Invalidated, result);
                self.emit.leave_unless(is_valid, exit);
            }
            return self
                .emit
                .leave_unless(has_returned, self.successor(Op::IfException));
        }
        // One branch serves for both, and the deoptimizer passes on a throw that it has no business
        // with.
        let may_go_on = is_valid.map_or(has_returned, |is_valid| {
            self.emit.ins().band(has_returned, is_valid)
        });
        let exit = match graph[graph[node].state_in_call()].op {
            Op::FrameState(it) if graph.tables[it].is_in_try => {
                self.exit_after(node, ExitReason::FirstCatch, result)
            }
            _ if is_valid.is_some() => self.exit_after(node, ExitReason::Invalidated, result),
            _ => self.unwind(),
        };
        self.emit.leave_unless(may_go_on, exit);
    }
}
