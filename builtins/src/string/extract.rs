//! The methods that return a character or a part of a string.

use tiderace_runtime::function::Args;
use tiderace_runtime::ops::is_whitespace;
use tiderace_runtime::string::{Chars, JsString, Name};
use tiderace_runtime::{JsResult, Value, Vm};

use super::{clamped, this_string};

/// The receiver's code units, and the first argument as an integer.
#[inline(always)]
fn chars_and_position<'a>(vm: &mut Vm, args: &Args<'_>) -> JsResult<(Chars<'a>, isize)> {
    let string = this_string(vm, args)?;
    let position = match args.get(0).as_int() {
        Some(int) => int as isize,
        None => args.get(0).to_integer_or_infinity(vm)? as isize,
    };
    Ok((string.chars(vm), position))
}

#[inline(always)]
pub(crate) fn at(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let (chars, position) = chars_and_position(vm, args)?;
    let index = if position < 0 {
        position + chars.len() as isize
    } else {
        position
    };
    Ok(chars.get(index as usize).map_or(Value::UNDEFINED, |unit| {
        JsString::from_unit(vm, unit).into()
    }))
}

pub(super) fn char_at(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let (chars, position) = chars_and_position(vm, args)?;
    Ok(match chars.get(position as usize) {
        Some(unit) => JsString::from_unit(vm, unit).into(),
        None => vm.string(Name::empty).into(),
    })
}

pub(super) fn char_code_at(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let (chars, position) = chars_and_position(vm, args)?;
    Ok(chars
        .get(position as usize)
        .map_or(Value::NAN, |unit| Value::int(unit.into())))
}

pub(super) fn code_point(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let (chars, position) = chars_and_position(vm, args)?;
    Ok(chars
        .code_point_at(position as usize)
        .map_or(Value::UNDEFINED, |(code, _)| code.into()))
}

#[inline(always)]
pub(crate) fn slice(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let string = this_string(vm, args)?;
    let length = u64::from(string.length);
    let start = args.get(0).to_relative_index(vm, length, 0)? as usize;
    let end = args.get(1).to_relative_index(vm, length, length)? as usize;
    Ok(string.substring(vm, start..end.max(start)).into())
}

#[inline(always)]
pub(crate) fn substr(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let string = this_string(vm, args)?;
    let start = args.get(0).to_relative_index(vm, string.length.into(), 0)? as usize;
    let count = clamped(vm, args.get(1), string.len() - start, string.len() - start)?;
    Ok(string.substring(vm, start..start + count).into())
}

#[inline(always)]
pub(crate) fn substring(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let string = this_string(vm, args)?;
    let start = clamped(vm, args.get(0), string.len(), 0)?;
    let end = clamped(vm, args.get(1), string.len(), string.len())?;
    Ok(string.substring(vm, start.min(end)..start.max(end)).into())
}

#[inline(always)]
pub(crate) fn trim_both(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    trim(vm, args, true, true)
}

/// [TrimString](https://tc39.es/ecma262/#sec-trimstring)
#[inline(always)]
pub(super) fn trim(vm: &mut Vm, args: &Args<'_>, at_start: bool, at_end: bool) -> JsResult<Value> {
    let string = this_string(vm, args)?;
    let chars = string.chars(vm);
    let start = chars
        .iter()
        .take_while(|&unit| at_start && is_whitespace(unit))
        .count();
    let trailing = chars
        .slice(start..chars.len())
        .iter()
        .rev()
        .take_while(|&unit| at_end && is_whitespace(unit));
    let end = chars.len() - trailing.count();
    Ok(string.substring(vm, start..end).into())
}
