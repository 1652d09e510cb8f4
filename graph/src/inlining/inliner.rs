//! Finds each call's targets, has the policy decide on them one at a time, and records every
//! decision.

use std::cmp::Reverse;
use std::collections::{BTreeMap, VecDeque};

use rustc_hash::{FxHashMap, FxHashSet};
use tiderace_frontend::tree::{self, Flavor, NodeId};
use tiderace_runtime::feedback::{Callee, FeedbackVector, Profile};
use tiderace_runtime::function::{Closure, FunctionData};
use tiderace_runtime::heap::{Gc, Managed};
use tiderace_runtime::tuning::speculation::MAX_TARGET_FAILURES;

use super::policy::{Circumstances, Policy, Rank, Screening};
use super::size::size_that_ran;
use super::splice::{Replaced, Test};
use super::target::{Coverage, SiteProfile, Target};
use super::{Decision, InlineOptions, Reason, SiteKind};
use crate::build::{Assembler, Outcome, Speculation};
use crate::ir::*;
use crate::{CallFrequency, cost};

/// Inlines into the graph of `root`, and gives the decisions as an inline tree in pre-order.
pub(crate) fn inline(
    asm: &mut Assembler<'_>,
    root: Gc<Closure>,
    options: &InlineOptions,
) -> Result<Vec<Decision>, String> {
    let body = Body {
        callee: Callee::Exactly(root.into()),
        function: root.data,
        profile: Profile::shared(&root.data),
        frequency: CallFrequency::ONCE,
        caller: None,
        path: vec![root.data.tree.display_name.clone()],
        order: Vec::new(),
    };
    let mut inliner = Inliner {
        asm,
        policy: Policy::new(options),
        bodies: vec![body],
        calls: Vec::new(),
        at_once: VecDeque::new(),
        queue: BTreeMap::new(),
        decisions: Vec::new(),
        visited: FxHashSet::default(),
        sizes: FxHashMap::default(),
    };
    while let Some(candidate) = inliner.next_candidate()? {
        inliner.try_to_inline(candidate);
    }
    inliner.finish()
}

struct Inliner<'a, 'vm> {
    asm: &'a mut Assembler<'vm>,
    policy: Policy<'a>,
    /// One for each frame of the graph.
    bodies: Vec<Body>,
    calls: Vec<OpenCall>,
    at_once: VecDeque<Candidate>,
    queue: BTreeMap<Rank, Candidate>,
    /// Each with its order: see [`Rank`].
    decisions: Vec<(Vec<u32>, Decision)>,
    visited: FxHashSet<Place>,
    sizes: FxHashMap<(Managed<FunctionData>, Managed<FeedbackVector>), u32>,
}

struct Body {
    callee: Callee,
    function: Managed<FunctionData>,
    profile: Profile,
    frequency: CallFrequency,
    caller: Option<FrameId>,
    path: Vec<String>,
    order: Vec<u32>,
}

struct OpenCall {
    /// The node that calls the targets that have not been inlined.
    node: Node,
    slot: Option<tree::CallSlot>,
    remaining: Vec<Target>,
    coverage: Coverage,
}

#[derive(Clone, Copy)]
struct Candidate {
    call: usize,
    decision: usize,
    frame: FrameId,
    callee: Callee,
}

impl Inliner<'_, '_> {
    fn next_candidate(&mut self) -> Result<Option<Candidate>, String> {
        self.asm.graph.cost.check()?;
        while !self.asm.new_calls.is_empty() {
            for call in std::mem::take(&mut self.asm.new_calls) {
                self.open(call);
                self.asm.graph.cost.check()?;
            }
        }
        Ok(self
            .at_once
            .pop_front()
            .or_else(|| self.queue.pop_first().map(|(_, candidate)| candidate)))
    }

