//! Turns oxc's tree into ours: numbers the groups, resolves their names, and applies the flags and
//! modifiers.

use oxc_regular_expression::ast::{
    Alternative, BoundaryAssertionKind, CapturingGroup, Disjunction, IgnoreGroup,
    LookAroundAssertionKind as LookKind, Modifier, Pattern, Quantifier, Term,
};
use oxc_regular_expression::visit::{Visit, walk};
use rustc_hash::FxHashMap;

use crate::class::Classes;
use crate::node::{Assertion, Node, Repeat, UNBOUNDED};
use crate::{Flags, GroupName, PatternError};

/// The most groups that the named references of one pattern may stand for, in all.
const MAX_REFERENCED_GROUPS: usize = 1 << 20;

pub(crate) struct Lowered {
    pub root: Node,
    pub group_count: usize,
    pub names: Vec<GroupName>,
}

pub(crate) fn lower(pattern: &Pattern, flags: Flags) -> Result<Lowered, PatternError> {
    let mut names = Names::default();
    names.visit_pattern(pattern);
    if names.clash {
        return Err(PatternError::new("Duplicate capturing group name"));
    }
    let mut lowering = Lowering {
        classes: Classes::new(flags),
        names,
        next_group: 1,
        referenced_groups: 0,
    };
    let root = lowering.disjunction(&pattern.body)?;
    Ok(Lowered {
        root,
        group_count: lowering.next_group as usize,
        names: lowering.names.list,
    })
}

/// Collects the group names beforehand, since a reference may precede its group.
#[derive(Default)]
struct Names<'a> {
    list: Vec<GroupName>,
    indices: FxHashMap<&'a str, usize>,
    groups: u32,
    /// For each enclosing disjunction, the number of groups before it and before its current
    /// alternative.
    enclosing: Vec<(u32, u32)>,
    /// Whether two groups of one name might both take part in a match.
    clash: bool,
}

impl<'a> Visit<'a> for Names<'a> {
    fn visit_disjunction(&mut self, disjunction: &Disjunction<'a>) {
        let before = self.groups;
        for alternative in &disjunction.body {
            self.enclosing.push((before, self.groups));
            self.visit_alternative(alternative);
            self.enclosing.pop();
        }
    }

    fn visit_capturing_group(&mut self, group: &CapturingGroup<'a>) {
        self.groups += 1;
        if let Some(name) = &group.name {
            let index = *self.indices.entry(name.as_str()).or_insert(self.list.len());
            if index == self.list.len() {
                self.list.push(GroupName {
                    name: name.as_str().into(),
                    groups: Vec::new(),
                });
            }
            let namesakes = &mut self.list[index].groups;
            if let Some(&previous) = namesakes.last() {
                self.clash |= !self
                    .enclosing
                    .iter()
                    .any(|&(outside, earlier)| outside < previous && previous <= earlier);
            }
            namesakes.push(self.groups);
        }
        walk::walk_capturing_group(self, group);
    }
}

struct Lowering<'a> {
    classes: Classes,
    names: Names<'a>,
    next_group: u32,
    referenced_groups: usize,
}

