//! When optimizing a function would have paid, had it been done at the start.
//!
//! Compiling costs about as much for each operation as running that operation some thousands of
//! times in quick code. The counts of quick code say how many operations have run at all, which is
//! what the optimizing tier would compile, and how many run in an average tick. So a short function
//! that runs all of itself is optimized early, and a long one that does little for each call, late.

use tiderace_frontend::tree::Node;
use tiderace_graph::inlining::RootHeat;
use tiderace_runtime::feedback::Profile;
use tiderace_runtime::function::FunctionData;
use tiderace_runtime::tuning::tiering::{
    CALLS_PER_INLINED_SIZE, OPERATIONS_PER_COMPILATION, OPERATIONS_PER_COUNTED_TICK, RUNS_TO_PAY,
};

use super::heat::Heat;

/// None if quick code has counted nothing.
pub(super) fn ticks_to_pay(function: &FunctionData) -> Option<u32> {
    let flow = function.flow_to_decide_by()?;
    let tree = &function.tree;
    let mut ticks = u64::from(flow.entries.get());
    let mut compiled = OPERATIONS_PER_COMPILATION;
    let mut work = 0;
    for (node, runs) in tree.nodes.iter().zip(flow.runs(tree)) {
        compiled += u64::from(runs > 0);
        work += runs;
        if let Node::Loop { .. } = node {
            ticks += runs;
        }
    }
    let work_per_tick = work.checked_div(ticks)? + OPERATIONS_PER_COUNTED_TICK;
    let needed = RUNS_TO_PAY * compiled / work_per_tick;
    Some(needed.try_into().unwrap_or(u32::MAX))
}

pub(super) fn root_heat(function: &FunctionData, heat: &Heat) -> RootHeat {
    let counted = Profile::shared(function).invocations();
    RootHeat {
        runs: counted as f32 + heat.optimized_runs.get() as f32,
        calls_per_size: CALLS_PER_INLINED_SIZE as f32,
    }
}
