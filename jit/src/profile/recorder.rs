//! Turns each sample into a path in a call tree, in which inlined functions stand as if they had
//! been called.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use rustc_hash::FxHashMap;
use tiderace_frontend::source::Position as Offset;
use tiderace_frontend::tree::{FunctionTree, NodeId};
use tiderace_runtime::sampling::{Activity, Sample, SampledFrame};
use tiderace_runtime::stack::CodeLayout;
use tiderace_runtime::tiering::{self, NativeCode};

use super::TimeKind;
use crate::{Source, Tier};

pub(super) struct Recorder {
    pub subjects: Vec<Subject>,
    subject_indices: FxHashMap<Identity, usize>,
    pub tree: CallTree,
    children: FxHashMap<(usize, usize), usize>,
}

/// A function or an activity, and its samples.
pub(super) struct Subject {
    pub name: String,
    pub kind: TimeKind,
    pub text: Option<Text>,
    pub own: u64,
    pub total: u64,
    pub by_tier: BTreeMap<Tier, u64>,
    pub inlined: u64,
    pub by_line: BTreeMap<u32, u64>,
    /// The last sample that counted toward `total`, which recursion must not count twice.
    last_sample: Option<usize>,
    /// It also keeps the address in its identity unique.
    tree: Option<Arc<FunctionTree>>,
}

/// The text of one of the program's functions.
#[derive(Clone, Debug)]
pub(super) struct Text {
    pub source: Source,
    pub span: Range<u32>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Identity {
    Function(*const FunctionTree),
    Named(TimeKind, String),
}

#[derive(Clone, Debug, Default)]
pub(super) struct CallTree {
    /// A node comes after its parent.
    pub nodes: Vec<CallNode>,
    /// The node of each sample, and when it was taken.
    pub samples: Vec<(usize, Duration)>,
}

#[derive(Clone, Debug)]
pub(super) struct CallNode {
    pub parent: Option<usize>,
    /// An index into the subjects, and later into the profile's functions.
    pub function: usize,
    pub hits: u64,
}

/// One frame of a sample.
struct Step {
    subject: usize,
    /// Only for what is written in JavaScript.
    running: Option<(Tier, Offset)>,
    is_inlined: bool,
}

impl Recorder {
    pub fn new() -> Recorder {
        Recorder {
            subjects: Vec::new(),
            subject_indices: FxHashMap::default(),
            tree: CallTree::default(),
            children: FxHashMap::default(),
        }
    }

    pub fn add(&mut self, sample: &Sample) {
        let steps = self.steps_of(sample);
        let number = self.tree.samples.len();
        let mut node = None;
        for step in steps.iter().rev() {
            node = Some(self.child_of(node, step.subject));
            let subject = &mut self.subjects[step.subject];
            if subject.last_sample.replace(number) != Some(number) {
                subject.total += 1;
            }
        }
        let node = node.expect("a sample has a step");
        self.tree.nodes[node].hits += 1;
        self.tree.samples.push((node, sample.time));

        let innermost = &steps[0];
        let subject = &mut self.subjects[innermost.subject];
        subject.own += 1;
        subject.inlined += u64::from(innermost.is_inlined);
        if let Some((tier, offset)) = innermost.running {
            *subject.by_tier.entry(tier).or_default() += 1;
            if let Some(tree) = &subject.tree {
                *subject
                    .by_line
                    .entry(tree.source.shown(offset).1.line)
                    .or_default() += 1;
            }
        }
    }

    fn child_of(&mut self, parent: Option<usize>, subject: usize) -> usize {
        let nodes = &mut self.tree.nodes;
        *self
            .children
            .entry((parent.unwrap_or(usize::MAX), subject))
            .or_insert_with(|| {
                nodes.push(CallNode {
                    parent,
                    function: subject,
                    hits: 0,
                });
                nodes.len() - 1
            })
    }

