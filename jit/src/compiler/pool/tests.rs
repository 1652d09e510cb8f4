//! Each job here is refused, with a cause that the test can recognize.

use std::sync::mpsc::{Sender, channel};
use std::time::Instant;

use tiderace_runtime::{Interrupt, Limit};

use super::Priority::{Normal, Urgent};
use super::*;

const TIMEOUT: Duration = Duration::from_secs(30);
const COMPILE_THREAD: &str = "tiderace-compiler";

fn pool_of(max_threads: usize) -> Arc<Pool> {
    Pool::new(Settings::for_cores(max_threads + 1))
}

fn wait(ticket: &mut Ticket) -> String {
    let outcome = ticket.wait(&Interrupt::default()).unwrap();
    outcome.err().unwrap()
}

fn wait_until(condition: impl Fn() -> bool) {
    let began = Instant::now();
    while !condition() {
        assert!(began.elapsed() < TIMEOUT);
        thread::sleep(Duration::from_millis(1));
    }
}

fn name_the_thread() -> Outcome {
    Err(thread::current().name().unwrap().to_owned())
}

fn this_thread() -> String {
    name_the_thread().err().unwrap()
}

/// Keeps one thread busy until the result is dropped.
fn occupy(pool: &Arc<Pool>) -> Sender<()> {
    let (release, released) = channel();
    let (start, started) = channel();
    let work = move || {
        start.send(()).unwrap();
        _ = released.recv();
        name_the_thread()
    };
    let _ticket = pool.submit(work, Normal, false);
    started.recv_timeout(TIMEOUT).unwrap();
    release
}

/// Submits a job that sends `name` to `log` when it runs.
fn submit_logged(pool: &Arc<Pool>, log: &Sender<char>, name: char, priority: Priority) -> Ticket {
    let log = log.clone();
    let work = move || {
        log.send(name).unwrap();
        name_the_thread()
    };
    pool.submit(work, priority, false)
}

#[test]
fn one_core_is_left_to_the_engine() {
    let threads = [1, 2, 3, 5, 64].map(|cores| Settings::for_cores(cores).max_threads);
    assert_eq!(threads, [1, 1, 2, 4, MAX_THREADS]);
}

#[test]
fn threads_start_as_they_are_needed_up_to_the_limit() {
    let pool = pool_of(2);
    assert_eq!(pool.lock().threads, 0);
    let first = occupy(&pool);
    assert_eq!(pool.lock().threads, 1);
    let _second = occupy(&pool);
    let mut third = pool.submit(name_the_thread, Normal, false);
    assert_eq!(pool.lock().threads, 2);

    drop(first);
    assert_eq!(wait(&mut third), COMPILE_THREAD);
}

#[test]
fn an_idle_thread_ends_and_the_next_job_starts_another() {
    let pool = Pool::new(Settings {
        max_idle_time: Duration::from_millis(1),
        ..Settings::for_cores(2)
    });
    for _ in 0..20 {
        let mut ticket = pool.submit(name_the_thread, Normal, false);
        assert_eq!(wait(&mut ticket), COMPILE_THREAD);
        wait_until(|| pool.lock().threads == 0);
    }
}

#[test]
fn awaited_jobs_run_first_then_urgent_ones_and_cancelled_ones_never() {
    let pool = pool_of(1);
    let occupied = occupy(&pool);
    let (log, logged) = channel();
    let _a = submit_logged(&pool, &log, 'a', Normal);
    let _b = submit_logged(&pool, &log, 'b', Urgent);
    let cancelled = submit_logged(&pool, &log, 'c', Urgent);
    let _d = submit_logged(&pool, &log, 'd', Normal);
    let _e = submit_logged(&pool, &log, 'e', Urgent);
    let mut awaited = submit_logged(&pool, &log, 'f', Normal);
    let mut awaited_and_cancelled = submit_logged(&pool, &log, 'g', Normal);
    assert!(awaited.poll().is_none());
    assert!(awaited_and_cancelled.poll().is_none());

    drop((cancelled, awaited_and_cancelled, log));
    drop(occupied);
    assert_eq!(logged.iter().collect::<String>(), "fbead");
}

#[test]
fn the_waiting_thread_runs_a_cheap_job_that_has_not_started() {
    let pool = pool_of(1);
    let _occupied = occupy(&pool);
    let mut ticket = pool.submit(name_the_thread, Normal, true);
    assert_eq!(wait(&mut ticket), this_thread());
}

#[test]
fn an_interrupt_ends_the_wait_and_the_outcome_comes_later() {
    for is_cheap in [false, true] {
        let pool = pool_of(1);
        let occupied = occupy(&pool);
        let mut ticket = pool.submit(name_the_thread, Normal, is_cheap);
        let interrupt = Interrupt::default();
        interrupt.request(Limit::Interrupted);
        assert!(ticket.wait(&interrupt).is_none());
        assert!(interrupt.is_requested());

        drop(occupied);
        wait_until(|| pool.lock().queue.is_empty());
        assert_eq!(wait(&mut ticket), COMPILE_THREAD);
    }
}

#[test]
fn a_panic_is_a_refusal_on_either_thread_and_the_pool_lives_on() {
    let pool = pool_of(1);
    let mut on_pool = pool.submit(|| panic!("no registers"), Normal, false);
    assert_eq!(wait(&mut on_pool), "the compiler panicked: no registers");

    let _occupied = occupy(&pool);
    let mut here = pool.submit(|| panic!("no registers"), Normal, true);
    assert_eq!(wait(&mut here), "the compiler panicked: no registers");
}

#[test]
fn a_job_that_gets_no_thread_runs_at_once() {
    let pool = Pool::new(Settings {
        stack_bytes: 1 << 60,
        ..Settings::for_cores(2)
    });
    let mut ticket = pool.submit(name_the_thread, Normal, false);
    assert_eq!(ticket.poll().unwrap().err(), Some(this_thread()));
}

#[test]
fn the_threads_of_a_parent_process_do_not_count() {
    let pool = pool_of(1);
    *pool.lock() = State {
        process: process::id() + 1,
        threads: 1,
        busy: 1,
        ..State::default()
    };
    let mut ticket = pool.submit(name_the_thread, Normal, false);
    wait_until(|| pool.lock().queue.is_empty());
    assert_eq!(wait(&mut ticket), COMPILE_THREAD);
}

#[test]
fn many_engines_each_get_their_own_outcomes() {
    let pool = pool_of(2);
    let run_engine = |engine: usize| {
        for job in 0..200 {
            let name = format!("{engine}.{job}");
            let cause = name.clone();
            let mut ticket = pool.submit(move || Err(cause), Normal, job % 2 == 0);
            if job % 3 != 0 {
                assert_eq!(wait(&mut ticket), name);
            }
        }
    };
    thread::scope(|scope| {
        for engine in 0..4 {
            scope.spawn(move || run_engine(engine));
        }
    });
    assert!(pool.lock().queue.is_empty());
}
