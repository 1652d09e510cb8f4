//! The deoptimizer, which compiled code calls when it takes an exit.
//!
//! It makes the cells that escape analysis removed, rebuilds one interpreter frame for the compiled
//! function and one for each inlined function that the exit is inside, and has the interpreter run
//! them. The native frame stays on the stack meanwhile and then returns their result, so no stack
//! is rewritten.
//!
//! It relies on the exit's description, which `tiderace_lowering::exit` explains.
#![allow(unsafe_code)]

use tiderace_frontend::tree::{Node, NodeId};
use tiderace_graph::ir::{BigIntRecipe, ExitReason, Field, InlineFrame, Rep, Tables};
use tiderace_lowering::exit::{ExitCell, ExitState, Source};
use tiderace_runtime::bigint::{JsBigInt, try_binary};
use tiderace_runtime::function::Closure;
use tiderace_runtime::heap::{Gc, List, Managed};
use tiderace_runtime::interpreter::{RebuiltFrame, resume};
use tiderace_runtime::native::{CellPart, Trampoline, rebuild_cell};
use tiderace_runtime::object::ShapeId;
use tiderace_runtime::tiering::{NativeCode, Tier};
use tiderace_runtime::{Value, Vm, trampoline};

use super::Jit;
use super::code::InstalledCode;
use super::diagnose::mismatch;

pub(super) const DEOPTIMIZE: Trampoline = trampoline!(deoptimize);

/// Gives what the compiled code is to return.
///
/// # Safety
/// `stored` must hold the words that the exit of this number describes.
unsafe extern "C" fn deoptimize(
    vm: &mut Vm,
    code: Managed<NativeCode>,
    exit_number: usize,
    stored: *const u64,
) -> Value {
    let installed = InstalledCode::of(&code);
    let exit = installed.exits.exits[exit_number];
    // A throw shares this exit with invalidation. No frame here has a handler for it.
    if exit.reason == ExitReason::Invalidated && code.watch.holds() {
        return Value::THROWN;
    }
    // A function without calls does not check the stack. It could otherwise leave, be called again
    // by the interpreter, and so on without end.
    if vm.is_far_out_of_stack() {
        vm.stack_overflow();
        return Value::THROWN;
    }

    // SAFETY: the caller promises it.
    let stored = unsafe { std::slice::from_raw_parts(stored, installed.exits.word_count) };
    let states = installed.exits.frames_of(exit);
    if let Some(jit) = Jit::of(vm) {
        let mismatch = exit.shapes.and_then(|(expected, found)| {
            let (found, _) = read(found, stored, &[]);
            mismatch(vm, &installed.tables[expected].ids, ShapeId(found as u32))
        });
        jit.note_exit(vm, code, callee_of(states[0], stored), exit, mismatch);
    }
    let cells = rebuild_cells(vm, &states, stored);

    // The collector does not see these registers, so nothing may be allocated from here until the
    // frames are on the interpreter's stack.
    let mut frames: Vec<FrameValues<'_>> = states
        .iter()
        .map(|state| FrameValues::new(&installed.tables, state, stored, &cells))
        .collect();
    let mut is_throwing = false;
    if let Some(result) = exit.result {
        let result = value_of(result, stored, &cells);
        is_throwing = result == Value::THROWN;
        if !is_throwing {
            let waiting = frames.last_mut().expect("an exit has a frame");
            waiting.complete_call(result);
        }
    }

    // Quick code counts each invocation.
    let is_counted = code.tier == Tier::Quick;
    let rebuilt: Vec<RebuiltFrame<'_>> = frames
        .iter()
        .map(|frame| frame.as_rebuilt(is_counted))
        .collect();
    let was_entered_at_loop = installed.loop_header.is_some();
    resume(vm, &rebuilt, is_throwing, was_entered_at_loop)
}

/// An interpreter frame that is not on the interpreter's stack yet.
struct FrameValues<'a> {
    frame: &'a InlineFrame,
    /// Where the interpreter goes on.
    operation: NodeId,
    registers: Vec<Value>,
}

impl<'a> FrameValues<'a> {
    fn new(tables: &'a Tables, state: &ExitState, stored: &[u64], cells: &[Value]) -> Self {
        let frame = &tables[state.place.frame];
        let mut registers = vec![Value::UNDEFINED; frame.tree.frame_size.into()];
        for &(register, source) in &state.registers {
            registers[register.index()] = value_of(source, stored, cells).canonical();
        }
        FrameValues {
            frame,
            operation: state.place.operation,
            registers,
        }
    }

