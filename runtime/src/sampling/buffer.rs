//! The samples that the signal's handler has taken, and that the engine has not read yet.
//!
//! Both run on one thread. The handler appends whole samples, and may do so in the middle of a read.

use std::cell::UnsafeCell;
use std::mem::MaybeUninit;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::time::Instant;

use tiderace_frontend::tree::{Instruction, Offset};

use super::interrupted::Interrupted;
use super::{Activity, Sample, SampledFrame};
use crate::function::{FunctionData, NativeFunction};
use crate::heap::{Gc, Managed};
use crate::stack::{Frame, Stack};

/// Some minutes of a stack of usual depth. Pages that are never touched cost nothing.
const CAPACITY: usize = 1 << 22;
/// Only so many of the innermost frames are sampled.
const MAX_FRAMES: usize = 256;
/// With the frames that make it too deep, and its end.
const MAX_ENTRIES_OF_SAMPLE: usize = MAX_FRAMES + 8;

#[derive(Clone, Copy)]
enum Entry {
    Frame(SampledFrame),
    Interpreted(Managed<FunctionData>, *const Instruction),
    End(Instant),
}

pub(super) struct Buffer {
    stack: *const Stack,
    // Untraced: it is drained before each collection.
    entries: Box<[MaybeUninit<UnsafeCell<Entry>>]>,
    length: AtomicUsize,
    lost: AtomicU64,
    start: Instant,
}

impl Buffer {
    pub fn new(stack: *const Stack) -> Buffer {
        Buffer {
            stack,
            entries: Box::new_uninit_slice(CAPACITY),
            length: AtomicUsize::new(0),
            lost: AtomicU64::new(0),
            start: Instant::now(),
        }
    }

    pub fn lost(&self) -> u64 {
        self.lost.load(SeqCst)
    }

    fn slot(&self, index: usize) -> *mut Entry {
        UnsafeCell::raw_get(self.entries[index].as_ptr())
    }

    /// # Safety
    /// The engine must be alive, and its thread must be stopped with these registers.
    #[cfg_attr(not(target_os = "linux"), expect(dead_code))]
    pub unsafe fn record(&self, interrupted: Interrupted) {
        let first = self.length.load(SeqCst);
        if first + MAX_ENTRIES_OF_SAMPLE > CAPACITY {
            self.lost.fetch_add(1, SeqCst);
            return;
        }

        let mut end = first;
        let mut add = |entry| {
            // SAFETY: nothing reads an entry past the length.
            unsafe { self.slot(end).write(entry) };
            end += 1;
            end - first
        };
        // SAFETY: the caller promises it.
        unsafe { self.walk(interrupted, &mut add) };
        add(Entry::End(Instant::now()));
        self.length.store(end, SeqCst);
    }

    /// `add` gives the number of entries so far.
    ///
    /// # Safety
    /// As for `record`. Each chain then links only live frames, since a frame is written before it
    /// is linked.
    unsafe fn walk(&self, interrupted: Interrupted, add: &mut dyn FnMut(Entry) -> usize) {
        // SAFETY: the caller promises it.
        let stack = unsafe { &*self.stack };
        add_builtin(stack.direct_builtin, add);
        let mut innermost = stack.innermost();
        // SAFETY: as above.
        if let Some(running) = unsafe { interrupted.locate(&stack.code_index, &mut innermost) } {
            add(Entry::Frame(running));
        }

        // SAFETY: as above, and `locate` has put the caller right.
        for frame in unsafe { stack.frames_from(innermost) } {
            let depth = match frame {
                Frame::Interpreted(frame) => add(Entry::Interpreted(frame.function, frame.pc)),
                Frame::Compiled(code, site) => {
                    add(Entry::Frame(SampledFrame::Compiled(code, site)))
                }
                Frame::Activity(frame) => {
                    let depth = add(Entry::Frame(SampledFrame::Activity(frame.activity)));
                    add_builtin(frame.direct_builtin, add);
                    depth
                }
            };
            if depth >= MAX_FRAMES {
                add(Entry::Frame(SampledFrame::Cut));
                return;
            }
        }
    }

    pub fn drain(&self, sink: &mut dyn FnMut(&Sample)) {
        let mut sample = Sample::default();
        let mut next = 0;
        // This fails if the handler has added a sample meanwhile.
        while let Err(length) = self.length.compare_exchange(next, 0, SeqCst, SeqCst) {
            for index in next..length {
                // SAFETY: the entries below the length have been written, and do not change.
                match unsafe { self.slot(index).read() } {
                    Entry::Frame(frame) => sample.frames.push(frame),
                    Entry::Interpreted(function, pc) => {
                        sample.frames.push(interpreted_frame(function, pc));
                    }
                    Entry::End(time) => {
                        sample.time = time - self.start;
                        sink(&sample);
                        sample.frames.clear();
                    }
                }
            }
            next = length;
        }
    }
}

fn add_builtin(builtin: Option<Gc<NativeFunction>>, add: &mut dyn FnMut(Entry) -> usize) {
    if let Some(builtin) = builtin {
        let activity = Activity::Builtin(builtin);
        add(Entry::Frame(SampledFrame::Activity(activity)));
    }
}

/// The innermost frame's `pc` is that of the last instruction which has called the runtime.
fn interpreted_frame(function: Managed<FunctionData>, pc: *const Instruction) -> SampledFrame {
    let bytecode = &function.linked().bytecode;
    let bytes = (pc as usize).wrapping_sub(bytecode.instructions.as_ptr() as usize);
    let index = (bytes / size_of::<Instruction>()).min(bytecode.instructions.len() - 1);
    SampledFrame::Interpreted(function, bytecode.node_at(Offset(index as u32)))
}