    /// Adds a decision that is still to be settled, and gives its index.
    fn record(
        &mut self,
        place: Place,
        kind: SiteKind,
        callee: Option<Callee>,
        count: Option<u32>,
    ) -> usize {
        let body = &self.bodies[place.frame.0 as usize];
        let invocations = body.profile.counts.invocation_count.get();
        let decision = Decision {
            kind,
            path: body.path.clone(),
            function: body.function.tree.clone(),
            operation: place.operation,
            callee: callee.and_then(Callee::name),
            call_count: count,
            invocation_count: count.map(|_| invocations),
            site_count: SiteKind::of(body.function.tree.node(place.operation))
                .map(|(_, slot)| body.profile.counts.calls[slot.index()].count()),
            is_per_caller: body.profile.counts.privacy.is_some(),
            caller_frequency: body.frequency,
            frequency: count.map_or(CallFrequency::UNKNOWN, |count| {
                body.frequency.at_site(count, invocations)
            }),
            size: None,
            reason: if count == Some(0) {
                Reason::NeverCalled
            } else {
                Reason::Unreachable
            },
            detail: (if count == Some(0) {
                "call count 0"
            } else {
                "folded away"
            })
            .to_owned(),
            flag: None,
        };
        let order = [
            &body.order[..],
            &[place.operation.0, self.decisions.len() as u32],
        ]
        .concat();
        self.asm.graph.cost.add_bytes(decision.bytes());
        self.visited.insert(place);
        self.decisions.push((order, decision));
        self.decisions.len() - 1
    }

    fn open(&mut self, node: Node) {
        let node = self.asm.spell_out_spread(node).unwrap_or(node);
        let Some(parameters) = self.asm.graph[node].op.call_parameters() else {
            return;
        };
        let Site {
            place,
            kind,
            slot,
            is_forwarded,
        } = self.asm.graph.tables[parameters.site];
        let seen =
            slot.map(|slot| SiteProfile::new(self.bodies[place.frame.0 as usize].profile, slot));
        let targets = self
            .asm
            .targets(self.asm.graph[node].operand(), seen, is_forwarded);
        let (call, mut candidates) = (self.calls.len(), Vec::new());
        for &Target { callee, count } in &targets.list {
            let decision = self.record(place, kind, Some(callee), count);
            let candidate = Candidate {
                call,
                decision,
                frame: place.frame,
                callee,
            };
            candidates.extend((count != Some(0)).then_some((count, candidate)));
        }
        match targets.coverage {
            Coverage::Partial(others) if !is_forwarded => {
                let decision = self.record(place, kind, None, Some(others));
                self.decisions[decision]
                    .1
                    .settle(Reason::Megamorphic, "more than 4 targets", None);
            }
            Coverage::AllSeen if targets.list.is_empty() => {
                _ = self.record(place, kind, None, Some(0))
            }
            _ => {}
        }
        self.calls.push(OpenCall {
            node,
            slot,
            remaining: targets.list,
            coverage: targets.coverage,
        });
        // The hottest target is tested first.
        candidates.sort_by_key(|&(count, _)| Reverse(count));
        candidates
            .into_iter()
            .for_each(|(_, candidate)| self.screen(candidate));
    }

    /// None if the call has been folded away. Failures are looked up at the origin.
    fn live_node(&mut self, call: usize) -> Option<Node> {
        let node = self.calls[call].node;
        self.asm.graph.origin = self.asm.graph[node].origin;
        (!self.asm.graph[node].is_dead()).then_some(node)
    }

    fn screen(&mut self, candidate: Candidate) {
        let Some(node) = self.live_node(candidate.call) else {
            return;
        };
        let Some(function) = candidate.callee.function() else {
            return self.replace_native(candidate, node);
        };
        function.link(self.asm.vm);
        let feedback = self.profile_of(candidate, function).types;
        let size = match self.asm.speculation {
            Speculation::Full => *self
                .sizes
                .entry((function, feedback))
                .or_insert_with(|| size_that_ran(&function, &feedback)),
            Speculation::OnWhatRan | Speculation::None => function.tree.size,
        };
        let circumstances = Circumstances {
            obstacle: self.obstacle(node, function),
            copies: self.copies(candidate),
        };
        let (order, decision) = &mut self.decisions[candidate.decision];
        decision.size = Some(size);
        match self.policy.screen(decision, &circumstances) {
            Screening::Refused => {}
            Screening::AtOnce => self.at_once.push_back(candidate),
            Screening::Queued => {
                _ = self
                    .queue
                    .insert(self.policy.rank(decision, order.clone()), candidate)
            }
        }
    }

