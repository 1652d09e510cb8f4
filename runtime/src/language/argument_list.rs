//! The arguments of a call that the source does not spell out: a spread, `apply`, or a bound
//! function's.

use std::ops::Deref;

use crate::heap::{Gc, List, Share};
use crate::object::{Array, Location, Object};
use crate::realm::CommonShape;
use crate::string::Name;
use crate::{JsResult, Value, Vm};

/// The most arguments of one call.
const MAX_ARGUMENTS: u64 = 1 << 20;
/// The most arguments in the lists of all the calls in progress.
const MAX_LISTED_ARGUMENTS: usize = 1 << 22;
/// A list up to this length is not counted, since the native stack bounds how many there are.
const MAX_UNCOUNTED: usize = 64;

/// A list up to this length needs no cell.
const MAX_SHORT: usize = 6;

/// It must stay on the native stack, where the collector finds the values of a short one.
pub struct ArgumentList(Storage);

enum Storage {
    Short([Value; MAX_SHORT], usize),
    /// The list is in the heap, but it stands for stack: a recursion that holds too many of them
    /// overflows.
    Long {
        values: List,
        _share: Option<Share>,
    },
}

impl ArgumentList {
    /// None unless the elements are few, and reading them runs nothing.
    #[inline(always)]
    fn short(object: Gc<Object>, length: u32) -> Option<ArgumentList> {
        let mut values = [Value::UNDEFINED; MAX_SHORT];
        for (index, value) in (0..).zip(values.get_mut(..length as usize)?) {
            *value = object.plain_element(index)?;
        }
        Some(ArgumentList(Storage::Short(values, length as usize)))
    }

    fn long(values: List, share: Option<Share>) -> ArgumentList {
        ArgumentList(Storage::Long {
            values,
            _share: share,
        })
    }
}

impl Deref for ArgumentList {
    type Target = [Value];

    #[inline]
    fn deref(&self) -> &[Value] {
        match &self.0 {
            Storage::Short(values, length) => &values[..*length],
            Storage::Long { values, .. } => values,
        }
    }
}

impl Vm {
    /// [CreateListFromArrayLike](https://tc39.es/ecma262/#sec-createlistfromarraylike), for use as
    /// arguments.
    #[inline]
    pub fn list_from_array_like(&mut self, value: Value) -> JsResult<ArgumentList> {
        if let Some(object) = value.as_object()
            && let Some(length) = self.plain_length(object)
            && let Some(short) = ArgumentList::short(object, length)
        {
            return Ok(short);
        }
        self.long_list_from_array_like(value)
    }

    /// The `length` of an array, or of an arguments object that has its first shape.
    #[inline]
    fn plain_length(&mut self, object: Gc<Object>) -> Option<u32> {
        if let Some(array) = object.as_array() {
            return Some(array.length.get());
        }
        let mut first_shapes = [CommonShape::Arguments, CommonShape::PoisonedArguments].into_iter();
        if !first_shapes.any(|shape| self.common_shape(shape).id == object.shape_id()) {
            return None;
        }
        object.load(Location::Inline(0)).as_int()?.try_into().ok()
    }

    fn long_list_from_array_like(&mut self, value: Value) -> JsResult<ArgumentList> {
        let object = value
            .as_object()
            .ok_or_else(|| self.type_error(format!("{value:?} is not a list of arguments")))?;
        let length = match object.as_array() {
            Some(array) => array.length.get().into(),
            None => value.get(self, Name::length)?.to_length(self)?,
        };
        let share = self.count_arguments(length)?;
        let mut values = List::with_capacity(self, length as usize);
        for index in 0..length as u32 {
            let element = match object.plain_element(index) {
                Some(element) => element,
                None => {
                    self.poll()?;
                    object.get(self, index)?
                }
            };
            values.push(self, element);
        }
        Ok(ArgumentList::long(values, share))
    }

    /// The arguments that spreading an array gives. Unlike with `apply`, a getter can change how
    /// many there are.
    #[inline]
    pub(crate) fn spread_arguments(&mut self, list: Value) -> JsResult<ArgumentList> {
        let array: Gc<Array> = list.cast().expect("the tree spreads only arrays");
        match ArgumentList::short(array.object(), array.length.get()) {
            Some(short) => Ok(short),
            None => self.spread_long_list(array),
        }
    }

    fn spread_long_list(&mut self, array: Gc<Array>) -> JsResult<ArgumentList> {
        let share = self.count_arguments(array.length.get().into())?;
        let mut values = List::with_capacity(self, array.length.get() as usize);
        for index in (0..).take_while(|&index| index < array.length.get()) {
            self.check_argument_count(u64::from(index) + 1)?;
            let element = array.iterated_element(self, index)?;
            values.push(self, element);
        }
        Ok(ArgumentList::long(values, share))
    }

    /// Makes room for a list of `count` arguments, until the result is dropped.
    #[inline]
    pub(crate) fn count_arguments(&mut self, count: u64) -> JsResult<Option<Share>> {
        if count <= MAX_UNCOUNTED as u64 {
            return Ok(None);
        }
        self.check_argument_count(count)?;
        if self.listed_arguments.total() + count as usize > MAX_LISTED_ARGUMENTS {
            return Err(self.stack_overflow());
        }
        Ok(Some(self.listed_arguments.add(count as usize)))
    }

    #[inline]
    fn check_argument_count(&mut self, count: u64) -> JsResult<()> {
        if count > MAX_ARGUMENTS {
            return Err(self.range_error(format!(
                "Too many arguments: {count}, and the limit is {MAX_ARGUMENTS}"
            )));
        }
        Ok(())
    }
}
