//! Machine code in memory that it can run from.
#![allow(unsafe_code)]

use region::{Allocation, Protection};

/// Dropping it unmaps the code.
pub struct Executable(Allocation);

impl Executable {
    /// The kernel brings the instruction cache up to date when a new page becomes executable.
    pub fn new(code: &[u8]) -> Executable {
        let mut pages = region::alloc(code.len(), Protection::READ_WRITE).unwrap();
        let start = pages.as_mut_ptr::<u8>();
        // SAFETY: the pages are large enough, and nothing else knows of them.
        unsafe {
            start.copy_from_nonoverlapping(code.as_ptr(), code.len());
            region::protect(start, pages.len(), Protection::READ_EXECUTE).unwrap();
        }
        Executable(pages)
    }

    pub fn address(&self) -> usize {
        self.0.as_ptr::<u8>() as usize
    }
}
