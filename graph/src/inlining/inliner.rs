//! The inliner's main loop: it finds the targets of each call, and has the policy decide on them.
//!
//! A *candidate* is one target of one call. Each goes through these steps:
//!
//! 1. *Discovery.* The builder lists the calls that it has made. Each target of a new call gets a
//!    [`Decision`], which says "unreachable" or "never-called" until a later step settles it.
//! 2. *Screening.* A built-in is replaced on the spot, if it can be. For any other callee the
//!    policy tries the reasons that need no budget. What passes waits: small and forced callees in
//!    the order of their arrival, and behind them the others, by frequency for each unit of size.
//! 3. *Admission.* The first that waits is inlined, if the budget allows. Its body is built with
//!    the real arguments, and the calls in it go to step 1 before the next candidate is taken. So a
//!    hot call deep in a callee can go before a lukewarm one in the root.
//!
//! ```text
//! function inc(x) { return x + 1; }
//! function f(n) { return inc(n); }
//!
//! before                                                 after
//!
//! n9 = JSCall[3, 1](<function inc>, undefined, n5)       n13 = CheckedToInt32(n5) @n7
//!                                                        n15 = CheckedInt32[Add](n13, 1i) @n7
//!                                                        n16 = Tag[Int32](n15)
//! n11 = Return(n9)                                       n11 = Return(n16)
//! ```
//!
//! Inlining one call may show that another is never reached, so a candidate's node is looked up
//! again at each step. No choice may depend on an address or on the order of a hash table: the same
//! run must give the same decisions.

use std::cmp::Reverse;
use std::collections::{BTreeMap, VecDeque};

use rustc_hash::FxHashMap;
use tiderace_frontend::tree;
use tiderace_runtime::feedback::{Callee, FeedbackVector, Profile};
use tiderace_runtime::function::FunctionData;
use tiderace_runtime::heap::Managed;
use tiderace_runtime::tiering::Tier;
use tiderace_runtime::tuning::building::{COLD_TARGETS_RATIO, MAX_QUICK_INLINE_SIZE};
use tiderace_runtime::tuning::speculation::MAX_TARGET_FAILURES;

use super::body::{Bodies, Body};
use super::decision::is_resumable;
use super::log::{DecisionId, DecisionLog};
use super::policy::{CalleeFacts, Policy, Screening};
use super::rank::Rank;
use super::size::size_that_ran;
use super::splice::{ReplacedCall, TargetCheck};
use super::target::{Coverage, SiteProfile, Target};
use super::{ColdSite, Decision, Reason};
use crate::build::{Assembler, Outcome, Speculation};
use crate::ir::{Bias, CallForm, FrameId, Node, Op};
use crate::{Request, cost};

/// Inlines into the graph of `root`, and returns the decisions as an inline tree in pre-order. It
/// fails if the compilation comes to cost too much.
pub(crate) fn inline(
    asm: &mut Assembler<'_>,
    request: &Request<'_>,
) -> Result<(Vec<Decision>, Vec<ColdSite>), String> {
    let mut inliner = Inliner {
        asm,
        policy: Policy::new(request.inlining, request.heat),
        bodies: Bodies::new(request.closure),
        too_cold: Vec::new(),
        calls: Vec::new(),
        immediate: VecDeque::new(),
        queue: BTreeMap::new(),
        log: DecisionLog::default(),
        sizes: FxHashMap::default(),
    };

    loop {
        inliner.discover_new_calls()?;
        let Some(candidate) = inliner.next_candidate() else {
            break;
        };
        inliner.try_to_inline(candidate);
    }

    let cold_sites = if request.counts_cold_calls {
        inliner.count_cold_calls()
    } else {
        Vec::new()
    };
    for call in 0..inliner.calls.len() {
        inliner.allocate_receiver(call);
    }
    // Nothing reports the decisions of the quick tier.
    if request.tier == Tier::Optimizing {
        inliner.record_unbuilt_sites(request.loop_header)?;
    }
    Ok((inliner.log.into_inline_tree(), cold_sites))
}

