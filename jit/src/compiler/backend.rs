//! The phases that own their data, from the inlined graph to executable code, and the thread that
//! runs them.

use std::cell::OnceCell;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;

use tiderace_graph::ir::{Graph, Tables};
use tiderace_graph::passes::optimize;
use tiderace_graph::schedule::{live_range_length, schedule};
use tiderace_lowering::exit::Exits;
use tiderace_lowering::{Addresses, Lowered, Target, lower, slow_path_thunk};
use tiderace_runtime::tiering::NativeCode;

use super::code::CodeMemory;
use super::totals::Stopwatch;

/// Cranelift recurses, and the engine's thread may have little stack left.
const COMPILER_STACK: usize = 16 << 20;

pub(super) struct Backend {
    pub target: Target,
    pub slow_path_thunk: CodeMemory,
    /// The thread ends when this is dropped.
    jobs: OnceCell<Sender<(Job, Reply)>>,
}

/// The code, or why there is none.
pub(super) type Outcome = Result<Finished, String>;
type Reply = Sender<Outcome>;

pub(super) struct Job {
    /// What a profiler is to call the code, if it is to be told.
    pub perf_name: Option<String>,
    pub graph: Graph,
    pub addresses: Addresses,
    pub disabled_passes: Vec<String>,
    pub target: Target,
}

pub(super) struct Finished {
    pub memory: CodeMemory,
    pub exits: Exits,
    /// Only the frames and the places, which exits refer to.
    pub tables: Tables,
    pub stopwatch: Stopwatch,
}

impl Backend {
    pub fn new(vm: usize) -> Result<Backend, String> {
        let target = Target::host()?;
        let thunk = with_stack(|| target.assemble(slow_path_thunk(vm, &target)))?;
        Ok(Backend {
            slow_path_thunk: CodeMemory::new(&target, &thunk, "slow paths")?,
            target,
            jobs: OnceCell::new(),
        })
    }

    pub fn run_in_background(&self, job: Job) -> Receiver<Outcome> {
        let jobs = self.jobs.get_or_init(|| {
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
        });
        let (reply, result) = mpsc::channel();
        // Where no thread can be had, the result is the same.
        if let Err(mpsc::SendError((job, reply))) = jobs.send((job, reply)) {
            _ = reply.send(job.run());
        }
        result
    }
}

pub(crate) fn with_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(COMPILER_STACK / 16, COMPILER_STACK, work)
}

impl Job {
    pub fn run(self) -> Outcome {
        let Job {
            perf_name,
            mut graph,
            addresses,
            disabled_passes,
            target,
        } = self;
        with_stack(|| {
            let mut stopwatch = Stopwatch::start();
            optimize(&mut graph, &disabled_passes, &mut |pass, _| {
                stopwatch.lap(pass)
            })?;
            let blocks = schedule(&graph);
            graph
                .cost
                .add_live_ranges(live_range_length(&graph, &blocks));
            graph.cost.check()?;
            stopwatch.lap("schedule");
            let Lowered { function, exits } = lower(&graph, &blocks, addresses, &target);
            stopwatch.lap("lower");
            let code = target.assemble(function)?;
            if code.frame_bytes > NativeCode::MAX_FRAME_BYTES {
                let limit = NativeCode::MAX_FRAME_BYTES;
                return Err(format!(
                    "its stack frame has {} bytes, and the limit is {limit}",
                    code.frame_bytes
                ));
            }
            let memory =
                CodeMemory::new(&target, &code, perf_name.as_deref().unwrap_or("JavaScript"))?;
            perf_name
                .iter()
                .for_each(|name| memory.announce_to_perf(name));
            stopwatch.lap("cranelift");
            let Tables { frames, places, .. } = graph.tables;
            Ok(Finished {
                memory,
                exits,
                tables: Tables {
                    frames,
                    places,
                    ..Tables::default()
                },
                stopwatch,
            })
        })
    }
}
