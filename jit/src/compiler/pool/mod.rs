//! The compile threads, which all engines of the process share.
//!
//! A thread starts when a job finds none free, and ends when it has been idle for a while. A job
//! has the same outcome wherever it runs, so nothing here can change an engine's decisions.
//!
//! While a job is queued, there is a thread that will come to it: a thread ends only when the queue
//! is empty, and a job that can get no thread is run at once.

#[cfg(test)]
mod tests;
mod ticket;

use std::any::Any;
use std::collections::BTreeMap;
use std::num::NonZero;
use std::panic::{self, AssertUnwindSafe};
use std::sync::mpsc::{self, SyncSender};
use std::sync::{Arc, Condvar, LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use std::{process, thread};

pub(super) use ticket::Ticket;
use tiderace_runtime::tuning::tiering::MAX_COST_ON_ENGINE_THREAD;

use super::job::{COMPILER_STACK, Job, Outcome};
use crate::error::panic_message;

/// Each thread may hold the memory of a large compilation.
const MAX_THREADS: usize = 4;
const MAX_IDLE_TIME: Duration = Duration::from_secs(2);

static POOL: LazyLock<Arc<Pool>> = LazyLock::new(|| {
    let cores = thread::available_parallelism().map_or(1, NonZero::get);
    Pool::new(Settings::for_cores(cores))
});

/// Queues `job`. Where no thread can be had, the job runs before this returns.
pub(super) fn submit(job: Job, priority: Priority) -> Ticket {
    let is_cheap = job.graph.cost.spent() <= MAX_COST_ON_ENGINE_THREAD;
    POOL.submit(move || job.run(), priority, is_cheap)
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Priority {
    Urgent,
    Normal,
}

/// A job's place in the queue. The least is the first to run.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Place {
    rank: Rank,
    /// How many jobs were submitted before it.
    number: u64,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    /// Its engine has asked for the outcome.
    Awaited,
    Submitted(Priority),
}

struct Pool {
    settings: Settings,
    state: Mutex<State>,
    has_work: Condvar,
}

struct Settings {
    max_threads: usize,
    max_idle_time: Duration,
    stack_bytes: usize,
}

impl Settings {
    /// One core is left to the engine.
    fn for_cores(cores: usize) -> Settings {
        Settings {
            max_threads: (cores - 1).clamp(1, MAX_THREADS),
            max_idle_time: MAX_IDLE_TIME,
            stack_bytes: COMPILER_STACK,
        }
    }
}

#[derive(Default)]
struct State {
    /// The jobs that have not started.
    queue: BTreeMap<Place, Task>,
    submitted: u64,
    /// The id of the process that the threads are in.
    process: u32,
    threads: usize,
    /// How many of the threads are running a job.
    busy: usize,
}

impl Pool {
    fn new(settings: Settings) -> Arc<Pool> {
        Arc::new(Pool {
            settings,
            state: Mutex::default(),
            has_work: Condvar::new(),
        })
    }

    /// `is_cheap` lets the thread that waits for the ticket run `work` itself.
    fn submit(
        self: &Arc<Pool>,
        work: impl FnOnce() -> Outcome + Send + 'static,
        priority: Priority,
        is_cheap: bool,
    ) -> Ticket {
        let (reply, outcome) = mpsc::sync_channel(1);
        let task = Task {
            work: Box::new(work),
            reply,
        };

        let mut state = self.lock();
        let place = Place {
            rank: Rank::Submitted(priority),
            number: state.submitted,
        };
        state.submitted += 1;
        self.add_thread_if_needed(&mut state);

        if state.threads == 0 {
            drop(state);
            task.run();
        } else {
            state.queue.insert(place, task);
            drop(state);
            self.has_work.notify_one();
        }
        Ticket::new(self.clone(), place, is_cheap, outcome)
    }

    /// Tries to have a free thread for one more job.
    fn add_thread_if_needed(self: &Arc<Pool>, state: &mut State) {
        // The child of a `fork` has its parent's counts, but none of its threads.
        let process = process::id();
        if state.process != process {
            state.process = process;
            state.threads = 0;
            state.busy = 0;
        }

        let free_threads = state.threads - state.busy;
        if free_threads > state.queue.len() || state.threads == self.settings.max_threads {
            return;
        }
        let pool = self.clone();
        let spawned = thread::Builder::new()
            .name("tiderace-compiler".to_owned())
            .stack_size(self.settings.stack_bytes)
            .spawn(move || pool.serve());
        if spawned.is_ok() {
            state.threads += 1;
        }
    }

    /// The life of a compile thread.
    fn serve(&self) {
        let patience = self.settings.max_idle_time;
        let mut state = self.lock();
        loop {
            let is_idle = |state: &mut State| state.queue.is_empty();
            let woken = self.has_work.wait_timeout_while(state, patience, is_idle);
            (state, _) = woken.unwrap_or_else(PoisonError::into_inner);
            let Some((_, task)) = state.queue.pop_first() else {
                state.threads -= 1;
                return;
            };

            state.busy += 1;
            drop(state);
            task.run();
            state = self.lock();
            state.busy -= 1;
        }
    }

    /// Takes a job out of the queue. None if it has started.
    fn withdraw(&self, place: Place) -> Option<Task> {
        self.lock().queue.remove(&place)
    }

    /// Does nothing if the job has started.
    fn reorder(&self, from: Place, to: Place) {
        let mut state = self.lock();
        if let Some(task) = state.queue.remove(&from) {
            state.queue.insert(to, task);
        }
    }

    /// No job runs under the lock, so a panic cannot leave the state half changed.
    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

struct Task {
    work: Box<dyn FnOnce() -> Outcome + Send>,
    reply: SyncSender<Outcome>,
}

impl Task {
    fn run(self) {
        // A job owns all its data, so its panic harms nothing else.
        let caught = panic::catch_unwind(AssertUnwindSafe(self.work));
        let outcome = caught.unwrap_or_else(|payload| Err(describe_panic(payload.as_ref())));
        // The engine may have dropped its ticket.
        _ = self.reply.send(outcome);
    }
}

fn describe_panic(payload: &dyn Any) -> String {
    format!("the compiler panicked: {}", panic_message(payload))
}
