//! A profile for each caller. A function that several sites call has counts and types that mix them
//! all, so a busy site gives its callee a vector of its own. The interpreter fills it, and the
//! graph builder reads it when it inlines there.
//!
//! A private vector has seen less than the shared one, so code that trusts its types leaves more
//! often. It is therefore put on trial. Unless it turns out narrower than the shared one, it is
//! filled no further, and gives only its counts.

use std::cell::Cell;
use std::iter::zip;

use super::{CallSlot, FeedbackVector};
use crate::Vm;
use crate::function::FunctionData;
use crate::heap::Managed;
use crate::tuning::profiles::{
    CALLS_BETWEEN_LOOKS, CALLS_ON_TRIAL, CALLS_TO_FILL, CALLS_TO_FIRST_NESTED_LOOK,
    MAX_PRIVATE_BYTES, MAX_PRIVATE_DEPTH, MAX_WRAPPER_SIZE, MIN_INVOCATIONS, RAREST_BUSY_SITE,
};

#[derive(Default)]
pub struct PrivateProfiles {
    /// The largest callee that could be inlined. At 0, there are no private vectors.
    pub max_size: u32,
    pub bytes: usize,
    pub count: u32,
}

/// What is known of a function for one of its calls.
#[derive(Clone, Copy)]
pub struct Profile {
    /// What has run, and with which types, shapes and targets.
    pub types: Managed<FeedbackVector>,
    /// How often each site calls.
    pub counts: Managed<FeedbackVector>,
}

impl Profile {
    /// For all callers together.
    pub fn shared(function: &FunctionData) -> Profile {
        let shared = function.linked().feedback.get();
        Profile {
            types: shared,
            counts: shared,
        }
    }

    /// What `callee` does when the site in `slot` calls it.
    pub fn of_callee(self, slot: usize, callee: Managed<FunctionData>) -> Profile {
        let private = |vector: Managed<FeedbackVector>| {
            vector.calls[slot]
                .private_vector(callee)
                .filter(|it| it.is_filled())
        };
        let shared = Profile::shared(&callee);
        let types = private(self.types)
            .filter(|vector| vector.has_own_types())
            .unwrap_or(shared.types);
        let counts = private(self.counts)
            .or(private(self.types))
            .filter(|_| types == shared.types);
        Profile {
            types,
            counts: counts.unwrap_or(types),
        }
    }
}

/// What a private vector knows of itself.
pub struct Privacy {
    pub function: Managed<FunctionData>,
    /// From 1, in the order in which they were made.
    pub number: u32,
    depth: u8,
    calls_to_fill: Cell<u32>,
    /// Set when the trial ends. Later the shared vector may widen for reasons that hold for this
    /// caller too.
    is_narrower: Cell<Option<bool>>,
}

impl FeedbackVector {
    /// 0 for the function's shared vector.
    pub fn number(&self) -> u32 {
        self.privacy.as_ref().map_or(0, |privacy| privacy.number)
    }

    /// Lets calls fill a private vector again, since code that was built from it has met something
    /// new.
    pub fn reopen(&self) {
        self.privacy
            .iter()
            .for_each(|privacy| privacy.fill_further());
    }

    fn is_filled(&self) -> bool {
        self.invocation_count.get() >= MIN_INVOCATIONS
    }

    fn has_own_types(&self) -> bool {
        self.privacy.as_ref().is_some_and(|privacy| {
            privacy
                .is_narrower
                .get()
                .unwrap_or_else(|| self.is_narrower_than(&privacy.function.linked().feedback.get()))
        })
    }

    /// Whether it would spare a dispatch, here or in a callee.
    fn is_narrower_than(&self, shared: &FeedbackVector) -> bool {
        let is_busy = |site: &CallSlot| {
            site.count().saturating_mul(RAREST_BUSY_SITE) >= self.invocation_count.get()
        };
        let spares_in_callee = |site: &CallSlot| {
            site.private
                .get()
                .is_some_and(|it| it.is_filled() && it.has_own_types())
        };
        let (mut calls, mut properties) = (
            zip(&self.calls, &shared.calls),
            zip(&self.properties, &shared.properties),
        );
        calls.any(|(own, shared)| {
            is_busy(own) && (own.variety() < shared.variety() || spares_in_callee(own))
        }) || properties.any(|(own, shared)| own.has_run() && own.variety() < shared.variety())
    }

