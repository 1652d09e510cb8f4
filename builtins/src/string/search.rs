//! The methods that look for one string in another.

use tiderace_runtime::function::Args;
use tiderace_runtime::string::Chars;
use tiderace_runtime::{JsResult, Value, Vm};

use super::{clamped, this_string};
use crate::regexp::is_regexp;
use crate::string::find::{find, find_last};

/// The receiver and the first argument as strings.
#[inline(always)]
fn operands<'a>(
    vm: &mut Vm,
    args: &Args<'_>,
    refuse_regexp: bool,
) -> JsResult<(Chars<'a>, Chars<'a>)> {
    let text = this_string(vm, args)?;
    if refuse_regexp && args.get(0).is_object() && is_regexp(vm, args.get(0))? {
        return Err(vm.type_error("The string to look for must not be a regular expression"));
    }
    let needle = args.get(0).to_js_string(vm)?;
    Ok((text.chars(vm), needle.chars(vm)))
}

#[inline]
fn index_or_minus_one(index: Option<usize>) -> Value {
    index.map_or(Value::int(-1), Value::from)
}

#[inline(always)]
pub(crate) fn index_of(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let (text, needle) = operands(vm, args, false)?;
    Ok(index_or_minus_one(find(
        text,
        needle,
        clamped(vm, args.get(1), text.len(), 0)?,
    )))
}

#[inline(always)]
pub(crate) fn last_index_of(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let (text, needle) = operands(vm, args, false)?;
    let position = args.get(1).to_number(vm)?;
    let latest = if position.is_nan() {
        text.len()
    } else {
        (position as usize).min(text.len())
    };
    Ok(index_or_minus_one(find_last(
        text.slice(0..text.len().min(latest + needle.len())),
        needle,
    )))
}

#[inline(always)]
pub(crate) fn includes(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let (text, needle) = operands(vm, args, true)?;
    Ok(find(text, needle, clamped(vm, args.get(1), text.len(), 0)?)
        .is_some()
        .into())
}

#[inline(always)]
pub(crate) fn starts_with(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let (text, needle) = operands(vm, args, true)?;
    let start = clamped(vm, args.get(1), text.len(), 0)?;
    Ok((text.slice(start..text.len().min(start + needle.len())) == needle).into())
}

#[inline(always)]
pub(crate) fn ends_with(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let (text, needle) = operands(vm, args, true)?;
    let end = clamped(vm, args.get(1), text.len(), text.len())?;
    Ok((text.slice(end.saturating_sub(needle.len())..end) == needle).into())
}
