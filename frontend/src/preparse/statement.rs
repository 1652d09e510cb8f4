//! Statements, and the declarations of variables.

use super::cover::In;
use super::names::Binding;
use super::reader::{Declined, Preparser, Read, require};
use super::spellings::NameId;
use super::token::Kind;

impl Preparser<'_> {
    /// Reads the strings at the start of a script or of the function that begins at `start`, and
    /// returns whether one was `"use strict"`.
    pub(super) fn directives(&mut self, start: u32) -> Read<bool> {
        let mut has_use_strict = false;
        while self.kind() == Kind::String {
            let is_use_strict = matches!(self.lexer.spelling(), "'use strict'" | "\"use strict\"");
            let second_token = self.lexer.peek().start;
            self.expression(In::Allowed)?;
            let is_directive = self.start() == second_token;
            self.semicolon()?;
            if !is_directive {
                break;
            }
            if is_use_strict {
                require(self.latest.sloppy <= start)?;
                self.context.is_strict = true;
                has_use_strict = true;
            }
        }
        Ok(has_use_strict)
    }

    /// Reads the statements of a script or a function, up to `closer`.
    pub(super) fn top_statements(&mut self, closer: Kind) -> Read {
        while self.kind() != closer {
            self.statement_or_declaration(Binding::Var)?;
        }
        Ok(())
    }

    /// `functions` is how a function's name is bound here.
    pub(super) fn statement_or_declaration(&mut self, functions: Binding) -> Read {
        if self.is_at_function() {
            // Annex B may give it a `var` too, which only the resolver can tell.
            if functions == Binding::Lexical && !self.context.is_strict {
                self.note_obstacle();
            }
            return self.function_declaration(functions);
        }
        match self.kind() {
            Kind::Class => self.class_declaration(),
            Kind::Let | Kind::Const => self.variable_statement(),
            _ => self.statement(),
        }
    }

    fn statement(&mut self) -> Read {
        self.nested(Self::any_statement)
    }

    fn any_statement(&mut self) -> Read {
        match self.kind() {
            Kind::OpenBrace => self.block(),
            Kind::Semicolon => self.semicolon(),
            Kind::Var => self.variable_statement(),
            Kind::If => {
                self.advance();
                self.condition()?;
                self.statement()?;
                if self.eat(Kind::Else) {
                    self.statement()?;
                }
                Ok(())
            }
            Kind::Return => {
                require(self.context.can_return)?;
                self.advance();
                if !self.is_at_end_of_statement() {
                    self.expression(In::Allowed)?;
                }
                self.semicolon()
            }
            Kind::Throw => {
                self.advance();
                require(!self.is_on_new_line())?;
                self.expression_statement()
            }
            Kind::While => {
                self.advance();
                self.condition()?;
                self.loop_body()
            }
            Kind::Do => {
                self.advance();
                self.loop_body()?;
                self.expect(Kind::While)?;
                self.condition()?;
                self.eat(Kind::Semicolon);
                Ok(())
            }
            Kind::With => {
                self.note_sloppy()?;
                self.advance();
                self.condition()?;
                self.statement()
            }
            Kind::Debugger => {
                self.advance();
                self.semicolon()
            }
            Kind::For => self.for_statement(),
            Kind::Break | Kind::Continue => self.jump(),
            Kind::Switch => self.switch_statement(),
            Kind::Try => self.try_statement(),
            Kind::Class => Err(Declined),
            _ if self.is_at_function() => Err(Declined),
            kind if kind.is_identifier() && self.lexer.is_before_colon() => self.labeled(),
            _ => self.expression_statement(),
        }
    }

    #[inline]
    fn expression_statement(&mut self) -> Read {
        self.expression(In::Allowed)?;
        self.semicolon()
    }

    fn condition(&mut self) -> Read {
        self.expect(Kind::OpenParenthesis)?;
        self.expression(In::Allowed)?;
        self.expect(Kind::CloseParenthesis)
    }

    fn block(&mut self) -> Read {
        let around = self.names.open_block();
        self.braced_statements()?;
        self.names.close_block(around)
    }

    fn braced_statements(&mut self) -> Read {
        self.expect(Kind::OpenBrace)?;
        while !self.eat(Kind::CloseBrace) {
            self.statement_or_declaration(Binding::Lexical)?;
        }
        Ok(())
    }

    fn loop_body(&mut self) -> Read {
        let around = self.context;
        self.context.can_break = true;
        self.context.can_continue = true;
        self.statement()?;
        self.context = around;
        Ok(())
    }

    fn for_statement(&mut self) -> Read {
        self.advance();
        let is_async = self.kind() == Kind::Await;
        if is_async {
            self.suspension(self.context.can_await)?;
        }
        self.expect(Kind::OpenParenthesis)?;
        let around = self.names.open_block();
        let has_target = match self.kind() {
            Kind::Semicolon => false,
            Kind::Var | Kind::Let | Kind::Const => self.declarations(In::Forbidden)?,
            _ => self.for_target_or_expression()?,
        };
        if has_target && self.eat_word(NameId::OF) {
            self.assignment(In::Allowed)?;
        } else if is_async {
            return Err(Declined);
        } else if has_target {
            self.expect(Kind::In)?;
            self.expression(In::Allowed)?;
        } else {
            for end in [Kind::Semicolon, Kind::CloseParenthesis] {
                self.expect(Kind::Semicolon)?;
                if self.kind() != end {
                    self.expression(In::Allowed)?;
                }
            }
        }
        self.expect(Kind::CloseParenthesis)?;
        self.loop_body()?;
        self.names.close_block(around)
    }

    pub(super) fn is_at_in_or_of(&self) -> bool {
        self.kind() == Kind::In || self.name() == NameId::OF
    }

    fn jump(&mut self) -> Read {
        let is_break = self.kind() == Kind::Break;
        self.advance();
        let has_target = if self.is_at_end_of_statement() {
            self.context.can_continue || (is_break && self.context.can_break)
        } else {
            let name = self.identifier()?;
            self.find_label(name)
                .is_some_and(|is_loop| is_break || is_loop)
        };
        require(has_target)?;
        self.semicolon()
    }

    /// Whether the label is that of a loop, if there is one of this name.
    fn find_label(&self, name: NameId) -> Option<bool> {
        let labels = &self.labels[self.context.first_label.into()..];
        let found = labels.iter().find(|&&(label, _)| label == name);
        found.map(|&(_, is_loop)| is_loop)
    }

    fn labeled(&mut self) -> Read {
        let name = self.identifier()?;
        require(self.find_label(name).is_none())?;
        self.expect(Kind::Colon)?;
        let is_loop = matches!(self.kind(), Kind::For | Kind::While | Kind::Do);
        self.labels.push((name, is_loop));
        self.statement()?;
        self.labels.pop();
        Ok(())
    }

    fn switch_statement(&mut self) -> Read {
        self.advance();
        self.condition()?;
        self.expect(Kind::OpenBrace)?;
        let around = self.names.open_block();
        let could_break = std::mem::replace(&mut self.context.can_break, true);
        let mut has_default = false;
        while !self.eat(Kind::CloseBrace) {
            if self.eat(Kind::Case) {
                self.expression(In::Allowed)?;
            } else {
                require(!has_default && self.eat(Kind::Default))?;
                has_default = true;
            }
            self.expect(Kind::Colon)?;
            while !matches!(self.kind(), Kind::Case | Kind::Default | Kind::CloseBrace) {
                self.statement_or_declaration(Binding::Lexical)?;
            }
        }
        self.context.can_break = could_break;
        self.names.close_block(around)
    }

    fn try_statement(&mut self) -> Read {
        self.advance();
        self.block()?;
        require(matches!(self.kind(), Kind::Catch | Kind::Finally))?;
        if self.eat(Kind::Catch) {
            self.catch_clause()?;
        }
        if self.eat(Kind::Finally) {
            self.block()?;
        }
        Ok(())
    }

    fn catch_clause(&mut self) -> Read {
        let around = self.names.open_block();
        if self.eat(Kind::OpenParenthesis) {
            self.binding(if self.kind().is_identifier() {
                Binding::CatchParameter
            } else {
                Binding::Lexical
            })?;
            self.expect(Kind::CloseParenthesis)?;
        }
        let parameter = self.names.open_separate_body();
        self.braced_statements()?;
        self.names.close_block(parameter)?;
        self.names.close_block(around)
    }

    pub(super) fn variable_statement(&mut self) -> Read {
        self.declarations(In::Allowed)?;
        self.semicolon()
    }

    /// Reads from `var`, `let` or `const` on. Returns whether it was the target of a `for-in` or
    /// `for-of`.
    fn declarations(&mut self, operator: In) -> Read<bool> {
        let keyword = self.kind();
        let binding = match keyword {
            Kind::Var => Binding::Var,
            _ => Binding::Lexical,
        };
        self.advance();
        let mut may_be_target = operator == In::Forbidden;
        loop {
            let needs_value = keyword == Kind::Const || !self.kind().is_identifier();
            self.binding(binding)?;
            if may_be_target && self.is_at_in_or_of() {
                return Ok(true);
            }
            if self.eat(Kind::Assign) {
                self.assignment(operator)?;
            } else {
                require(!needs_value)?;
            }
            if !self.eat(Kind::Comma) {
                return Ok(false);
            }
            may_be_target = false;
        }
    }
}
