//! Tests run in child processes, since a panic under native frames aborts and a crash must cost one
//! test only.
//!
//! A worker is the same program with `--worker` added. It answers each line of its input with one
//! line.

use std::io::{self, BufRead, BufReader, Write};
use std::path::Path;
use std::process::{self, Child, ChildStdout, Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;
use std::{env, panic, thread};

/// How the answer starts if it is the worker's last.
pub const CRASHED: &str = "CRASH";

pub struct Worker {
    child: Child,
    answers: BufReader<ChildStdout>,
}

impl Worker {
    pub fn spawn(program: &Path) -> io::Result<Worker> {
        let mut command = Command::new(program);
        command
            .args(env::args_os().skip(1))
            .arg("--worker")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped());
        let mut child = command.spawn()?;
        let answers = BufReader::new(child.stdout.take().expect("it is piped"));
        Ok(Worker { child, answers })
    }

    pub fn ask(&mut self, test: &str) -> io::Result<String> {
        writeln!(self.child.stdin.as_ref().expect("it is piped"), "{test}")?;
        let mut answer = String::new();
        if self.answers.read_line(&mut answer)? == 0 {
            answer = format!("{CRASHED}: {}", self.child.wait()?);
        }
        Ok(answer.trim_end().to_owned())
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        // Waiting closes the worker's input, which ends it.
        let _ = self.child.wait();
    }
}

/// The child's side. A test that outlasts `patience` has ignored the engine's own time limit.
pub fn serve(patience: Duration, run: impl Fn(&str) -> String + Send + 'static) -> io::Result<()> {
    panic::set_hook(Box::new(|panic| crash(&panic.to_string())));
    let ((tests, queue), (verdicts, results)) = (mpsc::channel::<String>(), mpsc::channel());
    let work = move || queue.iter().try_for_each(|test| verdicts.send(run(&test)));
    thread::Builder::new().stack_size(16 << 20).spawn(work)?;
    for test in io::stdin().lines() {
        tests.send(test?).map_err(io::Error::other)?;
        let verdict = results
            .recv_timeout(patience)
            .unwrap_or_else(|_| crash("it could not be interrupted"));
        answer(&verdict);
    }
    Ok(())
}

fn answer(text: &str) {
    if writeln!(io::stdout(), "{}", text.replace(char::is_control, " ")).is_err() {
        process::exit(1);
    }
}

fn crash(cause: &str) -> ! {
    answer(&format!("{CRASHED}: {cause}"));
    process::exit(1)
}