    /// The innermost comes first.
    fn steps_of(&mut self, sample: &Sample) -> Vec<Step> {
        let mut steps = Vec::new();
        let mut follows_function = false;
        for &frame in &sample.frames {
            match frame {
                // The newer frame stands in its place, as after a deoptimization.
                SampledFrame::Compiled(_, CodeLayout::HIDDEN) if follows_function => {}
                SampledFrame::Interpreted(function, node) => {
                    steps.push(self.function_step(&function.tree, node, Tier::Interpreter))
                }
                SampledFrame::Compiled(code, site) => self.add_compiled(&code, site, &mut steps),
                SampledFrame::Activity(activity) => {
                    let (kind, name) = describe(activity);
                    steps.push(self.named_step(kind, name));
                }
                SampledFrame::Cut => {
                    steps.push(self.named_step(TimeKind::Other, "(deeper frames)".to_owned()))
                }
            }
            follows_function = !matches!(frame, SampledFrame::Activity(_));
        }
        if steps.is_empty() {
            steps.push(self.named_step(TimeKind::Other, "(program)".to_owned()));
        }
        steps
    }

    fn add_compiled(&mut self, code: &NativeCode, site: u32, steps: &mut Vec<Step>) {
        let tier = match code.tier {
            tiering::Tier::Quick => Tier::Quick,
            tiering::Tier::Optimizing => Tier::Optimizing,
        };
        // Instructions that belong to no site count for the start of the function.
        let site = if site == CodeLayout::HIDDEN { 0 } else { site };
        for site in code.sites_around(site) {
            let step = self.function_step(&site.tree, site.node, tier);
            steps.push(Step {
                is_inlined: site.caller.is_some(),
                ..step
            });
        }
    }

    fn function_step(&mut self, tree: &Arc<FunctionTree>, node: NodeId, tier: Tier) -> Step {
        let subject = self.subject(Identity::Function(Arc::as_ptr(tree)), || {
            let is_builtin = tree.source.is_builtin;
            let kind = if is_builtin {
                TimeKind::Builtin
            } else {
                TimeKind::JavaScript
            };
            let (source, span) = Source::text_of(tree);
            let text = Text { source, span };
            Subject {
                text: (!is_builtin).then_some(text),
                tree: Some(tree.clone()),
                ..Subject::new(kind, tree.display_name.clone())
            }
        });
        Step {
            subject,
            running: Some((tier, tree.position(node))),
            is_inlined: false,
        }
    }

    fn named_step(&mut self, kind: TimeKind, name: String) -> Step {
        let subject = self.subject(Identity::Named(kind, name.clone()), || {
            Subject::new(kind, name)
        });
        Step {
            subject,
            running: None,
            is_inlined: false,
        }
    }

    fn subject(&mut self, identity: Identity, make: impl FnOnce() -> Subject) -> usize {
        *self.subject_indices.entry(identity).or_insert_with(|| {
            self.subjects.push(make());
            self.subjects.len() - 1
        })
    }
}

impl Subject {
    fn new(kind: TimeKind, name: String) -> Subject {
        Subject {
            name,
            kind,
            text: None,
            own: 0,
            total: 0,
            by_tier: BTreeMap::new(),
            inlined: 0,
            by_line: BTreeMap::new(),
            last_sample: None,
            tree: None,
        }
    }
}

/// DevTools knows the collector by this name.
fn describe(activity: Activity) -> (TimeKind, String) {
    let (kind, name) = match activity {
        Activity::Builtin(function) => return (TimeKind::Builtin, function.name.to_string()),
        Activity::Collecting => (TimeKind::Collector, "(garbage collector)"),
        Activity::Parsing => (TimeKind::Parser, "(parser)"),
        Activity::Compiling => (TimeKind::Compiler, "(compiler)"),
        Activity::Waiting => (TimeKind::Waiting, "(waiting for the compiler)"),
    };
    (kind, name.to_owned())
}
