//! Equality and truth of tagged values.
//!
//! The common cases are decided in line, and the rest by a slow path that calls the runtime's own
//! definition. All of it relies on numbers being canonical: 1 is never a double, and there is one
//! NaN.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I32;
use cranelift_codegen::ir::{self, Block, InstBuilder};
use tiderace_graph::ir::{Field, Type};
use tiderace_runtime::Value;
use tiderace_runtime::heap::CellKind;
use tiderace_runtime::native::SlowPath;
use tiderace_runtime::string::JsString;

use crate::function::{Input, Lowering};

impl Lowering<'_> {
    /// `===`. Values with the same bits are equal, except for NaN. Values with different bits are
    /// not, except for the two zeroes, strings and BigInts.
    pub(super) fn branch_on_strict_equality(
        &mut self,
        left: Input,
        right: Input,
        yes: Block,
        no: Block,
    ) {
        let left_type = self.type_of(left.node);
        let right_type = self.type_of(right.node);
        let both_may_be = |ty| left_type.may_be(ty) && right_type.may_be(ty);
        let may_be_nan = both_may_be(Type::DOUBLE);
        let same_bits = if may_be_nan {
            self.emit.new_block()
        } else {
            yes
        };
        let slow = self.emit.cold_block();

        let difference = self.emit.ins().bxor(left.value, right.value);
        self.emit.branch_unless(difference, same_bits);
        if both_may_be(Type::NUMBER) {
            // Other pairs differ in the same bits, so the slow path decides.
            let of_zeroes = Value::NEGATIVE_ZERO.bits() ^ Value::int(0).bits();
            let may_be_zeroes = self.emit.equals(difference, of_zeroes);
            self.emit.branch_if(may_be_zeroes, slow);
        }
        self.branch_unless_cell(left.value, left_type, no);
        self.branch_unless_cell(right.value, right_type, no);
        let strings = self.emit.new_block();
        self.branch_unless_string(left.value, left_type, slow, no);
        self.branch_unless_string(right.value, right_type, slow, no);
        self.emit.jump(strings, &[]);

        self.emit.switch_to_block(strings);
        self.branch_on_distinct_strings(left.value, right.value, slow, no);

        self.emit.switch_to_block(slow);
        let are_equal = self.slow_path(SlowPath::StrictEqual, &[left.value, right.value]);
        self.emit.branch(are_equal, yes, no);

        if may_be_nan {
            self.emit.switch_to_block(same_bits);
            let is_nan = self.emit.equals(left.value, Value::NAN.bits());
            self.emit.branch(is_nan, no, yes);
        }
    }

    /// `===` with an interned string of `length`. Only a string that is not interned can equal it
    /// without being it.
    pub(super) fn branch_on_atom(
        &mut self,
        subject: Input,
        atom: ir::Value,
        length: u32,
        yes: Block,
        no: Block,
    ) {
        let value = subject.value;
        let is_same = self.emit.ins().icmp(IntCC::Equal, value, atom);
        self.emit.branch_if(is_same, yes);
        self.branch_unless_cell(value, self.type_of(subject.node), no);

        let not_interned = self.emit.cold_block();
        let is_other_string =
            self.has_kind_and_flags(value, CellKind::String, JsString::INTERNED, 0);
        self.emit.branch(is_other_string, not_interned, no);

        self.emit.switch_to_block(not_interned);
        let actual_length = self.load_field(Field::StringLength, value);
        let is_as_long = self.emit.equals(actual_length, length.into());
        self.emit.branch_unless(is_as_long, no);
        let is_equal = self.slow_path(SlowPath::StrictEqual, &[value, atom]);
        self.emit.branch(is_equal, yes, no);
    }

    /// Goes to `bigint` or to `other` unless `cell` is a string.
    fn branch_unless_string(&mut self, cell: ir::Value, known: Type, bigint: Block, other: Block) {
        if (known & Type::CELL).is(Type::STRING) {
            return;
        }
        let is_string = self.has_kind(cell, Type::STRING);
        let not_string = self.emit.new_block();
        let string = self.emit.new_block();
        self.emit.branch(is_string, string, not_string);

        self.emit.switch_to_block(not_string);
        let is_bigint = self.has_kind(cell, Type::BIGINT);
        self.emit.branch(is_bigint, bigint, other);

        self.emit.switch_to_block(string);
    }

    /// Two strings in different cells are unequal if both are interned, or if their lengths differ.
    fn branch_on_distinct_strings(
        &mut self,
        left: ir::Value,
        right: ir::Value,
        undecided: Block,
        unequal: Block,
    ) {
        let left_flags = self.load_field(Field::Flags, left);
        let right_flags = self.load_field(Field::Flags, right);
        let shared_flags = self.emit.ins().band(left_flags, right_flags);
        let interned = i64::from(JsString::INTERNED);
        let are_interned = self.emit.ins().band_imm_u(shared_flags, interned);
        self.emit.branch_if(are_interned, unequal);

        let left_length = self.load_field(Field::StringLength, left);
        let right_length = self.load_field(Field::StringLength, right);
        let are_as_long = self
            .emit
            .ins()
            .icmp(IntCC::Equal, left_length, right_length);
        self.emit.branch(are_as_long, undecided, unequal);
    }

    /// `==` for values that are each an object, `null` or `undefined`.
    pub(super) fn branch_on_loose_sameness(
        &mut self,
        left: ir::Value,
        right: ir::Value,
        yes: Block,
        no: Block,
    ) {
        let is_same = self.emit.ins().icmp(IntCC::Equal, left, right);
        self.emit.branch_if(is_same, yes);

        // `undefined` has the bits of `null` and one more, and an object has high bits.
        let union = self.emit.ins().bor(left, right);
        let are_nullish = self.emit.equals(union, Value::UNDEFINED.bits());
        self.emit.branch(are_nullish, yes, no);
    }

    /// ToBoolean.
    pub(super) fn branch_on_truth(&mut self, value: ir::Value, known: Type, yes: Block, no: Block) {
        if known.may_be(Type::BOOLEAN) {
            let is_true = self.emit.equals(value, Value::TRUE.bits());
            self.emit.branch_if(is_true, yes);
        }
        // The other oddballs and the hole are all false.
        if known.is(Type::BOOLEAN | Type::NULLISH | Type::HOLE) {
            return self.emit.jump(no, &[]);
        }
        let [_, last_oddball] = Value::ODDBALLS;
        let at_most = IntCC::UnsignedLessThanOrEqual;
        let is_oddball_or_hole = self.emit.compare(value, at_most, last_oddball.bits());
        self.emit.branch_if(is_oddball_or_hole, no);

        let number = self.emit.new_block();
        let primitive_cell = self.emit.new_block();
        let double = self.emit.new_block();
        let symbol_or_bigint = self.emit.cold_block();
        let is_number = self.is_number(value);
        self.emit.branch_if(is_number, number);
        let is_object = self.has_kind(value, Type::OBJECT);
        self.emit.branch(is_object, yes, primitive_cell);

        self.emit.switch_to_block(primitive_cell);
        let is_string = self.has_kind(value, Type::STRING);
        self.emit.branch_unless(is_string, symbol_or_bigint);
        let length = self.load_field(Field::StringLength, value);
        self.emit.branch(length, yes, no);

        self.emit.switch_to_block(symbol_or_bigint);
        let is_truthy = self.slow_path(SlowPath::Truthy, &[value]);
        self.emit.branch(is_truthy, yes, no);

        self.emit.switch_to_block(number);
        let is_int = self.is_int32(value);
        let int = self.emit.ins().ireduce(I32, value);
        self.emit.branch_unless(is_int, double);
        self.emit.branch(int, yes, no);

        self.emit.switch_to_block(double);
        let is_nan = self.emit.equals(value, Value::NAN.bits());
        let is_zero = self.emit.equals(value, Value::NEGATIVE_ZERO.bits());
        self.emit.branch_if(is_nan, no);
        self.emit.branch(is_zero, no, yes);
    }
}
