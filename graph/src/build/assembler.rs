//! Appends nodes at one place in the graph, the cursor.
//!
//! The assembler owns the effect and control chains, so that nothing else threads them. A pure node
//! is made with [`Assembler::pure`], and floats. Any other is made with [`Assembler::emit`], which
//! pins it after the cursor and gives a guard its frame state. Both fold, so the node that comes
//! back may be a constant or an older node. A diamond is written like this:
//!
//! ```text
//! let if_false = asm.branch(condition, Bias::Even);   // the cursor is now on the true side
//! let length = asm.load(Field::ArrayLength, array);
//! let first = asm.arm(length);
//! asm.at = if_false;
//! let second = asm.arm(zero);
//! let result = asm.join(&[first, second]);            // a Merge, and a Phi of the two values
//! ```
//!
//! A failed guard has the interpreter do the whole operation again, from the checkpoint. So whoever
//! builds an operation must emit all its guards before its first write or call.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use tiderace_frontend::analysis::Liveness;
use tiderace_runtime::function::FunctionData;
use tiderace_runtime::heap::Managed;
use tiderace_runtime::object::ShapeId;
use tiderace_runtime::{Value, Vm};

use super::{Assumptions, Speculation};
use crate::ir::{
    Bias, Class, Comparison, Edge, ExitReason, Field, Graph, IntOp, KeyId, Node, Nodes, Op,
    Parameter, Rep, ShapesId, Simplified, Type,
};

/// The graph of one compilation while it is built and inlined into. Nothing may collect while an
/// assembler exists, since the cells that the graph names are not rooted yet.
pub(crate) struct Assembler<'a> {
    pub vm: &'a mut Vm,
    pub graph: Graph,
    pub at: Cursor,
    /// The frame state from which the interpreter takes over if a guard fails.
    pub checkpoint: Option<Node>,
    /// Something has happened since the checkpoint that the interpreter must not do again. The
    /// builder then drops the checkpoint at the end of the operation.
    pub has_written: bool,
    pub speculation: Speculation,
    pub assumptions: Assumptions,
    /// The closure that the code is called as.
    pub root_callee: Node,
    /// The `JSCall`s and `JSConstruct`s that the inliner has not seen yet.
    pub new_calls: Vec<Node>,
    /// The `Allocate`s that are `arguments` objects.
    pub(super) argument_objects: FxHashSet<Node>,
    /// The lists that several calls of `apply` have been given.
    pub lists_applied_twice: FxHashSet<Node>,
    /// Each key and each set of shapes has one entry in the graph's tables, so that operators that
    /// mean the same are equal.
    pub(super) keys: FxHashMap<Value, KeyId>,
    pub(super) shape_sets: FxHashMap<Vec<ShapeId>, ShapesId>,
    /// A function that is inlined several times is analysed once.
    livenesses: FxHashMap<Managed<FunctionData>, Rc<Liveness>>,
}

/// A place in the graph: the last node of each chain.
#[derive(Clone, Copy)]
pub(crate) struct Cursor {
    pub effect: Node,
    pub control: Node,
}

/// One way to reach a join, with the value that it brings.
#[derive(Clone, Copy)]
pub(crate) struct Arm {
    pub at: Cursor,
    pub value: Node,
}

impl<'a> Assembler<'a> {
    pub fn new(vm: &'a mut Vm, speculation: Speculation) -> Assembler<'a> {
        Assembler {
            vm,
            graph: Graph::default(),
            at: Cursor {
                effect: Node::START,
                control: Node::START,
            },
            checkpoint: None,
            has_written: false,
            speculation,
            assumptions: Assumptions::default(),
            root_callee: Node::DEAD,
            new_calls: Vec::new(),
            argument_objects: FxHashSet::default(),
            lists_applied_twice: FxHashSet::default(),
            keys: FxHashMap::default(),
            shape_sets: FxHashMap::default(),
            livenesses: FxHashMap::default(),
        }
    }

    pub(super) fn liveness(&mut self, function: Managed<FunctionData>) -> Rc<Liveness> {
        self.livenesses
            .entry(function)
            .or_insert_with(|| Rc::new(Liveness::compute(&function.tree)))
            .clone()
    }
}

/// Pinned nodes.
impl Assembler<'_> {
    /// Appends a pinned node and returns it. If it folds away, returns the value that it would have
    /// had, or `Node::DEAD` if it has none.
    pub fn emit(&mut self, op: Op, values: &[Node]) -> Node {
        let node = match self.graph.simplify(op, values) {
            Some(Simplified::Gone(value)) => return value.unwrap_or(Node::DEAD),
            Some(Simplified::Guard(cheaper, value)) => self.graph.add(cheaper, &[value]),
            None => self.graph.add(op, values),
        };

        if needs_checkpoint(op) {
            let checkpoint = self.checkpoint.expect("an operation has a checkpoint");
            self.graph.set_inputs(node, Edge::State, &[checkpoint]);
        }

        self.graph.pin(node, self.at.effect, self.at.control);
        if op.class() != Class::End {
            self.at.effect = node;
        }
        if op.is_on_control_chain() {
            self.at.control = node;
        }
        if !op.effects().may_be_repeated() {
            self.has_written = true;
        }
        node
    }

