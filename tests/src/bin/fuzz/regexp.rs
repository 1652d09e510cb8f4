//! Patterns: a literal against the constructor, a search against sticky matches at each index, and
//! both against `regress`. Machine code must give what the matcher gives.

use std::cell::RefCell;
use std::sync::LazyLock;
use std::time::Duration;

use fastrand::Rng;
use regress::backends::{PikeVMExecutor, find};
use regress::{Flags, Regex};
use tiderace::{Engine, ErrorKind, Tier};

use crate::mutate::{mutate, pick_word};
use crate::target::{Checked, Outcome, Target, call, expect_equal};

pub const TARGET: Target = Target {
    script: SCRIPT,
    generate,
    check,
};

const SCRIPT: &str = r#"
function attempt(make) {
  try { return make(); } catch (error) { if (!(error instanceof SyntaxError)) throw error; }
}
function describe(match) { return match && JSON.stringify([match.index, [...match], match.groups]); }

// For each subject, nothing or the index and the groups of its match. Nothing at all if the pattern
// is refused.
function run(pattern, flags, subjects) {
  const made = attempt(() => new RegExp(pattern, flags));
  if (!made) {
    const fitsInLiteral = !/^\*|[/\n\r\u2028\u2029]/.test(pattern);
    if (fitsInLiteral && attempt(() => Function(`/${pattern}/${flags}`))) throw new Error("only the literal is accepted");
    return;
  }
  const literal = (0, eval)(`/${made.source}/${flags}`);
  const sticky = new RegExp(pattern, flags + "y");
  return subjects.map(subject => {
    const match = made.exec(subject);
    if (describe(literal.exec(subject)) !== describe(match)) throw new Error(`the literal differs on ${subject}`);
    let scanned = null;
    for (let index = 0; !scanned && index <= subject.length; index++) {
      sticky.lastIndex = index;
      scanned = sticky.exec(subject);
      if (/[uv]/.test(flags) && subject.codePointAt(index) > 0xffff) index++;
    }
    if (describe(scanned) !== describe(match)) throw new Error(`a sticky scan differs on ${subject}`);
    return match ? [String(match.index), ...match].map(group => group?.toWellFormed()) : undefined;
  });
}"#;

const ATOMS: &str = r"a a a b b ab c A k é Ω 😀 1 - . [ab] [^a] [a-cω] [^] [\w-] [\b] \d \D \w \W \s \S \n \x61 \u0062 \u{61} \cJ \0 \1 \2 \141 \k<n> \p{Lu} \P{L} [\p{L}--[a-z]] [\w&&[^b]] [\q{ab|c}]";
const ASSERTIONS: &str = r"^ $ \b \B";
const GROUPS: &str = "( ( ( (?: (?: (?<n> (?= (?! (?<= (?<! (?i: (?-i: (?ms:";
const QUANTIFIERS: &str = "* + ? *? +? ?? {2} {0} {0,2} {2,} {1,3}?";
const WORDS: &str = r"( ) [ ] [^ { } | \ \c \k \u \x \8 \400 \ud83d \ude00 - -- && ? * + , < > / (?<m> {4294967296}";
const SUBJECT_PIECES: &str = "a a a b b ab c A B k 1 - \t \n é É ω \u{212a} 😀";

/// Where `regress` is no oracle. Each is searched for in a text of the form `/pattern/flags`.
const ORACLE_GAPS: &[&str] = &[
    // It takes too long for a large count, and matches no lone surrogate.
    r"\{\d*,?\d{2}|\\u[dD]",
    // To tell what a reference means, it counts groups that do not capture too. One to a first
    // group is safe.
    r"^(?=.*\(\?(?!<n>))(?:.*\\(?:[2-9k]|1\d\b)|(?!/\([^?]).*\\1)",
    // It drops what follows an incomplete `\x`, and takes a sign as a digit of `\u`.
    r"\\x(?![\da-fA-F]{2})|\\u\+",
    // It reads `\u{` as an escape under any flags, drops an empty string from `\q`, and misplaces
    // the Kelvin sign.
    r"\\u\{.*/[ims]*$|\\q(?=\{).*[{|][|}]|\u212a",
    // It does not fold the case of a property.
    r"^(?=.*\\[pP]).*(?:\(\?\w*i|/i\w*$)",
    // With the flag `v`, it misreads `\b` and a single `&` in a class, and gets operations on
    // classes wrong.
    r"(?:\[.*\\b|\[.*\[\^|--|\[.*&).*/\w*v$",
];
static ORACLE_GAP: LazyLock<Regex> =
    LazyLock::new(|| Regex::with_flags(&ORACLE_GAPS.join("|"), "s").expect("the pattern is valid"));

