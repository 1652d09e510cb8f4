//! [Symbol objects](https://tc39.es/ecma262/#sec-symbol-objects)

use tiderace_runtime::function::Args;
use tiderace_runtime::heap::Gc;
use tiderace_runtime::library::Intrinsic;
use tiderace_runtime::object::{Attributes, unwrap_primitive};
use tiderace_runtime::string::{JsString, StringBuilder, Symbol, SymbolKind, WellKnown};
use tiderace_runtime::{JsResult, Value, Vm};

use super::{Member, Spec};

macro_rules! well_known {
    ($key:literal, $which:ident) => {
        Member::computed($key, Attributes::NONE, |vm| {
            vm.symbol(WellKnown::$which).into()
        })
    };
}

pub(super) static CONSTRUCTOR: Spec = Spec::constructor(
    "Symbol",
    0,
    create,
    Intrinsic::SymbolPrototype,
    &[
        Member::method("for", 1, registered),
        Member::method("keyFor", 1, key_for),
        well_known!("asyncDispose", AsyncDispose),
        well_known!("asyncIterator", AsyncIterator),
        well_known!("dispose", Dispose),
        well_known!("hasInstance", HasInstance),
        well_known!("isConcatSpreadable", IsConcatSpreadable),
        well_known!("iterator", Iterator),
        well_known!("match", Match),
        well_known!("matchAll", MatchAll),
        well_known!("replace", Replace),
        well_known!("search", Search),
        well_known!("species", Species),
        well_known!("split", Split),
        well_known!("toPrimitive", ToPrimitive),
        well_known!("toStringTag", ToStringTag),
        well_known!("unscopables", Unscopables),
    ],
);

pub(super) static PROTOTYPE: Spec = Spec::object(&[
    Member::intrinsic("constructor", Intrinsic::Symbol),
    Member::getter("description", |vm, args| {
        Ok(description(this_symbol(vm, args)?))
    }),
    Member::method("toString", 0, to_string),
    Member::method("valueOf", 0, value_of),
    Member::method("@@toPrimitive", 1, value_of).with(Attributes::CONFIGURABLE),
    Member::tag("Symbol"),
]);

fn create(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    if !args.new_target.is_undefined() {
        return Err(vm.type_error("Symbol is not a constructor"));
    }
    let description = (!args.get(0).is_undefined())
        .then(|| args.get(0).to_js_string(vm))
        .transpose()?;
    Ok(Symbol::new(vm, description, SymbolKind::Unique).into())
}

fn registered(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let description = args.get(0).to_js_string(vm)?;
    Ok(Symbol::registered(vm, description).into())
}

fn key_for(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let symbol = require_symbol(vm, args.get(0))?;
    Ok(if symbol.kind == SymbolKind::Registered {
        description(symbol)
    } else {
        Value::UNDEFINED
    })
}

fn require_symbol(vm: &mut Vm, value: Value) -> JsResult<Gc<Symbol>> {
    value
        .as_symbol()
        .ok_or_else(|| vm.type_error(format!("{value:?} is not a symbol")))
}

fn this_symbol(vm: &mut Vm, args: &Args<'_>) -> JsResult<Gc<Symbol>> {
    require_symbol(vm, unwrap_primitive(args.this))
}

fn description(symbol: Gc<Symbol>) -> Value {
    symbol.description.map_or(Value::UNDEFINED, Value::from)
}

fn value_of(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    this_symbol(vm, args).map(Value::from)
}

fn to_string(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let symbol = this_symbol(vm, args)?;
    descriptive_string(vm, symbol).map(Value::from)
}

/// [SymbolDescriptiveString](https://tc39.es/ecma262/#sec-symboldescriptivestring)
pub fn descriptive_string(vm: &mut Vm, symbol: Gc<Symbol>) -> JsResult<Gc<JsString>> {
    let mut text = StringBuilder::new();
    text.push_str("Symbol(");
    symbol
        .description
        .map_or(Ok(()), |description| text.push_string(vm, description))?;
    text.push_str(")");
    text.finish(vm)
}
