//! Handles to JavaScript values, and conversions to and from Rust's.

mod arguments;
mod budget;
mod convert;
mod function;
mod object;
mod promise;
#[cfg(feature = "serde")]
mod serde;
mod value;

#[cfg(feature = "serde")]
pub use self::serde::Serde;
pub use arguments::{FromArgs, IntoArgs};
pub(crate) use budget::Budget;
pub use convert::{FromJs, IntoJs};
pub use function::Function;
pub use object::Object;
pub use promise::{Promise, Resolver};
pub use value::{Value, ValueKind};
