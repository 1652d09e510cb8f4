//! Leaving statements early: `break`, `continue`, `return`, and the cleanups that they pass
//! through.
//!
//! A cleanup, such as a `finally` block, is emitted once. Each way into it sets a token that says
//! how to go on.

use rustc_hash::FxHashMap;

use super::Lowerer;
use super::builder::Label;
use crate::tree::Reg;

#[derive(Default)]
pub struct Control<'a> {
    targets: Vec<Target<'a>>,
    cleanups: Vec<Cleanup>,
    /// The block that a `return` leaves and the register for its value, if the function has more to
    /// do after it.
    pub epilogue: Option<(Label, Reg)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Keyword {
    Break,
    Continue,
}

struct Target<'a> {
    keyword: Keyword,
    label: Option<&'a str>,
    exit: Exit,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Exit {
    /// Leaves `block`, which lies inside `depth` cleanups.
    Jump {
        block: Label,
        depth: usize,
    },
    Return,
    Throw,
}

pub struct Cleanup {
    entry: Label,
    token: Reg,
    /// What is being returned or thrown.
    value: Reg,
    /// In the order of their tokens.
    exits: Vec<Exit>,
    tokens: FxHashMap<Exit, i32>,
}

impl<'a> Lowerer<'a> {
    /// Lowers `body` in a block that `keyword` leaves when it has one of `labels`, where `None` is
    /// no label.
    pub(super) fn with_target(
        &mut self,
        keyword: Keyword,
        labels: &[Option<&'a str>],
        body: impl FnOnce(&mut Self, Label),
    ) {
        let block = self.code.begin_block();
        let (exit, around) = (self.exit_to(block), self.control.targets.len());
        self.control
            .targets
            .extend(labels.iter().map(|&label| Target {
                keyword,
                label,
                exit,
            }));
        body(self, block);
        self.control.targets.truncate(around);
        self.code.end(block);
    }

    /// The exit from a block that has just begun.
    pub(super) fn exit_to(&self, block: Label) -> Exit {
        Exit::Jump {
            block,
            depth: self.control.cleanups.len(),
        }
    }

    pub(super) fn jump_to(&mut self, keyword: Keyword, label: Option<&str>) {
        self.exit_of(keyword, label)
            .into_iter()
            .for_each(|exit| self.leave(exit, None));
    }

    /// The block that a `break` or `continue` leaves, unless there is a cleanup on the way.
    pub(super) fn block_left_directly(
        &self,
        keyword: Keyword,
        label: Option<&str>,
    ) -> Option<Label> {
        match self.exit_of(keyword, label)? {
            Exit::Jump { block, depth } if depth == self.control.cleanups.len() => Some(block),
            _ => None,
        }
    }

    fn exit_of(&self, keyword: Keyword, label: Option<&str>) -> Option<Exit> {
        Some(
            self.control
                .targets
                .iter()
                .rfind(|it| it.keyword == keyword && it.label == label)?
                .exit,
        )
    }

    pub(super) fn return_value(&mut self, value: Reg) {
        self.leave(Exit::Return, Some(value));
    }

    /// Takes an exit, by way of the innermost cleanup if it crosses that.
    pub(super) fn leave(&mut self, exit: Exit, value: Option<Reg>) {
        if !self.code.is_reachable() {
            return;
        }
        let depth = if let Exit::Jump { depth, .. } = exit {
            depth
        } else {
            0
        };
        if let Some(cleanup) = self.control.cleanups[depth..].last_mut() {
            let token = *cleanup.tokens.entry(exit).or_insert_with(|| {
                cleanup.exits.push(exit);
                cleanup.exits.len() as i32 - 1
            });
            value
                .into_iter()
                .for_each(|value| self.code.load(cleanup.value, value));
            self.code.load(cleanup.token, token);
            return self.code.jump(cleanup.entry);
        }
        match (exit, value, self.control.epilogue) {
            (Exit::Jump { block, .. }, ..) => self.code.jump(block),
            (_, Some(value), Some((epilogue, result))) => {
                self.code.load(result, value);
                self.code.jump(epilogue);
            }
            _ => value
                .into_iter()
                .for_each(|value| self.code.return_value(value)),
        }
    }

    /// Lowers `body`, which must not fall through, so that the exits that it takes all arrive after
    /// it. Exceptions do so only if `body` catches them into the register that it is given, and
    /// takes [`Exit::Throw`].
    pub(super) fn intercepting(&mut self, body: impl FnOnce(&mut Self, Reg)) -> Cleanup {
        let (token, value) = (self.code.temporary(), self.code.temporary());
        let entry = self.code.begin_block();
        self.control.cleanups.push(Cleanup {
            entry,
            token,
            value,
            exits: Vec::new(),
            tokens: FxHashMap::default(),
        });
        body(self, value);
        self.code.end(entry);
        self.control.cleanups.pop().expect("cleanups are nested")
    }

    /// Goes on with the exit that was intercepted.
    pub(super) fn resume_exit(&mut self, cleanup: Cleanup) {
        let table = (cleanup.exits.len() > 1).then(|| self.code.switch(cleanup.token));
        for (token, &exit) in (0..).zip(&cleanup.exits) {
            if let Some(table) = table.filter(|_| token > 0) {
                self.code.case(table, token);
            }
            match exit {
                Exit::Jump { .. } => self.leave(exit, None),
                Exit::Return => self.return_value(cleanup.value),
                Exit::Throw => self.code.throw(cleanup.value),
            }
        }
    }

    pub(super) fn try_catch(
        &mut self,
        exception: Reg,
        body: impl FnOnce(&mut Self),
        handler: impl FnOnce(&mut Self),
    ) {
        let done = self.code.begin_block();
        let guarded = self.code.begin_try(exception);
        body(self);
        self.code.jump(done);
        self.code.end(guarded);
        handler(self);
        self.code.end(done);
    }

    pub(super) fn try_finally(
        &mut self,
        body: impl FnOnce(&mut Self),
        finalizer: impl FnOnce(&mut Self),
    ) {
        let done = self.code.begin_block();
        let normal = self.exit_to(done);
        let cleanup = self.intercepting(|this, exception| {
            let guarded = this.code.begin_try(exception);
            body(this);
            this.leave(normal, None);
            this.code.end(guarded);
            this.leave(Exit::Throw, None);
        });
        finalizer(self);
        self.resume_exit(cleanup);
        self.code.end(done);
    }

    /// Lowers `first` if the truthiness of `condition` is `expected`, and otherwise `second`.
    pub(super) fn either(
        &mut self,
        condition: Reg,
        expected: bool,
        first: impl FnOnce(&mut Self),
        second: impl FnOnce(&mut Self),
    ) {
        let done = self.code.begin_block();
        let branch = self.code.begin_if(condition, expected);
        first(self);
        self.code.jump(done);
        self.code.end(branch);
        second(self);
        self.code.end(done);
    }
}
