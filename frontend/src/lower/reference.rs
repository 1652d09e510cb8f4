//! References: the places that an expression can read, write or delete, with their operands
//! evaluated.

use oxc_ast::ast::*;
use oxc_span::{GetSpan, Span};

use super::Lowerer;
use super::emit::Key;
use crate::scope::{ScopeKind, VariableId};
use crate::syntax;
use crate::tree::{Dst, Immediate, Op, Reg, RuntimeFunction};

#[derive(Clone, Copy)]
pub enum Reference<'a> {
    /// `holder` has the object that was found to bind the name, or else `undefined`. Without a
    /// `variable` it is global.
    Binding {
        name: &'a str,
        variable: Option<VariableId>,
        holder: Option<Reg>,
        position: u32,
    },
    /// A binding of the current scope that is being initialized.
    Declaration { name: &'a str },
    /// `name` is for reports about a function that is assigned here.
    Property {
        object: Reg,
        key: Key,
        name: &'a str,
        position: u32,
    },
    Super {
        object: Reg,
        receiver: Reg,
        key: Key,
        position: u32,
    },
    Private {
        object: Reg,
        name: VariableId,
        position: u32,
    },
}

impl Reference<'_> {
    /// The `this` of a call through a member.
    pub fn receiver(self) -> Option<Reg> {
        match self {
            Reference::Property { object, .. } | Reference::Private { object, .. } => Some(object),
            Reference::Super { receiver, .. } => Some(receiver),
            Reference::Binding { .. } | Reference::Declaration { .. } => None,
        }
    }
}

impl<'a> Lowerer<'a> {
    /// The variable that `name` means, unless it is global or something may shadow it.
    pub(super) fn static_variable(&self, name: &str) -> Option<VariableId> {
        let resolution = self.scopes.resolve(self.scope, name);
        resolution
            .variable
            .filter(|_| resolution.holders.is_empty())
    }

    pub(super) fn is_plain_global(&self, name: &str) -> bool {
        let resolution = self.scopes.resolve(self.scope, name);
        resolution.variable.is_none() && resolution.holders.is_empty()
    }

