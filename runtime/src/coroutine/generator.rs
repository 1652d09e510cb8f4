//! [Generators](https://tc39.es/ecma262/#sec-generator-objects): which calls resume one.

use tiderace_frontend::tree::ResumeMode;

use super::Coroutine;
use crate::heap::Gc;
use crate::{JsResult, Value, Vm};

impl Gc<Coroutine> {
    /// [GeneratorResume](https://tc39.es/ecma262/#sec-generatorresume) and GeneratorResumeAbrupt.
    #[inline]
    pub fn resume_generator(self, vm: &mut Vm, mode: ResumeMode, value: Value) -> JsResult<Value> {
        match (self.state.get(), mode) {
            (Coroutine::RUNNING, _) => Err(vm.type_error("Generator is already running")),
            (Coroutine::FINISHED, ResumeMode::Next) => {
                Ok(vm.iterator_result(Value::UNDEFINED, true))
            }
            (Coroutine::FRESH | Coroutine::FINISHED, ResumeMode::Return) => {
                Ok(self.finish_generator(vm, value))
            }
            (Coroutine::FRESH | Coroutine::FINISHED, ResumeMode::Throw) => {
                self.finish();
                Err(vm.throw(value))
            }
            // Its code finishes it when it throws, but no code runs once a limit is reached.
            _ => self.send(vm, mode, value).inspect_err(|_| {
                if self.state.get() == Coroutine::RUNNING {
                    self.finish();
                }
            }),
        }
    }

    pub(crate) fn finish_generator(self, vm: &mut Vm, value: Value) -> Value {
        self.finish();
        vm.iterator_result(value, true)
    }
}
