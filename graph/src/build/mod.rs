//! The AST graph builder: it walks a function's resolved tree in order, with the node that each
//! register holds.
//!
//! Operations are specialized to their feedback as they are visited, so that a constant or a known
//! shape benefits all that follows it. Calls stay `JSCall` and `JSConstruct`, each with its
//! frequency, for the inliner to decide on.

mod allocate;
mod arithmetic;
mod assembler;
mod call;
mod control;
mod element;
mod operation;
mod property;
mod shape;
mod state;
mod variable;

use std::rc::Rc;

pub(crate) use assembler::{Arm, Assembler, Cursor};
pub use assembler::{Assumptions, Speculation};
pub(crate) use operation::has_run;
use rustc_hash::FxHashMap;
use tiderace_frontend::analysis::Liveness;
use tiderace_frontend::tree::{FunctionKind, FunctionTree, NodeId, Reg};
use tiderace_runtime::Value;
use tiderace_runtime::feedback::{FeedbackVector, Profile};
use tiderace_runtime::function::{Closure, FunctionData};
use tiderace_runtime::heap::{Gc, Managed};
use tiderace_runtime::stack::FrameKind;

use crate::CallFrequency;
use crate::ir::*;

/// One run of a function, to be built at the assembler's cursor.
pub(crate) struct Invocation {
    pub function: Managed<FunctionData>,
    pub profile: Profile,
    pub frequency: CallFrequency,
    pub kind: FrameKind,
    /// The callee, `this` and `new.target`.
    pub fixed: [Node; 3],
    pub arguments: Vec<Node>,
    /// None for the function that is being compiled.
    pub caller: Option<Caller>,
}

#[derive(Clone, Copy)]
pub(crate) struct Caller {
    pub origin: Origin,
    pub state: Node,
    pub catcher: Catcher,
}

/// What becomes of an exception.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Catcher {
    /// It leaves the compiled code.
    Nobody,
    /// Its handler has never run, and is left to the interpreter.
    Interpreter,
    Graph,
}

/// The ways out of an inlined function.
#[derive(Default)]
pub(crate) struct Outcome {
    pub returns: Vec<Arm>,
    pub throws: Vec<Arm>,
}

struct Builder<'a, 'vm> {
    asm: &'a mut Assembler<'vm>,
    invocation: Invocation,
    tree: &'a FunctionTree,
    feedback: &'a FeedbackVector,
    frame: FrameId,
    liveness: Rc<Liveness>,
    operation: NodeId,
    /// Empty where control does not reach.
    registers: Vec<Node>,
    /// The jumps to nodes that are still to come.
    jumps: FxHashMap<NodeId, Vec<control::Path>>,
    loops: Vec<control::OpenLoop>,
    tries: Vec<control::OpenTry>,
    loop_entry: Option<control::LoopEntry>,
    outcome: Outcome,
}

impl Assembler<'_> {
    /// Builds the function that is being compiled, from its start or from the header of a loop.
    pub fn build_root(&mut self, closure: Gc<Closure>, loop_header: Option<NodeId>) {
        let function = closure.data;
        self.graph.is_entered_at_loop = loop_header.is_some();
        let is_only_closure = function
            .only_closure_watch()
            .and_then(|watch| self.assume(&watch))
            .is_some();
        let callee = if is_only_closure {
            self.constant(closure)
        } else {
            self.parameter(Parameter::Callee)
        };
        self.graph[callee].ty = Type::CLOSURE;
        let this = match function.tree.kind {
            FunctionKind::DerivedConstructor => self.constant(Value::HOLE),
            _ => self.parameter(Parameter::This),
        };
        let count = if loop_header.is_some() {
            0
        } else {
            function.tree.parameter_count
        };
        let invocation = Invocation {
            function,
            profile: Profile::shared(&function),
            frequency: CallFrequency::ONCE,
            kind: FrameKind::Call,
            fixed: [callee, this, self.parameter(Parameter::NewTarget)],
            arguments: (0..count)
                .map(|index| self.parameter(Parameter::Argument(index)))
                .collect(),
            caller: None,
        };
        let mut builder = Builder::new(self, invocation);
        loop_header
            .into_iter()
            .for_each(|header| builder.enter_at_loop(header));
        builder.build();
    }

    pub fn build_inlined(&mut self, invocation: Invocation) -> Outcome {
        Builder::new(self, invocation).build()
    }

    fn parameter(&mut self, which: Parameter) -> Node {
        let parameter = self.graph.add(Op::Parameter(which), &[]);
        self.graph
            .set_inputs(parameter, Edge::Control, &[Node::START]);
        parameter
    }
}

impl<'a, 'vm> Builder<'a, 'vm> {
    fn new(asm: &'a mut Assembler<'vm>, invocation: Invocation) -> Builder<'a, 'vm> {
        let Invocation {
            function,
            profile: Profile {
                types: feedback, ..
            },
            kind,
            ..
        } = invocation;
        let tree = &function.get_ref().tree;
        asm.keep_alive(function);
        asm.keep_alive(feedback);
        let caller = invocation.caller.map(|caller| caller.origin);
        let frame = asm.graph.tables.add(InlineFrame {
            function: function.into(),
            feedback: feedback.into(),
            tree: tree.clone(),
            kind,
            caller,
        });
        asm.graph.origin = asm.graph.tables.add(Place {
            frame,
            operation: NodeId(0),
        });

        let mut registers = invocation.fixed.to_vec();
        let callee = registers[Reg::CALLEE.index()];
        registers.push(
            match asm
                .graph
                .as_constant(callee)
                .and_then(Value::cast::<Closure>)
            {
                Some(closure) => asm.constant(closure.context),
                None => asm.load(Field::ClosureContext, callee),
            },
        );
        registers.extend(
            invocation
                .arguments
                .iter()
                .take(tree.parameter_count.into()),
        );
        registers.resize(tree.frame_size.into(), asm.constant(Value::UNDEFINED));
        Builder {
            liveness: asm.liveness(function),
            asm,
            invocation,
            tree,
            feedback: feedback.get_ref(),
            frame,
            operation: NodeId(0),
            registers,
            jumps: FxHashMap::default(),
            loops: Vec::new(),
            tries: Vec::new(),
            loop_entry: None,
            outcome: Outcome::default(),
        }
    }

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

    /// Registers hold tagged nodes. A `Tag` that nothing needs is never computed.
    fn set(&mut self, register: Reg, value: Node) {
        self.registers[register.index()] = self.asm.graph.tag(value);
    }

    fn type_of(&self, value: Node) -> Type {
        self.asm.graph[value].ty
    }

    fn place(&self) -> Place {
        Place {
            frame: self.frame,
            operation: self.operation,
        }
    }
}
