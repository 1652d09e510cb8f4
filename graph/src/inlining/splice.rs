//! Takes a call out of the graph, and connects other nodes in its place.
//!
//! It handles one target at a time. It moves the cursor to just before the call, makes sure of the
//! target, and has its caller build the replacement there. Then it merges the ways in which that
//! returns, and gives them all that followed the call. The ways in which it throws get all that
//! followed the call's `IfException`.
//!
//! If the call has other targets, they go to a copy of it, which can be spliced in its turn:
//!
//! ```text
//! function one() { return 1; }
//! function f(g) { return g(); }     // has seen `one`, and another
//!
//! before                                      after
//!
//! b0: Start                                   b0: Start
//!   n8 = JSCall[2, 1](n5, undefined)            n12 = SameBits(n5, <function one>)
//!   n10 = Return(n8)                            n13 = Branch(n12)
//!                                             b1: IfTrue <- b0
//!                                             b2: IfFalse <- b0
//!                                               n17 = JSCall[2, 1](n5, undefined)
//!                                             b3: Merge <- b1, b2
//!                                               n20 = Phi[Tagged](1, n17)
//!                                               n10 = Return(n20)
//! ```
//!
//! It relies on the two frame states that the builder gives each call. The state before the call
//! becomes the checkpoint, for the guard on the target and for the callee's first guards. The state
//! during the call becomes the parent of the callee's own states.

use tiderace_runtime::feedback::Callee;

use crate::build::{Arm, Assembler, Caller, Catcher, Cursor, Outcome};
use crate::ir::{Bias, CallParameters, Edge, ExitReason, Graph, Node, Nodes, Op};

/// How the code makes sure that it is this target that is called.
#[derive(Clone, Copy)]
pub(super) enum TargetCheck {
    /// The graph shows that it can be no other.
    None,
    /// Any other target leaves for the interpreter.
    Guard,
    /// Any other target goes on to a copy of the call.
    Branch(Bias),
}

/// What a replacement needs to know of the call that it replaces.
#[derive(Clone)]
pub(super) struct ReplacedCall {
    pub parameters: CallParameters,
    is_construct: bool,
    pub target: Node,
    /// The `this` of a call, or the `new.target` of a `new`.
    pub receiver: Node,
    pub arguments: Nodes,
    pub caller: Caller,
}

impl ReplacedCall {
    fn of(graph: &Graph, node: Node) -> ReplacedCall {
        let call = graph.call(node);
        ReplacedCall {
            parameters: call.parameters,
            is_construct: matches!(graph[node].op, Op::JSConstruct(_)),
            target: call.target(),
            receiver: call.receiver(),
            arguments: call.arguments().into(),
            caller: Caller {
                origin: graph[node].origin,
                state: graph[node].state_in_call(),
                catcher: catcher_of(graph, node),
            },
        }
    }

    pub fn new_target(&self) -> Node {
        self.receiver
    }

    /// The inputs of a node that makes this call.
    pub fn values(&self) -> Nodes {
        let mut values = Nodes::from_slice(&[self.target, self.receiver]);
        values.extend_from_slice(&self.arguments);
        values
    }

    /// Puts `constant` wherever the call has its target. In `new C()` that is `new.target` too.
    fn substitute_target(&mut self, constant: Node) {
        let old = std::mem::replace(&mut self.target, constant);
        for value in std::iter::once(&mut self.receiver).chain(&mut self.arguments) {
            if *value == old {
                *value = constant;
            }
        }
    }
}

/// Who catches an exception from `call`.
fn catcher_of(graph: &Graph, call: Node) -> Catcher {
    if graph.projection(call, Op::IfException).is_some() {
        return Catcher::Graph;
    }
    match graph[graph[call].state_in_call()].op {
        Op::FrameState(layout) if graph.tables[layout].is_in_try => Catcher::Interpreter,
        _ => Catcher::Nobody,
    }
}

