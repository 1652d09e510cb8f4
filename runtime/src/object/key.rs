//! Property keys.

use std::fmt;

use crate::heap::{Gc, trace_fields};
use crate::string::{Chars, JsString, Name, Symbol, SymbolKind, WellKnown};
use crate::{Value, Vm};

/// An array index (below 2³² − 1), a symbol, or an interned string that spells no array index.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct PropertyKey(Value);

impl PropertyKey {
    /// Marks a deleted entry, and matches no key.
    pub(crate) const NONE: PropertyKey = PropertyKey(Value::HOLE);

    /// What a key takes in a hash set, with the room that the set keeps free and needs to grow.
    pub(crate) const BYTES_IN_SET: usize = 3 * size_of::<PropertyKey>();

    #[inline]
    pub fn from_index(index: u32) -> PropertyKey {
        debug_assert!(index != u32::MAX);
        PropertyKey(Value::int(index as i32))
    }

    /// `atom` must be interned and spell no array index.
    pub(crate) fn from_atom(atom: Gc<JsString>) -> PropertyKey {
        PropertyKey(atom.into())
    }

    /// A symbol, or a string whose atom is known. One that spells an index is wrong, but no shape
    /// has it either.
    #[inline(always)]
    pub(crate) fn for_lookup(value: Value) -> Option<PropertyKey> {
        match value.as_string() {
            Some(string) => string.known_atom().map(PropertyKey::from_atom),
            None => value.as_symbol().map(|_| PropertyKey(value)),
        }
    }

    #[inline]
    pub fn as_index(self) -> Option<u32> {
        self.0.as_int().map(|index| index as u32)
    }

    /// The string, unless the key is an index or a symbol.
    #[inline]
    pub fn as_name(self) -> Option<Gc<JsString>> {
        self.0.as_string()
    }

    #[inline]
    pub fn as_symbol(self) -> Option<Gc<Symbol>> {
        self.0.as_symbol()
    }

    #[inline]
    pub fn is_private(self) -> bool {
        self.as_symbol()
            .is_some_and(|symbol| symbol.kind == SymbolKind::Private)
    }

    #[inline]
    pub fn is(self, vm: &Vm, which: Name) -> bool {
        vm.names[which as usize].is_some_and(|atom| self.0 == atom.into())
    }

    /// The key as a program sees it: a string or a symbol.
    #[inline]
    pub fn to_value(self, vm: &mut Vm) -> Value {
        self.as_index()
            .map_or(self.0, |index| vm.number_to_string(index.into()).into())
    }
}

/// The raw bits, in which an index above 2³¹ looks negative. A program wants
/// [`PropertyKey::to_value`].
impl From<PropertyKey> for Value {
    #[inline]
    fn from(key: PropertyKey) -> Value {
        key.0
    }
}

trace_fields!(PropertyKey { 0 });

/// For messages: a long name is cut short.
impl fmt::Display for PropertyKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.as_index(), self.as_name()) {
            (Some(index), _) => write!(f, "{index}"),
            (_, Some(name)) => f.write_str(&name.excerpt(JsString::MAX_SHOWN)),
            _ => write!(f, "{:?}", self.0),
        }
    }
}

impl fmt::Debug for PropertyKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self}")
    }
}

/// Whatever names a property without running JavaScript.
pub trait IntoKey {
    fn into_key(self, vm: &mut Vm) -> PropertyKey;
}

impl IntoKey for PropertyKey {
    #[inline]
    fn into_key(self, _: &mut Vm) -> PropertyKey {
        self
    }
}

impl IntoKey for Name {
    #[inline]
    fn into_key(self, vm: &mut Vm) -> PropertyKey {
        PropertyKey(vm.string(self).into())
    }
}

impl IntoKey for WellKnown {
    #[inline]
    fn into_key(self, vm: &mut Vm) -> PropertyKey {
        vm.symbol(self).into_key(vm)
    }
}

impl IntoKey for Gc<Symbol> {
    #[inline]
    fn into_key(self, _: &mut Vm) -> PropertyKey {
        PropertyKey(self.into())
    }
}

impl IntoKey for Gc<JsString> {
    #[inline]
    fn into_key(self, vm: &mut Vm) -> PropertyKey {
        self.chars(vm).to_array_index().map_or_else(
            || PropertyKey(self.intern(vm).into()),
            PropertyKey::from_index,
        )
    }
}

impl IntoKey for Chars<'_> {
    fn into_key(self, vm: &mut Vm) -> PropertyKey {
        self.to_array_index().map_or_else(
            || PropertyKey(vm.intern(self).into()),
            PropertyKey::from_index,
        )
    }
}

impl IntoKey for &str {
    fn into_key(self, vm: &mut Vm) -> PropertyKey {
        if self.is_ascii() {
            Chars::Latin1(self.as_bytes()).into_key(vm)
        } else {
            JsString::new(vm, self).into_key(vm)
        }
    }
}

macro_rules! integer_keys {
    ($($type:ty),*) => {$(
        impl IntoKey for $type {
            #[inline]
            fn into_key(self, vm: &mut Vm) -> PropertyKey {
                match self as u64 {
                    index @ ..0xffff_ffff => PropertyKey::from_index(index as u32),
                    large => vm.number_to_string(large as f64).into_key(vm),
                }
            }
        }
    )*};
}

integer_keys!(u32, u64, usize);
