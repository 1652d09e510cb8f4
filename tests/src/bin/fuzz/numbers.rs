//! Every way from text to a number and back, against exact arithmetic. Most inputs are at or beside
//! a tie.

use std::sync::LazyLock;

use fastrand::Rng;
use num_bigint::BigUint;
use regress::Regex;
use tiderace::Engine;

use crate::exact::{DOUBLE, Fraction, HALF, SINGLE};
use crate::mutate::{mutate, pick, pick_word};
use crate::target::{Checked, Outcome, Target, call, expect_equal, expect_number};

pub const TARGET: Target = Target {
    script: SCRIPT,
    generate,
    check,
};

const SCRIPT: &str = r#"
function literal(text) { return (0, eval)(text); }
function key(text) { return Number(Object.keys((0, eval)(`({ ${text}: 0 })`))[0]); }
function throughBigInt(text) { return Number(BigInt(text)); }
function order(text, number) { return (BigInt(text) > number) - (BigInt(text) < number); }
function method(number, name, argument) { return number[name](argument ?? undefined); }
function math(name, argument) { return Math[name](argument); }"#;

const WORDS: &str = "0 1 5 9 f 00000000 . e E e- e+3 e308 e-324 + - _ 0x 0b 0o n Infinity inf nan";
const SPACES: &str = "\t\n\u{b}\u{c}\r \u{a0}\u{2028}\u{feff}";
/// Past this power of ten, every input is 0 or infinite.
const MAX_EXPONENT: f64 = 20_000.0;

static DECIMAL: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^([+-])?(?:Infinity|(\d+\.?\d*|\.\d+)(?:[eE]([+-]?\d+))?)")
        .expect("the pattern is valid")
});

fn generate(rng: &mut Rng) -> String {
    // A significand with a 1 after it is a tie, until a bit further down is added or taken away.
    let precision = pick(rng, &[53, 53, 53, 24, 11, 4]);
    let tie = (rng.u64(..) | 1 << 63) >> (63 - precision) | 1;
    let most_zeros = pick(rng, &[12, 150, 1000]);
    let zeros = rng.u32(..most_zeros);
    let nudge = BigUint::from(rng.u8(..2)) << rng.u32(..=zeros);
    let tie = BigUint::from(tie) << zeros;
    let integer = if rng.bool() { tie + nudge } else { tie - nudge };
    let text = match rng.u8(..8) {
        0 => format!("0x{integer:x}"),
        1 => format!("0o{integer:o}"),
        2 => format!("0b{integer:b}"),
        3 => integer.to_string(),
        4 => integer.to_str_radix(pick(rng, &[4, 32])),
        5 => format!(
            "{}{}.{}5",
            pick_word(rng, "- "),
            rng.u16(..1000),
            rng.u16(..1000)
        ),
        _ => {
            // The same bits, divided by a power of two.
            let most_places = pick(rng, &[30, 160, 1130]);
            let places = zeros + rng.u32(..most_places);
            format!("{}e-{places}", integer * BigUint::from(5u8).pow(places))
        }
    };
    mutate(rng, &text, WORDS, 1)
}

fn check(engine: &mut Engine, text: &str) -> Checked {
    let trimmed = text.trim_matches(|character| SPACES.contains(character));
    let (prefix_length, prefix) = decimal_prefix(trimmed).unwrap_or((0, f64::NAN));
    expect_number("parseFloat", call(engine, "parseFloat", (text,))?, prefix)?;
    for radix in [2, 4, 8, 10, 16, 32] {
        expect_number(
            "parseInt",
            call(engine, "parseInt", (text, radix))?,
            integer_prefix(trimmed, radix),
        )?;
    }

    let expected = match split_integer(trimmed) {
        Some((digits, radix)) => check_integer(engine, trimmed, digits, radix)?,
        None if trimmed.is_empty() => 0.0,
        None if prefix_length == trimmed.len() => prefix,
        None => f64::NAN,
    };
    expect_number("Number", call(engine, "Number", (text,))?, expected)?;
    if expected.is_nan() {
        return Ok(Outcome::Refused);
    }
    if trimmed.starts_with(|first| matches!(first, '1'..='9' | '.')) {
        check_literal(engine, trimmed, expected)?;
    }
    if expected.is_finite() && expected != 0.0 {
        check_rounding(engine, expected.abs())?;
        check_writing(engine, expected.abs())?;
    }
    Ok(Outcome::Accepted)
}

/// The length and the value of the decimal number that `text` starts with.
fn decimal_prefix(text: &str) -> Option<(usize, f64)> {
    let found = DECIMAL.find(text)?;
    let group = |index| found.group(index).map(|range| &text[range]);
    let exponent = group(3)
        .unwrap_or("0")
        .parse::<f64>()
        .ok()?
        .clamp(-MAX_EXPONENT, MAX_EXPONENT);
    let magnitude = match group(2) {
        Some(digits) => Fraction::parse(digits, 10)?
            .scaled(10, exponent as i32)
            .nearest(&DOUBLE),
        None => f64::INFINITY,
    };
    Some((
        found.end(),
        if group(1) == Some("-") {
            -magnitude
        } else {
            magnitude
        },
    ))
}

fn integer_prefix(text: &str, radix: u32) -> f64 {
    let mut digits = text.strip_prefix(['+', '-']).unwrap_or(text);
    if radix == 16 && matches!(digits.get(..2), Some("0x" | "0X")) {
        digits = &digits[2..];
    }
    let end = digits
        .find(|character: char| !character.is_digit(radix))
        .unwrap_or(digits.len());
    let magnitude =
        Fraction::parse(&digits[..end], radix).map_or(f64::NAN, |exact| exact.nearest(&DOUBLE));
    if text.starts_with('-') {
        -magnitude
    } else {
        magnitude
    }
}

