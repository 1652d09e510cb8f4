//! Enters scopes, and reads and writes the variables that the resolver found.

use super::Lowerer;
use super::emit::Input;
use super::function::Name;
use crate::scope::{ScopeId, ScopeKind, VariableId, VariableKind, hidden};
use crate::syntax::Callable;
use crate::tree::{Dst, FunctionKind, Immediate, Op, Reg, RuntimeFunction};

/// A slot of a context.
struct Slot {
    context: Reg,
    depth: u16,
    index: u32,
}

impl<'a> Lowerer<'a> {
    /// Lowers inside the scope that the syntax at `start` opens, if it opens one.
    pub(super) fn in_scope(&mut self, kind: ScopeKind, start: u32, lower: impl FnOnce(&mut Self)) {
        let around = self.scope;
        self.with_temporaries(|this| {
            if let Some(scope) = this.scopes.opened_at(start, kind) {
                this.allocate_registers(scope);
                this.enter(scope);
                this.instantiate_functions();
            }
            lower(this);
        });
        self.scope = around;
    }

    /// Gives a register to the scope's context, and to each variable that is not captured and has
    /// none yet.
    pub(super) fn allocate_registers(&mut self, scope: ScopeId) {
        if self.scopes[scope].kind == ScopeKind::Module {
            return;
        }
        if self.scopes[scope].context_size > 0 {
            self.contexts.insert(scope, self.code.temporary());
        }
        for &variable in &self.scopes[scope].variables {
            let is_placed = scope == self.function && self.registers.contains_key(&variable);
            if self.scopes[variable].slot.is_none() && !is_placed {
                let register = self.code.temporary();
                self.place(variable, register);
            }
        }
    }

    pub(super) fn place(&mut self, variable: VariableId, register: Reg) {
        self.registers.insert(variable, register);
        self.code.set_owner(register, variable);
    }

    /// Creates the scope's context, and gives each variable the value that it has before its
    /// declaration.
    pub(super) fn enter(&mut self, id: ScopeId) {
        let scope = &self.scopes[id];
        if let Some(&context) = self.contexts.get(&id) {
            let parent = scope
                .parent
                .map_or(Reg::CONTEXT, |parent| self.context_of(parent));
            self.code.emit(Op::CreateContext {
                dst: Dst(context),
                parent,
                size: scope.context_size,
            });
        }
        self.scope = id;
        let hoisted: rustc_hash::FxHashSet<_> =
            scope.functions.iter().map(|&(name, _)| name).collect();
        let mark = self.code.mark();
        let mut undefined = None;
        for &variable_id in &scope.variables {
            let variable = &self.scopes[variable_id];
            let register = self.register_of(variable_id);
            if variable.kind == VariableKind::Var && !hoisted.contains(variable.name) {
                if let Some(parameter) = self.shadowed_parameter(id, variable.name) {
                    let value = self.value_of(parameter);
                    self.write(variable_id, value);
                } else if register.is_none() {
                    let undefined =
                        *undefined.get_or_insert_with(|| self.code.copy(Immediate::Undefined));
                    self.write(variable_id, undefined);
                } else if id != self.function {
                    self.write(variable_id, Immediate::Undefined);
                }
            } else if let Some(register) =
                register.filter(|_| variable.needs_hole && variable.name != hidden::THIS)
            {
                self.code.load(register, Immediate::Hole);
            }
        }
        if let Some(holder) = scope.holder.filter(|_| scope.kind != ScopeKind::Block) {
            let object = self
                .code
                .runtime_value(RuntimeFunction::CreateEvalVariables, &[]);
            self.write(holder, object);
        }
        self.code.release(mark);
    }

    fn shadowed_parameter(&self, body: ScopeId, name: &str) -> Option<VariableId> {
        let parameter = self
            .scopes
            .own(self.function, name)
            .filter(|_| body != self.function)?;
        matches!(
            self.scopes[parameter].kind,
            VariableKind::Parameter | VariableKind::Arguments
        )
        .then_some(parameter)
    }

