//! The bound on the time and the memory of one compilation.
//!
//! A function's length does not bound them. A frame state lists every live value, so 2,000
//! variables that live across 2,000 calls make millions of inputs. Each phase therefore counts what
//! it makes, and gives up past the limit.
//!
//! One unit is a plain node or an input. Nothing that is counted depends on a clock, so a refusal
//! is the same on every run.

use tiderace_frontend::tree::{FunctionTree, Node, NodeId};
use tiderace_runtime::tuning::cost::{
    BYTES_PER_UNIT, LIVE_NODES_PER_UNIT, LOOP_LEVELS_PER_WALK, MAX_COST_LIMIT, MIN_COST_LIMIT,
    REGISTERS_PER_OPERATION, REGISTERS_PER_UNIT, UNITS_PER_CALL,
};

use crate::ir::{Class, Op};

#[derive(Clone, Copy, Debug)]
pub struct Cost {
    spent: usize,
    limit: usize,
}

impl Cost {
    /// For a compilation that may take about `bytes` of memory.
    pub fn within(bytes: usize) -> Cost {
        Cost {
            spent: 0,
            limit: (bytes / BYTES_PER_UNIT).clamp(MIN_COST_LIMIT, MAX_COST_LIMIT),
        }
    }

    pub fn spent(self) -> usize {
        self.spent
    }

    pub(crate) fn add(&mut self, units: usize) {
        self.spent += units;
    }

    pub(crate) fn add_node(&mut self, op: Op, input_count: usize) {
        let is_call = op.class() == Class::Call || matches!(op, Op::Generic(_) | Op::Allocate(_));
        self.add(input_count + if is_call { UNITS_PER_CALL } else { 1 });
    }

    pub(crate) fn add_bytes(&mut self, bytes: usize) {
        self.add(bytes / BYTES_PER_UNIT);
    }

    /// The register allocator's work grows with how many values are live across how many nodes.
    pub fn add_live_ranges(&mut self, total_length: usize) {
        self.add(total_length / LIVE_NODES_PER_UNIT);
    }

    /// Inlining stops at half the limit, so that it seldom causes a refusal.
    pub(crate) fn inlining_limit(self) -> usize {
        self.limit / 2
    }

    pub fn is_over(self) -> bool {
        self.spent > self.limit
    }

    /// Gives the reason for a refusal if the limit has been passed.
    pub fn check(self) -> Result<(), String> {
        if self.is_over() {
            return Err(format!(
                "it is too long, or has too many values live at once, for the cost limit of {}",
                self.limit
            ));
        }
        Ok(())
    }
}

impl Default for Cost {
    fn default() -> Cost {
        Cost::within(usize::MAX)
    }
}

/// What it costs to analyse and walk `tree` once, before any node is made.
pub(crate) fn of_tree(tree: &FunctionTree) -> usize {
    let registers = usize::from(tree.frame_size) + REGISTERS_PER_OPERATION;
    let walks = 1 + loop_depth(tree) / LOOP_LEVELS_PER_WALK;
    walks * tree.nodes.len() * registers / REGISTERS_PER_UNIT
}

fn loop_depth(tree: &FunctionTree) -> usize {
    let mut open_ends: Vec<NodeId> = Vec::new();
    let mut deepest = 0;
    for (id, node) in tree.iter() {
        if let Node::Loop { end } = node {
            while open_ends.pop_if(|open_end| *open_end <= id).is_some() {}
            open_ends.push(end);
            deepest = deepest.max(open_ends.len());
        }
    }
    deepest
}
