//! Forward control flow: branches, switches, the merges after them, and returns.
//!
//! A jump makes no node. It leaves a [`Path`], with the cursor and a copy of the registers, at its
//! target. When the walk comes to that target it merges all the paths there, and makes a phi for
//! each live register in which they differ.
//!
//! ```text
//! function f(c, a) { let x = 0; if (c) x = a; return x; }
//!
//! b0: Start
//!   n9 = Truthy(n5)
//!   n10 = Branch(n9)
//! b1: IfTrue <- b0
//! b2: IfFalse <- b0
//! b3: Merge <- b2, b1
//!   n15 = Phi[Tagged](0, n6)
//!   n16 = Return(n15)
//! ```
//!
//! This relies on every jump going forward, so that all the paths to an operation are known before
//! it is visited. The back edges of loops are left to `loops.rs`.

use tiderace_frontend::tree::{self, NodeId, TableId};

use super::{Builder, Cursor};
use crate::ir::{Bias, ExitReason, Node, Nodes, Op, SwitchTable, Type};

/// One way to reach an operation: the builder's state where it jumped.
pub(super) struct Path {
    at: Cursor,
    pub registers: Vec<Node>,
    pub checkpoint: Option<Node>,
}

impl Builder<'_, '_> {
    /// Builds the node of the tree that `self.operation` names.
    pub(super) fn visit(&mut self, node: tree::Node) {
        // A `try` counts even if its start is not reached, since on-stack replacement may jump into
        // it.
        self.update_tries(node);
        self.merge_jumps();
        if !self.is_reachable() {
            return;
        }

        match node {
            tree::Node::Op(operation) => self.visit_operation(operation),
            tree::Node::Block { .. } | tree::Node::Try { .. } => {}
            tree::Node::If {
                condition,
                expected,
                end,
            } => self.visit_if(self.get(condition), expected, end),
            tree::Node::Loop { .. } => self.open_loop(),
            tree::Node::Break { block } => self.jump(self.tree.end_of(block)),
            tree::Node::Continue { header } => self.close_loop(header),
            tree::Node::Switch { value, table } => self.visit_switch(self.get(value), table),
            tree::Node::Return { value } => self.visit_return(self.get(value)),
            tree::Node::Throw { value } => self.visit_throw(self.get(value)),
        }
    }

    /// Attributes the nodes that follow to the current operation, whose failures they then count
    /// as.
    pub(super) fn set_origin(&mut self) {
        self.asm.graph.origin = self.asm.graph.tables.add(self.place());
    }

    fn is_reachable(&self) -> bool {
        !self.registers.is_empty()
    }

    /// Ends the current path. Nothing is built until the target of some jump comes.
    pub(super) fn mark_unreachable(&mut self) {
        self.registers.clear();
    }

    /// Records that control goes from `at` to `target`, with the registers as they are now. The
    /// current path goes on.
    pub(super) fn add_jump(&mut self, at: Cursor, target: NodeId) -> &mut Path {
        let path = Path {
            at,
            registers: self.registers.clone(),
            checkpoint: self.asm.checkpoint,
        };
        self.jumps.entry(target).or_default().push_mut(path)
    }

    /// Ends the current path with a jump.
    pub(super) fn jump(&mut self, target: NodeId) {
        self.add_jump(self.asm.at, target);
        self.mark_unreachable();
    }

    /// Merges the jumps to the current operation, and the path that falls through to it.
    fn merge_jumps(&mut self) {
        if self.is_reachable() && self.jumps.contains_key(&self.operation) {
            self.add_jump(self.asm.at, self.operation);
        }
        let Some(mut paths) = self.jumps.remove(&self.operation) else {
            return;
        };

        let cursors: Vec<Cursor> = paths.iter().map(|path| path.at).collect();
        self.asm.merge(&cursors);

        // A checkpoint outlives the merge only if no path has written anything since.
        let checkpoint = paths[0].checkpoint;
        let is_shared = paths.iter().all(|path| path.checkpoint == checkpoint);
        self.asm.checkpoint = if is_shared { checkpoint } else { None };

        self.merge_osr_flag(paths.len());

        // A dead register keeps the node from the first path, which nothing will read.
        for register in self.live_registers().iter() {
            let index = register.index();
            let values: Nodes = paths.iter().map(|path| path.registers[index]).collect();
            paths[0].registers[index] = self.asm.phi(&values);
        }
        self.registers = paths.swap_remove(0).registers;
    }

    /// Goes on if the truthiness of `condition` is `expected`, and otherwise jumps to `end`.
    fn visit_if(&mut self, condition: Node, expected: bool, end: NodeId) {
        self.set_origin();
        let is_truthy = self.asm.pure(Op::Truthy, &[condition]);
        if let Some(known) = self.asm.graph.as_bool(is_truthy) {
            if known == expected {
                self.count_flow();
            } else {
                self.jump(end);
            }
            return;
        }

        let bias = self.bias_of_if(expected);
        let if_false = self.asm.branch(is_truthy, bias);
        if expected {
            self.add_jump(if_false, end);
        } else {
            self.add_jump(self.asm.at, end);
            self.asm.at = if_false;
        }
        self.count_flow();
    }

    /// Jumps if `value` is an int32 that the table lists, and otherwise goes on.
    fn visit_switch(&mut self, value: Node, table: TableId) {
        self.set_origin();
        let cases = &self.tree.switch_tables[table.index()].cases;
        if let Some(constant) = self.asm.graph.as_constant(value) {
            let int = constant.as_int();
            if let Some(&(_, target)) = cases.iter().find(|&&(case, _)| int == Some(case)) {
                self.jump(target);
            }
            return;
        }

        let is_int = self.asm.is(value, Type::INT32);
        let if_not_int = self.asm.branch(is_int, Bias::Even);
        self.add_jump(if_not_int, self.operation.next());

        // Cases with the same target share an arm. Arms count from 1, since 0 is the default.
        let mut targets: Vec<NodeId> = cases.iter().map(|&(_, target)| target).collect();
        targets.sort();
        targets.dedup();
        let arm_of = |target: NodeId| targets.partition_point(|&other| other <= target) as u32;
        let cases = cases
            .iter()
            .map(|&(case, target)| (case, arm_of(target)))
            .collect();

        let table = self.asm.graph.tables.add(SwitchTable { cases });
        let int = self.asm.pure(Op::UntagInt32, &[value]);
        self.asm.emit(Op::Switch(table), &[int]);
        for &target in &targets {
            let arm = self.asm.successor(Op::IfCase(arm_of(target)));
            self.add_jump(arm, target);
        }
        self.asm.at = self.asm.successor(Op::IfCase(0));
    }

    fn visit_return(&mut self, value: Node) {
        if self.is_inlined() {
            self.outcome.returns.push(self.asm.arm(value));
        } else {
            self.set_origin();
            self.asm.emit(Op::Return, &[value]);
        }
        self.mark_unreachable();
    }

    /// Ends the current path by leaving for the interpreter.
    pub(super) fn exit(&mut self, reason: ExitReason) {
        self.ensure_checkpoint();
        self.asm.emit(Op::Exit(reason), &[]);
        self.mark_unreachable();
    }
}
