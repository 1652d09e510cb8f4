//! Loads, stores and allocation, with their barriers and slow paths.
//!
//! Nothing here checks a type or a bound: the guards before a node have made its access safe. The
//! place of each field comes from `Field`.

mod allocate;
mod buffer;
mod field;
mod lookup;
mod prototype;
mod string;

pub(crate) use allocate::Cells;
