//! What all the closures of one function literal share: its code, its feedback and its heat.

use std::cell::{Cell, OnceCell};
use std::rc::Rc;
use std::sync::Arc;

use tiderace_frontend::bytecode::Bytecode;
use tiderace_frontend::tree::{Constant, ConstantId, Descriptor, FunctionId, FunctionTree, NodeId};

use super::Entry;
use crate::bigint::JsBigInt;
use crate::feedback::{Failures, FeedbackVector};
use crate::heap::{Managed, Trace, Tracer, Values};
use crate::interpreter::interpret;
use crate::object::Watch;
use crate::tiering::NativeCode;
use crate::{Value, Vm, trace_fields};

#[repr(C)]
pub struct FunctionData {
    /// The interpreter, or the compiled code.
    pub entry: Cell<Entry>,
    /// Calls and loop turns until the JIT is asked. It is kept here because the empty feedback
    /// vector is shared.
    pub countdown: Cell<i32>,
    pub(crate) is_class_constructor: bool,
    pub(crate) parameter_count: usize,
    pub(crate) frame_size: usize,
    /// The code that `entry` leads to.
    pub code: Cell<Option<Managed<NativeCode>>>,
    pub tree: Arc<FunctionTree>,
    linked: OnceCell<Linked>,
    /// How many closures have been made, up to 2.
    closure_count: Cell<u8>,
    only_closure: OnceCell<Rc<Watch>>,
    /// A cell in which the JIT keeps what it knows of the function.
    pub jit_state: Cell<Value>,
    pub failures: Failures,
    /// How many call slots have seen it.
    pub(crate) callers: Cell<u8>,
    /// It is to be neither compiled nor inlined.
    pub is_never_optimized: Cell<bool>,
}

impl Trace for FunctionData {
    fn trace(&self, tracer: &mut Tracer<'_>) {
        self.code.trace(tracer);
        self.linked.trace(tracer);
        self.jit_state.trace(tracer);
        // The tree counts itself.
        if self.is_linked() {
            tracer.external_bytes(
                self.tree.nodes.len() * BYTES_PER_NODE
                    + self.tree.constants.len() * size_of::<Value>(),
            );
        }
    }
}

/// Roughly what linking adds for a node: its instruction and its feedback.
const BYTES_PER_NODE: usize = 48;

/// What a function gets at its first call.
pub struct Linked {
    pub bytecode: Bytecode,
    pub constants: Box<[Value]>,
    pub feedback: Cell<Managed<FeedbackVector>>,
    functions: Box<[Cell<Option<Managed<FunctionData>>>]>,
}

trace_fields!(Linked {
    constants,
    feedback,
    functions
});

/// The value of a `Constant::Descriptor`, found with `value.cast::<Boxed<DescriptorCell>>()`.
pub struct DescriptorCell {
    pub descriptor: Arc<Descriptor>,
    /// For whatever is made once for each site, such as a template object. It needs a write
    /// barrier.
    pub cache: Cell<Value>,
}

trace_fields!(DescriptorCell { cache });

impl FunctionData {
    pub fn new(vm: &mut Vm, tree: Arc<FunctionTree>) -> Managed<FunctionData> {
        vm.manage(FunctionData {
            entry: Cell::new(interpret),
            countdown: Cell::new(0),
            is_class_constructor: tree.is_class_constructor(),
            parameter_count: tree.parameter_count.into(),
            frame_size: tree.frame_size.into(),
            code: Cell::new(None),
            tree,
            linked: OnceCell::new(),
            closure_count: Cell::new(0),
            only_closure: OnceCell::new(),
            jit_state: Cell::default(),
            failures: Failures::default(),
            callers: Cell::new(0),
            is_never_optimized: Cell::new(false),
        })
    }

    pub fn is_linked(&self) -> bool {
        self.linked.get().is_some()
    }

    #[inline]
    pub(crate) fn if_linked(&self) -> Option<&Linked> {
        self.linked.get()
    }

