//! A string in the heap: Latin-1 or UTF-16, flat, a slice of another string, or a rope of two.
#![allow(unsafe_code)]

use std::cell::Cell;
use std::mem::offset_of;
use std::ops::Range;

use smallvec::SmallVec;

use super::{Chars, Name, short};
use crate::heap::{CellKind, Gc, GcCell, Header, Trace, Tracer, cell_type};
use crate::object::ShapeId;
use crate::{JsResult, Limit, Vm};

/// The most code units in a string.
pub const MAX_STRING_LENGTH: usize = (1 << 29) - 24;
/// Shorter results are copied, since a rope or a slice would be no smaller.
pub const MIN_INDIRECT_LENGTH: usize = 17;

#[repr(C)]
pub struct JsString {
    pub(super) header: Header,
    pub length: u32,
    /// 0 until it is needed.
    pub(super) hash: Cell<u32>,
    /// The address of the code units, or 0 in a rope. Either they or a `Parts` follow this field.
    pub units: Cell<usize>,
}

/// The halves of a rope, or in `left` the owner of a slice's code units.
#[repr(C)]
struct Parts {
    left: GcCell<Option<Gc<JsString>>>,
    right: GcCell<Option<Gc<JsString>>>,
}

cell_type!(JsString, CellKind::String);

/// What compiled code needs to make a rope.
impl JsString {
    pub const ROPE_BYTES: usize = size_of::<JsString>() + size_of::<Parts>();
    pub const LEFT_OFFSET: usize = size_of::<JsString>() + offset_of!(Parts, left);
    pub const RIGHT_OFFSET: usize = size_of::<JsString>() + offset_of!(Parts, right);
    /// Of one in Latin-1.
    pub const ROPE_HEADER: u64 = ShapeId::STRING.0 as u64
        | (CellKind::String as u64) << (8 * offset_of!(Header, kind))
        | (JsString::INDIRECT as u64) << (8 * offset_of!(Header, flags));
}

const _: () = assert!(offset_of!(JsString, hash) == offset_of!(JsString, length) + 4);

impl JsString {
    pub const WIDE: u8 = 1;
    pub const INTERNED: u8 = 2;
    const INDIRECT: u8 = 4;
    /// Its `units` are those of the interned string with the same text.
    const FORWARDED: u8 = 8;

    pub fn new(vm: &mut Vm, text: &str) -> Gc<JsString> {
        if text.is_ascii() {
            return JsString::from_chars(vm, Chars::Latin1(text.as_bytes()));
        }
        JsString::from_chars(vm, Chars::Wide(&text.encode_utf16().collect::<Vec<_>>()))
    }

    /// A copy of `chars`, in Latin-1 if they fit.
    #[inline(always)]
    pub fn from_chars(vm: &mut Vm, chars: Chars<'_>) -> Gc<JsString> {
        match chars {
            Chars::Latin1(units) => JsString::from_latin1(vm, units),
            Chars::Wide(units) => JsString::from_wide(vm, units),
        }
    }

    pub fn from_latin1(vm: &mut Vm, units: &[u8]) -> Gc<JsString> {
        JsString::build_latin1(vm, units.len(), |copy| short::copy(copy, units))
    }

    fn from_wide(vm: &mut Vm, units: &[u16]) -> Gc<JsString> {
        let chars = Chars::Wide(units);
        let string = JsString::blank(vm, chars.len(), !chars.fits_latin1());
        string.fill(0, chars);
        string
    }

    /// The string of the `length` code units that `fill` writes.
    #[inline(always)]
    pub fn build_latin1(vm: &mut Vm, length: usize, fill: impl FnOnce(&mut [u8])) -> Gc<JsString> {
        let string = JsString::blank(vm, length, false);
        // SAFETY: the string owns that many code units, and nothing else refers to it yet.
        fill(unsafe { std::slice::from_raw_parts_mut(string.units.get() as *mut u8, length) });
        string
    }

    #[inline]
    pub fn from_unit(vm: &mut Vm, unit: u16) -> Gc<JsString> {
        match vm.single_units.get(usize::from(unit)) {
            Some(&Some(string)) => string,
            _ => JsString::from_new_unit(vm, unit),
        }
    }

    fn from_new_unit(vm: &mut Vm, unit: u16) -> Gc<JsString> {
        let string = JsString::from_chars(vm, Chars::Wide(&[unit]));
        if usize::from(unit) >= vm.single_units.len() {
            return string;
        }
        let atom = string.intern(vm);
        *vm.single_units[usize::from(unit)].insert(atom)
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.length as usize
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.length == 0
    }

    #[inline]
    pub fn is_interned(&self) -> bool {
        self.header.has_flag(JsString::INTERNED)
    }

    /// The interned string with the same text, if this one has been forwarded to it.
    #[inline]
    fn forwarded(&self) -> Option<Gc<JsString>> {
        let address = self.units.get().wrapping_sub(size_of::<JsString>());
        // SAFETY: an interned string is followed by its code units, and `trace` keeps it alive.
        self.header
            .has_flag(JsString::FORWARDED)
            .then(|| unsafe { Gc::from_address(address) })
    }

