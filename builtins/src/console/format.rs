//! The [formatter](https://console.spec.whatwg.org/#formatter): a message from the arguments of
//! `console.log`.

use tiderace_runtime::function::Closure;
use tiderace_runtime::heap::Charge;
use tiderace_runtime::library::Intrinsic;
use tiderace_runtime::string::Name;
use tiderace_runtime::{JsResult, Value, Vm};

use super::text_of;
use crate::inspect::{inspect, inspect_to_depth};

pub(super) fn format(vm: &mut Vm, values: &[Value]) -> JsResult<String> {
    let [first, rest @ ..] = values else {
        return Ok(String::new());
    };
    let (mut text, mut rest) = (show(vm, *first)?, rest);
    if first.as_string().is_some() && !rest.is_empty() && text.contains('%') {
        let template = std::mem::take(&mut text);
        let mut charge = Charge::default();
        let mut characters = template.chars().peekable();
        while let Some(character) = characters.next() {
            vm.poll()?;
            let takes = |next: &char| {
                character == '%' && (*next == '%' || !rest.is_empty() && "sdifjoOc".contains(*next))
            };
            match (characters.next_if(takes), rest) {
                (Some(specifier @ 'A'..), [value, others @ ..]) => {
                    charge.raise_to(vm, template.len() + text.len())?;
                    text += &convert(vm, specifier, *value)?;
                    rest = others;
                }
                _ => text.push(character),
            }
        }
    }
    append_all(vm, &mut text, rest)?;
    Ok(text)
}

/// Appends each value after a space.
pub(super) fn append_all(vm: &mut Vm, text: &mut String, values: &[Value]) -> JsResult<()> {
    let mut charge = Charge::default();
    for &value in values {
        charge.raise_to(vm, text.len())?;
        text.push(' ');
        text.push_str(&show(vm, value)?);
    }
    Ok(())
}

fn show(vm: &mut Vm, value: Value) -> JsResult<String> {
    match value.as_string() {
        Some(string) => string.to_utf8(vm),
        None => inspect(vm, value),
    }
}

fn convert(vm: &mut Vm, specifier: char, value: Value) -> JsResult<String> {
    match specifier {
        'c' => Ok(String::new()),
        'O' => inspect(vm, value),
        'o' => inspect_to_depth(vm, value, 4),
        'j' => {
            let text =
                Value::from(vm.intrinsic(Intrinsic::Json)).invoke(vm, "stringify", &[value])?;
            text_of(vm, text)
        }
        's' if !value.is_object() => show(vm, value),
        's' if value.is_callable()
            || value.get(vm, Name::toString)?.cast::<Closure>().is_some() =>
        {
            text_of(vm, value)
        }
        's' => inspect_to_depth(vm, value, 0),
        _ if value.as_symbol().is_some() => Ok("NaN".to_owned()),
        'd' | 'i' if value.as_bigint().is_some() => inspect(vm, value),
        'd' => value
            .to_number(vm)
            .and_then(|number| inspect(vm, number.into())),
        _ => {
            let parser = if specifier == 'i' {
                "parseInt"
            } else {
                "parseFloat"
            };
            let number = Value::from(vm.global()).invoke(vm, parser, &[value])?;
            inspect(vm, number)
        }
    }
}
