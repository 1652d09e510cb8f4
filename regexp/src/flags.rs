//! The flags of a regular expression.

use std::fmt::{self, Write};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Flags(u8);

impl Flags {
    pub const HAS_INDICES: Flags = Flags(1 << 0);
    pub const GLOBAL: Flags = Flags(1 << 1);
    pub const IGNORE_CASE: Flags = Flags(1 << 2);
    pub const MULTILINE: Flags = Flags(1 << 3);
    pub const DOT_ALL: Flags = Flags(1 << 4);
    pub const UNICODE: Flags = Flags(1 << 5);
    pub const UNICODE_SETS: Flags = Flags(1 << 6);
    pub const STICKY: Flags = Flags(1 << 7);

    /// The letter of each bit, which is also the order of `RegExp.prototype.flags`.
    const LETTERS: [u8; 8] = *b"dgimsuvy";

    /// `None` for an unknown or repeated letter, and for `u` together with `v`.
    #[inline]
    pub fn parse(letters: impl IntoIterator<Item = u16>) -> Option<Flags> {
        let mut flags = Flags::default();
        for letter in letters {
            let flag = Flags(
                1 << Flags::LETTERS
                    .iter()
                    .position(|&known| u16::from(known) == letter)?,
            );
            if flags.has(flag) {
                return None;
            }
            flags = flags.with(flag, true);
        }
        (!(flags.has(Flags::UNICODE) && flags.has(Flags::UNICODE_SETS))).then_some(flags)
    }

    #[inline]
    pub fn has(self, flag: Flags) -> bool {
        self.0 & flag.0 != 0
    }

    #[inline]
    pub fn with(self, flag: Flags, enabled: bool) -> Flags {
        Flags(if enabled {
            self.0 | flag.0
        } else {
            self.0 & !flag.0
        })
    }

    /// The letter of a single flag.
    pub fn letter(self) -> u8 {
        Flags::LETTERS[self.0.trailing_zeros() as usize]
    }

    /// Whether pattern and input are read as code points rather than code units.
    #[inline]
    pub fn is_unicode(self) -> bool {
        self.has(Flags::UNICODE) || self.has(Flags::UNICODE_SETS)
    }
}

impl fmt::Display for Flags {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut present = (0..8).filter(|bit| self.has(Flags(1 << bit)));
        present.try_for_each(|bit| f.write_char(char::from(Flags::LETTERS[bit])))
    }
}
