//! Classes, methods, accessors and `super`.

use crate::feedback::AccessMode;
use crate::heap::Gc;
use crate::library::Intrinsic;
use crate::object::{Attributes, Object, PropertyDescriptor};
use crate::string::{JsString, Name, StringBuilder, Symbol, SymbolKind};
use crate::{JsResult, Value, Vm};

/// The part of
/// [ClassDefinitionEvaluation](https://tc39.es/ecma262/#sec-runtime-semantics-classdefinitionevaluation)
/// that links the constructor and the prototype to each other and to their parents.
pub fn define(vm: &mut Vm, constructor: Gc<Object>, heritage: Value) -> JsResult<Value> {
    let parent = if heritage.is_hole() {
        Some(vm.intrinsic(Intrinsic::ObjectPrototype))
    } else if heritage.is_null() {
        None
    } else if let Some(superclass) = heritage.as_constructor() {
        let parent = superclass.get(vm, Name::prototype)?;
        if !parent.is_object() && !parent.is_null() {
            return Err(vm.type_error(format!(
                "Class extends value has the invalid prototype {parent:?}"
            )));
        }
        constructor.replace_prototype(vm, Some(superclass));
        parent.as_object()
    } else {
        return Err(vm.type_error(format!(
            "Class extends value {heritage:?} is not a constructor or null"
        )));
    };
    let prototype = Object::with_prototype(vm, parent);
    prototype.make_unique(vm);
    prototype.add_property(
        vm,
        Name::constructor,
        constructor.into(),
        Attributes::HIDDEN,
    );
    constructor.materialize(vm);
    constructor.add_property(vm, Name::prototype, prototype.into(), Attributes::NONE);
    Ok(prototype.into())
}

pub fn private_name(vm: &mut Vm, description: Gc<JsString>) -> Value {
    Symbol::new(vm, Some(description), SymbolKind::Private).into()
}

/// [SetFunctionName](https://tc39.es/ecma262/#sec-setfunctionname)
pub fn set_function_name(
    vm: &mut Vm,
    function: Gc<Object>,
    key: Value,
    prefix: Gc<JsString>,
) -> JsResult<()> {
    let mut name = StringBuilder::new();
    name.push_string(vm, prefix)?;
    match key.as_symbol().map(|symbol| symbol.description) {
        Some(Some(description)) => {
            name.push_str("[");
            name.push_string(vm, description)?;
            name.push_str("]");
        }
        Some(None) => {}
        None => {
            let text = key.to_js_string(vm)?;
            name.push_string(vm, text)?;
        }
    }
    let name = name.finish(vm)?;
    function.define(
        vm,
        Name::name,
        PropertyDescriptor::data(name.into(), Attributes::CONFIGURABLE),
    )
}

pub fn define_method(vm: &mut Vm, home: Gc<Object>, key: Value, method: Value) -> JsResult<()> {
    let key = key.to_property_key(vm)?;
    home.define(
        vm,
        key,
        PropertyDescriptor::data(method, Attributes::HIDDEN),
    )
}

pub fn define_accessor(
    vm: &mut Vm,
    home: Gc<Object>,
    key: Value,
    getter: Option<Value>,
    setter: Option<Value>,
    is_enumerable: bool,
) -> JsResult<()> {
    let key = key.to_property_key(vm)?;
    let (enumerable, configurable) = (Some(is_enumerable), Some(true));
    home.define(
        vm,
        key,
        PropertyDescriptor {
            getter,
            setter,
            enumerable,
            configurable,
            ..Default::default()
        },
    )
}

pub fn get_super(vm: &mut Vm, base: Value, key: Value, receiver: Value) -> JsResult<Value> {
    let base = super_base(vm, base, key, AccessMode::Get)?;
    let key = key.to_property_key(vm)?;
    base.get_with_receiver(vm, key, receiver)
}

pub fn set_super(
    vm: &mut Vm,
    base: Value,
    key: Value,
    value: Value,
    receiver: Value,
    is_strict: bool,
) -> JsResult<()> {
    let base = super_base(vm, base, key, AccessMode::Set { is_strict })?;
    let key = key.to_property_key(vm)?;
    if base.try_set(vm, key, value, receiver)? || !is_strict {
        Ok(())
    } else {
        Err(vm.cannot_assign(receiver, key))
    }
}

fn super_base(vm: &mut Vm, base: Value, key: Value, mode: AccessMode) -> JsResult<Gc<Object>> {
    base.as_object()
        .ok_or_else(|| vm.no_properties(base, format_args!("{key:?}"), mode))
}
