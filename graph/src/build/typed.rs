//! Loads and stores of the elements of typed arrays, and the conversions that data views share.
//!
//! The data and the length fields of a typed array never change, so those of a constant array are
//! constants. They hold until its buffer is detached. An array over a resizable buffer or over shared
//! bytes has 0 in its length field, and so fails every bounds check.

use tiderace_runtime::heap::Gc;
use tiderace_runtime::object::{ElementType, TypedArray};

use super::Assembler;
use crate::ir::{Accepts, Field, FloatOp, FloatUnaryOp, IntOp, Node, Op, Rep, Signedness};

impl Assembler<'_> {
    pub(super) fn is_typed_array(&mut self, value: Node, element: ElementType) -> Node {
        match self.constant_typed_array(value) {
            Some(array) => self.graph.boolean(array.element_type == element),
            None => self.pure(Op::IsTypedArray(element), &[value]),
        }
    }

    pub(super) fn load_typed(&mut self, element: ElementType, array: Node, index: Node) -> Node {
        let index = self.shifted_without_sign(array, index);
        let data = self.checked_typed_data(array, index);
        let loaded = self.emit(Op::LoadTyped(element), &[data, index]);
        self.number_of_element(element, loaded)
    }

    pub(super) fn store_typed(
        &mut self,
        element: ElementType,
        array: Node,
        index: Node,
        value: Node,
    ) {
        let index = self.shifted_without_sign(array, index);
        let data = self.checked_typed_data(array, index);
        let converted = self.element_of_number(element, value);
        self.emit(Op::StoreTyped(element), &[data, index, converted]);
    }

    /// Turns the index of `words[p >> 2]` into `p >>> 2`, which needs no extension to 64 bits. They
    /// differ only for a negative `p`, and then both are out of bounds.
    fn shifted_without_sign(&mut self, array: Node, index: Node) -> Node {
        if self.graph[index].op != Op::Int32(IntOp::ShiftRight) {
            return index;
        }
        let [address, count] = self.graph[index].operands();
        match (self.constant_typed_array(array), self.graph.as_int32(count)) {
            (Some(array), Some(count @ 1..=3)) if array.fixed_length <= 1 << (31 - count) => {
                self.int_op(IntOp::ShiftRightUnsigned, address, count)
            }
            _ => index,
        }
    }

    /// The address of the first element, after a guard that `index` is within the array.
    pub fn checked_typed_data(&mut self, array: Node, index: Node) -> Node {
        let length;
        let data;
        if let Some(constant) = self.constant_typed_array(array)
            && let Ok(constant_length) = i32::try_from(constant.fixed_length)
        {
            length = self.graph.int32(constant_length);
            data = self.pure(Op::Address(constant.data), &[]);
        } else {
            length = self.load(Field::TypedLength, array);
            data = self.load(Field::TypedData, array);
        }
        self.check_bounds(index, length);
        self.check_attached(array);
        data
    }

    /// It needs no guard until the program has detached some buffer.
    pub fn check_attached(&mut self, array: Node) {
        if self.assume_no_detached_buffers() {
            return;
        }
        let buffer = self.load(Field::TypedBuffer, array);
        let length = self.load(Field::BufferLength, buffer);
        let first = self.graph.int32(0);
        self.check_bounds(first, length);
    }

    fn constant_typed_array(&self, node: Node) -> Option<Gc<TypedArray>> {
        self.graph.as_constant(node)?.cast()
    }

    /// The number that a loaded element stands for. Only a uint32 or a BigInt may not fit in what
    /// it was loaded as.
    pub fn number_of_element(&mut self, element: ElementType, loaded: Node) -> Node {
        if element == ElementType::Uint32 {
            self.pure(Op::Uint32ToFloat64, &[loaded])
        } else if let Some(signedness) = Signedness::of_element(element) {
            self.pure(Op::BigIntOfWord(signedness), &[loaded])
        } else {
            loaded
        }
    }

    /// `value` as an element of this type is stored, after a guard that it is a number or a BigInt.
    pub fn element_of_number(&mut self, element: ElementType, value: Node) -> Node {
        if element == ElementType::Uint8Clamped {
            let float = self.emit(Op::CheckedToFloat64(Accepts::Numbers), &[value]);
            self.clamp_to_byte(float)
        } else if element.is_bigint() {
            self.low_word(value)
        } else if Rep::of_element(element) == Rep::Float64 {
            self.emit(Op::CheckedToFloat64(Accepts::Numbers), &[value])
        } else {
            self.emit(Op::CheckedTruncate(Accepts::Numbers), &[value])
        }
    }

    /// ToUint8Clamp. NaN passes through every step, and is truncated to 0.
    fn clamp_to_byte(&mut self, float: Node) -> Node {
        let min = self.graph.float64(0.0);
        let at_least_min = self.pure(Op::Float64(FloatOp::Max), &[float, min]);
        let max = self.graph.float64(255.0);
        let clamped = self.pure(Op::Float64(FloatOp::Min), &[at_least_min, max]);
        let rounded = self.pure(Op::Float64Unary(FloatUnaryOp::RoundToEven), &[clamped]);
        self.pure(Op::Truncate, &[rounded])
    }
}
