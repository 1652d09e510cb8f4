//! Classes.

use rustc_hash::FxHashMap;

use super::function::IMPLICIT;
use super::member::{Accessor, Head};
use super::names::Binding;
use super::reader::{Context, Preparser, Read, require};
use super::spellings::NameId;
use super::token::Kind;

/// What the elements of one class have declared so far.
#[derive(Default)]
struct Elements {
    is_derived: bool,
    has_constructor: bool,
    /// The private accessors that lack their other half, each with whether it is static.
    halves: FxHashMap<NameId, (Accessor, bool)>,
}

impl Preparser<'_> {
    pub(super) fn class_declaration(&mut self) -> Read {
        let name = self.class_name()?;
        require(name != NameId::NONE)?;
        self.declared_class(name)
    }

    /// Reads the class of an `export default`, which needs no name.
    pub(super) fn default_class(&mut self) -> Read {
        let name = self.class_name()?;
        self.declared_class(name)
    }

    pub(super) fn class_expression(&mut self) -> Read {
        let name = self.class_name()?;
        self.nested(|this| this.class_tail(name))
    }

    fn declared_class(&mut self, name: NameId) -> Read {
        if name != NameId::NONE {
            self.declare(name, Binding::Lexical)?;
        }
        self.nested(|this| this.class_tail(name))
    }

    /// Reads `class` and the name, if there is one.
    fn class_name(&mut self) -> Read<NameId> {
        self.advance();
        if !matches!(self.kind(), Kind::Name | Kind::Async) {
            return Ok(NameId::NONE);
        }
        require(self.name().is_assignable())?;
        self.identifier()
    }

    fn class_tail(&mut self, name: NameId) -> Read {
        let was_strict = std::mem::replace(&mut self.context.is_strict, true);
        let around = self.names.open_block();
        let mut elements = Elements::default();
        let start = self.start();
        if self.eat(Kind::Extends) {
            elements.is_derived = true;
            self.heritage()?;
            // It cannot see the private names of this class, but it is in the same scope here.
            require(self.latest.private_use <= start)?;
        }
        self.expect(Kind::OpenBrace)?;
        while !self.eat(Kind::CloseBrace) {
            if !self.eat(Kind::Semicolon) {
                self.class_element(&mut elements)?;
            }
        }
        self.names.resolve(&[name])?;
        self.names.leave(around);
        self.context.is_strict = was_strict;
        Ok(())
    }

    fn class_element(&mut self, elements: &mut Elements) -> Read {
        if self.name() == NameId::STATIC && self.lexer.peek().kind == Kind::OpenBrace {
            self.advance();
            self.advance();
            self.in_initializer(|this| this.top_statements(Kind::CloseBrace))?;
            return self.expect(Kind::CloseBrace);
        }
        let is_static = self.name() == NameId::STATIC && self.is_modifier();
        if is_static {
            self.advance();
        }
        let head = self.member_head()?;
        if head.key.is_private() {
            self.declare_private(head, is_static, elements)?;
        }
        require(!is_static || !self.is_spelled(head.key, NameId::PROTOTYPE))?;
        let is_named_constructor = self.is_spelled(head.key, NameId::CONSTRUCTOR);
        if !head.has_modifier() && self.kind() != Kind::OpenParenthesis {
            require(!is_named_constructor)?;
            self.in_initializer(|this| this.initializer().map(drop))?;
            return self.semicolon();
        }
        let is_constructor = is_named_constructor && !is_static;
        if is_constructor {
            require(!head.has_modifier() && !elements.has_constructor)?;
            elements.has_constructor = true;
        }
        self.method(head, is_constructor && elements.is_derived)
    }

    fn declare_private(&mut self, head: Head, is_static: bool, elements: &mut Elements) -> Read {
        let name = head.key.token.name;
        require(name != NameId::PRIVATE_CONSTRUCTOR)?;
        if let Some(accessor) = head.accessor {
            if let Some((other, is_other_static)) = elements.halves.remove(&name) {
                return require(other != accessor && is_other_static == is_static);
            }
            elements.halves.insert(name, (accessor, is_static));
        }
        self.declare(name, Binding::Lexical)
    }

    /// Reads the value of a field, or a static block. Either runs as a method.
    fn in_initializer(&mut self, read: impl FnMut(&mut Self) -> Read) -> Read {
        let context = Context {
            has_super_property: true,
            ..self.inner_context()
        };
        let context_around = std::mem::replace(&mut self.context, context);
        let scope_around = self.names.open_block();
        self.names.stop_hoisting();
        self.nested(read)?;
        require(!self.names.is_used(NameId::ARGUMENTS))?;
        let [this, new_target, callee, _] = IMPLICIT;
        self.names
            .resolve(&[this, new_target, callee, NameId::SUPER])?;
        self.names.leave(scope_around);
        self.context = context_around;
        Ok(())
    }
}
