//! The memory, the stack and the time that compiling one source may take, and the memory that its
//! result keeps.

use std::cell::{Cell, OnceCell};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use oxc_span::Span;

use crate::parse::{Cause, ParseOptions, SyntaxError};

/// Room for what does not grow with the source's depth. It is more than [`crate::recurse`] asks
/// for.
const BASE_STACK: usize = 192 << 10;
/// The figures for the stack are those of optimized code. Other code has larger frames.
const UNOPTIMIZED_STACK_FACTOR: usize = if cfg!(debug_assertions) { 4 } else { 1 };

/// A smaller compilation is over in no time. It may be the one that lets go of a full heap's data,
/// so it is not stopped.
const MIN_BYTES_TO_INTERRUPT: usize = 64 << 10;

/// What one compilation has spent. Once it has been refused something, it is refused everything.
#[derive(Default)]
pub(crate) struct Budget {
    pub options: ParseOptions,
    spent: Cell<usize>,
    refusal: OnceCell<SyntaxError>,
}

impl Budget {
    pub fn new(options: ParseOptions) -> Budget {
        Budget {
            options,
            ..Budget::default()
        }
    }

    /// Counts memory that is in use from now on, and returns whether the compilation may go on.
    pub fn try_spend(&self, bytes: usize) -> bool {
        self.spent.update(|spent| spent + bytes);
        if self
            .options
            .max_bytes
            .is_some_and(|max| self.spent.get() > max)
        {
            self.refuse(Cause::Memory, "The source needs more memory than is left");
        }
        let is_large = self.spent.get() > MIN_BYTES_TO_INTERRUPT;
        if is_large
            && self
                .options
                .is_interrupted
                .as_ref()
                .is_some_and(|is_interrupted| is_interrupted())
        {
            self.refuse(Cause::Interrupt, "The compilation was interrupted");
        }
        !self.is_exhausted()
    }

    pub fn spend(&self, bytes: usize) -> Result<(), SyntaxError> {
        self.try_spend(bytes);
        self.check()
    }

    pub fn has_room_for(&self, bytes: usize) -> bool {
        let total = self.spent.get().saturating_add(bytes);
        self.options.max_bytes.is_none_or(|max| total <= max)
    }

    pub fn refund(&self, bytes: usize) {
        self.spent.update(|spent| spent - bytes);
    }

    pub fn is_exhausted(&self) -> bool {
        self.refusal.get().is_some()
    }

    pub fn check(&self) -> Result<(), SyntaxError> {
        self.refusal
            .get()
            .map_or(Ok(()), |refusal| Err(refusal.clone()))
    }

    /// Runs `work` with `bytes` of stack for its recursion, on a new segment unless this one has
    /// that much left.
    pub fn with_stack<T>(
        &self,
        bytes: usize,
        work: impl FnOnce() -> Result<T, SyntaxError>,
    ) -> Result<T, SyntaxError> {
        self.spend(bytes)?;
        let size = bytes * UNOPTIMIZED_STACK_FACTOR + BASE_STACK;
        let result = if stacker::remaining_stack().is_some_and(|left| left >= size) {
            work()
        } else if can_map(size + BASE_STACK) {
            stacker::grow(size, work)
        } else {
            Err(SyntaxError::new(
                "The source is nested too deeply for the stack that the system gives",
                Span::default(),
            ))
        };
        self.refund(bytes);
        result
    }

    fn refuse(&self, cause: Cause, message: &str) {
        self.refusal.get_or_init(|| SyntaxError {
            cause,
            ..SyntaxError::new(message, Span::default())
        });
    }
}

/// stacker panics if the system refuses it a segment, so the system is asked first.
fn can_map(bytes: usize) -> bool {
    region::alloc(bytes, region::Protection::READ_WRITE).is_ok()
}

/// The bytes that the sources and trees of one engine hold, for as long as anything refers to them.
#[derive(Clone, Debug, Default)]
pub struct Ledger(Arc<AtomicUsize>);

impl Ledger {
    pub fn bytes(&self) -> usize {
        self.0.load(Ordering::Relaxed)
    }

    /// Counts `bytes` until the result is dropped.
    pub fn charge(&self, bytes: usize) -> LedgerEntry {
        let charge = LedgerEntry {
            ledger: self.clone(),
            bytes: AtomicUsize::new(0),
        };
        charge.add(bytes);
        charge
    }
}

/// A share of a [`Ledger`], which is kept beside the memory that it stands for.
#[derive(Debug)]
pub struct LedgerEntry {
    ledger: Ledger,
    bytes: AtomicUsize,
}

impl LedgerEntry {
    pub(crate) fn ledger(&self) -> &Ledger {
        &self.ledger
    }

    pub(crate) fn add(&self, bytes: usize) {
        self.bytes.fetch_add(bytes, Ordering::Relaxed);
        self.ledger.0.fetch_add(bytes, Ordering::Relaxed);
    }
}

impl Drop for LedgerEntry {
    fn drop(&mut self) {
        self.ledger
            .0
            .fetch_sub(*self.bytes.get_mut(), Ordering::Relaxed);
    }
}
