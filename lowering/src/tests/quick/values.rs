//! The operands, computations and memory accesses of a random function.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{F32, F64, I8, I16, I32, I64};
use cranelift_codegen::ir::{InstBuilder, MemFlagsData, Opcode, Type, Value};
use fastrand::Rng;

use super::program::{Generator, SLOT_BYTES};
use super::world::REACH;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// 0 or 1, in a byte.
    Truth,
    Byte,
    Half,
    Int,
    Word,
    Float,
}

const INTEGERS: [Kind; 4] = [Kind::Byte, Kind::Half, Kind::Int, Kind::Word];

impl Kind {
    pub fn of(ty: Type) -> Kind {
        let integer = INTEGERS.into_iter().find(|kind| kind.ty() == ty);
        integer.unwrap_or(Kind::Float)
    }

    pub fn ty(self) -> Type {
        match self {
            Kind::Truth | Kind::Byte => I8,
            Kind::Half => I16,
            Kind::Int => I32,
            Kind::Word => I64,
            Kind::Float => F64,
        }
    }
}

/// Often at the edge of what some immediate can hold, or a float that is special to some operation.
pub fn edgy_bits(rng: &mut Rng) -> u64 {
    const FLOATS: [f64; 8] = [0.0, 0.5, 1.0, 1.5, 2.5, 1e19, f64::INFINITY, f64::NAN];

    let bits = match rng.u32(..8) {
        0 => rng.u64(..3),
        1 => rng.u64(..70),
        2 => (1u64 << rng.u32(..64)).wrapping_add_signed(rng.i64(-1..=1)),
        3 => (1u64 << [7, 12, 16, 31, 32, 63][rng.usize(..6)]).wrapping_add_signed(rng.i64(-1..=1)),
        4 => rng.u64(..1 << 12) << (4 * rng.u32(..14)),
        5 => return FLOATS[rng.usize(..FLOATS.len())].to_bits() | rng.u64(..2) << 63,
        6 => return ((rng.f64() - 0.5) * 1000.0).to_bits(),
        _ => rng.u64(..),
    };
    if rng.u32(..4) == 0 {
        bits.wrapping_neg()
    } else {
        bits
    }
}

impl Generator<'_, '_> {
    pub fn kind(&mut self) -> Kind {
        use Kind::{Byte, Float, Half, Int, Truth, Word};
        self.one_of(&[
            Truth, Byte, Half, Int, Int, Int, Word, Word, Word, Float, Float, Float,
        ])
    }

    fn one_of<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    /// A value that there is already, a constant, or one from memory.
    pub fn pick(&mut self, kind: Kind) -> Value {
        if self.rng.u32(..6) == 0 {
            return self.constant(kind);
        }
        let recent = self.values[self.first_recent()..].iter();
        let fitting: Vec<_> = recent.filter(|&&(_, other)| other == kind).collect();
        match self.rng.choice(fitting) {
            Some(&(value, _)) => value,
            None if kind == Kind::Truth => self.comparison(),
            None => self.load(kind.ty()),
        }
    }

    fn constant(&mut self, kind: Kind) -> Value {
        let bits = edgy_bits(&mut self.rng);
        match kind {
            Kind::Float => self.emit.ins().f64const(f64::from_bits(bits)),
            Kind::Truth => self.emit.ins().iconst(I8, (bits & 1) as i64),
            _ => self.emit.ins().iconst(kind.ty(), bits as i64),
        }
    }

    /// Which NaN an operation gives depends on the order of its operands, so none is observed.
    pub fn without_odd_nan(&mut self, value: Value) -> Value {
        let dfg = &self.emit.func.dfg;
        let opcode = dfg.value_def(value).inst().map(|it| dfg.insts[it].opcode());
        let is_exact = matches!(
            opcode,
            Some(Opcode::F64const | Opcode::Load | Opcode::FcvtFromSint | Opcode::CallIndirect)
        );
        if dfg.value_type(value) != F64 || is_exact {
            return value;
        }
        let is_nan = self.emit.ins().fcmp(FloatCC::Unordered, value, value);
        let nan = self.emit.ins().f64const(f64::NAN);
        self.emit.ins().select(is_nan, nan, value)
    }

    /// Holds if it is not zero.
    pub fn condition(&mut self) -> Value {
        match self.rng.u32(..5) {
            0 => self.pick(Kind::Truth),
            1 => {
                let kind = self.one_of(&INTEGERS);
                self.pick(kind)
            }
            2 => {
                let kind = self.one_of(&INTEGERS);
                self.binary(kind, &[Opcode::Band])
            }
            _ => self.truth(),
        }
    }

