//! What the JIT knows of one function: how much it has run, and how its earlier code has fared.

use std::cell::{Cell, RefCell};

use tiderace_frontend::tree::NodeId;
use tiderace_graph::Speculation;
use tiderace_runtime::Vm;
use tiderace_runtime::function::{Entry, FunctionData};
use tiderace_runtime::heap::{Managed, Trace, Tracer};
use tiderace_runtime::tiering::NativeCode;
use tiderace_runtime::tuning::speculation::{
    FIRST_COLD_EXIT_LIMIT, MAX_COLD_LOSSES, MAX_LOSSES, OPERATIONS_PER_COLD_EXIT,
};

use super::code::InstalledCode;
use super::options::JitOptions;

#[derive(Default)]
pub(super) struct Heat {
    /// The countdown that the function was last given.
    pub granted: Cell<u32>,
    /// Calls and loop turns since it last lost its code.
    pub ticks: Cell<u32>,
    /// Loop turns since the invocation count last changed, and that count.
    pub turns: Cell<(u32, u32)>,
    pub has_code: Cell<bool>,
    pub is_being_compiled: Cell<bool>,
    pub is_refused: Cell<bool>,
    /// A native has asked for code at the next call, or at the next loop turn.
    pub wants_code: Cell<bool>,
    pub wants_loop_code: Cell<bool>,
    losses: Cell<u32>,
    pub cold_losses: Cell<u32>,
    loops: RefCell<Vec<LoopCode>>,
}

struct LoopCode {
    header: NodeId,
    /// A collection drops code that is no longer valid, with its constants. The entry stays until
    /// the loss is noticed.
    code: Option<Managed<NativeCode>>,
}

impl LoopCode {
    fn if_valid(&self) -> Option<Managed<NativeCode>> {
        self.code.filter(|code| code.watch.holds())
    }
}

impl Trace for Heat {
    fn trace(&self, tracer: &mut Tracer<'_>) {
        for entry in self.loops.borrow_mut().iter_mut() {
            entry.code = entry.if_valid();
            entry.code.trace(tracer);
        }
    }
}

/// The heat in its cell.
#[derive(Clone, Copy)]
pub(super) struct HeatCell(Managed<Heat>);

impl std::ops::Deref for HeatCell {
    type Target = Heat;

    fn deref(&self) -> &Heat {
        &self.0
    }
}

impl HeatCell {
    pub fn add_loop_code(self, vm: &mut Vm, header: NodeId, code: Managed<NativeCode>) {
        self.loops
            .borrow_mut()
            .retain(|entry| entry.header != header);
        self.loops.borrow_mut().push(LoopCode {
            header,
            code: Some(code),
        });
        vm.heap.write_barrier(self.0);
    }
}

impl Heat {
    pub fn of(vm: &mut Vm, function: Managed<FunctionData>) -> HeatCell {
        HeatCell(function.jit_state.get().cast().unwrap_or_else(|| {
            let heat = vm.manage(Heat::default());
            // Until now the cell held the first countdown, if there was one.
            heat.granted.set(
                function
                    .jit_state
                    .replace(heat.into())
                    .as_int()
                    .unwrap_or(0) as u32,
            );
            vm.heap.write_barrier(function);
            heat
        }))
    }

    /// A watch invalidates code without telling the JIT, which finds out here.
    pub fn notice_losses(&self, function: &FunctionData) {
        let lost_loops = self
            .loops
            .borrow_mut()
            .extract_if(.., |entry| entry.if_valid().is_none())
            .count();
        let has_lost_code =
            self.has_code.replace(function.code.get().is_some()) && function.code.get().is_none();
        if has_lost_code || lost_loops > 0 {
            self.note_loss();
        }
    }

    pub fn note_loss(&self) {
        self.losses.update(|losses| losses.saturating_add(1));
        self.ticks.set(0);
        self.turns.set((0, 0));
    }

    /// The first wait after a loss is short, since most of the feedback is still good. Later ones
    /// grow.
    pub fn needed_ticks(&self, options: &JitOptions) -> u32 {
        match self.losses.get() {
            0 => options.threshold,
            _ if options.is_eager() => 1,
            losses => options
                .threshold
                .div_ceil(4)
                .saturating_mul(1 << (losses / 2).min(8)),
        }
    }

    pub fn speculation(&self, options: &JitOptions) -> Speculation {
        match self.losses.get() {
            MAX_LOSSES.. => Speculation::None,
            _ if options.is_eager() || self.cold_losses.get() >= MAX_COLD_LOSSES => {
                Speculation::OnWhatRan
            }
            _ => Speculation::Full,
        }
    }

    /// Whether exits to what had never run have cost about as much as compiling again would. The
    /// limit doubles each time.
    pub fn has_too_many_cold_exits(&self, code: &InstalledCode) -> bool {
        let limit =
            FIRST_COLD_EXIT_LIMIT + (code.tables.places.len() / OPERATIONS_PER_COLD_EXIT) as u32;
        code.cold_exits.get() >= limit << self.cold_losses.get().min(MAX_COLD_LOSSES)
    }

    pub fn loop_entry(&self, header: NodeId) -> Option<Entry> {
        let found = self
            .loops
            .borrow()
            .iter()
            .find(|entry| entry.header == header)?
            .if_valid()?;
        Some(InstalledCode::of(&found).memory.entry())
    }

    pub fn invalidate(&self, function: &FunctionData) {
        let loops: Vec<_> = self
            .loops
            .borrow()
            .iter()
            .filter_map(LoopCode::if_valid)
            .collect();
        function
            .code
            .get()
            .into_iter()
            .chain(loops)
            .for_each(|code| code.watch.fire());
    }
}
