//! Loads and stores of fields and elements, and the write barrier that follows a store.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8, I32, I64};
use cranelift_codegen::ir::{self, InstBuilder};
use tiderace_graph::ir::{Field, Op, Type};
use tiderace_runtime::Value;
use tiderace_runtime::heap::{ElementKind, Header, Values};
use tiderace_runtime::native::SlowPath;

use crate::function::{Input, Lowering};

const FIRST_ELEMENT: Field = Field::Element(0);

impl Lowering<'_> {
    /// A field of one byte is extended to an int32.
    pub fn load_field(&mut self, field: Field, cell: ir::Value) -> ir::Value {
        match field.size() {
            1 => {
                let byte = self.emit.load(I8, cell, field.offset());
                self.emit.ins().uextend(I32, byte)
            }
            4 => self.emit.load(I32, cell, field.offset()),
            8 => self.emit.load(I64, cell, field.offset()),
            size => unreachable!("no field has {size} bytes"),
        }
    }

    pub fn store_field(&mut self, field: Field, cell: Input, stored: Input) {
        self.emit.store(stored.value, cell.value, field.offset());
        if field == Field::Shape {
            return self.shape_barrier(cell);
        }
        self.write_barrier(cell, None, stored);
    }

    /// The id of a shape refers to it as a pointer would.
    fn shape_barrier(&mut self, object: Input) {
        if self.is_fresh(object) {
            return;
        }
        let done = self.branch_on_barrier_flag(object);
        self.slow_path(SlowPath::Remember, &[object.value]);
        self.emit.jump(done, &[]);
        self.emit.switch_to_block(done);
    }

    /// What is emitted next is cold, and runs if `cell` needs the barrier. Gives the block that is
    /// reached otherwise.
    fn branch_on_barrier_flag(&mut self, cell: Input) -> ir::Block {
        let remember = self.emit.cold_block();
        let done = self.emit.new_block();
        let flag_offset = offset_of!(Header, needs_barrier);
        let is_flagged = self.emit.load(I8, cell.value, flag_offset);
        self.emit.branch(is_flagged, remember, done);
        self.emit.switch_to_block(remember);
        done
    }

    pub fn load_element(&mut self, elements: ir::Value, index: ir::Value) -> ir::Value {
        let shifted = self.shift_by_index(elements, index);
        self.load_field(FIRST_ELEMENT, shifted)
    }

    /// Before the first element lies the header, which is never zero as the hole is.
    pub fn follows_element(&mut self, elements: ir::Value, index: ir::Value) -> ir::Value {
        const { assert!(size_of::<Values>() == size_of::<Value>()) };
        let shifted = self.shift_by_index(elements, index);
        let previous = self.emit.load(I64, shifted, 0);
        self.emit
            .compare(previous, IntCC::NotEqual, Value::HOLE.bits())
    }

    pub fn store_element(&mut self, elements: Input, index: ir::Value, stored: Input) {
        let shifted = self.shift_by_index(elements.value, index);
        let offset = FIRST_ELEMENT.offset();
        self.emit.store(stored.value, shifted, offset);
        self.write_barrier(elements, Some(index), stored);
    }

    /// The address from which element `index` lies where the first element lies from `elements`.
    fn shift_by_index(&mut self, elements: ir::Value, index: ir::Value) -> ir::Value {
        let size = size_of::<Value>();
        self.emit.indexed_address(elements, index, size)
    }

    /// Stores into elements of any kind.
    ///
    /// | kind | an int32 | a double | anything else |
    /// |---|---|---|---|
    /// | int32 | store | slow path | make the kind generic, and store |
    /// | double | convert and store | store | slow path |
    /// | generic | store | store | store |
    ///
    /// A store that leaves a gap in packed doubles takes the slow path too.
    pub fn store_any_element(&mut self, elements: Input, index: ir::Value, stored: Input) {
        let store = self.emit.new_block();
        let not_generic = self.emit.new_block();
        let doubles = self.emit.new_block();
        let generalize = self.emit.new_block();
        let done = self.emit.new_block();
        let slow = self.emit.cold_block();

        let kind = self.load_field(Field::ElementKind, elements.value);
        let is_generic = self.emit.equals(kind, ElementKind::Generic as u64);
        self.emit.branch(is_generic, store, not_generic);

        self.emit.switch_to_block(not_generic);
        let is_int = self.is_int32(stored.value);
        let has_doubles = self
            .emit
            .ins()
            .band_imm_u(kind, i64::from(ElementKind::DOUBLE_BIT));
        self.emit.branch_if(has_doubles, doubles);
        self.emit.branch(is_int, store, generalize);

        // Int32 elements are valid generic ones, so only their kind changes.
        self.emit.switch_to_block(generalize);
        let is_number = self.is_number(stored.value);
        let generic = self.emit.ins().iconst(I8, ElementKind::Generic as i64);
        self.emit.branch_if(is_number, slow);
        let kind_offset = Field::ElementKind.offset();
        self.emit.store(generic, elements.value, kind_offset);
        self.emit.jump(store, &[]);

        self.emit.switch_to_block(doubles);
        let leaves_no_gap = self.follows_element(elements.value, index);
        let is_holey = self.emit.equals(kind, ElementKind::HoleyDouble as u64);
        let keeps_kind = self.emit.ins().bor(leaves_no_gap, is_holey);
        self.emit.branch_unless(keeps_kind, slow);
        let is_double = self.is_double(stored.value);
        self.emit.branch_if(is_double, store);
        let is_int = self.is_int32(stored.value);
        self.emit.branch_unless(is_int, slow);
        let encoded = self.encode_int32(stored.value);
        let shifted = self.shift_by_index(elements.value, index);
        self.emit.store(encoded, shifted, FIRST_ELEMENT.offset());
        self.emit.jump(done, &[]);

        self.emit.switch_to_block(slow);
        self.slow_path(SlowPath::SetElement, &[elements.value, index, stored.value]);
        self.emit.jump(done, &[]);

        self.emit.switch_to_block(store);
        self.store_element(elements, index, stored);
        self.emit.jump(done, &[]);

        self.emit.switch_to_block(done);
    }

    /// Adds `cell` or its element to the remembered set, if it is old and `stored` may be a young
    /// cell.
    fn write_barrier(&mut self, cell: Input, index: Option<ir::Value>, stored: Input) {
        if !self.needs_barrier(cell, stored) {
            return;
        }
        let done = self.branch_on_barrier_flag(cell);
        // Remembering a cell has all of it traced again, which a number does not call for.
        let is_number = self.is_number(stored.value);
        self.emit.branch_if(is_number, done);
        match index {
            Some(index) => self.slow_path(SlowPath::RememberElement, &[cell.value, index]),
            None => self.slow_path(SlowPath::Remember, &[cell.value]),
        };
        self.emit.jump(done, &[]);

        self.emit.switch_to_block(done);
    }

    /// False where the store cannot give a marked cell an unnoticed reference to an unmarked one.
    fn needs_barrier(&self, cell: Input, stored: Input) -> bool {
        let may_be_cell = self.graph[stored.node].op != Op::EncodeDouble
            && self.type_of(stored.node).may_be(Type::CELL);
        may_be_cell && !self.is_fresh(cell)
    }

    /// A cell that this code allocated has been on the native stack ever since. So it is still
    /// unmarked, or the collector has found it there and left it in the remembered set.
    fn is_fresh(&self, cell: Input) -> bool {
        matches!(self.graph[cell.node].op, Op::Allocate(_))
    }
}
