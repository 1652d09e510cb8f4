//! The entries of a function's constant pool.

use std::sync::Arc;

use num_bigint::BigInt;

use crate::OuterScope;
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
    Template {
        cooked: Box<[Option<Text>]>,
        raw: Box<[Text]>,
    },
    Globals(Globals),
    /// The scope of a direct `eval`, to compile its source in.
    Scope(Arc<OuterScope>),
    /// For each parameter, the context slot that its element of `arguments` is linked to.
    ParameterSlots(Box<[Option<u32>]>),
}

/// What a script or a sloppy `eval` declares in the global scope. A name may be listed more than
/// once.
#[derive(Debug)]
pub struct Globals {
    pub variables: Box<[Text]>,
    pub functions: Box<[Text]>,
    /// Functions in blocks, each of which gets a `var` if that is no error (Annex B.3.3).
    pub block_functions: Box<[Text]>,
    /// Classes too.
    pub lets: Box<[Text]>,
    pub constants: Box<[Text]>,
    /// What an `eval` declares can be deleted.
    pub is_eval: bool,
}
