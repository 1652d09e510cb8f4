//! The heuristic: from a candidate's figures to its reason.
//!
//! It decides in two steps. [`Policy::screen`] tries the reasons that depend on the candidate
//! alone, as soon as that is found. [`Policy::admit`] tries the budgets, when the candidate's turn
//! comes. There are two budgets: one for the candidates that compete in the queue, and a larger one
//! for all together, since small callees add up too.
//!
//! It knows nothing of graphs or of the heap. Each reason comes with the figure that decided, and
//! each refusal with the flag that would change it, if there is one.

use super::rank::Rank;
use super::{Advice, Decision, InlineOptions, InlinePolicy, Reason, SitePattern};

/// What turns a frequency into a number of calls, and how many calls pay for inlining.
#[derive(Clone, Copy)]
pub struct RootHeat {
    /// How often the function that is being compiled has run.
    pub runs: f32,
    /// A callee that is not small needs so many calls for each unit of its size.
    pub calls_per_size: f32,
}

impl RootHeat {
    pub fn calls(self, frequency: f32) -> f32 {
        (frequency * self.runs).round()
    }

    pub fn calls_to_pay(self, size: u32) -> f32 {
        self.calls_per_size * size as f32
    }
}

/// The options, and how much of their budgets one compilation has spent.
pub(super) struct Policy<'a> {
    options: &'a InlineOptions,
    heat: Option<RootHeat>,
    /// The sizes of the inlined callees that came from the queue.
    spent: u32,
    /// The sizes of all inlined callees.
    spent_in_all: u32,
    inlined_count: u32,
}

/// What the policy must know of a callee, beside what its decision records.
pub(super) struct CalleeFacts {
    /// Why the inliner could not inline it, even if it were asked to.
    pub obstacle: Option<&'static str>,
    /// How often the callee is on the inline path already.
    pub copies: u32,
    /// How often a call makes use of its constant arguments: 1, or the turns of the callee's loops.
    pub uses_per_call: f32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Screening {
    Refused,
    /// It is forced or small, and does not compete.
    Immediate,
    /// It competes for the budget, by its [`Rank`] within this priority.
    Queued(i32),
}

impl Policy<'_> {
    pub fn new(options: &InlineOptions, heat: Option<RootHeat>) -> Policy<'_> {
        Policy {
            options,
            heat,
            spent: 0,
            spent_in_all: 0,
            inlined_count: 0,
        }
    }

    /// Gives `site` the first reason that applies, of those that do not depend on a budget.
    pub fn screen(&self, site: &mut Decision, facts: &CalleeFacts) -> Screening {
        let budget_left = self.options.budget.saturating_sub(self.spent);
        let advisor = self.options.advisor.as_ref();
        let advice = advisor.map_or(Advice::NONE, |advisor| advisor.0(site, budget_left));
        self.find_reason(site, facts, advice);
        match (site.reason, advice) {
            (Reason::Forced | Reason::Small, _) => Screening::Immediate,
            (Reason::Hot | Reason::SpareBudget, Advice::Priority(priority)) => {
                Screening::Queued(priority)
            }
            _ => Screening::Refused,
        }
    }

    fn find_reason(&self, site: &mut Decision, facts: &CalleeFacts, advice: Advice) {
        let options = self.options;
        let size = size_of_callee(site);
        let depth = site.path.len() as u32;

        if options.policy == InlinePolicy::None {
            site.refuse(Reason::Disabled, "the policy is none", "--inline-policy");
        } else if advice == Advice::Deny {
            site.settle(Reason::Denied, "on request");
        } else if is_listed(site, &options.denied) {
            site.refuse(Reason::Denied, "on request", "--deny-inline");
        } else if let Some(obstacle) = facts.obstacle {
            site.settle(Reason::Unsupported, obstacle);
        } else if facts.copies > options.max_recursion {
            let detail = format!("copies {} > {}", facts.copies, options.max_recursion);
            site.refuse(Reason::Recursive, detail, "--max-recursive-inlines");
        } else if depth > options.max_depth {
            let detail = format!("depth {depth} > {}", options.max_depth);
            site.refuse(Reason::TooDeep, detail, "--max-inline-depth");
        } else if advice == Advice::Force || is_listed(site, &options.forced) {
            site.settle(Reason::Forced, "on request");
        } else if size > options.max_size {
            let detail = format!("size {size} > {}", options.max_size);
            site.refuse(Reason::TooLarge, detail, "--max-inline-size");
        } else if options.policy == InlinePolicy::Frequency
            && let Some(frequency) = site.frequency.value()
            && frequency < options.min_frequency
        {
            let detail = format!("frequency {frequency} < {}", options.min_frequency);
            site.refuse(Reason::TooCold, detail, "--min-inline-frequency");
        } else if size <= options.small_size {
            let detail = format!("size {size} <= {}", options.small_size);
            site.settle(Reason::Small, detail);
        } else if options.policy == InlinePolicy::Frequency
            && let Some((heat, frequency)) = self.heat.zip(site.frequency.value())
            && heat.calls(frequency) * facts.uses_per_call < heat.calls_to_pay(size)
        {
            let calls = heat.calls(frequency);
            let detail = format!(
                "{calls} calls so far < {} for size {size}",
                heat.calls_to_pay(size)
            );
            site.refuse(Reason::TooCold, detail, "--force-inline");
        } else if site.frequency.value().is_some() {
            // The last two get their detail from `admit`.
            site.settle(Reason::Hot, "");
        } else {
            site.settle(Reason::SpareBudget, "");
        }
    }

    /// Spends the budgets on a site that has passed the screening. If it does not fit, refuses it
    /// and returns false.
    pub fn admit(&mut self, site: &mut Decision) -> bool {
        let options = self.options;
        let size = size_of_callee(site);
        let is_queued = matches!(site.reason, Reason::Hot | Reason::SpareBudget);
        let spent = self.spent.saturating_add(size);
        let spent_in_all = self.spent_in_all.saturating_add(size);

        if let Some(most) = options.max_inlines
            && self.inlined_count >= most
        {
            let detail = format!("{most} inlined already");
            site.refuse(Reason::OverBudget, detail, "--max-inlines");
            return false;
        }
        if is_queued && spent > options.budget {
            let detail = format!("spent {} + size {size} > {}", self.spent, options.budget);
            site.refuse(Reason::OverBudget, detail, "--inline-budget");
            return false;
        }
        let limit = options.absolute_budget();
        if site.reason != Reason::Forced && spent_in_all > limit {
            let detail = format!("spent in all {} + size {size} > {limit}", self.spent_in_all);
            site.refuse(Reason::OverBudget, detail, "--inline-budget");
            return false;
        }

        if is_queued {
            site.detail = format!("spent {} + size {size} <= {}", self.spent, options.budget);
            self.spent = spent;
        }
        self.spent_in_all = spent_in_all;
        self.inlined_count += 1;
        true
    }

    /// The place in the queue of a site with this position in the inline tree.
    pub fn rank(&self, site: &Decision, position: Vec<u32>) -> Rank {
        let size = size_of_callee(site);
        Rank::new(self.options.policy, site.frequency, size, position)
    }
}

fn size_of_callee(site: &Decision) -> u32 {
    site.size.unwrap_or(1)
}

fn is_listed(site: &Decision, patterns: &[SitePattern]) -> bool {
    patterns.iter().any(|pattern| pattern.matches(site))
}
