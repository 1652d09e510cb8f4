//! Every operator, declared once: its class, the representations of its values, and that of its
//! result.

use smallvec::{SmallVec, smallvec};
use tiderace_runtime::Value;
use tiderace_runtime::native::{Helper, HelperEffects};
use tiderace_runtime::object::{ElementType, ShapeId};

use super::Rep::{Bool, Float64, Int32, Nothing, State, Tagged, Word};
use super::{ExitReason, Field, LayoutId, Rep, ShapesId, SiteId, StateId, SwitchId, Type};
use crate::CallFrequency;

/// What ties a node down, and what it does besides giving a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// Made wherever it is needed.
    Constant,
    /// Depends on its values alone, and is harmless wherever it runs.
    Pure,
    /// Belongs to a control node, and has its value when that is reached.
    BlockParameter,
    /// Begins a block.
    Head,
    /// Ends a block.
    End,
    /// Leaves for the interpreter unless its values are as expected.
    Guard,
    /// Reads memory that the guards before it have made safe to read.
    Read,
    /// Changes nothing that the program can see.
    Unobservable,
    Write,
    /// May throw, and so is on the control chain too.
    Call,
}

impl Class {
    fn of_helper(helper: Helper) -> Class {
        match helper.effects() {
            HelperEffects::Allocates => Class::Unobservable,
            HelperEffects::Advances => Class::Write,
            HelperEffects::Throws | HelperEffects::Anything => Class::Call,
        }
    }
}

