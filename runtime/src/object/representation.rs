//! Which properties hold their numbers as raw doubles.
//!
//! Numbers are canonical, so storing a float would take a test for a whole number. A *double field*
//! is spared that: like double elements, it may hold any number in the encoding of a double.
//! Whoever reads one as a value makes it canonical.
//!
//! The runtime does so at every read. Compiled code does so only for double fields, so a property's
//! representation must never change once code reads it. Whichever comes first therefore decides:
//! a few doubles that are stored in it, or a read that is compiled.
//!
//! The record goes by the hash of the name, for the reason that [constancy](super::constancy) does.

use super::PropertyKey;
use crate::tuning::feedback::DOUBLES_TO_MAKE_DOUBLE_FIELD;
use crate::{Value, Vm};

/// Names with the same hash modulo this count as one.
const BUCKETS: usize = 1 << 13;

#[derive(Clone, Copy, PartialEq)]
enum Representation {
    /// With the number of doubles that have been stored.
    Undecided(u8),
    Double,
    Tagged,
}

/// One for each bucket. It is empty until it is needed.
#[derive(Default)]
pub(super) struct Representations(Vec<Representation>);

impl Vm {
    /// Tells of a store into a property. Nothing goes wrong if a store does not.
    #[inline(always)]
    pub(crate) fn note_stored_value(&mut self, key: PropertyKey, value: Value) {
        if value.is_double() {
            self.note_stored_double(key);
        }
    }

    #[inline(never)]
    pub(crate) fn note_stored_double(&mut self, key: PropertyKey) {
        let representation = self.representation_of(key);
        if let Representation::Undecided(before) = *representation {
            *representation = if before + 1 < DOUBLES_TO_MAKE_DOUBLE_FIELD {
                Representation::Undecided(before + 1)
            } else {
                Representation::Double
            };
        }
    }

    /// Once true, it stays so.
    pub fn is_double_field(&mut self, key: PropertyKey) -> bool {
        *self.representation_of(key) == Representation::Double
    }

    /// Must come before a read is compiled. It fixes what [`Vm::is_double_field`] says.
    pub fn settle_representation(&mut self, key: PropertyKey) {
        let representation = self.representation_of(key);
        if let Representation::Undecided(_) = representation {
            *representation = Representation::Tagged;
        }
    }

    /// A symbol, such as a private name, goes by its description.
    fn representation_of(&mut self, key: PropertyKey) -> &mut Representation {
        let name = key.as_name().or_else(|| key.as_symbol()?.description);
        let hash = name.map_or(0, |name| name.content_hash(self));
        let buckets = &mut self.object_caches.representations.0;
        buckets.resize(BUCKETS, Representation::Undecided(0));
        &mut buckets[hash as usize % BUCKETS]
    }
}
