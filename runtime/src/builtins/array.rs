//! Arrays.

use super::Spec;

pub(super) static PROTOTYPE: Spec = Spec::object(&[]);
pub(super) static VALUES: Spec = Spec::object(&[]);
pub(super) static ITERATOR_PROTOTYPE: Spec = Spec::object(&[]);
pub(super) static BASE_ITERATOR_PROTOTYPE: Spec = Spec::object(&[]);
