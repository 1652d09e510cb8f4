//! Object.

use super::Spec;

pub(super) static PROTOTYPE: Spec = Spec::object(&[]).inherits(None);
