//! The arguments of a call that the source does not spell out: a spread, `apply`, or a bound
//! function's.

use std::ops::Deref;

use crate::heap::{Gc, List, Share};
use crate::object::Array;
use crate::string::Name;
use crate::{JsResult, Value, Vm};

/// The most arguments of one call.
const MAX_ARGUMENTS: u64 = 1 << 20;
/// The most arguments in the lists of all the calls in progress.
const MAX_LISTED_ARGUMENTS: usize = 1 << 22;
/// A list up to this length is not counted, since the native stack bounds how many there are.
const MAX_UNCOUNTED: usize = 64;

/// The list is in the heap, but it stands for stack: a recursion that holds too many of them
/// overflows.
pub struct ArgumentList {
    values: List,
    _share: Option<Share>,
}

impl Deref for ArgumentList {
    type Target = [Value];

    #[inline]
    fn deref(&self) -> &[Value] {
        &self.values
    }
}

impl Vm {
    /// [CreateListFromArrayLike](https://tc39.es/ecma262/#sec-createlistfromarraylike), for use as
    /// arguments.
    pub fn list_from_array_like(&mut self, value: Value) -> JsResult<ArgumentList> {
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
        Ok(ArgumentList {
            values,
            _share: share,
        })
    }

    /// The arguments that spreading an array gives. Unlike with `apply`, a getter can change how
    /// many there are.
    pub(crate) fn spread_arguments(&mut self, list: Value) -> JsResult<ArgumentList> {
        let array: Gc<Array> = list.cast().expect("the tree spreads only arrays");
        let share = self.count_arguments(array.length.get().into())?;
        let mut values = List::with_capacity(self, array.length.get() as usize);
        for index in (0..).take_while(|&index| index < array.length.get()) {
            self.check_argument_count(u64::from(index) + 1)?;
            let element = array.iterated_element(self, index)?;
            values.push(self, element);
        }
        Ok(ArgumentList {
            values,
            _share: share,
        })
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