    pub fn compute(&mut self, kind: Kind) -> Value {
        match (self.rng.u32(..8), kind) {
            (0, _) => {
                let condition = self.condition();
                let yes = self.pick(kind);
                let no = self.pick(kind);
                self.emit.ins().select(condition, yes, no)
            }
            (_, Kind::Truth) => self.truth(),
            (1, _) => self.load(kind.ty()),
            (2..=3, Kind::Float) => self.convert_to_float(),
            (_, Kind::Float) => self.float(),
            (2..=3, _) => self.convert_to_integer(kind),
            (_, Kind::Byte | Kind::Half) => self.narrow(kind),
            (_, Kind::Int | Kind::Word) => self.integer(kind),
        }
    }

    fn truth(&mut self) -> Value {
        let left = self.comparison();
        if self.rng.bool() {
            return left;
        }
        let right = self.pick(Kind::Truth);
        let opcode = self.one_of(&[Opcode::Band, Opcode::Bor, Opcode::Bxor]);
        self.apply(opcode, left, right)
    }

    fn comparison(&mut self) -> Value {
        use FloatCC::{Equal, LessThan, LessThanOrEqual, Ordered, Unordered};

        let kind = self.one_of(&[Kind::Byte, Kind::Half, Kind::Int, Kind::Word, Kind::Float]);
        let left = self.pick(kind);
        let right = self.pick(kind);
        if kind == Kind::Float {
            let cc = self.one_of(&[Equal, LessThan, LessThanOrEqual, Ordered, Unordered]);
            return self.emit.ins().fcmp(cc, left, right);
        }
        let mut cc = self.one_of(IntCC::all());
        if kind.ty().bits() < 32 {
            cc = cc.unsigned();
        }
        self.emit.ins().icmp(cc, left, right)
    }

    fn narrow(&mut self, kind: Kind) -> Value {
        if kind == Kind::Half && self.rng.bool() {
            return self.unary(kind, &[Opcode::Bswap]);
        }
        self.binary(kind, &[Opcode::Band, Opcode::Bor, Opcode::Bxor])
    }

    fn integer(&mut self, kind: Kind) -> Value {
        use Opcode::{Band, Bor, Bxor, Iadd, Imul, Ishl, Isub, Smax, Smin, Sshr, Umax, Ushr};

        match self.rng.u32(..10) {
            0 if kind == Kind::Int => self.unary(kind, &[Opcode::Bswap, Opcode::Clz]),
            0 => self.unary(kind, &[Opcode::Bswap]),
            1 if kind == Kind::Int => self.division(),
            2..=3 => {
                let value = self.pick(kind);
                let count_kind = self.one_of(&INTEGERS);
                let count = self.pick(count_kind);
                let opcode = self.one_of(&[Ishl, Sshr, Ushr]);
                self.apply(opcode, value, count)
            }
            4 => self.binary(kind, &[Smin, Smax, Umax]),
            _ => self.binary(kind, &[Iadd, Isub, Imul, Band, Bor, Bxor]),
        }
    }

    /// No divisor is 0, and only that of a remainder may be -1.
    fn division(&mut self) -> Value {
        let opcode = self.one_of(&[Opcode::Sdiv, Opcode::Srem]);
        let dividend = self.pick(Kind::Int);
        if self.rng.u32(..4) == 0 {
            let constant = self.one_of(&[1, 3, -7, 4096, i32::MIN]);
            let divisor = self.emit.ins().iconst(I32, i64::from(constant));
            return self.apply(opcode, dividend, divisor);
        }

        let wanted = self.pick(Kind::Int);
        let mut is_refused = self.emit.equals(wanted, 0);
        if opcode == Opcode::Sdiv {
            let is_minus_one = self.emit.equals(wanted, u64::MAX);
            is_refused = self.emit.ins().bor(is_refused, is_minus_one);
        }
        let other = self.emit.ins().iconst(I32, 5);
        let divisor = self.emit.ins().select(is_refused, other, wanted);
        self.apply(opcode, dividend, divisor)
    }

    fn float(&mut self) -> Value {
        use Opcode::{Ceil, Fabs, Fadd, Fdiv, Floor, Fmax, Fmin, Fmul, Fneg, Fsub, Nearest, Sqrt};

        if self.rng.u32(..3) == 0 {
            let opcodes = [Fneg, Fabs, Sqrt, Floor, Ceil, Opcode::Trunc, Nearest];
            self.unary(Kind::Float, &opcodes)
        } else {
            self.binary(Kind::Float, &[Fadd, Fsub, Fmul, Fdiv, Fmin, Fmax])
        }
    }

