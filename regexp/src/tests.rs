//! Holds the engine against `regress` on generated patterns, and against the specification where
//! that cannot follow.

use std::ops::Range;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};
use regress::backends::{PikeVMExecutor, find};

use super::{Abort, Captures, Flags, PatternError, Regex, Scratch, Unit};

type Groups = Vec<Option<Range<usize>>>;

fn units(text: &str) -> Vec<u16> {
    text.encode_utf16().collect()
}

fn compile(pattern: &[u16], flags: &str) -> Result<Regex, PatternError> {
    Regex::new(pattern, Flags::parse(flags.encode_utf16()).unwrap())
}

fn search<U: Unit>(regex: &Regex, input: &[U], start: usize) -> Option<Groups> {
    let mut scratch = Scratch::default();
    let found = regex
        .search(
            input,
            start,
            regex.flags().has(Flags::STICKY),
            &mut scratch,
            &|| false,
        )
        .unwrap();
    let mut captures = Vec::new();
    scratch.take_captures(regex, &mut captures);
    found.then(|| {
        (0..regex.group_count())
            .map(|group| Captures(&captures).get(group))
            .collect()
    })
}

fn pattern() -> impl Strategy<Value = String> {
    const ATOMS: &[&str] = &[
        "a", "a", "b", "b", "c", "A", "é", "Ω", "1", " ", ".", "[ab]", "[^a]", "[a-cω]", r"\d",
        r"\w", r"\W", r"\s", r"\S", "ab", "aab",
    ];
    const ASSERTIONS: &[&str] = &["^", "$", r"\b", r"\B", ""];
    const QUANTIFIERS: &[&str] = &[
        "", "", "", "*", "+", "?", "*?", "+?", "??", "{2}", "{0}", "{0,2}", "{2,}", "{1,3}?",
        "{1,2}",
    ];
    let atom =
        (select(ATOMS), select(QUANTIFIERS)).prop_map(|(atom, count)| format!("{atom}{count}"));
    let leaf = prop_oneof![5 => atom, 1 => select(ASSERTIONS).prop_map(String::from)];
    leaf.prop_recursive(4, 16, 3, |inner| {
        prop_oneof![
            3 => prop::collection::vec(inner.clone(), 2..4).prop_map(|terms| terms.concat()),
            2 => prop::collection::vec(inner.clone(), 2..4).prop_map(|terms| terms.join("|")),
            1 => prop::collection::vec((select(&["a", "b", "ab", "[ab]", ""][..]), inner.clone()), 4..7)
                .prop_map(|terms| Vec::from_iter(terms.iter().map(|(first, rest)| format!("{first}{rest}"))).join("|")),
            3 => (select(&["(", "(?:"][..]), inner.clone(), select(QUANTIFIERS))
                .prop_map(|(open, body, count)| format!("{open}{body}){count}")),
            1 => (select(&["(?=", "(?!", "(?<=", "(?<!"][..]), inner)
                .prop_map(|(open, body)| format!("{open}{body})")),
        ]
    })
}

fn input() -> impl Strategy<Value = String> {
    let characters = select(
        &[
            'a', 'a', 'a', 'b', 'b', 'c', 'A', 'B', '1', ' ', '\n', 'é', 'É', 'ω', '😀',
        ][..],
    );
    prop::collection::vec(characters, 0..9).prop_map(String::from_iter)
}

proptest! {
    #![proptest_config(Config {
        cases: 3000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn agrees_with_regress(
        (head, tail) in (pattern(), prop::option::weighted(0.2, pattern())),
        flags in select(&["", "", "i", "m", "s", "u", "su", "imu"][..]),
        inputs in prop::collection::vec(input(), 6),
    ) {
        let pattern = tail.map_or(head.clone(), |tail| format!(r"({head})(?:{tail})\1"));
        let ours = compile(&units(&pattern), flags).unwrap();
        // The default executor of `regress` can loop for ever on nested loops. The other takes no
        // optimized pattern.
        let unoptimized = regress::Flags { no_opt: true, ..flags.into() };
        let oracle = regress::Regex::with_flags(&pattern, unoptimized).unwrap();
        for input in inputs {
            // `regress` reads a `str` by code points whatever the flags.
            let input = if flags.contains('u') { input } else { input.replace('😀', "") };
            let index = |offset| units(&input[..offset]).len();
            let found = find::<PikeVMExecutor>(&oracle, &input, 0).next();
            let expected: Option<Groups> = found.map(|found| {
                found
                    .groups()
                    .map(|group| group.map(|range| index(range.start)..index(range.end)))
                    .collect()
            });
            let case = format!("/{pattern}/{flags} on {input:?}");
            prop_assert_eq!(&search(&ours, &units(&input), 0), &expected, "{}", case);
            if let Ok(bytes) = input.chars().map(u8::try_from).collect::<Result<Vec<_>, _>>() {
                prop_assert_eq!(&search(&ours, &bytes, 0), &expected, "{} in Latin-1", case);
            }
        }
    }
}

