//! The start of a compilation: the phases that read the heap, and the choice of the thread that
//! does the rest.
//!
//! Building and inlining run on the engine's thread, with collections paused. The cells that the
//! graph refers to are then put into a `NativeCode`, which is rooted until the code is installed.
//! So the compile thread can own the graph without ever touching the heap.

use std::cell::{Cell, OnceCell};
use std::rc::Rc;
use std::sync::Arc;

use tiderace_frontend::tree::{FunctionTree, Node, NodeId, Op, RuntimeFunction};
use tiderace_graph::inlining::Decision;
use tiderace_graph::ir::Graph;
use tiderace_graph::{Assumptions, Cost, Inlined, Request, Speculation, build_and_inline};
use tiderace_lowering::Addresses;
use tiderace_runtime::Vm;
use tiderace_runtime::function::{Closure, FunctionData};
use tiderace_runtime::heap::{Gc, Managed, Root};
use tiderace_runtime::object::Watch;
use tiderace_runtime::sampling::Activity;
use tiderace_runtime::tiering::{CodeSite, NativeCode, Tier};
use tiderace_runtime::tuning::tiering::{
    MAX_COST_ON_ENGINE_THREAD, QUICK_TICKS_PER_NODE, TICKS_PER_NODE, TICKS_PER_NODE_AT_THRESHOLD,
};

use super::backend::Backend;
use super::code::ColdCalls;
use super::deoptimize::DEOPTIMIZE;
use super::diagnose::slow_accesses;
use super::heat::Heat;
use super::job::Job;
use super::pool::{self, Priority};
use super::totals::Stopwatch;
use super::{Jit, benefit};
use crate::Position;
use crate::report::{Built, Compilation, Occasion, Tallies};

/// When the code is to be installed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Install {
    /// Before the program goes on.
    Now,
    /// At the tick that the queue gives it, unless the engine is synchronous.
    WhenDue,
}

/// What is to be compiled.
#[derive(Clone, Copy)]
pub(super) struct Unit {
    pub closure: Gc<Closure>,
    pub tier: Tier,
    /// The loop at which the code is entered, if not at the function's start.
    pub loop_header: Option<NodeId>,
}

impl Unit {
    pub fn function(closure: Gc<Closure>, tier: Tier) -> Unit {
        Unit {
            closure,
            tier,
            loop_header: None,
        }
    }
}

/// A compilation whose graph has been built.
pub(super) struct Started {
    code: Root,
    pub loop_header: Option<NodeId>,
    /// Its place among the engine's compilations.
    pub number: usize,
    /// How many functions were inlined.
    pub inlined: usize,
    pub cold: ColdCalls,
    pub tallies: Option<Tallies>,
}

/// Why a graph is built.
#[derive(Clone, Copy, PartialEq)]
enum Goal {
    Code(Install),
    /// The program has ended, and only the decisions are wanted.
    Decisions,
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
    pub is_at_exit: bool,
    /// Keeps alive the cells that the graphs name.
    _cells: Root,
}

impl Jit {
    /// Optimizes and installs at once, and gives the decisions.
    pub fn compile_now(&self, vm: &mut Vm, closure: Gc<Closure>) -> Result<Compilation, String> {
        if self.options.max_tier != Tier::Optimizing {
            return Err("the highest tier is the quick one, which decides nothing".to_owned());
        }
        self.notice_request();
        self.compile(vm, Unit::function(closure, Tier::Optimizing), Install::Now)?;
        let logged = self.log().last_compilation();
        Ok(logged.expect("it has just been logged"))
    }

    /// A caller may ignore the error: a refusal is in the log, and an interrupt stays requested.
    pub(super) fn compile(&self, vm: &mut Vm, unit: Unit, install: Install) -> Result<(), String> {
        vm.during(Activity::Compiling, |vm| {
            self.start_and_submit(vm, unit, install)
        })
    }

