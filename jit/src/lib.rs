//! A JavaScript engine whose optimizing JIT explains every inlining decision.
#![warn(missing_docs)]

mod engine;
mod error;
mod source;
mod values;

pub use engine::{Context, Engine, EngineBuilder, InterruptHandle};
pub use error::{Error, ErrorKind, Frame, Result};
pub use source::{Position, Source};
pub use values::{FromArgs, FromJs, Function, IntoArgs, IntoJs, Object, Value, ValueKind};
