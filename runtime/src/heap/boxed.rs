//! Rust data of any type in a cell of its own.
#![allow(unsafe_code)]

use std::any::{TypeId, type_name};
use std::cell::RefMut;
use std::ops::Deref;

use super::{CellKind, CellType, Gc, GcRefCell, Header, Trace, Tracer, trace_fields};
use crate::Vm;
use crate::object::Instance;

pub type Managed<T> = Gc<Boxed<T>>;

/// Rust data in a cell that no program sees, dropped when the cell dies.
#[repr(C)]
pub struct Boxed<T> {
    header: Header,
    table: &'static TraceTable,
    pub data: T,
}

impl Vm {
    /// Moves `data` into the heap. It may hold cells in a `Vec` or the like, since nothing is
    /// collected before it is there.
    pub fn manage<T: Trace + 'static>(&mut self, data: T) -> Managed<T> {
        self.allocate_without_collecting(Boxed {
            header: Header::new(CellKind::Boxed, 0, 0),
            table: &const { TraceTable::of::<Boxed<T>>() },
            data,
        })
    }

    /// The engine's one `T`, made on first use.
    pub fn state<T: Trace + Default + 'static>(&mut self) -> Managed<GcRefCell<T>> {
        if let Some(state) = self.states.iter().find_map(|state| state.cast()) {
            return state;
        }
        let state = self.manage(GcRefCell::default());
        self.states.push(state.erase());
        state
    }

    /// Borrows [`Vm::state`] to change it.
    pub fn state_mut<T: Trace + Default + 'static>(&mut self) -> RefMut<'_, T> {
        let state = self.state::<T>();
        // SAFETY: the cell lives as long as the engine, which the result borrows.
        unsafe { state.get_ref() }.data.borrow_mut(self, state)
    }
}

impl<T> Deref for Boxed<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        &self.data
    }
}

trace_fields!(impl[T: Trace] Boxed<T> { data } no_cells { header, table });

// SAFETY: the table of a boxed cell names its type.
unsafe impl<T: 'static> CellType for Boxed<T> {
    fn matches(cell: Gc<Header>) -> bool {
        if cell.kind != CellKind::Boxed {
            return false;
        }
        // SAFETY: the place of the table does not depend on `T`.
        let boxed = unsafe { Gc::<Boxed<()>>::from_address(cell.address()) };
        boxed.table.type_id == TypeId::of::<Boxed<T>>()
    }
}

/// How the collector handles a cell whose type its kind does not tell.
pub struct TraceTable {
    pub(crate) type_id: TypeId,
    pub(super) type_name: fn() -> &'static str,
    pub(super) trace: unsafe fn(Gc<Header>, &mut Tracer<'_>),
}

impl TraceTable {
    /// The table for cells of type `C`.
    pub(crate) const fn of<C: Trace + 'static>() -> TraceTable {
        TraceTable {
            type_id: TypeId::of::<C>(),
            type_name: type_name::<C>,
            trace: |cell, tracer| {
                // SAFETY: a table is stored only in cells of type `C`.
                let cell = unsafe { Gc::<C>::from_address(cell.address()) };
                C::trace(&cell, tracer);
            },
        }
    }
}

impl Gc<Header> {
    /// The table of a [`Boxed`] or an [`Instance`].
    #[inline]
    pub(super) fn trace_table(self) -> Option<&'static TraceTable> {
        // SAFETY: the kind tells the type but for its parameter, which the place of the table does
        // not depend on.
        unsafe {
            match self.kind {
                CellKind::Boxed => Some(Gc::<Boxed<()>>::from_address(self.address()).table),
                CellKind::Instance | CellKind::CallableInstance => {
                    let class = Gc::<Instance<()>>::from_address(self.address()).class;
                    Some(&class.table)
                }
                _ => None,
            }
        }
    }
}
