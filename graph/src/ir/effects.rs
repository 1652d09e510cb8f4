//! What an operator does besides giving a value, and so what the passes may do to it.
//!
//! Each row of the operator table calls one constructor of [`Effects`]. None of them has a default,
//! and whoever reads [`Reads`], [`Writes`] or [`Motion`] matches without a wildcard. So a new
//! operator, or a new kind of memory, does not compile until each pass knows what to do with it.

use tiderace_runtime::native::{Helper, HelperEffects};

use super::{ExitReason, Field};

#[derive(Clone, Copy, Debug)]
pub struct Effects {
    pub class: Class,
    pub reads: Reads,
    pub writes: Writes,
    pub motion: Motion,
    /// Why it may leave for the interpreter.
    pub exit: Option<ExitReason>,
}

/// What ties a node to its place in the graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// Made wherever it is needed.
    Constant,
    /// Depends on its values alone, and is harmless wherever it runs.
    Pure,
    /// A phi or a parameter. It belongs to the head of a block, and has its value from there on.
    BlockParameter,
    /// Begins a block.
    Head,
    /// Ends a block.
    End,
    /// Leaves for the interpreter unless its values are as expected.
    Guard,
    /// Reads memory that the guards before it have made safe to read.
    Read,
    /// Has a place on the effect chain, but changes nothing that the program can see.
    Unobservable,
    Write,
    /// May throw, and so is on the control chain too.
    Call,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reads {
    Nothing,
    /// This field of its first value.
    Field(Field),
    /// The element of its first value that its second value indexes.
    Element,
    /// The code units of a string, which never change.
    CodeUnits,
    /// The bytes of an `ArrayBuffer`.
    Buffer,
    Anything,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Writes {
    Nothing,
    /// This field of its first value gets its last value.
    Field(Field),
    /// The element of its first value that its second value indexes gets its last value.
    Element,
    /// Any element of its first value, and their kind.
    ElementsAndKind,
    /// This field of its first value gets its result: storage that has the same contents as
    /// before, and perhaps more room.
    LargerStorage(Field),
    /// The bytes of an `ArrayBuffer`.
    Buffer,
    /// State that only helpers read, such as the position of an iterator.
    RuntimeState,
    /// It may run JavaScript, which can also invalidate the running code.
    Anything,
}

/// How a pass may move a guard or a load, provided that nothing between writes what it reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Motion {
    /// It runs where it stands, each time.
    Fixed,
    /// An equal node that dominates it may take its place.
    Merge,
    /// It may also be moved in front of a loop.
    MergeAndHoist,
}

impl Effects {
    pub const CONSTANT: Effects = Effects::of_class(Class::Constant);
    pub const PURE: Effects = Effects::of_class(Class::Pure);
    pub const BLOCK_PARAMETER: Effects = Effects::of_class(Class::BlockParameter);
    pub const HEAD: Effects = Effects::of_class(Class::Head);
    pub const END: Effects = Effects::of_class(Class::End);

    const fn of_class(class: Class) -> Effects {
        Effects {
            class,
            reads: Reads::Nothing,
            writes: Writes::Nothing,
            motion: Motion::Fixed,
            exit: None,
        }
    }

    /// Ends its block by leaving for the interpreter.
    pub const fn exit(reason: ExitReason) -> Effects {
        Effects {
            exit: Some(reason),
            ..Effects::END
        }
    }

    /// A guard that looks at its values alone.
    pub const fn guard(reason: ExitReason, motion: Motion) -> Effects {
        Effects {
            exit: Some(reason),
            motion,
            ..Effects::of_class(Class::Guard)
        }
    }

    /// A guard whose outcome depends on memory. It is never moved.
    pub const fn memory_guard(reason: ExitReason, reads: Reads, writes: Writes) -> Effects {
        Effects {
            reads,
            writes,
            ..Effects::guard(reason, Motion::Fixed)
        }
    }

    pub const fn read(reads: Reads, motion: Motion) -> Effects {
        Effects {
            reads,
            motion,
            ..Effects::of_class(Class::Read)
        }
    }

    pub const fn write(reads: Reads, writes: Writes) -> Effects {
        Effects {
            reads,
            writes,
            ..Effects::of_class(Class::Write)
        }
    }

    pub const fn unobservable(reads: Reads, writes: Writes) -> Effects {
        Effects {
            reads,
            writes,
            ..Effects::of_class(Class::Unobservable)
        }
    }

    pub const fn call(writes: Writes) -> Effects {
        Effects {
            reads: Reads::Anything,
            writes,
            ..Effects::of_class(Class::Call)
        }
    }

    #[inline]
    pub fn of_helper(helper: Helper) -> Effects {
        match helper.effects() {
            HelperEffects::Allocates => Effects::unobservable(Reads::Anything, Writes::Nothing),
            HelperEffects::Advances => Effects::write(Reads::Anything, Writes::RuntimeState),
            HelperEffects::Throws => Effects::call(Writes::Nothing),
            HelperEffects::Anything => Effects::call(Writes::Anything),
        }
    }

    /// Whether the interpreter may do this work a second time. If so, a later guard can use a frame
    /// state from before it.
    pub fn may_be_repeated(self) -> bool {
        match self.writes {
            Writes::Nothing | Writes::LargerStorage(_) => true,
            Writes::Field(_)
            | Writes::Element
            | Writes::ElementsAndKind
            | Writes::Buffer
            | Writes::RuntimeState
            | Writes::Anything => false,
        }
    }

    /// Whether equal values give an equal outcome, whatever has been written between.
    pub fn is_independent_of_stores(self) -> bool {
        match self.reads {
            Reads::Nothing | Reads::CodeUnits => true,
            Reads::Field(field) => field.is_immutable(),
            Reads::Element | Reads::Buffer | Reads::Anything => false,
        }
    }
}

impl Motion {
    pub fn may_merge(self) -> bool {
        match self {
            Motion::Fixed => false,
            Motion::Merge | Motion::MergeAndHoist => true,
        }
    }

    pub fn may_hoist(self) -> bool {
        match self {
            Motion::Fixed | Motion::Merge => false,
            Motion::MergeAndHoist => true,
        }
    }
}
