//! The sea of nodes: an arena of operators joined by value, state, effect and control edges.
//!
//! Pure nodes float, and are folded and value-numbered as they are made. All others are *pinned*:
//! they have a place on the effect chain, and the control node that they run under. The graph owns
//! its data, so that any thread may work on it; it holds cells only as bits.

mod field;
mod fold;
mod op;
mod reason;
mod simplify;
mod tables;
mod types;

use std::ops::{Index, IndexMut};

pub use field::Field;
pub(crate) use fold::{EXACT_BITS, WORD_BITS};
pub use op::*;
pub use reason::ExitReason;
use rustc_hash::FxHashMap;
pub(crate) use simplify::Simplified;
use smallvec::SmallVec;
pub use tables::*;
use tiderace_runtime::Value;
pub use types::{Rep, Type};

use crate::Cost;

pub type Nodes = SmallVec<[Node; 4]>;

#[derive(Clone)]
pub struct Graph {
    nodes: Vec<NodeData>,
    /// Entries go stale as inputs are replaced, so each is checked when it is found.
    numbering: FxHashMap<(Op, Nodes), Node>,
    /// What new nodes are attributed to.
    pub origin: Origin,
    pub tables: Tables,
    /// The code takes over a frame of the interpreter, and its parameters are that frame's
    /// registers.
    pub is_entered_at_loop: bool,
    /// Once it is over its limit, a phase may stop halfway. The graph is then good for nothing.
    pub cost: Cost,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Node(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edge {
    Value,
    /// From a guard or a call to where the interpreter would go on.
    State,
    Effect,
    Control,
}

#[derive(Clone)]
pub struct NodeData {
    pub op: Op,
    /// What the value can be wherever it is used.
    pub ty: Type,
    pub origin: Origin,
    inputs: [Nodes; 4],
    /// May list a node twice, or one that no longer uses this one, until the graph is trimmed.
    uses: Nodes,
}

impl Edge {
    pub const ALL: [Edge; 4] = [Edge::Value, Edge::State, Edge::Effect, Edge::Control];
}

impl Node {
    pub const START: Node = Node(0);
    /// Stands for a value, an effect or a control that is never reached.
    pub const DEAD: Node = Node(1);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl NodeData {
    pub fn inputs(&self, edge: Edge) -> &[Node] {
        &self.inputs[edge as usize]
    }

    pub fn all_inputs(&self) -> impl Iterator<Item = Node> + '_ {
        self.inputs.iter().flatten().copied()
    }

    pub fn values(&self) -> &[Node] {
        self.inputs(Edge::Value)
    }

    /// The first `N` values, to be named.
    pub fn operands<const N: usize>(&self) -> [Node; N] {
        std::array::from_fn(|index| self.values()[index])
    }

    pub fn operand(&self) -> Node {
        self.values()[0]
    }

    /// The state from which the interpreter would do this node's work itself. A `Generic` has none.
    pub fn state_before(&self) -> Node {
        self.inputs(Edge::State)[0]
    }

    /// The state of the frame while a call is in progress.
    pub fn state_in_call(&self) -> Node {
        *self.inputs(Edge::State).last().expect("a call has a state")
    }

    pub fn effect(&self) -> Node {
        self.inputs(Edge::Effect)[0]
    }

    pub fn control(&self) -> Node {
        self.inputs(Edge::Control)[0]
    }

    pub fn is_dead(&self) -> bool {
        matches!(self.op, Op::Dead)
    }

    pub fn rep(&self) -> Rep {
        self.op.result()
    }
}

impl Default for Graph {
    fn default() -> Graph {
        let mut graph = Graph {
            nodes: Vec::new(),
            numbering: FxHashMap::default(),
            origin: Origin(0),
            tables: Tables::default(),
            is_entered_at_loop: false,
            cost: Cost::default(),
        };
        graph.add(Op::Start, &[]);
        graph.add(Op::Dead, &[]);
        graph
    }
}

impl Graph {
    /// One more than the highest node number.
    pub fn node_limit(&self) -> usize {
        self.nodes.len()
    }

    pub fn live_nodes(&self) -> impl Iterator<Item = Node> + '_ {
        (0..self.nodes.len() as u32)
            .map(Node)
            .filter(|&node| !self[node].is_dead())
    }

    /// A new node, as it is.
    pub fn add(&mut self, op: Op, values: &[Node]) -> Node {
        let node = Node(self.nodes.len() as u32);
        self.cost.add_node(op, values.len());
        let ty = self.infer_type(op, values);
        self.nodes.push(NodeData {
            op,
            ty,
            origin: self.origin,
            inputs: Default::default(),
            uses: Nodes::new(),
        });
        self.set_inputs(node, Edge::Value, values);
        node
    }

    /// A node with this value: a simpler one, an equal one that exists, or a new one.
    pub fn pure(&mut self, op: Op, values: &[Node]) -> Node {
        self.fold(op, values)
            .or_else(|| self.find_equal(op, values))
            .unwrap_or_else(|| {
                let node = self.add(op, values);
                self.numbering.insert((op, Nodes::from_slice(values)), node);
                node
            })
    }

    /// The same for a pure node whose inputs have changed. It may be its own answer.
    pub fn renumber(&mut self, node: Node) -> Node {
        let (op, values) = (self[node].op, Nodes::from_slice(self[node].values()));
        self.origin = self[node].origin;
        self.fold(op, &values)
            .or_else(|| self.find_equal(op, &values))
            .unwrap_or_else(|| {
                self[node].ty = self.infer_type(op, &values);
                self.numbering.insert((op, values), node);
                node
            })
    }

    fn find_equal(&self, op: Op, values: &[Node]) -> Option<Node> {
        let found = self
            .numbering
            .get(&(op, Nodes::from_slice(values)))
            .copied();
        found.filter(|&node| self[node].op == op && self[node].values() == values)
    }

    /// A cell given here must be kept alive by the caller. Only the engine's thread may pass one.
    pub fn constant(&mut self, value: Value) -> Node {
        self.pure(Op::Constant(value, Type::of(value)), &[])
    }

    pub fn int32(&mut self, value: i32) -> Node {
        self.pure(Op::Int32Constant(value), &[])
    }

    pub fn float64(&mut self, value: f64) -> Node {
        self.pure(Op::Float64Constant(value.to_bits()), &[])
    }

    pub fn boolean(&mut self, value: bool) -> Node {
        self.pure(Op::BoolConstant(value), &[])
    }

    /// The value in its boxed representation.
    pub fn tag(&mut self, node: Node) -> Node {
        match self[node].rep() {
            rep @ (Rep::Int32 | Rep::Float64 | Rep::Bool) => self.pure(Op::Tag(rep), &[node]),
            _ => node,
        }
    }

    /// The value in the representation in which it was computed.
    pub fn untagged(&self, node: Node) -> Node {
        if matches!(self[node].op, Op::Tag(_)) {
            self[node].operand()
        } else {
            node
        }
    }

    pub fn as_constant(&self, node: Node) -> Option<Value> {
        if let Op::Constant(value, _) = self[node].op {
            Some(value)
        } else {
            None
        }
    }

    pub fn as_int32(&self, node: Node) -> Option<i32> {
        if let Op::Int32Constant(value) = self[node].op {
            Some(value)
        } else {
            None
        }
    }

    pub fn as_float64(&self, node: Node) -> Option<f64> {
        if let Op::Float64Constant(bits) = self[node].op {
            Some(f64::from_bits(bits))
        } else {
            None
        }
    }

    pub fn as_bool(&self, node: Node) -> Option<bool> {
        if let Op::BoolConstant(value) = self[node].op {
            Some(value)
        } else {
            None
        }
    }

    /// What `field` starts as, if `cell` is an allocation that gives it a value.
    pub fn initial_value(&self, cell: Node, field: Field) -> Option<Node> {
        let Op::Allocate(layout) = self[cell].op else {
            return None;
        };
        self.tables[layout]
            .fields
            .iter()
            .position(|&other| other == field)
            .map(|index| self[cell].values()[index])
    }

    pub fn set_inputs(&mut self, node: Node, edge: Edge, inputs: &[Node]) {
        self[node].inputs[edge as usize] = Nodes::from_slice(inputs);
        inputs.iter().for_each(|&input| self[input].uses.push(node));
    }

    pub fn set_input(&mut self, node: Node, edge: Edge, index: usize, input: Node) {
        if std::mem::replace(&mut self[node].inputs[edge as usize][index], input) != input {
            self[input].uses.push(node);
        }
    }

    pub fn push_input(&mut self, node: Node, edge: Edge, input: Node) {
        self[node].inputs[edge as usize].push(input);
        self[input].uses.push(node);
    }

    /// Gives a node its place on both chains.
    pub fn pin(&mut self, node: Node, effect: Node, control: Node) {
        self.set_inputs(node, Edge::Effect, &[effect]);
        self.set_inputs(node, Edge::Control, &[control]);
    }

    /// Moves a new or unlinked node to just before `next`.
    pub fn pin_before(&mut self, node: Node, next: Node) {
        self.pin(node, self[next].effect(), self[next].control());
        self.set_inputs(next, Edge::Effect, &[node]);
    }

    /// Takes a node off the effect chain.
    pub fn unlink(&mut self, node: Node) {
        self.replace_uses(node, Edge::Effect, self[node].effect());
    }

    /// Drops a pinned node that produces no control, in favour of `value` if it has one.
    pub fn remove(&mut self, node: Node, value: Option<Node>) {
        self.unlink(node);
        self.replace(node, Edge::Value, value.unwrap_or(Node::DEAD));
    }

    /// The nodes with such an edge to `node`. One may come more than once.
    pub fn users(&self, node: Node, edge: Edge) -> impl DoubleEndedIterator<Item = Node> + '_ {
        self[node]
            .uses
            .iter()
            .copied()
            .filter(move |&user| self[user].inputs(edge).contains(&node))
    }

