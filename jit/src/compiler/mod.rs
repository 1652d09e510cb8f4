//! Tiering, the code cache and the deoptimizer. This file takes one compilation from its start to
//! its installation.

pub(crate) mod backend;
mod code;
mod deoptimize;
mod heat;
pub(crate) mod options;
mod queue;
mod tiering;
pub(crate) mod totals;

use std::any::Any;
use std::cell::{Cell, OnceCell, Ref, RefCell};
use std::io::Write;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Instant;

use backend::{Backend, Finished, Job, Outcome};
use code::InstalledCode;
use heat::Heat;
use options::JitOptions;
use queue::{Queue, wait_for};
use tiderace_frontend::tree::{FunctionTree, NodeId};
use tiderace_graph::inlining::Decision;
use tiderace_graph::ir::Graph;
use tiderace_graph::{Assumptions, Cost, Inlined, Request, build_and_inline};
use tiderace_lowering::Addresses;
use tiderace_runtime::Vm;
use tiderace_runtime::function::{Closure, FunctionData};
use tiderace_runtime::heap::{Gc, Managed, Root};
use tiderace_runtime::object::Watch;
use tiderace_runtime::tiering::{CodeSite, NativeCode};
use tiderace_runtime::tuning::tiering::{MAX_COST_ON_ENGINE_THREAD, TICKS_PER_NODE};
use totals::{JitStats, Stopwatch};

use crate::report::{Compilation, Log};

pub(crate) struct Jit {
    pub options: JitOptions,
    log: RefCell<Log>,
    /// The number of collections when the log last looked for dropped sources.
    collections_seen: Cell<u64>,
    inspected: RefCell<Option<Inspected>>,
    stats: RefCell<JitStats>,
    /// Made at the first compilation.
    backend: OnceCell<Result<Backend, String>>,
    /// How many compilations have been started.
    started: Cell<usize>,
    queue: RefCell<Queue>,
    stress_countdown: Cell<u64>,
}

/// A compilation whose graph has been built.
struct Started {
    code: Root,
    loop_header: Option<NodeId>,
    number: usize,
    inlined: usize,
}

/// The last compilation of the function that is to be dumped.
pub(crate) struct Inspected {
    /// Those of the phases that read the heap. The later ones follow from the last of these.
    pub graphs: Vec<(&'static str, Graph)>,
    pub decisions: Vec<Decision>,
    pub addresses: Addresses,
    /// Keeps alive the cells that the graphs name.
    _cells: Root,
}

impl Started {
    fn code(&self) -> Managed<NativeCode> {
        self.code
            .get()
            .cast()
            .expect("the root is that of the code")
    }
}

impl Jit {
    pub fn new(options: JitOptions, heap_limit: usize) -> Rc<Jit> {
        Rc::new(Jit {
            stress_countdown: Cell::new(options.stress_deopt.unwrap_or(0)),
            options,
            log: RefCell::new(Log::new(heap_limit)),
            collections_seen: Cell::new(0),
            inspected: RefCell::default(),
            stats: RefCell::default(),
            backend: OnceCell::new(),
            started: Cell::new(0),
            queue: RefCell::default(),
        })
    }

    /// None if the engine only interprets.
    pub fn of(vm: &Vm) -> Option<Rc<Jit>> {
        (vm.tiering.clone()? as Rc<dyn Any>).downcast().ok()
    }

    pub fn log(&self) -> Ref<'_, Log> {
        self.log.borrow()
    }

