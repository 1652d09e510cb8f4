//! The JIT's state for one engine: tiering, the code cache and the deoptimizer.
//!
//! A function passes through the modules in this order:
//!
//! | module | its job |
//! |---|---|
//! | `tiering`, `natives` | decide that it is to be compiled, from its `heat` and its `benefit` |
//! | `compile` | builds its graph on the engine's thread |
//! | `job` | turns the graph into machine code, usually on a thread of the `pool` |
//! | `queue` | holds the compilation until the tick at which it is due |
//! | `install` | copies the `code` into the `arena`, and makes calls or a loop reach it |
//! | `deoptimize` | rebuilds the interpreter's frames when the code takes an exit |
//! | `exits` | draws the consequences of that exit for the next compilation |
//! | `revise` | compiles it again when a call that was too cold has become hot |
//! | `at_exit` | decides for it when the program ends, if it was never optimized |
//!
//! `warm_start` changes these steps where there is a saved profile. `diagnose` keeps what explains
//! the code to reports.
//!
//! `pattern` compiles regular expressions, which share only the arena with functions.
//!
//! No decision depends on a real clock, so a program gets the same ones on every run.

mod arena;
mod at_exit;
mod backend;
mod benefit;
mod code;
mod compile;
mod deoptimize;
mod diagnose;
mod exits;
mod heat;
mod install;
pub(crate) mod job;
mod natives;
pub(crate) mod options;
pub(crate) mod pattern;
mod pool;
mod queue;
mod revise;
mod tiering;
pub(crate) mod totals;
mod trace;
mod warm_start;

use std::any::Any;
use std::cell::{Cell, OnceCell, Ref, RefCell};
use std::collections::BTreeSet;
use std::rc::Rc;

use backend::Backend;
use compile::{Inspected, Started};
use options::JitOptions;
use queue::Queue;
use tiderace_graph::inlining::InlineOptions;
use tiderace_runtime::Vm;
use tiderace_runtime::heap::Root;
use tiderace_runtime::object::Watch;
use tiderace_runtime::tiering::Tier;
use totals::JitStats;

use crate::Position;
use crate::report::Log;
use crate::saved::Matcher;

pub(crate) struct Jit {
    pub options: JitOptions,
    log: RefCell<Log>,
    /// The number of collections when the log last looked for dropped sources.
    collections_seen: Cell<u64>,
    inspected: RefCell<Option<Inspected>>,
    /// Where each function starts that has been inspected.
    pub inspected_functions: RefCell<BTreeSet<Position>>,
    stats: RefCell<JitStats>,
    /// Made at the first compilation.
    backend: OnceCell<Result<Backend, String>>,
    /// How many compilations have been started.
    started: Cell<usize>,
    queue: RefCell<Queue<Started>>,
    quick_queue: RefCell<Queue<Started>>,
    quick_inlining: RefCell<InlineOptions>,
    /// Fires when a native or the host first asks for a function's code.
    nothing_requested: Rc<Watch>,
    /// The closures that may be decided for at exit.
    undecided: RefCell<Vec<Root>>,
    /// The functions whose counts are to be saved.
    pub recorded: RefCell<Vec<Root>>,
    pub matcher: Option<RefCell<Matcher>>,
    /// The guards that may still pass before one is made to fail. Compiled code counts it down.
    stress_countdown: Cell<u64>,
}

impl Jit {
    pub fn new(options: JitOptions, heap_limit: usize) -> Rc<Jit> {
        Rc::new(Jit {
            stress_countdown: Cell::new(options.stress_deopt.unwrap_or(0)),
            quick_inlining: RefCell::new(options.inlining.for_quick_tier()),
            matcher: options
                .saved_profile
                .clone()
                .map(|profile| RefCell::new(Matcher::new(profile))),
            options,
            recorded: RefCell::default(),
            inspected_functions: RefCell::default(),
            log: RefCell::new(Log::new(heap_limit)),
            collections_seen: Cell::new(0),
            inspected: RefCell::default(),
            stats: RefCell::default(),
            backend: OnceCell::new(),
            started: Cell::new(0),
            queue: RefCell::new(Queue::new()),
            quick_queue: RefCell::new(Queue::new()),
            nothing_requested: Watch::new(),
            undecided: RefCell::default(),
        })
    }

    /// None if the engine only interprets.
    pub fn of(vm: &Vm) -> Option<Rc<Jit>> {
        let tiering: Rc<dyn Any> = vm.tiering.clone()?;
        tiering.downcast().ok()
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

    fn queue_of(&self, tier: Tier) -> &RefCell<Queue<Started>> {
        match tier {
            Tier::Quick => &self.quick_queue,
            Tier::Optimizing => &self.queue,
        }
    }

    /// Has the log let go of the sources that the program has dropped. Only a collection drops one.
    fn release_dropped_sources(&self, vm: &Vm) {
        let collections = vm.heap.collections;
        if self.collections_seen.replace(collections) != collections {
            self.log.borrow_mut().release_dropped_sources();
        }
    }
}
