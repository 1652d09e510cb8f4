//! Samples of the running program's stack.
//!
//! A timer's signal stops the engine's thread at any instruction. The handler may neither allocate
//! nor trust the heap, so it only copies into a buffer what the walk over the stack gives it: the
//! interpreter's frames, those of compiled code, and the [`Activity`]s. The engine reads the buffer
//! before each collection, while all that it names is still alive.

#![allow(unsafe_code)]

mod buffer;
#[cfg_attr(not(target_os = "linux"), allow(dead_code))]
mod interrupted;
#[cfg(target_os = "linux")]
mod timer;
#[cfg(not(target_os = "linux"))]
#[path = "no_timer.rs"]
mod timer;

use std::io;
use std::ptr;
use std::rc::Rc;
use std::sync::atomic::{Ordering, compiler_fence};
use std::time::Duration;

use buffer::Buffer;
use tiderace_frontend::tree::NodeId;
use timer::Timer;
pub use timer::cpu_time;

use crate::Vm;
use crate::function::{FunctionData, NativeFunction};
use crate::heap::{Gc, Managed};
use crate::stack::Reentry;
use crate::tiering::NativeCode;

/// Work of the engine's that has no frame.
#[derive(Clone, Copy)]
pub enum Activity {
    Builtin(Gc<NativeFunction>),
    Collecting,
    Parsing,
    Compiling,
    /// For a compile thread.
    Waiting,
}

#[derive(Default)]
pub struct Sample {
    /// Since the sampling began.
    pub time: Duration,
    /// The innermost comes first.
    // Untraced: a sample lasts only while nothing is collected.
    pub frames: Vec<SampledFrame>,
}

#[derive(Clone, Copy)]
pub enum SampledFrame {
    Interpreted(Managed<FunctionData>, NodeId),
    /// With an index into the code's `sites`, or `CodeLayout::HIDDEN`.
    Compiled(Managed<NativeCode>, u32),
    Activity(Activity),
    /// The stack goes on, and was not sampled further.
    Cut,
}

pub(crate) struct ActivityFrame {
    pub previous: *const ActivityFrame,
    /// The innermost one that is older than this frame.
    pub reentry: *const Reentry,
    activity: Activity,
    /// The built-in that was being called directly when the activity started.
    direct_builtin: Option<Gc<NativeFunction>>,
}

pub(crate) struct Sampler {
    buffer: Rc<Buffer>,
    sink: Box<dyn FnMut(&Sample)>,
}

/// Ends the sampling when it is dropped, even by a panic.
struct Sampling<'a> {
    vm: &'a mut Vm,
    timer: Option<Timer>,
}

impl Drop for Sampling<'_> {
    fn drop(&mut self) {
        self.timer = None;
        self.vm.sampler = None;
    }
}

/// Ends an activity when it is dropped, even by a panic.
struct Active<'a> {
    vm: &'a mut Vm,
    frame: &'a ActivityFrame,
}

impl Drop for Active<'_> {
    fn drop(&mut self) {
        self.vm.stack.activity = self.frame.previous;
        self.vm.stack.direct_builtin = self.frame.direct_builtin;
        compiler_fence(Ordering::SeqCst);
    }
}

impl Vm {
    /// Runs `work`, and gives `sink` a sample for each `interval` of it. The number counts those
    /// that were lost, because there was no collection for so long that the buffer ran full.
    pub fn sample<R>(
        &mut self,
        interval: Duration,
        sink: Box<dyn FnMut(&Sample)>,
        work: impl FnOnce(&mut Vm) -> R,
    ) -> io::Result<(R, u64)> {
        let buffer = Rc::new(Buffer::new(&raw const self.stack));
        let timer = Timer::start(interval, buffer.clone())?;
        self.sampler = Some(Box::new(Sampler {
            buffer: buffer.clone(),
            sink,
        }));
        let mut sampling = Sampling {
            vm: self,
            timer: Some(timer),
        };

        let result = work(sampling.vm);
        sampling.timer = None;
        sampling.vm.deliver_samples();
        Ok((result, buffer.lost()))
    }

    /// Must come before anything is freed.
    pub(crate) fn deliver_samples(&mut self) {
        if let Some(sampler) = &mut self.sampler {
            sampler.buffer.drain(&mut sampler.sink);
        }
    }

    /// Has samples show that the engine is busy with `activity` while `work` runs.
    #[inline(always)]
    pub fn during<R>(&mut self, activity: Activity, work: impl FnOnce(&mut Vm) -> R) -> R {
        if self.sampler.is_none() {
            return work(self);
        }
        self.show_activity(activity, work)
    }

    #[inline(never)]
    fn show_activity<R>(&mut self, activity: Activity, work: impl FnOnce(&mut Vm) -> R) -> R {
        let frame = ActivityFrame {
            previous: self.stack.activity,
            reentry: self.stack.reentry,
            activity,
            direct_builtin: self.stack.direct_builtin.take(),
        };
        compiler_fence(Ordering::SeqCst);
        // SAFETY: it is a field of the engine. Volatile, since only the handler may read it.
        unsafe { ptr::write_volatile(&raw mut self.stack.activity, &raw const frame) };
        let active = Active {
            vm: self,
            frame: &frame,
        };
        work(active.vm)
    }
}
