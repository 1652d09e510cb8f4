//! The dispatch loop.
#![allow(unsafe_code)]

use tiderace_frontend::tree::{BinaryOp, CompareOp, Instruction, Offset, Reg, UnaryOp};

use super::frames::{count_down, push_call, vector_for};
use super::loop_entry::enter_loop;
use super::operators;
use super::registers::Registers;
use super::suspension::{restore, suspend};
use crate::feedback::Hints;
use crate::function::Closure;
use crate::heap::{Gc, Values};
use crate::stack::FrameKind;
use crate::{JsResult, Throw, Value, Vm, context, language, ops};

/// Runs the innermost frame, and those below it, until one returns to something other than the
/// interpreter.
pub(super) fn run(vm: &mut Vm, mut is_throwing: bool) -> JsResult<Value> {
    loop {
        if is_throwing {
            unwind(vm)?;
        }
        match execute(vm) {
            Ok(result) => return Ok(result),
            Err(_) => is_throwing = true,
        }
    }
}

/// Pops frames until one has a handler, and points it there.
fn unwind(vm: &mut Vm) -> JsResult<()> {
    loop {
        let registers = Registers::of(vm.stack.frame);
        let frame = registers.frame();
        let bytecode = &frame.linked().bytecode;
        if let Some(handler) = bytecode
            .handler_at(frame.offset())
            .filter(|_| !frame.is_replaced)
            && let Ok(exception) = vm.catch(Throw(()))
        {
            frame.pc = &raw const bytecode.instructions[handler.target.index()];
            registers.set(handler.exception, exception);
            frame.function.failures.note_catch(handler.target);
            return Ok(());
        }
        vm.stack.frame = frame.caller;
        if frame.result == Reg::CALLEE {
            return Err(Throw(()));
        }
    }
}

/// The context `depth` parents up.
#[inline(always)]
fn context_at(context: Value, depth: u16) -> Gc<Values> {
    // SAFETY: the tree gives only contexts here, and goes up only as far as there are parents.
    let as_context = |value: Value| unsafe { Gc::<Values>::from_address(value.bits() as usize) };
    let (mut context, mut depth) = (as_context(context), depth);
    while depth > 0 {
        context = as_context(context.get(context::PARENT_INDEX));
        depth -= 1;
    }
    context
}

