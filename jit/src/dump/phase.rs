//! A scheduled graph as plain data.

use serde::Serialize;
use tiderace_graph::cfg::BlockId;
use tiderace_graph::ir::{self, Class, Edge, Rep};
use tiderace_graph::print::Printer;
use tiderace_graph::schedule::schedule;

use super::one_line;

/// The graph after one phase.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Phase {
    /// `built`, `inlined`, or the name of a pass.
    pub name: &'static str,
    /// By ascending id.
    pub nodes: Vec<Node>,
    /// The schedule. A block's number is its index, and it comes after those that dominate it.
    pub blocks: Vec<Block>,
}

/// A node of a [`Phase`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Node {
    /// The same in every phase that has the node.
    pub id: usize,
    /// Such as `JSCall`.
    pub operator: &'static str,
    /// The operator with its parameters, such as `JSCall[4, 30]`.
    pub label: String,
    /// With its id and its operands too, such as `n7 = Int32[Add](n5, 1i)`.
    pub text: String,
    /// What its value can be, if it has one that a program could see.
    pub value_type: Option<String>,
    /// The ids of its inputs, by kind and then in order.
    pub inputs: Vec<(EdgeKind, usize)>,
    /// Whether it is a constant, which has no block, and which `text` writes out where it is an
    /// operand.
    pub is_constant: bool,
    /// Whether it is a `JSCall` or a `JSConstruct`.
    pub is_call: bool,
    /// That of such a call, if it is known.
    pub frequency: Option<f32>,
    /// An index into [`Dump::origins`](super::Dump::origins).
    pub origin: usize,
}

/// Why one node depends on another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum EdgeKind {
    /// It uses its result.
    Value,
    /// The other is the state from which the interpreter would take over.
    State,
    /// It must see memory as the other leaves it.
    Effect,
    /// It runs only once the other is reached.
    Control,
}

/// A basic block of a [`Phase`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Block {
    /// The id of the control node that begins it.
    pub head: usize,
    /// The ids of the nodes that have a value or do something, in the order in which they run.
    pub nodes: Vec<usize>,
    /// In the order of the inputs of its phis.
    pub predecessors: Vec<usize>,
    /// Where it can go.
    pub successors: Vec<usize>,
    /// How many loops it is in.
    pub loop_depth: usize,
}

impl Phase {
    /// The node with this id, if this phase has it.
    pub fn node(&self, id: usize) -> Option<&Node> {
        self.nodes
            .binary_search_by_key(&id, |node| node.id)
            .ok()
            .map(|index| &self.nodes[index])
    }

    pub(super) fn new(name: &'static str, printer: &Printer<'_>) -> Phase {
        let cfg = schedule(printer.graph);
        let numbers = |blocks: &[BlockId]| blocks.iter().map(|block| block.index()).collect();
        let blocks = cfg.ids().map(|id| Block {
            head: cfg[id].head.index(),
            nodes: printer.rows(&cfg, id).map(ir::Node::index).collect(),
            predecessors: numbers(&cfg[id].predecessors),
            successors: numbers(&cfg[id].successors),
            loop_depth: cfg.loops_around(id).count(),
        });
        let nodes = printer
            .graph
            .live_nodes()
            .map(|node| Node::new(node, printer));
        Phase {
            name,
            nodes: nodes.collect(),
            blocks: blocks.collect(),
        }
    }
}

impl Node {
    fn new(node: ir::Node, printer: &Printer<'_>) -> Node {
        let (data, call) = (
            &printer.graph[node],
            printer.graph[node].op.call_parameters(),
        );
        let kinds = [
            EdgeKind::Value,
            EdgeKind::State,
            EdgeKind::Effect,
            EdgeKind::Control,
        ];
        let inputs = |(edge, kind)| {
            data.inputs(edge)
                .iter()
                .map(move |input| (kind, input.index()))
        };
        Node {
            id: node.index(),
            operator: data.op.name(),
            label: one_line(&printer.label(node)),
            text: one_line(&printer.row(node)),
            value_type: (!matches!(data.rep(), Rep::Nothing | Rep::State | Rep::Word))
                .then(|| format!("{:?}", data.ty)),
            inputs: Edge::ALL.into_iter().zip(kinds).flat_map(inputs).collect(),
            is_constant: data.op.class() == Class::Constant,
            is_call: call.is_some(),
            frequency: call.and_then(|call| call.frequency.value()),
            origin: data.origin.0 as usize,
        }
    }
}
