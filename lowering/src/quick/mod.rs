//! The quick back end: turns the lowering's Cranelift IR into machine code in three linear sweeps.
//!
//! ```text
//! Cranelift IR ─ order ─► select ──────────► allocate ─────────► generate ─► x64 or aarch64
//!                         backward; finds    one home for        forward
//!                         lifetimes          each value
//! ```
//!
//! Each value has one home for its whole life, a register or a word of the frame. So no edge needs
//! more than the moves of its block's parameters, cold blocks can be laid out anywhere, and an exit
//! is only a record of the homes of its values. The price is that a value which loses its register
//! loses it everywhere.
//!
//! It knows only the instructions that the lowering emits, and refuses any other.

pub(crate) mod aarch64;
mod allocate;
pub(crate) mod encoder;
mod generate;
pub(crate) mod instruction;
mod lifetimes;
mod moves;
mod order;
mod select;
pub(crate) mod x64;

use std::ops::Range;

use cranelift_codegen::entity::SecondaryMap;
use cranelift_codegen::ir::{Block, Function, SourceLoc, Value};
use encoder::Encoder;
pub(crate) use encoder::Listing;

use crate::listing::Line;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Architecture {
    X64,
    Aarch64,
}

/// The blocks that stand for exits. A branch to one saves the registers in the frame, and goes on
/// in `handler` with the number of the exit.
#[derive(Default)]
pub(crate) struct SideExits {
    pub handler: Option<Block>,
    pub numbers: SecondaryMap<Block, Option<u32>>,
    /// By their numbers.
    pub exits: Vec<SideExit>,
    pub states: Vec<SideState>,
    /// All that the exits need. The back end says where each of these is.
    pub values: Vec<Value>,
}

pub(crate) struct SideExit {
    pub state: usize,
    /// One more value that it needs, as an index into `values`.
    pub result: Option<usize>,
}

pub(crate) struct SideState {
    pub caller: Option<usize>,
    pub values: Range<usize>,
}

/// Where the handler of the exits finds a value.
#[derive(Clone, Copy)]
pub(crate) enum Saved {
    Constant(u64),
    /// So many words above the stack pointer.
    Word(u32),
}

pub(crate) struct QuickCode {
    pub bytes: Vec<u8>,
    pub frame_bytes: usize,
    /// For each of [`SideExits::values`].
    pub saved: Vec<Saved>,
    pub locations: Vec<(u32, SourceLoc)>,
    /// Empty unless it was asked for.
    pub listing: Vec<Line>,
}

pub(crate) fn assemble(
    function: &Function,
    exits: &SideExits,
    architecture: Architecture,
    listing: Listing,
) -> Result<QuickCode, String> {
    match architecture {
        Architecture::X64 => assemble_with::<x64::X64>(function, exits, listing),
        Architecture::Aarch64 => assemble_with::<aarch64::Aarch64>(function, exits, listing),
    }
}

fn assemble_with<E: Encoder>(
    function: &Function,
    exits: &SideExits,
    listing: Listing,
) -> Result<QuickCode, String> {
    let order = order::Order::new(function, exits);
    let selection = select::select(function, exits, &order)?;
    let allocation = allocate::allocate(function, &selection, &E::REGISTERS);
    let encoder = E::new(function.dfg.num_blocks(), listing);
    generate::generate(encoder, function, &order, &selection, &allocation)
}
