//! What an engine keeps for all its regular expressions: compiled patterns, the matcher's memory
//! and the last match.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::describe::FLAG_PROPERTIES;
use super::{RegExp, RegExpData};
use crate::builtins::Intrinsic;
use crate::heap::{Gc, Managed, Trace, Tracer};
use crate::object::{Attributes, Class, Instance, IntoKey, Object, Shape, Watch};
use crate::regexp::{Abort, Captures, Flags, Regex, Scratch};
use crate::string::{Chars, JsString, Name, WellKnown};
use crate::{JsResult, Value, Vm};

/// The cache is emptied when its patterns and their sources would take more than this.
const MAX_CACHE_BYTES: usize = 4 << 20;

#[derive(Default)]
pub(crate) struct State {
    /// Keyed by the interned source.
    cache: FxHashMap<(Gc<JsString>, Flags), Managed<Regex>>,
    cache_bytes: usize,
    scratch: Scratch,
    pub(super) last: LastMatch,
    initial_shape: Option<Managed<Shape>>,
    result_shape: Option<Managed<Shape>>,
    /// Holds while `RegExp.prototype` has the original of everything that the matching methods look
    /// up.
    untouched: Option<Rc<Watch>>,
}

#[derive(Default)]
pub(super) struct LastMatch {
    pub subject: Option<Gc<JsString>>,
    pub captures: Vec<u32>,
    /// `RegExp.input`, which a program may set.
    pub input: Option<Gc<JsString>>,
}

impl Trace for State {
    fn trace(&self, tracer: &mut Tracer<'_>) {
        self.cache
            .iter()
            .for_each(|(&(source, _), &regex)| (source, regex).trace(tracer));
        (
            (self.last.subject, self.last.input),
            (self.initial_shape, self.result_shape),
        )
            .trace(tracer);
    }
}

impl Trace for Regex {
    fn trace(&self, tracer: &mut Tracer<'_>) {
        tracer.external_bytes(self.size());
    }
}

/// The conversions and checks of [RegExpInitialize](https://tc39.es/ecma262/#sec-regexpinitialize).
pub(super) fn compile(
    vm: &mut Vm,
    pattern: Value,
    flags: Value,
) -> JsResult<(Gc<JsString>, Managed<Regex>)> {
    let mut text = |value: Value| {
        if value.is_undefined() {
            Ok(vm.string(Name::empty))
        } else {
            value.to_js_string(vm)
        }
    };
    let (source, letters) = (text(pattern)?, text(flags)?);
    let Some(flags) = Flags::parse(letters.chars(vm).iter()) else {
        return Err(vm.syntax_error(format!(
            "Invalid regular expression flags {:?}",
            Value::from(letters)
        )));
    };
    let source = source.intern(vm);
    if let Some(&regex) = vm.regexps.cache.get(&(source, flags)) {
        return Ok((source, regex));
    }
    vm.check_allocation(2 * source.len())?;
    let units: Vec<_> = source.chars(vm).iter().collect();
    let regex = Regex::new(&units, flags)
        .map_err(|error| vm.syntax_error(error.describe(&units, flags)))?;
    let bytes = regex.size() + size_of_val(&units[..]);
    vm.check_allocation(bytes)?;
    vm.heap.note_external_bytes(bytes);
    let (regex, state) = (vm.manage(regex), &mut vm.regexps);
    state.cache_bytes += bytes;
    if state.cache_bytes > MAX_CACHE_BYTES {
        state.cache.clear();
        state.cache_bytes = bytes;
    }
    state.cache.insert((source, flags), regex);
    Ok((source, regex))
}

/// Runs the matcher. A match becomes the last match.
#[inline]
pub(super) fn search(
    vm: &mut Vm,
    regex: &Regex,
    subject: Gc<JsString>,
    start: usize,
    sticky: bool,
) -> JsResult<bool> {
    let chars = subject.chars(vm);
    let State { scratch, last, .. } = &mut vm.regexps;
    let interrupt = &*vm.interrupt;
    let outcome = match chars {
        Chars::Latin1(units) => {
            regex.search(units, start, sticky, scratch, &|| interrupt.is_requested())
        }
        Chars::Wide(units) => {
            regex.search(units, start, sticky, scratch, &|| interrupt.is_requested())
        }
    };
    if outcome == Ok(true) {
        (last.subject, last.input) = (Some(subject), Some(subject));
        scratch.take_captures(&mut last.captures);
    }
    vm.poll()?;
    outcome.map_err(|abort: Abort| vm.range_error(abort.to_string()))
}

