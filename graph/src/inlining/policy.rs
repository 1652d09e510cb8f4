//! The heuristic: from a candidate's figures to its reason. It knows nothing of graphs or of the
//! heap.

use std::cmp::Ordering;

use super::{Decision, InlineOptions, InlinePolicy, Reason};
use crate::CallFrequency;

/// The budgets of one compilation, as they are spent.
pub(super) struct Policy<'a> {
    options: &'a InlineOptions,
    /// By the callees that came from the queue.
    spent: u32,
    spent_in_all: u32,
    inlined: u32,
}

/// What a decision does not record about its callee.
pub(super) struct Circumstances {
    /// The construct that cannot be inlined.
    pub obstacle: Option<&'static str>,
    /// How often the callee is on the inline path already.
    pub copies: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Screening {
    Refused,
    /// Forced or small: it does not compete.
    AtOnce,
    Queued,
}

impl Policy<'_> {
    pub fn new(options: &InlineOptions) -> Policy<'_> {
        Policy {
            options,
            spent: 0,
            spent_in_all: 0,
            inlined: 0,
        }
    }

    /// Applies the reasons that do not depend on a budget, in their order.
    pub fn screen(&self, site: &mut Decision, circumstances: &Circumstances) -> Screening {
        let options = self.options;
        let advice = options.advisor.as_ref().and_then(|advisor| advisor.0(site));
        let is_listed =
            |patterns: &[super::SitePattern]| patterns.iter().any(|pattern| pattern.matches(site));
        let (size, depth, copies) = (
            site.size.unwrap_or(1),
            site.path.len() as u32,
            circumstances.copies,
        );
        let frequency = site
            .frequency
            .value()
            .filter(|_| options.policy == InlinePolicy::Frequency);
        let (reason, detail, flag) = if options.policy == InlinePolicy::None {
            (
                Reason::Disabled,
                "the policy is none".to_owned(),
                Some("--inline-policy"),
            )
        } else if advice == Some(false) || is_listed(&options.denied) {
            (
                Reason::Denied,
                "on request".to_owned(),
                advice.is_none().then_some("--deny-inline"),
            )
        } else if let Some(obstacle) = circumstances.obstacle {
            (Reason::Unsupported, obstacle.to_owned(), None)
        } else if copies > options.max_recursion {
            (
                Reason::Recursive,
                format!("copies {copies} > {}", options.max_recursion),
                Some("--max-recursive-inlines"),
            )
        } else if depth > options.max_depth {
            (
                Reason::TooDeep,
                format!("depth {depth} > {}", options.max_depth),
                Some("--max-inline-depth"),
            )
        } else if advice == Some(true) || is_listed(&options.forced) {
            (Reason::Forced, "on request".to_owned(), None)
        } else if size > options.max_size {
            (
                Reason::TooLarge,
                format!("size {size} > {}", options.max_size),
                Some("--max-inline-size"),
            )
        } else if let Some(frequency) =
            frequency.filter(|&frequency| frequency < options.min_frequency)
        {
            let detail = format!("frequency {frequency} < {}", options.min_frequency);
            (Reason::TooCold, detail, Some("--min-inline-frequency"))
        } else if size <= options.small_size {
            (
                Reason::Small,
                format!("size {size} <= {}", options.small_size),
                None,
            )
        } else {
            (
                if site.frequency.value().is_some() {
                    Reason::Hot
                } else {
                    Reason::SpareBudget
                },
                String::new(),
                None,
            )
        };
        site.settle(reason, detail, flag);
        match reason {
            Reason::Forced | Reason::Small => Screening::AtOnce,
            Reason::Hot | Reason::SpareBudget => Screening::Queued,
            _ => Screening::Refused,
        }
    }

    /// Spends the budget on a site that has passed the screening, if it fits.
    pub fn admit(&mut self, site: &mut Decision) -> bool {
        let (options, size) = (self.options, site.size.unwrap_or(1));
        let is_queued = matches!(site.reason, Reason::Hot | Reason::SpareBudget);
        let (spent, spent_in_all) = (
            self.spent.saturating_add(size),
            self.spent_in_all.saturating_add(size),
        );
        let (detail, flag) = if let Some(most) =
            options.max_inlines.filter(|&most| self.inlined >= most)
        {
            (format!("{most} inlined already"), "--max-inlines")
        } else if is_queued && spent > options.budget {
            (
                format!("spent {} + size {size} > {}", self.spent, options.budget),
                "--inline-budget",
            )
        } else if site.reason != Reason::Forced && spent_in_all > options.absolute_budget() {
            let limit = options.absolute_budget();
            (
                format!("spent in all {} + size {size} > {limit}", self.spent_in_all),
                "--inline-budget",
            )
        } else {
            if is_queued {
                site.detail = format!("spent {} + size {size} <= {}", self.spent, options.budget);
                self.spent = spent;
            }
            (self.spent_in_all, self.inlined) = (spent_in_all, self.inlined + 1);
            return true;
        };
        site.settle(Reason::OverBudget, detail, Some(flag));
        false
    }

    pub fn rank(&self, site: &Decision, order: Vec<u32>) -> Rank {
        Rank::new(
            self.options.policy,
            site.frequency,
            site.size.unwrap_or(1),
            order,
        )
    }
}

