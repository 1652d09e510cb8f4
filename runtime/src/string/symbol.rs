//! Symbols, and the private names of classes.

use std::fmt;

use super::JsString;
use crate::Vm;
use crate::heap::{CellKind, Gc, Header, cell_type, trace_fields};
use crate::object::ShapeId;

#[repr(C)]
pub struct Symbol {
    header: Header,
    pub description: Option<Gc<JsString>>,
    pub kind: SymbolKind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SymbolKind {
    Unique,
    /// Made by `Symbol.for`.
    Registered,
    /// Never a value of the program's. As a key it is not inherited, listed or trapped, and ignores
    /// extensibility.
    Private,
}

cell_type!(Symbol, CellKind::Symbol);
trace_fields!(Symbol { description } no_cells { header, kind });

impl Symbol {
    pub fn new(vm: &mut Vm, description: Option<Gc<JsString>>, kind: SymbolKind) -> Gc<Symbol> {
        vm.allocate(
            Symbol {
                header: Header::new(CellKind::Symbol, ShapeId::SYMBOL.0, 0),
                description,
                kind,
            },
            0,
        )
    }
}

/// For messages: a long description is cut short.
impl fmt::Display for Symbol {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let description = self
            .description
            .map(|text| text.excerpt(JsString::MAX_SHOWN))
            .unwrap_or_default();
        if self.kind == SymbolKind::Private {
            f.write_str(&description)
        } else {
            write!(f, "Symbol({description})")
        }
    }
}
