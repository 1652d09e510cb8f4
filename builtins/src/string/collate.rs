//! `localeCompare` without locale data: a dictionary order in which accents, and then case, only
//! break ties.
//!
//! Only canonically equivalent strings are equal.

use std::char::DecodeUtf16Error;
use std::cmp::Ordering;

use icu_normalizer::DecomposingNormalizer;
use icu_properties::CodePointMapData;
use icu_properties::props::GeneralCategory;
use tiderace_runtime::function::Args;
use tiderace_runtime::string::Chars;
use tiderace_runtime::{JsResult, Value, Vm};

use super::this_string;
use super::unicode::check_combining_marks;

/// These come before all other characters, in the order of Unicode's root collation.
const SYMBOLS: &str = "\t\n\x0B\x0C\r _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$";

/// It ends early if the program is to be stopped.
fn decoded(vm: &Vm, chars: Chars<'_>) -> impl Iterator<Item = Result<char, DecodeUtf16Error>> {
    char::decode_utf16(chars.iter().take_while(|_| !vm.interrupt.is_requested()))
}

fn decomposed(vm: &Vm, chars: Chars<'_>) -> impl Iterator<Item = char> {
    let characters = decoded(vm, chars).map(|each| each.unwrap_or(char::REPLACEMENT_CHARACTER));
    DecomposingNormalizer::new_nfd().normalize_iter(characters)
}

fn is_accent(character: char) -> bool {
    CodePointMapData::<GeneralCategory>::new().get(character) == GeneralCategory::NonspacingMark
}

fn base_letters(vm: &Vm, chars: Chars<'_>) -> impl Iterator<Item = usize> {
    let letters = decomposed(vm, chars)
        .filter(|&character| !is_accent(character))
        .flat_map(char::to_lowercase);
    letters.map(rank)
}

fn rank(letter: char) -> usize {
    let symbol = if letter.is_ascii_alphanumeric() {
        None
    } else {
        SYMBOLS.find(letter)
    };
    symbol.unwrap_or(SYMBOLS.len() + letter as usize)
}

/// Most strings differ in a letter before either has anything to decompose.
fn order_by_ascii_prefix(a: Chars<'_>, b: Chars<'_>) -> Option<Ordering> {
    let ascii = |unit: u16| (unit < 0x80).then(|| char::from(unit as u8).to_ascii_lowercase());
    let mut pairs = a
        .iter()
        .zip(b.iter())
        .map_while(|(a, b)| ascii(a).zip(ascii(b)));
    pairs
        .find(|(a, b)| a != b)
        .map(|(a, b)| rank(a).cmp(&rank(b)))
}

pub(super) fn locale_compare(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let a = this_string(vm, args)?.chars(vm);
    let b = args.get(0).to_js_string(vm)?.chars(vm);
    if let Some(order) = order_by_ascii_prefix(a, b) {
        return Ok(Value::int(order as i32));
    }
    check_combining_marks(vm, a)?;
    check_combining_marks(vm, b)?;
    let accents =
        |chars| decomposed(vm, chars).map(|character| is_accent(character).then_some(character));
    let cases = |chars| decomposed(vm, chars).map(char::is_uppercase);
    let lone_surrogates = |chars: Chars<'static>| {
        decoded(vm, chars).filter_map(|each| Some(each.err()?.unpaired_surrogate()))
    };
    let order = (base_letters(vm, a).cmp(base_letters(vm, b)))
        .then_with(|| accents(a).cmp(accents(b)))
        .then_with(|| cases(a).cmp(cases(b)))
        .then_with(|| decomposed(vm, a).cmp(decomposed(vm, b)))
        .then_with(|| lone_surrogates(a).cmp(lone_surrogates(b)));
    vm.poll().map(|()| Value::int(order as i32))
}