    /// `receiver` is given the object of a `with` if that binds the name.
    pub(super) fn binding_reference(
        &mut self,
        name: &'a str,
        position: u32,
        receiver: Option<Reg>,
    ) -> Reference<'a> {
        let resolution = self.scopes.resolve(self.scope, name);
        let holder = (!resolution.holders.is_empty()).then(|| {
            let (object, is_bound) = (self.code.temporary(), self.code.temporary());
            let found = self.code.at(position).begin_block();
            for &holder in &resolution.holders {
                self.read(holder, object);
                let name = self.code.string(name);
                self.code.call_runtime(
                    is_bound,
                    RuntimeFunction::HasBinding,
                    &[object.into(), name.into()],
                );
                let branch = self.code.begin_if(is_bound, true);
                let is_with = self.scopes[self.scopes[holder].scope].kind == ScopeKind::Block;
                receiver
                    .filter(|_| is_with)
                    .into_iter()
                    .for_each(|receiver| self.code.load(receiver, object));
                self.code.jump(found);
                self.code.end(branch);
            }
            self.code.load(object, Immediate::Undefined);
            self.code.end(found);
            object
        });
        Reference::Binding {
            name,
            variable: resolution.variable,
            holder,
            position,
        }
    }

    /// The reference stays good up to the position `until`. Its object may be put in `hint`: see
    /// `operand_in`.
    pub(super) fn member_reference(
        &mut self,
        member: &'a MemberExpression<'a>,
        until: u32,
        hint: Option<Reg>,
    ) -> Reference<'a> {
        let base = member.object();
        let object = match hint {
            _ if base.is_super() => self.this_value(base.span().start),
            Some(hint) => self.operand_in(base, hint),
            None => self.operand(base),
        };
        let object = self.stable(object, Span::new(base.span().end, until));
        self.cut_chain_if_nullish(member.optional(), object);
        let (key, name, position) = match member {
            MemberExpression::StaticMemberExpression(it) => (
                self.code.named(&it.property.name),
                it.property.name.as_str(),
                it.property.span.start,
            ),
            MemberExpression::ComputedMemberExpression(it) => (
                self.computed_key(&it.expression, until),
                "",
                self.next_token(base.span().end),
            ),
            MemberExpression::PrivateFieldExpression(it) => {
                return Reference::Private {
                    object,
                    name: self.private_variable(&it.field),
                    position: it.field.span.start,
                };
            }
        };
        if !base.is_super() {
            return Reference::Property {
                object,
                key,
                name,
                position,
            };
        }
        let method = &self.scopes[self.scopes.this_scope(self.scope)];
        let home = method
            .parent
            .zip(method.home)
            .and_then(|(around, home)| self.scopes.own(around, home));
        let prototype = self.code.temporary();
        self.read(
            home.expect("the resolver declares the home object of a method that uses it"),
            prototype,
        );
        self.code.emit(Op::GetPrototype {
            dst: Dst(prototype),
            object: prototype,
        });
        Reference::Super {
            object: prototype,
            receiver: object,
            key,
            position,
        }
    }

    fn computed_key(&mut self, key: &'a Expression<'a>, until: u32) -> Key {
        if let Expression::StringLiteral(literal) = key {
            return self.static_key(syntax::string_value(literal));
        }
        let value = self.operand(key);
        Key::Computed(self.stable(value, Span::new(key.span().end, until)))
    }

    pub(super) fn static_key(&mut self, text: crate::text::Text) -> Key {
        match text.array_index() {
            Some(index) => {
                let index = self.code.number_input(index.into());
                Key::Computed(self.code.copy(index))
            }
            None => Key::Named(self.code.string(text)),
        }
    }

    pub(super) fn simple_reference(
        &mut self,
        target: &'a SimpleAssignmentTarget<'a>,
        until: u32,
    ) -> Reference<'a> {
        match target {
            SimpleAssignmentTarget::AssignmentTargetIdentifier(it) => {
                self.binding_reference(it.name.as_str(), it.span.start, None)
            }
            other => match other.as_member_expression() {
                Some(member) => self.member_reference(member, until, None),
                None => {
                    self.unit.fail("Invalid assignment target", other.span());
                    Reference::Declaration { name: "" }
                }
            },
        }
    }

    /// The register that is all there is to the reference: writing it is storing.
    pub(super) fn direct_register(&self, reference: Reference<'a>) -> Option<Reg> {
        match reference {
            Reference::Binding {
                variable: Some(variable),
                holder: None,
                position,
                ..
            } => self.writable_register(variable, position),
            Reference::Declaration { name } => self.register_of(self.scopes.own(self.scope, name)?),
            _ => None,
        }
    }

    /// The same for a target that has not been evaluated.
    pub(super) fn target_register(&self, target: &SimpleAssignmentTarget<'a>) -> Option<Reg> {
        let SimpleAssignmentTarget::AssignmentTargetIdentifier(it) = target else {
            return None;
        };
        self.writable_register(self.static_variable(&it.name)?, it.span.start)
    }

    fn writable_register(&self, variable: VariableId, position: u32) -> Option<Reg> {
        self.register_of(variable)
            .filter(|_| self.scopes[variable].is_mutable() && !self.needs_check(variable, position))
    }

    pub(super) fn load(&mut self, reference: Reference<'a>, dst: Reg) {
        self.load_reference(reference, dst, false);
    }

    pub(super) fn typeof_operand(&mut self, operand: &'a Expression<'a>) -> Reg {
        match operand.without_parentheses() {
            Expression::Identifier(it) if self.static_variable(&it.name).is_none() => {
                let value = self.code.temporary();
                let reference = self.binding_reference(it.name.as_str(), it.span.start, None);
                self.load_reference(reference, value, true);
                value
            }
            other => self.operand(other),
        }
    }

    fn load_reference(&mut self, reference: Reference<'a>, dst: Reg, for_typeof: bool) {
        match reference {
            Reference::Binding {
                name,
                variable,
                holder: Some(holder),
                position,
            } => {
                let inputs = [
                    holder.into(),
                    self.code.string(name).into(),
                    self.is_strict().into(),
                ];
                let fallback = Reference::Binding {
                    name,
                    variable,
                    holder: None,
                    position,
                };
                let from_holder = |this: &mut Self| {
                    this.code
                        .call_runtime(dst, RuntimeFunction::GetBinding, &inputs)
                };
                self.either(holder, true, from_holder, |this| {
                    this.load_reference(fallback, dst, for_typeof)
                });
            }
            Reference::Binding {
                variable: Some(variable),
                position,
                ..
            } => self.checked_read(variable, position, dst),
            Reference::Binding { name, position, .. } => {
                let name = self.code.string(name);
                let slot = self.code.global_slot(name);
                self.code.at(position).emit(Op::LoadGlobal {
                    dst: Dst(dst),
                    name,
                    for_typeof,
                    slot,
                });
            }
            Reference::Declaration { .. } => {}
            Reference::Property {
                object,
                key,
                position,
                ..
            } => self.code.at(position).get(dst, object, key),
            Reference::Super {
                object,
                receiver,
                key: Key::Named(name),
                position,
            } => {
                let slot = self.code.property_slot();
                self.code.at(position).emit(Op::GetSuperProperty {
                    dst: Dst(dst),
                    object,
                    receiver,
                    name,
                    slot,
                });
            }
            Reference::Super {
                object,
                receiver,
                key,
                position,
            } => {
                let inputs = [object.into(), key.into(), receiver.into()];
                self.code
                    .at(position)
                    .call_runtime(dst, RuntimeFunction::GetSuperElement, &inputs);
            }
            Reference::Private {
                object,
                name,
                position,
            } => {
                self.code.at(position);
                self.get_private(dst, object, name);
            }
        }
    }

    pub(super) fn store(&mut self, reference: Reference<'a>, src: Reg) {
        match reference {
            Reference::Binding {
                name,
                variable,
                holder: Some(holder),
                position,
            } => {
                let inputs = [
                    holder.into(),
                    self.code.string(name).into(),
                    src.into(),
                    self.is_strict().into(),
                ];
                let fallback = Reference::Binding {
                    name,
                    variable,
                    holder: None,
                    position,
                };
                let to_holder = |this: &mut Self| {
                    this.code
                        .at(position)
                        .run(RuntimeFunction::SetBinding, &inputs)
                };
                self.either(holder, true, to_holder, |this| this.store(fallback, src));
            }
            Reference::Binding {
                variable: Some(variable),
                position,
                ..
            } => self.checked_write(variable, position, src),
            Reference::Binding { name, position, .. } => {
                let (name, slot) = (self.code.string(name), self.code.property_slot());
                self.code
                    .at(position)
                    .emit(Op::StoreGlobal { name, src, slot });
            }
            Reference::Declaration { name } => match self.scopes.own(self.scope, name) {
                Some(variable) => self.write(variable, src),
                None => {
                    let name = self.code.string(name);
                    self.code.run(
                        RuntimeFunction::InitializeGlobal,
                        &[name.into(), src.into()],
                    );
                }
            },
            Reference::Property {
                object,
                key,
                position,
                ..
            } => self.code.at(position).set(object, key, src),
            Reference::Super {
                object,
                receiver,
                key,
                position,
            } => {
                let inputs = [
                    object.into(),
                    key.into(),
                    src.into(),
                    receiver.into(),
                    self.is_strict().into(),
                ];
                self.code
                    .at(position)
                    .run(RuntimeFunction::SetSuperElement, &inputs);
            }
            Reference::Private {
                object,
                name,
                position,
            } => {
                self.code.at(position);
                self.set_private(object, name, src);
            }
        }
    }

    pub(super) fn delete(&mut self, operand: &'a Expression<'a>, dst: Reg) {
        let delete_member = |this: &mut Self, member: &'a MemberExpression<'a>| {
            let reference = this.member_reference(member, member.span().end, None);
            this.delete_reference(reference, dst);
        };
        match operand {
            Expression::Identifier(it) => {
                let reference = self.binding_reference(it.name.as_str(), it.span.start, None);
                self.delete_reference(reference, dst);
            }
            Expression::ChainExpression(it)
                if let Some(member) = it.expression.as_member_expression() =>
            {
                self.optional_chain(dst, Immediate::True, |this| delete_member(this, member));
            }
            _ if let Some(member) = operand.as_member_expression() => delete_member(self, member),
            _ => {
                self.effect(operand);
                self.code.load(dst, true);
            }
        }
    }

    fn delete_reference(&mut self, reference: Reference<'a>, dst: Reg) {
        match reference {
            Reference::Binding {
                name,
                variable,
                holder: Some(object),
                position,
            } => {
                let property = Reference::Property {
                    object,
                    key: self.code.named(name),
                    name,
                    position,
                };
                let fallback = Reference::Binding {
                    name,
                    variable,
                    holder: None,
                    position,
                };
                self.either(
                    object,
                    true,
                    |this| this.delete_reference(property, dst),
                    |this| this.delete_reference(fallback, dst),
                );
            }
            Reference::Binding {
                name,
                variable: None,
                ..
            } => {
                let name = self.code.string(name);
                self.code
                    .call_runtime(dst, RuntimeFunction::DeleteGlobal, &[name.into()]);
            }
            Reference::Property {
                object,
                key,
                position,
                ..
            } => {
                let inputs = [object.into(), key.into(), self.is_strict().into()];
                self.code
                    .at(position)
                    .call_runtime(dst, RuntimeFunction::Delete, &inputs);
            }
            Reference::Super { position, .. } => {
                self.code.at(position).throw_error(
                    RuntimeFunction::NewReferenceError,
                    "Cannot delete a property of 'super'",
                );
            }
            Reference::Binding { .. }
            | Reference::Declaration { .. }
            | Reference::Private { .. } => self.code.load(dst, false),
        }
    }
}
