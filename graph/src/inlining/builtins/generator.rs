//! The `next` of a generator, which becomes a direct call of the generator's own code.
//!
//! That code marks the generator as running, and returns the `{ value, done }` itself. Nothing is
//! left to do after the call, so it can take the place and the frame state of the call of `next`.

use tiderace_frontend::tree::ResumeMode;
use tiderace_runtime::heap::CellKind;

use crate::build::{Assembler, Outcome};
use crate::inlining::splice::ReplacedCall;
use crate::ir::{CallForm, CallParameters, Comparison, ExitReason, Field, Type};

impl Assembler<'_> {
    pub(super) fn generator_next(&mut self, call: &ReplacedCall) -> Outcome {
        let generator = call.receiver;
        self.check_type(generator, Type::OBJECT);
        let kind = self.load(Field::CellKind, generator);
        let is_coroutine = self.compare_int(kind, Comparison::Equal, CellKind::Coroutine as i32);
        self.check(is_coroutine, ExitReason::WrongType);

        // An async generator has a queue here.
        let details = self.load(Field::CoroutineDetails, generator);
        self.check_type(details, Type::UNDEFINED);
        // One that is running or has finished is left to the interpreter.
        let state = self.load(Field::CoroutineState, generator);
        self.check_not_negative(state, ExitReason::WrongType);

        let mode = self.graph.int32(ResumeMode::Next as i32);
        self.store(Field::CoroutineMode, generator, mode);
        let closure = self.load(Field::CoroutineClosure, generator);
        let sent = match call.arguments.first() {
            Some(&sent) => sent,
            None => self.undefined(),
        };
        let values = [closure, sent, generator];
        let parameters = CallParameters {
            arity: values.len() as u16,
            form: CallForm::Resume,
            ..call.parameters
        };
        let mut outcome = Outcome::default();
        self.emit_call_for(call, parameters, &values, &mut outcome);
        outcome
    }
}
