//! The native frame, and the ways to leave it without the deoptimizer: a return, a throw, and a
//! request to stop.
//!
//! The code keeps no record of its frame. The runtime finds it by the frame pointer, and its place
//! in the program by the source location of the call that it is making. Stack traces leave out a
//! frame whose call has none.
//!
//! To throw is to store the exception in the `Vm` and to return `Value::THROWN`.

use std::mem::offset_of;

use cranelift_codegen::ir::types::{I8, I64};
use cranelift_codegen::ir::{self, Block, InstBuilder, MemFlagsData, StackSlot};
use tiderace_graph::cfg::Cfg;
use tiderace_graph::ir::{Class, Graph, Node};
use tiderace_runtime::{Interrupt, Value, Vm, native};

use crate::call::ArgumentList;
use crate::emit::Emitter;
use crate::function::Lowering;

pub(crate) struct FrameLayout {
    /// A function that calls nothing needs no stack check.
    pub makes_calls: bool,
    /// Holds the arguments of a call, or a `SlowCall`, until that call returns.
    pub scratch: StackSlot,
    /// The arguments that were passed to this code. The prologue sets them.
    pub arguments: Option<ArgumentList>,
    /// The shared block that returns `Value::THROWN`, once something needs it.
    unwind: Option<Block>,
    /// Each poll, and the block that it goes to if the program is to stop.
    stops: Vec<(Node, Block)>,
}

impl FrameLayout {
    pub fn new(emit: &mut Emitter<'_>, graph: &Graph, cfg: &Cfg) -> FrameLayout {
        let mut nodes = cfg.ids().flat_map(|id| cfg.nodes(id));
        FrameLayout {
            makes_calls: nodes.any(|node| graph[node].op.class() == Class::Call),
            scratch: emit.new_slot(),
            arguments: None,
            unwind: None,
            stops: Vec::new(),
        }
    }
}

impl Lowering<'_> {
    /// The code belongs to one engine, so this is a constant and takes no register.
    pub fn vm(&mut self) -> ir::Value {
        self.emit.address(self.addresses.vm)
    }

    fn exception_address(&self) -> usize {
        self.addresses.vm + offset_of!(Vm, exception)
    }

    pub fn throw(&mut self, exception: ir::Value) {
        self.emit.store_at(exception, self.exception_address());
        let unwind = self.unwind_block();
        self.emit.jump(unwind, &[]);
    }

    /// The block that passes the pending exception on to the caller.
    pub fn unwind_block(&mut self) -> Block {
        let unwind = &mut self.frame.unwind;
        *unwind.get_or_insert_with(|| self.emit.cold_block())
    }

    /// Begins a handler: it takes the pending exception from the `Vm`. A program that is being
    /// stopped has the hole there, which is zero and which no handler may catch.
    pub fn take_exception(&mut self) -> ir::Value {
        let exception = self.emit.load_at(I64, self.exception_address());
        let unwind = self.unwind_block();
        self.emit.branch_unless(exception, unwind);

        let undefined = self.emit.word(Value::UNDEFINED.bits());
        self.emit.store_at(undefined, self.exception_address());
        exception
    }

    /// Stops the program if it has been asked to.
    pub fn poll(&mut self, poll: Node) {
        let stop = self.emit.cold_block();
        self.frame.stops.push((poll, stop));
        let is_interrupted = self.is_interrupted();
        self.emit.branch_if(is_interrupted, stop);
    }

    /// The load is atomic because another thread sets the byte.
    fn is_interrupted(&mut self) -> ir::Value {
        let address = self
            .emit
            .address(self.addresses.interrupt + Interrupt::REQUEST_OFFSET);
        let flags = MemFlagsData::trusted();
        self.emit.ins().atomic_load(I8, flags, address)
    }

    /// Fills the shared blocks that were asked for.
    pub fn finish_frame(&mut self) {
        self.fill_stops();
        if let Some(unwind) = self.frame.unwind {
            self.emit.switch_to_block(unwind);
            let thrown = self.emit.word(Value::THROWN.bits());
            self.emit.ins().return_(&[thrown]);
        }
    }

    /// Each poll makes a call of its own, so that the error has the loop in its stack.
    fn fill_stops(&mut self) {
        for (poll, stop) in std::mem::take(&mut self.frame.stops) {
            self.emit.switch_to_block(stop);
            self.attribute_to(poll);
            let vm = self.vm();
            let is_out_of_stack = self.emit.word(false.into());
            self.emit
                .call_procedure(native::REFUSE_TO_RUN, &[vm, is_out_of_stack]);
            let unwind = self.unwind_block();
            self.emit.jump(unwind, &[]);
        }
    }
}
