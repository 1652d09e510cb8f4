//! Shorthands for emitting operations, each with a new feedback slot.

use super::builder::{Builder, Label};
use crate::tree::*;

/// Something that can be put in a register without running JavaScript.
#[derive(Clone, Copy)]
pub enum Input {
    Reg(Reg),
    Int(i32),
    Immediate(Immediate),
    Constant(ConstantId),
}

impl From<Reg> for Input {
    fn from(register: Reg) -> Input {
        Input::Reg(register)
    }
}

impl From<i32> for Input {
    fn from(value: i32) -> Input {
        Input::Int(value)
    }
}

impl From<Immediate> for Input {
    fn from(value: Immediate) -> Input {
        Input::Immediate(value)
    }
}

impl From<bool> for Input {
    fn from(value: bool) -> Input {
        Input::Immediate(if value {
            Immediate::True
        } else {
            Immediate::False
        })
    }
}

impl From<ConstantId> for Input {
    fn from(constant: ConstantId) -> Input {
        Input::Constant(constant)
    }
}

/// The key of a property.
#[derive(Clone, Copy)]
pub enum Key {
    /// A string that is no array index.
    Named(ConstantId),
    Computed(Reg),
}

impl From<Key> for Input {
    fn from(key: Key) -> Input {
        match key {
            Key::Named(name) => name.into(),
            Key::Computed(register) => register.into(),
        }
    }
}

/// The arguments of a call.
#[derive(Clone, Copy)]
pub enum Arguments {
    Registers(Regs),
    List(Reg),
}

pub const NO_REGISTERS: Regs = Regs {
    first: Reg::FIRST_PARAMETER,
    count: 0,
};

pub fn one(register: Reg) -> Regs {
    Regs {
        first: register,
        count: 1,
    }
}

/// The int32 that is exactly `number`, which -0 has none of.
pub fn as_int32(number: f64) -> Option<i32> {
    Some(number as i32).filter(|&int| f64::from(int).to_bits() == number.to_bits())
}

impl Builder {
    pub fn load(&mut self, dst: Reg, input: impl Into<Input>) {
        match input.into() {
            Input::Reg(src) if src == dst => {}
            Input::Reg(src) => self.emit(Op::Move { dst: Dst(dst), src }),
            Input::Int(value) => self.emit(Op::LoadInt {
                dst: Dst(dst),
                value,
            }),
            Input::Immediate(value) => self.emit(Op::LoadImmediate {
                dst: Dst(dst),
                value,
            }),
            Input::Constant(constant) => self.emit(Op::LoadConstant {
                dst: Dst(dst),
                constant,
            }),
        }
    }

    /// A new temporary that holds `input`.
    pub fn copy(&mut self, input: impl Into<Input>) -> Reg {
        let register = self.temporary();
        self.load(register, input);
        register
    }

    pub fn in_register(&mut self, input: impl Into<Input>) -> Reg {
        match input.into() {
            Input::Reg(register) => register,
            other => self.copy(other),
        }
    }

    pub fn number_input(&mut self, number: f64) -> Input {
        as_int32(number).map_or_else(|| self.number(number).into(), Input::Int)
    }

    pub fn unary(&mut self, op: UnaryOp, dst: Reg, src: Reg) {
        let slot = self.hint_slot();
        self.emit(Op::Unary {
            op,
            dst: Dst(dst),
            src,
            slot,
        });
    }

    pub fn binary(&mut self, op: BinaryOp, dst: Reg, lhs: Reg, rhs: Reg) {
        let slot = self.hint_slot();
        self.emit(Op::Binary {
            op,
            dst: Dst(dst),
            lhs,
            rhs,
            slot,
        });
    }

    pub fn compare(&mut self, op: CompareOp, dst: Reg, lhs: Reg, rhs: Reg) {
        let slot = self.hint_slot();
        self.emit(Op::Compare {
            op,
            dst: Dst(dst),
            lhs,
            rhs,
            slot,
        });
    }

    pub fn test(&mut self, test: ValueTest, dst: Reg, src: Reg) {
        self.emit(Op::Test {
            dst: Dst(dst),
            src,
            test,
        });
    }

    /// Begins an `If` on whether `test` of `src` is `expected`.
    pub fn begin_if_test(&mut self, test: ValueTest, src: Reg, expected: bool) -> Label {
        let mark = self.mark();
        let answer = self.temporary();
        self.test(test, answer, src);
        self.release(mark);
        self.begin_if(answer, expected)
    }

    pub fn jump_if_test(&mut self, test: ValueTest, src: Reg, expected: bool, label: Label) {
        let branch = self.begin_if_test(test, src, expected);
        self.jump(label);
        self.end(branch);
    }

    pub fn named(&mut self, name: &str) -> Key {
        Key::Named(self.string(name))
    }

    pub fn get(&mut self, dst: Reg, object: Reg, key: Key) {
        let op = match key {
            Key::Named(name) => Op::GetProperty {
                dst: Dst(dst),
                object,
                name,
                slot: self.property_slot(),
            },
            Key::Computed(key) => Op::GetElement {
                dst: Dst(dst),
                object,
                key,
                slot: self.element_slot(),
            },
        };
        self.emit(op);
    }

