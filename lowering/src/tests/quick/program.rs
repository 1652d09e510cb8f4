//! A random function from a seed: its frame, its statements and its exits.
//!
//! The function has no undefined behaviour, and ends. One seed gives the same function for both
//! back ends, but for the exits, which store their values for Cranelift.

use cranelift_codegen::ir::types::{F64, I64};
use cranelift_codegen::ir::{
    Block, Function, InstBuilder, StackSlot, StackSlotData, StackSlotKind, TrapCode, Value,
};
use cranelift_codegen::isa::CallConv;
use fastrand::Rng;

use super::values::Kind;
use super::world::{ExitValues, World};
use crate::BackEnd;
use crate::emit::{Emitter, WORD};
use crate::quick::{Saved, SideExit, SideExits, SideState};

/// The size of the slot that the function reads and writes.
pub const SLOT_BYTES: usize = 64;

pub struct Program {
    pub function: Function,
    pub exits: SideExits,
}

pub struct Generator<'a, 'b> {
    pub emit: &'a mut Emitter<'b>,
    pub world: &'a World,
    pub rng: Rng,
    /// The parameter that points to the data.
    pub data: Value,
    pub slot: StackSlot,
    /// The values whose definitions dominate the current block.
    pub values: Vec<(Value, Kind)>,
    /// The same for the states of exits.
    pub states: Vec<usize>,
    /// An operand is among so many of the latest values, which sets the pressure on the registers.
    window: usize,
    /// A function without calls in its hot blocks keeps its values in other registers.
    has_hot_calls: bool,
    /// How many more statements the function may have.
    budget: u32,
    exits: &'a mut SideExits,
    exit_blocks: Vec<Block>,
}

impl Program {
    pub fn generate(seed: u64, world: &World, back_end: BackEnd) -> Program {
        let mut exits = SideExits::default();
        let function = world.function(|emit| {
            let mut generator = Generator::begin(emit, world, seed, &mut exits);
            while generator.budget > 0 {
                generator.statement(0);
            }
            generator.leave();
            match back_end {
                BackEnd::Cranelift => generator.store_exits(),
                BackEnd::Quick => {
                    record_exits(
                        generator.emit,
                        world,
                        &generator.exit_blocks,
                        generator.exits,
                    );
                }
            }
        });
        Program { function, exits }
    }

    /// `saved` has the place of each of [`SideExits::values`].
    pub fn exit_values(&self, saved: &[Saved]) -> ExitValues {
        let describe = |index: usize| {
            let value = self.exits.values[index];
            (saved[index], self.function.dfg.value_type(value))
        };
        let values_of = |exit| indices(&self.exits, exit).into_iter().map(describe);
        let exits = self.exits.exits.iter();
        exits.map(|exit| values_of(exit).collect()).collect()
    }
}

/// Those of [`SideExits::values`] that `exit` needs.
fn indices(exits: &SideExits, exit: &SideExit) -> Vec<usize> {
    let mut indices = Vec::from_iter(exit.result);
    let mut next = Some(exit.state);
    while let Some(state) = next {
        indices.extend(exits.states[state].values.clone());
        next = exits.states[state].caller;
    }
    indices
}

impl<'a, 'b> Generator<'a, 'b> {
    fn begin(
        emit: &'a mut Emitter<'b>,
        world: &'a World,
        seed: u64,
        exits: &'a mut SideExits,
    ) -> Self {
        let mut rng = Rng::with_seed(seed);
        let [data, arguments @ ..] = emit.begin::<6>();

        // All else in the frame lies above this slot, where an offset may be too large to encode.
        let padding = [0, 0, 0, 200, 4000, 32_700, 70_000][rng.usize(..7)];
        emit.create_sized_stack_slot(StackSlotData::new(StackSlotKind::ExplicitSlot, padding, 3));
        let slot = emit.new_slot();
        for (index, offset) in (0..SLOT_BYTES).step_by(WORD).enumerate() {
            emit.store_in_slot(slot, offset, arguments[index % arguments.len()]);
        }

        Generator {
            emit,
            world,
            data,
            slot,
            values: arguments.map(|argument| (argument, Kind::Word)).into(),
            states: Vec::new(),
            window: [8, 30, 100, usize::MAX][rng.usize(..4)],
            has_hot_calls: rng.bool(),
            budget: rng.u32(5..200),
            exits,
            exit_blocks: Vec::new(),
            rng,
        }
    }

    /// `depth` counts the branches and loops around it.
    pub fn statement(&mut self, depth: u32) {
        if self.budget == 0 {
            return;
        }
        self.budget -= 1;
        let may_nest = depth < 3;
        match self.rng.u32(..40) {
            0..=1 if may_nest => self.diamond(depth + 1),
            2 if may_nest => self.repeat(depth + 1),
            3 if may_nest => self.switch(depth + 1),
            4..=5 => self.checked(),
            6..=8 => self.guard(),
            9..=10 if self.has_hot_calls || self.is_cold() => self.call(),
            11 => self.call_thunk(),
            12..=16 => self.store(),
            _ => {
                let kind = self.kind();
                let value = self.compute(kind);
                self.values.push((value, kind));
            }
        }
    }

