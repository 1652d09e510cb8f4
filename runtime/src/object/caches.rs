//! What the operations on objects remember from one call to the next.

use std::rc::Rc;

use super::Watch;
use super::constancy::ChangedNames;
use super::copy::CopyPlans;
use crate::heap::trace_fields;

#[derive(Default)]
pub(crate) struct ObjectCaches {
    pub copy_plans: CopyPlans,
    pub(super) changed_names: ChangedNames,
    pub(super) representations: super::representation::Representations,
    /// Holds while `Object.prototype` has none of the fields of a property descriptor.
    pub(super) no_inherited_descriptor_fields: Option<Rc<Watch>>,
    /// How many elements have been deleted from large tables since one was last counted through.
    pub(super) element_deletions: usize,
}

trace_fields! {
    ObjectCaches { copy_plans }
    no_cells { changed_names, representations, no_inherited_descriptor_fields, element_deletions }
}