pub(super) struct Inliner<'a, 'vm> {
    pub asm: &'a mut Assembler<'vm>,
    policy: Policy<'a>,
    pub bodies: Bodies,
    pub calls: Vec<Call>,
    /// The candidates that were refused for their frequency.
    pub too_cold: Vec<Candidate>,
    /// The small and the forced candidates, which go first.
    immediate: VecDeque<Candidate>,
    /// The candidates that compete for the budget.
    queue: BTreeMap<Rank, Candidate>,
    pub log: DecisionLog,
    /// What `size_that_ran` has answered.
    sizes: FxHashMap<(Managed<FunctionData>, Managed<FeedbackVector>), u32>,
}

/// A call that the inliner has discovered.
pub(super) struct Call {
    /// The node that calls the remaining targets. It is dead if no such call is left.
    pub node: Node,
    /// The body that contains the call.
    pub frame: FrameId,
    pub slot: Option<tree::CallSlot>,
    /// The targets that have not been inlined.
    pub remaining: Vec<Target>,
    coverage: Coverage,
}

impl Call {
    /// Whether it has no targets but the remaining ones.
    pub fn is_complete(&self) -> bool {
        !matches!(self.coverage, Coverage::Partial { .. })
    }
}

/// One target of one call.
#[derive(Clone, Copy)]
pub(super) struct Candidate {
    /// An index into `Inliner::calls`.
    pub call: usize,
    pub callee: Callee,
    pub decision: DecisionId,
}

/// Discovery.
impl Inliner<'_, '_> {
    fn discover_new_calls(&mut self) -> Result<(), String> {
        self.asm.graph.cost.check()?;
        // Replacing `call`, `apply` or a bound function makes yet another call.
        while !self.asm.new_calls.is_empty() {
            for node in std::mem::take(&mut self.asm.new_calls) {
                self.discover(node);
                self.asm.graph.cost.check()?;
            }
        }
        Ok(())
    }

    fn discover(&mut self, node: Node) {
        if self.asm.graph[node].is_dead() {
            return;
        }
        let node = self.asm.expand_spread(node).unwrap_or(node);
        let call = self.asm.graph.call(node);
        let site = self.asm.graph.tables[call.parameters.site];
        let profile = &self.bodies[site.place.frame].profile;
        let feedback = site.slot.map(|slot| SiteProfile::new(profile, slot));
        let targets = match self.asm.tested_accessor(site) {
            Some(targets) => targets,
            None => self.asm.targets(call.target(), feedback, site.is_forwarded),
        };

        let mut candidates = Vec::new();
        for &Target { callee, count } in &targets.list {
            let decision = self.record(site.place, site.kind, Some(callee), count);
            self.name_after_property(decision, site);
            if count != Some(0) {
                candidates.push(Candidate {
                    call: self.calls.len(),
                    callee,
                    decision,
                });
            }
        }
        self.record_unlisted_targets(site, &targets);
        self.calls.push(Call {
            node,
            frame: site.place.frame,
            slot: site.slot,
            remaining: targets.list,
            coverage: targets.coverage,
        });

        // The code tests for the targets in the order in which they are inlined.
        candidates.sort_by_key(|candidate| Reverse(self.log[candidate.decision].call_count));
        for candidate in candidates {
            self.screen(candidate);
        }
    }

    /// The call's node, unless it has been replaced or cannot be reached. It also makes the call
    /// the current origin, so that `failures` answers for it.
    pub fn go_to_call(&mut self, call: usize) -> Option<Node> {
        let node = self.calls[call].node;
        self.asm.graph.origin = self.asm.graph[node].origin;
        (!self.asm.graph[node].is_dead()).then_some(node)
    }
}

/// Screening.
impl Inliner<'_, '_> {
    fn screen(&mut self, candidate: Candidate) {
        let Some(node) = self.go_to_call(candidate.call) else {
            return;
        };
        let Some(function) = candidate.callee.function() else {
            self.try_to_expand_builtin(candidate, node);
            return;
        };

        if self.asm.graph.tier == Tier::Quick && !is_cheaper_than_a_call(&function) {
            return;
        }
        function.link(self.asm.vm);
        self.log[candidate.decision].size = Some(self.size_of(candidate, function));
        let frame = self.calls[candidate.call].frame;
        let facts = CalleeFacts {
            obstacle: self.obstacle(node, function),
            copies: self.bodies.copies_on_path(frame, candidate.callee),
            uses_per_call: self.uses_per_call(node, &function),
        };

        let decision = &mut self.log[candidate.decision];
        match self.policy.screen(decision, &facts) {
            Screening::Refused if decision.reason == Reason::TooCold => {
                self.too_cold.push(candidate)
            }
            Screening::Refused => {}
            Screening::Immediate => self.immediate.push_back(candidate),
            Screening::Queued(priority) => {
                let position = self.log.position(candidate.decision).to_vec();
                let rank = self.policy.rank(&self.log[candidate.decision], position);
                let rank = rank.with_priority(priority);
                self.queue.insert(rank, candidate);
            }
        }
    }