    fn start_and_submit(&self, vm: &mut Vm, unit: Unit, install: Install) -> Result<(), String> {
        let (started, job) = self.start_or_refuse(vm, unit, Goal::Code(install))?;
        let (ticks_per_node, priority) = match unit.tier {
            Tier::Quick => (QUICK_TICKS_PER_NODE, Priority::Urgent),
            Tier::Optimizing if self.options.threshold.is_some() => {
                (TICKS_PER_NODE_AT_THRESHOLD, Priority::Normal)
            }
            Tier::Optimizing => (TICKS_PER_NODE, Priority::Normal),
        };
        let is_awaited = install == Install::Now || self.options.is_synchronous;
        if is_awaited && job.graph.cost.spent() <= MAX_COST_ON_ENGINE_THREAD {
            return self.finish(vm, started, job.run());
        }

        let heat = Heat::of(vm, unit.closure.data);
        heat.record(unit.tier).is_being_compiled.set(true);
        let queue = self.queue_of(unit.tier);
        if !is_awaited {
            let ticks = ticks_per_node * job.graph.live_nodes().count() as u64;
            queue
                .borrow_mut()
                .push(started, ticks, pool::submit(job, priority));
            return Ok(());
        }
        let mut ticket = pool::submit(job, Priority::Urgent);
        let Some(outcome) = vm.during(Activity::Waiting, |vm| ticket.wait(&vm.interrupt)) else {
            queue.borrow_mut().push_overdue(started, ticket);
            return Err("the program was stopped".to_owned());
        };
        self.finish(vm, started, outcome)
    }

    /// Logs the decisions, and makes no code.
    pub(super) fn decide_only(&self, vm: &mut Vm, unit: Unit) {
        _ = self.start_or_refuse(vm, unit, Goal::Decisions);
    }

    fn start_or_refuse(
        &self,
        vm: &mut Vm,
        unit: Unit,
        goal: Goal,
    ) -> Result<(Started, Job), String> {
        self.release_dropped_sources(vm);
        vm.without_collecting(|vm| self.start(vm, unit, goal))
            .inspect_err(|cause| self.refuse(vm, unit.closure.data, unit.tier, cause))
    }

    pub(super) fn is_inspected(&self, function: &FunctionTree) -> bool {
        self.options
            .inspected
            .as_ref()
            .is_some_and(|pattern| pattern.matches_tree(function))
    }

    pub(super) fn backend(&self, vm: &Vm) -> Result<&Backend, String> {
        let backend = self.backend.get_or_init(|| Backend::new(vm));
        backend.as_ref().map_err(String::clone)
    }

    /// Runs the phases that read the heap. Nothing may collect meanwhile.
    fn start(&self, vm: &mut Vm, unit: Unit, goal: Goal) -> Result<(Started, Job), String> {
        let Unit {
            closure,
            tier,
            loop_header,
        } = unit;
        let function = closure.data;
        let tree = &function.tree;
        let backend = self.backend(vm)?;
        if tier == Tier::Quick {
            check_for_quick_tier(tree, backend)?;
        }

        let options = &self.options;
        let heat = Heat::of(vm, function);
        let is_inspected = tier == options.inspected_tier && self.is_inspected(tree);
        // Only a function that was optimized because that pays has to pay for its callees too.
        let is_by_benefit = tier == Tier::Optimizing
            && goal == Goal::Code(Install::WhenDue)
            && options.threshold.is_none()
            && loop_header.is_none()
            && (heat.record(Tier::Quick).was_ever_built.get() || function.saved.get().is_some());
        let request = Request {
            closure,
            loop_header,
            tier,
            counts_cold_calls: tier == Tier::Optimizing
                && options.auto_optimize
                && goal != Goal::Decisions,
            heat: is_by_benefit.then(|| benefit::root_heat(&function, &heat)),
            is_observed: is_inspected,
            speculation: self.speculation(&heat, tier),
            inlining: match tier {
                Tier::Quick => &self.quick_inlining.borrow(),
                Tier::Optimizing => &options.inlining,
            },
            cost: Cost::within(vm.heap.max_bytes),
        };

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
            mut assumptions,
            decisions,
            cold_sites,
        } = build_and_inline(vm, &request, &mut after_phase)?;
        heat.record(tier).was_ever_built.set(true);
        if goal != Goal::Decisions {
            self.stats.borrow_mut().of(tier).add_times(&stopwatch);
        }

        let inlined = graph.tables.frames.len() - 1;
        if tier == Tier::Quick && inlined > 0 {
            assumptions.watches.push(self.nothing_requested.clone());
        }
        let cold = ColdCalls::new(cold_sites);
        let code = new_code_cell(vm, function, &graph, assumptions);
        let addresses = self.addresses(vm, code, &cold, backend);
        let tallies = options.diagnoses.then(|| Tallies::new(&graph));
        let fate =
            (tier == Tier::Optimizing).then(|| code.watch.fate.get_or_init(Rc::default).clone());
        let code = vm.heap.root(code.into());
        let number = self.started.get();
        self.started.set(number + 1);

