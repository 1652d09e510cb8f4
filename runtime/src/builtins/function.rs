//! Function.

use super::Spec;

pub(super) static PROTOTYPE: Spec = Spec::object(&[]);
pub(super) static THROW_TYPE_ERROR: Spec = Spec::object(&[]);

pub(crate) fn bound_target(_: crate::Value) -> Option<crate::Value> {
    None
}
