//! [`NoCells`]: the check that a field which is not traced refers to no cell.
//!
//! The check has to look through any type, those of other crates too. That takes an auto trait, and
//! stable Rust has no way to declare one. So this file borrows [`UnwindSafe`], which looks through
//! every container and pointer, and which the engine has no other use for. It takes that trait away
//! from the three types that refer to cells, and so from all that holds one of them.
//!
//! A type may lack `UnwindSafe` although it refers to no cell, because it holds a `dyn` or shares a
//! `Cell`. It then implements the trait by hand, with a comment that says why that is true.

use std::panic::{RefUnwindSafe, UnwindSafe};

use super::Gc;
use crate::Value;
use crate::object::ShapeId;

/// A type that holds no [`Value`], [`Gc`] or [`ShapeId`], however deeply.
///
/// ```
/// # use tiderace_runtime::{Value, trace_fields};
/// struct Rows(std::rc::Rc<Vec<Box<[u64]>>>);
/// trace_fields!(Rows {} no_cells { 0 });
/// ```
///
/// ```compile_fail,E0277
/// # use tiderace_runtime::{Value, trace_fields};
/// struct Rows(std::rc::Rc<Vec<Box<[Value]>>>);
/// trace_fields!(Rows {} no_cells { 0 });
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` may refer to cells, so it must be traced",
    note = "`heap/no_cells.rs` says what to do if it does not"
)]
pub trait NoCells {}

#[diagnostic::do_not_recommend]
impl<T: UnwindSafe> NoCells for T {}

#[doc(hidden)]
#[inline(always)]
pub fn assert_no_cells<T: NoCells>(_field: &T) {}

/// An explicit implementation replaces the automatic one, and these never apply, since no `&mut` is
/// `UnwindSafe`.
macro_rules! refers_to_cells {
    ($([$($generics:tt)*] $type:ty;)*) => {$(
        impl<$($generics)*> UnwindSafe for $type where for<'a> &'a mut (): UnwindSafe {}
        impl<$($generics)*> RefUnwindSafe for $type where for<'a> &'a mut (): UnwindSafe {}
    )*};
}

refers_to_cells! {
    [] Value;
    [] ShapeId;
    [T] Gc<T>;
}
