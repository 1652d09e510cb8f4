//! The end of a compilation: its code is installed, discarded or refused.
//!
//! The program has run on since the graph was built. Each assumption of the graph has a watch, so
//! the code is still right if its own watch holds.

use std::cell::Cell;
use std::time::Instant;

use tiderace_runtime::Vm;
use tiderace_runtime::function::FunctionData;
use tiderace_runtime::heap::Managed;
use tiderace_runtime::sampling::Activity;
use tiderace_runtime::tiering::{NativeCode, Tier};

use super::Jit;
use super::code::InstalledCode;
use super::compile::Started;
use super::heat::Heat;
use super::job::Outcome;
use super::trace::{code_name, place_name};

impl Jit {
    /// Advances the clock, and installs what is due.
    pub(super) fn pass_time(&self, vm: &mut Vm, ticks: u32) {
        self.release_dropped_sources(vm);
        for tier in [Tier::Quick, Tier::Optimizing] {
            let queue = self.queue_of(tier);
            queue.borrow_mut().advance(ticks);
            while queue.borrow().has_due() {
                let began = Instant::now();
                let first = vm.during(Activity::Waiting, |vm| {
                    queue.borrow_mut().take_first(&vm.interrupt)
                });
                self.stats.borrow_mut().time_waiting += began.elapsed();
                let Some((started, outcome)) = first else {
                    break;
                };
                // A refusal is in the log.
                _ = vm.during(Activity::Compiling, |vm| self.finish(vm, started, outcome));
            }
        }
    }

    /// Installs the code, unless one of its assumptions has already failed. It is an error only if
    /// the back end made no code, or there is no memory for it.
    pub(super) fn finish(
        &self,
        vm: &mut Vm,
        started: Started,
        outcome: Outcome,
    ) -> Result<(), String> {
        let code = started.code();
        let function = code.function;
        let tier = code.tier;
        let loop_header = started.loop_header;
        let heat = Heat::of(vm, function);
        heat.record(tier).is_being_compiled.set(false);
        let finished = outcome.inspect_err(|cause| self.refuse(vm, function, tier, cause))?;
        self.stats
            .borrow_mut()
            .of(tier)
            .add_times(&finished.stopwatch);

        let arena = &self.backend(vm)?.arena;
        let mut memory = arena
            .install(&finished.code)
            .inspect_err(|cause| self.refuse(vm, function, tier, cause))?;
        let name = || code_name(&function.tree, loop_header);
        if self.options.perf_map {
            let suffix = if tier == Tier::Quick { " (quick)" } else { "" };
            memory.announce_to_perf(&(name() + suffix));
        }

        let size = memory.size;
        code.entry.get_or_init(|| memory.entry());
        if let Some(direct_entry) = memory.direct_entry() {
            code.direct_entry.get_or_init(|| direct_entry);
        }
        memory.add_to_index(vm, Some(code), finished.sites);
        let installed = InstalledCode {
            _tallies: started.tallies,
            memory,
            exits: finished.exits,
            tables: finished.tables,
            number: started.number,
            loop_header,
            survived_exits: Cell::new(0),
            cold: started.cold,
        };
        attach_machine_code(vm, code, installed);

        if !code.watch.holds() {
            heat.record(tier).note_loss();
            let cause = "an assumption failed while it was compiled";
            self.trace_in(vm, tier, || format!("discarded {}: {cause}", name()));
            return Ok(());
        }

        heat.add_code(vm, loop_header, code);
        let is_best = tier == Tier::Optimizing || heat.code(Tier::Optimizing, None).is_none();
        if loop_header.is_none() && is_best {
            function.install(vm, code);
        }

        let inlined = started.inlined;
        self.trace_in(vm, tier, || {
            format!("compiled {}: {inlined} inlined, {size} bytes", name())
        });
        let mut stats = self.stats.borrow_mut();
        let totals = stats.of(tier);
        totals.compiled += 1;
        totals.osr += u64::from(loop_header.is_some());
        totals.inlined += inlined as u64;
        totals.code_bytes += size as u64;
        Ok(())
    }

    /// Keeps `function` out of `tier`, and reports why.
    pub(super) fn refuse(
        &self,
        vm: &mut Vm,
        function: Managed<FunctionData>,
        tier: Tier,
        cause: &str,
    ) {
        Heat::of(vm, function).record(tier).is_refused.set(true);
        self.stats.borrow_mut().of(tier).bailouts += 1;
        if tier == Tier::Optimizing {
            self.log.borrow_mut().add_bailout(&function.tree, cause);
        }
        self.trace_in(vm, tier, || {
            format!("refused {}: {cause}", place_name(&function.tree, None))
        });
    }
}

/// Makes `code` the owner of the machine code, and counts that memory toward the heap's size.
fn attach_machine_code(vm: &mut Vm, code: Managed<NativeCode>, installed: InstalledCode) {
    let table_bytes = size_of_val(&code.sites[..]) + size_of_val(&code.references[..]);
    let bytes = installed.bytes() + table_bytes;
    code.bytes.set(bytes);
    vm.heap.note_external_bytes(bytes);
    code.machine_code.get_or_init(|| Box::new(installed));
}
