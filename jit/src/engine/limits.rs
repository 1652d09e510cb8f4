//! Stopping a script from another thread: on request, or when its time is up.

use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use std::{fmt, thread};

use tiderace_runtime::{Interrupt, Limit};

/// Stops an engine's script from any thread.
///
/// ```
/// # use tiderace::{Engine, ErrorKind};
/// let mut engine = Engine::new();
/// let handle = engine.interrupt_handle();
/// std::thread::spawn(move || handle.interrupt());
/// let error = engine.eval::<()>("for (;;) try { for (;;); } catch {}").unwrap_err();
/// assert_eq!(error.kind(), ErrorKind::Interrupted);
/// ```
#[derive(Clone)]
pub struct InterruptHandle(pub(super) Arc<Interrupt>);

impl InterruptHandle {
    /// Stops the running script with [`ErrorKind::Interrupted`](crate::ErrorKind::Interrupted). If
    /// none is running, or it ends before it notices, the request waits for the next one.
    pub fn interrupt(&self) {
        self.0.request(Limit::Interrupted);
    }
}

impl fmt::Debug for InterruptHandle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("InterruptHandle").finish_non_exhaustive()
    }
}

/// A thread that sleeps until the deadline of the running script. It ends when this is dropped.
pub(super) struct Watchdog {
    alarm: Arc<Alarm>,
}

#[derive(Default)]
struct Alarm {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    deadline: Option<Instant>,
    /// When the thread will next look, unless it is woken.
    waking: Option<Instant>,
    is_dropped: bool,
}

impl Watchdog {
    pub fn new(interrupt: Arc<Interrupt>) -> Watchdog {
        let alarm = Arc::<Alarm>::default();
        let watched = alarm.clone();
        thread::spawn(move || watched.watch(&interrupt));
        Watchdog { alarm }
    }

    /// Most entries are short and follow one another, so the thread is woken only if it would
    /// oversleep.
    pub fn arm(&self, timeout: Duration) {
        let mut state = self.alarm.lock();
        state.deadline = Instant::now().checked_add(timeout);
        if state.waking.is_none() || state.waking > state.deadline {
            self.alarm.changed.notify_one();
        }
    }

    pub fn disarm(&self) {
        self.alarm.lock().deadline = None;
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        self.alarm.lock().is_dropped = true;
        self.alarm.changed.notify_one();
    }
}

impl Alarm {
    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn watch(&self, interrupt: &Interrupt) {
        let mut state = self.lock();
        while !state.is_dropped {
            let now = Instant::now();
            if state
                .deadline
                .take_if(|deadline| *deadline <= now)
                .is_some()
            {
                interrupt.request(Limit::Time);
            }
            state.waking = state.deadline;
            let sleep = state
                .deadline
                .map_or(Duration::MAX, |deadline| deadline - now);
            state = self
                .changed
                .wait_timeout(state, sleep)
                .unwrap_or_else(PoisonError::into_inner)
                .0;
        }
    }
}
