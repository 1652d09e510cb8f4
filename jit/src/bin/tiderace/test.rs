//! `tiderace test`

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::mpsc::{self, Sender};
use std::time::Instant;
use std::{fs, iter};

use clap::{Args, Parser};
use tiderace::expectations::{Expectations, Failure};
use tiderace::report::Report;
use tiderace::{Engine, Error, FileLoader, Result, Source};

use crate::diagnostics;
use crate::flags::EngineFlags;
use crate::program::{Deadline, decide_at_exit, evaluate, is_module, write_file, write_output};
use crate::style::{GREEN, RED, YELLOW, count, paint};

#[derive(Args)]
pub struct Test {
    /// Files, or folders to search for .js and .mjs files; each file runs on its own
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// Rewrite each expectation that disagrees to what was decided, and fill in each bare //~
    #[arg(long)]
    bless: bool,
    /// Run every file as a module, not only .mjs files
    #[arg(long)]
    module: bool,
    #[command(flatten)]
    flags: EngineFlags,
}

/// A `//@ flags:` line.
#[derive(Parser)]
#[command(
    no_binary_name = true,
    disable_help_flag = true,
    args_override_self = true
)]
struct FileFlags {
    #[command(flatten)]
    flags: EngineFlags,
}

impl Test {
    pub fn execute(self) -> Result<ExitCode> {
        let (start, mut files) = (Instant::now(), Vec::new());
        for path in &self.paths {
            let before = files.len();
            find(path, &mut files)
                .map_err(|error| Error::new(format!("cannot read {}: {error}", path.display())))?;
            if files.len() == before {
                return Err(Error::new(format!(
                    "{} has no .js or .mjs file",
                    path.display()
                )));
            }
        }
        write_output(None, &format!("running {}\n", count(files.len(), "test")))?;
        let mut failures = Vec::new();
        for file in &files {
            let (sender, printed) = mpsc::channel();
            let outcome = self.check(file, Capture(sender));
            let (complaints, is_blessed) =
                outcome.unwrap_or_else(|error| (diagnostics::render(&error), false));
            let verdict = match (complaints.is_empty(), is_blessed) {
                (false, _) => paint(RED, "FAILED"),
                (true, true) => paint(YELLOW, "blessed"),
                (true, false) => paint(GREEN, "ok"),
            };
            write_output(None, &format!("test {} ... {verdict}\n", file.display()))?;
            if !complaints.is_empty() {
                let printed: Vec<u8> = printed.try_iter().flatten().collect();
                failures.push(format!(
                    "\n---- {} ----\n{}{complaints}",
                    file.display(),
                    String::from_utf8_lossy(&printed)
                ));
            }
        }
        let (failed, seconds) = (failures.len(), start.elapsed().as_secs_f64());
        let result = if failed == 0 {
            paint(GREEN, "ok")
        } else {
            paint(RED, "FAILED")
        };
        let summary = format!(
            "{result}. {} passed; {failed} failed; finished in {seconds:.2}s",
            files.len() - failed
        );
        write_output(
            None,
            &format!("{}\ntest result: {summary}\n", failures.concat()),
        )?;
        Ok(if failed == 0 {
            ExitCode::SUCCESS
        } else {
            ExitCode::FAILURE
        })
    }

    /// The failures as text, and whether the file was rewritten.
    fn check(&self, path: &Path, output: Capture) -> Result<(String, bool)> {
        let mut source = Source::from_file(path)?;
        let mut expectations = Expectations::parse(&source, self.is_module(&source))?;
        let report = self.run(&source, expectations.flags(), output)?;
        let blessed = self
            .bless
            .then(|| expectations.bless(&report))
            .filter(|text| text != source.text());
        if let Some(text) = &blessed {
            let has_mark =
                fs::read(path).is_ok_and(|bytes| bytes.starts_with("\u{feff}".as_bytes()));
            write_file(
                path,
                [if has_mark { "\u{feff}" } else { "" }, text].concat(),
            )?;
            // Only the ends of lines have changed, so the report still fits.
            source = Source::new(source.name(), text);
            expectations = Expectations::parse(&source, self.is_module(&source))?;
        }
        Ok((
            expectations
                .check(&report)
                .iter()
                .map(|failure| render(failure, &source))
                .collect(),
            blessed.is_some(),
        ))
    }

    fn is_module(&self, source: &Source) -> bool {
        self.module || is_module(source)
    }

    fn run(&self, source: &Source, words: &[String], output: Capture) -> Result<Report> {
        let FileFlags { flags } = FileFlags::try_parse_from(words).map_err(|error| {
            let message = error.to_string();
            let cause = message
                .lines()
                .next()
                .unwrap_or_default()
                .trim_start_matches("error: ");
            Error::new(format!("in `//@ flags:`: {cause}"))
        })?;
        let builder = Engine::builder()
            .allow_natives_syntax(true)
            .decide_at_exit(true)
            .module_loader(FileLoader::new())
            .output(output);
        let mut engine = self.flags.apply(flags.apply(builder)).build();
        evaluate(
            &mut engine,
            source,
            self.is_module(source),
            Deadline::after(self.flags.timeout.or(flags.timeout)),
        )?;
        decide_at_exit(&mut engine, self.flags.timeout.or(flags.timeout));
        flags.check_sites(&engine)?;
        self.flags.check_sites(&engine)?;
        Ok(engine.report())
    }
}

fn find(path: &Path, files: &mut Vec<PathBuf>) -> io::Result<()> {
    if !fs::metadata(path)?.is_dir() {
        files.push(path.to_owned());
        return Ok(());
    }
    let mut entries = fs::read_dir(path)?.collect::<io::Result<Vec<_>>>()?;
    entries.sort_by_key(fs::DirEntry::path);
    for entry in entries {
        // A link to a folder is not followed, as it could lead in a circle.
        if entry.file_type()?.is_dir()
            || entry
                .path()
                .extension()
                .is_some_and(|it| it == "js" || it == "mjs")
        {
            find(&entry.path(), files)?;
        }
    }
    Ok(())
}

fn render(failure: &Failure, source: &Source) -> String {
    let place = failure
        .position
        .as_ref()
        .and_then(|position| Some((position, source.line(position.line)?)));
    let expected =
        iter::once(("expected", failure.expected.as_str())).filter(|_| !failure.actual.is_empty());
    let notes: Vec<_> = expected
        .chain(
            failure
                .actual
                .iter()
                .map(|actual| ("  actual", actual.as_str())),
        )
        .collect();
    diagnostics::annotated(&failure.message, place, &notes)
}

/// Keeps what a test prints, to show it if the test fails.
struct Capture(Sender<Vec<u8>>);

impl Write for Capture {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0
            .send(bytes.to_vec())
            .map(|()| bytes.len())
            .map_err(io::Error::other)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
