//! Reading a code unit of a string, and making the string of one code unit.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{self, InstBuilder};
use tiderace_graph::ir::{Field, Type};
use tiderace_runtime::Vm;
use tiderace_runtime::native::SlowPath;
use tiderace_runtime::object::ElementType;
use tiderace_runtime::string::{JsString, MAX_STRING_LENGTH, MIN_INDIRECT_LENGTH};

use crate::emit::WORD;
use crate::function::{Input, Lowering};

impl Lowering<'_> {
    /// The rope of two values, as `concat` makes it. Goes to `other` unless they are strings of which
    /// that would make one.
    pub fn new_rope(&mut self, halves: [Input; 2], other: ir::Block) -> ir::Value {
        for half in halves {
            let known = self.type_of(half.node);
            if !known.is(Type::STRING) {
                let is_string = self.emit.new_block();
                self.branch_on_type(half.value, known, Type::STRING, is_string, other);
                self.emit.switch_to_block(is_string);
            }
        }
        let [left, right] = halves.map(|half| half.value);
        let length = self.length_of_rope([left, right], other);

        let [left_flags, right_flags] =
            [left, right].map(|half| self.load_field(Field::Flags, half));
        let flags = self.emit.ins().bor(left_flags, right_flags);
        let is_wide = self.emit.ins().band_imm_u(flags, i64::from(JsString::WIDE));
        let is_wide = self.emit.widen(is_wide);
        let is_wide = self
            .emit
            .ins()
            .ishl_imm_u(is_wide, Field::Flags.offset() as i64 * i64::from(u8::BITS));
        let header = self
            .emit
            .ins()
            .bor_imm_u(is_wide, JsString::ROPE_HEADER as i64);

        let rope = self.allocate_bytes(JsString::ROPE_BYTES);
        // This clears the hash beside it too.
        let length = self.emit.widen(length);
        let no_units = self.emit.word(0);
        self.emit.store(header, rope, 0);
        self.emit.store(length, rope, offset_of!(JsString, length));
        self.emit.store(no_units, rope, offset_of!(JsString, units));
        self.emit.store(left, rope, JsString::LEFT_OFFSET);
        self.emit.store(right, rope, JsString::RIGHT_OFFSET);
        rope
    }

    /// Goes to `other` if a half is empty, or the whole is short or near a limit.
    fn length_of_rope(&mut self, halves: [ir::Value; 2], other: ir::Block) -> ir::Value {
        let [left, right] = halves.map(|half| self.load_field(Field::StringLength, half));
        let length = self.emit.ins().iadd(left, right);
        let fits =
            self.emit
                .is_between(length, MIN_INDIRECT_LENGTH as u64, MAX_STRING_LENGTH as u64);
        self.emit.branch_unless(fits, other);
        self.emit.branch_unless(left, other);
        self.emit.branch_unless(right, other);

        let most_bytes = self.emit.ins().iadd(length, length);
        let most_bytes = self.emit.widen(most_bytes);
        let limit = self
            .emit
            .load_at(I64, self.addresses.vm + offset_of!(Vm, heap.max_bytes));
        let is_too_long = self
            .emit
            .ins()
            .icmp(IntCC::UnsignedGreaterThan, most_bytes, limit);
        self.emit.branch_if(is_too_long, other);
        length
    }
    pub fn code_unit_at(&mut self, string: ir::Value, index: ir::Value) -> ir::Value {
        let units = self.flat_units(string);

        let (merge, unit) = self.emit.merge_block(I32);
        let wide = self.emit.new_block();
        let flags = self.load_field(Field::Flags, string);
        let is_wide = self.emit.ins().band_imm_u(flags, i64::from(JsString::WIDE));
        self.emit.branch_if(is_wide, wide);
        let latin1_unit = self.load_typed(ElementType::Uint8, units, index);
        self.emit.jump(merge, &[latin1_unit]);

        self.emit.switch_to_block(wide);
        let wide_unit = self.load_typed(ElementType::Uint16, units, index);
        self.emit.jump(merge, &[wide_unit]);

        self.emit.switch_to_block(merge);
        unit
    }

    /// The address of the string's code units. A rope has none until it is flattened.
    fn flat_units(&mut self, string: ir::Value) -> ir::Value {
        let (merge, units) = self.emit.merge_block(I64);
        let rope = self.emit.cold_block();
        let found = self.emit.load(I64, string, offset_of!(JsString, units));
        self.emit.branch_unless(found, rope);
        self.emit.jump(merge, &[found]);

        self.emit.switch_to_block(rope);
        self.slow_path(SlowPath::Flatten, &[string]);
        let flattened = self.emit.load(I64, string, offset_of!(JsString, units));
        self.emit.jump(merge, &[flattened]);

        self.emit.switch_to_block(merge);
        units
    }

    /// Looks in the engine's cache of Latin-1 strings, which the slow path fills.
    pub fn string_of_unit(&mut self, unit: ir::Value) -> ir::Value {
        let (merge, string) = self.emit.merge_block(I64);
        let slow = self.emit.cold_block();
        let at_most = IntCC::UnsignedLessThanOrEqual;
        let is_latin1 = self.emit.compare(unit, at_most, u8::MAX.into());
        self.emit.branch_unless(is_latin1, slow);

        let cache = self.addresses.vm + offset_of!(Vm, single_units);
        let cache = self.emit.address(cache);
        let entry = self.emit.indexed_address(cache, unit, WORD);
        let cached = self.emit.load(I64, entry, 0);
        self.emit.branch_unless(cached, slow);
        self.emit.jump(merge, &[cached]);

        self.emit.switch_to_block(slow);
        let made = self.slow_path(SlowPath::StringOfUnit, &[unit]);
        self.emit.jump(merge, &[made]);

        self.emit.switch_to_block(merge);
        string
    }
}
