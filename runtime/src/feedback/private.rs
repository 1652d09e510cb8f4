//! A profile for each caller. A function that several sites call has counts and types that mix them all, so a busy site
//! gives its callee a vector of its own. The interpreter fills it, and the graph builder reads it when it inlines there.

use super::{CallSlot, FeedbackVector};
use crate::Vm;
use crate::function::FunctionData;
use crate::heap::Managed;

/// A site looks for a need at every so many calls.
pub(super) const CALLS_BETWEEN_LOOKS: u32 = 256;
/// All the private vectors that an engine ever makes. Nothing is given back, so that no decision depends on a collection.
pub const MAX_PRIVATE_BYTES: usize = 16 << 20;
/// A private vector's sites may have private vectors in turn.
const MAX_DEPTH: u8 = 4;
/// With fewer, too much has never run, and the shared vector is the better guess.
const MIN_INVOCATIONS: u32 = 32;
/// Filling a vector means interpreting a callee that may have compiled code, so it ends after this many calls.
const CALLS_TO_FILL: u32 = 500;

#[derive(Default)]
pub struct PrivateProfiles {
    /// The largest callee that could be inlined. At 0, there are no private vectors.
    pub max_size: u32,
    pub bytes: usize,
    pub count: u32,
}

/// What a private vector knows of itself.
#[derive(Clone, Copy)]
pub struct Privacy {
    pub function: Managed<FunctionData>,
    /// From 1, in the order in which they were made.
    pub number: u32,
    depth: u8,
}

impl FeedbackVector {
    /// 0 for the function's shared vector.
    pub fn number(&self) -> u32 {
        self.privacy.map_or(0, |privacy| privacy.number)
    }

    /// Lets calls fill a private vector again, since code that was built from it has met something new.
    pub fn reopen(&self) {
        self.calls_to_fill.set(CALLS_TO_FILL);
    }

    /// Whether different callers could leave different marks in it.
    fn may_mix_callers(&self) -> bool {
        !self.calls.is_empty() || self.properties.iter().any(|slot| slot.shapes().is_none_or(|shapes| shapes.len() > 1))
    }

    fn bytes(&self) -> usize {
        let slots = size_of_val(&*self.calls) + size_of_val(&*self.properties) + size_of_val(&*self.elements);
        size_of::<FeedbackVector>() + slots + size_of_val(&*self.hints) + size_of_val(&*self.literals)
    }
}

impl CallSlot {
    /// The private vector that this call of `function` is to fill.
    #[inline(always)]
    pub(crate) fn vector_to_fill(&self, function: Managed<FunctionData>) -> Option<Managed<FeedbackVector>> {
        let vector = self.private_vector(function)?;
        vector.calls_to_fill.set(vector.calls_to_fill.get().checked_sub(1)?);
        Some(vector)
    }

    #[inline(always)]
    fn private_vector(&self, function: Managed<FunctionData>) -> Option<Managed<FeedbackVector>> {
        self.private.get().filter(|vector| vector.privacy.is_some_and(|privacy| privacy.function == function))
    }

    /// The vector that best tells what `function` does when this site calls it.
    pub fn profile_of(&self, function: Managed<FunctionData>) -> Managed<FeedbackVector> {
        let private = self.private_vector(function).filter(|vector| vector.invocation_count.get() >= MIN_INVOCATIONS);
        private.unwrap_or_else(|| function.linked().feedback.get())
    }

    #[cold]
    pub(super) fn consider_private_vector(&self, vm: &mut Vm) {
        let Some((caller, outer)) = vm.interpreted_profile() else { return };
        let depth = outer.privacy.map_or(0, |privacy| privacy.depth) + 1;
        let is_wanted = self.private.get().is_none() && depth <= MAX_DEPTH && !caller.is_never_optimized.get();
        let Some(function) = self.only_function().filter(|&it| is_wanted && it != caller && it.is_linked()) else {
            return;
        };
        let (profiles, shared) = (&mut vm.private_profiles, function.linked().feedback.get());
        if function.callers.get() > 1
            && function.tree.size <= profiles.max_size
            && profiles.bytes + shared.bytes() <= MAX_PRIVATE_BYTES
            && shared.may_mix_callers()
        {
            (profiles.bytes, profiles.count) = (profiles.bytes + shared.bytes(), profiles.count + 1);
            let privacy = Some(Privacy { function, number: profiles.count, depth });
            let vector = vm.manage(FeedbackVector {
                privacy,
                ..FeedbackVector::blank(&function.tree, &function.linked().constants)
            });
            vector.reopen();
            self.private.set(Some(vector));
            vm.heap.write_barrier(outer);
        }
    }
}
