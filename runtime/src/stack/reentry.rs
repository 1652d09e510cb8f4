//! Where Rust code lies between two runs of compiled frames.

use std::ptr;
use std::sync::atomic::{Ordering, compiler_fence};

use crate::Vm;

/// A frame that is making a call. Outside compiled code, its pointer may be any bits.
///
/// It is laid out like the two words to which a frame pointer points, on both architectures.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Caller {
    pub frame_pointer: usize,
    pub return_address: usize,
}

impl Caller {
    pub const NONE: Caller = Caller {
        frame_pointer: 0,
        return_address: 0,
    };

    /// Word by word: a wider load would wait for the two stores of the trampoline.
    #[inline(always)]
    pub fn get(&self) -> Caller {
        // SAFETY: both are fields behind a reference.
        unsafe {
            Caller {
                frame_pointer: ptr::read_volatile(&self.frame_pointer),
                return_address: ptr::read_volatile(&self.return_address),
            }
        }
    }

    #[inline(always)]
    fn clear(&mut self) {
        // SAFETY: it is a field behind a reference. Volatile, since only a sample may read it.
        unsafe { ptr::write_volatile(&mut self.return_address, 0) };
    }

    /// A sample that interrupts this finds no caller, and never half of one.
    #[inline(always)]
    pub fn set(&mut self, caller: Caller) {
        self.clear();
        // SAFETY: both are fields behind a reference.
        unsafe {
            ptr::write_volatile(&mut self.frame_pointer, caller.frame_pointer);
            ptr::write_volatile(&mut self.return_address, caller.return_address);
        }
    }
}

/// The record of a call from Rust into JavaScript. It lies on the native stack, above the frames
/// of that call.
pub(crate) struct Reentry {
    pub previous: *const Reentry,
    /// That of the Rust code which makes the call.
    pub caller: Caller,
}

impl Vm {
    /// Must be around all that runs compiled code or starts an interpreter, since the next
    /// trampoline overwrites the caller.
    #[inline(always)]
    pub(crate) fn reenter<R>(&mut self, work: impl FnOnce(&mut Vm) -> R) -> R {
        let reentry = Reentry {
            previous: self.stack.reentry,
            caller: self.stack.caller.get(),
        };
        // A sample may be taken at any instruction, and must not find half a record.
        compiler_fence(Ordering::SeqCst);
        self.stack.reentry = &raw const reentry;
        self.stack.caller.clear();

        let result = work(self);

        self.stack.caller.set(reentry.caller);
        self.stack.reentry = reentry.previous;
        compiler_fence(Ordering::SeqCst);
        result
    }
}