impl Assembler<'_> {
    /// Replaces `call` by what `build` makes for `callee`. Returns the copy of the call that the
    /// other targets go to, if `check` is a branch.
    pub(super) fn splice(
        &mut self,
        call: Node,
        callee: Callee,
        check: TargetCheck,
        build: impl FnOnce(&mut Self, &ReplacedCall) -> Outcome,
    ) -> Option<Node> {
        let original = self.begin_replacement(call);
        let if_other_target = self.check_target(original.target, callee, check);

        let mut specialized = original.clone();
        if let Callee::Exactly(function) = callee {
            specialized.substitute_target(self.constant(function));
        }
        let mut outcome = build(self, &specialized);

        let mut fallback = None;
        if let Some(at) = if_other_target {
            self.resume_before(call, at);
            let values = original.values();
            let copy = self.emit_call_for(&original, original.parameters, &values, &mut outcome);
            fallback = Some(copy);
        }

        self.finish_replacement(call, &outcome);
        fallback
    }

    /// Moves the cursor to where `target` is `callee`. Returns the place where it is not, if the
    /// code goes on there.
    fn check_target(&mut self, target: Node, callee: Callee, check: TargetCheck) -> Option<Cursor> {
        match check {
            TargetCheck::None => None,
            TargetCheck::Guard => {
                let is_callee = self.is_callee(target, callee);
                self.check(is_callee, ExitReason::WrongTarget);
                None
            }
            TargetCheck::Branch(bias) => {
                let is_callee = self.is_callee(target, callee);
                Some(self.branch(is_callee, bias))
            }
        }
    }

    pub fn is_callee(&mut self, target: Node, callee: Callee) -> Node {
        let (test, expected) = match callee {
            Callee::Exactly(value) => (Op::SameBits, self.constant(value)),
            Callee::AnyClosureOf(function) => (Op::IsClosureOf, self.constant(function)),
        };
        self.pure(test, &[target, expected])
    }

    /// Moves the cursor to just before `call`, where its replacement is to be built.
    pub(super) fn begin_replacement(&mut self, call: Node) -> ReplacedCall {
        let before = Cursor {
            effect: self.graph[call].effect(),
            control: self.graph[call].control(),
        };
        self.resume_before(call, before);
        ReplacedCall::of(&self.graph, call)
    }

    /// Goes on at `at`, as if `call` were about to be made.
    fn resume_before(&mut self, call: Node, at: Cursor) {
        self.at = at;
        self.graph.origin = self.graph[call].origin;
        // Until the callee has written something, a failed guard can simply have the interpreter
        // make the whole call.
        self.checkpoint = Some(self.graph[call].state_before());
        self.has_written = false;
    }

    /// Emits a call that has the frame state and the handler of `old`, and adds the ways in which
    /// it returns and throws to `outcome`.
    pub(super) fn emit_call_for(
        &mut self,
        old: &ReplacedCall,
        parameters: CallParameters,
        values: &[Node],
        outcome: &mut Outcome,
    ) -> Node {
        let op = if old.is_construct {
            Op::JSConstruct(parameters)
        } else {
            Op::JSCall(parameters)
        };
        let call = self.emit(op, values);
        self.connect_call(old, call, outcome);
        call
    }

    /// The same for a call that has just been emitted.
    pub(super) fn connect_call(&mut self, old: &ReplacedCall, call: Node, outcome: &mut Outcome) {
        self.graph.push_input(call, Edge::State, old.caller.state);

        if old.caller.catcher == Catcher::Graph {
            outcome.throws.push(self.branch_on_exception());
        }
        outcome.returns.push(self.arm(call));
    }

    /// Gives all that follows `call` to the ways out of its replacement, and kills it.
    pub(super) fn finish_replacement(&mut self, call: Node, outcome: &Outcome) {
        let if_success = self.graph.projection(call, Op::IfSuccess);
        let if_exception = self.graph.projection(call, Op::IfException);
        if let Some(if_exception) = if_exception {
            self.replace_by_join(if_exception, &outcome.throws);
        }
        // What follows the `IfSuccess` then follows the call itself, as it does outside a `try`.
        if let Some(if_success) = if_success {
            self.graph.replace(if_success, Edge::Control, call);
        }
        self.replace_by_join(call, &outcome.returns);
    }

    /// Replaces the value, the effect and the control of `node` by those of the join of `arms`. If
    /// there is no arm, what follows `node` is never reached.
    fn replace_by_join(&mut self, node: Node, arms: &[Arm]) {
        let value = if arms.is_empty() {
            self.at = Cursor {
                effect: Node::DEAD,
                control: Node::DEAD,
            };
            Node::DEAD
        } else {
            self.join(arms)
        };

        self.graph.replace_uses(node, Edge::Value, value);
        self.graph.replace_uses(node, Edge::Effect, self.at.effect);
        if arms.is_empty() {
            kill_control_from(&mut self.graph, node);
        }
        self.graph.replace(node, Edge::Control, self.at.control);
    }
}

/// Kills `start` and the control nodes that only it leads to, so that no budget is spent on the
/// calls among them. The rest of the dead code is left for the end of the phase.
fn kill_control_from(graph: &mut Graph, start: Node) {
    let mut pending = vec![start];
    while let Some(node) = pending.pop() {
        for next in graph.users(node, Edge::Control) {
            if graph[next].op.is_on_control_chain() && is_only_way_in(graph, node, next) {
                pending.push(next);
            }
        }
        graph.kill(node);
    }
}

/// Whether control can reach `next` from no live node but `node`.
fn is_only_way_in(graph: &Graph, node: Node, next: Node) -> bool {
    let is_closed = |&from: &Node| from == node || graph[from].is_dead();
    let mut predecessors = graph[next].inputs(Edge::Control).iter();
    if graph[next].op == Op::Loop {
        // Its back edge does not keep a loop alive.
        predecessors.next().is_none_or(is_closed)
    } else {
        predecessors.all(is_closed)
    }
}
