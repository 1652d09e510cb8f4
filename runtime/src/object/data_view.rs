//! The internal slot of a [DataView](https://tc39.es/ecma262/#sec-dataview-objects).

use super::{Instance, Payload, ShapeId, TypedArray};
use crate::Vm;
use crate::heap::{Gc, trace_fields};
use crate::library::Intrinsic;

#[derive(Clone, Copy)]
pub struct DataView {
    /// A `Uint8Array` of the same bytes, which no program sees. Compiled code knows how to reach
    /// into one.
    pub window: Gc<TypedArray>,
}

trace_fields!(DataView { window });

impl Payload for DataView {}

impl DataView {
    /// That of a new view, which it keeps unless it is given properties.
    pub fn original_shape(vm: &mut Vm) -> ShapeId {
        let prototype = vm.intrinsic(Intrinsic::DataViewPrototype);
        Instance::<DataView>::root_shape(vm, Some(prototype)).id
    }
}
