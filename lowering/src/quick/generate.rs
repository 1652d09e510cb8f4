//! The forward sweep: gives each selected instruction, with the homes of its values, to the
//! encoder.
//!
//! The blocks that are not cold come first, then the cold ones, and last a stub for each exit:
//!
//! ```text
//! exit 7:   scratch = 7; jump save
//! save:     store each register that is in use; go on in the handler, with scratch
//! ```

use cranelift_codegen::entity::SecondaryMap;
use cranelift_codegen::ir::{Block, Function, JumpTable, SourceLoc, Value};

use super::allocate::Allocation;
use super::encoder::{Encoder, Label, Register, RegisterSet, Source};
use super::instruction::{Instruction, List};
use super::lifetimes::Time;
use super::moves::{Move, Moves, move_all, move_one};
use super::order::{Order, skip_jumps};
use super::select::Selection;
use super::{QuickCode, Saved};

pub(super) fn generate<E: Encoder>(
    encoder: E,
    function: &Function,
    order: &Order,
    selection: &Selection,
    allocation: &Allocation,
) -> Result<QuickCode, String> {
    let mut generator = Generator {
        encoder,
        function,
        selection,
        allocation,
        live_across_calls: registers_across_calls(selection, allocation),
        falls_through: false,
        is_jumped_to: SecondaryMap::with_capacity(function.dfg.num_blocks()),
    };
    let frame_bytes = generator.enter();
    let spans = lay_out(function, selection);
    for (index, span) in spans.iter().enumerate() {
        // The encoder forgets what its scratch registers hold at each label.
        let has_other_ways_in =
            generator.is_jumped_to[span.block] || order.predecessor_counts[span.block] > 1;
        if !generator.falls_through || has_other_ways_in {
            generator.encoder.bind(label(span.block));
        }
        let next = spans.get(index + 1).map(|next| next.block);
        generator.block(span, next)?;
    }
    generator.exits();

    let (bytes, mut listing) = generator.encoder.finish();
    let saved = selection
        .exit_values
        .iter()
        .map(|&value| where_saved(value, allocation));
    Ok(QuickCode {
        bytes,
        frame_bytes,
        saved: saved.collect(),
        locations: std::mem::take(&mut listing.locations),
        listing: listing.into_lines(),
    })
}

/// The instructions of a block, without its `Begin`.
struct Span {
    block: Block,
    start: usize,
    end: usize,
}

fn lay_out(function: &Function, selection: &Selection) -> Vec<Span> {
    let mut spans: Vec<Span> = Vec::new();
    for (index, (instruction, _)) in selection.instructions.iter().enumerate() {
        if let Instruction::Begin(block) = *instruction {
            spans.push(Span {
                block,
                start: index + 1,
                end: index + 1,
            });
        } else if let Some(span) = spans.last_mut() {
            span.end = index + 1;
        }
    }
    spans.sort_by_key(|span| function.layout.is_cold(span.block));
    spans
}

/// For each call by its index among the instructions, the registers whose values outlive it.
fn registers_across_calls(
    selection: &Selection,
    allocation: &Allocation,
) -> Vec<(usize, RegisterSet)> {
    let lifetimes = &selection.lifetimes;
    let mut values = lifetimes.values.iter().peekable();
    let mut busy_until: [Time; Register::COUNT] = [0; _];
    let mut calls = Vec::new();
    for (index, (instruction, _)) in selection.instructions.iter().enumerate() {
        if !matches!(instruction, Instruction::Call { .. }) {
            continue;
        }
        let now = selection.first_time + index as Time;
        while let Some(&value) = values.next_if(|&&value| lifetimes.of[value].start < now) {
            if let Source::Register(register) = allocation.homes[value] {
                busy_until[register.index()] = lifetimes.of[value].end;
            }
        }
        let mut live = RegisterSet::default();
        for register in allocation.used.iter() {
            if busy_until[register.index()] > now {
                live.insert(register);
            }
        }
        calls.push((index, live));
    }
    calls
}

fn where_saved(value: Option<Value>, allocation: &Allocation) -> Saved {
    let Some(value) = value else {
        return Saved::Constant(0);
    };
    let offset = match allocation.homes[value] {
        Source::Constant(bits) => return Saved::Constant(bits),
        Source::Register(register) => allocation.save_offset(register),
        Source::Stack(offset) => offset,
        Source::StackAddress(_) => unreachable!("no frame state holds an address"),
    };
    Saved::Word(offset / size_of::<u64>() as u32)
}

fn label(block: Block) -> Label {
    Label(block.as_u32())
}