    /// Gives the operation the result of its call, and moves on to the next one.
    fn complete_call(&mut self, result: Value) {
        if let Node::Op(op) = self.frame.tree.node(self.operation) {
            if let Some(register) = op.result() {
                self.registers[register.index()] = result;
            }
            self.operation = self.operation.next();
        }
    }

    fn as_rebuilt(&self, is_counted: bool) -> RebuiltFrame<'_> {
        RebuiltFrame {
            function: self.frame.function(),
            feedback: self.frame.feedback(),
            node: self.operation,
            kind: self.frame.kind,
            is_counted,
            registers: &self.registers,
        }
    }
}

/// The closure that the compiled code was called as. It has escaped, so it is no removed cell.
fn callee_of(outermost: &ExitState, stored: &[u64]) -> Gc<Closure> {
    let first = outermost.registers.first();
    let callee = first.and_then(|&(_, source)| value_of(source, stored, &[]).cast());
    callee.expect("a state begins with its callee")
}

/// Makes the cells that escape analysis removed, in the order in which `Source::Cell` numbers them.
fn rebuild_cells(vm: &mut Vm, states: &[&ExitState], stored: &[u64]) -> List {
    let mut cells = List::new();
    for cell in states.iter().flat_map(|state| &state.cells) {
        let (size, fields) = match cell {
            ExitCell::Fields { size, fields } => (*size, fields),
            ExitCell::BigInt(recipe, operands) => {
                let bigint = rebuild_bigint(vm, *recipe, operands, stored, &cells);
                cells.push(vm, bigint.into());
                continue;
            }
        };
        let mut parts = Vec::with_capacity(fields.len());
        for &(field, source) in fields {
            let (mut bits, rep) = read(source, stored, &cells);
            if let Field::Element(_) = field {
                bits = boxed(bits, rep).bits();
            } else if field.rep() == Rep::Tagged {
                bits = boxed(bits, rep).canonical().bits();
            }
            parts.push(CellPart {
                offset: field.offset(),
                size: field.size(),
                bits,
            });
        }
        // SAFETY: the parts are what the code would have stored in the cell.
        let rebuilt = unsafe { rebuild_cell(vm, size, &parts) };
        cells.push(vm, rebuilt);
    }
    cells
}

fn rebuild_bigint(
    vm: &mut Vm,
    recipe: BigIntRecipe,
    operands: &[Source],
    stored: &[u64],
    cells: &[Value],
) -> Gc<JsBigInt> {
    match (recipe, operands) {
        (BigIntRecipe::OfWord(signedness), &[word]) => {
            let (bits, _) = read(word, stored, cells);
            JsBigInt::from_i128(vm, signedness.value_of(bits))
        }
        (BigIntRecipe::Binary(op), &[left, right]) => {
            let [left, right] = [left, right].map(|operand| {
                let bigint = value_of(operand, stored, cells).as_bigint();
                bigint.expect("the code has checked the types of the operands")
            });
            try_binary(vm, op, left, right).expect("the code has checked their sizes")
        }
        _ => unreachable!("a recipe has its number of operands"),
    }
}

fn value_of(source: Source, stored: &[u64], cells: &[Value]) -> Value {
    let (bits, rep) = read(source, stored, cells);
    boxed(bits, rep)
}

/// The bits that `source` names, and their representation.
fn read(source: Source, stored: &[u64], cells: &[Value]) -> (u64, Rep) {
    match source {
        Source::Constant(bits, rep) => (bits, rep),
        Source::Stored(index, rep) => (stored[index as usize], rep),
        Source::Cell(index) => (cells[index as usize].bits(), Rep::Tagged),
    }
}

fn boxed(bits: u64, rep: Rep) -> Value {
    match rep {
        Rep::Int32 => Value::int(bits as i32),
        Rep::Float64 => Value::number(f64::from_bits(bits)),
        Rep::Bool => Value::from(bits as u8 != 0),
        // SAFETY: it was a live value of the code, whose frame is still on the stack.
        _ => unsafe { Value::from_bits(bits) },
    }
}
