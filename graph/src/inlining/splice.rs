//! The surgery: putting other nodes in the place of a call, for one of its targets.

use tiderace_runtime::feedback::{Callee, Profile};
use tiderace_runtime::function::FunctionData;
use tiderace_runtime::heap::Managed;
use tiderace_runtime::stack::FrameKind;

use super::SiteKind;
use crate::CallFrequency;
use crate::build::{Arm, Assembler, Caller, Catcher, Cursor, Invocation, Outcome};
use crate::ir::*;

/// How the code makes sure that it is this target that is called.
#[derive(Clone, Copy)]
pub(super) enum Test {
    Needless,
    Guard,
    /// Any other target goes on to a copy of the call.
    Branch(Bias),
}

/// A call that is being replaced.
pub(super) struct Replaced {
    pub parameters: CallParameters,
    pub is_construct: bool,
    /// The call's values, with the target as a constant if it is one function.
    pub values: Nodes,
    caller: Caller,
}

impl Replaced {
    fn of(graph: &Graph, call: Node) -> Replaced {
        let (data, state) = (&graph[call], graph[call].state_in_call());
        let catcher = match graph[state].op {
            _ if graph.projection(call, Op::IfException).is_some() => Catcher::Graph,
            Op::FrameState(layout) if graph.tables[layout].is_in_try => Catcher::Interpreter,
            _ => Catcher::Nobody,
        };
        Replaced {
            parameters: data.op.call_parameters().expect("only calls are replaced"),
            is_construct: matches!(data.op, Op::JSConstruct(_)),
            values: data.values().into(),
            caller: Caller {
                origin: data.origin,
                state,
                catcher,
            },
        }
    }
}

