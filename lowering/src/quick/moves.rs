//! Moves that must take effect all at once: into a block's parameters, or into a call's arguments.

use cranelift_codegen::ir::types::I64;
use smallvec::SmallVec;

use super::encoder::{Encoder, Source};
use super::instruction::Address;

/// `to` is a register or a word of the frame.
#[derive(Clone, Copy)]
pub(super) struct Move {
    pub to: Source,
    pub from: Source,
}

pub(super) type Moves = SmallVec<[Move; 8]>;

/// No two moves have the same destination. `spare_word` is the offset of a word that none uses.
pub(super) fn move_all(encoder: &mut impl Encoder, mut moves: Moves, spare_word: u32) {
    moves.retain(|it| it.to != it.from);
    while !moves.is_empty() {
        let before = moves.len();
        let mut index = 0;
        while let Some(&Move { to, from }) = moves.get(index) {
            let is_still_read = moves.iter().any(|other| other.from == to);
            if is_still_read {
                index += 1;
            } else {
                move_one(encoder, to, from);
                moves.swap_remove(index);
            }
        }
        if moves.len() == before {
            break_cycle(encoder, &mut moves, Source::Stack(spare_word));
        }
    }
}

/// Only cycles are left. One of them becomes a chain, which is finished before the next is broken.
fn break_cycle(encoder: &mut impl Encoder, moves: &mut Moves, spare: Source) {
    let first = &mut moves[0];
    move_one(encoder, spare, first.from);
    first.from = spare;
}

pub(super) fn move_one(encoder: &mut impl Encoder, to: Source, from: Source) {
    match to {
        _ if to == from => {}
        Source::Register(register) => encoder.copy(register, from),
        Source::Stack(offset) => {
            encoder.store(I64, from, Address::of(Source::StackAddress(offset), 0))
        }
        Source::StackAddress(_) | Source::Constant(_) => unreachable!("a constant is not written"),
    }
}
