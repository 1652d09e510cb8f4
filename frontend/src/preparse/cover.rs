//! Assignments, and the syntax that is read before it is known what it is: `[a, b]` may be a value,
//! the target of an assignment or a parameter, and `(a, b)` may begin an arrow.
//!
//! Each is read once, as an expression. Its [`Form`] says what else it could be, and the names that
//! it would then bind are left on the stack `targets`.

use super::names::Binding;
use super::reader::{Declined, Preparser, Read, require};
use super::spellings::NameId;
use super::token::Kind;

/// Each level makes oxc read the text inside once more.
const MAX_READS: u16 = 24;

/// Whether `in` is an operator here.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum In {
    Allowed,
    Forbidden,
}

/// What the rules need to know of an expression that has been read.
#[derive(Clone, Copy)]
pub struct Form {
    traits: u8,
    /// The variable that it is, or that it gives a default value.
    pub name: NameId,
}

impl Form {
    /// A variable or a property, perhaps in parentheses.
    pub const TARGET: u8 = 1;
    /// A literal that could be the pattern of an assignment.
    pub const PATTERN: u8 = 2;
    /// It could be a parameter.
    pub const BINDING: u8 = 4;
    /// It is `left = value`, and the other traits are those of `left`.
    pub const DEFAULTED: u8 = 8;
    /// It has a `{ a = 1 }`, and so cannot be a value.
    pub const NO_VALUE: u8 = 16;
    /// It ends in a private name.
    pub const PRIVATE: u8 = 32;
    /// It begins with an operator that may not come before `**`.
    pub const UNARY: u8 = 64;

    pub const VALUE: Form = Form::new(0);
    /// A literal, before any of its elements has been seen.
    const EMPTY: Form = Form::new(Form::PATTERN | Form::BINDING);

    pub const fn new(traits: u8) -> Form {
        Form {
            traits,
            name: NameId::NONE,
        }
    }

    pub fn of_variable(name: NameId) -> Form {
        Form {
            traits: Form::TARGET | Form::BINDING,
            name,
        }
    }

    /// Whether it has any of the `traits`.
    #[inline]
    pub fn has(self, traits: u8) -> bool {
        self.traits & traits != 0
    }

    fn with(self, traits: u8) -> Form {
        Form {
            traits: self.traits | traits,
            ..self
        }
    }

    fn only(self, traits: u8) -> Form {
        Form {
            traits: self.traits & traits,
            ..self
        }
    }

    fn in_parentheses(self) -> Form {
        if self.has(Form::DEFAULTED) {
            return Form::VALUE;
        }
        self.only(Form::TARGET | Form::PRIVATE)
    }

    /// Takes account of one more element of this literal or list.
    #[inline]
    fn add(&mut self, element: Form) {
        if !element.has(Form::TARGET | Form::PATTERN) {
            self.traits &= !Form::PATTERN;
        }
        if !element.has(Form::BINDING) {
            self.traits &= !Form::BINDING;
        }
        self.traits |= element.traits & Form::NO_VALUE;
    }
}

/// What stood between two parentheses.
pub struct Parenthesized {
    /// That of all the items together.
    pub items: Form,
    /// That of the expression, if they are one.
    pub expression: Option<Form>,
    /// Whether each item is just a name.
    pub is_simple: bool,
    /// The end of the closing parenthesis.
    pub end: u32,
}

