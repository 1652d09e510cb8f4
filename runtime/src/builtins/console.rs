//! What the host adds to the language: `print`, `console` and `performance`.

use super::{Member, Spec};
use crate::function::Args;
use crate::{JsResult, Value, Vm};

pub(super) static CONSOLE: Spec = Spec::object(&[Member::method("log", 0, print), Member::tag("console")]);

pub(super) fn print(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let words = args.values.iter().map(|value| Ok(value.to_js_string(vm)?.to_string()));
    let line = words.collect::<JsResult<Vec<_>>>()?.join(" ");
    writeln!(vm.output, "{line}").map_err(|error| vm.type_error(format!("Cannot write the output: {error}")))?;
    Ok(Value::UNDEFINED)
}
