//! Keeps the scopes around code that is compiled later: a direct `eval`, or a deferred function.
//!
//! Only the variables that live in contexts are kept. The later compilation brings back just those
//! that it names, so its cost does not grow with the size of the scopes around it.

use std::hash::BuildHasher;
use std::sync::Arc;

use hashbrown::HashTable;
use oxc_span::Span;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{ScopeId, ScopeKind, Scopes, VariableKind, hidden};
use crate::tree::footprint::{block, of_slice};

/// A scope whose analysis is finished.
#[derive(Debug)]
pub struct OuterScope {
    parent: Option<Arc<OuterScope>>,
    kind: ScopeKind,
    is_strict: bool,
    has_separate_body: bool,
    home: Option<&'static str>,
    runs_after: u32,
    depth: u32,
    context_size: u32,
    /// The names of all the variables, one after another.
    names: Box<str>,
    /// Those that code may use without naming them, such as `this`.
    implicit: Box<[OuterVariable]>,
    named: HashTable<OuterVariable>,
}

#[derive(Debug)]
struct OuterVariable {
    /// A part of [`OuterScope::names`].
    name: Span,
    kind: VariableKind,
    slot: u32,
    is_in_cell: bool,
    initialized_at: u32,
    write_count: u8,
}

/// The origin of a scope that has been brought back.
#[derive(Clone, Copy)]
pub(super) struct Restored<'a> {
    scope: &'a Arc<OuterScope>,
    /// Whether it is in the source that is being compiled, so that its positions mean something.
    is_in_source: bool,
}

/// What a deferred function needs to know of its surroundings.
#[derive(Debug)]
pub(crate) struct Placement {
    pub(super) around: Arc<OuterScope>,
    pub(super) home: Option<&'static str>,
    pub(super) runs_after: u32,
}

impl OuterScope {
    pub(crate) fn is_strict(&self) -> bool {
        self.is_strict
    }

    /// How many scopes are around it.
    pub(crate) fn depth(&self) -> u32 {
        self.depth
    }
}

impl<'a> Scopes<'a> {
    /// `saved` holds the scopes that were saved before, so that each is saved once. The memory of
    /// the others is added to `bytes`.
    pub fn save(
        &self,
        id: ScopeId,
        saved: &mut FxHashMap<ScopeId, Arc<OuterScope>>,
        bytes: &mut usize,
    ) -> Arc<OuterScope> {
        if self.is_outer(id) {
            return self.restored[id.0 as usize].scope.clone();
        }
        if let Some(outer) = saved.get(&id) {
            return outer.clone();
        }
        let parent = self[id]
            .parent
            .map(|parent| crate::recurse(|| self.save(parent, saved, bytes)));
        let outer = Arc::new(self.copy_of(id, parent));
        *bytes += block(size_of::<OuterScope>())
            + block(outer.names.len())
            + of_slice(&outer.implicit)
            + block(outer.named.allocation_size());
        saved.insert(id, outer.clone());
        outer
    }

    /// Saves the scopes around `function`.
    pub fn placement_of(
        &self,
        function: ScopeId,
        saved: &mut FxHashMap<ScopeId, Arc<OuterScope>>,
        bytes: &mut usize,
    ) -> Placement {
        let scope = &self[function];
        let parent = scope.parent.expect("a function is inside a top level");
        Placement {
            around: self.save(parent, saved, bytes),
            home: scope.home,
            runs_after: scope.runs_after,
        }
    }

    fn copy_of(&self, id: ScopeId, parent: Option<Arc<OuterScope>>) -> OuterScope {
        let scope = &self[id];
        let mut names = String::new();
        let mut implicit = Vec::new();
        let mut named = HashTable::with_capacity(scope.context_size as usize);
        for variable in scope.variables.iter().map(|&variable| &self[variable]) {
            let Some(slot) = variable.slot else { continue };
            let saved = OuterVariable {
                name: Span::sized(names.len() as u32, variable.name.len() as u32),
                kind: variable.kind,
                slot,
                is_in_cell: variable.is_in_cell,
                initialized_at: variable.initialized_at,
                write_count: variable.write_count,
            };
            names += variable.name;
            if variable.kind == VariableKind::Hidden && hidden::is_implicit(variable.name) {
                implicit.push(saved);
            } else {
                let hash = |it: &OuterVariable| FxBuildHasher.hash_one(it.name.source_text(&names));
                named.insert_unique(hash(&saved), saved, hash);
            }
        }
        OuterScope {
            parent,
            kind: scope.kind,
            is_strict: scope.is_strict,
            has_separate_body: scope.has_separate_body,
            home: scope.home,
            runs_after: scope.runs_after,
            depth: scope.depth,
            context_size: scope.context_size,
            names: names.into(),
            implicit: implicit.into(),
            named,
        }
    }

    /// Makes `innermost` and the scopes around it the first of these scopes, with only their
    /// implicit variables. They are `in_source` as far as the top of the nearest `eval`, or not at
    /// all.
    pub(super) fn restore(&mut self, innermost: &'a Arc<OuterScope>, in_source: bool) -> ScopeId {
        let mut is_in_source = in_source;
        for scope in std::iter::successors(Some(innermost), |scope| scope.parent.as_ref()) {
            self.restored.push(Restored {
                scope,
                is_in_source,
            });
            is_in_source &= scope.kind != ScopeKind::Eval;
        }
        self.restored.reverse();
        let mut parent = None;
        for index in 0..self.restored.len() {
            let outer: &'a OuterScope = self.restored[index].scope;
            let id = self.add_scope(outer.kind, parent, 0);
            for variable in &outer.implicit {
                self.restore_variable(id, variable);
            }
            let holder = self.own(id, hidden::HOLDER);
            let scope = &mut self[id];
            scope.is_strict = outer.is_strict;
            scope.has_separate_body = outer.has_separate_body;
            scope.home = outer.home;
            scope.runs_after = outer.runs_after;
            scope.context_size = outer.context_size;
            scope.holder = holder;
            parent = Some(id);
        }
        ScopeId(self.restored.len() as u32 - 1)
    }

    /// Brings back the variables of this name in the outer scopes.
    pub(super) fn restore_name(&mut self, name: &str) {
        let hash = FxBuildHasher.hash_one(name);
        for index in 0..self.restored.len() {
            let outer: &'a OuterScope = self.restored[index].scope;
            let is_named = |it: &OuterVariable| it.name.source_text(&outer.names) == name;
            let Some(variable) = outer.named.find(hash, is_named) else {
                continue;
            };
            self.restore_variable(ScopeId(index as u32), variable);
            if matches!(variable.kind, VariableKind::Private(_)) {
                self.restore_name(self.accessor_name("get ", name));
                self.restore_name(self.accessor_name("set ", name));
            }
        }
    }

    fn restore_variable(&mut self, scope: ScopeId, saved: &OuterVariable) {
        let origin = self.restored[scope.0 as usize];
        let name = saved.name.source_text(&origin.scope.names);
        let id = self.declare_captured(scope, name, saved.kind);
        let variable = &mut self[id];
        variable.slot = Some(saved.slot);
        variable.is_in_cell = saved.is_in_cell;
        variable.write_count = saved.write_count;
        let keeps_position = origin.is_in_source || saved.initialized_at == 0;
        variable.initialized_at = if keeps_position {
            saved.initialized_at
        } else {
            u32::MAX
        };
    }
}
