//! Branches, loops, exceptions and the ways out of a function.

use tiderace_frontend::analysis::assigned_in_loop;
use tiderace_frontend::tree::{self, NodeId, Reg, TableId};
use tiderace_runtime::Value;
use tiderace_runtime::tuning::speculation::MAX_LOOP_ENTRY_FAILURES;

use super::{Arm, Builder, Catcher, Cursor, Speculation};
use crate::ir::*;

/// One way to reach a node.
pub(super) struct Path {
    at: Cursor,
    registers: Vec<Node>,
    checkpoint: Option<Node>,
}

pub(super) struct OpenLoop {
    header: NodeId,
    join: Cursor,
    phis: Vec<(Reg, Node)>,
}

pub(super) struct OpenTry {
    pub handler: NodeId,
    pub exception: Reg,
    is_built: bool,
}

/// On-stack replacement. The first turn of each loop around `header` goes straight on to the next
/// loop inside it, so every loop keeps its one entry, and nothing is built twice.
pub(super) struct LoopEntry {
    header: NodeId,
    /// The loops from `header` outward, without those that have been built.
    loops: Vec<NodeId>,
    registers: Vec<Node>,
    state: Node,
    /// Whether control that arrives at the next of `loops` has come straight from the entry.
    is_entering: Node,
}

impl Builder<'_, '_> {
    pub(super) fn visit(&mut self, node: tree::Node) {
        while self
            .tries
            .pop_if(|open| open.handler <= self.operation)
            .is_some()
        {}
        self.join_jumps();
        if let tree::Node::Try { exception, handler } = node {
            let is_built = self.invocation.function.has_caught_at(handler)
                || self.asm.speculation != Speculation::Full;
            self.tries.push(OpenTry {
                handler,
                exception,
                is_built,
            });
        }
        if self.registers.is_empty() {
            return;
        }
        match node {
            tree::Node::Op(op) => self.visit_operation(op),
            tree::Node::Block { .. } | tree::Node::Try { .. } => {}
            tree::Node::If {
                condition,
                expected,
                end,
            } => self.branch(self.get(condition), expected, end),
            tree::Node::Loop { .. } => self.open_loop(),
            tree::Node::Break { block } => self.leave_for(self.tree.end_of(block)),
            tree::Node::Continue { header } => self.close_loop(header),
            tree::Node::Switch { value, table } => self.switch(self.get(value), table),
            tree::Node::Return { value } => self.leave_function(self.get(value)),
            tree::Node::Throw { value } => self.throw(self.get(value)),
        }
    }

    fn jump(&mut self, at: Cursor, target: NodeId) -> &mut Path {
        let path = Path {
            at,
            registers: self.registers.clone(),
            checkpoint: self.asm.checkpoint,
        };
        self.jumps.entry(target).or_default().push_mut(path)
    }

    fn leave_for(&mut self, target: NodeId) {
        self.jump(self.asm.at, target);
        self.registers.clear();
    }

    fn join_jumps(&mut self) {
        if !self.registers.is_empty() && self.jumps.contains_key(&self.operation) {
            self.jump(self.asm.at, self.operation);
        }
        let Some(mut paths) = self.jumps.remove(&self.operation) else {
            return;
        };
        self.asm.merge(
            Op::Merge,
            &paths.iter().map(|path| path.at).collect::<Vec<_>>(),
        );
        self.asm.checkpoint = paths[0]
            .checkpoint
            .filter(|&state| paths.iter().all(|it| it.checkpoint == Some(state)));
        if let Some(entry) = self
            .loop_entry
            .as_mut()
            .filter(|entry| entry.loops.last() == Some(&self.operation))
        {
            // The path from the entry is made before any other.
            let answers: Vec<Node> = (0..paths.len())
                .map(|index| self.asm.graph.boolean(index == 0))
                .collect();
            entry.is_entering = self.asm.phi(&answers);
        }
        for register in self
            .kept_registers(self.liveness.before(self.operation).clone())
            .iter()
        {
            let values: Nodes = paths
                .iter()
                .map(|path| path.registers[register.index()])
                .collect();
            paths[0].registers[register.index()] = self.asm.phi(&values);
        }
        self.registers = paths.swap_remove(0).registers;
    }

    fn branch(&mut self, value: Node, expected: bool, end: NodeId) {
        self.begin_operation();
        let is_truthy = self.asm.pure(Op::Truthy, &[value]);
        match self.asm.graph.as_bool(is_truthy) {
            Some(answer) if answer == expected => {}
            Some(_) => self.leave_for(end),
            None => {
                let mut skipping = self.asm.split(is_truthy, Bias::Even);
                if !expected {
                    std::mem::swap(&mut skipping, &mut self.asm.at);
                }
                self.jump(skipping, end);
            }
        }
    }

    fn switch(&mut self, value: Node, table: TableId) {
        self.begin_operation();
        let cases = &self.tree.switch_tables[table.index()].cases;
        if let Some(constant) = self.asm.graph.as_constant(value) {
            let taken = cases
                .iter()
                .find(|&&(case, _)| constant.as_int() == Some(case));
            return taken
                .into_iter()
                .for_each(|&(_, target)| self.leave_for(target));
        }
        let is_int = self.asm.is(value, Type::INT32);
        let other = self.asm.split(is_int, Bias::Even);
        self.jump(other, self.operation.next());

        let mut targets: Vec<NodeId> = cases.iter().map(|&(_, target)| target).collect();
        targets.sort();
        targets.dedup();
        let arm_of = |target: NodeId| targets.partition_point(|&other| other <= target) as u32;
        let cases = cases
            .iter()
            .map(|&(case, target)| (case, arm_of(target)))
            .collect();
        let (table, int) = (
            self.asm.graph.tables.add(SwitchTable { cases }),
            self.asm.pure(Op::UntagInt32, &[value]),
        );
        self.asm.emit(Op::Switch(table), &[int]);
        for &target in &targets {
            let arm = self.asm.project(Op::IfCase(arm_of(target)));
            self.jump(arm, target);
        }
        self.asm.at = self.asm.project(Op::IfCase(0));
    }

