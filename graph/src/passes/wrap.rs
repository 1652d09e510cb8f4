//! The first half of `ranges`: it drops the overflow check of a result of which only the low 32
//! bits are used.
//!
//! ```text
//! (a + b + c) | 0
//!
//! n1 = CheckedInt32[Add](a, b)             n1 = Int32[Add](a, b)
//! n2 = CheckedInt32[Add](n1, c)     =>     n2 = Int32[Add](n1, c)
//! n3 = LowBits[53](n2)
//! ```
//!
//! Without its check, a node holds only the low 32 bits of the number that JavaScript computes.
//! That is right if
//!
//! - every use is a `LowBits`. Any other use, a frame state too, reads the whole number.
//! - JavaScript, which computes in doubles, would not round on the way to the final truncation.
//!   Each `LowBits` states how large a number it can take for that to hold.
//!
//! Nodes are visited backward, so each is judged after its uses. A sum that wraps needs only the
//! low bits of its own operands, and allows them one bit less than it was allowed. A product reads
//! its operands whole.

use super::range::{Ranges, unchecked};
use crate::cfg::Cfg;
use crate::ir::{EXACT_BITS, Edge, Graph, IntOp, Node, Op, WORD_BITS};

pub(super) fn run(graph: &mut Graph, cfg: &Cfg) {
    let mut ranges = Ranges::default();
    for block in cfg.ids().rev() {
        for node in cfg.nodes(block).rev() {
            let_wrap(graph, &mut ranges, node);
        }
    }
    // They have served their purpose, and would hide their operands' ranges.
    for truncation in graph.nodes_where(|op| matches!(op, Op::LowBits(_))) {
        graph.replace(truncation, Edge::Value, graph[truncation].operand());
    }
}

fn let_wrap(graph: &mut Graph, ranges: &mut Ranges, node: Node) {
    let Op::CheckedInt32(checked) = graph[node].op else {
        return;
    };
    let Some(op) = unchecked(checked) else { return };
    let Some(allowed_bits) = allowed_bits(graph, node) else {
        return;
    };
    let mut operands = graph[node].operands::<2>();
    graph.origin = graph[node].origin;
    if op == IntOp::Multiply {
        let [left, right] = operands;
        if ranges.exact(graph, op, left, right).magnitude() >= 1 << allowed_bits {
            return;
        }
    } else {
        let operand_bits = allowed_bits - 1;
        if operand_bits < WORD_BITS {
            return;
        }
        operands = operands.map(|operand| graph.pure(Op::LowBits(operand_bits), &[operand]));
    }
    let wrapping = graph.pure(Op::Int32(op), &operands);
    graph.remove(node, Some(wrapping));
}

/// The bits of magnitude that all the uses of `node` allow it, unless one of them reads it whole.
fn allowed_bits(graph: &Graph, node: Node) -> Option<u8> {
    let mut allowed = EXACT_BITS;
    for user in graph.users(node, Edge::Value) {
        let Op::LowBits(exact_bits) = graph[user].op else {
            return None;
        };
        allowed = allowed.min(exact_bits);
    }
    Some(allowed)
}
