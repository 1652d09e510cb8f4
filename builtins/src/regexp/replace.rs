//! [`Symbol.replace`](https://tc39.es/ecma262/#sec-regexp.prototype-%symbol.replace%)

use smallvec::SmallVec;
use tiderace_regexp::{Captures, Regex};
use tiderace_runtime::function::Args;
use tiderace_runtime::heap::{Charge, Gc, List};
use tiderace_runtime::object::Object;
use tiderace_runtime::string::{JsString, Name};
use tiderace_runtime::{JsResult, Value, Vm};

use super::exec::{named_groups, regexp_exec};
use super::matching::{Mode, for_each_match, next_global_match};
use super::{RegExp, RegExpSlots, state, this_object};
use crate::string::substitution::{Found, Groups, Replacer};

pub(super) fn replace(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let object = this_object(vm, args)?;
    let subject = args.get(0).to_js_string(vm)?;
    let mut replacer = Replacer::new(vm, subject, args.get(1))?;
    if let Some(regexp) = state::pristine(vm, args.this) {
        if replacer.calls_function() {
            replace_by_function(vm, &mut replacer, regexp, subject)?;
        } else {
            let regex = regexp.regex();
            for_each_match(vm, regexp, subject, |vm| {
                state::with_last_captures(vm, |vm, captures| {
                    replace_captures(vm, &mut replacer, &regex, subject, captures)
                })
            })?;
        }
    } else {
        for &result in collect_results(vm, object, subject)?.iter() {
            replace_result(vm, &mut replacer, result, subject.len())?;
            vm.poll()?;
        }
    }
    replacer.finish(vm)
}

/// Every match is found before the first call, as the function can tell from the legacy statics.
fn replace_by_function(
    vm: &mut Vm,
    replacer: &mut Replacer,
    regexp: RegExp,
    subject: Gc<JsString>,
) -> JsResult<()> {
    let regex = regexp.regex();
    let mut offsets = SmallVec::<[u32; 64]>::new();
    let mut charge = Charge::default();
    for_each_match(vm, regexp, subject, |vm| {
        for &offset in state::last_captures(vm).0 {
            offsets.push(offset);
        }
        charge.raise_to(vm, size_of_val(&offsets[..]))
    })?;
    for captures in offsets.chunks(2 * regex.group_count()).map(Captures) {
        replace_captures(vm, replacer, &regex, subject, captures)?;
        vm.poll()?;
    }
    Ok(())
}

/// It runs JavaScript only if the replacer calls a function.
#[inline(always)]
fn replace_captures(
    vm: &mut Vm,
    replacer: &mut Replacer,
    regex: &Regex,
    subject: Gc<JsString>,
    captures: Captures<'_>,
) -> JsResult<()> {
    let groups = Groups::Ranges(captures);
    let named = named_groups(vm, regex, captures, |vm, group| {
        groups.value(vm, subject, group)
    });
    let found = Found {
        range: captures.whole(),
        groups,
        named,
    };
    replacer.replace(vm, &found)
}

fn collect_results(
    vm: &mut Vm,
    object: Gc<Object>,
    subject: Gc<JsString>,
) -> JsResult<List<Gc<Object>>> {
    let (_, mode) = Mode::read(vm, object)?;
    let mut results = List::new();
    if mode.global {
        object.set(vm, Name::lastIndex, Value::int(0))?;
        while let Some((result, _)) = next_global_match(vm, object, subject, mode.unicode)? {
            results.push(vm, result);
        }
    } else if let Some(result) = regexp_exec(vm, object, subject)? {
        results.push(vm, result);
    }
    Ok(results)
}

fn replace_result(
    vm: &mut Vm,
    replacer: &mut Replacer,
    result: Gc<Object>,
    subject_length: usize,
) -> JsResult<()> {
    let count = result.length_of_array_like(vm)?;
    let text = result.get(vm, 0u32)?.to_js_string(vm)?;
    let start =
        (result.get(vm, Name::index)?.to_integer_or_infinity(vm)? as usize).min(subject_length);
    let mut groups = List::new();
    groups.push(vm, text.into());
    for group in 1..count {
        let value = result.get(vm, group)?;
        let value = if value.is_undefined() {
            value
        } else {
            value.to_js_string(vm)?.into()
        };
        groups.push(vm, value);
        vm.poll()?;
    }
    let named = result.get(vm, Name::groups)?;
    replacer.replace(
        vm,
        &Found {
            range: start..start + text.len(),
            groups: Groups::Values(&groups),
            named,
        },
    )
}
