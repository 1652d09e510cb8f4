//! Adding many elements at once to an array that is being made, and that no program has seen.

use std::ops::Range;

use super::{Array, MAX_DENSE_CAPACITY};
use crate::heap::{ElementKind, Gc};
use crate::iterator::drain_collection;
use crate::ops::IteratorRecord;
use crate::{JsResult, Value, Vm};

/// `[...list, item]` is the usual way to add to a list.
const ROOM_AFTER_SPREAD: usize = 1;

impl Gc<Array> {
    /// `value` may be the hole.
    #[inline]
    pub(crate) fn append(self, vm: &mut Vm, value: Value) -> JsResult<()> {
        let Some(length) = self.length.get().checked_add(1) else {
            return Err(vm.range_error("Invalid array length"));
        };
        if value.is_hole() {
            self.set_length(length);
        } else {
            self.push(vm, value);
        }
        Ok(())
    }

    /// Appends what `iterable` yields.
    #[inline]
    pub fn append_spread(self, vm: &mut Vm, iterable: Value) -> JsResult<()> {
        match iterable.cast::<Array>() {
            Some(source) if vm.iterates_as_array(iterable) => self.append_values(vm, source),
            _ => {
                let iterator = IteratorRecord::of(vm, iterable)?;
                self.append_iterated(vm, iterator)
            }
        }
    }

    /// Appends what `iterator` has still to yield.
    pub fn append_iterated(self, vm: &mut Vm, iterator: IteratorRecord) -> JsResult<()> {
        if drain_collection(vm, iterator, self)? {
            return Ok(());
        }
        iterator.for_each(vm, |vm, value| self.append(vm, value))
    }

    /// Appends what each index of `source` reads as, so a hole usually becomes `undefined`.
    #[inline]
    pub fn append_values(self, vm: &mut Vm, source: Gc<Array>) -> JsResult<()> {
        let count = source.length.get() as usize;
        let storage = source.base.elements.get();
        if let Some(cells) = storage.cells().get(..count)
            && !cells.iter().any(|cell| cell.get().is_hole())
            && self.reserve_more(vm, count + ROOM_AFTER_SPREAD)?
        {
            return self.append_range(vm, source, 0..count);
        }
        for index in (0..).take_while(|&index| index < source.length.get()) {
            vm.poll()?;
            let element = source.iterated_element(vm, index)?;
            self.append(vm, element)?;
        }
        Ok(())
    }

    /// Makes room for `count` more dense elements, and tells whether it could.
    #[inline]
    pub fn reserve_more(self, vm: &mut Vm, count: usize) -> JsResult<bool> {
        let capacity = self.length.get() as usize + count;
        if self.plain_storage(vm).is_none() || capacity > MAX_DENSE_CAPACITY {
            return Ok(false);
        }
        self.reserve(vm, capacity).map(|_| true)
    }

    /// Appends `range` of the dense storage of `source`, with its holes, to an array that has
    /// [plain storage](Self::plain_storage).
    #[inline]
    pub fn append_range(self, vm: &mut Vm, source: Gc<Array>, range: Range<usize>) -> JsResult<()> {
        if range.is_empty() {
            return Ok(());
        }
        let start = self.length.get() as usize;
        let to = self.reserve(vm, start + range.len())?;
        let from = source.base.elements.get();
        self.length.set((start + range.len()) as u32);
        if from.kind() > to.kind() {
            to.widen(from.kind());
        }
        if from.kind().is_double() == to.kind().is_double() {
            let stays_packed = to.kind() == ElementKind::PackedDouble && !to.follows_hole(start);
            let targets = &to.cells_mut(vm)[start..];
            for (target, source) in targets.iter().zip(&from.cells()[range]) {
                target.set(source.get());
            }
            if stays_packed {
                to.set_kind(ElementKind::PackedDouble);
            }
        } else {
            for (to_index, index) in (start..).zip(range) {
                to.set_element(vm, to_index, from.element(index));
            }
        }
        Ok(())
    }
}
