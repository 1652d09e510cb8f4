//! Weak references. Data that holds some does not trace them, but asks the tracer for a call after
//! marking, in which it forgets the cells that have died.
#![allow(unsafe_code)]

use std::cell::Cell;

use super::{Survivors, Trace, Tracer};
use crate::Value;

/// Data with weak references: see [`Tracer::sweep_later`].
pub(crate) trait Sweep {
    /// Forgets every cell that is not among the `survivors`.
    fn sweep(&self, survivors: &Survivors);
}

/// A reference that becomes `undefined` when its target dies.
pub struct WeakValue(Cell<Value>);

impl WeakValue {
    pub fn new(target: Value) -> WeakValue {
        WeakValue(Cell::new(target))
    }

    pub fn get(&self) -> Value {
        self.0.get()
    }
}

// SAFETY: it forgets a dead target, and is never given another.
unsafe impl Trace for WeakValue {
    fn trace(&self, tracer: &mut Tracer<'_>) {
        // SAFETY: it is not `Copy`, so it is traced where it lies.
        unsafe { tracer.sweep_later(self) };
    }
}

impl Sweep for WeakValue {
    fn sweep(&self, survivors: &Survivors) {
        if !survivors.contains(self.get()) {
            self.0.set(Value::UNDEFINED);
        }
    }
}
