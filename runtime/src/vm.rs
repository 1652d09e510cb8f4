//! The state of one engine, and its limits.

use std::any::Any;
use std::io::{self, Write};
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use tiderace_frontend::ParseOptions;

use crate::entry::Segments;
use crate::error::STACK_TRACE_LIMIT;
use crate::feedback::{PrivateProfiles, SharedCache};
use crate::heap::{Gc, Header, Heap, Tally, Trace, Tracer, Values};
use crate::jobs::Jobs;
use crate::language::ModuleLoader;
use crate::library::{Library, LibraryState};
use crate::native_stack::stack_pointer;
use crate::object::{ObjectCaches, Shapes};
use crate::realm::{Protectors, Realm};
use crate::sampling::Sampler;
use crate::stack::{Stack, StackFrame};
use crate::string::{Atoms, JsString, Name, Symbol, WellKnown};
use crate::tiering::Tiering;
use crate::{Interrupt, JsResult, Limit, Throw, Value};

/// Compiled code holds its address, so it lives in a box.
#[repr(C)]
pub struct Vm {
    /// The lowest address of the native stack that a program may use.
    pub stack_limit: usize,
    /// What is being thrown, or the hole if it is nothing that can be caught.
    pub exception: Value,
    pub stack: Stack,
    pub shapes: Shapes,
    pub heap: Heap,
    /// The interned strings of one Latin-1 code unit.
    pub single_units: [Option<Gc<JsString>>; 256],
    pub interrupt: Arc<Interrupt>,
    pub termination: Option<Limit>,
    /// Where the program was when it was last stopped, until the host takes that.
    pub stopped_at: Vec<StackFrame>,
    pub(crate) sampler: Option<Box<Sampler>>,
    /// Whether to keep what only reports need.
    pub diagnoses: bool,
    pub segments: Segments,
    pub protectors: Protectors,
    pub tiering: Option<Rc<dyn Tiering>>,
    pub parse_options: ParseOptions,
    /// Where `console.log` and `print` write.
    pub output: Box<dyn Write + Send>,
    pub error_output: Box<dyn Write + Send>,
    pub calls_interpreted: u64,
    pub private_profiles: PrivateProfiles,
    /// The length of the lists of arguments that calls in progress hold.
    pub(crate) listed_arguments: Tally,
    pub created: Instant,
    pub(crate) realm: Realm,
    pub(crate) object_caches: ObjectCaches,
    pub(crate) atoms: Atoms,
    pub library: &'static Library,
    pub library_state: LibraryState,
    pub shared_cache: SharedCache,
    pub(crate) names: [Option<Gc<JsString>>; Name::TEXTS.len()],
    pub(crate) symbols: [Option<Gc<Symbol>>; WellKnown::ALL.len()],
    /// The cells of [`Vm::state`].
    // Untraced: `trace_roots` shows them to the collector.
    pub(crate) states: Vec<Gc<Header>>,
    empty_values: Option<Gc<Values>>,
    pub(crate) jobs: Jobs,
    /// Without one, every import fails.
    pub module_loader: Option<Box<dyn ModuleLoader + Send>>,
    /// No other engine of the process has it.
    pub id: u64,
    /// What the public API keeps for this engine.
    pub host: Box<dyn Any>,
}

impl Vm {
    pub fn new(library: &'static Library) -> Box<Vm> {
        static ENGINES_MADE: AtomicU64 = AtomicU64::new(0);

        let mut vm = Box::new(Vm {
            stack_limit: 0,
            exception: Value::HOLE,
            stack: Stack::new(),
            shapes: Shapes::new(),
            heap: Heap::new(),
            single_units: [None; 256],
            interrupt: Arc::default(),
            termination: None,
            stopped_at: Vec::new(),
            sampler: None,
            diagnoses: false,
            segments: Segments::new(),
            protectors: Protectors::new(),
            tiering: None,
            parse_options: ParseOptions::default(),
            output: Box::new(io::stdout()),
            error_output: Box::new(io::stderr()),
            calls_interpreted: 0,
            private_profiles: PrivateProfiles::default(),
            listed_arguments: Tally::default(),
            created: Instant::now(),
            realm: Realm::new(),
            object_caches: ObjectCaches::default(),
            atoms: Atoms::default(),
            library,
            library_state: (library.new_state)(),
            shared_cache: SharedCache::new(),
            names: [None; Name::TEXTS.len()],
            symbols: [None; WellKnown::ALL.len()],
            states: Vec::new(),
            empty_values: None,
            jobs: Jobs::default(),
            module_loader: None,
            id: ENGINES_MADE.fetch_add(1, Ordering::Relaxed),
            host: Box::new(()),
        });
        vm.empty_values = Some(Values::with_kind(
            &mut vm,
            0,
            crate::heap::ElementKind::Int32,
        ));
        vm.add_primitive_shapes();
        vm.make_names();
        vm
    }

    #[inline]
    pub fn check_stack(&mut self) -> JsResult<()> {
        if stack_pointer() < self.stack_limit {
            Err(self.stack_overflow())
        } else {
            Ok(())
        }
    }

    #[cold]
    pub fn stack_overflow(&mut self) -> Throw {
        self.range_error("Maximum call stack size exceeded")
    }

    /// Stops the program if that has been asked for.
    #[inline]
    pub fn poll(&mut self) -> JsResult<()> {
        if !self.interrupt.is_requested() {
            return Ok(());
        }
        self.interrupt
            .take()
            .map_or(Ok(()), |limit| Err(self.terminate(limit)))
    }

    /// Unwinds to the host, past every `catch` and `finally`.
    #[cold]
    pub fn terminate(&mut self, limit: Limit) -> Throw {
        self.termination = Some(limit);
        self.stopped_at = self.stack_trace(STACK_TRACE_LIMIT);
        self.throw(Value::HOLE)
    }

    /// The storage of every object that has no elements or no overflow slots.
    #[inline]
    pub fn empty_values(&self) -> Gc<Values> {
        self.empty_values.expect("it is the first cell")
    }

    /// The fields of the engine are roots, so a store into one needs no barrier.
    pub(crate) fn trace_roots(&self, tracer: &mut Tracer<'_>) {
        // There is no `..`, so that a new field has to be considered.
        let Vm {
            exception,
            empty_values,
            single_units,
            names,
            symbols,
            states,
            realm,
            object_caches,
            library_state,
            jobs,
            // The collector scans, sweeps or empties these.
            stack: _,
            segments: _,
            heap: _,
            shapes: _,
            atoms: _,
            shared_cache: _,
            // These refer to cells through roots, or not at all.
            stack_limit: _,
            interrupt: _,
            termination: _,
            stopped_at: _,
            sampler: _,
            diagnoses: _,
            protectors: _,
            tiering: _,
            parse_options: _,
            output: _,
            error_output: _,
            calls_interpreted: _,
            private_profiles: _,
            listed_arguments: _,
            created: _,
            library: _,
            module_loader: _,
            id: _,
            host: _,
        } = self;
        exception.trace(tracer);
        empty_values.trace(tracer);
        single_units.trace(tracer);
        names.trace(tracer);
        symbols.trace(tracer);
        states.trace(tracer);
        realm.trace(tracer);
        object_caches.trace(tracer);
        library_state.trace(tracer);
        jobs.trace(tracer);
    }
}