struct Generator<'a, E> {
    encoder: E,
    function: &'a Function,
    selection: &'a Selection,
    allocation: &'a Allocation,
    live_across_calls: Vec<(usize, RegisterSet)>,
    /// The last block has left out its jump to the next.
    falls_through: bool,
    is_jumped_to: SecondaryMap<Block, bool>,
}

impl<E: Encoder> Generator<'_, E> {
    fn enter(&mut self) -> usize {
        let saved = self.allocation.used.and(E::REGISTERS.callee_saved);
        let frame_bytes = self.encoder.enter(saved, self.allocation.frame_bytes);
        let entry = self
            .function
            .layout
            .entry_block()
            .expect("a function has an entry");
        let passed = E::REGISTERS
            .int_arguments
            .iter()
            .map(|&it| Source::Register(it));
        self.pass_to(entry, passed);
        frame_bytes
    }

    fn block(&mut self, span: &Span, next: Option<Block>) -> Result<(), String> {
        let instructions = &self.selection.instructions[..span.end];
        self.falls_through = false;
        for index in span.start..span.end {
            let (instruction, inst) = &instructions[index];
            if matches!(instruction, Instruction::Call { .. })
                || self.encoder.listing().locates_all()
            {
                self.locate(self.function.srcloc(*inst));
            }
            // A branch over a jump becomes the opposite branch.
            if let [
                (Instruction::BranchIf { condition, target }, _),
                (Instruction::Jump { target: other, .. }, _),
            ] = instructions[index..]
                && Some(target) == next
            {
                let condition = condition.negated().map(|value| self.home(value));
                self.encoder.branch_if(condition, label(other));
                self.falls_through = true;
                break;
            }
            self.instruction(index, next)?;
        }
        Ok(())
    }

    fn locate(&mut self, location: SourceLoc) {
        let offset = self.encoder.offset();
        self.encoder.listing().locate(offset, location);
    }

    fn home(&self, value: Value) -> Source {
        self.allocation.homes[value]
    }

    fn instruction(&mut self, index: usize, next: Option<Block>) -> Result<(), String> {
        let allocation = self.allocation;
        let home = |value: Value| allocation.homes[value];
        match self.selection.instructions[index].0 {
            Instruction::Begin(_) => {}
            Instruction::Unary {
                op,
                result,
                operand,
            } => {
                self.compute(result, |encoder, to| encoder.unary(op, to, home(operand)));
            }
            Instruction::Int {
                op,
                width,
                result,
                left,
                right,
            } => {
                self.compute(result, |encoder, to| {
                    encoder.int(op, width, to, home(left), home(right))
                });
            }
            Instruction::Checked {
                op,
                result,
                left,
                right,
            } => {
                self.compute(result, |encoder, to| {
                    encoder.checked(op, to, home(left), home(right))
                });
            }
            Instruction::Float {
                op,
                result,
                left,
                right,
            } => {
                self.compute(result, |encoder, to| {
                    encoder.float(op, to, home(left), home(right))
                });
            }
            Instruction::Load {
                ty,
                result,
                address,
            } => {
                self.compute(result, |encoder, to| {
                    encoder.load(ty, to, address.map(home))
                });
            }
            Instruction::Store { ty, value, address } => {
                self.encoder.store(ty, home(value), address.map(home));
            }
            Instruction::SetIf { result, condition } => {
                self.compute(result, |encoder, to| {
                    encoder.set_if(to, condition.map(home))
                });
            }
            Instruction::Select {
                result,
                condition,
                yes,
                no,
            } => {
                let condition = condition.map(home);
                self.compute(result, |encoder, to| {
                    encoder.select(to, condition, home(yes), home(no))
                });
            }
            Instruction::Call {
                result,
                callee,
                arguments,
                preserves_registers,
            } => {
                let moves = self.argument_moves(callee, arguments)?;
                self.call(index, moves, result, preserves_registers);
            }
            Instruction::BranchIf { condition, target } => {
                self.is_jumped_to[target] = true;
                self.encoder.branch_if(condition.map(home), label(target));
            }
            Instruction::Jump { target, arguments } => {
                self.pass_to(
                    target,
                    self.selection.list(arguments).iter().map(|&it| home(it)),
                );
                self.falls_through = Some(target) == next;
                if !self.falls_through {
                    self.encoder.jump(label(target));
                }
            }
            Instruction::Switch { index, table } => self.switch(index, table),
            Instruction::Return(result) => {
                if let Some(result) = result {
                    self.encoder
                        .copy(self.result_register(result), home(result));
                }
                self.encoder.leave();
            }
        }
        Ok(())
    }

    fn is_float(&self, value: Value) -> bool {
        self.function.dfg.value_type(value).is_float()
    }

    fn result_register(&self, value: Value) -> Register {
        if self.is_float(value) {
            E::REGISTERS.float_result
        } else {
            E::REGISTERS.int_result
        }
    }

    /// Lets `emit` put `result` into a register, and brings it from there to its home.
    #[inline]
    fn compute(&mut self, result: Value, emit: impl FnOnce(&mut E, Register)) {
        let home = self.home(result);
        let register = match home {
            Source::Register(register) => register,
            _ if self.is_float(result) => E::REGISTERS.float_scratch,
            _ => E::REGISTERS.int_scratch,
        };
        emit(&mut self.encoder, register);
        move_one(&mut self.encoder, home, Source::Register(register));
    }

    fn pass_to(&mut self, block: Block, sources: impl Iterator<Item = Source>) {
        let mut moves = Moves::new();
        for (&parameter, from) in self.function.dfg.block_params(block).iter().zip(sources) {
            if self.selection.lifetimes.of[parameter].is_read {
                moves.push(Move {
                    to: self.home(parameter),
                    from,
                });
            }
        }
        move_all(&mut self.encoder, moves, self.allocation.spare_word);
    }

    fn argument_moves(&self, callee: Value, arguments: List) -> Result<Moves, String> {
        let mut ints = E::REGISTERS.int_arguments.iter();
        let mut floats = E::REGISTERS.float_arguments.iter();
        let mut moves = Moves::new();
        for &argument in self.selection.list(arguments) {
            let register = if self.is_float(argument) {
                floats.next()
            } else {
                ints.next()
            };
            let &register = register.ok_or("a call has more arguments than there are registers")?;
            moves.push(Move {
                to: Source::Register(register),
                from: self.home(argument),
            });
        }
        moves.push(Move {
            to: Source::Register(E::REGISTERS.int_scratch),
            from: self.home(callee),
        });
        Ok(moves)
    }

    fn call(
        &mut self,
        index: usize,
        moves: Moves,
        result: Option<Value>,
        preserves_registers: bool,
    ) {
        let mut clobbered = E::REGISTERS.caller_saved;
        if preserves_registers {
            clobbered = RegisterSet::default();
            for it in &moves {
                if let Source::Register(register) = it.to {
                    clobbered.insert(register);
                }
            }
        }
        let position = self
            .live_across_calls
            .partition_point(|&(call, _)| call < index);
        let (_, live) = self.live_across_calls[position];
        let saved = live.and(clobbered);

        self.save(saved);
        move_all(&mut self.encoder, moves, self.allocation.spare_word);
        self.encoder.call();
        if let Some(result) = result {
            let returned = Source::Register(self.result_register(result));
            let home = self.home(result);
            move_one(&mut self.encoder, home, returned);
        }
        for register in saved.iter() {
            self.encoder.copy(
                register,
                Source::Stack(self.allocation.save_offset(register)),
            );
        }
    }

    fn save(&mut self, registers: RegisterSet) {
        for register in registers.iter() {
            let word = Source::Stack(self.allocation.save_offset(register));
            move_one(&mut self.encoder, word, Source::Register(register));
        }
    }

    fn switch(&mut self, index: Value, table: JumpTable) {
        let dfg = &self.function.dfg;
        let calls = dfg.jump_tables[table].all_branches().iter();
        let targets = calls.map(|call| skip_jumps(self.function, call.block(&dfg.value_lists)));
        let labels: Vec<Label> = targets.map(label).collect();
        let (&default, arms) = labels.split_first().expect("a table has a default");
        self.encoder.switch(self.home(index), arms, default);
    }

    /// The handler reads a frame that its own values may share. So it must have few enough to keep
    /// in registers, and none that outlives its call.
    fn exits(&mut self) {
        let Some(handler) = self.selection.exit_handler else {
            return;
        };
        let scratch = E::REGISTERS.int_scratch;
        let save = self.encoder.new_label();
        self.locate(SourceLoc::default());
        for &(block, number) in self.selection.exits.iter().rev() {
            self.encoder.bind(label(block));
            self.encoder.copy(scratch, Source::Constant(number.into()));
            self.encoder.jump(save);
        }
        self.encoder.bind(save);
        self.save(self.allocation.used);
        self.pass_to(handler, std::iter::once(Source::Register(scratch)));
        self.encoder.jump(label(handler));
    }
}
