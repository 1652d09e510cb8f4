//! Each condition, as a value, negated, and as a branch.

use tiderace_graph::ir::{Comparison, ExitReason, Node, Op, Type};
use tiderace_runtime::bigint::JsBigInt;
use tiderace_runtime::heap::CellKind;
use tiderace_runtime::object::{ElementType, Object};
use tiderace_runtime::string::{JsString, Symbol, SymbolKind};
use tiderace_runtime::{Value, Vm};

use super::harness::{Builder, Code, bare_cell, with_vm};
use super::{INTS, floats, immediates, pairs};

/// A condition in each of the ways that it can be lowered.
struct Forms {
    as_value: Code,
    negated: Code,
    as_branch: Code,
}

impl Forms {
    fn new(vm: &Vm, build: impl Fn(&mut Builder) -> Node) -> Forms {
        Forms {
            as_value: Code::new(vm, &build),
            negated: Code::new(vm, |b| {
                let condition = build(b);
                b.node(Op::Not, &[condition])
            }),
            as_branch: Code::new(vm, |b| {
                let condition = build(b);
                b.node(Op::Check(ExitReason::WrongType), &[condition]);
                b.graph.constant(Value::TRUE)
            }),
        }
    }

    /// None unless all the forms agree.
    fn holds(&self, vm: &mut Vm, arguments: &[Value]) -> Option<bool> {
        let holds = self.as_value.run(vm, arguments)?.as_bool()?;
        let fails = self.negated.run(vm, arguments)?.as_bool()?;
        let passes = self.as_branch.run(vm, arguments).is_some();
        (holds != fails && holds == passes).then_some(holds)
    }
}

fn of_tagged(vm: &Vm, op: Op, known: &[Type]) -> Forms {
    Forms::new(vm, |b| {
        let arguments = (0..).zip(known);
        let operands: Vec<Node> = arguments
            .map(|(index, &ty)| b.argument(index, ty))
            .collect();
        b.node(op, &operands)
    })
}

/// The immediates, and a bare cell of every kind.
fn values_of_every_kind() -> Vec<Value> {
    let mut values = immediates();
    values.extend(CellKind::ALL.map(|kind| bare_cell(kind, 0)));
    values
}

/// The immediates and real cells, among them different cells with equal contents.
fn real_values(vm: &mut Vm) -> Vec<Value> {
    let mut values = immediates();
    for text in ["", "one", "one", "two", "three", "ünï ☃"] {
        let string = JsString::new(vm, text);
        values.push(string.into());
        values.push(string.intern(vm).into());
    }
    for int in [0, 1, 1] {
        values.push(JsBigInt::from_i128(vm, int.into()).into());
    }
    for _ in 0..2 {
        values.push(Symbol::new(vm, None, SymbolKind::Unique).into());
        values.push(Object::with_prototype(vm, None).into());
    }
    values
}

fn of_type(values: &[Value], ty: Type) -> Vec<Value> {
    let has_type = |&value: &Value| Type::of(value).is(ty);
    values.iter().copied().filter(has_type).collect()
}

/// What the lowering may know of an operand. Each lets it leave out other steps.
fn known_types() -> [Type; 6] {
    [
        Type::ANY,
        Type::VALUE,
        Type::CELL,
        Type::NUMBER | Type::HOLE,
        Type::STRING | Type::INT32 | Type::NULL,
        Type::BOOLEAN | Type::NULLISH,
    ]
}

#[test]
fn type_tests_agree_with_the_type_of_every_kind_of_value() {
    let values = values_of_every_kind();
    let mut asked_types = vec![Type::NUMBER, Type::NULLISH, Type::CALLABLE, Type::OBJECT];
    asked_types.extend([
        Type::CELL,
        Type::IDENTITY,
        Type::VALUE,
        Type::STRING | Type::NUMBER,
    ]);
    for ty in values.iter().map(|&value| Type::of(value)) {
        if !asked_types.contains(&ty) {
            asked_types.push(ty);
        }
    }

    with_vm(|vm| {
        for known in known_types() {
            for &asked in &asked_types {
                let test = of_tagged(vm, Op::Is(asked), &[known]);
                for value in of_type(&values, known) {
                    let ty = Type::of(value);
                    let holds = test.holds(vm, &[value]);
                    assert_eq!(
                        holds,
                        Some(ty.is(asked)),
                        "{ty:?} in {known:?} is {asked:?}"
                    );
                }
            }
        }
    });
}

