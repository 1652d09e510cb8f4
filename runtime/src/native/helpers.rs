//! The generic form of each operation, so that no construct keeps a function from being compiled.
#![allow(unsafe_code)]

use tiderace_frontend::tree::{BinaryOp, CompareOp, RuntimeFunction, UnaryOp};

use super::Trampoline;
use crate::bigint::JsBigInt;
use crate::coroutine::{Coroutine, conclude};
use crate::feedback::{ElementSlot, PropertySlot, Query};
use crate::function::{Closure, FunctionData};
use crate::heap::{Gc, Managed, Values};
use crate::iterator::NativeIterator;
use crate::object::keyed::{Map, Set, WeakMap};
use crate::object::{Array, DataView, Instance, Object, ShapeId};
use crate::{JsResult, Value, Vm, context, language, ops, trampoline};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HelperEffects {
    /// It does not throw, and changes nothing that exists.
    Allocates,
    /// It does not throw, and changes only what compiled code never reads.
    Advances,
    /// It changes nothing that exists.
    Throws,
    /// It may run JavaScript, throw, and invalidate the code that called it.
    Anything,
}

/// A row is a name with its operator, the effects, the arguments, an optional list of further
/// values, and the body.
macro_rules! helpers {
    ($vm:ident; $(
        $name:ident $(<$operator:ident: $operator_type:ty>)? $effects:ident
        ($($argument:ident: $type:ty),* $(; $list:ident)?) => $body:expr;
    )*) => {
        /// Takes the `Vm`, its operator, its arguments, and its list as a count and an address. It
        /// returns a value, or [`Value::THROWN`].
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Helper { $($name $(($operator_type))?),* }

        #[allow(unused_variables)]
        impl Helper {
            pub fn effects(self) -> HelperEffects {
                match self { $(Helper::$name { .. } => HelperEffects::$effects),* }
            }

            pub fn operator(self) -> Option<u8> {
                match self {
                    $(Helper::$name $(($operator))? => None $(.or(Some($operator as u8)))?),*
                }
            }

            /// How many arguments come before the list, if it takes one.
            pub fn list_start(self) -> Option<usize> {
                match self {
                    $(Helper::$name { .. } => {
                        let arguments: &[&str] = &[$(stringify!($argument)),*];
                        None $(.or(Some((stringify!($list), arguments.len()).1)))?
                    })*
                }
            }

            pub fn trampoline(self) -> Trampoline {
                match self {
                    $(Helper::$name { .. } => {
                        unsafe extern "C" fn helper(
                            $vm: &mut Vm, $($operator: $operator_type,)? $($argument: $type,)*
                            $(count: usize, $list: *const Value)?
                        ) -> Value {
                            // SAFETY: compiled code passes that many values, which stay in place
                            // during the call.
                            $(let $list = unsafe { std::slice::from_raw_parts($list, count) };)?
                            let result: JsResult<Value> = $body;
                            result.unwrap_or(Value::THROWN)
                        }
                        trampoline!(helper)
                    })*
                }
            }
        }
    };
}

