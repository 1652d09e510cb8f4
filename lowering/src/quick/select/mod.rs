//! Instruction selection, in one sweep from the last instruction to the first.
//!
//! An instruction takes in the cheap ones that feed it: a branch its comparison, a load the sum
//! that makes its address. It then uses their operands and not their results. An instruction whose
//! result nothing has used by the time that the sweep reaches it is dropped.
//!
//! ```text
//! v3 = uextend.i64 v2
//! v4 = ishl v3, 3
//! v5 = iadd v1, v4            =>     Load v6, [v1 + (v2 << 3) + 8]
//! v6 = load.i64 v5+8
//! ```

mod control;
mod operands;

use cranelift_codegen::entity::SecondaryMap;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8, I32, I64};
use cranelift_codegen::ir::{
    Block, DataFlowGraph, Function, Inst, InstructionData, Opcode, StackSlot, Type, Value,
};

use super::SideExits;
use super::instruction::{
    CheckedOp, Condition, FloatOp, Instruction, IntOp, List, Test, UnaryOp, Width,
};
use super::lifetimes::{Lifetimes, Loop, Time};
use super::order::Order;

/// A use in a loop counts as `1 << 3` uses outside it.
const WEIGHT_BITS_PER_LOOP: usize = 3;
const MAX_WEIGHED_LOOPS: usize = 4;

pub(super) struct Selection {
    /// In order. Each comes with the instruction of the IR that it stands for.
    pub instructions: Vec<(Instruction, Inst)>,
    pub first_time: Time,
    pub lists: Vec<Value>,
    pub lifetimes: Lifetimes,
    /// The values that are made wherever they are used, and need no home.
    pub constants: Vec<(Value, Constant)>,
    /// What stands for each of [`SideExits::values`]. None if no branch leads to its exits.
    pub exit_values: Vec<Option<Value>>,
    /// The blocks of the exits that are reached, with their numbers.
    pub exits: Vec<(Block, u32)>,
    pub exit_handler: Option<Block>,
}

#[derive(Clone, Copy)]
pub(super) enum Constant {
    Bits(u64),
    SlotAddress(StackSlot, i32),
    StackPointer,
}

impl Selection {
    pub fn list(&self, list: List) -> &[Value] {
        &self.lists[list.start as usize..][..list.length as usize]
    }
}

/// An instruction that the back end does not know.
struct Unsupported;

type Selected<T = ()> = Result<T, Unsupported>;

struct Selector<'a> {
    function: &'a Function,
    dfg: &'a DataFlowGraph,
    side_exits: &'a SideExits,
    out: Selection,
    /// The time of the instruction that is being made.
    now: Time,
    inst: Inst,
    is_cold: bool,
    /// What a use counts for in the current block.
    weight: u32,
    is_swept: SecondaryMap<Block, bool>,
    /// The headers that a jump has gone back to and that the sweep has yet to reach, each with the
    /// time of the last such jump.
    open_loops: Vec<(Block, Time)>,
    is_state_kept: Vec<bool>,
}

pub(super) fn select(
    function: &Function,
    side_exits: &SideExits,
    order: &Order,
) -> Result<Selection, String> {
    let dfg = &function.dfg;
    let mut lifetimes = Lifetimes::default();
    lifetimes.of.resize(dfg.num_values());
    let mut selector = Selector {
        function,
        dfg,
        side_exits,
        out: Selection {
            instructions: Vec::with_capacity(dfg.num_insts()),
            first_time: 0,
            lists: Vec::new(),
            lifetimes,
            constants: Vec::new(),
            exit_values: vec![None; side_exits.values.len()],
            exits: Vec::new(),
            exit_handler: side_exits.handler,
        },
        now: Time::MAX - 1,
        inst: Inst::from_u32(0),
        is_cold: false,
        weight: 0,
        is_swept: SecondaryMap::with_capacity(dfg.num_blocks()),
        open_loops: Vec::new(),
        is_state_kept: vec![false; side_exits.states.len()],
    };
    for &block in order.blocks.iter().rev() {
        if selector.block(block).is_err() {
            let inst = dfg.display_inst(selector.inst);
            return Err(format!("the quick back end does not know `{inst}`"));
        }
    }

    let mut selection = selector.out;
    selection.instructions.reverse();
    selection.first_time = selector.now + 1;
    selection.lifetimes.finish();
    Ok(selection)
}