impl Assembler<'_> {
    /// Replaces `call` by what `build` makes. It gives the call that remains for other targets.
    pub(super) fn splice(
        &mut self,
        call: Node,
        callee: Callee,
        test: Test,
        build: impl FnOnce(&mut Self, &Replaced) -> Outcome,
    ) -> Option<Node> {
        self.move_before(call, self.graph.cursor_before(call));
        let mut replaced = Replaced::of(&self.graph, call);
        let (values, target) = (replaced.values.clone(), self.graph[call].operand());
        let other = match test {
            Test::Needless => None,
            Test::Guard => {
                let is_callee = self.is_callee(target, callee);
                self.check(is_callee, ExitReason::WrongTarget);
                None
            }
            Test::Branch(bias) => {
                let is_callee = self.is_callee(target, callee);
                Some(self.split(is_callee, bias))
            }
        };
        if let Callee::Exactly(value) = callee {
            let constant = self.constant(value);
            replaced
                .values
                .iter_mut()
                .filter(|value| **value == target)
                .for_each(|value| *value = constant);
        }
        let mut outcome = build(self, &replaced);
        let remaining = other.map(|other| {
            self.move_before(call, other);
            self.reissue(&replaced, replaced.parameters, &values, &mut outcome)
        });
        self.rewire(call, &outcome);
        remaining
    }

    /// Replaces a call that spreads a list of known values by one that passes them.
    pub(super) fn spell_out_spread(&mut self, call: Node) -> Option<Node> {
        self.graph[call]
            .op
            .call_parameters()
            .filter(|parameters| parameters.form == CallForm::Spread)?;
        let [target, second, list] = self.graph[call].operands();
        let arguments = self
            .untouched_elements(list, call)
            .filter(|_| list != target && list != second)?;
        self.move_before(call, self.graph.cursor_before(call));
        let (replaced, values) = (
            Replaced::of(&self.graph, call),
            [&[target, second], &arguments[..]].concat(),
        );
        let parameters = CallParameters {
            arity: values.len() as u16,
            form: CallForm::Plain,
            ..replaced.parameters
        };
        let mut outcome = Outcome::default();
        let plain = self.reissue(&replaced, parameters, &values, &mut outcome);
        self.rewire(call, &outcome);
        Some(plain)
    }

    /// Goes on at `place`, as if `call` were about to be made.
    fn move_before(&mut self, call: Node, place: Cursor) {
        self.at = place;
        // Until the callee has written something, a failed guard can simply have the call made
        // again.
        (self.checkpoint, self.has_written) = (Some(self.graph[call].state_before()), false);
        self.graph.origin = self.graph[call].origin;
    }

    /// Makes a call whose result and exceptions are those of the replaced one.
    pub(super) fn reissue(
        &mut self,
        old: &Replaced,
        call: CallParameters,
        values: &[Node],
        into: &mut Outcome,
    ) -> Node {
        let node = self.emit(
            if old.is_construct {
                Op::JSConstruct(call)
            } else {
                Op::JSCall(call)
            },
            values,
        );
        self.graph.push_input(node, Edge::State, old.caller.state);
        if old.caller.catcher == Catcher::Graph {
            into.throws.push(self.split_exception());
        }
        into.returns.push((self.at, node));
        node
    }

    pub(super) fn build_callee(
        &mut self,
        call: &Replaced,
        function: Managed<FunctionData>,
        profile: Profile,
        frequency: CallFrequency,
    ) -> Outcome {
        let (target, second, arguments) =
            (call.values[0], call.values[1], call.values[2..].to_vec());
        let undefined = self.constant(tiderace_runtime::Value::UNDEFINED);
        let (kind, fixed) = match self.graph.tables[call.parameters.site].kind {
            SiteKind::Construct => (
                FrameKind::Construct,
                [target, self.new_receiver(&function.tree, second), second],
            ),
            SiteKind::Setter => (FrameKind::Setter, [target, second, undefined]),
            SiteKind::Call | SiteKind::Getter => (FrameKind::Call, [target, second, undefined]),
        };
        let caller = Some(call.caller);
        let mut outcome = self.build_inlined(Invocation {
            function,
            profile,
            frequency,
            kind,
            fixed,
            arguments,
            caller,
        });
        self.graph.origin = call.caller.origin;
        // A derived constructor checks its own result.
        if kind == FrameKind::Construct && self.graph[fixed[1]].ty != Type::HOLE {
            for (_, result) in &mut outcome.returns {
                let is_object = self.is(*result, Type::OBJECT);
                *result = self.pure(Op::Select(Rep::Tagged), &[is_object, *result, fixed[1]]);
            }
        }
        outcome
    }

    fn rewire(&mut self, call: Node, outcome: &Outcome) {
        let [success, exception] =
            [Op::IfSuccess, Op::IfException].map(|op| self.graph.projection(call, op));
        if let Some(exception) = exception {
            self.lead_into(exception, &outcome.throws);
        }
        if let Some(success) = success {
            self.graph.replace(success, Edge::Control, call);
        }
        self.lead_into(call, &outcome.returns);
    }

    /// Gives all that follows `node` to `arms` instead.
    fn lead_into(&mut self, node: Node, arms: &[Arm]) {
        self.at = Cursor {
            effect: Node::DEAD,
            control: Node::DEAD,
        };
        let value = if arms.is_empty() {
            Node::DEAD
        } else {
            self.join(arms)
        };
        self.graph.replace_uses(node, Edge::Value, value);
        self.graph.replace_uses(node, Edge::Effect, self.at.effect);
        if arms.is_empty() {
            self.graph.cut_off_after(node);
        }
        self.graph.replace(node, Edge::Control, self.at.control);
    }
}

impl Graph {
    fn cursor_before(&self, node: Node) -> Cursor {
        Cursor {
            effect: self[node].effect(),
            control: self[node].control(),
        }
    }

    /// Kills the control nodes that only `start` leads to, so that no budget is spent on the calls
    /// among them.
    fn cut_off_after(&mut self, start: Node) {
        let mut pending = vec![start];
        while let Some(node) = pending.pop() {
            let is_cut_off = |&next: &Node| {
                // A loop is entered by its first control alone.
                let entries = if self[next].op == Op::Loop {
                    1
                } else {
                    usize::MAX
                };
                self[next]
                    .inputs(Edge::Control)
                    .iter()
                    .take(entries)
                    .all(|&from| from == node || self[from].is_dead())
            };
            pending.extend(
                self.users(node, Edge::Control)
                    .filter(|&it| self[it].op.is_on_control_chain())
                    .filter(is_cut_off),
            );
            self.kill(node);
        }
    }
}
