//! The invariants of a proxy's `ownKeys` trap.

use rustc_hash::FxHashSet;

use super::Trap;
use crate::heap::{Charge, List};
use crate::object::PropertyKey;
use crate::{JsResult, Value, Vm};

/// The keys in the trap's `result`, which must list whatever the target cannot lose, and add
/// nothing that it cannot gain.
pub(super) fn checked_keys(vm: &mut Vm, trap: &Trap, result: Value) -> JsResult<List<PropertyKey>> {
    let keys = read_keys(vm, trap, result)?;
    let mut charge = Charge::default();
    charge.raise_to(vm, keys.len() * PropertyKey::BYTES_IN_SET)?;
    // Untraced: `keys` keeps these alive.
    let listed: FxHashSet<PropertyKey> = keys.iter().copied().collect();
    trap.ensure(vm, listed.len() == keys.len(), "listed a key twice")?;
    let (is_extensible, actual) = (trap.target.is_extensible(vm)?, trap.target.own_keys(vm)?);
    let mut missing = None;
    for &key in actual.iter() {
        vm.poll()?;
        let is_fixed = trap
            .target
            .get_own_property(vm, key)?
            .is_some_and(|property| !property.is_configurable());
        missing =
            missing.or(((is_fixed || !is_extensible) && !listed.contains(&key)).then_some(key));
    }
    if let Some(key) = missing {
        trap.ensure(
            vm,
            false,
            format_args!("left out '{key}', which the target has for good"),
        )?;
    }
    trap.ensure(
        vm,
        is_extensible || keys.len() == actual.len(),
        "added a key to a target that is not extensible",
    )?;
    Ok(keys)
}

fn read_keys(vm: &mut Vm, trap: &Trap, result: Value) -> JsResult<List<PropertyKey>> {
    trap.ensure(vm, result.is_object(), "did not return an object")?;
    let (list, mut keys) = (result.to_object(vm)?, List::new());
    for index in 0..list.length_of_array_like(vm)? {
        vm.poll()?;
        let key = list.get(vm, index)?;
        let is_key = key.as_string().is_some() || key.as_symbol().is_some();
        trap.ensure(
            vm,
            is_key,
            format_args!("listed {key:?}, which is neither a string nor a symbol"),
        )?;
        let key = key.to_property_key(vm)?;
        keys.push(vm, key);
    }
    Ok(keys)
}
