//! [The URI functions](https://tc39.es/ecma262/#sec-uri-handling-functions), and `escape` and
//! `unescape` of Annex B.

use tiderace_runtime::function::Args;
use tiderace_runtime::library::Intrinsic;
use tiderace_runtime::string::{Chars, StringBuilder};
use tiderace_runtime::{JsResult, Throw, Value, Vm};

/// What separates the components of a URI.
const RESERVED: &[u8] = b";/?:@&=+$,#";

pub(super) fn encode_uri(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    encode(vm, args.get(0), RESERVED)
}

pub(super) fn encode_uri_component(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    encode(vm, args.get(0), b"")
}

pub(super) fn decode_uri(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    decode(vm, args.get(0), RESERVED)
}

pub(super) fn decode_uri_component(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    decode(vm, args.get(0), b"")
}

fn malformed(vm: &mut Vm) -> Throw {
    vm.throw_error(Intrinsic::UriErrorPrototype, "URI malformed")
}

fn push_hex(text: &mut StringBuilder, prefix: &str, code: u16, digits: u32) {
    text.push_str(prefix);
    (0..digits).rev().for_each(|digit| {
        text.push(b"0123456789ABCDEF"[usize::from(code >> (4 * digit) & 15)].into())
    });
}

/// The number that `prefix` and `digits` hexadecimal digits spell at `index`.
fn read_hex(chars: Chars<'_>, index: usize, prefix: &[u8], digits: usize) -> Option<u16> {
    let start = index + prefix.len();
    if start + digits > chars.len() || chars.slice(index..start) != Chars::Latin1(prefix) {
        return None;
    }
    let digit = |unit: u16| char::from_u32(unit.into())?.to_digit(16);
    chars
        .slice(start..start + digits)
        .iter()
        .try_fold(0, |code, unit| Some(code << 4 | digit(unit)? as u16))
}

fn encode(vm: &mut Vm, value: Value, also_unescaped: &[u8]) -> JsResult<Value> {
    let mut text = StringBuilder::new();
    for decoded in char::decode_utf16(value.to_js_string(vm)?.chars(vm).iter()) {
        for byte in decoded
            .map_err(|_| malformed(vm))?
            .encode_utf8(&mut [0; 4])
            .bytes()
        {
            if byte.is_ascii_alphanumeric()
                || b"-_.!~*'()".contains(&byte)
                || also_unescaped.contains(&byte)
            {
                text.push(byte.into());
            } else {
                push_hex(&mut text, "%", byte.into(), 2);
            }
        }
        text.check_limits(vm)?;
    }
    Ok(text.finish(vm)?.into())
}

/// The character whose UTF-8 bytes are escaped at `index`.
fn read_character(chars: Chars<'_>, index: usize) -> Option<char> {
    let byte = |number| read_hex(chars, index + 3 * number, b"%", 2).map(|byte| byte as u8);
    let mut buffer = [0; 4];
    let bytes = buffer.get_mut(..byte(0)?.leading_ones().max(1) as usize)?;
    for (number, slot) in bytes.iter_mut().enumerate() {
        *slot = byte(number)?;
    }
    str::from_utf8(bytes).ok()?.chars().next()
}

fn decode(vm: &mut Vm, value: Value, preserved: &[u8]) -> JsResult<Value> {
    let chars = value.to_js_string(vm)?.chars(vm);
    let (mut text, mut index) = (StringBuilder::new(), 0);
    while let Some(unit) = chars.get(index) {
        let escaped = (unit == u16::from(b'%'))
            .then(|| read_character(chars, index).ok_or_else(|| malformed(vm)));
        match escaped
            .transpose()?
            .filter(|&character| !preserved.iter().any(|&byte| char::from(byte) == character))
        {
            Some(character) => {
                text.push_code_point(character.into());
                index += 3 * character.len_utf8();
            }
            None => {
                text.push(unit);
                index += 1;
            }
        }
        vm.poll()?;
    }
    Ok(text.finish(vm)?.into())
}

pub(super) fn escape(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let mut text = StringBuilder::new();
    for unit in args.get(0).to_js_string(vm)?.chars(vm).iter() {
        match u8::try_from(unit) {
            Ok(byte) if byte.is_ascii_alphanumeric() || b"@*_+-./".contains(&byte) => {
                text.push(unit)
            }
            Ok(_) => push_hex(&mut text, "%", unit, 2),
            Err(_) => push_hex(&mut text, "%u", unit, 4),
        }
        text.check_limits(vm)?;
    }
    Ok(text.finish(vm)?.into())
}

pub(super) fn unescape(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let chars = args.get(0).to_js_string(vm)?.chars(vm);
    let (mut text, mut index) = (StringBuilder::new(), 0);
    while let Some(unit) = chars.get(index) {
        let escaped = |prefix: &[u8], digits| {
            Some((
                read_hex(chars, index, prefix, digits)?,
                prefix.len() + digits,
            ))
        };
        let (unit, length) = escaped(b"%u", 4)
            .or_else(|| escaped(b"%", 2))
            .unwrap_or((unit, 1));
        text.push(unit);
        index += length;
        vm.poll()?;
    }
    Ok(text.finish(vm)?.into())
}
