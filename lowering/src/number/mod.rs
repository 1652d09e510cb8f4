//! Numbers: the changes between their representations, and arithmetic on unboxed ones.

mod arithmetic;
mod bigint;
mod convert;

pub(crate) use convert::NumberRep;
