//! The code of the exits.
//!
//! Exits decide Cranelift's compile time, so they share all that they can. Each guard has only a
//! stub that gives its number. Each frame state has one block that stores its values, and goes on
//! to the block of its caller's state. One call of the deoptimizer serves them all:
//!
//! ```text
//! guard 1 ─► stub 0 ─┬─► stores of the inlined frame ─┬─► stores of its caller ─► deoptimize
//! guard 2 ─► stub 1 ─┘                                │
//! guard 3 ─► stub 2 ───► stores of another state ─────┘
//! ```
//!
//! So an exit deep in inlined code costs no more than any other. A guard only reserves its stub's
//! block, and all the blocks are filled after the function's body.

use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{self, Block, InstBuilder, SourceLoc, StackSlot};
use rustc_hash::FxHashMap;
use tiderace_graph::ir::{ExitReason, LayoutId, Node, Op, Rep, StateLayout};

use super::{Exit, ExitCell, ExitState, Exits, Source};
use crate::emit::{Emitter, WORD};
use crate::function::Lowering;

/// The word that holds the result of the call, if the exit follows one, or else the shape that
/// a guard has found.
const RESULT_INDEX: u32 = 0;

pub(crate) struct ExitBuilder {
    /// The array of words that the deoptimizer is given.
    stored: StackSlot,
    pub(super) stubs: Vec<Stub>,
    /// By the `FrameState` node.
    saved: FxHashMap<Node, SavedState>,
    states: Vec<ExitState>,
}

pub(super) struct Stub {
    pub block: Block,
    pub reason: ExitReason,
    /// The guard or the call that leaves.
    pub node: Node,
    pub state: Node,
    /// What the call returned.
    pub result: Option<ir::Value>,
}

/// A frame state that has its block of stores.
struct SavedState {
    entry: StateEntry,
    caller: Option<Node>,
    /// What this state has stored or described itself, and its callers have not.
    sources: FxHashMap<SourceKey, Source>,
    /// These two include those of its callers.
    value_count: u32,
    cell_count: u32,
}

#[derive(Clone, Copy)]
struct StateEntry {
    /// It takes the number of the exit.
    block: Block,
    /// The index of its `ExitState`.
    index: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum SourceKey {
    Value(Node),
    /// Several `VirtualCell` nodes may stand for one cell, which must be made only once.
    Cell {
        identity: u32,
    },
}

impl ExitBuilder {
    pub fn new(emit: &mut Emitter<'_>) -> ExitBuilder {
        ExitBuilder {
            stored: emit.new_slot(),
            stubs: Vec::new(),
            saved: FxHashMap::default(),
            states: Vec::new(),
        }
    }

    /// Where `state` or one of its callers already has the value.
    fn find_source<'a>(&'a self, mut state: &'a SavedState, key: SourceKey) -> Option<Source> {
        loop {
            if let Some(&source) = state.sources.get(&key) {
                return Some(source);
            }
            state = &self.saved[&state.caller?];
        }
    }
}

impl<'a> Lowering<'a> {
    /// The block that `guard` goes to when it fails. The interpreter does its work again.
    pub(crate) fn exit_of(&mut self, guard: Node) -> Block {
        let data = &self.graph[guard];
        let reason = data.op.exit_reason().expect("only guards fail");
        self.add_stub(guard, reason, data.state_before(), None)
    }

    /// A block that leaves after `call`, and gives the interpreter its result or its exception.
    pub(crate) fn exit_after(
        &mut self,
        call: Node,
        reason: ExitReason,
        result: ir::Value,
    ) -> Block {
        let state = self.graph[call].state_in_call();
        self.add_stub(call, reason, state, Some(result))
    }

    /// In the stress mode, counts down and fails `guard` at zero.
    pub(crate) fn count_guard(&mut self, guard: Node) {
        let Some(countdown) = self.addresses.stress_countdown else {
            return;
        };
        let before = self.emit.load_at(I64, countdown);
        let remaining = self.emit.ins().iadd_imm_s(before, -1);
        self.emit.store_at(remaining, countdown);

        let state = self.graph[guard].state_before();
        let exit = self.add_stub(guard, ExitReason::Stress, state, None);
        self.emit.branch_unless(remaining, exit);
    }

