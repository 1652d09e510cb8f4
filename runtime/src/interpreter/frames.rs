//! Entering the interpreter, pushing frames, and taking frames back from compiled code.
#![allow(unsafe_code)]

use std::sync::atomic::{Ordering, compiler_fence};

use tiderace_frontend::tree::{Node, NodeId, Reg};

use super::dispatch;
use super::registers::Registers;
use crate::feedback::{CallSlot, FeedbackVector};
use crate::function::{Closure, Entry, FunctionData};
use crate::heap::{Gc, Managed};
use crate::stack::{FrameKind, InterpreterFrame};
use crate::{JsResult, Value, Vm, trampoline};

/// The entry of every function that has no compiled code.
// SAFETY: the function has that signature.
pub(crate) const INTERPRET: Entry = unsafe { trampoline!(interpret).into_entry() };

/// # Safety
/// `arguments` must point to `count` values.
unsafe extern "C" fn interpret(
    vm: &mut Vm,
    callee: Gc<Closure>,
    this: Value,
    new_target: Value,
    count: usize,
    arguments: *const Value,
) -> Value {
    // SAFETY: the caller promises it.
    let arguments = unsafe { std::slice::from_raw_parts(arguments, count) };
    let mut run = || {
        vm.check_stack()?;
        if callee.data.is_class_constructor && new_target.is_undefined() {
            return Err(vm.class_called_without_new(callee));
        }
        let Some(feedback) = shared_vector(vm, callee)? else {
            return vm.call_closure(callee, this, new_target, arguments);
        };
        run_call(vm, callee, feedback, [this, new_target], arguments)
    };
    run().unwrap_or(Value::THROWN)
}

/// Interprets a call with a private vector.
pub(crate) fn interpret_with(
    vm: &mut Vm,
    callee: Gc<Closure>,
    feedback: Managed<FeedbackVector>,
    [this, new_target]: [Value; 2],
    arguments: &[Value],
) -> JsResult<Value> {
    vm.check_stack()?;
    vm.poll()?;
    if callee.data.is_class_constructor && new_target.is_undefined() {
        return Err(vm.class_called_without_new(callee));
    }
    run_call(vm, callee, feedback, [this, new_target], arguments)
}

#[inline(always)]
fn run_call(
    vm: &mut Vm,
    callee: Gc<Closure>,
    feedback: Managed<FeedbackVector>,
    receivers: [Value; 2],
    arguments: &[Value],
) -> JsResult<Value> {
    vm.reenter(|vm| {
        let kind = FrameKind::Call;
        push_call(
            vm,
            callee,
            feedback,
            receivers,
            arguments,
            kind,
            Reg::CALLEE,
        )?;
        dispatch::run(vm, false)
    })
}

/// The vector with which to interpret a call from `site`, unless compiled code is to run. A private
/// vector is filled even if the callee has such code.
#[inline(always)]
pub(super) fn vector_for(
    vm: &mut Vm,
    site: &CallSlot,
    callee: Gc<Closure>,
) -> JsResult<Option<Managed<FeedbackVector>>> {
    match site.vector_to_fill(callee.data) {
        Some(private) => vm.poll().map(|()| Some(private)),
        None => shared_vector(vm, callee),
    }
}

/// Counts a call toward the function's heat, and gives its vector if it has no compiled code even
/// after that.
#[inline(always)]
pub(super) fn shared_vector(
    vm: &mut Vm,
    callee: Gc<Closure>,
) -> JsResult<Option<Managed<FeedbackVector>>> {
    #[cold]
    fn countdown_ended(vm: &mut Vm, callee: Gc<Closure>) -> JsResult<bool> {
        callee.data.prepare_to_run(vm)?;
        let Some(tiering) = vm.tiering.clone() else {
            callee.data.countdown.set(IDLE_COUNTDOWN);
            return Ok(true);
        };
        tiering.function_is_hot(vm, callee);
        let has_code = callee.data.code.get().is_some();
        if has_code {
            // This call has been reported, and quick code will count it down once more.
            callee.data.countdown.update(|left| left + 1);
        }
        Ok(!has_code)
    }

    if callee.data.code.get().is_some() {
        return Ok(None);
    }
    vm.poll()?;
    Ok((!count_down(&callee.data) || countdown_ended(vm, callee)?)
        .then(|| callee.data.linked().feedback.get()))
}

/// The countdown of a function for which no JIT sets another.
pub(crate) const IDLE_COUNTDOWN: i32 = 1000;

#[inline(always)]
pub(super) fn count_down(function: &FunctionData) -> bool {
    function.countdown.update(|left| left.wrapping_sub(1));
    function.countdown.get() < 0
}

