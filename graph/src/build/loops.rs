//! Loops, and entering the code at one of them (on-stack replacement, OSR).
//!
//! The header of a loop gets a phi for each register that is live there and that the loop assigns.
//! The phis start with one input, and get their second when the walk comes to the back edge.
//!
//! ```text
//! function f(n) { let i = 0; while (i < n) i++; return i; }
//!
//! b0: Start
//!   n9 = LoopEntry[true]() @n8      ; hoisted guards go here, and leave with this state
//! b1: Loop <- b0, b2
//!   n12 = Phi[Tagged](0, n28)       ; i; n is not assigned, and has no phi
//!   n13 = Poll()
//! ```
//!
//! # On-stack replacement
//!
//! The interpreter hands over its frame at the header of a loop, which may lie inside others. A
//! jump straight to it would give the outer loops a second entry, which the passes do not allow.
//! Building the outer loops twice would double their calls. So control enters each outer loop at
//! its header, and a flag sends the first turn straight on to the next loop inside:
//!
//! ```text
//! is_entering = true
//! outer: loop {
//!     if (!is_entering) { the code before the inner loop }
//!     inner: loop { ... }           // the interpreter stopped here
//!     the code after the inner loop
//!     is_entering = false
//! }
//! ```
//!
//! Both rely on the tree giving each loop exactly one back edge, as its last node.

use tiderace_frontend::analysis::{RegisterSet, assigned_in_loop};
use tiderace_frontend::tree::{self, NodeId, Reg};
use tiderace_runtime::tuning::speculation::MAX_LOOP_ENTRY_FAILURES;

use super::{Builder, Cursor};
use crate::ir::{Bias, Edge, Node, Op, Parameter, Type};

/// A loop that waits for its back edge.
pub(super) struct OpenLoop {
    header: NodeId,
    /// The `Loop` node and its `EffectPhi`.
    join: Cursor,
    phis: Vec<(Reg, Node)>,
    /// The phi of `is_entering`, if the OSR entry passes through this loop.
    osr_flag: Option<Node>,
}

/// The way from the start of the code to the loop at which the interpreter stopped.
pub(super) struct OsrEntry {
    /// The headers that it has still to reach, outermost last. The first is its goal.
    loops: Vec<NodeId>,
    /// The interpreter's registers.
    registers: Vec<Node>,
    /// The frame state at the goal, with those registers.
    state: Node,
    /// Whether control at the next of `loops` has come straight from the entry.
    is_entering: Node,
}

impl OsrEntry {
    fn next_loop(&self) -> NodeId {
        *self.loops.last().expect("the entry ends at a loop")
    }
}

impl Builder<'_, '_> {
    pub(super) fn open_loop(&mut self) {
        let header = self.operation;
        let osr_entry = self.take_osr_entry_through(header);
        self.emit_loop_entry(osr_entry.as_ref());

        let join = self.asm.begin_loop();
        let live = self.live_registers();
        let mut phis = Vec::new();
        for register in assigned_in_loop(self.tree, header).iter() {
            if live.contains(register) {
                let phi = self.asm.graph.add_phi(join.control, &[self.get(register)]);
                self.set(register, phi);
                phis.push((register, phi));
            }
        }

        // A state from before the loop would have the interpreter repeat all the earlier turns.
        self.asm.checkpoint = None;
        self.asm.emit(Op::Poll, &[]);

        let mut osr_flag = None;
        if let Some(entry) = osr_entry {
            let is_entering = self.asm.graph.add_phi(join.control, &[entry.is_entering]);
            self.skip_to_inner_loop(entry, is_entering, &live);
            osr_flag = Some(is_entering);
        }
        self.tick();
        self.loops.push(OpenLoop {
            header,
            join,
            phis,
            osr_flag,
        });
    }

