//! [The Math object](https://tc39.es/ecma262/#sec-math-object).
//!
//! Results must be the same on every machine, so whatever IEEE 754 does not define exactly comes
//! from the `libm` crate and never from the host's library. On x86-64 and aarch64 that crate uses
//! the processor's own instructions only for `sqrt`, `fma` and `rint`, which are exact.
//! `clippy.toml` forbids the standard library's versions.

use std::f64::consts;

use num_bigint::BigInt;
use num_traits::{Float, Zero};
use tiderace_frontend::number::from_bigint;
use tiderace_runtime::function::Args;
use tiderace_runtime::library::{Builtin, MathFunction};
use tiderace_runtime::ops::{IteratorRecord, float16, power};
use tiderace_runtime::{JsResult, Value, Vm, trace_fields};

use super::{Member, Spec};

macro_rules! math {
    (unary { $($name:literal $builtin:ident => $function:expr,)* } $($member:expr,)*) => {
        pub(super) static MATH: Spec = Spec::object(&[
            $(
                Member::method($name, 1, |vm, args| {
                    Ok(Value::number($function(args.get(0).to_number(vm)?)))
                })
                .inlined_as(Builtin::$builtin),
            )*
            $($member,)*
        ]);

        /// The definition of `builtin`, if that maps one number to another.
        pub(super) fn unary_function(builtin: Builtin) -> Option<MathFunction> {
            match builtin {
                $(Builtin::$builtin => Some($function),)*
                _ => None,
            }
        }
    };
}

math! {
    unary {
        "abs" MathAbs => f64::abs,
        "acos" MathAcos => libm::acos,
        "acosh" MathAcosh => libm::acosh,
        "asin" MathAsin => libm::asin,
        "asinh" MathAsinh => libm::asinh,
        "atan" MathAtan => libm::atan,
        "atanh" MathAtanh => libm::atanh,
        "cbrt" MathCbrt => libm::cbrt,
        "ceil" MathCeil => f64::ceil,
        "cos" MathCos => libm::cos,
        "cosh" MathCosh => libm::cosh,
        "exp" MathExp => exp,
        "expm1" MathExpm1 => libm::expm1,
        "f16round" MathF16round => f16round,
        "floor" MathFloor => f64::floor,
        "fround" MathFround => fround,
        "log" MathLog => libm::log,
        "log10" MathLog10 => libm::log10,
        "log1p" MathLog1p => libm::log1p,
        "log2" MathLog2 => libm::log2,
        "round" MathRound => round,
        "sign" MathSign => sign,
        "sin" MathSin => libm::sin,
        "sinh" MathSinh => libm::sinh,
        "sqrt" MathSqrt => f64::sqrt,
        "tan" MathTan => libm::tan,
        "tanh" MathTanh => libm::tanh,
        "trunc" MathTrunc => f64::trunc,
    }
    Member::method("atan2", 2, |vm, args| binary(vm, args, libm::atan2)),
    Member::method("clz32", 1, clz32).inlined_as(Builtin::MathClz32),
    Member::method("hypot", 2, |vm, args| fold(vm, args, 0.0, libm::hypot)),
    Member::method("imul", 2, imul).inlined_as(Builtin::MathImul),
    Member::method("max", 2, |vm, args| fold(vm, args, f64::NEG_INFINITY, max))
        .inlined_as(Builtin::MathMax),
    Member::method("min", 2, |vm, args| fold(vm, args, f64::INFINITY, min))
        .inlined_as(Builtin::MathMin),
    Member::method("pow", 2, |vm, args| binary(vm, args, power)).inlined_as(Builtin::MathPow),
    Member::method("random", 0, |vm, _| Ok(random(vm).into())),
    Member::method("sumPrecise", 1, sum_precise),
    Member::number("E", consts::E),
    Member::number("LN10", consts::LN_10),
    Member::number("LN2", consts::LN_2),
    Member::number("LOG10E", consts::LOG10_E),
    Member::number("LOG2E", consts::LOG2_E),
    Member::number("PI", consts::PI),
    Member::number("SQRT1_2", consts::FRAC_1_SQRT_2),
    Member::number("SQRT2", consts::SQRT_2),
    Member::tag("Math"),
}

#[inline]
fn binary(vm: &mut Vm, args: &Args<'_>, function: impl Fn(f64, f64) -> f64) -> JsResult<Value> {
    Ok(function(args.get(0).to_number(vm)?, args.get(1).to_number(vm)?).into())
}

#[inline]
fn fold(
    vm: &mut Vm,
    args: &Args<'_>,
    identity: f64,
    combine: impl Fn(f64, f64) -> f64,
) -> JsResult<Value> {
    args.values
        .iter()
        .try_fold(identity, |result, value| {
            Ok(combine(result, value.to_number(vm)?))
        })
        .map(Value::number)
}

fn clz32(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    Ok(args.get(0).to_int32(vm)?.leading_zeros().into())
}

fn imul(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let left = args.get(0).to_int32(vm)?;
    let right = args.get(1).to_int32(vm)?;
    Ok(left.wrapping_mul(right).into())
}

/// `libm` is one bit off at 1, where programs expect `Math.E`.
fn exp(number: f64) -> f64 {
    if number == 1.0 {
        consts::E
    } else {
        libm::exp(number)
    }
}

fn fround(number: f64) -> f64 {
    f64::from(number as f32)
}

fn f16round(number: f64) -> f64 {
    float16::to_f64(float16::from_f64(number))
}

/// Ties go up. Starting from the ceiling keeps -0, and adds no rounding error of its own.
fn round(number: f64) -> f64 {
    let ceiling = number.ceil();
    if ceiling - 0.5 > number {
        ceiling - 1.0
    } else {
        ceiling
    }
}

fn sign(number: f64) -> f64 {
    if number == 0.0 {
        number
    } else {
        number.signum()
    }
}

/// NaN wins, and 0 is greater than -0.
#[inline]
fn max(left: f64, right: f64) -> f64 {
    if left > right || left.is_nan() || (left == right && left.is_sign_positive()) {
        left
    } else {
        right
    }
}

#[inline]
fn min(left: f64, right: f64) -> f64 {
    -max(-left, -right)
}

#[derive(Default)]
struct Random(fastrand::Rng);

trace_fields!(Random {} no_cells { 0 });

/// A number from 0 up to 1, which is not fit for secrets.
fn random(vm: &mut Vm) -> f64 {
    vm.state_mut::<Random>().0.f64()
}

fn sum_precise(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    /// Every finite number is a whole multiple of 2 to this power, even with its significand
    /// shifted left by one.
    const UNIT_EXPONENT: i32 = -1075;

    // Zeros, infinities and NaN follow the rules of ordinary addition.
    let (mut units, mut special) = (BigInt::ZERO, -0.0);
    IteratorRecord::of(vm, args.get(0))?.for_each(vm, |vm, value| {
        let number = value
            .as_number()
            .ok_or_else(|| vm.type_error(format!("{value:?} is not a number")))?;
        if number.is_finite() && number != 0.0 {
            let (significand, exponent, sign) = number.integer_decode();
            units += (BigInt::from(significand) * sign) << (i32::from(exponent) - UNIT_EXPONENT);
            special += 0.0;
        } else {
            special += number;
        }
        Ok(())
    })?;
    let is_special = units.is_zero() || !special.is_finite();
    Ok(if is_special {
        special
    } else {
        from_bigint(&units, UNIT_EXPONENT.into())
    }
    .into())
}
