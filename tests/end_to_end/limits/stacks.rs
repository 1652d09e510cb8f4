//! The engine on stacks other than a large thread's own: a small thread's, `stacker`'s and a
//! coroutine's.

use std::arch::asm;
use std::thread;

use tiderace::{Context, Engine, Function, Result};

/// Runs a job on some stack.
type Switch = fn(&mut dyn FnMut());

const SWITCHES: [Switch; 3] = [in_place, on_grown_stack, on_coroutine_stack];

fn in_place(job: &mut dyn FnMut()) {
    job();
}

fn on_grown_stack(job: &mut dyn FnMut()) {
    stacker::grow(256 << 10, job);
}

/// As in a coroutine, the stack is one that neither the system nor `stacker` knows.
#[allow(unsafe_code)]
fn on_coroutine_stack(mut job: &mut dyn FnMut()) {
    extern "C" fn start(job: &mut &mut dyn FnMut()) {
        job();
    }

    let mut memory = vec![0u128; 16 << 10];
    let top = memory.as_mut_ptr_range().end;
    // SAFETY: the memory is aligned and outlives the job, and a callee-saved register keeps the old
    // stack pointer.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        asm!(
            "mov r12, rsp", "mov rsp, rsi", "call {start}", "mov rsp, r12",
            start = sym start, in("rdi") &raw mut job, in("rsi") top, out("r12") _, clobber_abi("C"),
        );
        #[cfg(target_arch = "aarch64")]
        asm!(
            "mov x20, sp", "mov sp, x1", "bl {start}", "mov sp, x20",
            start = sym start, in("x0") &raw mut job, in("x1") top, out("x20") _, clobber_abi("C"),
        );
    }
}

fn switched<T>(switch: Switch, mut job: impl FnMut() -> T) -> T {
    let mut result = None;
    switch(&mut || result = Some(job()));
    result.unwrap()
}

/// Defines `elsewhere(f)`, which collects garbage and calls `f` on the other stack.
fn define_elsewhere(cx: &mut Context, switch: Switch) {
    let elsewhere = Function::new(
        cx,
        "elsewhere",
        move |cx, (callback,): (Function,)| -> Result<String> {
            switched(switch, || {
                cx.collect_garbage();
                callback.call(cx, ())
            })
        },
    );
    cx.globals().set(cx, "elsewhere", elsewhere).unwrap();
}

#[test]
fn values_that_only_outer_frames_hold_survive_a_callback_on_another_stack() {
    // `JSON.parse` holds its tree in native frames, and compiled code its locals.
    let program = "
        function nest(depth) {
            const local = { text: 'level ' + depth };
            const churn = () => Array.from({ length: 300 }, (_, i) => ({ text: 'garbage ' + i })).length;
            const inner = () => (churn(), depth ? nest(depth - 1) : 'end');
            const parsed = JSON.parse('[0, [\"kept\"]]', (key, value) => (value === 0 ? elsewhere(inner) : value));
            return `${local.text} ${parsed[1]}, ${parsed[0]}`;
        }
        for (var i = 0, last; i < 20; i++) last = nest(2);
        last";
    for switch in SWITCHES {
        let mut engine = Engine::builder()
            .jit_threshold(5)
            .sync_compile(true)
            .stress_gc(97)
            .build();
        define_elsewhere(&mut engine, switch);
        assert_eq!(
            engine.eval::<String>(program).unwrap(),
            "level 2 kept, level 1 kept, level 0 kept, end"
        );
        assert!(engine.stats().compiled > 0);
    }
}

#[test]
fn each_stack_has_its_own_limit() {
    let program = "
        const overflow = () => {
            let depth = 0;
            const o = { toString: () => (depth++, [o].join()) };
            try { o.toString() } catch (error) { return `${error.name} ${depth > 100}` }
        };
        [elsewhere(overflow), overflow()].join()";
    for switch in SWITCHES {
        let mut engine = Engine::new();
        define_elsewhere(&mut engine, switch);
        assert_eq!(
            engine.eval::<String>(program).unwrap(),
            "RangeError true,RangeError true"
        );
    }
}

#[test]
fn recursion_through_fresh_stacks_ends() {
    let program =
        "const again = () => elsewhere(again); try { again() } catch (error) { error.name }";
    for switch in SWITCHES {
        let mut engine = Engine::builder().max_stack(1 << 20).build();
        define_elsewhere(&mut engine, switch);
        assert_eq!(engine.eval::<String>(program).unwrap(), "RangeError");
    }
}

#[test]
fn scripts_run_from_a_stack_that_is_small_or_unknown() {
    let program = "
        let nested = [];
        for (let i = 0; i < 1e5; i++) nested = [nested];
        try { JSON.stringify(nested) } catch (error) { error.name + JSON.stringify([[6 * 7]]) }";
    for switch in SWITCHES {
        let run = move || switched(switch, || Engine::new().eval::<String>(program));
        let result = thread::Builder::new()
            .stack_size(192 << 10)
            .spawn(run)
            .unwrap()
            .join()
            .unwrap();
        assert_eq!(result.unwrap(), "RangeError[[42]]");
    }
}