/// The digits and the radix, if `text` is an integer without a sign.
fn split_integer(text: &str) -> Option<(&str, u32)> {
    let (digits, radix) = match text.get(..2) {
        Some("0x" | "0X") => (&text[2..], 16),
        Some("0o" | "0O") => (&text[2..], 8),
        Some("0b" | "0B") => (&text[2..], 2),
        _ => (text, 10),
    };
    let is_integer = !digits.is_empty() && digits.chars().all(|digit| digit.is_digit(radix));
    is_integer.then_some((digits, radix))
}

/// Gives the integer's value.
fn check_integer(engine: &mut Engine, text: &str, digits: &str, radix: u32) -> Checked<f64> {
    let exact = Fraction::parse(digits, radix).ok_or("the oracle cannot read it")?;
    let expected = exact.nearest(&DOUBLE);
    expect_number(
        "Number of a BigInt",
        call(engine, "throughBigInt", (text,))?,
        expected,
    )?;
    let order = if expected.is_finite() {
        exact.floor().cmp(&Fraction::of(expected).floor()) as i32
    } else {
        -1
    };
    expect_equal(
        "the order of a BigInt and its number",
        call(engine, "order", (text, expected))?,
        order,
    )?;
    if radix != 10 {
        check_literal(engine, text, expected)?;
        check_literal(engine, &format!("{}0_{digits}", &text[..2]), expected)?;
    }
    if radix == 8 {
        check_literal(engine, &format!("0{digits}"), expected)?;
    }
    Ok(expected)
}

fn check_literal(engine: &mut Engine, text: &str, expected: f64) -> Checked<()> {
    expect_number("a literal", call(engine, "literal", (text,))?, expected)?;
    expect_number("a key", call(engine, "key", (text,))?, expected)
}

fn check_rounding(engine: &mut Engine, number: f64) -> Checked<()> {
    let exact = Fraction::of(number);
    expect_number(
        "fround",
        call(engine, "math", ("fround", number))?,
        exact.nearest(&SINGLE),
    )?;
    expect_number(
        "f16round",
        call(engine, "math", ("f16round", number))?,
        exact.nearest(&HALF),
    )?;
    // The second term makes a tie, and the third breaks it.
    let half_step = (number - number.next_down()) / 2.0;
    for last in [0.0, f64::from_bits(1), number / 3.0] {
        let expected = exact
            .plus(&Fraction::of(half_step))
            .plus(&Fraction::of(last))
            .nearest(&DOUBLE);
        expect_number(
            "sumPrecise",
            call(
                engine,
                "math",
                ("sumPrecise", vec![number, half_step, last]),
            )?,
            expected,
        )?;
    }
    Ok(())
}

fn check_writing(engine: &mut Engine, number: f64) -> Checked<()> {
    let mut write = |name: &str, argument: Option<u32>| {
        call::<String>(engine, "method", (number, name, argument))
    };
    let exact = Fraction::of(number);
    let mut rng = Rng::with_seed(number.to_bits());
    let most_digits = pick(&mut rng, &[5, 25, 100]);
    let count = rng.u32(1..=most_digits);

    let shortest = write("toString", None)?;
    expect_number(
        "toString",
        decimal_prefix(&shortest)
            .ok_or("toString gives no number")?
            .1,
        number,
    )?;
    let exponential = write("toExponential", None)?;
    expect_number(
        "toExponential",
        decimal_prefix(&exponential)
            .ok_or("toExponential gives no number")?
            .1,
        number,
    )?;
    expect_equal(
        "toExponential",
        significant(&exponential),
        significant(&shortest),
    )?;

    if number < 1e21 {
        let digits = exact.scaled(10, count as i32).round_half_up().to_string();
        let mut expected = format!("{digits:0>width$}", width = count as usize + 1);
        expected.insert(expected.len() - count as usize, '.');
        expect_equal("toFixed", write("toFixed", Some(count))?, expected)?;
    }

    // Scaled so, even the least number has all of its first 100 digits before the point.
    let digits = exact.scaled(10, 450).floor().to_string();
    let leading =
        Fraction::parse(&digits[..=count as usize], 10).ok_or("the oracle cannot read it")?;
    let expected = significant(&leading.scaled(10, -1).round_half_up().to_string());
    expect_equal(
        "toPrecision",
        &significant(&write("toPrecision", Some(count))?),
        &expected,
    )?;
    expect_equal(
        "toExponential",
        &significant(&write("toExponential", Some(count - 1))?),
        &expected,
    )?;

    let radix = rng.u32(2..=36);
    if radix != 10 {
        let written = write("toString", Some(radix))?;
        let read = Fraction::parse(&written, radix)
            .ok_or("toString gives no number")?
            .nearest(&DOUBLE);
        // As in other engines, each digit of a fraction costs one rounding, unless the radix is a
        // power of two.
        let (_, fraction) = written.split_once('.').unwrap_or_default();
        let tolerance = if radix.is_power_of_two() {
            0
        } else {
            fraction.len() as u64
        };
        if read.to_bits().abs_diff(number.to_bits()) > tolerance {
            return Err(
                format!("{number:e} in radix {radix} is {written}, which is {read:e}").into(),
            );
        }
    }
    Ok(())
}

/// The digits of a decimal number, without the zeros at either end.
fn significant(text: &str) -> String {
    let (digits, _) = text.split_once('e').unwrap_or((text, ""));
    digits.replace('.', "").trim_matches('0').to_owned()
}
