//! The methods of Annex B that wrap a string in an HTML element.

use tiderace_runtime::function::Args;
use tiderace_runtime::string::StringBuilder;
use tiderace_runtime::{JsResult, Value, Vm};

use super::{append_value, this_string};

/// [CreateHTML](https://tc39.es/ecma262/#sec-createhtml)
pub(super) fn element(
    vm: &mut Vm,
    args: &Args<'_>,
    tag: &str,
    attribute: Option<&str>,
) -> JsResult<Value> {
    let content = this_string(vm, args)?;
    let mut html = StringBuilder::new();
    html.push_str(&format!("<{tag}"));
    if let Some(attribute) = attribute {
        html.push_str(&format!(" {attribute}=\""));
        for unit in args.get(0).to_js_string(vm)?.chars(vm).iter() {
            if unit == u16::from(b'"') {
                html.push_str("&quot;")
            } else {
                html.push(unit)
            }
            html.check_limits(vm)?;
        }
        html.push_str("\"");
    }
    html.push_str(">");
    append_value(vm, &mut html, content.into())?;
    html.push_str(&format!("</{tag}>"));
    Ok(html.finish(vm)?.into())
}
