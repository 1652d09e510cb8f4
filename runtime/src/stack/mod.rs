//! The frames of the interpreter and of compiled code.
//!
//! The interpreter links its frames. Compiled code does nothing but keep the frame pointer, so its
//! frames are found in *runs*, between which Rust code lies:
//!
//! ```text
//! Stack::caller ──► compiled ─► compiled ─► (Rust)       noted by a trampoline
//! Stack::reentry ─► Reentry::caller ─► compiled ─► (Rust)
//!                   Reentry::previous ─► …
//! ```
//!
//! A run ends at the first return address that the [`CodeIndex`] does not know.
#![allow(unsafe_code)]

mod code_index;
mod reentry;
mod trace;
mod walk;

use std::mem::MaybeUninit;
use std::ops::Range;
use std::ptr;
use std::rc::Rc;

pub use code_index::{CodeIndex, CodeLayout, IndexedCode};
pub(crate) use reentry::{Caller, Reentry};
use tiderace_frontend::tree::{Instruction, Offset, Reg};
pub use trace::StackFrame;
pub(crate) use walk::{Frame, Innermost};

use crate::feedback::FeedbackVector;
use crate::function::{FunctionData, Linked, NativeFunction};
use crate::heap::{Gc, Managed};
use crate::sampling::ActivityFrame;
use crate::tiering::NativeCode;
use crate::{Value, Vm};

/// Words for interpreter frames. Pages that are never touched cost nothing.
const CAPACITY: usize = 1 << 19;
/// The part of them that only the deoptimizer may use, since it cannot fail.
const RESERVE: usize = 1 << 17;

/// How a function was entered, which decides what becomes of its result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FrameKind {
    /// Also a getter.
    Call,
    /// The receiver replaces a result that is no object.
    Construct,
    /// The result is dropped.
    Setter,
}

/// An interpreted call. Its registers follow it.
#[repr(C)]
pub(crate) struct InterpreterFrame {
    pub caller: *mut InterpreterFrame,
    /// The running instruction. It is up to date whenever anything else runs.
    pub pc: *const Instruction,
    pub function: Managed<FunctionData>,
    pub feedback: Managed<FeedbackVector>,
    /// The innermost one that is older than this frame.
    pub reentry: *const Reentry,
    pub arguments: *const Value,
    pub argument_count: u32,
    /// The caller's register for the result, or `CALLEE` if the caller is not the interpreter.
    pub result: Reg,
    pub kind: FrameKind,
    /// Native code that was entered at a loop is running in this frame's place.
    pub is_replaced: bool,
}

impl InterpreterFrame {
    pub const WORDS: usize = size_of::<InterpreterFrame>() / size_of::<Value>();

    #[inline(always)]
    pub fn linked<'a>(&self) -> &'a Linked {
        // SAFETY: a function is linked before it gets a frame, which keeps it alive.
        unsafe { self.function.get_ref().if_linked().unwrap_unchecked() }
    }

    pub fn offset(&self) -> Offset {
        let start = self.linked().bytecode.instructions.as_ptr();
        Offset(((self.pc as usize - start as usize) / size_of::<Instruction>()) as u32)
    }
}

#[repr(C)]
pub struct Stack {
    /// Whoever has passed a trampoline last. It is stale while compiled code runs.
    pub(crate) caller: Caller,
    pub(crate) reentry: *const Reentry,
    pub(crate) frame: *mut InterpreterFrame,
    pub(crate) limit: *mut Value,
    pub(crate) activity: *const ActivityFrame,
    /// The built-in that compiled code is calling directly. Only code that is diagnosed says so.
    pub direct_builtin: Option<Gc<NativeFunction>>,
    pub code_index: Rc<CodeIndex>,
    // Untraced: the collector scans the part that is in use.
    memory: Box<[MaybeUninit<Value>]>,
}

impl Stack {
    pub(crate) fn new() -> Stack {
        let mut memory = Box::new_uninit_slice(CAPACITY);
        let limit = memory[CAPACITY - RESERVE..].as_mut_ptr().cast();
        Stack {
            caller: Caller::NONE,
            reentry: ptr::null(),
            frame: ptr::null_mut(),
            activity: ptr::null(),
            direct_builtin: None,
            code_index: Rc::default(),
            limit,
            memory,
        }
    }

    /// Where the next frame goes.
    #[inline]
    pub(crate) fn top(&self) -> *mut Value {
        // SAFETY: `frame` is null or the innermost live frame.
        match unsafe { self.frame.as_ref() } {
            Some(frame) => self
                .frame
                .cast::<Value>()
                .wrapping_add(InterpreterFrame::WORDS + frame.function.frame_size.get()),
            None => self.memory.as_ptr().cast_mut().cast(),
        }
    }

    pub(crate) fn used(&self) -> Range<usize> {
        self.memory.as_ptr() as usize..self.top() as usize
    }

    pub(crate) fn end(&self) -> *const Value {
        self.memory.as_ptr_range().end.cast()
    }
}

impl Vm {
    /// The function of the innermost frame and the vector that it fills, if the interpreter is
    /// running it.
    pub fn interpreted_profile(&self) -> Option<(Managed<FunctionData>, Managed<FeedbackVector>)> {
        // SAFETY: it is null or the innermost live frame.
        let frame = unsafe { self.stack.frame.as_ref() }?;
        (frame.reentry == self.stack.reentry).then_some((frame.function, frame.feedback))
    }

    /// The code of the innermost frame, if that is compiled.
    pub fn running_code(&self) -> Option<Managed<NativeCode>> {
        let (code, _) = self.stack.code_index.find_call(self.stack.caller)?;
        code
    }

    /// Whether the native stack has even eaten into its reserve, which compiled code that checks
    /// nothing may do.
    pub fn is_far_out_of_stack(&self) -> bool {
        crate::native_stack::stack_pointer() < self.stack_limit.saturating_sub(64 << 10)
    }
}
