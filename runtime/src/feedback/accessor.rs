//! The functions that a property access has found in accessors of its receivers themselves.
//!
//! A shared shape says where an accessor lies, but not what it calls: `{ get x() {…} }` has the
//! same shape whatever the getter is. The interpreter needs only the place. The compiler also needs
//! a guess at the function, which it guards, and this is where the guesses come from.

use std::cell::Cell;

use super::Callee;
use crate::heap::{Gc, GcCell, Header, trace_fields};
use crate::object::Location;
use crate::tuning::feedback::MAX_CALL_TARGETS;
use crate::{Value, Vm};

/// As at a call, all the closures of one function literal are one target.
#[derive(Default)]
pub(super) struct AccessorTargets {
    targets: [Target; MAX_CALL_TARGETS],
    is_megamorphic: Cell<bool>,
}

trace_fields!(AccessorTargets { targets } no_cells { is_megamorphic });

#[derive(Default)]
struct Target {
    /// Where the accessor lay. None while this target is unused.
    location: Cell<Option<Location>>,
    /// The function, or its literal once a second closure of that has been seen. None for an
    /// accessor that lacks the half that was wanted.
    function: GcCell<Option<Gc<Header>>>,
}

trace_fields!(Target { function } no_cells { location });

impl AccessorTargets {
    /// `function` is `undefined` for a missing getter or setter.
    pub fn record(&self, vm: &mut Vm, location: Location, function: Value) {
        if self.is_megamorphic.get() {
            return;
        }
        for target in &self.targets {
            if target.try_record(vm, location, function) {
                return;
            }
        }
        self.is_megamorphic.set(true);
    }

    /// Those found at `location`, in the order in which they were first seen. None if there were
    /// too many.
    // Untraced: only the compiler asks, while nothing is collected.
    pub fn at(&self, location: Location) -> Option<Vec<Callee>> {
        if self.is_megamorphic.get() {
            return None;
        }
        let is_there = |target: &&Target| target.location.get() == Some(location);
        let found = self.targets.iter().filter(is_there);
        Some(found.map(Target::callee).collect())
    }

    /// How many functions an access would have to tell apart.
    pub fn variety(&self) -> usize {
        if self.is_megamorphic.get() {
            return usize::MAX;
        }
        let is_used = |target: &&Target| target.location.get().is_some();
        self.targets.iter().filter(is_used).count()
    }
}

impl Target {
    fn callee(&self) -> Callee {
        let Some(cell) = self.function.get() else {
            return Callee::Exactly(Value::UNDEFINED);
        };
        match cell.cast() {
            Some(literal) => Callee::AnyClosureOf(literal),
            None => Callee::Exactly(cell.into()),
        }
    }

    /// Returns false if this target stands for another function.
    fn try_record(&self, vm: &mut Vm, location: Location, function: Value) -> bool {
        let Some(known_location) = self.location.get() else {
            self.location.set(Some(location));
            if let Some(cell) = function.as_cell() {
                self.function.set_promoting(vm, cell);
            }
            return true;
        };
        if known_location != location {
            return false;
        }

        let known = self.callee();
        let found = Callee::Exactly(function);
        if known == found {
            return true;
        }
        match found.function() {
            Some(literal) if known.function() == Some(literal) => {
                self.function.set_promoting(vm, literal.erase());
                true
            }
            _ => false,
        }
    }
}
