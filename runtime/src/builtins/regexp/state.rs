//! What an engine keeps for all its regular expressions: compiled patterns, the matcher's memory and the last match.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::RegExp;
use super::describe::FLAG_PROPERTIES;
use crate::builtins::Intrinsic;
use crate::heap::{Gc, Managed, Trace, Tracer};
use crate::object::{Attributes, Class, IntoKey, Object, Shape, Watch};
use crate::regexp::{Abort, Flags, Regex, Scratch};
use crate::string::{Chars, JsString, Name, WellKnown};
use crate::{JsResult, Value, Vm};

/// The cache is emptied when its patterns and their sources would take more than this.
const MAX_CACHE_BYTES: usize = 4 << 20;

#[derive(Default)]
pub(super) struct State {
    /// Keyed by the interned source.
    cache: FxHashMap<(Gc<JsString>, Flags), Rc<Regex>>,
    cache_bytes: usize,
    scratch: Scratch,
    pub last: LastMatch,
    initial_shape: Option<Managed<Shape>>,
    result_shape: Option<Managed<Shape>>,
    /// Holds while `RegExp.prototype` has the original of everything that the matching methods look up.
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
        self.cache.keys().for_each(|(source, _)| source.trace(tracer));
        ((self.last.subject, self.last.input), (self.initial_shape, self.result_shape)).trace(tracer);
    }
}

/// The conversions and checks of [RegExpInitialize](https://tc39.es/ecma262/#sec-regexpinitialize).
pub(super) fn compile(vm: &mut Vm, pattern: Value, flags: Value) -> JsResult<(Gc<JsString>, Rc<Regex>)> {
    let mut text =
        |value: Value| if value.is_undefined() { Ok(vm.string(Name::empty)) } else { value.to_js_string(vm) };
    let (source, letters) = (text(pattern)?, text(flags)?);
    let Some(flags) = Flags::parse(letters.chars(vm).iter()) else {
        return Err(vm.syntax_error(format!("Invalid regular expression flags {:?}", Value::from(letters))));
    };
    let source = source.intern(vm);
    if let Some(regex) = vm.state::<State>().borrow().cache.get(&(source, flags)) {
        return Ok((source, regex.clone()));
    }
    let units: Vec<_> = source.chars(vm).iter().collect();
    let regex = Rc::new(Regex::new(&units, flags).map_err(|error| {
        let shown = if units.len() <= 200 { format!("/{source}/{flags}: ") } else { String::new() };
        vm.syntax_error(format!("Invalid regular expression: {shown}{error}"))
    })?);
    let bytes = regex.size() + size_of_val(&units[..]);
    vm.check_allocation(bytes)?;
    vm.heap.note_external_bytes(bytes);
    let mut state = vm.state_mut::<State>();
    state.cache_bytes += bytes;
    if state.cache_bytes > MAX_CACHE_BYTES {
        state.cache.clear();
        state.cache_bytes = bytes;
    }
    state.cache.insert((source, flags), regex.clone());
    Ok((source, regex))
}

/// Runs the matcher. A match becomes the last match, and its captures are appended to `captures`.
#[inline]
pub(super) fn search(
    vm: &mut Vm,
    regex: &Regex,
    subject: Gc<JsString>,
    (start, sticky): (usize, bool),
    captures: &mut super::exec::Offsets,
) -> JsResult<bool> {
    let chars = subject.chars(vm);
    let mut state = vm.state_mut::<State>();
    let State { scratch, last, .. } = &mut *state;
    let interrupted = || vm.interrupt.is_requested();
    let outcome = match chars {
        Chars::Latin1(units) => regex.search(units, start, sticky, scratch, &interrupted),
        Chars::Wide(units) => regex.search(units, start, sticky, scratch, &interrupted),
    };
    if outcome == Ok(true) {
        (last.subject, last.input) = (Some(subject), Some(subject));
        scratch.captures().0.clone_into(&mut last.captures);
        captures.extend_from_slice(&last.captures);
    }
    drop(state);
    vm.poll()?;
    outcome.map_err(|abort: Abort| vm.range_error(abort.to_string()))
}

/// `regexp` is new, and inherits from `RegExp.prototype`.
pub(super) fn note_initial_shape(vm: &mut Vm, regexp: Gc<Object>) {
    let shape = regexp.shape(vm);
    if vm.state::<State>().borrow().initial_shape.is_none() && !shape.is_unique() {
        let untouched = watch_prototype(vm);
        let mut state = vm.state_mut::<State>();
        (state.initial_shape, state.untouched) = (Some(shape), Some(untouched));
    }
}

/// Whether it inherits from `RegExp.prototype` and has no property but a writable `lastIndex`.
#[inline]
pub(super) fn has_initial_shape(vm: &mut Vm, regexp: RegExp) -> bool {
    vm.state::<State>().borrow().initial_shape.is_some_and(|shape| shape.id == regexp.object().shape_id())
}

/// The value as a RegExp, if matching with it runs no JavaScript and does what the original methods do.
#[inline]
pub(super) fn pristine(vm: &mut Vm, value: Value) -> Option<RegExp> {
    let regexp: RegExp = value.as_instance()?;
    let is_plain = has_initial_shape(vm, regexp) && regexp.last_index().is_number();
    (is_plain && vm.state::<State>().borrow().untouched.as_ref()?.holds()).then_some(regexp)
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
    ["exec", "flags"].into_iter().chain(FLAG_PROPERTIES.map(|(name, _)| name)).for_each(|name| require(name, None));
    for symbol in [WellKnown::Match, WellKnown::Replace, WellKnown::Search, WellKnown::Split] {
        require(&format!("@@{}", symbol.name()), Some(symbol));
    }
    all
}

/// The shape of an array with `index`, `input` and `groups`.
#[inline]
pub(super) fn result_shape(vm: &mut Vm) -> Managed<Shape> {
    if let Some(shape) = vm.state::<State>().borrow().result_shape {
        return shape;
    }
    let prototype = vm.intrinsic(Intrinsic::ArrayPrototype);
    let mut shape = vm.root_shape(Some(prototype), Class::Array, 0);
    for property in [Name::index, Name::input, Name::groups] {
        let key = property.into_key(vm);
        shape = shape.with_property(vm, key, Attributes::ALL);
    }
    *vm.state_mut::<State>().result_shape.insert(shape)
}
