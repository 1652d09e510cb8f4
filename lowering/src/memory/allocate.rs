//! Allocating cells in line, and growing the storage of objects.
//!
//! Compiled code bumps the same cursors as the runtime does, one for each size class. The heap
//! keeps the memory between a cursor and its limit a whole number of cells long. It holds whatever
//! died there, so the code writes every word of a new cell.
//!
//! Allocations of one size class that follow each other are *folded*: they move the cursor once.
//! This is decided here and not by a pass, because only the schedule says what lies between two
//! allocations: a pure node such as `BigIntOfWord` may collect too.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{self, Block, InstBuilder};
use smallvec::SmallVec;
use tiderace_graph::ir::{Field, LayoutId, Node, Op};
use tiderace_runtime::Vm;
use tiderace_runtime::heap::{Bump, Header, size_class};
use tiderace_runtime::native::SlowPath;
use tiderace_runtime::tiering::Tier;
use tiderace_runtime::tuning::passes::MAX_FOLDED_ALLOCATIONS;

use crate::emit::WORD;
use crate::function::Lowering;

pub(crate) type Cells = SmallVec<[ir::Value; MAX_FOLDED_ALLOCATIONS]>;

impl Lowering<'_> {
    /// A new cell, with one of `values` in each field of `layout`.
    pub fn allocate(&mut self, layout: LayoutId, values: &[Node]) -> ir::Value {
        let layout = &self.graph.tables[layout];
        if self.folded_cells.is_empty() {
            let count = self.count_foldable(layout.size);
            self.folded_cells = self.allocate_cells(layout.size, count);
        }
        let cell = self.folded_cells.remove(0);

        let mut is_filled = vec![false; layout.size.div_ceil(WORD)];
        for field in layout.fields.iter().filter(|field| field.size() == WORD) {
            is_filled[field.offset() / WORD] = true;
        }
        for word in (1..is_filled.len()).filter(|&word| !is_filled[word]) {
            let zero = self.emit.word(0);
            self.emit.store(zero, cell, word * WORD);
        }

        // The parts of the header are constants, so they are put together and stored as one word.
        const { assert!(size_of::<Header>() == WORD) };
        let mut header = 0;
        let mut stores = Vec::new();
        for (field, &node) in layout.fields.iter().zip(values) {
            let is_in_header = field.offset() < size_of::<Header>();
            match self.constant_bits(node) {
                Some(bits) if is_in_header => header |= bits << (field.offset() as u32 * u8::BITS),
                Some(0) if field.size() < WORD => {}
                _ => stores.push((field.offset(), node)),
            }
        }
        let header = self.emit.word(header);
        self.emit.store(header, cell, 0);

        // Equal constants, such as the two empty storages of an object, are made once.
        for same in stores.chunk_by(|left, right| left.1 == right.1) {
            let value = self.value(same[0].1);
            for &(offset, _) in same {
                self.emit.store(value, cell, offset);
            }
        }
        cell
    }

    /// How many cells of the class for `bytes` are allocated in a row, from the current node on.
    /// Nothing between them may collect or leave, since the later ones are not written yet.
    fn count_foldable(&self, bytes: usize) -> usize {
        if self.graph.tier == Tier::Quick {
            return 1;
        }
        let mut count = 0;
        for &node in &self.cfg[self.block].body[self.position..] {
            match self.graph[node].op {
                Op::Allocate(layout)
                    if class_of(self.graph.tables[layout].size) == class_of(bytes) =>
                {
                    count += 1
                }
                Op::Tag(_) | Op::EncodeDouble | Op::Load(_) | Op::Int32(_) | Op::FrameState(_) => {}
                _ => break,
            }
            if count == MAX_FOLDED_ALLOCATIONS {
                break;
            }
        }
        count
    }

    pub fn allocate_bytes(&mut self, bytes: usize) -> ir::Value {
        self.allocate_cells(bytes, 1)[0]
    }

    /// Neighbouring cells. Each is a parameter of the block that follows. If it were a sum, Cranelift
    /// could keep only the first cell's address, and the collector would not find the others.
    fn allocate_cells(&mut self, bytes: usize, count: usize) -> Cells {
        let (class, size) = class_of(bytes);
        let bumps = self.addresses.vm + offset_of!(Vm, heap.bumps);
        let bump = self.emit.address(bumps + class * size_of::<Bump>());
        let merge = self.emit.new_block();
        let cells = (0..count)
            .map(|_| self.emit.append_block_param(merge, I64))
            .collect();
        let refill = self.emit.cold_block();

        let cursor = self.emit.load(I64, bump, offset_of!(Bump, cursor));
        let limit = self.emit.load(I64, bump, offset_of!(Bump, limit));
        let next_cursor = self.emit.ins().iadd_imm_s(cursor, (count * size) as i64);
        let is_used_up = if count == 1 {
            self.emit.ins().icmp(IntCC::Equal, cursor, limit)
        } else {
            self.emit
                .ins()
                .icmp(IntCC::UnsignedGreaterThan, next_cursor, limit)
        };
        self.emit.branch_if(is_used_up, refill);
        self.emit.store(next_cursor, bump, offset_of!(Bump, cursor));
        let taken = self.cells_from(cursor, size, count);
        self.emit.jump(merge, &taken);

        self.emit.switch_to_block(refill);
        let size_word = self.emit.word(size as u64);
        let allocated = if count == 1 {
            self.slow_path(SlowPath::Allocate, &[size_word])
        } else {
            let count = self.emit.word(count as u64);
            self.slow_path(SlowPath::AllocateSeveral, &[size_word, count])
        };
        let taken = self.cells_from(allocated, size, count);
        self.emit.jump(merge, &taken);

        self.emit.switch_to_block(merge);
        cells
    }

    fn cells_from(&mut self, first: ir::Value, size: usize, count: usize) -> Cells {
        let mut cells = Cells::from_slice(&[first]);
        for index in 1..count {
            cells.push(self.emit.ins().iadd_imm_s(first, (index * size) as i64));
        }
        cells
    }

    /// The overflow slots of `object`, grown if need be to have slot `index`.
    pub fn reserve_slot(&mut self, object: ir::Value, index: u32) -> ir::Value {
        let index = self.emit.ins().iconst(I32, i64::from(index));
        let (merge, slots) = self.emit.merge_block(I64);
        self.jump_if_has_room(Field::Slots, object, index, merge);

        let grown = self.slow_path(SlowPath::GrowSlots, &[object, index]);
        self.emit.jump(merge, &[grown]);

        self.emit.switch_to_block(merge);
        slots
    }

    /// The elements of `array`, grown if need be to have element `index`. `guard` fails if they
    /// would become sparse.
    pub fn reserve_element(
        &mut self,
        guard: Node,
        array: ir::Value,
        index: ir::Value,
    ) -> ir::Value {
        let (merge, elements) = self.emit.merge_block(I64);
        self.jump_if_has_room(Field::Elements, array, index, merge);

        let grown = self.slow_path(SlowPath::GrowElements, &[array, index]);
        let exit = self.exit_of(guard);
        self.emit.branch_unless(grown, exit);
        self.emit.jump(merge, &[grown]);

        self.emit.switch_to_block(merge);
        elements
    }

    /// Passes the storage in `field` to `merge` if it has a place for `index`. What is emitted next
    /// runs otherwise, and is cold.
    fn jump_if_has_room(
        &mut self,
        field: Field,
        object: ir::Value,
        index: ir::Value,
        merge: Block,
    ) {
        let grow = self.emit.cold_block();
        let storage = self.load_field(field, object);
        let capacity = self.load_field(Field::Capacity, storage);
        let has_room = self
            .emit
            .ins()
            .icmp(IntCC::UnsignedLessThan, index, capacity);
        self.emit.branch_unless(has_room, grow);
        self.emit.jump(merge, &[storage]);

        self.emit.switch_to_block(grow);
    }
}

/// The index of a size class, and the size of its cells.
fn class_of(bytes: usize) -> (usize, usize) {
    size_class(bytes).expect("only small cells are allocated inline")
}
