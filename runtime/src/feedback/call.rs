//! The count and the targets of a call or a `new`.
//!
//! A site keeps one tally for each of a few targets, and is *megamorphic* once it has seen more.
//! All the closures of one function literal are one target: a tally holds the first closure that it
//! sees, and from the second one on only their [`FunctionData`].
//!
//! A megamorphic site keeps its heaviest targets. Once the calls that no tally has counted
//! outnumber those of the lightest tally, that one starts afresh with the current callee.

use std::cell::Cell;
use std::mem::offset_of;

use super::{FeedbackVector, increment};
use crate::function::{Closure, FunctionData, display_name};
use crate::heap::{Gc, GcCell, GcOnceCell, Header, Managed, trace_fields};
use crate::tuning::feedback::{MAX_CALL_TARGETS, MIN_MISSES_TO_REPLACE};
use crate::{Value, Vm};

#[derive(Default)]
pub struct CallSlot {
    count: Cell<u32>,
    /// Quick code counts a call of the first target itself while `count` is below this.
    pub(super) quick_limit: Cell<u32>,
    first: Tally,
    /// The callee's profile for this site.
    pub(super) private: GcCell<Option<Managed<FeedbackVector>>>,
    others: GcOnceCell<Box<Others>>,
}

trace_fields!(CallSlot { first, private, others } no_cells { count, quick_limit });

/// Where quick code finds the parts of a slot.
impl CallSlot {
    pub const COUNT_OFFSET: usize = offset_of!(CallSlot, count);
    pub const QUICK_LIMIT_OFFSET: usize = offset_of!(CallSlot, quick_limit);
    pub const FIRST_CALLEE_OFFSET: usize = offset_of!(CallSlot, first.callee);
    pub const FIRST_COUNT_OFFSET: usize = offset_of!(CallSlot, first.count);
}

/// What only a site with several targets needs.
#[derive(Default)]
struct Others {
    tallies: [Tally; MAX_CALL_TARGETS - 1],
    is_megamorphic: Cell<bool>,
    /// The calls that no tally has counted, since one last changed its target.
    misses: Cell<u32>,
}

trace_fields!(Others { tallies } no_cells { is_megamorphic, misses });

#[derive(Default)]
struct Tally {
    /// The function, or its literal once a second closure of that has been seen. A closure can hold
    /// a great deal.
    callee: GcCell<Option<Gc<Header>>>,
    count: Cell<u32>,
}

trace_fields!(Tally { callee } no_cells { count });

impl Tally {
    fn callee(&self) -> Option<Callee> {
        let cell = self.callee.get()?;
        match cell.cast() {
            Some(function) => Some(Callee::AnyClosureOf(function)),
            None => Some(Callee::Exactly(cell.into())),
        }
    }

    /// Counts a call of `callee`, unless this tally belongs to another target. `function` is that
    /// of `callee`, if it is a closure.
    #[inline(always)]
    fn try_count(
        &self,
        vm: &mut Vm,
        callee: Gc<Header>,
        function: Option<Managed<FunctionData>>,
    ) -> bool {
        let Some(known) = self.callee.get() else {
            self.callee.set_promoting(vm, callee);
            if let Some(function) = function {
                function.callers.update(|count| count.saturating_add(1));
            }
            increment(&self.count);
            return true;
        };

        if known != callee && Some(known) != function.map(Gc::erase) {
            // Only a second closure of the same function is left to belong here.
            let Some(function) = function else {
                return false;
            };
            if Callee::Exactly(known.into()).function() != Some(function) {
                return false;
            }
            self.callee.set_promoting(vm, function.erase());
        }
        increment(&self.count);
        true
    }
}

#[derive(Clone, Copy)]
pub struct CallTarget {
    pub callee: Callee,
    pub count: u32,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Callee {
    Exactly(Value),
    AnyClosureOf(Managed<FunctionData>),
}

impl Callee {
    /// None unless it is written in JavaScript.
    #[inline]
    pub fn function(self) -> Option<Managed<FunctionData>> {
        match self {
            Callee::Exactly(value) => value.cast::<Closure>().map(|closure| closure.data),
            Callee::AnyClosureOf(function) => Some(function),
        }
    }

