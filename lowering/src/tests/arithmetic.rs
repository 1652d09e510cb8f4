//! Each arithmetic operator, at the edges of its operands.

use tiderace_frontend::tree::BinaryOp;
use tiderace_graph::ir::{CheckedOp, FloatOp, FloatUnaryOp, IntOp, Op};
use tiderace_runtime::ops::{number_binary, to_int32};
use tiderace_runtime::{Value, Vm};

use super::harness::{Code, with_vm};
use super::{INTS, floats, pairs};

/// JavaScript's `(left op right) | 0`.
fn truncated(op: BinaryOp, left: i32, right: i32) -> i32 {
    let result = number_binary(op, left.into(), right.into());
    to_int32(result.as_number().unwrap())
}

fn expected_int32(op: IntOp, left: i32, right: i32) -> i32 {
    match op {
        IntOp::Add => truncated(BinaryOp::Add, left, right),
        IntOp::Subtract => truncated(BinaryOp::Subtract, left, right),
        // `Math.imul`: a float cannot hold the exact product.
        IntOp::Multiply => left.wrapping_mul(right),
        IntOp::And => truncated(BinaryOp::BitAnd, left, right),
        IntOp::Or => truncated(BinaryOp::BitOr, left, right),
        IntOp::Xor => truncated(BinaryOp::BitXor, left, right),
        IntOp::ShiftLeft => truncated(BinaryOp::ShiftLeft, left, right),
        IntOp::ShiftRight => truncated(BinaryOp::ShiftRight, left, right),
        IntOp::ShiftRightUnsigned => truncated(BinaryOp::ShiftRightUnsigned, left, right),
        IntOp::Min => left.min(right),
        IntOp::Max => left.max(right),
        IntOp::MaxUnsigned => (left as u32).max(right as u32) as i32,
    }
}

/// Runs `op` on every pair of ints. A constant operand may get other code, so each pair is run
/// with two arguments, with a constant on the left, and with one on the right.
fn check_int32_operator(vm: &mut Vm, op: Op, expected: impl Fn(i32, i32) -> Option<i32>) {
    let compile = |vm: &Vm, constants: [Option<i32>; 2]| {
        Code::new(vm, |b| {
            let operands = [0, 1].map(|index| match constants[usize::from(index)] {
                Some(constant) => b.graph.int32(constant),
                None => b.int32_argument(index),
            });
            b.node(op, &operands)
        })
    };
    let check = |vm: &mut Vm, code: &Code, left: i32, right: i32, form: &str| {
        let result = code.run(vm, &[Value::int(left), Value::int(right)]);
        let expected = expected(left, right).map(Value::int);
        assert_eq!(result, expected, "{op:?} of {left} and {right}, {form}");
    };

    let variable = compile(vm, [None, None]);
    for constant in INTS {
        let constant_left = compile(vm, [Some(constant), None]);
        let constant_right = compile(vm, [None, Some(constant)]);
        for other in INTS {
            check(vm, &variable, constant, other, "both variable");
            check(vm, &constant_left, constant, other, "the left constant");
            check(vm, &constant_right, other, constant, "the right constant");
        }
    }
}

#[test]
fn int32_operations_wrap() {
    use IntOp::*;
    with_vm(|vm| {
        let arithmetic = [Add, Subtract, Multiply, Min, Max, MaxUnsigned];
        let bitwise = [And, Or, Xor, ShiftLeft, ShiftRight, ShiftRightUnsigned];
        for op in arithmetic.into_iter().chain(bitwise) {
            let expected = |left, right| Some(expected_int32(op, left, right));
            check_int32_operator(vm, Op::Int32(op), expected);
        }
    });
}

#[test]
fn an_unsigned_remainder_is_exact_around_each_multiple() {
    with_vm(|vm| {
        for divisor in [
            1,
            2,
            3,
            7,
            97,
            65_521,
            1 << 30,
            1_000_000_007,
            i32::MAX as u32,
        ] {
            let code = Code::new(vm, |b| {
                let unsigned = b.int32_argument(0);
                b.node(Op::Uint32Remainder(divisor), &[unsigned])
            });
            let multiples = INTS.map(|int| int as u32 / divisor * divisor);
            for multiple in multiples {
                for dividend in [multiple.wrapping_sub(1), multiple, multiple.wrapping_add(1)] {
                    let result = code.run(vm, &[Value::int(dividend as i32)]);
                    let expected = Value::from(dividend % divisor);
                    assert_eq!(result, Some(expected), "{dividend} % {divisor}");
                }
            }
        }
    });
}

