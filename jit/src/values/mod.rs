//! Handles to JavaScript values, and conversions to and from Rust's.

mod arguments;
mod convert;
mod function;
mod object;
mod value;

pub use arguments::{FromArgs, IntoArgs};
pub use convert::{FromJs, IntoJs};
pub use function::Function;
pub use object::Object;
pub use value::{Value, ValueKind};
