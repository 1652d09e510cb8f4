//! The walk over the syntax that finds every scope, declaration and use.

mod class;
mod function;
mod visit;

use std::sync::Arc;

use oxc_allocator::Allocator;
use oxc_ast::ast::*;
use oxc_ast_visit::Visit;
use oxc_span::Span;

use super::resolve::{Pending, Use, UseKind};
use super::{OuterScope, Placement, ScopeId, ScopeKind, Scopes, VariableKind, hidden};
use crate::parse::SyntaxError;
use crate::preparse::Origin;
use crate::syntax::{self, Callable};
use crate::tree::{Flavor, FunctionKind};

/// Bounds the cost of looking up a name, and the depth of contexts and of nested trees.
const MAX_SCOPE_DEPTH: u32 = 2000;

impl<'a> Scopes<'a> {
    pub fn of_program(
        allocator: &'a Allocator,
        origin: Origin<'a>,
        program: &'a Program<'a>,
        kind: ScopeKind,
        caller: Option<&'a Arc<OuterScope>>,
    ) -> Result<Self, SyntaxError> {
        let mut scopes = Scopes::new(allocator);
        let parent = caller.map(|caller| scopes.restore(caller, false));
        let top = scopes.add_scope(kind, parent, 0);
        scopes[top].is_strict |= kind == ScopeKind::Module || program.has_use_strict_directive();
        if kind == ScopeKind::Module {
            scopes.declare(top, hidden::MODULE, VariableKind::Hidden);
        }
        Collector::run(scopes, origin, top, |collector| {
            collector.visit_statements(&program.body)
        })
    }

    /// The scopes of a function that stands alone in the global scope.
    pub fn of_function(
        allocator: &'a Allocator,
        origin: Origin<'a>,
        function: &'a Function<'a>,
        kind: FunctionKind,
        is_strict: bool,
    ) -> Result<Self, SyntaxError> {
        let mut scopes = Scopes::new(allocator);
        let top = scopes.add_scope(ScopeKind::Script, None, 0);
        scopes[top].is_strict = is_strict;
        Collector::run(scopes, origin, top, |collector| {
            collector.function(Callable::function(function, kind));
        })
    }

    /// The scopes of a deferred function, whose own is the top one.
    pub fn of_deferred(
        allocator: &'a Allocator,
        origin: Origin<'a>,
        callable: Callable<'a>,
        placement: &'a Placement,
    ) -> Result<Self, SyntaxError> {
        let mut scopes = Scopes::new(allocator);
        let around = scopes.restore(&placement.around, true);
        let (kind, start) = (ScopeKind::Function(callable.kind), callable.span.start);
        let top = scopes.add_scope(kind, Some(around), start);
        scopes.by_position.insert((start, kind), top);
        scopes[top].home = placement.home;
        scopes[top].runs_after = placement.runs_after;
        Collector::run(scopes, origin, top, |collector| {
            collector.function(callable);
        })
    }
}

struct Collector<'a> {
    scopes: Scopes<'a>,
    origin: Origin<'a>,
    pending: Pending<'a>,
    scope: ScopeId,
    loop_depth: u32,
    /// That of the innermost statement.
    statement_start: u32,
    /// How many expressions have been seen.
    expression_count: usize,
    flavor: Flavor,
    /// The first one.
    error: Option<SyntaxError>,
}

