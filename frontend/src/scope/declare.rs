//! Adds scopes and variables, and decides which scope a `var` or a function declaration belongs to.

use oxc_allocator::Allocator;
use oxc_span::Span;
use rustc_hash::FxHashSet;

use super::{
    Scope, ScopeId, ScopeKind, Scopes, Variable, VariableId, VariableKind, hidden, name_bit,
};
use crate::parse::SyntaxError;

impl<'a> Scopes<'a> {
    pub(super) fn new(allocator: &'a Allocator) -> Self {
        Scopes {
            allocator,
            scopes: Vec::new(),
            variables: Vec::new(),
            by_position: Default::default(),
            top: ScopeId::default(),
            restored: Vec::new(),
            escaping: Default::default(),
            hoisted_from_blocks: Default::default(),
        }
    }

    pub(super) fn add_scope(
        &mut self,
        kind: ScopeKind,
        parent: Option<ScopeId>,
        start: u32,
    ) -> ScopeId {
        let id = ScopeId(self.scopes.len() as u32);
        let shares_frame = matches!(
            kind,
            ScopeKind::Body | ScopeKind::Block | ScopeKind::Switch | ScopeKind::Members
        );
        let around = parent.map(|parent| &self[parent]);
        self.scopes.push(Scope {
            kind,
            parent,
            function: around
                .filter(|_| shares_frame)
                .map_or(id, |around| around.function),
            is_strict: around.is_some_and(|around| around.is_strict),
            variables: Vec::new(),
            names: Default::default(),
            name_bits: 0,
            holder: None,
            functions: Vec::new(),
            context_size: 0,
            context_depth: 0,
            home: None,
            has_mapped_arguments: false,
            deferred_body: None,
            has_separate_body: false,
            suspensions: Vec::new(),
            runs_after: start,
            start,
            depth: around.map_or(0, |around| around.depth + 1),
            loop_depth: 0,
            is_visible_to_eval: false,
        });
        id
    }

    /// Gives the variable of that name if the scope has one.
    pub(super) fn declare(
        &mut self,
        scope: ScopeId,
        name: &'a str,
        kind: VariableKind,
    ) -> VariableId {
        let new = VariableId(self.variables.len() as u32);
        let id = *self[scope].names.entry(name).or_insert(new);
        if id == new {
            self[scope].variables.push(id);
            self[scope].name_bits |= name_bit(name);
            self.variables.push(Variable {
                name,
                kind,
                scope,
                slot: None,
                is_in_cell: false,
                needs_hole: false,
                initialized_at: 0,
                is_captured: false,
                used_until: 0,
                write_count: 0,
                assignments: Vec::new(),
            });
        }
        id
    }

    /// Declares a variable that lives in its scope's context whoever uses it.
    pub(super) fn declare_captured(
        &mut self,
        scope: ScopeId,
        name: &'a str,
        kind: VariableKind,
    ) -> VariableId {
        let id = self.declare(scope, name, kind);
        self[id].is_captured = true;
        id
    }

    pub(super) fn add_holder(&mut self, scope: ScopeId) {
        self[scope].holder = Some(self.declare(scope, hidden::HOLDER, VariableKind::Hidden));
    }

    /// Declares a `var`, unless it escapes from this script or `eval`.
    pub(super) fn declare_var(&mut self, scope: ScopeId, name: &'a str) -> Option<VariableId> {
        let owner = self
            .var_scope(scope)
            .filter(|&owner| !self.is_outer(owner))?;
        Some(self.declare(owner, name, VariableKind::Var))
    }

    /// Whether a `var` that is declared just inside `scope` would clash with a declaration on its
    /// way out.
    fn var_would_clash(&self, scope: ScopeId, name: &str) -> bool {
        let owner = self.var_scope(scope);
        let on_the_way = self
            .ancestors(scope)
            .take_while(|&scope| Some(scope) >= owner);
        on_the_way
            .filter_map(|scope| self.own(scope, name))
            .any(|variable| match self[variable].kind {
                VariableKind::Let | VariableKind::Const => true,
                // The `var`s of an `eval` in a default value lie outside the parameters.
                VariableKind::Parameter | VariableKind::Arguments => {
                    self[self[variable].scope].has_separate_body
                }
                _ => false,
            })
    }

    pub(super) fn check_escaping_variables(&self) -> Result<(), SyntaxError> {
        let Some(caller) = self[self.top].parent else {
            return Ok(());
        };
        let mut names = self
            .escaping
            .variables
            .iter()
            .chain(&self.escaping.functions);
        match names.find(|name| self.var_would_clash(caller, name)) {
            Some(name) => Err(SyntaxError::new(
                format!("Identifier `{name}` has already been declared"),
                Span::default(),
            )),
            None => Ok(()),
        }
    }

    /// Gives each function in a block of sloppy code a `var` too, where that clashes with nothing
    /// (Annex B.3.3).
    pub(super) fn hoist_block_functions(&mut self, functions: &[(ScopeId, &'a str, u32)]) {
        let global_lexicals: FxHashSet<_> = self
            .escaping
            .lets
            .iter()
            .chain(&self.escaping.constants)
            .copied()
            .collect();
        for &(block, name, start) in functions {
            let Some(around) = self[block].parent else {
                continue;
            };
            let function = self[block].function;
            let is_taken = match self[function].kind {
                ScopeKind::Script => global_lexicals.contains(name),
                ScopeKind::Eval => false,
                _ => {
                    let is_parameter =
                        |variable: VariableId| self[variable].kind == VariableKind::Parameter;
                    let is_arguments = name == "arguments" && self.this_scope(function) == function;
                    is_arguments || self.own(function, name).is_some_and(is_parameter)
                }
            };
            if is_taken || self.var_would_clash(around, name) {
                continue;
            }
            self.hoisted_from_blocks.insert(start);
            match self.declare_var(around, name) {
                Some(variable) => self[variable].count_writes(2),
                None => self.escaping.block_functions.push(name),
            }
        }
    }
}
