//! The entries of a function's constant pool.

use std::sync::Arc;

use num_bigint::BigInt;

use crate::text::Text;

/// The runtime turns each into a value once for each function literal, at its first call.
#[derive(Debug)]
pub enum Constant {
    Number(f64),
    /// Interned. As the name of a property it is never an array index: those are elements.
    String(Text),
    BigInt(BigInt),
    /// The distinct keys of an object literal, in order. None is an array index.
    Keys(Box<[Text]>),
    /// Becomes an opaque value, for a [`RuntimeFunction`](super::RuntimeFunction) to read.
    Descriptor(Arc<Descriptor>),
}

/// Static data that a runtime function needs.
#[derive(Debug)]
pub enum Descriptor {
    Template { cooked: Box<[Option<Text>]>, raw: Box<[Text]> },
}