    fn profile_of(&self, candidate: Candidate, function: Managed<FunctionData>) -> Profile {
        let (caller, slot) = (
            self.bodies[candidate.frame.0 as usize].profile,
            self.calls[candidate.call].slot,
        );
        slot.map_or_else(
            || Profile::shared(&function),
            |slot| caller.of_callee(slot.index(), function),
        )
    }

    fn obstacle(&self, node: Node, function: Managed<FunctionData>) -> Option<&'static str> {
        let (tree, op) = (&function.tree, self.asm.graph[node].op);
        let is_construct = matches!(op, Op::JSConstruct(_));
        [
            (
                op.call_parameters()?.form == CallForm::Spread,
                "spread arguments",
            ),
            (
                tree.flavor != Flavor::Plain,
                "a generator or an async function",
            ),
            (function.is_never_optimized.get(), "%NeverOptimizeFunction"),
            (
                is_construct && !tree.is_constructor(),
                "new of something that is no constructor",
            ),
            (
                !is_construct && tree.is_class_constructor(),
                "a class without new",
            ),
            (
                is_construct && self.asm.failures() >= MAX_TARGET_FAILURES,
                "a new.target that keeps changing",
            ),
        ]
        .into_iter()
        .find_map(|(applies, construct)| applies.then_some(construct))
    }

    /// Two closures of one literal, such as the classes that one factory makes, are different
    /// functions.
    fn copies(&self, candidate: Candidate) -> u32 {
        let body = |frame: FrameId| &self.bodies[frame.0 as usize];
        let is_copy = |body: &&Body| match (body.callee, candidate.callee) {
            (Callee::Exactly(outer), Callee::Exactly(inner)) => outer == inner,
            (_, callee) => callee.function() == Some(body.function),
        };
        std::iter::successors(Some(body(candidate.frame)), |inner| inner.caller.map(body))
            .filter(is_copy)
            .count() as u32
    }

    fn replace_native(&mut self, candidate: Candidate, node: Node) {
        let test = self.test_for(candidate);
        let expansion = candidate
            .callee
            .as_value()
            .and_then(|native| self.asm.recognize(native, node, test));
        let decision = &mut self.decisions[candidate.decision].1;
        let Some(expansion) = expansion else {
            return decision.settle(Reason::Native, "not written in JavaScript", None);
        };
        decision.settle(Reason::Builtin, "replaced by graph nodes", None);
        self.replace(candidate, |asm, call| asm.build_builtin(expansion, call));
    }

    fn try_to_inline(&mut self, candidate: Candidate) {
        let is_live = self.live_node(candidate.call).is_some();
        let (order, decision) = &mut self.decisions[candidate.decision];
        let Some(function) = candidate.callee.function().filter(|_| is_live) else {
            return decision.settle(Reason::Unreachable, "folded away", None);
        };
        let callee_cost = cost::of_tree(&function.tree);
        let cost_limit = self.asm.graph.cost.inlining_limit();
        if self.asm.graph.cost.spent() + callee_cost > cost_limit {
            return decision.settle(
                Reason::OverBudget,
                format!("the compilation would cost over {cost_limit}"),
                None,
            );
        }
        if !self.policy.admit(decision) {
            return;
        }
        self.asm.graph.cost.add(callee_cost);
        let (frequency, order) = (decision.frequency, order.clone());
        let path = [
            &decision.path[..],
            std::slice::from_ref(&function.tree.display_name),
        ]
        .concat();
        let (profile, caller) = (self.profile_of(candidate, function), Some(candidate.frame));
        self.bodies.push(Body {
            callee: candidate.callee,
            function,
            profile,
            frequency,
            caller,
            path,
            order,
        });
        self.replace(candidate, |asm, call| {
            asm.build_callee(call, function, profile, frequency)
        });
    }

    /// How the code is to tell this target from the others that its site still has.
    fn test_for(&self, candidate: Candidate) -> Test {
        let call = &self.calls[candidate.call];
        let others = || {
            call.remaining
                .iter()
                .filter(|target| target.callee != candidate.callee)
        };
        let is_last = others().next().is_none();
        let own_count = self.decisions[candidate.decision].1.call_count.unwrap_or(0);
        let other_count = others()
            .filter_map(|target| target.count)
            .fold(0, u32::saturating_add);
        match call.coverage {
            Coverage::Certain if is_last => Test::Needless,
            Coverage::AllSeen if is_last && self.asm.failures() < MAX_TARGET_FAILURES => {
                Test::Guard
            }
            Coverage::Certain | Coverage::AllSeen if other_count < own_count / 32 => {
                Test::Branch(Bias::Toward(true))
            }
            _ => Test::Branch(Bias::Even),
        }
    }

    fn replace(
        &mut self,
        candidate: Candidate,
        build: impl FnOnce(&mut Assembler<'_>, &Replaced) -> Outcome,
    ) {
        let test = self.test_for(candidate);
        let call = &mut self.calls[candidate.call];
        call.remaining
            .retain(|target| target.callee != candidate.callee);
        call.node = self
            .asm
            .splice(call.node, candidate.callee, test, build)
            .unwrap_or(Node::DEAD);
    }

    /// A constructor that stays a call is still given its receiver here, so that no Rust runs in
    /// between.
    fn allocate_receiver(&mut self, call: usize) -> Option<Node> {
        let node = self
            .live_node(call)
            .filter(|&node| matches!(self.asm.graph[node].op, Op::JSConstruct(_)))?;
        let (&[Target { callee, count }], coverage) =
            (&self.calls[call].remaining[..], self.calls[call].coverage)
        else {
            return None;
        };
        let function = callee
            .function()
            .filter(|&function| self.obstacle(node, function).is_none())?;
        let test = match coverage {
            Coverage::Certain if count != Some(0) => Test::Needless,
            Coverage::AllSeen => Test::Guard,
            Coverage::Certain | Coverage::Partial(_) => return None,
        };
        self.asm.splice(node, callee, test, |asm, call| {
            let values = [
                &call.values[..],
                &[asm.new_receiver(&function.tree, call.values[1])],
            ]
            .concat();
            let mut outcome = Outcome::default();
            asm.reissue(
                call,
                CallParameters {
                    form: CallForm::WithReceiver,
                    ..call.parameters
                },
                &values,
                &mut outcome,
            );
            outcome
        })
    }

    fn finish(mut self) -> Result<Vec<Decision>, String> {
        (0..self.calls.len()).for_each(|call| _ = self.allocate_receiver(call));
        for frame in (0..self.bodies.len() as u32).map(FrameId) {
            let Body {
                function, profile, ..
            } = self.bodies[frame.0 as usize];
            for (operation, node) in function.tree.iter() {
                if let Some((kind, slot)) = SiteKind::of(node) {
                    self.record_unbuilt(frame, operation, kind, SiteProfile::new(profile, slot));
                    self.asm.graph.cost.check()?;
                }
            }
        }
        self.decisions
            .sort_by(|(left, _), (right, _)| left.cmp(right));
        Ok(self
            .decisions
            .into_iter()
            .map(|(_, decision)| decision)
            .collect())
    }

    /// Sites come from the tree, so one that never became a node has a decision too.
    fn record_unbuilt(
        &mut self,
        frame: FrameId,
        operation: NodeId,
        kind: SiteKind,
        site: SiteProfile,
    ) {
        let place = Place { frame, operation };
        if self.visited.contains(&place) {
            return;
        }
        for Target { callee, count } in site.targets() {
            self.record(place, kind, Some(callee), count);
        }
        if !self.visited.contains(&place) {
            self.record(place, kind, None, Some(site.count));
        }
    }
}
