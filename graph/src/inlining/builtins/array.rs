//! The methods of arrays.

use tiderace_runtime::Value;
use tiderace_runtime::heap::CellKind;

use crate::build::Assembler;
use crate::ir::*;

impl Assembler<'_> {
    pub(super) fn push(&mut self, array: Node, value: Node) -> Node {
        self.check_plain_array(array);
        let index = self.load(Field::ArrayLength, array);
        let elements = self.emit(Op::ReserveElement, &[array, index]);
        self.emit(Op::StoreAnyElement, &[elements, index, value]);
        let length = self.int_op(IntOp::Add, index, 1);
        self.store(Field::ArrayLength, array, length);
        length
    }

    pub(super) fn pop(&mut self, array: Node) -> Node {
        self.check_plain_array(array);
        // Popping nothing still writes the length, which throws if it is read-only. Such an array
        // is sparse.
        let elements = self.load(Field::Elements, array);
        self.check_dense(elements);
        let (length, undefined) = (
            self.load(Field::ArrayLength, array),
            self.constant(Value::UNDEFINED),
        );
        let is_empty = self.compare_int(length, Comparison::Equal, 0);
        let has_elements = self.not(is_empty);
        let take_last = |asm: &mut Self| {
            let (last, hole) = (
                asm.int_op(IntOp::Subtract, length, 1),
                asm.constant(Value::HOLE),
            );
            let (elements, stored) = asm.existing_element(array, last);
            asm.emit(Op::StoreElement, &[elements, last, hole]);
            asm.store(Field::ArrayLength, array, last);
            asm.pure(Op::DecodeElement, &[stored])
        };
        self.value_if(has_elements, take_last, undefined)
    }

    /// A proxy answers for its target, or throws if it is revoked. Proxies are instances, and may
    /// be callable.
    pub(super) fn is_array(&mut self, value: Node) -> Node {
        let is_array = self.is(value, Type::ARRAY);
        let may_be_proxy = self.is(value, Type::OTHER_OBJECT | Type::OTHER_CALLABLE);
        let rule_out_proxy = |asm: &mut Self| {
            let kind = asm.load(Field::CellKind, value);
            for instance_kind in [CellKind::Instance, CellKind::CallableInstance] {
                let is_instance = asm.compare_int(kind, Comparison::Equal, instance_kind as i32);
                let is_other = asm.not(is_instance);
                asm.check(is_other, ExitReason::WrongType);
            }
            is_array
        };
        self.value_if(may_be_proxy, rule_out_proxy, is_array)
    }

    pub(super) fn element_at(&mut self, array: Node, relative: Node) -> Node {
        self.check_plain_array(array);
        let (relative, length) = (
            self.emit(Op::CheckedToInt32, &[relative]),
            self.load(Field::ArrayLength, array),
        );
        self.check_not_negative(length, ExitReason::Overflow);
        let sign = self.int_op(IntOp::ShiftRight, relative, 31);
        let origin = self.pure(Op::Int32(IntOp::And), &[length, sign]);
        let index = self.pure(Op::Int32(IntOp::Add), &[origin, relative]);
        let (is_within, undefined) = (
            self.pure(Op::InBounds(Rep::Int32), &[index, length]),
            self.constant(Value::UNDEFINED),
        );
        let read = |asm: &mut Self| {
            let (_, stored) = asm.existing_element(array, index);
            asm.pure(Op::DecodeElement, &[stored])
        };
        self.value_if(is_within, read, undefined)
    }
}
