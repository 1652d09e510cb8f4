//! The methods that know Unicode: case mapping, normalization and well-formedness.

use std::borrow::Cow;

use icu_casemap::CaseMapper;
use icu_locale_core::LanguageIdentifier;
use icu_normalizer::{ComposingNormalizer, DecomposingNormalizer};
use smallvec::SmallVec;

use super::{check_growth, this_string};
use crate::function::Args;
use crate::heap::Gc;
use crate::string::{Chars, JsString, StringBuilder};
use crate::{JsResult, Value, Vm};

/// Applies `map` to each well-formed stretch of the string. Lone surrogates stay as they are.
fn map_text(vm: &mut Vm, string: Gc<JsString>, map: impl Fn(&str) -> Cow<'_, str>) -> JsResult<Value> {
    let (mut result, mut stretch) = (StringBuilder::new(), String::new());
    for decoded in char::decode_utf16(string.chars(vm).iter()) {
        match decoded {
            Ok(character) => stretch.push(character),
            Err(error) => {
                result.push_str(&map(&std::mem::take(&mut stretch)));
                result.push(error.unpaired_surrogate());
            }
        }
        vm.poll()?;
    }
    result.push_str(&map(&stretch));
    check_growth(vm, result.chars().len())?;
    Ok(result.finish(vm)?.into())
}

fn change_case(
    vm: &mut Vm,
    args: &Args<'_>,
    ascii: impl Fn(&u8) -> u8,
    full: impl Fn(&str) -> Cow<'_, str>,
) -> JsResult<Value> {
    let string = this_string(vm, args)?;
    match string.chars(vm) {
        Chars::Latin1(bytes) if bytes.is_ascii() => {
            let changed: SmallVec<[u8; 64]> = bytes.iter().map(ascii).collect();
            Ok(if *changed == *bytes { string } else { JsString::from_chars(vm, Chars::Latin1(&changed)) }.into())
        }
        _ => map_text(vm, string, full),
    }
}

static ROOT_LOCALE: LanguageIdentifier = LanguageIdentifier::UNKNOWN;

pub(super) fn to_lower_case(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    change_case(vm, args, u8::to_ascii_lowercase, |text| CaseMapper::new().lowercase_to_string(text, &ROOT_LOCALE))
}

pub(super) fn to_upper_case(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    change_case(vm, args, u8::to_ascii_uppercase, |text| CaseMapper::new().uppercase_to_string(text, &ROOT_LOCALE))
}

pub(super) fn normalize(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let string = this_string(vm, args)?;
    let form = if args.get(0).is_undefined() { "NFC".to_owned() } else { args.get(0).to_js_string(vm)?.to_string() };
    match form.as_str() {
        "NFC" => map_text(vm, string, |text| ComposingNormalizer::new_nfc().normalize(text)),
        "NFD" => map_text(vm, string, |text| DecomposingNormalizer::new_nfd().normalize(text)),
        "NFKC" => map_text(vm, string, |text| ComposingNormalizer::new_nfkc().normalize(text)),
        "NFKD" => map_text(vm, string, |text| DecomposingNormalizer::new_nfkd().normalize(text)),
        _ => Err(vm.range_error("The normalization form must be NFC, NFD, NFKC or NFKD")),
    }
}

fn has_lone_surrogate(chars: Chars<'_>) -> bool {
    matches!(chars, Chars::Wide(_)) && char::decode_utf16(chars.iter()).any(|decoded| decoded.is_err())
}

pub(super) fn is_well_formed(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    Ok((!has_lone_surrogate(this_string(vm, args)?.chars(vm))).into())
}

pub(super) fn to_well_formed(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let string = this_string(vm, args)?;
    Ok(if has_lone_surrogate(string.chars(vm)) { JsString::new(vm, &string.to_string()) } else { string }.into())
}
