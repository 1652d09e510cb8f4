//! The operations that are too rare to deserve an instruction.

/// The runtime implements each as a function from values to a value, which may throw and may run any JavaScript.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RuntimeFunction {
    /// `(object, key, strict)`: the `delete` operator.
    Delete,
}
