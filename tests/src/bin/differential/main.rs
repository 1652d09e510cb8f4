//! The differential tester: the JIT must make a generated program print what the interpreter makes
//! it print.

mod trial;

use std::mem::discriminant;
use std::path::PathBuf;
use std::process::ExitCode;
use std::{env, fs, io};

use clap::{Parser, ValueEnum};
use indicatif::ProgressBar;
use tiderace_tests::generator::{self, Tree};
use tiderace_tests::worker::{self, CRASHED, Worker};
use trial::{COMPILED_TIME, COVERAGE_NAMES, Mode, Verdict};

/// Compares the JIT with the interpreter on generated programs, and shrinks those on which they
/// differ
#[derive(Parser)]
struct Options {
    /// The seed of the first program
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// How many programs to try, each with the next seed
    #[arg(long, default_value_t = 1000)]
    count: u64,
    /// How to run the JIT [default: as each seed says]
    #[arg(long)]
    mode: Option<Mode>,
    /// Stop after so many faults
    #[arg(long, default_value_t = 5)]
    max_faults: u64,
    /// Write each fault into this folder, in place of standard output
    #[arg(short, long)]
    output: Option<PathBuf>,
    /// Leave the faults as they were generated
    #[arg(long)]
    no_shrink: bool,
    /// Print the first program, and run nothing
    #[arg(long)]
    print: bool,
    #[arg(long, hide = true)]
    worker: bool,
}

fn main() -> ExitCode {
    run(&Options::parse()).unwrap_or_else(|error| {
        eprintln!("error: {error}");
        ExitCode::from(2)
    })
}

fn run(options: &Options) -> io::Result<ExitCode> {
    if options.worker {
        worker::serve(COMPILED_TIME * 2, |question| {
            let (program, mode): (String, Mode) =
                serde_json::from_str(question).expect("`Judge` wrote it");
            serde_json::to_string(&trial::judge(&program, mode)).expect("a verdict has no map")
        })?;
    } else if options.print {
        println!(
            "{}",
            generator::program(options.seed).to_string().trim_start()
        );
    } else if search(options)? > 0 {
        return Ok(ExitCode::FAILURE);
    }
    Ok(ExitCode::SUCCESS)
}

/// Gives the number of faults.
fn search(options: &Options) -> io::Result<u64> {
    let (mut judge, bar, modes) = (
        Judge(None),
        ProgressBar::new(options.count),
        Mode::value_variants(),
    );
    let (mut same, mut skipped, mut faults, mut covered) =
        (0u32, 0, 0, COVERAGE_NAMES.map(|_| 0u32));
    for seed in bar.wrap_iter(options.seed..options.seed.saturating_add(options.count)) {
        let (program, mode) = (
            generator::program(seed),
            options.mode.unwrap_or(modes[seed as usize % modes.len()]),
        );
        match judge.verdict(&program, mode)? {
            Verdict::Same(coverage) => {
                same += 1;
                covered
                    .iter_mut()
                    .zip(coverage)
                    .for_each(|(count, is_covered)| *count += u32::from(is_covered));
            }
            Verdict::Skipped => skipped += 1,
            Verdict::Invalid(error) => {
                return Err(io::Error::other(format!(
                    "seed {seed} is no program: {error}"
                )));
            }
            fault => {
                faults += 1;
                bar.suspend(|| report(options, &mut judge, seed, program, mode, fault))?;
            }
        }
        if faults >= options.max_faults {
            break;
        }
    }
    bar.finish_and_clear();
    println!("{same} agreed, {faults} differed, {skipped} skipped at a limit");
    for (name, count) in COVERAGE_NAMES.into_iter().zip(covered) {
        println!(
            "{name}: {:.1}%",
            f64::from(count) * 100.0 / f64::from(same.max(1))
        );
    }
    Ok(faults)
}

fn report(
    options: &Options,
    judge: &mut Judge,
    seed: u64,
    mut program: Tree,
    mode: Mode,
    mut fault: Verdict,
) -> io::Result<()> {
    if !options.no_shrink {
        program.shrink(|candidate| {
            let verdict = judge.verdict(candidate, mode)?;
            io::Result::Ok(
                (discriminant(&verdict) == discriminant(&fault))
                    .then(|| fault = verdict)
                    .is_some(),
            )
        })?;
    }
    let symptom = match fault {
        Verdict::Different {
            line,
            expected,
            actual,
        } => {
            format!("// expected at line {line}: {expected}\n// actual: {actual}")
        }
        Verdict::Crashed(cause) => format!("// {cause}"),
        Verdict::Same(_) | Verdict::Skipped | Verdict::Invalid(_) => {
            unreachable!("these are no faults")
        }
    };
    let text = format!(
        "//@ flags: {}\n// seed: {seed}\n{symptom}{program}\n",
        mode.flags()
    );
    let Some(folder) = &options.output else {
        println!("{text}");
        return Ok(());
    };
    let path = folder.join(format!("seed-{seed}.js"));
    println!("{}\n{symptom}", path.display());
    fs::create_dir_all(folder).and_then(|()| fs::write(path, text))
}

/// Has a worker run the programs, and replaces one that crashes.
struct Judge(Option<Worker>);

impl Judge {
    fn verdict(&mut self, program: &Tree, mode: Mode) -> io::Result<Verdict> {
        let mut worker = self
            .0
            .take()
            .map_or_else(|| Worker::spawn(&env::current_exe()?), Ok)?;
        let answer = worker.ask(&serde_json::to_string(&(program.to_string(), mode))?)?;
        if answer.starts_with(CRASHED) {
            return Ok(Verdict::Crashed(answer));
        }
        self.0 = Some(worker);
        Ok(serde_json::from_str(&answer)?)
    }
}
