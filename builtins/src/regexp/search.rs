//! One search, with the pattern's machine code or with the matcher.
//!
//! A search starts over when it needs a larger stack, which is first held against the heap limit,
//! and when it runs for so long that its pattern becomes hot.

use tiderace_regexp::{Abort, Regex, Unit, WORK_PER_POLL};
use tiderace_runtime::heap::Gc;
use tiderace_runtime::string::{Chars, JsString};
use tiderace_runtime::tuning::regexp::WORK_PER_SEARCH;
use tiderace_runtime::{JsResult, Vm};

use super::pattern::{Native, Pattern};
use super::state::{State, state};

/// A match becomes the last match.
pub(super) fn search(
    vm: &mut Vm,
    pattern: &Pattern,
    subject: Gc<JsString>,
    start: usize,
    sticky: bool,
) -> JsResult<bool> {
    let found = match subject.chars(vm) {
        Chars::Latin1(input) => search_in(vm, pattern, &pattern.latin1, input, start, sticky)?,
        Chars::Wide(input) => search_in(vm, pattern, &pattern.utf16, input, start, sticky)?,
    };
    if found {
        let State { scratch, last, .. } = state(vm);
        (last.subject, last.input) = (Some(subject), Some(subject));
        scratch.take_captures(pattern, &mut last.captures);
    }
    vm.poll()?;
    Ok(found)
}

#[inline(always)]
fn search_in<U: Unit>(
    vm: &mut Vm,
    regex: &Regex,
    native: &Native<U>,
    input: &[U],
    start: usize,
    sticky: bool,
) -> JsResult<bool> {
    if let Some(code) = native.code()
        && let Ok(found) = regex.search_natively(code, input, start, sticky, &mut state(vm).scratch)
    {
        return Ok(found);
    }
    let outcome = search_until_answered(vm, regex, native, input, start, sticky);
    state(vm).scratch.reset_stack();
    outcome
}

#[inline(never)]
fn search_until_answered<U: Unit>(
    vm: &mut Vm,
    regex: &Regex,
    native: &Native<U>,
    input: &[U],
    start: usize,
    sticky: bool,
) -> JsResult<bool> {
    loop {
        if native.is_due() {
            native.compile(vm, regex);
            state(vm).count_cached_bytes(native.size());
            vm.heap.note_external_bytes(native.size());
        }
        let scratch = &mut vm.library_state.get_mut::<State>().scratch;
        let larger_stack = scratch.larger_stack_bytes();
        let outcome = match native.code() {
            // The matcher often needs fewer entries, so it has the last word.
            Some(code) if larger_stack.is_some() => {
                regex.search_natively(code, input, start, sticky, scratch)
            }
            _ => {
                let should_stop = || {
                    native.count_work(WORK_PER_POLL);
                    vm.interrupt.is_requested() || native.is_due()
                };
                let outcome = regex.search(input, start, sticky, scratch, &should_stop);
                native.count_work(WORK_PER_SEARCH + scratch.take_work());
                outcome
            }
        };
        match (outcome, larger_stack) {
            (Ok(found), _) => return Ok(found),
            (Err(Abort::Interrupted), _) => vm.poll()?,
            (Err(Abort::StackExhausted), Some(bytes)) => {
                vm.check_allocation(bytes)?;
                state(vm).scratch.grow_stack();
            }
            (Err(abort), None) => return Err(vm.range_error(abort.to_string())),
        }
    }
}
