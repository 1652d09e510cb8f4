//! What may come next in the input, told apart as far as a small table can.

use std::array;
use std::ops::{BitAnd, BitOr, Sub};

use crate::char_set::{CharSet, MAX_CODE_POINT};

/// A set of *slots*. Each Latin-1 character has the slot of its code, all other units share one, and
/// the end of the input has one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Slots([u64; Slots::COUNT.div_ceil(64)]);

impl Slots {
    pub const WIDE: usize = 256;
    pub const END_OF_INPUT: usize = 257;
    pub const COUNT: usize = 258;

    pub const NONE: Slots = Slots([0; _]);
    pub const LATIN1: Slots = Slots([u64::MAX, u64::MAX, u64::MAX, u64::MAX, 0]);
    pub const ALL: Slots = Slots([u64::MAX, u64::MAX, u64::MAX, u64::MAX, 0b11]);

    #[inline]
    pub fn one(slot: usize) -> Slots {
        let mut slots = Slots::NONE;
        slots.0[slot / 64] = 1 << (slot % 64);
        slots
    }

    #[inline]
    pub fn of_unit(unit: u16) -> Slots {
        Slots::one(usize::from(unit).min(Slots::WIDE))
    }

    /// The slots in which the set has a member.
    pub fn of(set: &CharSet) -> Slots {
        let mut slots = if set.overlaps(0x100..=MAX_CODE_POINT) {
            Slots::one(Slots::WIDE)
        } else {
            Slots::NONE
        };
        for &(first, last) in set.ranges().iter().take_while(|range| range.0 <= 0xFF) {
            let last = last.min(0xFF);
            for word in first / 64..=last / 64 {
                let from_first = u64::MAX << first.saturating_sub(word * 64);
                let up_to_last = u64::MAX >> (word * 64 + 63).saturating_sub(last);
                slots.0[word as usize] |= from_first & up_to_last;
            }
        }
        slots
    }

    #[inline]
    pub fn contains(self, slot: usize) -> bool {
        self.0[slot / 64] >> (slot % 64) & 1 != 0
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self == Slots::NONE
    }

    #[inline]
    pub fn is_within(self, other: Slots) -> bool {
        (self - other).is_empty()
    }

    /// The only member, if there is exactly one.
    pub fn as_single(self) -> Option<usize> {
        let mut members = self.iter();
        let first = members.next()?;
        members.next().is_none().then_some(first)
    }

    /// In ascending order.
    #[inline]
    pub fn iter(mut self) -> impl Iterator<Item = usize> {
        let mut word = 0;
        std::iter::from_fn(move || {
            while *self.0.get(word)? == 0 {
                word += 1;
            }
            let bit = self.0[word].trailing_zeros() as usize;
            self.0[word] &= self.0[word] - 1;
            Some(word * 64 + bit)
        })
    }

    /// Sets `bits` in the byte of each member.
    #[inline]
    pub fn mark(self, table: &mut [u8; Slots::COUNT], bits: u8) {
        for (bytes, word) in table.chunks_mut(64).zip(self.0) {
            match word {
                0 => {}
                u64::MAX => bytes.iter_mut().for_each(|byte| *byte |= bits),
                mut rest => {
                    while rest != 0 {
                        bytes[rest.trailing_zeros() as usize] |= bits;
                        rest &= rest - 1;
                    }
                }
            }
        }
    }
}

impl BitOr for Slots {
    type Output = Slots;

    #[inline]
    fn bitor(self, other: Slots) -> Slots {
        Slots(array::from_fn(|word| self.0[word] | other.0[word]))
    }
}

impl BitAnd for Slots {
    type Output = Slots;

    #[inline]
    fn bitand(self, other: Slots) -> Slots {
        Slots(array::from_fn(|word| self.0[word] & other.0[word]))
    }
}

impl Sub for Slots {
    type Output = Slots;

    #[inline]
    fn sub(self, other: Slots) -> Slots {
        Slots(array::from_fn(|word| self.0[word] & !other.0[word]))
    }
}
