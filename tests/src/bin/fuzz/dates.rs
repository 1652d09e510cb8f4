//! `Date.parse`: the standard's format against `jiff`, and whatever is accepted against the ways of
//! writing it again.

use std::sync::LazyLock;

use fastrand::Rng;
use jiff::civil::{Date, date};
use regress::Regex;
use tiderace::Engine;

use crate::mutate::{mutate, pick, pick_word};
use crate::target::{Checked, Outcome, Target, call, expect_number};

pub const TARGET: Target = Target {
    script: SCRIPT,
    generate,
    check,
};

const SCRIPT: &str = r#"
function parse(text) {
  const time = Date.parse(text);
  const date = new Date(text);
  if (!Object.is(date.getTime(), time)) throw new Error(`the constructor gives ${date.getTime()}, not ${time}`);
  if (Number.isNaN(time)) return time;
  const expect = (text, time) => {
    if (Date.parse(text) !== time) throw new Error(`${text} is read as ${Date.parse(text)}, not ${time}`);
  };
  const wholeSeconds = time - date.getUTCMilliseconds();
  expect(date.toISOString(), time);
  expect(date.toUTCString(), wholeSeconds);
  // The text has no room for the seconds of an old local time's offset.
  if (date.getSeconds() === date.getUTCSeconds()) expect(date.toString(), wholeSeconds);
  return time;
}"#;

const EXAMPLES: &[&str] = &[
    "Tue, 05 Mar 2024 10:00:00 GMT",
    "Tue Mar 05 2024 10:00:00 GMT+0100 (CET)",
    "Fri Jan 01 -0001 00:00:00 GMT-0030",
    "March 5, 2024 10:00 PM",
    "5 Dec 49 12:00:01.5 am PST",
    "3/5/2024",
    "2024-03-05 10:00",
    "+275760-09-13T00:00:00.000Z",
    "-271821-04-20T00:00:00.000Z",
];
const WORDS: &str = "- + : . , / ( ) T Z GMT PM Feb Sun 0 00 12 24 29 31 60 99 275760 2147483647 4294967296 -000000";
const MAX_TIME: i64 = 8_640_000_000_000_000;
/// The calendar repeats itself after this many years and days.
const CYCLE_YEARS: i64 = 400;
const CYCLE_DAYS: i64 = 146_097;

/// The standard's format, where it does not depend on the local zone.
static STANDARD: LazyLock<Regex> = LazyLock::new(|| {
    let day = r"(?<year>\d{4}|(?!-0{6})[+-]\d{6})(?:-(?<month>0[1-9]|1[0-2])(?:-(?<day>\d\d))?)?";
    let clock =
        r"T(?<hour>[01]\d|2[0-3]):(?<minute>[0-5]\d)(?::(?<second>[0-5]\d)(?:\.(?<ms>\d{3}))?)?";
    let zone = r"(?:Z|(?<sign>[+-])(?<zoneHour>[01]\d|2[0-3]):(?<zoneMinute>[0-5]\d))";
    Regex::new(&format!("^{day}(?:{clock}{zone})?$")).expect("the pattern is valid")
});

fn generate(rng: &mut Rng) -> String {
    if rng.bool() {
        let example = pick(rng, EXAMPLES);
        return mutate(rng, example, WORDS, 3);
    }
    let year = match rng.bool() {
        true => format!("{:04}", rng.u32(..10_000)),
        false => format!("{:+07}", rng.i32(-280_000..280_000)),
    };
    let day = format!("{year}-{:02}-{:02}", rng.u8(1..=12), rng.u8(1..=31));
    let clock = format!(
        "{:02}:{:02}:{:02}.{:03}",
        rng.u8(..24),
        rng.u8(..60),
        rng.u8(..60),
        rng.u16(..1000)
    );
    let text = format!(
        "{day}T{clock}{}",
        pick_word(rng, "Z Z +00:00 -00:30 +05:45 -23:59 ")
    );
    mutate(rng, &text, WORDS, 2)
}

fn check(engine: &mut Engine, text: &str) -> Checked {
    let time: f64 = call(engine, "parse", (text,))?;
    if let Some(expected) = standard_time(text) {
        expect_number(
            "the time",
            time,
            if expected.abs() <= MAX_TIME {
                expected as f64
            } else {
                f64::NAN
            },
        )?;
    }
    Ok(if time.is_nan() {
        Outcome::Refused
    } else {
        Outcome::Accepted
    })
}

/// The milliseconds since 1970, if `text` has the standard's format and its day exists.
fn standard_time(text: &str) -> Option<i64> {
    let found = STANDARD.find(text)?;
    let part = |name| found.named_group(name).map(|range| &text[range]);
    let field = |name, default: i64| {
        part(name)
            .and_then(|digits| digits.parse().ok())
            .unwrap_or(default)
    };
    let year = field("year", 0);
    let day = Date::new(
        year.rem_euclid(CYCLE_YEARS) as i16,
        field("month", 1) as i8,
        field("day", 1) as i8,
    )
    .ok()?;
    let days =
        i64::from((day - date(1970, 1, 1)).get_days()) + year.div_euclid(CYCLE_YEARS) * CYCLE_DAYS;
    let sign = if part("sign") == Some("-") { -1 } else { 1 };
    let offset = sign * (field("zoneHour", 0) * 60 + field("zoneMinute", 0));
    let minutes = (days * 24 + field("hour", 0)) * 60 + field("minute", 0) - offset;
    Some((minutes * 60 + field("second", 0)) * 1000 + field("ms", 0))
}
