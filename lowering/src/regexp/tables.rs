//! The data that the code reads. Each method gives the offset of what it adds.

use rustc_hash::FxHashMap;
use tiderace_regexp::program::Slots;

#[derive(Default)]
pub(super) struct Tables {
    bytes: Vec<u8>,
    sets: FxHashMap<Slots, (usize, u8)>,
    /// The latest table of sets, and its next bit. That is 0 if it has none left.
    open: (usize, u8),
    numbers: FxHashMap<Vec<u32>, usize>,
}

impl Tables {
    /// A table with a byte for each slot, and the bit that the members have in it. Eight sets share
    /// a table.
    pub fn set(&mut self, slots: Slots) -> (usize, u8) {
        if let Some(&known) = self.sets.get(&slots) {
            return known;
        }
        if self.open.1 == 0 {
            self.open = (self.bytes(&[0; Slots::COUNT]), 1);
        }
        let (offset, bit) = self.open;
        let table = self.bytes[offset..].first_chunk_mut();
        slots.mark(table.expect("a table has every slot"), bit);
        self.open = (offset, bit << 1);
        self.sets.insert(slots, (offset, bit));
        (offset, bit)
    }

    pub fn bytes(&mut self, bytes: &[u8]) -> usize {
        let offset = self.bytes.len().next_multiple_of(size_of::<u32>());
        self.bytes.resize(offset, 0);
        self.bytes.extend_from_slice(bytes);
        offset
    }

    pub fn numbers(&mut self, numbers: Vec<u32>) -> usize {
        if let Some(&known) = self.numbers.get(&numbers) {
            return known;
        }
        let bytes: Vec<u8> = numbers.iter().flat_map(|it| it.to_le_bytes()).collect();
        let offset = self.bytes(&bytes);
        self.numbers.insert(numbers, offset);
        offset
    }

    pub fn finish(self) -> Box<[u8]> {
        self.bytes.into()
    }
}
