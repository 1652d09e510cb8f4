//! Every operator, declared once: its values, its result and its [effects](super::effects).
//!
//! `docs/extending.md` says how to add one.

use tiderace_frontend::tree::BinaryOp;
use tiderace_runtime::Value;
use tiderace_runtime::feedback::Query;
use tiderace_runtime::heap::ElementKind;
use tiderace_runtime::native::Helper;
use tiderace_runtime::object::{ElementType, ShapeId};

use super::ExitReason::{
    NotInt32, NotNumber, OutOfBounds, Overflow, TierUp, WrongElementKind, WrongShape, WrongType,
};
use super::Motion::{Fixed, Merge, MergeAndHoist};
use super::Rep::{Bool, Float64, Int32, Nothing, State, Tagged, Word};
use super::bigint::{BigIntBits, BigIntRecipe, Signedness};
use super::{
    Accepts, Bias, CallParameters, CheckedOp, Class, Comparison, Effects, ExitReason,
    ExpectedTarget, Field, FloatOp, FloatUnaryOp, IntOp, LayoutId, Parameter, Reads, Rep, ShapesId,
    StateId, SwitchId, Type, Writes,
};

/// Declares the enum `Op`. A row is `Name(parameters): [values] -> result, effects;`. Values that
/// end in `; any` go on with any number of any representation.
///
/// ```
/// use tiderace_graph::ir::{Class, Effects, Rep::Int32};
/// tiderace_graph::operators! { Negate: [Int32] -> Int32, Effects::PURE; }
/// assert_eq!(Op::Negate.class(), Class::Pure);
/// ```
///
/// A row without effects does not compile:
///
/// ```compile_fail
/// use tiderace_graph::ir::Rep::Int32;
/// tiderace_graph::operators! { Negate: [Int32] -> Int32; }
/// ```
#[macro_export]
macro_rules! operators {
    ($(
        $(#[$doc:meta])*
        $name:ident $(($($parameter:ident: $type:ty),*))?:
        [$($value:expr),* $(; $any:ident)?] -> $result:expr,
        $effects:expr;
    )*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Op { $($(#[$doc])* $name $(($($type),*))?),* }

        #[allow(unused_variables)]
        impl Op {
            pub fn name(self) -> &'static str {
                match self { $(Op::$name { .. } => stringify!($name)),* }
            }

            pub fn effects(self) -> $crate::ir::Effects {
                match self { $(Op::$name $(($($parameter),*))? => $effects),* }
            }

            /// The same as `effects().class`, in a form that compiles to a table.
            pub fn class(self) -> $crate::ir::Class {
                match self { $(Op::$name $(($($parameter),*))? => $effects.class),* }
            }

            /// The representations of the first values, and whether more may follow.
            pub fn value_reps(self) -> ($crate::ir::Reps, bool) {
                match self {
                    $(Op::$name $(($($parameter),*))? => {
                        let is_variadic = !stringify!($($any)?).is_empty();
                        ($crate::ir::Reps::from_slice(&[$($value),*]), is_variadic)
                    })*
                }
            }

            pub fn result(self) -> $crate::ir::Rep {
                match self { $(Op::$name $(($($parameter),*))? => $result),* }
            }
        }
    };
}

operators! {
    // Control

    /// Stands for what is never reached.
    Dead: [] -> Nothing, Effects::CONSTANT;
    Start: [] -> Nothing, Effects::HEAD;
    Merge: [] -> Nothing, Effects::HEAD;
    /// Its controls are the entry and the back edge.
    Loop: [] -> Nothing, Effects::HEAD;
    IfTrue: [] -> Nothing, Effects::HEAD;
    IfFalse: [] -> Nothing, Effects::HEAD;
    /// An arm of a `Switch`. Arm 0 is the default.
    IfCase(arm: u32): [] -> Nothing, Effects::HEAD;
    IfSuccess: [] -> Nothing, Effects::HEAD;
    /// Its value is the exception.
    IfException: [] -> Tagged, Effects::HEAD;
    Branch(bias: Bias): [Bool] -> Nothing, Effects::END;
    Switch(table: SwitchId): [Int32] -> Nothing, Effects::END;
    Return: [Tagged] -> Nothing, Effects::END;
    Throw: [Tagged] -> Nothing, Effects::END;
    /// Leaves for the interpreter.
    Exit(reason: ExitReason): [] -> Nothing,
        Effects::exit(reason);
    Phi(rep: Rep): [; any] -> rep, Effects::BLOCK_PARAMETER;
    /// Each `Merge` and `Loop` has one.
    EffectPhi: [] -> Nothing, Effects::BLOCK_PARAMETER;
    Parameter(which: Parameter): [] -> which.rep(), Effects::BLOCK_PARAMETER;

    // Constants

    Constant(value: Value, ty: Type): [] -> Tagged, Effects::CONSTANT;
    Int32Constant(value: i32): [] -> Int32, Effects::CONSTANT;
    Float64Constant(bits: u64): [] -> Float64, Effects::CONSTANT;
    BoolConstant(value: bool): [] -> Bool, Effects::CONSTANT;
    ShapeConstant(shape: ShapeId): [] -> Int32, Effects::CONSTANT;
    Address(address: usize): [] -> Word, Effects::CONSTANT;

    // States

    /// The live registers of a frame, in any representation, and then the state of its caller if it
    /// was inlined.
    FrameState(state: StateId): [; any] -> State, Effects::PURE;
    /// A cell that exists only if the interpreter takes over. The number is its identity.
    VirtualCell(layout: LayoutId, identity: u32): [; any] -> State, Effects::PURE;

    // Conversions and arithmetic

    Tag(rep: Rep): [rep] -> Tagged, Effects::PURE;
    UntagInt32: [Tagged] -> Int32, Effects::PURE;
    Int32ToFloat64: [Int32] -> Float64, Effects::PURE;
    Uint32ToFloat64: [Int32] -> Float64, Effects::PURE;
    /// ToInt32.
    Truncate: [Float64] -> Int32, Effects::PURE;
    /// The low 32 bits of an integer. It is the only use of an int32 that does not read the whole
    /// number, and it is right as long as that number has at most `exact_bits` bits of magnitude.
    /// See `passes::wrap`.
    LowBits(exact_bits: u8): [Int32] -> Int32, Effects::PURE;
    /// The form in which double elements and double fields hold a number.
    EncodeDouble: [Float64] -> Tagged, Effects::PURE;
    /// The value that an element of any kind, or a double field, stands for.
    DecodeElement: [Tagged] -> Tagged, Effects::PURE;
    /// The second value if the first is true, and otherwise the third.
    Select(rep: Rep): [Bool, rep, rep] -> rep, Effects::PURE;
    /// Its result wraps around. It reads its operands whole, like every operator but `LowBits`.
    Int32(op: IntOp): [Int32, Int32] -> Int32, Effects::PURE;
    /// The remainder of a uint32 by a constant, which is a positive int32.
    Uint32Remainder(divisor: u32): [Int32] -> Int32, Effects::PURE;
    CountLeadingZeros: [Int32] -> Int32, Effects::PURE;
    Float64(op: FloatOp): [Float64, Float64] -> Float64, Effects::PURE;
    Float64Unary(op: FloatUnaryOp): [Float64] -> Float64, Effects::PURE;
    /// Takes the address of a function of `Math`.
    Float64Function: [Word, Float64] -> Float64, Effects::PURE;

    // Tests

    Not: [Bool] -> Bool, Effects::PURE;
    CompareInt32(comparison: Comparison): [Int32, Int32] -> Bool, Effects::PURE;
    CompareFloat64(comparison: Comparison): [Float64, Float64] -> Bool, Effects::PURE;
    /// Whether an index is neither negative nor at or past a length.
    InBounds(length: Rep): [Int32, length] -> Bool, Effects::PURE;
    Is(ty: Type): [Tagged] -> Bool, Effects::PURE;
    /// Takes the id of a shape.
    IsShape(shapes: ShapesId): [Int32] -> Bool, Effects::PURE;
    IsTypedArray(element: ElementType): [Tagged] -> Bool, Effects::PURE;
    /// Takes a value and a function literal.
    IsClosureOf: [Tagged, Tagged] -> Bool, Effects::PURE;
    /// ToBoolean.
    Truthy: [Tagged] -> Bool, Effects::PURE;
    SameBits: [Tagged, Tagged] -> Bool, Effects::PURE;
    /// `==` among objects, `null` and `undefined`.
    LooselySame: [Tagged, Tagged] -> Bool, Effects::PURE;
    StrictEqual: [Tagged, Tagged] -> Bool, Effects::PURE;
    /// `===` with an interned string, which is the second value. `unit` is its first code unit.
    EqualsAtom(length: u32, unit: u16): [Tagged, Tagged] -> Bool, Effects::PURE;
    /// The string of one code unit.
    StringOfUnit: [Int32] -> Tagged, Effects::PURE;

    // Guards

    Check(reason: ExitReason): [Bool] -> Nothing,
        Effects::guard(reason, MergeAndHoist);
    CheckedToInt32: [Tagged] -> Int32,
        Effects::guard(NotInt32, MergeAndHoist);
    /// The same for what a double field holds, which may be a whole number in the encoding of a double.
    CheckedRawToInt32: [Tagged] -> Int32, Effects::guard(NotInt32, MergeAndHoist);
    CheckedToFloat64(accepts: Accepts): [Tagged] -> Float64,
        Effects::guard(NotNumber, MergeAndHoist);
    /// ToInt32 of a number.
    CheckedTruncate(accepts: Accepts): [Tagged] -> Int32,
        Effects::guard(NotNumber, MergeAndHoist);
    CheckedFloat64ToInt32: [Float64] -> Int32,
        Effects::guard(NotInt32, MergeAndHoist);
    /// Takes an element, which must be in the encoding of a double. `seen` is the widest kind of
    /// storage that it has come from.
    CheckedDecodeDouble(seen: ElementKind): [Tagged] -> Float64,
        Effects::guard(WrongElementKind, MergeAndHoist);
    /// Fails past 2^31, and at 0, which also stands for a view of a resizable buffer.
    CheckedTypedLength: [Word] -> Int32,
        Effects::guard(Overflow, MergeAndHoist);
    /// Fails unless an int32 holds the exact result.
    CheckedInt32(op: CheckedOp): [Int32, Int32] -> Int32,
        Effects::guard(Overflow, MergeAndHoist);
    /// Takes a value and a prototype, and fails at a proxy.
    HasInChain: [Tagged, Tagged] -> Bool,
        Effects::memory_guard(WrongType, Reads::Anything, Writes::Nothing);
    /// Takes a value and a key, and fails unless the runtime's `look_up` can answer.
    LookUp(query: Query): [Tagged, Tagged] -> Tagged,
        Effects::memory_guard(WrongShape, Reads::Anything, Writes::Nothing);
    /// Gives the elements of an array, grown to have a place for an index. It fails if they would
    /// be sparse.
    ReserveElement: [Tagged, Int32] -> Tagged,
        Effects::memory_guard(OutOfBounds, Reads::Anything, Writes::LargerStorage(Field::Elements));

    // BigInts

    WordConstant(bits: u64): [] -> Word, Effects::CONSTANT;
    /// Arithmetic modulo 2^64.
    Word(op: IntOp): [Word, Word] -> Word, Effects::PURE;
    Int32ToWord: [Int32] -> Word, Effects::PURE;
    BigIntOfWord(signedness: Signedness): [Word] -> Tagged, Effects::PURE;
    /// Its second value, a constant, which is the BigInt of its first.
    ConstantBigInt(signedness: Signedness): [Word, Tagged] -> Tagged, Effects::PURE;
    /// A BigInt that exists only if the interpreter takes over.
    DeferredBigInt(recipe: BigIntRecipe): [; any] -> State, Effects::PURE;
    /// Fails unless both are BigInts, and wherever the operator would throw.
    CheckedBigInt(op: BinaryOp): [Tagged, Tagged] -> Tagged,
        Effects::guard(WrongType, MergeAndHoist);
    CheckedBigIntBits(bits: BigIntBits): [Tagged] -> Word,
        Effects::guard(WrongType, MergeAndHoist);

    // Memory

    Load(field: Field): [Tagged] -> field.rep(),
        Effects::read(Reads::Field(field), MergeAndHoist);
    /// An element as it is stored: perhaps the hole, or an encoded double.
    LoadElement: [Tagged, Int32] -> Tagged,
        Effects::read(Reads::Element, MergeAndHoist);
    /// Takes an element that guards have shown to be a double. It stays beside its load.
    DecodeDouble: [Tagged] -> Float64, Effects::read(Reads::Nothing, Fixed);
    /// Whether the place before an index holds an element, or the index is 0.
    FollowsElement: [Tagged, Int32] -> Bool, Effects::read(Reads::Anything, Fixed);
    /// Takes the address of the first element, and an index.
    LoadTyped(element: ElementType): [Word, Int32] -> Rep::of_element(element),
        Effects::read(Reads::Buffer, Fixed);
    /// Takes an address, an offset in bytes, and whether the order is little-endian.
    LoadBytes(element: ElementType): [Word, Int32, Bool] -> Rep::of_element(element),
        Effects::read(Reads::Buffer, Fixed);
    CodeUnitAt: [Tagged, Int32] -> Int32,
        Effects::read(Reads::CodeUnits, Merge);
    Store(field: Field): [Tagged, field.rep()] -> Nothing,
        Effects::write(Reads::Nothing, Writes::Field(field));
    /// The value is already as the kind of the elements wants it.
    StoreElement: [Tagged, Int32, Tagged] -> Nothing,
        Effects::write(Reads::Nothing, Writes::Element);
    /// Widens the kind of the elements if need be.
    StoreAnyElement: [Tagged, Int32, Tagged] -> Nothing,
        Effects::write(Reads::Anything, Writes::ElementsAndKind);
    StoreTyped(element: ElementType): [Word, Int32, Rep::of_element(element)] -> Nothing,
        Effects::write(Reads::Nothing, Writes::Buffer);
    StoreBytes(element: ElementType): [Word, Int32, Bool, Rep::of_element(element)] -> Nothing,
        Effects::write(Reads::Nothing, Writes::Buffer);
    /// Takes a value for each field of its layout.
    Allocate(layout: LayoutId): [; any] -> Tagged,
        Effects::unobservable(Reads::Nothing, Writes::Nothing);
    /// Gives the overflow slots of an object, grown to have this one.
    ReserveSlot(index: u32): [Tagged] -> Tagged,
        Effects::unobservable(Reads::Anything, Writes::LargerStorage(Field::Slots));
    /// Comes just before a loop, with the state that guards get when they are moved out of it.
    LoopEntry(may_speculate: bool): [] -> Nothing,
        Effects::unobservable(Reads::Nothing, Writes::Nothing);
    /// Unwinds if the program has been asked to stop.
    Poll: [] -> Nothing,
        Effects::unobservable(Reads::Nothing, Writes::Nothing);

    // Counting

    /// Adds 1 to the 32 bits at an address.
    Count: [Word] -> Nothing,
        Effects::unobservable(Reads::Nothing, Writes::Nothing);
    /// Takes a function and its shared vector, and gives the vector that this invocation counts
    /// into.
    TakeProfile: [Tagged, Tagged] -> Tagged,
        Effects::unobservable(Reads::Anything, Writes::Nothing);
    CountInvocation: [Tagged] -> Nothing,
        Effects::unobservable(Reads::Nothing, Writes::Nothing);
    /// Takes a function, one of its vectors, and the callee at one of that vector's slots.
    CountCall(slot: u32, expected: ExpectedTarget): [Tagged, Tagged, Tagged] -> Nothing,
        Effects::unobservable(Reads::Anything, Writes::Nothing);
    /// Counts a turn of a loop toward the heat of its closure, and leaves if there is better code.
    /// The JIT may compile meanwhile, and look into any object.
    Tick(header: u32): [Tagged] -> Nothing,
        Effects::memory_guard(TierUp, Reads::Anything, Writes::Anything);
    /// Counts a run of the code (0) or a call at one of its cold sites (from 1), in the code's own
    /// counters.
    CountInCode(index: u32): [] -> Nothing,
        Effects::unobservable(Reads::Nothing, Writes::Nothing);
    /// Takes the closure of the code, and tells the JIT if the count at this index is high. It then
    /// leaves if the code has been replaced.
    ReportIfBusy(index: u32): [Tagged] -> Nothing,
        Effects::memory_guard(TierUp, Reads::Anything, Writes::Anything);

    // Calls

    /// Takes the target, the receiver and the arguments.
    JSCall(call: CallParameters): [Tagged, Tagged; any] -> Tagged,
        Effects::call(Writes::Anything);
    /// Takes the target, `new.target` and the arguments.
    JSConstruct(call: CallParameters): [Tagged, Tagged; any] -> Tagged,
        Effects::call(Writes::Anything);
    /// Takes the address of a `DirectFunction`, the callee, the receiver and two arguments, of
    /// which none is an object.
    CallDirect(result: Type): [Word, Tagged, Tagged, Tagged, Tagged] -> Tagged,
        Effects::call(Writes::Nothing);
    /// The interpreter's own definition of an operation.
    Generic(helper: Helper): [; any] -> Tagged,
        Effects::of_helper(helper);
}

const _: () = assert!(size_of::<Op>() == 16);

impl Op {
    /// Whether any memory may have changed after it, and the code may have been invalidated.
    pub fn runs_javascript(self) -> bool {
        self.effects().writes == Writes::Anything
    }

    pub fn is_on_control_chain(self) -> bool {
        matches!(self.class(), Class::Head | Class::End | Class::Call)
    }

    pub fn call_parameters(self) -> Option<CallParameters> {
        match self {
            Op::JSCall(call) | Op::JSConstruct(call) => Some(call),
            _ => None,
        }
    }

    /// Why a guard or an exit leaves.
    pub fn exit_reason(self) -> Option<ExitReason> {
        self.effects().exit
    }
}
