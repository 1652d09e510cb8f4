//! The deoptimizer: it rebuilds an interpreter frame for each function that an exit is inside, and
//! runs them.
#![allow(unsafe_code)]

use tiderace_frontend::tree::Node;
use tiderace_graph::ir::{ExitReason, Place, Rep};
use tiderace_lowering::exit::{Exit, ExitState, Source};
use tiderace_runtime::function::Closure;
use tiderace_runtime::heap::{Gc, List, Managed};
use tiderace_runtime::interpreter::{RebuiltFrame, resume};
use tiderace_runtime::native::{CellPart, rebuild_cell};
use tiderace_runtime::tiering::NativeCode;
use tiderace_runtime::{Value, Vm};

use super::code::InstalledCode;
use super::{Jit, place_name};

/// Gives what the compiled code is to return.
///
/// # Safety
/// `stored` must hold the values that the exit of this number describes.
pub(super) unsafe extern "C" fn deoptimize(
    vm: &mut Vm,
    code: Managed<NativeCode>,
    exit: usize,
    stored: *const u64,
) -> Value {
    let installed = InstalledCode::of(code.get_ref());
    let exit = installed.exits.exits[exit];
    let state = &installed.exits.states[exit.state];
    // SAFETY: the caller promises it.
    let stored = unsafe { std::slice::from_raw_parts(stored, state.value_count) };
    let result = state.is_in_call.then(|| boxed(stored[0], Rep::Tagged));
    if exit.reason == ExitReason::Invalidated && code.watch.holds() {
        // Then the call has thrown, and no frame here has a handler.
        return Value::THROWN;
    }
    // A function without calls checks no stack, and could otherwise leave and be called again
    // without end.
    if vm.is_far_out_of_stack() {
        vm.stack_overflow();
        return Value::THROWN;
    }

    let mut states: Vec<_> = std::iter::successors(Some(state), |inner| {
        installed.exits.states.get(inner.caller?)
    })
    .collect();
    states.reverse();
    let callee = states[0]
        .registers
        .first()
        .and_then(|&(_, callee)| value_of(callee, stored, &[]).cast());
    if let Some(jit) = Jit::of(vm) {
        jit.note_exit(
            vm,
            code,
            callee.expect("a state begins with its callee"),
            exit,
        );
    }
    let cells = rebuild_cells(vm, &states, stored);
    // Nothing is allocated from here until the frames are on the interpreter's stack.
    let mut registers: Vec<Vec<Value>> = Vec::with_capacity(states.len());
    for frame in &states {
        let size = installed.tables[frame.place.frame].tree.frame_size;
        let values = registers.push_mut(vec![Value::UNDEFINED; size.into()]);
        frame.registers.iter().for_each(|&(register, source)| {
            values[register.index()] = value_of(source, stored, &cells)
        });
    }
    let mut places: Vec<Place> = states.iter().map(|frame| frame.place).collect();
    if let Some(result) = result.filter(|&result| result != Value::THROWN)
        && let Some((place, values)) = places.last_mut().zip(registers.last_mut())
        && let Node::Op(op) = installed.tables[place.frame].tree.node(place.operation)
    {
        op.result()
            .into_iter()
            .for_each(|register| values[register.index()] = result);
        place.operation = place.operation.next();
    }
    let frames = places
        .iter()
        .zip(&registers)
        .map(|(&place, registers)| RebuiltFrame {
            function: installed.tables[place.frame].function(),
            feedback: installed.tables[place.frame].feedback(),
            node: place.operation,
            kind: installed.tables[place.frame].kind,
            registers,
        });
    resume(
        vm,
        &frames.collect::<Vec<_>>(),
        result == Some(Value::THROWN),
        installed.loop_header.is_some(),
    )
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

fn raw(source: Source, stored: &[u64], cells: &[Value]) -> (u64, Rep) {
    match source {
        Source::Constant(bits, rep) => (bits, rep),
        Source::Stored(index, rep) => (stored[index as usize], rep),
        Source::Cell(index) => (cells[index as usize].bits(), Rep::Tagged),
    }
}

fn value_of(source: Source, stored: &[u64], cells: &[Value]) -> Value {
    let (bits, rep) = raw(source, stored, cells);
    boxed(bits, rep)
}

/// The cells that escape analysis left out.
fn rebuild_cells(vm: &mut Vm, states: &[&ExitState], stored: &[u64]) -> List {
    let mut cells = List::new();
    for cell in states.iter().flat_map(|state| &state.cells) {
        let parts = cell.fields.iter().map(|&(field, source)| {
            let is_value = field.rep() == Rep::Tagged;
            let bits = if is_value {
                value_of(source, stored, &cells).bits()
            } else {
                raw(source, stored, &cells).0
            };
            CellPart {
                offset: field.offset(),
                size: field.size(),
                bits,
            }
        });
        // SAFETY: the parts are what the code would have stored in the cell.
        let rebuilt = unsafe { rebuild_cell(vm, cell.size, &parts.collect::<Vec<_>>()) };
        cells.push(vm, rebuilt);
    }
    cells
}

impl Jit {
    /// A failed guard changes what the next compilation will assume: the interpreter widens the
    /// feedback as it does the operation again, and the count of failures covers what feedback
    /// cannot tell.
    fn note_exit(&self, vm: &mut Vm, code: Managed<NativeCode>, root: Gc<Closure>, exit: Exit) {
        let installed = InstalledCode::of(&code);
        let place = installed.tables[exit.origin];
        let (function, feedback) = (
            installed.tables[place.frame].function(),
            installed.tables[place.frame].feedback(),
        );
        let reason = match exit.reason {
            ExitReason::FirstCatch if !code.watch.holds() => ExitReason::Invalidated,
            reason => reason,
        };
        match reason {
            ExitReason::Invalidated => {}
            ExitReason::Stress => self
                .stress_countdown
                .set(self.options.stress_deopt.unwrap_or(0)),
            ExitReason::NeverRan | ExitReason::FirstCatch => self.note_cold_exit(vm, code, root),
            _ => {
                function.failures.note(
                    &feedback,
                    place.operation,
                    installed.number,
                    self.started.get(),
                );
                code.watch.fire();
            }
        }
        if !matches!(reason, ExitReason::Invalidated | ExitReason::Stress) {
            let tables = &installed.tables;
            let frames = std::iter::successors(Some(&tables[place.frame]), |inner| {
                Some(&tables[tables[inner.caller?].frame])
            });
            frames.for_each(|frame| frame.feedback().reopen());
        }
        self.stats.borrow_mut().deopts += 1;
        self.trace(vm, || {
            let root = &code.function.tree.display_name;
            format!(
                "deoptimized {root} in {}: {}",
                place_name(&function.tree, Some(place.operation)),
                reason.name()
            )
        });
        self.log.borrow_mut().add_deoptimization(
            &code.function.tree,
            &function.tree,
            place.operation,
            reason,
        );
    }
}
