//! A set of registers, as bits.

use smallvec::SmallVec;

use crate::tree::Reg;

/// The last word is never zero, so equal sets compare equal.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct RegisterSet {
    words: SmallVec<[u64; 2]>,
}

impl RegisterSet {
    pub fn contains(&self, register: Reg) -> bool {
        self.words
            .get(register.index() / 64)
            .is_some_and(|word| word & bit(register) != 0)
    }

    /// In ascending order.
    pub fn iter(&self) -> impl Iterator<Item = Reg> + '_ {
        self.words.iter().enumerate().flat_map(|(index, &word)| {
            let remainders =
                std::iter::successors(Some(word), |rest| Some(rest & rest.wrapping_sub(1)));
            remainders
                .take_while(|&rest| rest != 0)
                .map(move |rest| Reg(index as u16 * 64 + rest.trailing_zeros() as u16))
        })
    }

    pub fn insert(&mut self, register: Reg) {
        self.reserve(register.index() / 64 + 1);
        self.words[register.index() / 64] |= bit(register);
    }

    pub fn remove(&mut self, register: Reg) {
        if let Some(word) = self.words.get_mut(register.index() / 64) {
            *word &= !bit(register);
        }
        while self.words.last() == Some(&0) {
            self.words.pop();
        }
    }

    pub fn insert_all(&mut self, other: &RegisterSet) {
        self.reserve(other.words.len());
        self.words
            .iter_mut()
            .zip(&other.words)
            .for_each(|(word, other)| *word |= other);
    }

    fn reserve(&mut self, words: usize) {
        self.words.resize(words.max(self.words.len()), 0);
    }
}

fn bit(register: Reg) -> u64 {
    1 << (register.0 % 64)
}
