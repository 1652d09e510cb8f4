//! The way from the address of an instruction to its code, and to its place in the program.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;
use std::sync::atomic::{Ordering, compiler_fence};

use super::Caller;
use crate::heap::Managed;
use crate::tiering::NativeCode;

/// All the machine code of an engine that keeps a frame pointer.
#[derive(Default)]
pub struct CodeIndex {
    // Untraced: a layout is removed when its code is freed.
    by_address: RefCell<BTreeMap<usize, CodeLayout>>,
}

pub struct CodeLayout {
    /// None for the thunk of the slow paths.
    pub code: Option<Managed<NativeCode>>,
    pub addresses: Range<usize>,
    /// The address of the instruction that saves the frame pointer.
    pub prologue: usize,
    /// From the stack pointer to the frame pointer.
    pub frame_bytes: usize,
    /// By ascending offset, where the instructions of a site begin, and its index in the code's
    /// `sites`. It covers at least every call.
    pub sites: Box<[(u32, u32)]>,
}

impl CodeLayout {
    /// A site that no code has. Stack traces leave its frame out.
    pub const HIDDEN: u32 = u32::MAX;

    pub(crate) fn site_at(&self, address: usize) -> u32 {
        let offset = (address - self.addresses.start) as u32;
        let begun = self.sites.partition_point(|&(start, _)| start <= offset);
        let last = self.sites[..begun].last();
        last.map_or(CodeLayout::HIDDEN, |&(_, site)| site)
    }
}

/// Keeps a layout in the index, until it is dropped.
pub struct IndexedCode {
    index: Rc<CodeIndex>,
    address: usize,
    /// How much memory the layout takes.
    pub bytes: usize,
}

impl Drop for IndexedCode {
    fn drop(&mut self) {
        self.index.change(|layouts| layouts.remove(&self.address));
    }
}

impl CodeIndex {
    pub fn add(self: &Rc<Self>, layout: CodeLayout) -> IndexedCode {
        let address = layout.addresses.start;
        let bytes = size_of::<CodeLayout>() + size_of_val(&*layout.sites);
        self.change(|layouts| layouts.insert(address, layout));
        IndexedCode {
            index: self.clone(),
            address,
            bytes,
        }
    }

    /// The fences keep the change inside the borrow, which is how a sample knows of it.
    fn change<R>(&self, change: impl FnOnce(&mut BTreeMap<usize, CodeLayout>) -> R) {
        let mut layouts = self.by_address.borrow_mut();
        compiler_fence(Ordering::SeqCst);
        change(&mut layouts);
        compiler_fence(Ordering::SeqCst);
    }

    /// Reads the layout that has `address`. A sample that has interrupted a change finds none.
    pub(crate) fn find<R>(&self, address: usize, read: impl FnOnce(&CodeLayout) -> R) -> Option<R> {
        let layouts = self.by_address.try_borrow().ok()?;
        let (_, layout) = layouts.range(..=address).next_back()?;
        layout.addresses.contains(&address).then(|| read(layout))
    }

    /// The code and the site of the call that `caller` is making, if it is compiled.
    pub(super) fn find_call(&self, caller: Caller) -> Option<(Option<Managed<NativeCode>>, u32)> {
        let call = caller.return_address.checked_sub(1)?;
        self.find(call, |layout| (layout.code, layout.site_at(call)))
    }
}
