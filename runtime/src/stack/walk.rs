//! The walk over all frames, for stack traces, the collector and samples.
//!
//! It allocates nothing and reads no cell, so a signal's handler may use it.

use super::{Caller, CodeIndex, InterpreterFrame, Reentry, Stack};
use crate::heap::Managed;
use crate::sampling::ActivityFrame;
use crate::tiering::NativeCode;

pub(crate) enum Frame<'a> {
    Interpreted(&'a InterpreterFrame),
    /// With an index into the code's `sites`.
    Compiled(Managed<NativeCode>, u32),
    Activity(&'a ActivityFrame),
}

/// The innermost link of each chain.
#[derive(Clone, Copy)]
pub(crate) struct Innermost {
    pub caller: Caller,
    reentry: *const Reentry,
    interpreted: *mut InterpreterFrame,
    activity: *const ActivityFrame,
}

impl Innermost {
    /// The run of compiled frames lies below this address.
    pub fn end_of_run(&self) -> usize {
        self.reentry as usize
    }
}

impl Stack {
    pub(crate) fn innermost(&self) -> Innermost {
        Innermost {
            caller: self.caller.get(),
            reentry: self.reentry,
            interpreted: self.frame,
            activity: self.activity,
        }
    }

    /// Forgets all frames that are newer than `innermost`.
    pub(crate) fn return_to(&mut self, innermost: Innermost) {
        self.caller.set(innermost.caller);
        self.reentry = innermost.reentry;
        self.frame = innermost.interpreted;
        self.activity = innermost.activity;
    }

    /// The innermost comes first.
    pub(crate) fn frames(&self) -> impl Iterator<Item = Frame<'_>> {
        // SAFETY: Rust code is running, so the last trampoline was that of its own caller.
        unsafe { self.frames_from(self.innermost()) }
    }

    /// # Safety
    /// The chains must link only live records. The caller must be a frame that is or was in the
    /// innermost run, or else not be compiled.
    pub(crate) unsafe fn frames_from(&self, next: Innermost) -> impl Iterator<Item = Frame<'_>> {
        Walk {
            index: &self.code_index,
            next,
        }
    }

    pub(crate) fn code_in_use(&self) -> impl Iterator<Item = Managed<NativeCode>> {
        self.frames().filter_map(|frame| match frame {
            Frame::Compiled(code, _) => Some(code),
            Frame::Interpreted(_) | Frame::Activity(_) => None,
        })
    }
}

struct Walk<'a> {
    index: &'a CodeIndex,
    next: Innermost,
}

impl<'a> Iterator for Walk<'a> {
    type Item = Frame<'a>;

    fn next(&mut self) -> Option<Frame<'a>> {
        loop {
            let frame = self.activity().or_else(|| self.compiled());
            if let Some(frame) = frame.or_else(|| self.interpreted()) {
                return Some(frame);
            }
            // SAFETY: the chain links only live records.
            let reentry = unsafe { self.next.reentry.as_ref() }?;
            self.next.caller = reentry.caller;
            self.next.reentry = reentry.previous;
        }
    }
}

/// Each takes the next frame of its kind, if that is newer than the next `Reentry`.
impl<'a> Walk<'a> {
    fn activity(&mut self) -> Option<Frame<'a>> {
        // SAFETY: the chain links only live records.
        let frame = unsafe { self.next.activity.as_ref() }?;
        if frame.reentry != self.next.reentry {
            return None;
        }
        self.next.activity = frame.previous;
        Some(Frame::Activity(frame))
    }

    fn compiled(&mut self) -> Option<Frame<'a>> {
        loop {
            let frame_pointer = self.next.caller.frame_pointer;
            let (code, site) = self.index.find_call(self.next.caller)?;
            // A live frame lies below the end of its run, and below its caller. Testing both keeps
            // a sample that meets stale frames inside the stack.
            if frame_pointer >= self.next.end_of_run() {
                return None;
            }
            // SAFETY: compiled code keeps its caller there, or once did.
            let caller = unsafe { (frame_pointer as *const Caller).read_unaligned() };
            let is_older = caller.frame_pointer > frame_pointer;
            self.next.caller = if is_older { caller } else { Caller::NONE };

            if let Some(code) = code {
                return Some(Frame::Compiled(code, site));
            }
        }
    }

    fn interpreted(&mut self) -> Option<Frame<'a>> {
        loop {
            // SAFETY: the chain links only live frames.
            let frame = unsafe { self.next.interpreted.as_ref() }?;
            if frame.reentry != self.next.reentry {
                return None;
            }
            self.next.interpreted = frame.caller;
            if !frame.is_replaced {
                return Some(Frame::Interpreted(frame));
            }
        }
    }
}