    pub(crate) fn layout_of_state(&self, state: Node) -> &'a StateLayout {
        let Op::FrameState(layout) = self.graph[state].op else {
            unreachable!("a state edge leads to a frame state")
        };
        &self.graph.tables[layout]
    }

    fn add_stub(
        &mut self,
        node: Node,
        reason: ExitReason,
        state: Node,
        result: Option<ir::Value>,
    ) -> Block {
        let block = self.emit.cold_block();
        self.exits.stubs.push(Stub {
            block,
            reason,
            node,
            state,
            result,
        });
        block
    }

    /// Fills the stubs and all that they lead to.
    pub(crate) fn finish_exits(&mut self) -> Exits {
        let stubs = std::mem::take(&mut self.exits.stubs);
        if stubs.is_empty() {
            return Exits::default();
        }
        let (deoptimize, exit_number) = self.block_with_exit_number();

        let mut exits = Vec::with_capacity(stubs.len());
        for stub in stubs {
            self.attribute_to(stub.node);
            let state = self.save_state(stub.state, deoptimize);

            self.emit.switch_to_block(stub.block);
            if let Some(result) = stub.result {
                self.store_word(RESULT_INDEX as usize, result);
            }
            let shapes = self
                .shapes_of(stub.node)
                .filter(|_| stub.reason == ExitReason::WrongShape);
            if let Some((_, found)) = shapes {
                self.store_word(RESULT_INDEX as usize, found);
            }
            let number = self.emit.word(exits.len() as u64);
            self.emit.jump(state.block, &[number]);
            exits.push(Exit {
                reason: stub.reason,
                origin: self.graph[stub.node].origin,
                state: state.index,
                result: stub
                    .result
                    .map(|_| Source::Stored(RESULT_INDEX, Rep::Tagged)),
                shapes: shapes
                    .map(|(expected, _)| (expected, Source::Stored(RESULT_INDEX, Rep::Int32))),
            });
        }

        self.emit.set_srcloc(SourceLoc::default());
        self.emit.switch_to_block(deoptimize);
        let stored = self.emit.slot_address(self.exits.stored);
        self.call_deoptimizer(exit_number, stored);
        let word_counts = self.exits.saved.values().map(|state| state.value_count);
        Exits {
            exits,
            states: std::mem::take(&mut self.exits.states),
            word_count: word_counts.max().unwrap_or(0) as usize,
        }
    }

    /// The deoptimizer runs the rest of the function, so its result is returned as it is.
    pub(super) fn call_deoptimizer(&mut self, exit_number: ir::Value, stored: ir::Value) {
        // The call has no location, so stack traces show the rebuilt frames in place of this one.
        self.emit.set_srcloc(SourceLoc::default());
        let code = self.emit.address(self.addresses.code);
        let arguments = [self.vm(), code, exit_number, stored];
        let deoptimizer = self.emit.address(self.addresses.deoptimize);
        let result = self.emit.call(deoptimizer, &arguments, I64);
        self.emit.ins().return_(&[result]);
    }

    pub(super) fn block_with_exit_number(&mut self) -> (Block, ir::Value) {
        let block = self.emit.cold_block();
        let exit_number = self.emit.append_block_param(block, I64);
        (block, exit_number)
    }

    fn store_word(&mut self, index: usize, value: ir::Value) {
        let stored = self.exits.stored;
        self.emit.store_in_slot(stored, index * WORD, value);
    }

    /// Makes the block of stores for `state` and for each of its callers, unless they have one.
    fn save_state(&mut self, state: Node, deoptimize: Block) -> StateEntry {
        if let Some(saved) = self.exits.saved.get(&state) {
            return saved.entry;
        }
        let layout = self.layout_of_state(state);
        let (values, rest) = self.graph[state].values().split_at(layout.registers.len());
        let caller = rest.first().copied();
        let caller_entry = caller.map(|caller| self.save_state(caller, deoptimize));

        let (block, exit_number) = self.block_with_exit_number();
        let index = self.exits.states.len();
        let entry = StateEntry { block, index };
        let outer = caller.map(|caller| &self.exits.saved[&caller]);
        let mut saved = SavedState {
            entry,
            caller,
            sources: FxHashMap::default(),
            value_count: outer.map_or(RESULT_INDEX + 1, |outer| outer.value_count),
            cell_count: outer.map_or(0, |outer| outer.cell_count),
        };

        self.emit.switch_to_block(block);
        let mut cells = Vec::new();
        let mut registers = Vec::with_capacity(values.len());
        for (&register, &value) in layout.registers.iter().zip(values) {
            registers.push((register, self.save(value, &mut saved, &mut cells)));
        }
        let next = caller_entry.map_or(deoptimize, |caller| caller.block);
        self.emit.jump(next, &[exit_number]);

        self.exits.states.push(ExitState {
            caller: caller_entry.map(|caller| caller.index),
            place: layout.place,
            registers: registers.into(),
            cells,
        });
        self.exits.saved.insert(state, saved);
        entry
    }

    /// Makes `node` available to the deoptimizer. Neither a constant nor a value that has been
    /// saved before takes an instruction.
    fn save(&mut self, node: Node, state: &mut SavedState, cells: &mut Vec<ExitCell>) -> Source {
        let data = &self.graph[node];
        if let Some(bits) = self.constant_bits(node) {
            return Source::Constant(bits, data.rep());
        }
        let key = if let Op::VirtualCell(_, identity) = data.op {
            SourceKey::Cell { identity }
        } else {
            SourceKey::Value(node)
        };
        if let Some(source) = self.exits.find_source(state, key) {
            return source;
        }

        let source = if let Op::VirtualCell(layout, _) = data.op {
            self.save_cell(layout, data.values(), state, cells)
        } else if let Op::DeferredBigInt(recipe) = data.op {
            let operands = data.values().iter();
            let operands = operands
                .map(|&value| self.save(value, state, cells))
                .collect();
            state.add_cell(cells, ExitCell::BigInt(recipe, operands))
        } else {
            let index = state.value_count;
            state.value_count += 1;
            let value = self.value(node);
            self.store_word(index as usize, value);
            Source::Stored(index, data.rep())
        };
        state.sources.insert(key, source);
        source
    }

    fn save_cell(
        &mut self,
        layout: LayoutId,
        values: &[Node],
        state: &mut SavedState,
        cells: &mut Vec<ExitCell>,
    ) -> Source {
        let layout = &self.graph.tables[layout];
        let mut fields = Vec::with_capacity(values.len());
        for (&field, &value) in layout.fields.iter().zip(values) {
            fields.push((field, self.save(value, state, cells)));
        }
        let cell = ExitCell::Fields {
            size: layout.size,
            fields: fields.into(),
        };
        state.add_cell(cells, cell)
    }
}

impl SavedState {
    fn add_cell(&mut self, cells: &mut Vec<ExitCell>, cell: ExitCell) -> Source {
        cells.push(cell);
        self.cell_count += 1;
        Source::Cell(self.cell_count - 1)
    }
}
