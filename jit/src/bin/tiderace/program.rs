//! Running a program, which every subcommand does in the same way.

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{fs, mem};

use clap::Args;
use tiderace::{Engine, EngineBuilder, Error, Result, Source, Value};

use crate::flags::EngineFlags;

#[derive(Args)]
pub struct Run {
    #[command(flatten)]
    program: Program,
}

#[derive(Args)]
pub struct Program {
    /// The files to run; - is standard input
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Run CODE, after the files
    #[arg(short, long, value_name = "CODE", allow_hyphen_values = true)]
    eval: Option<String>,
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
        let (engine, code) = self.program.run(Engine::builder())?;
        // The process is about to end, which frees a heap faster.
        mem::forget(engine);
        Ok(code)
    }
}

impl Program {
    /// An error means that the program did not start. A later one has been reported, and is in the exit code.
    pub fn run(&self, builder: EngineBuilder) -> Result<(Engine, ExitCode)> {
        let sources = self.sources()?;
        let mut engine = self.flags.apply(builder).build();
        let outcome = self.run_sources(&mut engine, sources).and_then(|()| self.flags.check_sites(&engine));
        let code = outcome.map_or_else(|error| crate::fail(&error), |()| ExitCode::SUCCESS);
        if let Some(path) = &self.stats {
            write_file(path, engine.stats().to_json())?;
        }
        Ok((engine, code))
    }

    fn sources(&self) -> Result<Vec<Source>> {
        if self.files.is_empty() && self.eval.is_none() {
            return Ok(vec![read_input()?]);
        }
        let files = self.files.iter().map(|path| if path == "-" { read_input() } else { Source::from_file(path) });
        files.chain(self.eval.as_deref().map(|code| Ok(code.into()))).collect()
    }

    fn run_sources(&self, engine: &mut Engine, sources: Vec<Source>) -> Result<()> {
        let mut last = Value::UNDEFINED;
        for source in sources {
            last = engine.eval(source)?;
        }
        if self.print {
            write_output(None, &(last.coerce_to_string(engine)? + "\n"))?;
        }
        Ok(())
    }
}

fn read_input() -> Result<Source> {
    let mut bytes = Vec::new();
    io::stdin().read_to_end(&mut bytes).map_err(|error| Error::new(format!("cannot read standard input: {error}")))?;
    Source::from_utf8("<stdin>", bytes)
}

pub fn write_file(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    fs::write(path, contents).map_err(|error| Error::new(format!("cannot write {}: {error}", path.display())))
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