    #[inline]
    fn is_wide(&self) -> bool {
        self.header.has_flag(JsString::WIDE)
    }

    #[inline(always)]
    fn allocate(vm: &mut Vm, length: usize, flags: u8, extra: usize) -> Gc<JsString> {
        let header = Header::new(CellKind::String, ShapeId::STRING.0, flags);
        let length = u32::try_from(length).expect("lengths are checked against the limit");
        vm.allocate(
            JsString {
                header,
                length,
                hash: Cell::new(0),
                units: Cell::new(0),
            },
            extra,
        )
    }

    #[inline(always)]
    fn blank(vm: &mut Vm, length: usize, is_wide: bool) -> Gc<JsString> {
        let string = JsString::allocate(vm, length, u8::from(is_wide), length << u8::from(is_wide));
        string.units.set(string.address() + size_of::<JsString>());
        string
    }

    #[inline]
    fn indirect(
        vm: &mut Vm,
        length: usize,
        left: Gc<JsString>,
        right: Option<Gc<JsString>>,
    ) -> Gc<JsString> {
        let is_wide = left.is_wide() || right.is_some_and(|right| right.is_wide());
        let string = JsString::allocate(
            vm,
            length,
            JsString::INDIRECT | u8::from(is_wide),
            size_of::<Parts>(),
        );
        if let Some(parts) = string.parts() {
            parts.left.init(string, Some(left));
            parts.right.init(string, right);
        }
        string
    }

    #[inline]
    fn parts(&self) -> Option<&Parts> {
        let address = std::ptr::from_ref(self) as usize + size_of::<JsString>();
        // SAFETY: an indirect string is allocated with room for its parts.
        self.is_indirect()
            .then(|| unsafe { &*(address as *const Parts) })
    }

    /// Whether it is a rope or a slice.
    #[inline]
    pub(super) fn is_indirect(&self) -> bool {
        self.header.has_flag(JsString::INDIRECT)
    }

    /// The halves of a rope that has not been flattened.
    #[inline]
    pub(super) fn halves(&self) -> Option<(&JsString, &JsString)> {
        let parts = self.parts()?;
        let (left, right) = (parts.left.get()?, parts.right.get()?);
        // SAFETY: the rope holds them until it is flattened, and after that the references do.
        Some(unsafe { (left.get_ref(), right.get_ref()) })
    }

    /// The code units, unless this is a rope.
    #[inline]
    pub fn flat_chars<'a>(&self) -> Option<Chars<'a>> {
        let units = self.units.get();
        // SAFETY: `units` points to `length` code units that never change, and a pointer to them
        // keeps them alive.
        (units != 0).then(|| unsafe {
            match self.is_wide() {
                true => Chars::Wide(std::slice::from_raw_parts(units as *const u16, self.len())),
                false => Chars::Latin1(std::slice::from_raw_parts(units as *const u8, self.len())),
            }
        })
    }

    /// Writes into a blank string that nothing has read yet.
    #[inline(always)]
    fn fill(&self, at: usize, chars: Chars<'_>) {
        // SAFETY: the string is flat and owns its `length` code units.
        let (narrow, wide) = unsafe {
            let (narrow, wide) = if self.is_wide() {
                (0, self.len())
            } else {
                (self.len(), 0)
            };
            (
                std::slice::from_raw_parts_mut(self.units.get() as *mut u8, narrow),
                std::slice::from_raw_parts_mut(self.units.get() as *mut u16, wide),
            )
        };
        let range = at..at + chars.len();
        match (chars, self.is_wide()) {
            (Chars::Latin1(from), false) => short::copy(&mut narrow[range], from),
            (Chars::Wide(from), true) => wide[range].copy_from_slice(from),
            (Chars::Latin1(from), true) => wide[range]
                .iter_mut()
                .zip(from)
                .for_each(|(to, &unit)| *to = unit.into()),
            (Chars::Wide(from), false) => narrow[range]
                .iter_mut()
                .zip(from)
                .for_each(|(to, &unit)| *to = unit as u8),
        }
    }

    /// Visits the flat pieces from last to first, which keeps the stack small for a rope made by
    /// appending.
    fn for_each_piece_backwards(&self, mut visit: impl FnMut(Chars<'_>)) {
        let mut pending: SmallVec<[&JsString; 16]> = SmallVec::new();
        let mut next = Some(self);
        while let Some(string) = next {
            let (rest, last) = match string.halves() {
                Some((left, right)) => (Some(left), right),
                None => (None, string),
            };
            if let Some(chars) = last.flat_chars() {
                visit(chars);
                next = rest.or_else(|| pending.pop());
            } else {
                pending.extend(rest);
                next = Some(last);
            }
        }
    }
}

impl Gc<JsString> {
    /// The code units. Held in a local, they stay valid across allocations and calls.
    #[inline(always)]
    pub fn chars<'a>(self, vm: &mut Vm) -> Chars<'a> {
        // Reading them only afterwards keeps them in registers.
        if self.units.get() == 0 {
            self.flatten(vm);
        }
        self.flat_chars().expect("it is flat now")
    }

