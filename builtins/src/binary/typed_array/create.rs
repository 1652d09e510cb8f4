//! Making typed arrays: the constructors, `from`, `of`, `subarray` and species.

use std::cell::Cell;

use tiderace_runtime::function::Args;
use tiderace_runtime::heap::{Gc, List};
use tiderace_runtime::object::{ElementType, Object, TypedArray};
use tiderace_runtime::ops::IteratorRecord;
use tiderace_runtime::string::WellKnown;
use tiderace_runtime::{JsResult, Value, Vm};

use super::{copy, end_index, kinds, require, start_index};
use crate::binary::{Buffer, buffer};

/// [TypedArray](https://tc39.es/ecma262/#sec-typedarray)
pub(super) fn construct(
    vm: &mut Vm,
    args: &Args<'_>,
    element_type: ElementType,
) -> JsResult<Gc<TypedArray>> {
    let (kind, first) = (kinds::of(element_type), args.get(0));
    args.require_new(vm, kind.name)?;
    let length = if first.is_object() {
        0
    } else {
        first.to_index(vm)?
    };
    let prototype = args.new_prototype(vm, kind.prototype)?;
    if !first.is_object() {
        return allocate(vm, prototype, element_type, length);
    }
    if let Some(buffer) = first.as_instance() {
        return view(vm, prototype, element_type, buffer, args);
    }
    if first.cast::<TypedArray>().is_some() {
        let (source, length) = super::with_length(vm, first)?;
        let array = allocate(vm, prototype, element_type, length as u64)?;
        return copy::copy_elements(vm, array, 0, source, length).map(|()| array);
    }
    let (source, length) = Source::of(vm, first)?;
    let array = allocate(vm, prototype, element_type, length)?;
    source
        .fill(vm, array, length, |_, value, _| Ok(value))
        .map(|()| array)
}

/// Zeroes, with the original prototype.
pub(crate) fn with_length(
    vm: &mut Vm,
    element_type: ElementType,
    length: usize,
) -> JsResult<Gc<TypedArray>> {
    let prototype = vm.intrinsic(kinds::of(element_type).prototype);
    allocate(vm, prototype, element_type, length as u64)
}

pub(crate) fn from_bytes(
    vm: &mut Vm,
    element_type: ElementType,
    bytes: &[Cell<u8>],
) -> JsResult<Gc<TypedArray>> {
    let array = with_length(vm, element_type, bytes.len() / element_type.size())?;
    buffer::copy_forwards(array.bytes().unwrap_or_default(), bytes);
    Ok(array)
}

fn allocate(
    vm: &mut Vm,
    prototype: Gc<Object>,
    element_type: ElementType,
    length: u64,
) -> JsResult<Gc<TypedArray>> {
    let buffer = buffer::allocate(vm, length * element_type.size() as u64)?;
    Ok(TypedArray::new(
        vm,
        prototype,
        element_type,
        buffer,
        0,
        Some(length as usize),
    ))
}

/// [InitializeTypedArrayFromArrayBuffer](https://tc39.es/ecma262/#sec-initializetypedarrayfromarraybuffer)
fn view(
    vm: &mut Vm,
    prototype: Gc<Object>,
    element_type: ElementType,
    buffer: Buffer,
    args: &Args<'_>,
) -> JsResult<Gc<TypedArray>> {
    let (name, size) = (kinds::of(element_type).name, element_type.size());
    let offset = args.get(1).to_index(vm)? as usize;
    if !offset.is_multiple_of(size) {
        return Err(vm.range_error(format!(
            "The start offset of {name} must be a multiple of {size}"
        )));
    }
    let mut length = if args.get(2).is_undefined() {
        None
    } else {
        Some(args.get(2).to_index(vm)? as usize)
    };
    buffer::require_attached(vm, buffer)?;
    let available = buffer.data().byte_length.checked_sub(offset);
    let available = available.filter(|&available| length.unwrap_or(0) * size <= available);
    let available = available
        .ok_or_else(|| vm.range_error(format!("The {name} does not fit in its buffer")))?;
    if length.is_none() && buffer.data().max_byte_length.is_none() {
        if !available.is_multiple_of(size) {
            return Err(vm.range_error(format!(
                "The byte length of {name} must be a multiple of {size}"
            )));
        }
        length = Some(available / size);
    }
    Ok(TypedArray::new(
        vm,
        prototype,
        element_type,
        buffer,
        offset,
        length,
    ))
}

