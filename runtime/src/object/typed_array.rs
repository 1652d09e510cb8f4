//! Array buffers and the typed arrays that view them.
#![allow(unsafe_code)]

use std::cell::Cell;

use super::{
    Attributes, Class, Exotic, Instance, Object, Payload, Property, PropertyDescriptor,
    PropertyKey, object_type,
};
use crate::bigint::JsBigInt;
use crate::heap::{Bytes, CellKind, Gc, List, trace_fields};
use crate::ops::{float16, string_to_number, to_int32};
use crate::{JsResult, Value, Vm};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum ElementType {
    Int8,
    Uint8,
    Uint8Clamped,
    Int16,
    Uint16,
    Int32,
    Uint32,
    Float32,
    Float64,
    Float16,
    BigInt64,
    BigUint64,
}

impl ElementType {
    pub const ALL: [ElementType; 12] = {
        use ElementType::*;
        [
            Int8,
            Uint8,
            Uint8Clamped,
            Int16,
            Uint16,
            Int32,
            Uint32,
            Float32,
            Float64,
            Float16,
            BigInt64,
            BigUint64,
        ]
    };

    #[inline]
    pub const fn size(self) -> usize {
        match self {
            Self::Int8 | Self::Uint8 | Self::Uint8Clamped => 1,
            Self::Int16 | Self::Uint16 | Self::Float16 => 2,
            Self::Int32 | Self::Uint32 | Self::Float32 => 4,
            Self::Float64 | Self::BigInt64 | Self::BigUint64 => 8,
        }
    }

    #[inline]
    pub fn is_bigint(self) -> bool {
        matches!(self, Self::BigInt64 | Self::BigUint64)
    }

    /// The header flags in which a typed array has its type. The others are those of any object.
    pub const FLAGS_MASK: u8 = 0xf0;

    /// The header flags of a typed array of this type.
    pub fn flags(self) -> u8 {
        (self as u8) << Self::FLAGS_MASK.trailing_zeros()
    }

    /// Converts `value`, which may run JavaScript, to an element in the low `size` bytes of the
    /// result.
    #[inline]
    pub fn encode(self, vm: &mut Vm, value: Value) -> JsResult<u64> {
        if self.is_bigint() {
            return Ok(value.to_bigint(vm)?.integer().low_bits());
        }
        let number = value.to_number(vm)?;
        Ok(match self {
            Self::Uint8Clamped => (number.round_ties_even() as u8).into(),
            Self::Float16 => float16::from_f64(number).into(),
            Self::Float32 => (number as f32).to_bits().into(),
            Self::Float64 => number.to_bits(),
            _ => to_int32(number) as u64,
        })
    }

    #[inline]
    pub fn decode(self, vm: &mut Vm, bits: u64) -> Value {
        match self {
            Self::Int8 => Value::int((bits as i8).into()),
            Self::Uint8 | Self::Uint8Clamped => Value::int((bits as u8).into()),
            Self::Int16 => Value::int((bits as i16).into()),
            Self::Uint16 => Value::int((bits as u16).into()),
            Self::Int32 => Value::int(bits as i32),
            Self::Uint32 => (bits as u32).into(),
            Self::Float16 => float16::to_f64(bits as u16).into(),
            Self::Float32 => f64::from(f32::from_bits(bits as u32)).into(),
            Self::Float64 => f64::from_bits(bits).into(),
            Self::BigInt64 => JsBigInt::from_i128(vm, (bits as i64).into()).into(),
            Self::BigUint64 => JsBigInt::from_i128(vm, bits.into()).into(),
        }
    }

    /// Reads one little-endian element from the start of `bytes`.
    #[inline]
    pub fn read(self, bytes: &[Cell<u8>]) -> u64 {
        bytes[..self.size()]
            .iter()
            .rev()
            .fold(0, |bits, byte| bits << 8 | u64::from(byte.get()))
    }

    #[inline]
    pub fn write(self, bytes: &[Cell<u8>], bits: u64) {
        bytes[..self.size()]
            .iter()
            .zip(bits.to_le_bytes())
            .for_each(|(cell, byte)| cell.set(byte));
    }
}