    /// Marks the place to which guards may be hoisted, and gives it the state for them.
    fn emit_loop_entry(&mut self, osr_entry: Option<&OsrEntry>) {
        self.set_origin();
        let mut may_speculate = self.asm.failures() < MAX_LOOP_ENTRY_FAILURES;
        if let Some(entry) = osr_entry {
            // The entry's state is right only for control that comes from the entry. That is all
            // control at the outermost loop. At the others, no one state is right for both ways in.
            let is_only_way_in = self.asm.graph.as_bool(entry.is_entering) == Some(true);
            may_speculate &= is_only_way_in;
            self.asm.checkpoint = Some(entry.state);
        } else {
            self.ensure_checkpoint();
        }
        self.asm.emit(Op::LoopEntry(may_speculate), &[]);
    }

    /// Adds the back edge of the loop at `header`.
    pub(super) fn close_loop(&mut self, header: NodeId) {
        // An inner loop whose back edge was never reached is still on the stack, and is dropped.
        while let Some(open) = self.loops.pop_if(|open| open.header >= header) {
            if open.header == header {
                self.add_back_edge(open);
            }
        }
        self.mark_unreachable();
    }

    fn add_back_edge(&mut self, open: OpenLoop) {
        self.asm.add_predecessor(open.join, self.asm.at);
        for (register, phi) in open.phis {
            let value = self.get(register);
            self.asm.graph.push_input(phi, Edge::Value, value);
        }
        if let Some(phi) = open.osr_flag {
            let is_entering = self.asm.graph.boolean(false);
            self.asm.graph.push_input(phi, Edge::Value, is_entering);
        }
    }
}

/// On-stack replacement.
impl Builder<'_, '_> {
    /// Makes the code take over the interpreter's frame, and start at the loop at `header`.
    pub(super) fn enter_at_loop(&mut self, header: NodeId) {
        for register in (0..self.tree.frame_size).map(Reg) {
            // These two never change, and keep the nodes that they have, which may be constants.
            if register == Reg::CALLEE || register == Reg::CONTEXT {
                continue;
            }
            let parameter = self.asm.parameter(Parameter::Argument(register.0));
            // Unlike an argument, a register may hold the hole.
            self.asm.graph[parameter].ty = Type::ANY;
            self.set(register, parameter);
        }

        let mut loops = Vec::new();
        for (id, node) in self.tree.iter().rev() {
            if let tree::Node::Loop { end } = node
                && (id..end).contains(&header)
            {
                loops.push(id);
            }
        }

        self.operation = header;
        let entry = OsrEntry {
            loops,
            registers: self.registers.clone(),
            state: self.state_before(),
            is_entering: Node::DEAD,
        };
        self.jump(entry.next_loop());
        self.osr_entry = Some(entry);
    }

    /// If the merge at the cursor is at the next loop on the entry's way, notes by which of its
    /// paths control has come.
    pub(super) fn merge_osr_flag(&mut self, path_count: usize) {
        if let Some(entry) = &mut self.osr_entry
            && entry.next_loop() == self.operation
        {
            // The path from the entry is always the first: it is made before any other.
            let flags: Vec<Node> = (0..path_count)
                .map(|path| self.asm.graph.boolean(path == 0))
                .collect();
            entry.is_entering = self.asm.phi(&flags);
        }
    }

    /// Takes the entry if it passes through the loop at `header` to one inside it. At its goal it
    /// is dropped, and that loop is built like any other.
    fn take_osr_entry_through(&mut self, header: NodeId) -> Option<OsrEntry> {
        let mut entry = self
            .osr_entry
            .take_if(|entry| entry.next_loop() == header)?;
        entry.loops.pop();
        if entry.loops.is_empty() {
            return None;
        }
        Some(entry)
    }

    /// Jumps to the next loop on the entry's way if `is_entering`, and otherwise goes on with the
    /// body of this loop. `live` is what is live at this loop's header.
    fn skip_to_inner_loop(&mut self, entry: OsrEntry, is_entering: Node, live: &RegisterSet) {
        let ordinary_turn = self.asm.branch(is_entering, Bias::Even);

        // A register that is dead here has not been merged, but the inner loop may need it.
        let path = self.add_jump(self.asm.at, entry.next_loop());
        for (index, value) in path.registers.iter_mut().enumerate() {
            if !live.contains(Reg(index as u16)) {
                *value = entry.registers[index];
            }
        }

        self.asm.at = ordinary_turn;
        self.osr_entry = Some(entry);
    }
}
