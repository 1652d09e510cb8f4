//! Reading a code unit of a string, and making the string of one code unit.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{self, InstBuilder};
use tiderace_graph::ir::Field;
use tiderace_runtime::Vm;
use tiderace_runtime::native::SlowPath;
use tiderace_runtime::object::ElementType;
use tiderace_runtime::string::JsString;

use crate::emit::WORD;
use crate::function::Lowering;

impl Lowering<'_> {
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
