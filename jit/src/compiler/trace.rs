//! The lines that the `trace` option writes, and the names of code in them and in profiles.

use std::io::Write;

use tiderace_frontend::source::Position;
use tiderace_frontend::tree::{FunctionTree, NodeId};
use tiderace_runtime::Vm;

use super::Jit;

impl Jit {
    pub(super) fn trace(&self, vm: &mut Vm, message: impl FnOnce() -> String) {
        if self.options.trace {
            // A trace that cannot be written is no reason to stop the program.
            _ = writeln!(vm.error_output, "[jit] {}", message());
        }
    }
}

/// For example `sum (main.js:3:5) at a loop`.
pub(super) fn code_name(tree: &FunctionTree, loop_header: Option<NodeId>) -> String {
    let mut name = place_name(tree, loop_header);
    if loop_header.is_some() {
        name.push_str(" at a loop");
    }
    name
}

/// A function's name, with the position of an operation or else of its start.
pub(super) fn place_name(tree: &FunctionTree, operation: Option<NodeId>) -> String {
    let position = match operation {
        Some(operation) => tree.position(operation),
        None => Position(tree.span.start),
    };
    let location = tree.source.location(position);
    format!(
        "{} ({}:{}:{})",
        tree.display_name, tree.source.name, location.line, location.column
    )
}