/// The pattern, its flags and the subjects.
type Input = (String, String, Vec<String>);

fn generate(rng: &mut Rng) -> String {
    let mut pattern = alternatives(rng, 2);
    if rng.u8(..6) == 0 {
        pattern = format!(r"({}){pattern}\1", alternatives(rng, 1));
    }
    let pattern = mutate(rng, &pattern, WORDS, 2);
    let flags = [
        pick_word(rng, "i  "),
        pick_word(rng, "m s  "),
        pick_word(rng, "u v  "),
    ]
    .concat();
    let mut subjects = Vec::new();
    for _ in 0..4 {
        subjects.push(
            (0..rng.usize(..8))
                .map(|_| pick_word(rng, SUBJECT_PIECES))
                .collect(),
        );
    }
    let input: Input = (pattern, flags, subjects);
    serde_json::to_string(&input).expect("it has no map")
}

fn alternatives(rng: &mut Rng, depth: u32) -> String {
    let mut pattern = String::new();
    for _ in 0..rng.usize(1..4) {
        match rng.u8(..10) {
            0 => pattern += pick_word(rng, ASSERTIONS),
            1 => pattern += "|",
            kind => {
                if kind < 5 && depth > 0 {
                    pattern += &format!(
                        "{}{})",
                        pick_word(rng, GROUPS),
                        alternatives(rng, depth - 1)
                    );
                } else {
                    pattern += pick_word(rng, ATOMS);
                }
                if rng.u8(..3) == 0 {
                    pattern += pick_word(rng, QUANTIFIERS);
                }
            }
        }
    }
    pattern
}

/// The index as text, and then each group.
type Match = Vec<Option<String>>;

/// The match in each subject. None if the pattern is refused.
type Matches = Option<Vec<Option<Match>>>;

thread_local! {
    /// It compiles each pattern before its first search.
    static EAGER_ENGINE: RefCell<Engine> = {
        let builder = Engine::builder().max_tier(Tier::Quick).quick_threshold(1);
        let mut engine = builder.timeout(Duration::from_secs(10)).build();
        engine.eval::<()>(SCRIPT).expect("the script only declares functions");
        RefCell::new(engine)
    };
}

/// None if it reaches a limit, since a pattern may ask for any amount of backtracking.
fn run(
    engine: &mut Engine,
    (pattern, flags, subjects): (&String, &String, &[String]),
) -> Checked<Option<Matches>> {
    match call(engine, "run", (pattern, flags, subjects.to_vec())) {
        Err(error) if error.kind() == ErrorKind::Timeout || error.name() == Some("RangeError") => {
            Ok(None)
        }
        matches => Ok(Some(matches?)),
    }
}

fn check(engine: &mut Engine, input: &str) -> Checked {
    let (pattern, flags, subjects): Input = serde_json::from_str(input)?;
    let arguments = (&pattern, &flags, &subjects[..]);
    let Some(matches) = run(engine, arguments)? else {
        return Ok(Outcome::Skipped);
    };
    let Some(compiled) = EAGER_ENGINE.with_borrow_mut(|engine| run(engine, arguments))? else {
        return Ok(Outcome::Skipped);
    };
    expect_equal("the matches of machine code", &compiled, &matches)?;
    let Some(matches) = matches else {
        return Ok(Outcome::Refused);
    };
    if ORACLE_GAP.find(&format!("/{pattern}/{flags}")).is_some() {
        return Ok(Outcome::Accepted);
    }
    let is_unicode = flags.contains(['u', 'v']);
    // The default executor of `regress` can loop for ever on nested loops. The other takes no
    // optimized pattern.
    let oracle_flags = Flags {
        no_opt: true,
        unicode: is_unicode,
        ..flags.as_str().into()
    };
    let Ok(oracle) = Regex::with_flags(&pattern, oracle_flags) else {
        return Ok(Outcome::Accepted);
    };
    for (subject, actual) in subjects.iter().zip(matches) {
        // `regress` reads a `str` by code points whatever the flags, and misplaces the Kelvin sign.
        let has_pair = subject.contains('😀') || pattern.contains('😀');
        if (is_unicode || !has_pair) && !subject.contains('\u{212a}') {
            expect_equal(
                &format!("the match in {subject:?}"),
                actual,
                oracle_match(&oracle, subject),
            )?;
        }
    }
    Ok(Outcome::Accepted)
}

fn oracle_match(oracle: &Regex, subject: &str) -> Option<Match> {
    let found = find::<PikeVMExecutor>(oracle, subject, 0).next()?;
    let mut groups = vec![Some(
        subject[..found.start()].encode_utf16().count().to_string(),
    )];
    for group in found.groups() {
        groups.push(group.map(|range| subject[range].to_owned()));
    }
    Some(groups)
}
