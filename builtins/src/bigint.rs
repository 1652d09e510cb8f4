//! [BigInt objects](https://tc39.es/ecma262/#sec-bigint-objects)

use num_bigint::BigInt;
use num_traits::{FromPrimitive, Signed};
use tiderace_runtime::bigint::{JsBigInt, check_bits};
use tiderace_runtime::function::Args;
use tiderace_runtime::heap::Gc;
use tiderace_runtime::library::Intrinsic;
use tiderace_runtime::object::unwrap_primitive;
use tiderace_runtime::ops::PreferredType;
use tiderace_runtime::string::JsString;
use tiderace_runtime::{JsResult, Value, Vm};

use super::number::{is_integer, to_radix};
use super::{Member, Spec};

pub(super) static CONSTRUCTOR: Spec = Spec::constructor(
    "BigInt",
    1,
    convert,
    Intrinsic::BigIntPrototype,
    &[
        Member::method("asIntN", 2, |vm, args| wrap(vm, args, true)),
        Member::method("asUintN", 2, |vm, args| wrap(vm, args, false)),
    ],
);

pub(super) static PROTOTYPE: Spec = Spec::object(&[
    Member::intrinsic("constructor", Intrinsic::BigInt),
    Member::method("toLocaleString", 0, |vm, args| {
        to_string(
            vm,
            &Args {
                values: &[],
                ..*args
            },
        )
    }),
    Member::method("toString", 0, to_string),
    Member::method("valueOf", 0, |vm, args| {
        this_bigint(vm, args).map(Value::from)
    }),
    Member::tag("BigInt"),
]);

fn convert(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    if !args.new_target.is_undefined() {
        return Err(vm.type_error("BigInt is not a constructor"));
    }
    let primitive = args.get(0).to_primitive(vm, PreferredType::Number)?;
    let Some(number) = primitive.as_number() else {
        return primitive.to_bigint(vm).map(Value::from);
    };
    match BigInt::from_f64(number).filter(|_| is_integer(number)) {
        Some(value) => Ok(JsBigInt::new(vm, value).into()),
        None => Err(vm.range_error(format!(
            "Cannot convert {primitive:?} to a BigInt, since it is not an integer"
        ))),
    }
}

/// The low bits of a BigInt, as many as the first argument says.
fn wrap(vm: &mut Vm, args: &Args<'_>, is_signed: bool) -> JsResult<Value> {
    let (bits, bigint) = (args.get(0).to_index(vm)?, args.get(1).to_bigint(vm)?);
    if bits > bigint.value.bits() && (is_signed || !bigint.value.is_negative()) {
        return Ok(bigint.into());
    }
    check_bits(vm, bits)?;
    let modulus = BigInt::from(1) << bits;
    let low: BigInt = &bigint.value & (&modulus - 1);
    let is_negative = is_signed && bits > 0 && low.bit(bits - 1);
    Ok(JsBigInt::new(vm, if is_negative { low - modulus } else { low }).into())
}

fn this_bigint(vm: &mut Vm, args: &Args<'_>) -> JsResult<Gc<JsBigInt>> {
    unwrap_primitive(args.this)
        .as_bigint()
        .ok_or_else(|| vm.type_error(format!("{:?} is not a BigInt", args.this)))
}

fn to_string(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let (bigint, radix) = (this_bigint(vm, args)?, to_radix(vm, args.get(0))?);
    Ok(JsString::new(vm, &bigint.value.to_str_radix(radix)).into())
}
