//! Operators and their operands. No tree is made, so precedence matters only where it forbids
//! something.

use super::cover::{Form, In};
use super::reader::{Declined, MAX_LINKS, Preparser, Read, require};
use super::spellings::NameId;
use super::token::Kind;
use crate::tree::RuntimeFunction;

/// oxc recurses for each `**` of a chain.
const MAX_POWERS: u32 = 8;

impl Preparser<'_> {
    /// Reads `await` or `yield`.
    pub(super) fn suspension(&mut self, is_allowed: bool) -> Read {
        require(is_allowed)?;
        self.latest.suspension = self.end();
        self.advance();
        Ok(())
    }

    pub(super) fn yield_expression(&mut self, operator: In) -> Read<Form> {
        use Kind::{CloseParenthesis, CloseSquare, Colon, Comma, Star};
        self.suspension(self.context.can_yield)?;
        let is_closed = matches!(self.kind(), CloseParenthesis | CloseSquare | Comma | Colon);
        if !is_closed && !self.is_at_end_of_statement() {
            self.eat(Star);
            self.assignment(operator)?;
        }
        Ok(Form::VALUE)
    }

    /// Reads the operators and operands that follow `first`.
    #[inline]
    pub(super) fn binary(&mut self, first: Form, operator: In) -> Read<Form> {
        use Kind::{Binary, Coalesce, Instanceof, Logical, Percent, Power, Sign, Slash, Star};
        let mut last = first;
        let (mut links, mut powers) = (0, 0);
        let mut logical = None;
        loop {
            let kind = self.kind();
            match kind {
                Binary | Sign | Star | Slash | Percent | Instanceof => {}
                Kind::In if operator == In::Allowed => {}
                Logical | Coalesce => require(*logical.get_or_insert(kind) == kind)?,
                Power => {
                    powers += 1;
                    require(!last.has(Form::UNARY) && powers <= MAX_POWERS)?;
                }
                _ => return Ok(if links == 0 { first } else { Form::VALUE }),
            }
            links += 1;
            require(links <= MAX_LINKS)?;
            self.advance();
            last = match kind {
                Logical | Coalesce => self.first_operand(operator)?,
                _ => self.unary()?,
            };
            require(!last.has(Form::NO_VALUE))?;
        }
    }

    /// Reads an operand that no tighter operator comes before, and so may be the `#a` of `#a in b`.
    #[inline]
    pub(super) fn first_operand(&mut self, operator: In) -> Read<Form> {
        if self.kind() != Kind::PrivateName {
            return self.unary();
        }
        self.private_use();
        require(self.kind() == Kind::In && operator == In::Allowed)?;
        Ok(Form::VALUE)
    }

    /// Reads an operand that is used as a value.
    #[inline]
    fn operand(&mut self) -> Read<Form> {
        let form = self.unary()?;
        require(!form.has(Form::NO_VALUE))?;
        Ok(form)
    }

    fn unary(&mut self) -> Read<Form> {
        let kind = self.kind();
        match kind {
            Kind::Not | Kind::Sign | Kind::UnaryWord | Kind::Delete | Kind::Update => {
                self.advance()
            }
            Kind::Await => self.suspension(self.context.can_await)?,
            _ => {
                let primary = self.primary()?;
                return self.postfix(primary);
            }
        }
        let operand = self.nested(Self::operand)?;
        if kind == Kind::Update {
            self.update(operand)?;
            return Ok(Form::VALUE);
        }
        if kind == Kind::Delete {
            let is_strict_variable = operand.name != NameId::NONE && self.context.is_strict;
            require(!is_strict_variable && !operand.has(Form::PRIVATE))?;
        }
        Ok(Form::new(Form::UNARY))
    }

    /// Reads the rest of an operand after its `primary`.
    #[inline]
    pub(super) fn postfix(&mut self, primary: Form) -> Read<Form> {
        let form = self.chain(primary, true)?;
        if self.kind() == Kind::Update && !self.is_on_new_line() {
            self.update(form)?;
            self.advance();
            return Ok(Form::VALUE);
        }
        Ok(form)
    }

    /// Reads what may follow `extends`.
    pub(super) fn heritage(&mut self) -> Read {
        let primary = self.nested(Self::primary)?;
        require(!self.chain(primary, true)?.has(Form::NO_VALUE))
    }

    /// Reads the properties and templates after `form`, and the calls too if it `takes_calls`.
    fn chain(&mut self, mut form: Form, takes_calls: bool) -> Read<Form> {
        let mut member = Form::TARGET;
        for _ in 0..MAX_LINKS {
            form = match self.kind() {
                Kind::Dot => Form::new(member | self.property_name()?),
                Kind::OpenSquare => {
                    self.advance();
                    self.expression(In::Allowed)?;
                    self.expect(Kind::CloseSquare)?;
                    Form::new(member)
                }
                Kind::OpenParenthesis if takes_calls => {
                    if form.name == NameId::EVAL {
                        self.note_obstacle();
                    }
                    self.arguments()?;
                    Form::VALUE
                }
                Kind::QuestionDot => {
                    require(takes_calls)?;
                    // From here on it is no target.
                    member = 0;
                    if matches!(self.lexer.rest(), [b'(' | b'[', ..]) {
                        self.advance();
                        Form::VALUE
                    } else {
                        Form::new(self.property_name()?)
                    }
                }
                Kind::TemplateEnd | Kind::TemplatePart => {
                    require(member == Form::TARGET)?;
                    self.template(true)?
                }
                _ => return Ok(form),
            };
        }
        Err(Declined)
    }

    /// Reads a dot and the name after it. Gives [`Form::PRIVATE`] if that is private.
    #[inline]
    fn property_name(&mut self) -> Read<u8> {
        if !self.lexer.skip_property_name() {
            self.advance();
            if self.kind() == Kind::PrivateName {
                self.private_use();
                return Ok(Form::PRIVATE);
            }
            require(self.kind().is_word())?;
        }
        self.advance();
        Ok(0)
    }

    fn private_use(&mut self) {
        self.latest.private_use = self.end();
        self.names.note_use(self.name(), false);
        self.advance();
    }

    fn arguments(&mut self) -> Read {
        self.advance();
        self.list(Kind::CloseParenthesis, |this| {
            this.eat(Kind::Spread);
            this.assignment(In::Allowed)
        })
    }

    fn primary(&mut self) -> Read<Form> {
        match self.kind() {
            Kind::Number | Kind::String | Kind::Constant => self.literal()?,
            Kind::This => {
                self.names.note_use(NameId::THIS, false);
                self.advance();
            }
            Kind::OpenParenthesis => return self.parenthesized()?.expression.ok_or(Declined),
            Kind::OpenSquare => return self.array_literal(),
            Kind::OpenBrace => return self.object_literal(),
            Kind::TemplateEnd | Kind::TemplatePart => return self.template(false),
            Kind::Slash | Kind::SlashAssign => self.regexp()?,
            Kind::Class => self.class_expression()?,
            Kind::New => self.nested(Self::new_expression)?,
            Kind::Super => self.super_keyword()?,
            Kind::Import => self.import_expression()?,
            Kind::Percent => self.native_call()?,
            _ if self.is_at_function() => self.function_expression()?,
            _ => {
                let name = self.identifier()?;
                self.names.note_use(name, false);
                return Ok(Form::of_variable(name));
            }
        }
        Ok(Form::VALUE)
    }

    fn template(&mut self, is_tagged: bool) -> Read<Form> {
        loop {
            require(is_tagged || !self.lexer.token.is_irregular)?;
            if self.eat(Kind::TemplateEnd) {
                return Ok(Form::VALUE);
            }
            self.expect(Kind::TemplatePart)?;
            self.expression(In::Allowed)?;
            require(self.kind() == Kind::CloseBrace)?;
            self.lexer.token.kind = self.lexer.template();
        }
    }

    fn regexp(&mut self) -> Read {
        let (pattern, flags) = self.lexer.regexp().ok_or(Declined)?;
        if let Some(check_regexp) = self.budget.options.check_regexp {
            // Two patterns that differ only in a lone surrogate have the same spelling.
            let is_new = self.checked_patterns.insert(self.lexer.spelling());
            if is_new || self.source.has_lone_surrogates() {
                require(self.budget.try_spend(0))?;
                require(check_regexp(&self.source.units(pattern), flags).is_ok())?;
            }
        }
        self.advance();
        Ok(())
    }

    fn new_expression(&mut self) -> Read {
        self.advance();
        if self.eat(Kind::Dot) {
            self.names.note_use(NameId::NEW_TARGET, false);
            return require(self.context.has_new_target && self.eat_word(NameId::TARGET));
        }
        require(!matches!(
            self.kind(),
            Kind::Import | Kind::Super | Kind::Percent
        ))?;
        let primary = self.primary()?;
        require(!self.chain(primary, false)?.has(Form::NO_VALUE))?;
        if self.kind() == Kind::OpenParenthesis {
            self.arguments()?;
        }
        Ok(())
    }

    /// Reads `super`, and leaves its arguments or its property to the chain.
    fn super_keyword(&mut self) -> Read {
        self.advance();
        let (is_allowed, names): (bool, &[NameId]) = match self.kind() {
            Kind::OpenParenthesis => (
                self.context.has_super_call,
                &[NameId::CALLEE, NameId::NEW_TARGET, NameId::THIS],
            ),
            Kind::Dot if !self.lexer.peek().kind.is_word() => return Err(Declined),
            Kind::Dot | Kind::OpenSquare => (
                self.context.has_super_property,
                &[NameId::THIS, NameId::SUPER],
            ),
            _ => return Err(Declined),
        };
        for &name in names {
            self.names.note_use(name, false);
        }
        require(is_allowed)
    }

    fn import_expression(&mut self) -> Read {
        self.advance();
        if self.eat(Kind::Dot) {
            return require(self.is_module && self.eat_word(NameId::META));
        }
        require(matches!(self.plain_arguments()?, 1 | 2))
    }

    /// Reads `%Name(…)`.
    fn native_call(&mut self) -> Read {
        require(self.budget.options.allow_natives)?;
        self.advance();
        require(self.kind() == Kind::Name)?;
        let function = RuntimeFunction::from_name(self.lexer.spelling());
        require(function.is_some_and(|function| function.is_native()))?;
        self.advance();
        self.plain_arguments().map(drop)
    }

    /// Reads arguments without a spread, and counts them.
    fn plain_arguments(&mut self) -> Read<usize> {
        self.expect(Kind::OpenParenthesis)?;
        let mut count = 0;
        self.list(Kind::CloseParenthesis, |this| {
            count += 1;
            this.assignment(In::Allowed)
        })?;
        Ok(count)
    }
}
