//! Functions, methods and arrows. Each that has a body in braces gets an entry in the outline.

use oxc_span::Span;

use super::cover::{Form, In};
use super::member::{Accessor, Head};
use super::names::{Binding, Scope};
use super::outline::Body;
use super::reader::{Context, Declined, Preparser, Read, require};
use super::spellings::NameId;
use super::token::Kind;

/// A function with more tokens of its own is lowered at once. One with fewer cannot need more
/// registers than a frame has, which must be an early error, and is quickly lowered.
const MAX_DEFERRED_TOKENS: u32 = 12_000;

/// What every function but an arrow binds.
pub const IMPLICIT: [NameId; 4] = [
    NameId::THIS,
    NameId::NEW_TARGET,
    NameId::CALLEE,
    NameId::ARGUMENTS,
];

/// A function whose scope is open, up to the end of its parameters.
struct Signature {
    /// Where its name begins, or else its parameters.
    start: u32,
    token_count_at_start: u32,
    parameters: Span,
    has_simple_parameters: bool,
    /// The name by which a function expression knows itself.
    own_name: NameId,
    is_arrow: bool,
    scope_around: Scope,
}

impl Preparser<'_> {
    #[inline]
    pub(super) fn is_at_function(&mut self) -> bool {
        match self.kind() {
            Kind::Function => true,
            Kind::Async => {
                let next = self.lexer.peek();
                next.kind == Kind::Function && !next.is_on_new_line
            }
            _ => false,
        }
    }

    /// The context of a function, an initializer or a static block that begins here.
    pub(super) fn inner_context(&self) -> Context {
        Context {
            is_strict: self.context.is_strict,
            has_new_target: true,
            first_label: self.labels.len() as u16,
            ..Context::default()
        }
    }

    /// Reads `function` with its `async` and its star, and gives the function's context.
    fn function_keyword(&mut self) -> Context {
        let can_await = self.eat(Kind::Async);
        self.advance();
        Context {
            can_await,
            can_yield: self.eat(Kind::Star),
            ..self.inner_context()
        }
    }

    pub(super) fn function_declaration(&mut self, binding: Binding) -> Read {
        let context = self.function_keyword();
        let start = self.start();
        self.binding_name(binding)?;
        self.function(start, context, NameId::NONE, None)
    }

    /// Reads the function of an `export default`, which needs no name.
    pub(super) fn default_function(&mut self) -> Read {
        let context = self.function_keyword();
        let start = self.start();
        if self.kind() != Kind::OpenParenthesis {
            self.binding_name(Binding::Lexical)?;
        }
        self.function(start, context, NameId::NONE, None)
    }

    pub(super) fn function_expression(&mut self) -> Read {
        let context = self.function_keyword();
        let start = self.start();
        let mut own_name = NameId::NONE;
        if self.kind() != Kind::OpenParenthesis {
            own_name = self.identifier()?;
            require(own_name.is_assignable())?;
        }
        self.function(start, context, own_name, None)
    }

    /// Reads a method from its parameters on.
    pub(super) fn method(&mut self, head: Head, has_super_call: bool) -> Read {
        let context = Context {
            can_await: head.is_async,
            can_yield: head.is_generator,
            has_super_property: true,
            has_super_call,
            ..self.inner_context()
        };
        self.function(self.start(), context, NameId::NONE, head.accessor)
    }

    fn function(
        &mut self,
        start: u32,
        context: Context,
        own_name: NameId,
        accessor: Option<Accessor>,
    ) -> Read {
        let around = std::mem::replace(&mut self.context, context);
        let mut signature = self.open_function();
        signature.start = start;
        signature.own_name = own_name;
        self.names.stop_hoisting();
        self.expect(Kind::OpenParenthesis)?;
        if accessor == Some(Accessor::Setter) {
            require(self.kind() != Kind::Spread)?;
            signature.has_simple_parameters = self.parameter()?;
        }
        while accessor.is_none() && self.kind() != Kind::CloseParenthesis {
            signature.has_simple_parameters &= self.parameter()?;
            if !self.eat(Kind::Comma) {
                break;
            }
        }
        signature.parameters.end = self.end();
        self.expect(Kind::CloseParenthesis)?;
        self.nested(|this| this.body(&signature))?;
        self.context = around;
        Ok(())
    }

    fn parameter(&mut self) -> Read<bool> {
        self.binding_element(Binding::Parameter, Kind::CloseParenthesis)
    }

    /// Opens the scope for parameters that begin here.
    fn open_function(&mut self) -> Signature {
        Signature {
            start: self.start(),
            token_count_at_start: self.token_count,
            parameters: Span::new(self.start(), self.end()),
            has_simple_parameters: true,
            own_name: NameId::NONE,
            is_arrow: false,
            scope_around: self.names.open_block(),
        }
    }

    /// Reads an operand that begins with a name, or an arrow, for which it gives `None`.
    #[inline]
    pub(super) fn variable_or_arrow(&mut self, is_async: bool, operator: In) -> Read<Option<Form>> {
        let span = Span::new(self.start(), self.end());
        let name = self.identifier()?;
        if self.kind() != Kind::Arrow && !is_async {
            self.names.note_use(name, false);
            return self.postfix(Form::of_variable(name)).map(Some);
        }
        let signature = Signature {
            start: span.start,
            parameters: span,
            ..self.open_function()
        };
        self.declare(name, Binding::Parameter)?;
        self.arrow(signature, is_async, operator)
    }

    /// The same for one that begins with `async`.
    pub(super) fn async_word_or_arrow(&mut self, operator: In) -> Read<Option<Form>> {
        let next = self.lexer.peek();
        if next.is_on_new_line || !(next.kind == Kind::OpenParenthesis || next.kind.is_identifier())
        {
            return self.variable_or_arrow(false, operator);
        }
        self.advance();
        if next.kind == Kind::OpenParenthesis {
            self.parentheses_or_arrow(true, operator)
        } else {
            self.variable_or_arrow(true, operator)
        }
    }

    /// The same for one that begins with a parenthesis, perhaps after `async`.
    pub(super) fn parentheses_or_arrow(
        &mut self,
        is_async: bool,
        operator: In,
    ) -> Read<Option<Form>> {
        let first_target = self.targets.len();
        let mut signature = self.open_function();
        let list = self.parenthesized()?;
        if self.kind() == Kind::Arrow {
            signature.parameters.end = list.end;
            signature.has_simple_parameters = list.is_simple;
            self.declare_parameters(&list, first_target)?;
            return self.arrow(signature, is_async, operator);
        }
        self.names.leave(signature.scope_around);
        let primary = if is_async {
            self.names.note_use(NameId::ASYNC, false);
            require(!list.items.has(Form::NO_VALUE))?;
            Form::VALUE
        } else {
            list.expression.ok_or(Declined)?
        };
        self.postfix(primary).map(Some)
    }

    /// Reads an arrow from its `=>` on.
    fn arrow(
        &mut self,
        mut signature: Signature,
        is_async: bool,
        operator: In,
    ) -> Read<Option<Form>> {
        require(self.kind() == Kind::Arrow && !self.is_on_new_line())?;
        self.advance();
        signature.is_arrow = true;
        self.names.stop_hoisting();
        let around = self.context;
        self.context = Context {
            can_await: is_async,
            has_new_target: around.has_new_target,
            has_super_property: around.has_super_property,
            has_super_call: around.has_super_call,
            ..self.inner_context()
        };
        if self.kind() == Kind::OpenBrace {
            self.nested(|this| this.body(&signature))?;
        } else {
            require(self.latest.suspension <= signature.start)?;
            let suspension = self.latest.suspension;
            self.assignment(operator)?;
            self.latest.suspension = suspension;
            self.names.resolve(&[])?;
            self.names.leave(signature.scope_around);
        }
        self.context = around;
        Ok(None)
    }

    /// Reads a body in braces, closes the function's scope, and notes both in the outline.
    fn body(&mut self, signature: &Signature) -> Read {
        let suspension = self.latest.suspension;
        require(suspension <= signature.start)?;
        let index = self.bodies.len();
        self.bodies.push(Body::default());
        let start = self.start();
        let token_count = self.token_count;
        let peak_depth = self.peak_depth;
        // The depth of other parameters is somewhere below the peak.
        if signature.has_simple_parameters {
            self.peak_depth = self.depth;
        }

        self.statements_of(signature)?;

        if signature.is_arrow {
            self.names.resolve(&[])?;
            // The resolver must see how it is used.
            if self.names.is_used(NameId::ARGUMENTS) {
                self.note_obstacle();
            }
        } else {
            let [this, new_target, callee, arguments] = IMPLICIT;
            self.names
                .resolve(&[this, new_target, callee, arguments, signature.own_name])?;
        }
        let is_deferred = self.latest.obstacle <= signature.start
            && self.token_count - signature.token_count_at_start <= MAX_DEFERRED_TOKENS;
        let first_free_name = self.free_names.len() as u32;
        if is_deferred {
            self.names.append_free_names(&mut self.free_names);
        }
        self.bodies[index] = Body {
            span: Span::new(start, self.end()),
            parameters: signature.parameters,
            is_strict: self.context.is_strict,
            depth: self.peak_depth - self.depth,
            is_deferred,
            next: self.bodies.len() as u32,
            free_names: first_free_name..self.free_names.len() as u32,
        };
        if is_deferred {
            self.token_count = token_count;
            self.peak_depth = peak_depth;
        } else {
            self.peak_depth = self.peak_depth.max(peak_depth);
        }
        // The home object is in the scope just around a method.
        if !signature.is_arrow && self.names.is_used(NameId::SUPER) {
            self.names.resolve(&[NameId::SUPER])?;
        }
        self.names.leave(signature.scope_around);
        self.latest.suspension = suspension;
        self.advance();
        Ok(())
    }

    /// Reads a body up to its closing brace.
    fn statements_of(&mut self, signature: &Signature) -> Read {
        self.expect(Kind::OpenBrace)?;
        self.context.can_return = true;
        let parameters =
            (!signature.has_simple_parameters).then(|| self.names.open_separate_body());
        let has_use_strict = self.directives(signature.start)?;
        self.top_statements(Kind::CloseBrace)?;
        if let Some(parameters) = parameters {
            require(!has_use_strict)?;
            self.names.resolve(&[])?;
            self.names.leave(parameters);
        }
        Ok(())
    }
}
