//! What all the closures of one function literal share: its code, its feedback and its heat.

use std::cell::{Cell, OnceCell};
use std::rc::Rc;
use std::sync::Arc;

use tiderace_frontend::bytecode::Bytecode;
use tiderace_frontend::tree::{Constant, ConstantId, Descriptor, FunctionId, FunctionTree, NodeId};

use super::direct::{CALL_WITH_LIST, MAX_DIRECT_ARGUMENTS, reads_argument_list};
use super::{DirectEntry, Entry};
use crate::bigint::JsBigInt;
use crate::feedback::{Failures, FeedbackVector, FlowCounts, SavedFunction};
use crate::heap::{GcCell, GcOnceCell, Managed, Values, trace_fields};
use crate::interpreter::INTERPRET;
use crate::native::REPORTING_DETOUR;
use crate::object::Watch;
use crate::tiering::NativeCode;
use crate::{JsResult, Value, Vm};

#[repr(C)]
pub struct FunctionData {
    /// The interpreter, or the compiled code.
    pub entry: Cell<Entry>,
    /// It leads to the same place as `entry`.
    pub direct_entry: Cell<DirectEntry>,
    /// The address of its `Vm`, which a direct call does not pass.
    pub(super) engine: usize,
    /// Calls and loop turns until the JIT is asked. It is kept here because the empty feedback
    /// vector is shared.
    pub countdown: Cell<i32>,
    pub(crate) is_class_constructor: bool,
    pub(crate) parameter_count: usize,
    /// It is known once the function is linked.
    pub(crate) frame_size: Cell<usize>,
    /// The code that `entry` leads to.
    pub code: GcCell<Option<Managed<NativeCode>>>,
    /// The private vector into which the next call is to count, if that runs quick code.
    pub next_profile: GcCell<Option<Managed<FeedbackVector>>>,
    pub tree: Arc<FunctionTree>,
    linked: GcOnceCell<Linked>,
    /// How many closures have been made, up to 2.
    closure_count: Cell<u8>,
    only_closure: OnceCell<Rc<Watch>>,
    /// A cell in which the JIT keeps what it knows of the function.
    pub jit_state: GcCell<Value>,
    pub failures: Failures,
    flow: OnceCell<FlowCounts>,
    /// What a saved profile says of it.
    pub saved: OnceCell<Rc<SavedFunction>>,
    /// How many call slots have seen it.
    pub(crate) callers: Cell<u8>,
    /// It is to be neither compiled nor inlined.
    pub is_never_optimized: Cell<bool>,
}

trace_fields! {
    FunctionData { code, next_profile, linked, jit_state }
    no_cells {
        entry, direct_entry, engine, countdown, is_class_constructor, parameter_count, frame_size, tree, closure_count,
        only_closure, failures, flow, saved, callers, is_never_optimized
    }
    external_bytes: FunctionData::linked_bytes
}

/// Roughly what running adds for a node: its feedback and its count.
const BYTES_PER_NODE: usize = 24;

/// What a function gets at its first call.
pub struct Linked {
    pub bytecode: Bytecode,
    pub can_be_called_directly: bool,
    /// Whether it can see more arguments than it has parameters.
    pub reads_argument_list: bool,
    pub constants: Box<[Value]>,
    pub feedback: GcCell<Managed<FeedbackVector>>,
    functions: Box<[GcCell<Option<Managed<FunctionData>>>]>,
}

trace_fields!(Linked { constants, feedback, functions } no_cells { bytecode, can_be_called_directly, reads_argument_list });

/// The value of a `Constant::Descriptor`, found with `value.cast::<Boxed<DescriptorCell>>()`.
pub struct DescriptorCell {
    pub descriptor: Arc<Descriptor>,
    /// For whatever is made once for each site, such as a template object.
    pub cache: GcCell<Value>,
}

trace_fields!(DescriptorCell { cache } no_cells { descriptor });

impl FunctionData {
    pub fn new(vm: &mut Vm, tree: Arc<FunctionTree>) -> Managed<FunctionData> {
        let engine = std::ptr::from_mut(vm) as usize;
        vm.manage(FunctionData {
            entry: Cell::new(INTERPRET),
            direct_entry: Cell::new(CALL_WITH_LIST),
            engine,
            countdown: Cell::new(0),
            is_class_constructor: tree.is_class_constructor(),
            parameter_count: tree.parameter_count.into(),
            frame_size: Cell::new(0),
            code: GcCell::default(),
            next_profile: GcCell::default(),
            tree,
            linked: GcOnceCell::default(),
            closure_count: Cell::new(0),
            only_closure: OnceCell::new(),
            jit_state: GcCell::default(),
            failures: Failures::default(),
            flow: OnceCell::new(),
            saved: OnceCell::new(),
            callers: Cell::new(0),
            is_never_optimized: Cell::new(false),
        })
    }