    pub(super) fn enter_at_loop(&mut self, header: NodeId) {
        for register in (0..self.tree.frame_size)
            .map(Reg)
            .filter(|&it| it != Reg::CALLEE && it != Reg::CONTEXT)
        {
            let parameter = self.asm.parameter(Parameter::Argument(register.0));
            self.asm.graph[parameter].ty = Type::ANY;
            self.set(register, parameter);
        }
        let encloses = |&(id, node): &(NodeId, tree::Node)| matches!(node, tree::Node::Loop { end } if id <= header && header < end);
        let loops: Vec<NodeId> = self
            .tree
            .iter()
            .rev()
            .filter(encloses)
            .map(|(id, _)| id)
            .collect();
        self.operation = header;
        let (state, outermost) = (self.state_before(), loops[loops.len() - 1]);
        let registers = self.registers.clone();
        self.loop_entry = Some(LoopEntry {
            header,
            loops,
            registers,
            state,
            is_entering: Node::DEAD,
        });
        self.leave_for(outermost);
    }

    fn open_loop(&mut self) {
        let header = self.operation;
        let entry = self
            .loop_entry
            .take_if(|entry| entry.loops.last() == Some(&header));
        let entry = entry.filter(|entry| entry.header != header);
        self.begin_operation();
        let mut may_speculate = self.asm.failures() < MAX_LOOP_ENTRY_FAILURES;
        match &entry {
            // Nothing else leads to the outermost loop. No one state is right for both ways into
            // the others.
            Some(entry) => {
                may_speculate &= self.asm.graph.as_bool(entry.is_entering) == Some(true);
                self.asm.checkpoint = Some(entry.state);
            }
            None => self.ensure_checkpoint(),
        }
        self.asm.emit(Op::LoopEntry(may_speculate), &[]);
        self.asm.merge(Op::Loop, &[self.asm.at]);
        let (join, mut phis) = (self.asm.at, Vec::new());
        let kept = self.kept_registers(self.liveness.before(header).clone());
        for register in assigned_in_loop(self.tree, header)
            .iter()
            .filter(|&register| kept.contains(register))
        {
            let phi = self.asm.graph.add_phi(join.control, &[self.get(register)]);
            self.set(register, phi);
            phis.push((register, phi));
        }
        self.asm.checkpoint = None;
        self.asm.emit(Op::Poll, &[]);
        if let Some(mut entry) = entry {
            let is_entering = self.asm.graph.add_phi(join.control, &[entry.is_entering]);
            phis.push((Reg::CALLEE, is_entering));
            let ordinary = self.asm.split(is_entering, Bias::Even);
            entry.loops.pop();
            let inward = self.jump(self.asm.at, entry.loops[entry.loops.len() - 1]);
            for (index, register) in inward.registers.iter_mut().enumerate() {
                if !kept.contains(Reg(index as u16)) {
                    *register = entry.registers[index];
                }
            }
            (self.asm.at, self.loop_entry) = (ordinary, Some(entry));
        }
        self.loops.push(OpenLoop { header, join, phis });
    }

    fn close_loop(&mut self, header: NodeId) {
        // A loop whose back edge was never reached is still on the stack.
        while let Some(open) = self.loops.pop_if(|open| open.header >= header) {
            if open.header == header {
                self.asm.graph.add_predecessor(open.join, self.asm.at);
                for (register, phi) in open.phis {
                    // The callee is never assigned, so it stands for the flag of on-stack
                    // replacement.
                    let value = if register == Reg::CALLEE {
                        self.asm.graph.boolean(false)
                    } else {
                        self.get(register)
                    };
                    self.asm.graph.push_input(phi, Edge::Value, value);
                }
            }
        }
        self.registers.clear();
    }

    fn leave_function(&mut self, value: Node) {
        match self.invocation.caller {
            Some(_) => self.outcome.returns.push((self.asm.at, value)),
            None => {
                self.begin_operation();
                self.asm.emit(Op::Return, &[value]);
            }
        }
        self.registers.clear();
    }

    pub(super) fn exit(&mut self, reason: ExitReason) {
        self.ensure_checkpoint();
        self.asm.emit(Op::Exit(reason), &[]);
        self.registers.clear();
    }

    pub(super) fn catcher(&self) -> Catcher {
        match self.tries.last() {
            Some(open) if open.is_built => Catcher::Graph,
            Some(_) => Catcher::Interpreter,
            None => self
                .invocation
                .caller
                .map_or(Catcher::Nobody, |caller| caller.catcher),
        }
    }

    fn throw(&mut self, exception: Node) {
        self.begin_operation();
        match self.catcher() {
            Catcher::Nobody => _ = self.asm.emit(Op::Throw, &[exception]),
            Catcher::Interpreter => self.exit(ExitReason::FirstCatch),
            Catcher::Graph => self.catch((self.asm.at, exception)),
        }
        self.registers.clear();
    }

    /// Leads an exception to its handler, which is in the graph.
    pub(super) fn catch(&mut self, (at, exception): Arm) {
        let Some(&OpenTry {
            handler,
            exception: register,
            ..
        }) = self.tries.last()
        else {
            return self.outcome.throws.push((at, exception));
        };
        let path = self.jump(at, handler);
        (path.registers[register.index()], path.checkpoint) = (exception, None);
    }

    pub(super) fn undefined(&mut self) -> Node {
        self.asm.constant(Value::UNDEFINED)
    }
}
