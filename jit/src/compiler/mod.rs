//! Tiering, the code cache and the deoptimizer.

pub(crate) mod log;
pub(crate) mod options;
