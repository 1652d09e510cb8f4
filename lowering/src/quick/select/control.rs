//! Jumps, branches, calls and exits.
//!
//! The sweep goes backward, so where one instruction becomes several, the last is pushed first.

use cranelift_codegen::ir::{
    Block, BlockCall, Inst, InstructionData, JumpTable, Opcode, SigRef, Value,
};
use cranelift_codegen::isa::CallConv;

use super::{Selected, Selector, Unsupported};
use crate::quick::instruction::{Instruction, List, Width};
use crate::quick::order::skip_jumps;

impl Selector<'_> {
    pub(super) fn jump(&mut self, call: BlockCall) {
        let dfg = self.dfg;
        let target = self.go_to(call);
        let start = self.out.lists.len();
        let arguments = call
            .args(&dfg.value_lists)
            .filter_map(|argument| argument.as_value());
        for (argument, &parameter) in arguments.zip(dfg.block_params(target)) {
            let argument = self.read(argument, Width::W64);
            self.out.lists.push(argument);
            // Whichever of the two is defined later tries for the register of the other.
            let lifetimes = &mut self.out.lifetimes.of;
            if self.is_swept[target] {
                lifetimes[parameter].hint = argument.into();
            } else {
                lifetimes[argument].hint = parameter.into();
            }
        }
        let arguments = self.list_from(start);
        self.push(Instruction::Jump { target, arguments });
    }

    pub(super) fn branch(&mut self, condition: Value, yes: BlockCall, no: BlockCall) -> Selected {
        self.require_no_arguments(yes)?;
        self.require_no_arguments(no)?;

        // Two branches are shorter than making the value of a comparison.
        if let Some([left, right]) = self.operands_of(condition, Opcode::Band)
            && self.is_comparison(left)
            && self.is_truth_value(right)
        {
            self.jump(yes);
            self.branch_if(right, false, no)?;
            return self.branch_if(left, false, no);
        }
        self.jump(no);
        self.branch_if_any(condition, yes)
    }

    fn branch_if_any(&mut self, condition: Value, target: BlockCall) -> Selected {
        if self.is_truth_value(condition)
            && let Some([left, right]) = self.operands_of(condition, Opcode::Bor)
        {
            self.branch_if_any(right, target)?;
            return self.branch_if_any(left, target);
        }
        self.branch_if(condition, true, target)
    }

    fn is_comparison(&self, value: Value) -> bool {
        matches!(
            self.definition(value),
            Some(InstructionData::IntCompare { .. } | InstructionData::FloatCompare { .. })
        )
    }

    /// A byte that the lowering combines with a comparison is 0 or 1.
    fn is_truth_value(&self, value: Value) -> bool {
        let is_constant = matches!(
            self.definition(value),
            Some(InstructionData::UnaryImm { .. })
        );
        self.dfg.value_type(value) == cranelift_codegen::ir::types::I8 && !is_constant
    }

    fn branch_if(&mut self, value: Value, outcome: bool, target: BlockCall) -> Selected {
        let target = self.go_to(target);
        let mut condition = self.condition(value)?;
        condition.is_negated = !outcome;
        self.push(Instruction::BranchIf { condition, target });
        Ok(())
    }

    pub(super) fn switch(&mut self, index: Value, table: JumpTable) -> Selected {
        for &call in self.dfg.jump_tables[table].all_branches() {
            self.require_no_arguments(call)?;
            self.go_to(call);
        }
        let index = self.read(index, Width::W32);
        self.push(Instruction::Switch { index, table });
        Ok(())
    }

    /// Moves would need a block of their own on such an edge.
    fn require_no_arguments(&self, call: BlockCall) -> Selected {
        match call.len(&self.dfg.value_lists) {
            0 => Ok(()),
            _ => Err(Unsupported),
        }
    }

    /// Notes what an edge means for lifetimes, and gives its target.
    fn go_to(&mut self, call: BlockCall) -> Block {
        let target = skip_jumps(self.function, call.block(&self.dfg.value_lists));
        if let Some(number) = self.side_exits.numbers[target] {
            self.keep_for_exit(target, number);
        } else if !self.is_swept[target] && self.open_loops.iter().all(|&(open, _)| open != target)
        {
            // What is live at the header must outlast the moves of this jump.
            self.open_loops.push((target, self.now + 1));
            self.weigh();
        }
        target
    }

    /// Only the first meeting with an exit or a state matters, since that is its last use.
    fn keep_for_exit(&mut self, block: Block, number: u32) {
        if self.is_swept[block] {
            return;
        }
        self.is_swept[block] = true;
        self.out.exits.push((block, number));

        let side_exits = self.side_exits;
        let exit = &side_exits.exits[number as usize];
        if let Some(result) = exit.result {
            self.keep_exit_value(result);
        }
        let mut next = Some(exit.state);
        while let Some(state) = next
            && !self.is_state_kept[state]
        {
            self.is_state_kept[state] = true;
            for index in side_exits.states[state].values.clone() {
                self.keep_exit_value(index);
            }
            next = side_exits.states[state].caller;
        }
    }

    fn keep_exit_value(&mut self, index: usize) {
        let value = self.side_exits.values[index];
        // The deoptimizer reads only the low bytes of a narrow value.
        let width = super::width_of(self.dfg.value_type(value).as_int());
        self.out.exit_values[index] = Some(self.keep_alive(value, width));
    }

    pub(super) fn call(&mut self, inst: Inst, signature: SigRef) -> Selected {
        let dfg = self.dfg;
        let (&callee, values) = dfg
            .inst_args(inst)
            .split_first()
            .expect("a call has a callee");
        let callee = self.read(callee, Width::W64);
        let start = self.out.lists.len();
        for &value in values {
            let value = self.read(value, Width::W64);
            self.out.lists.push(value);
        }
        let arguments = self.list_from(start);

        let result = match *dfg.inst_results(inst) {
            [] => None,
            // The callee would not have zero-extended a narrower one.
            [result] if dfg.value_type(result).bits() == 64 => {
                self.is_used(result).then(|| self.define(result, None))
            }
            _ => return Err(Unsupported),
        };
        let preserves_registers = dfg.signatures[signature].call_conv == CallConv::PreserveAll;
        if !preserves_registers && !self.is_cold {
            self.out.lifetimes.calls.push(self.now);
        }
        self.push(Instruction::Call {
            result,
            callee,
            arguments,
            preserves_registers,
        });
        Ok(())
    }

    pub(super) fn leave(&mut self, inst: Inst) {
        let result = self.dfg.inst_args(inst).first();
        let result = result.map(|&value| self.read(value, Width::W64));
        self.push(Instruction::Return(result));
    }

    fn list_from(&self, start: usize) -> List {
        List {
            start: start as u32,
            length: (self.out.lists.len() - start) as u32,
        }
    }
}
