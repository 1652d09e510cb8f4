//! The two encodings of the text that is searched, and reading code points from them.

use std::ops::RangeInclusive;

pub(crate) const SURROGATES: RangeInclusive<u32> = 0xD800..=0xDFFF;

/// A Latin-1 or UTF-16 code unit.
pub trait Unit: Copy + Eq + From<u8> + Into<u32> + Into<u16> {
    /// The text as bytes, if this is the Latin-1 unit.
    fn as_latin1(text: &[Self]) -> Option<&[u8]>;

    #[inline(always)]
    fn code(self) -> u32 {
        self.into()
    }
}

impl Unit for u8 {
    #[inline(always)]
    fn as_latin1(text: &[u8]) -> Option<&[u8]> {
        Some(text)
    }
}

impl Unit for u16 {
    #[inline(always)]
    fn as_latin1(_: &[u16]) -> Option<&[u8]> {
        None
    }
}

/// The code point of the surrogate pair that starts at `index`, if one does.
#[inline(always)]
fn pair_at<U: Unit>(text: &[U], index: usize) -> Option<u32> {
    let lead = text.get(index)?.code().wrapping_sub(0xD800);
    if lead >= 0x400 {
        return None;
    }
    let trail = text.get(index + 1)?.code().wrapping_sub(0xDC00);
    (trail < 0x400).then(|| 0x10000 + (lead << 10) + trail)
}

/// The code point that starts at `index`, which may be a lone surrogate, and the index after it.
#[inline(always)]
pub fn code_point_at<U: Unit>(text: &[U], index: usize) -> Option<(u32, usize)> {
    step(text, index, false, true)
}

/// The character next to `position` in the given direction, and the position beyond it.
#[inline(always)]
pub(crate) fn step<U: Unit>(
    text: &[U],
    position: usize,
    backward: bool,
    unicode: bool,
) -> Option<(u32, usize)> {
    if backward {
        if unicode && let Some(pair) = pair_at(text, position.wrapping_sub(2)) {
            return Some((pair, position - 2));
        }
        Some((text.get(position.wrapping_sub(1))?.code(), position - 1))
    } else {
        if unicode && let Some(pair) = pair_at(text, position) {
            return Some((pair, position + 2));
        }
        Some((text.get(position)?.code(), position + 1))
    }
}

/// Whether `position` lies between the halves of a surrogate pair.
#[inline(always)]
pub(crate) fn splits_pair<U: Unit>(text: &[U], position: usize) -> bool {
    pair_at(text, position.wrapping_sub(1)).is_some()
}

/// The first place that has `first`, and `last` at `distance` from it.
#[inline]
pub fn find_ends<U: Copy + Eq>(units: &[U], first: U, last: U, distance: usize) -> Option<usize> {
    const CHUNK: usize = 16;

    let (firsts, lasts) = (units, units.get(distance..)?);
    let is_place = |(&a, &b): (&U, &U)| (a == first) & (b == last);
    // A test of a whole chunk, without an early exit, becomes vector instructions.
    let chunks = firsts
        .as_chunks::<CHUNK>()
        .0
        .iter()
        .zip(lasts.as_chunks::<CHUNK>().0);
    let misses = chunks.take_while(|(a, b)| {
        !a.iter()
            .zip(*b)
            .fold(false, |found, pair| found | is_place(pair))
    });
    let skipped = CHUNK * misses.count();
    Some(
        skipped
            + firsts[skipped..]
                .iter()
                .zip(&lasts[skipped..])
                .position(is_place)?,
    )
}
