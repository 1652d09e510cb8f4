//! Gives each value one home for its whole life, by a linear scan, and lays out the frame.
//!
//! The values are taken in the order of their definitions. When no register is free, the value
//! with the fewest uses for its length goes to the frame. A value that lives across a call may
//! have only a register that the callee saves. Calls in cold blocks do not count: they save what
//! they must themselves.
//!
//! From the stack pointer up, the frame has the function's own slots, the values without a
//! register, a word for each register that is in use, and one word for breaking cycles of moves.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use cranelift_codegen::entity::SecondaryMap;
use cranelift_codegen::ir::{Function, StackSlot, Value};

use super::encoder::{Register, RegisterSet, Registers, Source};
use super::lifetimes::{Lifetime, Lifetimes, Time};
use super::select::{Constant, Selection};

const WORD: u32 = size_of::<u64>() as u32;

/// Saving and restoring one more register costs about as much as so many uses of the frame.
const WEIGHT_OF_SAVING: u32 = 3;

pub(super) struct Allocation {
    pub homes: SecondaryMap<Value, Source>,
    /// The registers that are some value's home.
    pub used: RegisterSet,
    saved_registers: u32,
    /// The offset of the word for breaking cycles.
    pub spare_word: u32,
    pub frame_bytes: u32,
}

impl Allocation {
    /// Where `register` is kept during a cold call or after an exit.
    pub fn save_offset(&self, register: Register) -> u32 {
        self.saved_registers + self.used.rank(register) * WORD
    }
}

pub(super) fn allocate(
    function: &Function,
    selection: &Selection,
    registers: &Registers,
) -> Allocation {
    let lifetimes = &selection.lifetimes;
    let mut homes = SecondaryMap::with_default(Source::Stack(0));
    homes.resize(function.dfg.num_values());

    let mut offset = 0;
    let mut slot_offsets: SecondaryMap<StackSlot, u32> = SecondaryMap::new();
    for (slot, data) in &function.sized_stack_slots {
        slot_offsets[slot] = offset;
        offset += data.size.next_multiple_of(WORD);
    }
    for &(value, constant) in &selection.constants {
        homes[value] = match constant {
            Constant::Bits(bits) => Source::Constant(bits),
            Constant::SlotAddress(slot, offset) => {
                Source::StackAddress(slot_offsets[slot].wrapping_add_signed(offset))
            }
            Constant::StackPointer => Source::StackAddress(0),
        };
    }

    let mut scan = Scan {
        registers,
        lifetimes,
        homes,
        owners: [None; Register::COUNT],
        busy: RegisterSet::default(),
        free: registers.caller_saved.or(registers.callee_saved),
        used: RegisterSet::default(),
        later_calls: &lifetimes.calls,
    };
    scan.run(function);
    let Scan {
        mut homes, used, ..
    } = scan;

    let saved_registers = assign_words(lifetimes, &mut homes, offset);
    let spare_word = saved_registers + used.count() * WORD;
    Allocation {
        homes,
        used,
        saved_registers,
        spare_word,
        frame_bytes: spare_word + WORD,
    }
}

struct Scan<'a> {
    registers: &'a Registers,
    lifetimes: &'a Lifetimes,
    /// Any `Source::Stack` stands for a word that has yet to be chosen.
    homes: SecondaryMap<Value, Source>,
    /// The value in each busy register, and the end of its life.
    owners: [Option<(Value, Time)>; Register::COUNT],
    busy: RegisterSet,
    free: RegisterSet,
    used: RegisterSet,
    later_calls: &'a [Time],
}

