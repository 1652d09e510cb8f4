//! Running scripts.

use std::time::Duration;

use tiderace_frontend::compile_script;
use tiderace_runtime::Value as Raw;

use super::{Context, Host, InterruptHandle};
use crate::{Error, ErrorKind, FromJs, Object, Result, Source, Value};

impl Context {
    /// Runs a script in the global scope, and converts the value of its last statement. `()`
    /// ignores that value.
    pub fn eval<T: FromJs>(&mut self, source: impl Into<Source>) -> Result<T> {
        let source = source.into();
        let completion = self.enter(|vm| {
            let tree = match vm.compile(|options| compile_script(source.0.clone(), options))? {
                Ok(tree) => tree,
                Err(error) => return Ok(Err(Error::syntax(&source, error))),
            };
            let global = vm.global().into();
            let completion = vm.run_top_level(tree, Raw::UNDEFINED, global)?;
            Ok(Ok(Value::new(vm, completion)))
        })??;
        T::from_js(completion, self)
    }

    /// Runs promise reactions and other jobs until none is left, which nothing does unasked.
    ///
    /// A rejection that still has no handler then is an error of kind
    /// [`ErrorKind::UnhandledRejection`]; call again for the next one. When a limit stops a script
    /// or a job, all waiting jobs are dropped. This cannot be called from a host function.
    pub fn run_jobs(&mut self) -> Result<()> {
        self.check_idle("jobs cannot run")?;
        let rejection = self.enter(|vm| {
            vm.run_jobs()?;
            let reason = vm.take_unhandled_rejection();
            Ok(reason.map(|reason| Error::from_thrown(vm, ErrorKind::UnhandledRejection, reason)))
        })?;
        rejection.map_or(Ok(()), Err)
    }

    /// The global object.
    pub fn globals(&mut self) -> Object {
        let vm = self.vm_mut();
        let global = vm.global();
        Object::of(vm, global)
    }

    /// A handle that stops this engine's scripts from any thread.
    pub fn interrupt_handle(&self) -> InterruptHandle {
        InterruptHandle(self.vm().interrupt.clone())
    }

    /// Changes the [time limit](crate::EngineBuilder::timeout), from the next outermost call into
    /// the engine.
    pub fn set_timeout(&mut self, timeout: Option<Duration>) {
        let vm = self.vm_mut();
        let interrupt = vm.interrupt.clone();
        vm.state_mut::<Host>().set_timeout(timeout, &interrupt);
    }

    /// Frees everything that is unreachable, now.
    pub fn collect_garbage(&mut self) {
        // This fails only while a script is being stopped, when a collection can wait.
        let _ = self.enter(|vm| {
            vm.collect(true);
            Ok(())
        });
    }
}