    /// What linking has added in Rust's heap. The tree counts itself.
    fn linked_bytes(&self) -> usize {
        if !self.is_linked() {
            return 0;
        }
        self.tree.nodes.len() * BYTES_PER_NODE + self.tree.constants.len() * size_of::<Value>()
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
            if let Some(watch) = self.only_closure.get().filter(|_| self.has_many_closures()) {
                let name = &self.tree.display_name;
                watch.fire_because(&|| format!("a second closure of `{name}` was made"));
            }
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

    /// None until it has been in quick code.
    pub fn flow(&self) -> Option<&FlowCounts> {
        self.flow.get()
    }

    /// Those of a saved profile, or else its own.
    pub fn flow_to_decide_by(&self) -> Option<&FlowCounts> {
        let saved = self.saved.get().and_then(|saved| saved.flow.as_ref());
        saved.or(self.flow())
    }

    pub fn flow_to_count(&self) -> &FlowCounts {
        self.flow.get_or_init(|| FlowCounts::new(&self.tree))
    }

    /// Makes the next call through `entry` go to `detour`, which must call `end_detour`.
    pub(crate) fn begin_detour(&self, detour: Entry) {
        self.entry.set(detour);
        self.direct_entry.set(CALL_WITH_LIST);
    }

    pub(crate) fn end_detour(&self) {
        self.set_entries(self.code.get());
    }

    fn set_entries(&self, code: Option<Managed<NativeCode>>) {
        self.entry.set(code.map_or(INTERPRET, |code| code.entry()));
        let direct_entry = code.and_then(|code| code.direct_entry.get().copied());
        self.direct_entry
            .set(direct_entry.unwrap_or(CALL_WITH_LIST));
    }

    /// Has the next call report to the JIT, whatever the countdown says.
    pub fn report_next_call(&self) {
        self.begin_detour(REPORTING_DETOUR);
    }

    pub(crate) fn return_to_interpreter(&self) {
        self.set_entries(None);
        self.code.take();
        self.countdown.set(0);
    }
}

impl Managed<FunctionData> {
    /// Links the function for its first call. Lowering it keeps to the engine's limits.
    pub(crate) fn prepare_to_run(self, vm: &mut Vm) -> JsResult<()> {
        if !self.tree.is_lowered() {
            let lowered = vm.compile(|options| self.tree.lower(options))?;
            lowered.map_err(|error| vm.syntax_error(error.message))?;
        }
        self.link(vm);
        Ok(())
    }

    /// Generates the bytecode, and makes the constants and the feedback vector, unless that has
    /// been done.
    pub fn link(self, vm: &mut Vm) {
        if self.is_linked() {
            return;
        }
        vm.without_collecting(|vm| {
            let tree = &self.tree;
            self.frame_size.set(tree.frame_size.into());
            // Untraced: nothing is collected before the function has them.
            let constants: Box<[Value]> = tree
                .constants
                .iter()
                .map(|constant| materialize(vm, constant))
                .collect();
            let feedback = GcCell::new(FeedbackVector::new(vm, tree, &constants));
            let functions = tree.functions.iter().map(|_| GcCell::default()).collect();
            vm.heap
                .note_external_bytes(tree.nodes.len() * BYTES_PER_NODE);
            let reads_argument_list = reads_argument_list(tree);
            let linked = Linked {
                bytecode: tree.bytecode().clone(),
                can_be_called_directly: !reads_argument_list
                    && self.parameter_count <= MAX_DIRECT_ARGUMENTS,
                reads_argument_list,
                constants,
                feedback,
                functions,
            };
            self.linked.set(vm, self, linked);
            if let Some(tiering) = vm.tiering.clone() {
                tiering.function_is_linked(vm, self);
            }
        });
    }

    /// Forgets all counts and types.
    pub fn clear_feedback(self, vm: &mut Vm) {
        if let Some(linked) = self.linked.get() {
            let feedback = FeedbackVector::new(vm, &self.tree, &linked.constants);
            linked.feedback.set(vm, self, feedback);
        }
    }

    /// A literal inside this function.
    #[inline]
    pub fn inner(self, vm: &mut Vm, id: FunctionId) -> Managed<FunctionData> {
        let cell = &self.linked().functions[id.index()];
        cell.get().unwrap_or_else(|| {
            let inner = FunctionData::new(vm, self.tree.functions[id.index()].clone());
            cell.set(vm, self, Some(inner));
            inner
        })
    }

    /// Makes `code` the way into the function, until its watch fires or other code is installed.
    pub fn install(self, vm: &mut Vm, code: Managed<NativeCode>) {
        if let Some(old) = self.code.get() {
            old.watch.guarded.set(None);
        }
        code.watch.guarded.set(Some(self));
        self.code.set(vm, self, Some(code));
        self.set_entries(Some(code));
    }
}

fn materialize(vm: &mut Vm, constant: &Constant) -> Value {
    match constant {
        Constant::Number(number) => Value::number(*number),
        Constant::String(text) => vm.intern(text.into()).into(),
        Constant::BigInt(bigint) => JsBigInt::new(vm, bigint).into(),
        Constant::Keys(keys) => {
            // Untraced: nothing is collected while a function is linked.
            let keys: Vec<Value> = keys
                .iter()
                .map(|key| vm.intern(key.into()).into())
                .collect();
            Values::from_slice(vm, &keys).into()
        }
        Constant::Descriptor(descriptor) => vm
            .manage(DescriptorCell {
                descriptor: descriptor.clone(),
                cache: GcCell::default(),
            })
            .into(),
    }
}
