//! `push`, `pop` and `at` of plain arrays, `Array.isArray`, and `new Array`.
//!
//! No feedback tells which kind of elements a method meets, so these work for any kind. Their rules
//! assume that arrays inherit no elements. The methods that call back, such as `map`, are written
//! in JavaScript, and are inlined like any other function.

use tiderace_runtime::Value;
use tiderace_runtime::feedback::Seen;
use tiderace_runtime::heap::{CellKind, ElementKind};

use crate::build::Assembler;
use crate::ir::{Comparison, ExitReason, Field, IntOp, Node, Op, Rep, Type};

impl Assembler<'_> {
    pub(super) fn array_push(&mut self, array: Node, value: Node) -> Node {
        self.check_plain_array(array);
        let index = self.load(Field::ArrayLength, array);
        let elements = self.emit(Op::ReserveElement, &[array, index]);
        if self.graph[value].op == Op::Tag(Rep::Float64) {
            self.store_number(elements, index, value, Seen::MISSING);
        } else {
            self.emit(Op::StoreAnyElement, &[elements, index, value]);
        }
        let new_length = self.int_op(IntOp::Add, index, 1);
        self.store(Field::ArrayLength, array, new_length);
        new_length
    }

    pub(super) fn array_pop(&mut self, array: Node) -> Node {
        self.check_plain_array(array);
        // Even on an empty array `pop` writes the length, and throws if that is read-only. Such an
        // array is sparse.
        let elements = self.load(Field::Elements, array);
        self.check_dense(elements);

        let length = self.load(Field::ArrayLength, array);
        let undefined = self.undefined();
        let is_empty = self.compare_int(length, Comparison::Equal, 0);
        let has_elements = self.not(is_empty);
        let take_last = |asm: &mut Self| {
            let index = asm.int_op(IntOp::Subtract, length, 1);
            let hole = asm.constant(Value::HOLE);
            let last = asm.existing_element(array, index);
            // There must be only holes past the length.
            asm.emit(Op::StoreElement, &[last.elements, index, hole]);
            asm.store(Field::ArrayLength, array, index);
            asm.pure(Op::DecodeElement, &[last.encoded])
        };
        self.value_if(has_elements, take_last, undefined)
    }

    pub(super) fn array_at(&mut self, array: Node, relative: Node) -> Node {
        self.check_plain_array(array);
        let relative = self.emit(Op::CheckedToInt32, &[relative]);
        let length = self.checked_array_length(array);

        // `relative < 0 ? length + relative : relative`, without a branch.
        let sign_mask = self.int_op(IntOp::ShiftRight, relative, 31);
        let base = self.pure(Op::Int32(IntOp::And), &[length, sign_mask]);
        let index = self.pure(Op::Int32(IntOp::Add), &[base, relative]);

        let is_within = self.pure(Op::InBounds(Rep::Int32), &[index, length]);
        let undefined = self.undefined();
        let read = |asm: &mut Self| {
            let element = asm.existing_element(array, index);
            asm.pure(Op::DecodeElement, &[element.encoded])
        };
        self.value_if(is_within, read, undefined)
    }

    /// A proxy answers for its target, or throws if it is revoked, so it is left to the
    /// interpreter. The guard goes by the kind of the cell, and so takes every other instance for a
    /// proxy too.
    pub(super) fn is_array(&mut self, value: Node) -> Node {
        let is_array = self.is(value, Type::ARRAY);
        let may_be_proxy = self.is(value, Type::OTHER_OBJECT | Type::OTHER_CALLABLE);
        let rule_out_proxy = |asm: &mut Self| {
            let kind = asm.load(Field::CellKind, value);
            for proxy_kind in [CellKind::Instance, CellKind::CallableInstance] {
                let has_proxy_kind = asm.compare_int(kind, Comparison::Equal, proxy_kind as i32);
                asm.check_not(has_proxy_kind, ExitReason::WrongType);
            }
            is_array
        };
        self.value_if(may_be_proxy, rule_out_proxy, is_array)
    }

    pub(super) fn array_of_holes(&mut self, length: usize) -> Node {
        let hole = self.constant(Value::HOLE);
        self.new_array(ElementKind::Int32, &vec![hole; length])
    }
}
