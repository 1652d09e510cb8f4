//! `//~` comments: against a second reading of their grammar and of the report, and against what
//! blessing promises.

use std::sync::LazyLock;

use fastrand::Rng;
use regress::Regex;
use tiderace::expectations::{Expectations, FailureKind};
use tiderace::report::{Reason, Site};
use tiderace::{Engine, ErrorKind, Source};

use crate::mutate::{mutate, pick, pick_word};
use crate::reports::{SAMPLE, SAMPLE_NAME, SAMPLE_REPORT};
use crate::target::{Checked, Outcome, Target, expect_equal};

pub const TARGET: Target = Target {
    script: "",
    generate,
    check,
};

const WORDS: &str =
    "// ~ ^ @ * > = : .. in inlined not- frequency= reason= unknown flags: NaN -1 1e39 outer wrap";

/// The common spellings. The groups are the carets, the outcome, the callee, the path, the
/// frequency, the upper bound if it is a range, and the reason.
static PLAIN: LazyLock<Regex> = LazyLock::new(|| {
    let claim = r"(inlined|not-inlined) (\w+|\*)(?: in (\w+(?:>\w+)*))?";
    let number = r"(\d{1,9}(?:\.\d+)?)";
    let details = format!(r"(?: frequency={number}(?:\.\.{number})?)?(?: reason=([\w-]+))?");
    Regex::new(&format!(r"^//~(\^*) {claim}{details}$")).expect("the pattern is valid")
});

/// The input is the number of a line of the sample, a space, and the text that is added to that
/// line.
fn generate(rng: &mut Rng) -> String {
    let mut comment = format!("//~{}", pick_word(rng, "^ ^^    "));
    if rng.u8(..10) > 0 {
        comment += pick(rng, &[" inlined ", " inlined ", " not-inlined "]);
        comment += pick_word(rng, "* * leaf leaf wrap never Box size parseFloat");
        comment += pick(
            rng,
            &["", "", "", " in outer", " in outer>wrap", " in wrap"],
        );
        comment += pick(
            rng,
            &[
                "",
                "",
                "",
                " frequency=1",
                " frequency=3.02",
                " frequency=0",
                " frequency=unknown",
                " frequency=0..1",
                " frequency=0.5..3.5",
                " frequency=3.02..10",
                " frequency=3..1",
            ],
        );
        comment += pick(
            rng,
            &[
                "",
                "",
                " reason=small",
                " reason=never-called",
                " reason=native",
            ],
        );
    }
    format!("{} {}", rng.usize(1..=12), mutate(rng, &comment, WORDS, 2))
}

fn check(_: &mut Engine, input: &str) -> Checked {
    let (line, comment) = input.split_once(' ').ok_or("the input has no line")?;
    let line: usize = line.parse()?;
    let mut lines: Vec<String> = SAMPLE.lines().map(str::to_owned).collect();
    lines[line - 1] += comment;
    let expectations = match parse(&lines.join("\n")) {
        Err(error) if error.kind() == ErrorKind::Syntax => return Ok(Outcome::Refused),
        parsed => parsed?,
    };
    let mut kinds = failure_kinds(&expectations);
    if let Some(holds) = holds(line, comment) {
        expect_equal("it holds", kinds.is_empty(), holds)?;
    }

    let blessed_text = expectations.bless(&SAMPLE_REPORT);
    let blessed = parse(&blessed_text)?;
    kinds.retain(|&kind| kind != FailureKind::Mismatch);
    expect_equal(
        "the failures after blessing",
        &failure_kinds(&blessed),
        &kinds,
    )?;
    expect_equal(
        "blessed twice",
        &blessed.bless(&SAMPLE_REPORT),
        &blessed_text,
    )?;
    for (before, after) in lines.join("\n").lines().zip(blessed_text.lines()) {
        expect_equal(
            "the code after blessing",
            after.split("//~").next(),
            before.split("//~").next(),
        )?;
    }
    Ok(if kinds.contains(&FailureKind::Malformed) {
        Outcome::Refused
    } else {
        Outcome::Accepted
    })
}

fn parse(text: &str) -> tiderace::Result<Expectations> {
    Expectations::parse(&Source::new(SAMPLE_NAME, text), false)
}

fn failure_kinds(expectations: &Expectations) -> Vec<FailureKind> {
    expectations
        .check(&SAMPLE_REPORT)
        .iter()
        .map(|failure| failure.kind)
        .collect()
}

/// Whether the report bears the comment out, if that is spelled plainly.
fn holds(line: usize, comment: &str) -> Option<bool> {
    let found = PLAIN.find(comment)?;
    let group = |index| found.group(index).map(|range| &comment[range]);
    let line = line.saturating_sub(group(1)?.len());
    let number = |index| group(index).and_then(|text| text.parse::<f32>().ok());
    let frequency_fits = |actual: Option<f32>| match (number(5), number(6), actual) {
        (None, _, _) => true,
        (Some(_), _, None) => false,
        (Some(expected), None, Some(actual)) => (actual - expected).abs() <= expected * 0.01,
        (Some(low), Some(high), Some(actual)) => {
            low <= high && low * 0.999_999 <= actual && actual <= high * 1.000_001
        }
    };
    let fits = |site: &Site| {
        site.position.line as usize == line
            && site.inlined == (group(2) == Some("inlined"))
            && (group(3) == Some("*") || group(3) == site.callee.as_deref())
            && group(4).map_or(site.path.len() == 1, |path| path == site.path.join(">"))
            && frequency_fits(site.frequency)
            && group(7).is_none_or(|name| {
                name.parse::<Reason>()
                    .is_ok_and(|reason| reason == site.reason)
            })
    };
    Some(
        SAMPLE_REPORT
            .latest()
            .flat_map(|compilation| &compilation.sites)
            .any(fits),
    )
}