impl Scan<'_> {
    fn run(&mut self, function: &Function) {
        let entry = function
            .layout
            .entry_block()
            .expect("a function has an entry");
        let parameters = function.dfg.block_params(entry);
        for (position, &value) in self.lifetimes.values.iter().enumerate() {
            let lifetime = self.lifetimes.of[value];
            self.release_before(lifetime.start);

            // The function's parameters are defined first.
            let hint = if position < parameters.len() {
                let index = parameters.iter().position(|&parameter| parameter == value);
                index.map(|index| self.registers.int_arguments[index])
            } else {
                self.register_of(lifetime.hint.expand())
            };
            let is_float = function.dfg.value_type(value).is_float();
            let candidates = self.candidates(lifetime, is_float);
            let free = self.find_free(candidates, hint, lifetime);
            if let Some(register) = free.or_else(|| self.evict(candidates, lifetime)) {
                self.homes[value] = Source::Register(register);
                self.owners[register.index()] = Some((value, lifetime.end));
                self.busy.insert(register);
                self.free.remove(register);
                self.used.insert(register);
            }
        }
    }

    /// An instruction reads its operands before it writes its result, so they may share.
    fn release_before(&mut self, now: Time) {
        for register in self.busy.iter() {
            if self.owners[register.index()].is_some_and(|(_, end)| end <= now) {
                self.busy.remove(register);
                self.free.insert(register);
            }
        }
        while let [first, rest @ ..] = self.later_calls
            && *first <= now
        {
            self.later_calls = rest;
        }
    }

    fn register_of(&self, value: Option<Value>) -> Option<Register> {
        match self.homes[value?] {
            Source::Register(register) => Some(register),
            _ => None,
        }
    }

    fn candidates(&self, lifetime: Lifetime, is_float: bool) -> RegisterSet {
        let kind = if is_float {
            RegisterSet::FLOATS
        } else {
            RegisterSet::INTS
        };
        let crosses_call = self
            .later_calls
            .first()
            .is_some_and(|&call| call < lifetime.end);
        if crosses_call {
            return self.registers.callee_saved.and(kind);
        }
        self.registers
            .caller_saved
            .or(self.registers.callee_saved)
            .and(kind)
    }

    fn find_free(
        &self,
        candidates: RegisterSet,
        hint: Option<Register>,
        lifetime: Lifetime,
    ) -> Option<Register> {
        let free = self.free.and(candidates);
        if let Some(hint) = hint
            && free.contains(hint)
        {
            return Some(hint);
        }
        if let Some(register) = free.and(self.registers.caller_saved).first() {
            return Some(register);
        }
        if let Some(register) = free.and(self.used).first() {
            return Some(register);
        }
        if lifetime.weight >= WEIGHT_OF_SAVING {
            free.first()
        } else {
            None
        }
    }

    /// Takes the register of the value that gains least from it, unless that is the new value.
    fn evict(&mut self, candidates: RegisterSet, lifetime: Lifetime) -> Option<Register> {
        let mut sparsest = lifetime;
        let mut victim = None;
        for register in self.busy.and(candidates).iter() {
            let (owner, _) = self.owners[register.index()]?;
            let other = self.lifetimes.of[owner];
            if other.is_sparser_than(sparsest) {
                sparsest = other;
                victim = Some((register, owner));
            }
        }
        let (register, owner) = victim?;
        self.homes[owner] = Source::Stack(0);
        Some(register)
    }
}

/// Gives the values without a register their words, from `offset` on. Returns where those end.
fn assign_words(
    lifetimes: &Lifetimes,
    homes: &mut SecondaryMap<Value, Source>,
    mut offset: u32,
) -> u32 {
    // The words with the ends of their owners' lives, the earliest first.
    let mut words: BinaryHeap<Reverse<(Time, u32)>> = BinaryHeap::new();
    for &value in &lifetimes.values {
        if !matches!(homes[value], Source::Stack(_)) {
            continue;
        }
        let lifetime = lifetimes.of[value];
        let word = match words.peek() {
            Some(&Reverse((end, word))) if end <= lifetime.start => {
                words.pop();
                word
            }
            _ => {
                offset += WORD;
                offset - WORD
            }
        };
        words.push(Reverse((lifetime.end, word)));
        homes[value] = Source::Stack(word);
    }
    offset
}
