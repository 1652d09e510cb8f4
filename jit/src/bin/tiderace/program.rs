//! Running a program, which every subcommand does in the same way.

use std::io::{self, IsTerminal, Read, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::{Duration, Instant};
use std::{fs, mem};

use clap::Args;
use tiderace::{Engine, EngineBuilder, Error, FileLoader, Result, Source, Value, ValueKind};

use crate::flags::EngineFlags;
use crate::{diagnostics, repl};

#[derive(Args)]
pub struct Run {
    #[command(flatten)]
    program: Program,
}

#[derive(Args)]
pub struct Program {
    /// The files to run; - is standard input. Without any, a terminal gets a REPL
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Run CODE, after the files
    #[arg(short, long, value_name = "CODE", allow_hyphen_values = true)]
    eval: Option<String>,
    /// Run everything as modules, not only .mjs files
    #[arg(long)]
    pub module: bool,
    /// Print the value of the last statement
    #[arg(short, long)]
    print: bool,
    /// Write the engine's totals to FILE, as JSON
    #[arg(long, value_name = "FILE")]
    stats: Option<PathBuf>,
    #[command(flatten)]
    pub flags: EngineFlags,
}

impl Run {
    pub fn execute(self) -> Result<ExitCode> {
        let (engine, code) = self.program.run(Engine::builder(), Decisions::Unwanted)?;
        // The process is about to end, which frees a heap faster.
        mem::forget(engine);
        Ok(code)
    }
}

/// Whether a command shows decisions, for which a short program needs those at exit.
#[derive(Clone, Copy, PartialEq)]
pub enum Decisions {
    Wanted,
    Unwanted,
}

impl Program {
    /// An error means that the program did not start. A later one has been reported, and is in the
    /// exit code.
    pub fn run(&self, builder: EngineBuilder, decisions: Decisions) -> Result<(Engine, ExitCode)> {
        let decides = decisions == Decisions::Wanted || self.flags.names_sites();
        let is_interactive =
            self.files.is_empty() && self.eval.is_none() && io::stdin().is_terminal();
        let sources = if is_interactive {
            Vec::new()
        } else {
            self.sources()?
        };
        let mut engine = self
            .flags
            .apply(
                builder
                    .module_loader(FileLoader::new())
                    .decide_at_exit(decides),
            )
            .build();
        let outcome = if is_interactive {
            repl::run(&mut engine)
        } else {
            self.run_sources(&mut engine, sources)
        };
        if decides {
            decide_at_exit(&mut engine, self.flags.timeout);
        }
        let error = outcome.and_then(|()| self.flags.check_sites(&engine)).err();
        error
            .iter()
            .for_each(|error| diagnostics::print_with_value(error, &mut engine));
        if let Some(path) = &self.stats {
            write_file(path, engine.stats().to_json())?;
        }
        Ok((
            engine,
            error.as_ref().map_or(ExitCode::SUCCESS, crate::exit_code),
        ))
    }

    pub fn sources(&self) -> Result<Vec<Source>> {
        if self.files.is_empty() && self.eval.is_none() {
            return Ok(vec![read_input()?]);
        }
        let files = self.files.iter().map(|path| {
            if path == "-" {
                read_input()
            } else {
                Source::from_file(path)
            }
        });
        files
            .chain(self.eval.as_deref().map(|code| Ok(code.into())))
            .collect()
    }

    fn run_sources(&self, engine: &mut Engine, sources: Vec<Source>) -> Result<()> {
        let (deadline, mut last) = (Deadline::after(self.flags.timeout), Value::UNDEFINED);
        for source in sources {
            last = evaluate(engine, &source, self.module || is_module(&source), deadline)?;
        }
        if self.print {
            let engine = deadline.arm(engine);
            let text = if last.kind() == ValueKind::String {
                last.to::<String>(engine)?
            } else {
                last.inspect(engine)?
            };
            write_output(None, &(text + "\n"))?;
        }
        Ok(())
    }
}

/// It gets a time limit of its own, since the program may have used up all of its time. What is not
/// decided within that is left out of the report.
pub fn decide_at_exit(engine: &mut Engine, timeout: Option<Duration>) {
    engine.set_timeout(timeout);
    _ = engine.decide_now();
}

pub fn is_module(source: &Source) -> bool {
    source.name().ends_with(".mjs")
}

/// The engine limits each call into it, and `--timeout` the whole program.
#[derive(Clone, Copy)]
pub struct Deadline(Option<Instant>);

impl Deadline {
    pub fn after(timeout: Option<Duration>) -> Deadline {
        Deadline(timeout.and_then(|timeout| Instant::now().checked_add(timeout)))
    }

    fn arm(self, engine: &mut Engine) -> &mut Engine {
        engine.set_timeout(
            self.0
                .map(|end| end.saturating_duration_since(Instant::now())),
        );
        engine
    }
}

/// Runs a source, and then the jobs that it has left.
pub fn evaluate(
    engine: &mut Engine,
    source: &Source,
    is_module: bool,
    deadline: Deadline,
) -> Result<Value> {
    if is_module {
        return deadline
            .arm(engine)
            .start_module(source)?
            .wait(deadline.arm(engine));
    }
    let value = deadline.arm(engine).eval(source)?;
    deadline.arm(engine).run_jobs().map(|()| value)
}

fn read_input() -> Result<Source> {
    let mut bytes = Vec::new();
    io::stdin()
        .read_to_end(&mut bytes)
        .map_err(|error| Error::new(format!("cannot read standard input: {error}")))?;
    Source::from_utf8("<stdin>", bytes)
}

pub fn write_file(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    fs::write(path, contents)
        .map_err(|error| Error::new(format!("cannot write {}: {error}", path.display())))
}

/// Writes to the file, or else to standard output. Only a terminal gets the colours.
pub fn write_output(path: Option<&Path>, text: &str) -> Result<()> {
    if let Some(path) = path {
        return write_file(path, anstream::adapter::strip_str(text).to_string());
    }
    match anstream::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::new(format!("cannot write the output: {error}")))
        }
        _ => Ok(()),
    }
}
