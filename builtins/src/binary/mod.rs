//! Binary data: array buffers and their views. The layouts are in `object::typed_array`.

pub(super) mod buffer;
pub(super) mod data_view;
mod encoding;
pub(crate) mod typed_array;

pub(super) use typed_array::kinds;

use tiderace_runtime::heap::Gc;
use tiderace_runtime::object::{ArrayBuffer, Instance};

type Buffer = Gc<Instance<ArrayBuffer>>;