    pub fn stats(&self) -> Ref<'_, JitStats> {
        self.stats.borrow()
    }

    pub fn inspected(&self) -> Ref<'_, Option<Inspected>> {
        self.inspected.borrow()
    }

    /// Compiles and installs at once, and gives the decisions.
    pub fn compile_now(&self, vm: &mut Vm, closure: Gc<Closure>) -> Result<Compilation, String> {
        self.compile(vm, closure, None, true)?;
        Ok(self
            .log()
            .last_compilation()
            .expect("it has just been logged"))
    }

    fn compile(
        &self,
        vm: &mut Vm,
        closure: Gc<Closure>,
        loop_header: Option<NodeId>,
        is_urgent: bool,
    ) -> Result<(), String> {
        self.release_dropped_sources(vm);
        let backend = self
            .backend
            .get_or_init(|| Backend::new(std::ptr::from_ref(vm) as usize));
        let backend = backend
            .as_ref()
            .inspect_err(|cause| self.refuse(vm, closure.data, cause))?;
        let started = vm.without_collecting(|vm| self.start(vm, closure, loop_header, backend));
        let (compilation, job) =
            started.inspect_err(|cause| self.refuse(vm, closure.data, cause))?;
        let is_awaited = is_urgent || self.options.is_synchronous;
        if is_awaited && job.graph.cost.spent() <= MAX_COST_ON_ENGINE_THREAD {
            return self.finish(vm, compilation, job.run());
        }
        Heat::of(vm, closure.data).is_being_compiled.set(true);
        let ticks = TICKS_PER_NODE * job.graph.live_nodes().count() as u64;
        let receiver = backend.run_in_background(job);
        if !is_awaited {
            self.queue.borrow_mut().push(compilation, ticks, receiver);
            return Ok(());
        }
        match wait_for(&receiver, &vm.interrupt) {
            Some(outcome) => self.finish(vm, compilation, outcome),
            None => {
                self.queue.borrow_mut().push_overdue(compilation, receiver);
                Err("the program was stopped".to_owned())
            }
        }
    }

    /// The phases that read the heap.
    fn start(
        &self,
        vm: &mut Vm,
        closure: Gc<Closure>,
        loop_header: Option<NodeId>,
        backend: &Backend,
    ) -> Result<(Started, Job), String> {
        let (function, tree) = (closure.data, &closure.data.tree);
        let speculation = Heat::of(vm, function).speculation(&self.options);
        let cost = Cost::within(vm.heap.max_bytes);
        let request = Request {
            closure,
            loop_header,
            speculation,
            inlining: &self.options.inlining,
            cost,
        };
        let is_inspected = self.options.inspected.as_ref() == Some(&tree.display_name);
        let (mut graphs, mut stopwatch) = (Vec::new(), Stopwatch::start());
        let Inlined {
            graph,
            assumptions,
            decisions,
        } = build_and_inline(vm, &request, &mut |phase, graph| {
            graphs.extend(is_inspected.then(|| (phase, graph.clone())));
            stopwatch.lap(phase);
        })?;
        self.stats.borrow_mut().add_times(&stopwatch);

        let code = describe_code(vm, function, &graph, assumptions);
        let addresses = Addresses {
            vm: std::ptr::from_ref(vm) as usize,
            interrupt: Arc::as_ptr(&vm.interrupt) as usize,
            code: code.address(),
            validity: code.watch.is_valid.as_ptr() as usize,
            slow_path: backend.slow_path_thunk.address(),
            deoptimize: deoptimize::deoptimize as *const () as usize,
            stress_countdown: self
                .options
                .stress_deopt
                .map(|_| self.stress_countdown.as_ptr() as usize),
        };
        let (code, number) = (
            vm.heap.root(code.into()),
            self.started.replace(self.started.get() + 1),
        );
        if is_inspected {
            let inspected = Inspected {
                graphs,
                decisions: decisions.clone(),
                addresses,
                _cells: code.clone(),
            };
            self.inspected.replace(Some(inspected));
        }
        self.log
            .borrow_mut()
            .add_compilation(tree, loop_header.is_some(), decisions);
        let compilation = Started {
            code,
            loop_header,
            number,
            inlined: graph.tables.frames.len() - 1,
        };
        let disabled_passes = self.options.disabled_passes.clone();
        let perf_name = self.options.perf_map.then(|| code_name(tree, loop_header));
        Ok((
            compilation,
            Job {
                perf_name,
                graph,
                addresses,
                disabled_passes,
                target: backend.target.clone(),
            },
        ))
    }

    /// Advances the clock, and installs what is due.
    fn pass_time(&self, vm: &mut Vm, ticks: u32) {
        self.release_dropped_sources(vm);
        self.queue.borrow_mut().advance(ticks);
        while self.queue.borrow().has_due() {
            let began = Instant::now();
            let first = self.queue.borrow_mut().take_first(&vm.interrupt);
            self.stats.borrow_mut().time_waiting += began.elapsed();
            let Some((compilation, outcome)) = first else {
                return;
            };
            // A refusal is in the log.
            _ = self.finish(vm, compilation, outcome);
        }
    }

    fn release_dropped_sources(&self, vm: &Vm) {
        if self.collections_seen.replace(vm.heap.collections) != vm.heap.collections {
            self.log.borrow_mut().release_dropped_sources();
        }
    }

    fn finish(&self, vm: &mut Vm, compilation: Started, result: Outcome) -> Result<(), String> {
        let code = compilation.code();
        let (
            function,
            Started {
                loop_header,
                number,
                inlined,
                ..
            },
        ) = (code.function, compilation);
        let heat = Heat::of(vm, function);
        heat.is_being_compiled.set(false);
        let Finished {
            memory,
            exits,
            tables,
            stopwatch,
        } = result.inspect_err(|cause| self.refuse(vm, function, cause))?;
        let (entry, size) = (memory.entry(), memory.size);
        let what = || code_name(&function.tree, loop_header);
        let installed = InstalledCode {
            memory,
            exits,
            tables,
            number,
            loop_header,
            cold_exits: Cell::new(0),
        };
        code.bytes.set(
            installed.bytes() + size_of_val(&code.sites[..]) + size_of_val(&code.references[..]),
        );
        vm.heap.note_external_bytes(code.bytes.get());
        code.machine_code.get_or_init(|| Box::new(installed));
        self.stats.borrow_mut().add_times(&stopwatch);
        if !code.watch.holds() {
            heat.note_loss();
            self.trace(vm, || {
                format!(
                    "discarded {}: an assumption failed while it was compiled",
                    what()
                )
            });
            return Ok(());
        }
        match loop_header {
            Some(header) => heat.add_loop_code(vm, header, code),
            None => {
                function.install(vm, code, entry);
                heat.has_code.set(true);
            }
        }
        self.trace(vm, || {
            format!("compiled {}: {inlined} inlined, {size} bytes", what())
        });
        let mut stats = self.stats.borrow_mut();
        stats.compiled += 1;
        stats.osr += u64::from(loop_header.is_some());
        stats.inlined += inlined as u64;
        stats.code_bytes += size as u64;
        Ok(())
    }

    fn refuse(&self, vm: &mut Vm, function: Managed<FunctionData>, cause: &str) {
        Heat::of(vm, function).is_refused.set(true);
        self.stats.borrow_mut().bailouts += 1;
        self.log.borrow_mut().add_bailout(&function.tree, cause);
        self.trace(vm, || {
            format!("refused {}: {cause}", place_name(&function.tree, None))
        });
    }

    fn trace(&self, vm: &mut Vm, message: impl FnOnce() -> String) {
        if self.options.trace {
            // A trace that cannot be written is no reason to stop the program.
            _ = writeln!(vm.error_output, "[jit] {}", message());
        }
    }
}

