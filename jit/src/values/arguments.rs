//! Tuples and vectors as the arguments of a call.

use crate::{Context, FromJs, IntoJs, Result, Value};

/// The arguments of a call into JavaScript: a tuple of up to eight [`IntoJs`] values, or a `Vec` of
/// any number.
pub trait IntoArgs {
    /// Converts each argument.
    fn into_args(self, cx: &mut Context) -> Result<Vec<Value>>;
}

/// The parameters of a host function: a tuple of up to eight [`FromJs`] values, or a `Vec` that
/// takes all arguments. For a tuple, missing arguments are `undefined` and extra ones are ignored.
pub trait FromArgs: Sized {
    /// The function's `length`.
    const COUNT: u32 = 0;

    /// Converts each argument.
    fn from_args(arguments: Vec<Value>, cx: &mut Context) -> Result<Self>;
}

impl<T: IntoJs> IntoArgs for Vec<T> {
    fn into_args(self, cx: &mut Context) -> Result<Vec<Value>> {
        self.into_iter()
            .map(|argument| argument.into_js(cx))
            .collect()
    }
}

impl<T: FromJs> FromArgs for Vec<T> {
    fn from_args(arguments: Vec<Value>, cx: &mut Context) -> Result<Vec<T>> {
        cx.convert(|cx| {
            arguments
                .into_iter()
                .map(|argument| T::from_js(argument, cx))
                .collect()
        })
    }
}

macro_rules! tuples {
    ($(($($type:ident $index:tt),*))*) => {$(
        impl<$($type: IntoJs),*> IntoArgs for ($($type,)*) {
            fn into_args(self, _cx: &mut Context) -> Result<Vec<Value>> {
                Ok(vec![$(self.$index.into_js(_cx)?),*])
            }
        }

        impl<$($type: FromJs),*> FromArgs for ($($type,)*) {
            const COUNT: u32 = <[u8]>::len(&[$($index),*]) as u32;

            fn from_args(_arguments: Vec<Value>, _cx: &mut Context) -> Result<Self> {
                Ok(($($type::from_js(_arguments.get($index).cloned().unwrap_or_default(), _cx)?,)*))
            }
        }
    )*};
}

tuples! {
    ()
    (A 0)
    (A 0, B 1)
    (A 0, B 1, C 2)
    (A 0, B 1, C 2, D 3)
    (A 0, B 1, C 2, D 3, E 4)
    (A 0, B 1, C 2, D 3, E 4, F 5)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7)
}
