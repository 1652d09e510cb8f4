//! What an engine keeps for all its regular expressions: compiled patterns, the matcher's memory
//! and the last match.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use tiderace_regexp::{Captures, Flags, Regex, Scratch};
use tiderace_runtime::feedback::{Handler, resolve_inherited};
use tiderace_runtime::heap::{Gc, Managed};
use tiderace_runtime::library::{Intrinsic, LibraryState, Original};
use tiderace_runtime::object::{Attributes, Class, Instance, IntoKey, Object, Shape, Watch};
use tiderace_runtime::string::{JsString, Name, WellKnown};
use tiderace_runtime::{JsResult, Value, Vm, trace_fields};

use super::describe::FLAG_PROPERTIES;
use super::pattern::{Pattern, PatternCompiler};
use super::{RegExp, RegExpData, RegExpSlots};

/// The cache is emptied when its patterns, their sources and their code would take more than this.
const MAX_CACHE_BYTES: usize = 4 << 20;

#[derive(Default)]
pub(super) struct State {
    compiler: Option<PatternCompiler>,
    cache: FxHashMap<CacheKey, Managed<Pattern>>,
    cache_bytes: usize,
    pub scratch: Scratch,
    pub last: LastMatch,
    initial_shape: Option<Managed<Shape>>,
    result_shape: Option<Managed<Shape>>,
    /// Holds while `RegExp.prototype` has the original of everything that the matching methods look
    /// up.
    untouched: Option<Rc<Watch>>,
    /// Holds while the `constructor` of that prototype and its species are the original ones.
    original_species: Option<Rc<Watch>>,
}

trace_fields! {
    State { cache, last, initial_shape, result_shape }
    no_cells { compiler, cache_bytes, scratch, untouched, original_species }
}

/// Both are interned.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct CacheKey {
    source: Gc<JsString>,
    letters: Gc<JsString>,
}

trace_fields!(CacheKey { source, letters });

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

/// Lets the patterns that are made from now on get machine code.
pub fn set_pattern_compiler(vm: &mut Vm, compiler: Option<PatternCompiler>) {
    state(vm).compiler = compiler;
}

pub(crate) fn release_memory(vm: &mut Vm) {
    let state = state(vm);
    *state = State {
        compiler: state.compiler,
        ..State::default()
    };
}

impl State {
    /// Empties the cache if it has no room for so many more.
    pub fn count_cached_bytes(&mut self, bytes: usize) {
        self.cache_bytes += bytes;
        if self.cache_bytes > MAX_CACHE_BYTES {
            self.cache.clear();
            self.cache_bytes = bytes;
        }
    }
}

#[inline]
pub(super) fn state(vm: &mut Vm) -> &mut State {
    vm.library_state.get_mut()
}

#[inline]
pub(super) fn last_match(vm: &mut Vm) -> &mut LastMatch {
    &mut state(vm).last
}

/// The conversions and checks of [RegExpInitialize](https://tc39.es/ecma262/#sec-regexpinitialize).
#[inline]
pub(super) fn compile(
    vm: &mut Vm,
    pattern: Value,
    flags: Value,
) -> JsResult<(Gc<JsString>, Managed<Pattern>)> {
    let mut text = |value: Value| match value.as_string() {
        Some(string) => Ok(string),
        None if value.is_undefined() => Ok(vm.string(Name::empty)),
        None => value.to_js_string(vm),
    };
    let (source, letters) = (text(pattern)?, text(flags)?);
    let key = CacheKey {
        source: source.intern(vm),
        letters: letters.intern(vm),
    };
    if let Some(&regex) = state(vm).cache.get(&key) {
        return Ok((key.source, regex));
    }
    Ok((key.source, add_pattern(vm, key)?))
}

#[inline(never)]
fn add_pattern(vm: &mut Vm, key: CacheKey) -> JsResult<Managed<Pattern>> {
    let CacheKey { source, letters } = key;
    let Some(flags) = Flags::parse(letters.chars(vm).iter()) else {
        return Err(vm.syntax_error(format!(
            "Invalid regular expression flags {:?}",
            Value::from(letters)
        )));
    };
    vm.check_allocation(2 * source.len())?;
    let units: Vec<_> = source.chars(vm).iter().collect();
    let regex = Regex::new(&units, flags)
        .map_err(|error| vm.syntax_error(error.describe(&units, flags)))?;
    let bytes = regex.size() + size_of_val(&units[..]);
    vm.check_allocation(bytes)?;
    vm.heap.note_external_bytes(bytes);
    let pattern = Pattern::new(regex, state(vm).compiler);
    let regex = vm.manage(pattern);
    let state = state(vm);
    state.count_cached_bytes(bytes);
    state.cache.insert(key, regex);
    Ok(regex)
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

/// Whether the species of a pristine RegExp is `RegExp`, and finding that out runs no JavaScript.
#[inline]
pub(super) fn has_original_species(vm: &mut Vm) -> bool {
    if let Some(watch) = &state(vm).original_species {
        return watch.holds();
    }
    let watch = watch_species(vm);
    state(vm).original_species.insert(watch).holds()
}

#[cold]
fn watch_species(vm: &mut Vm) -> Rc<Watch> {
    let constructor = vm.intrinsic(Intrinsic::RegExp);
    let prototype = vm.intrinsic(Intrinsic::RegExpPrototype);
    let key = Name::constructor.into_key(vm);
    let link = resolve_inherited(vm, prototype, key)
        .filter(|(found, _)| *found == Handler::Constant(constructor.into()));
    let species = vm.watch_original(constructor, WellKnown::Species, Original::RegExpSpecies);
    let both = Watch::new();
    match link.zip(species) {
        Some(((_, link), species)) => {
            link.add_dependent(&both);
            species.add_dependent(&both);
        }
        None => both.fire(),
    }
    both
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
