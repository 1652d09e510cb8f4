//! The homes of the code's values, and shorthands over the encoder.
//!
//! A position is an index into the input. It has 64 bits in a register, and 32 in memory.

use std::ops::{Deref, DerefMut};

use cranelift_codegen::ir::Type;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8, I16, I32, I64};

use super::survey::MAX_NESTED_LOOKS;
use crate::quick::encoder::{Encoder, Label, Listing, Register, RegisterSet, Source};
use crate::quick::instruction::{Address, Condition, IntOp, Test, Width};

/// A value with a register of its own. The first six are the function's parameters.
#[derive(Clone, Copy)]
pub(super) enum Var {
    Input,
    Length,
    Position,
    /// The address of the program's registers.
    Registers,
    /// The address of the top entry of the backtrack stack.
    Top,
    /// The address of the tables. On entry it is that of the other arguments.
    Tables,
    /// The unit or the slot that is being tested.
    Unit,
    /// Any shorthand or test may overwrite these two.
    Temp,
    Spare,
    /// What a run has to count or to remember.
    Count,
    /// The address of the interrupt's byte.
    Interrupt,
}

const VARS: usize = Var::Interrupt as usize + 1;

/// A value in a word of the frame.
#[derive(Clone, Copy)]
pub(super) enum Local {
    /// Where the current attempt began.
    Start,
    LastStart,
    /// The position after the last start that has a unit.
    ScanEnd,
    StackLimit,
    /// What `Position` and `Top` were when the lookaround of this depth began.
    LookPosition(usize),
    LookTop(usize),
}

const LOCALS: usize = 4 + 2 * MAX_NESTED_LOOKS;

#[derive(Clone, Copy)]
pub(super) enum Operand {
    Var(Var),
    Local(Local),
    Constant(usize),
}

impl From<Var> for Operand {
    fn from(var: Var) -> Operand {
        Operand::Var(var)
    }
}

impl From<Local> for Operand {
    fn from(local: Local) -> Operand {
        Operand::Local(local)
    }
}

impl From<usize> for Operand {
    fn from(constant: usize) -> Operand {
        Operand::Constant(constant)
    }
}

pub(super) struct Machine<E> {
    encoder: E,
    registers: [Register; VARS],
    pub is_wide: bool,
}

impl<E> Deref for Machine<E> {
    type Target = E;

    fn deref(&self) -> &E {
        &self.encoder
    }
}

impl<E> DerefMut for Machine<E> {
    fn deref_mut(&mut self) -> &mut E {
        &mut self.encoder
    }
}

impl<E: Encoder> Machine<E> {
    /// The labels below `label_count` are taken.
    pub fn new(label_count: usize, is_wide: bool) -> Machine<E> {
        let arguments = E::REGISTERS.int_arguments;
        let others = [E::REGISTERS.caller_saved, E::REGISTERS.callee_saved]
            .into_iter()
            .flat_map(|set| set.and(RegisterSet::INTS).iter())
            .filter(|register| !arguments.contains(register));
        let mut free = arguments.iter().copied().chain(others);
        Machine {
            encoder: E::new(label_count, Listing::new(false)),
            registers: std::array::from_fn(|_| free.next().expect("both targets have enough")),
            is_wide,
        }
    }

    /// Makes the frame, and gives its size.
    pub fn begin(&mut self) -> usize {
        let mut used = RegisterSet::default();
        for register in self.registers {
            used.insert(register);
        }
        let saved = used.and(E::REGISTERS.callee_saved);
        self.enter(saved, (LOCALS * size_of::<u64>()) as u32)
    }

    pub fn finish(self) -> Vec<u8> {
        self.encoder.finish().0
    }

    pub fn return_value(&mut self, value: impl Into<Operand>) {
        let value = self.source(value);
        self.copy(E::REGISTERS.int_result, value);
        self.leave();
    }

    pub fn register(&self, var: Var) -> Register {
        self.registers[var as usize]
    }

    fn source(&self, operand: impl Into<Operand>) -> Source {
        match operand.into() {
            Operand::Var(var) => Source::Register(self.register(var)),
            Operand::Local(local) => Source::Stack(offset_of(local)),
            Operand::Constant(bits) => Source::Constant(bits as u64),
        }
    }
}

fn offset_of(local: Local) -> u32 {
    let word = match local {
        Local::Start => 0,
        Local::LastStart => 1,
        Local::ScanEnd => 2,
        Local::StackLimit => 3,
        Local::LookPosition(depth) => 4 + 2 * depth,
        Local::LookTop(depth) => 5 + 2 * depth,
    };
    (word * size_of::<u64>()) as u32
}