    /// Creates the closures of the current scope's function declarations.
    pub(super) fn instantiate_functions(&mut self) {
        let functions = &self.scopes[self.scope].functions;
        // Only the last declaration of a name counts.
        let last: rustc_hash::FxHashMap<_, _> = functions
            .iter()
            .map(|&(name, it)| (name, it.span.start))
            .collect();
        for &(name, function) in functions
            .iter()
            .filter(|(name, function)| last[name] == function.span.start)
        {
            self.with_temporaries(|this| {
                let variable = this.scopes.own(this.scope, name);
                let closure = variable
                    .and_then(|it| this.register_of(it))
                    .unwrap_or_else(|| this.code.temporary());
                let callable = Callable::function(function, FunctionKind::Ordinary);
                this.closure(closure, callable, Name::of_binding(name), function.span);
                match variable {
                    Some(variable) => this.write(variable, closure),
                    None if this.scopes.var_scope(this.scope).is_some() => {
                        this.write_var(name, closure)
                    }
                    None => {
                        let is_eval = this.scopes[this.scope].kind == ScopeKind::Eval;
                        let inputs = [
                            this.code.string(name).into(),
                            closure.into(),
                            is_eval.into(),
                        ];
                        this.code
                            .run(RuntimeFunction::DefineGlobalFunction, &inputs);
                    }
                }
            });
        }
    }

    /// The `var` of this name in `owner`, unless an `eval` would have to add it.
    pub(super) fn declared_var(&self, owner: ScopeId, name: &str) -> Option<VariableId> {
        self.scopes
            .own(owner, name)
            .filter(|&variable| self.scopes[variable].kind != VariableKind::FunctionName)
    }

    /// Stores a function in the `var` of its name, past any scope that shadows it.
    pub(super) fn write_var(&mut self, name: &str, closure: Reg) {
        let Some(owner) = self.scopes.var_scope(self.scope) else {
            let name = self.code.string(name);
            return self.code.run(
                RuntimeFunction::HoistGlobalFunction,
                &[name.into(), closure.into()],
            );
        };
        if let Some(variable) = self.declared_var(owner, name) {
            self.write(variable, closure);
        } else if let Some(holder) = self.scopes[owner].holder {
            let inputs = [
                self.value_of(holder).into(),
                self.code.string(name).into(),
                closure.into(),
                false.into(),
            ];
            self.code.run(RuntimeFunction::SetBinding, &inputs);
        }
    }

    /// The register that holds the innermost context as seen from `scope`.
    pub(super) fn context_of(&self, scope: ScopeId) -> Reg {
        let in_function = self
            .scopes
            .ancestors(scope)
            .take_while(|&scope| self.scopes[scope].function == self.function);
        in_function
            .filter_map(|scope| self.contexts.get(&scope).copied())
            .next()
            .unwrap_or(Reg::CONTEXT)
    }

    pub(super) fn register_of(&self, variable: VariableId) -> Option<Reg> {
        self.registers.get(&variable).copied()
    }

    /// Where a captured variable is. One that is in a cell takes a temporary.
    fn slot_of(&mut self, variable: VariableId) -> Slot {
        let variable = &self.scopes[variable];
        let index = variable
            .slot
            .expect("a variable without a register is captured");
        let (context, depth) = match self.contexts.get(&variable.scope) {
            Some(&context) => (context, 0),
            None => {
                let function = &self.scopes[self.function];
                let captured =
                    function.context_depth - u32::from(self.contexts.contains_key(&self.function));
                (
                    Reg::CONTEXT,
                    (captured - self.scopes[variable.scope].context_depth) as u16,
                )
            }
        };
        if !variable.is_in_cell {
            return Slot {
                context,
                depth,
                index,
            };
        }
        let cell = self.code.temporary();
        self.code.emit(Op::LoadContext {
            dst: Dst(cell),
            context,
            depth,
            index,
            written_once: true,
        });
        Slot {
            context: cell,
            depth: 0,
            index: 0,
        }
    }

