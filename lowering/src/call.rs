//! Calls of closures and of the runtime's helpers, and the checks that follow them.
//!
//! A closure is called through its entry, which leads to compiled code or to the interpreter. Any
//! other callee goes through a helper. Arguments are passed as a count and the address of a list,
//! which is built in the frame's scratch slot. If the closure is a constant with few parameters, they
//! go in registers to its direct entry.
//!
//! After a call, two things may have happened. The callee may have thrown, and then its result is
//! `Value::THROWN`. And any JavaScript may have broken an assumption of this code, and then the
//! code's validity mask is zero.

use std::mem::offset_of;

use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{self, InstBuilder};
use smallvec::SmallVec;
use tiderace_graph::ir::{CallForm, CallView, Class, ExitReason, Field, Node, Op, Parameter, Type};
use tiderace_runtime::Value;
use tiderace_runtime::function::FunctionData;
use tiderace_runtime::heap::Boxed;
use tiderace_runtime::native::Helper;
use tiderace_runtime::tiering::Tier;

use crate::function::Lowering;

#[derive(Clone, Copy)]
pub(crate) struct ArgumentList {
    pub count: ir::Value,
    pub address: ir::Value,
}

impl Lowering<'_> {
    pub fn js_call(&mut self, call: Node, form: CallForm) -> ir::Value {
        let operands = self.graph[call].values();
        self.tally_call(call);
        let result = match form {
            CallForm::Spread => self.call_helper(Helper::CallSpread, operands),
            CallForm::Plain | CallForm::WithReceiver => self.call_function(call),
            CallForm::Resume => self.resume_coroutine(call),
        };
        self.after_call(call, result);
        result
    }

    pub fn js_construct(&mut self, call: Node, form: CallForm) -> ir::Value {
        let operands = self.graph[call].values();
        self.tally_call(call);
        let result = match form {
            CallForm::Plain => self.call_helper(Helper::Construct, operands),
            CallForm::Spread => self.call_helper(Helper::ConstructSpread, operands),
            CallForm::WithReceiver => self.call_constructor(self.graph.call(call)),
            CallForm::Resume => unreachable!("only a `JSCall` resumes"),
        };
        self.after_call(call, result);
        result
    }

    pub fn generic(&mut self, call: Node, helper: Helper) -> ir::Value {
        let operands = self.graph[call].values();
        let may_throw = self.graph[call].op.class() == Class::Call;
        if !may_throw {
            return self.call_helper(helper, operands);
        }
        if helper == Helper::Concatenate && self.graph.tier == Tier::Optimizing {
            return self.concatenate(call);
        }

        let result = self.call_helper(helper, operands);
        self.after_call(call, result);
        result
    }

    fn concatenate(&mut self, call: Node) -> ir::Value {
        let (merge, result) = self.emit.merge_block(I64);
        let no_rope = self.emit.new_block();
        let halves = self.inputs(call);
        let rope = self.new_rope(halves, no_rope);
        self.emit.jump(merge, &[rope]);

        self.emit.switch_to_block(no_rope);
        let returned = self.call_helper(Helper::Concatenate, self.graph[call].values());
        self.after_call(call, returned);
        self.emit.jump(merge, &[returned]);

        self.emit.switch_to_block(merge);
        result
    }

    pub fn call_direct(&mut self, call: Node) -> ir::Value {
        let [function, callee, this, first, second] = self.operands(call);
        let arguments = [self.vm(), callee, this, first, second];
        self.tally_call(call);
        self.mark_builtin(Some(callee));
        let result = self.emit.call(function, &arguments, I64);
        self.mark_builtin(None);
        self.after_call(call, result);
        result
    }

    /// A helper takes the `Vm`, its operator if it has one, its fixed operands as words, and the
    /// rest as a list if it has one.
    fn call_helper(&mut self, helper: Helper, operands: &[Node]) -> ir::Value {
        let list_start = helper.list_start();
        let (fixed, listed) = operands.split_at(list_start.unwrap_or(operands.len()));

        let mut arguments = vec![self.vm()];
        if let Some(operator) = helper.operator() {
            arguments.push(self.emit.word(operator.into()));
        }
        for &operand in fixed {
            let value = self.value(operand);
            arguments.push(self.emit.widen(value));
        }
        if list_start.is_some() {
            let list = self.argument_list(listed);
            arguments.extend([list.count, list.address]);
        }
        self.emit.call_runtime(helper.trampoline(), &arguments, I64)
    }

    fn argument_list(&mut self, arguments: &[Node]) -> ArgumentList {
        if let Some(&first) = arguments.first()
            && self.graph[first].op == Op::Parameter(Parameter::AllArguments)
        {
            return self.frame.arguments.expect("the prologue comes first");
        }
        let values: SmallVec<[ir::Value; 8]> = arguments.iter().map(|&it| self.value(it)).collect();
        self.list_of(&values)
    }

    pub fn list_of(&mut self, arguments: &[ir::Value]) -> ArgumentList {
        let scratch = self.frame.scratch;
        for (index, &value) in arguments.iter().enumerate() {
            let offset = index * size_of::<Value>();
            self.emit.store_in_slot(scratch, offset, value);
        }
        ArgumentList {
            count: self.emit.word(arguments.len() as u64),
            address: self.emit.slot_address(scratch),
        }
    }

    /// Calls a closure directly and anything else through a helper, and tests which it is only if
    /// the target's type does not tell.
    fn call_function(&mut self, node: Node) -> ir::Value {
        let call = self.graph.call(node);
        let target_type = self.type_of(call.target());
        if !target_type.may_be(Type::CLOSURE) {
            return self.call_helper(Helper::Call, self.graph[node].values());
        }

        let callee = self.value(call.target());
        let this = self.value(call.receiver());
        let new_target = self.emit.word(Value::UNDEFINED.bits());
        if target_type.is(Type::CLOSURE) {
            return self.call_known_closure(call, [callee, this, new_target]);
        }
        let list = self.argument_list(call.arguments());

        let (merge, result) = self.emit.merge_block(I64);
        let closure = self.emit.new_block();
        let other = self.emit.new_block();
        self.branch_on_type(callee, target_type, Type::CLOSURE, closure, other);

        self.emit.switch_to_block(closure);
        let returned = self.call_closure(callee, this, new_target, list);
        self.emit.jump(merge, &[returned]);

        self.emit.switch_to_block(other);
        let arguments = [self.vm(), callee, this, list.count, list.address];
        let returned = self
            .emit
            .call_runtime(Helper::Call.trampoline(), &arguments, I64);
        self.emit.jump(merge, &[returned]);

        self.emit.switch_to_block(merge);
        result
    }

    fn resume_coroutine(&mut self, call: Node) -> ir::Value {
        let [closure, sent, coroutine] = self.operands(call);
        let list = self.argument_list(&[]);
        self.call_closure(closure, sent, coroutine, list)
    }

    /// Constructs with a closure whose receiver has already been made. The receiver is the result,
    /// unless the closure returns an object or throws.
    fn call_constructor(&mut self, call: CallView<'_>) -> ir::Value {
        let receiver = call.created_receiver().expect("this form has one");
        let callee = self.value(call.target());
        let this = self.value(receiver);
        let new_target = self.value(call.new_target());
        let returned = self.call_known_closure(call, [callee, this, new_target]);

        let (merge, result) = self.emit.merge_block(I64);
        let use_returned = self.emit.new_block();
        let use_receiver = self.emit.new_block();
        let is_undefined = self.emit.equals(returned, Value::UNDEFINED.bits());
        self.emit.branch_if(is_undefined, use_receiver);
        let has_thrown = self.emit.equals(returned, Value::THROWN.bits());
        self.emit.branch_if(has_thrown, use_returned);
        self.branch_on_type(
            returned,
            Type::VALUE,
            Type::OBJECT,
            use_returned,
            use_receiver,
        );

        self.emit.switch_to_block(use_returned);
        self.emit.jump(merge, &[returned]);

        self.emit.switch_to_block(use_receiver);
        self.emit.jump(merge, &[this]);

        self.emit.switch_to_block(merge);
        result
    }

    fn call_known_closure(
        &mut self,
        call: CallView<'_>,
        [callee, this, new_target]: [ir::Value; 3],
    ) -> ir::Value {
        let constant = self.graph.as_constant(call.target());
        let Some(direct) = constant.and_then(|closure| self.graph.direct_callees.get(&closure))
        else {
            let list = self.argument_list(call.arguments());
            return self.call_closure(callee, this, new_target, list);
        };

        let mut arguments =
            (0..direct.parameter_count.max(1)).map(|index| match call.arguments().get(index) {
                Some(&argument) => self.value(argument),
                None => self.emit.word(Value::UNDEFINED.bits()),
            });
        let mut registers: SmallVec<[ir::Value; 6]> = arguments.next().into_iter().collect();
        registers.extend([callee, this, new_target]);
        registers.extend(arguments);
        let entry = self.emit.load_at(I64, direct.entry_address);
        self.emit.call(entry, &registers, I64)
    }

    fn call_closure(
        &mut self,
        callee: ir::Value,
        this: ir::Value,
        new_target: ir::Value,
        list: ArgumentList,
    ) -> ir::Value {
        let function = self.load_field(Field::ClosureData, callee);
        let entry_offset = offset_of!(Boxed<FunctionData>, data.entry);
        let entry = self.emit.load(I64, function, entry_offset);
        let vm = self.vm();
        let arguments = [vm, callee, this, new_target, list.count, list.address];
        self.emit.call(entry, &arguments, I64)
    }

    /// Leaves if the call has thrown or the code has been invalidated.
    fn after_call(&mut self, call: Node, result: ir::Value) {
        // It is zero exactly if the call has thrown.
        let has_returned = self
            .emit
            .ins()
            .iadd_imm_s(result, -(Value::THROWN.bits() as i64));
        let is_valid = if self.graph[call].op.runs_javascript() {
            Some(self.emit.load_at(I64, self.addresses.validity))
        } else {
            None
        };

        let has_compiled_handler = self.cfg[self.block].end == Some(call);
        if has_compiled_handler {
            // Validity comes first, since the handler must not run in invalid code either.
            if let Some(is_valid) = is_valid {
                let exit = self.exit_after(call, ExitReason::Invalidated, result);
                self.emit.branch_unless(is_valid, exit);
            }
            let handler = self.successor(Op::IfException);
            return self.emit.branch_unless(has_returned, handler);
        }

        // One branch serves for both. If the code is valid and no frame has a handler, the
        // deoptimizer only passes the throw on.
        let may_continue = match is_valid {
            Some(is_valid) => self.emit.ins().band(has_returned, is_valid),
            None => has_returned,
        };
        let exit = if self.is_in_try(call) {
            self.exit_after(call, ExitReason::FirstCatch, result)
        } else if is_valid.is_some() {
            self.exit_after(call, ExitReason::Invalidated, result)
        } else {
            self.unwind_block()
        };
        self.emit.branch_unless(may_continue, exit);
    }

    /// Whether the interpreter would catch an exception from `call` in one of this code's frames.
    fn is_in_try(&self, call: Node) -> bool {
        let state = self.graph[call].state_in_call();
        self.layout_of_state(state).is_in_try
    }
}
