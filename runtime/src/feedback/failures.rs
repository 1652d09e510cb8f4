//! What has gone wrong in a function: failed speculations, and exceptions that it caught.

use std::cell::RefCell;

use rustc_hash::FxHashMap;
use tiderace_frontend::tree::{NodeId, Offset};

use super::FeedbackVector;

#[derive(Default)]
pub struct Failures {
    /// By the number of the vector that the code was built from, and the operation.
    speculations: RefCell<FxHashMap<(u32, NodeId), Tally>>,
    handlers: RefCell<Vec<Offset>>,
}

#[derive(Default)]
struct Tally {
    count: u32,
    /// The first compilation that can have known of the last failure.
    known_from: usize,
}

impl Failures {
    /// How often compiled code has failed at an operation, although it knew of all earlier failures
    /// there.
    pub fn at(&self, feedback: &FeedbackVector, node: NodeId) -> u32 {
        let speculations = self.speculations.borrow();
        let tally = speculations.get(&(feedback.number(), node));
        tally.map_or(0, |tally| tally.count)
    }

    /// Counts a failure, unless the code was compiled before the last one. One change fails every
    /// caller that inlined the function, and should count once. Compilations are numbered in order.
    pub fn note(
        &self,
        feedback: &FeedbackVector,
        node: NodeId,
        failed_compilation: usize,
        next_compilation: usize,
    ) {
        let mut speculations = self.speculations.borrow_mut();
        let tally = speculations.entry((feedback.number(), node)).or_default();
        if failed_compilation >= tally.known_from {
            tally.count += 1;
            tally.known_from = next_compilation;
        }
    }

    pub(crate) fn has_caught(&self, handler: Offset) -> bool {
        self.handlers.borrow().contains(&handler)
    }

    pub(crate) fn note_catch(&self, handler: Offset) {
        if !self.has_caught(handler) {
            self.handlers.borrow_mut().push(handler);
        }
    }
}
