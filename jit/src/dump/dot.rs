//! A graph in Graphviz's language.

use petgraph::dot::{Config, Dot};
use petgraph::graph::{DiGraph, EdgeReference};
use rustc_hash::FxHashMap;

use super::{Dump, EdgeKind, Node, Phase, heat};

impl Dump {
    /// The sea of nodes, for Graphviz. Value edges are thin and black, effect edges dashed and
    /// blue, control edges bold and red, and state edges dotted and grey. A call is shaded by its
    /// frequency, from pale yellow to red.
    pub fn dot(&self, phase: &Phase) -> String {
        let nodes = Vec::from_iter(phase.nodes.iter().filter(|node| !node.is_constant));
        let mut graph = DiGraph::<String, String>::new();
        let indices: FxHashMap<_, _> = nodes
            .iter()
            .map(|node| (node.id, graph.add_node(self.caption(node))))
            .collect();
        for node in &nodes {
            for (position, &(kind, input)) in node.inputs.iter().enumerate() {
                if let Some(&from) = indices.get(&input) {
                    graph.add_edge(
                        from,
                        indices[&node.id],
                        edge_style(kind, is_back_edge(phase, node, position)),
                    );
                }
            }
        }
        let edge = |_, edge: EdgeReference<'_, String>| edge.weight().clone();
        let node =
            |_, (index, _): (petgraph::graph::NodeIndex, _)| node_style(nodes[index.index()]);
        let content = Dot::with_attr_getters(
            &graph,
            &[Config::EdgeNoLabel, Config::GraphContentOnly],
            &edge,
            &node,
        );
        format!(
            "digraph {{\n    node [ shape = box, fontname = monospace, fontsize = 10 ]\n{content}}}\n"
        )
    }

    /// petgraph escapes quotes and backslashes, but Graphviz reads entities too.
    fn caption(&self, node: &Node) -> String {
        let remark = self
            .remark(node)
            .map(|remark| format!("\n{remark}\n"))
            .unwrap_or_default();
        format!("{}{remark}", node.text).replace('&', "&amp;")
    }
}

/// The second way into a loop, or into one of its phis. Left out of the ranking, they let the graph
/// run downward.
fn is_back_edge(phase: &Phase, node: &Node, position: usize) -> bool {
    let is_loop = |node: &Node| node.operator == "Loop";
    let control = node
        .inputs
        .last()
        .and_then(|&(_, control)| phase.node(control));
    position == 1
        && (is_loop(node) || node.operator.ends_with("Phi") && control.is_some_and(is_loop))
}

fn edge_style(kind: EdgeKind, is_back_edge: bool) -> String {
    let style = match kind {
        EdgeKind::Value => "class = value",
        EdgeKind::State => "class = state, style = dotted, color = gray60",
        EdgeKind::Effect => "class = effect, style = dashed, color = blue3",
        EdgeKind::Control => "class = control, style = bold, color = red3",
    };
    format!(
        "{style}{} ",
        if is_back_edge {
            ", constraint = false"
        } else {
            ""
        }
    )
}

fn node_style(node: &Node) -> String {
    match node.frequency {
        Some(frequency) => {
            format!(
                ", style = filled, colorscheme = ylorrd9, fillcolor = {} ",
                1 + heat(frequency)
            )
        }
        None if node.is_call => ", style = filled, fillcolor = gray85 ".to_owned(),
        None if node.operator == "FrameState" => ", color = gray60, fontcolor = gray40 ".to_owned(),
        None => String::new(),
    }
}
