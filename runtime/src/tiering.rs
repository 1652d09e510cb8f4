//! All that the runtime knows of the JIT.
#![allow(unsafe_code)]

use std::any::Any;
use std::cell::{Cell, OnceCell};
use std::panic::AssertUnwindSafe;
use std::rc::Rc;
use std::sync::Arc;

use tiderace_frontend::tree::{FunctionTree, NodeId, RuntimeFunction};

use crate::function::{Closure, DirectEntry, Entry, FunctionData};
use crate::heap::{Gc, Managed, Trace, Tracer, trace_fields};
use crate::object::Watch;
use crate::{JsResult, Value, Vm};

/// The two kinds of compiled code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tier {
    /// Compiled in little time. Like the interpreter, it counts its calls and its ticks.
    Quick,
    Optimizing,
}

/// Each call and each loop turn, in the interpreter or in quick code, counts a function's
/// `countdown` down. When it runs out the JIT is told, and sets it again.
pub trait Tiering: Any {
    /// The function has got its bytecode and its feedback, and has not run yet.
    fn function_is_linked(&self, vm: &mut Vm, function: Managed<FunctionData>);

    /// The function is about to be called. Whatever entry it has afterwards is used.
    fn function_is_hot(&self, vm: &mut Vm, closure: Gc<Closure>);

    /// The loop is about to turn in the interpreter. The result is code to enter, with the frame's
    /// registers as its arguments.
    fn loop_is_hot(
        &self,
        vm: &mut Vm,
        closure: Gc<Closure>,
        header: NodeId,
    ) -> Option<Managed<NativeCode>>;

    /// The loop is about to turn in quick code. The result is whether there is better code for it.
    fn quick_loop_is_hot(&self, vm: &mut Vm, closure: Gc<Closure>, header: NodeId) -> bool;

    /// Optimized code has made many calls at a site that was too cold to inline.
    fn cold_site_is_busy(&self, vm: &mut Vm, code: Managed<NativeCode>, closure: Gc<Closure>);

    /// The valid quick code of `function`, even if its calls go to optimized code.
    fn quick_code(&self, function: Managed<FunctionData>) -> Option<Managed<NativeCode>>;

    /// Drops the compilations that are not installed yet, and with them the cells that they hold.
    fn abandon_compilations(&self);

    /// One of the `%Name(…)` natives that control the JIT.
    fn native(
        &self,
        vm: &mut Vm,
        function: RuntimeFunction,
        arguments: &[Value],
    ) -> JsResult<Value>;
}

/// One compilation. Each of its frames keeps it alive, and with it the machine code.
pub struct NativeCode {
    pub function: Managed<FunctionData>,
    pub tier: Tier,
    /// Set when the machine code is there.
    pub entry: OnceCell<Entry>,
    /// Only code that takes its arguments in registers has one.
    pub direct_entry: OnceCell<DirectEntry>,
    /// Fires when an assumption fails or the code is thrown away.
    pub watch: Rc<Watch>,
    /// The watches that `watch` depends on, which must live as long as it does.
    pub dependencies: Vec<Rc<Watch>>,
    /// The cells whose addresses or ids the code holds.
    pub references: Vec<Value>,
    /// Indexed by the numbers in `CodeLayout::sites`.
    pub sites: Vec<CodeSite>,
    /// The JIT's own data: the machine code and its exits. Their cells are among `references`.
    pub machine_code: AssertUnwindSafe<OnceCell<Box<dyn Any>>>,
    /// All that it holds outside the heap.
    pub bytes: Cell<usize>,
}

impl NativeCode {
    /// About what a compilation takes beside its instructions and its tables: its watch, the JIT's
    /// record of it, its frames and its padding in the code arena.
    pub const OVERHEAD_BYTES: usize = 512;
    /// Code makes its frame before it checks the stack, and code that is entered at a loop does not
    /// check it. So two frames of this size must fit into the stack's reserve, with room left to
    /// throw.
    pub const MAX_FRAME_BYTES: usize = 48 << 10;

    /// The site of this number, and then the calls that it is inlined at.
    pub fn sites_around(&self, site: u32) -> impl Iterator<Item = &CodeSite> {
        let innermost = self.sites.get(site as usize);
        std::iter::successors(innermost, |inner| self.sites.get(inner.caller? as usize))
    }

    pub fn entry(&self) -> Entry {
        *self.entry.get().expect("only installed code is entered")
    }
}

trace_fields! {
    NativeCode { function, references }
    no_cells { tier, entry, direct_entry, watch, dependencies, sites, machine_code, bytes }
    external_bytes: |code| code.bytes.get()
}

/// A reference to code that lets go of it, and so of its constants, once it is invalid.
pub struct ValidCode(Cell<Option<Managed<NativeCode>>>);

impl ValidCode {
    pub fn new(code: Managed<NativeCode>) -> ValidCode {
        ValidCode(Cell::new(Some(code)))
    }

    pub fn get(&self) -> Option<Managed<NativeCode>> {
        self.0.get().filter(|code| code.watch.holds())
    }
}

// SAFETY: it forgets the code that it does not trace, and is never given other code.
unsafe impl Trace for ValidCode {
    fn trace(&self, tracer: &mut Tracer<'_>) {
        let code = self.get();
        self.0.set(code);
        code.trace(tracer);
    }
}

/// A place in a function, which may have been inlined at another site.
#[derive(Clone)]
pub struct CodeSite {
    pub tree: Arc<FunctionTree>,
    pub node: NodeId,
    pub caller: Option<u32>,
}
