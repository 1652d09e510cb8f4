//! Numbers: the changes between their representations, and arithmetic on unboxed ones.

mod arithmetic;
mod convert;

pub(crate) use convert::NumberRep;
