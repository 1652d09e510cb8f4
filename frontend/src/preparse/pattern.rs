//! The patterns of declarations and parameters. Those that look like literals at first are in
//! `cover`.

use super::cover::In;
use super::names::Binding;
use super::reader::{Preparser, Read, require};
use super::token::Kind;

impl Preparser<'_> {
    /// Reads a name or a pattern, and declares its names.
    pub(super) fn binding(&mut self, binding: Binding) -> Read {
        match self.kind() {
            Kind::OpenSquare => self.nested(|this| this.array_binding(binding)),
            Kind::OpenBrace => self.nested(|this| this.object_binding(binding)),
            _ => self.binding_name(binding),
        }
    }

    pub(super) fn binding_name(&mut self, binding: Binding) -> Read {
        let name = self.identifier()?;
        self.declare(name, binding)
    }

    /// Reads a binding with its default value, or a rest element that `closer` must follow. Returns
    /// whether it was just a name.
    pub(super) fn binding_element(&mut self, binding: Binding, closer: Kind) -> Read<bool> {
        if self.eat(Kind::Spread) {
            self.binding(binding)?;
            require(self.kind() == closer)?;
            return Ok(false);
        }
        let is_name = self.kind().is_identifier();
        self.binding(binding)?;
        let has_default = self.initializer()?;
        Ok(is_name && !has_default)
    }

    /// Reads `= value` if that is here, and returns whether it was.
    pub(super) fn initializer(&mut self) -> Read<bool> {
        let is_here = self.eat(Kind::Assign);
        if is_here {
            self.assignment(In::Allowed)?;
        }
        Ok(is_here)
    }

    fn array_binding(&mut self, binding: Binding) -> Read {
        self.advance();
        self.list(Kind::CloseSquare, |this| {
            if this.kind() != Kind::Comma {
                this.binding_element(binding, Kind::CloseSquare)?;
            }
            Ok(())
        })
    }

    fn object_binding(&mut self, binding: Binding) -> Read {
        self.advance();
        self.list(Kind::CloseBrace, |this| {
            if this.eat(Kind::Spread) {
                this.binding_name(binding)?;
                return require(this.kind() == Kind::CloseBrace);
            }
            if this.kind().is_identifier() && !this.lexer.is_before_colon() {
                this.binding_name(binding)?;
            } else {
                this.key()?;
                this.expect(Kind::Colon)?;
                this.binding(binding)?;
            }
            this.initializer().map(drop)
        })
    }
}