/// Runs until the outermost frame returns, or until anything throws, which leaves the thrower as
/// the innermost frame.
#[inline(never)]
fn execute(vm: &mut Vm) -> JsResult<Value> {
    let mut registers = Registers::of(vm.stack.frame);
    let mut pc = registers.frame().pc;

    /// Before anything that may throw, call or collect.
    macro_rules! slowly {
        ($operation:expr) => {{
            registers.frame().pc = pc;
            $operation
        }};
    }
    macro_rules! slot {
        ($kind:ident, $slot:expr) => {
            // SAFETY: the vector has as many slots of each kind as the tree has numbered.
            unsafe {
                registers
                    .frame()
                    .feedback
                    .get_ref()
                    .$kind
                    .get_unchecked($slot.index())
            }
        };
    }
    macro_rules! function {
        () => {
            registers.frame().function
        };
    }
    macro_rules! jump {
        ($target:expr) => {{
            let target: Offset = $target;
            pc = registers
                .frame()
                .linked()
                .bytecode
                .instructions
                .as_ptr()
                .wrapping_add(target.index());
            continue;
        }};
    }
    macro_rules! binary {
        ($op:ident, $dst:ident, $lhs:ident, $rhs:ident, $slot:ident) => {{
            let (left, right, hints) = (
                registers.get($lhs),
                registers.get($rhs),
                slot!(hints, $slot),
            );
            match operators::quick_binary(BinaryOp::$op, left, right, hints) {
                Some(result) => registers.set($dst.0, result),
                None => registers.set(
                    $dst.0,
                    slowly!(operators::binary(vm, BinaryOp::$op, left, right, hints))?,
                ),
            }
        }};
    }
    macro_rules! unary {
        ($op:ident, $dst:ident, $src:ident, $slot:ident) => {{
            let (value, hints) = (registers.get($src), slot!(hints, $slot));
            match operators::quick_unary(UnaryOp::$op, value, hints) {
                Some(result) => registers.set($dst.0, result),
                None => registers.set(
                    $dst.0,
                    slowly!(operators::unary(vm, UnaryOp::$op, value, hints))?,
                ),
            }
        }};
    }
    /// Stores a boolean, and takes the jump on it that usually follows without another dispatch.
    macro_rules! answer {
        ($dst:ident, $answer:expr) => {{
            let answer: bool = $answer;
            registers.set($dst.0, answer.into());
            pc = pc.wrapping_add(1);
            // SAFETY: the last instruction is a return or a throw, so there is a next one.
            match unsafe { *pc } {
                Instruction::JumpIfFalse { condition, target } if condition == $dst.0 => {
                    if !answer {
                        jump!(target)
                    }
                }
                Instruction::JumpIfTrue { condition, target } if condition == $dst.0 => {
                    if answer {
                        jump!(target)
                    }
                }
                _ => continue,
            }
        }};
    }
    macro_rules! compare {
        ($op:ident, $dst:ident, $lhs:ident, $rhs:ident, $slot:ident) => {{
            let (left, right, hints) = (
                registers.get($lhs),
                registers.get($rhs),
                slot!(hints, $slot),
            );
            answer!(
                $dst,
                match operators::quick_compare(CompareOp::$op, left, right, hints) {
                    Some(answer) => answer,
                    None => slowly!(ops::compare(vm, CompareOp::$op, left, right))?,
                }
            )
        }};
    }
    macro_rules! enter {
        ($closure:expr, $feedback:expr, $fixed:expr, $arguments:expr, $kind:expr, $dst:ident) => {{
            registers = push_call(vm, $closure, $feedback, $fixed, $arguments, $kind, $dst.0)?;
            pc = registers.frame().pc;
            continue;
        }};
    }
    macro_rules! call {
        ($dst:ident, $callee:ident, $this:expr, $arguments:ident, $slot:ident) => {{
            let (callee, this, arguments) =
                (registers.get($callee), $this, registers.range($arguments));
            slowly!(slot!(calls, $slot).record(vm, callee));
            if let Some(closure) = callee
                .cast::<Closure>()
                .filter(|closure| !closure.data.is_class_constructor)
                && let Some(feedback) = vector_for(vm, slot!(calls, $slot), closure)?
            {
                enter!(
                    closure,
                    feedback,
                    [this, Value::UNDEFINED],
                    arguments,
                    FrameKind::Call,
                    $dst
                )
            }
            registers.set($dst.0, vm.call_at_site(callee, this, arguments)?)
        }};
    }
    macro_rules! leave {
        ($result:expr) => {{
            let (result, frame): (Value, _) = ($result, registers.frame());
            let is_receiver = frame.kind == FrameKind::Construct && !result.is_object();
            let result = if is_receiver {
                registers.get(Reg::THIS)
            } else {
                result
            };
            vm.stack.frame = frame.caller;
            if frame.result == Reg::CALLEE {
                return Ok(result);
            }
            registers = Registers::of(frame.caller);
            pc = registers.frame().pc;
            if frame.kind != FrameKind::Setter {
                registers.set(frame.result, result);
            }
        }};
    }

    loop {
        // SAFETY: `pc` starts at an instruction, jumps only to one, and never passes the final
        // return or throw.
        match *unsafe { &*pc } {
            Instruction::Move { dst, src } => registers.set(dst.0, registers.get(src)),
            Instruction::LoadImmediate { dst, value } => {
                registers.set(dst.0, Value::of_immediate(value))
            }
            Instruction::LoadInt { dst, value } => registers.set(dst.0, Value::int(value)),
            Instruction::LoadConstant { dst, constant } => {
                registers.set(
                    dst.0,
                    registers.frame().linked().constants[constant.index()],
                );
            }

            Instruction::Add {
                dst,
                lhs,
                rhs,
                slot,
            } => binary!(Add, dst, lhs, rhs, slot),
            Instruction::Subtract {
                dst,
                lhs,
                rhs,
                slot,
            } => binary!(Subtract, dst, lhs, rhs, slot),
            Instruction::Multiply {
                dst,
                lhs,
                rhs,
                slot,
            } => binary!(Multiply, dst, lhs, rhs, slot),
            Instruction::Divide {
                dst,
                lhs,
                rhs,
                slot,
            } => binary!(Divide, dst, lhs, rhs, slot),
            Instruction::Remainder {
                dst,
                lhs,
                rhs,
                slot,
            } => binary!(Remainder, dst, lhs, rhs, slot),
            Instruction::Power {
                dst,
                lhs,
                rhs,
                slot,
            } => binary!(Power, dst, lhs, rhs, slot),
            Instruction::BitAnd {
                dst,
                lhs,
                rhs,
                slot,
            } => binary!(BitAnd, dst, lhs, rhs, slot),
            Instruction::BitOr {
                dst,
                lhs,
                rhs,
                slot,
            } => binary!(BitOr, dst, lhs, rhs, slot),
            Instruction::BitXor {
                dst,
                lhs,
                rhs,
                slot,
            } => binary!(BitXor, dst, lhs, rhs, slot),
            Instruction::ShiftLeft {
                dst,
                lhs,
                rhs,
                slot,
            } => binary!(ShiftLeft, dst, lhs, rhs, slot),
            Instruction::ShiftRight {
                dst,
                lhs,
                rhs,
                slot,
            } => binary!(ShiftRight, dst, lhs, rhs, slot),
            Instruction::ShiftRightUnsigned {
                dst,
                lhs,
                rhs,
                slot,
            } => binary!(ShiftRightUnsigned, dst, lhs, rhs, slot),
            Instruction::Less {
                dst,
                lhs,
                rhs,
                slot,
            } => compare!(Less, dst, lhs, rhs, slot),
            Instruction::LessEqual {
                dst,
                lhs,
                rhs,
                slot,
            } => compare!(LessEqual, dst, lhs, rhs, slot),
            Instruction::Greater {
                dst,
                lhs,
                rhs,
                slot,
            } => compare!(Greater, dst, lhs, rhs, slot),
            Instruction::GreaterEqual {
                dst,
                lhs,
                rhs,
                slot,
            } => compare!(GreaterEqual, dst, lhs, rhs, slot),
            Instruction::Equal {
                dst,
                lhs,
                rhs,
                slot,
            } => compare!(Equal, dst, lhs, rhs, slot),
            Instruction::StrictEqual {
                dst,
                lhs,
                rhs,
                slot,
            } => compare!(StrictEqual, dst, lhs, rhs, slot),
            Instruction::Negate { dst, src, slot } => unary!(Negate, dst, src, slot),
            Instruction::BitNot { dst, src, slot } => unary!(BitNot, dst, src, slot),
            Instruction::Increment { dst, src, slot } => unary!(Increment, dst, src, slot),
            Instruction::Decrement { dst, src, slot } => unary!(Decrement, dst, src, slot),
            Instruction::ToNumber { dst, src, slot } => unary!(ToNumber, dst, src, slot),
            Instruction::ToNumeric { dst, src, slot } => unary!(ToNumeric, dst, src, slot),
            Instruction::ToString { dst, src, slot } => unary!(ToString, dst, src, slot),
            Instruction::ToPropertyKey { dst, src, slot } => unary!(ToPropertyKey, dst, src, slot),
            Instruction::Test { dst, src, test } => {
                answer!(dst, ops::test(test, registers.get(src)))
            }
            Instruction::TypeOf { dst, src } => {
                registers.set(dst.0, ops::type_of(vm, registers.get(src)))
            }

            Instruction::CreateContext { dst, parent, size } => {
                let context = context::create(vm, registers.get(parent), size);
                registers.set(dst.0, context.into());
            }
            Instruction::CloneContext { dst, context, size } => {
                registers.set(
                    dst.0,
                    context_at(registers.get(context), 0)
                        .resized(vm, context::capacity_for(size))
                        .into(),
                );
            }
            Instruction::LoadContext {
                dst,
                context,
                depth,
                index,
                ..
            } => {
                registers.set(
                    dst.0,
                    context_at(registers.get(context), depth).get(context::index_of(index)),
                );
            }
            Instruction::StoreContext {
                context,
                depth,
                index,
                src,
            } => {
                context_at(registers.get(context), depth).set(
                    vm,
                    context::index_of(index),
                    registers.get(src),
                );
            }
            Instruction::CheckInitialized { src, name } => {
                if registers.get(src).is_hole() {
                    return Err(slowly!(vm.uninitialized(function!().constant(name))));
                }
            }
            Instruction::LoadGlobal {
                dst,
                for_typeof,
                slot,
                ..
            } => {
                let slot = slot!(properties, slot);
                match slot.cached_global() {
                    Some(value) => registers.set(dst.0, value),
                    None => registers.set(dst.0, slowly!(slot.load_global(vm, for_typeof))?),
                }
            }
            Instruction::StoreGlobal { src, slot, .. } => {
                slowly!(slot!(properties, slot).store_global(vm, registers.get(src)))?;
            }

            Instruction::GetProperty {
                dst, object, slot, ..
            } => {
                let (target, slot) = (registers.get(object), slot!(properties, slot));
                match slot.quick_get(target) {
                    Some(value) => registers.set(dst.0, value),
                    None => registers.set(dst.0, slowly!(slot.get(vm, target, target))?),
                }
            }
            Instruction::GetSuperProperty {
                dst,
                object,
                receiver,
                slot,
                ..
            } => {
                let (target, receiver) = (registers.get(object), registers.get(receiver));
                registers.set(
                    dst.0,
                    slowly!(slot!(properties, slot).get(vm, target, receiver))?,
                );
            }
            Instruction::SetProperty {
                object, src, slot, ..
            }
            | Instruction::DefineProperty {
                object, src, slot, ..
            } => {
                let (target, value, slot) = (
                    registers.get(object),
                    registers.get(src),
                    slot!(properties, slot),
                );
                match slot.own_field(target) {
                    Some((object, location)) => {
                        vm.note_stored_value(slot.key, value);
                        object.store(vm, location, value);
                    }
                    None => slowly!(slot.put(vm, target, value))?,
                }
            }
            Instruction::GetElement {
                dst,
                object,
                key,
                slot,
            } => {
                let (target, key, slot) = (
                    registers.get(object),
                    registers.get(key),
                    slot!(elements, slot),
                );
                match slot.get_dense(target, key) {
                    Some(element) => registers.set(dst.0, element),
                    None => registers.set(dst.0, slowly!(slot.get(vm, target, key))?),
                }
            }
            Instruction::SetElement {
                object,
                key,
                src,
                slot,
            }
            | Instruction::DefineElement {
                object,
                key,
                src,
                slot,
            } => {
                let (target, key, value) = (
                    registers.get(object),
                    registers.get(key),
                    registers.get(src),
                );
                let slot = slot!(elements, slot);
                if !slot.put_dense(vm, target, key, value) {
                    slowly!(slot.put(vm, target, key, value))?;
                }
            }
            Instruction::In { dst, key, object } => {
                registers.set(
                    dst.0,
                    slowly!(vm.has_in(registers.get(key), registers.get(object)))?.into(),
                );
            }
            Instruction::InstanceOf {
                dst,
                value,
                constructor,
                slot,
            } => {
                let constructor = registers.get(constructor);
                slot!(calls, slot).record(vm, constructor);
                registers.set(
                    dst.0,
                    slowly!(ops::instance_of(vm, registers.get(value), constructor))?.into(),
                );
            }
            Instruction::GetPrototype { dst, object } => {
                let prototype = registers
                    .get(object)
                    .as_object()
                    .and_then(|object| object.shape(vm).prototype);
                registers.set(dst.0, prototype.map_or(Value::NULL, Value::from));
            }
            Instruction::IteratesAsArray { dst, src, slot } => {
                let is_array = vm.iterates_as_array(registers.get(src));
                operators::note(
                    slot!(hints, slot),
                    if is_array {
                        Hints::OBJECT
                    } else {
                        Hints::OTHER
                    },
                );
                registers.set(dst.0, is_array.into());
            }

            Instruction::Call {
                dst,
                callee,
                arguments,
                slot,
            } => call!(dst, callee, Value::UNDEFINED, arguments, slot),
            Instruction::CallMethod {
                dst,
                callee,
                receiver,
                arguments,
                slot,
            } => {
                call!(dst, callee, registers.get(receiver), arguments, slot);
            }
            Instruction::Construct {
                dst,
                callee,
                new_target,
                arguments,
                slot,
            } => {
                let (callee, new_target) = (registers.get(callee), registers.get(new_target));
                let arguments = registers.range(arguments);
                slowly!(slot!(calls, slot).record(vm, callee));
                if let Some((closure, target)) =
                    callee.cast::<Closure>().zip(new_target.cast::<Closure>())
                    && closure.base.is_constructor()
                    && let Some(feedback) = vector_for(vm, slot!(calls, slot), closure)?
                {
                    let this = closure.create_receiver(vm, target.object())?;
                    enter!(
                        closure,
                        feedback,
                        [this, new_target],
                        arguments,
                        FrameKind::Construct,
                        dst
                    )
                }
                registers.set(dst.0, vm.construct_at_site(callee, new_target, arguments)?);
            }
            Instruction::CallSpread {
                dst,
                callee,
                receiver,
                list,
                slot,
            } => {
                slowly!(slot!(calls, slot).record(vm, registers.get(callee)));
                let arguments = vm.spread_arguments(registers.get(list))?;
                registers.set(
                    dst.0,
                    vm.call_at_site(registers.get(callee), registers.get(receiver), &arguments)?,
                );
            }
            Instruction::ConstructSpread {
                dst,
                callee,
                new_target,
                list,
                slot,
            } => {
                slowly!(slot!(calls, slot).record(vm, registers.get(callee)));
                let arguments = vm.spread_arguments(registers.get(list))?;
                registers.set(
                    dst.0,
                    vm.construct_at_site(
                        registers.get(callee),
                        registers.get(new_target),
                        &arguments,
                    )?,
                );
            }
            Instruction::CallRuntime {
                dst,
                function,
                arguments,
            } => {
                registers.set(
                    dst.0,
                    slowly!(language::call_runtime(
                        vm,
                        function,
                        registers.range(arguments)
                    ))?,
                );
            }

            Instruction::CreateClosure {
                dst,
                context,
                function,
            } => {
                let data = function!().inner(vm, function);
                registers.set(dst.0, Closure::new(vm, data, registers.get(context)).into());
            }
            Instruction::CreateObject {
                dst,
                keys,
                values,
                slot,
            } => {
                let keys = function!().constant(keys);
                registers.set(
                    dst.0,
                    slot!(literals, slot)
                        .create_object(vm, keys, registers.range(values))
                        .into(),
                );
            }
            Instruction::CreateArray { dst, values, slot } => {
                registers.set(
                    dst.0,
                    slot!(literals, slot)
                        .create_array(vm, registers.range(values))
                        .into(),
                );
            }
            Instruction::CreateArguments { dst, poisoned } => {
                let callee = (!poisoned).then(|| registers.get(Reg::CALLEE));
                registers.set(
                    dst.0,
                    vm.create_arguments(callee, registers.arguments()).into(),
                );
            }
            Instruction::CreateRest { dst } => {
                registers.set(
                    dst.0,
                    vm.create_rest(function!().parameter_count, registers.arguments())
                        .into(),
                );
            }
            Instruction::CoerceThis { dst, src, slot } => {
                let this = registers.get(src);
                operators::note(
                    slot!(hints, slot),
                    if this.is_object() {
                        Hints::OBJECT
                    } else {
                        Hints::of(this)
                    },
                );
                registers.set(
                    dst.0,
                    if this.is_object() {
                        this
                    } else {
                        this.to_sloppy_this(vm)
                    },
                );
            }
            Instruction::Suspend {
                coroutine,
                registers: saved,
                state,
            } => suspend(vm, registers, coroutine, saved, state),
            Instruction::Restore {
                state,
                coroutine,
                registers: saved,
            } => restore(registers, state, coroutine, saved.0),

            Instruction::Jump { target } => jump!(target),
            Instruction::JumpIfTrue { condition, target } => {
                if registers.get(condition).is_truthy() {
                    jump!(target)
                }
            }
            Instruction::JumpIfFalse { condition, target } => {
                if !registers.get(condition).is_truthy() {
                    jump!(target)
                }
            }
            Instruction::JumpTable { value, table } => {
                let function = function!();
                let table = &function.tree.switch_tables[table.index()];
                if let Some(target) = registers
                    .get(value)
                    .as_int()
                    .and_then(|value| table.target_of(value))
                {
                    jump!(registers.frame().linked().bytecode.offset_of(target))
                }
            }
            Instruction::JumpBack { target, header } => {
                if vm.interrupt.is_requested() {
                    slowly!(vm.poll())?;
                }
                if !count_down(&function!()) {
                    jump!(target)
                }
                match slowly!(enter_loop(vm, registers, header))? {
                    None => jump!(target),
                    Some(Value::RESUME) => {
                        registers = Registers::of(vm.stack.frame);
                        pc = registers.frame().pc;
                        continue;
                    }
                    Some(result) => leave!(result),
                }
            }
            Instruction::Return { value } => leave!(registers.get(value)),
            Instruction::Throw { value } => return Err(slowly!(vm.throw(registers.get(value)))),
        }
        pc = pc.wrapping_add(1);
    }
}