    /// Whether it has had to tell targets or shapes apart.
    fn dispatches(&self) -> bool {
        self.calls.iter().any(|slot| slot.variety() > 1)
            || self.properties.iter().any(|slot| slot.variety() > 1)
    }

    /// Whether it has a call that is not made just once in each invocation.
    fn has_frequencies(&self) -> bool {
        self.calls
            .iter()
            .any(|slot| slot.count() > 0 && slot.count() != self.invocation_count.get())
    }

    fn bytes(&self) -> usize {
        let slots = size_of_val(&*self.calls)
            + size_of_val(&*self.properties)
            + size_of_val(&*self.elements);
        size_of::<FeedbackVector>()
            + slots
            + size_of_val(&*self.hints)
            + size_of_val(&*self.literals)
    }

    #[cold]
    fn end_trial(&self, privacy: &Privacy) {
        let is_narrower = self.has_own_types();
        privacy.is_narrower.set(Some(is_narrower));
        if is_narrower {
            privacy.fill_further();
        }
    }
}

impl Privacy {
    fn fill_further(&self) {
        self.is_narrower.set(Some(true));
        self.calls_to_fill.set(CALLS_TO_FILL);
    }
}

impl CallSlot {
    /// The private vector that this call of `function` is to fill.
    #[inline(always)]
    pub(crate) fn vector_to_fill(
        &self,
        function: Managed<FunctionData>,
    ) -> Option<Managed<FeedbackVector>> {
        let vector = self.private_vector(function)?;
        let privacy = vector.privacy.as_ref()?;
        privacy
            .calls_to_fill
            .set(privacy.calls_to_fill.get().checked_sub(1)?);
        if privacy.calls_to_fill.get() == 0 && privacy.is_narrower.get().is_none() {
            vector.end_trial(privacy);
        }
        Some(vector)
    }

    #[inline(always)]
    fn private_vector(&self, function: Managed<FunctionData>) -> Option<Managed<FeedbackVector>> {
        self.private.get().filter(|vector| {
            vector
                .privacy
                .as_ref()
                .is_some_and(|privacy| privacy.function == function)
        })
    }

    #[inline(always)]
    pub(super) fn is_time_to_look(&self) -> bool {
        self.count().is_multiple_of(CALLS_BETWEEN_LOOKS)
            || self.count() == CALLS_TO_FIRST_NESTED_LOOK
    }

    #[cold]
    pub(super) fn consider_private_vector(&self, vm: &mut Vm) {
        let Some((caller, outer)) = vm.interpreted_profile() else {
            return;
        };
        let depth = outer.privacy.as_ref().map_or(0, |privacy| privacy.depth) + 1;
        let is_regular_look = self.count() >= CALLS_BETWEEN_LOOKS;
        let is_busy =
            is_regular_look || (depth > 1 && outer.invocation_count.get() <= 2 * self.count());
        let is_wanted = is_busy
            && self.private.get().is_none()
            && depth <= MAX_PRIVATE_DEPTH
            && !caller.is_never_optimized.get();
        let Some(function) = self
            .only_function()
            .filter(|&it| is_wanted && it != caller && it.is_linked())
        else {
            return;
        };
        let (profiles, shared) = (&mut vm.private_profiles, function.linked().feedback.get());
        let is_wrapper = function.tree.size <= MAX_WRAPPER_SIZE && !shared.calls.is_empty();
        if function.callers.get() > 1
            && function.tree.size <= profiles.max_size
            && profiles.bytes + shared.bytes() <= MAX_PRIVATE_BYTES
            && (shared.dispatches()
                || (is_regular_look && (is_wrapper || shared.has_frequencies())))
        {
            (profiles.bytes, profiles.count) =
                (profiles.bytes + shared.bytes(), profiles.count + 1);
            let privacy = Some(Privacy {
                function,
                number: profiles.count,
                depth,
                calls_to_fill: Cell::new(CALLS_ON_TRIAL),
                is_narrower: Cell::new(None),
            });
            let vector = vm.manage(FeedbackVector {
                privacy,
                ..FeedbackVector::blank(&function.tree, &function.linked().constants)
            });
            self.private.set(Some(vector));
            vm.heap.write_barrier(outer);
        }
    }
}
