//! The built-ins that compiled code calls directly, with their arguments in registers.
//!
//! Each is the ordinary function, inlined into a wrapper. None may tell a missing argument from
//! `undefined` unless the compiler's rule asks for that argument, and none may run JavaScript or
//! change an object when it is given only primitives.

use tiderace_runtime::function::Args;
use tiderace_runtime::heap::Gc;
use tiderace_runtime::library::{Builtin, DirectFunction};
use tiderace_runtime::object::Object;
use tiderace_runtime::{Value, Vm, trampoline};

use crate::string::{extract, pad, search, unicode};
use crate::{number, string};

macro_rules! direct {
    ($function:path) => {{
        extern "C" fn direct(
            vm: &mut Vm,
            callee: Gc<Object>,
            this: Value,
            first: Value,
            second: Value,
        ) -> Value {
            if vm.poll().is_err() {
                return Value::THROWN;
            }
            let args = Args {
                callee,
                this,
                new_target: Value::UNDEFINED,
                values: &[first, second],
            };
            $function(vm, &args).unwrap_or(Value::THROWN)
        }
        trampoline!(direct)
    }};
}

pub(crate) fn function_of(builtin: Builtin) -> Option<DirectFunction> {
    Some(match builtin {
        Builtin::Number => direct!(number::construct),
        Builtin::NumberToFixed => direct!(number::to_fixed),
        Builtin::NumberToString => direct!(number::to_string),
        Builtin::ParseFloat => direct!(number::parse_float),
        Builtin::ParseInt => direct!(number::parse_int),
        Builtin::String => direct!(string::construct),
        Builtin::StringAt => direct!(extract::at),
        Builtin::StringEndsWith => direct!(search::ends_with),
        Builtin::StringIncludes => direct!(search::includes),
        Builtin::StringIndexOf => direct!(search::index_of),
        Builtin::StringLastIndexOf => direct!(search::last_index_of),
        Builtin::StringPadEnd => direct!(pad::pad_end),
        Builtin::StringPadStart => direct!(pad::pad_start),
        Builtin::StringRepeat => direct!(pad::repeat),
        Builtin::StringSlice => direct!(extract::slice),
        Builtin::StringStartsWith => direct!(search::starts_with),
        Builtin::StringSubstr => direct!(extract::substr),
        Builtin::StringSubstring => direct!(extract::substring),
        Builtin::StringToLowerCase => direct!(unicode::to_lower_case),
        Builtin::StringToUpperCase => direct!(unicode::to_upper_case),
        Builtin::StringTrim => direct!(extract::trim_both),
        _ => return None,
    })
}
