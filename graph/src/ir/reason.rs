//! Why compiled code hands its frames to the interpreter.

macro_rules! exit_reasons {
    ($($(#[$doc:meta])* $variant:ident $name:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum ExitReason { $($(#[$doc])* $variant),* }

        impl ExitReason {
            pub fn name(self) -> &'static str {
                match self { $(ExitReason::$variant => $name),* }
            }
        }
    };
}

exit_reasons! {
    /// The code had never run when it was compiled.
    NeverRan "never-ran",
    /// An exception is on its way to a handler that had never caught one.
    FirstCatch "first-catch",
    /// An assumption failed during a call.
    Invalidated "invalidated",
    /// The guard held, and was made to fail.
    Stress "stress",
    /// Nothing has failed: better code is ready.
    TierUp "tier-up",
    NotInt32 "not-int32",
    NotNumber "not-number",
    /// Also a fraction, NaN or minus zero.
    Overflow "overflow",
    WrongType "wrong-type",
    WrongShape "wrong-shape",
    WrongTarget "wrong-target",
    WrongKey "wrong-key",
    WrongElementKind "wrong-element-kind",
    OutOfBounds "out-of-bounds",
    Hole "hole",
    Uninitialized "uninitialized",
}