    /// The control user with this operator, such as a call's `IfException`.
    pub fn projection(&self, node: Node, op: Op) -> Option<Node> {
        self.users(node, Edge::Control)
            .find(|&user| self[user].op == op)
    }

    pub fn replace_uses(&mut self, node: Node, edge: Edge, replacement: Node) {
        let mut uses = std::mem::take(&mut self[node].uses);
        uses.retain(|&mut user| {
            let mut has_changed = false;
            for input in self[user].inputs[edge as usize]
                .iter_mut()
                .filter(|input| **input == node)
            {
                (*input, has_changed) = (replacement, true);
            }
            self[replacement].uses.extend(has_changed.then_some(user));
            self[user].all_inputs().any(|input| input == node)
        });
        self[node].uses.append(&mut uses);
    }

    /// Replaces the last uses that a node has, and kills it.
    pub fn replace(&mut self, node: Node, edge: Edge, replacement: Node) {
        self.replace_uses(node, edge, replacement);
        self.kill(node);
    }

    pub fn kill(&mut self, node: Node) {
        (self[node].op, self[node].inputs) = (Op::Dead, Default::default());
    }

    /// Kills all that `roots` do not need, and makes the use lists exact.
    pub fn trim(&mut self, mut roots: Vec<Node>) {
        let mut is_live = vec![false; self.nodes.len()];
        while let Some(node) = roots.pop() {
            if !std::mem::replace(&mut is_live[node.index()], true) {
                self[node]
                    .inputs
                    .iter()
                    .for_each(|inputs| roots.extend_from_slice(inputs));
            }
        }
        for (data, &is_live) in self.nodes.iter_mut().zip(&is_live) {
            data.uses.clear();
            if !is_live && !data.is_dead() {
                (data.op, data.inputs) = (Op::Dead, Default::default());
            }
        }
        for node in (0..self.nodes.len() as u32)
            .map(Node)
            .filter(|node| is_live[node.index()])
        {
            for edge in Edge::ALL {
                for index in 0..self[node].inputs(edge).len() {
                    let input = self[node].inputs(edge)[index];
                    if self[input].uses.last() != Some(&node) {
                        self[input].uses.push(node);
                    }
                }
            }
        }
    }
}

impl Index<Node> for Graph {
    type Output = NodeData;

    fn index(&self, node: Node) -> &NodeData {
        &self.nodes[node.index()]
    }
}

impl IndexMut<Node> for Graph {
    fn index_mut(&mut self, node: Node) -> &mut NodeData {
        &mut self.nodes[node.index()]
    }
}
