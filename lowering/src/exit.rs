//! The ways from compiled code back to the interpreter.
//!
//! A guard jumps to a stub that names it, the stub to one block for each frame state that stores the live values
//! unboxed, and that block to the one call of the deoptimizer. The first value is the result of a call, if the exit
//! follows one.

use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{self, Block, InstBuilder, SourceLoc, StackSlot};
use rustc_hash::FxHashMap;
use tiderace_frontend::tree::Reg;
use tiderace_graph::ir::{ExitReason, Field, Node, Op, Origin, Place, Rep};

use crate::emit::Emitter;
use crate::function::Lowering;

#[derive(Default)]
pub struct Exits {
    /// By the number that the deoptimizer is given.
    pub exits: Vec<Exit>,
    pub states: Vec<ExitState>,
}

#[derive(Clone, Copy)]
pub struct Exit {
    pub reason: ExitReason,
    /// The operation whose assumption failed.
    pub origin: Origin,
    pub state: usize,
}

#[derive(Default)]
pub struct ExitState {
    /// The outermost first.
    pub frames: Vec<ExitFrame>,
    /// The innermost frame has been given a result or an exception.
    pub is_in_call: bool,
    /// Each after those that it holds.
    pub cells: Vec<ExitCell>,
    /// How many values are stored.
    pub value_count: usize,
}

pub struct ExitFrame {
    pub place: Place,
    pub registers: Box<[(Reg, Source)]>,
}

pub struct ExitCell {
    pub size: usize,
    pub fields: Box<[(Field, Source)]>,
}

/// A narrow value is in the low bytes of its word.
#[derive(Clone, Copy)]
pub enum Source {
    Constant(u64, Rep),
    Stored(u32, Rep),
    Cell(u32),
}

pub(crate) struct ExitBuilder {
    values: StackSlot,
    stubs: Vec<Stub>,
}

struct Stub {
    block: Block,
    reason: ExitReason,
    node: Node,
    state: Node,
    result: Option<ir::Value>,
}

impl ExitBuilder {
    pub fn new(emit: &mut Emitter<'_>) -> ExitBuilder {
        ExitBuilder { values: emit.new_slot(), stubs: Vec::new() }
    }
}

impl Lowering<'_> {
    fn stub(&mut self, node: Node, reason: ExitReason, state: Node, result: Option<ir::Value>) -> Block {
        self.exits.stubs.push_mut(Stub { block: self.emit.cold_block(), reason, node, state, result }).block
    }

    /// Where a guard goes when it fails.
    pub(crate) fn exit_of(&mut self, guard: Node) -> Block {
        let reason = self.graph[guard].op.exit_reason().expect("only guards fail");
        self.stub(guard, reason, self.graph[guard].state_before(), None)
    }

    pub(crate) fn exit_after(&mut self, call: Node, reason: ExitReason, result: ir::Value) -> Block {
        self.stub(call, reason, self.graph[call].state_in_call(), Some(result))
    }

    pub(crate) fn count_guard(&mut self, guard: Node) {
        let Some(countdown) = self.addresses.stress_countdown else { return };
        let before = self.emit.load_at(I64, countdown);
        let left = self.emit.ins().iadd_imm_s(before, -1);
        self.emit.store_at(left, countdown);
        let exit = self.stub(guard, ExitReason::Stress, self.graph[guard].state_before(), None);
        self.emit.leave_unless(left, exit);
    }

    pub(crate) fn finish_exits(&mut self) -> Exits {
        let (mut exits, mut blocks) = (Exits::default(), FxHashMap::default());
        if self.exits.stubs.is_empty() {
            return exits;
        }
        let (deoptimize, exit_number) = self.cold_join();
        for Stub { block, reason, node, state, result } in std::mem::take(&mut self.exits.stubs) {
            self.emit.set_srcloc(SourceLoc::new(node.index() as u32));
            let (store, index) = *blocks.entry(state).or_insert_with(|| {
                let (store, number) = self.cold_join();
                self.emit.switch_to_block(store);
                let mut description = ExitState { value_count: 1, ..ExitState::default() };
                self.save_frames(state, &mut description, &mut FxHashMap::default());
                self.emit.jump(deoptimize, &[number]);
                exits.states.push(description);
                (store, exits.states.len() - 1)
            });
            self.emit.switch_to_block(block);
            result.into_iter().for_each(|result| self.emit.store_in(self.exits.values, 0, result));
            let number = self.emit.word(exits.exits.len() as u64);
            self.emit.jump(store, &[number]);
            exits.exits.push(Exit { reason, origin: self.graph[node].origin, state: index });
        }
        self.emit.set_srcloc(SourceLoc::default());
        self.emit.switch_to_block(deoptimize);
        if !self.frame.makes_calls {
            self.link_frame();
        }
        // The record keeps the code alive, but the rebuilt frames show in its place.
        self.set_site(u32::MAX);
        let (code, values) = (self.emit.address(self.addresses.code), self.emit.slot_address(self.exits.values));
        let arguments = [self.vm(), code, exit_number, values];
        let result = self.emit.call_at(self.addresses.deoptimize, &arguments, I64);
        self.unlink_frame();
        self.emit.ins().return_(&[result]);
        exits
    }

    fn cold_join(&mut self) -> (Block, ir::Value) {
        let block = self.emit.cold_block();
        (block, self.emit.append_block_param(block, I64))
    }

    fn save_frames(&mut self, state: Node, into: &mut ExitState, saved: &mut FxHashMap<Node, Source>) {
        let (graph, values) = (self.graph, self.graph[state].values());
        let Op::FrameState(layout) = graph[state].op else { unreachable!("a state edge leads to a frame state") };
        let layout = &graph.tables[layout];
        values.get(layout.registers.len()).into_iter().for_each(|&caller| self.save_frames(caller, into, saved));
        let registers =
            layout.registers.iter().zip(values).map(|(&register, &value)| (register, self.save(value, into, saved)));
        let frame = ExitFrame { place: layout.place, registers: registers.collect() };
        into.frames.push(frame);
        into.is_in_call = layout.is_in_call;
    }

    fn save(&mut self, node: Node, into: &mut ExitState, saved: &mut FxHashMap<Node, Source>) -> Source {
        let (graph, rep) = (self.graph, self.graph[node].rep());
        if let Some(source) =
            self.constant_bits(node).map(|bits| Source::Constant(bits, rep)).or(saved.get(&node).copied())
        {
            return source;
        }
        let source = if let Op::VirtualCell(layout, identity) = graph[node].op {
            let is_same =
                |&(&other, _): &(&Node, _)| matches!(graph[other].op, Op::VirtualCell(_, it) if it == identity);
            if let Some((_, &source)) = saved.iter().find(is_same) {
                return source;
            }
            let fields = graph.tables[layout].fields.iter().zip(graph[node].values());
            let fields = fields.map(|(&field, &value)| (field, self.save(value, into, saved))).collect();
            into.cells.push(ExitCell { size: graph.tables[layout].size, fields });
            Source::Cell(into.cells.len() as u32 - 1)
        } else {
            let value = self.value(node);
            self.emit.store_in(self.exits.values, into.value_count * size_of::<u64>(), value);
            into.value_count += 1;
            Source::Stored(into.value_count as u32 - 1, rep)
        };
        saved.insert(node, source);
        source
    }
}
