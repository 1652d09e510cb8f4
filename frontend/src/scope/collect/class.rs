//! The scopes of a class, its private names, and the hidden variables that its members need.

use oxc_ast::ast::{Class, ClassElement, MethodDefinitionKind, PropertyKey};
use oxc_ast_visit::Visit;

use super::Collector;
use crate::scope::resolve::UseKind;
use crate::scope::{PrivateKind, ScopeKind, VariableKind, hidden};
use crate::syntax;
use crate::tree::FunctionKind;

impl<'a> Collector<'a> {
    pub(super) fn class(&mut self, class: &Class<'a>) {
        let name = class.id.as_ref().map(|id| id.name.as_str());
        if class.is_declaration() {
            self.declare(
                name.unwrap_or(hidden::DEFAULT_EXPORT),
                VariableKind::Let,
                class.span.end,
                true,
            );
        }
        self.scoped(ScopeKind::Members, class.span.start, |this| {
            this.scopes[this.scope].is_strict = true;
            if let Some(name) = name {
                this.declare(name, VariableKind::Const, class.body.span.end - 1, true);
            }
            class
                .heritage
                .iter()
                .for_each(|heritage| this.visit_expression(&heritage.expression));
            class
                .body
                .body
                .iter()
                .for_each(|element| this.class_element(class, element));
            if syntax::constructor(class).is_none() {
                this.scoped(
                    ScopeKind::Function(syntax::constructor_kind(class)),
                    class.span.start,
                    |_| {},
                );
            }
        });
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
}