    /// The interned string with this text, if that takes no search.
    #[inline(always)]
    pub(crate) fn known_atom(self) -> Option<Gc<JsString>> {
        if self.is_interned() {
            return Some(self);
        }
        self.forwarded()
    }

    /// Remembers `atom`, which has the same text, so that this string is looked up only once. It
    /// keeps its old code units too, since a caller may be reading them.
    pub(super) fn forward(self, vm: &mut Vm, atom: Gc<JsString>) {
        if self == atom || self.is_wide() != atom.is_wide() {
            return;
        }
        vm.heap.write_barrier(self);
        self.units.set(atom.units.get());
        self.header.set_flag(JsString::FORWARDED, true);
    }

    #[inline(never)]
    fn flatten(self, vm: &mut Vm) {
        let flat = JsString::blank(vm, self.len(), self.is_wide());
        let mut at = self.len();
        self.for_each_piece_backwards(|piece| {
            at -= piece.len();
            flat.fill(at, piece);
        });
        self.units.set(flat.units.get());
        if let Some(parts) = self.parts() {
            parts.left.set(vm, self, Some(flat));
            parts.right.take();
        }
    }

    #[inline]
    pub fn concat(self, vm: &mut Vm, other: Gc<JsString>) -> JsResult<Gc<JsString>> {
        let length = self.len() + other.len();
        if self.is_empty() || other.is_empty() {
            return Ok(if self.is_empty() { other } else { self });
        }
        if length >= MIN_INDIRECT_LENGTH {
            vm.check_string_length(length)?;
            if length > vm.heap.max_bytes / 2 && (self.is_wide() || other.is_wide()) {
                return Err(vm.terminate(Limit::Heap));
            }
            return Ok(JsString::indirect(vm, length, self, Some(other)));
        }
        let (left, right) = (self.chars(vm), other.chars(vm));
        let string = JsString::blank(vm, length, self.is_wide() || other.is_wide());
        string.fill(0, left);
        string.fill(left.len(), right);
        Ok(string)
    }

    /// `self + number`. A short result, such as a key, takes only one allocation.
    pub(crate) fn concat_digits(self, vm: &mut Vm, number: u32) -> JsResult<Gc<JsString>> {
        let length = self.len() + number.checked_ilog10().unwrap_or(0) as usize + 1;
        if let Some(Chars::Latin1(prefix @ [_, ..])) = self.flat_chars()
            && length < MIN_INDIRECT_LENGTH
        {
            return Ok(JsString::build_latin1(vm, length, |text| {
                let (start, digits) = text.split_at_mut(prefix.len());
                short::copy(start, prefix);
                crate::ops::decimal::write_low_digits(digits, number.into());
            }));
        }
        let digits = vm.decimal_to_string(false, number.into(), 0);
        self.concat(vm, digits)
    }

    pub fn substring(self, vm: &mut Vm, range: Range<usize>) -> Gc<JsString> {
        if range.len() == self.len() {
            return self;
        }
        let chars = self.chars(vm).slice(range.clone());
        match chars.len() {
            0 => vm.string(Name::empty),
            1 => JsString::from_unit(vm, chars.at(0)),
            2..MIN_INDIRECT_LENGTH => JsString::from_chars(vm, chars),
            length => {
                let owner = self
                    .forwarded()
                    .or_else(|| self.parts()?.left.get())
                    .unwrap_or(self);
                let slice = JsString::indirect(vm, length, owner, None);
                slice
                    .units
                    .set(self.units.get() + (range.start << u8::from(self.is_wide())));
                slice
            }
        }
    }

    #[inline(always)]
    pub fn equals(self, vm: &mut Vm, other: Gc<JsString>) -> bool {
        let may_differ_only_in_place =
            self.len() == other.len() && !(self.is_interned() && other.is_interned());
        self == other || (may_differ_only_in_place && self.chars(vm) == other.chars(vm))
    }

    /// A hash of the contents, the same for both encodings.
    #[inline]
    pub fn content_hash(self, vm: &mut Vm) -> u32 {
        if self.hash.get() == 0 {
            self.hash.set(self.chars(vm).content_hash());
        }
        self.hash.get()
    }
}

impl Vm {
    /// Refuses a string that is too long, or that could not be flattened even in an empty heap.
    #[inline]
    pub fn check_string_length(&mut self, length: usize) -> JsResult<()> {
        match length {
            ..=MAX_STRING_LENGTH if length <= self.heap.max_bytes => Ok(()),
            ..=MAX_STRING_LENGTH => Err(self.terminate(Limit::Heap)),
            _ => Err(self.range_error("Invalid string length")),
        }
    }
}

// SAFETY: only its parts and its forwarded `units` refer to cells.
unsafe impl Trace for JsString {
    #[inline(always)]
    fn trace(&self, tracer: &mut Tracer<'_>) {
        self.forwarded().trace(tracer);
        if let Some(parts) = self.parts() {
            parts.left.trace(tracer);
            parts.right.trace(tracer);
        }
    }
}
