//! Primitives and keys, spelt as in source text.

use tiderace_runtime::object::PropertyKey;
use tiderace_runtime::string::{Chars, JsString};
use tiderace_runtime::value::Unpacked;
use tiderace_runtime::{Value, Vm};

/// A string too long for what is left of the line is broken after each of its newlines.
pub(super) fn show(vm: &mut Vm, value: Value, indent: usize, line_width: usize) -> String {
    let chars = match value.unpack() {
        Unpacked::String(string) => string.chars(vm),
        Unpacked::BigInt(bigint) => return format!("{}n", bigint.integer()),
        _ if value.is_hole() => return "<uninitialized>".to_owned(),
        _ => return format!("{value:?}"),
    };
    let shown = Vec::from_iter(chars.iter().take(JsString::MAX_SHOWN));
    let is_broken = shown.len() > 16 && shown.len() + indent + 4 > line_width;
    let lines = shown
        .split_inclusive(|&unit| is_broken && unit == u16::from(b'\n'))
        .map(Chars::Wide)
        .map(quote);
    let text = Vec::from_iter(lines).join(&format!(" +\n{}", " ".repeat(indent + 2)));
    match chars.len() - shown.len() {
        0 if text.is_empty() => "''".to_owned(),
        0 => text,
        left_out => format!("{text}... {}", counted(left_out as u64, "more character")),
    }
}

pub(super) fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub(super) fn key(vm: &mut Vm, key: PropertyKey) -> String {
    let text = key.to_string();
    let is_word = text.starts_with(|first: char| !first.is_ascii_digit())
        && text
            .chars()
            .all(|character| character.is_ascii_alphanumeric() || character == '_');
    match key.to_value(vm).as_string() {
        Some(_) if text == "__proto__" => "['__proto__']".to_owned(),
        Some(name) if name.len() > JsString::MAX_SHOWN => show(vm, name.into(), 0, usize::MAX),
        Some(name) if !is_word => quote(name.chars(vm)),
        _ => text,
    }
}

/// Uses the first kind of quote that needs no escape.
fn quote(chars: Chars<'_>) -> String {
    let is_absent = |mark: &char| chars.iter().all(|unit| unit != *mark as u16);
    let mark = ['\'', '"', '`'].into_iter().find(is_absent).unwrap_or('\'');
    let mut text = String::from(mark);
    for decoded in char::decode_utf16(chars.iter()) {
        match decoded {
            Ok(escaped) if escaped == mark || escaped == '\\' => text.extend(['\\', escaped]),
            Ok('\u{8}') => text += "\\b",
            Ok('\u{c}') => text += "\\f",
            Ok(control @ ('\t' | '\n' | '\r')) => text.extend(control.escape_default()),
            Ok(control) if control.is_control() => {
                text += &format!("\\x{:02X}", u32::from(control))
            }
            Ok(character) => text.push(character),
            Err(lone) => text += &format!("\\u{:04x}", lone.unpaired_surrogate()),
        }
    }
    text.push(mark);
    text
}