    pub fn as_value(self) -> Option<Value> {
        match self {
            Callee::Exactly(value) => Some(value),
            Callee::AnyClosureOf(_) => None,
        }
    }

    pub fn name(self) -> Option<String> {
        match self {
            Callee::Exactly(value) => match display_name(value) {
                None if value.is_callable() => Some("<anonymous>".into()),
                name => name,
            },
            Callee::AnyClosureOf(function) => Some(function.tree.display_name.clone()),
        }
    }
}

impl CallSlot {
    pub fn count(&self) -> u32 {
        self.count.get()
    }

    /// More targets have been seen than `targets` lists.
    pub fn is_megamorphic(&self) -> bool {
        self.others
            .get()
            .is_some_and(|others| others.is_megamorphic.get())
    }

    /// In the order in which they were first seen, unless one has taken the place of another.
    pub fn targets(&self) -> impl Iterator<Item = CallTarget> {
        self.tallies().filter_map(|tally| {
            Some(CallTarget {
                callee: tally.callee()?,
                count: tally.count.get(),
            })
        })
    }

    /// How many targets a call would have to tell apart.
    pub(super) fn variety(&self) -> usize {
        if self.is_megamorphic() {
            usize::MAX
        } else {
            self.targets().count()
        }
    }

    /// The function of the one target, if there is just one and it is written in JavaScript.
    pub(super) fn only_function(&self) -> Option<Managed<FunctionData>> {
        if self.others.get().is_some() {
            return None;
        }
        self.first.callee()?.function()
    }

    fn tallies(&self) -> impl Iterator<Item = &Tally> {
        let others: &[Tally] = match self.others.get() {
            Some(others) => &others.tallies,
            None => &[],
        };
        std::iter::once(&self.first).chain(others)
    }

    /// Counts a call that the interpreter makes.
    #[inline(always)]
    pub(crate) fn record(&self, vm: &mut Vm, callee: Value) {
        self.count_call(vm, callee);
        if self.is_time_to_look() {
            self.look_from_interpreter(vm);
        }
    }

    #[inline(always)]
    pub(super) fn count_call(&self, vm: &mut Vm, callee: Value) {
        increment(&self.count);
        let first = self.first.callee.get().map_or(Value::HOLE, Value::from);
        if first == callee {
            increment(&self.first.count);
        } else {
            self.count_other(vm, callee);
        }
    }

    #[inline(never)]
    fn count_other(&self, vm: &mut Vm, callee: Value) {
        let Some(cell) = callee.as_cell().filter(|_| callee.is_callable()) else {
            return self.others.get_or_default().is_megamorphic.set(true);
        };
        let function = Callee::Exactly(callee).function();
        if self.first.try_count(vm, cell, function) {
            return;
        }
        let others = self.others.get_or_default();
        let mut lightest = &self.first;
        for tally in &others.tallies {
            if tally.try_count(vm, cell, function) {
                return;
            }
            if tally.count.get() <= lightest.count.get() {
                lightest = tally;
            }
        }

        others.is_megamorphic.set(true);
        increment(&others.misses);
        if others.misses.get() > lightest.count.get().max(MIN_MISSES_TO_REPLACE) {
            others.misses.set(0);
            lightest.callee.take();
            lightest.count.set(0);
            lightest.try_count(vm, cell, function);
        }
    }

    /// Adds calls of `function` that optimized code has made, and that nothing has counted.
    pub fn add_calls(&self, function: Managed<FunctionData>, calls: u32) {
        let is_its_tally =
            |tally: &&Tally| tally.callee().and_then(Callee::function) == Some(function);
        // A forwarded call has no tally: its site has seen `call` or `apply`.
        let tally = self.tallies().find(is_its_tally).unwrap_or(&self.first);
        let calls = calls.min(u32::MAX - self.count());
        self.count.update(|count| count + calls);
        tally.count.update(|count| count.saturating_add(calls));
    }
}