    /// A constant number that is folded into a loop saves work on each turn, and not just once.
    fn uses_per_call(&self, call: Node, function: &FunctionData) -> f32 {
        let graph = &self.asm.graph;
        let is_number =
            |&argument: &Node| graph.as_constant(argument).is_some_and(|it| it.is_number());
        match function.flow_to_decide_by() {
            Some(flow) if graph.call(call).arguments().iter().any(is_number) => {
                flow.turns_per_entry(&function.tree).max(1.0)
            }
            _ => 1.0,
        }
    }

    /// What has never run has no size, but only if the builder makes an exit of it.
    fn size_of(&mut self, candidate: Candidate, function: Managed<FunctionData>) -> u32 {
        if self.asm.speculation != Speculation::Full {
            return function.tree.size;
        }
        let profile = self.profile_of(candidate, function);
        let live = self.sizes.entry((function, profile.types));
        let live = *live.or_insert_with(|| size_that_ran(&function, &profile.types));
        // What has run so far depends on the program's data, and a saved size does not.
        live.max(profile.saved_counts().map_or(0, |saved| saved.size))
    }

    /// The feedback that describes `function` when this site calls it.
    fn profile_of(&self, candidate: Candidate, function: Managed<FunctionData>) -> Profile {
        let call = &self.calls[candidate.call];
        let caller = &self.bodies[call.frame].profile;
        match call.slot {
            Some(slot) => caller.of_callee(slot.index(), function),
            None => Profile::shared(&function),
        }
    }

    /// Why this call of `function` cannot be inlined at all, in the words of the report.
    fn obstacle(&self, node: Node, function: Managed<FunctionData>) -> Option<&'static str> {
        let tree = &function.tree;
        let is_construct = matches!(self.asm.graph[node].op, Op::JSConstruct(_));
        if self.asm.graph.call(node).parameters.form == CallForm::Spread {
            Some("spread arguments")
        } else if is_resumable(tree) {
            Some("a generator or an async function")
        } else if function.is_never_optimized.get() {
            Some("%NeverOptimizeFunction")
        } else if is_construct && !tree.is_constructor() {
            Some("new of something that is no constructor")
        } else if !is_construct && tree.is_class_constructor() {
            Some("a class without new")
        } else if is_construct && self.asm.failures() >= MAX_TARGET_FAILURES {
            Some("a new.target that keeps changing")
        } else {
            None
        }
    }

    /// A built-in is a few nodes, so it does not ask the policy and spends no budget.
    fn try_to_expand_builtin(&mut self, candidate: Candidate, node: Node) {
        let check = self.target_check(candidate);
        let decision = &mut self.log[candidate.decision];
        if let Some(native) = candidate.callee.as_value()
            && let Some(expansion) = self.asm.recognize(native, node, check)
        {
            let (reason, detail) = expansion.explanation();
            decision.settle(reason, detail);
            self.replace(candidate, |asm, call| asm.build_builtin(expansion, call));
        } else {
            decision.settle(Reason::Native, "not written in JavaScript");
        }
    }
}

/// Admission.
impl Inliner<'_, '_> {
    fn next_candidate(&mut self) -> Option<Candidate> {
        if let Some(candidate) = self.immediate.pop_front() {
            return Some(candidate);
        }
        let (_, best) = self.queue.pop_first()?;
        Some(best)
    }

