//! [The global object](https://tc39.es/ecma262/#sec-global-object).

use super::{Intrinsic, Member, Spec};
use crate::Value;
use crate::object::Attributes;

pub(super) static GLOBAL: Spec = Spec::object(&[
    Member::intrinsic("globalThis", Intrinsic::Global),
    Member::number("Infinity", f64::INFINITY),
    Member::number("NaN", f64::NAN),
    Member::computed("undefined", Attributes::NONE, |_| Value::UNDEFINED),
    // Fundamental objects

    // Numbers and dates

    // Text

    // Arrays and iterators

    // Binary data

    // Keyed collections and weak references

    // Control abstraction
    Member::intrinsic("eval", Intrinsic::Eval),
    // Reflection and the host
]);

pub(super) static LEXICALS: Spec = Spec::object(&[]).inherits(None);
