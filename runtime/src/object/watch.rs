//! Assumptions that caches and compiled code make, and that the runtime withdraws.

use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};

use crate::function::FunctionData;
use crate::heap::Managed;

/// Valid until it fires, which also fires all that depend on it.
#[repr(C)]
pub struct Watch {
    /// Native code reads this after calls.
    pub is_valid: Cell<bool>,
    dependents: RefCell<Vec<Weak<Watch>>>,
    /// The function whose entry leads to code that rests on this watch. That code keeps the function alive.
    pub(crate) guarded: Cell<Option<Managed<FunctionData>>>,
}

impl Watch {
    pub fn new() -> Rc<Watch> {
        Rc::new(Watch { is_valid: Cell::new(true), dependents: RefCell::default(), guarded: Cell::new(None) })
    }

    #[inline]
    pub fn holds(&self) -> bool {
        self.is_valid.get()
    }

    pub fn add_dependent(&self, dependent: &Rc<Watch>) {
        if !self.holds() {
            return dependent.fire();
        }
        let mut dependents = self.dependents.borrow_mut();
        let length = dependents.len();
        if length == dependents.capacity() {
            dependents.retain(|weak| weak.upgrade().is_some_and(|watch| watch.holds()));
            let kept = dependents.len();
            dependents.reserve(kept);
        }
        dependents.push(Rc::downgrade(dependent));
    }

    pub fn fire(&self) {
        let mut pending = self.invalidate();
        while let Some(dependent) = pending.pop() {
            pending.extend(dependent.upgrade().iter().flat_map(|watch| watch.invalidate()));
        }
    }

    fn invalidate(&self) -> Vec<Weak<Watch>> {
        self.is_valid.set(false);
        if let Some(function) = self.guarded.take() {
            function.return_to_interpreter();
        }
        self.dependents.take()
    }
}
