//! [`Symbol.split`](https://tc39.es/ecma262/#sec-regexp.prototype-%symbol.split%)

use tiderace_runtime::function::Args;
use tiderace_runtime::heap::Gc;
use tiderace_runtime::library::Intrinsic;
use tiderace_runtime::object::{Array, Object};
use tiderace_runtime::string::{JsString, Name};
use tiderace_runtime::{JsResult, Value, Vm};

use super::exec::regexp_exec;
use super::matching::{Mode, next_index};
use super::pattern::Pattern;
use super::search::search;
use super::{RegExpSlots, state, this_object};
use crate::string::substitution::Groups;

/// The most pieces that `split` is asked for.
pub(crate) fn limit(vm: &mut Vm, value: Value) -> JsResult<u32> {
    if value.is_undefined() {
        Ok(u32::MAX)
    } else {
        value.to_uint32(vm)
    }
}

pub(super) fn split(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let object = this_object(vm, args)?;
    let subject = args.get(0).to_js_string(vm)?;
    let is_original = state::pristine(vm, args.this).is_some() && state::has_original_species(vm);
    let constructor = if is_original {
        vm.intrinsic(Intrinsic::RegExp).into()
    } else {
        object.species_constructor(vm, Intrinsic::RegExp)?
    };
    let is_unobservable =
        constructor == vm.intrinsic(Intrinsic::RegExp).into() && !args.get(1).is_object();
    if let Some(regexp) = state::pristine(vm, args.this).filter(|_| is_unobservable) {
        return Pieces::cut(vm, subject, args.get(1), |vm, pieces| {
            by_matcher(vm, pieces, &regexp.regex())
        });
    }
    let (mut flags, mode) = Mode::read(vm, object)?;
    if !mode.sticky {
        let sticky = JsString::from_unit(vm, b'y'.into());
        flags = flags.concat(vm, sticky)?;
    }
    let splitter = vm.construct(constructor, &[args.this, flags.into()], constructor)?;
    Pieces::cut(vm, subject, args.get(1), |vm, pieces| {
        by_protocol(vm, pieces, splitter, mode.unicode)
    })
}

struct Pieces {
    subject: Gc<JsString>,
    array: Gc<Array>,
    limit: u32,
    /// Where the next piece starts.
    start: usize,
}

impl Pieces {
    /// `separate` adds all pieces but the last, and says whether that is wanted.
    fn cut(
        vm: &mut Vm,
        subject: Gc<JsString>,
        limit_value: Value,
        separate: impl FnOnce(&mut Vm, &mut Pieces) -> JsResult<bool>,
    ) -> JsResult<Value> {
        let mut pieces = Pieces {
            subject,
            limit: limit(vm, limit_value)?,
            array: Array::new(vm),
            start: 0,
        };
        if pieces.limit > 0 && separate(vm, &mut pieces)? {
            pieces.add_up_to(vm, subject.len());
        }
        Ok(pieces.array.into())
    }

    /// Returns whether there is room for more.
    fn add(&self, vm: &mut Vm, value: Value) -> bool {
        self.array.push(vm, value);
        self.array.length.get() < self.limit
    }

    fn add_up_to(&self, vm: &mut Vm, end: usize) -> bool {
        let piece = self.subject.substring(vm, self.start.min(end)..end);
        self.add(vm, piece.into())
    }
}

fn by_matcher(vm: &mut Vm, pieces: &mut Pieces, regex: &Pattern) -> JsResult<bool> {
    let subject = pieces.subject;
    if subject.is_empty() {
        return Ok(!search(vm, regex, subject, 0, true)?);
    }
    let mut position = 0;
    while position < subject.len() && search(vm, regex, subject, position, false)? {
        let separator = state::last_captures(vm).whole();
        if separator.end == pieces.start || separator.start == subject.len() {
            position = next_index(
                subject.chars(vm),
                separator.start,
                regex.flags().is_unicode(),
            );
        } else {
            let has_room = pieces.add_up_to(vm, separator.start)
                && state::with_last_captures(vm, |vm, captures| {
                    (1..captures.count()).all(|group| {
                        let text = Groups::Ranges(captures).value(vm, subject, group);
                        pieces.add(vm, text)
                    })
                });
            if !has_room {
                return Ok(false);
            }
            (pieces.start, position) = (separator.end, separator.end);
        }
    }
    Ok(true)
}

fn by_protocol(
    vm: &mut Vm,
    pieces: &mut Pieces,
    splitter: Gc<Object>,
    unicode: bool,
) -> JsResult<bool> {
    let subject = pieces.subject;
    if subject.is_empty() {
        return Ok(regexp_exec(vm, splitter, subject)?.is_none());
    }
    let mut position = 0;
    while position < subject.len() {
        vm.poll()?;
        splitter.set(vm, Name::lastIndex, position.into())?;
        if let Some(result) = regexp_exec(vm, splitter, subject)?
            && let end =
                (splitter.get(vm, Name::lastIndex)?.to_length(vm)? as usize).min(subject.len())
            && end != pieces.start
        {
            if !pieces.add_up_to(vm, position) {
                return Ok(false);
            }
            for group in 1..result.length_of_array_like(vm)? {
                vm.poll()?;
                let value = result.get(vm, group)?;
                if !pieces.add(vm, value) {
                    return Ok(false);
                }
            }
            (pieces.start, position) = (end, end);
        } else {
            position = next_index(subject.chars(vm), position, unicode);
        }
    }
    Ok(true)
}