    pub fn load(&mut self, field: Field, cell: Node) -> Node {
        self.emit(Op::Load(field), &[cell])
    }

    pub fn store(&mut self, field: Field, cell: Node, value: Node) {
        self.emit(Op::Store(field), &[cell, value]);
    }

    /// Leaves for the interpreter unless `condition` holds.
    pub fn check(&mut self, condition: Node, reason: ExitReason) {
        self.emit(Op::Check(reason), &[condition]);
    }

    /// Leaves for the interpreter if `condition` holds.
    pub fn check_not(&mut self, condition: Node, reason: ExitReason) {
        let opposite = self.not(condition);
        self.check(opposite, reason);
    }

    pub fn check_type(&mut self, value: Node, ty: Type) {
        let has_type = self.is(value, ty);
        self.check(has_type, ExitReason::WrongType);
    }

    /// Checks that `value` has the very bits of `expected`.
    pub fn check_same(&mut self, value: Node, expected: Value, reason: ExitReason) {
        let expected = self.constant(expected);
        let is_same = self.pure(Op::SameBits, &[value, expected]);
        self.check(is_same, reason);
    }

    pub fn check_not_negative(&mut self, int: Node, reason: ExitReason) {
        let is_negative = self.compare_int(int, Comparison::Less, 0);
        self.check_not(is_negative, reason);
    }

    /// Checks that `0 <= index < length`. The length may be an int32 or a word.
    pub fn check_bounds(&mut self, index: Node, length: Node) {
        let length_rep = self.graph[length].rep();
        let is_within = self.pure(Op::InBounds(length_rep), &[index, length]);
        self.check(is_within, ExitReason::OutOfBounds);
    }
}

/// Guards and exits leave from the checkpoint. A call and a loop entry keep it for the guards that
/// inlining and hoisting put in their place later.
fn needs_checkpoint(op: Op) -> bool {
    op.exit_reason().is_some() || op.call_parameters().is_some() || matches!(op, Op::LoopEntry(_))
}

/// Nodes that are on neither chain.
impl Assembler<'_> {
    pub fn pure(&mut self, op: Op, values: &[Node]) -> Node {
        self.graph.pure(op, values)
    }

    /// A constant. If it is a cell, the code keeps it alive.
    pub fn constant(&mut self, value: impl Into<Value>) -> Node {
        let value = value.into();
        self.keep_alive(value);
        self.graph.constant(value)
    }

    pub fn undefined(&mut self) -> Node {
        self.constant(Value::UNDEFINED)
    }

    pub(super) fn parameter(&mut self, which: Parameter) -> Node {
        let node = self.graph.add(Op::Parameter(which), &[]);
        self.graph.set_inputs(node, Edge::Control, &[Node::START]);
        node
    }

    pub fn is(&mut self, value: Node, ty: Type) -> Node {
        self.pure(Op::Is(ty), &[value])
    }

    pub fn not(&mut self, condition: Node) -> Node {
        self.pure(Op::Not, &[condition])
    }

    /// An int32 operation with a constant on its right.
    pub fn int_op(&mut self, op: IntOp, left: Node, right: i32) -> Node {
        let right = self.graph.int32(right);
        self.pure(Op::Int32(op), &[left, right])
    }

    /// A comparison of an int32 with a constant.
    pub fn compare_int(&mut self, left: Node, comparison: Comparison, right: i32) -> Node {
        let right = self.graph.int32(right);
        self.pure(Op::CompareInt32(comparison), &[left, right])
    }
}

