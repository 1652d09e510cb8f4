//! Reading and building runs of code units in either encoding.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::ops::Range;

use tiderace_frontend::text::Text;

use super::{JsString, short};
use crate::heap::{Charge, Gc};
use crate::{JsResult, Vm};

/// Borrowed code units. Wide ones may well fit in Latin-1.
#[derive(Clone, Copy, Debug)]
pub enum Chars<'a> {
    Latin1(&'a [u8]),
    Wide(&'a [u16]),
}

impl<'a> Chars<'a> {
    #[inline]
    pub fn len(self) -> usize {
        match self {
            Chars::Latin1(units) => units.len(),
            Chars::Wide(units) => units.len(),
        }
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    #[inline]
    pub fn at(self, index: usize) -> u16 {
        match self {
            Chars::Latin1(units) => units[index].into(),
            Chars::Wide(units) => units[index],
        }
    }

    #[inline]
    pub fn get(self, index: usize) -> Option<u16> {
        (index < self.len()).then(|| self.at(index))
    }

    /// The code point that starts at `index`, which may be a lone surrogate, and the index after
    /// it.
    #[inline]
    pub fn code_point_at(self, index: usize) -> Option<(u32, usize)> {
        let unit = self.get(index)?;
        if let 0xD800..=0xDBFF = unit
            && let Some(trail @ 0xDC00..=0xDFFF) = self.get(index + 1)
        {
            let offset = (u32::from(unit - 0xD800) << 10) + u32::from(trail - 0xDC00);
            return Some((0x10000 + offset, index + 2));
        }
        Some((unit.into(), index + 1))
    }

    #[inline(always)]
    pub fn slice(self, range: Range<usize>) -> Chars<'a> {
        match self {
            Chars::Latin1(units) => Chars::Latin1(&units[range]),
            Chars::Wide(units) => Chars::Wide(&units[range]),
        }
    }

    #[inline]
    pub fn iter(self) -> impl DoubleEndedIterator<Item = u16> + ExactSizeIterator + Clone + 'a {
        (0..self.len()).map(move |index| self.at(index))
    }

    /// None unless all are ASCII.
    #[inline]
    pub fn to_ascii(self) -> Option<Cow<'a, str>> {
        match self {
            Chars::Latin1(units) if units.is_ascii() => str::from_utf8(units).ok().map(Cow::from),
            Chars::Latin1(_) => None,
            Chars::Wide(units) => {
                let ascii = |&unit| u8::try_from(unit).ok().filter(u8::is_ascii).map(char::from);
                units.iter().map(ascii).collect()
            }
        }
    }

    pub fn fits_latin1(self) -> bool {
        match self {
            Chars::Latin1(_) => true,
            Chars::Wide(units) => units
                .chunks(32)
                .all(|chunk| chunk.iter().fold(0, |all, unit| all | unit) <= 0xff),
        }
    }

    /// Never 0.
    pub(super) fn content_hash(self) -> u32 {
        let mix = |hash: u32, unit: u16| {
            (hash.rotate_left(5) ^ u32::from(unit)).wrapping_mul(0x9e37_79b9)
        };
        let hash = match self {
            Chars::Latin1(units) => units
                .iter()
                .map(|&unit| unit.into())
                .fold(units.len() as u32, mix),
            Chars::Wide(units) => units.iter().copied().fold(units.len() as u32, mix),
        };
        hash.max(1)
    }

    /// The array index that these digits spell in the canonical way.
    #[inline]
    pub fn to_array_index(self) -> Option<u32> {
        match u8::try_from(self.get(0)?) {
            Ok(b'1'..=b'9') => self.parse_index(),
            Ok(b'0') if self.len() == 1 => Some(0),
            _ => None,
        }
    }

    fn parse_index(self) -> Option<u32> {
        let digit = |unit: u16| char::from_u32(unit.into())?.to_digit(10);
        let index = self.iter().try_fold(0u32, |index, unit| {
            index.checked_mul(10)?.checked_add(digit(unit)?)
        })?;
        (index != u32::MAX).then_some(index)
    }
}

impl<'a> From<&'a Text> for Chars<'a> {
    fn from(text: &'a Text) -> Chars<'a> {
        match text {
            Text::Latin1(units) => Chars::Latin1(units),
            Text::Wide(units) => Chars::Wide(units),
        }
    }
}

impl PartialEq for Chars<'_> {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        match (*self, *other) {
            (Chars::Latin1(left), Chars::Latin1(right)) => short::equal(left, right),
            (Chars::Wide(left), Chars::Wide(right)) => left == right,
            (Chars::Latin1(narrow), Chars::Wide(wide))
            | (Chars::Wide(wide), Chars::Latin1(narrow)) => equal_when_widened(narrow, wide),
        }
    }
}

