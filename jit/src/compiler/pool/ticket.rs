//! An engine's claim to the outcome of a job, and the ways to ask for it.

use std::sync::Arc;
use std::sync::mpsc::Receiver;
use std::time::Duration;

use tiderace_runtime::Interrupt;

use super::{Place, Pool, Rank};
use crate::compiler::job::Outcome;

/// How long the engine sleeps between two looks at the interrupt.
const WAKE_INTERVAL: Duration = Duration::from_millis(2);

/// It gives the outcome once. Dropping it cancels the job, unless that has started.
pub(in crate::compiler) struct Ticket {
    pool: Arc<Pool>,
    place: Place,
    is_cheap: bool,
    outcome: Receiver<Outcome>,
}

impl Ticket {
    pub(super) fn new(
        pool: Arc<Pool>,
        place: Place,
        is_cheap: bool,
        outcome: Receiver<Outcome>,
    ) -> Ticket {
        Ticket {
            pool,
            place,
            is_cheap,
            outcome,
        }
    }

    /// Waits for the outcome. None if the program is asked to stop first; that request stays for
    /// the program's next poll.
    ///
    /// The queue may be full of other engines' jobs. So if this one has not started, it runs here
    /// if it is cheap, and otherwise moves to the front.
    pub fn wait(&mut self, interrupt: &Interrupt) -> Option<Outcome> {
        if interrupt.is_requested() {
            return None;
        }
        if self.is_cheap
            && let Some(task) = self.pool.withdraw(self.place)
        {
            task.run();
        }

        let mut outcome = self.poll();
        while outcome.is_none() && !interrupt.is_requested() {
            outcome = self.outcome.recv_timeout(WAKE_INTERVAL).ok();
        }
        outcome
    }

    /// Gives the outcome if it is ready. A job that has not started moves to the front.
    pub fn poll(&mut self) -> Option<Outcome> {
        let outcome = self.outcome.try_recv().ok();
        if outcome.is_none() && self.place.rank != Rank::Awaited {
            let submitted = self.place;
            self.place.rank = Rank::Awaited;
            self.pool.reorder(submitted, self.place);
        }
        outcome
    }

    /// A ticket for a job that has started, whose outcome the test sends.
    #[cfg(test)]
    pub fn for_channel(outcome: Receiver<Outcome>) -> Ticket {
        let place = Place {
            rank: Rank::Awaited,
            number: 0,
        };
        let pool = Pool::new(super::Settings::for_cores(1));
        Ticket::new(pool, place, false, outcome)
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        self.pool.withdraw(self.place);
    }
}