    /// Reads a variable without checking for the hole.
    pub(super) fn read(&mut self, variable: VariableId, dst: Reg) {
        if let Some(register) = self.register_of(variable) {
            return self.code.load(dst, register);
        }
        let mark = self.code.mark();
        let Slot {
            context,
            depth,
            index,
        } = self.slot_of(variable);
        let written_once = self.scopes[variable].is_written_once();
        self.code.emit(Op::LoadContext {
            dst: Dst(dst),
            context,
            depth,
            index,
            written_once,
        });
        self.code.release(mark);
    }

    /// The variable's own register, or a temporary with its value. It is not checked for the hole.
    pub(super) fn value_of(&mut self, variable: VariableId) -> Reg {
        self.register_of(variable).unwrap_or_else(|| {
            let value = self.code.temporary();
            self.read(variable, value);
            value
        })
    }

    /// Writes a variable without any check.
    pub(super) fn write(&mut self, variable: VariableId, value: impl Into<Input>) {
        if let Some(register) = self.register_of(variable) {
            return self.code.load(register, value);
        }
        let mark = self.code.mark();
        let src = self.code.in_register(value);
        let Slot {
            context,
            depth,
            index,
        } = self.slot_of(variable);
        self.code.emit(Op::StoreContext {
            context,
            depth,
            index,
            src,
        });
        self.code.release(mark);
    }

    /// Writes a variable of the current scope, if it has one of this name.
    pub(super) fn write_if_declared(&mut self, name: &str, value: impl Into<Input>) {
        if let Some(variable) = self.scopes.own(self.scope, name) {
            self.write(variable, value);
        }
    }

    pub(super) fn needs_check(&self, variable: VariableId, position: u32) -> bool {
        let is_bound_this = self.is_this_bound && self.scopes[variable].name == hidden::THIS;
        !is_bound_this
            && self
                .scopes
                .may_be_uninitialized(variable, self.scope, position)
    }

    /// Like `value_of`, but throws in the variable's dead zone.
    pub(super) fn checked_value_of(&mut self, variable: VariableId, position: u32) -> Reg {
        let src = self.value_of(variable);
        if self.needs_check(variable, position) {
            self.check_initialized(variable, src, position);
        }
        src
    }

    pub(super) fn checked_read(&mut self, variable: VariableId, position: u32, dst: Reg) {
        if !self.needs_check(variable, position) {
            return self.read(variable, dst);
        }
        let value = self
            .register_of(variable)
            .unwrap_or_else(|| self.scratch(dst));
        self.read(variable, value);
        self.check_initialized(variable, value, position);
        self.code.load(dst, value);
    }

    fn check_initialized(&mut self, variable: VariableId, src: Reg, position: u32) {
        let name = self.code.string(self.scopes[variable].name);
        self.code
            .at(position)
            .emit(Op::CheckInitialized { src, name });
    }

    /// An assignment, with the errors of the dead zone and of constants.
    pub(super) fn checked_write(&mut self, id: VariableId, position: u32, value: Reg) {
        let variable = &self.scopes[id];
        if self.needs_check(id, position) && variable.kind != VariableKind::Import {
            self.checked_value_of(id, position);
        }
        if variable.is_mutable() {
            self.write(id, value);
        } else if variable.kind != VariableKind::FunctionName || self.is_strict() {
            self.code.at(position).throw_type_error(&format!(
                "Assignment to constant variable '{}'",
                variable.name
            ));
        }
    }

    /// A variable that the resolver is known to have declared.
    pub(super) fn hidden(&self, name: &str) -> VariableId {
        self.scopes
            .find(self.scope, name)
            .expect("the resolver declares each hidden variable that is used")
    }

    pub(super) fn this_value(&mut self, position: u32) -> Reg {
        self.checked_value_of(self.hidden(hidden::THIS), position)
    }
}
