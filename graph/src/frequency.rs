//! How often a call site runs for each run of the function that is being compiled.
//!
//! The compiled function has frequency 1. A site's frequency is that of the body that contains it,
//! times the site's call count over that body's invocation count. An inlined body has the frequency
//! of its call, so frequencies multiply along the inline path:
//!
//! ```text
//! f ran 20 times, and called g 200 times      1 * 200 / 20 = 10
//! g ran 200 times, and called h 600 times     10 * 600 / 200 = 30, once g is inlined into f
//! ```
//!
//! Nothing counts the calls of an accessor. Their frequency is unknown, and so is that of every
//! site below them. Unknown is not 0: such a call may well be hot.

use std::fmt;
use std::hash::{Hash, Hasher};

/// Unknown, or a finite value of 0 or more. It is an `f32`, with NaN for unknown, because that fits
/// beside a call's arity in an operator, and is precise enough.
#[derive(Clone, Copy)]
pub struct CallFrequency(f32);

const _: () = assert!(size_of::<CallFrequency>() == 4);

impl CallFrequency {
    pub const UNKNOWN: CallFrequency = CallFrequency(f32::NAN);
    /// The invocation frequency of the function that is being compiled.
    pub const ONCE: CallFrequency = CallFrequency(1.0);

    /// The frequency of a site in a function that is invoked with this frequency.
    pub fn at_site(self, call_count: u32, invocation_count: u32) -> CallFrequency {
        let Some(invocations) = self.value() else {
            return CallFrequency::UNKNOWN;
        };
        if call_count == 0 || invocation_count == 0 {
            return CallFrequency(0.0);
        }
        let calls_per_invocation = (f64::from(call_count) / f64::from(invocation_count)) as f32;
        CallFrequency((calls_per_invocation * invocations).min(f32::MAX))
    }

    /// None if it is unknown.
    pub fn value(self) -> Option<f32> {
        (!self.0.is_nan()).then_some(self.0)
    }
}

impl Default for CallFrequency {
    fn default() -> CallFrequency {
        CallFrequency::UNKNOWN
    }
}

/// Compares the bits, so that unknown equals itself and operators can be hashed.
impl PartialEq for CallFrequency {
    fn eq(&self, other: &CallFrequency) -> bool {
        self.0.to_bits() == other.0.to_bits()
    }
}

impl Eq for CallFrequency {}

impl Hash for CallFrequency {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.to_bits().hash(state);
    }
}

impl fmt::Display for CallFrequency {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.value() {
            Some(value) => value.fmt(f),
            None => f.write_str("unknown"),
        }
    }
}

impl fmt::Debug for CallFrequency {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

#[cfg(test)]
pub(crate) mod tests {
    use std::hash::BuildHasher;

    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    pub(crate) fn seeded() -> ProptestConfig {
        ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        }
    }

    /// Whatever a chain of inlined calls can give.
    pub(crate) fn any_frequency() -> impl Strategy<Value = CallFrequency> {
        let count = || prop_oneof![0..4u32, any::<u32>(), Just(u32::MAX)];
        let start = prop_oneof![1 => Just(CallFrequency::UNKNOWN), 5 => Just(CallFrequency::ONCE)];
        (start, prop::collection::vec((count(), count()), 0..8)).prop_map(|(start, sites)| {
            sites
                .into_iter()
                .fold(start, |outer, (calls, runs)| outer.at_site(calls, runs))
        })
    }

    #[test]
    fn takes_four_bytes() {
        assert_eq!(size_of::<CallFrequency>(), 4);
    }

    #[test]
    fn unknown_is_the_default_and_has_no_value() {
        assert_eq!(CallFrequency::default(), CallFrequency::UNKNOWN);
        assert_eq!(CallFrequency::UNKNOWN.value(), None);
        assert_eq!(CallFrequency::UNKNOWN.to_string(), "unknown");
        assert_eq!(CallFrequency::UNKNOWN.at_site(0, 0), CallFrequency::UNKNOWN);
        assert_eq!(CallFrequency::UNKNOWN.at_site(5, 1), CallFrequency::UNKNOWN);
    }

    #[test]
    fn a_zero_count_gives_zero_which_is_not_unknown() {
        for (calls, invocations) in [(0, 7), (7, 0), (0, 0)] {
            let frequency = CallFrequency::ONCE.at_site(calls, invocations);
            assert_eq!(frequency.value(), Some(0.0));
            assert_ne!(frequency, CallFrequency::UNKNOWN);
        }
    }

    #[test]
    fn frequencies_multiply() {
        let in_loops = CallFrequency::ONCE.at_site(200, 20).at_site(600, 200);
        assert_eq!(in_loops.to_string(), "30");
        let in_branches = CallFrequency::ONCE.at_site(20, 80).at_site(10, 20);
        assert_eq!(in_branches.to_string(), "0.125");
    }

    #[test]
    fn overflow_stops_at_the_largest_value() {
        let huge = (0..5).fold(CallFrequency::ONCE, |outer, _| outer.at_site(u32::MAX, 1));
        assert_eq!(huge.value(), Some(f32::MAX));
        assert_eq!(huge.at_site(0, 1).value(), Some(0.0));
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn a_known_frequency_stays_known_finite_and_not_negative(
            outer in any_frequency(),
            calls: u32,
            runs: u32,
        ) {
            let value = outer.at_site(calls, runs).value();
            prop_assert_eq!(value.is_some(), outer.value().is_some());
            prop_assert!(value.is_none_or(|value| value.is_finite() && value.is_sign_positive()));
        }

        #[test]
        fn equality_and_hash_follow_the_value(left in any_frequency(), right in any_frequency()) {
            let hash = |frequency| rustc_hash::FxBuildHasher.hash_one(frequency);
            prop_assert_eq!(left == right, left.value() == right.value());
            prop_assert_eq!(left == right, hash(left) == hash(right));
        }
    }
}
