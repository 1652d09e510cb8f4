//! What has changed between two reports, with one row for each site in the source.
//!
//! Two copies of a site are compared if they have the same inline path. A copy that only one report
//! has follows from another change, and is not one itself.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::align::{Aligner, Functions, Pair, SourceFunction, SourceSite, gather};
use super::{Compilation, Reason, Report, Site};

/// A call is hot if it makes this part of all the calls in its report.
const HOT_SHARE: f64 = 0.005;

/// A site in the source that differs between two reports, from [`Report::site_changes`]. If it has
/// no site, a function was compiled in only one of them.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SiteChange<'a> {
    /// The compilation that has the site, from the new report if it is there.
    pub compilation: &'a Compilation,
    /// Whether that is from the new report.
    pub is_in_new_report: bool,
    /// The heaviest copy that has changed, in the old report.
    pub old: Option<&'a Site>,
    /// The same in the new report.
    pub new: Option<&'a Site>,
    /// The part of all the report's calls that the changed copies make, from 0 to 1.
    pub weight: f64,
    /// How much it matters.
    pub severity: Severity,
}

/// How much a [`SiteChange`] matters, from least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Severity {
    /// One refusal has become another, the site never ran, or it follows from another change.
    Minor,
    /// A call has another outcome or callee, or has come or gone.
    Notable,
    /// A hot call is no longer inlined.
    Regression,
}

/// The decision about one target in one copy of a site.
#[derive(Clone, Copy)]
struct Decided<'a> {
    compilation: &'a Compilation,
    site: &'a Site,
    weight: f64,
}

struct Differ {
    aligner: Aligner,
    has_counts: bool,
    /// The weight of all calls in the old report, and in the new one.
    totals: [f64; 2],
}

impl Report {
    /// The sites in the source that were decided otherwise in `new`, the heaviest first. Moved
    /// lines, and other counts and frequencies, make no difference.
    ///
    /// ```
    /// # use tiderace::report::Severity;
    /// # use tiderace::{Engine, EngineBuilder};
    /// let report = |builder: EngineBuilder| {
    ///     let mut engine = builder.diagnose(true).decide_at_exit(true).build();
    ///     engine.eval::<()>("const leaf = x => x + 1; function f(x) { return leaf(x) } for (let i = 0; i < 1500; i++) f(i)")?;
    ///     engine.decide_now().map(|()| engine.report())
    /// };
    /// let old = report(Engine::builder())?;
    /// let new = report(Engine::builder().deny_inline("leaf"))?;
    /// assert_eq!(old.site_changes(&new)[0].severity, Severity::Regression);
    /// # Ok::<(), tiderace::Error>(())
    /// ```
    pub fn site_changes<'a>(&'a self, new: &'a Report) -> Vec<SiteChange<'a>> {
        let differ = Differ::new([self, new]);
        let sides = [gather(self), gather(new)];
        let called = [self.callee_names(), new.callee_names()];
        let names: BTreeSet<&str> = sides.iter().flat_map(|side| side.keys().copied()).collect();

        let mut changes = Vec::new();
        for name in names {
            let [old, new] = sides.each_ref().map(|side| namesakes(side, name));
            let is_known = (!old.is_empty() && !new.is_empty())
                || called.iter().any(|names| names.contains(name));
            for pair in differ.aligner.pair_namesakes(name, old, new) {
                if let (Some(old), Some(new)) = pair {
                    let sites = differ.aligner.pair_sites(old, new);
                    changes.extend(sites.into_iter().filter_map(|pair| differ.compare(pair)));
                }
                changes.extend(compiled_once(pair, is_known));
            }
        }
        changes.sort_by(|left, right| right.weight.total_cmp(&left.weight));
        // A site wins or loses the budget because another one has changed.
        changes.sort_by_key(|change| {
            (
                Reverse(change.severity),
                change.is_about_budget() && change.severity != Severity::Regression,
            )
        });
        changes
    }

    fn callee_names(&self) -> BTreeSet<&str> {
        self.latest_sites()
            .filter_map(|site| site.callee.as_deref())
            .collect()
    }

    fn latest_sites(&self) -> impl Iterator<Item = &Site> {
        self.latest().flat_map(|compilation| &compilation.sites)
    }
}

impl SiteChange<'_> {
    fn is_about_budget(&self) -> bool {
        [self.old, self.new]
            .iter()
            .flatten()
            .any(|site| site.reason == Reason::OverBudget)
    }
}

fn namesakes<'f, 'a>(functions: &'f Functions<'a>, name: &str) -> Vec<&'f SourceFunction<'a>> {
    functions
        .get(name)
        .into_iter()
        .flat_map(BTreeMap::values)
        .collect()
}

/// If something calls a function of that name, or both reports have one, it `is_known`.
fn compiled_once<'a>(
    (old, new): Pair<&SourceFunction<'a>>,
    is_known: bool,
) -> Option<SiteChange<'a>> {
    let old = old.and_then(|function| function.compilation);
    let new = new.and_then(|function| function.compilation);
    Some(SiteChange {
        compilation: old.xor(new)?,
        is_in_new_report: new.is_some(),
        old: None,
        new: None,
        weight: 0.0,
        severity: if is_known {
            Severity::Minor
        } else {
            Severity::Notable
        },
    })
}

impl Differ {
    fn new(reports: [&Report; 2]) -> Differ {
        let both_have =
            |test: fn(&Site) -> bool| reports.iter().all(|report| report.latest_sites().any(test));
        let mut differ = Differ {
            aligner: Aligner {
                has_texts: both_have(|site| !site.text.is_empty()),
            },
            has_counts: both_have(|site| site.calls > Some(0)),
            totals: [1.0; 2],
        };
        differ.totals = reports.map(|report| {
            let total: f64 = report.latest_sites().map(|site| differ.weigh(site)).sum();
            total.max(f64::MIN_POSITIVE)
        });
        differ
    }

