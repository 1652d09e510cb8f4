//! The statements of a random function that have blocks of their own.

use cranelift_codegen::ir::types::I32;
use cranelift_codegen::ir::{Block, InstBuilder, JumpTableData, Value};

use super::program::Generator;
use super::values::Kind;

/// A block with parameters.
struct Merge {
    block: Block,
    parameters: Vec<(Value, Kind)>,
}

impl Generator<'_, '_> {
    pub fn diamond(&mut self, depth: u32) {
        let merge = self.merge(6);
        let arms = [self.hot_or_cold_block(), self.hot_or_cold_block()];
        let [yes, no] = arms;
        let condition = self.condition();
        self.emit.branch(condition, yes, no);

        if self.rng.u32(..30) == 0 {
            self.in_block(yes, Self::leave);
            self.arms(&[no], &merge, depth);
        } else {
            self.arms(&arms, &merge, depth);
        }
    }

    pub fn switch(&mut self, depth: u32) {
        let merge = self.merge(3);
        let arm_count = self.rng.usize(1..5);
        let arms: Vec<Block> = (0..arm_count).map(|_| self.hot_or_cold_block()).collect();
        let mut index = self.pick(Kind::Int);
        if self.rng.u32(..4) > 0 {
            index = self.emit.ins().band_imm_u(index, 7);
        }

        let entry_count = arm_count + self.rng.usize(..5);
        let dfg = &mut self.emit.func.dfg;
        let targets = arms.iter().cycle().take(entry_count);
        let calls: Vec<_> = targets.map(|&arm| dfg.block_call(arm, &[])).collect();
        let (&default, entries) = calls.split_first().unwrap();
        let table = self
            .emit
            .create_jump_table(JumpTableData::new(default, entries));
        self.emit.ins().br_table(index, table);
        self.arms(&arms, &merge, depth);
    }

    /// A loop of a few turns, with one or two back edges.
    pub fn repeat(&mut self, depth: u32) {
        let header = self.merge(40);
        let turns_left = self.emit.append_block_param(header.block, I32);
        let mut arguments = self.arguments_for(&header);
        let turn_count = self.rng.i64(2..5);
        arguments.push(self.emit.ins().iconst(I32, turn_count));
        self.emit.jump(header.block, &arguments);
        self.enter(&header);

        let after = self.emit.new_block();
        let turns_left = self.emit.ins().iadd_imm_s(turns_left, -1);
        if self.rng.bool() {
            self.statements(depth);
        }
        self.emit.branch_unless(turns_left, after);

        let body = self.emit.current_block().unwrap();
        self.in_block(body, |this| {
            this.statements(depth);
            if this.rng.bool() {
                let early = this.hot_or_cold_block();
                let rest = this.emit.new_block();
                let condition = this.condition();
                this.emit.branch(condition, early, rest);
                this.in_block(early, |this| this.go_back(&header, turns_left));
                this.emit.switch_to_block(rest);
                this.statements(depth);
            }
            this.go_back(&header, turns_left);
        });
        self.emit.switch_to_block(after);
    }

    /// Most of the parameters go to others of their kind, so that the moves form cycles.
    fn go_back(&mut self, header: &Merge, turns_left: Value) {
        let mut unused = header.parameters.clone();
        self.rng.shuffle(&mut unused);
        let mut arguments = self.arguments_for(header);
        for (argument, &(_, kind)) in arguments.iter_mut().zip(&header.parameters) {
            let index = unused.iter().position(|&(_, other)| other == kind).unwrap();
            let (parameter, _) = unused.swap_remove(index);
            if self.rng.u32(..4) > 0 {
                *argument = parameter;
            }
        }
        arguments.push(turns_left);
        self.emit.jump(header.block, &arguments);
    }

    /// An overflow seldom takes an exit, since most runs would end there.
    pub fn checked(&mut self) {
        let left = self.pick(Kind::Int);
        let right = self.pick(Kind::Int);
        let (result, has_overflowed) = match self.rng.u32(..3) {
            0 => self.emit.ins().sadd_overflow(left, right),
            1 => self.emit.ins().ssub_overflow(left, right),
            _ => self.emit.ins().smul_overflow(left, right),
        };
        if self.rng.u32(..10) == 0 {
            let exit = self.exit();
            self.emit.branch_if(has_overflowed, exit);
            self.values.push((result, Kind::Int));
            return;
        }

        let (merge, merged) = self.emit.merge_block(I32);
        let slow = self.hot_or_cold_block();
        self.emit.branch_if(has_overflowed, slow);
        self.emit.jump(merge, &[result]);
        self.in_block(slow, |this| {
            let other = this.pick(Kind::Int);
            this.emit.jump(merge, &[other]);
        });
        self.emit.switch_to_block(merge);
        self.values.push((merged, Kind::Int));
    }

    /// Fills `arms`, and goes on where they meet.
    fn arms(&mut self, arms: &[Block], merge: &Merge, depth: u32) {
        for &arm in arms {
            self.in_block(arm, |this| {
                this.statements(depth);
                if this.emit.func.layout.is_cold(arm) && this.rng.bool() {
                    this.call();
                }
                let arguments = this.arguments_for(merge);
                this.emit.jump(merge.block, &arguments);
            });
        }
        self.enter(merge);
    }

    fn statements(&mut self, depth: u32) {
        let most = if self.rng.bool() { 2 } else { 14 };
        for _ in 0..self.rng.u32(..most) {
            self.statement(depth);
        }
    }

    /// What `fill` defines is forgotten afterwards.
    fn in_block(&mut self, block: Block, fill: impl FnOnce(&mut Self)) {
        let value_count = self.values.len();
        let state_count = self.states.len();
        self.emit.switch_to_block(block);
        fill(self);
        self.values.truncate(value_count);
        self.states.truncate(state_count);
    }

    fn hot_or_cold_block(&mut self) -> Block {
        if self.rng.u32(..3) == 0 {
            self.emit.cold_block()
        } else {
            self.emit.new_block()
        }
    }

    fn merge(&mut self, most_parameters: usize) -> Merge {
        let block = self.emit.new_block();
        let mut parameters = Vec::new();
        for _ in 0..self.rng.usize(..=most_parameters) {
            let kind = self.kind();
            parameters.push((self.emit.append_block_param(block, kind.ty()), kind));
        }
        Merge { block, parameters }
    }

    fn arguments_for(&mut self, merge: &Merge) -> Vec<Value> {
        let parameters = merge.parameters.iter();
        parameters.map(|&(_, kind)| self.pick(kind)).collect()
    }

    fn enter(&mut self, merge: &Merge) {
        self.emit.switch_to_block(merge.block);
        self.values.extend(&merge.parameters);
    }
}
