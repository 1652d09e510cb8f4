//! The start of a compilation: the phases that read the heap, and the choice of the thread that
//! does the rest.
//!
//! Building and inlining run on the engine's thread, with collections paused. The cells that the
//! graph refers to are then put into a `NativeCode`, which is rooted until the code is installed.
//! So the compile thread can own the graph without ever touching the heap.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;

use tiderace_frontend::tree::NodeId;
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

use super::Jit;
use super::backend::Backend;
use super::deoptimize::deoptimize;
use super::heat::Heat;
use super::job::Job;
use super::pool::{self, Priority};
use super::totals::Stopwatch;
use crate::report::Compilation;

/// When the code is to be installed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Install {
    /// Before the program goes on.
    Now,
    /// At the tick that the queue gives it, unless the engine is synchronous.
    WhenDue,
}

/// A compilation whose graph has been built.
pub(super) struct Started {
    code: Root,
    pub loop_header: Option<NodeId>,
    /// Its place among the engine's compilations.
    pub number: usize,
    /// How many functions were inlined.
    pub inlined: usize,
}

impl Started {
    pub fn code(&self) -> Managed<NativeCode> {
        let code = self.code.get();
        code.cast().expect("the root is that of the code")
    }
}

/// The last compilation of the function that is to be dumped.
pub(crate) struct Inspected {
    /// The graph after each phase that reads the heap. A dump repeats the later phases itself.
    pub graphs: Vec<(&'static str, Graph)>,
    pub decisions: Vec<Decision>,
    pub addresses: Addresses,
    /// Keeps alive the cells that the graphs name.
    _cells: Root,
}

impl Jit {
    /// Compiles and installs at once, and gives the decisions.
    pub fn compile_now(&self, vm: &mut Vm, closure: Gc<Closure>) -> Result<Compilation, String> {
        self.compile(vm, closure, None, Install::Now)?;
        let logged = self.log().last_compilation();
        Ok(logged.expect("it has just been logged"))
    }

    /// Compiles the function of `closure`, to be entered at its start or at `loop_header`.
    ///
    /// A caller may ignore the error: a refusal is in the log, and an interrupt stays requested.
    pub(super) fn compile(
        &self,
        vm: &mut Vm,
        closure: Gc<Closure>,
        loop_header: Option<NodeId>,
        install: Install,
    ) -> Result<(), String> {
        self.release_dropped_sources(vm);
        let backend = self
            .backend(vm)
            .inspect_err(|cause| self.refuse(vm, closure.data, cause))?;
        let (started, job) = vm
            .without_collecting(|vm| self.start(vm, closure, loop_header, backend))
            .inspect_err(|cause| self.refuse(vm, closure.data, cause))?;

        let is_awaited = install == Install::Now || self.options.is_synchronous;
        if is_awaited && job.graph.cost.spent() <= MAX_COST_ON_ENGINE_THREAD {
            return self.finish(vm, started, job.run());
        }

        Heat::of(vm, closure.data).is_being_compiled.set(true);
        let ticks = TICKS_PER_NODE * job.graph.live_nodes().count() as u64;
        if !is_awaited {
            let ticket = pool::submit(job, Priority::Normal);
            self.queue.borrow_mut().push(started, ticks, ticket);
            return Ok(());
        }
        let mut ticket = pool::submit(job, Priority::Urgent);
        let Some(outcome) = ticket.wait(&vm.interrupt) else {
            self.queue.borrow_mut().push_overdue(started, ticket);
            return Err("the program was stopped".to_owned());
        };
        self.finish(vm, started, outcome)
    }

    pub(super) fn backend(&self, vm: &Vm) -> Result<&Backend, String> {
        let backend = self.backend.get_or_init(|| Backend::new(address_of(vm)));
        backend.as_ref().map_err(String::clone)
    }