#[test]
fn a_typed_array_is_known_by_its_kind_and_its_element_type() {
    with_vm(|vm| {
        for asked in ElementType::ALL {
            let test = of_tagged(vm, Op::IsTypedArray(asked), &[Type::ANY]);
            for element in ElementType::ALL {
                for other_flags in [0, !ElementType::FLAGS_MASK] {
                    let array = bare_cell(CellKind::TypedArray, element.flags() | other_flags);
                    let holds = test.holds(vm, &[array]);
                    assert_eq!(holds, Some(element == asked), "{element:?} is {asked:?}");
                }
            }

            let mut others = immediates();
            others.push(bare_cell(CellKind::Object, asked.flags()));
            for other in others {
                assert_eq!(
                    test.holds(vm, &[other]),
                    Some(false),
                    "{:?}",
                    Type::of(other)
                );
            }
        }
    });
}

#[test]
fn truth_is_the_runtimes() {
    with_vm(|vm| {
        let values = real_values(vm);
        for known in known_types() {
            let test = of_tagged(vm, Op::Truthy, &[known]);
            for value in of_type(&values, known) {
                let holds = test.holds(vm, &[value]);
                assert_eq!(holds, Some(value.is_truthy()), "{value:?} in {known:?}");
            }
        }
    });
}

#[test]
fn strict_equality_is_the_runtimes() {
    with_vm(|vm| {
        let values = of_type(&real_values(vm), Type::VALUE);
        for (left_type, right_type) in pairs(known_types()) {
            let test = of_tagged(vm, Op::StrictEqual, &[left_type, right_type]);
            for left in of_type(&values, left_type) {
                for right in of_type(&values, right_type) {
                    let holds = test.holds(vm, &[left, right]);
                    let expected = left.strictly_equals(vm, right);
                    assert_eq!(holds, Some(expected), "{left:?} === {right:?}");
                }
            }
        }
    });
}

#[test]
fn null_and_undefined_are_loosely_the_same() {
    with_vm(|vm| {
        let known = Type::OBJECT | Type::NULLISH;
        let test = of_tagged(vm, Op::LooselySame, &[known, known]);
        for (left, right) in pairs(of_type(&real_values(vm), known)) {
            let expected = left == right || (left.is_nullish() && right.is_nullish());
            let holds = test.holds(vm, &[left, right]);
            assert_eq!(holds, Some(expected), "{left:?} == {right:?}");
        }
    });
}

#[test]
fn comparisons_of_numbers() {
    with_vm(|vm| {
        for comparison in [Comparison::Equal, Comparison::Less, Comparison::LessEqual] {
            let of_ints = Forms::new(vm, |b| {
                let operands = [b.int32_argument(0), b.int32_argument(1)];
                b.node(Op::CompareInt32(comparison), &operands)
            });
            for (left, right) in pairs(INTS) {
                let holds = of_ints.holds(vm, &[left.into(), right.into()]);
                let expected = comparison.holds(left, right);
                assert_eq!(holds, Some(expected), "{left} {comparison:?} {right}");
            }

            let of_floats = Forms::new(vm, |b| {
                let operands = [b.float64_argument(0), b.float64_argument(1)];
                b.node(Op::CompareFloat64(comparison), &operands)
            });
            for (left, right) in pairs(floats()) {
                let holds = of_floats.holds(vm, &[left.into(), right.into()]);
                let expected = comparison.holds(left, right);
                assert_eq!(holds, Some(expected), "{left:?} {comparison:?} {right:?}");
            }
        }
    });
}

#[test]
fn a_negative_index_is_out_of_any_bounds() {
    let table = [
        (Op::Int32Constant(0), 0),
        (Op::Int32Constant(32), 32),
        (Op::Int32Constant(i32::MAX), i32::MAX.into()),
        (Op::Address(32), 32),
        (Op::Address(1 << 33), 1 << 33),
    ];
    with_vm(|vm| {
        for (constant, length) in table {
            let test = Forms::new(vm, |b| {
                let operands = [b.int32_argument(0), b.node(constant, &[])];
                b.node(Op::InBounds(constant.result()), &operands)
            });
            for index in INTS {
                let expected = (0..length).contains(&i64::from(index));
                let holds = test.holds(vm, &[index.into()]);
                assert_eq!(holds, Some(expected), "{index} in {constant:?}");
            }
        }
    });
}