    /// Returns, after it has stored the latest values so that they count.
    pub fn leave(&mut self) {
        for index in self.first_recent()..self.values.len() {
            let (value, _) = self.values[index];
            let value = self.without_odd_nan(value);
            self.emit.store(value, self.data, (100 + index) * WORD);
        }
        let result = self.pick(Kind::Word);
        self.emit.ins().return_(&[result]);
    }

    fn is_cold(&self) -> bool {
        let block = self.emit.current_block().unwrap();
        self.emit.func.layout.is_cold(block)
    }

    pub fn call(&mut self) {
        let callees = &self.world.callees;
        let callee = &callees[self.rng.usize(..callees.len())];
        let mut arguments = Vec::new();
        for &ty in callee.parameters {
            let argument = self.pick(Kind::of(ty));
            arguments.push(self.without_odd_nan(argument));
        }

        let mut address = self.emit.address(callee.code.address());
        if self.rng.bool() {
            // The address is then no constant, and may be in the register of an argument.
            address = self.emit.ins().bor_imm_u(address, 0);
        }
        let convention = self.world.target.isa.default_call_conv();
        let result = self
            .emit
            .call_with_convention(convention, address, &arguments, callee.result);
        if let Some(result) = result {
            self.values
                .push((result, Kind::of(self.emit.type_of(result))));
        }
    }

    fn call_thunk(&mut self) {
        let thunk = self.emit.address(self.world.thunk.address());
        let word = if self.rng.bool() {
            self.emit.slot_address(self.slot)
        } else {
            self.data
        };
        self.emit
            .call_with_convention(CallConv::PreserveAll, thunk, &[word], None);
        let result = self.emit.load(I64, word, 0);
        self.values.push((result, Kind::Word));
    }

    /// Counts down, and takes an exit at zero.
    fn guard(&mut self) {
        let before = self.emit.load_at(I64, self.world.countdown());
        let remaining = self.emit.ins().iadd_imm_s(before, -1);
        self.emit.store_at(remaining, self.world.countdown());
        let exit = self.exit();
        self.emit.branch_unless(remaining, exit);
    }

    /// The block of a new exit. It emits nothing.
    pub fn exit(&mut self) -> Block {
        let outer = self.rng.choice(&self.states).copied();
        let state = match outer {
            Some(shared) if self.rng.bool() => shared,
            _ => {
                let caller = outer.filter(|_| self.rng.bool());
                let start = self.exits.values.len();
                for _ in 0..self.rng.u32(..12) {
                    self.add_exit_value();
                }
                let values = start..self.exits.values.len();
                self.exits.states.push(SideState { caller, values });
                self.states.push(self.exits.states.len() - 1);
                self.exits.states.len() - 1
            }
        };
        let result = self.rng.bool().then(|| self.add_exit_value());
        self.exits.exits.push(SideExit { state, result });

        let block = self.emit.cold_block();
        self.exit_blocks.push(block);
        block
    }

    fn add_exit_value(&mut self) -> usize {
        let (value, _) = self.values[self.rng.usize(self.first_recent()..self.values.len())];
        self.exits.values.push(value);
        self.exits.values.len() - 1
    }

    /// The index of the first value in the window.
    pub fn first_recent(&self) -> usize {
        self.values.len().saturating_sub(self.window)
    }

    /// Each exit stores its values by their indices.
    fn store_exits(&mut self) {
        let stored = self.emit.new_slot();
        for (number, &block) in self.exit_blocks.iter().enumerate() {
            self.emit.switch_to_block(block);
            for index in indices(self.exits, &self.exits.exits[number]) {
                let mut value = self.exits.values[index];
                if self.emit.type_of(value) != F64 {
                    value = self.emit.widen(value);
                }
                self.emit.store_in_slot(stored, index * WORD, value);
            }
            let number = self.emit.word(number as u64);
            let words = self.emit.slot_address(stored);
            self.world.emit_exit(self.emit, number, words);
        }
    }
}

/// Makes `blocks` stand for the exits, in the order of their numbers, and adds the handler.
pub fn record_exits(
    emit: &mut Emitter<'_>,
    world: &World,
    blocks: &[Block],
    exits: &mut SideExits,
) {
    for (number, &block) in blocks.iter().enumerate() {
        emit.switch_to_block(block);
        emit.ins().trap(TrapCode::unwrap_user(1));
        exits.numbers[block] = Some(number as u32);
    }

    let handler = emit.cold_block();
    let number = emit.append_block_param(handler, I64);
    emit.switch_to_block(handler);
    let frame = emit.ins().get_stack_pointer(I64);
    world.emit_exit(emit, number, frame);
    exits.handler = Some(handler);
}
