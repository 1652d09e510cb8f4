//! Every operation and instruction, declared once.
//!
//! The table yields [`Op`] for the tree, [`Instruction`] for the bytecode (the same rows and the
//! jumps), the encoding from one to the other, the registers that each touches, and the printer.
//! Assignments are strict if their function is.

use std::fmt;

use super::operand::*;
use super::{NodeId, RuntimeFunction};

macro_rules! operations {
    (
        binary { $($binary:ident)* }
        compare { $($compare:ident)* }
        unary { $($unary:ident)* }
        others { $($others:tt)* }
        control { $($control:tt)* }
    ) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[repr(u8)]
        pub enum BinaryOp { $($binary),* }

        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[repr(u8)]
        pub enum CompareOp { $($compare),* }

        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[repr(u8)]
        pub enum UnaryOp { $($unary),* }

        rows! { Op
            Binary { op: BinaryOp, dst: Dst, lhs: Reg, rhs: Reg, slot: HintSlot }
            Compare { op: CompareOp, dst: Dst, lhs: Reg, rhs: Reg, slot: HintSlot }
            Unary { op: UnaryOp, dst: Dst, src: Reg, slot: HintSlot }
            $($others)*
        }

        // Each operator gets an opcode of its own, so that the interpreter dispatches once.
        rows! { Instruction
            $($binary { dst: Dst, lhs: Reg, rhs: Reg, slot: HintSlot })*
            $($compare { dst: Dst, lhs: Reg, rhs: Reg, slot: HintSlot })*
            $($unary { dst: Dst, src: Reg, slot: HintSlot })*
            $($others)*
            $($control)*
        }

        encoder! { [$($binary)*] [$($compare)*] [$($unary)*] $($others)* }
    };
}