    fn try_to_inline(&mut self, candidate: Candidate) {
        let is_reachable = self.go_to_call(candidate.call).is_some();
        let decision = &mut self.log[candidate.decision];
        if !is_reachable {
            decision.settle(Reason::Unreachable, "folded away");
            return;
        }

        let function = candidate
            .callee
            .function()
            .expect("the screening settles every native callee");
        let callee_cost = cost::of_tree(&function.tree);
        let limit = self.asm.graph.cost.inlining_limit();
        if self.asm.graph.cost.spent() + callee_cost > limit {
            let detail = format!("the compilation would cost over {limit}");
            decision.settle(Reason::OverBudget, detail);
            return;
        }
        if !self.policy.admit(decision) {
            return;
        }
        self.asm.graph.cost.add(callee_cost);

        decision.inlined_frame = Some(self.bodies.next_frame());
        let frequency = decision.frequency;
        let mut path = decision.path.clone();
        path.extend(decision.callee.clone());
        let aliases = decision.aliases.clone();
        let profile = self.profile_of(candidate, function);
        self.bodies.push(Body {
            callee: candidate.callee,
            function,
            profile: profile.clone(),
            frequency,
            caller: Some(self.calls[candidate.call].frame),
            path,
            aliases,
            position: self.log.position(candidate.decision).to_vec(),
        });
        self.replace(candidate, |asm, call| {
            asm.build_callee(call, function, profile, frequency)
        });
    }

    /// Has `build` make the code for this target, and leaves a call for the others, if need be.
    fn replace(
        &mut self,
        candidate: Candidate,
        build: impl FnOnce(&mut Assembler<'_>, &ReplacedCall) -> Outcome,
    ) {
        let check = self.target_check(candidate);
        let call = &mut self.calls[candidate.call];
        call.remaining
            .retain(|target| target.callee != candidate.callee);
        let fallback = self.asm.splice(call.node, candidate.callee, check, build);
        call.node = fallback.unwrap_or(Node::DEAD);
    }

    /// How the code is to tell this target from the others that its call still has.
    fn target_check(&self, candidate: Candidate) -> TargetCheck {
        let call = &self.calls[candidate.call];
        let mut is_last = true;
        let mut other_calls: u32 = 0;
        for target in &call.remaining {
            if target.callee != candidate.callee {
                is_last = false;
                other_calls = other_calls.saturating_add(target.count.unwrap_or(0));
            }
        }
        let own_calls = self.log[candidate.decision].call_count.unwrap_or(0);
        let are_others_cold = other_calls < own_calls / COLD_TARGETS_RATIO;

        match call.coverage {
            Coverage::Certain if is_last => TargetCheck::None,
            Coverage::AllSeen if is_last && self.asm.failures() < MAX_TARGET_FAILURES => {
                TargetCheck::Guard
            }
            Coverage::Certain | Coverage::AllSeen if are_others_cold => {
                TargetCheck::Branch(Bias::Toward(true))
            }
            _ => TargetCheck::Branch(Bias::Even),
        }
    }

    /// If a `new` stays a call and has one target, allocates its receiver in the graph all the
    /// same. The constructor is then entered directly, without a detour through the runtime.
    fn allocate_receiver(&mut self, call: usize) {
        let Some(node) = self.go_to_call(call) else {
            return;
        };
        if !matches!(self.asm.graph[node].op, Op::JSConstruct(_)) {
            return;
        }
        let [only] = self.calls[call].remaining[..] else {
            return;
        };
        let Some(function) = only.callee.function() else {
            return;
        };
        if self.obstacle(node, function).is_some() {
            return;
        }

        let check = match self.calls[call].coverage {
            Coverage::Certain if only.count != Some(0) => TargetCheck::None,
            Coverage::AllSeen => TargetCheck::Guard,
            Coverage::Certain | Coverage::Partial { .. } => return,
        };
        self.asm.splice(node, only.callee, check, |asm, call| {
            asm.construct_with_receiver(call, &function.tree)
        });
    }
}

/// Whether the quick tier may inline `function`. Without calls and loops it has no frequencies to
/// count, and if it has seen only one shape at each site, its callers need no profiles of their
/// own.
fn is_cheaper_than_a_call(function: &FunctionData) -> bool {
    let tree = &function.tree;
    let is_loop = |node: &tree::Node| matches!(node, tree::Node::Loop { .. });
    tree.size <= 2 * MAX_QUICK_INLINE_SIZE
        && tree.slots.calls == 0
        && function.is_linked()
        && !tree.nodes.iter().any(is_loop)
        && !function.linked().feedback.get().dispatches()
}
