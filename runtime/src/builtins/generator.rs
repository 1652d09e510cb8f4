//! Generators.

use super::Spec;

pub(super) static FUNCTION_PROTOTYPE: Spec = Spec::object(&[]);
pub(super) static PROTOTYPE: Spec = Spec::object(&[]);
pub(super) static ASYNC_FUNCTION_PROTOTYPE: Spec = Spec::object(&[]);
pub(super) static ASYNC_GENERATOR_FUNCTION_PROTOTYPE: Spec = Spec::object(&[]);
pub(super) static ASYNC_GENERATOR_PROTOTYPE: Spec = Spec::object(&[]);