fn equal_when_widened(narrow: &[u8], wide: &[u16]) -> bool {
    let widened = narrow.iter().map(|&unit| u16::from(unit));
    narrow.len() == wide.len() && widened.eq(wide.iter().copied())
}

impl Eq for Chars<'_> {}

impl PartialOrd for Chars<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Chars<'_> {
    fn cmp(&self, other: &Self) -> Ordering {
        match (self, other) {
            (Chars::Latin1(left), Chars::Latin1(right)) => left.cmp(right),
            (Chars::Wide(left), Chars::Wide(right)) => left.cmp(right),
            _ => self.iter().cmp(other.iter()),
        }
    }
}

/// Stays Latin-1 until it is given a code unit that needs more.
#[derive(Default)]
pub struct StringBuilder {
    narrow: Vec<u8>,
    wide: Vec<u16>,
    charge: Charge,
}

impl StringBuilder {
    #[inline]
    pub fn new() -> StringBuilder {
        StringBuilder::default()
    }

    /// With room for `length` Latin-1 code units, unless they are many: room is not counted toward
    /// the heap limit.
    #[inline]
    pub fn with_capacity(length: usize) -> StringBuilder {
        const MAX_CAPACITY: usize = 32 << 10;
        StringBuilder {
            narrow: Vec::with_capacity(length.min(MAX_CAPACITY)),
            ..StringBuilder::default()
        }
    }

    #[inline]
    pub fn chars(&self) -> Chars<'_> {
        if self.wide.is_empty() {
            Chars::Latin1(&self.narrow)
        } else {
            Chars::Wide(&self.wide)
        }
    }

    #[inline]
    pub fn push(&mut self, unit: u16) {
        match u8::try_from(unit) {
            Ok(byte) if self.wide.is_empty() => self.narrow.push(byte),
            _ => self.widen().push(unit),
        }
    }

    /// `code_point` may be a lone surrogate.
    #[inline]
    pub fn push_code_point(&mut self, code_point: u32) {
        match char::from_u32(code_point) {
            Some(character) => character
                .encode_utf16(&mut [0; 2])
                .iter()
                .for_each(|&unit| self.push(unit)),
            None => self.push(code_point as u16),
        }
    }

    #[inline]
    pub fn push_str(&mut self, text: &str) {
        match text.is_ascii() {
            true => self.push_chars(Chars::Latin1(text.as_bytes())),
            false => text.encode_utf16().for_each(|unit| self.push(unit)),
        }
    }

    #[inline(always)]
    pub fn push_chars(&mut self, chars: Chars<'_>) {
        match chars {
            Chars::Latin1(units) if self.wide.is_empty() => short::append(&mut self.narrow, units),
            _ => self.push_wide(chars),
        }
    }

    fn push_wide(&mut self, chars: Chars<'_>) {
        match chars {
            Chars::Latin1(units) => self.wide.extend(units.iter().map(|&unit| u16::from(unit))),
            Chars::Wide(units) => self.widen().extend_from_slice(units),
        }
    }

    /// Pushes `chars` if they fit within the limits.
    #[inline]
    pub fn append(&mut self, vm: &mut Vm, chars: Chars<'_>) -> JsResult<()> {
        let is_wide = !self.wide.is_empty() || matches!(chars, Chars::Wide(_));
        self.make_room(vm, self.chars().len() + chars.len(), is_wide)?;
        self.push_chars(chars);
        Ok(())
    }

    #[inline]
    pub fn push_string(&mut self, vm: &mut Vm, string: Gc<JsString>) -> JsResult<()> {
        let chars = string.chars(vm);
        self.append(vm, chars)
    }

    /// Holds what has been pushed to the limits. A loop that pushes calls this in each turn.
    #[inline]
    pub fn check_limits(&mut self, vm: &mut Vm) -> JsResult<()> {
        self.make_room(vm, self.chars().len(), !self.wide.is_empty())
    }

    #[inline]
    fn make_room(&mut self, vm: &mut Vm, length: usize, is_wide: bool) -> JsResult<()> {
        let bytes = length << u8::from(is_wide);
        if !self.charge.covers(bytes) {
            vm.check_string_length(length)?;
            self.charge.set(vm, bytes)?;
        }
        vm.poll()
    }

    pub fn finish(&self, vm: &mut Vm) -> JsResult<Gc<JsString>> {
        vm.check_string_length(self.chars().len())?;
        // The string takes the builder's place.
        let bytes = self.narrow.len() + 2 * self.wide.len();
        vm.check_allocation(bytes.saturating_sub(self.charge.bytes()))?;
        Ok(JsString::from_chars(vm, self.chars()))
    }

    fn widen(&mut self) -> &mut Vec<u16> {
        if self.narrow.capacity() > 0 {
            self.wide.reserve(self.narrow.capacity());
            self.wide
                .extend(std::mem::take(&mut self.narrow).into_iter().map(u16::from));
        }
        &mut self.wide
    }
}
