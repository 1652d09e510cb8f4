//! Sorting: by the arrays' own sort if there is a comparator, and otherwise as unsigned integers.

use tiderace_runtime::function::Args;
use tiderace_runtime::heap::{Gc, List};
use tiderace_runtime::library::Intrinsic;
use tiderace_runtime::object::{Array, ElementType, TypedArray};
use tiderace_runtime::{JsResult, Value, Vm};

use super::copy::duplicate;
use super::{validate, with_length};

/// The most elements that are sorted between two polls.
const UNINTERRUPTED: usize = 1 << 18;

pub(super) fn sort(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let (array, length) = receiver(vm, args)?;
    sort_in_place(vm, array, length, args.get(0))
}

pub(super) fn to_sorted(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let (array, length) = receiver(vm, args)?;
    let copy = duplicate(vm, array)?;
    sort_in_place(vm, copy, length, args.get(0))
}

fn receiver(vm: &mut Vm, args: &Args<'_>) -> JsResult<(Gc<TypedArray>, usize)> {
    let compare = args.get(0);
    if compare.is_undefined() || compare.is_callable() {
        with_length(vm, args.this)
    } else {
        Err(vm.not_callable(compare))
    }
}

fn sort_in_place(
    vm: &mut Vm,
    array: Gc<TypedArray>,
    length: usize,
    compare: Value,
) -> JsResult<Value> {
    vm.check_allocation(length * size_of::<u64>())?;
    if compare.is_undefined() {
        return sort_numerically(vm, array).map(|()| array.into());
    }
    let mut items = List::with_capacity(vm, length);
    for index in 0..length {
        vm.poll()?;
        let element = array.element(vm, index).unwrap_or_default();
        items.push(vm, element);
    }
    let (items, sort) = (
        Array::from_values(vm, &items).object(),
        vm.intrinsic(Intrinsic::ArraySort),
    );
    vm.call(sort.into(), items.into(), &[compare])?;
    for index in 0..length {
        let element = items.get(vm, index)?;
        array.set_element(vm, index, element)?;
    }
    Ok(array.into())
}

/// Each element becomes a key whose order as an unsigned integer is the element's, with -0 before 0
/// and NaN last.
fn sort_numerically(vm: &mut Vm, array: Gc<TypedArray>) -> JsResult<()> {
    use ElementType::*;
    let (element_type, size) = (array.element_type, array.element_type.size());
    let sign = 1u64 << (8 * size - 1);
    let magnitude = sign - 1;
    // What to flip in an element that is not negative, and in one that is.
    let (positive, negative, infinity) = match element_type {
        Uint8 | Uint8Clamped | Uint16 | Uint32 | BigUint64 => (0, 0, magnitude),
        Int8 | Int16 | Int32 | BigInt64 => (sign, sign, magnitude),
        Float16 | Float32 | Float64 => (
            sign,
            sign | magnitude,
            element_type.encode(vm, f64::INFINITY.into())?,
        ),
    };
    let elements = validate(vm, array)?.chunks_exact(size);
    let mut keys = Vec::new();
    keys.try_reserve_exact(elements.len())
        .map_err(|_| vm.range_error("There is no memory to sort the array in"))?;
    for element in elements.clone() {
        vm.poll()?;
        let bits = element_type.read(element);
        let bits = if bits & magnitude > infinity {
            bits & magnitude
        } else {
            bits
        };
        keys.push(bits ^ if bits & sign == 0 { positive } else { negative });
    }
    sort_keys(vm, &mut keys)?;
    for (element, key) in elements.zip(keys) {
        element_type.write(
            element,
            key ^ if key & sign == 0 { negative } else { positive },
        );
    }
    Ok(())
}

fn sort_keys(vm: &mut Vm, keys: &mut [u64]) -> JsResult<()> {
    vm.poll()?;
    if keys.len() <= UNINTERRUPTED {
        keys.sort_unstable();
        return Ok(());
    }
    let (low, _, high) = keys.select_nth_unstable(keys.len() / 2);
    sort_keys(vm, low).and_then(|()| sort_keys(vm, high))
}
