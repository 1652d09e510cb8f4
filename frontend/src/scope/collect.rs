//! The walk over the syntax that finds every scope, declaration and use.

use std::sync::Arc;

use oxc_allocator::Allocator;
use oxc_ast::ast::*;
use oxc_ast_visit::{Visit, walk};
use oxc_span::{GetSpan, Span};
use oxc_syntax::scope::ScopeFlags;

use super::resolve::{Pending, Use, UseKind};
use super::{OuterScope, Placement, PrivateKind, ScopeId, ScopeKind, Scopes, VariableKind, hidden};
use crate::parse::SyntaxError;
use crate::preparse::{BodyId, Origin, Outline};
use crate::recurse;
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

    fn function_declaration(&mut self, function: &'a Function<'a>) {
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

    fn function(&mut self, callable: Callable<'a>) -> ScopeId {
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

    fn method(&mut self, function: &Function<'a>, kind: FunctionKind, is_static: bool) -> ScopeId {
        let scope = self.function(Callable::function(self.alloc(function), kind));
        self.scopes[scope].home = Some(hidden::home(is_static));
        scope
    }

    fn class_element(&mut self, class: &Class<'a>, element: &ClassElement<'a>) {
        let initializer = |this: &mut Self, is_static, visit: &dyn Fn(&mut Self)| {
            let scope = this.scoped(
                ScopeKind::Initializer { is_static },
                class.span.start,
                |this| {
                    this.note(hidden::THIS, class.span, UseKind::Implicit);
                    visit(this);
                },
            );
            this.scopes[scope].home = Some(hidden::home(is_static));
            if !is_static {
                this.scopes
                    .declare_captured(this.scope, hidden::FIELDS, VariableKind::Hidden);
            }
            this.scopes[scope].runs_after = class.body.span.end - 1;
        };
        match element {
            ClassElement::StaticBlock(block) => initializer(self, true, &|this| {
                this.scoped(ScopeKind::Body, block.span.start, |this| {
                    this.visit_statements(&block.body)
                });
            }),
            ClassElement::PropertyDefinition(field) => {
                self.class_key(&field.key, PrivateKind::Field);
                if field.computed {
                    let name = self.scopes.field_key_name(field.span.start);
                    self.scopes
                        .declare_captured(self.scope, name, VariableKind::Hidden);
                }
                initializer(self, field.r#static, &|this| {
                    field.value.iter().for_each(|it| this.visit_expression(it))
                });
            }
            ClassElement::MethodDefinition(method) => {
                let is_static = method.r#static;
                let prefix = syntax::method_prefix(method.kind);
                let private = if prefix.is_empty() {
                    PrivateKind::Method { is_static }
                } else {
                    PrivateKind::Accessor { is_static }
                };
                if let Some(name) = self.class_key(&method.key, private) {
                    for name in [
                        self.scopes.accessor_name(prefix, name),
                        hidden::brand(is_static),
                    ] {
                        self.scopes
                            .declare_captured(self.scope, name, VariableKind::Hidden);
                    }
                    initializer(self, is_static, &|_| {});
                }
                let is_constructor = method.kind == MethodDefinitionKind::Constructor;
                let kind = if is_constructor {
                    syntax::constructor_kind(class)
                } else {
                    FunctionKind::Method
                };
                let scope = self.method(&method.value, kind, is_static);
                self.scopes[scope].runs_after = class.body.span.end - 1;
            }
            // The parser has refused these.
            ClassElement::AccessorProperty(_) | ClassElement::TSIndexSignature(_) => {}
        }
    }

    /// Declares the key if it is private, and then gives its name.
    fn class_key(&mut self, key: &PropertyKey<'a>, kind: PrivateKind) -> Option<&'a str> {
        let PropertyKey::PrivateIdentifier(private) = key else {
            self.visit_property_key(key);
            return None;
        };
        let name = self.scopes.private_name(&private.name);
        self.scopes
            .declare_captured(self.scope, name, VariableKind::Private(kind));
        Some(name)
    }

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
        let name = it.id.as_ref().map(|id| id.name.as_str());
        if it.is_declaration() {
            self.declare(
                name.unwrap_or(hidden::DEFAULT_EXPORT),
                VariableKind::Let,
                it.span.end,
                true,
            );
        }
        self.scoped(ScopeKind::Members, it.span.start, |this| {
            this.scopes[this.scope].is_strict = true;
            if let Some(name) = name {
                this.declare(name, VariableKind::Const, it.body.span.end - 1, true);
            }
            it.heritage
                .iter()
                .for_each(|heritage| this.visit_expression(&heritage.expression));
            it.body
                .body
                .iter()
                .for_each(|element| this.class_element(it, element));
            if syntax::constructor(it).is_none() {
                this.scoped(
                    ScopeKind::Function(syntax::constructor_kind(it)),
                    it.span.start,
                    |_| {},
                );
            }
        });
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
