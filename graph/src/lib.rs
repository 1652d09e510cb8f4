//! The sea of nodes: its operators, the AST graph builder, the inliner, the passes and the
//! scheduler.
//!
//! Only [`build_and_inline`] and [`print`] read the heap. All that comes between owns its data.
//!
//! This crate is internal to Tiderace and has no stable API: depend on `tiderace` instead.

mod build;
pub mod cfg;
mod cost;
mod frequency;
pub mod inlining;
pub mod ir;
pub mod passes;
pub mod print;
pub mod schedule;
mod verify;

pub use build::{Assumptions, Speculation};
pub use cost::Cost;
pub use frequency::CallFrequency;
use inlining::{Decision, InlineOptions};
use ir::Graph;
use tiderace_frontend::tree::NodeId;
use tiderace_runtime::Vm;
use tiderace_runtime::function::Closure;
use tiderace_runtime::heap::Gc;
use tiderace_runtime::tuning::building::MAX_OPERATIONS;

pub struct Request<'a> {
    pub closure: Gc<Closure>,
    /// The loop at which the code is entered, for on-stack replacement.
    pub loop_header: Option<NodeId>,
    pub speculation: Speculation,
    pub inlining: &'a InlineOptions,
    /// Nothing has been spent of it yet.
    pub cost: Cost,
}

pub struct Inlined {
    pub graph: Graph,
    pub assumptions: Assumptions,
    pub decisions: Vec<Decision>,
}

/// Is shown the graph after each phase, by the phase's name.
pub type Observer<'a> = &'a mut dyn FnMut(&'static str, &Graph);

/// Nothing may collect from the start of this until the assumptions' cells are rooted.
pub fn build_and_inline(
    vm: &mut Vm,
    request: &Request<'_>,
    observe: Observer<'_>,
) -> Result<Inlined, String> {
    let function = request.closure.data;
    let operations = function.tree.nodes.len();
    if operations > MAX_OPERATIONS {
        return Err(format!(
            "it has {operations} operations, and the limit is {MAX_OPERATIONS}"
        ));
    }
    function.link(vm);
    let mut cost = request.cost;
    cost.add(cost::of_tree(&function.tree));
    cost.check()?;

    let mut asm = build::Assembler::new(vm, request.speculation);
    asm.graph.cost = cost;
    asm.build_root(request.closure, request.loop_header);
    passes::conclude("built", &mut asm.graph, observe)?;

    let decisions = inlining::inline(&mut asm, request.closure, request.inlining)?;
    passes::conclude("inlined", &mut asm.graph, observe)?;
    Ok(Inlined {
        graph: asm.graph,
        assumptions: asm.assumptions,
        decisions,
    })
}

/// Runs one level of a recursion over nodes, on a new stack segment if this one is nearly used up.
fn recurse<T>(step: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(64 << 10, 1 << 20, step)
}