#[test]
fn checked_operations_give_the_exact_result_or_leave() {
    let table = [
        (CheckedOp::Add, BinaryOp::Add),
        (CheckedOp::Subtract, BinaryOp::Subtract),
        (CheckedOp::Multiply, BinaryOp::Multiply),
        (CheckedOp::Divide, BinaryOp::Divide),
        (CheckedOp::Remainder, BinaryOp::Remainder),
    ];
    with_vm(|vm| {
        for (op, definition) in table {
            check_int32_operator(vm, Op::CheckedInt32(op), |left, right| {
                // The one case that leaves although its result may be an int32.
                if op == CheckedOp::Divide && left == i32::MIN && right < 0 {
                    return None;
                }
                number_binary(definition, left.into(), right.into()).as_int()
            });
        }
    });
}

#[test]
fn counts_leading_zeros() {
    with_vm(|vm| {
        let code = Code::new(vm, |b| {
            let int = b.int32_argument(0);
            b.node(Op::CountLeadingZeros, &[int])
        });
        for int in INTS {
            let expected = Value::from(int.leading_zeros());
            assert_eq!(code.run(vm, &[Value::int(int)]), Some(expected), "{int}");
        }
    });
}

fn expected_float64(op: FloatOp, left: f64, right: f64) -> Value {
    match op {
        FloatOp::Add => number_binary(BinaryOp::Add, left, right),
        FloatOp::Subtract => number_binary(BinaryOp::Subtract, left, right),
        FloatOp::Multiply => number_binary(BinaryOp::Multiply, left, right),
        FloatOp::Divide => number_binary(BinaryOp::Divide, left, right),
        FloatOp::Remainder => number_binary(BinaryOp::Remainder, left, right),
        FloatOp::Power => number_binary(BinaryOp::Power, left, right),
        FloatOp::Min | FloatOp::Max if left.is_nan() || right.is_nan() => Value::NAN,
        // The total order has minus zero below zero.
        FloatOp::Min => std::cmp::min_by(left, right, f64::total_cmp).into(),
        FloatOp::Max => std::cmp::max_by(left, right, f64::total_cmp).into(),
    }
}

#[test]
fn float64_operations() {
    use FloatOp::*;
    with_vm(|vm| {
        for op in [Add, Subtract, Multiply, Divide, Remainder, Power, Min, Max] {
            let code = Code::new(vm, |b| {
                let operands = [b.float64_argument(0), b.float64_argument(1)];
                b.node(Op::Float64(op), &operands)
            });
            for (left, right) in pairs(floats()) {
                let result = code.run(vm, &[left.into(), right.into()]);
                let expected = expected_float64(op, left, right);
                assert_eq!(result, Some(expected), "{op:?} of {left:?} and {right:?}");
            }
        }
    });
}

fn expected_unary(op: FloatUnaryOp, float: f64) -> f64 {
    match op {
        FloatUnaryOp::Negate => -float,
        FloatUnaryOp::Abs => float.abs(),
        FloatUnaryOp::Sqrt => float.sqrt(),
        FloatUnaryOp::Floor => float.floor(),
        FloatUnaryOp::Ceil => float.ceil(),
        FloatUnaryOp::Trunc => float.trunc(),
        FloatUnaryOp::RoundToEven => float.round_ties_even(),
        FloatUnaryOp::RoundToFloat32 => f64::from(float as f32),
    }
}

#[test]
fn float64_unary_operations() {
    use FloatUnaryOp::*;
    with_vm(|vm| {
        for op in [
            Negate,
            Abs,
            Sqrt,
            Floor,
            Ceil,
            Trunc,
            RoundToEven,
            RoundToFloat32,
        ] {
            let code = Code::new(vm, |b| {
                let float = b.float64_argument(0);
                b.node(Op::Float64Unary(op), &[float])
            });
            for float in floats() {
                let result = code.run(vm, &[float.into()]);
                let expected = Value::number(expected_unary(op, float));
                assert_eq!(result, Some(expected), "{op:?} of {float:?}");
            }
        }
    });
}
