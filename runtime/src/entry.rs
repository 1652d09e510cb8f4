//! Entering the engine from the host, and leaving it again for a host function.
//!
//! A host function may call back on another stack, such as a coroutine's. So the engine's frames
//! are not one range of memory but several *segments*, with the host's frames between them. A
//! segment begins at [`Vm::enter`] and ends at [`Vm::leave`] or at the stack pointer, and it lies
//! within one stack. The collector scans every segment, and nothing else: the host holds values
//! only through roots, and nothing is collected while its code runs.

use std::ops::Range;

use crate::native_stack::{
    SavedRegisters, assumed_floor, callee_saved_registers, known_floor, stack_pointer,
};
use crate::{Limit, Vm};

/// Native stack that programs may not use: room to build an error, to deoptimize and to collect.
const STACK_RESERVE: usize = 192 << 10;
/// A stack that leaves a program less than this is not used.
const MIN_NATIVE_STACK: usize = 64 << 10;
const MAX_NATIVE_STACK: usize = 6 << 20;
/// What a change of stacks counts as, so that recursion through a host function that always changes
/// them ends soon.
const STACK_CHANGE_COST: usize = 8 << 10;

/// The stack that a segment lies in. Stacks grow downward.
#[derive(Clone, Copy, Default)]
struct Bounds {
    /// The lowest address of the stack.
    floor: usize,
    /// The address at which the segments together would reach the program's limit. It may lie below
    /// the floor.
    allowance: usize,
}

/// A segment that waits for a host function to return.
struct Suspended {
    words: Range<usize>,
    registers: SavedRegisters,
    bounds: Bounds,
}

pub struct Segments {
    /// The most native stack that a program may use, in all segments together.
    pub max_bytes: usize,
    /// Those of the running segment.
    bounds: Bounds,
    /// The outermost comes first.
    suspended: Vec<Suspended>,
}

impl Segments {
    pub(crate) fn new() -> Segments {
        Segments {
            max_bytes: MAX_NATIVE_STACK,
            bounds: Bounds::default(),
            suspended: Vec::new(),
        }
    }

    /// The memory in which the suspended segments may hold values.
    pub(crate) fn suspended_words(&self) -> impl Iterator<Item = Range<usize>> {
        self.suspended.iter().flat_map(|segment| {
            let registers = segment.registers.as_ptr_range();
            [
                segment.words.clone(),
                registers.start as usize..registers.end as usize,
            ]
        })
    }

    /// The bytes that a segment may use if it begins on a stack of its own.
    #[inline]
    fn bytes_left(&self) -> usize {
        match self.suspended.last() {
            Some(outer) => outer
                .words
                .start
                .saturating_sub(outer.bounds.allowance + STACK_CHANGE_COST),
            None => self.max_bytes.min(MAX_NATIVE_STACK),
        }
    }

    /// The bounds for a segment that begins here, unless this stack is unknown or too small.
    #[inline]
    fn bounds_here(&self) -> Option<Bounds> {
        let here = stack_pointer();
        if let Some(outer) = self.suspended.last()
            && (outer.bounds.floor..outer.words.start).contains(&here)
        {
            return Some(outer.bounds);
        }
        let floor = known_floor()?;
        if here < floor + STACK_RESERVE + MIN_NATIVE_STACK {
            return None;
        }
        Some(Bounds {
            floor,
            allowance: here.saturating_sub(self.bytes_left()),
        })
    }
}

/// Ends the running segment when it is dropped, even by a panic.
struct Running<'a>(&'a mut Vm);

impl Drop for Running<'_> {
    fn drop(&mut self) {
        self.0.heap.stack_base = None;
    }
}

impl Vm {
    /// The host does all its work with values inside this. Between entries, only a
    /// [`Root`](crate::heap::Root) lasts.
    ///
    /// Where the end of the caller's stack is unknown or near, `work` runs on a new stack.
    #[inline]
    pub fn enter<R>(&mut self, work: impl FnOnce(&mut Vm) -> R) -> R {
        if self.heap.stack_base.is_some() {
            return work(self);
        }
        if let Some(bounds) = self.segments.bounds_here() {
            return self.run_segment(bounds, work);
        }
        let bytes = self.segments.bytes_left();
        stacker::grow(bytes + STACK_RESERVE + MIN_NATIVE_STACK, || {
            let allowance = stack_pointer().saturating_sub(bytes);
            let floor = assumed_floor().unwrap_or(allowance);
            self.run_segment(Bounds { floor, allowance }, work)
        })
    }

    /// Runs the host's code, which may enter again on any stack.
    // In a frame of its own, so that every register of its callers is either saved in that frame or
    // still untouched.
    #[inline(never)]
    pub fn leave<R>(&mut self, work: impl FnOnce(&mut Vm) -> R) -> R {
        let Some(base) = self.heap.stack_base.take() else {
            return work(self);
        };
        let registers = callee_saved_registers();
        let bounds = self.segments.bounds;
        let depth = self.segments.suspended.len();
        let frames = self.stack.innermost();
        self.segments.suspended.push(Suspended {
            words: stack_pointer()..base,
            registers,
            bounds,
        });

        let result = work(self);

        // The host may have entered from a coroutine and leaked that, so what lies above this
        // segment is forgotten.
        self.segments.suspended.truncate(depth);
        self.stack.return_to(frames);
        self.heap.stack_base = Some(base);
        self.set_bounds(bounds);
        result
    }

    fn run_segment<R>(&mut self, bounds: Bounds, work: impl FnOnce(&mut Vm) -> R) -> R {
        #[inline(never)]
        fn below_the_base<R>(vm: &mut Vm, work: impl FnOnce(&mut Vm) -> R) -> R {
            work(vm)
        }

        let running = Running(self);
        let vm = &mut *running.0;
        let is_outermost = vm.segments.suspended.is_empty();
        vm.set_bounds(bounds);
        vm.heap.stack_base = Some(stack_pointer());
        if is_outermost {
            vm.termination = None;
            vm.tidy_if_full();
            vm.heap.clear_stack_if_due();
        }
        // The host and the JIT allocate while nothing may be collected, and a program may allocate
        // nothing itself.
        vm.collect_if_due();
        let result = below_the_base(vm, work);
        if is_outermost {
            vm.end_outermost_segment();
        }
        result
    }

    #[inline]
    fn set_bounds(&mut self, bounds: Bounds) {
        self.segments.bounds = bounds;
        self.stack_limit = bounds.allowance.max(bounds.floor + STACK_RESERVE);
        self.interrupt.set_stack_limit(self.stack_limit);
    }

    #[inline]
    fn end_outermost_segment(&mut self) {
        if self.termination == Some(Limit::Heap) {
            self.recover_from_heap_limit();
        }
        self.jobs.end_turn_if_idle();
        self.stopped_at.clear();
        // If the heap is still too full, the next collection asks again.
        self.interrupt.withdraw(Limit::Heap);
    }
}
