//! Code made from strings: `eval`, and the constructors of the four kinds of function.

use std::fmt::Write;
use std::sync::Arc;

use tiderace_frontend::source::Source;
use tiderace_frontend::tree::{Descriptor, Flavor, FunctionTree};
use tiderace_frontend::{OuterScope, compile_eval, compile_function};

use super::descriptor;
use crate::builtins::{Intrinsic, Spec};
use crate::error::STACK_TRACE_LIMIT;
use crate::function::{Args, Closure, FunctionData};
use crate::heap::Gc;
use crate::string::{Chars, JsString};
use crate::{JsResult, Value, Vm};

pub(crate) static EVAL: Spec = Spec::function("eval", 1, |vm, args| {
    let global = vm.global().into();
    perform_eval(vm, args.get(0), None, Value::UNDEFINED, global)
});

pub(super) fn direct(vm: &mut Vm, source: Value, context: Value, scope: Value) -> JsResult<Value> {
    let Descriptor::Scope(scope) = descriptor(scope) else { return Ok(source) };
    perform_eval(vm, source, Some(scope), context, Value::UNDEFINED)
}

/// [PerformEval](https://tc39.es/ecma262/#sec-performeval)
fn perform_eval(
    vm: &mut Vm,
    source: Value,
    caller: Option<&OuterScope>,
    context: Value,
    this: Value,
) -> JsResult<Value> {
    let Some(text) = source.as_string() else { return Ok(source) };
    let source = Arc::new(Source::new("<eval>", source_text(vm, text)?).with_referrer(referrer(vm)));
    let tree = compile_eval(source, caller, vm.parse_options).map_err(|error| vm.syntax_error(error.message))?;
    note_compiled(vm, &tree);
    vm.run_top_level(tree, context, this)
}

/// [CreateDynamicFunction](https://tc39.es/ecma262/#sec-createdynamicfunction)
pub fn create_dynamic_function(vm: &mut Vm, args: &Args<'_>, flavor: Flavor) -> JsResult<Value> {
    let (keyword, default_prototype) = match flavor {
        Flavor::Plain => ("function", Intrinsic::FunctionPrototype),
        Flavor::Generator => ("function*", Intrinsic::GeneratorFunctionPrototype),
        Flavor::Async => ("async function", Intrinsic::AsyncFunctionPrototype),
        Flavor::AsyncGenerator => ("async function*", Intrinsic::AsyncGeneratorFunctionPrototype),
    };
    let texts = args.values.iter().map(|value| value.to_js_string(vm).and_then(|text| source_text(vm, text)));
    let mut parameters = texts.collect::<JsResult<Vec<_>>>()?;
    let body = parameters.pop().unwrap_or_default();
    let compiled = compile_function(keyword, &parameters.join(","), &body, referrer(vm), vm.parse_options);
    let tree = compiled.map_err(|error| vm.syntax_error(error.message))?;
    note_compiled(vm, &tree);
    let prototype = args.new_prototype(vm, default_prototype)?;
    let data = FunctionData::new(vm, tree);
    let function = Closure::new(vm, data, Value::UNDEFINED).object();
    function.set_prototype_of(vm, Some(prototype))?;
    Ok(function.into())
}

/// Trees live in Rust's heap, so a program that compiles much and allocates little must bring on collections too.
fn note_compiled(vm: &mut Vm, tree: &FunctionTree) {
    const TREE_BYTES_PER_SOURCE_BYTE: usize = 8;
    vm.heap.note_external_bytes(tree.source.text.len() * TREE_BYTES_PER_SOURCE_BYTE);
}

/// That of the running script or module.
fn referrer(vm: &Vm) -> String {
    let caller = vm.stack_trace(STACK_TRACE_LIMIT).into_iter().find(|frame| !frame.tree.source.is_builtin);
    caller.map(|frame| frame.tree.source.referrer.clone()).unwrap_or_default()
}

/// The parser takes UTF-8, so a lone surrogate becomes the escape that means it in strings and patterns.
fn source_text(vm: &mut Vm, string: Gc<JsString>) -> JsResult<String> {
    // Compiling cannot be interrupted, so the heap limit must bound it beforehand.
    const COMPILING_BYTES_PER_SOURCE_BYTE: usize = 32;
    vm.check_allocation(string.len() * COMPILING_BYTES_PER_SOURCE_BYTE)?;
    if let Chars::Latin1(bytes) = string.chars(vm) {
        return Ok(bytes.iter().map(|&byte| char::from(byte)).collect());
    }
    let mut text = String::with_capacity(string.len());
    for decoded in char::decode_utf16(string.chars(vm).iter()) {
        match decoded {
            Ok(character) => text.push(character),
            Err(lone) => {
                let is_escaped = text.bytes().rev().take_while(|&byte| byte == b'\\').count() % 2 == 1;
                let _ = write!(text, "{}u{:04x}", if is_escaped { "" } else { "\\" }, lone.unpaired_surrogate());
            }
        }
    }
    Ok(text)
}
