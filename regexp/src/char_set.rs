//! Sets of code points as sorted ranges, and the sets that the syntax names.

use std::ops::RangeInclusive;

pub(crate) const MAX_CODE_POINT: u32 = 0x10FFFF;

pub(crate) const DIGITS: &[(u32, u32)] = &[(0x30, 0x39)];
pub(crate) const WORD: &[(u32, u32)] = &[(0x30, 0x39), (0x41, 0x5A), (0x5F, 0x5F), (0x61, 0x7A)];
pub(crate) const LINE_TERMINATORS: &[(u32, u32)] = &[(0x0A, 0x0A), (0x0D, 0x0D), (0x2028, 0x2029)];
pub(crate) const WHITE_SPACE: &[(u32, u32)] = &[
    (0x09, 0x0D),
    (0x20, 0x20),
    (0xA0, 0xA0),
    (0x1680, 0x1680),
    (0x2000, 0x200A),
    (0x2028, 0x2029),
    (0x202F, 0x202F),
    (0x205F, 0x205F),
    (0x3000, 0x3000),
    (0xFEFF, 0xFEFF),
];

/// Inclusive ranges in ascending order, which neither overlap nor touch.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct CharSet(Vec<(u32, u32)>);

impl CharSet {
    pub fn new(ranges: impl Into<Vec<(u32, u32)>>) -> CharSet {
        let mut ranges = ranges.into();
        ranges.sort();
        ranges.dedup_by(|next, kept| {
            let joins = next.0 <= kept.1 + 1;
            if joins {
                kept.1 = kept.1.max(next.1);
            }
            joins
        });
        CharSet(ranges)
    }

    pub fn single(code: u32) -> CharSet {
        CharSet(vec![(code, code)])
    }

    pub fn line_terminators() -> CharSet {
        CharSet::new(LINE_TERMINATORS)
    }

    /// With `folded`, it has the two characters that fold to ASCII letters too.
    pub fn word_characters(folded: bool) -> CharSet {
        let folding: &[_] = if folded {
            &[(0x17F, 0x17F), (0x212A, 0x212A)]
        } else {
            &[]
        };
        CharSet::new([WORD, folding].concat())
    }

    pub fn ranges(&self) -> &[(u32, u32)] {
        &self.0
    }

    /// The only member, if there is exactly one.
    pub fn as_single(&self) -> Option<u32> {
        match self.0[..] {
            [(first, last)] if first == last => Some(first),
            _ => None,
        }
    }

    pub fn contains(&self, code: u32) -> bool {
        self.overlaps(code..=code)
    }

    pub fn overlaps(&self, range: RangeInclusive<u32>) -> bool {
        let index = self.0.partition_point(|&(_, last)| last < *range.start());
        self.0
            .get(index)
            .is_some_and(|(first, _)| first <= range.end())
    }

    pub fn complement(&self) -> CharSet {
        let mut gaps = Vec::with_capacity(self.0.len() + 1);
        let mut next = 0;
        for &(first, last) in &self.0 {
            if next < first {
                gaps.push((next, first - 1));
            }
            next = last + 1;
        }
        if next <= MAX_CODE_POINT {
            gaps.push((next, MAX_CODE_POINT));
        }
        CharSet(gaps)
    }

    pub fn union(&self, other: &CharSet) -> CharSet {
        CharSet::new([self.ranges(), other.ranges()].concat())
    }

    pub fn difference(&self, other: &CharSet) -> CharSet {
        self.complement().union(other).complement()
    }

    pub fn intersection(&self, other: &CharSet) -> CharSet {
        self.difference(&other.complement())
    }
}

impl FromIterator<RangeInclusive<u32>> for CharSet {
    fn from_iter<I: IntoIterator<Item = RangeInclusive<u32>>>(ranges: I) -> CharSet {
        CharSet::new(
            ranges
                .into_iter()
                .map(RangeInclusive::into_inner)
                .collect::<Vec<_>>(),
        )
    }
}
