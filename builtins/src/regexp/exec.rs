//! One match: `exec`, `test`, and the array that describes a match.

use tiderace_regexp::{Captures, Flags, Regex};
use tiderace_runtime::function::Args;
use tiderace_runtime::heap::{Gc, Values};
use tiderace_runtime::library::Original;
use tiderace_runtime::object::{Array, Attributes, Object};
use tiderace_runtime::string::{JsString, Name};
use tiderace_runtime::{JsResult, Value, Vm};

use super::search::search;
use super::{RegExp, RegExpSlots, as_regexp, state, this_object};
use crate::string::substitution::Groups;

pub(super) fn exec(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let regexp = as_regexp(vm, args.this)?;
    let subject = args.get(0).to_js_string(vm)?;
    builtin_exec(vm, regexp, subject)
}

pub(super) fn test(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let object = this_object(vm, args)?;
    let subject = args.get(0).to_js_string(vm)?;
    Ok(Value::from(match state::pristine(vm, args.this) {
        Some(regexp) => advance(vm, regexp, subject)?,
        None => regexp_exec(vm, object, subject)?.is_some(),
    }))
}

/// [RegExpExec](https://tc39.es/ecma262/#sec-regexpexec)
pub(super) fn regexp_exec(
    vm: &mut Vm,
    object: Gc<Object>,
    subject: Gc<JsString>,
) -> JsResult<Option<Gc<Object>>> {
    let exec = object.get(vm, Name::exec)?;
    let result = if exec.is_callable() && Original::of(exec) != Some(Original::RegExpExec) {
        vm.call(exec, object.into(), &[subject.into()])?
    } else {
        let regexp = as_regexp(vm, object.into())?;
        builtin_exec(vm, regexp, subject)?
    };
    if !result.is_object() && !result.is_null() {
        return Err(vm.type_error(format!(
            "exec returned {result:?}, which is neither an object nor null"
        )));
    }
    Ok(result.as_object())
}

/// [RegExpBuiltinExec](https://tc39.es/ecma262/#sec-regexpbuiltinexec)
pub(super) fn builtin_exec(vm: &mut Vm, regexp: RegExp, subject: Gc<JsString>) -> JsResult<Value> {
    if !advance(vm, regexp, subject)? {
        return Ok(Value::NULL);
    }
    state::with_last_captures(vm, |vm, captures| {
        result_array(vm, &regexp.regex(), subject, captures)
    })
}

/// The part of RegExpBuiltinExec that matches, and that reads and moves `lastIndex`.
#[inline]
pub(super) fn advance(vm: &mut Vm, regexp: RegExp, subject: Gc<JsString>) -> JsResult<bool> {
    let last_index = match regexp.last_index().as_int() {
        Some(index) => index.max(0) as usize,
        None => regexp.last_index().to_length(vm)? as usize,
    };
    let regex = regexp.regex();
    let sticky = regex.flags().has(Flags::STICKY);
    let keeps_position = sticky || regex.flags().has(Flags::GLOBAL);
    let found = search(
        vm,
        &regex,
        subject,
        if keeps_position { last_index } else { 0 },
        sticky,
    )?;
    if keeps_position {
        regexp.set_last_index(
            vm,
            if found {
                state::last_captures(vm).whole().end
            } else {
                0
            },
        )?;
    }
    Ok(found)
}

fn result_array(
    vm: &mut Vm,
    regex: &Regex,
    subject: Gc<JsString>,
    captures: Captures<'_>,
) -> JsResult<Value> {
    let shape = state::result_shape(vm);
    let slots = Values::from_slice(
        vm,
        &[
            captures.whole().start.into(),
            subject.into(),
            Value::UNDEFINED,
        ],
    );
    let texts = Values::new(vm, captures.count());
    for group in 0..captures.count() {
        let text = Groups::Ranges(captures).value(vm, subject, group);
        texts.set(vm, group, text);
    }
    let result = Array::with_shape(vm, shape.id);
    let object = result.object();
    object.slots.init(object, slots);
    object.elements.init(object, texts);
    result.length.set(captures.count() as u32);
    let element = |array: Gc<Array>, group| {
        array
            .object()
            .dense_element(group as u32)
            .unwrap_or_default()
    };
    let groups = named_groups(vm, regex, captures, |_, group| element(result, group));
    object.store(vm, shape.location(2), groups);
    if regex.flags().has(Flags::HAS_INDICES) {
        let indices = Array::new(vm);
        for group in 0..captures.count() {
            let pair = captures
                .get(group)
                .map(|range| Array::from_values(vm, &[range.start.into(), range.end.into()]));
            indices.push(vm, pair.map_or(Value::UNDEFINED, Value::from));
        }
        let groups = named_groups(vm, regex, captures, |_, group| element(indices, group));
        indices
            .object()
            .add_property(vm, Name::groups, groups, Attributes::ALL);
        object.add_property(vm, Name::indices, indices.into(), Attributes::ALL);
    }
    Ok(result.into())
}

/// An object that maps each name to the value of the group that matched, or `undefined` if the
/// pattern has no names.
#[inline]
pub(super) fn named_groups(
    vm: &mut Vm,
    regex: &Regex,
    captures: Captures<'_>,
    value_of: impl Fn(&mut Vm, usize) -> Value,
) -> Value {
    if regex.names().is_empty() {
        return Value::UNDEFINED;
    }
    let object = Object::with_prototype(vm, None);
    for name in regex.names() {
        let matched = name
            .groups
            .iter()
            .map(|&group| group as usize)
            .find(|&group| captures.get(group).is_some());
        let value = matched.map_or(Value::UNDEFINED, |group| value_of(vm, group));
        object.add_property(vm, name.name.as_str(), value, Attributes::ALL);
    }
    object.into()
}
