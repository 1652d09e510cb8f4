//! The optimizations, as one list.
//!
//! The list drives the pipeline, `--disable-pass`, `dump --phase` and the timings. Each pass gets a
//! pruned graph, and reads nothing but the graph. The programs in `tests/graphs/` show what each
//! must do, and what it must not.

mod bounds;
mod eliminate;
mod escape;
mod hoist;
pub mod knowledge;
mod loops;
mod memory;
mod narrow;
mod prune;
mod range;
mod ranges;
mod represent;
mod sink;
mod thread;
mod unbox;
mod wrap;

pub(crate) use prune::prune;

use tiderace_runtime::tiering::Tier;

use crate::Observer;
use crate::ir::{Graph, Node, Op};
use crate::verify::verify;

pub struct Pass {
    pub name: &'static str,
    run: fn(&mut Graph),
    /// Whether it gains the quick tier more than it costs.
    is_quick: bool,
    /// It has nothing to do in a graph that fails this test.
    needs: fn(&Graph) -> bool,
}

impl Pass {
    fn has_work_in(&self, graph: &Graph) -> bool {
        let is_in_tier = self.is_quick || graph.tier == Tier::Optimizing;
        is_in_tier && (self.needs)(graph)
    }
}

pub const PASSES: [Pass; 15] = [
    Pass {
        name: "eliminate",
        run: eliminate::run,
        is_quick: true,
        needs: |_| true,
    },
    Pass {
        name: "escape",
        run: escape::run,
        is_quick: false,
        needs: |graph| has(graph, |op| matches!(op, Op::Allocate(_))),
    },
    Pass {
        name: "sink",
        run: sink::run,
        is_quick: false,
        needs: |graph| has(graph, |op| matches!(op, Op::Allocate(_))),
    },
    Pass {
        name: "unbox",
        run: unbox::run,
        is_quick: true,
        needs: has_phi,
    },
    // The checks on what is now unboxed fold away.
    Pass {
        name: "propagate",
        run: eliminate::run,
        is_quick: true,
        needs: has_phi,
    },
    Pass {
        name: "narrow",
        run: narrow::run,
        is_quick: false,
        needs: |graph| {
            has(graph, |op| {
                matches!(op, Op::BigIntOfWord(_) | Op::CheckedBigIntBits(_))
            })
        },
    },
    Pass {
        name: "hoist",
        run: hoist::run,
        is_quick: false,
        needs: has_loop,
    },
    Pass {
        name: "thread",
        run: thread::run,
        is_quick: false,
        needs: has_phi,
    },
    Pass {
        name: "peel",
        run: loops::peel,
        is_quick: false,
        needs: |graph| has(graph, |op| op == Op::LoopEntry(false)),
    },
    // What was hoisted, threaded or peeled makes later checks needless.
    Pass {
        name: "deduplicate",
        run: eliminate::run,
        is_quick: false,
        needs: |graph| has(graph, |op| matches!(op, Op::Loop | Op::Merge)),
    },
    Pass {
        name: "ranges",
        run: ranges::run,
        is_quick: false,
        needs: |graph| {
            has(graph, |op| {
                matches!(op, Op::CheckedInt32(_) | Op::Int32(_) | Op::LowBits(_))
            })
        },
    },
    Pass {
        name: "bounds",
        run: bounds::run,
        is_quick: false,
        needs: |graph| has(graph, |op| matches!(op, Op::LoopEntry(_))),
    },
    Pass {
        name: "unroll",
        run: loops::unroll,
        is_quick: false,
        needs: has_loop,
    },
    Pass {
        name: "rotate",
        run: loops::rotate,
        is_quick: false,
        needs: has_loop,
    },
    Pass {
        name: "represent",
        run: represent::run,
        is_quick: true,
        needs: represent::is_needed,
    },
];

fn has(graph: &Graph, is_wanted: impl Fn(Op) -> bool) -> bool {
    graph.live_nodes().any(|node| is_wanted(graph[node].op))
}

fn has_phi(graph: &Graph) -> bool {
    has(graph, |op| matches!(op, Op::Phi(_)))
}

fn has_loop(graph: &Graph) -> bool {
    has(graph, |op| op == Op::Loop)
}

/// Runs each pass that `disabled` does not name.
pub fn optimize(
    graph: &mut Graph,
    disabled: &[String],
    observe: Observer<'_>,
) -> Result<(), String> {
    if graph.tier == Tier::Quick {
        conclude("inlined", graph, &mut |_, _| {})?;
    }
    for pass in &PASSES {
        let is_disabled = disabled.iter().any(|name| name == pass.name);
        if is_disabled || !pass.has_work_in(graph) {
            observe(pass.name, graph);
            continue;
        }
        (pass.run)(graph);
        conclude(pass.name, graph, observe)?;
    }
    Ok(())
}

/// Ends a phase: checks its cost, prunes the graph, and in a debug build verifies it.
pub(crate) fn conclude(
    phase: &'static str,
    graph: &mut Graph,
    observe: Observer<'_>,
) -> Result<(), String> {
    graph.cost.check()?;
    prune(graph);
    if cfg!(debug_assertions)
        && let Err(fault) = verify(graph)
    {
        let function = &graph.tables.frames[0].tree.display_name;
        panic!("after the phase {phase} of {function}: {fault}");
    }
    observe(phase, graph);
    Ok(())
}

/// The one node that all of `values` are, if there is one.
fn only_value(values: impl IntoIterator<Item = Node>) -> Option<Node> {
    let mut values = values.into_iter();
    let first = values.next()?;
    values.all(|other| other == first).then_some(first)
}
