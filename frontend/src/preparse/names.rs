//! Finds clashing declarations, and each function's free names.
//!
//! The uses and the declarations of all open scopes are on two stacks, and each name knows its
//! latest entry in both. When a scope closes, the uses of its own variables go, and the rest become
//! uses of the scope around it.

use super::outline::FreeName;
use super::reader::{Declined, Read};
use super::spellings::{NameId, WELL_KNOWN};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Binding {
    /// Also a function at the top of a function or script.
    Var,
    Parameter,
    /// The lone name in a `catch`, which a `var` may shadow.
    CatchParameter,
    Lexical,
}

/// The heights of the two stacks when a scope was opened.
#[derive(Clone, Copy)]
pub struct Scope {
    first_use: u32,
    first_declaration: u32,
    /// A lexical declaration clashes with those from here on.
    first_rival: u32,
    /// The `first_declaration` of the function.
    first_of_function: u32,
}

/// An index of 0 into either stack stands for no entry.
#[derive(Clone, Copy, Default)]
struct NameState {
    last_use: u32,
    last_declaration: u32,
    /// The value of [`Names::closings`] if the scope that is being closed declares the name.
    bound_in: u32,
}

#[derive(Clone, Copy)]
struct Use {
    name: NameId,
    is_write: bool,
    previous: u32,
}

#[derive(Clone, Copy)]
struct Declaration {
    name: NameId,
    binding: Binding,
    previous: u32,
}

pub struct Names {
    states: Vec<NameState>,
    uses: Vec<Use>,
    declarations: Vec<Declaration>,
    scope: Scope,
    closings: u32,
    /// Each scope goes through the free names of those inside it, which is quadratic in a deep
    /// nest.
    steps_left: usize,
}

impl Names {
    pub fn new(max_steps: usize) -> Names {
        let no_use = Use {
            name: NameId::NONE,
            is_write: false,
            previous: 0,
        };
        let no_declaration = Declaration {
            name: NameId::NONE,
            binding: Binding::Var,
            previous: 0,
        };
        Names {
            states: vec![NameState::default(); 2 * WELL_KNOWN.len()],
            uses: vec![no_use],
            declarations: vec![no_declaration],
            scope: Scope {
                first_use: 1,
                first_declaration: 1,
                first_rival: 1,
                first_of_function: 1,
            },
            closings: 0,
            steps_left: max_steps,
        }
    }

    pub fn bytes(&self) -> usize {
        self.states.capacity() * size_of::<NameState>()
            + self.uses.capacity() * size_of::<Use>()
            + self.declarations.capacity() * size_of::<Declaration>()
    }

    #[inline]
    fn state(&mut self, name: NameId) -> &mut NameState {
        let index = name.0 as usize;
        if index >= self.states.len() {
            self.states.resize(2 * index, NameState::default());
        }
        &mut self.states[index]
    }

    #[inline]
    pub fn note_use(&mut self, name: NameId, is_write: bool) {
        let (first, next) = (self.scope.first_use, self.uses.len() as u32);
        let state = self.state(name);
        let previous = state.last_use;
        if previous >= first {
            self.uses[previous as usize].is_write |= is_write;
            return;
        }
        state.last_use = next;
        self.uses.push(Use {
            name,
            is_write,
            previous,
        });
    }

    /// Whether the current scope has a use of `name` that no scope inside it has resolved.
    pub fn is_used(&mut self, name: NameId) -> bool {
        self.state(name).last_use >= self.scope.first_use
    }

    /// Whether the current scope declares `name`.
    pub fn is_declared(&mut self, name: NameId) -> bool {
        self.state(name).last_declaration >= self.scope.first_declaration
    }

    pub fn declare(&mut self, name: NameId, binding: Binding) -> Read {
        let previous = self.state(name).last_declaration;
        if binding == Binding::Var {
            let mut index = previous;
            while index >= self.scope.first_of_function {
                let earlier = self.declarations[index as usize];
                match earlier.binding {
                    Binding::Lexical => return Err(Declined),
                    Binding::CatchParameter => index = earlier.previous,
                    _ if index >= self.scope.first_declaration => return Ok(()),
                    _ => break,
                }
            }
        } else if previous >= self.scope.first_rival {
            return Err(Declined);
        }
        self.push_declaration(name, binding);
        Ok(())
    }