    fn weigh(&self, site: &Site) -> f64 {
        if self.has_counts {
            site.calls.unwrap_or(0) as f64
        } else {
            site.frequency.unwrap_or(0.0).into()
        }
    }

    /// The heaviest comes first.
    fn decisions<'a>(&self, site: Option<&SourceSite<'a>>, total: f64) -> Vec<Decided<'a>> {
        let weighed = site
            .into_iter()
            .flatten()
            .map(|&(compilation, site)| Decided {
                compilation,
                site,
                weight: self.weigh(site) / total,
            });
        let mut decisions = Vec::from_iter(weighed);
        decisions.sort_by(|left, right| right.weight.total_cmp(&left.weight));
        decisions
    }

    fn compare<'a>(&self, (old, new): Pair<&SourceSite<'a>>) -> Option<SiteChange<'a>> {
        let old = self.decisions(old, self.totals[0]);
        let new = self.decisions(new, self.totals[1]);
        let [ran_before, ran_after] = [&old, &new]
            .map(|side| Vec::from_iter(side.iter().copied().filter(|it| it.site.has_run())));

        if ran_before.is_empty() || ran_after.is_empty() {
            let before = ran_before.first().or(old.first()).copied();
            let after = ran_after.first().or(new.first()).copied();
            let ran = ran_before.first().or(ran_after.first());
            let has_come_or_gone = old.is_empty() || new.is_empty();
            let severity = match (ran, has_come_or_gone) {
                (None, false) => return None,
                (Some(_), true) => Severity::Notable,
                _ => Severity::Minor,
            };
            return change((before, after), ran.map_or(0.0, |it| it.weight), severity);
        }

        let mut differing = pair_copies(&ran_before, &ran_after);
        differing.retain(|&(before, after)| severity_of(before.site, after.site).is_some());
        let severity = differing
            .iter()
            .filter_map(|(before, after)| severity_of(before.site, after.site))
            .max()?;
        differing.retain(|(before, after)| severity_of(before.site, after.site) == Some(severity));
        differing.sort_by(|left, right| weight_of(right).total_cmp(&weight_of(left)));

        let is_lost = |(before, after): &&(Decided<'_>, Decided<'_>)| {
            before.site.inlined && after.site.is_call_left()
        };
        let lost: f64 = differing.iter().filter(is_lost).map(weight_of).sum();
        let (shown, severity) = match differing.iter().find(is_lost) {
            Some(pair) if lost >= HOT_SHARE => (pair, Severity::Regression),
            _ => (&differing[0], severity),
        };
        change(
            (Some(shown.0), Some(shown.1)),
            differing.iter().map(weight_of).sum(),
            severity,
        )
    }
}

fn weight_of((before, after): &(Decided<'_>, Decided<'_>)) -> f64 {
    before.weight.max(after.weight)
}

/// Pairs the decisions that have the same path and callee. Where a path has other callees now, or
/// the site has only other paths, the heaviest are paired.
fn pair_copies<'a>(old: &[Decided<'a>], new: &[Decided<'a>]) -> Vec<(Decided<'a>, Decided<'a>)> {
    let mut paths: BTreeMap<&[String], [Vec<Decided<'a>>; 2]> = BTreeMap::new();
    for (side, decisions) in [old, new].into_iter().enumerate() {
        for &decided in decisions {
            paths.entry(&decided.site.path).or_default()[side].push(decided);
        }
    }
    paths.retain(|_, sides| sides.iter().all(|side| !side.is_empty()));
    if paths.is_empty() {
        paths.insert(&[], [old.to_vec(), new.to_vec()]);
    }

    let mut pairs = Vec::new();
    for [old, new] in paths.into_values() {
        let [old_targets, new_targets] = [&old, &new].map(|side| by_callee(side));
        let in_both = old_targets
            .iter()
            .filter_map(|(callee, &before)| Some((before, *new_targets.get(callee)?)));
        let count = pairs.len();
        pairs.extend(in_both);
        if pairs.len() == count {
            pairs.push((old[0], new[0]));
        }
    }
    pairs
}

/// The heaviest decision about each callee, with the weight of all that agree with it.
fn by_callee<'a>(decisions: &[Decided<'a>]) -> BTreeMap<(Option<&'a str>, bool), Decided<'a>> {
    let mut heaviest: BTreeMap<_, Decided<'a>> = BTreeMap::new();
    for &decided in decisions {
        // A native function that hands its work to a script has that script's name.
        let target = (decided.site.callee.as_deref(), decided.site.is_handed_on());
        let known = heaviest.entry(target).or_insert(Decided {
            weight: 0.0,
            ..decided
        });
        if known.site.inlined == decided.site.inlined {
            known.weight += decided.weight;
        }
    }
    heaviest
}

fn severity_of(before: &Site, after: &Site) -> Option<Severity> {
    if before.reason == after.reason
        && before.callee == after.callee
        && before.inlined == after.inlined
    {
        None
    } else if before.inlined || after.inlined || before.callee != after.callee {
        Some(Severity::Notable)
    } else {
        Some(Severity::Minor)
    }
}

fn change<'a>(
    (old, new): Pair<Decided<'a>>,
    weight: f64,
    severity: Severity,
) -> Option<SiteChange<'a>> {
    Some(SiteChange {
        compilation: new.or(old)?.compilation,
        is_in_new_report: new.is_some(),
        old: old.map(|decided| decided.site),
        new: new.map(|decided| decided.site),
        weight,
        severity,
    })
}