#[inline(always)]
pub(super) fn push_call(
    vm: &mut Vm,
    callee: Gc<Closure>,
    feedback: Managed<FeedbackVector>,
    [this, new_target]: [Value; 2],
    arguments: &[Value],
    kind: FrameKind,
    result: Reg,
) -> JsResult<Registers> {
    let (function, size) = (callee.data, callee.data.frame_size.get());
    if vm.stack.top().wrapping_add(InterpreterFrame::WORDS + size) > vm.stack.limit {
        return Err(vm.stack_overflow());
    }
    // SAFETY: there is room, and every register is written below.
    let registers = unsafe { push_frame(vm, function, feedback, arguments, kind, result) };
    registers.set(Reg::CALLEE, callee.into());
    registers.set(Reg::THIS, this);
    registers.set(Reg::NEW_TARGET, new_target);
    registers.set(Reg::CONTEXT, callee.context);
    let passed = &arguments[..arguments.len().min(function.parameter_count)];
    let (mut next, end) = (
        registers.0.wrapping_add(Reg::FIRST_PARAMETER.index()),
        registers.0.wrapping_add(size),
    );
    // SAFETY: this writes the frame, and less past its end than the stack has in reserve. Volatile
    // keeps such short loops from becoming calls of memcpy and memset.
    unsafe {
        for &argument in passed {
            next.write_volatile(argument);
            next = next.add(1);
        }
        while next < end {
            (0..4).for_each(|index| next.add(index).write_volatile(Value::UNDEFINED));
            next = next.add(4);
        }
    }
    registers.frame().feedback.count_invocation();
    vm.calls_interpreted += 1;
    Ok(registers)
}

/// # Safety
/// The stack must have room for the frame, and the caller must fill its registers.
#[inline(always)]
unsafe fn push_frame(
    vm: &mut Vm,
    function: Managed<FunctionData>,
    feedback: Managed<FeedbackVector>,
    arguments: &[Value],
    kind: FrameKind,
    result: Reg,
) -> Registers {
    let (frame, linked) = (vm.stack.top().cast::<InterpreterFrame>(), function.linked());
    let header = InterpreterFrame {
        caller: vm.stack.frame,
        pc: linked.bytecode.instructions.as_ptr(),
        function,
        feedback,
        reentry: vm.stack.reentry,
        arguments: arguments.as_ptr(),
        argument_count: arguments.len() as u32,
        result,
        kind,
        is_replaced: false,
    };
    // A sample may be taken at any instruction, and must not find half a frame.
    compiler_fence(Ordering::SeqCst);
    // SAFETY: the caller promises it.
    unsafe { frame.write(header) };
    compiler_fence(Ordering::SeqCst);
    vm.stack.frame = frame;
    Registers::of(frame)
}

/// A frame that compiled code hands back. Its `CreateArguments` and `CreateRest` have run.
pub struct RebuiltFrame<'a> {
    pub function: Managed<FunctionData>,
    /// The one that the code was built from, so that what went wrong changes it.
    pub feedback: Managed<FeedbackVector>,
    /// The innermost frame goes on before this node. The others are in the middle of it, calling
    /// the next.
    pub node: NodeId,
    pub kind: FrameKind,
    /// The code has counted this invocation.
    pub is_counted: bool,
    pub registers: &'a [Value],
}

/// Runs `frames`, the outermost first, to their end. With `is_throwing`, the innermost one throws
/// [`Vm::exception`].
///
/// Code that was entered at a loop still has its outermost frame. That one is overwritten, and the
/// result is [`Value::RESUME`] or [`Value::RESUME_THROWING`] for the interpreter that owns it.
pub fn resume(
    vm: &mut Vm,
    frames: &[RebuiltFrame<'_>],
    is_throwing: bool,
    was_entered_at_loop: bool,
) -> Value {
    let needed: usize = frames
        .iter()
        .map(|frame| InterpreterFrame::WORDS + frame.function.frame_size.get())
        .sum();
    if vm.stack.top().wrapping_add(needed).cast_const() > vm.stack.end() {
        vm.stack_overflow();
        return Value::THROWN;
    }
    vm.reenter(|vm| {
        // SAFETY: there is room.
        unsafe { push_rebuilt_frames(vm, frames, was_entered_at_loop) };
        match (was_entered_at_loop, is_throwing) {
            (true, true) => Value::RESUME_THROWING,
            (true, false) => Value::RESUME,
            (false, _) => dispatch::run(vm, is_throwing).unwrap_or(Value::THROWN),
        }
    })
}

/// # Safety
/// The stack must have room for the frames.
unsafe fn push_rebuilt_frames(vm: &mut Vm, frames: &[RebuiltFrame<'_>], was_entered_at_loop: bool) {
    let mut result = Reg::CALLEE;
    for (depth, rebuilt) in frames.iter().enumerate() {
        let function = rebuilt.function;
        let registers = if depth == 0 && was_entered_at_loop {
            Registers::of(vm.stack.frame)
        } else {
            if !rebuilt.is_counted {
                rebuilt.feedback.count_invocation();
            }
            // SAFETY: there is room, and the registers are filled below.
            unsafe { push_frame(vm, function, rebuilt.feedback, &[], rebuilt.kind, result) }
        };
        (0..function.frame_size.get())
            .for_each(|index| registers.set(Reg(index as u16), rebuilt.registers[index]));
        let bytecode = &function.linked().bytecode;
        registers.frame().pc =
            &raw const bytecode.instructions[bytecode.offset_of(rebuilt.node).index()];
        if was_entered_at_loop && depth > 0 {
            // The compiled code's own frame is gone by the time that these run.
            registers.frame().reentry = Registers::of(registers.frame().caller).frame().reentry;
        }
        // A setter has no result, but its frame must not look like the last of this interpreter's.
        result = match function.tree.node(rebuilt.node) {
            Node::Op(op) => op.result().unwrap_or(Reg::THIS),
            _ => Reg::THIS,
        };
    }
}
