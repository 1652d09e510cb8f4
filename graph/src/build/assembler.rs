//! Adds nodes at one place in the graph. It owns the effect and control chains, so that nothing
//! else threads them.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use tiderace_frontend::analysis::Liveness;
use tiderace_runtime::function::FunctionData;
use tiderace_runtime::heap::Managed;
use tiderace_runtime::object::{ShapeId, Watch};
use tiderace_runtime::{Value, Vm};

use crate::ir::*;

/// How much a compilation takes on trust.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Speculation {
    /// Every operation is generic, so the code never has to leave.
    None,
    /// What has run is specialized, and what has not is generic.
    OnWhatRan,
    /// What has never run is an exit.
    Full,
}

/// What a compilation has taken from the heap.
#[derive(Default)]
pub struct Assumptions {
    /// The code is right only while these hold.
    pub watches: Vec<Rc<Watch>>,
    /// These must live as long as the code does.
    pub cells: Vec<Value>,
}

/// Nothing may collect while one exists.
pub(crate) struct Assembler<'a> {
    pub vm: &'a mut Vm,
    pub graph: Graph,
    pub at: Cursor,
    /// Where the interpreter takes over if a guard fails. It stays good until something has been
    /// written.
    pub checkpoint: Option<Node>,
    pub has_written: bool,
    pub speculation: Speculation,
    pub assumptions: Assumptions,
    /// The `JSCall`s and `JSConstruct`s that the inliner has not seen yet.
    pub new_calls: Vec<Node>,
    pub argument_objects: FxHashSet<Node>,
    pub(super) keys: FxHashMap<Value, KeyId>,
    pub(super) shape_sets: FxHashMap<Vec<ShapeId>, ShapesId>,
    livenesses: FxHashMap<Managed<FunctionData>, Rc<Liveness>>,
}

#[derive(Clone, Copy)]
pub(crate) struct Cursor {
    pub effect: Node,
    pub control: Node,
}

