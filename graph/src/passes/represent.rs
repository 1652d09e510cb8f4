//! Keeps the numbers in double fields raw.
//!
//! ```text
//! p.x += dx
//!
//! n1 = Load[.x](p)                         n1 = Load[.x](p)
//! n2 = CheckedToFloat64(n1)                n2 = CheckedToFloat64(n1)
//! n3 = Float64[Add](n2, dx)         =>     n3 = Float64[Add](n2, dx)
//! n4 = Store[.x](p, Tag[Float64](n3))      n4 = Store[.x](p, EncodeDouble(n3))
//! ```
//!
//! `Tag` has to test for a whole number, and `EncodeDouble` does not. In return, a use of such a
//! field that could tell the two encodings of a number apart gets a `DecodeElement`.
//!
//! It comes last, so that to all other passes a field holds a plain value. It is right only if all
//! the code of an engine has been through it, or none.

use crate::ir::{Class, Edge, Field, Graph, Node, Op, Rep, Type};

pub(super) fn is_needed(graph: &Graph) -> bool {
    graph.tables.keys.iter().any(|key| key.is_double_field)
}

pub(super) fn run(graph: &mut Graph) {
    for node in graph.nodes_where(|op| op.class() != Class::Constant) {
        if graph[node].op == Op::CheckedToInt32 && is_raw(graph, graph[node].operand()) {
            graph[node].op = Op::CheckedRawToInt32;
        }
        for index in 0..graph[node].values().len() {
            let value = graph[node].values()[index];
            let represented = if is_raw(graph, value) && !accepts_raw(graph, node, index) {
                graph.origin = graph[value].origin;
                graph.pure(Op::DecodeElement, &[value])
            } else if is_stored_in_double_field(graph, node, index) {
                encode(graph, value)
            } else {
                continue;
            };
            graph.set_input(node, Edge::Value, index, represented);
        }
    }
}

fn is_raw(graph: &Graph, value: Node) -> bool {
    matches!(graph[value].op, Op::Load(field) if graph.tables.is_double_field(field))
}

/// Whether the encoding of a number in the value at `index` makes no difference to `user`.
fn accepts_raw(graph: &Graph, user: Node, index: usize) -> bool {
    match graph[user].op {
        Op::CheckedToFloat64(_) | Op::CheckedTruncate(_) | Op::CheckedRawToInt32 => true,
        // It is left over from an array that `escape` has removed.
        Op::DecodeElement => true,
        Op::Is(ty) => ty.decides(Type::NUMBER) == Some(false) || Type::NUMBER.is(ty),
        // The deoptimizer makes all canonical but elements.
        Op::FrameState(_) => true,
        Op::VirtualCell(layout, _) => {
            !matches!(graph.tables[layout].fields[index], Field::Element(_))
        }
        // Its value is a cell.
        Op::Load(_) => true,
        Op::Store(_) if index == 0 => true,
        _ => is_stored_in_double_field(graph, user, index),
    }
}

fn is_stored_in_double_field(graph: &Graph, user: Node, index: usize) -> bool {
    match graph[user].op {
        Op::Store(field) => index > 0 && graph.tables.is_double_field(field),
        Op::Allocate(layout) => graph
            .tables
            .is_double_field(graph.tables[layout].fields[index]),
        _ => false,
    }
}

/// A constant such as the 0 of `p.x = 0` is encoded too, so that reads seldom meet an int32.
fn encode(graph: &mut Graph, value: Node) -> Node {
    let float = match graph[value].op {
        Op::Tag(Rep::Float64) => graph[value].operand(),
        Op::Constant(constant, Type::INT32) => {
            graph.float64(constant.as_number().expect("an int32 is a number"))
        }
        _ => return value,
    };
    // It is meant as an integer, and is tagged without a test.
    if graph[float].op == Op::Uint32ToFloat64 {
        return value;
    }
    graph.origin = graph[value].origin;
    graph.pure(Op::EncodeDouble, &[float])
}
