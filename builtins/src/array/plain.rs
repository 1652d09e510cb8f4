//! Work on the storage of plain arrays, where no step can run JavaScript. A hole stands for
//! `undefined` there, and copying one is the same as deleting.

use std::ops::Range;

use tiderace_runtime::heap::{ElementKind, Gc, Values};
use tiderace_runtime::object::{Array, MAX_DENSE_CAPACITY, Object};
use tiderace_runtime::{JsResult, Value, Vm};

/// Moving fewer elements is about as quick.
const MIN_SHIFTED_IN_PLACE: usize = 256;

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

    /// Removes the first element of a long array without moving the others, so that a queue takes
    /// linear time.
    #[inline]
    pub fn shift_in_place(self, vm: &mut Vm) -> Option<Value> {
        let first = (self.len() >= MIN_SHIFTED_IN_PLACE).then(|| self.get(0))?;
        let rest = self.storage().without_first(&mut vm.heap)?;
        self.0.base.elements.set(vm, self.0, rest);
        self.0.length.update(|length| length - 1);
        Some(first)
    }

    /// Puts `items` in the place of `removed`.
    #[inline]
    pub fn splice(self, vm: &mut Vm, removed: Range<usize>, items: &[Value]) -> JsResult<()> {
        let (old_length, new_length) = (self.len(), self.len() - removed.len() + items.len());
        let storage = self.0.reserve(vm, new_length)?;
        if removed.end < old_length {
            storage.copy_within(removed.end..old_length, removed.start + items.len());
        }
        (removed.start..)
            .zip(items)
            .for_each(|(index, &item)| storage.set_element(vm, index, item));
        if new_length < old_length {
            storage.clear(new_length..old_length);
        }
        self.0.length.set(new_length as u32);
        Ok(())
    }

    /// Appends `range` of `source`, with its holes.
    pub fn append(self, vm: &mut Vm, source: Plain, range: Range<usize>) -> JsResult<()> {
        if range.is_empty() {
            return Ok(());
        }
        let start = self.len();
        let (to, from) = (self.0.reserve(vm, start + range.len())?, source.storage());
        self.0.length.set((start + range.len()) as u32);
        if from.kind() > to.kind() {
            to.widen(from.kind());
        }
        if (from.kind() == ElementKind::Double) == (to.kind() == ElementKind::Double) {
            let targets = &to.cells_mut(vm)[start..];
            for (target, source) in targets.iter().zip(&from.cells()[range]) {
                target.set(source.get());
            }
        } else {
            (start..)
                .zip(range)
                .for_each(|(to_index, index)| to.set_element(vm, to_index, from.element(index)));
        }
        Ok(())
    }

    /// A new array of `range`.
    #[inline]
    pub fn slice(self, vm: &mut Vm, range: Range<usize>) -> JsResult<Gc<Array>> {
        self.0.copy_range(vm, range)
    }
}