pub struct ArrayBuffer {
    /// None once detached. Only a resizable buffer may replace it.
    pub bytes: Option<Gc<Bytes>>,
    pub byte_length: usize,
    /// Present in a resizable buffer.
    pub max_byte_length: Option<usize>,
}

trace_fields!(ArrayBuffer { bytes } no_cells { byte_length, max_byte_length });

impl Payload for ArrayBuffer {}

impl ArrayBuffer {
    /// So every index, offset and length of a view is an int32.
    pub const MAX_LENGTH: usize = i32::MAX as usize;

    /// Where `byte_length` lies in the buffer's cell.
    pub fn length_offset() -> usize {
        let example = ArrayBuffer {
            bytes: None,
            byte_length: 0,
            max_byte_length: None,
        };
        Instance::data_offset(example) + std::mem::offset_of!(ArrayBuffer, byte_length)
    }
}

impl Gc<Instance<ArrayBuffer>> {
    pub fn detach(self, vm: &mut Vm) {
        let cause = || vm.locate_change(format_args!("a buffer was detached"));
        vm.protectors.no_detached_buffers.fire_because(&cause);
        let mut buffer = self.data_mut(vm);
        (buffer.bytes, buffer.byte_length) = (None, 0);
    }
}

#[repr(C)]
pub struct TypedArray {
    pub base: Object,
    /// The address and number of the elements, until the buffer is detached. A view of a resizable
    /// buffer or of shared bytes has none here, and takes the slow path.
    pub data: usize,
    pub fixed_length: usize,
    pub element_type: ElementType,
    pub buffer: Gc<Instance<ArrayBuffer>>,
    pub byte_offset: usize,
    /// None if the array follows the length of its buffer.
    pub declared_length: Option<usize>,
}

object_type!(TypedArray, CellKind::TypedArray);
trace_fields! {
    TypedArray { base, buffer }
    no_cells { data, fixed_length, element_type, byte_offset, declared_length }
}

impl TypedArray {
    /// The caller has checked that the view is aligned and lies within the buffer.
    pub fn new(
        vm: &mut Vm,
        prototype: Gc<Object>,
        element_type: ElementType,
        buffer: Gc<Instance<ArrayBuffer>>,
        byte_offset: usize,
        declared_length: Option<usize>,
    ) -> Gc<TypedArray> {
        let fixed = buffer
            .data()
            .bytes
            .filter(|bytes| buffer.data().max_byte_length.is_none() && !bytes.is_shared())
            .zip(declared_length);
        let (data, fixed_length) = fixed.map_or((0, 0), |(bytes, length)| {
            (
                bytes.cells()[byte_offset..][..length * element_type.size()].as_ptr() as usize,
                length,
            )
        });
        let shape = vm.root_shape(Some(prototype), Class::TypedArray(element_type), 0);
        let base = Object::base(vm, CellKind::TypedArray, shape.id, element_type.flags());
        vm.allocate(
            TypedArray {
                base,
                data,
                fixed_length,
                element_type,
                buffer,
                byte_offset,
                declared_length,
            },
            0,
        )
    }

    /// The bytes of the elements, or none if the array is out of bounds or detached.
    #[inline]
    pub fn bytes<'a>(&self) -> Option<&'a [Cell<u8>]> {
        self.part_of(self.buffer.data().bytes?.cells())
    }

    /// The same, for code that does not write them.
    #[inline]
    pub fn readable<'a>(&self) -> Option<&'a [Cell<u8>]> {
        self.part_of(self.buffer.data().bytes?.readable())
    }

