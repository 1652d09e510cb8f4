//! The ways from compiled code back to the interpreter.
//!
//! A guard jumps to a stub that names it, the stub to one block for each frame state that stores
//! the live values unboxed, that block to the one for its caller's state, and the last to the one
//! call of the deoptimizer. So an exit deep in inlined code costs no more than any other. The first
//! value is the result of a call, if the exit follows one.

use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{self, Block, InstBuilder, SourceLoc, StackSlot};
use rustc_hash::FxHashMap;
use tiderace_frontend::tree::Reg;
use tiderace_graph::ir::{ExitReason, Field, Node, Op, Origin, Place, Rep, StateLayout};

use crate::emit::Emitter;
use crate::function::Lowering;

#[derive(Default)]
pub struct Exits {
    /// By the number that the deoptimizer is given.
    pub exits: Vec<Exit>,
    pub states: Vec<ExitState>,
}

impl Exits {
    /// About how much memory the descriptions take.
    pub fn bytes(&self) -> usize {
        let mut bytes = size_of_val(&self.exits[..]) + size_of_val(&self.states[..]);
        for state in &self.states {
            bytes += size_of_val(&*state.registers);
            bytes += state
                .cells
                .iter()
                .map(|cell| size_of_val(&*cell.fields))
                .sum::<usize>();
        }
        bytes
    }
}

#[derive(Clone, Copy)]
pub struct Exit {
    pub reason: ExitReason,
    /// The operation whose assumption failed.
    pub origin: Origin,
    pub state: usize,
}

/// One frame. Its values and cells are numbered on from those of its caller.
pub struct ExitState {
    pub caller: Option<usize>,
    pub place: Place,
    /// The frame is waiting for a result or an exception.
    pub is_in_call: bool,
    pub registers: Box<[(Reg, Source)]>,
    /// Each after those that it holds.
    pub cells: Vec<ExitCell>,
    /// How many values are stored, with those of its callers.
    pub value_count: usize,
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
    saved: FxHashMap<Node, SavedState>,
    states: Vec<ExitState>,
}

/// A state whose block has been made.
struct SavedState {
    block: Block,
    index: usize,
    caller: Option<Node>,
    sources: FxHashMap<Saved, Source>,
    value_count: u32,
    cell_count: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Saved {
    Value(Node),
    Cell { identity: u32 },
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
        ExitBuilder {
            values: emit.new_slot(),
            stubs: Vec::new(),
            saved: FxHashMap::default(),
            states: Vec::new(),
        }
    }
}

