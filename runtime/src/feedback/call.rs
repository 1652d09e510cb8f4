//! The count and the targets of a call or a `new`.

use std::cell::{Cell, OnceCell};

use super::FeedbackVector;
use crate::function::{Closure, FunctionData, display_name};
use crate::heap::{Gc, Header, Managed, Trace, Tracer};
use crate::tuning::feedback::MAX_CALL_TARGETS;
use crate::{Value, Vm};

#[derive(Default)]
pub struct CallSlot {
    count: Cell<u32>,
    is_megamorphic: Cell<bool>,
    first: Tally,
    /// The callee's profile for this site. It does not keep its function alive, as `first` does.
    pub(super) private: Cell<Option<Managed<FeedbackVector>>>,
    others: OnceCell<Box<[Tally; MAX_CALL_TARGETS - 1]>>,
}

#[derive(Default)]
struct Tally {
    /// The function, or its literal once a second closure of that has been seen. A closure can hold
    /// a great deal.
    callee: Cell<Option<Gc<Header>>>,
    count: Cell<u32>,
}

impl Tally {
    fn callee(&self) -> Option<Callee> {
        let cell = self.callee.get()?;
        Some(
            cell.cast()
                .map_or(Callee::Exactly(cell.into()), Callee::AnyClosureOf),
        )
    }
}

impl Trace for CallSlot {
    fn trace(&self, tracer: &mut Tracer<'_>) {
        self.tallies().for_each(|tally| tally.callee.trace(tracer));
        self.private.trace(tracer);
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
        if let Callee::Exactly(value) = self {
            Some(value)
        } else {
            None
        }
    }

    pub fn name(self) -> Option<String> {
        match self {
            Callee::Exactly(value) => {
                display_name(value).or_else(|| value.is_callable().then(|| "<anonymous>".into()))
            }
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
        self.is_megamorphic.get()
    }

    /// In the order in which they were first seen.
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

    pub(super) fn only_function(&self) -> Option<Managed<FunctionData>> {
        self.first
            .callee()
            .filter(|_| self.others.get().is_none())?
            .function()
    }

    fn tallies(&self) -> impl Iterator<Item = &Tally> {
        std::iter::once(&self.first).chain(
            self.others
                .get()
                .into_iter()
                .flat_map(|others| others.iter()),
        )
    }

    #[inline(always)]
    pub(crate) fn record(&self, vm: &mut Vm, callee: Value) {
        self.count.update(|count| count.saturating_add(1));
        if self.first.callee.get().map_or(Value::HOLE, Value::from) == callee {
            self.first.count.update(|count| count.saturating_add(1));
        } else {
            self.record_other(vm, callee);
        }
        if self.is_time_to_look() {
            self.consider_private_vector(vm);
        }
    }

    #[inline(never)]
    fn record_other(&self, vm: &mut Vm, callee: Value) {
        let function = Callee::Exactly(callee).function();
        let mut count_in = |tally: &Tally| {
            match tally.callee.get().map(Value::from) {
                None => {
                    tally.callee.set(callee.as_cell());
                    vm.heap.promote(callee);
                    function
                        .into_iter()
                        .for_each(|it| it.callers.update(|count| count.saturating_add(1)));
                }
                Some(known) if known == callee || Some(known) == function.map(Value::from) => {}
                Some(known)
                    if function.is_some() && Callee::Exactly(known).function() == function =>
                {
                    tally.callee.set(function.map(Gc::erase));
                    function.into_iter().for_each(|it| vm.heap.promote(it));
                }
                Some(_) => return false,
            }
            tally.count.update(|count| count.saturating_add(1));
            true
        };
        if !(callee.is_callable()
            && (count_in(&self.first)
                || self.others.get_or_init(Box::default).iter().any(count_in)))
        {
            self.is_megamorphic.set(true);
        }
    }
}
