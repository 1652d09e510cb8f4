//! What a compilation may take on trust, and the record of what it has taken.
//!
//! Code can rely on a fact in two ways. A *guard* tests it each time that the code runs. A *watch*
//! costs nothing at run time: whoever changes the fact fires the watch, which invalidates the code.
//!
//! Neither may fail forever. A watch that has fired is not assumed again. The failures of guards
//! are counted for each operation, so whoever emits a guard must ask [`Assembler::failures`], and
//! do without the guard once there have been too many.

use std::rc::Rc;

use tiderace_runtime::Value;
use tiderace_runtime::object::Watch;

use super::Assembler;

/// How much a compilation takes on trust.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Speculation {
    /// Every operation is generic, so the code never has to leave.
    None,
    /// What has run is specialized, and what has not is generic.
    OnWhatRan,
    /// What has run is specialized, and what has not is an exit.
    Full,
}

/// What a compilation has taken from the heap.
#[derive(Default)]
pub struct Assumptions {
    /// The code is right only while these hold.
    pub watches: Vec<Rc<Watch>>,
    /// These must live as long as the code does.
    pub cells: Vec<Value>,
}

impl Assembler<'_> {
    /// How often the guards of the current operation have failed in earlier compilations. If this
    /// one must not speculate, the answer is over every limit.
    pub fn failures(&self) -> u32 {
        if self.speculation == Speculation::None {
            return u32::MAX;
        }
        let place = self.graph.tables[self.graph.origin];
        let frame = &self.graph.tables[place.frame];
        let function = frame.function();
        function.failures.at(&frame.feedback(), place.operation)
    }

    /// Makes the code depend on `watch`. Returns false if it cannot, because the watch has fired or
    /// this compilation must not speculate.
    #[must_use]
    pub fn assume(&mut self, watch: &Rc<Watch>) -> bool {
        if !watch.holds() || self.speculation == Speculation::None {
            return false;
        }
        self.assumptions.watches.push(watch.clone());
        true
    }

    /// Assumes that arrays inherit no elements, so that a hole reads as `undefined`.
    #[must_use]
    pub fn assume_no_inherited_elements(&mut self) -> bool {
        let watch = self.vm.protectors.no_inherited_elements.clone();
        self.assume(&watch)
    }

    /// Assumes that no buffer is detached, so that a typed array keeps its data and its length.
    #[must_use]
    pub fn assume_no_detached_buffers(&mut self) -> bool {
        let watch = self.vm.protectors.no_detached_buffers.clone();
        self.assume(&watch)
    }

    /// Keeps a cell alive for as long as the code. The graph itself holds cells only as bits.
    pub fn keep_alive(&mut self, value: impl Into<Value>) {
        if let Some(cell) = value.into().as_cell() {
            self.assumptions.cells.push(Value::from(cell));
        }
    }
}
