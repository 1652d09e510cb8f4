//! Built-ins that stay calls, but direct ones: most methods of strings, and the conversions between
//! numbers and text.
//!
//! Given only primitives they run no JavaScript. So after guards that no value is an object, the
//! call needs no list of arguments, changes no memory, and has a result of a known type.

use tiderace_runtime::library::{Builtin, DirectFunction};

use super::Expansion;
use crate::build::{Assembler, Outcome};
use crate::inlining::splice::ReplacedCall;
use crate::ir::{Bias, Node, Op, Type};

#[derive(Clone, Copy)]
pub(in crate::inlining) struct DirectCall {
    function: DirectFunction,
    /// None if the function does not look at its receiver.
    receiver: Option<Type>,
    result: Type,
    /// Its only argument is its result, if that is an int32.
    keeps_int32: bool,
}

impl Assembler<'_> {
    /// A site that has been given an object will be again, so it gets no second try.
    pub(super) fn recognize_direct(&self, builtin: Builtin, call: Node) -> Option<Expansion> {
        use Builtin::*;
        let (receiver, result) = match builtin {
            Number | ParseFloat | ParseInt => (None, Type::NUMBER),
            String => (None, Type::STRING),
            NumberToFixed | NumberToString => (Some(Type::NUMBER), Type::STRING),
            StringAt => (Some(Type::STRING), Type::STRING | Type::UNDEFINED),
            StringEndsWith | StringIncludes | StringStartsWith => {
                (Some(Type::STRING), Type::BOOLEAN)
            }
            StringIndexOf | StringLastIndexOf => (Some(Type::STRING), Type::INT32),
            StringPadEnd | StringPadStart | StringRepeat | StringSlice | StringSubstr
            | StringSubstring | StringToLowerCase | StringToUpperCase | StringTrim => {
                (Some(Type::STRING), Type::STRING)
            }
            _ => return None,
        };

        // `Number()` and `String()` differ from `Number(undefined)` and `String(undefined)`.
        let arguments = self.graph.call(call).arguments();
        let least_count = usize::from(receiver.is_none());
        let is_object = |&argument: &Node| self.graph[argument].ty.is(Type::OBJECT);
        if arguments.len() < least_count || arguments.iter().any(is_object) || self.failures() > 0 {
            return None;
        }
        Some(Expansion::Direct(DirectCall {
            function: (self.vm.library.direct_function)(builtin)?,
            receiver,
            result,
            keeps_int32: matches!(builtin, Number | ParseFloat | ParseInt) && arguments.len() == 1,
        }))
    }

    pub(super) fn call_direct(&mut self, direct: DirectCall, old: &ReplacedCall) -> Outcome {
        let undefined = self.undefined();
        let mut receiver = undefined;
        if let Some(ty) = direct.receiver {
            receiver = old.receiver;
            self.check_type(receiver, ty);
        }
        let mut arguments = [undefined; 2];
        for (place, &argument) in arguments.iter_mut().zip(&old.arguments) {
            self.check_type(argument, Type::ANY - Type::OBJECT);
            *place = argument;
        }

        let address = self.pure(Op::Address(direct.function.address()), &[]);
        let [first, second] = arguments;
        let values = [address, old.target, receiver, first, second];
        let mut outcome = Outcome::default();
        if direct.keeps_int32 && self.graph[first].ty.may_be(Type::INT32) {
            let is_int = self.is(first, Type::INT32);
            let if_other = self.branch(is_int, Bias::Even);
            outcome.returns.push(self.arm(first));
            self.at = if_other;
        }
        let call = self.emit(Op::CallDirect(direct.result), &values);
        self.connect_call(old, call, &mut outcome);
        outcome
    }
}