/// What a new array gets its elements from.
enum Source {
    Iterated(List),
    ArrayLike(Gc<Object>),
}

impl Source {
    fn of(vm: &mut Vm, value: Value) -> JsResult<(Source, u64)> {
        let list = if vm.iterates_as_array(value) {
            vm.iterable_to_list(value)?
        } else if let Some(method) = value.get_method(vm, WellKnown::Iterator)? {
            let (iterator, mut list) =
                (IteratorRecord::from_method(vm, value, method)?, List::new());
            while let Some(value) = iterator.step_value(vm)? {
                list.push(vm, value);
            }
            list
        } else {
            let object = value.to_object(vm)?;
            return Ok((Source::ArrayLike(object), object.length_of_array_like(vm)?));
        };
        let length = list.len() as u64;
        Ok((Source::Iterated(list), length))
    }

    fn fill(
        &self,
        vm: &mut Vm,
        array: Gc<TypedArray>,
        length: u64,
        map: impl Fn(&mut Vm, Value, usize) -> JsResult<Value>,
    ) -> JsResult<()> {
        (0..length as usize).try_for_each(|index| {
            vm.poll()?;
            let value = match self {
                Source::Iterated(list) => list[index],
                Source::ArrayLike(object) => object.get(vm, index)?,
            };
            let value = map(vm, value, index)?;
            array.set_element(vm, index, value)
        })
    }
}

pub(super) fn from(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let mapper = args.get(1);
    if args.this.as_constructor().is_none() {
        return Err(vm.type_error(format!("{:?} is not a constructor", args.this)));
    }
    if !mapper.is_undefined() && !mapper.is_callable() {
        return Err(vm.not_callable(mapper));
    }
    let (source, length) = Source::of(vm, args.get(0))?;
    let array = create_from_constructor(vm, args.this, &[length.into()])?;
    source.fill(vm, array, length, |vm, value, index| {
        if mapper.is_undefined() {
            Ok(value)
        } else {
            vm.call(mapper, args.get(2), &[value, index.into()])
        }
    })?;
    Ok(array.into())
}

pub(super) fn of(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let array = create_from_constructor(vm, args.this, &[args.values.len().into()])?;
    args.values
        .iter()
        .enumerate()
        .try_for_each(|(index, &value)| array.set_element(vm, index, value))?;
    Ok(array.into())
}

pub(super) fn subarray(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let array = require(vm, args.this)?;
    let length = array.length().unwrap_or(0);
    let (start, end) = (
        start_index(vm, args.get(0), length)?,
        end_index(vm, args.get(1), length)?,
    );
    let offset = array.byte_offset + start * array.element_type.size();
    let arguments = [
        array.buffer.into(),
        offset.into(),
        end.saturating_sub(start).into(),
    ];
    let follows_buffer = array.declared_length.is_none() && args.get(1).is_undefined();
    species_create(vm, array, &arguments[..if follows_buffer { 2 } else { 3 }]).map(Value::from)
}

/// [TypedArrayCreateFromCtor](https://tc39.es/ecma262/#sec-typedarraycreatefromctor). A lone
/// argument is a length.
fn create_from_constructor(
    vm: &mut Vm,
    constructor: Value,
    arguments: &[Value],
) -> JsResult<Gc<TypedArray>> {
    let result = vm.construct(constructor, arguments, constructor)?;
    let (array, length) = super::with_length(vm, result.into())?;
    match arguments {
        [wanted] if wanted.to_number(vm)? > length as f64 => {
            Err(vm.type_error("The new typed array is too short"))
        }
        _ => Ok(array),
    }
}

/// [TypedArraySpeciesCreate](https://tc39.es/ecma262/#typedarray-species-create)
pub(super) fn species_create(
    vm: &mut Vm,
    original: Gc<TypedArray>,
    arguments: &[Value],
) -> JsResult<Gc<TypedArray>> {
    let constructor = original
        .object()
        .species_constructor(vm, kinds::of(original.element_type).constructor)?;
    let array = create_from_constructor(vm, constructor, arguments)?;
    copy::require_same_content(vm, array, original).map(|()| array)
}

/// The same, for `scripts`.
pub(crate) fn species_with_length(vm: &mut Vm, original: Value, length: Value) -> JsResult<Value> {
    let original = require(vm, original)?;
    species_create(vm, original, &[length]).map(Value::from)
}