    /// Runs the phases that read the heap. Nothing may collect meanwhile.
    fn start(
        &self,
        vm: &mut Vm,
        closure: Gc<Closure>,
        loop_header: Option<NodeId>,
        backend: &Backend,
    ) -> Result<(Started, Job), String> {
        let function = closure.data;
        let tree = &function.tree;
        let request = Request {
            closure,
            loop_header,
            speculation: Heat::of(vm, function).speculation(&self.options),
            inlining: &self.options.inlining,
            cost: Cost::within(vm.heap.max_bytes),
        };

        let is_inspected = self.options.inspected.as_ref() == Some(&tree.display_name);
        let mut graphs = Vec::new();
        let mut stopwatch = Stopwatch::start();
        let mut after_phase = |phase, graph: &Graph| {
            if is_inspected {
                graphs.push((phase, graph.clone()));
            }
            stopwatch.lap(phase);
        };
        let Inlined {
            graph,
            assumptions,
            decisions,
        } = build_and_inline(vm, &request, &mut after_phase)?;
        self.stats.borrow_mut().add_times(&stopwatch);

        let code = new_code_cell(vm, function, &graph, assumptions);
        let addresses = self.addresses(vm, code, backend);
        let code = vm.heap.root(code.into());
        let number = self.started.get();
        self.started.set(number + 1);

        if is_inspected {
            self.inspected.replace(Some(Inspected {
                graphs,
                decisions: decisions.clone(),
                addresses,
                _cells: code.clone(),
            }));
        }
        let is_for_loop = loop_header.is_some();
        self.log
            .borrow_mut()
            .add_compilation(tree, is_for_loop, decisions);

        let started = Started {
            code,
            loop_header,
            number,
            inlined: graph.tables.frames.len() - 1,
        };
        let job = Job {
            graph,
            addresses,
            disabled_passes: self.options.disabled_passes.clone(),
            target: backend.target.clone(),
        };
        Ok((started, job))
    }

    fn addresses(&self, vm: &Vm, code: Managed<NativeCode>, backend: &Backend) -> Addresses {
        let is_stressed = self.options.stress_deopt.is_some();
        Addresses {
            vm: address_of(vm),
            interrupt: Arc::as_ptr(&vm.interrupt) as usize,
            code: code.address(),
            validity: code.watch.is_valid.as_ptr() as usize,
            slow_path: backend.slow_path_thunk.address(),
            deoptimize: deoptimize as *const () as usize,
            stress_countdown: is_stressed.then_some(self.stress_countdown.as_ptr() as usize),
        }
    }
}

fn address_of(vm: &Vm) -> usize {
    std::ptr::from_ref(vm) as usize
}

/// Makes the cell that stands for the code. It keeps alive all that the code refers to, and its
/// watch fires when any of the code's assumptions fails.
fn new_code_cell(
    vm: &mut Vm,
    function: Managed<FunctionData>,
    graph: &Graph,
    assumptions: Assumptions,
) -> Managed<NativeCode> {
    let mut references = assumptions.cells;
    references.sort_by_key(|cell| cell.bits());
    references.dedup();
    // The code stores these constants without a write barrier, so none of them may die young.
    for &cell in &references {
        vm.heap.promote(cell);
    }

    let mut dependencies = assumptions.watches;
    dependencies.sort_by_key(Rc::as_ptr);
    dependencies.dedup_by_key(|watch| Rc::as_ptr(watch));
    let watch = Watch::new();
    for dependency in &dependencies {
        dependency.add_dependent(&watch);
    }

    vm.manage(NativeCode {
        function,
        watch,
        dependencies,
        references,
        sites: code_sites(graph),
        machine_code: Default::default(),
        bytes: Cell::new(0),
    })
}

/// What a stack trace shows for each of the graph's origins.
fn code_sites(graph: &Graph) -> Vec<CodeSite> {
    let mut sites = Vec::with_capacity(graph.tables.places.len());
    for place in &graph.tables.places {
        let frame = &graph.tables[place.frame];
        sites.push(CodeSite {
            tree: frame.tree.clone(),
            node: place.operation,
            caller: frame.caller.map(|origin| origin.0),
        });
    }
    sites
}
