//! [DataView objects](https://tc39.es/ecma262/#sec-dataview-objects)

use std::cell::Cell;

use super::Buffer;
use super::buffer::require_attached;
use crate::builtins::{Intrinsic, Member, Spec};
use crate::function::Args;
use crate::object::{ElementType, Instance, Payload};
use crate::{JsResult, Value, Vm, trace_fields};

pub static CONSTRUCTOR: Spec = Spec::constructor("DataView", 1, construct, Intrinsic::DataViewPrototype, &[]);

macro_rules! prototype {
    ($($type:ident)*) => {
        Spec::object(&[
            Member::intrinsic("constructor", Intrinsic::DataView),
            Member::getter("buffer", |vm, args| Ok(this(vm, args)?.buffer.into())),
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
pub(super) struct DataView {
    buffer: Buffer,
    byte_offset: usize,
    /// None if the view follows the length of its buffer.
    declared_length: Option<usize>,
}

trace_fields!(DataView { buffer });

impl Payload for DataView {}

impl DataView {
    #[inline]
    fn bytes_in_bounds<'a>(self) -> Option<&'a [Cell<u8>]> {
        let buffer = self.buffer.data();
        let rest = buffer.bytes?.cells().get(self.byte_offset..buffer.byte_length)?;
        rest.get(..self.declared_length.unwrap_or(rest.len()))
    }

    #[inline]
    fn bytes<'a>(self, vm: &mut Vm) -> JsResult<&'a [Cell<u8>]> {
        self.bytes_in_bounds().ok_or_else(|| vm.type_error("The DataView is detached or out of bounds"))
    }

    #[inline]
    fn element_bytes<'a>(self, vm: &mut Vm, index: u64, element_type: ElementType) -> JsResult<&'a [Cell<u8>]> {
        let bytes = self.bytes(vm)?.get(index as usize..index as usize + element_type.size());
        bytes.ok_or_else(|| vm.range_error("Offset is outside the bounds of the DataView"))
    }

    /// The constructor's check, which it makes whenever a program may have changed the buffer.
    fn require_within_buffer(self, vm: &mut Vm) -> JsResult<()> {
        require_attached(vm, self.buffer)?;
        self.bytes_in_bounds().map(|_| ()).ok_or_else(|| vm.range_error("The DataView does not fit in its buffer"))
    }
}

#[inline]
fn this(vm: &mut Vm, args: &Args<'_>) -> JsResult<DataView> {
    Ok(*args.this_instance::<DataView>(vm, "DataView")?.data())
}

fn construct(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    args.require_new(vm, "DataView")?;
    let buffer: Buffer =
        args.get(0).as_instance().ok_or_else(|| vm.type_error(format!("{:?} is not an ArrayBuffer", args.get(0))))?;
    let mut view = DataView { buffer, byte_offset: args.get(1).to_index(vm)? as usize, declared_length: None };
    view.require_within_buffer(vm)?;
    if !args.get(2).is_undefined() {
        let available = view.bytes(vm)?.len();
        let length = args.get(2).to_index(vm)? as usize;
        if length > available {
            return Err(vm.range_error(format!("Invalid DataView length {length}")));
        }
        view.declared_length = Some(length);
    }
    let prototype = args.new_prototype(vm, Intrinsic::DataViewPrototype)?;
    view.require_within_buffer(vm)?;
    Ok(Instance::new(vm, Some(prototype), view).into())
}

fn byte_offset(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let view = this(vm, args)?;
    view.bytes(vm).map(|_| view.byte_offset.into())
}

/// Between little-endian order and the one asked for, in either direction.
#[inline]
fn reorder(bits: u64, element_type: ElementType, is_little_endian: Value) -> u64 {
    if is_little_endian.is_truthy() { bits } else { bits.swap_bytes() >> (64 - 8 * element_type.size()) }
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
    let (view, index, bits) = (this(vm, args)?, args.get(0).to_index(vm)?, element_type.encode(vm, args.get(1))?);
    element_type.write(view.element_bytes(vm, index, element_type)?, reorder(bits, element_type, args.get(2)));
    Ok(Value::UNDEFINED)
}
