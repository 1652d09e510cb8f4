//! Iterators.

use super::{Member, Spec};

pub(super) static PROTOTYPE: Spec = Spec::object(&[Member::method("@@iterator", 0, |_, args| Ok(args.this))]);
