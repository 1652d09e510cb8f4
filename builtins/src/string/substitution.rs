//! Builds the result of `replace`, for string patterns and regular expressions alike.

use std::ops::Range;

use tiderace_regexp::Captures;
use tiderace_runtime::heap::{Gc, List};
use tiderace_runtime::string::{Chars, JsString, StringBuilder};
use tiderace_runtime::{JsResult, Value, Vm};

use super::append_value;
use crate::string::find::find;

const DOLLAR: Chars<'static> = Chars::Latin1(b"$");

/// One match to replace.
pub(crate) struct Found<'a> {
    /// Where it claims to be in the subject.
    pub range: Range<usize>,
    pub groups: Groups<'a>,
    /// The `groups` object, or `undefined`.
    pub named: Value,
}

/// The groups of a match, starting with the whole of it.
#[derive(Clone, Copy)]
pub(crate) enum Groups<'a> {
    Ranges(Captures<'a>),
    /// Each is a string or `undefined`.
    Values(&'a [Value]),
}

impl Groups<'_> {
    fn count(self) -> usize {
        match self {
            Groups::Ranges(captures) => captures.count(),
            Groups::Values(values) => values.len(),
        }
    }

    #[inline]
    pub fn value(self, vm: &mut Vm, subject: Gc<JsString>, group: usize) -> Value {
        match self {
            Groups::Ranges(captures) => captures.get(group).map_or(Value::UNDEFINED, |range| {
                subject.substring(vm, range).into()
            }),
            Groups::Values(values) => values[group],
        }
    }

    fn chars<'c>(self, vm: &mut Vm, subject: Chars<'c>, group: usize) -> Chars<'c> {
        let chars = match self {
            Groups::Ranges(captures) => captures.get(group).map(|range| subject.slice(range)),
            Groups::Values(values) => values[group].as_string().map(|string| string.chars(vm)),
        };
        chars.unwrap_or(Chars::Latin1(&[]))
    }
}

enum Replacement {
    Function(Value),
    Template(Gc<JsString>),
    /// A template without a `$`.
    Literal(Gc<JsString>),
}

pub(crate) struct Replacer {
    subject: Gc<JsString>,
    replacement: Replacement,
    result: StringBuilder,
    /// How much of the subject has been copied or replaced, once anything has.
    consumed: Option<usize>,
    arguments: List,
}

impl Replacer {
    /// Converts `replacement` to a string unless it is callable.
    pub fn new(vm: &mut Vm, subject: Gc<JsString>, replacement: Value) -> JsResult<Replacer> {
        let replacement = if replacement.is_callable() {
            Replacement::Function(replacement)
        } else {
            let text = replacement.to_js_string(vm)?;
            if find(text.chars(vm), DOLLAR, 0).is_some() {
                Replacement::Template(text)
            } else {
                Replacement::Literal(text)
            }
        };
        Ok(Replacer {
            subject,
            replacement,
            result: StringBuilder::new(),
            consumed: None,
            arguments: List::new(),
        })
    }

    /// A match that starts before the end of an earlier one has its side effects, but changes
    /// nothing.
    pub fn replace(&mut self, vm: &mut Vm, found: &Found<'_>) -> JsResult<()> {
        let consumed = self.consumed.unwrap_or(0);
        if found.range.start < consumed {
            let kept = std::mem::take(&mut self.result);
            self.append_replacement(vm, found)?;
            self.result = kept;
            return Ok(());
        }
        if self.consumed.is_none() {
            self.result = StringBuilder::with_capacity(self.subject.len() + 32);
        }
        let between = self.subject.chars(vm).slice(consumed..found.range.start);
        self.result.append(vm, between)?;
        self.consumed = Some(found.range.end);
        self.append_replacement(vm, found)
    }

