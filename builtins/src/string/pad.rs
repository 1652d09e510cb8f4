//! The methods that repeat a string.

use tiderace_runtime::function::Args;
use tiderace_runtime::heap::Gc;
use tiderace_runtime::string::{Chars, JsString};
use tiderace_runtime::{JsResult, Value, Vm};

use super::this_string;

/// The first `length` code units of `filler` repeated for ever.
fn cycle(vm: &mut Vm, filler: Gc<JsString>, length: usize) -> JsResult<Gc<JsString>> {
    if length <= filler.len() {
        return Ok(filler.substring(vm, 0..length));
    }
    vm.check_string_length(length)?;
    let is_wide = matches!(filler.chars(vm), Chars::Wide(_));
    vm.check_allocation(length << u8::from(is_wide))?;
    let count = length.div_ceil(filler.len());
    Ok(match filler.chars(vm) {
        Chars::Latin1(units) => {
            JsString::from_chars(vm, Chars::Latin1(&units.repeat(count)[..length]))
        }
        Chars::Wide(units) => JsString::from_chars(vm, Chars::Wide(&units.repeat(count)[..length])),
    })
}

pub(super) fn repeat(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let string = this_string(vm, args)?;
    let count = args.get(0).to_integer_or_infinity(vm)?;
    if count < 0.0 || count.is_infinite() {
        return Err(vm.range_error(format!("Invalid count value: {:?}", Value::number(count))));
    }
    Ok(cycle(vm, string, string.len().saturating_mul(count as usize))?.into())
}

/// The receiver, and what it lacks of the length that is asked for.
fn string_and_padding(vm: &mut Vm, args: &Args<'_>) -> JsResult<(Gc<JsString>, Gc<JsString>)> {
    let string = this_string(vm, args)?;
    let missing = (args.get(0).to_length(vm)? as usize).saturating_sub(string.len());
    let filler = match missing == 0 || args.get(1).is_undefined() {
        true => JsString::from_unit(vm, b' '.into()),
        false => args.get(1).to_js_string(vm)?,
    };
    Ok((
        string,
        cycle(vm, filler, if filler.is_empty() { 0 } else { missing })?,
    ))
}

pub(super) fn pad_start(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let (string, padding) = string_and_padding(vm, args)?;
    Ok(padding.concat(vm, string)?.into())
}

pub(super) fn pad_end(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let (string, padding) = string_and_padding(vm, args)?;
    Ok(string.concat(vm, padding)?.into())
}