    #[inline]
    fn part_of<'a>(&self, storage: &'a [Cell<u8>]) -> Option<&'a [Cell<u8>]> {
        let size = self.element_type.size();
        let rest = storage.get(self.byte_offset..self.buffer.data().byte_length)?;
        rest.get(..self.declared_length.unwrap_or_else(|| rest.len() / size) * size)
    }

    /// None if the array is out of bounds or detached.
    #[inline]
    pub fn length(&self) -> Option<usize> {
        self.readable()
            .map(|bytes| bytes.len() >> self.element_type.size().trailing_zeros())
    }

    #[inline]
    fn element_bytes<'a>(&self, index: usize) -> Option<&'a [Cell<u8>]> {
        self.bytes_from(self.readable()?, index)
    }

    #[inline]
    fn bytes_from<'a>(&self, bytes: &'a [Cell<u8>], index: usize) -> Option<&'a [Cell<u8>]> {
        bytes
            .get(index.checked_mul(self.element_type.size())?..)
            .filter(|rest| !rest.is_empty())
    }

    #[inline(always)]
    pub(crate) fn has_fixed_element(&self, vm: &Vm, index: usize) -> bool {
        index < self.fixed_length
            && (vm.protectors.no_detached_buffers.holds() || self.buffer.data().bytes.is_some())
    }

    /// The element, if it is of a common type and can be read without a look at the buffer.
    #[inline(always)]
    pub(crate) fn fixed_number(&self, vm: &Vm, index: usize) -> Option<Value> {
        macro_rules! read {
            ($type:ty) => {
                // SAFETY: `data` points to `fixed_length` aligned elements of this type until the
                // buffer is detached.
                unsafe { (self.data as *const $type).add(index).read() }
            };
        }
        Some(match self.element_type {
            _ if !self.has_fixed_element(vm, index) => return None,
            ElementType::Int8 => Value::int(read!(i8).into()),
            ElementType::Uint8 | ElementType::Uint8Clamped => Value::int(read!(u8).into()),
            ElementType::Int16 => Value::int(read!(i16).into()),
            ElementType::Uint16 => Value::int(read!(u16).into()),
            ElementType::Int32 => Value::int(read!(i32)),
            ElementType::Uint32 => read!(u32).into(),
            ElementType::Float32 => f64::from(read!(f32)).into(),
            ElementType::Float64 => read!(f64).into(),
            ElementType::Float16 | ElementType::BigInt64 | ElementType::BigUint64 => return None,
        })
    }

    /// Writes such an element if `value` is a number, and says whether it did.
    #[inline(always)]
    pub(crate) fn set_fixed_number(&self, vm: &Vm, index: usize, value: Value) -> bool {
        macro_rules! write_as {
            ($type:ty, $value:expr) => {{
                let element = $value as $type;
                // SAFETY: as above.
                unsafe { (self.data as *mut $type).add(index).write(element) }
            }};
        }
        let Some(number) = value
            .as_number()
            .filter(|_| self.has_fixed_element(vm, index))
        else {
            return false;
        };
        let int = || value.as_int().unwrap_or_else(|| to_int32(number));
        match self.element_type {
            ElementType::Int8 | ElementType::Uint8 => write_as!(u8, int()),
            ElementType::Int16 | ElementType::Uint16 => write_as!(u16, int()),
            ElementType::Int32 | ElementType::Uint32 => write_as!(u32, int()),
            ElementType::Float32 => write_as!(f32, number),
            ElementType::Float64 => write_as!(f64, number),
            _ => return false,
        }
        true
    }

    /// [TypedArrayGetElement](https://tc39.es/ecma262/#sec-typedarraygetelement)
    #[inline]
    pub fn element(&self, vm: &mut Vm, index: usize) -> Option<Value> {
        if let Some(number) = self.fixed_number(vm, index) {
            return Some(number);
        }
        self.element_bytes(index)
            .map(|bytes| self.element_type.decode(vm, self.element_type.read(bytes)))
    }

    /// [TypedArraySetElement](https://tc39.es/ecma262/#sec-typedarraysetelement)
    #[inline]
    pub fn set_element(&self, vm: &mut Vm, index: usize, value: Value) -> JsResult<()> {
        let bits = self.element_type.encode(vm, value)?;
        if let Some(bytes) = self.bytes().and_then(|bytes| self.bytes_from(bytes, index)) {
            self.element_type.write(bytes, bits);
        }
        Ok(())
    }
}

