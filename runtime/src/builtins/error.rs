//! Errors.

use super::Spec;

pub(super) static PROTOTYPE: Spec = Spec::object(&[]);
pub(super) static RANGE_PROTOTYPE: Spec = Spec::object(&[]);
pub(super) static REFERENCE_PROTOTYPE: Spec = Spec::object(&[]);
pub(super) static SYNTAX_PROTOTYPE: Spec = Spec::object(&[]);
pub(super) static TYPE_PROTOTYPE: Spec = Spec::object(&[]);
pub(super) static URI_PROTOTYPE: Spec = Spec::object(&[]);