/// A row is `Name(parameters): class, [values], result`. Values that end in `; any` go on with any
/// number of any kind.
macro_rules! operators {
    ($(
        $(#[$doc:meta])*
        $name:ident $(($($parameter:ident: $type:ty),*))?: $class:expr, [$($value:expr),* $(; $any:ident)?], $result:expr;
    )*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Op { $($(#[$doc])* $name $(($($type),*))?),* }

        #[allow(unused_variables)]
        impl Op {
            pub fn name(self) -> &'static str {
                match self { $(Op::$name { .. } => stringify!($name)),* }
            }

            pub fn class(self) -> Class {
                use Class::*;
                match self { $(Op::$name $(($($parameter),*))? => $class),* }
            }

            /// The representations of the first values, and whether more may follow.
            pub fn value_reps(self) -> (SmallVec<[Rep; 4]>, bool) {
                match self {
                    $(Op::$name $(($($parameter),*))? => (smallvec![$($value),*], !stringify!($($any)?).is_empty())),*
                }
            }

            pub fn result(self) -> Rep {
                match self { $(Op::$name $(($($parameter),*))? => $result),* }
            }
        }
    };
}

operators! {
    Dead: Constant, [], Nothing;
    Start: Head, [], Nothing;
    Merge: Head, [], Nothing;
    /// Its controls are the entry and the back edge.
    Loop: Head, [], Nothing;
    IfTrue: Head, [], Nothing;
    IfFalse: Head, [], Nothing;
    /// An arm of a `Switch`. Arm 0 is the default.
    IfCase(arm: u32): Head, [], Nothing;
    IfSuccess: Head, [], Nothing;
    /// Its value is the exception.
    IfException: Head, [], Tagged;
    Branch(bias: Bias): End, [Bool], Nothing;
    Switch(table: SwitchId): End, [Int32], Nothing;
    Return: End, [Tagged], Nothing;
    Throw: End, [Tagged], Nothing;
    /// Leaves for the interpreter.
    Exit(reason: ExitReason): End, [], Nothing;
    Phi(rep: Rep): BlockParameter, [; any], rep;
    /// Each `Merge` and `Loop` has one.
    EffectPhi: BlockParameter, [], Nothing;
    Parameter(which: Parameter): BlockParameter, [], which.rep();

    Constant(value: Value, ty: Type): Constant, [], Tagged;
    Int32Constant(value: i32): Constant, [], Int32;
    Float64Constant(bits: u64): Constant, [], Float64;
    BoolConstant(value: bool): Constant, [], Bool;
    ShapeConstant(shape: ShapeId): Constant, [], Int32;
    Address(address: usize): Constant, [], Word;

    /// The live registers of a frame, in any representation, and then the state of its caller if it
    /// was inlined.
    FrameState(state: StateId): Pure, [; any], State;
    /// A cell that exists only if the interpreter takes over. The number is its identity.
    VirtualCell(layout: LayoutId, identity: u32): Pure, [; any], State;

    Tag(rep: Rep): Pure, [rep], Tagged;
    UntagInt32: Pure, [Tagged], Int32;
    Int32ToFloat64: Pure, [Int32], Float64;
    Uint32ToFloat64: Pure, [Int32], Float64;
    /// ToInt32.
    Truncate: Pure, [Float64], Int32;
    /// The low 32 bits of an integer. It is the only use of an int32 that does not read the whole
    /// number, and it is right as long as that number has at most `exact_bits` bits of magnitude.
    /// See `passes::wrap`.
    LowBits(exact_bits: u8): Pure, [Int32], Int32;
    /// The form in which double elements hold a number.
    EncodeDouble: Pure, [Float64], Tagged;
    /// The value that an element of any kind stands for.
    DecodeElement: Pure, [Tagged], Tagged;
    Select(rep: Rep): Pure, [Bool, rep, rep], rep;
    /// Its result wraps around. It reads its operands whole, like every operator but `LowBits`.
    Int32(op: IntOp): Pure, [Int32, Int32], Int32;
    CountLeadingZeros: Pure, [Int32], Int32;
    Float64(op: FloatOp): Pure, [Float64, Float64], Float64;
    Float64Unary(op: FloatUnaryOp): Pure, [Float64], Float64;
    /// Takes the address of a function of `Math`.
    Float64Function: Pure, [Word, Float64], Float64;

    Not: Pure, [Bool], Bool;
    CompareInt32(comparison: Comparison): Pure, [Int32, Int32], Bool;
    CompareFloat64(comparison: Comparison): Pure, [Float64, Float64], Bool;
    /// Whether an index is neither negative nor at or past a length.
    InBounds(length: Rep): Pure, [Int32, length], Bool;
    Is(ty: Type): Pure, [Tagged], Bool;
    IsShape(shapes: ShapesId): Pure, [Int32], Bool;
    IsTypedArray(element: ElementType): Pure, [Tagged], Bool;
    /// Takes a value and a function literal.
    IsClosureOf: Pure, [Tagged, Tagged], Bool;
    Truthy: Pure, [Tagged], Bool;
    SameBits: Pure, [Tagged, Tagged], Bool;
    /// `==` among objects, `null` and `undefined`.
    LooselySame: Pure, [Tagged, Tagged], Bool;
    StrictEqual: Pure, [Tagged, Tagged], Bool;
    StringOfUnit: Pure, [Int32], Tagged;

    Check(reason: ExitReason): Guard, [Bool], Nothing;
    CheckedToInt32: Guard, [Tagged], Int32;
    CheckedToFloat64(accepts: Accepts): Guard, [Tagged], Float64;
    CheckedTruncate(accepts: Accepts): Guard, [Tagged], Int32;
    CheckedFloat64ToInt32: Guard, [Float64], Int32;
    /// Takes an element, which must be in the encoding of a double.
    CheckedDecodeDouble: Guard, [Tagged], Float64;
    /// Fails past 2^31, and at 0, which also stands for a view of a resizable buffer.
    CheckedTypedLength: Guard, [Word], Int32;
    /// Fails unless an int32 holds the exact result.
    CheckedInt32(op: CheckedOp): Guard, [Int32, Int32], Int32;
    /// Takes a value and a prototype, and fails at a proxy.
    HasInChain: Guard, [Tagged, Tagged], Bool;
    /// Gives the elements of an array, grown to have a place for an index. It fails if they would
    /// be sparse.
    ReserveElement: Guard, [Tagged, Int32], Tagged;

    Load(field: Field): Read, [Tagged], field.rep();
    /// An element as it is stored: perhaps the hole, or an encoded double.
    LoadElement: Read, [Tagged, Int32], Tagged;
    LoadTyped(element: ElementType): Read, [Word, Int32], Rep::of_element(element);
    /// Takes an address, an offset in bytes, and whether the order is little-endian.
    LoadBytes(element: ElementType): Read, [Word, Int32, Bool], Rep::of_element(element);
    CodeUnitAt: Read, [Tagged, Int32], Int32;
    Store(field: Field): Write, [Tagged, field.rep()], Nothing;
    /// The value is already as the kind of the elements wants it.
    StoreElement: Write, [Tagged, Int32, Tagged], Nothing;
    /// Widens the kind of the elements if need be.
    StoreAnyElement: Write, [Tagged, Int32, Tagged], Nothing;
    StoreTyped(element: ElementType): Write, [Word, Int32, Rep::of_element(element)], Nothing;
    StoreBytes(element: ElementType): Write, [Word, Int32, Bool, Rep::of_element(element)], Nothing;
    /// Takes a value for each field of its layout.
    Allocate(layout: LayoutId): Unobservable, [; any], Tagged;
    /// Gives the overflow slots of an object, grown to have this one.
    ReserveSlot(index: u32): Unobservable, [Tagged], Tagged;
    /// Comes just before a loop, with the state that guards get when they are moved out of it.
    LoopEntry(may_speculate: bool): Unobservable, [], Nothing;
    /// Unwinds if the program has been asked to stop.
    Poll: Unobservable, [], Nothing;

    /// Takes the target, the receiver and the arguments.
    JSCall(call: CallParameters): Call, [Tagged, Tagged; any], Tagged;
    /// Takes the target, `new.target` and the arguments.
    JSConstruct(call: CallParameters): Call, [Tagged, Tagged; any], Tagged;
    /// The interpreter's own definition of an operation.
    Generic(helper: Helper): Class::of_helper(helper), [; any], Tagged;
}

const _: () = assert!(size_of::<Op>() == 16);

/// The operands of `JSCall` and `JSConstruct`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CallParameters {
    /// The arguments, the target, and the receiver or `new.target`.
    pub arity: u16,
    pub form: CallForm,
    pub frequency: CallFrequency,
    /// Names the operation and its feedback slot.
    pub site: SiteId,
}

const _: () = assert!(size_of::<CallParameters>() == 12);

/// What is known of a call's receiver and arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CallForm {
    Plain,
    /// The one argument is an array of the real ones.
    Spread,
    /// The target of a `JSConstruct` is a closure, and its receiver follows the arguments.
    WithReceiver,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Parameter {
    Callee,
    This,
    NewTarget,
    /// `undefined` if it was not passed. In code that is entered at a loop, a register of the
    /// frame.
    Argument(u16),
    /// Stands for all the arguments that were passed, in the list of a `Generic`.
    AllArguments,
}

impl Parameter {
    fn rep(self) -> Rep {
        if self == Parameter::AllArguments {
            Word
        } else {
            Tagged
        }
    }
}

/// The way that a branch is expected to go. The other arm is laid out as cold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Bias {
    Even,
    Toward(bool),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum IntOp {
    Add,
    Subtract,
    Multiply,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    ShiftRightUnsigned,
    Min,
    Max,
    MaxUnsigned,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CheckedOp {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FloatOp {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Power,
    Min,
    Max,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FloatUnaryOp {
    Negate,
    Abs,
    Sqrt,
    Floor,
    Ceil,
    Trunc,
    RoundToEven,
    RoundToFloat32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Comparison {
    Equal,
    Less,
    LessEqual,
}

impl Comparison {
    pub fn holds<T: PartialOrd>(self, left: T, right: T) -> bool {
        match self {
            Comparison::Equal => left == right,
            Comparison::Less => left < right,
            Comparison::LessEqual => left <= right,
        }
    }
}

/// What a conversion to a number takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Accepts {
    Numbers,
    /// Booleans, `null` and `undefined` too.
    Oddballs,
}

impl Op {
    /// Whether any memory may have changed after it, and the code may have been invalidated.
    pub fn runs_javascript(self) -> bool {
        self.class() == Class::Call
            && !matches!(self, Op::Generic(helper) if helper.effects() == HelperEffects::Throws)
    }

    pub fn is_on_control_chain(self) -> bool {
        matches!(self.class(), Class::Head | Class::End | Class::Call)
    }

    pub fn call_parameters(self) -> Option<CallParameters> {
        if let Op::JSCall(call) | Op::JSConstruct(call) = self {
            Some(call)
        } else {
            None
        }
    }

    /// Why a guard or an exit leaves.
    pub fn exit_reason(self) -> Option<ExitReason> {
        Some(match self {
            Op::Check(reason) | Op::Exit(reason) => reason,
            Op::CheckedToInt32 | Op::CheckedFloat64ToInt32 => ExitReason::NotInt32,
            Op::CheckedToFloat64(_) | Op::CheckedTruncate(_) => ExitReason::NotNumber,
            Op::CheckedDecodeDouble => ExitReason::WrongElementKind,
            Op::CheckedInt32(_) | Op::CheckedTypedLength => ExitReason::Overflow,
            Op::HasInChain => ExitReason::WrongType,
            Op::ReserveElement => ExitReason::OutOfBounds,
            _ => return None,
        })
    }
}
