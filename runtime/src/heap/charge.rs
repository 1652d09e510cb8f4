//! Memory that a built-in holds in Rust's heap while it works, counted toward the heap limit.
//!
//! [`Vm::check_allocation`] alone is enough for a buffer that is gone before any JavaScript runs.
//! One that waits for a callback needs a [`Charge`], since the callback may recurse and make
//! another at each level.

use std::cell::Cell;
use std::panic::UnwindSafe;
use std::rc::Rc;

use crate::{JsResult, Vm};

/// Charges go in steps of this many bytes. Less is free, since the stack bounds how many such
/// buffers there are.
const STEP: usize = 2 << 10;

/// The sum of the shares that have not been dropped.
#[derive(Clone, Default)]
pub(crate) struct Tally(Rc<Cell<usize>>);

// It shares a number, and refers to no cell.
impl UnwindSafe for Tally {}

/// An amount that is part of a [`Tally`] until it is dropped.
pub(crate) struct Share {
    tally: Tally,
    amount: usize,
}

impl Tally {
    #[inline]
    pub fn total(&self) -> usize {
        self.0.get()
    }

    pub fn add(&self, amount: usize) -> Share {
        self.0.update(|total| total + amount);
        Share {
            tally: self.clone(),
            amount,
        }
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        self.tally.0.update(|total| total - self.amount);
    }
}

/// Bytes that count toward the heap limit until this is dropped.
#[derive(Default)]
pub struct Charge(Option<Share>);

impl Charge {
    #[inline]
    pub fn bytes(&self) -> usize {
        self.0.as_ref().map_or(0, |share| share.amount)
    }

    /// Whether [`Charge::raise_to`] would do nothing.
    #[inline]
    pub fn covers(&self, bytes: usize) -> bool {
        bytes < self.bytes() + STEP
    }

    /// Call this before the memory grows to `bytes`. It stops the program if they do not fit.
    #[inline]
    pub fn raise_to(&mut self, vm: &mut Vm, bytes: usize) -> JsResult<()> {
        if self.covers(bytes) {
            Ok(())
        } else {
            self.set(vm, bytes)
        }
    }

    /// Replaces the amount by a larger or a smaller one.
    pub fn set(&mut self, vm: &mut Vm, bytes: usize) -> JsResult<()> {
        if bytes > self.bytes() {
            vm.check_allocation(bytes - self.bytes())?;
        }
        self.0 = Some(vm.heap.charges.add(bytes));
        Ok(())
    }
}
