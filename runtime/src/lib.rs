//! Values, the collector, objects, feedback and the interpreter. It knows nothing of graphs, and
//! reaches the built-ins only through a [`library::Library`].
//!
//! This crate is internal to Tiderace and has no stable API: depend on `tiderace` instead.
//!
//! # Holding values
//!
//! Any call that takes `&mut Vm` may collect. A [`Value`] or a [`heap::Gc`] is safe in a local, but
//! not in a `Vec`: use a [`heap::List`]. `docs/memory.md` has all the rules.
//!
//! # Failing
//!
//! An operation that throws stores the exception in the [`Vm`] and returns `Err(Throw)`, as in
//! `return Err(vm.type_error("…"))`. A loop whose length a program controls calls [`Vm::poll`], a
//! recursion calls [`Vm::check_stack`], and a large allocation calls [`Vm::check_allocation`].
//! Memory in Rust's heap that is held while JavaScript runs needs a [`heap::Charge`].

#[cfg(not(all(
    any(target_arch = "x86_64", target_arch = "aarch64"),
    target_pointer_width = "64",
    target_endian = "little"
)))]
compile_error!("Tiderace runs only on x86-64 and little-endian aarch64, with 64-bit pointers");

pub mod bigint;
pub mod context;
pub mod coroutine;
mod entry;
pub mod error;
pub mod feedback;
pub mod function;
pub mod heap;
pub mod interpreter;
mod interrupt;
pub mod iterator;
mod jobs;
pub mod language;
pub mod library;
pub mod native;
mod native_stack;
pub mod object;
pub mod ops;
pub mod promise;
pub mod realm;
pub mod sampling;
pub mod stack;
pub mod string;
pub mod tiering;
mod timers;
pub mod tuning;
pub mod value;
mod vm;
mod work;

pub use error::{JsResult, Throw};
pub use interrupt::{Interrupt, Limit};
pub use value::Value;
pub use vm::Vm;
