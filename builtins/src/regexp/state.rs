//! What an engine keeps for all its regular expressions: compiled patterns, the matcher's memory
//! and the last match.

use std::ops::Deref;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use tiderace_regexp::{Abort, Captures, Flags, Regex, Scratch};
use tiderace_runtime::heap::{Gc, Managed};
use tiderace_runtime::library::{Intrinsic, LibraryState, Original};
use tiderace_runtime::object::{Attributes, Class, Instance, IntoKey, Object, Shape, Watch};
use tiderace_runtime::string::{Chars, JsString, Name, WellKnown};
use tiderace_runtime::{JsResult, Value, Vm, trace_fields};

use super::describe::FLAG_PROPERTIES;
use super::{RegExp, RegExpData, RegExpSlots};

/// The cache is emptied when its patterns and their sources would take more than this.
const MAX_CACHE_BYTES: usize = 4 << 20;

#[derive(Default)]
struct State {
    cache: FxHashMap<CacheKey, Managed<Pattern>>,
    cache_bytes: usize,
    scratch: Scratch,
    last: LastMatch,
    initial_shape: Option<Managed<Shape>>,
    result_shape: Option<Managed<Shape>>,
    /// Holds while `RegExp.prototype` has the original of everything that the matching methods look
    /// up.
    untouched: Option<Rc<Watch>>,
}

trace_fields! {
    State { cache, last, initial_shape, result_shape }
    no_cells { cache_bytes, scratch, untouched }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct CacheKey {
    /// It is interned.
    source: Gc<JsString>,
    flags: Flags,
}

trace_fields!(CacheKey { source } no_cells { flags });

#[derive(Default)]
pub(super) struct LastMatch {
    pub subject: Option<Gc<JsString>>,
    pub captures: Vec<u32>,
    /// `RegExp.input`, which a program may set.
    pub input: Option<Gc<JsString>>,
}

trace_fields!(LastMatch { subject, input } no_cells { captures });

pub(crate) fn new_state() -> LibraryState {
    LibraryState::new(State::default())
}

#[inline]
fn state(vm: &mut Vm) -> &mut State {
    vm.library_state.get_mut()
}

#[inline]
pub(super) fn last_match(vm: &mut Vm) -> &mut LastMatch {
    &mut state(vm).last
}

/// A compiled pattern in the heap, which counts its size.
pub(crate) struct Pattern(Regex);

impl Deref for Pattern {
    type Target = Regex;

    fn deref(&self) -> &Regex {
        &self.0
    }
}

trace_fields! {
    Pattern {}
    no_cells { 0 }
    external_bytes: |pattern| pattern.size()
}

/// The conversions and checks of [RegExpInitialize](https://tc39.es/ecma262/#sec-regexpinitialize).
pub(super) fn compile(
    vm: &mut Vm,
    pattern: Value,
    flags: Value,
) -> JsResult<(Gc<JsString>, Managed<Pattern>)> {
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
    if let Some(&regex) = state(vm).cache.get(&CacheKey { source, flags }) {
        return Ok((source, regex));
    }
    vm.check_allocation(2 * source.len())?;
    let units: Vec<_> = source.chars(vm).iter().collect();
    let regex = Regex::new(&units, flags)
        .map_err(|error| vm.syntax_error(error.describe(&units, flags)))?;
    let bytes = regex.size() + size_of_val(&units[..]);
    vm.check_allocation(bytes)?;
    vm.heap.note_external_bytes(bytes);
    let regex = vm.manage(Pattern(regex));
    let state = state(vm);
    state.cache_bytes += bytes;
    if state.cache_bytes > MAX_CACHE_BYTES {
        state.cache.clear();
        state.cache_bytes = bytes;
    }
    state.cache.insert(CacheKey { source, flags }, regex);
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
    let State { scratch, last, .. } = vm.library_state.get_mut();
    let interrupt = &*vm.interrupt;
    let outcome = match chars {
        Chars::Latin1(units) => {
            regex.search_latin1(units, start, sticky, scratch, &|| interrupt.is_requested())
        }
        Chars::Wide(units) => {
            regex.search_utf16(units, start, sticky, scratch, &|| interrupt.is_requested())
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
    Captures(&vm.library_state.get::<State>().last.captures)
}

/// Lends the captures of the last match to `work`, which must run no JavaScript.
#[inline]
pub(super) fn with_last_captures<R>(
    vm: &mut Vm,
    work: impl FnOnce(&mut Vm, Captures<'_>) -> R,
) -> R {
    let captures = std::mem::take(&mut state(vm).last.captures);
    let result = work(vm, Captures(&captures));
    state(vm).last.captures = captures;
    result
}

/// The shape of a new instance that inherits from `prototype`.
#[inline]
pub(super) fn instance_shape(vm: &mut Vm, prototype: Gc<Object>) -> Managed<Shape> {
    if let Some(shape) = state(vm)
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
        state(vm).initial_shape = Some(shape);
        state(vm).untouched = Some(watch_prototype(vm));
    }
    shape
}

/// Whether it inherits from `RegExp.prototype` and has no property but a writable `lastIndex`.
#[inline]
pub(super) fn has_initial_shape(vm: &mut Vm, regexp: RegExp) -> bool {
    state(vm)
        .initial_shape
        .is_some_and(|shape| shape.id == regexp.object().shape_id())
}

/// The value as a RegExp, if matching with it runs no JavaScript and does what the original methods
/// do.
#[inline]
pub(super) fn pristine(vm: &mut Vm, value: Value) -> Option<RegExp> {
    let regexp: RegExp = value.as_instance()?;
    let is_plain = has_initial_shape(vm, regexp) && regexp.last_index().is_number();
    (is_plain && state(vm).untouched.as_ref()?.holds()).then_some(regexp)
}

fn watch_prototype(vm: &mut Vm) -> Rc<Watch> {
    let prototype = vm.intrinsic(Intrinsic::RegExpPrototype);
    let all = Watch::new();
    let require = |watch: Option<Rc<Watch>>| match watch {
        Some(watch) => watch.add_dependent(&all),
        None => all.fire(),
    };

    require(vm.watch_original(prototype, "exec", Original::RegExpExec));
    require(vm.watch_original(prototype, "flags", Original::RegExpFlags));
    for (name, flag) in FLAG_PROPERTIES {
        require(vm.watch_original(prototype, name, Original::RegExpFlag(flag.letter())));
    }
    for (symbol, method) in [
        (WellKnown::Match, Original::RegExpMatch),
        (WellKnown::Replace, Original::RegExpReplace),
        (WellKnown::Search, Original::RegExpSearch),
        (WellKnown::Split, Original::RegExpSplit),
    ] {
        require(vm.watch_original(prototype, symbol, method));
    }
    all
}

/// The shape of an array with `index`, `input` and `groups`.
#[inline]
pub(super) fn result_shape(vm: &mut Vm) -> Managed<Shape> {
    if let Some(shape) = state(vm).result_shape {
        return shape;
    }
    let prototype = vm.intrinsic(Intrinsic::ArrayPrototype);
    let mut shape = vm.root_shape(Some(prototype), Class::Array, 0);
    for property in [Name::index, Name::input, Name::groups] {
        let key = property.into_key(vm);
        shape = shape.with_property(vm, key, Attributes::ALL);
    }
    *state(vm).result_shape.insert(shape)
}
