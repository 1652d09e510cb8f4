//! Generators and async functions while they run: suspending, resuming and awaiting. Their
//! constructors and prototypes are in the library.

mod activation;
mod asynchronous;
mod cell;

pub(crate) use activation::resume_after_await;
pub use cell::Coroutine;
