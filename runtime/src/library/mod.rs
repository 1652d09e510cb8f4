//! All that the runtime knows of the standard library, which is the crate `tiderace-builtins`.
//!
//! That crate depends on this one, and fills in one [`Library`] for [`Vm::new`]. Built-ins are
//! known here by enums: an object by [`Intrinsic`], and a function by [`Builtin`] or [`Original`].

mod builtin;
mod intrinsic;
mod state;

pub use builtin::{Builtin, Original, Steps};
pub use intrinsic::Intrinsic;
pub use state::LibraryState;
use tiderace_frontend::{CheckRegExp, ParseOptions};

use crate::heap::Gc;
use crate::native::Trampoline;
use crate::object::Object;
use crate::string::JsString;
use crate::{JsResult, Value, Vm};

/// A function of `Math` that maps one number to another.
pub type MathFunction = fn(f64) -> f64;

/// A built-in that takes its callee, its receiver and two arguments in registers. It returns
/// [`Value::THROWN`] if it throws, and runs no JavaScript unless it is given an object.
pub type DirectFunction = Trampoline;

/// The functions of the library that the runtime and the compiler call.
pub struct Library {
    // An intrinsic is installed in three steps, each as late as possible. None runs JavaScript.
    /// Makes the object, with its prototype and without its properties.
    pub create_intrinsic: fn(&mut Vm, Intrinsic) -> Gc<Object>,
    /// Gives it the keys of its properties, by [`Gc::add_deferred`].
    pub add_properties: fn(&mut Vm, Gc<Object>, Intrinsic),
    /// Makes the value of the property that was deferred with this row number.
    pub make_property: fn(&mut Vm, Intrinsic, u16) -> Value,

    // Syntax whose meaning is in the library. `RuntimeFunction` documents the arguments.
    pub check_regexp: CheckRegExp,
    pub create_regexp: fn(&mut Vm, Value, Value) -> JsResult<Value>,
    pub get_async_iterator: fn(&mut Vm, Value) -> JsResult<Value>,
    pub get_dispose_method: fn(&mut Vm, Value, bool) -> JsResult<Value>,
    pub suppress_error: fn(&mut Vm, Value, Value) -> Value,
    /// For JSON modules.
    pub parse_json: fn(&mut Vm, Gc<JsString>) -> JsResult<Value>,

    // The runtime functions that only the built-ins written in JavaScript call.
    pub array_species_create: fn(&mut Vm, Value, Value) -> JsResult<Value>,
    pub flatten_element: fn(&mut Vm, Value, Value, Value) -> JsResult<Value>,
    pub collect_for_sort: fn(&mut Vm, Value, Value) -> JsResult<Value>,
    pub sort_as_strings: fn(&mut Vm, Value, Value) -> JsResult<Value>,
    pub store_sorted: fn(&mut Vm, Value, Value, Value) -> JsResult<Value>,
    pub typed_array_length: fn(&mut Vm, Value) -> JsResult<Value>,
    pub typed_array_species_create: fn(&mut Vm, Value, Value) -> JsResult<Value>,

    /// What compiled code calls in place of a built-in, if that is a [`MathFunction`].
    pub math_function: fn(Builtin) -> Option<MathFunction>,
    /// The same for a [`DirectFunction`].
    pub direct_function: fn(Builtin) -> Option<DirectFunction>,

    pub new_state: fn() -> LibraryState,
    /// Calls the callbacks of `FinalizationRegistry` that are due. The job queue is empty.
    pub clean_up_registries: fn(&mut Vm) -> JsResult<()>,
    /// Drops what the library holds and no script can drop, after the heap limit has stopped one.
    pub release_memory: fn(&mut Vm),
}

impl Library {
    /// The options for a source that is compiled without an engine, and so without limits.
    pub fn parse_options(&self, allow_natives: bool) -> ParseOptions {
        ParseOptions {
            allow_natives,
            check_regexp: Some(self.check_regexp),
            ..ParseOptions::default()
        }
    }
}