impl Lowering<'_> {
    fn disjunction(&mut self, disjunction: &Disjunction) -> Result<Node, PatternError> {
        disjunction
            .body
            .iter()
            .map(|each| self.alternative(each))
            .collect::<Result<_, _>>()
            .map(Node::choice)
    }

    fn alternative(&mut self, alternative: &Alternative) -> Result<Node, PatternError> {
        alternative
            .body
            .iter()
            .map(|term| self.term(term))
            .collect::<Result<_, _>>()
            .map(Node::sequence)
    }

    fn term(&mut self, term: &Term) -> Result<Node, PatternError> {
        let ignore_case = self.classes.flags.has(Flags::IGNORE_CASE);
        Ok(match term {
            Term::Character(character) => self.classes.character(character.value),
            Term::Dot(_) => Node::Set(self.classes.dot()),
            Term::CharacterClassEscape(escape) => Node::Set(self.classes.escape(escape.kind)),
            Term::UnicodePropertyEscape(escape) => self
                .classes
                .property(escape)
                .map(|all| self.classes.node(all))?,
            Term::CharacterClass(class) => self
                .classes
                .class(class)
                .map(|all| self.classes.node(all))?,
            Term::BoundaryAssertion(boundary) => {
                Node::Assert(assertion(boundary.kind, self.classes.flags))
            }
            Term::LookAroundAssertion(look) => Node::Look {
                behind: matches!(
                    look.kind,
                    LookKind::Lookbehind | LookKind::NegativeLookbehind
                ),
                negated: matches!(
                    look.kind,
                    LookKind::NegativeLookahead | LookKind::NegativeLookbehind
                ),
                body: Box::new(self.disjunction(&look.body)?),
            },
            Term::CapturingGroup(capture) => {
                let group = self.next_group;
                self.next_group += 1;
                Node::Capture {
                    group,
                    body: Box::new(self.disjunction(&capture.body)?),
                }
            }
            Term::IgnoreGroup(group) => self.modified(group)?,
            Term::Quantifier(quantifier) => self.repeat(quantifier)?,
            Term::IndexedReference(reference) => Node::Reference {
                groups: vec![reference.index],
                ignore_case,
            },
            Term::NamedReference(reference) => Node::Reference {
                groups: self.groups(&reference.name)?,
                ignore_case,
            },
        })
    }

    fn groups(&mut self, name: &str) -> Result<Vec<u32>, PatternError> {
        let index = self
            .names
            .indices
            .get(name)
            .ok_or_else(|| PatternError::new("Invalid named reference"))?;
        let groups = &self.names.list[*index].groups;
        self.referenced_groups += groups.len();
        if self.referenced_groups > MAX_REFERENCED_GROUPS {
            Err(PatternError::too_large())
        } else {
            Ok(groups.clone())
        }
    }

    fn modified(&mut self, group: &IgnoreGroup) -> Result<Node, PatternError> {
        let outer = self.classes.flags;
        if let Some(modifiers) = &group.modifiers {
            let flags = [
                (Modifier::I, Flags::IGNORE_CASE),
                (Modifier::M, Flags::MULTILINE),
                (Modifier::S, Flags::DOT_ALL),
            ];
            for (modifier, flag) in flags {
                let enabled = outer.has(flag) && !modifiers.disabling.contains(modifier);
                self.classes.flags = self
                    .classes
                    .flags
                    .with(flag, enabled || modifiers.enabling.contains(modifier));
            }
        }
        let body = self.disjunction(&group.body);
        self.classes.flags = outer;
        body
    }

    fn repeat(&mut self, quantifier: &Quantifier) -> Result<Node, PatternError> {
        let first_group = self.next_group;
        let body = self.term(&quantifier.body)?;
        // No input is long enough to tell larger counts apart.
        let clamp = |count| u32::try_from(count).unwrap_or(UNBOUNDED);
        let (min, max) = (
            clamp(quantifier.min),
            quantifier.max.map_or(UNBOUNDED, clamp),
        );
        let groups = first_group..self.next_group;
        Ok(Node::Repeat(Box::new(Repeat {
            body,
            min,
            max,
            greedy: quantifier.greedy,
            groups,
        })))
    }
}

fn assertion(kind: BoundaryAssertionKind, flags: Flags) -> Assertion {
    let folded = flags.has(Flags::IGNORE_CASE) && flags.is_unicode();
    match (kind, flags.has(Flags::MULTILINE)) {
        (BoundaryAssertionKind::Start, false) => Assertion::InputStart,
        (BoundaryAssertionKind::Start, true) => Assertion::LineStart,
        (BoundaryAssertionKind::End, false) => Assertion::InputEnd,
        (BoundaryAssertionKind::End, true) => Assertion::LineEnd,
        (BoundaryAssertionKind::Boundary, _) => Assertion::WordBoundary {
            negated: false,
            folded,
        },
        (BoundaryAssertionKind::NegativeBoundary, _) => Assertion::WordBoundary {
            negated: true,
            folded,
        },
    }
}
