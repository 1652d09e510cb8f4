//! What the graph builder needs to know about a tree's registers.

mod liveness;
mod register_set;

pub use liveness::Liveness;
pub use register_set::RegisterSet;

use crate::tree::{Access, FunctionTree, Node, NodeId};

/// The registers that some node inside the loop `header` writes.
pub fn assigned_in_loop(tree: &FunctionTree, header: NodeId) -> RegisterSet {
    let mut assigned = RegisterSet::default();
    for node in &tree.nodes[header.index()..tree.end_of(header).index()] {
        match *node {
            Node::Op(op) => op.registers(|access, register| {
                if access == Access::Write {
                    assigned.insert(register);
                }
            }),
            Node::Try { exception, .. } => assigned.insert(exception),
            _ => {}
        }
    }
    assigned
}
