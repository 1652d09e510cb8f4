//! The two encodings of the text that is searched, and reading code points from them.

use std::ops::RangeInclusive;

use crate::string::Chars;

pub(super) const SURROGATES: RangeInclusive<u32> = 0xD800..=0xDFFF;

/// A Latin-1 or UTF-16 code unit.
pub trait Unit: Copy + Eq + Into<u32> + Into<u16> {
    fn chars(text: &[Self]) -> Chars<'_>;

    #[inline(always)]
    fn code(self) -> u32 {
        self.into()
    }
}

impl Unit for u8 {
    #[inline(always)]
    fn chars(text: &[u8]) -> Chars<'_> {
        Chars::Latin1(text)
    }
}

impl Unit for u16 {
    #[inline(always)]
    fn chars(text: &[u16]) -> Chars<'_> {
        Chars::Wide(text)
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
pub(super) fn step<U: Unit>(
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
pub(super) fn splits_pair<U: Unit>(text: &[U], position: usize) -> bool {
    pair_at(text, position.wrapping_sub(1)).is_some()
}
