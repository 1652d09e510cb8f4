//! The phases from the inlined graph to machine code.
//!
//! A [`Job`] owns all its data and never reads the heap. So it gives the same code on any thread,
//! and the engine may drop its result at any time.

use tiderace_graph::ir::{Graph, Node, Tables};
use tiderace_graph::passes::optimize;
use tiderace_graph::schedule::{live_range_length, schedule};
use tiderace_lowering::exit::Exits;
use tiderace_lowering::{Addresses, BackEnd, MachineCode, Target, lower};
use tiderace_runtime::stack::CodeLayout;
use tiderace_runtime::tiering::{NativeCode, Tier};

use super::totals::Stopwatch;

/// The size of a stack that is made for the compiler.
pub(super) const COMPILER_STACK: usize = 16 << 20;
/// The compiler runs on its caller's stack if that has this much left.
const MIN_COMPILER_STACK: usize = 1 << 20;

pub(super) struct Job {
    pub graph: Graph,
    pub addresses: Addresses,
    pub disabled_passes: Vec<String>,
    pub target: Target,
}

/// The code, or why there is none.
pub(super) type Outcome = Result<Finished, String>;

pub(super) struct Finished {
    pub code: MachineCode,
    /// As in `CodeLayout`.
    pub sites: Box<[(u32, u32)]>,
    pub exits: Exits,
    /// Only what exits refer to.
    pub tables: Tables,
    pub stopwatch: Stopwatch,
}

impl Job {
    pub fn run(self) -> Outcome {
        with_stack(|| self.run_phases())
    }

    fn run_phases(self) -> Outcome {
        let mut graph = self.graph;
        let mut stopwatch = Stopwatch::start();
        let mut after_pass = |pass, _: &Graph| stopwatch.lap(pass);
        optimize(&mut graph, &self.disabled_passes, &mut after_pass)?;

        let blocks = schedule(&graph);
        let live_ranges = live_range_length(&graph, &blocks);
        graph.cost.add_live_ranges(live_ranges);
        graph.cost.check()?;
        stopwatch.lap("schedule");

        let (back_end, last_phase) = back_end_of(graph.tier);
        let lowered = lower(&graph, &blocks, self.addresses, &self.target, back_end);
        stopwatch.lap("lower");

        let (code, exits) = self.target.compile(lowered)?;
        let sites = sites_of(&code, &graph);
        check_frame_size(&code)?;
        stopwatch.lap(last_phase);

        let tables = Tables {
            frames: graph.tables.frames,
            places: graph.tables.places,
            shape_sets: if self.addresses.tallies.is_some() {
                graph.tables.shape_sets
            } else {
                Vec::new()
            },
            ..Tables::default()
        };
        Ok(Finished {
            code,
            sites,
            exits,
            tables,
            stopwatch,
        })
    }
}

/// With the name of its phase.
pub(crate) fn back_end_of(tier: Tier) -> (BackEnd, &'static str) {
    match tier {
        Tier::Quick => (BackEnd::Quick, "assemble"),
        Tier::Optimizing => (BackEnd::Cranelift, "cranelift"),
    }
}

fn sites_of(code: &MachineCode, graph: &Graph) -> Box<[(u32, u32)]> {
    let mut sites = Vec::with_capacity(code.locations.len());
    for &(offset, location) in &code.locations {
        let site = if location.is_default() {
            CodeLayout::HIDDEN
        } else {
            graph[Node::from_index(location.bits())].origin.0
        };
        sites.push((offset, site));
    }
    sites.dedup_by_key(|&mut (_, site)| site);
    sites.into()
}

fn check_frame_size(code: &MachineCode) -> Result<(), String> {
    let bytes = code.frame_bytes;
    let limit = NativeCode::MAX_FRAME_BYTES;
    if bytes > limit {
        return Err(format!(
            "its stack frame has {bytes} bytes, and the limit is {limit}"
        ));
    }
    Ok(())
}

/// Runs `work` with enough stack. Cranelift recurses, and the engine's thread may have little left.
pub(crate) fn with_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(MIN_COMPILER_STACK, COMPILER_STACK, work)
}
