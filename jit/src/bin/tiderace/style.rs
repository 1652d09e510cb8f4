//! The colours and the small phrases that the reports share.

use std::fmt::Display;

use clap::builder::styling::{AnsiColor, Style};
use tiderace::report::{Compilation, Site, SiteKind};

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const GREEN: Style = AnsiColor::Green.on_default();
pub const RED: Style = AnsiColor::Red.on_default();
pub const YELLOW: Style = AnsiColor::Yellow.on_default();

pub fn paint(style: Style, text: impl Display) -> String {
    format!("{style}{text}{style:#}")
}

/// `1 call`, `2 calls`
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Four significant digits, or `unknown`.
pub fn frequency(value: Option<f32>) -> String {
    let rounded = |value: f32| {
        if value < 1e4 {
            format!("{value:.3e}").parse().unwrap_or(value)
        } else {
            value.round()
        }
    };
    value.map_or("unknown".to_owned(), |value| rounded(value).to_string())
}

/// The callee as the source would use it: `f`, `new F`, `get x`.
pub fn callee(site: &Site) -> String {
    let prefix = match site.kind {
        SiteKind::Construct => "new ",
        SiteKind::Getter => "get ",
        SiteKind::Setter => "set ",
        _ => "",
    };
    format!(
        "{prefix}{}",
        printable(site.callee.as_deref().unwrap_or("?"))
    )
}

pub fn outcome(site: &Site) -> String {
    if site.inlined {
        paint(GREEN, "inlined")
    } else {
        paint(YELLOW, "not inlined")
    }
}

pub fn title(compilation: &Compilation) -> String {
    let entry = if compilation.osr {
        ", entered at a loop"
    } else {
        ""
    };
    let when = if compilation.at_exit {
        ", decided at exit"
    } else {
        ""
    };
    format!(
        "{} ({}{entry}{when})",
        paint(BOLD, printable(&compilation.function)),
        compilation.position
    )
}

/// A program's text must not drive the terminal.
pub fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}
