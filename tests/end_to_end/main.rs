//! The engine as its users meet it: through the library and through the command.

mod allocation;
mod api;
#[cfg(target_os = "linux")]
mod bounded;
mod bytes;
mod cases;
mod classes;
mod command;
mod compare;
mod compile_limits;
mod conversions;
mod data;
mod diagnoses;
mod diff;
mod dump;
mod expectations;
mod futures;
mod graphs;
mod heap;
#[cfg(target_os = "linux")]
mod limits;
mod loading;
#[cfg(target_os = "linux")]
mod memory;
mod packages;
#[cfg(target_os = "linux")]
mod profile;
mod readme;
#[cfg(not(windows))]
mod regexp;
mod released;
mod reports;
mod requests;
mod saved_profiles;
#[cfg(target_os = "linux")]
mod small_thread;
mod source_maps;
mod sources;
#[cfg(not(windows))]
mod tiers;

use std::ffi::OsStr;
use std::fs;
use std::process::Command;

use tempfile::TempDir;

const TIDERACE: &str = env!("CARGO_BIN_EXE_tiderace");

/// The most resident memory that a process has had. It is named as in `/proc`, and must not have
/// ended.
#[cfg(target_os = "linux")]
fn peak_kib(process: &str) -> Option<u64> {
    let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let peak = status
        .lines()
        .find_map(|line| line.strip_prefix("VmHWM:"))?;
    peak.trim_end_matches("kB").trim().parse().ok()
}

/// An empty folder to run the command in.
struct Sandbox(TempDir);

#[derive(Debug, PartialEq)]
struct Outcome {
    /// None after a signal.
    code: Option<i32>,
    stdout: String,
    stderr: String,
}

impl Sandbox {
    fn new() -> Sandbox {
        Sandbox(TempDir::new().unwrap())
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> &Sandbox {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
        self
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    fn json(&self, name: &str) -> serde_json::Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    /// The arguments are split at spaces.
    fn run(&self, arguments: &str) -> Outcome {
        self.run_words(arguments.split_whitespace())
    }

    fn run_words(&self, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Outcome {
        self.execute(Command::new(TIDERACE).args(arguments))
    }

    /// Runs a line of shell, in which `$0` is the command.
    fn shell(&self, line: &str) -> Outcome {
        self.execute(Command::new("sh").args(["-c", line, TIDERACE]))
    }

    fn execute(&self, command: &mut Command) -> Outcome {
        let output = command
            .current_dir(self.0.path())
            .env_remove("CLICOLOR_FORCE")
            .output()
            .unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Outcome {
            code: output.status.code(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }
}

impl Outcome {
    #[track_caller]
    fn prints(&self, expected: &str) {
        assert_eq!(
            (self.code, self.stdout.as_str(), self.stderr.as_str()),
            (Some(0), expected, "")
        );
    }

    /// Each fragment is in what the command printed.
    #[track_caller]
    fn ends(&self, code: i32, fragments: &[&str]) -> &Outcome {
        let printed = format!("{}{}", self.stdout, self.stderr);
        assert_eq!(self.code, Some(code), "\n{printed}");
        for fragment in fragments {
            assert!(
                printed.contains(fragment),
                "`{fragment}` is not in:\n{printed}"
            );
        }
        self
    }
}