    #[inline]
    pub fn linked(&self) -> &Linked {
        self.linked
            .get()
            .expect("a function is linked before it runs")
    }

    #[inline]
    pub fn constant(&self, id: ConstantId) -> Value {
        self.linked().constants[id.index()]
    }

    #[inline]
    pub(super) fn count_closure(&self) {
        if !self.has_many_closures() {
            self.closure_count.update(|count| count + 1);
            self.only_closure
                .get()
                .filter(|_| self.has_many_closures())
                .into_iter()
                .for_each(|watch| watch.fire());
        }
    }

    #[inline]
    pub fn has_many_closures(&self) -> bool {
        self.closure_count.get() > 1
    }

    /// Holds until the literal is evaluated a second time.
    pub fn only_closure_watch(&self) -> Option<Rc<Watch>> {
        (!self.has_many_closures()).then(|| self.only_closure.get_or_init(Watch::new).clone())
    }

    pub fn has_caught_at(&self, handler: NodeId) -> bool {
        self.failures
            .has_caught(self.linked().bytecode.offset_of(handler))
    }

    pub(crate) fn return_to_interpreter(&self) {
        self.entry.set(interpret);
        self.code.set(None);
        self.countdown.set(0);
    }
}

impl Managed<FunctionData> {
    /// Generates the bytecode, and makes the constants and the feedback vector, unless that has
    /// been done.
    pub fn link(self, vm: &mut Vm) {
        if self.is_linked() {
            return;
        }
        vm.without_collecting(|vm| {
            let tree = &self.tree;
            let constants: Box<[Value]> = tree
                .constants
                .iter()
                .map(|constant| materialize(vm, constant))
                .collect();
            let feedback = Cell::new(FeedbackVector::new(vm, tree, &constants));
            let functions = vec![Cell::new(None); tree.functions.len()].into();
            vm.heap
                .note_external_bytes(tree.nodes.len() * BYTES_PER_NODE);
            self.linked.get_or_init(|| Linked {
                bytecode: Bytecode::generate(tree),
                constants,
                feedback,
                functions,
            });
            vm.heap.write_barrier(self);
        });
    }

    /// Forgets all counts and types.
    pub fn clear_feedback(self, vm: &mut Vm) {
        if let Some(linked) = self.linked.get() {
            linked
                .feedback
                .set(FeedbackVector::new(vm, &self.tree, &linked.constants));
            vm.heap.write_barrier(self);
        }
    }

    /// A literal inside this function.
    #[inline]
    pub fn inner(self, vm: &mut Vm, id: FunctionId) -> Managed<FunctionData> {
        let cell = &self.linked().functions[id.index()];
        cell.get().unwrap_or_else(|| {
            let inner = FunctionData::new(vm, self.tree.functions[id.index()].clone());
            cell.set(Some(inner));
            vm.heap.write_barrier(self);
            inner
        })
    }

    /// Makes `entry` the way into the function, until the code's watch fires.
    pub fn install(self, vm: &mut Vm, code: Managed<NativeCode>, entry: Entry) {
        self.code.get().into_iter().for_each(|old| old.watch.fire());
        code.watch.guarded.set(Some(self));
        self.code.set(Some(code));
        self.entry.set(entry);
        vm.heap.write_barrier(self);
    }
}

fn materialize(vm: &mut Vm, constant: &Constant) -> Value {
    match constant {
        Constant::Number(number) => Value::number(*number),
        Constant::String(text) => vm.intern(text.into()).into(),
        Constant::BigInt(bigint) => JsBigInt::new(vm, bigint.clone()).into(),
        Constant::Keys(keys) => {
            let keys: Vec<Value> = keys
                .iter()
                .map(|key| vm.intern(key.into()).into())
                .collect();
            Values::from_slice(vm, &keys).into()
        }
        Constant::Descriptor(descriptor) => vm
            .manage(DescriptorCell {
                descriptor: descriptor.clone(),
                cache: Cell::default(),
            })
            .into(),
    }
}