impl<'a> Collector<'a> {
    fn run(
        mut scopes: Scopes<'a>,
        origin: Origin<'a>,
        top: ScopeId,
        visit: impl FnOnce(&mut Self),
    ) -> Result<Scopes<'a>, SyntaxError> {
        scopes.top = top;
        let mut collector = Collector {
            flavor: if scopes[top].kind == ScopeKind::Module {
                Flavor::Async
            } else {
                Flavor::Plain
            },
            scopes,
            origin,
            pending: Pending::default(),
            scope: top,
            loop_depth: 0,
            statement_start: 0,
            expression_count: 0,
            error: None,
        };
        visit(&mut collector);
        collector
            .error
            .map_or_else(|| collector.scopes.finish(collector.pending), Err)
    }

    fn fail(&mut self, message: String, position: u32) {
        self.error
            .get_or_insert(SyntaxError::new(message, Span::empty(position)));
    }

    /// Visits inside the scope that opens at `start`, which is made on the first visit.
    fn scoped(&mut self, kind: ScopeKind, start: u32, visit: impl FnOnce(&mut Self)) -> ScopeId {
        let scope = self
            .scopes
            .opened_at(start, kind)
            .unwrap_or_else(|| self.scopes.add_scope(kind, Some(self.scope), start));
        self.scopes.by_position.insert((start, kind), scope);
        self.scopes[scope].loop_depth = self.loop_depth;
        if self.scopes[scope].depth > MAX_SCOPE_DEPTH {
            self.fail(
                format!("Scopes are nested more than {MAX_SCOPE_DEPTH} deep"),
                start,
            );
            return scope;
        }
        let around = std::mem::replace(&mut self.scope, scope);
        visit(self);
        self.scope = around;
        scope
    }

    fn looping(&mut self, visit: impl FnOnce(&mut Self)) {
        self.loop_depth += 1;
        visit(self);
        self.loop_depth -= 1;
    }

    fn note(&mut self, name: &'a str, span: Span, kind: UseKind) {
        self.pending.uses.push(Use {
            name,
            scope: self.scope,
            span,
            kind,
        });
    }

    fn note_write(&mut self, name: &'a str, span: Span) {
        self.note(
            name,
            span,
            UseKind::Write {
                loop_depth: self.loop_depth,
            },
        );
    }

    /// `needed` is `Async` or `Generator`. oxc lets a few misplaced suspensions through.
    fn note_suspension(&mut self, needed: Flavor, position: u32) {
        let function = self.scopes[self.scope].function;
        let is_initializer = matches!(self.scopes[function].kind, ScopeKind::Initializer { .. });
        if is_initializer || ![needed, Flavor::AsyncGenerator].contains(&self.flavor) {
            let keyword = if needed == Flavor::Async {
                "await"
            } else {
                "yield"
            };
            self.fail(format!("`{keyword}` is not allowed here"), position);
        }
        self.scopes[function].suspensions.push(position);
    }

    /// Declares a variable of the current scope, and counts the write that initializes it if it
    /// `has_value`.
    fn declare(&mut self, name: &'a str, kind: VariableKind, initialized_at: u32, has_value: bool) {
        if self.scopes[self.scope].kind == ScopeKind::Script {
            let globals = &mut self.scopes.escaping;
            return if kind == VariableKind::Const {
                globals.constants.push(name)
            } else {
                globals.lets.push(name)
            };
        }
        let variable = self.scopes.declare(self.scope, name, kind);
        self.scopes[variable].initialized_at = initialized_at;
        self.scopes[variable].count_writes(u8::from(has_value));
    }

    fn declare_pattern(
        &mut self,
        pattern: &BindingPattern<'a>,
        kind: VariableKind,
        initialized_at: u32,
    ) {
        syntax::bound_names(pattern, &mut |name| {
            self.declare(name.name.as_str(), kind, initialized_at, true)
        });
    }

    /// `loop_head_end` is given for the declaration of a `for-in` or `for-of`, which assigns in
    /// each iteration.
    fn declaration(&mut self, declaration: &VariableDeclaration<'a>, loop_head_end: Option<u32>) {
        if declaration.kind == VariableDeclarationKind::AwaitUsing {
            self.note_suspension(Flavor::Async, declaration.span.start);
        }
        for declarator in &declaration.declarations {
            let has_value = declarator.init.is_some() || loop_head_end.is_some();
            let initialized_at = loop_head_end.unwrap_or(declarator.span.end);
            syntax::bound_names(&declarator.id, &mut |identifier| {
                let name = identifier.name.as_str();
                match declaration.kind {
                    VariableDeclarationKind::Var => {
                        if self.scopes.declare_var(self.scope, name).is_none() {
                            self.scopes.escaping.variables.push(name);
                        }
                        if has_value {
                            self.note_write(name, identifier.span);
                        }
                    }
                    VariableDeclarationKind::Let => {
                        self.declare(name, VariableKind::Let, initialized_at, has_value)
                    }
                    _ => self.declare(name, VariableKind::Const, initialized_at, true),
                }
            });
            self.visit_variable_declarator(declarator);
        }
    }
}
