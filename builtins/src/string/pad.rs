//! The methods that repeat a string.

use tiderace_runtime::function::Args;
use tiderace_runtime::heap::Gc;
use tiderace_runtime::string::{Chars, JsString};
use tiderace_runtime::{JsResult, Value, Vm};

use super::this_string;

/// A padded string of up to this length is written out at once, and not as a rope.
const MAX_FLAT_LENGTH: usize = 128;

/// Fills `text` with `filler`, over and over.
#[inline]
fn fill_with(text: &mut [u8], filler: &[u8]) {
    if let &[unit] = filler {
        return text.fill(unit);
    }
    let mut filled = filler.len().min(text.len());
    text[..filled].copy_from_slice(&filler[..filled]);
    while filled < text.len() {
        let count = filled.min(text.len() - filled);
        text.copy_within(..count, filled);
        filled += count;
    }
}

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
        Chars::Latin1(units) => JsString::build_latin1(vm, length, |text| fill_with(text, units)),
        Chars::Wide(units) => JsString::from_chars(vm, Chars::Wide(&units.repeat(count)[..length])),
    })
}

#[inline(always)]
pub(crate) fn repeat(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let string = this_string(vm, args)?;
    let count = args.get(0).to_integer_or_infinity(vm)?;
    if count < 0.0 || count.is_infinite() {
        return Err(vm.range_error(format!("Invalid count value: {:?}", Value::number(count))));
    }
    Ok(cycle(vm, string, string.len().saturating_mul(count as usize))?.into())
}

/// [StringPad](https://tc39.es/ecma262/#sec-stringpad)
#[inline(always)]
fn pad(vm: &mut Vm, args: &Args<'_>, at_start: bool) -> JsResult<Value> {
    let string = this_string(vm, args)?;
    let length = args.get(0).to_length(vm)? as usize;
    if length <= string.len() {
        return Ok(string.into());
    }
    let filler = match args.get(1) {
        Value::UNDEFINED => JsString::from_unit(vm, b' '.into()),
        filler => filler.to_js_string(vm)?,
    };
    if filler.is_empty() {
        return Ok(string.into());
    }

    let missing = length - string.len();
    if length <= MAX_FLAT_LENGTH
        && let (Chars::Latin1(units), Chars::Latin1(filler)) = (string.chars(vm), filler.chars(vm))
    {
        let (string_start, padding_start) = if at_start {
            (missing, 0)
        } else {
            (0, units.len())
        };
        let padded = JsString::build_latin1(vm, length, |text| {
            fill_with(&mut text[padding_start..][..missing], filler);
            text[string_start..][..units.len()].copy_from_slice(units);
        });
        return Ok(padded.into());
    }
    let padding = cycle(vm, filler, missing)?;
    let (left, right) = if at_start {
        (padding, string)
    } else {
        (string, padding)
    };
    left.concat(vm, right).map(Value::from)
}

#[inline(always)]
pub(crate) fn pad_start(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    pad(vm, args, true)
}

#[inline(always)]
pub(crate) fn pad_end(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    pad(vm, args, false)
}