helpers! { vm;
    Binary<op: BinaryOp> Anything (left: Value, right: Value) => ops::binary(vm, op, left, right);
    Compare<op: CompareOp> Anything (left: Value, right: Value)
        => ops::compare(vm, op, left, right).map(Value::from);
    Unary<op: UnaryOp> Anything (value: Value) => ops::unary(vm, op, value);
    Concatenate Throws (left: Value, right: Value) => concatenate(vm, left, right);
    CompareStrings<op: CompareOp> Allocates (left: Value, right: Value)
        => ops::compare(vm, op, left, right).map(Value::from);
    NumberToString Allocates (number: Value) => ops::unary(vm, UnaryOp::ToString, number);
    BigIntBinary<op: BinaryOp> Allocates (left: Value, right: Value)
        => Ok(crate::bigint::binary_or_hole(vm, op, left, right));
    CompareBigInts Allocates (left: Gc<JsBigInt>, right: Gc<JsBigInt>)
        => Ok(Value::int(left.integer().cmp(&right.integer()) as i32));
    TypeOf Allocates (value: Value) => Ok(ops::type_of(vm, value));
    SloppyThis Allocates (this: Value) => Ok(this.to_sloppy_this(vm));
    CheckInitialized Throws (value: Value, name: Value)
        => if value.is_hole() { Err(vm.uninitialized(name)) } else { Ok(value) };

    LoadGlobal Anything (slot: &PropertySlot, for_typeof: Value)
        => slot.load_global(vm, for_typeof.is_truthy());
    StoreGlobal Anything (slot: &PropertySlot, value: Value)
        => slot.store_global(vm, value).map(|()| value);
    GetProperty Anything (slot: &PropertySlot, target: Value, receiver: Value)
        => slot.get(vm, target, receiver);
    PutProperty Anything (slot: &PropertySlot, target: Value, value: Value)
        => slot.put(vm, target, value).map(|()| value);
    GetElement Anything (slot: &ElementSlot, target: Value, key: Value)
        => slot.get(vm, target, key);
    PutElement Anything (slot: &ElementSlot, target: Value, key: Value, value: Value)
        => slot.put(vm, target, key, value).map(|()| value);
    // The hole says that the lookup is not plain.
    LookUpNamed Allocates (target: Value, key: Value) => look_up(vm, Query::Named, target, key);
    LookUpComputed Allocates (target: Value, key: Value)
        => look_up(vm, Query::Computed, target, key);
    LookUpHas Allocates (target: Value, key: Value) => look_up(vm, Query::Has, target, key);
    LookUpHasOwn Allocates (target: Value, key: Value) => look_up(vm, Query::HasOwn, target, key);
    In Anything (key: Value, target: Value) => vm.has_in(key, target).map(Value::from);
    InstanceOf Anything (value: Value, constructor: Value)
        => ops::instance_of(vm, value, constructor).map(Value::from);
    GetPrototype Allocates (object: Gc<Object>)
        => Ok(object.shape(vm).prototype.map_or(Value::NULL, Value::from));
    IteratesAsArray Allocates (value: Value) => Ok(vm.iterates_as_array(value).into());
    MapGet Allocates (map: Map, key: Value) => Ok(map.lookup(vm, key).unwrap_or_default());
    MapHas Allocates (map: Map, key: Value) => Ok(map.contains(vm, key).into());
    MapSize Allocates (map: Map) => Ok(map.size().into());
    SetHas Allocates (set: Set, key: Value) => Ok(set.contains(vm, key).into());
    SetSize Allocates (set: Set) => Ok(set.size().into());
    WeakMapGet Allocates (map: WeakMap, key: Value) => Ok(map.lookup(vm, key).unwrap_or_default());
    StepsPlainly<kind: NativeIterator> Allocates (iterator: Value)
        => Ok(kind.steps_plainly(vm, iterator).into());
    // The hole stands for the end.
    StepPlainly<kind: NativeIterator> Advances (iterator: Value)
        => kind.step(vm, iterator).map(|value| value.unwrap_or(Value::HOLE));
    ViewWindow Allocates (view: Gc<Instance<DataView>>) => Ok(view.data().window.into());

    Call Anything (callee: Value, this: Value; arguments)
        => vm.call_at_site(callee, this, arguments);
    Construct Anything (callee: Value, new_target: Value; arguments)
        => vm.construct_at_site(callee, new_target, arguments);
    CallSpread Anything (callee: Value, this: Value, list: Value)
        => vm.spread_arguments(list)
            .and_then(|arguments| vm.call_at_site(callee, this, &arguments));
    ConstructSpread Anything (callee: Value, new_target: Value, list: Value)
        => vm.spread_arguments(list)
            .and_then(|arguments| vm.construct_at_site(callee, new_target, &arguments));
    Runtime<function: RuntimeFunction> Anything (; arguments)
        => language::call_runtime(vm, function, arguments);

    CreateCoroutine Anything (closure: Gc<Closure>)
        => Coroutine::for_call(vm, closure).map(Value::from);
    Await Anything (coroutine: Gc<Coroutine>, value: Value) => coroutine.await_value(vm, value);
    ResolveAsync Anything (coroutine: Value, value: Value) => conclude(vm, coroutine, Ok(value));

    // A second closure ends the assumption that its literal has only one.
    CreateClosure Anything (data: Managed<FunctionData>, context: Value)
        => Ok(Closure::new(vm, data, context).into());
    CreateContext Allocates (parent: Value, size: u32)
        => Ok(context::create(vm, parent, size).into());
    CloneContext Allocates (context: Gc<Values>)
        => Ok(context.resized(vm, context.capacity()).into());
    CreateReceiver Allocates (shape: ShapeId) => Ok(create_receiver(vm, shape));
    CreateArray Allocates (; values) => Ok(Array::from_values(vm, values).into());
    CreateArguments Allocates (callee: Value; values)
        => Ok(vm.create_arguments(Some(callee).filter(|callee| !callee.is_hole()), values).into());
    CreateRest Allocates (parameter_count: u32; values)
        => Ok(vm.create_rest(parameter_count as usize, values).into());
}

#[inline(always)]
fn look_up(vm: &mut Vm, query: Query, target: Value, key: Value) -> JsResult<Value> {
    Ok(vm.look_up(query, target, key).unwrap_or(Value::HOLE))
}

/// The operands are strings or numbers.
fn concatenate(vm: &mut Vm, left: Value, right: Value) -> JsResult<Value> {
    let sum = match (left.as_string(), right.as_string()) {
        (Some(left), Some(right)) => left.concat(vm, right),
        (Some(left), None) if let Some(int @ 0..) = right.as_int() => {
            left.concat_digits(vm, int as u32)
        }
        _ => return ops::binary(vm, BinaryOp::Add, left, right),
    };
    sum.map(Value::from)
}

fn create_receiver(vm: &mut Vm, shape: ShapeId) -> Value {
    let shape = vm.shape(shape);
    shape.track_allocation();
    Object::with_shape(vm, shape).into()
}

pub const APPLY_TO_NUMBER: Trampoline = trampoline!(apply_to_number);

/// `function` is the address of a `fn(f64) -> f64`.
///
/// # Safety
/// It must be.
unsafe extern "C" fn apply_to_number(_: &mut Vm, function: *const (), number: f64) -> f64 {
    // SAFETY: the caller promises it.
    unsafe { std::mem::transmute::<*const (), fn(f64) -> f64>(function)(number) }
}
