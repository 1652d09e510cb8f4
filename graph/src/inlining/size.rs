//! The size of a callee. Code that never ran has none, since it is only an exit.

use tiderace_frontend::tree::{Node, NodeId, Op};
use tiderace_runtime::feedback::FeedbackVector;
use tiderace_runtime::function::FunctionData;

use crate::build::has_run;

/// The operations and returns that the builder would reach, without constants and moves, and at
/// least 1.
pub(super) fn size_that_ran(function: &FunctionData, feedback: &FeedbackVector) -> u32 {
    let tree = &function.tree;
    let mut is_reached = vec![false; tree.nodes.len() + 1];
    is_reached[0] = true;
    let mut size = 0;
    for (id, node) in tree.iter() {
        if !is_reached[id.index()] {
            continue;
        }
        let mut reach = |target: NodeId| is_reached[target.index()] = true;
        match node {
            Node::Op(op) if !has_run(op, feedback) => continue,
            Node::Op(
                Op::Move { .. }
                | Op::LoadImmediate { .. }
                | Op::LoadInt { .. }
                | Op::LoadConstant { .. },
            ) => {}
            Node::Op(_) | Node::Return { .. } => size += 1,
            Node::If { end, .. } => reach(end),
            Node::Break { block } => reach(tree.end_of(block)),
            Node::Switch { table, .. } => tree.switch_tables[table.index()]
                .cases
                .iter()
                .for_each(|case| reach(case.1)),
            Node::Try { handler, .. } if function.has_caught_at(handler) => reach(handler),
            Node::Try { .. }
            | Node::Block { .. }
            | Node::Loop { .. }
            | Node::Continue { .. }
            | Node::Throw { .. } => {}
        }
        if !matches!(
            node,
            Node::Break { .. } | Node::Continue { .. } | Node::Return { .. } | Node::Throw { .. }
        ) {
            reach(id.next());
        }
    }
    size.max(1)
}
