//! All the tuning numbers of the inliner, and the sites that a user singles out.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use super::Decision;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InlinePolicy {
    Frequency,
    /// The control: smallest first, frequencies ignored, the same budgets.
    Size,
    None,
}

#[derive(Clone, Debug)]
pub struct InlineOptions {
    pub policy: InlinePolicy,
    pub min_frequency: f32,
    pub small_size: u32,
    pub max_size: u32,
    pub budget: u32,
    pub max_depth: u32,
    pub max_recursion: u32,
    pub max_inlines: Option<u32>,
    pub forced: Vec<SitePattern>,
    pub denied: Vec<SitePattern>,
    pub advisor: Option<Advisor>,
}

/// Is shown each site before its reason is known, and may force it with `Some(true)` or deny it
/// with `Some(false)`.
#[derive(Clone)]
pub struct Advisor(pub Arc<Advise>);

type Advise = dyn Fn(&Decision) -> Option<bool> + Send + Sync;

impl fmt::Debug for Advisor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Advisor")
    }
}

impl Default for InlineOptions {
    fn default() -> InlineOptions {
        InlineOptions {
            policy: InlinePolicy::Frequency,
            min_frequency: 0.15,
            small_size: 10,
            max_size: 200,
            budget: 400,
            max_depth: 8,
            max_recursion: 0,
            max_inlines: None,
            forced: Vec::new(),
            denied: Vec::new(),
            advisor: None,
        }
    }
}

impl InlineOptions {
    /// What all inlined functions together, the small ones included, may add up to.
    pub fn absolute_budget(&self) -> u32 {
        self.budget.saturating_mul(5)
    }
}

/// `callee`, `root>caller>callee` or `FILE:LINE[:COLUMN]`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SitePattern {
    /// A callee, alone or after the whole of its inline path.
    Names(Vec<String>),
    Place {
        file: String,
        line: u32,
        column: Option<u32>,
    },
}

impl SitePattern {
    pub fn parse(text: &str) -> SitePattern {
        fn split_number(text: &str) -> Option<(&str, u32)> {
            text.rsplit_once(':')
                .and_then(|(rest, number)| Some((rest, number.parse().ok()?)))
        }
        match split_number(text).map(|(rest, last)| (split_number(rest), rest, last)) {
            Some((Some((file, line)), _, column)) => SitePattern::Place {
                file: file.into(),
                line,
                column: Some(column),
            },
            Some((None, file, line)) => SitePattern::Place {
                file: file.into(),
                line,
                column: None,
            },
            // The brackets of `<script>` and `<anonymous>` are no separators.
            None => SitePattern::Names(
                text.split_inclusive('>')
                    .filter_map(name_before_separator)
                    .collect(),
            ),
        }
    }

    pub fn matches(&self, site: &Decision) -> bool {
        match self {
            SitePattern::Names(names) => names.split_last().is_some_and(|(callee, path)| {
                site.callee.as_ref() == Some(callee) && (path.is_empty() || path == site.path)
            }),
            SitePattern::Place { file, line, column } => {
                Path::new(&site.function.source.name).ends_with(file) && {
                    let location = site.location();
                    location.line == *line && column.is_none_or(|column| column == location.column)
                }
            }
        }
    }
}

fn name_before_separator(piece: &str) -> Option<String> {
    let name = if piece.starts_with('<') {
        piece
    } else {
        piece.trim_end_matches('>')
    };
    (!name.is_empty()).then(|| name.to_owned())
}
