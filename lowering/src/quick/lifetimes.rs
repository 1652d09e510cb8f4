//! From when to when each value must keep its home.
//!
//! Time counts instructions in the [order](super::order) of the blocks. Selection sweeps backward,
//! so it meets the last use of a value first and its definition last. A lifetime is one interval:
//! a value that is defined before a loop and used in it lives to the loop's end.

use cranelift_codegen::entity::SecondaryMap;
use cranelift_codegen::entity::packed_option::PackedOption;
use cranelift_codegen::ir::Value;

pub(super) type Time = u32;

#[derive(Clone, Copy, Default)]
pub(super) struct Lifetime {
    pub start: Time,
    pub end: Time,
    pub is_read: bool,
    /// About how often it is read or written.
    pub weight: u32,
    /// A value whose register would save a move.
    pub hint: PackedOption<Value>,
}

#[derive(Clone, Copy)]
pub(super) struct Loop {
    pub start: Time,
    pub end: Time,
}

#[derive(Default)]
pub(super) struct Lifetimes {
    pub of: SecondaryMap<Value, Lifetime>,
    /// The values that need a home, in the order of their definitions.
    pub values: Vec<Value>,
    /// In the order of their starts.
    pub loops: Vec<Loop>,
    /// When the calls outside cold blocks happen, in order.
    pub calls: Vec<Time>,
}

impl Lifetimes {
    /// Ends the backward sweep, which has filled the lists in reverse.
    pub fn finish(&mut self) {
        self.values.reverse();
        self.loops.reverse();
        self.calls.reverse();
        if self.loops.is_empty() {
            return;
        }
        for &value in &self.values {
            let lifetime = &mut self.of[value];
            let first_later = self.loops.partition_point(|it| it.start <= lifetime.start);
            for later in &self.loops[first_later..] {
                if later.start > lifetime.end {
                    break;
                }
                lifetime.end = lifetime.end.max(later.end);
            }
        }
    }
}

impl Lifetime {
    /// Whether it gains less from a register than `other`, for the time that it would hold one.
    pub fn is_sparser_than(self, other: Lifetime) -> bool {
        let length = |it: Lifetime| u64::from(it.end - it.start) + 1;
        u64::from(self.weight) * length(other) < u64::from(other.weight) * length(self)
    }
}
