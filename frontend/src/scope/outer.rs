//! Keeps the scopes around a direct `eval` until its source is known.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{ScopeId, ScopeKind, Scopes, VariableKind, hidden};
use crate::tree::footprint::{block, of_slice};

/// A scope that an `eval` can see. All its variables are in its context, in order.
#[derive(Debug)]
pub struct OuterScope {
    parent: Option<Arc<OuterScope>>,
    kind: ScopeKind,
    is_strict: bool,
    has_separate_body: bool,
    home: Option<&'static str>,
    variables: Box<[OuterVariable]>,
}

#[derive(Debug)]
struct OuterVariable {
    name: Box<str>,
    kind: VariableKind,
    is_in_cell: bool,
    has_dead_zone: bool,
    write_count: u8,
}

impl OuterScope {
    pub(crate) fn is_strict(&self) -> bool {
        self.is_strict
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
        if let Some(outer) = saved.get(&id) {
            return outer.clone();
        }
        let scope = &self[id];
        let variables = scope
            .variables
            .iter()
            .map(|&variable| &self[variable])
            .map(|variable| OuterVariable {
                name: variable.name.into(),
                kind: variable.kind,
                is_in_cell: variable.is_in_cell,
                has_dead_zone: variable.initialized_at != 0,
                write_count: variable.write_count,
            });
        let outer = Arc::new(OuterScope {
            parent: scope
                .parent
                .map(|parent| crate::recurse(|| self.save(parent, saved, bytes))),
            kind: scope.kind,
            is_strict: scope.is_strict,
            has_separate_body: scope.has_separate_body,
            home: scope.home,
            variables: variables.collect(),
        });
        *bytes += block(size_of::<OuterScope>()) + of_slice(&outer.variables);
        *bytes += outer
            .variables
            .iter()
            .map(|variable| block(variable.name.len()))
            .sum::<usize>();
        saved.insert(id, outer.clone());
        outer
    }

    pub(super) fn restore(&mut self, outer: &'a OuterScope) -> ScopeId {
        let parent = outer
            .parent
            .as_deref()
            .map(|parent| crate::recurse(|| self.restore(parent)));
        let scope = self.add_scope(outer.kind, parent, 0);
        for saved in &outer.variables {
            let id = self.declare_captured(scope, &saved.name, saved.kind);
            self[id].is_in_cell = saved.is_in_cell;
            self[id].initialized_at = if saved.has_dead_zone { u32::MAX } else { 0 };
            self[id].write_count = saved.write_count;
        }
        self[scope].is_strict = outer.is_strict;
        self[scope].has_separate_body = outer.has_separate_body;
        self[scope].home = outer.home;
        self[scope].holder = self.own(scope, hidden::HOLDER);
        scope
    }
}