#[inline]
pub(super) fn last_captures(vm: &Vm) -> Captures<'_> {
    Captures(&vm.regexps.last.captures)
}

/// Lends the captures of the last match to `work`, which must run no JavaScript.
#[inline]
pub(super) fn with_last_captures<R>(
    vm: &mut Vm,
    work: impl FnOnce(&mut Vm, Captures<'_>) -> R,
) -> R {
    let captures = std::mem::take(&mut vm.regexps.last.captures);
    let result = work(vm, Captures(&captures));
    vm.regexps.last.captures = captures;
    result
}

/// The shape of a new instance that inherits from `prototype`.
#[inline]
pub(super) fn instance_shape(vm: &mut Vm, prototype: Gc<Object>) -> Managed<Shape> {
    if let Some(shape) = vm
        .regexps
        .initial_shape
        .filter(|shape| shape.prototype == Some(prototype))
    {
        return shape;
    }
    let key = Name::lastIndex.into_key(vm);
    let shape = Instance::<RegExpData>::root_shape(vm, Some(prototype)).with_property(
        vm,
        key,
        Attributes::WRITABLE,
    );
    if prototype == vm.intrinsic(Intrinsic::RegExpPrototype) {
        vm.regexps.initial_shape = Some(shape);
        vm.regexps.untouched = Some(watch_prototype(vm));
    }
    shape
}

/// Whether it inherits from `RegExp.prototype` and has no property but a writable `lastIndex`.
#[inline]
pub(super) fn has_initial_shape(vm: &mut Vm, regexp: RegExp) -> bool {
    vm.regexps
        .initial_shape
        .is_some_and(|shape| shape.id == regexp.object().shape_id())
}

/// The value as a RegExp, if matching with it runs no JavaScript and does what the original methods
/// do.
#[inline]
pub(super) fn pristine(vm: &mut Vm, value: Value) -> Option<RegExp> {
    let regexp: RegExp = value.as_instance()?;
    let is_plain = has_initial_shape(vm, regexp) && regexp.last_index().is_number();
    (is_plain && vm.regexps.untouched.as_ref()?.holds()).then_some(regexp)
}

fn watch_prototype(vm: &mut Vm) -> Rc<Watch> {
    let (prototype, all) = (vm.intrinsic(Intrinsic::RegExpPrototype), Watch::new());
    let mut require = |name: &str, symbol: Option<WellKnown>| {
        let key = match symbol {
            Some(symbol) => symbol.into_key(vm),
            None => name.into_key(vm),
        };
        let original = vm.watch_original(prototype, key, (Intrinsic::RegExpPrototype, name));
        original.map_or_else(|| all.fire(), |original| original.add_dependent(&all));
    };
    ["exec", "flags"]
        .into_iter()
        .chain(FLAG_PROPERTIES.map(|(name, _)| name))
        .for_each(|name| require(name, None));
    for symbol in [
        WellKnown::Match,
        WellKnown::Replace,
        WellKnown::Search,
        WellKnown::Split,
    ] {
        require(&format!("@@{}", symbol.name()), Some(symbol));
    }
    all
}

/// The shape of an array with `index`, `input` and `groups`.
#[inline]
pub(super) fn result_shape(vm: &mut Vm) -> Managed<Shape> {
    if let Some(shape) = vm.regexps.result_shape {
        return shape;
    }
    let prototype = vm.intrinsic(Intrinsic::ArrayPrototype);
    let mut shape = vm.root_shape(Some(prototype), Class::Array, 0);
    for property in [Name::index, Name::input, Name::groups] {
        let key = property.into_key(vm);
        shape = shape.with_property(vm, key, Attributes::ALL);
    }
    *vm.regexps.result_shape.insert(shape)
}
