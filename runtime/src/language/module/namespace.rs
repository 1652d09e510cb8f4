//! [Module namespace objects](https://tc39.es/ecma262/#sec-module-namespace-exotic-objects).

use rustc_hash::FxHashMap;

use super::Module;
use super::resolve::{Resolution, Resolver};
use crate::heap::{Gc, List, Managed, Values, trace_fields};
use crate::object::{
    Attributes, Exotic, Instance, IntoKey, Object, Payload, Property, PropertyDescriptor,
    PropertyKey,
};
use crate::string::{Chars, JsString, WellKnown};
use crate::{JsResult, Value, Vm};

struct Namespace {
    module: Module,
    /// Found on first use, when the module is certainly linked.
    exports: Option<Managed<Exports>>,
}

trace_fields!(Namespace { module, exports });

impl Payload for Namespace {
    const EXOTIC: Option<&'static dyn Exotic> = Some(&Exporting);
}

struct Exports {
    keys: List<PropertyKey>,
    cells: FxHashMap<PropertyKey, Gc<Values>>,
}

trace_fields!(Exports { keys, cells });

impl Module {
    /// [GetModuleNamespace](https://tc39.es/ecma262/#sec-getmodulenamespace), in a cell that an
    /// import can have.
    pub(super) fn namespace_cell(self, vm: &mut Vm) -> Gc<Values> {
        self.namespace.get().unwrap_or_else(|| {
            let object = Instance::new(
                vm,
                None,
                Namespace {
                    module: self,
                    exports: None,
                },
            )
            .object();
            let tag = JsString::new(vm, "Module");
            object.add_property(vm, WellKnown::ToStringTag, tag.into(), Attributes::NONE);
            object.forbid_extensions(vm);
            let cell = super::new_cell(vm, object.into());
            self.namespace.set(vm, self, Some(cell));
            cell
        })
    }
}

fn exports(vm: &mut Vm, object: Gc<Object>) -> JsResult<Managed<Exports>> {
    let namespace: Gc<Instance<Namespace>> = crate::language::expect(object.into());
    let Namespace {
        module,
        exports: known,
    } = *namespace.data();
    if let Some(known) = known {
        return Ok(known);
    }
    let mut exports = Exports {
        keys: List::new(),
        cells: FxHashMap::default(),
    };
    let mut resolver = Resolver::default();
    // Until the table is in the heap, `keys` keeps its keys alive, and the modules its cells.
    for name in &module.exported_names() {
        if let Resolution::Cell(cell) = resolver.export(vm, module, name)? {
            let key = Chars::from(name).into_key(vm);
            exports.keys.push(vm, key);
            exports.cells.insert(key, cell);
        }
    }
    let exports = vm.manage(exports);
    namespace.data_mut(vm).exports = Some(exports);
    Ok(exports)
}

struct Exporting;

impl Exotic for Exporting {
    fn intercepts(&self, _: &mut Vm, key: PropertyKey) -> bool {
        key.as_symbol().is_none()
    }

    fn get_own_property(
        &self,
        vm: &mut Vm,
        object: Gc<Object>,
        key: PropertyKey,
    ) -> JsResult<Option<Property>> {
        match exports(vm, object)?
            .cells
            .get(&key)
            .map(|cell| cell.get(super::CELL_VALUE))
        {
            Some(Value::HOLE) => {
                let name = key.to_value(vm);
                Err(vm.uninitialized(name))
            }
            value => Ok(value
                .map(|value| Property::data(value, Attributes::WRITABLE | Attributes::ENUMERABLE))),
        }
    }

    fn define_own_property(
        &self,
        vm: &mut Vm,
        object: Gc<Object>,
        key: PropertyKey,
        descriptor: PropertyDescriptor,
    ) -> JsResult<bool> {
        let Some(current) = self.get_own_property(vm, object, key)? else {
            return Ok(false);
        };
        let keeps_value = descriptor
            .value
            .is_none_or(|value| value.same_value(vm, current.value));
        Ok(keeps_value
            && descriptor.writable != Some(false)
            && descriptor.is_compatible(vm, false, Some(current)))
    }

    fn has_property(&self, vm: &mut Vm, object: Gc<Object>, key: PropertyKey) -> JsResult<bool> {
        Ok(exports(vm, object)?.cells.contains_key(&key))
    }

    fn get(&self, vm: &mut Vm, object: Gc<Object>, key: PropertyKey, _: Value) -> JsResult<Value> {
        Ok(self
            .get_own_property(vm, object, key)?
            .map_or(Value::UNDEFINED, |property| property.value))
    }

    fn set(&self, _: &mut Vm, _: Gc<Object>, _: PropertyKey, _: Value, _: Value) -> JsResult<bool> {
        Ok(false)
    }

    fn delete(&self, vm: &mut Vm, object: Gc<Object>, key: PropertyKey) -> JsResult<bool> {
        Ok(!self.has_property(vm, object, key)?)
    }

    fn own_keys(&self, vm: &mut Vm, object: Gc<Object>) -> JsResult<List<PropertyKey>> {
        let (exports, symbols) = (exports(vm, object)?, object.named_own_keys(vm));
        let mut keys = List::from_slice(vm, &exports.keys);
        keys.extend_from_slice(vm, &symbols);
        Ok(keys)
    }
}
