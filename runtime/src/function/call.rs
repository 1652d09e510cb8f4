//! Calling and constructing from Rust.
#![allow(unsafe_code)]

use std::sync::Arc;

use tiderace_frontend::tree::FunctionTree;

use super::{Args, Closure, FunctionData, NativeFunction};
use crate::heap::Gc;
use crate::object::Object;
use crate::sampling::Activity;
use crate::{JsResult, Throw, Value, Vm};

/// The way into any closure: `(vm, callee, this, new.target, count,
/// arguments)`. A throw returns [`Value::THROWN`].
pub type Entry =
    unsafe extern "C" fn(&mut Vm, Gc<Closure>, Value, Value, usize, *const Value) -> Value;

impl Value {
    /// The result that native code means by this value.
    #[inline]
    pub(crate) fn into_result(self) -> JsResult<Value> {
        if self == Value::THROWN {
            Err(Throw(()))
        } else {
            Ok(self)
        }
    }

    #[inline]
    pub fn as_constructor(self) -> Option<Gc<Object>> {
        self.as_object().filter(|object| object.is_constructor())
    }
}

impl Vm {
    /// [Call](https://tc39.es/ecma262/#sec-call)
    #[inline]
    pub fn call(&mut self, callee: Value, this: Value, values: &[Value]) -> JsResult<Value> {
        match (callee.cast::<Closure>(), callee.as_object()) {
            (Some(closure), _) => self.call_closure(closure, this, Value::UNDEFINED, values),
            (_, Some(callee)) => self.call_native(&Args {
                callee,
                this,
                new_target: Value::UNDEFINED,
                values,
            }),
            _ => Err(self.not_callable(callee)),
        }
    }

    /// [Construct](https://tc39.es/ecma262/#sec-construct). `new_target` must be a constructor.
    pub fn construct(
        &mut self,
        callee: Value,
        values: &[Value],
        new_target: Value,
    ) -> JsResult<Gc<Object>> {
        let (Some(callee), Some(target)) = (callee.as_constructor(), new_target.as_object()) else {
            return Err(self.type_error(format!("{callee:?} is not a constructor")));
        };
        let (result, this) = match callee.cast::<Closure>() {
            Some(closure) => {
                let this = closure.create_receiver(self, target)?;
                (self.call_closure(closure, this, new_target, values)?, this)
            }
            None => (
                self.call_native(&Args {
                    callee,
                    this: Value::UNDEFINED,
                    new_target,
                    values,
                })?,
                Value::HOLE,
            ),
        };
        result
            .as_object()
            .or(this.as_object())
            .ok_or_else(|| self.type_error("A constructor must return an object"))
    }

    /// Runs the top level of a script, a module or an `eval`.
    pub fn run_top_level(
        &mut self,
        tree: Arc<FunctionTree>,
        context: Value,
        this: Value,
    ) -> JsResult<Value> {
        let data = FunctionData::new(self, tree);
        let closure = Closure::new(self, data, context);
        self.call_closure(closure, this, Value::UNDEFINED, &[])
    }

    #[inline]
    pub fn call_closure(
        &mut self,
        callee: Gc<Closure>,
        this: Value,
        new_target: Value,
        values: &[Value],
    ) -> JsResult<Value> {
        let entry = callee.data.entry.get();
        let receivers = [this, new_target];
        // SAFETY: the entry belongs to this closure, and the count to these arguments.
        unsafe { self.call_entry(entry, callee, receivers, values.len(), values.as_ptr()) }
            .into_result()
    }

    /// The one way from Rust into an [`Entry`].
    ///
    /// # Safety
    /// `entry` must be for `callee`, and `arguments` must point to `count` values.
    #[inline(always)]
    pub(crate) unsafe fn call_entry(
        &mut self,
        entry: Entry,
        callee: Gc<Closure>,
        [this, new_target]: [Value; 2],
        count: usize,
        arguments: *const Value,
    ) -> Value {
        // SAFETY: the caller promises it.
        self.reenter(|vm| unsafe { entry(vm, callee, this, new_target, count, arguments) })
    }

    #[inline(always)]
    fn call_native(&mut self, args: &Args<'_>) -> JsResult<Value> {
        self.check_stack()?;
        // Code without a loop may yet call one slow built-in after another.
        self.poll()?;
        if let Some(native) = args.callee.cast::<NativeFunction>() {
            return self.during(Activity::Builtin(native), |vm| (native.function)(vm, args));
        }
        match args.callee.exotic(self) {
            Some(exotic) if Value::from(args.callee).is_callable() => exotic.call(self, args),
            _ => Err(self.not_callable(args.callee.into())),
        }
    }

    /// A call that the source text spells out.
    #[inline(always)]
    pub(crate) fn call_at_site(
        &mut self,
        callee: Value,
        this: Value,
        values: &[Value],
    ) -> JsResult<Value> {
        if let Some(native) = callee.cast::<NativeFunction>() {
            return self.call_native(&Args {
                callee: native.object(),
                this,
                new_target: Value::UNDEFINED,
                values,
            });
        }
        if callee.is_callable() {
            self.call(callee, this, values)
        } else {
            Err(self.bad_callee(callee, "function"))
        }
    }

    pub(crate) fn construct_at_site(
        &mut self,
        callee: Value,
        new_target: Value,
        values: &[Value],
    ) -> JsResult<Value> {
        match callee.as_constructor() {
            Some(_) => self.construct(callee, values, new_target).map(Value::from),
            None => Err(self.bad_callee(callee, "constructor")),
        }
    }

    #[cold]
    pub(crate) fn class_called_without_new(&mut self, class: Gc<Closure>) -> Throw {
        self.type_error(format!(
            "Class constructor {} cannot be invoked without 'new'",
            class.data.tree.display_name
        ))
    }
}
