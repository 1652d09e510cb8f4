//! The built-in functions that the compiler turns into graph nodes.
//!
//! The compiler and the differential tester both match on [`Builtin`] without a wildcard. So a new
//! row does not compile until it has its nodes, and programs that test them.

use super::NativeFunction;
use crate::Value;
use crate::builtins::Intrinsic;

/// A row names the intrinsic that has the function, and its key there. The key is empty for the
/// intrinsic itself.
macro_rules! builtins {
    ($($name:ident => $owner:ident $key:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Builtin { $($name),* }

        impl Builtin {
            pub const ALL: &[Builtin] = &[$(Builtin::$name),*];

            /// Which built-in `function` is, wherever a program may have put it.
            pub fn of(function: Value) -> Option<Builtin> {
                match function.cast::<NativeFunction>()?.origin? {
                    $((Intrinsic::$owner, $key) => Some(Builtin::$name),)*
                    _ => None,
                }
            }

            pub fn key(self) -> &'static str {
                match self { $(Builtin::$name => $key),* }
            }
        }
    };
}

builtins! {
    FunctionApply => FunctionPrototype "apply",
    FunctionCall => FunctionPrototype "call",

    IsFinite => Global "isFinite",
    IsNan => Global "isNaN",
    NumberIsFinite => Number "isFinite",
    NumberIsInteger => Number "isInteger",
    NumberIsNan => Number "isNaN",

    MathAbs => Math "abs",
    MathAcos => Math "acos",
    MathAcosh => Math "acosh",
    MathAsin => Math "asin",
    MathAsinh => Math "asinh",
    MathAtan => Math "atan",
    MathAtanh => Math "atanh",
    MathCbrt => Math "cbrt",
    MathCeil => Math "ceil",
    MathClz32 => Math "clz32",
    MathCos => Math "cos",
    MathCosh => Math "cosh",
    MathExp => Math "exp",
    MathExpm1 => Math "expm1",
    MathF16round => Math "f16round",
    MathFloor => Math "floor",
    MathFround => Math "fround",
    MathImul => Math "imul",
    MathLog => Math "log",
    MathLog10 => Math "log10",
    MathLog1p => Math "log1p",
    MathLog2 => Math "log2",
    MathMax => Math "max",
    MathMin => Math "min",
    MathPow => Math "pow",
    MathRound => Math "round",
    MathSign => Math "sign",
    MathSin => Math "sin",
    MathSinh => Math "sinh",
    MathSqrt => Math "sqrt",
    MathTan => Math "tan",
    MathTanh => Math "tanh",
    MathTrunc => Math "trunc",

    StringCharAt => StringPrototype "charAt",
    StringCharCodeAt => StringPrototype "charCodeAt",
    StringCodePointAt => StringPrototype "codePointAt",
    StringFromCharCode => String "fromCharCode",

    Array => Array "",
    ArrayAt => ArrayPrototype "at",
    ArrayIsArray => Array "isArray",
    ArrayPop => ArrayPrototype "pop",
    ArrayPush => ArrayPrototype "push",

    TypedArrayLength => TypedArrayPrototype "length",
    ViewGetInt8 => DataViewPrototype "getInt8",
    ViewGetUint8 => DataViewPrototype "getUint8",
    ViewGetInt16 => DataViewPrototype "getInt16",
    ViewGetUint16 => DataViewPrototype "getUint16",
    ViewGetInt32 => DataViewPrototype "getInt32",
    ViewGetUint32 => DataViewPrototype "getUint32",
    ViewGetFloat32 => DataViewPrototype "getFloat32",
    ViewGetFloat64 => DataViewPrototype "getFloat64",
    ViewSetInt8 => DataViewPrototype "setInt8",
    ViewSetUint8 => DataViewPrototype "setUint8",
    ViewSetInt16 => DataViewPrototype "setInt16",
    ViewSetUint16 => DataViewPrototype "setUint16",
    ViewSetInt32 => DataViewPrototype "setInt32",
    ViewSetUint32 => DataViewPrototype "setUint32",
    ViewSetFloat32 => DataViewPrototype "setFloat32",
    ViewSetFloat64 => DataViewPrototype "setFloat64",

    MapGet => MapPrototype "get",
    MapHas => MapPrototype "has",
    MapSize => MapPrototype "size",
    SetHas => SetPrototype "has",
    SetSize => SetPrototype "size",
    WeakMapGet => WeakMapPrototype "get",

    ArrayIteratorNext => ArrayIteratorPrototype "next",
    MapIteratorNext => MapIteratorPrototype "next",
    SetIteratorNext => SetIteratorPrototype "next",
    StringIteratorNext => StringIteratorPrototype "next",
}
