//! The symbols of `Symbol.for`, by their interned descriptions.
//!
//! The registry holds them weakly. No program can notice that, since a registered symbol cannot be
//! the target of a weak reference.
#![allow(unsafe_code)]

use rustc_hash::FxHashMap;

use super::{JsString, Symbol, SymbolKind};
use crate::Vm;
use crate::heap::{Gc, GcRefCell, Survivors, Sweep, Trace, Tracer};

#[derive(Default)]
struct Registry(GcRefCell<FxHashMap<Gc<JsString>, Gc<Symbol>>>);

impl Symbol {
    /// `Symbol.for(description)`
    pub fn registered(vm: &mut Vm, description: Gc<JsString>) -> Gc<Symbol> {
        let key = description.intern(vm);
        let state = vm.state::<Registry>();
        let symbols = &state.borrow().0;
        if let Some(&symbol) = symbols.borrow().get(&key) {
            return symbol;
        }
        let symbol = Symbol::new(vm, Some(key), SymbolKind::Registered);
        symbols.borrow_mut(vm, state).insert(key, symbol);
        symbol
    }
}

// SAFETY: it forgets a dead symbol, and a live one keeps its key alive.
unsafe impl Trace for Registry {
    fn trace(&self, tracer: &mut Tracer<'_>) {
        let capacity = self.0.borrow().capacity();
        tracer.external_bytes(capacity * size_of::<(Gc<JsString>, Gc<Symbol>)>());
        // SAFETY: it lies in its cell.
        unsafe { tracer.sweep_later(self) };
    }
}

impl Sweep for Registry {
    fn sweep(&self, survivors: &Survivors) {
        let mut symbols = self.0.borrow_mut_adding_nothing();
        symbols.retain(|_, symbol| survivors.contains(*symbol));
        if symbols.len() * 8 < symbols.capacity() {
            symbols.shrink_to_fit();
        }
    }
}
