//! `call`, `apply`, bound functions and those with [`Steps`], which become the call that they would
//! make.
//!
//! `g.call(t, a)` becomes a `JSCall` of `g` with the receiver `t` and the argument `a`. The new
//! call goes back to the inliner, so `g` may be inlined in its turn. It keeps the site and the
//! frequency of the old one, but is marked as forwarded, since the site's feedback has seen `call`
//! and not `g`.

use tiderace_runtime::function::BoundFunction;
use tiderace_runtime::library::{Intrinsic, Steps};
use tiderace_runtime::tuning::building::MAX_FORWARDED_ARGUMENTS;

use super::Expansion;
use crate::build::{Assembler, Outcome};
use crate::inlining::splice::{ReplacedCall, TargetCheck};
use crate::ir::{CallParameters, Edge, Node, Nodes, Site, Type};

/// The call that a forwarding function would make.
pub(in crate::inlining) struct ForwardedCall {
    target: Node,
    this: Node,
    arguments: Nodes,
}

impl Assembler<'_> {
    /// `target.call(this, ...arguments)`.
    pub(super) fn forward_call(&mut self, node: Node) -> Option<ForwardedCall> {
        match *self.graph.call(node).arguments() {
            [] => self.forward_to_receiver(node, None, Nodes::new()),
            [this, ref rest @ ..] => {
                let arguments = Nodes::from_slice(rest);
                self.forward_to_receiver(node, Some(this), arguments)
            }
        }
    }

    pub(super) fn recognize_apply(&mut self, node: Node, check: TargetCheck) -> Option<Expansion> {
        let forwarded = self.forward_apply(node, check)?;
        let Some(&list) = self.graph.call(node).arguments().get(1) else {
            return Some(Expansion::Forward(forwarded));
        };
        if self
            .graph
            .users(list, Edge::Value)
            .any(|user| user != node && self.only_applies(user, list))
        {
            self.lists_applied_twice.insert(list);
        }
        if self.lists_applied_twice.contains(&list) {
            Some(Expansion::ForwardSharedList(forwarded))
        } else {
            Some(Expansion::Forward(forwarded))
        }
    }

    /// `target.apply(this, list)`, if the values of the list are known.
    fn forward_apply(&mut self, node: Node, check: TargetCheck) -> Option<ForwardedCall> {
        let call = self.graph.call(node);
        match *call.arguments() {
            [] => self.forward_to_receiver(node, None, Nodes::new()),
            [this] => self.forward_to_receiver(node, Some(this), Nodes::new()),
            [this, list] => {
                // `apply` only reads the list. Anyone else who is given it could change it before
                // this call runs again: another target of the site, or the function that is
                // applied.
                let has_other_targets = matches!(check, TargetCheck::Branch(_));
                if has_other_targets || list == this || list == call.receiver() {
                    return None;
                }
                let arguments = self.unmodified_elements(list, node)?;
                self.forward_to_receiver(node, Some(this), arguments)
            }
            _ => None,
        }
    }

    /// The function that `call` and `apply` call is their own receiver.
    fn forward_to_receiver(
        &mut self,
        node: Node,
        this: Option<Node>,
        arguments: Nodes,
    ) -> Option<ForwardedCall> {
        if !self.may_forward(node) {
            return None;
        }
        Some(ForwardedCall {
            target: self.graph.call(node).receiver(),
            this: this.unwrap_or_else(|| self.undefined()),
            arguments,
        })
    }

    /// A bound function never changes, so its target and its bound values are constants.
    pub(super) fn forward_bound(
        &mut self,
        bound: BoundFunction,
        node: Node,
    ) -> Option<ForwardedCall> {
        if !self.may_forward(node) || bound.arguments.capacity() > MAX_FORWARDED_ARGUMENTS {
            return None;
        }
        let target = self.constant(bound.target);
        let this = self.constant(bound.this);
        let mut arguments = Nodes::new();
        for argument in bound.arguments.cells() {
            arguments.push(self.constant(argument.get()));
        }
        arguments.extend_from_slice(self.graph.call(node).arguments());
        Some(ForwardedCall {
            target,
            this,
            arguments,
        })
    }

    /// The script that the native function would call, if the callback is known and so could be
    /// inlined into that.
    pub(super) fn forward_to_steps(&mut self, steps: Steps, node: Node) -> Option<ForwardedCall> {
        let call = self.graph.call(node);
        let this = call.receiver();
        let passed = Nodes::from_slice(call.arguments());
        let callback = self.known_callee(*passed.get(steps.callback_index())?)?;
        if callback.function().is_none() || !self.may_forward(node) {
            return None;
        }
        let script = self.vm.intrinsic(steps.script());
        let helpers = self.vm.intrinsic(Intrinsic::StepHelpers);
        let mut arguments = Nodes::from_slice(&[self.constant(helpers)]);
        arguments.extend(passed.into_iter().take(Steps::ARGUMENTS));
        Some(ForwardedCall {
            target: self.constant(script),
            this,
            arguments,
        })
    }

    /// A call is forwarded only once. Forwarding spends no budget, so nothing else would end a
    /// chain such as `call.call.call`.
    fn may_forward(&self, node: Node) -> bool {
        let call = self.graph.call(node);
        let is_forwarded = self.graph.tables[call.parameters.site].is_forwarded;
        !is_forwarded && call.arguments().len() <= MAX_FORWARDED_ARGUMENTS
    }

    /// Emits `new` in the place of `old`, and tells the inliner of it.
    pub(super) fn forward(&mut self, old: &ReplacedCall, new: &ForwardedCall) -> Outcome {
        // For what cannot be called, the interpreter throws the built-in's own error.
        self.check_type(new.target, Type::CALLABLE);

        let mut values = Nodes::from_slice(&[new.target, new.this]);
        values.extend_from_slice(&new.arguments);
        let site = Site {
            accessor: None,
            is_forwarded: true,
            ..self.graph.tables[old.parameters.site]
        };
        let parameters = CallParameters {
            arity: values.len() as u16,
            site: self.graph.tables.add(site),
            ..old.parameters
        };

        let mut outcome = Outcome::default();
        let call = self.emit_call_for(old, parameters, &values, &mut outcome);
        self.new_calls.push(call);
        outcome
    }
}
