//! Which registers may still be read, before each node.

use super::RegisterSet;
use crate::tree::{Access, FunctionTree, Node, NodeId, Reg};

#[derive(Debug)]
pub struct Liveness {
    before: Box<[RegisterSet]>,
}

impl Liveness {
    /// Every node in a `Try` keeps alive what the handler needs, apart from the exception.
    pub fn compute(tree: &FunctionTree) -> Liveness {
        let handlers = innermost_handlers(tree);
        let mut liveness = Liveness {
            before: vec![RegisterSet::default(); tree.nodes.len()].into(),
        };
        // Only a loop's header is read before it is computed, so a sweep that changes none is the
        // last.
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for (id, node) in tree.iter().rev() {
                let mut live = liveness.transfer(tree, id, node);
                if let Some((handler, exception)) = handlers[id.index()] {
                    let mut needed = liveness.before(handler).clone();
                    needed.remove(exception);
                    live.insert_all(&needed);
                }
                has_changed |= matches!(node, Node::Loop { .. }) && live != *liveness.before(id);
                liveness.before[id.index()] = live;
            }
        }
        liveness
    }

    pub fn before(&self, node: NodeId) -> &RegisterSet {
        &self.before[node.index()]
    }

    fn transfer(&self, tree: &FunctionTree, id: NodeId, node: Node) -> RegisterSet {
        let mut live = match node {
            Node::Break { block } => self.before(tree.end_of(block)).clone(),
            Node::Continue { header } => self.before(header).clone(),
            Node::Return { .. } | Node::Throw { .. } => RegisterSet::default(),
            _ => self.before(id.next()).clone(),
        };
        match node {
            Node::Op(op) => {
                op.registers(|access, register| {
                    if access == Access::Write {
                        live.remove(register);
                    }
                });
                op.registers(|access, register| {
                    if access == Access::Read {
                        live.insert(register);
                    }
                });
            }
            Node::If { condition, end, .. } => {
                live.insert_all(self.before(end));
                live.insert(condition);
            }
            Node::Switch { value, table } => {
                let cases = &tree.switch_tables[table.index()].cases;
                cases
                    .iter()
                    .for_each(|&(_, target)| live.insert_all(self.before(target)));
                live.insert(value);
            }
            Node::Return { value } | Node::Throw { value } => live.insert(value),
            Node::Block { .. }
            | Node::Loop { .. }
            | Node::Try { .. }
            | Node::Break { .. }
            | Node::Continue { .. } => {}
        }
        live
    }
}

/// For each node, where its exceptions go and the register that receives them.
fn innermost_handlers(tree: &FunctionTree) -> Vec<Option<(NodeId, Reg)>> {
    let mut open: Vec<(NodeId, Reg)> = Vec::new();
    let innermost = |(id, node)| {
        while open.pop_if(|(handler, _)| *handler <= id).is_some() {}
        let around = open.last().copied();
        if let Node::Try { exception, handler } = node {
            open.push((handler, exception));
        }
        around
    };
    tree.iter().map(innermost).collect()
}