/// Control flow.
impl Assembler<'_> {
    /// Moves the cursor to where `condition` holds, and returns the place where it does not.
    pub fn branch(&mut self, condition: Node, bias: Bias) -> Cursor {
        self.emit(Op::Branch(bias), &[condition]);
        let if_true = self.successor(Op::IfTrue);
        let if_false = self.successor(Op::IfFalse);
        self.at = if_true;
        if_false
    }

    /// Moves the cursor to where the call that was just emitted has returned. Returns the place
    /// where it has thrown, with the exception.
    pub fn branch_on_exception(&mut self) -> Arm {
        // `IfException` is on both chains, and its value is the exception.
        let exception = self.successor(Op::IfException).control;
        self.graph
            .set_inputs(exception, Edge::Effect, &[self.at.effect]);
        self.at = self.successor(Op::IfSuccess);
        Arm {
            at: Cursor {
                effect: exception,
                control: exception,
            },
            value: exception,
        }
    }

    /// Begins a block with `head`, such as `IfTrue`, after the control node at the cursor. The
    /// cursor stays where it is.
    pub(super) fn successor(&mut self, head: Op) -> Cursor {
        let control = self.graph.add(head, &[]);
        self.graph
            .set_inputs(control, Edge::Control, &[self.at.control]);
        Cursor {
            effect: self.at.effect,
            control,
        }
    }

    /// The cursor, as an arm that brings `value` to a join.
    pub fn arm(&self, value: Node) -> Arm {
        Arm { at: self.at, value }
    }

    /// Moves the cursor to where `arms` meet, and returns the value that they bring. There must be
    /// at least one, and their values must have the same representation.
    pub fn join(&mut self, arms: &[Arm]) -> Node {
        let cursors: Vec<Cursor> = arms.iter().map(|arm| arm.at).collect();
        let values: Nodes = arms.iter().map(|arm| arm.value).collect();
        self.merge(&cursors);
        self.phi(&values)
    }

    /// Builds `condition ? then() : otherwise`.
    pub fn value_if(
        &mut self,
        condition: Node,
        then: impl FnOnce(&mut Self) -> Node,
        otherwise: Node,
    ) -> Node {
        let if_false = Arm {
            at: self.branch(condition, Bias::Even),
            value: otherwise,
        };
        let value = then(self);
        self.join(&[self.arm(value), if_false])
    }

    /// Moves the cursor to where `predecessors` meet. A single one needs no `Merge`.
    pub fn merge(&mut self, predecessors: &[Cursor]) {
        if let &[only] = predecessors {
            self.at = only;
        } else {
            self.begin_join(Op::Merge, predecessors);
        }
    }

    /// Moves the cursor into a new loop, and returns its header. The back edge is added later, with
    /// [`Assembler::add_predecessor`].
    pub(super) fn begin_loop(&mut self) -> Cursor {
        self.begin_join(Op::Loop, &[self.at]);
        self.at
    }

    fn begin_join(&mut self, op: Op, predecessors: &[Cursor]) {
        let control = self.graph.add(op, &[]);
        let effect = self.graph.add(Op::EffectPhi, &[]);
        self.graph.set_inputs(effect, Edge::Control, &[control]);
        self.at = Cursor { effect, control };
        for &predecessor in predecessors {
            self.add_predecessor(self.at, predecessor);
        }
    }

    pub(super) fn add_predecessor(&mut self, join: Cursor, predecessor: Cursor) {
        let graph = &mut self.graph;
        graph.push_input(join.control, Edge::Control, predecessor.control);
        graph.push_input(join.effect, Edge::Effect, predecessor.effect);
    }

    /// Chooses among `values`, one for each predecessor of the merge at the cursor. If they are all
    /// the same, there is no `Phi`.
    pub(super) fn phi(&mut self, values: &[Node]) -> Node {
        let first = values[0];
        if values.iter().all(|&value| value == first) {
            return first;
        }
        self.graph.add_phi(self.at.control, values)
    }
}

impl Graph {
    /// A new `Phi` of a `Merge` or a `Loop`, in the representation of its first value.
    pub(crate) fn add_phi(&mut self, merge: Node, values: &[Node]) -> Node {
        let rep = self[values[0]].rep();
        let phi = self.add(Op::Phi(rep), values);
        self.set_inputs(phi, Edge::Control, &[merge]);
        if self[merge].op == Op::Loop && rep == Rep::Tagged {
            // What the back edge brings is not known yet.
            self[phi].ty = Type::ANY;
        }
        phi
    }
}
