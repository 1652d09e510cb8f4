//! `localeCompare` without locale data: a dictionary order in which accents, and then case, only break ties.
//!
//! Only canonically equivalent strings are equal.

use icu_normalizer::DecomposingNormalizer;
use icu_properties::CodePointMapData;
use icu_properties::props::GeneralCategory;

use super::this_string;
use crate::function::Args;
use crate::string::Chars;
use crate::{JsResult, Value, Vm};

/// These come before all other characters, in the order of Unicode's root collation.
const SYMBOLS: &str = "\t\n\x0B\x0C\r _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$";

fn decomposed(chars: Chars<'_>) -> impl Iterator<Item = char> {
    let characters = char::decode_utf16(chars.iter()).map(|decoded| decoded.unwrap_or(char::REPLACEMENT_CHARACTER));
    DecomposingNormalizer::new_nfd().normalize_iter(characters)
}

fn is_accent(character: char) -> bool {
    CodePointMapData::<GeneralCategory>::new().get(character) == GeneralCategory::NonspacingMark
}

fn base_letters(chars: Chars<'_>) -> impl Iterator<Item = usize> {
    let letters = decomposed(chars).filter(|&character| !is_accent(character)).flat_map(char::to_lowercase);
    letters.map(|letter| SYMBOLS.find(letter).unwrap_or(SYMBOLS.len() + letter as usize))
}

pub(super) fn locale_compare(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let a = this_string(vm, args)?.chars(vm);
    let b = args.get(0).to_js_string(vm)?.chars(vm);
    let accents = |chars| decomposed(chars).map(|character| is_accent(character).then_some(character));
    let cases = |chars| decomposed(chars).map(char::is_uppercase);
    let lone_surrogates = |chars: Chars<'static>| {
        char::decode_utf16(chars.iter()).filter_map(|each| Some(each.err()?.unpaired_surrogate()))
    };
    let order = (base_letters(a).cmp(base_letters(b)))
        .then_with(|| accents(a).cmp(accents(b)))
        .then_with(|| cases(a).cmp(cases(b)))
        .then_with(|| decomposed(a).cmp(decomposed(b)))
        .then_with(|| lone_surrogates(a).cmp(lone_surrogates(b)));
    Ok(Value::int(order as i32))
}
