//! The rare halves of inline operations. They run no JavaScript and do not throw.
//!
//! Compiled code reaches them through a thunk that preserves every register, so that they cost a
//! hot loop nothing.
#![allow(unsafe_code)]

use super::Trampoline;
use crate::bigint::{JsBigInt, shifted_low_bits};
use crate::heap::{Gc, Values};
use crate::object::{Array, Object};
use crate::string::JsString;
use crate::{Value, Vm, trampoline};

#[derive(Clone, Copy, Debug)]
#[repr(u64)]
pub enum SlowPath {
    /// `(cell)`: the write barrier.
    Remember,
    /// `(elements, index)`: the write barrier of an element.
    RememberElement,
    /// `(size)`: the address of a cell that is yet to be written.
    Allocate,
    /// `(size, count)`: the same for neighbouring cells.
    AllocateSeveral,
    /// `(object, index)`: overflow slots that have this one.
    GrowSlots,
    /// `(array, index)`: dense elements that have this one, or 0.
    GrowElements,
    /// `(elements, index, value)`: a store that widens the kind or encodes a double.
    SetElement,
    /// `(string)`: gives a rope its code units.
    Flatten,
    /// `(unit)`: a string.
    StringOfUnit,
    /// `(left, right)`: 0 or 1.
    StrictEqual,
    /// `(value)`: 0 or 1.
    Truthy,
    /// `(object)`: 0 or 1.
    IsExotic,
    /// `(bigint, amount)`: its low 64 bits after a right shift by less than 64.
    ShiftBigInt,
}

#[repr(C)]
pub struct SlowCall {
    pub path: SlowPath,
    pub arguments: [u64; 3],
    pub result: u64,
}

pub const RUN_SLOW_PATH: Trampoline = trampoline!(run_slow_path);

/// # Safety
/// The arguments must be what the path documents.
unsafe extern "C" fn run_slow_path(vm: &mut Vm, call: &mut SlowCall) {
    let [first, second, _] = call.arguments;
    // SAFETY: the caller promises that the arguments read this way are values.
    let value = |index: usize| unsafe { Value::from_bits(call.arguments[index]) };
    fn cell<T>(address: u64) -> Gc<T> {
        // SAFETY: the caller promises that the arguments read this way are cells of these types.
        unsafe { Gc::from_address(address as usize) }
    }
    call.result = match call.path {
        SlowPath::Remember => return vm.heap.remember(cell(first)),
        SlowPath::RememberElement => return vm.heap.remember_slot(cell(first), second as usize),
        SlowPath::Allocate => vm.allocate_raw(first as usize) as u64,
        SlowPath::AllocateSeveral => vm.allocate_several(first as usize, second as usize) as u64,
        SlowPath::GrowSlots => {
            cell::<Object>(first).grow_slots(vm, second as usize);
            cell::<Object>(first).slots.get().address() as u64
        }
        SlowPath::GrowElements => cell::<Array>(first)
            .object()
            .make_room(vm, second as usize)
            .map_or(0, |elements| elements.address() as u64),
        SlowPath::SetElement => {
            return cell::<Values>(first).set_element(vm, second as usize, value(2));
        }
        SlowPath::Flatten => cell::<JsString>(first).chars(vm).len() as u64,
        SlowPath::StringOfUnit => JsString::from_unit(vm, first as u16).address() as u64,
        SlowPath::StrictEqual => value(0).strictly_equals(vm, value(1)).into(),
        SlowPath::Truthy => value(0).is_truthy().into(),
        SlowPath::ShiftBigInt => shifted_low_bits(cell::<JsBigInt>(first).integer(), second),
        SlowPath::IsExotic => cell::<Object>(first).exotic(vm).is_some().into(),
    };
}
