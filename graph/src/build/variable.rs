//! Variables that are not in registers: in contexts, in the global scope, and in a suspended
//! coroutine.

use tiderace_frontend::tree::{ConstantId, Regs};
use tiderace_runtime::feedback::{Handler, Hints, PropertySlot, resolve_global};
use tiderace_runtime::heap::{Gc, Values};
use tiderace_runtime::native::Helper;
use tiderace_runtime::{Value, context};

use super::Builder;
use crate::ir::*;

impl Builder<'_, '_> {
    fn constant_context(&self, context: Node) -> Option<Gc<Values>> {
        self.asm.graph.as_constant(context)?.cast()
    }

    pub(super) fn context_at(&mut self, context: Node, depth: u16) -> Node {
        (0..depth).fold(context, |context, _| match self.constant_context(context) {
            Some(constant) => self.asm.constant(constant.get(context::PARENT_INDEX)),
            None => self.asm.load(Field::ContextParent, context),
        })
    }

    pub(super) fn load_context(
        &mut self,
        context: Node,
        depth: u16,
        index: u32,
        written_once: bool,
    ) -> Node {
        let context = self.context_at(context, depth);
        match self
            .constant_context(context)
            .map(|constant| constant.get(context::index_of(index)))
        {
            Some(value) if written_once && !value.is_hole() && !value.is_undefined() => {
                self.asm.constant(value)
            }
            _ => self.asm.load(Field::ContextSlot(index), context),
        }
    }

    pub(super) fn check_initialized(&mut self, value: Node, name: ConstantId) -> Node {
        if self.asm.failures() > 0 && self.type_of(value).may_be(Type::HOLE) {
            let name = self.pool_constant(name);
            return self.generic(Helper::CheckInitialized, &[value, name]);
        }
        let is_initialized = self.asm.is(value, Type::VALUE);
        self.asm
            .emit(Op::Check(ExitReason::Uninitialized), &[is_initialized])
    }

    fn global_handler(&mut self, slot: &PropertySlot) -> Option<Handler> {
        let resolution = resolve_global(self.asm.vm, slot.key, slot.mode)?;
        self.asm
            .assume(resolution.watch.as_ref()?)
            .map(|()| resolution.handler)
    }

    pub(super) fn load_global(&mut self, slot: &PropertySlot, for_typeof: bool) -> Node {
        match self.global_handler(slot) {
            Some(handler) => self.read(handler, slot.key, Node::DEAD, Node::DEAD),
            None => {
                let arguments = [self.address_of(slot), self.asm.constant(for_typeof)];
                self.generic(Helper::LoadGlobal, &arguments)
            }
        }
    }

    pub(super) fn store_global(&mut self, slot: &PropertySlot, value: Node) -> Node {
        match self.global_handler(slot) {
            Some(handler @ Handler::HolderField(..)) => {
                self.write(handler, slot.key, Node::DEAD, value)
            }
            _ => {
                let arguments = [self.address_of(slot), value];
                self.generic(Helper::StoreGlobal, &arguments)
            }
        }
    }

    pub(super) fn coerce_this(&mut self, this: Node, hints: Hints) -> Node {
        let expected = match self.trusted(hints) {
            _ if self.type_of(this).is(Type::OBJECT) => Type::OBJECT,
            _ if self.type_of(this).is(Type::NULLISH) => Type::NULLISH,
            Some(Hints::OBJECT) => Type::OBJECT,
            Some(Hints::NULLISH) => Type::NULLISH,
            _ => return self.generic(Helper::SloppyThis, &[this]),
        };
        self.asm.check_type(this, expected);
        let global = self.asm.vm.global();
        if expected == Type::OBJECT {
            this
        } else {
            self.asm.constant(global)
        }
    }

    pub(super) fn suspend(&mut self, coroutine: Node, registers: Regs, state: i32) -> Node {
        let saved = self.asm.load(Field::CoroutineRegisters, coroutine);
        for register in registers.iter() {
            self.asm.store(
                Field::SavedRegister(register.0.into()),
                saved,
                self.get(register),
            );
        }
        let state = self.asm.constant(Value::int(state));
        self.asm
            .emit(Op::Store(Field::CoroutineState), &[coroutine, state])
    }

    pub(super) fn restore(&mut self, coroutine: Node, registers: Regs) -> Node {
        let saved = self.asm.load(Field::CoroutineRegisters, coroutine);
        for register in registers.iter() {
            let value = self
                .asm
                .load(Field::SavedRegister(register.0.into()), saved);
            self.set(register, value);
        }
        self.asm.load(Field::CoroutineState, coroutine)
    }
}
