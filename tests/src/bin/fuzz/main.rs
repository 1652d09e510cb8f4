//! A mutation fuzzer for the text that the engine reads. Each seed gives one input, which a worker
//! holds against an oracle.

mod dates;
mod exact;
mod expectations;
mod json;
mod mutate;
mod nesting;
mod numbers;
mod regexp;
mod reports;
mod target;

use std::cell::RefCell;
use std::process::ExitCode;
use std::time::{Duration, Instant};
use std::{env, io};

use clap::{Parser, ValueEnum};
use fastrand::Rng;
use target::{Checked, Outcome, Target};
use tiderace_tests::worker::{self, CRASHED, Worker};

/// An input that takes longer than this is reported as a hang.
const PATIENCE: Duration = Duration::from_secs(120);
/// One worker checks this many inputs on one engine, so that caches and compiled code take part.
const INPUTS_PER_WORKER: u64 = 5000;

/// Feeds mutated inputs to one of the engine's readers, and prints those that it gets wrong
#[derive(Parser)]
struct Options {
    /// What to fuzz
    #[arg(long)]
    target: TargetName,
    /// The seed of the first input
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// How many inputs to try, each with the next seed
    #[arg(long, default_value_t = 10_000)]
    count: u64,
    /// Try inputs for so long, in place of a count
    #[arg(long, conflicts_with = "count")]
    seconds: Option<u64>,
    /// Stop after so many faults
    #[arg(long, default_value_t = 20)]
    max_faults: u64,
    #[arg(long, hide = true)]
    worker: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum TargetName {
    Json,
    Dates,
    Numbers,
    Regexp,
    Reports,
    Expectations,
    Nesting,
}

impl TargetName {
    fn target(self) -> Target {
        match self {
            TargetName::Json => json::TARGET,
            TargetName::Dates => dates::TARGET,
            TargetName::Numbers => numbers::TARGET,
            TargetName::Regexp => regexp::TARGET,
            TargetName::Reports => reports::TARGET,
            TargetName::Expectations => expectations::TARGET,
            TargetName::Nesting => nesting::TARGET,
        }
    }
}

#[derive(Default)]
struct Tally {
    tried: u64,
    accepted: u64,
    refused: u64,
    skipped: u64,
    faults: u64,
}

fn main() -> ExitCode {
    let options = Options::parse();
    let faults = if options.worker {
        serve(options.target.target()).map(|()| 0)
    } else {
        search(&options)
    };
    match faults {
        Ok(0) => ExitCode::SUCCESS,
        Ok(_) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::from(2)
        }
    }
}

fn serve(target: Target) -> io::Result<()> {
    let engine = RefCell::new(target.engine().map_err(io::Error::other)?);
    worker::serve(PATIENCE, move |question| {
        let input: String = serde_json::from_str(question).expect("`search` wrote it");
        let checked = (target.check)(&mut engine.borrow_mut(), &input);
        serde_json::to_string(&checked).expect("an outcome has no map")
    })
}

/// Gives the number of faults.
fn search(options: &Options) -> io::Result<u64> {
    let target = options.target.target();
    let program = env::current_exe()?;
    let start = Instant::now();
    let has_more = |tally: &Tally| match options.seconds {
        Some(seconds) => start.elapsed().as_secs() < seconds,
        None => tally.tried < options.count,
    };
    let mut worker = Worker::spawn(&program)?;
    let mut tally = Tally::default();
    while has_more(&tally) && tally.faults < options.max_faults {
        let seed = options.seed.wrapping_add(tally.tried);
        let input = (target.generate)(&mut Rng::with_seed(seed));
        let answer = worker.ask(&serde_json::to_string(&input)?)?;
        tally.tried += 1;
        let has_crashed = answer.starts_with(CRASHED);
        if has_crashed || tally.tried % INPUTS_PER_WORKER == 0 {
            worker = Worker::spawn(&program)?;
        }
        let checked: Checked = if has_crashed {
            Err(answer.into())
        } else {
            serde_json::from_str(&answer)?
        };
        match checked {
            Ok(Outcome::Accepted) => tally.accepted += 1,
            Ok(Outcome::Refused) => tally.refused += 1,
            Ok(Outcome::Skipped) => tally.skipped += 1,
            Err(fault) => {
                tally.faults += 1;
                println!("seed {seed}: {}\n  input: {input:?}", fault.0);
            }
        }
    }
    let Tally {
        tried,
        accepted,
        refused,
        skipped,
        faults,
    } = tally;
    println!(
        "{tried} inputs: {accepted} accepted, {refused} refused, {skipped} skipped, {faults} faults"
    );
    Ok(faults)
}
