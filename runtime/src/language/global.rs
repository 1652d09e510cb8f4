//! The declarations of scripts and sloppy `eval`s in the
//! [global environment](https://tc39.es/ecma262/#sec-globaldeclarationinstantiation).

use rustc_hash::FxHashSet;
use tiderace_frontend::text::Text;
use tiderace_frontend::tree::Descriptor;

use super::expect;
use crate::feedback::AccessMode;
use crate::function::DescriptorCell;
use crate::heap::{Gc, Managed};
use crate::object::{Attributes, IntoKey, PropertyDescriptor, PropertyKey};
use crate::string::{Chars, JsString};
use crate::{JsResult, Value, Vm};

/// Makes every check before it creates any binding.
pub fn declare(vm: &mut Vm, globals: Value) -> JsResult<()> {
    let globals: Managed<DescriptorCell> = expect(globals);
    let Descriptor::Globals(globals) = &*globals.descriptor else {
        return Ok(());
    };
    let global = vm.global();
    let key_of = |vm: &mut Vm, name: &Text| Chars::from(name).into_key(vm);
    let lets = globals.lets.iter().map(|name| (name, false));
    let lexicals = lets.chain(globals.constants.iter().map(|name| (name, true)));
    let vars = globals
        .functions
        .iter()
        .chain(&globals.variables)
        .map(|name| (name, false));
    for (name, is_lexical) in lexicals.clone().map(|(name, _)| (name, true)).chain(vars) {
        let key = key_of(vm, name);
        let is_fixed = is_lexical
            && global
                .get_own_property(vm, key)?
                .is_some_and(|it| !it.is_configurable());
        if is_fixed || has_lexical(vm, key) {
            return Err(vm.syntax_error(format!("Identifier '{name}' has already been declared")));
        }
    }
    let is_extensible = global.is_extensible(vm)?;
    let functions = globals.functions.iter().map(|name| (name, true));
    for (name, is_function) in functions.chain(globals.variables.iter().map(|name| (name, false))) {
        let key = key_of(vm, name);
        let can_declare = global
            .get_own_property(vm, key)?
            .map_or(is_extensible, |existing| {
                !is_function
                    || existing.is_configurable()
                    || (existing.is_writable() && existing.is_enumerable())
            });
        if !can_declare {
            return Err(vm.type_error(format!("Cannot declare the global '{name}'")));
        }
    }

    for (name, is_const) in lexicals {
        let key = key_of(vm, name);
        vm.declare_global_lexical(key, is_const);
    }
    // A function's property is made with its value, so that it counts as a constant.
    let functions: FxHashSet<_> = globals.functions.iter().collect();
    for name in globals
        .block_functions
        .iter()
        .chain(&globals.variables)
        .filter(|name| !functions.contains(name))
    {
        let key = key_of(vm, name);
        if is_extensible && !has_lexical(vm, key) && global.get_own_property(vm, key)?.is_none() {
            global.define(vm, key, var_descriptor(Value::UNDEFINED, globals.is_eval))?;
        }
    }
    Ok(())
}

fn var_descriptor(value: Value, is_deletable: bool) -> PropertyDescriptor {
    PropertyDescriptor::data(
        value,
        Attributes::ALL.with(Attributes::CONFIGURABLE, is_deletable),
    )
}

fn has_lexical(vm: &mut Vm, key: impl IntoKey) -> bool {
    let key: PropertyKey = key.into_key(vm);
    vm.global_lexicals().find_named(vm, key).is_some()
}

pub fn define_function(
    vm: &mut Vm,
    name: Gc<JsString>,
    closure: Value,
    is_deletable: bool,
) -> JsResult<()> {
    let global = vm.global();
    let is_replaceable = global
        .get_own_property(vm, name)?
        .is_none_or(|existing| existing.is_configurable());
    global.define(
        vm,
        name,
        var_descriptor(closure, is_deletable && is_replaceable),
    )
}

pub fn initialize(vm: &mut Vm, name: Gc<JsString>, value: Value) -> JsResult<()> {
    let key = name.into_key(vm);
    vm.initialize_global_lexical(key, value);
    Ok(())
}

pub fn hoist_function(vm: &mut Vm, name: Gc<JsString>, closure: Value) -> JsResult<()> {
    let (global, key) = (vm.global(), name.into_key(vm));
    if has_lexical(vm, key) {
        return Ok(());
    }
    vm.put_value(
        global.into(),
        key,
        closure,
        AccessMode::Set { is_strict: false },
    )
}

pub fn delete(vm: &mut Vm, name: Gc<JsString>) -> JsResult<bool> {
    Ok(!has_lexical(vm, name) && vm.global().try_delete(vm, name)?)
}
