//! How often control has gone each way in quick code.
//!
//! Quick code counts a function's entries, the turns of each loop, and how often each `If` falls
//! through. One walk over the tree gives the rest, since what enters a branch also leaves it:
//!
//! ```text
//! function f(n) {                  entries 10
//!   for (…) {                      turns 110
//!     if (!(i < n)) break;         falls through 10, so 100 go on
//!     if (rare) g();               falls through 2, so 98 jump
//!   }
//! }
//! ```
//!
//! An exception or an exit makes the numbers after it a little too high. They are of all callers
//! together, and decide only when to optimize and how to lay out blocks.

use std::cell::Cell;

use tiderace_frontend::tree::{FunctionTree, Node, NodeId};

pub struct FlowCounts {
    pub entries: Cell<u32>,
    /// By the node of an `If` or a `Loop`.
    counts: Box<[Cell<u32>]>,
}

impl FlowCounts {
    pub fn new(tree: &FunctionTree) -> FlowCounts {
        FlowCounts {
            entries: Cell::new(0),
            counts: vec![Cell::new(0); tree.nodes.len()].into(),
        }
    }

    /// The turns of a `Loop`, or how often an `If` has fallen through.
    pub fn counter(&self, node: NodeId) -> &Cell<u32> {
        &self.counts[node.index()]
    }

    /// The turns of all its loops together, in an average invocation.
    pub fn turns_per_entry(&self, tree: &FunctionTree) -> f32 {
        let loops = tree
            .iter()
            .filter(|(_, node)| matches!(node, Node::Loop { .. }));
        let turns: f32 = loops.map(|(id, _)| self.counter(id).get() as f32).sum();
        turns / self.entries.get().max(1) as f32
    }

    /// How often each node of the function's tree has run.
    pub fn runs(&self, tree: &FunctionTree) -> Vec<u64> {
        // Until the walk comes to a node, this is how often a jump has led there.
        let mut runs = vec![0; tree.nodes.len() + 1];
        let mut falling_through = u64::from(self.entries.get());
        for (id, node) in tree.iter() {
            let counted = u64::from(self.counter(id).get());
            let arriving = match node {
                Node::Loop { .. } => counted,
                _ => falling_through + runs[id.index()],
            };
            runs[id.index()] = arriving;

            falling_through = match node {
                Node::Op(_) | Node::Block { .. } | Node::Try { .. } | Node::Loop { .. } => arriving,
                Node::If { end, .. } => {
                    // More than arrived can only have come from a handler or an entry at a loop.
                    runs[end.index()] += arriving.saturating_sub(counted);
                    counted
                }
                Node::Switch { table, .. } => {
                    // The arms are not counted, and get equal shares.
                    let cases = &tree.switch_tables[table.index()].cases;
                    let share = arriving / (cases.len() as u64 + 1);
                    for &(_, target) in cases {
                        runs[target.index()] += share;
                    }
                    share
                }
                Node::Break { block } => {
                    runs[tree.end_of(block).index()] += arriving;
                    0
                }
                Node::Continue { .. } | Node::Return { .. } | Node::Throw { .. } => 0,
            };
        }
        runs.truncate(tree.nodes.len());
        runs
    }
}
