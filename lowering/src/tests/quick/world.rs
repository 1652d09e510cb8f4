//! All that a test's function can touch: memory, functions to call, and the observer of its exits.
//!
//! The caller and the callees are compiled by Cranelift, and fill every register that they may. So
//! a register that either side fails to save changes the outcome.
#![allow(unsafe_code)]

use std::cell::{Cell, RefCell};

use cranelift_codegen::Context;
use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::ir::types::{F64, I8, I32, I64};
use cranelift_codegen::ir::{Function, InstBuilder, Signature, Type, Value};
use cranelift_codegen::isa::CallConv;
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use fastrand::Rng;

use super::values::edgy_bits;
use crate::Target;
use crate::emit::{Emitter, WORD, signature};
use crate::entry::entry_signature;
use crate::quick::{self, Listing, QuickCode, Saved, SideExits};
use crate::tests::executable::Executable;

/// A countdown that does not reach zero.
pub const NEVER: u64 = u64::MAX;

/// How far from [`World::data`] an access may be. It is more than an offset of aarch64 can hold.
pub const REACH: i32 = 36_000;

/// The words of the memory: the countdown, a hash of all calls, the values that fill the registers,
/// the same after the caller has held them, and the data.
const COUNTDOWN: usize = 0;
const TRACE: usize = 1;
const FILLING: usize = 2;
const HELD: usize = FILLING + FILLING_COUNT;
const DATA: usize = HELD + FILLING_COUNT + REACH as usize / WORD;
const WORD_COUNT: usize = DATA + REACH as usize / WORD + 1;

/// Half are integers and half are floats.
const FILLING_COUNT: usize = 64;

pub struct World {
    pub target: Target,
    pub callees: Vec<Callee>,
    /// Has the `PreserveAll` convention, and takes the address of a word, which it changes.
    pub thunk: Executable,
    caller: Executable,
    memory: Box<[Cell<u64>]>,
    initial_memory: Vec<u64>,
    observer: Box<Observer>,
}

pub struct Callee {
    pub code: Executable,
    pub parameters: &'static [Type],
    pub result: Option<Type>,
}

/// For each exit by its number, the places and the types of its values.
pub type ExitValues = Vec<Vec<(Saved, Type)>>;

#[derive(Default)]
struct Observer {
    exit_values: RefCell<ExitValues>,
    taken: Cell<Option<TakenExit>>,
}

#[derive(Debug, PartialEq)]
pub struct TakenExit {
    pub number: usize,
    pub values: Vec<u64>,
}

pub struct Outcome {
    pub result: u64,
    pub exit: Option<TakenExit>,
    memory: Vec<u64>,
}

impl World {
    pub fn new() -> World {
        const SIGNATURES: [(&[Type], Option<Type>); 5] = [
            (&[I64], Some(I64)),
            (&[I64; 6], Some(I64)),
            (&[F64, F64], Some(F64)),
            (&[I64, F64], Some(F64)),
            (&[I32, I8, I64], None),
        ];

        let target = Target::host().unwrap();
        let mut rng = Rng::with_seed(0);
        let initial_memory: Vec<u64> = (0..WORD_COUNT).map(|_| edgy_bits(&mut rng)).collect();
        let memory: Box<[Cell<u64>]> = initial_memory.iter().copied().map(Cell::new).collect();
        let base = memory.as_ptr() as usize;

        let callees = SIGNATURES.map(|(parameters, result)| Callee {
            code: compile(&target, callee(&target, base, parameters, result)),
            parameters,
            result,
        });
        World {
            thunk: compile(&target, thunk(&target, callees[0].code.address())),
            caller: compile(&target, caller(&target, base)),
            callees: callees.into(),
            target,
            memory,
            initial_memory,
            observer: Box::default(),
        }
    }

    /// The address of the middle of the data.
    pub fn data(&self) -> usize {
        self.memory[DATA].as_ptr() as usize
    }

    pub fn countdown(&self) -> usize {
        self.memory[COUNTDOWN].as_ptr() as usize
    }