/// Arithmetic and branches. All numbers are unsigned.
impl<E: Encoder> Machine<E> {
    pub fn set(&mut self, var: Var, value: impl Into<Operand>) {
        self.encoder.copy(self.register(var), self.source(value));
    }

    pub fn set_local(&mut self, local: Local, value: Var) {
        let address = Address::of(Source::StackAddress(offset_of(local)), 0);
        self.encoder.store(I64, self.source(value), address);
    }

    pub fn compute(&mut self, result: Var, op: IntOp, left: Var, right: impl Into<Operand>) {
        let left = self.source(left);
        let right = self.source(right);
        self.encoder
            .int(op, Width::W64, self.register(result), left, right);
    }

    pub fn add(&mut self, var: Var, addend: impl Into<Operand>) {
        self.compute(var, IntOp::Add, var, addend);
    }

    pub fn subtract(&mut self, var: Var, amount: impl Into<Operand>) {
        self.compute(var, IntOp::Subtract, var, amount);
    }

    /// Lowers `var` to `limit` if it is above that.
    pub fn clamp(&mut self, var: Var, limit: impl Into<Operand>) {
        let limit = limit.into();
        let is_above = self.comparison(Width::W64, var, IntCC::UnsignedGreaterThan, limit);
        let result = self.register(var);
        self.encoder
            .select(result, is_above, self.source(limit), self.source(var));
    }

    pub fn jump_if(&mut self, left: Var, cc: IntCC, right: impl Into<Operand>, label: Label) {
        let condition = self.comparison(Width::W64, left, cc, right.into());
        self.branch_if(condition, label);
    }

    /// Compares the low 32 bits.
    pub fn jump_if_32(&mut self, left: Var, cc: IntCC, right: u32, label: Label) {
        let condition = self.comparison(Width::W32, left, cc, Operand::Constant(right as usize));
        self.branch_if(condition, label);
    }

    /// Jumps if whether `var` has a bit of `mask` is `outcome`.
    pub fn jump_on_bits(&mut self, var: Var, mask: u8, outcome: bool, label: Label) {
        let test = Test::Bits {
            width: Width::W32,
            left: self.source(var),
            right: Source::Constant(mask.into()),
        };
        let is_negated = !outcome;
        self.branch_if(Condition { test, is_negated }, label);
    }

    pub fn switch_on(&mut self, index: Var, labels: &[Label], default: Label) {
        self.encoder.switch(self.source(index), labels, default);
    }

    fn comparison(&self, width: Width, left: Var, cc: IntCC, right: Operand) -> Condition<Source> {
        Condition {
            test: Test::Int {
                cc,
                width,
                left: self.source(left),
                right: self.source(right),
            },
            is_negated: false,
        }
    }
}

/// Memory.
impl<E: Encoder> Machine<E> {
    pub fn read(&mut self, result: Var, ty: Type, base: Var, offset: usize) {
        let address = Address::of(self.source(base), offset as i32);
        self.encoder.load(ty, self.register(result), address);
    }

    pub fn write(&mut self, ty: Type, base: Var, offset: usize, value: impl Into<Operand>) {
        let address = Address::of(self.source(base), offset as i32);
        self.encoder.store(ty, self.source(value), address);
    }

    pub fn read_register(&mut self, result: Var, register: u32) {
        self.read(result, I32, Var::Registers, register_offset(register));
    }

    pub fn write_register(&mut self, register: u32, value: impl Into<Operand>) {
        self.write(I32, Var::Registers, register_offset(register), value);
    }

    /// Reads element `index` of the table at `offset`, whose elements have the type `ty`.
    pub fn read_table(&mut self, result: Var, ty: Type, offset: usize, index: Var) {
        let address = self.element(Var::Tables, index, ty, offset as i32);
        self.encoder.load(ty, self.register(result), address);
    }

    pub fn unit_type(&self) -> Type {
        if self.is_wide { I16 } else { I8 }
    }

    /// Reads the unit that lies `distance` after `position`.
    pub fn read_unit(&mut self, result: Var, position: Var, distance: i32) {
        self.read_units(result, self.unit_type(), position, distance);
    }

    /// Reads as many units from there on as `ty` holds.
    pub fn read_units(&mut self, result: Var, ty: Type, position: Var, distance: i32) {
        let unit = self.unit_type();
        let address = self.element(Var::Input, position, unit, distance * unit.bytes() as i32);
        self.encoder.load(ty, self.register(result), address);
    }

    fn element(&self, base: Var, index: Var, ty: Type, offset: i32) -> Address<Source> {
        Address {
            base: self.source(base),
            index: Some(self.source(index)),
            shift: ty.bytes().ilog2() as u8,
            offset,
        }
    }
}

pub(super) fn register_offset(register: u32) -> usize {
    register as usize * size_of::<u32>()
}
