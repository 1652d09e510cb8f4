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

use tiderace_runtime::Interrupt;

use super::job::Outcome;
use super::pool::Ticket;

/// `T` is what the engine keeps of a compilation while the compile thread has its graph.
pub(super) struct Queue<T> {
    now: u64,
    /// In the order of their due ticks.
    pending: VecDeque<Pending<T>>,
    is_overdue: bool,
}

struct Pending<T> {
    compilation: T,
    due: u64,
    ticket: Ticket,
}

impl<T> Queue<T> {
    pub fn new() -> Queue<T> {
        Queue {
            now: 0,
            pending: VecDeque::new(),
            is_overdue: false,
        }
    }

    pub fn advance(&mut self, ticks: u32) {
        self.now += u64::from(ticks);
    }

    /// Whether it will take more than `ticks` until all that has been started is installed.
    pub fn is_busy_for(&self, ticks: u64) -> bool {
        self.is_overdue || self.backlog() > ticks
    }

    /// The ticks until the last compilation is due.
    fn backlog(&self) -> u64 {
        self.pending
            .back()
            .map_or(0, |last| last.due.saturating_sub(self.now))
    }

    /// Adds a compilation that is taken to need `ticks` of the compile thread's time.
    pub fn push(&mut self, compilation: T, ticks: u64, ticket: Ticket) {
        let due = self.now + self.backlog() + ticks;
        self.pending.push_back(Pending {
            compilation,
            due,
            ticket,
        });
    }

    /// Adds a compilation that the engine has stopped waiting for.
    pub fn push_overdue(&mut self, compilation: T, ticket: Ticket) {
        self.push(compilation, 0, ticket);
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

    /// Waits for the first compilation and takes it. None if it is unfinished, and either overdue
    /// or the wait is interrupted.
    pub fn take_first(&mut self, interrupt: &Interrupt) -> Option<(T, Outcome)> {
        let first = self.pending.front_mut()?;
        let outcome = if self.is_overdue {
            first.ticket.poll()
        } else {
            first.ticket.wait(interrupt)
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

#[cfg(test)]
mod tests {
    use std::sync::mpsc::{Sender, channel};

    use tiderace_runtime::Limit;

    use super::*;

    /// Adds a compilation, and gives the compile thread's end of its channel.
    fn start(queue: &mut Queue<&'static str>, name: &'static str, ticks: u64) -> Sender<Outcome> {
        let (reply, outcome) = channel();
        queue.push(name, ticks, Ticket::for_channel(outcome));
        reply
    }

    fn finish(reply: &Sender<Outcome>) {
        assert!(reply.send(Err("done".to_owned())).is_ok());
    }

    fn take(queue: &mut Queue<&'static str>, interrupt: &Interrupt) -> Option<&'static str> {
        queue.take_first(interrupt).map(|(name, _)| name)
    }

    #[test]
    fn a_compilation_is_due_at_its_tick_however_early_it_is_finished() {
        let mut queue = Queue::new();
        queue.advance(5);
        finish(&start(&mut queue, "f", 100));
        queue.advance(99);
        assert!(!queue.has_due());
        queue.advance(1);
        assert!(queue.has_due());
    }

    #[test]
    fn compilations_take_their_ticks_one_after_another() {
        let mut queue = Queue::new();
        finish(&start(&mut queue, "f", 100));
        queue.advance(40);
        finish(&start(&mut queue, "g", 50));
        assert!(queue.is_busy_for(109));
        assert!(!queue.is_busy_for(110));

        queue.advance(109);
        assert_eq!(take(&mut queue, &Interrupt::default()), Some("f"));
        assert!(!queue.has_due());
        queue.advance(1);
        assert!(queue.has_due());
    }

    #[test]
    fn an_interrupted_wait_blocks_new_work_until_the_queue_is_empty() {
        let mut queue = Queue::new();
        let reply = start(&mut queue, "f", 0);
        let interrupt = Interrupt::default();
        interrupt.request(Limit::Interrupted);
        assert_eq!(take(&mut queue, &interrupt), None);
        assert!(interrupt.is_requested());
        assert!(queue.is_busy_for(u64::MAX));

        // Without an interrupt this would wait for ever, if the compilation were not overdue.
        assert_eq!(take(&mut queue, &Interrupt::default()), None);
        finish(&reply);
        assert_eq!(take(&mut queue, &Interrupt::default()), Some("f"));
        assert!(!queue.is_busy_for(0));
    }
}
