//! What all the compilations of one engine share: the target, the code arena and the thread.

use std::cell::OnceCell;
use std::sync::mpsc::{self, Receiver, SendError, Sender};
use std::thread;

use tiderace_lowering::{Target, slow_path_thunk};

use super::arena::{Arena, CodeMemory};
use super::job::{COMPILER_STACK, Job, Outcome, with_stack};

pub(super) struct Backend {
    pub target: Target,
    pub arena: Arena,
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
        let arena = Arena::default();
        Ok(Backend {
            slow_path_thunk: arena.install(&thunk)?,
            target,
            arena,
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
