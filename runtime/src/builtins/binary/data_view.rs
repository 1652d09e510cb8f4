//! [DataView objects](https://tc39.es/ecma262/#sec-dataview-objects)

use std::cell::Cell;

use super::Buffer;
use super::buffer::require_attached;
use crate::builtins::{Intrinsic, Member, Spec};
use crate::function::Args;
use crate::heap::Gc;
use crate::object::{ElementType, Instance, Payload, ShapeId, TypedArray};
use crate::{JsResult, Value, Vm, trace_fields};

pub static CONSTRUCTOR: Spec =
    Spec::constructor("DataView", 1, construct, Intrinsic::DataViewPrototype, &[]);

macro_rules! prototype {
    ($($type:ident)*) => {
        Spec::object(&[
            Member::intrinsic("constructor", Intrinsic::DataView),
            Member::getter("buffer", |vm, args| Ok(this(vm, args)?.window.buffer.into())),
            Member::getter("byteLength", |vm, args| Ok(this(vm, args)?.bytes(vm)?.len().into())),
            Member::getter("byteOffset", byte_offset),
            $(
                Member::method(concat!("get", stringify!($type)), 1, |vm, args| get(vm, args, ElementType::$type)),
                Member::method(concat!("set", stringify!($type)), 2, |vm, args| set(vm, args, ElementType::$type)),
            )*
            Member::tag("DataView"),
        ])
    };
}

pub static PROTOTYPE: Spec =
    prototype!(Int8 Uint8 Int16 Uint16 Int32 Uint32 Float16 Float32 Float64 BigInt64 BigUint64);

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

    #[inline]
    fn bytes<'a>(self, vm: &mut Vm) -> JsResult<&'a [Cell<u8>]> {
        self.window
            .bytes()
            .ok_or_else(|| vm.type_error("The DataView is detached or out of bounds"))
    }

    #[inline]
    fn element_bytes<'a>(
        self,
        vm: &mut Vm,
        index: u64,
        element_type: ElementType,
    ) -> JsResult<&'a [Cell<u8>]> {
        let bytes = self
            .bytes(vm)?
            .get(index as usize..index as usize + element_type.size());
        bytes.ok_or_else(|| vm.range_error("Offset is outside the bounds of the DataView"))
    }
}

/// How many bytes follow `offset`. The constructor asks again whenever a program may have changed
/// the buffer.
fn room(vm: &mut Vm, buffer: Buffer, offset: usize) -> JsResult<usize> {
    require_attached(vm, buffer)?;
    let room = buffer.data().byte_length.checked_sub(offset);
    room.ok_or_else(|| vm.range_error("The DataView does not fit in its buffer"))
}

#[inline]
fn this(vm: &mut Vm, args: &Args<'_>) -> JsResult<DataView> {
    Ok(*args.this_instance::<DataView>(vm, "DataView")?.data())
}

fn construct(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    args.require_new(vm, "DataView")?;
    let buffer: Buffer = args
        .get(0)
        .as_instance()
        .ok_or_else(|| vm.type_error(format!("{:?} is not an ArrayBuffer", args.get(0))))?;
    let offset = args.get(1).to_index(vm)? as usize;
    let (available, is_resizable) = (
        room(vm, buffer, offset)?,
        buffer.data().max_byte_length.is_some(),
    );
    let length = if args.get(2).is_undefined() {
        (!is_resizable).then_some(available)
    } else {
        Some(args.get(2).to_index(vm)? as usize)
    };
    if let Some(length) = length.filter(|&length| length > available) {
        return Err(vm.range_error(format!("Invalid DataView length {length}")));
    }
    let prototype = args.new_prototype(vm, Intrinsic::DataViewPrototype)?;
    room(vm, buffer, offset + length.unwrap_or(0))?;
    let window = TypedArray::new(vm, prototype, ElementType::Uint8, buffer, offset, length);
    Ok(Instance::new(vm, Some(prototype), DataView { window }).into())
}

fn byte_offset(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let view = this(vm, args)?;
    view.bytes(vm).map(|_| view.window.byte_offset.into())
}

/// Between little-endian order and the one asked for, in either direction.
#[inline]
fn reorder(bits: u64, element_type: ElementType, is_little_endian: Value) -> u64 {
    if is_little_endian.is_truthy() {
        bits
    } else {
        bits.swap_bytes() >> (64 - 8 * element_type.size())
    }
}

/// [GetViewValue](https://tc39.es/ecma262/#sec-getviewvalue)
#[inline(always)]
fn get(vm: &mut Vm, args: &Args<'_>, element_type: ElementType) -> JsResult<Value> {
    let (view, index) = (this(vm, args)?, args.get(0).to_index(vm)?);
    let bits = element_type.read(view.element_bytes(vm, index, element_type)?);
    Ok(element_type.decode(vm, reorder(bits, element_type, args.get(1))))
}

/// [SetViewValue](https://tc39.es/ecma262/#sec-setviewvalue)
#[inline(always)]
fn set(vm: &mut Vm, args: &Args<'_>, element_type: ElementType) -> JsResult<Value> {
    let (view, index, bits) = (
        this(vm, args)?,
        args.get(0).to_index(vm)?,
        element_type.encode(vm, args.get(1))?,
    );
    element_type.write(
        view.element_bytes(vm, index, element_type)?,
        reorder(bits, element_type, args.get(2)),
    );
    Ok(Value::UNDEFINED)
}