        let is_at_exit = goal == Goal::Decisions;
        if is_inspected {
            // The quick tier's decisions are no one's concern, but a dump needs its inlined bodies.
            let decisions = decisions.clone();
            let inspected = Inspected {
                graphs,
                decisions,
                addresses,
                is_at_exit,
                _cells: code.clone(),
            };
            self.inspected.replace(Some(inspected));
            self.inspected_functions
                .borrow_mut()
                .insert(Position::of_function(tree));
        }
        if let Some(fate) = fate {
            let built = Built {
                occasion: Occasion {
                    is_entered_at_loop: loop_header.is_some(),
                    is_at_exit,
                },
                runs_before: invocations_of_root(&function),
                accesses: slow_accesses(vm, &graph.tables, &decisions),
                tallies: tallies.clone(),
                fate,
                decisions,
            };
            self.log
                .borrow_mut()
                .add_compilation(tree, &graph.tables, built);
        }

        let addresses = Addresses {
            tallies: tallies.as_ref().map(Tallies::address),
            ..addresses
        };
        let started = Started {
            code,
            loop_header,
            number,
            inlined,
            cold,
            tallies,
        };
        let job = Job {
            graph,
            addresses,
            disabled_passes: options.disabled_passes.clone(),
            target: backend.target.clone(),
        };
        Ok((started, job))
    }

    /// How much a compilation may assume. The eager settings compile what has never run
    /// generically.
    fn speculation(&self, heat: &Heat, tier: Tier) -> Speculation {
        let unless_eager = |is_eager| {
            if is_eager {
                Speculation::OnWhatRan
            } else {
                Speculation::Full
            }
        };
        let quick = heat.record(Tier::Quick);
        let in_quick_code = quick
            .speculation()
            .min(unless_eager(self.options.quick_threshold <= 1));
        if tier == Tier::Quick {
            return in_quick_code;
        }

        // Generic code does not record that it has run, so the feedback may have gaps.
        let has_gaps = quick.was_ever_built.get() && in_quick_code != Speculation::Full;
        let is_eager = self.options.threshold == Some(1);
        heat.record(tier)
            .speculation()
            .min(unless_eager(is_eager || has_gaps))
    }

    fn addresses(
        &self,
        vm: &Vm,
        code: Managed<NativeCode>,
        cold: &ColdCalls,
        backend: &Backend,
    ) -> Addresses {
        let is_stressed = self.options.stress_deopt.is_some();
        Addresses {
            tallies: None,
            vm: address_of(vm),
            interrupt: Arc::as_ptr(&vm.interrupt) as usize,
            code: code.address(),
            validity: code.watch.validity.as_ptr() as usize,
            countdown: code.function.countdown.as_ptr() as usize,
            counters: cold.counters.as_ptr() as usize,
            slow_path: backend.slow_path_thunk.address(),
            deoptimize: DEOPTIMIZE.address(),
            stress_countdown: is_stressed.then_some(self.stress_countdown.as_ptr() as usize),
        }
    }
}

fn check_for_quick_tier(tree: &FunctionTree, backend: &Backend) -> Result<(), String> {
    if !backend.target.has_quick_back_end() {
        return Err("this system has no quick tier".to_owned());
    }
    let is_osr_native = |node: &Node| {
        matches!(
            node,
            Node::Op(Op::CallRuntime {
                function: RuntimeFunction::OptimizeOsr,
                ..
            })
        )
    };
    if tree.nodes.iter().any(is_osr_native) {
        return Err("%OptimizeOsr needs the interpreter's frame".to_owned());
    }
    Ok(())
}

fn invocations_of_root(function: &FunctionData) -> u32 {
    function.linked().feedback.get().invocation_count.get()
}

pub(super) fn address_of(vm: &Vm) -> usize {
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

    let mut dependencies = assumptions.watches;
    dependencies.sort_by_key(Rc::as_ptr);
    dependencies.dedup_by_key(|watch| Rc::as_ptr(watch));
    let watch = Watch::new();
    for dependency in &dependencies {
        dependency.add_dependent(&watch);
    }

    vm.manage(NativeCode {
        function,
        tier: graph.tier,
        entry: OnceCell::new(),
        direct_entry: OnceCell::new(),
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
