//! The memory that holds an engine's machine code.
//!
//! The arena maps chunks as it needs them, packs functions into them, and unmaps a chunk when its
//! last function is freed. Functions share pages, and a page cannot run while it is written. So
//! only the thread that runs the engine may install code.

mod chunk;
mod free_list;
#[cfg(test)]
mod tests;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fs::OpenOptions;
use std::io::Write;
use std::ops::Range;
use std::rc::Rc;

use chunk::Chunk;
use free_list::FreeList;
use tiderace_lowering::{Entries, MachineCode};
use tiderace_runtime::Vm;
use tiderace_runtime::function::{DirectEntry, Entry};
use tiderace_runtime::heap::Managed;
use tiderace_runtime::stack::{CodeLayout, IndexedCode};
use tiderace_runtime::tiering::NativeCode;

/// A function that is larger than this gets a chunk of its own.
const CHUNK_BYTES: usize = 256 << 10;
/// Every block starts and ends at a multiple of this, so any free range is aligned for any code.
const ALIGNMENT: usize = 64;

#[derive(Default)]
pub(super) struct Arena {
    space: Rc<RefCell<Space>>,
}

impl Arena {
    /// Copies `code` to where it can run.
    pub fn install(&self, code: &MachineCode) -> Result<CodeMemory, String> {
        let alignment = code.alignment;
        if alignment > ALIGNMENT as u64 {
            return Err(format!(
                "its code needs an alignment of {alignment} bytes, and the limit is {ALIGNMENT}"
            ));
        }

        let describe = |error| format!("the system gives no memory for its code: {error}");
        let size = code.bytes.len();
        let block = self.space.borrow_mut().allocate(size).map_err(describe)?;
        // The block has its owner before the write, so that it is freed if that fails.
        let memory = CodeMemory {
            space: self.space.clone(),
            block,
            size,
            entries: code.entries,
            frame_bytes: code.frame_bytes,
            indexed: None,
            is_known_to_perf: false,
        };

        let address = memory.address();
        let written = self.space.borrow_mut().write(address, &code.bytes);
        written.map_err(describe)?;
        Ok(memory)
    }
}

/// One function in the arena. Its owner must keep it for as long as the code can run.
pub(super) struct CodeMemory {
    space: Rc<RefCell<Space>>,
    /// The addresses of the code and of the padding after it.
    block: Range<usize>,
    pub size: usize,
    entries: Entries,
    frame_bytes: usize,
    indexed: Option<IndexedCode>,
    is_known_to_perf: bool,
}

impl CodeMemory {
    pub fn address(&self) -> usize {
        self.block.start
    }

    /// Only for code that was lowered from a graph.
    pub fn entry(&self) -> Entry {
        chunk::entry_at(self.address() + self.entries.with_list)
    }

    pub fn direct_entry(&self) -> Option<DirectEntry> {
        Some(chunk::direct_entry_at(
            self.address() + self.entries.direct?,
        ))
    }

    /// Lets the runtime walk the frames of the code, which it must do before the code runs.
    pub fn add_to_index(
        &mut self,
        vm: &Vm,
        code: Option<Managed<NativeCode>>,
        sites: Box<[(u32, u32)]>,
    ) {
        let start = self.address();
        self.indexed = Some(vm.stack.code_index.add(CodeLayout {
            code,
            addresses: start..start + self.size,
            prologue: start + self.entries.direct.unwrap_or(0),
            frame_bytes: self.frame_bytes,
            sites,
        }));
    }

    /// With its layout in the index.
    pub fn bytes(&self) -> usize {
        self.size + self.indexed.as_ref().map_or(0, |indexed| indexed.bytes)
    }

    /// Adds the code to the file in which Linux perf looks for the names of generated code. A
    /// failure costs the profile only a name, and is ignored.
    ///
    /// That file has no notion of time, so no later code may get these addresses.
    pub fn announce_to_perf(&mut self, name: &str) {
        self.is_known_to_perf = true;
        let path = format!("/tmp/perf-{}.map", std::process::id());
        let name = name.replace('\n', " ");
        let line = format!("{:x} {:x} {name}\n", self.address(), self.size);
        if let Ok(mut map) = OpenOptions::new().create(true).append(true).open(path) {
            _ = map.write_all(line.as_bytes());
        }
    }
}

impl Drop for CodeMemory {
    fn drop(&mut self) {
        if !self.is_known_to_perf {
            self.space.borrow_mut().free(self.block.clone());
        }
    }
}

/// Each byte of a chunk is in the free list, or in the block of one `CodeMemory`, or known to perf.
#[derive(Default)]
struct Space {
    /// By their first addresses.
    chunks: BTreeMap<usize, Chunk>,
    free: FreeList,
}

impl Space {
    fn allocate(&mut self, size: usize) -> region::Result<Range<usize>> {
        let size = size.max(1).next_multiple_of(ALIGNMENT);
        if let Some(block) = self.free.take(size) {
            return Ok(block);
        }

        let chunk = Chunk::map(size.max(CHUNK_BYTES))?;
        let whole = chunk.addresses();
        self.chunks.insert(whole.start, chunk);
        // A small function in the last page would keep all of a large chunk mapped.
        if size >= CHUNK_BYTES {
            return Ok(whole);
        }

        let end = whole.start + size;
        self.free.insert(end..whole.end);
        Ok(whole.start..end)
    }

    fn write(&mut self, address: usize, code: &[u8]) -> region::Result<()> {
        self.chunk_at(address).write(address, code)
    }

    fn free(&mut self, block: Range<usize>) {
        let whole = self.chunk_at(block.start).addresses();
        let merged = self.free.take_neighbors(block, &whole);
        if merged == whole {
            self.chunks.remove(&whole.start);
        } else {
            self.free.insert(merged);
        }
    }

    fn chunk_at(&mut self, address: usize) -> &mut Chunk {
        let last_before = self.chunks.range_mut(..=address).next_back();
        let (_, chunk) = last_before.expect("a block is in a chunk");
        chunk
    }
}
