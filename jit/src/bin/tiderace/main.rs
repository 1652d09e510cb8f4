//! The `tiderace` command, a client of the public library.

mod allocator;
mod compare;
mod diagnostics;
mod diff;
mod dump;
mod explain;
mod flags;
mod loader;
mod profile;
mod program;
mod repl;
mod sites;
mod style;
mod test;

use std::process::ExitCode;
use std::thread;

use clap::{Parser, Subcommand};
use tiderace::{Error, ErrorKind, Result};

/// Scripts recurse on the native stack once they are compiled, and the main thread's size is not
/// ours to choose.
const STACK_SIZE: usize = 16 << 20;

/// A JavaScript engine whose optimizing JIT explains every inlining decision
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true, after_help = EXIT_CODES)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    run: program::Run,
}

const EXIT_CODES: &str = "Exit codes: 1 for an uncaught exception, a failed test or a difference; 2 for wrong usage; 3 for a limit.";

#[derive(Subcommand)]
enum Command {
    /// Run files in order, in one global scope (the default)
    Run(program::Run),
    /// Run a program, and report each inlining decision
    Explain(explain::Explain),
    /// Run a program, and report where its time goes
    Profile(profile::Profile),
    /// Time a program with and without some flags or an edit
    Compare(compare::Compare),
    /// Run a program, and show the graph or the code of one function
    Dump(dump::Dump),
    /// Check the inlining expectations in the comments of files
    Test(test::Test),
    /// List the decisions that differ between two reports of `explain --format json`
    Diff(diff::Diff),
}

fn main() -> ExitCode {
    allocator::release_memory_early();
    match thread::Builder::new().stack_size(STACK_SIZE).spawn(execute) {
        Ok(thread) => thread
            .join()
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
        Err(error) => fail(&Error::new(format!("cannot start a thread: {error}"))),
    }
}

/// All the work is on one thread, since the allocator sets up fresh pages for each that it serves.
fn execute() -> ExitCode {
    let Cli { command, run } = Cli::parse();
    let outcome: Result<ExitCode> = match command.unwrap_or(Command::Run(run)) {
        Command::Run(run) => run.execute(),
        Command::Explain(explain) => explain.execute(),
        Command::Profile(profile) => profile.execute(),
        Command::Compare(compare) => compare.execute(),
        Command::Dump(dump) => dump.execute(),
        Command::Test(test) => test.execute(),
        Command::Diff(diff) => diff.execute(),
    };
    match outcome {
        // Ending the thread first would hand its pages over for nothing.
        Ok(code) if code == ExitCode::SUCCESS => std::process::exit(0),
        Ok(code) => code,
        Err(error) => fail(&error),
    }
}

fn fail(error: &Error) -> ExitCode {
    diagnostics::print(error);
    exit_code(error)
}

fn exit_code(error: &Error) -> ExitCode {
    ExitCode::from(match error.kind() {
        ErrorKind::Timeout | ErrorKind::Interrupted | ErrorKind::HeapLimit => 3,
        ErrorKind::Io | ErrorKind::Invalid | ErrorKind::NotCompiled | ErrorKind::Host => 2,
        _ => 1,
    })
}
