//! Installed code, and what the deoptimizer needs to know about it.
//!
//! A `NativeCode` cell owns both, so the collector frees them when no function and no frame refers
//! to the code.

use std::cell::Cell;

use tiderace_frontend::tree::NodeId;
use tiderace_graph::ir::Tables;
use tiderace_lowering::exit::Exits;
use tiderace_runtime::tiering::NativeCode;

use super::arena::CodeMemory;

/// What a `NativeCode` holds as its machine code.
pub(super) struct InstalledCode {
    pub memory: CodeMemory,
    pub exits: Exits,
    pub tables: Tables,
    /// Its place among the engine's compilations.
    pub number: usize,
    pub loop_header: Option<NodeId>,
    /// How often it has left for code that had never run.
    pub cold_exits: Cell<u32>,
}

impl InstalledCode {
    /// About how much memory it holds.
    pub fn bytes(&self) -> usize {
        NativeCode::OVERHEAD_BYTES
            + self.memory.size
            + self.exits.bytes()
            + size_of_val(&self.tables.places[..])
    }

    pub fn of(code: &NativeCode) -> &InstalledCode {
        code.machine_code
            .get()
            .and_then(|code| code.downcast_ref())
            .expect("only installed code runs")
    }
}
