//! Reading and writing the registers of an interpreted frame.
#![allow(unsafe_code)]

use tiderace_frontend::tree::{Reg, Regs};

use crate::Value;
use crate::stack::InterpreterFrame;

/// The registers of a live frame.
#[derive(Clone, Copy)]
pub(super) struct Registers(pub *mut Value);

impl Registers {
    #[inline(always)]
    pub fn of(frame: *mut InterpreterFrame) -> Registers {
        Registers(frame.cast::<Value>().wrapping_add(InterpreterFrame::WORDS))
    }

    #[inline(always)]
    pub fn frame<'a>(self) -> &'a mut InterpreterFrame {
        // SAFETY: the frame is live, and no caller keeps the reference while other code runs.
        unsafe { &mut *self.0.sub(InterpreterFrame::WORDS).cast() }
    }

    #[inline(always)]
    pub fn get(self, register: Reg) -> Value {
        debug_assert!(register.index() < self.frame().function.frame_size.get());
        // SAFETY: a tree names only registers within its frame.
        unsafe { self.0.add(register.index()).read() }
    }

    #[inline(always)]
    pub fn set(self, register: Reg, value: Value) {
        debug_assert!(register.index() < self.frame().function.frame_size.get());
        // SAFETY: as above.
        unsafe { self.0.add(register.index()).write(value) }
    }

    #[inline(always)]
    pub fn slice<'a>(self, first: Reg, count: usize) -> &'a [Value] {
        // SAFETY: as above, and a frame's registers change only while it is the one that runs.
        unsafe { std::slice::from_raw_parts(self.0.add(first.index()), count) }
    }

    #[inline(always)]
    pub fn range<'a>(self, range: Regs) -> &'a [Value] {
        self.slice(range.first, range.count.into())
    }

    pub fn arguments<'a>(self) -> &'a [Value] {
        let frame = self.frame();
        // SAFETY: the caller keeps the arguments in place until the frame returns.
        unsafe { std::slice::from_raw_parts(frame.arguments, frame.argument_count as usize) }
    }
}
