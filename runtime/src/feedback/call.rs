//! The count and the targets of a call or a `new`.

use std::cell::{Cell, OnceCell};

use super::FeedbackVector;
use super::private::CALLS_BETWEEN_LOOKS;
use crate::function::{Closure, FunctionData};
use crate::heap::{Gc, Managed, Trace, Tracer};
use crate::object::Object;
use crate::{Value, Vm};

const MAX_TARGETS: usize = 4;

#[derive(Default)]
pub struct CallSlot {
    count: Cell<u32>,
    is_megamorphic: Cell<bool>,
    first: Tally,
    /// The callee's profile for this site. It does not keep its function alive, as `first` does.
    pub(super) private: Cell<Option<Managed<FeedbackVector>>>,
    others: OnceCell<Box<[Tally; MAX_TARGETS - 1]>>,
}

#[derive(Default)]
struct Tally {
    /// The first function that was seen.
    callee: Cell<Option<Gc<Object>>>,
    /// Other closures of the same literal have been seen as well.
    has_siblings: Cell<bool>,
    count: Cell<u32>,
}

impl Trace for CallSlot {
    fn trace(&self, tracer: &mut Tracer<'_>) {
        self.tallies().for_each(|tally| tally.callee.trace(tracer));
        self.private.trace(tracer);
    }
}

#[derive(Clone, Copy)]
pub struct CallTarget {
    pub callee: Value,
    /// Set if the calls went to several closures of this literal, of which `callee` is one.
    pub literal: Option<Managed<FunctionData>>,
    pub count: u32,
}

fn literal_of(function: Value) -> Option<Managed<FunctionData>> {
    function.cast::<Closure>().map(|closure| closure.data)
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
            let callee = tally.callee.get()?.into();
            let literal = literal_of(callee).filter(|_| tally.has_siblings.get());
            Some(CallTarget { callee, literal, count: tally.count.get() })
        })
    }

    pub(super) fn only_function(&self) -> Option<Managed<FunctionData>> {
        literal_of(self.first.callee.get().filter(|_| self.others.get().is_none())?.into())
    }

    fn tallies(&self) -> impl Iterator<Item = &Tally> {
        std::iter::once(&self.first).chain(self.others.get().into_iter().flat_map(|others| others.iter()))
    }

    #[inline(always)]
    pub(crate) fn record(&self, vm: &mut Vm, callee: Value) {
        self.count.update(|count| count.saturating_add(1));
        if self.first.callee.get().map_or(Value::HOLE, Value::from) == callee {
            self.first.count.update(|count| count.saturating_add(1));
        } else {
            self.record_other(vm, callee);
        }
        if self.count.get().is_multiple_of(CALLS_BETWEEN_LOOKS) {
            self.consider_private_vector(vm);
        }
    }

    #[inline(never)]
    fn record_other(&self, vm: &mut Vm, callee: Value) {
        let mut count_in = |tally: &Tally| {
            match tally.callee.get().map(Value::from) {
                None => {
                    tally.callee.set(callee.as_object());
                    vm.heap.promote(callee);
                    literal_of(callee).into_iter().for_each(|it| it.callers.update(|count| count.saturating_add(1)));
                }
                Some(known) if known == callee => {}
                Some(known) if literal_of(known).is_some_and(|literal| Some(literal) == literal_of(callee)) => {
                    tally.has_siblings.set(true);
                }
                Some(_) => return false,
            }
            tally.count.update(|count| count.saturating_add(1));
            true
        };
        if !(callee.is_callable()
            && (count_in(&self.first) || self.others.get_or_init(Box::default).iter().any(count_in)))
        {
            self.is_megamorphic.set(true);
        }
    }
}
