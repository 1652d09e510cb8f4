//! Interning: one string for each text that is used as a key, held weakly.

use hashbrown::HashTable;

use super::{Chars, JsString};
use crate::Vm;
use crate::heap::{Gc, Survivors};

#[derive(Default)]
pub(crate) struct Atoms {
    // Untraced: `sweep` removes the dead.
    table: HashTable<Gc<JsString>>,
    /// Those added since the last collection: the only ones that a young collection can kill.
    // Untraced: `sweep` empties it.
    recent: Vec<Gc<JsString>>,
}

/// The table takes its control bytes from the top bits.
fn spread(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash.rotate_left(16))
}

impl Atoms {
    fn find(&self, hash: u32, chars: Chars<'_>) -> Option<Gc<JsString>> {
        self.table
            .find(spread(hash), |atom| {
                atom.hash.get() == hash && atom.flat_chars() == Some(chars)
            })
            .copied()
    }

    fn add(&mut self, hash: u32, string: Gc<JsString>) -> Gc<JsString> {
        string.hash.set(hash);
        string.header.set_flag(JsString::INTERNED, true);
        self.table
            .insert_unique(spread(hash), string, |atom| spread(atom.hash.get()));
        self.recent.push(string);
        string
    }

    pub(crate) fn sweep(&mut self, survivors: &Survivors, is_full: bool) {
        for dead in self
            .recent
            .drain(..)
            .filter(|&atom| !survivors.contains(atom))
        {
            if let Ok(entry) = self
                .table
                .find_entry(spread(dead.hash.get()), |&atom| atom == dead)
            {
                entry.remove();
            }
        }
        if is_full {
            self.table.retain(|atom| survivors.contains(*atom));
            if self.table.len() * 8 < self.table.capacity() {
                self.table
                    .shrink_to(2 * self.table.len(), |atom| spread(atom.hash.get()));
            }
            self.recent = Vec::new();
        }
    }

    pub(crate) fn bytes(&self) -> usize {
        self.table.allocation_size()
    }
}

impl Gc<JsString> {
    #[inline]
    pub fn intern(self, vm: &mut Vm) -> Gc<JsString> {
        self.known_atom().unwrap_or_else(|| self.find_atom(vm))
    }

    #[inline(never)]
    fn find_atom(self, vm: &mut Vm) -> Gc<JsString> {
        let (hash, chars) = (self.content_hash(vm), self.chars(vm));
        let atom = vm.atoms.find(hash, chars).unwrap_or_else(|| {
            // A slice would keep the whole of its owner alive.
            let atom = if self.is_indirect() {
                JsString::from_chars(vm, chars)
            } else {
                self
            };
            vm.atoms.add(hash, atom)
        });
        self.forward(vm, atom);
        atom
    }
}

impl Vm {
    pub fn intern(&mut self, chars: Chars<'_>) -> Gc<JsString> {
        let hash = chars.content_hash();
        self.atoms.find(hash, chars).unwrap_or_else(|| {
            let atom = JsString::from_chars(self, chars);
            self.atoms.add(hash, atom)
        })
    }
}