impl Preparser<'_> {
    #[inline]
    pub(super) fn expression(&mut self, operator: In) -> Read {
        loop {
            self.assignment(operator)?;
            if !self.eat(Kind::Comma) {
                return Ok(());
            }
        }
    }

    /// Reads an expression without commas, which is used as a value.
    #[inline]
    pub(super) fn assignment(&mut self, operator: In) -> Read {
        let first_target = self.targets.len();
        let form = self.cover(operator)?;
        self.targets.truncate(first_target);
        require(!form.has(Form::NO_VALUE))
    }

    /// Returns whether it was the target of a `for-in` or `for-of`.
    pub(super) fn for_target_or_expression(&mut self) -> Read<bool> {
        let first_target = self.targets.len();
        let form = self.cover(In::Forbidden)?;
        let is_target = self.is_at_in_or_of();
        if is_target {
            self.assign(form, first_target)?;
        } else {
            require(!form.has(Form::NO_VALUE))?;
            if self.eat(Kind::Comma) {
                self.expression(In::Forbidden)?;
            }
        }
        self.targets.truncate(first_target);
        Ok(is_target)
    }

    /// Reads an expression without commas, which may yet become a part of a pattern.
    fn cover(&mut self, operator: In) -> Read<Form> {
        self.nested(|this| this.any_assignment(operator))
    }

    fn any_assignment(&mut self, operator: In) -> Read<Form> {
        let first_target = self.targets.len();
        let first_operand = match self.kind() {
            Kind::Yield => return self.yield_expression(operator),
            Kind::Name | Kind::SloppyName => self.variable_or_arrow(false, operator)?,
            Kind::Async if !self.is_at_function() => self.async_word_or_arrow(operator)?,
            Kind::OpenParenthesis => self.parentheses_or_arrow(false, operator)?,
            _ => Some(self.first_operand(operator)?),
        };
        let Some(first_operand) = first_operand else {
            return Ok(Form::VALUE);
        };
        let left = self.binary(first_operand, operator)?;
        match self.kind() {
            Kind::Question => {
                self.advance();
                self.assignment(In::Allowed)?;
                self.expect(Kind::Colon)?;
                self.assignment(operator)?;
                Ok(Form::VALUE)
            }
            Kind::Assign => {
                self.assign(left, first_target)?;
                self.advance();
                self.assignment(operator)?;
                Ok(left.only(!Form::NO_VALUE).with(Form::DEFAULTED))
            }
            Kind::CompoundAssign | Kind::SlashAssign => {
                self.update(left)?;
                self.advance();
                self.assignment(operator)?;
                Ok(Form::VALUE)
            }
            _ => Ok(left),
        }
    }

    /// Takes `form` for a target or a pattern, whose names are those from `first_target` on.
    fn assign(&mut self, form: Form, first_target: usize) -> Read {
        require(!form.has(Form::DEFAULTED))?;
        if !form.has(Form::PATTERN) {
            return self.update(form);
        }
        (first_target..self.targets.len())
            .try_for_each(|index| self.note_write(self.targets[index]))
    }

    /// Takes `form` for a target that is no pattern.
    #[inline]
    pub(super) fn update(&mut self, form: Form) -> Read {
        if form.name != NameId::NONE {
            self.note_write(form.name)?;
        }
        require(form.has(Form::TARGET))
    }

    /// Reads an element of a literal or a list, and leaves the names that it could bind.
    fn element(&mut self) -> Read<Form> {
        let first_target = self.targets.len();
        let form = self.cover(In::Allowed)?;
        if !form.has(Form::PATTERN) {
            self.targets.truncate(first_target);
        }
        if form.name != NameId::NONE {
            self.targets.push(form.name);
        }
        Ok(form)
    }

    /// Reads what follows `...`. It is part of a pattern only if `closer` comes next.
    fn rest_element(&mut self, closer: Kind) -> Read<Form> {
        let form = self.element()?;
        if form.has(Form::DEFAULTED) || self.kind() != closer {
            return Ok(form.only(Form::NO_VALUE));
        }
        Ok(form)
    }

    pub(super) fn array_literal(&mut self) -> Read<Form> {
        self.advance();
        let mut array = Form::EMPTY;
        self.list(Kind::CloseSquare, |this| {
            if this.eat(Kind::Spread) {
                array.add(this.rest_element(Kind::CloseSquare)?);
            } else if this.kind() != Kind::Comma {
                array.add(this.element()?);
            }
            Ok(())
        })?;
        self.finish_literal(array)
    }

    pub(super) fn object_literal(&mut self) -> Read<Form> {
        self.advance();
        let mut object = Form::EMPTY;
        let mut has_proto = false;
        self.list(Kind::CloseBrace, |this| {
            object.add(this.property(&mut has_proto)?);
            Ok(())
        })?;
        self.finish_literal(object)
    }

    /// No operator may be applied to a literal that cannot be a value.
    fn finish_literal(&self, literal: Form) -> Read<Form> {
        use Kind::*;
        let may_be_pattern = matches!(
            self.kind(),
            Assign | Comma | CloseSquare | CloseBrace | CloseParenthesis
        );
        require(!literal.has(Form::NO_VALUE) || may_be_pattern || self.name() == NameId::OF)?;
        Ok(literal)
    }

    fn property(&mut self, has_proto: &mut bool) -> Read<Form> {
        if self.eat(Kind::Spread) {
            let form = self.rest_element(Kind::CloseBrace)?;
            // The rest of an object cannot go into a pattern.
            let is_nested = form.has(Form::PATTERN);
            return Ok(form.only(if is_nested { Form::NO_VALUE } else { u8::MAX }));
        }
        let head = self.member_head()?;
        if head.has_modifier() || self.kind() == Kind::OpenParenthesis {
            require(!head.key.is_private())?;
            self.method(head, false)?;
            return Ok(Form::VALUE);
        }
        if self.eat(Kind::Colon) {
            require(!head.key.is_private())?;
            if self.is_spelled(head.key, NameId::PROTO) {
                require(!std::mem::replace(has_proto, true))?;
            }
            return self.element();
        }
        let name = self.shorthand(head.key)?;
        self.names.note_use(name, false);
        self.targets.push(name);
        let traits = if self.initializer()? {
            Form::NO_VALUE
        } else {
            0
        };
        Ok(Form::of_variable(name).with(traits))
    }

    /// Reads an expression in parentheses, the arguments of a call, or the parameters of an arrow.
    pub(super) fn parenthesized(&mut self) -> Read<Parenthesized> {
        self.advance();
        let reads = self.reads;
        if self.may_begin_parameters() {
            self.reads += 1;
            self.peak_reads = self.peak_reads.max(self.reads);
            require(self.reads <= MAX_READS)?;
        }
        let mut items = Form::EMPTY;
        let mut expression = None;
        let mut is_simple = true;
        let mut is_first = true;
        let mut has_spread = false;
        while self.kind() != Kind::CloseParenthesis {
            let item = if self.eat(Kind::Spread) {
                has_spread = true;
                self.rest_element(Kind::CloseParenthesis)?
            } else {
                self.element()?
            };
            items.add(item);
            is_simple &= !item.has(Form::PATTERN | Form::DEFAULTED);
            if self.kind() == Kind::CloseParenthesis {
                expression = Some(if is_first { item } else { Form::VALUE });
            } else {
                self.expect(Kind::Comma)?;
            }
            is_first = false;
        }
        self.reads = reads;
        let end = self.end();
        self.advance();
        let is_expression = !has_spread && !items.has(Form::NO_VALUE);
        Ok(Parenthesized {
            items,
            expression: expression
                .filter(|_| is_expression)
                .map(Form::in_parentheses),
            is_simple: is_simple && !has_spread,
            end,
        })
    }

    /// Whether oxc may read far into these parentheses before it finds them to be no parameters.
    fn may_begin_parameters(&mut self) -> bool {
        match self.kind() {
            Kind::OpenSquare | Kind::OpenBrace | Kind::Spread => true,
            kind if kind.is_identifier() => match self.lexer.rest().trim_ascii_start() {
                [b'=', b'=', ..] => false,
                rest => matches!(rest, [b'=' | b',' | b':' | b'?' | b'/' | 0x0b | 0x80.., ..]),
            },
            _ => false,
        }
    }

    /// Declares the names of the parameters that were read as `list`.
    pub(super) fn declare_parameters(&mut self, list: &Parenthesized, first_target: usize) -> Read {
        if !list.items.has(Form::BINDING) {
            return Err(Declined);
        }
        for index in first_target..self.targets.len() {
            self.declare(self.targets[index], Binding::Parameter)?;
        }
        self.targets.truncate(first_target);
        Ok(())
    }
}