    pub fn finish(mut self, vm: &mut Vm) -> JsResult<Value> {
        let Some(consumed) = self.consumed else {
            return Ok(self.subject.into());
        };
        let subject = self.subject.chars(vm);
        self.result.append(
            vm,
            subject.slice(consumed.min(subject.len())..subject.len()),
        )?;
        Ok(self.result.finish(vm)?.into())
    }

    fn append_replacement(&mut self, vm: &mut Vm, found: &Found<'_>) -> JsResult<()> {
        let value = match self.replacement {
            Replacement::Literal(text) if !found.named.is_null() => text.into(),
            Replacement::Literal(template) | Replacement::Template(template) => {
                return self.substitute(vm, template, found);
            }
            Replacement::Function(function) => {
                self.arguments.truncate(0);
                for group in 0..found.groups.count() {
                    let text = found.groups.value(vm, self.subject, group);
                    self.arguments.push(vm, text);
                }
                self.arguments
                    .extend_from_slice(vm, &[found.range.start.into(), self.subject.into()]);
                if !found.named.is_undefined() {
                    self.arguments.push(vm, found.named);
                }
                vm.call(function, Value::UNDEFINED, &self.arguments)?
            }
        };
        append_value(vm, &mut self.result, value)
    }

    /// [GetSubstitution](https://tc39.es/ecma262/#sec-getsubstitution)
    fn substitute(
        &mut self,
        vm: &mut Vm,
        template: Gc<JsString>,
        found: &Found<'_>,
    ) -> JsResult<()> {
        let (template, subject) = (template.chars(vm), self.subject.chars(vm));
        let named = if found.named.is_undefined() {
            None
        } else {
            Some(found.named.to_object(vm)?)
        };
        let last_bracket =
            named.and_then(|_| template.iter().rposition(|unit| unit == u16::from(b'>')));
        let byte_at = |index| template.get(index).and_then(|unit| u8::try_from(unit).ok());
        let mut position = 0;
        while let Some(dollar) = find(template, DOLLAR, position) {
            self.result.append(vm, template.slice(position..dollar))?;
            let (text, length) = match (byte_at(dollar + 1), named) {
                (Some(b'$'), _) => (DOLLAR, 2),
                (Some(b'&'), _) => (found.groups.chars(vm, subject, 0), 2),
                (Some(b'`'), _) => (subject.slice(0..found.range.start), 2),
                (Some(b'\''), _) => (
                    subject.slice(found.range.end.min(subject.len())..subject.len()),
                    2,
                ),
                (Some(first @ b'0'..=b'9'), _) => {
                    match group_number(first, byte_at(dollar + 2), found.groups.count()) {
                        Some((group, digits)) => {
                            (found.groups.chars(vm, subject, group), 1 + digits)
                        }
                        None => (DOLLAR, 1),
                    }
                }
                (Some(b'<'), Some(named))
                    if last_bracket > Some(dollar)
                        && let Some(close) = find(template, Chars::Latin1(b">"), dollar) =>
                {
                    let value = named.get(vm, template.slice(dollar + 2..close))?;
                    let text = if value.is_undefined() {
                        Chars::Latin1(&[])
                    } else {
                        value.to_js_string(vm)?.chars(vm)
                    };
                    (text, close + 1 - dollar)
                }
                _ => (DOLLAR, 1),
            };
            self.result.append(vm, text)?;
            position = dollar + length;
        }
        self.result
            .append(vm, template.slice(position..template.len()))
    }
}

/// The group that `$` and one or two digits refer to, and how many digits that takes.
fn group_number(first: u8, second: Option<u8>, group_count: usize) -> Option<(usize, usize)> {
    let one = usize::from(first - b'0');
    let two = second
        .filter(u8::is_ascii_digit)
        .map(|second| (one * 10 + usize::from(second - b'0'), 2));
    let (group, digits) = two
        .filter(|&(group, _)| group < group_count)
        .unwrap_or((one, 1));
    (1..group_count).contains(&group).then_some((group, digits))
}