    fn convert_to_float(&mut self) -> Value {
        let kind = self.one_of(&[Kind::Int, Kind::Word]);
        let integer = self.pick(kind);
        let single = match (self.rng.u32(..4), kind) {
            (0, Kind::Word) => return self.emit.reinterpret(F64, integer),
            (0, _) => self.emit.reinterpret(F32, integer),
            (1, Kind::Word) => self.load(F32),
            (1, _) => self.single(),
            _ => return self.emit.ins().fcvt_from_sint(F64, integer),
        };
        self.emit.ins().fpromote(F64, single)
    }

    fn single(&mut self) -> Value {
        let float = self.pick(Kind::Float);
        let float = self.without_odd_nan(float);
        self.emit.ins().fdemote(F32, float)
    }

    fn convert_to_integer(&mut self, kind: Kind) -> Value {
        let to = kind.ty();
        let other = self.kind();
        let from = other.ty();
        let value = self.pick(other);
        match (from, to) {
            (F64, I32) if self.rng.bool() => {
                let single = self.single();
                self.emit.reinterpret(I32, single)
            }
            (F64, I64) if self.rng.bool() => {
                let float = self.without_odd_nan(value);
                self.emit.reinterpret(I64, float)
            }
            (F64, _) => {
                let word = self.emit.ins().fcvt_to_sint_sat(I64, value);
                self.resize(word, to)
            }
            (I8 | I16, I32) | (I32, I64) if self.rng.bool() => self.emit.ins().sextend(to, value),
            _ => self.resize(value, to),
        }
    }

    fn resize(&mut self, value: Value, to: Type) -> Value {
        match self.emit.type_of(value).bits().cmp(&to.bits()) {
            std::cmp::Ordering::Less => self.emit.ins().uextend(to, value),
            std::cmp::Ordering::Equal => value,
            std::cmp::Ordering::Greater => self.emit.ins().ireduce(to, value),
        }
    }

    fn unary(&mut self, kind: Kind, opcodes: &[Opcode]) -> Value {
        let opcode = self.one_of(opcodes);
        let operand = self.pick(kind);
        let (inst, dfg) = self.emit.ins().Unary(opcode, kind.ty(), operand);
        dfg.first_result(inst)
    }

    fn binary(&mut self, kind: Kind, opcodes: &[Opcode]) -> Value {
        let opcode = self.one_of(opcodes);
        let left = self.pick(kind);
        let right = self.pick(kind);
        self.apply(opcode, left, right)
    }

    fn apply(&mut self, opcode: Opcode, left: Value, right: Value) -> Value {
        let ty = self.emit.type_of(left);
        let (inst, dfg) = self.emit.ins().Binary(opcode, ty, left, right);
        dfg.first_result(inst)
    }

    fn load(&mut self, ty: Type) -> Value {
        let (base, offset) = self.address();
        self.emit.ins().load(ty, MemFlagsData::new(), base, offset)
    }

    pub fn store(&mut self) {
        let value = if self.rng.u32(..10) == 0 {
            self.single()
        } else {
            let kind = self.kind();
            let value = self.pick(kind);
            self.without_odd_nan(value)
        };
        let (base, offset) = self.address();
        self.emit
            .ins()
            .store(MemFlagsData::new(), value, base, offset);
    }

    /// In the slot or in the data, and often not aligned.
    fn address(&mut self) -> (Value, i32) {
        /// The most that an index adds, and the size of the access.
        const SPREAD: i32 = (3 << 4) + 8;

        let far = REACH - SPREAD;
        let offset = match self.rng.u32(..5) {
            0 => 0,
            1 => self.rng.i32(-300..300),
            2 => self.rng.i32(-far..far),
            3 => self.rng.i32(-far..far) / 8 * 8,
            _ => self.rng.i32(0..8) * 8,
        };
        let (mut base, offset) = match self.rng.u32(..5) {
            0 => {
                let offset = self.rng.i32(0..=SLOT_BYTES as i32 - SPREAD);
                (self.emit.slot_address(self.slot), offset)
            }
            1 => (self.emit.address(self.world.data()), offset),
            2 => {
                let address = self.world.data().wrapping_add_signed(offset as isize);
                (self.emit.address(address), 0)
            }
            3 => {
                // Not even x86-64 has room for such an offset.
                let distance = self.one_of(&[8, 1 << 31, 1 << 40]);
                let before = self.emit.ins().iadd_imm_s(self.data, -distance);
                (self.emit.ins().iadd_imm_s(before, distance), offset)
            }
            _ => (self.data, offset),
        };

        if self.rng.bool() {
            let (any, kind) = self.values[self.rng.usize(self.first_recent()..self.values.len())];
            let index = if kind == Kind::Float {
                self.emit.word(self.rng.u64(..4))
            } else {
                self.emit.ins().band_imm_u(any, 3)
            };
            base = self
                .emit
                .indexed_address(base, index, 1 << self.rng.u32(..=4));
        }
        (base, offset)
    }
}
