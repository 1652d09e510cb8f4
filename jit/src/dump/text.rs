//! A graph as text, in scheduled order.

use std::fmt::Write;

use super::{Dump, Node, Phase, one_line};

impl Dump {
    /// Each block with its nodes. Beside a call stand its position and what was decided about it.
    pub fn text(&self, phase: &Phase) -> String {
        let mut text = format!("; {}, after {}\n", self.title(), phase.name);
        let list = |blocks: &[usize]| {
            Vec::from_iter(blocks.iter().map(|block| format!("b{block}"))).join(", ")
        };
        for (number, block) in phase.blocks.iter().enumerate() {
            let from = if number == 0 {
                String::new()
            } else {
                format!(" <- {}", list(&block.predecessors))
            };
            _ = writeln!(
                text,
                "b{number}: {}{from}",
                phase.node(block.head).map_or("", |head| &head.label)
            );
            for node in block.nodes.iter().filter_map(|&id| phase.node(id)) {
                let remark = self
                    .remark(node)
                    .map(|remark| format!("  ; {remark}"))
                    .unwrap_or_default();
                _ = writeln!(text, "  {}{remark}", node.text);
            }
            if !block.successors.is_empty() {
                _ = writeln!(text, "  -> {}", list(&block.successors));
            }
        }
        text
    }

    pub(super) fn title(&self) -> String {
        let entry = if self.compilation.osr {
            ", entered at a loop"
        } else {
            ""
        };
        one_line(&format!(
            "{} ({}){entry}",
            self.compilation.function, self.compilation.position
        ))
    }

    /// A call's position and decisions.
    pub(super) fn remark(&self, node: &Node) -> Option<String> {
        let origin = self.origins.get(node.origin).filter(|_| node.is_call)?;
        let decisions = origin.sites.iter().map(|&index| {
            let site = &self.compilation.sites[index];
            let outcome = if site.inlined {
                "inlined"
            } else {
                "not-inlined"
            };
            format!(
                " {outcome} {} [{}: {}]",
                site.callee.as_deref().unwrap_or("?"),
                site.reason,
                site.detail
            )
        });
        Some(one_line(&format!(
            "{}{}",
            origin.position,
            Vec::from_iter(decisions).join(",")
        )))
    }
}
