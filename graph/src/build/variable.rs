//! Variables that are not in registers: in contexts, and in the global scope. The `this` of a
//! sloppy function is here too.
//!
//! The aim is to make a variable a constant, since that is what lets a call be inlined without a
//! guard. A context slot is one if the context is a constant and the frontend has shown that the
//! slot is written only once. A global is one for as long as a watch on it holds.

use tiderace_frontend::tree::ConstantId;
use tiderace_runtime::context;
use tiderace_runtime::feedback::{Handler, Hints, PropertySlot, resolve_global};
use tiderace_runtime::heap::{Gc, Values};
use tiderace_runtime::native::Helper;

use super::Builder;
use crate::ir::{ExitReason, Field, Node, Type};

impl Builder<'_, '_> {
    /// The context that is `depth` parents above `context`.
    pub(super) fn context_at(&mut self, mut context: Node, depth: u16) -> Node {
        for _ in 0..depth {
            context = match self.constant_context(context) {
                Some(constant) => self.asm.constant(constant.get(context::PARENT_INDEX)),
                None => self.asm.load(Field::ContextParent, context),
            };
        }
        context
    }

    fn constant_context(&self, context: Node) -> Option<Gc<Values>> {
        self.asm.graph.as_constant(context)?.cast()
    }

    pub(super) fn load_context(&mut self, context: Node, index: u32, written_once: bool) -> Node {
        if written_once && let Some(constant) = self.constant_context(context) {
            // The slot holds the hole or `undefined` until its one write.
            let value = constant.get(context::index_of(index));
            if !value.is_hole() && !value.is_undefined() {
                return self.asm.constant(value);
            }
        }
        self.asm.load(Field::ContextSlot(index), context)
    }

    pub(super) fn store_context(&mut self, context: Node, index: u32, value: Node) -> Node {
        self.asm.store(Field::ContextSlot(index), context, value);
        value
    }

    /// The check for the temporal dead zone. It is a guard, and the interpreter throws the error,
    /// until that has happened once.
    pub(super) fn check_initialized(&mut self, value: Node, name: ConstantId) -> Node {
        if self.asm.failures() > 0 && self.type_of(value).may_be(Type::HOLE) {
            let name = self.pool_constant(name);
            return self.generic(Helper::CheckInitialized, &[value, name]);
        }
        let is_initialized = self.asm.is(value, Type::VALUE);
        self.asm.check(is_initialized, ExitReason::Uninitialized);
        value
    }

    pub(super) fn load_global(&mut self, slot: &PropertySlot, for_typeof: bool) -> Node {
        if let Some(handler) = self.assume_global(slot) {
            let global = self.global_for(handler);
            return self.load_by_handler(handler, slot.key, global, global);
        }
        let cache = self.address_of(slot);
        let for_typeof = self.asm.constant(for_typeof);
        self.generic(Helper::LoadGlobal, &[cache, for_typeof])
    }

    pub(super) fn store_global(&mut self, slot: &PropertySlot, value: Node) -> Node {
        if let Some(handler @ (Handler::HolderField(..) | Handler::Setter(_))) =
            self.assume_global(slot)
        {
            let global = self.global_for(handler);
            return self.store_by_handler(handler, slot.key, global, value);
        }
        let cache = self.address_of(slot);
        self.generic(Helper::StoreGlobal, &[cache, value])
    }

    /// The receiver of a global's accessor. Any other handler names the object that it needs.
    fn global_for(&mut self, handler: Handler) -> Node {
        if !matches!(handler, Handler::Getter(_) | Handler::Setter(_)) {
            return Node::DEAD;
        }
        let global = self.asm.vm.global();
        self.asm.constant(global)
    }

    /// What an access to a global does now, if the code can depend on that staying so.
    fn assume_global(&mut self, slot: &PropertySlot) -> Option<Handler> {
        let resolution = resolve_global(self.asm.vm, slot.key, slot.mode)?;
        let watch = resolution.watch?;
        self.asm.assume(&watch).then_some(resolution.handler)
    }

    /// The `this` of a sloppy function: an object stays, `null` and `undefined` become the global
    /// object, and the helper wraps any other primitive.
    pub(super) fn coerce_this(&mut self, this: Node, hints: Hints) -> Node {
        let known = self.type_of(this);
        let expected = match hints {
            _ if known.is(Type::OBJECT) => Type::OBJECT,
            _ if known.is(Type::NULLISH) => Type::NULLISH,
            Hints::OBJECT if self.trusts(hints) => Type::OBJECT,
            Hints::NULLISH if self.trusts(hints) => Type::NULLISH,
            _ => return self.generic(Helper::SloppyThis, &[this]),
        };

        self.asm.check_type(this, expected);
        if expected == Type::OBJECT {
            return this;
        }
        let global = self.asm.vm.global();
        self.asm.constant(global)
    }
}
