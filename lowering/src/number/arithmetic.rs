//! Arithmetic on int32 and float64.
//!
//! A checked operation gives JavaScript's exact result or goes to its exit. So it leaves on an
//! overflow (`2**31 - 1 + 1`), a fraction (`1 / 2`), a division by zero, and a result of minus zero
//! (`0 * -1`, `-4 % 2`).

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{F32, F64, I32};
use cranelift_codegen::ir::{self, Block, InstBuilder};
use tiderace_graph::ir::{CheckedOp, Edge, FloatOp, FloatUnaryOp, IntOp, Node, Op};
use tiderace_runtime::native;

use crate::function::{Input, Lowering};

impl Lowering<'_> {
    /// For int32s and for words. Cranelift takes the count of a shift modulo their width, as
    /// JavaScript does.
    pub fn integer_operation(&mut self, op: IntOp, left: ir::Value, right: ir::Value) -> ir::Value {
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

    pub fn checked_operation(
        &mut self,
        node: Node,
        op: CheckedOp,
        left: Input,
        right: Input,
        exit: Block,
    ) -> ir::Value {
        match op {
            CheckedOp::Add => self.checked_add(left.value, right, exit),
            CheckedOp::Subtract => self.checked_subtract(left.value, right, exit),
            CheckedOp::Multiply => self.checked_multiply(node, left, right, exit),
            CheckedOp::Divide => self.checked_divide(left.value, right.value, exit),
            CheckedOp::Remainder => match self.graph.as_int32(right.node) {
                Some(divisor @ 1..) => self.checked_remainder_by(left.value, divisor, exit),
                _ => self.checked_remainder(left.value, right.value, exit),
            },
        }
    }

    fn checked_add(&mut self, left: ir::Value, right: Input, exit: Block) -> ir::Value {
        if let Some(constant) = self.graph.as_int32(right.node) {
            let sum = self.emit.ins().iadd(left, right.value);
            self.exit_if_step_overflows(left, i64::from(constant), exit);
            return sum;
        }
        let (sum, has_overflowed) = self.emit.ins().sadd_overflow(left, right.value);
        self.emit.branch_if(has_overflowed, exit);
        sum
    }

    fn checked_subtract(&mut self, left: ir::Value, right: Input, exit: Block) -> ir::Value {
        if let Some(constant) = self.graph.as_int32(right.node) {
            let difference = self.emit.ins().isub(left, right.value);
            self.exit_if_step_overflows(left, -i64::from(constant), exit);
            return difference;
        }
        let (difference, has_overflowed) = self.emit.ins().ssub_overflow(left, right.value);
        self.emit.branch_if(has_overflowed, exit);
        difference
    }

    /// Leaves if `int + step` is no int32. Cranelift does not fuse an overflow flag with its
    /// branch, so comparing `int` with the limit is cheaper.
    fn exit_if_step_overflows(&mut self, int: ir::Value, step: i64, exit: Block) {
        let (beyond, limit) = if step > 0 {
            (IntCC::SignedGreaterThan, i32::MAX)
        } else {
            (IntCC::SignedLessThan, i32::MIN)
        };
        let last_safe = i64::from(limit) - step;
        let overflows = self.emit.compare(int, beyond, last_safe as u64);
        self.emit.branch_if(overflows, exit);
    }

    fn checked_multiply(
        &mut self,
        node: Node,
        left: Input,
        right: Input,
        exit: Block,
    ) -> ir::Value {
        let (product, has_overflowed) = self.emit.ins().smul_overflow(left.value, right.value);
        self.emit.branch_if(has_overflowed, exit);

        // Zero times a negative number is minus zero, which a positive factor rules out.
        let is_positive = |factor: Input| self.graph.as_int32(factor.node).is_some_and(|n| n > 0);
        if !is_positive(left) && !is_positive(right) && !self.is_only_added(node) {
            let either_sign = self.emit.ins().bor(left.value, right.value);
            self.exit_if_negative_and_zero(either_sign, product, exit);
        }
        product
    }

    /// Whether each use adds `product` to an int32, which gives the same for both zeroes. Of two
    /// products in one sum, the right one has to be a true int32.
    fn is_only_added(&self, product: Node) -> bool {
        self.graph.users(product, Edge::Value).all(|user| {
            if !matches!(
                self.graph[user].op,
                Op::CheckedInt32(CheckedOp::Add) | Op::Int32(IntOp::Add)
            ) {
                return false;
            }
            let [left, right] = self.graph[user].operands();
            right != product || self.graph[left].op != Op::CheckedInt32(CheckedOp::Multiply)
        })
    }

    fn checked_divide(
        &mut self,
        dividend: ir::Value,
        divisor: ir::Value,
        exit: Block,
    ) -> ir::Value {
        // Two dividends are dangerous with a negative divisor: 0 gives minus zero, and the least
        // int32 may overflow, which would trap. They are the two with no bit beside the sign.
        let without_sign = self.emit.ins().band_imm_u(dividend, i64::from(i32::MAX));
        self.emit.branch_unless(divisor, exit);
        self.exit_if_negative_and_zero(divisor, without_sign, exit);

        let quotient = self.emit.ins().sdiv(dividend, divisor);
        let product = self.emit.ins().imul(quotient, divisor);
        let has_fraction = self.emit.ins().icmp(IntCC::NotEqual, product, dividend);
        self.emit.branch_if(has_fraction, exit);
        quotient
    }

    fn checked_remainder(
        &mut self,
        dividend: ir::Value,
        divisor: ir::Value,
        exit: Block,
    ) -> ir::Value {
        self.emit.branch_unless(divisor, exit);
        let remainder = self.emit.ins().srem(dividend, divisor);
        // A remainder has the sign of its dividend, even if it is zero.
        self.exit_if_negative_and_zero(dividend, remainder, exit);
        remainder
    }

    /// For a positive constant, which needs no division.
    fn checked_remainder_by(
        &mut self,
        dividend: ir::Value,
        divisor: i32,
        exit: Block,
    ) -> ir::Value {
        let (merge, result) = self.emit.merge_block(I32);
        let negative = self.emit.cold_block();
        let is_negative = self.emit.compare(dividend, IntCC::SignedLessThan, 0);
        self.emit.branch_if(is_negative, negative);
        let remainder = self.unsigned_remainder(dividend, divisor as u32);
        self.emit.jump(merge, &[remainder]);

        self.emit.switch_to_block(negative);
        let divisor = self.emit.ins().iconst(I32, i64::from(divisor));
        let remainder = self.emit.ins().srem(dividend, divisor);
        // That would be minus zero.
        self.emit.branch_unless(remainder, exit);
        self.emit.jump(merge, &[remainder]);

        self.emit.switch_to_block(merge);
        result
    }

    /// Multiplies by the reciprocal of `divisor`, which is a positive int32. The reciprocal is
    /// rounded down, so the quotient may be one too small, and the rest one divisor too large.
    pub fn unsigned_remainder(&mut self, dividend: ir::Value, divisor: u32) -> ir::Value {
        if divisor.is_power_of_two() {
            return self.emit.ins().band_imm_u(dividend, i64::from(divisor - 1));
        }
        let wide = self.emit.widen(dividend);
        let reciprocal = self.emit.word((1 << 32) / u64::from(divisor));
        let scaled = self.emit.ins().imul(wide, reciprocal);
        let quotient = self.emit.ins().ushr_imm_u(scaled, 32);
        let quotient = self.emit.ins().ireduce(I32, quotient);

        let divisor = self.emit.ins().iconst(I32, i64::from(divisor));
        let multiple = self.emit.ins().imul(quotient, divisor);
        let rest = self.emit.ins().isub(dividend, multiple);
        let reduced = self.emit.ins().isub(rest, divisor);
        let is_small = self.emit.ins().icmp(IntCC::UnsignedLessThan, rest, divisor);
        self.emit.ins().select(is_small, rest, reduced)
    }

    /// Leaves if `signed` is negative and `int` is 0. The sign is tested first, since it is the
    /// easier to predict.
    fn exit_if_negative_and_zero(&mut self, signed: ir::Value, int: ir::Value, exit: Block) {
        let negative = self.emit.cold_block();
        let next = self.emit.new_block();
        let is_negative = self.emit.compare(signed, IntCC::SignedLessThan, 0);
        self.emit.branch(is_negative, negative, next);

        self.emit.switch_to_block(negative);
        self.emit.branch(int, next, exit);

        self.emit.switch_to_block(next);
    }

    /// Cranelift's `fmin` and `fmax` treat NaN and the two zeroes as `Math.min` and `Math.max` do.
    pub fn float64_operation(&mut self, op: FloatOp, left: Input, right: Input) -> ir::Value {
        if op == FloatOp::Divide
            && let Some(reciprocal) = self.graph.as_float64(right.node).and_then(exact_reciprocal)
        {
            let reciprocal = self.emit.ins().f64const(reciprocal);
            return self.emit.ins().fmul(left.value, reciprocal);
        }

        // On x86-64 only the second operand can be a constant in memory.
        let commutes = matches!(op, FloatOp::Add | FloatOp::Multiply);
        let (left, right) = if commutes && self.constant_bits(left.node).is_some() {
            (right.value, left.value)
        } else {
            (left.value, right.value)
        };
        match op {
            FloatOp::Add => self.emit.ins().fadd(left, right),
            FloatOp::Subtract => self.emit.ins().fsub(left, right),
            FloatOp::Multiply => self.emit.ins().fmul(left, right),
            FloatOp::Divide => self.emit.ins().fdiv(left, right),
            FloatOp::Min => self.emit.ins().fmin(left, right),
            FloatOp::Max => self.emit.ins().fmax(left, right),
            FloatOp::Remainder => {
                let vm = self.vm();
                self.emit
                    .call_runtime(native::REMAINDER, &[vm, left, right], F64)
            }
            FloatOp::Power => {
                let vm = self.vm();
                self.emit
                    .call_runtime(native::POWER, &[vm, left, right], F64)
            }
        }
    }

    pub fn float64_unary(&mut self, op: FloatUnaryOp, float: ir::Value) -> ir::Value {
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

    /// `function` has Rust's calling convention, so it is called through a C function.
    pub fn float64_function(&mut self, function: ir::Value, float: ir::Value) -> ir::Value {
        let vm = self.vm();
        self.emit
            .call_runtime(native::APPLY_TO_NUMBER, &[vm, function, float], F64)
    }
}

/// Only a power of two has one. Multiplying by it rounds just as dividing does, and is quicker.
fn exact_reciprocal(divisor: f64) -> Option<f64> {
    let fraction = divisor.to_bits() & ((1 << (f64::MANTISSA_DIGITS - 1)) - 1);
    (fraction == 0 && divisor.is_normal()).then(|| 1.0 / divisor)
}
