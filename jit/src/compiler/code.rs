//! Installed code, and what the deoptimizer needs to know about it.
//!
//! A `NativeCode` cell owns both, so the collector frees them when no function and no frame refers
//! to the code.

use std::cell::Cell;

use tiderace_frontend::tree::NodeId;
use tiderace_graph::inlining::ColdSite;
use tiderace_graph::ir::Tables;
use tiderace_lowering::exit::Exits;
use tiderace_runtime::tiering::NativeCode;

use super::arena::CodeMemory;
use crate::report::Tallies;

/// What a `NativeCode` holds as its machine code.
pub(super) struct InstalledCode {
    pub memory: CodeMemory,
    pub exits: Exits,
    pub tables: Tables,
    /// Its place among the engine's compilations.
    pub number: usize,
    pub loop_header: Option<NodeId>,
    /// How often it has taken an exit and yet stayed.
    pub survived_exits: Cell<u32>,
    pub cold: ColdCalls,
    /// Only code that is diagnosed has them, and writes to them.
    pub _tallies: Option<Tallies>,
}

/// The calls that were too cold to inline, and the counters that the code keeps for them.
pub(super) struct ColdCalls {
    pub sites: Vec<ColdSite>,
    /// The runs of the code, and then the calls of each site. It is empty without sites.
    pub counters: Box<[Cell<u32>]>,
}

impl ColdCalls {
    pub fn new(sites: Vec<ColdSite>) -> ColdCalls {
        let count = if sites.is_empty() { 0 } else { sites.len() + 1 };
        ColdCalls {
            sites,
            counters: vec![Cell::new(0); count].into(),
        }
    }
}

impl InstalledCode {
    /// About how much memory it holds.
    pub fn bytes(&self) -> usize {
        NativeCode::OVERHEAD_BYTES
            + self.memory.bytes()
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
