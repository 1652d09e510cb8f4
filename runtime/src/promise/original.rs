//! Telling that a program has changed nothing about a promise, so that the lookups and calls which
//! the specification makes on it can be skipped.

use std::rc::Rc;

use super::{Promise, PromiseSlots};
use crate::feedback::{Handler, resolve_inherited};
use crate::heap::Managed;
use crate::library::{Intrinsic, Original};
use crate::object::{Instance, IntoKey, Shape, Watch};
use crate::realm::CommonShape;
use crate::string::{Name, WellKnown};
use crate::{Value, Vm};

/// The shape of a promise that has the original prototype and no properties.
pub(crate) fn original_shape(vm: &mut Vm) -> Managed<Shape> {
    let prototype = vm.intrinsic(Intrinsic::PromisePrototype);
    Instance::<PromiseSlots>::root_shape(vm, Some(prototype))
}

impl Promise {
    /// `value`, if it is a promise that [`Promise::is_untouched`].
    #[inline]
    pub fn untouched(vm: &mut Vm, value: Value) -> Option<Promise> {
        let promise: Promise = value.as_instance()?;
        promise.is_untouched(vm).then_some(promise)
    }

    /// Whether its `then`, its `constructor` and the species of that are the original ones.
    #[inline]
    pub fn is_untouched(self, vm: &mut Vm) -> bool {
        if self.object().shape_id() != vm.common_shape(CommonShape::Promise).id {
            return false;
        }
        match &vm.protectors.promises {
            Some(watch) => watch.holds(),
            None => watch_promises(vm).holds(),
        }
    }
}

#[cold]
fn watch_promises(vm: &mut Vm) -> &Rc<Watch> {
    let constructor = vm.intrinsic(Intrinsic::Promise);
    let prototype = vm.intrinsic(Intrinsic::PromisePrototype);
    let key = Name::constructor.into_key(vm);
    let link = match resolve_inherited(vm, prototype, key) {
        Some((found, watch)) if found == Handler::Constant(constructor.into()) => Some(watch),
        _ => None,
    };
    let species = vm.watch_original(constructor, WellKnown::Species, Original::PromiseSpecies);
    let then = vm.watch_original(prototype, Name::then, Original::PromiseThen);

    let watch = Watch::new();
    for original in [link, species, then] {
        match original {
            Some(original) => original.add_dependent(&watch),
            None => watch.fire(),
        }
    }
    vm.protectors.promises.insert(watch)
}
