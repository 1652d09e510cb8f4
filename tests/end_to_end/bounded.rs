//! The programs under `cases/leaks/` and `cases/limits/` end as they say, in bounded memory and
//! time.
//!
//! A program says so in the comments at its top:
//!
//! ```text
//! // flags: --timeout 1s --max-heap 128M     for the command; the heap limit is given in M
//! // exit: 1 3                               the exit codes that are right; 0 if there is no such line
//! // ulimit: -v 1000000                      a further limit for the process
//! ```
//!
//! If it exits with 0, it must have printed its `.out`. The process may use twice the heap limit
//! plus 64 MiB.

use std::fs::{self, File};
use std::path::Path;
use std::process::{Child, Command};
use std::thread;
use std::time::Duration;

use crate::{Sandbox, TIDERACE};

/// Stands in for the heap limit of a program that sets none.
const DEFAULT_HEAP_MIB: u64 = 256;
const PROCESS_MIB: u64 = 64;

#[test]
fn nothing_leaks() {
    check_folder("cases/leaks", |_| 600);
}

#[test]
fn limits_hold() {
    // A time limit holds in any build. Other programs take longer here than in a release build.
    check_folder("cases/limits", |flags| {
        if flags.contains("--timeout 1s") {
            2
        } else {
            10
        }
    });
}

fn check_folder(folder: &str, cpu_seconds: fn(&str) -> u32) {
    let scripts = tiderace_tests::scripts(&tiderace_tests::root().join(folder)).unwrap();
    assert!(!scripts.is_empty());
    let mut failures = Vec::new();
    for script in scripts {
        if let Err(fault) = check(&script, cpu_seconds) {
            failures.push(format!("{} {fault}", script.display()));
        }
    }
    assert!(failures.is_empty(), "\n{}", failures.join("\n"));
}

fn check(script: &Path, cpu_seconds: fn(&str) -> u32) -> Result<(), String> {
    let source = fs::read_to_string(script).unwrap();
    let flags = header(&source, "flags").unwrap_or("");
    let exit_codes = header(&source, "exit").unwrap_or("0");
    let ulimit = header(&source, "ulimit").unwrap_or("-c 0");

    let sandbox = Sandbox::new();
    let create = |name: &str| File::create(sandbox.0.path().join(name)).unwrap();
    let line = format!(
        "ulimit -t {}; ulimit {ulimit}; exec \"$0\" {flags} \"$1\"",
        cpu_seconds(flags)
    );
    let mut shell = Command::new("sh");
    shell
        .args(["-c", &line, TIDERACE])
        .arg(script)
        .stdout(create("stdout"))
        .stderr(create("stderr"));
    let mut child = shell.spawn().unwrap();
    let peak_mib = watch_peak_mib(&mut child);
    let status = child.wait().unwrap();

    if !exit_codes
        .split(' ')
        .any(|code| code.parse().ok() == status.code())
    {
        let message: String = sandbox.read("stderr").chars().take(500).collect();
        return Err(format!("ended with {status}: {message}"));
    }
    if status.success()
        && sandbox.read("stdout") != fs::read_to_string(script.with_extension("out")).unwrap()
    {
        return Err(format!("printed {:?}", sandbox.read("stdout")));
    }
    let allowed_mib = 2 * heap_limit_mib(flags) + PROCESS_MIB;
    if peak_mib > allowed_mib {
        return Err(format!("used {peak_mib} MiB, and may use {allowed_mib}"));
    }
    Ok(())
}

/// The rest of the line that starts with `// name: `.
pub fn header<'a>(source: &'a str, name: &str) -> Option<&'a str> {
    let prefix = format!("// {name}: ");
    source.lines().find_map(|line| line.strip_prefix(&prefix))
}

fn heap_limit_mib(flags: &str) -> u64 {
    match flags.split_once("--max-heap ") {
        Some((_, rest)) => rest.split('M').next().unwrap().parse().unwrap(),
        None => DEFAULT_HEAP_MIB,
    }
}

/// Follows the child to its end. The peak that `wait4` reports would include this process's own.
fn watch_peak_mib(child: &mut Child) -> u64 {
    let mut peak_kib = 0;
    while child.try_wait().unwrap().is_none() {
        peak_kib = peak_kib.max(crate::peak_kib(&child.id().to_string()).unwrap_or(0));
        thread::sleep(Duration::from_millis(2));
    }
    peak_kib >> 10
}
