//! Direct calls: those whose caller knows the function, and passes its arguments in registers.
//!
//! A function that has few parameters, and no other way to see its arguments, need not be told how
//! many there are. Its compiled code takes exactly its parameters, as a [`DirectEntry`] does. A few
//! instructions in front of that code load them from a list, and so serve as its
//! [`Entry`](super::Entry).
#![allow(unsafe_code)]

use std::mem::{offset_of, transmute};

use tiderace_frontend::tree::{FunctionTree, Node, Op};

use super::{Closure, FunctionData};
use crate::heap::{Boxed, Gc};
use crate::{Value, Vm, trampoline};

/// So many registers are left beside the callee, `this` and `new.target`.
pub const MAX_DIRECT_ARGUMENTS: usize = 3;

/// `(first, callee, this, new.target, second, third)`. The three in the middle are where an `Entry`
/// has them. An argument for which the function has no parameter may be any bits.
pub type DirectEntry =
    unsafe extern "C" fn(Value, Gc<Closure>, Value, Value, Value, Value) -> Value;

pub(super) fn reads_argument_list(tree: &FunctionTree) -> bool {
    let reads_list = |node: &Node| {
        matches!(
            node,
            Node::Op(Op::CreateArguments { .. } | Op::CreateRest { .. })
        )
    };
    tree.nodes.iter().any(reads_list)
}

/// The [`DirectEntry`] of a function whose `entry` leads to no code that has one.
pub(super) const CALL_WITH_LIST: DirectEntry = {
    const DATA: usize = offset_of!(Closure, data);
    const ENGINE: usize = offset_of!(Boxed<FunctionData>, data.engine);
    let trampoline = trampoline!(call_with_list, DATA, ENGINE);
    // SAFETY: a trampoline has the signature of its function.
    unsafe { transmute::<unsafe extern "C" fn(), DirectEntry>(trampoline.0) }
};

/// # Safety
/// Only compiled code of the function's engine may call it.
unsafe extern "C" fn call_with_list(
    first: Value,
    callee: Gc<Closure>,
    this: Value,
    new_target: Value,
    second: Value,
    third: Value,
) -> Value {
    let function = callee.data;
    let arguments = [first, second, third];
    let count = function.parameter_count;
    let entry = function.entry.get();
    // SAFETY: compiled code holds no borrow of its engine, and the function has no more parameters
    // than there are arguments.
    unsafe {
        let vm = &mut *(function.engine as *mut Vm);
        vm.call_entry(entry, callee, [this, new_target], count, arguments.as_ptr())
    }
}
