//! Strings and symbols.

mod atoms;
mod cell;
mod chars;
mod names;
mod registry;
mod short;
mod symbol;
mod utf8;

pub(crate) use atoms::Atoms;
pub use cell::{JsString, MAX_STRING_LENGTH, MIN_INDIRECT_LENGTH};
pub use chars::{Chars, StringBuilder};
pub use names::{Name, WellKnown};
pub use symbol::{Symbol, SymbolKind};