    pub fn get_named(&mut self, dst: Reg, object: Reg, name: &str) {
        let key = self.named(name);
        self.get(dst, object, key);
    }

    pub fn set(&mut self, object: Reg, key: Key, src: Reg) {
        let op = match key {
            Key::Named(name) => Op::SetProperty {
                object,
                name,
                src,
                slot: self.property_slot(),
            },
            Key::Computed(key) => Op::SetElement {
                object,
                key,
                src,
                slot: self.element_slot(),
            },
        };
        self.emit(op);
    }

    pub fn define(&mut self, object: Reg, key: Key, src: Reg) {
        let op = match key {
            Key::Named(name) => Op::DefineProperty {
                object,
                name,
                src,
                slot: self.property_slot(),
            },
            Key::Computed(key) => Op::DefineElement {
                object,
                key,
                src,
                slot: self.element_slot(),
            },
        };
        self.emit(op);
    }

    pub fn create_array(&mut self, dst: Reg, values: Regs) {
        let slot = self.literal_slot();
        self.emit(Op::CreateArray {
            dst: Dst(dst),
            values,
            slot,
        });
    }

    pub fn create_object(&mut self, dst: Reg, keys: Vec<crate::text::Text>, values: Regs) {
        let (keys, slot) = (
            self.constant(Constant::Keys(keys.into())),
            self.literal_slot(),
        );
        self.emit(Op::CreateObject {
            dst: Dst(dst),
            keys,
            values,
            slot,
        });
    }

    pub fn call(&mut self, dst: Reg, callee: Reg, receiver: Option<Reg>, arguments: Arguments) {
        let (dst, slot) = (Dst(dst), self.call_slot());
        let op = match (arguments, receiver) {
            (Arguments::Registers(arguments), None) => Op::Call {
                dst,
                callee,
                arguments,
                slot,
            },
            (Arguments::Registers(arguments), Some(receiver)) => Op::CallMethod {
                dst,
                callee,
                receiver,
                arguments,
                slot,
            },
            (Arguments::List(list), _) => {
                let receiver = receiver.unwrap_or_else(|| self.copy(Immediate::Undefined));
                Op::CallSpread {
                    dst,
                    callee,
                    receiver,
                    list,
                    slot,
                }
            }
        };
        self.emit(op);
    }

    pub fn call_method(&mut self, dst: Reg, callee: Reg, receiver: Reg, arguments: Regs) {
        self.call(dst, callee, Some(receiver), Arguments::Registers(arguments));
    }

    pub fn construct(&mut self, dst: Reg, callee: Reg, new_target: Reg, arguments: Arguments) {
        let (dst, slot) = (Dst(dst), self.call_slot());
        self.emit(match arguments {
            Arguments::Registers(arguments) => Op::Construct {
                dst,
                callee,
                new_target,
                arguments,
                slot,
            },
            Arguments::List(list) => Op::ConstructSpread {
                dst,
                callee,
                new_target,
                list,
                slot,
            },
        });
    }

    pub fn call_runtime(&mut self, dst: Reg, function: RuntimeFunction, inputs: &[Input]) {
        let mark = self.mark();
        let arguments = match *inputs {
            [Input::Reg(first), ..]
                if (first.0..)
                    .zip(inputs)
                    .all(|(at, it)| matches!(it, Input::Reg(Reg(is)) if *is == at)) =>
            {
                Regs {
                    first,
                    count: inputs.len() as u16,
                }
            }
            _ => {
                let arguments = self.temporaries(inputs.len());
                arguments
                    .iter()
                    .zip(inputs)
                    .for_each(|(register, &input)| self.load(register, input));
                arguments
            }
        };
        self.emit(Op::CallRuntime {
            dst: Dst(dst),
            function,
            arguments,
        });
        self.release(mark);
    }

    /// Calls a runtime function, and gives a new temporary with its result.
    pub fn runtime_value(&mut self, function: RuntimeFunction, inputs: &[Input]) -> Reg {
        let result = self.temporary();
        self.call_runtime(result, function, inputs);
        result
    }

    /// Calls a runtime function for its effect.
    pub fn run(&mut self, function: RuntimeFunction, inputs: &[Input]) {
        let mark = self.mark();
        self.runtime_value(function, inputs);
        self.release(mark);
    }

    /// `constructor` is one of the runtime functions that make an error.
    pub fn throw_error(&mut self, constructor: RuntimeFunction, message: &str) {
        let mark = self.mark();
        let message = self.string(message);
        let error = self.runtime_value(constructor, &[message.into()]);
        self.throw(error);
        self.release(mark);
    }

    pub fn throw_type_error(&mut self, message: &str) {
        self.throw_error(RuntimeFunction::NewTypeError, message);
    }

    /// Throws a `TypeError` if `test` of `src` is `bad`.
    pub fn reject(&mut self, test: ValueTest, src: Reg, bad: bool, message: &str) {
        let branch = self.begin_if_test(test, src, bad);
        self.throw_type_error(message);
        self.end(branch);
    }
}