    fn push_declaration(&mut self, name: NameId, binding: Binding) {
        let next = self.declarations.len() as u32;
        let previous = std::mem::replace(&mut self.state(name).last_declaration, next);
        self.declarations.push(Declaration {
            name,
            binding,
            previous,
        });
    }

    /// Gives the scope around, for [`Names::leave`].
    #[inline]
    pub fn open_block(&mut self) -> Scope {
        let around = self.scope;
        self.scope.first_use = self.uses.len() as u32;
        self.scope.first_declaration = self.declarations.len() as u32;
        self.scope.first_rival = self.scope.first_declaration;
        around
    }

    /// Makes the current scope that of a function.
    pub fn stop_hoisting(&mut self) {
        self.scope.first_of_function = self.scope.first_declaration;
    }

    /// Opens a scope for a body whose variables the function's parameters cannot see.
    pub fn open_separate_body(&mut self) -> Scope {
        let around = self.open_block();
        self.scope.first_rival = around.first_rival;
        around
    }

    /// Goes back to the scope `around`, which gets all that the current one still has.
    #[inline]
    pub fn leave(&mut self, around: Scope) {
        self.scope = around;
    }

    /// Resolves the uses of a block's lexical declarations, and leaves it.
    pub fn close_block(&mut self, around: Scope) -> Read {
        let first = self.scope.first_declaration as usize;
        self.spend(self.declarations.len() - first)?;
        let is_hoisted = |declaration: &Declaration| declaration.binding == Binding::Var;
        if !self.declarations[first..].iter().all(is_hoisted) {
            let hoisted = self.declarations[first..]
                .iter()
                .copied()
                .filter(is_hoisted);
            let hoisted: Vec<Declaration> = hoisted.collect();
            self.resolve_where(&[], |binding| binding != Binding::Var)?;
            for declaration in hoisted {
                self.push_declaration(declaration.name, Binding::Var);
            }
        }
        self.leave(around);
        Ok(())
    }

    /// Resolves the uses of all that the current scope declares, and of the `implicit` names.
    pub fn resolve(&mut self, implicit: &[NameId]) -> Read {
        self.resolve_where(implicit, |_| true)
    }

    /// Drops the scope's declarations, and leaves one use of each name that is still free.
    fn resolve_where(&mut self, implicit: &[NameId], is_bound: impl Fn(Binding) -> bool) -> Read {
        self.closings += 1;
        let closing = self.closings;
        for &name in implicit {
            self.state(name).bound_in = closing;
        }
        let first = self.scope.first_declaration as usize;
        for declaration in self.declarations.drain(first..).rev() {
            let state = &mut self.states[declaration.name.0 as usize];
            state.last_declaration = declaration.previous;
            if is_bound(declaration.binding) {
                state.bound_in = closing;
            }
        }

        let first = self.scope.first_use;
        self.spend(self.uses.len() - first as usize)?;
        let mut kept = first;
        for index in first as usize..self.uses.len() {
            let used = self.uses[index];
            let state = &mut self.states[used.name.0 as usize];
            let is_repeated = used.previous >= first;
            match (state.bound_in == closing, is_repeated) {
                (true, true) => {}
                (true, false) => state.last_use = used.previous,
                (false, true) => self.uses[state.last_use as usize].is_write |= used.is_write,
                (false, false) => {
                    state.last_use = kept;
                    self.uses[kept as usize] = used;
                    kept += 1;
                }
            }
        }
        self.uses.truncate(kept as usize);
        Ok(())
    }

    /// The names that the current scope uses. After [`Names::resolve`] these are its free names.
    pub fn used(&self) -> impl Iterator<Item = NameId> {
        let uses = &self.uses[self.scope.first_use as usize..];
        uses.iter().map(|used| used.name)
    }

    pub fn append_free_names(&self, list: &mut Vec<FreeName>) {
        let uses = &self.uses[self.scope.first_use as usize..];
        list.extend(uses.iter().map(|it| FreeName::new(it.name, it.is_write)));
    }

    fn spend(&mut self, steps: usize) -> Read {
        self.steps_left = self.steps_left.checked_sub(steps).ok_or(Declined)?;
        Ok(())
    }
}
