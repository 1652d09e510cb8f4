//! The optimizations, as one list.

mod eliminate;
mod escape;
mod hoist;
pub mod knowledge;
mod memory;
mod prune;
mod ranges;
mod unbox;

pub(crate) use prune::prune;

use crate::Observer;
use crate::ir::Graph;
use crate::verify::verify;

pub struct Pass {
    pub name: &'static str,
    run: fn(&mut Graph),
}

pub const PASSES: [Pass; 7] = [
    Pass { name: "eliminate", run: eliminate::run },
    Pass { name: "escape", run: escape::run },
    Pass { name: "unbox", run: unbox::run },
    // The checks on what is now unboxed fold away.
    Pass { name: "propagate", run: eliminate::run },
    Pass { name: "hoist", run: hoist::run },
    // What was hoisted from one path through a loop serves the others too.
    Pass { name: "deduplicate", run: eliminate::run },
    Pass { name: "ranges", run: ranges::run },
];

/// Runs each pass that `disabled` does not name.
pub fn optimize(graph: &mut Graph, disabled: &[String], observe: Observer<'_>) {
    for pass in &PASSES {
        if !disabled.iter().any(|name| name == pass.name) {
            (pass.run)(graph);
        }
        conclude(pass.name, graph, observe);
    }
}

/// Every phase leaves the graph pruned.
pub(crate) fn conclude(phase: &'static str, graph: &mut Graph, observe: Observer<'_>) {
    prune(graph);
    if cfg!(debug_assertions)
        && let Err(fault) = verify(graph)
    {
        panic!("after the phase {phase} of {}: {fault}", graph.tables.frames[0].tree.display_name);
    }
    observe(phase, graph);
}
