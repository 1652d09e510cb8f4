//! Allocation, the write barrier, buffers and strings.

use std::cell::Cell;
use std::collections::HashSet;

use tiderace_graph::ir::{Field, Layout, Op, Rep, Type};
use tiderace_runtime::heap::{CellKind, ElementKind, Gc, Values};
use tiderace_runtime::object::ElementType;
use tiderace_runtime::string::JsString;
use tiderace_runtime::{Value, Vm};

use super::floats;
use super::harness::{Code, with_vm};

#[test]
fn inline_allocation_shares_the_runtimes_allocator() {
    with_vm(|vm| {
        let code = Code::new(vm, |b| {
            let layout = b.graph.tables.add(Layout {
                size: size_of::<Values>() + 2 * size_of::<Value>(),
                ty: Type::INTERNAL,
                fields: vec![
                    Field::CellKind,
                    Field::Capacity,
                    Field::ElementKind,
                    Field::Element(1),
                ],
            });
            let kind = b.graph.int32(CellKind::Values as i32);
            let capacity = b.graph.int32(2);
            let element_kind = b.graph.int32(ElementKind::Generic as i32);
            let element = b.argument(0, Type::VALUE);
            b.node(
                Op::Allocate(layout),
                &[kind, capacity, element_kind, element],
            )
        });

        // So many that the allocator is refilled several times.
        let mut cells: Vec<(Gc<Values>, i32)> = Vec::new();
        for number in 0..20_000 {
            let cell = if number % 7 == 0 {
                Values::from_slice(vm, &[Value::HOLE, number.into()])
            } else {
                code.run(vm, &[number.into()]).unwrap().cast().unwrap()
            };
            cells.push((cell, number));
        }

        let mut addresses = HashSet::new();
        for (cell, number) in cells {
            assert!(addresses.insert(cell.address()));
            assert_eq!((cell.capacity(), cell.kind()), (2, ElementKind::Generic));
            assert_eq!([cell.get(0), cell.get(1)], [Value::HOLE, number.into()]);
        }
    });
}

/// Stores the second argument in the first element of the first.
fn compile_store(vm: &Vm, op: Op) -> Code {
    Code::new(vm, |b| {
        let cell = b.argument(0, Type::INTERNAL);
        let stored = b.argument(1, Type::VALUE);
        if let Op::Store(_) = op {
            b.node(op, &[cell, stored]);
        } else {
            let index = b.graph.int32(0);
            b.node(op, &[cell, index, stored]);
        }
        stored
    })
}

#[test]
fn a_store_of_a_cell_remembers_an_old_target() {
    with_vm(|vm| {
        let young = JsString::new(vm, "young").into();
        for op in [
            Op::Store(Field::Element(0)),
            Op::StoreElement,
            Op::StoreAnyElement,
        ] {
            let code = compile_store(vm, op);
            for (stored, is_remembered) in [(young, true), (1.into(), false), (0.5.into(), false)] {
                // A collection sets this flag in an old cell, and remembering the cell clears it.
                let target = Values::new(vm, 1);
                target.erase().needs_barrier.set(true);

                code.run(vm, &[target.into(), stored]);
                assert_eq!(target.get(0), stored);
                let is_flagged = target.erase().needs_barrier.get();
                assert_eq!(is_flagged, !is_remembered, "{op:?} of {stored:?}");
            }
        }
    });
}

/// Stores its argument at index or offset 1 of `data`, and loads it again. With a byte order this
/// is the access of a `DataView`, and without one that of a typed array.
fn compile_round_trip(vm: &Vm, element: ElementType, data: usize, order: Option<bool>) -> Code {
    Code::new(vm, |b| {
        let mut number = b.float64_argument(0);
        if Rep::of_element(element) == Rep::Int32 {
            number = b.node(Op::Truncate, &[number]);
        }
        let mut place = vec![b.node(Op::Address(data), &[]), b.graph.int32(1)];
        let [store, load] = match order {
            None => [Op::StoreTyped(element), Op::LoadTyped(element)],
            Some(is_little_endian) => {
                place.push(b.graph.boolean(is_little_endian));
                [Op::StoreBytes(element), Op::LoadBytes(element)]
            }
        };
        b.node(store, &[&place[..], &[number]].concat());
        let loaded = b.node(load, &place);
        if element == ElementType::Uint32 {
            return b.node(Op::Uint32ToFloat64, &[loaded]);
        }
        loaded
    })
}

#[test]
fn buffers_get_the_runtimes_bytes_and_no_others() {
    const UNTOUCHED: u8 = 0xaa;
    #[repr(align(8))]
    struct Buffer(Cell<[u8; 24]>);

    let buffer = Buffer(Cell::new([0; 24]));
    // The graph builder clamps with nodes of its own.
    let is_stored_as_it_is = |&element: &ElementType| {
        Rep::holds_element(element) && !element.is_bigint() && element != ElementType::Uint8Clamped
    };
    with_vm(|vm| {
        for element in ElementType::ALL.into_iter().filter(is_stored_as_it_is) {
            let size = element.size();
            for (order, offset) in [(None, size), (Some(true), 1), (Some(false), 1)] {
                let code = compile_round_trip(vm, element, buffer.0.as_ptr() as usize, order);
                for number in floats().map(Value::number) {
                    let bits = element.encode(vm, number).ok().unwrap();
                    let mut expected = [UNTOUCHED; 24];
                    let place = &mut expected[offset..][..size];
                    place.copy_from_slice(&bits.to_le_bytes()[..size]);
                    if order == Some(false) {
                        place.reverse();
                    }

                    buffer.0.set([UNTOUCHED; 24]);
                    let loaded = code.run(vm, &[number]);
                    let case = format!("{number:?} as {element:?}, little-endian: {order:?}");
                    assert_eq!(buffer.0.get(), expected, "{case}");
                    assert_eq!(loaded, Some(element.decode(vm, bits)), "{case}");
                }
            }
        }
    });
}

#[test]
fn a_code_unit_is_read_from_any_string_and_makes_a_string_again() {
    with_vm(|vm| {
        let code = Code::new(vm, |b| {
            let operands = [b.argument(0, Type::STRING), b.int32_argument(1)];
            let unit = b.node(Op::CodeUnitAt, &operands);
            b.node(Op::StringOfUnit, &[unit])
        });
        for half in [
            "a Latin-1 string, with ÿ, and long enough for a rope",
            "wide: Ā ☃",
        ] {
            let flat = JsString::new(vm, half);
            let rope = flat.concat(vm, flat).ok().unwrap();
            for (string, text) in [(flat, half.to_owned()), (rope, half.repeat(2))] {
                for (index, expected) in text.chars().enumerate() {
                    let result = code.run(vm, &[string.into(), index.into()]).unwrap();
                    assert_eq!(
                        result.as_string().unwrap().to_string(),
                        expected.to_string()
                    );
                }
            }
        }
    });
}
