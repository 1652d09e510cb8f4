//! Moves that must take effect all at once: into a block's parameters, or into a call's arguments.

use cranelift_codegen::ir::types::I64;
use smallvec::{SmallVec, smallvec};

use super::encoder::{Encoder, Source};
use super::instruction::Address;

/// `to` is a register or a word of the frame.
#[derive(Clone, Copy)]
pub(super) struct Move {
    pub to: Source,
    pub from: Source,
}

pub(super) type Moves = SmallVec<[Move; 8]>;

/// A move among the others.
#[derive(Clone, Copy, Default)]
struct Link {
    /// The move that overwrites this one's source, and so must wait for it.
    overwriter: Option<usize>,
    /// How many moves have yet to read this one's destination.
    readers: u32,
    is_done: bool,
}

/// No two moves have the same destination. `spare_word` is the offset of a word that none uses.
pub(super) fn move_all(encoder: &mut impl Encoder, mut moves: Moves, spare_word: u32) {
    moves.retain(|it| it.to != it.from);
    moves.sort_unstable_by_key(|it| it.to);
    let mut links: SmallVec<[Link; 8]> = smallvec![Link::default(); moves.len()];
    for (index, it) in moves.iter().enumerate() {
        if let Ok(overwriter) = moves.binary_search_by_key(&it.from, |other| other.to) {
            links[index].overwriter = Some(overwriter);
            links[overwriter].readers += 1;
        }
    }

    for first in 0..moves.len() {
        move_chain(encoder, &moves, &mut links, first);
    }

    // Only cycles are left. One becomes a chain once a source of it is in the spare word.
    let spare = Source::Stack(spare_word);
    for last in 0..moves.len() {
        if !links[last].is_done
            && let Some(first) = links[last].overwriter.take()
        {
            move_one(encoder, spare, moves[last].from);
            moves[last].from = spare;
            links[first].readers -= 1;
            move_chain(encoder, &moves, &mut links, first);
        }
    }
}

/// Makes the move `index` if it need not wait, and then those that were waiting only for it.
fn move_chain(encoder: &mut impl Encoder, moves: &[Move], links: &mut [Link], mut index: usize) {
    while !links[index].is_done && links[index].readers == 0 {
        move_one(encoder, moves[index].to, moves[index].from);
        links[index].is_done = true;
        let Some(overwriter) = links[index].overwriter else {
            break;
        };
        links[overwriter].readers -= 1;
        index = overwriter;
    }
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
