//! `Symbol.matchAll` and the
//! [iterators](https://tc39.es/ecma262/#sec-regexp-string-iterator-objects) that it returns.

use tiderace_runtime::function::Args;
use tiderace_runtime::heap::Gc;
use tiderace_runtime::library::Intrinsic;
use tiderace_runtime::object::{Instance, Object, Payload};
use tiderace_runtime::string::{JsString, Name};
use tiderace_runtime::{JsResult, Value, Vm, trace_fields};

use super::exec::regexp_exec;
use super::matching::{Mode, next_global_match};
use super::this_object;
use crate::{Member, Spec};

pub(crate) static PROTOTYPE: Spec = Spec::object(&[
    Member::method("next", 0, next),
    Member::tag("RegExp String Iterator"),
])
.inherits(Some(Intrinsic::IteratorPrototype));

struct Matches {
    /// `None` once the iterator is done.
    matcher: Option<Gc<Object>>,
    subject: Gc<JsString>,
    mode: Mode,
}

trace_fields!(Matches { matcher, subject } no_cells { mode });

impl Payload for Matches {}

pub(super) fn match_all(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let object = this_object(vm, args)?;
    let subject = args.get(0).to_js_string(vm)?;
    let constructor = object.species_constructor(vm, Intrinsic::RegExp)?;
    let (flags, mode) = Mode::read(vm, object)?;
    let matcher = vm.construct(constructor, &[args.this, flags.into()], constructor)?;
    let last_index = object.get(vm, Name::lastIndex)?.to_length(vm)?;
    matcher.set(vm, Name::lastIndex, last_index.into())?;
    let prototype = vm.intrinsic(Intrinsic::RegExpStringIteratorPrototype);
    Ok(Instance::new(
        vm,
        Some(prototype),
        Matches {
            matcher: Some(matcher),
            subject,
            mode,
        },
    )
    .into())
}

fn next(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let iterator = args.this_instance::<Matches>(vm, "RegExp string iterator")?;
    let Matches {
        matcher,
        subject,
        mode,
    } = *iterator.data();
    let result = match matcher {
        Some(matcher) if mode.global => {
            next_global_match(vm, matcher, subject, mode.unicode)?.map(|(result, _)| result)
        }
        Some(matcher) => regexp_exec(vm, matcher, subject)?,
        None => None,
    };
    if result.is_none() || !mode.global {
        iterator.data_mut(vm).matcher = None;
    }
    Ok(vm.iterator_result(
        result.map_or(Value::UNDEFINED, Value::from),
        result.is_none(),
    ))
}
