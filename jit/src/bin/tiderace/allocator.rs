//! The command's allocator. A program that embeds the library keeps its own.
#![allow(unsafe_code)]

use std::ffi::c_long;

use mimalloc::MiMalloc;
use mimalloc::sys::{mi_option_purge_delay, mi_option_set_default};

/// Parsing and compiling make many small allocations, and free them on another thread.
#[global_allocator]
static ALLOCATOR: MiMalloc = MiMalloc;

/// How long freed memory waits to be used again before it goes back to the system. mimalloc's own
/// second outlasts most runs. With no wait, a loop that copies large arrays would fault in every
/// page of each copy.
const PURGE_DELAY_MS: c_long = 10;

/// `MIMALLOC_PURGE_DELAY` still overrides it.
pub fn release_memory_early() {
    // SAFETY: the option exists, and takes any number.
    unsafe { mi_option_set_default(mi_option_purge_delay, PURGE_DELAY_MS) };
}
