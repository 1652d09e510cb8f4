//! Tests of a tagged value's type, shape or function.
//!
//! A value is an *immediate* (a number, an oddball or the hole), which its bits identify, or a
//! *cell*, which the kind in its header identifies. Each test is told what the value is `known` to
//! be, and leaves out the steps that this settles. For a value that is a string or `null`, "is it a
//! string?" only asks whether it is a cell, and loads nothing.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8, I16, I32};
use cranelift_codegen::ir::{self, Block, InstBuilder};
use smallvec::SmallVec;
use tiderace_graph::ir::{Field, ShapesId, Type};
use tiderace_runtime::Value;
use tiderace_runtime::heap::{CellKind, Header};
use tiderace_runtime::object::ElementType;
use tiderace_runtime::value::{DOUBLE_OFFSET, INT32_TAG, NOT_CELL_MASK, UNDEFINED_BIT};

use crate::function::Lowering;

impl Lowering<'_> {
    /// Ends the current block with a jump to `yes` if `value` is of the type `asked`, or to `no`.
    pub fn branch_on_type(
        &mut self,
        value: ir::Value,
        known: Type,
        asked: Type,
        yes: Block,
        no: Block,
    ) {
        let passing = known & asked;
        let failing = known - asked;
        let some_immediates_pass = !passing.is(Type::CELL);
        let some_cells_fail = failing.may_be(Type::CELL);

        // Only immediates can fail, so it is enough to ask for those.
        if some_immediates_pass && !some_cells_fail {
            let fails = self.is_immediate(value, failing);
            return self.emit.branch(fails, no, yes);
        }

        let immediate = if some_immediates_pass {
            self.emit.new_block()
        } else {
            no
        };
        self.branch_unless_cell(value, known, immediate);
        if some_cells_fail {
            let passes = self.has_kind(value, passing);
            self.emit.branch(passes, yes, no);
        } else {
            self.emit.jump(yes, &[]);
        }

        if some_immediates_pass {
            self.emit.switch_to_block(immediate);
            let passes = self.is_immediate(value, passing);
            self.emit.branch(passes, yes, no);
        }
    }

    pub fn is_int32(&mut self, value: ir::Value) -> ir::Value {
        let at_least = IntCC::UnsignedGreaterThanOrEqual;
        self.emit.compare(value, at_least, INT32_TAG)
    }

    pub fn is_number(&mut self, value: ir::Value) -> ir::Value {
        let at_least = IntCC::UnsignedGreaterThanOrEqual;
        self.emit.compare(value, at_least, DOUBLE_OFFSET)
    }

    pub fn is_double(&mut self, value: ir::Value) -> ir::Value {
        self.emit.is_between(value, DOUBLE_OFFSET, INT32_TAG - 1)
    }

    /// Whether `value` is one of the immediates in `ty`. It takes no branch.
    pub(super) fn is_immediate(&mut self, value: ir::Value, ty: Type) -> ir::Value {
        let mut tests: SmallVec<[ir::Value; 4]> = SmallVec::new();
        if Type::NUMBER.is(ty) {
            tests.push(self.is_number(value));
        } else if ty.may_be(Type::INT32) {
            tests.push(self.is_int32(value));
        } else if ty.may_be(Type::DOUBLE) {
            tests.push(self.is_double(value));
        }
        if Type::NULLISH.is(ty) {
            let as_null = self.emit.ins().band_imm_s(value, !UNDEFINED_BIT as i64);
            tests.push(self.emit.equals(as_null, Value::NULL.bits()));
        } else if ty.may_be(Type::UNDEFINED) {
            tests.push(self.emit.equals(value, Value::UNDEFINED.bits()));
        } else if ty.may_be(Type::NULL) {
            tests.push(self.emit.equals(value, Value::NULL.bits()));
        }
        if ty.may_be(Type::BOOLEAN) {
            let [low, high] = [Value::FALSE, Value::TRUE].map(Value::bits);
            tests.push(self.emit.is_between(value, low, high));
        }
        if ty.may_be(Type::HOLE) {
            tests.push(self.emit.equals(value, Value::HOLE.bits()));
        }

        let any = tests
            .into_iter()
            .reduce(|any, test| self.emit.ins().bor(any, test));
        any.unwrap_or_else(|| self.emit.ins().iconst(I8, 0))
    }

    /// Goes to `block` if `value` is an immediate. What is emitted next may read its header.
    pub fn branch_unless_cell(&mut self, value: ir::Value, known: Type, block: Block) {
        if known.may_be(Type::VALUE - Type::CELL) {
            let tag = self.emit.ins().band_imm_s(value, NOT_CELL_MASK as i64);
            self.emit.branch_if(tag, block);
        }
        // The hole has no tag: it is zero.
        if known.may_be(Type::HOLE) {
            self.emit.branch_unless(value, block);
        }
    }

    /// Not zero if `cell` is of type `ty`. Kinds that are neighbours take one comparison, and any
    /// other set a test of a bit mask.
    pub(super) fn has_kind(&mut self, cell: ir::Value, ty: Type) -> ir::Value {
        const { assert!(CellKind::ALL.len() <= u32::BITS as usize) };
        let mut mask = 0u32;
        for kind in CellKind::ALL {
            if Type::of_cell(kind).is(ty) {
                mask |= 1 << kind as u32;
            }
        }

        let kind = self.load_field(Field::CellKind, cell);
        if mask == 0 {
            return self.emit.ins().iconst(I8, 0);
        }
        let first = mask.trailing_zeros();
        let last = mask.ilog2();
        let are_neighbours = mask.count_ones() == last - first + 1;
        if first == last {
            self.emit.equals(kind, first.into())
        } else if !are_neighbours {
            let mask = self.emit.ins().iconst(I32, i64::from(mask));
            let shifted = self.emit.ins().ushr(mask, kind);
            self.emit.ins().band_imm_u(shifted, 1)
        } else if last as usize == CellKind::ALL.len() - 1 {
            let at_least = IntCC::UnsignedGreaterThanOrEqual;
            self.emit.compare(kind, at_least, first.into())
        } else {
            self.emit.is_between(kind, first.into(), last.into())
        }
    }

    pub(super) fn branch_on_shape(&mut self, id: ir::Value, set: ShapesId, yes: Block, no: Block) {
        let shapes = &self.graph.tables[set].ids;
        let (last, others) = shapes.split_last().expect("a set has a shape");
        for shape in others {
            let is_shape = self.emit.equals(id, shape.0.into());
            self.emit.branch_if(is_shape, yes);
        }
        let is_last = self.emit.equals(id, last.0.into());
        self.emit.branch(is_last, yes, no);
    }

    /// Whether `cell` is of this kind, and has `flags` among the bits of `mask`. It takes one load.
    pub(super) fn has_kind_and_flags(
        &mut self,
        cell: ir::Value,
        kind: CellKind,
        mask: u8,
        flags: u8,
    ) -> ir::Value {
        const { assert!(offset_of!(Header, flags) == offset_of!(Header, kind) + 1) };
        let mask = u16::from_le_bytes([u8::MAX, mask]);
        let expected = u16::from_le_bytes([kind as u8, flags]);
        let both = self.emit.load(I16, cell, offset_of!(Header, kind));
        let masked = self.emit.ins().band_imm_u(both, i64::from(mask));
        self.emit.equals(masked, expected.into())
    }

    pub(super) fn branch_on_typed_array(
        &mut self,
        value: ir::Value,
        known: Type,
        element: ElementType,
        yes: Block,
        no: Block,
    ) {
        self.branch_unless_cell(value, known, no);
        let kind = CellKind::TypedArray;
        let matches =
            self.has_kind_and_flags(value, kind, ElementType::FLAGS_MASK, element.flags());
        self.emit.branch(matches, yes, no);
    }

    /// Branches on whether `closure` was made from the function literal `function`.
    pub(super) fn branch_on_function(
        &mut self,
        closure: ir::Value,
        function: ir::Value,
        yes: Block,
        no: Block,
    ) {
        let actual = self.load_field(Field::ClosureData, closure);
        let is_same = self.emit.ins().icmp(IntCC::Equal, actual, function);
        self.emit.branch(is_same, yes, no);
    }
}
