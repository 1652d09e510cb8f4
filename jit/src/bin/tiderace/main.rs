//! The `tiderace` command.

use std::path::PathBuf;
use std::process::ExitCode;
use std::thread;

use clap::Parser;
use tiderace::{Engine, Source, Value};

#[derive(Parser)]
struct Cli {
    files: Vec<PathBuf>,
    #[arg(short, long, allow_hyphen_values = true)]
    eval: Option<String>,
    /// Print the value of the last statement
    #[arg(short, long)]
    print: bool,
    #[arg(long)]
    no_jit: bool,
    #[arg(long)]
    allow_natives_syntax: bool,
    #[arg(long)]
    stress_gc: Option<u64>,
}

fn run(cli: Cli) -> tiderace::Result<()> {
    let mut builder = Engine::builder().jit(!cli.no_jit).allow_natives_syntax(cli.allow_natives_syntax);
    if let Some(interval) = cli.stress_gc {
        builder = builder.stress_gc(interval);
    }
    let (mut engine, mut last) = (builder.build(), Value::UNDEFINED);
    for source in cli.files.iter().map(Source::from_file).chain(cli.eval.map(|code| Ok(code.into()))) {
        last = engine.eval(source?)?;
    }
    if cli.print {
        println!("{}", last.coerce_to_string(&mut engine)?);
    }
    Ok(())
}

fn main() -> ExitCode {
    let arguments = std::env::args_os().enumerate().filter(|(index, word)| *index != 1 || word != "run");
    let cli = Cli::parse_from(arguments.map(|(_, word)| word));
    let thread = thread::Builder::new().stack_size(16 << 20).spawn(|| run(cli)).expect("a thread");
    match thread.join() {
        Ok(Ok(())) => ExitCode::SUCCESS,
        Ok(Err(error)) => {
            eprintln!("{error}");
            error.position().into_iter().for_each(|position| eprintln!("  --> {position}"));
            error.stack().iter().for_each(|frame| eprintln!("    at {frame}"));
            ExitCode::FAILURE
        }
        Err(_) => ExitCode::from(101),
    }
}
