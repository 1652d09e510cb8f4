//! The AST graph builder: it turns a function's resolved tree into nodes.
//!
//! The tree is a flat list of operations on registers. The builder visits it once, in order, and
//! keeps the node that each register holds. A forward jump saves a copy of these registers, and
//! where jumps meet, the registers that differ get phis. So the graph is in SSA form from the
//! start.
//!
//! Each operation is specialized to its feedback as it is visited, so a constant or a known shape
//! benefits all that follows it. A guard protects each guess, and names the frame state (`@n7`)
//! from which the interpreter goes on if the guess is wrong. Calls stay `JSCall` and `JSConstruct`,
//! each with its frequency, for the inliner to decide on.
//!
//! ```text
//! function f(p) { return g(p.x + 1); }     // has seen objects {x}, and int32s
//!
//! n5 = Parameter[Argument(0)]()
//! n7 = FrameState[f before #0](callee: <function f>, r0: n5)
//! n9 = Is[cell](n5)
//! n10 = Check[wrong-type](n9) @n7
//! n11 = Load[Shape](n5)
//! n12 = IsShape[{x}](n11)
//! n13 = Check[wrong-shape](n12) @n7
//! n14 = Load[.x at 0](n5)
//! n16 = CheckedToInt32(n14) @n7
//! n18 = CheckedInt32[Add](n16, 1i) @n7
//! n19 = Tag[Int32](n18)
//! n21 = FrameState[f in #4](callee: <function f>)
//! n20 = JSCall[3, 1](<function g>, undefined, n19) @n7 @n21
//! n22 = Return(n20)
//! ```
//!
//! Two types share the work. A compilation has one [`Assembler`], which owns the graph and appends
//! nodes to it. It has one [`Builder`] for each function body, the root's or an inlined one, which
//! knows that body's registers and feedback. What the inlined built-ins need too, such as a bounds
//! check, is a method of the assembler.
//!
//! The builder relies on the frontend for the form of the tree: every jump goes forward, except the
//! one `Continue` that ends each loop, and the interpreter uses the same registers. It reads the
//! heap, so it runs on the engine's thread, and nothing may collect meanwhile.

mod accessor;
mod allocate;
mod arguments;
mod arithmetic;
mod assembler;
mod bigint;
mod call;
mod compare;
mod control;
mod coroutine;
mod counting;
mod dense;
mod element;
mod exception;
mod loops;
mod operation;
mod property;
mod prototype;
mod shape;
mod speculation;
mod state;
mod string;
mod typed;
mod variable;

use std::rc::Rc;
use std::sync::Arc;

pub(crate) use assembler::{Arm, Assembler, Cursor};
pub(crate) use exception::Catcher;
pub(crate) use operation::has_run;
use rustc_hash::FxHashMap;
pub use speculation::{Assumptions, Speculation};
use tiderace_frontend::analysis::Liveness;
use tiderace_frontend::tree::{FunctionKind, FunctionTree, NodeId, Reg, Regs};
use tiderace_runtime::Value;
use tiderace_runtime::feedback::{FeedbackVector, Profile};
use tiderace_runtime::function::{Closure, FunctionData};
use tiderace_runtime::heap::{Gc, Managed};
use tiderace_runtime::stack::FrameKind;

use crate::CallFrequency;
use crate::ir::{Field, FrameId, InlineFrame, Node, Nodes, Origin, Parameter, Place, Type};

/// Builds one function body at the assembler's cursor.
struct Builder<'a, 'vm> {
    asm: &'a mut Assembler<'vm>,
    invocation: Invocation,
    tree: &'a FunctionTree,
    feedback: &'a FeedbackVector,
    frame: FrameId,
    liveness: Rc<Liveness>,
    /// The node of the tree that is being visited.
    operation: NodeId,
    /// The tagged node that each register holds. It is empty while the builder passes over code
    /// that control does not reach.
    registers: Vec<Node>,
    /// The jumps to operations that are still to come, by their targets.
    jumps: FxHashMap<NodeId, Vec<control::Path>>,
    /// The loops that wait for their back edges, innermost last.
    loops: Vec<loops::OpenLoop>,
    /// The `try` blocks around the operation, innermost last.
    tries: Vec<exception::OpenTry>,
    osr_entry: Option<loops::OsrEntry>,
    outcome: Outcome,
    /// In quick code, the vector that calls are counted into.
    counted_vector: Node,
    /// How often each node of the tree has run in quick code, once a branch has asked.
    runs: Option<Vec<u64>>,
}

/// A function to build, and the values that it is called with.
pub(crate) struct Invocation {
    pub function: Managed<FunctionData>,
    pub profile: Profile,
    /// How often it runs for each run of the function that is being compiled.
    pub frequency: CallFrequency,
    pub kind: FrameKind,
    pub callee: Node,
    pub this: Node,
    pub new_target: Node,
    pub arguments: Vec<Node>,
    /// None for the function that is being compiled.
    pub caller: Option<Caller>,
}

/// The call that an inlined body takes the place of.
#[derive(Clone, Copy)]
pub(crate) struct Caller {
    pub origin: Origin,
    /// The caller's frame during the call. Every frame state of the body ends with it.
    pub state: Node,
    /// Who catches an exception that the body does not catch itself.
    pub catcher: Catcher,
}

