//! Functions written in Rust.

use super::require_realm;
use crate::heap::{CellKind, Gc, Values, trace_fields};
use crate::library::{Intrinsic, Original};
use crate::object::{Instance, Object, Payload, object_type};
use crate::realm::CommonShape;
use crate::string::{JsString, Name};
use crate::{JsResult, Value, Vm};

pub type NativeFn = fn(&mut Vm, &Args<'_>) -> JsResult<Value>;

pub struct Args<'a> {
    pub callee: Gc<Object>,
    pub this: Value,
    /// `undefined` in a call.
    pub new_target: Value,
    pub values: &'a [Value],
}

impl Args<'_> {
    /// `undefined` if it was not passed.
    #[inline]
    pub fn get(&self, index: usize) -> Value {
        self.values.get(index).copied().unwrap_or_default()
    }

    #[inline]
    pub fn rest(&self, from: usize) -> &[Value] {
        self.values.get(from..).unwrap_or_default()
    }

    /// What [`NativeFunction::closure`] was given.
    #[inline]
    pub fn captured(&self, vm: &Vm) -> Gc<Values> {
        self.callee
            .cast::<NativeFunction>()
            .map_or(vm.empty_values(), |native| native.captured)
    }

    /// The receiver, which must have the internal slots `T`. `kind` names them in the error.
    #[inline]
    pub fn this_instance<T: Payload>(&self, vm: &mut Vm, kind: &str) -> JsResult<Gc<Instance<T>>> {
        self.this
            .as_instance()
            .ok_or_else(|| vm.type_error(format!("{:?} is not a {kind}", self.this)))
    }

    #[inline]
    pub fn require_new(&self, vm: &mut Vm, constructor: &str) -> JsResult<()> {
        if self.new_target.is_undefined() {
            return Err(vm.type_error(format!("Constructor {constructor} requires 'new'")));
        }
        Ok(())
    }

    /// [GetPrototypeFromConstructor](https://tc39.es/ecma262/#sec-getprototypefromconstructor), or
    /// `default` in a call.
    #[inline]
    pub fn new_prototype(&self, vm: &mut Vm, default: Intrinsic) -> JsResult<Gc<Object>> {
        let Some(subclass) = self
            .new_target
            .as_object()
            .filter(|&target| target != self.callee)
        else {
            return Ok(vm.intrinsic(default));
        };
        let prototype = self.new_target.get(vm, Name::prototype)?.as_object();
        prototype.map_or_else(
            || require_realm(vm, subclass).map(|()| vm.intrinsic(default)),
            Ok,
        )
    }
}

#[repr(C)]
pub struct NativeFunction {
    pub base: Object,
    pub function: NativeFn,
    pub name: Gc<JsString>,
    pub length: u32,
    captured: Gc<Values>,
    /// Which built-in it is, if the engine has to recognize it.
    pub(crate) original: Option<Original>,
}

object_type!(NativeFunction, CellKind::NativeFunction);
trace_fields!(NativeFunction { base, name, captured } no_cells { function, length, original });

impl NativeFunction {
    pub fn new(vm: &mut Vm, name: &str, length: u32, function: NativeFn) -> Gc<NativeFunction> {
        NativeFunction::closure(vm, name, length, function, &[])
    }

    /// A function that finds `captured` in [`Args::captured`].
    #[inline]
    pub fn closure(
        vm: &mut Vm,
        name: &str,
        length: u32,
        function: NativeFn,
        captured: &[Value],
    ) -> Gc<NativeFunction> {
        NativeFunction::create(vm, name, length, function, captured, None)
    }

    /// A function of the library, which [`Original::of`] recognizes as `original`.
    pub fn known_as(
        vm: &mut Vm,
        name: &str,
        length: u32,
        function: NativeFn,
        original: Option<Original>,
    ) -> Gc<NativeFunction> {
        NativeFunction::create(vm, name, length, function, &[], original)
    }

    fn create(
        vm: &mut Vm,
        name: &str,
        length: u32,
        function: NativeFn,
        captured: &[Value],
        original: Option<Original>,
    ) -> Gc<NativeFunction> {
        let captured = if captured.is_empty() {
            vm.empty_values()
        } else {
            Values::from_slice(vm, captured)
        };
        let name = if name.is_empty() {
            vm.string(Name::empty)
        } else {
            JsString::new(vm, name)
        };
        let shape = vm.common_shape(CommonShape::NativeFunction);
        let base = Object::base(vm, CellKind::NativeFunction, shape.id, Object::LAZY);
        vm.allocate(
            NativeFunction {
                base,
                function,
                name,
                length,
                captured,
                original,
            },
            0,
        )
    }
}