pub(super) struct TypedArrayExotic;

/// The array and the index that an intercepted key means. No array is long enough for a key that is
/// no array index.
fn target(object: Gc<Object>, key: PropertyKey) -> (Gc<TypedArray>, usize) {
    (
        object.cast().expect("only typed arrays have this class"),
        key.as_index().map_or(usize::MAX, |at| at as usize),
    )
}

impl Exotic for TypedArrayExotic {
    /// [CanonicalNumericIndexString](https://tc39.es/ecma262/#sec-canonicalnumericindexstring)
    fn intercepts(&self, vm: &mut Vm, key: PropertyKey) -> bool {
        let Some(name) = key.as_name() else {
            return key.as_index().is_some();
        };
        let chars = name.chars(vm);
        let may_be_number = chars
            .get(0)
            .is_some_and(|first| b"-0123456789IN".iter().any(|&byte| first == byte.into()));
        // No number takes more characters than this.
        const MAX_NUMBER_LENGTH: usize = 32;
        may_be_number
            && chars.len() <= MAX_NUMBER_LENGTH
            && (name.to_string() == "-0"
                || vm
                    .number_to_string(string_to_number(chars))
                    .equals(vm, name))
    }

    fn get_own_property(
        &self,
        vm: &mut Vm,
        object: Gc<Object>,
        key: PropertyKey,
    ) -> JsResult<Option<Property>> {
        let (array, index) = target(object, key);
        Ok(array
            .element(vm, index)
            .map(|value| Property::data(value, Attributes::ALL)))
    }

    fn define_own_property(
        &self,
        vm: &mut Vm,
        object: Gc<Object>,
        key: PropertyKey,
        descriptor: PropertyDescriptor,
    ) -> JsResult<bool> {
        let (array, index) = target(object, key);
        let restricts = [
            descriptor.configurable,
            descriptor.enumerable,
            descriptor.writable,
        ]
        .contains(&Some(false));
        if array.element_bytes(index).is_none() || restricts || descriptor.is_accessor() {
            return Ok(false);
        }
        descriptor
            .value
            .map_or(Ok(()), |value| array.set_element(vm, index, value))
            .map(|()| true)
    }

    fn has_property(&self, _: &mut Vm, object: Gc<Object>, key: PropertyKey) -> JsResult<bool> {
        let (array, index) = target(object, key);
        Ok(array.element_bytes(index).is_some())
    }

    fn get(&self, vm: &mut Vm, object: Gc<Object>, key: PropertyKey, _: Value) -> JsResult<Value> {
        let (array, index) = target(object, key);
        Ok(array.element(vm, index).unwrap_or_default())
    }

    fn set(
        &self,
        vm: &mut Vm,
        object: Gc<Object>,
        key: PropertyKey,
        value: Value,
        receiver: Value,
    ) -> JsResult<bool> {
        let (array, index) = target(object, key);
        if receiver == object.into() {
            return array.set_element(vm, index, value).map(|()| true);
        }
        Ok(
            array.element_bytes(index).is_none()
                || object.ordinary_set(vm, key, value, receiver)?,
        )
    }

    fn delete(&self, vm: &mut Vm, object: Gc<Object>, key: PropertyKey) -> JsResult<bool> {
        Ok(!self.has_property(vm, object, key)?)
    }

    fn own_keys(&self, vm: &mut Vm, object: Gc<Object>) -> JsResult<List<PropertyKey>> {
        let length = object
            .cast::<TypedArray>()
            .and_then(|array| array.length())
            .unwrap_or(0);
        object.indices_and_own_keys(vm, length)
    }

    fn prevent_extensions(&self, vm: &mut Vm, object: Gc<Object>) -> JsResult<bool> {
        let is_fixed = object
            .cast::<TypedArray>()
            .is_some_and(|array| array.buffer.data().max_byte_length.is_none());
        if is_fixed {
            object.forbid_extensions(vm);
        }
        Ok(is_fixed)
    }
}
