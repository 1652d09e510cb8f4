//! Lookups in the cache that all megamorphic sites share.
//!
//! Optimized code tests the cache's probe for the value's shape and the key in line, and calls the
//! runtime only if that does not answer. Quick code always calls, since the test would take longer
//! to compile than it saves.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{self, Block, InstBuilder};
use tiderace_graph::ir::{Field, Node};
use tiderace_runtime::feedback::{Place, Probe, Query};
use tiderace_runtime::native::Helper;
use tiderace_runtime::tiering::Tier;
use tiderace_runtime::{Value, Vm};

use crate::function::{Input, Lowering};

impl Lowering<'_> {
    /// `guard` fails unless the lookup is plain.
    pub fn look_up(
        &mut self,
        guard: Node,
        query: Query,
        target: Input,
        key: ir::Value,
    ) -> ir::Value {
        if self.graph.tier == Tier::Quick {
            return self.call_look_up(guard, query, target.value, key);
        }

        let (merge, result) = self.emit.merge_block(I64);
        // A dictionary is never in the cache, and computed keys are often those of one.
        let miss = if query == Query::Named {
            self.emit.cold_block()
        } else {
            self.emit.new_block()
        };
        let probe = self.find_probe(target, key, miss);
        match query {
            Query::Named | Query::Computed => self.read_by_probe(probe, target.value, merge, miss),
            Query::Has | Query::HasOwn => self.answer_by_probe(probe, query, merge, miss),
        }

        self.emit.switch_to_block(miss);
        let found = self.call_look_up(guard, query, target.value, key);
        self.emit.jump(merge, &[found]);

        self.emit.switch_to_block(merge);
        result
    }

    fn call_look_up(
        &mut self,
        guard: Node,
        query: Query,
        target: ir::Value,
        key: ir::Value,
    ) -> ir::Value {
        let helper = match query {
            Query::Named => Helper::LookUpNamed,
            Query::Computed => Helper::LookUpComputed,
            Query::Has => Helper::LookUpHas,
            Query::HasOwn => Helper::LookUpHasOwn,
        };
        let vm = self.vm();
        let found = self
            .emit
            .call_runtime(helper.trampoline(), &[vm, target, key], I64);
        let exit = self.exit_of(guard);
        self.emit.branch_unless(found, exit);
        found
    }

    /// The address of the probe for this target and key. Goes to `miss` if there is none.
    fn find_probe(&mut self, target: Input, key: ir::Value, miss: Block) -> ir::Value {
        self.branch_unless_cell(target.value, self.type_of(target.node), miss);
        let shape = self.load_field(Field::Shape, target.value);
        let factor = self.emit.ins().iconst(I32, i64::from(Probe::SHAPE_FACTOR));
        let of_shape = self.emit.ins().imul(shape, factor);
        let low_key = self.emit.ins().ireduce(I32, key);
        let of_key = self
            .emit
            .ins()
            .ishl_imm_u(low_key, i64::from(Probe::KEY_SHIFT));
        let hash = self.emit.ins().bxor(of_shape, of_key);

        let vm = self.vm();
        let mask = self
            .emit
            .load(I32, vm, offset_of!(Vm, shared_cache.offset_mask));
        let first = self
            .emit
            .load(I64, vm, offset_of!(Vm, shared_cache.first_probe));
        let offset = self.emit.ins().band(hash, mask);
        let offset = self.emit.widen(offset);
        let probe = self.emit.ins().iadd(first, offset);

        for (wanted, field) in [
            (shape, offset_of!(Probe, shape)),
            (key, offset_of!(Probe, key)),
        ] {
            let found = self.emit.load(self.emit.type_of(wanted), probe, field);
            let is_same = self.emit.ins().icmp(IntCC::Equal, found, wanted);
            self.emit.branch_unless(is_same, miss);
        }
        probe
    }

    fn read_by_probe(&mut self, probe: ir::Value, object: ir::Value, merge: Block, miss: Block) {
        let place = self.emit.load(I32, probe, offset_of!(Probe, place));
        let operand = self.emit.load(I64, probe, offset_of!(Probe, operand));
        let not_own = self.emit.new_block();
        let is_own = self.is_own_place(place);
        self.emit.branch_unless(is_own, not_own);

        // One site usually meets fields in both places, so this takes no branch.
        let slots = self.load_field(Field::Slots, object);
        let is_inline = self.emit.equals(place, Place::Inline as u64);
        let cell = self.emit.ins().select(is_inline, object, slots);
        let address = self.emit.ins().iadd(cell, operand);
        let value = self.emit.load(I64, address, 0);
        // A double may be from a double field. Making it canonical here would take much code.
        let is_double = self.is_double(value);
        self.emit.branch_if(is_double, miss);
        self.emit.jump(merge, &[value]);

        self.emit.switch_to_block(not_own);
        let is_constant = self.emit.equals(place, Place::Constant as u64);
        self.emit.branch_unless(is_constant, miss);
        let validity = self.emit.load(I64, probe, offset_of!(Probe, validity));
        let is_valid = self.emit.load(I64, validity, 0);
        self.emit.branch_unless(is_valid, miss);
        self.emit.jump(merge, &[operand]);
    }

    fn answer_by_probe(&mut self, probe: ir::Value, query: Query, merge: Block, miss: Block) {
        let place = self.emit.load(I32, probe, offset_of!(Probe, place));
        let not_own = self.emit.new_block();
        let is_own = self.is_own_place(place);
        self.emit.branch_unless(is_own, not_own);
        let yes = self.emit.word(Value::TRUE.bits());
        self.emit.jump(merge, &[yes]);

        self.emit.switch_to_block(not_own);
        if query == Query::Has {
            return self.emit.jump(miss, &[]);
        }
        let is_missing = self.emit.equals(place, Place::NotOwn as u64);
        self.emit.branch_unless(is_missing, miss);
        let no = self.emit.word(Value::FALSE.bits());
        self.emit.jump(merge, &[no]);
    }

    fn is_own_place(&mut self, place: ir::Value) -> ir::Value {
        const { assert!(Place::Inline as u32 == 0 && Place::Overflow as u32 == 1) };
        let at_most = IntCC::UnsignedLessThanOrEqual;
        self.emit.compare(place, at_most, Place::Overflow as u64)
    }
}
