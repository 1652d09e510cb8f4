//! The one way from compiled code into the runtime.
//!
//! Compiled code keeps no record of its frames, and Rust code may use the frame pointer for
//! anything. So a *trampoline* in front of each Rust function notes the frame pointer and the
//! return address in the `Vm`. From those two, `crate::stack` finds every compiled frame.
#![allow(unsafe_code)]

use std::mem::offset_of;

use crate::Vm;
use crate::function::Entry;

/// A Rust function that compiled code may call. [`trampoline!`](crate::trampoline) makes one.
#[derive(Clone, Copy)]
pub struct Trampoline(#[doc(hidden)] pub unsafe extern "C" fn());

impl Trampoline {
    #[doc(hidden)]
    pub const FRAME_POINTER: usize = offset_of!(Vm, stack.caller.frame_pointer);
    #[doc(hidden)]
    pub const RETURN_ADDRESS: usize = offset_of!(Vm, stack.caller.return_address);

    pub fn address(self) -> usize {
        self.0 as usize
    }

    /// # Safety
    /// Its function must be an [`Entry`].
    pub(crate) const unsafe fn into_entry(self) -> Entry {
        // SAFETY: a trampoline passes every argument on, so it has its function's signature.
        unsafe { std::mem::transmute::<unsafe extern "C" fn(), Entry>(self.0) }
    }
}

/// The [`Trampoline`](crate::native::Trampoline) of an `extern "C"` function whose first argument
/// is the `Vm`.
///
/// A function whose second argument is a closure may instead give two offsets: that of the
/// closure's function, and that of the function's `Vm`.
#[macro_export]
macro_rules! trampoline {
    ($function:path $(, $data:expr, $engine:expr)?) => {{
        #[unsafe(naked)]
        unsafe extern "C" fn trampoline() {
            ::std::arch::naked_asm!(
                $crate::trampoline_instructions!($($data)?),
                frame_pointer = const $crate::native::Trampoline::FRAME_POINTER,
                return_address = const $crate::native::Trampoline::RETURN_ADDRESS,
                function = sym $function,
                $(data = const $data, engine = const $engine,)?
            )
        }
        $crate::native::Trampoline(trampoline)
    }};
}

// Each stores the return address first. A sample that interrupts it therefore never pairs an old
// return address with a frame pointer of Rust's.
#[cfg(target_arch = "x86_64")]
#[doc(hidden)]
#[macro_export]
macro_rules! trampoline_instructions {
    () => {
        $crate::trampoline_instructions!(@vm $crate::argument_register!(0))
    };
    (@vm $vm:expr) => {
        concat!(
            "mov rax, [rsp]\n",
            "mov [", $vm, " + {return_address}], rax\n",
            "mov [", $vm, " + {frame_pointer}], rbp\n",
            "jmp {function}",
        )
    };
    ($data:expr) => {
        concat!(
            "mov r10, [", $crate::argument_register!(1), " + {data}]\n",
            "mov r10, [r10 + {engine}]\n",
            $crate::trampoline_instructions!(@vm "r10"),
        )
    };
}

#[cfg(all(target_arch = "x86_64", not(windows)))]
#[doc(hidden)]
#[macro_export]
macro_rules! argument_register {
    (0) => {
        "rdi"
    };
    (1) => {
        "rsi"
    };
}

#[cfg(all(target_arch = "x86_64", windows))]
#[doc(hidden)]
#[macro_export]
macro_rules! argument_register {
    (0) => {
        "rcx"
    };
    (1) => {
        "rdx"
    };
}

#[cfg(target_arch = "aarch64")]
#[doc(hidden)]
#[macro_export]
macro_rules! trampoline_instructions {
    () => {
        $crate::trampoline_instructions!(@vm "x0")
    };
    (@vm $vm:expr) => {
        concat!(
            "str x30, [", $vm, ", #{return_address}]\n",
            "str x29, [", $vm, ", #{frame_pointer}]\n",
            "b {function}",
        )
    };
    ($data:expr) => {
        concat!(
            "ldr x9, [x1, #{data}]\n",
            "ldr x9, [x9, #{engine}]\n",
            $crate::trampoline_instructions!(@vm "x9"),
        )
    };
}
