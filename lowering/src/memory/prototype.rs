//! The walk up a prototype chain, for `instanceof`.
//!
//! An object's prototype is in its shape, so each step goes from the id in the header through the
//! engine's table of shapes.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{self, InstBuilder};
use tiderace_graph::ir::{Field, Node, Type};
use tiderace_runtime::Vm;
use tiderace_runtime::heap::{Boxed, CellKind};
use tiderace_runtime::native::SlowPath;
use tiderace_runtime::object::Shape;

use crate::emit::WORD;
use crate::function::{Input, Lowering};

impl Lowering<'_> {
    /// Whether `prototype` is among the prototypes of `subject`. `guard` fails at a proxy.
    pub fn has_in_chain(&mut self, guard: Node, subject: Input, prototype: ir::Value) -> ir::Value {
        let (step, object) = self.emit.merge_block(I64);
        let start = self.emit.new_block();
        let end_of_chain = self.emit.new_block();
        let yes = self.emit.new_block();
        let no = self.emit.new_block();
        let maybe_exotic = self.emit.cold_block();
        let known = self.type_of(subject.node);
        self.branch_on_type(subject.value, known, Type::OBJECT, start, no);

        self.emit.switch_to_block(start);
        let table_pointer = self.addresses.vm + offset_of!(Vm, shapes.base);
        let shapes = self.emit.load_at(I64, table_pointer);
        self.emit.jump(step, &[subject.value]);

        self.emit.switch_to_block(step);
        let parent = self.load_prototype(shapes, object);
        let is_found = self.emit.ins().icmp(IntCC::Equal, parent, prototype);
        self.emit.branch_if(is_found, yes);
        self.emit.branch_unless(parent, end_of_chain);
        self.emit.jump(step, &[parent]);

        // The shape of a proxy has no prototype, so only the last object can be a proxy.
        self.emit.switch_to_block(end_of_chain);
        let kind = self.load_field(Field::CellKind, object);
        let is_plain = self.emit.equals(kind, CellKind::Object as u64);
        self.emit.branch(is_plain, no, maybe_exotic);

        self.emit.switch_to_block(maybe_exotic);
        let is_exotic = self.slow_path(SlowPath::IsExotic, &[object]);
        let exit = self.exit_of(guard);
        self.emit.branch(is_exotic, exit, no);

        self.emit.merge_to_bool(yes, no)
    }

    /// Zero if `object` has none.
    fn load_prototype(&mut self, shapes: ir::Value, object: ir::Value) -> ir::Value {
        let id = self.load_field(Field::Shape, object);
        let entry = self.emit.indexed_address(shapes, id, WORD);
        let shape = self.emit.load(I64, entry, 0);
        let offset = offset_of!(Boxed<Shape>, data.prototype);
        self.emit.load(I64, shape, offset)
    }
}
