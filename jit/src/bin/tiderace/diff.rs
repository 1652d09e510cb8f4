//! `tiderace diff`

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::ptr;

use clap::Args;
use tiderace::report::{ChangeKind, Report, Site};
use tiderace::{Error, Result, Source};

use crate::program::write_output;
use crate::style::{self, count, title};

#[derive(Args)]
pub struct Diff {
    #[arg(value_name = "OLD.json")]
    old: PathBuf,
    #[arg(value_name = "NEW.json")]
    new: PathBuf,
}

impl Diff {
    pub fn execute(self) -> Result<ExitCode> {
        let (old, new) = (read(&self.old)?, read(&self.new)?);
        let (changes, mut lines) = (old.diff(&new), Vec::new());
        for changes in changes.chunk_by(|a, b| ptr::eq(a.compilation, b.compilation)) {
            lines.push(title(changes[0].compilation));
            lines.extend(changes.iter().map(|change| {
                let indent = if change.is_consequence {
                    "    and so "
                } else {
                    "  "
                };
                indent.to_owned() + &describe(&change.kind)
            }));
        }
        lines.push(if changes.is_empty() {
            "no decision changed".to_owned()
        } else {
            count(changes.len(), "change")
        });
        write_output(None, &(lines.join("\n") + "\n"))?;
        Ok(if changes.is_empty() {
            ExitCode::SUCCESS
        } else {
            ExitCode::FAILURE
        })
    }
}

fn read(path: &Path) -> Result<Report> {
    let file = Source::from_file(path)?;
    Report::from_json(file.text()).map_err(|error| Error::new(format!("{}: {error}", file.name())))
}

fn describe(kind: &ChangeKind<'_>) -> String {
    let (old, new) = match *kind {
        ChangeKind::Site { old, new } => (old, new),
        ChangeKind::Compiled => return "only the new report has this compilation".to_owned(),
        _ => return "only the old report has this compilation".to_owned(),
    };
    let site = new.or(old).expect("one report has the site");
    let decision = |side: Option<&Site>| {
        side.map_or("absent".to_owned(), |it| {
            let callee = if it.callee == site.callee {
                String::new()
            } else {
                style::callee(it) + " "
            };
            format!("{callee}{} ({})", style::outcome(it), it.reason)
        })
    };
    let detail = new
        .filter(|it| !it.detail.is_empty())
        .map(|it| format!(": {}", it.detail))
        .unwrap_or_default();
    let (callee, path) = (style::callee(site), site.path.join(">"));
    format!(
        "{callee} in {path} at {}: {} -> {}{detail}",
        site.position,
        decision(old),
        decision(new)
    )
}
