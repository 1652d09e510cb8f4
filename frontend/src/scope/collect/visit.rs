//! What each kind of statement and expression means to the [`Collector`].

use oxc_ast::ast::*;
use oxc_ast_visit::{Visit, walk};
use oxc_span::GetSpan;
use oxc_syntax::scope::ScopeFlags;

use super::Collector;
use crate::recurse;
use crate::scope::resolve::UseKind;
use crate::scope::{ScopeKind, VariableKind, hidden};
use crate::syntax::{self, Callable};
use crate::tree::{Flavor, FunctionKind};

impl<'a> Visit<'a> for Collector<'a> {
    fn visit_statement(&mut self, it: &Statement<'a>) {
        let around = std::mem::replace(&mut self.statement_start, it.span().start);
        recurse(|| walk::walk_statement(self, it));
        self.statement_start = around;
    }

    fn visit_binding_pattern(&mut self, it: &BindingPattern<'a>) {
        recurse(|| walk::walk_binding_pattern(self, it));
    }

    fn visit_assignment_target(&mut self, it: &AssignmentTarget<'a>) {
        recurse(|| walk::walk_assignment_target(self, it));
    }

    fn visit_expression(&mut self, it: &Expression<'a>) {
        self.expression_count += 1;
        match it {
            Expression::StaticMemberExpression(member)
                if member.object.is_specific_id("arguments")
                    && member.property.name == "length" =>
            {
                self.note("arguments", member.span, UseKind::Peek);
            }
            Expression::ComputedMemberExpression(member)
                if member.object.is_specific_id("arguments") =>
            {
                self.note("arguments", member.span, UseKind::Peek);
                recurse(|| self.visit_expression(&member.expression));
            }
            _ => recurse(|| walk::walk_expression(self, it)),
        }
    }

    fn visit_identifier_reference(&mut self, it: &IdentifierReference<'a>) {
        let is_in_loop = self.loop_depth > self.scopes[self.scopes[self.scope].function].loop_depth;
        let done_before = if is_in_loop { 0 } else { self.statement_start };
        self.note(it.name.as_str(), it.span, UseKind::Read { done_before });
    }

    fn visit_private_identifier(&mut self, it: &PrivateIdentifier<'a>) {
        self.note(
            self.scopes.private_name(&it.name),
            it.span,
            UseKind::Private,
        );
    }

    fn visit_simple_assignment_target(&mut self, it: &SimpleAssignmentTarget<'a>) {
        match it {
            SimpleAssignmentTarget::AssignmentTargetIdentifier(target) => {
                self.note_write(target.name.as_str(), target.span)
            }
            _ => walk::walk_simple_assignment_target(self, it),
        }
    }

    fn visit_assignment_target_property_identifier(
        &mut self,
        it: &AssignmentTargetPropertyIdentifier<'a>,
    ) {
        self.note_write(it.binding.name.as_str(), it.binding.span);
        it.init
            .iter()
            .for_each(|default| self.visit_expression(default));
    }

    fn visit_this_expression(&mut self, it: &ThisExpression) {
        self.note(hidden::THIS, it.span, UseKind::Implicit);
    }

    fn visit_new_target(&mut self, it: &NewTarget) {
        self.note(hidden::NEW_TARGET, it.span, UseKind::Implicit);
    }

    fn visit_super(&mut self, it: &Super) {
        self.note(hidden::THIS, it.span, UseKind::Implicit);
        self.note(hidden::SUPER, it.span, UseKind::Home);
    }

    fn visit_call_expression(&mut self, it: &CallExpression<'a>) {
        if it.callee.is_super() {
            for name in [hidden::CALLEE, hidden::NEW_TARGET, hidden::THIS] {
                self.note(name, it.span, UseKind::Implicit);
            }
        } else {
            self.reference(&it.callee);
        }
        if syntax::may_be_direct_eval(it) {
            self.pending.evals.push(self.scope);
        }
        self.visit_arguments(&it.arguments);
    }

    fn visit_tagged_template_expression(&mut self, it: &TaggedTemplateExpression<'a>) {
        self.reference(&it.tag);
        self.visit_template_literal(&it.quasi);
    }

    fn visit_unary_expression(&mut self, it: &UnaryExpression<'a>) {
        if it.operator.is_delete() {
            self.reference(&it.argument)
        } else {
            self.visit_expression(&it.argument)
        }
    }

    fn visit_yield_expression(&mut self, it: &YieldExpression<'a>) {
        self.note_suspension(Flavor::Generator, it.span.start);
        walk::walk_yield_expression(self, it);
    }

    fn visit_await_expression(&mut self, it: &AwaitExpression<'a>) {
        self.note_suspension(Flavor::Async, it.span.start);
        walk::walk_await_expression(self, it);
    }

    fn visit_return_statement(&mut self, it: &ReturnStatement<'a>) {
        if self.flavor == Flavor::AsyncGenerator {
            self.note_suspension(Flavor::Async, it.span.start);
        }
        walk::walk_return_statement(self, it);
    }

    fn visit_function(&mut self, it: &Function<'a>, _: ScopeFlags) {
        let function = self.alloc(it);
        if function.is_expression() {
            self.function(Callable::function(function, FunctionKind::Ordinary));
        } else {
            self.function_declaration(function);
        }
    }

    fn visit_arrow_function_expression(&mut self, it: &ArrowFunctionExpression<'a>) {
        self.function(Callable::arrow(self.alloc(it)));
    }

    fn visit_object_expression(&mut self, it: &ObjectExpression<'a>) {
        if it
            .properties
            .iter()
            .any(|property| syntax::literal_method(property).is_some())
        {
            self.scoped(ScopeKind::Members, it.span.start, |this| {
                for property in &it.properties {
                    if let Some((key, function)) = syntax::literal_method(property) {
                        this.visit_property_key(key);
                        this.method(function, FunctionKind::Method, false);
                    } else {
                        this.visit_object_property_kind(property);
                    }
                }
            });
        } else {
            walk::walk_object_expression(self, it);
        }
    }

    fn visit_class(&mut self, it: &Class<'a>) {
        self.class(it);
    }

    fn visit_variable_declaration(&mut self, it: &VariableDeclaration<'a>) {
        self.declaration(it, None);
    }

    fn visit_block_statement(&mut self, it: &BlockStatement<'a>) {
        if it.body.iter().any(syntax::may_declare_lexical) {
            self.scoped(ScopeKind::Block, it.span.start, |this| {
                this.visit_statements(&it.body)
            });
        } else {
            self.visit_statements(&it.body);
        }
    }

    fn visit_if_statement(&mut self, it: &IfStatement<'a>) {
        self.visit_expression(&it.test);
        std::iter::once(&it.consequent)
            .chain(&it.alternate)
            .for_each(|branch| self.branch(branch));
    }

    fn visit_while_statement(&mut self, it: &WhileStatement<'a>) {
        self.looping(|this| walk::walk_while_statement(this, it));
    }

    fn visit_do_while_statement(&mut self, it: &DoWhileStatement<'a>) {
        self.looping(|this| walk::walk_do_while_statement(this, it));
    }

    fn visit_for_statement(&mut self, it: &ForStatement<'a>) {
        self.scoped(ScopeKind::Block, it.span.start, |this| {
            it.init
                .iter()
                .for_each(|init| this.visit_for_statement_init(init));
            this.looping(|this| {
                it.test
                    .iter()
                    .chain(&it.update)
                    .for_each(|part| this.visit_expression(part));
                this.visit_statement(&it.body);
            });
        });
    }

    fn visit_for_in_statement(&mut self, it: &ForInStatement<'a>) {
        self.for_each(it.span.start, &it.left, &it.right, &it.body);
    }

    fn visit_for_of_statement(&mut self, it: &ForOfStatement<'a>) {
        if it.r#await {
            self.note_suspension(Flavor::Async, it.span.start);
        }
        self.for_each(it.span.start, &it.left, &it.right, &it.body);
    }

    fn visit_switch_statement(&mut self, it: &SwitchStatement<'a>) {
        self.visit_expression(&it.discriminant);
        self.scoped(ScopeKind::Switch, it.span.start, |this| {
            this.visit_switch_cases(&it.cases)
        });
    }

    fn visit_with_statement(&mut self, it: &WithStatement<'a>) {
        self.visit_expression(&it.object);
        self.scoped(ScopeKind::Block, it.span.start, |this| {
            this.scopes.add_holder(this.scope);
            this.visit_statement(&it.body);
        });
    }

    fn visit_catch_clause(&mut self, it: &CatchClause<'a>) {
        self.scoped(ScopeKind::Block, it.span.start, |this| {
            if let Some(CatchParameter { pattern, span, .. }) = &it.param {
                let kind = if pattern.is_binding_identifier() {
                    VariableKind::CatchParameter
                } else {
                    VariableKind::Let
                };
                this.declare_pattern(pattern, kind, span.end);
            }
            walk::walk_catch_clause(this, it);
        });
    }

    fn visit_import_declaration(&mut self, it: &ImportDeclaration<'a>) {
        for specifier in it.specifiers.iter().flatten() {
            let variable = self.scopes.declare(
                self.scope,
                specifier.local().name.as_str(),
                VariableKind::Import,
            );
            self.scopes[variable].is_in_cell = true;
            self.scopes[variable].initialized_at = u32::MAX;
            self.scopes[variable].count_writes(2);
        }
    }

    fn visit_module_declaration(&mut self, it: &ModuleDeclaration<'a>) {
        syntax::local_exports(it, &mut |local, _| self.pending.exported.push(local));
        if let ModuleDeclaration::ExportDefaultDeclaration(export) = it
            && export.declaration.is_expression()
        {
            self.declare(
                hidden::DEFAULT_EXPORT,
                VariableKind::Let,
                it.span().end,
                true,
            );
        }
        walk::walk_module_declaration(self, it);
    }
}

impl<'a> Collector<'a> {
    fn for_each(
        &mut self,
        start: u32,
        left: &ForStatementLeft<'a>,
        right: &Expression<'a>,
        body: &Statement<'a>,
    ) {
        self.looping(|this| {
            this.scoped(ScopeKind::Block, start, |this| {
                match left {
                    ForStatementLeft::VariableDeclaration(it) => {
                        this.declaration(it, Some(right.span().end))
                    }
                    target => this.visit_for_statement_left(target),
                }
                this.visit_expression(right);
                this.visit_statement(body);
            });
        });
    }

    /// A function declaration as the branch of an `if` has a block of its own (Annex B.3.4).
    fn branch(&mut self, statement: &Statement<'a>) {
        if let Statement::FunctionDeclaration(function) = statement {
            self.scoped(ScopeKind::Block, function.span.start, |this| {
                this.visit_statement(statement)
            });
        } else {
            self.visit_statement(statement);
        }
    }

    /// Visits an expression that is used as a reference, so that the object of a member escapes.
    fn reference(&mut self, expression: &Expression<'a>) {
        recurse(|| walk::walk_expression(self, expression.without_parentheses()));
    }
}