/// One way to reach a join, with the value that it brings.
pub(crate) type Arm = (Cursor, Node);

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
            new_calls: Vec::new(),
            argument_objects: FxHashSet::default(),
            keys: FxHashMap::default(),
            shape_sets: FxHashMap::default(),
            livenesses: FxHashMap::default(),
        }
    }

    pub fn liveness(&mut self, function: Managed<FunctionData>) -> Rc<Liveness> {
        self.livenesses
            .entry(function)
            .or_insert_with(|| Rc::new(Liveness::compute(&function.tree)))
            .clone()
    }

    /// How often guards of the current operation have failed.
    pub fn failures(&self) -> u32 {
        let place = self.graph.tables[self.graph.origin];
        let frame = &self.graph.tables[place.frame];
        match self.speculation {
            Speculation::None => u32::MAX,
            Speculation::OnWhatRan | Speculation::Full => frame
                .function()
                .failures
                .at(&frame.feedback(), place.operation),
        }
    }

    pub fn constant(&mut self, value: impl Into<Value>) -> Node {
        let value = value.into();
        self.keep_alive(value);
        self.graph.constant(value)
    }

    pub fn keep_alive(&mut self, value: impl Into<Value>) {
        self.assumptions
            .cells
            .extend(value.into().as_cell().map(Value::from));
    }

    /// Makes the code depend on `watch`, if it holds and the compilation makes assumptions.
    pub fn assume(&mut self, watch: &Rc<Watch>) -> Option<()> {
        (watch.holds() && self.speculation != Speculation::None)
            .then(|| self.assumptions.watches.push(watch.clone()))
    }

    pub fn pure(&mut self, op: Op, values: &[Node]) -> Node {
        self.graph.pure(op, values)
    }

    pub fn is(&mut self, value: Node, ty: Type) -> Node {
        self.graph.pure(Op::Is(ty), &[value])
    }

    pub fn int_op(&mut self, op: IntOp, left: Node, right: i32) -> Node {
        let right = self.graph.int32(right);
        self.graph.pure(Op::Int32(op), &[left, right])
    }

    pub fn compare_int(&mut self, left: Node, comparison: Comparison, right: i32) -> Node {
        let right = self.graph.int32(right);
        self.graph
            .pure(Op::CompareInt32(comparison), &[left, right])
    }

    pub fn not(&mut self, condition: Node) -> Node {
        self.graph.pure(Op::Not, &[condition])
    }

    /// Appends a pinned node, unless it folds away.
    pub fn emit(&mut self, op: Op, values: &[Node]) -> Node {
        let node = match self.graph.simplify(op, values) {
            Some(Simplified::Gone(value)) => return value.unwrap_or(Node::DEAD),
            Some(Simplified::Guard(op, value)) => self.graph.add(op, &[value]),
            None => self.graph.add(op, values),
        };
        if op.exit_reason().is_some()
            || op.call_parameters().is_some()
            || matches!(op, Op::LoopEntry(_))
        {
            self.graph.set_inputs(
                node,
                Edge::State,
                &[self.checkpoint.expect("an operation has a checkpoint")],
            );
        }
        self.graph.pin(node, self.at.effect, self.at.control);
        if op.class() != Class::End {
            self.at.effect = node;
        }
        if op.is_on_control_chain() {
            self.at.control = node;
        }
        self.has_written |= op.class() == Class::Write || op.runs_javascript();
        node
    }

    pub fn check(&mut self, condition: Node, reason: ExitReason) {
        self.emit(Op::Check(reason), &[condition]);
    }

    pub fn check_type(&mut self, value: Node, ty: Type) {
        let condition = self.is(value, ty);
        self.check(condition, ExitReason::WrongType);
    }

    pub fn check_same(&mut self, value: Node, expected: Value, reason: ExitReason) -> Node {
        let expected = self.constant(expected);
        let condition = self.pure(Op::SameBits, &[value, expected]);
        self.check(condition, reason);
        expected
    }

    pub fn check_not_negative(&mut self, int: Node, reason: ExitReason) {
        let is_negative = self.compare_int(int, Comparison::Less, 0);
        let condition = self.not(is_negative);
        self.check(condition, reason);
    }

    pub fn load(&mut self, field: Field, cell: Node) -> Node {
        self.emit(Op::Load(field), &[cell])
    }

    pub fn store(&mut self, field: Field, cell: Node, value: Node) {
        self.emit(Op::Store(field), &[cell, value]);
    }

    /// The start of the block that the node at the cursor leads to in this way.
    pub fn project(&mut self, op: Op) -> Cursor {
        let head = self.graph.add(op, &[]);
        self.graph
            .set_inputs(head, Edge::Control, &[self.at.control]);
        if op != Op::IfException {
            return Cursor {
                control: head,
                ..self.at
            };
        }
        self.graph.set_inputs(head, Edge::Effect, &[self.at.effect]);
        Cursor {
            effect: head,
            control: head,
        }
    }

    /// Goes on where `condition` holds, and gives the place where it does not.
    pub fn split(&mut self, condition: Node, bias: Bias) -> Cursor {
        self.emit(Op::Branch(bias), &[condition]);
        let (yes, no) = (self.project(Op::IfTrue), self.project(Op::IfFalse));
        self.at = yes;
        no
    }

    /// Splits off the throwing path of the call at the cursor.
    pub fn split_exception(&mut self) -> Arm {
        let thrown = self.project(Op::IfException);
        self.at = self.project(Op::IfSuccess);
        (thrown, thrown.control)
    }

    /// Goes on where all of `cursors` meet.
    pub fn merge(&mut self, op: Op, cursors: &[Cursor]) {
        if let (Op::Merge, &[only]) = (op, cursors) {
            self.at = only;
            return;
        }
        let (control, effect) = (self.graph.add(op, &[]), self.graph.add(Op::EffectPhi, &[]));
        self.graph.set_inputs(effect, Edge::Control, &[control]);
        self.at = Cursor { effect, control };
        cursors
            .iter()
            .for_each(|&cursor| self.graph.add_predecessor(self.at, cursor));
    }

    /// One of `values`, by the way that led to the last merge.
    pub fn phi(&mut self, values: &[Node]) -> Node {
        if values.iter().all(|&value| value == values[0]) {
            return values[0];
        }
        self.graph.add_phi(self.at.control, values)
    }

    /// There must be at least one arm.
    pub fn join(&mut self, arms: &[Arm]) -> Node {
        let (cursors, values): (Vec<_>, Vec<_>) = arms.iter().copied().unzip();
        self.merge(Op::Merge, &cursors);
        self.phi(&values)
    }

    /// The value of `usually` if `condition` holds, and else `otherwise`.
    pub fn value_if(
        &mut self,
        condition: Node,
        usually: impl FnOnce(&mut Self) -> Node,
        otherwise: Node,
    ) -> Node {
        let other = self.split(condition, Bias::Even);
        let value = usually(self);
        self.join(&[(self.at, value), (other, otherwise)])
    }
}

impl Graph {
    pub(crate) fn add_predecessor(&mut self, join: Cursor, from: Cursor) {
        self.push_input(join.control, Edge::Control, from.control);
        self.push_input(join.effect, Edge::Effect, from.effect);
    }

    pub(crate) fn add_phi(&mut self, merge: Node, values: &[Node]) -> Node {
        let phi = self.add(Op::Phi(self[values[0]].rep()), values);
        self.set_inputs(phi, Edge::Control, &[merge]);
        if self[merge].op == Op::Loop && self[phi].rep() == Rep::Tagged {
            // What the back edge brings is not known yet.
            self[phi].ty = Type::ANY;
        }
        phi
    }
}
