//! How a user names call sites, as in `--force-inline` and `--deny-inline`.

use std::path::Path;

use super::Decision;

/// `callee`, `root>caller>callee` or `FILE:LINE[:COLUMN]`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SitePattern {
    /// A callee, alone or after the whole of its inline path.
    Names(Vec<String>),
    Place {
        /// The last components of the file's path.
        file: String,
        line: u32,
        column: Option<u32>,
    },
}

impl SitePattern {
    /// Any text is a pattern: a place if it ends in a colon and a number, and otherwise names.
    pub fn parse(text: &str) -> SitePattern {
        let Some((rest, last)) = split_number(text) else {
            return SitePattern::Names(split_names(text));
        };
        match split_number(rest) {
            Some((file, line)) => SitePattern::Place {
                file: file.into(),
                line,
                column: Some(last),
            },
            None => SitePattern::Place {
                file: rest.into(),
                line: last,
                column: None,
            },
        }
    }

    pub fn matches(&self, site: &Decision) -> bool {
        match self {
            SitePattern::Names(names) => {
                let Some((callee, path)) = names.split_last() else {
                    return false;
                };
                site.callee.as_ref() == Some(callee) && (path.is_empty() || path == site.path)
            }
            SitePattern::Place { file, line, column } => {
                if !Path::new(&site.function.source.name).ends_with(file) {
                    return false;
                }
                let location = site.location();
                location.line == *line && column.is_none_or(|column| column == location.column)
            }
        }
    }
}

/// Splits `a.js:12` into `a.js` and 12.
fn split_number(text: &str) -> Option<(&str, u32)> {
    let (rest, digits) = text.rsplit_once(':')?;
    Some((rest, digits.parse().ok()?))
}

/// Splits at each `>`, except for the one that closes `<script>` or `<anonymous>`.
fn split_names(text: &str) -> Vec<String> {
    let mut names = Vec::new();
    for piece in text.split_inclusive('>') {
        let name = if piece.starts_with('<') {
            piece
        } else {
            piece.trim_end_matches('>')
        };
        if !name.is_empty() {
            names.push(name.to_owned());
        }
    }
    names
}
