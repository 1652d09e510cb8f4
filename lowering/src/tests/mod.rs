//! Small graphs that are made by hand, so that no pass can fold the operator under test.
//!
//! Each is compiled by both back ends for both targets, and run on this machine. The expected
//! results are the runtime's wherever it defines the operation.

mod arithmetic;
mod conditions;
mod conversions;
mod executable;
mod harness;
mod memory;
mod quick;

use tiderace_runtime::Value;

const INTS: [i32; 15] = [
    0,
    1,
    -1,
    2,
    -2,
    7,
    31,
    32,
    33,
    46_341,
    -65_536,
    i32::MAX - 1,
    i32::MAX,
    i32::MIN + 1,
    i32::MIN,
];

/// Each with both signs.
fn floats() -> impl Iterator<Item = f64> + Clone {
    let two_to = |exponent: u32| (1u128 << exponent) as f64;
    let magnitudes = [
        0.0,
        f64::from_bits(1),
        0.1,
        0.5,
        1.0,
        1.5,
        2.5,
        3.0,
        two_to(31) - 1.0,
        two_to(31) - 0.5,
        two_to(31),
        two_to(31) + 1.0,
        two_to(31) + 1.75,
        two_to(32) - 1.0,
        two_to(32) - 0.25,
        two_to(32),
        two_to(32) + 5.0,
        two_to(51) + 0.5,
        two_to(53) - 1.0,
        two_to(63) - two_to(10),
        two_to(63),
        two_to(63) + two_to(11),
        two_to(83) + two_to(31),
        f64::MAX,
        f64::INFINITY,
        f64::NAN,
    ];
    magnitudes.into_iter().flat_map(|float| [float, -float])
}

/// All the values that are no cells.
fn immediates() -> Vec<Value> {
    let mut values = vec![
        Value::HOLE,
        Value::UNDEFINED,
        Value::NULL,
        Value::FALSE,
        Value::TRUE,
    ];
    values.extend(INTS.map(Value::int));
    values.extend(floats().map(Value::number));
    values
}

fn pairs<T: Copy>(items: impl IntoIterator<Item = T>) -> Vec<(T, T)> {
    let items: Vec<T> = items.into_iter().collect();
    let mut pairs = Vec::new();
    for &left in &items {
        pairs.extend(items.iter().map(|&right| (left, right)));
    }
    pairs
}
