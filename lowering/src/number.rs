//! Arithmetic, and the conversions between representations.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{F32, F64, I32, I64};
use cranelift_codegen::ir::{self, Block, InstBuilder};
use tiderace_graph::ir::{Accepts, CheckedOp, FloatOp, FloatUnaryOp, IntOp, Node, Op, Rep};
use tiderace_runtime::value::ROUNDING_BIAS;
use tiderace_runtime::value::{DOUBLE_OFFSET, INT32_TAG};
use tiderace_runtime::{Value, native};

use crate::function::Lowering;

const TWO_TO_32: f64 = 4_294_967_296.0;

impl Lowering<'_> {
    pub fn lower_number(&mut self, node: Node) -> ir::Value {
        let (op, [value]) = (self.graph[node].op, self.operands(node));
        match op {
            Op::Tag(Rep::Int32) => self.tag_int32(value),
            Op::Tag(Rep::Bool) => {
                let bit = self.emit.widen(value);
                self.emit.ins().bor_imm_u(bit, Value::FALSE.bits() as i64)
            }
            Op::Tag(_) => {
                let ((int, is_exact), double) = (self.as_int32(value), self.encode_double(value));
                let int = self.tag_int32(int);
                self.emit.ins().select(is_exact, int, double)
            }
            Op::UntagInt32 => self.emit.ins().ireduce(I32, value),
            Op::Int32ToFloat64 => self.emit.ins().fcvt_from_sint(F64, value),
            Op::Uint32ToFloat64 => {
                let wide = self.emit.widen(value);
                self.emit.ins().fcvt_from_sint(F64, wide)
            }
            Op::Truncate => self.truncate(value),
            Op::LowBits(_) => value,
            Op::EncodeDouble => self.encode_double(value),
            Op::DecodeElement => {
                let float = self.decode_double(value);
                let ((int, is_exact), is_double) = (self.as_int32(float), self.is_double(value));
                let (int, is_int) = (
                    self.tag_int32(int),
                    self.emit.ins().band(is_exact, is_double),
                );
                self.emit.ins().select(is_int, int, value)
            }
            Op::Select(_) => {
                let [condition, yes, no] = self.operands(node);
                self.emit.ins().select(condition, yes, no)
            }
            Op::Int32(op) => {
                let [left, right] = self.operands(node);
                self.int32_operation(op, left, right)
            }
            Op::CountLeadingZeros => self.emit.ins().clz(value),
            Op::Float64(op) => {
                let [left, right] = self.operands(node);
                self.float64_operation(op, left, right)
            }
            Op::Float64Unary(op) => self.float64_unary(op, value),
            Op::Float64Function => {
                let operands: [_; 2] = self.operands(node);
                self.emit.call_at(
                    native::apply_to_number as *const () as usize,
                    &operands,
                    F64,
                )
            }
            _ => {
                let exit = self.exit_of(node);
                self.lower_guard(node, value, exit)
            }
        }
    }

    fn lower_guard(&mut self, node: Node, value: ir::Value, exit: Block) -> ir::Value {
        let (result, is_fine) = match self.graph[node].op {
            Op::CheckedToInt32 => (self.emit.ins().ireduce(I32, value), self.is_int32(value)),
            Op::CheckedFloat64ToInt32 => self.as_int32(value),
            Op::CheckedDecodeDouble => (self.decode_double(value), self.is_double(value)),
            Op::CheckedTypedLength => (
                self.emit.ins().ireduce(I32, value),
                self.emit.is_between(value, 1, i32::MAX as u64),
            ),
            Op::CheckedToFloat64(accepts) => return self.convert_number(value, accepts, F64, exit),
            Op::CheckedTruncate(accepts) => return self.convert_number(value, accepts, I32, exit),
            Op::CheckedInt32(op) => return self.checked_operation(node, op, exit),
            op => unreachable!("{op:?} is not about numbers"),
        };
        self.emit.leave_unless(is_fine, exit);
        result
    }

    fn tag_int32(&mut self, int: ir::Value) -> ir::Value {
        let wide = self.emit.widen(int);
        self.emit.ins().bor_imm_s(wide, INT32_TAG as i64)
    }

    fn encode_double(&mut self, float: ir::Value) -> ir::Value {
        let (bits, nan) = (
            self.emit.reinterpret(I64, float),
            self.emit.word(Value::NAN.bits()),
        );
        let encoded = self.emit.ins().iadd_imm_s(bits, DOUBLE_OFFSET as i64);
        let is_nan = self.emit.ins().fcmp(FloatCC::Unordered, float, float);
        self.emit.ins().select(is_nan, nan, encoded)
    }

    fn decode_double(&mut self, value: ir::Value) -> ir::Value {
        let bits = self.emit.ins().iadd_imm_s(value, -(DOUBLE_OFFSET as i64));
        self.emit.reinterpret(F64, bits)
    }

    /// An int32, and whether it is the float's very value, which minus zero is not.
    fn as_int32(&mut self, float: ir::Value) -> (ir::Value, ir::Value) {
        let bias = self.emit.ins().f64const(ROUNDING_BIAS);
        let biased = self.emit.ins().fadd(float, bias);
        let biased = self.emit.reinterpret(I64, biased);
        let int = self.emit.ins().ireduce(I32, biased);
        let again = self.emit.ins().fcvt_from_sint(F64, int);
        let [before, after] = [float, again].map(|float| self.emit.reinterpret(I64, float));
        (int, self.emit.ins().icmp(IntCC::Equal, before, after))
    }

    fn truncate(&mut self, float: ir::Value) -> ir::Value {
        let ((join, result), huge) = (self.emit.join_block(I64), self.emit.cold_block());
        let wide = self.emit.ins().fcvt_to_sint_sat(I64, float);
        let is_saturated = self.emit.is_between(wide, i64::MAX as u64, i64::MIN as u64);
        self.emit.leave_if(is_saturated, huge);
        self.emit.hand_over(wide, join, huge);
        // Each step is exact for so large a number. An infinity gives NaN, and that 0.
        let modulus = self.emit.ins().f64const(TWO_TO_32);
        let quotient = self.emit.ins().fdiv(float, modulus);
        let whole = self.emit.ins().floor(quotient);
        let multiple = self.emit.ins().fmul(whole, modulus);
        let rest = self.emit.ins().fsub(float, multiple);
        let rest = self.emit.ins().fcvt_to_sint_sat(I64, rest);
        self.emit.hand_over(rest, join, join);
        self.emit.ins().ireduce(I32, result)
    }

    /// A tagged number as a float, or truncated to an int32.
    fn convert_number(
        &mut self,
        value: ir::Value,
        accepts: Accepts,
        ty: ir::Type,
        exit: Block,
    ) -> ir::Value {
        let ((join, result), double) = (self.emit.join_block(ty), self.emit.new_block());
        let oddball = if accepts == Accepts::Oddballs {
            self.emit.cold_block()
        } else {
            exit
        };
        let from_int = |this: &mut Self, bits| {
            let int = this.emit.ins().ireduce(I32, bits);
            if ty == I32 {
                int
            } else {
                this.emit.ins().fcvt_from_sint(F64, int)
            }
        };
        let is_int = self.is_int32(value);
        self.emit.leave_unless(is_int, double);
        let converted = from_int(self, value);
        self.emit.hand_over(converted, join, double);

        let (is_number, float) = (self.is_number(value), self.decode_double(value));
        self.emit.leave_unless(is_number, oddball);
        let converted = if ty == I32 {
            self.truncate(float)
        } else {
            float
        };
        self.emit.jump(join, &[converted]);

        if oddball != exit {
            self.emit.switch_to_block(oddball);
            let is_oddball =
                self.emit
                    .is_between(value, Value::NULL.bits(), Value::UNDEFINED.bits());
            self.emit.leave_unless(is_oddball, exit);
            // Of the four, only `true` is odd.
            let bit = self.emit.ins().band_imm_u(value, 1);
            let mut converted = from_int(self, bit);
            if ty == F64 {
                let (is_undefined, nan) = (
                    self.emit.equals(value, Value::UNDEFINED.bits()),
                    self.emit.ins().f64const(f64::NAN),
                );
                converted = self.emit.ins().select(is_undefined, nan, converted);
            }
            self.emit.jump(join, &[converted]);
        }
        self.emit.switch_to_block(join);
        result
    }

    fn int32_operation(&mut self, op: IntOp, left: ir::Value, right: ir::Value) -> ir::Value {
        let ins = self.emit.ins();
        match op {
            IntOp::Add => ins.iadd(left, right),
            IntOp::Subtract => ins.isub(left, right),
            IntOp::Multiply => ins.imul(left, right),
            IntOp::And => ins.band(left, right),
            IntOp::Or => ins.bor(left, right),
            IntOp::Xor => ins.bxor(left, right),
            IntOp::ShiftLeft => ins.ishl(left, right),
            IntOp::ShiftRight => ins.sshr(left, right),
            IntOp::ShiftRightUnsigned => ins.ushr(left, right),
            IntOp::Min => ins.smin(left, right),
            IntOp::Max => ins.smax(left, right),
            IntOp::MaxUnsigned => ins.umax(left, right),
        }
    }

    fn checked_operation(&mut self, node: Node, op: CheckedOp, exit: Block) -> ir::Value {
        let [left, right] = self.operands(node);
        let constants = self.graph[node]
            .operands::<2>()
            .map(|operand| self.graph.as_int32(operand));
        let step = constants[1].map(|step| {
            if op == CheckedOp::Add {
                i64::from(step)
            } else {
                -i64::from(step)
            }
        });
        let (result, has_overflowed) = match (op, step) {
            // Cranelift does not fuse an overflow check with its branch, so a comparison with the
            // limit is cheaper.
            (CheckedOp::Add | CheckedOp::Subtract, Some(step)) => {
                let (beyond, limit) = if step > 0 {
                    (IntCC::SignedGreaterThan, i32::MAX)
                } else {
                    (IntCC::SignedLessThan, i32::MIN)
                };
                let result = self.int32_operation(
                    if op == CheckedOp::Add {
                        IntOp::Add
                    } else {
                        IntOp::Subtract
                    },
                    left,
                    right,
                );
                (
                    result,
                    self.emit
                        .compare(left, beyond, (i64::from(limit) - step) as u64),
                )
            }
            (CheckedOp::Add, None) => self.emit.ins().sadd_overflow(left, right),
            (CheckedOp::Subtract, None) => self.emit.ins().ssub_overflow(left, right),
            (CheckedOp::Multiply, _) => self.emit.ins().smul_overflow(left, right),
            (CheckedOp::Divide, _) => {
                // A negative divisor makes minus zero of 0, and may make too much of the least
                // int32.
                let magnitude = self.emit.ins().band_imm_u(left, i64::from(i32::MAX));
                self.emit.leave_unless(right, exit);
                self.fail_at_zero(magnitude, right, exit);
                let quotient = self.emit.ins().sdiv(left, right);
                let product = self.emit.ins().imul(quotient, right);
                (
                    quotient,
                    self.emit.ins().icmp(IntCC::NotEqual, product, left),
                )
            }
            (CheckedOp::Remainder, _) => {
                self.emit.leave_unless(right, exit);
                let remainder = self.emit.ins().srem(left, right);
                self.fail_at_zero(remainder, left, exit);
                return remainder;
            }
        };
        self.emit.leave_if(has_overflowed, exit);
        if op == CheckedOp::Multiply
            && !constants
                .iter()
                .any(|factor| factor.is_some_and(|factor| factor > 0))
        {
            let signs = self.emit.ins().bor(left, right);
            self.fail_at_zero(result, signs, exit);
        }
        result
    }

    /// Fails if `sign` is negative and `value` is 0. The sign comes first, since it is the easier
    /// to predict.
    fn fail_at_zero(&mut self, value: ir::Value, sign: ir::Value, exit: Block) {
        let (negative, next) = (self.emit.cold_block(), self.emit.new_block());
        let is_negative = self.emit.compare(sign, IntCC::SignedLessThan, 0);
        self.emit.branch(is_negative, negative, next);
        self.emit.switch_to_block(negative);
        self.emit.branch(value, next, exit);
        self.emit.switch_to_block(next);
    }

    fn float64_operation(&mut self, op: FloatOp, left: ir::Value, right: ir::Value) -> ir::Value {
        match op {
            FloatOp::Add => self.emit.ins().fadd(left, right),
            FloatOp::Subtract => self.emit.ins().fsub(left, right),
            FloatOp::Multiply => self.emit.ins().fmul(left, right),
            FloatOp::Divide => self.emit.ins().fdiv(left, right),
            FloatOp::Min => self.emit.ins().fmin(left, right),
            FloatOp::Max => self.emit.ins().fmax(left, right),
            FloatOp::Remainder => {
                self.emit
                    .call_at(native::remainder as *const () as usize, &[left, right], F64)
            }
            FloatOp::Power => {
                self.emit
                    .call_at(native::power as *const () as usize, &[left, right], F64)
            }
        }
    }

    fn float64_unary(&mut self, op: FloatUnaryOp, float: ir::Value) -> ir::Value {
        let ins = self.emit.ins();
        match op {
            FloatUnaryOp::Negate => ins.fneg(float),
            FloatUnaryOp::Abs => ins.fabs(float),
            FloatUnaryOp::Sqrt => ins.sqrt(float),
            FloatUnaryOp::Floor => ins.floor(float),
            FloatUnaryOp::Ceil => ins.ceil(float),
            FloatUnaryOp::Trunc => ins.trunc(float),
            FloatUnaryOp::RoundToEven => ins.nearest(float),
            FloatUnaryOp::RoundToFloat32 => {
                let narrow = ins.fdemote(F32, float);
                self.emit.ins().fpromote(F64, narrow)
            }
        }
    }
}