    /// Builds a function that [`World::run`] can call.
    pub fn function(&self, body: impl FnOnce(&mut Emitter<'_>)) -> Function {
        let convention = self.target.isa.default_call_conv();
        build(&self.target, entry_signature(convention), body)
    }

    /// Reports the exit `number`, whose values are in the words at `words`, and returns.
    pub fn emit_exit(&self, emit: &mut Emitter<'_>, number: Value, words: Value) {
        let observer = emit.address(&raw const *self.observer as usize);
        let observe = emit.address(observe as *const () as usize);
        let convention = emit.func.signature.call_conv;
        emit.call_with_convention(convention, observe, &[observer, number, words], None);
        let zero = emit.word(0);
        emit.ins().return_(&[zero]);
    }

    pub fn compile_with_cranelift(&self, function: Function) -> Executable {
        compile(&self.target, function)
    }

    pub fn compile_quickly(&self, function: &Function, exits: &SideExits) -> QuickCode {
        let architecture = self.target.quick_architecture().unwrap();
        quick::assemble(function, exits, architecture, Listing::new(false)).unwrap()
    }

    /// Calls `code` with the address of the data and `arguments`, on fresh memory.
    pub fn run(
        &self,
        code: &Executable,
        exit_values: ExitValues,
        arguments: [u64; 5],
        countdown: u64,
    ) -> Outcome {
        type Caller = extern "C" fn(usize, &[u64; 5]) -> u64;

        self.observer.exit_values.replace(exit_values);
        let words = self.memory.as_ptr().cast::<u64>().cast_mut();
        // SAFETY: the words are in cells, and the two slices are equally long.
        unsafe { words.copy_from_nonoverlapping(self.initial_memory.as_ptr(), WORD_COUNT) };
        self.memory[COUNTDOWN].set(countdown);

        // SAFETY: the caller has this signature, and `code` touches only what is in this world.
        let caller = unsafe { std::mem::transmute::<usize, Caller>(self.caller.address()) };
        let result = caller(code.address(), &arguments);
        // SAFETY: nothing writes to the cells during the copy.
        let memory = unsafe { std::slice::from_raw_parts(words, WORD_COUNT) }.to_vec();
        assert_eq!(
            memory[FILLING..HELD],
            memory[HELD..][..FILLING_COUNT],
            "the code has changed its caller's registers"
        );
        Outcome {
            result,
            exit: self.observer.taken.take(),
            memory,
        }
    }
}

impl Outcome {
    pub fn difference_from(&self, expected: &Outcome) -> Option<String> {
        if self.exit != expected.exit {
            return Some(format!("{:x?}, not {:x?}", self.exit, expected.exit));
        }
        if self.result != expected.result {
            return Some(format!("{:#x}, not {:#x}", self.result, expected.result));
        }
        if self.memory == expected.memory {
            return None;
        }
        let index = (0..WORD_COUNT).find(|&index| self.memory[index] != expected.memory[index])?;
        let offset = (index as isize - DATA as isize) * WORD as isize;
        let [word, expected] = [self.memory[index], expected.memory[index]];
        Some(format!("{word:#x} at offset {offset}, not {expected:#x}"))
    }
}

/// Reads the values as the deoptimizer does. All NaNs count as one.
extern "C" fn observe(observer: &Observer, number: usize, words: *const u64) {
    let mut values = Vec::new();
    for &(saved, ty) in &observer.exit_values.borrow()[number] {
        let bits = match saved {
            Saved::Constant(bits) => bits,
            // SAFETY: the word is in the frame of the code that has called.
            Saved::Word(index) => unsafe { words.add(index as usize).read() },
        };
        if ty == F64 && f64::from_bits(bits).is_nan() {
            values.push(f64::NAN.to_bits());
        } else {
            values.push(bits & u64::MAX >> (u64::BITS - ty.bits()));
        }
    }
    observer.taken.set(Some(TakenExit { number, values }));
}

fn build(target: &Target, signature: Signature, body: impl FnOnce(&mut Emitter<'_>)) -> Function {
    let mut function = Function::with_name_signature(Default::default(), signature);
    let mut context = FunctionBuilderContext::new();
    let builder = FunctionBuilder::new(&mut function, &mut context);
    let mut emit = Emitter::new(builder, target.isa.default_call_conv());
    body(&mut emit);
    emit.finish(target);
    function
}

/// Without the optimizer, which could drop a store or the filling of a register.
fn compile(target: &Target, function: Function) -> Executable {
    let mut context = Context::for_function(function);
    let code = context.compile(&*target.isa, &mut ControlPlane::default());
    Executable::new(code.unwrap().code_buffer())
}

fn load_filling(emit: &mut Emitter<'_>, memory: usize) -> Vec<Value> {
    let load = |index: usize| {
        let ty = [I64, F64][index % 2];
        emit.load_at(ty, memory + (FILLING + index) * WORD)
    };
    (0..FILLING_COUNT).map(load).collect()
}

fn store_filling(emit: &mut Emitter<'_>, filling: &[Value], address: usize) {
    for (index, &value) in filling.iter().enumerate() {
        emit.store_at(value, address + index * WORD);
    }
}

fn caller(target: &Target, memory: usize) -> Function {
    let signature = signature(target.isa.default_call_conv(), [I64, I64], Some(I64));
    build(target, signature, |emit| {
        let [code, passed] = emit.begin();
        let filling = load_filling(emit, memory);
        let mut arguments = vec![emit.address(memory + DATA * WORD)];
        arguments.extend((0..5).map(|index| emit.load(I64, passed, index * WORD)));
        let result = emit.call(code, &arguments, I64);
        store_filling(emit, &filling, memory + HELD * WORD);
        emit.ins().return_(&[result]);
    })
}

/// Mixes its arguments into the trace, and returns that.
fn callee(target: &Target, memory: usize, parameters: &[Type], result: Option<Type>) -> Function {
    let convention = target.isa.default_call_conv();
    let signature = signature(convention, parameters.iter().copied(), result);
    build(target, signature, |emit| {
        let [] = emit.begin();
        let entry = emit.current_block().unwrap();
        let mut trace = emit.load_at(I64, memory + TRACE * WORD);
        for argument in emit.block_params(entry).to_vec() {
            let bits = match emit.type_of(argument) {
                F64 => emit.reinterpret(I64, argument),
                _ => emit.widen(argument),
            };
            let scaled = emit.ins().imul_imm_s(trace, 0x100_0000_01b3);
            trace = emit.ins().iadd(scaled, bits);
        }
        emit.store_at(trace, memory + TRACE * WORD);

        let filling = load_filling(emit, memory);
        store_filling(emit, &filling, memory + FILLING * WORD);

        let results = match result {
            None => vec![],
            Some(F64) => vec![emit.ins().fcvt_from_sint(F64, trace)],
            Some(_) => vec![trace],
        };
        emit.ins().return_(&results);
    })
}

/// `callee` takes a word and gives one.
fn thunk(target: &Target, callee: usize) -> Function {
    let signature = signature(CallConv::PreserveAll, [I64], None);
    build(target, signature, |emit| {
        let [address] = emit.begin();
        let word = emit.load(I64, address, 0);
        let callee = emit.address(callee);
        let result = emit.call(callee, &[word], I64);
        emit.store(result, address, 0);
        emit.ins().return_(&[]);
    })
}
