//! Work on the storage of plain arrays, where no step can run JavaScript. A hole stands for
//! `undefined` there, and copying one is the same as deleting.

use std::ops::Range;

use tiderace_runtime::heap::{Gc, Values};
use tiderace_runtime::object::{Array, MAX_DENSE_CAPACITY, Object};
use tiderace_runtime::{JsResult, Value, Vm};

/// Moving fewer elements is about as quick.
const MIN_TAIL_KEPT_IN_PLACE: usize = 32;

/// An array with [plain storage](Gc::plain_storage). It stays one only until JavaScript runs.
#[derive(Clone, Copy)]
pub(super) struct Plain(Gc<Array>);

impl Plain {
    #[inline]
    pub fn of(vm: &Vm, value: impl Into<Value>) -> Option<Plain> {
        value
            .into()
            .cast::<Array>()
            .filter(|array| array.plain_storage(vm).is_some())
            .map(Plain)
    }

    /// `object`, if it is plain and still has the `length` that was read before the arguments were
    /// converted.
    #[inline]
    pub fn with_length(vm: &Vm, object: Gc<Object>, length: u64) -> Option<Plain> {
        Plain::of(vm, object).filter(|plain| plain.len() as u64 == length)
    }

    #[inline]
    pub fn len(self) -> usize {
        self.0.length.get() as usize
    }

    #[inline]
    pub fn storage(self) -> Gc<Values> {
        self.0.base.elements.get()
    }

    #[inline]
    pub fn get(self, index: usize) -> Value {
        Some(self.storage().element(index))
            .filter(|element| !element.is_hole())
            .unwrap_or_default()
    }

    #[inline]
    pub fn can_grow_by(&self, count: usize) -> bool {
        self.len() + count <= MAX_DENSE_CAPACITY
    }

    #[inline]
    pub fn push_within_capacity(self, vm: &mut Vm, item: Value) -> bool {
        let has_room = self.len() < self.storage().capacity();
        if has_room {
            self.0.push(vm, item);
        }
        has_room
    }

    #[inline]
    pub fn pop(self) -> Value {
        let Some(last) = self.len().checked_sub(1) else {
            return Value::UNDEFINED;
        };
        let element = self.get(last);
        self.storage().cells()[last].set_immediate(Value::HOLE);
        self.0.length.set(last as u32);
        element
    }

    #[inline]
    pub fn shift(self, vm: &mut Vm) -> JsResult<Value> {
        let first = self.get(0);
        self.splice(vm, 0..self.len().min(1), &[])?;
        Ok(first)
    }

    /// Puts `items` in the place of `removed`.
    #[inline(always)]
    pub fn splice(self, vm: &mut Vm, removed: Range<usize>, items: &[Value]) -> JsResult<()> {
        let old_length = self.len();
        let new_length = old_length - removed.len() + items.len();
        let mut storage = self.0.reserve(vm, new_length)?;
        let tail = removed.end..old_length;
        if new_length < old_length
            && tail.len() >= removed.start + MIN_TAIL_KEPT_IN_PLACE
            && storage.is_large()
        {
            storage = self.close_up_from_front(vm, removed.start, old_length - new_length);
        } else if new_length != old_length {
            if !tail.is_empty() {
                storage.copy_within(vm, tail, removed.start + items.len());
            }
            storage.clear(new_length.min(old_length)..old_length);
        }
        for (index, &item) in (removed.start..).zip(items) {
            storage.set_element(vm, index, item);
        }
        self.0.length.set(new_length as u32);
        Ok(())
    }

    /// Removes `count` places after the first `head` of large storage by moving the head and not
    /// the tail, so that a queue takes linear time.
    #[inline]
    fn close_up_from_front(self, vm: &mut Vm, head: usize, count: usize) -> Gc<Values> {
        let storage = self.storage();
        if head > 0 {
            storage.copy_within(vm, 0..head, count);
        }
        let rest = storage.without_first(&mut vm.heap, count);
        let rest = rest.expect("the storage is large, and has a tail");
        self.0.base.elements.set(vm, self.0, rest);
        rest
    }

    /// Appends `source`, with its holes.
    #[inline]
    pub fn append(self, vm: &mut Vm, source: Plain) -> JsResult<()> {
        self.0.append_range(vm, source.0, 0..source.len())
    }

    /// A new array with `undefined` for each hole.
    pub fn filled_copy(self, vm: &mut Vm) -> JsResult<Plain> {
        let copy = Plain(self.slice(vm, 0..self.len())?);
        let storage = copy.storage();
        for index in 0..copy.len() {
            if storage.get(index).is_hole() {
                storage.set_element(vm, index, Value::UNDEFINED);
            }
        }
        Ok(copy)
    }

    pub fn reverse(self, vm: &mut Vm) {
        let storage = self.storage();
        let (front, back) = storage.cells_mut(vm)[..self.len()].split_at(self.len() / 2);
        for (lower, upper) in front.iter().zip(back.iter().rev()) {
            lower.set(upper.replace(lower.get()));
        }
    }

    #[inline]
    pub fn array(self) -> Gc<Array> {
        self.0
    }

    /// A new array of `range`.
    #[inline]
    pub fn slice(self, vm: &mut Vm, range: Range<usize>) -> JsResult<Gc<Array>> {
        self.0.copy_range(vm, range)
    }
}
