//! The top level of a module. oxc parses all of that at load too, and finds a name that is exported
//! twice, so only its variables matter here.

use super::cover::In;
use super::names::Binding;
use super::reader::{Preparser, Read, require};
use super::spellings::NameId;
use super::token::Kind;

impl Preparser<'_> {
    pub(super) fn module_items(&mut self) -> Read {
        let mut exported = Vec::new();
        while self.kind() != Kind::End {
            if self.eat(Kind::Export) {
                self.export(&mut exported)?;
            } else if self.is_at_import_declaration() {
                self.import()?;
            } else {
                self.statement_or_declaration(Binding::Lexical)?;
            }
        }
        require(exported.iter().all(|&name| self.names.is_declared(name)))
    }

    fn is_at_import_declaration(&mut self) -> bool {
        self.kind() == Kind::Import
            && !matches!(self.lexer.peek().kind, Kind::OpenParenthesis | Kind::Dot)
    }

    fn import(&mut self) -> Read {
        self.advance();
        if self.kind() == Kind::String {
            return self.module_request();
        }
        let has_default = self.kind().is_identifier();
        if has_default {
            self.binding_name(Binding::Lexical)?;
        }
        if !has_default || self.eat(Kind::Comma) {
            self.named_imports()?;
        }
        require(self.eat_word(NameId::FROM))?;
        self.module_request()
    }

    fn named_imports(&mut self) -> Read {
        if self.eat(Kind::Star) {
            require(self.eat_word(NameId::AS))?;
            return self.binding_name(Binding::Lexical);
        }
        self.expect(Kind::OpenBrace)?;
        self.list(Kind::CloseBrace, |this| {
            if this.lexer.peek().name == NameId::AS {
                this.export_name()?;
                this.advance();
            }
            this.binding_name(Binding::Lexical)
        })
    }

    /// Reads what follows `export`, and adds to `exported` the variables that it names.
    fn export(&mut self, exported: &mut Vec<NameId>) -> Read {
        if self.eat(Kind::Star) {
            if self.eat_word(NameId::AS) {
                self.export_name()?;
            }
            require(self.eat_word(NameId::FROM))?;
            return self.module_request();
        }
        if self.eat(Kind::OpenBrace) {
            return self.named_exports(exported);
        }
        if self.eat_word(NameId::DEFAULT) {
            return self.default_export();
        }
        let is_declaration = self.is_at_function()
            || matches!(
                self.kind(),
                Kind::Var | Kind::Let | Kind::Const | Kind::Class
            );
        require(is_declaration)?;
        self.statement_or_declaration(Binding::Lexical)
    }

    fn named_exports(&mut self, exported: &mut Vec<NameId>) -> Read {
        let first = exported.len();
        self.list(Kind::CloseBrace, |this| {
            exported.push(this.name());
            this.export_name()?;
            if this.eat_word(NameId::AS) {
                this.export_name()?;
            }
            Ok(())
        })?;
        if self.eat_word(NameId::FROM) {
            exported.truncate(first);
            return self.module_request();
        }
        self.semicolon()
    }

    fn default_export(&mut self) -> Read {
        if self.is_at_function() {
            return self.default_function();
        }
        if self.kind() == Kind::Class {
            return self.default_class();
        }
        self.assignment(In::Allowed)?;
        self.semicolon()
    }

    fn export_name(&mut self) -> Read {
        require(self.kind().is_word() || self.kind() == Kind::String)?;
        self.literal()
    }

    /// Reads a specifier and its attributes, to the end of the statement.
    fn module_request(&mut self) -> Read {
        self.string()?;
        if self.eat(Kind::With) {
            self.expect(Kind::OpenBrace)?;
            self.list(Kind::CloseBrace, |this| {
                this.export_name()?;
                this.expect(Kind::Colon)?;
                this.string()
            })?;
        }
        self.semicolon()
    }

    fn string(&mut self) -> Read {
        require(self.kind() == Kind::String)?;
        self.literal()
    }
}
