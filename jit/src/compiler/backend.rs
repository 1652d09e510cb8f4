//! The phases from the inlined graph to executable code, and the thread that runs them.
//!
//! A [`Job`] owns all its data and never reads the heap. So it gives the same code on any thread,
//! and the engine may drop its result at any time.

use std::cell::OnceCell;
use std::sync::mpsc::{self, Receiver, SendError, Sender};
use std::thread;

use tiderace_graph::ir::{Graph, Tables};
use tiderace_graph::passes::optimize;
use tiderace_graph::schedule::{live_range_length, schedule};
use tiderace_lowering::exit::Exits;
use tiderace_lowering::{Addresses, BackEnd, MachineCode, Target, lower, slow_path_thunk};
use tiderace_runtime::tiering::NativeCode;

use super::code::CodeMemory;
use super::totals::Stopwatch;

/// The size of a stack that is made for the compiler.
const COMPILER_STACK: usize = 16 << 20;
/// The compiler runs on its caller's stack if that has this much left.
const MIN_COMPILER_STACK: usize = 1 << 20;

pub(super) struct Job {
    /// What a profiler is to call the code, if it is to be told.
    pub perf_name: Option<String>,
    pub graph: Graph,
    pub addresses: Addresses,
    pub disabled_passes: Vec<String>,
    pub target: Target,
}

/// The code, or why there is none.
pub(super) type Outcome = Result<Finished, String>;

pub(super) struct Finished {
    pub memory: CodeMemory,
    pub exits: Exits,
    /// Only the frames and the places, which exits refer to.
    pub tables: Tables,
    pub stopwatch: Stopwatch,
}

impl Job {
    pub fn run(self) -> Outcome {
        with_stack(|| self.run_phases())
    }

    fn run_phases(self) -> Outcome {
        let mut graph = self.graph;
        let mut stopwatch = Stopwatch::start();
        let mut after_pass = |pass, _: &Graph| stopwatch.lap(pass);
        optimize(&mut graph, &self.disabled_passes, &mut after_pass)?;

        let blocks = schedule(&graph);
        let live_ranges = live_range_length(&graph, &blocks);
        graph.cost.add_live_ranges(live_ranges);
        graph.cost.check()?;
        stopwatch.lap("schedule");

        let lowered = lower(
            &graph,
            &blocks,
            self.addresses,
            &self.target,
            BackEnd::Cranelift,
        );
        stopwatch.lap("lower");

        let (code, exits) = self.target.compile(lowered)?;
        check_frame_size(&code)?;
        let name = self.perf_name.as_deref();
        let memory = CodeMemory::new(&self.target, &code, name.unwrap_or("JavaScript"))?;
        if let Some(name) = name {
            memory.announce_to_perf(name);
        }
        stopwatch.lap("cranelift");

        let tables = Tables {
            frames: graph.tables.frames,
            places: graph.tables.places,
            ..Tables::default()
        };
        Ok(Finished {
            memory,
            exits,
            tables,
            stopwatch,
        })
    }
}

fn check_frame_size(code: &MachineCode) -> Result<(), String> {
    let bytes = code.frame_bytes;
    let limit = NativeCode::MAX_FRAME_BYTES;
    if bytes > limit {
        return Err(format!(
            "its stack frame has {bytes} bytes, and the limit is {limit}"
        ));
    }
    Ok(())
}

/// Runs `work` with enough stack. Cranelift recurses, and the engine's thread may have little left.
pub(crate) fn with_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(MIN_COMPILER_STACK, COMPILER_STACK, work)
}

/// What all the compilations of one engine share.
pub(super) struct Backend {
    pub target: Target,
    pub slow_path_thunk: CodeMemory,
    /// The compile thread starts at the first use of this, and ends when it is dropped.
    jobs: OnceCell<Sender<(Job, Reply)>>,
}

type Reply = Sender<Outcome>;

impl Backend {
    /// `vm` is the address of the engine's `Vm`.
    pub fn new(vm: usize) -> Result<Backend, String> {
        let target = Target::host()?;
        let thunk = with_stack(|| target.assemble(slow_path_thunk(vm, &target)))?;
        Ok(Backend {
            slow_path_thunk: CodeMemory::new(&target, &thunk, "slow paths")?,
            target,
            jobs: OnceCell::new(),
        })
    }

    /// Where there is no compile thread, the job runs before this returns, with the same result.
    pub fn run_in_background(&self, job: Job) -> Receiver<Outcome> {
        let jobs = self.jobs.get_or_init(spawn_compile_thread);
        let (reply, outcome) = mpsc::channel();
        if let Err(SendError((job, reply))) = jobs.send((job, reply)) {
            _ = reply.send(job.run());
        }
        outcome
    }
}

/// If the system gives no thread, the channel is closed and each send fails.
fn spawn_compile_thread() -> Sender<(Job, Reply)> {
    let (sender, jobs) = mpsc::channel::<(Job, Reply)>();
    let work = move || {
        for (job, reply) in jobs {
            // The engine may have abandoned the compilation.
            _ = reply.send(job.run());
        }
    };
    _ = thread::Builder::new()
        .name("tiderace-compiler".to_owned())
        .stack_size(COMPILER_STACK)
        .spawn(work);
    sender
}
