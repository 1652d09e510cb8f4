//! Tagging, untagging and the conversions between representations.

use tiderace_graph::ir::{Accepts, Op, Rep, Type};
use tiderace_runtime::ops::to_int32;
use tiderace_runtime::string::JsString;
use tiderace_runtime::{Value, Vm};

use super::harness::{Code, with_vm};
use super::{INTS, floats, immediates};

/// Applies `ops` in turn to each float. They are constants, because no argument can hold a NaN with
/// a sign or a payload.
fn check_floats(ops: &[Op], expected: impl Fn(f64) -> Option<Value>) {
    with_vm(|vm| {
        for float in floats().chain([f64::from_bits(u64::MAX)]) {
            let code = Code::new(vm, |b| {
                let constant = b.graph.float64(float);
                ops.iter().fold(constant, |input, &op| b.node(op, &[input]))
            });
            assert_eq!(code.run(vm, &[]), expected(float), "{ops:?} of {float:?}");
        }
    });
}

/// Applies `op` to each immediate, and to a cell.
fn check_values(op: Op, expected: impl Fn(&mut Vm, Value) -> Option<Value>) {
    with_vm(|vm| {
        let code = Code::new(vm, |b| {
            let tagged = b.argument(0, Type::ANY);
            b.node(op, &[tagged])
        });
        let mut values = immediates();
        values.push(JsString::new(vm, "1").into());
        for value in values {
            assert_eq!(
                code.run(vm, &[value]),
                expected(vm, value),
                "{op:?} of {value:?}"
            );
        }
    });
}

#[test]
fn tagging_a_float_makes_it_canonical() {
    check_floats(&[Op::Tag(Rep::Float64)], |float| Some(float.into()));
}

#[test]
fn a_double_element_keeps_its_number() {
    let expected = |float: f64| Some(float.into());
    check_floats(&[Op::EncodeDouble, Op::DecodeElement], expected);
    check_floats(
        &[
            Op::EncodeDouble,
            Op::CheckedDecodeDouble(tiderace_runtime::heap::ElementKind::HoleyDouble),
        ],
        expected,
    );
}

#[test]
fn decoding_changes_no_canonical_value() {
    check_values(Op::DecodeElement, |_, value| Some(value));
    check_values(
        Op::CheckedDecodeDouble(tiderace_runtime::heap::ElementKind::HoleyDouble),
        |_, value| (Type::of(value) == Type::DOUBLE).then_some(value),
    );
}

#[test]
fn truncation_is_to_int32() {
    check_floats(&[Op::Truncate], |float| Some(to_int32(float).into()));
}

#[test]
fn only_an_exact_int32_passes_for_one() {
    let if_int = |value: Value| value.as_int().map(Value::int);
    check_floats(&[Op::CheckedFloat64ToInt32], |float| if_int(float.into()));
    check_values(Op::CheckedToInt32, |_, value| if_int(value));
}

#[test]
fn checked_conversions_take_what_they_accept_and_nothing_else() {
    let table = [
        (Accepts::Numbers, Type::NUMBER),
        (
            Accepts::Oddballs,
            Type::NUMBER | Type::BOOLEAN | Type::NULLISH,
        ),
    ];
    for (accepts, accepted) in table {
        let to_number = |vm: &mut Vm, value: Value| {
            if !Type::of(value).is(accepted) {
                return None;
            }
            value.to_number(vm).ok()
        };
        check_values(Op::CheckedToFloat64(accepts), |vm, value| {
            to_number(vm, value).map(Value::number)
        });
        check_values(Op::CheckedTruncate(accepts), |vm, value| {
            to_number(vm, value).map(to_int32).map(Value::int)
        });
    }
}

#[test]
fn an_int32_converts_with_and_without_its_sign() {
    with_vm(|vm| {
        let [signed, unsigned] = [Op::Int32ToFloat64, Op::Uint32ToFloat64].map(|op| {
            Code::new(vm, |b| {
                let int = b.int32_argument(0);
                b.node(op, &[int])
            })
        });
        for int in INTS {
            assert_eq!(signed.run(vm, &[int.into()]), Some(int.into()));
            assert_eq!(unsigned.run(vm, &[int.into()]), Some((int as u32).into()));
        }
    });
}

#[test]
fn a_typed_length_is_a_positive_int32() {
    let table = [
        (0, None),
        (1, Some(1)),
        ((1 << 31) - 1, Some(i32::MAX)),
        (1 << 31, None),
        ((1 << 32) + 1, None),
    ];
    with_vm(|vm| {
        for (length, expected) in table {
            let code = Code::new(vm, |b| {
                let word = b.node(Op::Address(length), &[]);
                b.node(Op::CheckedTypedLength, &[word])
            });
            assert_eq!(code.run(vm, &[]), expected.map(Value::int), "{length}");
        }
    });
}
