//! Throwing, and the error objects that the engine makes.

use tiderace_frontend::source::Source;

use crate::heap::{Gc, trace_fields};
use crate::library::Intrinsic;
use crate::object::{Attributes, Instance, Object, Payload};
use crate::stack::StackFrame;
use crate::string::{JsString, Name};
use crate::{Value, Vm};

/// The most frames that an error remembers.
pub const STACK_TRACE_LIMIT: usize = 10;

/// Proof that [`Vm::exception`] has been set.
#[derive(Debug)]
pub struct Throw(pub(crate) ());

pub type JsResult<T> = Result<T, Throw>;

/// The [[ErrorData]] slot.
pub struct ErrorData {
    /// Where the error was made, innermost first.
    pub frames: Vec<StackFrame>,
}

trace_fields! {
    ErrorData {}
    no_cells { frames }
    external_bytes: ErrorData::bytes
}

impl Payload for ErrorData {}

impl ErrorData {
    /// An error without a message.
    pub fn create(vm: &mut Vm, prototype: Gc<Object>) -> Gc<Object> {
        let frames = vm.stack_trace(STACK_TRACE_LIMIT);
        ErrorData::with_frames(vm, prototype, frames)
    }

    pub fn with_frames(vm: &mut Vm, prototype: Gc<Object>, frames: Vec<StackFrame>) -> Gc<Object> {
        let data = ErrorData { frames };
        vm.heap.note_external_bytes(data.bytes());
        Instance::new(vm, Some(prototype), data).object()
    }

    fn bytes(&self) -> usize {
        self.frames.capacity() * size_of::<StackFrame>()
    }
}

impl Vm {
    pub fn throw(&mut self, exception: Value) -> Throw {
        self.exception = exception;
        Throw(())
    }

    /// The exception, unless the program is being stopped, which nothing may catch.
    #[inline]
    pub fn catch(&mut self, throw: Throw) -> JsResult<Value> {
        if self.exception.is_hole() {
            Err(throw)
        } else {
            Ok(std::mem::take(&mut self.exception))
        }
    }

    pub fn new_error(&mut self, prototype: Intrinsic, message: &str) -> Gc<Object> {
        let prototype = self.intrinsic(prototype);
        let error = ErrorData::create(self, prototype);
        let message = JsString::new(self, message);
        error.add_property(self, Name::message, message.into(), Attributes::HIDDEN);
        error
    }

    #[cold]
    pub fn throw_error(&mut self, prototype: Intrinsic, message: impl AsRef<str>) -> Throw {
        let error = self.new_error(prototype, message.as_ref());
        self.throw(error.into())
    }

    pub fn type_error(&mut self, message: impl AsRef<str>) -> Throw {
        self.throw_error(Intrinsic::TypeErrorPrototype, message)
    }

    pub fn range_error(&mut self, message: impl AsRef<str>) -> Throw {
        self.throw_error(Intrinsic::RangeErrorPrototype, message)
    }

    pub fn reference_error(&mut self, message: impl AsRef<str>) -> Throw {
        self.throw_error(Intrinsic::ReferenceErrorPrototype, message)
    }

    pub fn syntax_error(&mut self, message: impl AsRef<str>) -> Throw {
        self.throw_error(Intrinsic::SyntaxErrorPrototype, message)
    }

    #[cold]
    pub fn not_callable(&mut self, value: Value) -> Throw {
        self.type_error(format!("{value:?} is not a function"))
    }

    #[cold]
    pub fn uninitialized(&mut self, name: Value) -> Throw {
        let name = name
            .as_string()
            .map(|name| name.to_string())
            .unwrap_or_default();
        self.reference_error(match name.as_str() {
            "this" => "Must call super constructor before accessing 'this' or returning".to_owned(),
            name => format!("Cannot access '{name}' before initialization"),
        })
    }

    /// The error for the call or `new` that the innermost frame is at, naming the callee as the
    /// source does.
    #[cold]
    pub(crate) fn bad_callee(&mut self, callee: Value, expected: &str) -> Throw {
        let name_at = |source: &Source, at: usize| {
            let rest = source.text[at..].trim_start_matches('#');
            rest.split(|character: char| !(character.is_alphanumeric() || "_$".contains(character)))
                .next()
                .map(str::to_owned)
        };
        let frame = self.stack_trace(1).pop();
        let name = frame.and_then(|frame| name_at(&frame.tree.source, frame.position.0 as usize));
        let name = name
            .filter(|name| !name.is_empty())
            .unwrap_or_else(|| format!("{callee:?}"));
        self.type_error(format!("{name} is not a {expected}"))
    }
}
