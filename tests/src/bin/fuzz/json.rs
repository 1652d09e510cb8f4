//! `JSON.parse` and `JSON.stringify`, against `serde_json`.

use fastrand::Rng;
use serde::de::IgnoredAny;
use serde_json::Value as Json;
use tiderace::{Engine, Object, Value, ValueKind};

use crate::mutate::{mutate, pick_word};
use crate::target::{Checked, Outcome, Target, call, expect_equal, expect_number};

pub const TARGET: Target = Target {
    script: SCRIPT,
    generate,
    check,
};

const SCRIPT: &str = r#"
function parse(text) { return JSON.parse(text); }
function rewrite(text, indent) { return JSON.stringify(JSON.parse(text), null, indent); }
function revive(text) {
  return JSON.stringify(JSON.parse(text, (key, value, { source }) => {
    if (source !== undefined && !Object.is(JSON.parse(source), value)) throw new Error(`${source} is not ${value}`);
    return value;
  }));
}"#;

const PRIMITIVES: &str = r#"null true false 0 -0 1 -1 2147483648 999999999999999 9007199254740993 0.1 -1.5e-7 1E+21 5e-324 1.7976931348623157e308 1e400 123456789012345678901234567890 "" "a" "é" "😀" "\n\"\\\/\b\f\r\t" "\u0000\u00e9" "\ud83d\ude00" "\ud83d""#;
const KEYS: &str =
    r#"a b c d \u0061 é 0 1 01 -0 4294967294 4294967295 __proto__ toJSON length constructor "#;
const WORDS: &str =
    r#"{ } [ ] , : " \ \u \ud800 \udc00 - + . e E 0 00 null true "a": [] {} , /**/ ' NaN"#;

fn generate(rng: &mut Rng) -> String {
    let text = document(rng, 3);
    mutate(rng, &text, WORDS, 2)
}

fn document(rng: &mut Rng, depth: u32) -> String {
    if depth == 0 || rng.u8(..4) == 0 {
        return pick_word(rng, PRIMITIVES).to_owned();
    }
    let is_object = rng.bool();
    // A wide object keeps some of its properties out of line.
    let is_wide = depth == 1 && rng.u8(..16) == 0;
    let mut members = Vec::new();
    for index in 0..rng.usize(..if is_wide { 50 } else { 5 }) {
        let value = document(rng, depth - 1);
        let key = if is_wide {
            format!("k{index}")
        } else {
            pick_word(rng, KEYS).to_owned()
        };
        members.push(if is_object {
            format!("\"{key}\": {value}")
        } else {
            value
        });
    }
    let members = members.join(",");
    if is_object {
        format!("{{{members}}}")
    } else {
        format!("[{members}]")
    }
}

fn check(engine: &mut Engine, text: &str) -> Checked {
    let is_json = serde_json::from_str::<IgnoredAny>(text).is_ok();
    let value = match call::<Value>(engine, "parse", (text,)) {
        Err(error) if !is_json && error.name() == Some("SyntaxError") => {
            return Ok(Outcome::Refused);
        }
        parsed => parsed?,
    };
    expect_equal("it is JSON", true, is_json)?;

    let compact: String = call(engine, "rewrite", (text, 0))?;
    let indented: String = call(engine, "rewrite", (text, 2))?;
    expect_equal(
        "after a round trip",
        &call::<String>(engine, "rewrite", (&indented, 0))?,
        &compact,
    )?;
    expect_equal(
        "with a reviver",
        &call::<String>(engine, "revive", (text,))?,
        &compact,
    )?;

    // `serde_json` has no value for a lone surrogate or for a number that overflows.
    if let Ok(expected) = serde_json::from_str::<Json>(text) {
        compare(engine, &value, &expected, true)?;
        compare(engine, &value, &serde_json::from_str(&compact)?, false)?;
    }
    Ok(Outcome::Accepted)
}

fn compare(
    engine: &mut Engine,
    value: &Value,
    expected: &Json,
    keeps_minus_zero: bool,
) -> Checked<()> {
    match expected {
        Json::Null => expect_equal("null", value.kind(), ValueKind::Null),
        Json::Bool(boolean) => expect_equal("a boolean", &value.to::<bool>(engine)?, boolean),
        Json::String(string) => expect_equal("a string", &value.to::<String>(engine)?, string),
        Json::Number(number) => {
            let actual: f64 = value.to(engine)?;
            let actual = if actual == 0.0 && !keeps_minus_zero {
                0.0
            } else {
                actual
            };
            expect_number(
                "a number",
                actual,
                number.as_f64().ok_or("the oracle has no such number")?,
            )
        }
        Json::Array(elements) => {
            let values: Vec<Value> = value.to(engine)?;
            expect_equal("a length", values.len(), elements.len())?;
            for (value, element) in values.iter().zip(elements) {
                compare(engine, value, element, keeps_minus_zero)?;
            }
            Ok(())
        }
        Json::Object(members) => {
            let object: Object = value.to(engine)?;
            expect_equal(
                "a number of keys",
                object.keys(engine)?.len(),
                members.len(),
            )?;
            for (key, member) in members {
                let value: Value = object.get(engine, key)?;
                compare(engine, &value, member, keeps_minus_zero)?;
            }
            Ok(())
        }
    }
}
