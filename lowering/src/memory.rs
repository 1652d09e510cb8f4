//! Loads, stores and allocation, with their barriers and slow paths.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{F32, F64, I8, I16, I32, I64};
use cranelift_codegen::ir::{self, InstBuilder, MemFlagsData};
use tiderace_graph::ir::{Field, LayoutId, Node, Op, Rep, Type};
use tiderace_runtime::heap::{Boxed, Bump, ElementKind, Header, size_class};
use tiderace_runtime::native::SlowPath;
use tiderace_runtime::object::{ElementType, Shape};
use tiderace_runtime::string::JsString;
use tiderace_runtime::{Value, Vm};

use crate::function::Lowering;

const FIRST_ELEMENT: Field = Field::Element(0);

fn stored_type(element: ElementType) -> ir::Type {
    match (Rep::of_element(element), element.size()) {
        (Rep::Float64, 4) => F32,
        (Rep::Float64, _) => F64,
        (_, 1) => I8,
        (_, 2) => I16,
        _ => I32,
    }
}

fn unaligned() -> MemFlagsData {
    MemFlagsData::new().with_notrap()
}

impl Lowering<'_> {
    pub fn lower_access(&mut self, node: Node) -> Option<ir::Value> {
        let (op, nodes) = (self.graph[node].op, self.graph[node].values());
        if let Op::Allocate(layout) = op {
            return Some(self.allocate(layout, nodes));
        }
        let values: Vec<ir::Value> = nodes.iter().map(|&node| self.value(node)).collect();
        match (op, &values[..]) {
            (Op::Load(field), &[cell]) => return Some(self.load_field(field, cell)),
            (Op::LoadElement, &[elements, index]) => {
                let address = self.emit.item(elements, index, size_of::<Value>());
                return Some(self.load_field(FIRST_ELEMENT, address));
            }
            (Op::LoadTyped(element), &[data, index]) => {
                return Some(self.load_typed(element, data, index));
            }
            (Op::LoadBytes(element), &[data, offset, is_little_endian]) => {
                let (address, ty) = (self.emit.item(data, offset, 1), stored_type(element));
                let bits = self.emit.ins().load(ty.as_int(), unaligned(), address, 0);
                let bits = self.reorder(bits, is_little_endian);
                let stored = self.emit.reinterpret(ty, bits);
                return Some(self.extend(element, stored));
            }
            (Op::CodeUnitAt, &[string, index]) => return Some(self.code_unit(string, index)),
            (Op::StringOfUnit, &[unit]) => return Some(self.string_of_unit(unit)),
            (Op::HasInChain, &[value, prototype]) => {
                return Some(self.has_in_chain(node, value, prototype));
            }
            (Op::ReserveSlot(index), &[object]) => {
                let index = self.emit.ins().iconst(I32, i64::from(index));
                return Some(self.reserve(node, Field::Slots, object, index));
            }
            (Op::ReserveElement, &[array, index]) => {
                return Some(self.reserve(node, Field::Elements, array, index));
            }
            (Op::Store(field), &[cell, value]) => {
                self.emit.store(value, cell, field.offset());
                self.write_barrier(node, cell);
            }
            (Op::StoreElement, &[elements, index, value]) => {
                self.store_element(node, elements, index, value)
            }
            (Op::StoreAnyElement, &[elements, index, value]) => {
                self.store_any_element(node, elements, index, value)
            }
            (Op::StoreTyped(element), &[data, index, value]) => {
                let (stored, address) = (
                    self.narrow(element, value),
                    self.emit.item(data, index, element.size()),
                );
                self.emit.store(stored, address, 0);
            }
            (Op::StoreBytes(element), &[data, offset, is_little_endian, value]) => {
                let (stored, address) =
                    (self.narrow(element, value), self.emit.item(data, offset, 1));
                let bits = self.emit.reinterpret(stored_type(element).as_int(), stored);
                let bits = self.reorder(bits, is_little_endian);
                self.emit.ins().store(unaligned(), bits, address, 0);
            }
            _ => unreachable!("{op:?} does not access memory"),
        }
        None
    }

    pub fn load_field(&mut self, field: Field, cell: ir::Value) -> ir::Value {
        match field.size() {
            1 => {
                let byte = self.emit.load(I8, cell, field.offset());
                self.emit.ins().uextend(I32, byte)
            }
            size => self
                .emit
                .load(if size == 4 { I32 } else { I64 }, cell, field.offset()),
        }
    }

    fn load_typed(&mut self, element: ElementType, data: ir::Value, index: ir::Value) -> ir::Value {
        let address = self.emit.item(data, index, element.size());
        let stored = self.emit.load(stored_type(element), address, 0);
        self.extend(element, stored)
    }

    fn narrow(&mut self, element: ElementType, value: ir::Value) -> ir::Value {
        match stored_type(element) {
            F32 => {
                let float = self.with_one_nan(value);
                self.emit.ins().fdemote(F32, float)
            }
            F64 => self.with_one_nan(value),
            ty @ (I8 | I16) => self.emit.ins().ireduce(ty, value),
            _ => value,
        }
    }

    /// A buffer shows the sign and payload that arithmetic leaves in a NaN, and the interpreter's
    /// has neither.
    fn with_one_nan(&mut self, float: ir::Value) -> ir::Value {
        let is_ordered = self.emit.ins().fcmp(FloatCC::Ordered, float, float);
        let nan = self.emit.ins().f64const(f64::NAN);
        self.emit.ins().select(is_ordered, float, nan)
    }

    /// Between the machine's order and the one asked for. Both targets are little-endian.
    fn reorder(&mut self, bits: ir::Value, is_little_endian: ir::Value) -> ir::Value {
        if self.emit.func.dfg.value_type(bits) == I8 {
            return bits;
        }
        let swapped = self.emit.ins().bswap(bits);
        self.emit.ins().select(is_little_endian, bits, swapped)
    }

    fn extend(&mut self, element: ElementType, stored: ir::Value) -> ir::Value {
        match (element, stored_type(element)) {
            (ElementType::Int8 | ElementType::Int16, _) => self.emit.ins().sextend(I32, stored),
            (_, I8 | I16) => self.emit.ins().uextend(I32, stored),
            (_, F32) => self.emit.ins().fpromote(F64, stored),
            _ => stored,
        }
    }

    /// A constant is old, and a cell that the stack has held since its allocation is young or
    /// remembered.
    fn write_barrier(&mut self, store: Node, cell: ir::Value) {
        let (graph, nodes) = (self.graph, self.graph[store].values());
        let value = nodes[nodes.len() - 1];
        let is_harmless = matches!(graph[value].op, Op::Constant(..) | Op::EncodeDouble)
            || !self.type_of(value).may_be(Type::CELL);
        if is_harmless || matches!(graph[nodes[0]].op, Op::Allocate(_)) {
            return;
        }
        let (remember, next) = (self.emit.cold_block(), self.emit.new_block());
        let is_needed = self.emit.load(I8, cell, offset_of!(Header, needs_barrier));
        self.emit.branch(is_needed, remember, next);
        self.emit.switch_to_block(remember);
        // A number in an old cell would otherwise have the whole cell traced again.
        let stored = self.value(value);
        let is_number = self.is_number(stored);
        self.emit.leave_if(is_number, next);
        self.slow_path(SlowPath::Remember, &[cell]);
        self.emit.jump(next, &[]);
        self.emit.switch_to_block(next);
    }

    fn store_element(
        &mut self,
        node: Node,
        elements: ir::Value,
        index: ir::Value,
        value: ir::Value,
    ) {
        let address = self.emit.item(elements, index, size_of::<Value>());
        self.emit.store(value, address, FIRST_ELEMENT.offset());
        self.write_barrier(node, elements);
    }

    fn store_any_element(
        &mut self,
        node: Node,
        elements: ir::Value,
        index: ir::Value,
        value: ir::Value,
    ) {
        let [plain, narrow, doubles, widen, next] = [(); 5].map(|()| self.emit.new_block());
        let (slow, kind) = (
            self.emit.cold_block(),
            self.load_field(Field::ElementKind, elements),
        );
        let is_generic = self.emit.equals(kind, ElementKind::Generic as u64);
        self.emit.branch(is_generic, plain, narrow);

        self.emit.switch_to_block(narrow);
        let (is_int, has_doubles) = (
            self.is_int32(value),
            self.emit.equals(kind, ElementKind::Double as u64),
        );
        self.emit.leave_if(has_doubles, doubles);
        self.emit.branch(is_int, plain, widen);

        // Int32 elements are generic ones as they stand.
        self.emit.switch_to_block(widen);
        let (is_number, generic) = (
            self.is_number(value),
            self.emit.ins().iconst(I8, ElementKind::Generic as i64),
        );
        self.emit.leave_if(is_number, slow);
        self.emit
            .store(generic, elements, Field::ElementKind.offset());
        self.emit.jump(plain, &[]);

        self.emit.switch_to_block(doubles);
        let is_double = self.is_double(value);
        self.emit.branch(is_double, plain, slow);

        self.emit.switch_to_block(slow);
        self.slow_path(SlowPath::SetElement, &[elements, index, value]);
        self.emit.jump(next, &[]);

        self.emit.switch_to_block(plain);
        self.store_element(node, elements, index, value);
        self.emit.jump(next, &[]);
        self.emit.switch_to_block(next);
    }

    /// The storage in `field`, with a place for `index`.
    fn reserve(
        &mut self,
        node: Node,
        field: Field,
        object: ir::Value,
        index: ir::Value,
    ) -> ir::Value {
        let ((join, result), grow) = (self.emit.join_block(I64), self.emit.cold_block());
        let storage = self.load_field(field, object);
        let capacity = self.load_field(Field::Capacity, storage);
        let has_room = self
            .emit
            .ins()
            .icmp(IntCC::UnsignedLessThan, index, capacity);
        self.emit.leave_unless(has_room, grow);
        self.emit.hand_over(storage, join, grow);
        let path = if field == Field::Slots {
            SlowPath::GrowSlots
        } else {
            SlowPath::GrowElements
        };
        let grown = self.slow_path(path, &[object, index]);
        if field == Field::Elements {
            let exit = self.exit_of(node);
            self.emit.leave_unless(grown, exit);
        }
        self.emit.hand_over(grown, join, join);
        result
    }

    fn allocate(&mut self, layout: LayoutId, values: &[Node]) -> ir::Value {
        let layout = &self.graph.tables[layout];
        let (class, size) = size_class(layout.size).expect("only small cells are allocated inline");
        let bump = self
            .emit
            .address(self.addresses.vm + offset_of!(Vm, heap.bumps) + class * size_of::<Bump>());
        let ((join, cell), refill) = (self.emit.join_block(I64), self.emit.cold_block());
        let [cursor, limit] = [offset_of!(Bump, cursor), offset_of!(Bump, limit)]
            .map(|it| self.emit.load(I64, bump, it));
        let is_full = self.emit.ins().icmp(IntCC::Equal, cursor, limit);
        self.emit.leave_if(is_full, refill);
        let end = self.emit.ins().iadd_imm_s(cursor, size as i64);
        self.emit.store(end, bump, offset_of!(Bump, cursor));
        self.emit.hand_over(cursor, join, refill);
        let size = self.emit.word(size as u64);
        let fresh = self.slow_path(SlowPath::Allocate, &[size]);
        self.emit.hand_over(fresh, join, join);

        // The memory is zeroed, and the parts of the header are constants.
        let mut header = 0;
        for (field, &node) in layout.fields.iter().zip(values) {
            match self.constant_bits(node) {
                Some(bits) if field.offset() < size_of::<Header>() => {
                    header |= bits << (8 * field.offset())
                }
                Some(0) => {}
                _ => {
                    let value = self.value(node);
                    self.emit.store(value, cell, field.offset());
                }
            }
        }
        let header = self.emit.word(header);
        self.emit.store(header, cell, 0);
        cell
    }

    fn code_unit(&mut self, string: ir::Value, index: ir::Value) -> ir::Value {
        let ((flat, units), rope) = (self.emit.join_block(I64), self.emit.cold_block());
        let found = self.emit.load(I64, string, offset_of!(JsString, units));
        self.emit.leave_unless(found, rope);
        self.emit.hand_over(found, flat, rope);
        self.slow_path(SlowPath::Flatten, &[string]);
        let made = self.emit.load(I64, string, offset_of!(JsString, units));
        self.emit.hand_over(made, flat, flat);

        let ((join, unit), wide) = (self.emit.join_block(I32), self.emit.new_block());
        let flags = self.load_field(Field::Flags, string);
        let is_wide = self.emit.ins().band_imm_u(flags, i64::from(JsString::WIDE));
        self.emit.leave_if(is_wide, wide);
        for (element, next) in [(ElementType::Uint8, wide), (ElementType::Uint16, join)] {
            let loaded = self.load_typed(element, units, index);
            self.emit.hand_over(loaded, join, next);
        }
        unit
    }

    fn string_of_unit(&mut self, unit: ir::Value) -> ir::Value {
        let ((join, string), make) = (self.emit.join_block(I64), self.emit.cold_block());
        let is_latin1 = self
            .emit
            .compare(unit, IntCC::UnsignedLessThanOrEqual, u8::MAX.into());
        self.emit.leave_unless(is_latin1, make);
        let table = self
            .emit
            .address(self.addresses.vm + offset_of!(Vm, single_units));
        let entry = self.emit.item(table, unit, size_of::<usize>());
        let known = self.emit.load(I64, entry, 0);
        self.emit.leave_unless(known, make);
        self.emit.hand_over(known, join, make);
        let made = self.slow_path(SlowPath::StringOfUnit, &[unit]);
        self.emit.hand_over(made, join, join);
        string
    }

    fn has_in_chain(&mut self, node: Node, value: ir::Value, prototype: ir::Value) -> ir::Value {
        let (step, object) = self.emit.join_block(I64);
        let ([start, end, yes, no], exotic) = (
            [(); 4].map(|()| self.emit.new_block()),
            self.emit.cold_block(),
        );
        self.branch_on_type(
            value,
            self.type_of(self.graph[node].operand()),
            Type::OBJECT,
            start,
            no,
        );
        self.emit.switch_to_block(start);
        let shapes = self
            .emit
            .load_at(I64, self.addresses.vm + offset_of!(Vm, shapes.base));
        self.emit.hand_over(value, step, step);
        let id = self.load_field(Field::Shape, object);
        let entry = self.emit.item(shapes, id, size_of::<usize>());
        let shape = self.emit.load(I64, entry, 0);
        let next = self
            .emit
            .load(I64, shape, offset_of!(Boxed<Shape>, data.prototype));
        let is_found = self.emit.ins().icmp(IntCC::Equal, next, prototype);
        self.emit.leave_if(is_found, yes);
        self.emit.leave_unless(next, end);
        self.emit.hand_over(next, step, end);

        // The shape of a proxy has no prototype, so a proxy is always the end of the chain.
        let kind = self.load_field(Field::CellKind, object);
        let is_plain = self
            .emit
            .equals(kind, tiderace_runtime::heap::CellKind::Object as u64);
        self.emit.branch(is_plain, no, exotic);
        self.emit.switch_to_block(exotic);
        let (is_exotic, exit) = (
            self.slow_path(SlowPath::IsExotic, &[object]),
            self.exit_of(node),
        );
        self.emit.branch(is_exotic, exit, no);
        self.emit.answer(yes, no)
    }
}