/// The ways out of an inlined body, which the inliner connects to what follows the call.
#[derive(Default)]
pub(crate) struct Outcome {
    pub returns: Vec<Arm>,
    /// Empty unless the caller's handler is in the graph.
    pub throws: Vec<Arm>,
}

impl Assembler<'_> {
    /// Builds the function that is being compiled, from its start or from the header of a loop.
    pub fn build_root(&mut self, closure: Gc<Closure>, loop_header: Option<NodeId>) {
        let function = closure.data;
        self.graph.is_entered_at_loop = loop_header.is_some();

        let callee = self.root_callee(closure);
        let this = match function.tree.kind {
            FunctionKind::DerivedConstructor => self.constant(Value::HOLE),
            _ => self.parameter(Parameter::This),
        };
        let new_target = self.parameter(Parameter::NewTarget);
        let mut arguments = Vec::new();
        if loop_header.is_none() {
            for index in 0..function.tree.parameter_count {
                arguments.push(self.parameter(Parameter::Argument(index)));
            }
        }

        let invocation = Invocation {
            function,
            profile: Profile::shared(&function),
            frequency: CallFrequency::ONCE,
            kind: FrameKind::Call,
            callee,
            this,
            new_target,
            arguments,
            caller: None,
        };
        let feedback = invocation.profile.types;
        let mut builder = Builder::new(self, invocation, &function.tree, &feedback);
        if let Some(header) = loop_header {
            builder.enter_at_loop(header);
        }
        builder.build();
    }

    /// All closures of a function share its code. While there is only one, it is a constant, and so
    /// is its context.
    fn root_callee(&mut self, closure: Gc<Closure>) -> Node {
        let callee = match closure.data.only_closure_watch() {
            Some(watch) if self.assume(&watch) => self.constant(closure),
            _ => self.parameter(Parameter::Callee),
        };
        self.graph[callee].ty = Type::CLOSURE;
        self.root_callee = callee;
        callee
    }

    /// Builds the body of a callee at the cursor.
    pub fn build_inlined(&mut self, invocation: Invocation) -> Outcome {
        let function = invocation.function;
        let feedback = invocation.profile.types;
        Builder::new(self, invocation, &function.tree, &feedback).build()
    }

    /// The registers with which the interpreter would start this invocation.
    fn initial_registers(&mut self, invocation: &Invocation) -> Vec<Node> {
        let tree = &invocation.function.tree;
        let constant = self.graph.as_constant(invocation.callee);
        let context = match constant.and_then(Value::cast::<Closure>) {
            Some(closure) => self.constant(closure.context),
            None => self.load(Field::ClosureContext, invocation.callee),
        };

        let mut registers = vec![
            invocation.callee,
            invocation.this,
            invocation.new_target,
            context,
        ];
        let parameter_count = usize::from(tree.parameter_count);
        registers.extend(invocation.arguments.iter().take(parameter_count));
        registers.resize(tree.frame_size.into(), self.undefined());
        registers
    }
}

impl<'a, 'vm> Builder<'a, 'vm> {
    /// `tree` and `feedback` are those of the invocation, borrowed from their cells.
    fn new(
        asm: &'a mut Assembler<'vm>,
        invocation: Invocation,
        tree: &'a Arc<FunctionTree>,
        feedback: &'a Managed<FeedbackVector>,
    ) -> Builder<'a, 'vm> {
        let function = invocation.function;
        asm.keep_alive(function);
        asm.keep_alive(*feedback);

        let frame = asm.graph.tables.add(InlineFrame {
            function: function.into(),
            feedback: Value::from(*feedback),
            tree: tree.clone(),
            kind: invocation.kind,
            caller: invocation.caller.map(|caller| caller.origin),
        });
        let operation = NodeId(0);
        asm.graph.origin = asm.graph.tables.add(Place { frame, operation });

        let registers = asm.initial_registers(&invocation);
        let liveness = asm.liveness(function);
        let mut builder = Builder {
            asm,
            invocation,
            tree,
            feedback,
            frame,
            liveness,
            operation,
            registers,
            jumps: FxHashMap::default(),
            loops: Vec::new(),
            tries: Vec::new(),
            osr_entry: None,
            outcome: Outcome::default(),
            counted_vector: Node::DEAD,
            runs: None,
        };
        builder.begin_counting();
        builder
    }

    /// Visits the whole tree. It stops halfway if the compilation has come to cost too much, and
    /// the graph is then thrown away.
    fn build(mut self) -> Outcome {
        for (id, node) in self.tree.iter() {
            if self.asm.graph.cost.is_over() {
                break;
            }
            self.operation = id;
            self.visit(node);
        }
        self.outcome
    }

    fn get(&self, register: Reg) -> Node {
        self.registers[register.index()]
    }

    fn get_all(&self, registers: Regs) -> Nodes {
        registers
            .iter()
            .map(|register| self.get(register))
            .collect()
    }

    /// Takes a value in any representation, and tags it. That costs nothing by itself: a use that
    /// wants the number folds the `Tag` away, and a `Tag` without uses is never computed.
    fn set(&mut self, register: Reg, value: Node) {
        self.registers[register.index()] = self.asm.graph.tag(value);
    }

    fn type_of(&self, value: Node) -> Type {
        self.asm.graph[value].ty
    }

    fn is_inlined(&self) -> bool {
        self.invocation.caller.is_some()
    }

    fn place(&self) -> Place {
        Place {
            frame: self.frame,
            operation: self.operation,
        }
    }
}