fn width_of(ty: Type) -> Width {
    if ty == I64 { Width::W64 } else { Width::W32 }
}

impl Selector<'_> {
    fn block(&mut self, block: Block) -> Selected {
        let layout = &self.function.layout;
        self.is_cold = layout.is_cold(block);
        self.weigh();
        for inst in layout.block_insts(block).rev() {
            self.inst = inst;
            self.instruction(inst)?;
        }

        for &parameter in self.dfg.block_params(block) {
            self.define(parameter, None);
        }
        if let Some(index) = self
            .open_loops
            .iter()
            .position(|&(header, _)| header == block)
        {
            let (_, end) = self.open_loops.swap_remove(index);
            self.out.lifetimes.loops.push(Loop {
                start: self.now,
                end,
            });
        }
        self.is_swept[block] = true;
        self.push(Instruction::Begin(block));
        Ok(())
    }

    fn weigh(&mut self) {
        let depth = self.open_loops.len().min(MAX_WEIGHED_LOOPS);
        self.weight = if self.is_cold {
            0
        } else {
            1 << (depth * WEIGHT_BITS_PER_LOOP)
        };
    }

    /// Its operands and its result must have been noted at the current time.
    fn push(&mut self, instruction: Instruction) {
        self.out.instructions.push((instruction, self.inst));
        self.now -= 1;
    }

    fn define(&mut self, value: Value, hint: Option<Value>) -> Value {
        let lifetime = &mut self.out.lifetimes.of[value];
        lifetime.start = self.now;
        // Even a value that nothing reads is written, and must not share with one defined with it.
        lifetime.end = lifetime.end.max(self.now + 1);
        lifetime.weight = lifetime.weight.saturating_add(self.weight);
        if lifetime.hint.is_none() {
            lifetime.hint = hint.into();
        }
        self.out.lifetimes.values.push(value);
        value
    }

    fn instruction(&mut self, inst: Inst) -> Selected {
        match self.dfg.insts[inst] {
            InstructionData::Jump { destination, .. } => self.jump(destination),
            InstructionData::Brif {
                arg,
                blocks: [yes, no],
                ..
            } => self.branch(arg, yes, no)?,
            InstructionData::BranchTable { arg, table, .. } => self.switch(arg, table)?,
            InstructionData::MultiAry {
                opcode: Opcode::Return,
                ..
            } => self.leave(inst),
            InstructionData::CallIndirect { sig_ref, .. } => self.call(inst, sig_ref)?,
            InstructionData::Store {
                opcode: Opcode::Store,
                args: [value, base],
                offset,
                ..
            } => {
                let ty = self.dfg.value_type(value);
                let value = self.read(value, width_of(ty.as_int()));
                let address = self.address(base, offset.into());
                self.push(Instruction::Store { ty, value, address });
            }
            ref data => match *self.dfg.inst_results(inst) {
                [result] if self.is_used(result) => self.computation(data, result)?,
                [_unused] => {}
                [result, _overflow] => self.checked(data, result)?,
                _ => return Err(Unsupported),
            },
        }
        Ok(())
    }

    fn is_used(&self, value: Value) -> bool {
        self.out.lifetimes.of[value].is_read
    }

    /// An instruction without effects, whose result is needed.
    fn computation(&mut self, data: &InstructionData, result: Value) -> Selected {
        let ty = self.dfg.value_type(result);
        let constant = match *data {
            InstructionData::UnaryImm { imm, .. } => Constant::Bits(imm.bits() as u64),
            InstructionData::UnaryIeee64 { imm, .. } => Constant::Bits(imm.bits()),
            InstructionData::StackAddr {
                stack_slot, offset, ..
            } => Constant::SlotAddress(stack_slot, offset.into()),
            InstructionData::NullAry {
                opcode: Opcode::GetStackPointer,
            } => Constant::StackPointer,
            _ => return self.operation(data, result, ty),
        };
        self.out.constants.push((result, constant));
        Ok(())
    }

    fn operation(&mut self, data: &InstructionData, result: Value, ty: Type) -> Selected {
        match *data {
            InstructionData::Load {
                opcode: Opcode::Load,
                arg,
                offset,
                ..
            } => {
                self.load(ty, result, arg, offset.into());
            }
            // A byte is read whole, and nothing is ordered by it.
            InstructionData::LoadNoOffset {
                opcode: Opcode::AtomicLoad,
                arg,
                ..
            } if ty == I8 => {
                self.load(ty, result, arg, 0);
            }
            InstructionData::LoadNoOffset {
                opcode: Opcode::Bitcast,
                arg,
                ..
            } => {
                // Whatever lies above a 32-bit float is never read.
                let is_narrow = ty.is_int() && ty != I64;
                let op = if is_narrow {
                    UnaryOp::ZeroExtend(ty.bits() as u8)
                } else {
                    UnaryOp::Copy
                };
                self.apply(op, result, arg);
            }
            InstructionData::Unary { opcode, arg } => self.unary(opcode, result, arg)?,
            InstructionData::Binary { opcode, args } if ty.is_float() => {
                self.float(opcode, result, args)?
            }
            InstructionData::Binary { opcode, args } => self.int(opcode, result, args)?,
            InstructionData::IntCompare { .. } | InstructionData::FloatCompare { .. } => {
                let condition = self.condition(result)?;
                self.define(result, None);
                self.push(Instruction::SetIf { result, condition });
            }
            InstructionData::Ternary {
                opcode: Opcode::Select,
                args: [condition, yes, no],
            } => {
                let condition = self.condition(condition)?;
                self.choose(result, condition, yes, no);
            }
            _ => return Err(Unsupported),
        }
        Ok(())
    }

    fn load(&mut self, ty: Type, result: Value, base: Value, offset: i32) {
        let address = self.address(base, offset);
        self.define(result, None);
        self.push(Instruction::Load {
            ty,
            result,
            address,
        });
    }

    fn choose(&mut self, result: Value, condition: Condition<Value>, yes: Value, no: Value) {
        let yes = self.read(yes, Width::W64);
        let no = self.read(no, Width::W64);
        self.define(result, Some(no));
        self.push(Instruction::Select {
            result,
            condition,
            yes,
            no,
        });
    }

    fn unary(&mut self, opcode: Opcode, result: Value, operand: Value) -> Selected {
        let from = self.dfg.value_type(operand);
        let to = self.dfg.value_type(result);
        let op = match opcode {
            Opcode::Ireduce => UnaryOp::ZeroExtend(to.bits() as u8),
            Opcode::Sextend if to == I32 || from == I32 => UnaryOp::SignExtend(from.bits() as u8),
            Opcode::Bswap => UnaryOp::SwapBytes(to.bits() as u8),
            Opcode::Clz if to == I32 => UnaryOp::CountLeadingZeros,
            Opcode::FcvtFromSint if from.bits() >= 32 => UnaryOp::IntToFloat(width_of(from)),
            Opcode::FcvtToSintSat if to == I64 => UnaryOp::FloatToInt,
            Opcode::Fpromote => UnaryOp::Promote,
            Opcode::Fdemote => UnaryOp::Demote,
            Opcode::Fneg => UnaryOp::Negate,
            Opcode::Fabs => UnaryOp::Abs,
            Opcode::Sqrt => UnaryOp::Sqrt,
            Opcode::Floor => UnaryOp::Floor,
            Opcode::Ceil => UnaryOp::Ceil,
            Opcode::Trunc => UnaryOp::Trunc,
            Opcode::Nearest => UnaryOp::Nearest,
            _ => return Err(Unsupported),
        };
        self.apply(op, result, operand);
        Ok(())
    }

    fn apply(&mut self, op: UnaryOp, result: Value, operand: Value) {
        let width = width_of(self.dfg.value_type(operand).as_int());
        let operand = self.read(operand, width);
        self.define(result, Some(operand));
        self.push(Instruction::Unary {
            op,
            result,
            operand,
        });
    }

    fn int(&mut self, opcode: Opcode, result: Value, [left, right]: [Value; 2]) -> Selected {
        let ty = self.dfg.value_type(result);
        let op = match opcode {
            Opcode::Band => IntOp::And,
            Opcode::Bor => IntOp::Or,
            Opcode::Bxor => IntOp::Xor,
            // The others would not leave a narrow result zero-extended.
            _ if ty.bits() < 32 => return Err(Unsupported),
            Opcode::Iadd => IntOp::Add,
            Opcode::Isub => IntOp::Subtract,
            Opcode::Imul => IntOp::Multiply,
            Opcode::Ishl => IntOp::ShiftLeft,
            Opcode::Sshr => IntOp::ShiftRight,
            Opcode::Ushr => IntOp::ShiftRightUnsigned,
            Opcode::Sdiv if ty == I32 => IntOp::Divide,
            Opcode::Srem if ty == I32 => IntOp::Remainder,
            Opcode::Smin => return self.extreme(IntCC::SignedLessThan, result, left, right),
            Opcode::Smax => return self.extreme(IntCC::SignedGreaterThan, result, left, right),
            Opcode::Umax => return self.extreme(IntCC::UnsignedGreaterThan, result, left, right),
            _ => return Err(Unsupported),
        };
        let width = width_of(ty);
        let left = self.read(left, width);
        let right = self.read(right, width);
        self.define(result, Some(left));
        self.push(Instruction::Int {
            op,
            width,
            result,
            left,
            right,
        });
        Ok(())
    }

    /// Gives `left` if the comparison holds, and otherwise `right`.
    fn extreme(&mut self, cc: IntCC, result: Value, left: Value, right: Value) -> Selected {
        let test = self.int_test(cc, left, right)?;
        self.choose(
            result,
            Condition {
                test,
                is_negated: false,
            },
            left,
            right,
        );
        Ok(())
    }

    fn checked(&mut self, data: &InstructionData, result: Value) -> Selected {
        let InstructionData::Binary {
            opcode,
            args: [left, right],
        } = *data
        else {
            return Err(Unsupported);
        };
        let op = checked_op(opcode).ok_or(Unsupported)?;
        // The flag lives only in the processor, so the next instruction must be its one use.
        let is_tested_next = matches!(
            self.out.instructions.last(),
            Some((
                Instruction::BranchIf {
                    condition: Condition {
                        test: Test::Overflow(_),
                        ..
                    },
                    ..
                },
                _
            ))
        );
        if !is_tested_next || self.dfg.value_type(result) != I32 {
            return Err(Unsupported);
        }
        let left = self.read(left, Width::W32);
        let right = self.read(right, Width::W32);
        self.define(result, Some(left));
        self.push(Instruction::Checked {
            op,
            result,
            left,
            right,
        });
        Ok(())
    }

    fn float(&mut self, opcode: Opcode, result: Value, [left, right]: [Value; 2]) -> Selected {
        let op = match opcode {
            Opcode::Fadd => FloatOp::Add,
            Opcode::Fsub => FloatOp::Subtract,
            Opcode::Fmul => FloatOp::Multiply,
            Opcode::Fdiv => FloatOp::Divide,
            Opcode::Fmin => FloatOp::Min,
            Opcode::Fmax => FloatOp::Max,
            _ => return Err(Unsupported),
        };
        let left = self.read(left, Width::W64);
        let right = self.read(right, Width::W64);
        self.define(result, Some(left));
        self.push(Instruction::Float {
            op,
            result,
            left,
            right,
        });
        Ok(())
    }
}

fn checked_op(opcode: Opcode) -> Option<CheckedOp> {
    match opcode {
        Opcode::SaddOverflow => Some(CheckedOp::Add),
        Opcode::SsubOverflow => Some(CheckedOp::Subtract),
        Opcode::SmulOverflow => Some(CheckedOp::Multiply),
        _ => None,
    }
}
