//! Regular expressions as text: the source, the flags, and `RegExp.escape`.

use tiderace_regexp::Flags;
use tiderace_runtime::function::Args;
use tiderace_runtime::heap::Gc;
use tiderace_runtime::library::Intrinsic;
use tiderace_runtime::ops::is_whitespace;
use tiderace_runtime::string::{JsString, Name, StringBuilder};
use tiderace_runtime::{JsResult, Value, Vm};

use super::{RegExp, RegExpSlots, as_regexp, state, this_object};
use crate::string::append_value;

/// In the order in which the `flags` getter reads them.
pub(super) const FLAG_PROPERTIES: [(&str, Flags); 8] = [
    ("hasIndices", Flags::HAS_INDICES),
    ("global", Flags::GLOBAL),
    ("ignoreCase", Flags::IGNORE_CASE),
    ("multiline", Flags::MULTILINE),
    ("dotAll", Flags::DOT_ALL),
    ("unicode", Flags::UNICODE),
    ("unicodeSets", Flags::UNICODE_SETS),
    ("sticky", Flags::STICKY),
];

/// The receiver of a getter, or `None` if it is `RegExp.prototype`.
fn described(vm: &mut Vm, args: &Args<'_>) -> JsResult<Option<RegExp>> {
    if args.this == vm.intrinsic(Intrinsic::RegExpPrototype).into() {
        Ok(None)
    } else {
        as_regexp(vm, args.this).map(Some)
    }
}

pub(super) fn flag(vm: &mut Vm, args: &Args<'_>, flag: Flags) -> JsResult<Value> {
    Ok(described(vm, args)?.map_or(Value::UNDEFINED, |regexp| {
        regexp.regex().flags().has(flag).into()
    }))
}

pub(super) fn flags(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let object = this_object(vm, args)?;
    let flags = match state::pristine(vm, args.this) {
        Some(regexp) => regexp.regex().flags(),
        None => FLAG_PROPERTIES
            .into_iter()
            .try_fold(Flags::default(), |flags, (name, flag)| {
                JsResult::Ok(flags.with(flag, object.get(vm, name)?.is_truthy()))
            })?,
    };
    Ok(JsString::new(vm, &flags.to_string()).into())
}

pub(super) fn source(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let regexp = described(vm, args)?;
    escaped_source(vm, regexp).map(Value::from)
}

/// The literal that would make the RegExp `value`.
pub(crate) fn literal_text(vm: &mut Vm, value: Value) -> JsResult<String> {
    let regexp = as_regexp(vm, value)?;
    Ok(format!(
        "/{}/{}",
        escaped_source(vm, Some(regexp))?,
        regexp.regex().flags()
    ))
}

/// [EscapeRegExpPattern](https://tc39.es/ecma262/#sec-escaperegexppattern)
fn escaped_source(vm: &mut Vm, regexp: Option<RegExp>) -> JsResult<Gc<JsString>> {
    let Some(source) = regexp
        .map(|regexp| regexp.data().source)
        .filter(|source| !source.is_empty())
    else {
        return Ok(JsString::new(vm, "(?:)"));
    };
    let may_need_escape = |unit| matches!(unit, 0x0A | 0x0D | 0x2F | 0x2028 | 0x2029);
    if !source.chars(vm).iter().any(may_need_escape) {
        return Ok(source);
    }
    let mut text = StringBuilder::new();
    let (mut is_escaped, mut in_class) = (false, false);
    for unit in source.chars(vm).iter() {
        let character = char::from_u32(unit.into());
        let escape = match character {
            Some('\n') => Some("n"),
            Some('\r') => Some("r"),
            Some('\u{2028}') => Some("u2028"),
            Some('\u{2029}') => Some("u2029"),
            Some('/') if !in_class => Some("/"),
            Some(bracket @ ('[' | ']')) if !is_escaped => {
                in_class = bracket == '[';
                None
            }
            _ => None,
        };
        match escape {
            Some(escape) if is_escaped => text.push_str(escape),
            Some(escape) => text.push_str(&format!("\\{escape}")),
            None => text.push(unit),
        }
        is_escaped = !is_escaped && character == Some('\\');
    }
    text.finish(vm)
}

pub(super) fn to_string(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let object = this_object(vm, args)?;
    let mut text = StringBuilder::new();
    for part in [Name::source, Name::flags] {
        text.push_str("/");
        let value = object.get(vm, part)?;
        append_value(vm, &mut text, value)?;
    }
    Ok(text.finish(vm)?.into())
}

/// [RegExp.escape](https://tc39.es/ecma262/#sec-regexp.escape)
pub(super) fn escape(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let string = args
        .get(0)
        .as_string()
        .ok_or_else(|| vm.type_error(format!("{:?} is not a string", args.get(0))))?;
    let (mut text, mut index) = (StringBuilder::new(), 0);
    while let Some((code, next)) = string.chars(vm).code_point_at(index) {
        let needs_no_code = |character: char| {
            !(",-=<>#&!%:;@~'`\"".contains(character)
                || u16::try_from(code).is_ok_and(is_whitespace)
                || index == 0 && character.is_ascii_alphanumeric())
        };
        match char::from_u32(code) {
            Some(syntax) if "^$\\.*+?()[]{}|/".contains(syntax) => {
                text.push_str(&format!("\\{syntax}"))
            }
            Some('\t'..='\r') => {
                text.push_str(["\\t", "\\n", "\\v", "\\f", "\\r"][code as usize - 9])
            }
            Some(character) if needs_no_code(character) => text.push_code_point(code),
            _ if code <= 0xFF => text.push_str(&format!("\\x{code:02x}")),
            _ => text.push_str(&format!("\\u{code:04x}")),
        }
        text.check_limits(vm)?;
        index = next;
    }
    Ok(text.finish(vm)?.into())
}
