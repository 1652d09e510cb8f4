//! The scopes of a function: its parameters and its body, or what a deferred body uses.

use oxc_ast::ast::Function;
use oxc_ast_visit::Visit;
use oxc_span::Span;

use super::Collector;
use crate::preparse::{BodyId, Outline};
use crate::scope::resolve::UseKind;
use crate::scope::{ScopeId, ScopeKind, VariableKind, hidden};
use crate::syntax::Callable;
use crate::tree::FunctionKind;

impl<'a> Collector<'a> {
    pub(super) fn function_declaration(&mut self, function: &'a Function<'a>) {
        let name = function
            .id
            .as_ref()
            .map_or(hidden::DEFAULT_EXPORT, |id| id.name.as_str());
        let scope = self.scope;
        if matches!(
            self.scopes[scope].kind,
            ScopeKind::Block | ScopeKind::Switch
        ) {
            self.declare(name, VariableKind::Let, 0, true);
            if !self.scopes[scope].is_strict && !function.generator && !function.r#async {
                self.pending
                    .block_functions
                    .push((scope, name, function.span.start));
            }
        } else if let Some(variable) = self.scopes.declare_var(scope, name) {
            self.scopes[variable].count_writes(1);
        } else {
            self.scopes.escaping.functions.push(name);
        }
        self.scopes[scope].functions.push((name, function));
        let inner = self.function(Callable::function(function, FunctionKind::Ordinary));
        self.scopes[inner].runs_after = self.scopes[scope].start;
    }

    pub(super) fn function(&mut self, callable: Callable<'a>) -> ScopeId {
        let around = std::mem::replace(&mut self.flavor, callable.flavor);
        let scope = self.scoped(
            ScopeKind::Function(callable.kind),
            callable.span.start,
            |this| {
                if let Some((outline, body)) = this.origin.deferred_body(callable) {
                    return this.deferred_function(outline, body, callable.span);
                }
                let scope = this.scope;
                this.scopes[scope].is_strict |= callable.has_use_strict;
                this.pending
                    .function_names
                    .extend(callable.own_name.map(|name| (scope, name)));
                if !this.scopes[scope].is_strict && callable.has_simple_parameters() {
                    this.pending.mappable.push(scope);
                }
                if callable.kind == FunctionKind::DerivedConstructor {
                    this.note(hidden::THIS, callable.span, UseKind::Implicit);
                }
                let before = this.expression_count;
                this.visit_formal_parameters(callable.parameters);
                let has_expressions = this.expression_count != before;
                for (pattern, span) in callable.parameter_patterns() {
                    this.declare_pattern(
                        pattern,
                        VariableKind::Parameter,
                        if has_expressions { span.end } else { 0 },
                    );
                }
                this.scopes[scope].has_separate_body = has_expressions;
                if has_expressions {
                    let body = this.scoped(ScopeKind::Body, callable.span.start, |this| {
                        this.body(callable)
                    });
                    this.note_parameter_copies(body, callable);
                } else {
                    this.body(callable);
                }
            },
        );
        self.flavor = around;
        scope
    }

    /// Notes what a function whose body has been left out uses of the scopes around it.
    fn deferred_function(&mut self, outline: &'a Outline, body: BodyId, span: Span) {
        let scope = &mut self.scopes[self.scope];
        scope.deferred_body = Some(body);
        scope.is_strict = outline.body(body).is_strict;
        for (name, is_written) in outline.free_names(body, &self.origin.source.text) {
            let kind = match name {
                _ if is_written => UseKind::Write { loop_depth: 0 },
                hidden::THIS | hidden::NEW_TARGET | hidden::CALLEE => UseKind::Implicit,
                hidden::SUPER => UseKind::Home,
                _ if name.starts_with('#') => UseKind::Private,
                _ => UseKind::Read { done_before: 0 },
            };
            self.note(name, span, kind);
        }
    }

    fn body(&mut self, callable: Callable<'a>) {
        callable
            .statements
            .iter()
            .for_each(|statement| self.visit_statement(statement));
        if let Some(result) = callable.result {
            self.visit_expression(result);
        }
    }

    /// A `var` of a separate body starts with the value of the parameter that it shadows.
    fn note_parameter_copies(&mut self, body: ScopeId, callable: Callable<'a>) {
        for variable in self.scopes[body].variables.clone() {
            let name = self.scopes[variable].name;
            if name == "arguments" && callable.kind != FunctionKind::Arrow {
                self.note(name, callable.span, UseKind::Read { done_before: 0 });
            } else if self.scopes.own(self.scope, name).is_none() {
                continue;
            }
            self.scopes[variable].count_writes(1);
        }
    }

    pub(super) fn method(
        &mut self,
        function: &Function<'a>,
        kind: FunctionKind,
        is_static: bool,
    ) -> ScopeId {
        let scope = self.function(Callable::function(self.alloc(function), kind));
        self.scopes[scope].home = Some(hidden::home(is_static));
        scope
    }
}
