//! [`WeakRef` and `FinalizationRegistry`](https://tc39.es/ecma262/#sec-managing-memory).
//!
//! The collector only clears references. Between jobs, [`clean_up_registries`] looks for
//! the registrations that it has cleared, and calls back in the order in which they were made.

use tiderace_runtime::function::Args;
use tiderace_runtime::heap::{Boxed, WeakValue};
use tiderace_runtime::library::Intrinsic;
use tiderace_runtime::object::keyed::{Set, Table, WeakMap, WeakSet};
use tiderace_runtime::object::{Instance, Payload};
use tiderace_runtime::string::SymbolKind;
use tiderace_runtime::{JsResult, Value, Vm, trace_fields};

use super::function::require_callable;
use super::{Member, Spec};

pub(super) static REF: Spec = Spec::constructor(
    "WeakRef",
    1,
    construct_ref,
    Intrinsic::WeakRefPrototype,
    &[],
);

pub(super) static REF_PROTOTYPE: Spec = Spec::object(&[
    Member::intrinsic("constructor", Intrinsic::WeakRef),
    Member::method("deref", 0, deref),
    Member::tag("WeakRef"),
]);

pub(super) static REGISTRY: Spec = Spec::constructor(
    "FinalizationRegistry",
    1,
    construct_registry,
    Intrinsic::FinalizationRegistryPrototype,
    &[],
);

pub(super) static REGISTRY_PROTOTYPE: Spec = Spec::object(&[
    Member::intrinsic("constructor", Intrinsic::FinalizationRegistry),
    Member::method("register", 2, register),
    Member::method("unregister", 1, unregister),
    Member::tag("FinalizationRegistry"),
]);

pub struct WeakRef(WeakValue);

impl WeakRef {
    pub fn target(&self) -> Value {
        self.0.get()
    }
}

trace_fields!(WeakRef { 0 });

impl Payload for WeakRef {}

#[derive(Clone, Copy)]
struct Registry {
    callback: Value,
    registrations: Set,
    /// The set of the registrations that were made with each token.
    by_token: WeakMap,
}

trace_fields!(Registry {
    callback,
    registrations,
    by_token
});

impl Payload for Registry {}

struct Registration {
    target: WeakValue,
    held: Value,
    /// Its set in `by_token`, if it has a token.
    peers: Option<Set>,
}

trace_fields!(Registration {
    target,
    held,
    peers
});

#[derive(Default)]
struct State {
    registries: Option<WeakSet>,
    /// How many collections there had been at the last complete cleanup.
    cleaned_at: u64,
}

trace_fields!(State { registries } no_cells { cleaned_at });

/// [CanBeHeldWeakly](https://tc39.es/ecma262/#sec-canbeheldweakly), or an error.
#[inline]
pub(super) fn require_weak_target(vm: &mut Vm, value: Value) -> JsResult<Value> {
    if value.is_object()
        || value
            .as_symbol()
            .is_some_and(|symbol| symbol.kind != SymbolKind::Registered)
    {
        return Ok(value);
    }
    Err(vm.type_error(format!(
        "{value:?} cannot be held weakly: only an object or an unregistered symbol can"
    )))
}

fn construct_ref(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    args.require_new(vm, "WeakRef")?;
    let target = require_weak_target(vm, args.get(0))?;
    let prototype = args.new_prototype(vm, Intrinsic::WeakRefPrototype)?;
    vm.keep_during_job(target)?;
    Ok(Instance::new(vm, Some(prototype), WeakRef(WeakValue::new(target))).into())
}

fn deref(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let target = args
        .this_instance::<WeakRef>(vm, "WeakRef")?
        .data()
        .target();
    vm.keep_during_job(target)?;
    Ok(target)
}

fn construct_registry(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    args.require_new(vm, "FinalizationRegistry")?;
    let callback = require_callable(vm, args.get(0))?;
    let prototype = args.new_prototype(vm, Intrinsic::FinalizationRegistryPrototype)?;
    let registry = Registry {
        callback,
        registrations: Table::create(vm, None),
        by_token: Table::create(vm, None),
    };
    let registry = Instance::new(vm, Some(prototype), registry).into();
    let known = vm.state::<State>().borrow().registries;
    let registries = known.unwrap_or_else(|| Table::create(vm, None));
    vm.state_mut::<State>().registries = Some(registries);
    registries.insert(vm, registry, registry).map(|()| registry)
}

fn this_registry(vm: &mut Vm, args: &Args<'_>) -> JsResult<Registry> {
    Ok(*args
        .this_instance::<Registry>(vm, "FinalizationRegistry")?
        .data())
}

fn register(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let registry = this_registry(vm, args)?;
    let (target, held, token) = (
        require_weak_target(vm, args.get(0))?,
        args.get(1),
        args.get(2),
    );
    if target == held {
        return Err(vm.type_error("The held value must not be the target"));
    }
    let mut peers = None;
    if !token.is_undefined() {
        require_weak_target(vm, token)?;
        peers = registry
            .by_token
            .lookup_or_insert(vm, token, |vm| Ok(Set::empty(vm).into()))?
            .as_instance();
    }
    let registration = vm
        .manage(Registration {
            target: WeakValue::new(target),
            held,
            peers,
        })
        .into();
    peers
        .into_iter()
        .chain([registry.registrations])
        .try_for_each(|set| set.insert(vm, registration, registration))?;
    Ok(Value::UNDEFINED)
}

fn unregister(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let (registry, token) = (
        this_registry(vm, args)?,
        require_weak_target(vm, args.get(0))?,
    );
    let peers: Option<Set> = registry
        .by_token
        .lookup(vm, token)
        .and_then(Value::as_instance);
    let Some(peers) = peers else {
        return Ok(Value::FALSE);
    };
    registry.by_token.remove(vm, token)?;
    peers.entries().try_for_each(|(registration, _)| {
        registry.registrations.remove(vm, registration).map(drop)
    })?;
    Ok((peers.size() > 0).into())
}

/// [CleanupFinalizationRegistry](https://tc39.es/ecma262/#sec-cleanup-finalization-registry)
fn clean_up(vm: &mut Vm, registry: Registry) -> JsResult<()> {
    for registration in registry
        .registrations
        .entries()
        .filter_map(|(key, _)| key.cast::<Boxed<Registration>>())
    {
        vm.poll()?;
        if registration.target.get().is_undefined() {
            for set in registration
                .peers
                .into_iter()
                .chain([registry.registrations])
            {
                set.remove(vm, registration.into())?;
            }
            vm.call(registry.callback, Value::UNDEFINED, &[registration.held])?;
        }
    }
    Ok(())
}

/// Calls the cleanup callbacks that are due. No JavaScript may be running.
pub(super) fn clean_up_registries(vm: &mut Vm) -> JsResult<()> {
    let collections = vm.heap.collections;
    let state = vm.state_mut::<State>();
    let Some(registries) = state.registries.filter(|_| state.cleaned_at != collections) else {
        return Ok(());
    };
    drop(state);
    for registry in registries
        .entries()
        .filter_map(|(key, _)| key.as_instance::<Registry>())
    {
        let registry = *registry.data();
        clean_up(vm, registry)?;
    }
    vm.state_mut::<State>().cleaned_at = collections;
    Ok(())
}