/// A place in the queue. The least goes first.
#[derive(Clone, Debug)]
pub(super) struct Rank {
    /// Frequency per unit of size.
    benefit: Option<f64>,
    /// The operation and the target at each step of the inline path. No two candidates have the
    /// same.
    order: Vec<u32>,
}

impl Rank {
    fn new(policy: InlinePolicy, frequency: CallFrequency, size: u32, order: Vec<u32>) -> Rank {
        let frequency = if policy == InlinePolicy::Size {
            Some(1.0)
        } else {
            frequency.value()
        };
        Rank {
            benefit: frequency.map(|frequency| f64::from(frequency) / f64::from(size)),
            order,
        }
    }
}

impl Ord for Rank {
    fn cmp(&self, other: &Rank) -> Ordering {
        // No known benefit is negative.
        let benefit = |rank: &Rank| rank.benefit.unwrap_or(-1.0);
        benefit(other)
            .total_cmp(&benefit(self))
            .then_with(|| self.order.cmp(&other.order))
    }
}

impl PartialOrd for Rank {
    fn partial_cmp(&self, other: &Rank) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Rank {
    fn eq(&self, other: &Rank) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Rank {}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::frequency::tests::{any_frequency, seeded};

    fn rank(calls: u32, size: u32, order: &[u32]) -> Rank {
        Rank::new(
            InlinePolicy::Frequency,
            CallFrequency::ONCE.at_site(calls, 1),
            size,
            order.to_vec(),
        )
    }

    fn any_rank() -> impl Strategy<Value = Rank> {
        (
            any_frequency(),
            1..4u32,
            prop::collection::vec(0..3u32, 1..4),
        )
            .prop_map(|(frequency, size, order)| {
                Rank::new(InlinePolicy::Frequency, frequency, size, order)
            })
    }

    #[test]
    fn frequency_counts_per_unit_of_size() {
        assert!(rank(1, 2, &[9]) < rank(2, 20, &[0]));
        assert!(rank(3, 20, &[9]) < rank(2, 20, &[0]));
    }

    #[test]
    fn ties_go_by_the_inline_path() {
        assert!(rank(2, 4, &[1, 0]) < rank(1, 2, &[1, 1]));
        assert!(rank(1, 2, &[1, 0, 7, 0]) < rank(1, 2, &[2, 0]));
    }

    #[test]
    fn the_size_policy_ignores_frequencies() {
        let by_size = |frequency, size| Rank::new(InlinePolicy::Size, frequency, size, vec![0]);
        assert!(
            by_size(CallFrequency::UNKNOWN, 5) < by_size(CallFrequency::ONCE.at_site(1000, 1), 6)
        );
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn the_order_is_total(a in any_rank(), b in any_rank(), c in any_rank()) {
            prop_assert_eq!(a.cmp(&b), b.cmp(&a).reverse());
            prop_assert!(a != b || a.order == b.order);
            prop_assert!(!(a <= b && b <= c) || a <= c);
        }

        #[test]
        fn unknown_comes_after_every_known_frequency(a in any_rank(), b in any_rank()) {
            prop_assert!(a.benefit.is_none() || b.benefit.is_some() || a < b);
        }

        #[test]
        fn the_order_of_arrival_does_not_matter(ranks in prop::collection::vec(any_rank(), 0..12)) {
            let sorted = |mut ranks: Vec<Rank>| {
                ranks.sort();
                ranks.into_iter().map(|rank| (rank.benefit, rank.order)).collect::<Vec<_>>()
            };
            prop_assert_eq!(sorted(ranks.iter().rev().cloned().collect()), sorted(ranks));
        }
    }
}
