//! Generates the instructions for a tree. No node is emitted twice, so the program is linear in the
//! pattern.

use rustc_hash::FxHashMap;

use crate::char_set::CharSet;
use crate::input::SURROGATES;
use crate::node::{Node, Repeat, UNBOUNDED};
use crate::program::{Appetite, Class, Instruction, Program, Run};

/// The program has no guides yet.
pub(crate) fn emit(root: &Node, group_count: usize, unicode: bool) -> Program {
    let program = Program {
        registers: 2 * group_count as u32,
        unicode,
        ..Program::default()
    };
    let mut emitter = Emitter {
        program,
        classes: FxHashMap::default(),
        backward: false,
    };
    emitter.node(root);
    emitter.push(Instruction::Match);
    emitter.program
}

struct Emitter<'a> {
    program: Program,
    classes: FxHashMap<&'a CharSet, u32>,
    /// Inside a lookbehind.
    backward: bool,
}

impl<'a> Emitter<'a> {
    fn node(&mut self, node: &'a Node) {
        let backward = self.backward;
        match *node {
            Node::Set(ref set) => self.set(set),
            Node::Sequence(ref nodes) if backward => {
                nodes.iter().rev().for_each(|node| self.node(node))
            }
            Node::Sequence(ref nodes) => nodes.iter().for_each(|node| self.node(node)),
            Node::Choice(ref alternatives) => self.choice(alternatives),
            Node::Capture { group, ref body } => {
                self.push(Instruction::Save(2 * group + u32::from(backward)));
                self.node(body);
                self.push(Instruction::Save(2 * group + u32::from(!backward)));
            }
            Node::Repeat(ref repeat) => self.repeat(repeat),
            Node::Look {
                behind,
                negated,
                ref body,
            } => {
                let start = self.reserve();
                self.backward = behind;
                self.node(body);
                self.backward = backward;
                self.push(Instruction::LookEnd);
                self.fill(
                    start,
                    Instruction::Look {
                        negated,
                        next: self.here(),
                    },
                );
            }
            // At most one of the groups has matched, and a reference to any other consumes nothing.
            Node::Reference {
                ref groups,
                ignore_case,
            } => {
                groups.iter().for_each(|&group| {
                    self.push(Instruction::Reference {
                        group,
                        ignore_case,
                        backward,
                    })
                });
            }
            Node::Assert(assertion) => self.push(Instruction::Assert(assertion)),
        }
    }

    fn set(&mut self, set: &'a CharSet) {
        // A lone surrogate in a Unicode pattern must not match half of a pair.
        let literal = set
            .as_single()
            .filter(|code| !(self.program.unicode && SURROGATES.contains(code)));
        match literal {
            Some(code) if !self.backward => match char::from_u32(code) {
                Some(character) => {
                    character
                        .encode_utf16(&mut [0; 2])
                        .iter()
                        .for_each(|&unit| self.push(Instruction::Unit(unit)));
                }
                None => self.push(Instruction::Unit(code as u16)),
            },
            _ => {
                let class = self.class(set);
                self.push(if self.backward {
                    Instruction::ClassBackward(class)
                } else {
                    Instruction::Class(class)
                });
            }
        }
    }

    fn choice(&mut self, alternatives: &'a [Node]) {
        let mut exits = Vec::new();
        let Some((last, others)) = alternatives.split_last() else {
            return;
        };
        for alternative in others {
            let split = self.reserve();
            self.node(alternative);
            exits.push(self.reserve());
            self.fill(split, branch(true, split + 1, self.here()));
        }
        self.node(last);
        exits
            .into_iter()
            .for_each(|exit| self.fill(exit, Instruction::Jump(self.here())));
    }

    fn repeat(&mut self, repeat: &'a Repeat) {
        let &Repeat {
            ref body,
            min,
            max,
            greedy,
            ..
        } = repeat;
        match (body, min, max) {
            (_, _, 0) => {}
            (_, 1, 1) => self.node(body),
            (Node::Set(set), ..) if !self.backward => {
                let appetite = if greedy {
                    Appetite::Greedy
                } else {
                    Appetite::Lazy
                };
                let class = self.class(set);
                self.push(Instruction::Run(Run {
                    class,
                    min,
                    max,
                    guide: 0,
                    appetite,
                }));
            }
            (_, 0, 1 | UNBOUNDED) => {
                let entry = self.reserve();
                self.iteration(repeat, 0, 0);
                if max == UNBOUNDED {
                    self.push(branch(greedy, entry + 1, self.here() + 1));
                }
                self.fill(entry, branch(greedy, entry + 1, self.here()));
            }
            (_, 1, UNBOUNDED) if !body.can_be_empty() => {
                let start = self.here();
                self.iteration(repeat, 0, 0);
                self.push(branch(greedy, start, self.here() + 1));
            }
            _ => {
                let counter = self.register();
                self.push(Instruction::ResetCounter(counter));
                let (head, split) = (self.reserve(), self.reserve());
                self.iteration(repeat, counter, min);
                self.push(Instruction::Increment(counter));
                self.push(Instruction::Jump(head));
                self.fill(
                    head,
                    Instruction::Count {
                        counter,
                        min,
                        max,
                        exit: self.here(),
                    },
                );
                self.fill(split, branch(greedy, split + 1, self.here()));
            }
        }
    }

    fn iteration(&mut self, repeat: &'a Repeat, counter: u32, min: u32) {
        let mark = repeat.body.can_be_empty().then(|| self.register());
        if let Some(mark) = mark {
            self.push(Instruction::Save(mark));
        }
        // The groups are still unset when the first iteration starts.
        if repeat.max > 1 && !repeat.groups.is_empty() {
            self.push(Instruction::Clear {
                first: 2 * repeat.groups.start,
                end: 2 * repeat.groups.end,
            });
        }
        self.node(&repeat.body);
        if let Some(mark) = mark {
            self.push(Instruction::Progress { mark, counter, min });
        }
    }

    fn class(&mut self, set: &'a CharSet) -> u32 {
        *self.classes.entry(set).or_insert_with(|| {
            self.program
                .classes
                .push(Class::new(set.clone(), self.program.unicode));
            self.program.classes.len() as u32 - 1
        })
    }

    fn register(&mut self) -> u32 {
        self.program.registers += 1;
        self.program.registers - 1
    }

    fn here(&self) -> u32 {
        self.program.code.len() as u32
    }

    fn push(&mut self, instruction: Instruction) {
        self.program.code.push(instruction);
    }

    /// Makes room for an instruction whose target is not known yet.
    fn reserve(&mut self) -> u32 {
        self.push(Instruction::Match);
        self.here() - 1
    }

    fn fill(&mut self, reserved: u32, instruction: Instruction) {
        self.program.code[reserved as usize] = instruction;
    }
}

fn branch(prefer_body: bool, body: u32, exit: u32) -> Instruction {
    let (preferred, other) = if prefer_body {
        (body, exit)
    } else {
        (exit, body)
    };
    Instruction::Split {
        preferred,
        other,
        guide: 0,
    }
}
