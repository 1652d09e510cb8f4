//! [PromiseCapability records](https://tc39.es/ecma262/#sec-promisecapability-records).

use super::{Outcome, Promise};
use crate::function::{Args, NativeFunction};
use crate::heap::Values;
use crate::library::Intrinsic;
use crate::{JsResult, Value, Vm};

#[derive(Clone, Copy)]
pub enum Capability {
    /// From the original constructor, whose resolving functions need not exist until a program
    /// could see them.
    Original(Promise),
    Foreign {
        promise: Value,
        functions: [Value; 2],
    },
}

impl Capability {
    /// [NewPromiseCapability](https://tc39.es/ecma262/#sec-newpromisecapability)
    pub fn new(vm: &mut Vm, constructor: Value) -> JsResult<Capability> {
        if constructor == vm.intrinsic(Intrinsic::Promise).into() {
            return Ok(Capability::Original(Promise::pending(vm)));
        }
        let received = Values::from_slice(vm, &[Value::UNDEFINED; 2]);
        let executor = NativeFunction::closure(vm, "", 2, receive_functions, &[received.into()]);
        let promise = vm
            .construct(constructor, &[executor.into()], constructor)?
            .into();
        let functions = [received.get(0), received.get(1)];
        if !functions.iter().all(|function| function.is_callable()) {
            return Err(
                vm.type_error("The constructor of a promise must give its executor two functions")
            );
        }
        Ok(Capability::Foreign { promise, functions })
    }

    #[inline]
    pub fn promise(self) -> Value {
        match self {
            Capability::Original(promise) => promise.into(),
            Capability::Foreign { promise, .. } => promise,
        }
    }

    /// `resolve` and `reject`. Ask once, before the promise is resolved.
    pub fn functions(self, vm: &mut Vm) -> [Value; 2] {
        match self {
            Capability::Original(promise) => promise.resolving_functions(vm),
            Capability::Foreign { functions, .. } => functions,
        }
    }

    /// Calls `resolve` or `reject`.
    pub fn conclude(self, vm: &mut Vm, outcome: Outcome) -> JsResult<()> {
        match (self, outcome) {
            (Capability::Original(promise), _) => promise.conclude(vm, 0, outcome),
            (
                Capability::Foreign {
                    functions: [function, _],
                    ..
                },
                Ok(value),
            )
            | (
                Capability::Foreign {
                    functions: [_, function],
                    ..
                },
                Err(value),
            ) => vm.call(function, Value::UNDEFINED, &[value]).map(drop),
        }
    }

    /// As one value: the promise if it is an original, and otherwise a cell that no program may
    /// see.
    #[inline]
    pub fn pack(self, vm: &mut Vm) -> Value {
        match self {
            Capability::Original(promise) => promise.into(),
            Capability::Foreign {
                promise,
                functions: [resolve, reject],
            } => Values::from_slice(vm, &[promise, resolve, reject]).into(),
        }
    }

    #[inline]
    pub(super) fn unpack(packed: Value) -> Option<Capability> {
        packed.as_instance().map(Capability::Original).or_else(|| {
            let fields = packed.cast::<Values>()?;
            Some(Capability::Foreign {
                promise: fields.get(0),
                functions: [fields.get(1), fields.get(2)],
            })
        })
    }
}

fn receive_functions(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let received = args
        .captured(vm)
        .get(0)
        .cast::<Values>()
        .expect("it captures a pair");
    if !received.get(0).is_undefined() || !received.get(1).is_undefined() {
        return Err(vm.type_error("The executor of a promise has been called already"));
    }
    (0..2).for_each(|index| received.set(vm, index, args.get(index)));
    Ok(Value::UNDEFINED)
}