impl Lowering<'_> {
    fn stub(
        &mut self,
        node: Node,
        reason: ExitReason,
        state: Node,
        result: Option<ir::Value>,
    ) -> Block {
        self.exits
            .stubs
            .push_mut(Stub {
                block: self.emit.cold_block(),
                reason,
                node,
                state,
                result,
            })
            .block
    }

    /// Where a guard goes when it fails.
    pub(crate) fn exit_of(&mut self, guard: Node) -> Block {
        let reason = self.graph[guard]
            .op
            .exit_reason()
            .expect("only guards fail");
        self.stub(guard, reason, self.graph[guard].state_before(), None)
    }

    pub(crate) fn exit_after(
        &mut self,
        call: Node,
        reason: ExitReason,
        result: ir::Value,
    ) -> Block {
        self.stub(call, reason, self.graph[call].state_in_call(), Some(result))
    }

    pub(crate) fn count_guard(&mut self, guard: Node) {
        let Some(countdown) = self.addresses.stress_countdown else {
            return;
        };
        let before = self.emit.load_at(I64, countdown);
        let left = self.emit.ins().iadd_imm_s(before, -1);
        self.emit.store_at(left, countdown);
        let exit = self.stub(
            guard,
            ExitReason::Stress,
            self.graph[guard].state_before(),
            None,
        );
        self.emit.leave_unless(left, exit);
    }

    pub(crate) fn finish_exits(&mut self) -> Exits {
        if self.exits.stubs.is_empty() {
            return Exits::default();
        }
        let ((deoptimize, exit_number), mut exits) = (self.cold_join(), Vec::new());
        for Stub {
            block,
            reason,
            node,
            state,
            result,
        } in std::mem::take(&mut self.exits.stubs)
        {
            self.emit.set_srcloc(SourceLoc::new(node.index() as u32));
            let (store, index) = self.save_state(state, deoptimize);
            self.emit.switch_to_block(block);
            result
                .into_iter()
                .for_each(|result| self.emit.store_in(self.exits.values, 0, result));
            let number = self.emit.word(exits.len() as u64);
            self.emit.jump(store, &[number]);
            exits.push(Exit {
                reason,
                origin: self.graph[node].origin,
                state: index,
            });
        }
        self.emit.set_srcloc(SourceLoc::default());
        self.emit.switch_to_block(deoptimize);
        if !self.frame.makes_calls {
            self.link_frame();
        }
        // The record keeps the code alive, but the rebuilt frames show in its place.
        self.set_site(u32::MAX);
        let (code, values) = (
            self.emit.address(self.addresses.code),
            self.emit.slot_address(self.exits.values),
        );
        let arguments = [self.vm(), code, exit_number, values];
        let result = self
            .emit
            .call_at(self.addresses.deoptimize, &arguments, I64);
        self.unlink_frame();
        self.emit.ins().return_(&[result]);
        Exits {
            exits,
            states: std::mem::take(&mut self.exits.states),
        }
    }

    fn cold_join(&mut self) -> (Block, ir::Value) {
        let block = self.emit.cold_block();
        (block, self.emit.append_block_param(block, I64))
    }

    /// The block that stores the values of `state`, and the index of its description.
    fn save_state(&mut self, state: Node, deoptimize: Block) -> (Block, usize) {
        if let Some(saved) = self.exits.saved.get(&state) {
            return (saved.block, saved.index);
        }
        let (graph, values) = (self.graph, self.graph[state].values());
        let Op::FrameState(layout) = graph[state].op else {
            unreachable!("a state edge leads to a frame state")
        };
        let StateLayout {
            place,
            is_in_call,
            ref registers,
            ..
        } = graph.tables[layout];
        let caller = values.get(registers.len()).copied();
        let outer = caller.map(|caller| self.save_state(caller, deoptimize));
        let counts = caller
            .map(|caller| &self.exits.saved[&caller])
            .map(|it| (it.value_count, it.cell_count));
        let ((value_count, cell_count), (block, number)) =
            (counts.unwrap_or((1, 0)), self.cold_join());
        let index = self.exits.states.len();
        let (mut saved, mut cells) = (
            SavedState {
                block,
                index,
                caller,
                sources: FxHashMap::default(),
                value_count,
                cell_count,
            },
            Vec::new(),
        );
        self.emit.switch_to_block(block);
        let registers = registers
            .iter()
            .zip(values)
            .map(|(&it, &value)| (it, self.save(value, &mut saved, &mut cells)))
            .collect();
        self.emit
            .jump(outer.map_or(deoptimize, |(block, _)| block), &[number]);
        let (caller, value_count) = (outer.map(|(_, index)| index), saved.value_count as usize);
        self.exits.states.push(ExitState {
            caller,
            place,
            is_in_call,
            registers,
            cells,
            value_count,
        });
        self.exits.saved.insert(state, saved);
        (block, index)
    }

    fn save(&mut self, node: Node, state: &mut SavedState, cells: &mut Vec<ExitCell>) -> Source {
        let (graph, rep) = (self.graph, self.graph[node].rep());
        if let Some(bits) = self.constant_bits(node) {
            return Source::Constant(bits, rep);
        }
        let key = if let Op::VirtualCell(_, identity) = graph[node].op {
            Saved::Cell { identity }
        } else {
            Saved::Value(node)
        };
        let mut states =
            std::iter::successors(Some(&*state), |inner| self.exits.saved.get(&inner.caller?));
        if let Some(&source) = states.find_map(|state| state.sources.get(&key)) {
            return source;
        }
        let source = if let Op::VirtualCell(layout, _) = graph[node].op {
            let fields = graph.tables[layout].fields.iter().zip(graph[node].values());
            let fields = fields
                .map(|(&field, &value)| (field, self.save(value, state, cells)))
                .collect();
            cells.push(ExitCell {
                size: graph.tables[layout].size,
                fields,
            });
            state.cell_count += 1;
            Source::Cell(state.cell_count - 1)
        } else {
            let value = self.value(node);
            self.emit.store_in(
                self.exits.values,
                state.value_count as usize * size_of::<u64>(),
                value,
            );
            state.value_count += 1;
            Source::Stored(state.value_count - 1, rep)
        };
        state.sources.insert(key, source);
        source
    }
}
