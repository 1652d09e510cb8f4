//! Stack traces, and the names in their lines.

use std::fmt;
use std::sync::Arc;

use tiderace_frontend::source::{Location, Position, Source};
use tiderace_frontend::tree::{FunctionTree, NodeId};

use super::Frame;
use crate::Vm;

impl Vm {
    /// The innermost `limit` calls, the same whether they are interpreted, compiled or inlined.
    pub fn stack_trace(&self, limit: usize) -> Vec<StackFrame> {
        let at = |tree: &Arc<FunctionTree>, node: NodeId| StackFrame {
            tree: tree.clone(),
            node,
            is_awaiting: false,
        };
        let mut trace = Vec::new();
        let mut frames = self.stack.frames();
        while trace.len() < limit
            && let Some(frame) = frames.next()
        {
            match frame {
                Frame::Interpreted(frame) => {
                    let node = frame.linked().bytecode.node_at(frame.offset());
                    trace.push(at(&frame.function.tree, node));
                }
                Frame::Compiled(code, site) => {
                    let sites = code.sites_around(site);
                    trace.extend(sites.map(|site| at(&site.tree, site.node)));
                }
                Frame::Activity(_) => {}
            }
        }
        trace.truncate(limit);
        trace
    }

    /// `change`, with the place in the program that is making it.
    pub(crate) fn locate_change(&self, change: fmt::Arguments<'_>) -> String {
        /// No more built-ins that are written in JavaScript call one another.
        const DEPTH: usize = 4;
        let frames = self.stack_trace(DEPTH);
        match frames.iter().find(|frame| !frame.tree.source.is_builtin) {
            Some(frame) => format!("{change} in {frame}"),
            None => change.to_string(),
        }
    }
}

#[derive(Clone)]
pub struct StackFrame {
    pub tree: Arc<FunctionTree>,
    pub node: NodeId,
    /// It is not on the stack, but awaits the frame before it.
    pub is_awaiting: bool,
}

impl StackFrame {
    pub fn position(&self) -> Position {
        self.tree.position(self.node)
    }

    /// None for a built-in.
    pub fn place(&self) -> Option<(&Source, Location)> {
        let source = &self.tree.source;
        (!source.is_builtin).then(|| source.shown(self.position()))
    }

    pub fn function_name(&self) -> &str {
        let tree = &self.tree;
        tree.source
            .original_name(Position(tree.span.start), &tree.display_name)
            .unwrap_or(&tree.display_name)
    }

    /// The class in which the method was written, whatever its receiver is.
    pub fn class_name(&self) -> Option<&str> {
        let tree = &self.tree;
        tree.class_name
            .as_deref()
            .or_else(|| tree.source.prototype_owner_at(Position(tree.span.start)))
    }

    /// Such as `Importer.run`, `new Job` or `async load`.
    pub fn label(&self) -> String {
        let name = self.function_name();
        let prefix = if self.is_awaiting { "async " } else { "" };
        match self.class_name() {
            _ if self.tree.is_class_constructor() => format!("new {name}"),
            Some(class) => format!("{prefix}{class}.{name}"),
            None => format!("{prefix}{name}"),
        }
    }
}

impl fmt::Display for StackFrame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.place() {
            Some((source, Location { line, column })) => {
                write!(f, "{} ({}:{line}:{column})", self.label(), source.name)
            }
            None => write!(f, "{} (native)", self.label()),
        }
    }
}
