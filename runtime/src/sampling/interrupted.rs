//! The compiled frame that a signal has interrupted, or that has called the Rust code which it has.
//!
//! The engine's own note of that frame is right only after a trampoline. At any other instruction
//! the registers have to tell.

use super::SampledFrame;
use crate::stack::{Caller, CodeIndex, CodeLayout, Innermost};

const WORD: usize = size_of::<usize>();

/// The registers of a thread that is stopped.
#[derive(Clone, Copy)]
pub(super) struct Interrupted {
    pub address: usize,
    pub stack_pointer: usize,
    pub frame_pointer: usize,
    #[cfg(target_arch = "aarch64")]
    pub link_register: usize,
}

impl Interrupted {
    /// Gives the running frame if it is compiled, and makes the next one the caller in `innermost`.
    ///
    /// # Safety
    /// The thread must be stopped with these registers.
    pub unsafe fn locate(
        self,
        index: &CodeIndex,
        innermost: &mut Innermost,
    ) -> Option<SampledFrame> {
        let running = index.find(self.address, |layout| {
            // SAFETY: the caller promises it.
            innermost.caller = unsafe { self.caller_of_compiled_code(layout) };
            let site = layout.site_at(self.address);
            layout.code.map(|code| SampledFrame::Compiled(code, site))
        });
        if let Some(frame) = running {
            return frame;
        }

        // SAFETY: the caller promises it.
        if let Some(caller) = unsafe { self.caller_of_trampoline(index) } {
            innermost.caller = caller;
        } else if (innermost.caller.frame_pointer..innermost.end_of_run())
            .contains(&self.stack_pointer)
        {
            // Compiled code has just returned to Rust.
            innermost.caller = Caller::NONE;
        }
        None
    }

    /// # Safety
    /// The thread must be stopped in the code of `layout`.
    unsafe fn caller_of_compiled_code(self, layout: &CodeLayout) -> Caller {
        // SAFETY: until the prologue has made the frame, and at the return, the return address is
        // where the call has put it. In between, the frame has it.
        unsafe {
            if self.address <= layout.prologue || self.is_at_return() {
                self.caller_without_frame(0)
            } else if self.address == layout.prologue + Self::SAVE_BYTES {
                self.caller_without_frame(WORD)
            } else {
                (self.frame_pointer as *const Caller).read()
            }
        }
    }

    /// Compiled code that has called a function which has touched neither the stack nor the frame
    /// pointer yet.
    ///
    /// # Safety
    /// As for `locate`.
    unsafe fn caller_of_trampoline(self, index: &CodeIndex) -> Option<Caller> {
        let callers_stack_pointer = self.stack_pointer + Self::CALL_BYTES;
        if !callers_stack_pointer.is_multiple_of(2 * WORD) {
            return None;
        }
        // SAFETY: a stack ends at an aligned address, so this word is in it.
        let caller = unsafe { self.caller_without_frame(0) };
        let frame_bytes = index.find(caller.return_address, |layout| layout.frame_bytes)?;
        (self.frame_pointer == callers_stack_pointer + frame_bytes).then_some(caller)
    }
}

#[cfg(target_arch = "x86_64")]
impl Interrupted {
    /// What a call pushes.
    const CALL_BYTES: usize = WORD;
    /// The length of `push rbp`.
    const SAVE_BYTES: usize = 1;

    unsafe fn is_at_return(self) -> bool {
        const RET: u8 = 0xc3;
        // SAFETY: compiled code can be read.
        unsafe { (self.address as *const u8).read() == RET }
    }

    unsafe fn caller_without_frame(self, pushed: usize) -> Caller {
        Caller {
            frame_pointer: self.frame_pointer,
            // SAFETY: the caller promises that the word is in the stack.
            return_address: unsafe { ((self.stack_pointer + pushed) as *const usize).read() },
        }
    }
}

#[cfg(target_arch = "aarch64")]
impl Interrupted {
    /// What a call pushes.
    const CALL_BYTES: usize = 0;
    /// The length of `stp fp, lr, [sp, #-16]!`.
    const SAVE_BYTES: usize = 4;

    unsafe fn is_at_return(self) -> bool {
        const RET: u32 = 0xd65f_03c0;
        // SAFETY: compiled code can be read.
        unsafe { (self.address as *const u32).read() == RET }
    }

    unsafe fn caller_without_frame(self, _pushed: usize) -> Caller {
        Caller {
            frame_pointer: self.frame_pointer,
            return_address: self.link_register,
        }
    }
}