#[test]
fn finds_the_specified_match() {
    let cases = [
        (r"[\cA-\cZ]+", "", "c\x01\x1A", Some("\x01\x1A")),
        (r"[\c1\c_]+", "", "c\x11\x1F", Some("\x11\x1F")),
        (r"((.?)?){2,}b", "", "1ab", Some("1ab")),
        (r"\c1", "", r"\c1", Some(r"\c1")),
        (r"\401\8", "", " 18", Some(" 18")),
        (r"(?i:a)\1", "", "A\x01", Some("A\x01")),
        (r"(?i:a(?-i:b))c", "", "ABc AbC Abc", Some("Abc")),
        (r"(?<\u0061>.)\k<\u{61}>", "", "xyy", Some("yy")),
        (r"(?:(?<n>a)|(?<n>b))\k<n>", "", "abb", Some("bb")),
        (r"(?<=\1(a))b.", "", "ab1aab2", Some("b2")),
        (r"\ud83d", "u", "😀", None),
        (r".*\ude00", "u", "😀", None),
        (r"\u212a", "i", "k", None),
        (r"\u212a", "iu", "k", Some("k")),
        (r"\W", "iu", "sſ", None),
        (r"\P{Lu}", "iu", "A", Some("A")),
        (r"\P{Lu}", "iv", "Aa", None),
        (r"[\p{L}--[a-z]]+", "v", "abÉΩc", Some("ÉΩ")),
        (r"[\q{a|abc|ab}&&\q{AB|a}]", "iv", "abc", Some("ab")),
        (r"\p{scx=Greek}\p{space}", "u", "a Ω ", Some("Ω ")),
        (r"\p{RGI_Emoji}", "v", "a👩🏽‍🚀", Some("👩🏽‍🚀")),
        (r"\p{RGI_Emoji_Flag_Sequence}", "v", "🇦🇦🇳🇴", Some("🇳🇴")),
        ("b", "y", "ab", None),
        (r"(^|[^x])ab", "", "xabyab", Some("yab")),
        (r".{1,2}ab", "u", "😀😀😀ab", Some("😀😀ab")),
        (r"(?:(a)|b)c\1d", "", "acxbcd", Some("bcd")),
        (r"(?<=a)b(?=c)c", "", "bcabc", Some("bc")),
    ];
    for (pattern, flags, input, expected) in cases {
        let input = units(input);
        let found = search(&compile(&units(pattern), flags).unwrap(), &input, 0);
        let text = found
            .and_then(|groups| groups[0].clone())
            .map(|range| input[range].to_vec());
        assert_eq!(text, expected.map(units), "/{pattern}/{flags}");
    }
}

#[test]
fn finds_a_match_at_any_distance() {
    for pattern in [
        r"\d{1,3}ab",
        r"\d+ab",
        "12ab",
        "[12]+[ac]b",
        r"(?:^a|1)2\w\w",
    ] {
        let regex = compile(&units(pattern), "").unwrap();
        for before in 0..100 {
            let text = format!(
                "{}12ab{}",
                &"-ab+".repeat(25)[..before],
                "-".repeat(100 - before)
            );
            let expected = Some(vec![Some(before..before + 4)]);
            assert_eq!(
                search(&regex, text.as_bytes(), 0),
                expected,
                "/{pattern}/ on {text}"
            );
            assert_eq!(
                search(&regex, &units(&text), 0),
                expected,
                "/{pattern}/ on wide {text}"
            );
        }
    }
}

#[test]
fn lone_surrogates_stay_apart() {
    let lead_then_escape = [&[0xD83D][..], &units(r"\ude00")].concat();
    assert_eq!(
        search(&compile(&lead_then_escape, "u").unwrap(), &units("😀"), 0),
        None
    );
    assert_eq!(
        search(&compile(&lead_then_escape, "").unwrap(), &units("😀"), 0),
        Some(vec![Some(0..2)])
    );
    assert_eq!(
        search(&compile(&[0x5C, 0xDE00], "").unwrap(), &units("😀"), 0),
        Some(vec![Some(1..2)])
    );
}

#[test]
fn refuses_invalid_and_oversized_patterns() {
    let nested = |depth: usize| format!("{}a{}", "(?:(".repeat(depth / 2), ")*)".repeat(depth / 2));
    assert_eq!(
        compile(&units(&nested(2000)), "").unwrap().group_count(),
        1001
    );
    let cases = [
        ("\\".to_owned(), "u", "\\ at end of pattern"),
        (r"(?i:a)\1".to_owned(), "u", "Invalid decimal escape"),
        (
            r"(?:a|(?<n>b))(?:(?<n>c))".to_owned(),
            "",
            "Duplicate capturing group name",
        ),
        (
            r"(?<a\u003e>b)".to_owned(),
            "",
            "Invalid capturing group name",
        ),
        (nested(2002), "", "Groups or classes nested too deeply"),
        (
            "[".repeat(100_000),
            "v",
            "Groups or classes nested too deeply",
        ),
        ("()".repeat(40_000), "", "Too many capturing groups"),
        (
            r"\p{ID_Start}".repeat(10_000),
            "u",
            "Regular expression too large",
        ),
    ];
    for (pattern, flags, message) in cases {
        assert_eq!(
            compile(&units(&pattern), flags).unwrap_err().to_string(),
            message
        );
    }
}

#[test]
fn runaway_matches_end() {
    let abort = |pattern, input: &str, interrupt| {
        let regex = compile(&units(pattern), "").unwrap();
        let mut scratch = Scratch::default();
        while scratch.larger_stack_bytes().is_some() {
            scratch.grow_stack();
        }
        regex.search(input.as_bytes(), 0, false, &mut scratch, &|| interrupt)
    };
    assert_eq!(
        abort(r"(a*)*\1b", &("a".repeat(60) + "cb"), true),
        Err(Abort::Interrupted)
    );
    assert_eq!(
        abort(r"(?:ab)*c", &("ab".repeat(100_000) + "ac"), true),
        Err(Abort::Interrupted)
    );
    assert_eq!(
        abort(r"(?:){4000000000}", "", true),
        Err(Abort::Interrupted)
    );
    assert_eq!(
        abort(r"(?:a??){4000000000}", "", false),
        Err(Abort::StackExhausted)
    );
}