fn code_name(tree: &FunctionTree, loop_header: Option<NodeId>) -> String {
    place_name(tree, loop_header)
        + if loop_header.is_some() {
            " at a loop"
        } else {
            ""
        }
}

/// A function's name, with the position of an operation or of its start.
fn place_name(tree: &FunctionTree, operation: Option<NodeId>) -> String {
    let start = tiderace_frontend::source::Position(tree.span.start);
    let location = tree
        .source
        .location(operation.map_or(start, |operation| tree.position(operation)));
    format!(
        "{} ({}:{}:{})",
        tree.display_name, tree.source.name, location.line, location.column
    )
}

/// The cell that keeps alive all that the code refers to, and whose watch fires with any of its
/// assumptions.
fn describe_code(
    vm: &mut Vm,
    function: Managed<FunctionData>,
    graph: &Graph,
    assumptions: Assumptions,
) -> Managed<NativeCode> {
    let Assumptions {
        watches: mut dependencies,
        cells: mut references,
    } = assumptions;
    dependencies.sort_by_key(Rc::as_ptr);
    dependencies.dedup_by_key(|watch| Rc::as_ptr(watch));
    references.sort_by_key(|cell| cell.bits());
    references.dedup();
    // So that storing one needs no barrier.
    references.iter().for_each(|&cell| vm.heap.promote(cell));
    let watch = Watch::new();
    dependencies
        .iter()
        .for_each(|dependency| dependency.add_dependent(&watch));
    let sites = graph.tables.places.iter().map(|place| {
        let frame = &graph.tables[place.frame];
        CodeSite {
            tree: frame.tree.clone(),
            node: place.operation,
            caller: frame.caller.map(|origin| origin.0),
        }
    });
    vm.manage(NativeCode {
        function,
        watch,
        dependencies,
        references,
        sites: sites.collect(),
        machine_code: OnceCell::new(),
        bytes: Cell::new(0),
    })
}
