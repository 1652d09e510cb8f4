//! What one expectation says: reading it, holding it against a site, and writing it.

use tiderace_graph::inlining::SitePattern;

use super::frequency::Frequency;
use crate::report::{Reason, Site};

/// The default is a bare `//~`, which holds for nothing and asks to be blessed.
#[derive(Debug, Default)]
pub(super) struct Claim {
    inlined: Option<bool>,
    /// None for `*`.
    callee: Option<String>,
    /// Empty without an `in`.
    pub path: Vec<String>,
    frequency: Option<Frequency>,
    reason: Option<Reason>,
}

/// Ordered so that the nearest site is the least.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Differences {
    callee: bool,
    outcome: bool,
    reason: bool,
    frequency: bool,
}

impl Differences {
    pub fn first(&self) -> Option<&'static str> {
        let all = [
            (self.callee, "the callee is another"),
            (self.outcome, "the outcome is another"),
            (self.reason, "the reason is another"),
            (self.frequency, "the frequency is another"),
        ];
        all.into_iter()
            .find_map(|(differs, message)| differs.then_some(message))
    }
}

impl Claim {
    pub fn parse(text: &str) -> Result<Claim, String> {
        let mut words = text.split_whitespace().peekable();
        let inlined = match words.next() {
            None => return Ok(Claim::default()),
            Some("inlined") => true,
            Some("not-inlined") => false,
            Some(word) => {
                return Err(format!(
                    "expected `inlined` or `not-inlined`, found `{word}`"
                ));
            }
        };
        let callee = words
            .next()
            .filter(|word| !word.contains('='))
            .ok_or("expected a callee or `*`")?;
        let callee = (callee != "*").then(|| callee.to_owned());
        let mut claim = Claim {
            inlined: Some(inlined),
            callee,
            ..Claim::default()
        };
        if words.next_if_eq(&"in").is_some() {
            claim.path = match words
                .next()
                .filter(|word| !word.contains('='))
                .map(SitePattern::parse)
            {
                Some(SitePattern::Names(path)) if !path.is_empty() => path,
                _ => return Err("expected ROOT>…>CALLER after `in`".to_owned()),
            };
        }
        for word in words {
            match word.split_once('=') {
                Some(("frequency", value)) if claim.frequency.is_none() => {
                    claim.frequency = Some(Frequency::parse(value)?);
                }
                Some(("reason", name)) if claim.reason.is_none() => {
                    claim.reason = Some(name.parse::<Reason>().map_err(|error| error.to_string())?);
                }
                _ => {
                    return Err(format!(
                        "expected `frequency=` or `reason=`, once each, found `{word}`"
                    ));
                }
            }
        }
        Ok(claim)
    }

    pub fn is_on_path(&self, site: &Site) -> bool {
        if self.path.is_empty() {
            site.path.len() == 1
        } else {
            site.aliases.is_path(&self.path, &site.path)
        }
    }

    pub fn differences(&self, site: &Site) -> Differences {
        let is_callee = |name| {
            site.aliases
                .is_name(name, site.path.len(), site.callee.as_deref())
        };
        Differences {
            callee: !self.callee.as_deref().is_none_or(is_callee),
            outcome: self.inlined != Some(site.inlined),
            reason: self.reason.is_some_and(|reason| reason != site.reason),
            frequency: self
                .frequency
                .as_ref()
                .is_some_and(|expected| !expected.holds(site.frequency)),
        }
    }

    /// The expectation that holds for `site`. It pins what this one pins, and everything where the
    /// outcome is new.
    pub fn describe(&self, site: &Site) -> String {
        let is_new = self.inlined != Some(site.inlined);
        let is_named = self.callee.is_some() || self.inlined.is_none();
        let is_one_word = |name: &&str| !name.contains(|it: char| it.is_whitespace() || it == '=');
        let callee = site
            .callee
            .as_deref()
            .filter(|_| is_named)
            .filter(is_one_word)
            .unwrap_or("*");
        let mut text = format!(
            "{} {callee}",
            if site.inlined {
                "inlined"
            } else {
                "not-inlined"
            }
        );
        if !self.path.is_empty() || site.path.len() > 1 {
            text += &format!(" in {}", site.path.join(">"));
        }
        if self.frequency.is_some() || is_new {
            let frequency = Frequency::describe(self.frequency.as_ref(), site.frequency);
            text += &format!(" frequency={frequency}");
        }
        if self.reason.is_some() || is_new {
            text += &format!(" reason={}", site.reason);
        }
        text
    }
}
