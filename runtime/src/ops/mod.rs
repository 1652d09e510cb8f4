//! The one definition of each operator and conversion, which both tiers call.

mod access;
mod arithmetic;
mod compare;
mod convert;
pub mod decimal;
pub mod float16;
mod iterate;
mod number;
mod power;

pub use arithmetic::{binary, number_binary, unary};
pub use compare::{compare, instance_of, ordinary_has_instance, test, type_of};
pub use convert::{MAX_SAFE_INTEGER, PreferredType, require_object};
pub use iterate::{IteratorRecord, close_iterator, close_iterator_throwing, iterator_of};
pub use number::{is_whitespace, remainder, string_to_bigint, string_to_number, to_int32, trim};
pub use power::power;
