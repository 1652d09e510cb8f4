//! Functions that are too large for a short branch, or for an algorithm that is not linear.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{Block, Function, InstBuilder, JumpTableData, Value};

use super::program::{Program, record_exits};
use super::world::{NEVER, Outcome, TakenExit, World};
use crate::emit::Emitter;
use crate::quick::{QuickCode, SideExit, SideExits, SideState};
use crate::tests::executable::Executable;

/// How far a conditional branch of aarch64 reaches.
const BRANCH_REACH: usize = 1 << 20;

struct Compiled<'a> {
    world: &'a World,
    program: Program,
    assembled: QuickCode,
    code: Executable,
}

impl Compiled<'_> {
    fn new(world: &World, function: Function, exits: SideExits) -> Compiled<'_> {
        let assembled = world.compile_quickly(&function, &exits);
        Compiled {
            world,
            program: Program { function, exits },
            code: Executable::new(&assembled.bytes),
            assembled,
        }
    }

    fn run(&self, argument: u64) -> Outcome {
        let exit_values = self.program.exit_values(&self.assembled.saved);
        self.world
            .run(&self.code, exit_values, [argument; 5], NEVER)
    }
}

/// No part of it is zero, so it takes the most instructions to make.
fn long_constant(step: usize) -> u64 {
    (step as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) | 0x0101_0101_0101_0101
}

#[test]
fn branches_reach_over_a_long_loop() {
    const STEP_COUNT: usize = 90_000;
    const STEPS_PER_EXIT: usize = 100;

    // The loop adds constants to a word in memory, and leaves when the sum equals the argument.
    // It ends in a conditional branch to its top, which takes no parameters.
    let world = World::new();
    let mut exits = SideExits::default();
    let function = world.function(|emit| {
        let [data, last_sum, ..] = emit.begin::<6>();
        let zero = emit.word(0);
        emit.store(zero, data, 0);
        let top = emit.new_block();
        emit.jump(top, &[]);

        emit.switch_to_block(top);
        let before = emit.load(I64, data, 0);
        let mut sum = before;
        let mut exit_blocks = Vec::new();
        for step in 1..=STEP_COUNT {
            let constant = emit.word(long_constant(step));
            sum = emit.ins().iadd(sum, constant);
            if step % STEPS_PER_EXIT == 0 {
                let exit = add_exit(emit, &mut exits, sum);
                let is_last = emit.ins().icmp(IntCC::Equal, sum, last_sum);
                emit.branch_if(is_last, exit);
                exit_blocks.push(exit);
            }
        }
        emit.store(sum, data, 0);
        emit.branch_unless(before, top);
        emit.ins().return_(&[sum]);
        record_exits(emit, &world, &exit_blocks, &mut exits);
    });
    let compiled = Compiled::new(&world, function, exits);
    assert!(compiled.assembled.bytes.len() > BRANCH_REACH);

    let sum_after = |step_count: usize| {
        let steps = (1..=STEP_COUNT).cycle().take(step_count);
        steps.map(long_constant).fold(0, u64::wrapping_add)
    };
    assert_eq!(compiled.run(0).result, sum_after(2 * STEP_COUNT));
    for step_count in [100, 50_000, STEP_COUNT, STEP_COUNT + 100, 2 * STEP_COUNT] {
        let sum = sum_after(step_count);
        let expected = TakenExit {
            number: (step_count - 1) % STEP_COUNT / STEPS_PER_EXIT,
            values: vec![sum],
        };
        assert_eq!(compiled.run(sum).exit, Some(expected));
    }
}

fn add_exit(emit: &mut Emitter<'_>, exits: &mut SideExits, value: Value) -> Block {
    let index = exits.values.len();
    exits.values.push(value);
    exits.states.push(SideState {
        caller: None,
        values: index..index + 1,
    });
    exits.exits.push(SideExit {
        state: index,
        result: None,
    });
    emit.cold_block()
}

#[test]
fn a_branch_reaches_over_a_long_jump_table() {
    const ENTRY_COUNT: u64 = 270_000;
    const ARM_COUNT: u64 = 7;
    const DEFAULT: u64 = 100;
    const SKIPPED: u64 = 101;

    let world = World::new();
    let function = world.function(|emit| {
        let [_, argument, ..] = emit.begin::<6>();
        let arms: Vec<Block> = (0..ARM_COUNT).map(|_| emit.new_block()).collect();
        let default = emit.new_block();
        let skipped = emit.cold_block();
        emit.branch_unless(argument, skipped);

        let dfg = &mut emit.func.dfg;
        let targets = arms.iter().cycle().take(ENTRY_COUNT as usize);
        let entries: Vec<_> = targets.map(|&arm| dfg.block_call(arm, &[])).collect();
        let table = JumpTableData::new(dfg.block_call(default, &[]), &entries);
        let table = emit.create_jump_table(table);
        let index = emit.ins().ireduce(I32, argument);
        emit.ins().br_table(index, table);

        let others = [(default, DEFAULT), (skipped, SKIPPED)];
        for (block, result) in arms.into_iter().zip(0..).chain(others) {
            emit.switch_to_block(block);
            let result = emit.word(result);
            emit.ins().return_(&[result]);
        }
    });
    let compiled = Compiled::new(&world, function, SideExits::default());
    assert!(compiled.assembled.bytes.len() > BRANCH_REACH);

    for (argument, expected) in [
        (0, SKIPPED),
        (1, 1),
        (1 << 32 | 3, 3),
        (ENTRY_COUNT - 1, (ENTRY_COUNT - 1) % ARM_COUNT),
        (ENTRY_COUNT, DEFAULT),
        (u64::MAX, DEFAULT),
    ] {
        assert_eq!(compiled.run(argument).result, expected);
    }
}

#[test]
fn thousands_of_parameters_move_along_one_chain() {
    const COUNT: usize = 6000;

    // Each turn moves every parameter one place up, and puts the count of turns into the first.
    let world = World::new();
    let function = world.function(|emit| {
        let [_, turn_count, ..] = emit.begin::<6>();
        let header = emit.new_block();
        let parameters: Vec<Value> = (0..COUNT)
            .map(|_| emit.append_block_param(header, I64))
            .collect();
        let zero = emit.word(0);
        emit.jump(header, &[zero; COUNT]);

        emit.switch_to_block(header);
        let after = emit.new_block();
        let is_done = emit.ins().icmp(IntCC::Equal, parameters[0], turn_count);
        emit.branch_if(is_done, after);
        let mut arguments = vec![emit.ins().iadd_imm_s(parameters[0], 1)];
        arguments.extend(&parameters[..COUNT - 1]);
        emit.jump(header, &arguments);

        emit.switch_to_block(after);
        let mut sum = zero;
        for parameter in parameters {
            sum = emit.ins().iadd(sum, parameter);
        }
        emit.ins().return_(&[sum]);
    });
    let compiled = Compiled::new(&world, function, SideExits::default());

    for turn_count in [3, COUNT as u64 + 5] {
        let expected: u64 = (0..=turn_count).rev().take(COUNT).sum();
        assert_eq!(compiled.run(turn_count).result, expected);
    }
}