macro_rules! rows {
    ($type:ident $($(#[$doc:meta])* $name:ident { $($field:ident: $operand:ty),* })*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $type {
            $($(#[$doc])* $name { $($field: $operand),* }),*
        }

        impl $type {
            /// Visits each register that is read or written, in the order of the operands.
            pub fn registers(self, mut visit: impl FnMut(Access, Reg)) {
                match self {
                    $($type::$name { $($field),* } => { $($field.registers(&mut visit);)* })*
                }
            }
        }

        impl fmt::Display for $type {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                let mut separators = std::iter::once(" ").chain(std::iter::repeat(", "));
                match *self {
                    $($type::$name { $($field),* } => {
                        f.write_str(stringify!($name))?;
                        $(f.write_str(separators.next().unwrap_or_default())?; $field.print(f)?;)*
                    })*
                }
                Ok(())
            }
        }
    };
}

macro_rules! encoder {
    (
        [$($binary:ident)*] [$($compare:ident)*] [$($unary:ident)*]
        $($(#[$doc:meta])* $name:ident { $($field:ident: $operand:ty),* })*
    ) => {
        impl From<Op> for Instruction {
            fn from(op: Op) -> Instruction {
                match op {
                    $(Op::Binary { op: BinaryOp::$binary, dst, lhs, rhs, slot } => {
                        Self::$binary { dst, lhs, rhs, slot }
                    })*
                    $(Op::Compare { op: CompareOp::$compare, dst, lhs, rhs, slot } => {
                        Self::$compare { dst, lhs, rhs, slot }
                    })*
                    $(Op::Unary { op: UnaryOp::$unary, dst, src, slot } => {
                        Self::$unary { dst, src, slot }
                    })*
                    $(Op::$name { $($field),* } => Self::$name { $($field),* },)*
                }
            }
        }
    };
}

plain_operands!(BinaryOp, CompareOp, UnaryOp);

operations! {
    binary {
        Add Subtract Multiply Divide Remainder Power
        BitAnd BitOr BitXor ShiftLeft ShiftRight ShiftRightUnsigned
    }
    compare { Less LessEqual Greater GreaterEqual Equal StrictEqual }
    unary { Negate BitNot Increment Decrement ToNumber ToNumeric ToString ToPropertyKey }
    others {
        Move { dst: Dst, src: Reg }
        LoadImmediate { dst: Dst, value: Immediate }
        LoadInt { dst: Dst, value: i32 }
        LoadConstant { dst: Dst, constant: ConstantId }
        Test { dst: Dst, src: Reg, test: ValueTest }
        TypeOf { dst: Dst, src: Reg }

        /// Every slot starts as the hole.
        CreateContext { dst: Dst, parent: Reg, size: u32 }
        /// A copy with the same parent, for the next iteration of a `for (let …)` loop.
        CloneContext { dst: Dst, context: Reg, size: u32 }
        /// Reads from the context `depth` parents up. `written_once` promises that the slot, once
        /// it holds something other than the hole or `undefined`, never changes.
        LoadContext { dst: Dst, context: Reg, depth: u16, index: u32, written_once: bool }
        StoreContext { context: Reg, depth: u16, index: u32, src: Reg }
        /// Throws a `ReferenceError` if `src` is the hole.
        CheckInitialized { src: Reg, name: ConstantId }
        /// Reads a global lexical or a property of the global object. A missing one throws unless
        /// `for_typeof`.
        LoadGlobal { dst: Dst, name: ConstantId, for_typeof: bool, slot: PropertySlot }
        StoreGlobal { name: ConstantId, src: Reg, slot: PropertySlot }

        GetProperty { dst: Dst, object: Reg, name: ConstantId, slot: PropertySlot }
        /// Looks in `object`, and gives a getter `receiver`.
        GetSuperProperty {
            dst: Dst, object: Reg, receiver: Reg, name: ConstantId, slot: PropertySlot
        }
        SetProperty { object: Reg, name: ConstantId, src: Reg, slot: PropertySlot }
        /// CreateDataPropertyOrThrow, for class fields and object literals.
        DefineProperty { object: Reg, name: ConstantId, src: Reg, slot: PropertySlot }
        /// With a private name as `key`, reads that field and throws if it is absent.
        GetElement { dst: Dst, object: Reg, key: Reg, slot: ElementSlot }
        /// With a private name as `key`, writes that field and throws if it is absent.
        SetElement { object: Reg, key: Reg, src: Reg, slot: ElementSlot }
        /// CreateDataPropertyOrThrow. With a private name as `key`, adds that field and throws if
        /// it is present.
        DefineElement { object: Reg, key: Reg, src: Reg, slot: ElementSlot }
        /// `key in object`, where `key` may be a private name.
        In { dst: Dst, key: Reg, object: Reg }
        /// The slot records the constructors; this is no call site.
        InstanceOf { dst: Dst, value: Reg, constructor: Reg, slot: CallSlot }
        /// The prototype of a home object or class constructor, which is never a proxy.
        GetPrototype { dst: Dst, object: Reg }
        /// True only if `src` is an array whose iteration nobody can observe, so that reading
        /// `length` and each index does the same. It may always answer false.
        IteratesAsArray { dst: Dst, src: Reg, slot: HintSlot }

        /// A call with `undefined` as its receiver.
        Call { dst: Dst, callee: Reg, arguments: Regs, slot: CallSlot }
        CallMethod { dst: Dst, callee: Reg, receiver: Reg, arguments: Regs, slot: CallSlot }
        /// `list` is an array, whose `length` is read again before each index.
        CallSpread { dst: Dst, callee: Reg, receiver: Reg, list: Reg, slot: CallSlot }
        Construct { dst: Dst, callee: Reg, new_target: Reg, arguments: Regs, slot: CallSlot }
        ConstructSpread { dst: Dst, callee: Reg, new_target: Reg, list: Reg, slot: CallSlot }
        CallRuntime { dst: Dst, function: RuntimeFunction, arguments: Regs }

        CreateClosure { dst: Dst, context: Reg, function: FunctionId }
        /// A plain object with one value for each of `keys`, a `Constant::Keys` of at most 64.
        CreateObject { dst: Dst, keys: ConstantId, values: Regs, slot: LiteralSlot }
        CreateArray { dst: Dst, values: Regs, slot: LiteralSlot }
        /// An arguments object without a link to the parameters; its `callee` is the closure unless
        /// `poisoned`. This and `CreateRest` come before every other operation of a function that
        /// is no coroutine.
        CreateArguments { dst: Dst, poisoned: bool }
        /// An array of the arguments after the function's parameters.
        CreateRest { dst: Dst }
        /// The receiver as a sloppy function sees it.
        CoerceThis { dst: Dst, src: Reg, slot: HintSlot }

        /// Copies `registers` into the coroutine, register n to place n, and notes where it will
        /// resume.
        Suspend { coroutine: Reg, registers: Regs, state: i32 }
        /// Copies `registers` back, gives the state that `Suspend` noted, and marks the coroutine
        /// as running.
        Restore { state: Dst, coroutine: Reg, registers: Dsts }
    }
    control {
        Jump { target: Offset }
        JumpIfTrue { condition: Reg, target: Offset }
        JumpIfFalse { condition: Reg, target: Offset }
        JumpTable { value: Reg, table: TableId }
        /// The back edge of the loop `header`, where the interpreter looks for heat.
        JumpBack { target: Offset, header: NodeId }
        Return { value: Reg }
        Throw { value: Reg }
    }
}

const _: () = assert!(size_of::<Instruction>() == 16);

impl Op {
    /// The register that receives the result.
    pub fn result(self) -> Option<Reg> {
        let mut result = None;
        self.registers(|access, register| {
            if access == Access::Write {
                result = result.or(Some(register));
            }
        });
        result
    }
}
