//! The compilations that the compile thread has been given, and the clock that says when each is
//! installed.
//!
//! Time is counted in the interpreter's ticks. A compilation is due at a tick that is fixed when it
//! starts, and the engine waits there if the compile thread is late, so a program gets the same
//! decisions on every run.
//!
//! A time limit or an interrupt ends the wait. What was in the queue is then *overdue*: it is
//! installed whenever it is ready, and nothing new starts until then. So the requests that follow
//! do not wait for it too.

use std::collections::VecDeque;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::Duration;

use tiderace_runtime::Interrupt;

use super::Started;
use super::backend::Outcome;

/// How long the engine sleeps between two looks at the interrupt.
const WAKE_INTERVAL: Duration = Duration::from_millis(2);

#[derive(Default)]
pub(super) struct Queue {
    now: u64,
    /// In the order of their due ticks.
    pending: VecDeque<Pending>,
    is_overdue: bool,
}

struct Pending {
    compilation: Started,
    due: u64,
    outcome: Receiver<Outcome>,
}

impl Queue {
    pub fn advance(&mut self, ticks: u32) {
        self.now += u64::from(ticks);
    }

    /// Whether it will take more than `ticks` until all that has been started is installed.
    pub fn is_busy_for(&self, ticks: u64) -> bool {
        self.is_overdue || self.backlog() > ticks
    }

    fn backlog(&self) -> u64 {
        self.pending
            .back()
            .map_or(0, |last| last.due.saturating_sub(self.now))
    }

    /// Adds a compilation that is taken to need `ticks` of the compile thread's time.
    pub fn push(&mut self, compilation: Started, ticks: u64, outcome: Receiver<Outcome>) {
        let due = self.now + self.backlog() + ticks;
        self.pending.push_back(Pending {
            compilation,
            due,
            outcome,
        });
    }

    /// Adds a compilation that the engine has stopped waiting for.
    pub fn push_overdue(&mut self, compilation: Started, outcome: Receiver<Outcome>) {
        self.push(compilation, 0, outcome);
        self.is_overdue = true;
    }

    pub fn clear(&mut self) {
        self.pending.clear();
        self.is_overdue = false;
    }

    pub fn has_due(&self) -> bool {
        self.pending
            .front()
            .is_some_and(|first| first.due <= self.now)
    }

    /// Takes the first compilation, if it is finished or can be waited for.
    pub fn take_first(&mut self, interrupt: &Interrupt) -> Option<(Started, Outcome)> {
        let first = self.pending.front()?;
        let outcome = if self.is_overdue {
            receive(&first.outcome, Duration::ZERO)
        } else {
            wait_for(&first.outcome, interrupt)
        };
        let Some(outcome) = outcome else {
            self.is_overdue = true;
            return None;
        };
        let first = self.pending.pop_front()?;
        if self.pending.is_empty() {
            self.is_overdue = false;
        }
        Some((first.compilation, outcome))
    }
}

/// None if the program is to stop. The request stays, for the program's next poll.
pub(super) fn wait_for(outcome: &Receiver<Outcome>, interrupt: &Interrupt) -> Option<Outcome> {
    loop {
        let received = receive(outcome, WAKE_INTERVAL);
        if received.is_some() || interrupt.is_requested() {
            return received;
        }
    }
}

fn receive(outcome: &Receiver<Outcome>, patience: Duration) -> Option<Outcome> {
    match outcome.recv_timeout(patience) {
        Ok(outcome) => Some(outcome),
        Err(RecvTimeoutError::Timeout) => None,
        Err(RecvTimeoutError::Disconnected) => {
            Some(Err("the compile thread has failed".to_owned()))
        }
    }
}
