//! Matches the uses that `collect` found with their declarations, and gives the captured variables
//! their slots.

use oxc_span::Span;
use rustc_hash::FxHashMap;

use super::{Resolution, ScopeId, ScopeKind, Scopes, Variable, VariableId, VariableKind, hidden};
use crate::parse::SyntaxError;
use crate::tree::FunctionKind;

/// What can be resolved only when every declaration is known.
#[derive(Default)]
pub(super) struct Pending<'a> {
    pub uses: Vec<Use<'a>>,
    /// The scopes that call `eval` directly.
    pub evals: Vec<ScopeId>,
    /// The functions in blocks of sloppy code, each with its block and its start.
    pub block_functions: Vec<(ScopeId, &'a str, u32)>,
    /// The named function expressions.
    pub function_names: Vec<(ScopeId, &'a str)>,
    /// The sloppy functions with simple parameters.
    pub mappable: Vec<ScopeId>,
    pub exported: Vec<&'a str>,
}

pub(super) struct Use<'a> {
    pub name: &'a str,
    pub scope: ScopeId,
    pub span: Span,
    pub kind: UseKind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum UseKind {
    /// No code of its function before the position `done_before` can run after it.
    Read {
        done_before: u32,
    },
    /// Reads only a property of the value, which so does not escape.
    Peek,
    Write {
        loop_depth: u32,
    },
    /// `this`, `new.target` or the callee.
    Implicit,
    Home,
    Private,
}

impl<'a> Scopes<'a> {
    pub(super) fn finish(mut self, pending: Pending<'a>) -> Result<Self, SyntaxError> {
        self.restore_declared_names(&pending);
        self.check_escaping_variables()?;
        self.hoist_block_functions(&pending.block_functions);
        for &(function, name) in pending
            .function_names
            .iter()
            .filter(|(_, name)| *name != "arguments")
        {
            self.declare(function, name, VariableKind::FunctionName);
        }
        for name in &pending.exported {
            if let Some(variable) = self.own(self.top, name) {
                self[variable].is_in_cell = true;
            }
        }
        pending
            .evals
            .iter()
            .for_each(|&scope| self.expose_to_eval(scope));
        let mut escaped_arguments = FxHashMap::default();
        for used in &pending.uses {
            let variable = self.resolve_use(used)?;
            if let Some(arguments) =
                variable.filter(|_| used.name == "arguments" && used.kind != UseKind::Peek)
            {
                let from = if let UseKind::Read { done_before } = used.kind {
                    done_before
                } else {
                    0
                };
                let earliest = escaped_arguments.entry(arguments).or_insert(from);
                *earliest = from.min(*earliest);
            }
        }
        for &function in &pending.mappable {
            self.map_arguments_if_observable(function, &escaped_arguments);
        }
        self.assign_slots();
        Ok(self)
    }

    /// The declarations of an `eval` may clash with the variables around it, or be the same as one.
    fn restore_declared_names(&mut self, pending: &Pending<'a>) {
        if self.restored.is_empty() {
            return;
        }
        let escaping = [&self.escaping.variables[..], &self.escaping.functions].concat();
        let in_blocks = pending.block_functions.iter().map(|&(_, name, _)| name);
        for name in escaping.into_iter().chain(in_blocks) {
            self.restore_name(name);
        }
    }

    /// Like [`Scopes::resolve`], but also finds the outer variables that have not been restored.
    fn resolve_anywhere(&mut self, scope: ScopeId, name: &str) -> Resolution {
        let resolution = self.resolve(scope, name);
        if resolution.variable.is_some() || self.restored.is_empty() {
            return resolution;
        }
        self.restore_name(name);
        self.resolve(scope, name)
    }

    fn expose_to_eval(&mut self, scope: ScopeId) {
        if let Some(owner) = self
            .var_scope(scope)
            .filter(|&owner| !self[scope].is_strict && !self.is_outer(owner))
        {
            self.add_holder(owner);
        }
        let function = self.this_scope(scope);
        for name in [hidden::THIS, hidden::NEW_TARGET, hidden::CALLEE] {
            self.declare_implicit(function, name);
        }
        self.declare_home(function);
        self.declare_arguments(function);
        let mut next = Some(scope);
        while let Some(scope) = next.filter(|&scope| !self[scope].is_visible_to_eval) {
            self[scope].is_visible_to_eval = true;
            next = self[scope].parent;
        }
    }

    /// Declares `this`, `new.target` or the callee, if `function` has it.
    fn declare_implicit(&mut self, function: ScopeId, name: &'a str) -> Option<VariableId> {
        let kind = self[function].kind;
        let is_derived = kind == ScopeKind::Function(FunctionKind::DerivedConstructor);
        let has_it = match name {
            hidden::THIS => true,
            hidden::CALLEE => is_derived,
            _ => matches!(kind, ScopeKind::Function(_) | ScopeKind::Initializer { .. }),
        };
        let variable = has_it.then(|| self.declare(function, name, VariableKind::Hidden))?;
        if is_derived && name == hidden::THIS {
            self[variable].initialized_at = u32::MAX;
        }
        Some(variable)
    }

    fn declare_home(&mut self, method: ScopeId) -> Option<VariableId> {
        Some(self.declare(
            self[method].parent?,
            self[method].home?,
            VariableKind::Hidden,
        ))
    }

    fn declare_arguments(&mut self, function: ScopeId) {
        if matches!(self[function].kind, ScopeKind::Function(_)) && !self.is_outer(function) {
            let variable = self.declare(function, "arguments", VariableKind::Var);
            if self[variable].kind == VariableKind::Var {
                self[variable].kind = VariableKind::Arguments;
                self[variable].count_writes(1);
            }
        }
    }

    fn resolve_use(&mut self, used: &Use<'a>) -> Result<Option<VariableId>, SyntaxError> {
        let misplaced =
            |what: &str| SyntaxError::new(format!("{what} is not allowed here"), used.span);
        let variable = match used.kind {
            UseKind::Implicit => {
                let what = if used.name == hidden::CALLEE {
                    "super()"
                } else {
                    used.name
                };
                self.declare_implicit(self.this_scope(used.scope), used.name)
                    .ok_or_else(|| misplaced(what))?
            }
            UseKind::Home => self
                .declare_home(self.this_scope(used.scope))
                .ok_or_else(|| misplaced("super"))?,
            UseKind::Private => self
                .resolve_anywhere(used.scope, used.name)
                .variable
                .ok_or_else(|| {
                    SyntaxError::new(
                        format!(
                            "Private field '{}' must be declared in an enclosing class",
                            used.name
                        ),
                        used.span,
                    )
                })?,
            UseKind::Read { .. } | UseKind::Peek | UseKind::Write { .. } => {
                if used.name == "arguments" {
                    let function = self.this_scope(used.scope);
                    if matches!(self[function].kind, ScopeKind::Initializer { .. }) {
                        return Err(misplaced("arguments"));
                    }
                    self.declare_arguments(function);
                }
                let resolution = self.resolve_anywhere(used.scope, used.name);
                resolution
                    .holders
                    .iter()
                    .for_each(|&holder| self.note_use(holder, used));
                let Some(variable) = resolution.variable else {
                    return Ok(None);
                };
                variable
            }
        };
        self.note_use(variable, used);
        if let UseKind::Write { loop_depth } = used.kind
            && self[variable].is_mutable()
        {
            let owner = &self[self[variable].scope];
            let runs_once =
                owner.function == self[used.scope].function && owner.loop_depth == loop_depth;
            self[variable].count_writes(if runs_once { 1 } else { 2 });
            self[variable].assignments.push(used.span.start);
        }
        Ok(Some(variable))
    }

    fn note_use(&mut self, variable: VariableId, used: &Use<'a>) {
        self[variable].is_captured |=
            self[self[variable].scope].function != self[used.scope].function;
        self[variable].used_until = self[variable].used_until.max(used.span.end);
        self[variable].needs_hole |=
            self.may_be_uninitialized(variable, used.scope, used.span.start);
    }

    /// `escaped` has the position from which code may run after each `arguments` has got out.
    fn map_arguments_if_observable(
        &mut self,
        function: ScopeId,
        escaped: &FxHashMap<VariableId, u32>,
    ) {
        let Some(arguments) = self.own(function, "arguments") else {
            return;
        };
        let mut parameters = self[function].variables.clone();
        parameters.retain(|&variable| self[variable].kind == VariableKind::Parameter);
        let escapes_from = escaped
            .get(&arguments)
            .map(|&from| if self[arguments].is_captured { 0 } else { from });
        let may_see_a_write = |parameter: &Variable<'_>| {
            escapes_from.is_some_and(|from| parameter.is_captured || parameter.used_until > from)
        };
        let is_observable = self[function].is_visible_to_eval
            || parameters
                .iter()
                .any(|&it| !self[it].is_written_once() || may_see_a_write(&self[it]));
        if self[arguments].kind == VariableKind::Arguments
            && is_observable
            && !parameters.is_empty()
        {
            self[function].has_mapped_arguments = true;
            for parameter in parameters {
                self[parameter].is_captured = true;
                self[parameter].count_writes(2);
            }
        }
    }

    fn assign_slots(&mut self) {
        let top = self.top;
        for variable in self.variables.iter_mut().filter(|it| it.scope >= top) {
            let scope = &mut self.scopes[variable.scope.0 as usize];
            if scope.is_visible_to_eval && variable.is_mutable() {
                variable.count_writes(2);
            }
            if variable.is_captured || scope.is_visible_to_eval || scope.kind == ScopeKind::Module {
                variable.slot = Some(scope.context_size);
                scope.context_size += 1;
            }
            variable.assignments.sort_unstable();
        }
        for id in (0..self.scopes.len() as u32).map(ScopeId) {
            let around = self[id]
                .parent
                .map_or(0, |parent| self[parent].context_depth);
            self[id].context_depth = around + u32::from(self[id].context_size > 0);
            self[id].suspensions.sort_unstable();
        }
    }
}
