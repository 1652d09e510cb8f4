//! `Symbol.match` and `Symbol.search`, and the two ways of stepping through all the matches in a
//! string.

use tiderace_regexp::Flags;
use tiderace_runtime::function::Args;
use tiderace_runtime::heap::Gc;
use tiderace_runtime::object::{Array, Object};
use tiderace_runtime::string::{Chars, JsString, Name};
use tiderace_runtime::{JsResult, Value, Vm};

use super::exec::{advance, builtin_exec, regexp_exec};
use super::{RegExp, RegExpSlots, search, state, this_object};

/// What the protocol takes from a `flags` property, which may be any string.
#[derive(Clone, Copy)]
pub(super) struct Mode {
    pub global: bool,
    pub unicode: bool,
    pub sticky: bool,
}

impl Mode {
    pub fn read(vm: &mut Vm, object: Gc<Object>) -> JsResult<(Gc<JsString>, Mode)> {
        let flags = object.get(vm, Name::flags)?.to_js_string(vm)?;
        let chars = flags.chars(vm);
        let has = |letter: u8| chars.iter().any(|unit| unit == u16::from(letter));
        Ok((
            flags,
            Mode {
                global: has(b'g'),
                unicode: has(b'u') || has(b'v'),
                sticky: has(b'y'),
            },
        ))
    }
}

/// [AdvanceStringIndex](https://tc39.es/ecma262/#sec-advancestringindex)
pub(super) fn next_index(chars: Chars<'_>, index: usize, unicode: bool) -> usize {
    chars
        .code_point_at(index)
        .filter(|_| unicode)
        .map_or(index + 1, |(_, next)| next)
}

/// The next result and the text of its match. An empty match moves `lastIndex` on, so that it is
/// not found again.
pub(super) fn next_global_match(
    vm: &mut Vm,
    object: Gc<Object>,
    subject: Gc<JsString>,
    unicode: bool,
) -> JsResult<Option<(Gc<Object>, Gc<JsString>)>> {
    vm.poll()?;
    let Some(result) = regexp_exec(vm, object, subject)? else {
        return Ok(None);
    };
    let text = result.get(vm, 0u32)?.to_js_string(vm)?;
    if text.is_empty() {
        let index = object.get(vm, Name::lastIndex)?.to_length(vm)? as usize;
        let next = next_index(subject.chars(vm), index, unicode);
        object.set(vm, Name::lastIndex, next.into())?;
    }
    Ok(Some((result, text)))
}

/// Visits every match of a pristine RegExp, as the last match, if it is global, and otherwise the
/// next match.
#[inline]
pub(super) fn for_each_match(
    vm: &mut Vm,
    regexp: RegExp,
    subject: Gc<JsString>,
    mut visit: impl FnMut(&mut Vm) -> JsResult<()>,
) -> JsResult<()> {
    let regex = regexp.regex();
    let flags = regex.flags();
    let is_global = flags.has(Flags::GLOBAL);
    let sticky = flags.has(Flags::STICKY);
    let mut is_found = if is_global {
        regexp.set_last_index(vm, 0)?;
        search::search(vm, &regex, subject, 0, sticky)?
    } else {
        advance(vm, regexp, subject)?
    };
    while is_found {
        let whole = state::last_captures(vm).whole();
        visit(vm)?;
        let position = if whole.is_empty() {
            next_index(subject.chars(vm), whole.end, flags.is_unicode())
        } else {
            whole.end
        };
        is_found = is_global && search::search(vm, &regex, subject, position, sticky)?;
    }
    Ok(())
}

pub(super) fn match_(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let object = this_object(vm, args)?;
    let subject = args.get(0).to_js_string(vm)?;
    let mut matches: Option<Gc<Array>> = None;
    let mut add = |vm: &mut Vm, text: Gc<JsString>| {
        matches
            .get_or_insert_with(|| Array::new(vm))
            .push(vm, text.into())
    };
    if let Some(regexp) = state::pristine(vm, args.this) {
        let regex = regexp.regex();
        if !regex.flags().has(Flags::GLOBAL) {
            return builtin_exec(vm, regexp, subject);
        }
        for_each_match(vm, regexp, subject, |vm| {
            let text = subject.substring(vm, state::last_captures(vm).whole());
            add(vm, text);
            Ok(())
        })?;
    } else {
        let (_, mode) = Mode::read(vm, object)?;
        if !mode.global {
            return Ok(regexp_exec(vm, object, subject)?.map_or(Value::NULL, Value::from));
        }
        object.set(vm, Name::lastIndex, Value::int(0))?;
        while let Some((_, text)) = next_global_match(vm, object, subject, mode.unicode)? {
            add(vm, text);
        }
    }
    Ok(matches.map_or(Value::NULL, Value::from))
}

pub(super) fn search(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let object = this_object(vm, args)?;
    let subject = args.get(0).to_js_string(vm)?;
    if let Some(regexp) = state::pristine(vm, args.this) {
        let regex = regexp.regex();
        let found = search::search(vm, &regex, subject, 0, regex.flags().has(Flags::STICKY))?;
        return Ok(if found {
            state::last_captures(vm).whole().start.into()
        } else {
            Value::int(-1)
        });
    }
    let previous = object.get(vm, Name::lastIndex)?;
    if previous != Value::int(0) {
        object.set(vm, Name::lastIndex, Value::int(0))?;
    }
    let result = regexp_exec(vm, object, subject)?;
    if !object.get(vm, Name::lastIndex)?.same_value(vm, previous) {
        object.set(vm, Name::lastIndex, previous)?;
    }
    result.map_or(Ok(Value::int(-1)), |result| result.get(vm, Name::index))
}
