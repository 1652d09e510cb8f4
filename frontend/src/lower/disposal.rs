//! `using` and `await using`. A block's resources are known from its text, so each has two
//! registers of its own.

use oxc_ast::ast::{Statement, VariableDeclaration, VariableDeclarationKind, VariableDeclarator};

use super::Lowerer;
use super::emit::NO_REGISTERS;
use crate::tree::{Immediate, Reg, RuntimeFunction, ValueTest};

#[derive(Clone, Copy)]
pub struct Resource {
    value: Reg,
    /// `undefined` until the declaration has run, and `null` if it has nothing to dispose of.
    method: Reg,
    is_async: bool,
}

/// The declarations that stand directly in `statements`.
pub fn declarations_in<'a>(
    statements: &'a [Statement<'a>],
) -> impl Iterator<Item = &'a VariableDeclaration<'a>> {
    statements.iter().filter_map(|statement| match statement {
        Statement::VariableDeclaration(declaration) => Some(&**declaration),
        _ => None,
    })
}

impl<'a> Lowerer<'a> {
    /// Lowers `body`, and disposes of what `declarations` hold however it is left.
    pub(super) fn disposing(
        &mut self,
        declarations: impl IntoIterator<Item = &'a VariableDeclaration<'a>>,
        body: impl FnOnce(&mut Self),
    ) {
        let mut resources = Vec::new();
        for declaration in declarations.into_iter().filter(|it| it.kind.is_using()) {
            for declarator in &declaration.declarations {
                let [value, method] = [(); 2].map(|()| self.code.copy(Immediate::Undefined));
                let is_async = declaration.kind == VariableDeclarationKind::AwaitUsing;
                resources.push(Resource {
                    value,
                    method,
                    is_async,
                });
                self.resources.insert(
                    declarator.span.start,
                    Resource {
                        value,
                        method,
                        is_async,
                    },
                );
            }
        }
        if resources.is_empty() {
            return body(self);
        }
        let error = self.code.copy(Immediate::Hole);
        let done = self.code.begin_block();
        let normal = self.exit_to(done);
        let cleanup = self.intercepting(|this, exception| {
            this.try_catch(exception, body, |this| this.code.load(error, exception));
            this.leave(normal, None);
        });
        self.dispose(&resources, error);
        let has_failed = self.code.begin_if_test(ValueTest::Hole, error, false);
        self.code.throw(error);
        self.code.end(has_failed);
        self.resume_exit(cleanup);
        self.code.end(done);
    }

    /// Notes the value that a declarator is about to bind, if it is one of a `using`.
    pub(super) fn add_resource(&mut self, declarator: &VariableDeclarator<'a>, value: Reg) {
        if let Some(&resource) = self.resources.get(&declarator.span.start) {
            let inputs = [value.into(), resource.is_async.into()];
            self.code
                .at(declarator.span.start)
                .load(resource.value, value);
            self.code
                .call_runtime(resource.method, RuntimeFunction::GetDisposeMethod, &inputs);
        }
    }

    /// [DisposeResources](https://tc39.es/ecma262/#sec-disposeresources), where `error` is the hole
    /// until one is thrown.
    fn dispose(&mut self, resources: &[Resource], error: Reg) {
        let (result, needs_await, has_awaited) = (
            self.code.temporary(),
            self.code.copy(false),
            self.code.copy(false),
        );
        // An `await using` without a resource awaits too, unless another has.
        let await_if_owed = |this: &mut Self| {
            let skip = this.code.begin_block();
            this.code.jump_if(needs_await, false, skip);
            this.code.jump_if(has_awaited, true, skip);
            this.code.load(needs_await, false);
            this.code.load(result, Immediate::Undefined);
            this.await_value(result, result);
            this.code.end(skip);
        };
        let mut may_owe_await = false;
        for &Resource {
            value,
            method,
            is_async,
        } in resources.iter().rev()
        {
            if is_async {
                let is_empty = self.code.begin_if_test(ValueTest::Null, method, true);
                self.code.load(needs_await, true);
                self.code.end(is_empty);
            }
            let has_method = self.code.begin_if(method, true);
            if may_owe_await && !is_async {
                await_if_owed(self);
            }
            let call = |this: &mut Self| {
                this.code.call_method(result, method, value, NO_REGISTERS);
                if is_async {
                    this.code.load(has_awaited, true);
                    this.await_value(result, result);
                }
            };
            self.try_catch(result, call, |this| {
                this.code.call_runtime(
                    error,
                    RuntimeFunction::SuppressError,
                    &[result.into(), error.into()],
                );
            });
            self.code.end(has_method);
            may_owe_await |= is_async;
        }
        if may_owe_await {
            await_if_owed(self);
        }
    }
}
