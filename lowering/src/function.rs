//! The walk over a scheduled graph, and the Cranelift value of each node.
//!
//! Each block of the graph becomes a Cranelift block, and each phi one of its parameters. The
//! blocks are visited in reverse post-order and their nodes in the scheduled order, so a node's
//! inputs have been lowered before it. A node may add blocks of its own, and the next node goes on
//! in the last of them. The blocks that many nodes share, for exits and for unwinding, come last.
//!
//! This relies on the invariants that the graph's verifier checks.

use std::cell::OnceCell;

use cranelift_codegen::ir::{self, Block, InstBuilder, SourceLoc, types};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use rustc_hash::FxHashMap;
use tiderace_graph::cfg::{BlockId, Cfg};
use tiderace_graph::ir::{Class, Graph, Node, Op, Reads, Rep, Type};
use tiderace_graph::passes::knowledge::{Here, Knowledge};

use crate::condition::Condition;
use crate::emit::Emitter;
use crate::entry::entry_signature;
use crate::exit::{ExitBuilder, Exits};
use crate::frame::FrameLayout;
use crate::memory::Cells;
use crate::quick::SideExits;
use crate::{Addresses, Target};

/// What is to turn the IR into machine code. The IR differs only in its exits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BackEnd {
    Cranelift,
    Quick,
}

pub struct Lowered {
    /// The source location of each instruction is the number of the node that it came from.
    pub function: ir::Function,
    pub(crate) exits: Exits,
    /// Whether the code is to come with the node of each instruction, and not only of each call.
    pub(crate) locates_all: bool,
    /// Only for the quick back end.
    pub(crate) side_exits: Option<SideExits>,
    /// How many arguments it takes in registers, unless it takes a list.
    pub(crate) direct_arguments: Option<usize>,
}

/// `cfg` is the graph's schedule.
pub fn lower(
    graph: &Graph,
    cfg: &Cfg,
    addresses: Addresses,
    target: &Target,
    back_end: BackEnd,
) -> Lowered {
    let convention = target.isa.default_call_conv();
    let signature = entry_signature(convention);
    let mut function = ir::Function::with_name_signature(Default::default(), signature);
    let mut context = FunctionBuilderContext::new();
    let builder = FunctionBuilder::new(&mut function, &mut context);
    let mut lowering = Lowering::new(
        graph,
        cfg,
        addresses,
        back_end,
        Emitter::new(builder, convention),
    );

    lowering.declare_constants();
    lowering.declare_blocks();
    // The adapter for callers with a list is made with the quick back end's encoders.
    let direct_arguments = graph
        .direct_arguments
        .filter(|_| target.has_quick_back_end());
    lowering.prologue(direct_arguments);
    for id in cfg.ids() {
        lowering.lower_block(id);
    }

    let (exits, side_exits) = match back_end {
        BackEnd::Cranelift => (lowering.finish_exits(), None),
        BackEnd::Quick => {
            let (exits, side_exits) = lowering.record_exits();
            (exits, Some(side_exits))
        }
    };
    lowering.finish_frame();
    lowering.emit.finish(target);
    Lowered {
        function,
        locates_all: addresses.tallies.is_some(),
        exits,
        side_exits,
        direct_arguments,
    }
}

pub(crate) struct Lowering<'a> {
    pub graph: &'a Graph,
    pub cfg: &'a Cfg,
    pub addresses: Addresses,
    pub back_end: BackEnd,
    pub emit: Emitter<'a>,
    pub frame: FrameLayout,
    pub exits: ExitBuilder,
    /// What the checks and branches so far have shown, so that later type tests can be shorter.
    pub knowledge: Knowledge,
    /// How to branch on each condition that the walk has passed.
    pub conditions: FxHashMap<Node, Condition>,
    /// The block of the graph that is being lowered.
    pub block: BlockId,
    /// The index of the node that is being lowered, in the body of that block.
    pub position: usize,
    may_meet_any_nan: OnceCell<bool>,
    /// The memory of the allocations that have been folded into an earlier one.
    pub folded_cells: Cells,
    /// For each block of the graph, the Cranelift block in which it begins.
    blocks: Vec<Block>,
    /// By the number of the node.
    definitions: Vec<Option<Definition>>,
}

#[derive(Clone, Copy)]
enum Definition {
    /// The bits of a constant in its own representation. It is made again at each use, so that it
    /// holds no register in between.
    Constant(u64),
    Computed(ir::Value),
}

/// An operand together with its node, for code that depends on what is known about the operand.
#[derive(Clone, Copy)]
pub(crate) struct Input {
    pub node: Node,
    pub value: ir::Value,
}

impl<'a> Lowering<'a> {
    fn new(
        graph: &'a Graph,
        cfg: &'a Cfg,
        addresses: Addresses,
        back_end: BackEnd,
        mut emit: Emitter<'a>,
    ) -> Self {
        Lowering {
            graph,
            cfg,
            addresses,
            back_end,
            frame: FrameLayout::new(&mut emit, graph, cfg),
            exits: ExitBuilder::new(&mut emit),
            knowledge: Knowledge::default(),
            conditions: FxHashMap::default(),
            block: BlockId(0),
            position: 0,
            may_meet_any_nan: OnceCell::new(),
            folded_cells: Cells::new(),
            blocks: cfg.ids().map(|_| emit.create_block()).collect(),
            definitions: vec![None; graph.node_limit()],
            emit,
        }
    }

    /// Notes the bits of the constants, which are in no block. It emits nothing.
    fn declare_constants(&mut self) {
        let graph = self.graph;
        for node in graph.live_nodes() {
            if graph[node].op.class() == Class::Constant {
                self.lower_node(node);
            }
        }
    }

    /// Marks the cold blocks, and gives each phi its parameter. The parameters of the first block
    /// are those of the function, which the prologue defines.
    fn declare_blocks(&mut self) {
        let is_cold = crate::control::find_cold_blocks(self.graph, self.cfg);
        for id in self.cfg.ids().skip(1) {
            let block = self.start_of(id);
            if is_cold[id.index()] {
                self.emit.set_cold_block(block);
            }
            for &phi in &self.cfg[id].parameters {
                let ty = machine_type(self.graph[phi].rep());
                let parameter = self.emit.append_block_param(block, ty);
                self.define(phi, parameter);
            }
        }
    }

    fn lower_block(&mut self, id: BlockId) {
        let block = &self.cfg[id];
        self.block = id;
        let start = self.start_of(id);
        self.emit.switch_to_block(start);
        if let Some((condition, holds)) = self.cfg.entry_condition(self.graph, id) {
            self.knowledge.learn(self.here(), condition, holds);
        }

        self.lower_node(block.head);
        for (position, node) in self.cfg.nodes(id).enumerate() {
            self.position = position;
            self.attribute_to(node);

            if self.graph[node].op.class() == Class::Guard {
                self.count_guard(node);
            }
            self.lower_node(node);
        }

        match block.end {
            None => self.jump_to_merge(block.successors[0]),
            // The call has already branched to its handler.
            Some(end) if self.graph[end].op.class() == Class::Call => {
                let success = self.successor(Op::IfSuccess);
                self.emit.jump(success, &[]);
            }
            Some(_) => {}
        }
    }

    /// Makes `node` the source location of the instructions that follow.
    pub fn attribute_to(&mut self, node: Node) {
        self.emit.set_srcloc(SourceLoc::new(node.index() as u32));
    }

    /// If not, every NaN in the code has the bits that arithmetic gives one.
    pub fn may_meet_any_nan(&self) -> bool {
        let mut nodes = self.graph.live_nodes();
        *self
            .may_meet_any_nan
            .get_or_init(|| nodes.any(|node| may_give_any_nan(self.graph[node].op)))
    }

    pub fn start_of(&self, block: BlockId) -> Block {
        self.blocks[block.index()]
    }

    pub fn here(&self) -> Here<'a> {
        Here {
            graph: self.graph,
            cfg: self.cfg,
            block: self.block,
        }
    }

    /// The type of `node`, narrowed by all that the checks on the way here have shown.
    pub fn type_of(&self, node: Node) -> Type {
        self.knowledge.type_of(self.here(), node)
    }

    pub fn define(&mut self, node: Node, value: ir::Value) {
        self.definitions[node.index()] = Some(Definition::Computed(value));
    }

    pub fn define_constant(&mut self, node: Node, bits: u64) {
        self.definitions[node.index()] = Some(Definition::Constant(bits));
    }

    /// The value that has been emitted for `node`, if any.
    pub fn computed(&self, node: Node) -> Option<ir::Value> {
        match self.definitions[node.index()]? {
            Definition::Computed(value) => Some(value),
            Definition::Constant(_) => None,
        }
    }

    /// The bits of `node` in its own representation, if it is a constant.
    pub fn constant_bits(&self, node: Node) -> Option<u64> {
        match self.definitions[node.index()]? {
            Definition::Constant(bits) => Some(bits),
            Definition::Computed(_) => None,
        }
    }

    /// The value of `node`. For a constant, this emits an instruction.
    pub fn value(&mut self, node: Node) -> ir::Value {
        let definition = self.definitions[node.index()];
        match definition.expect("the schedule puts a value before its uses") {
            Definition::Computed(value) => value,
            Definition::Constant(bits) => match self.graph[node].rep() {
                Rep::Float64 => self.emit.ins().f64const(f64::from_bits(bits)),
                rep => self.emit.ins().iconst(machine_type(rep), bits as i64),
            },
        }
    }

    pub fn input(&mut self, node: Node) -> Input {
        let value = self.value(node);
        Input { node, value }
    }

    /// The values of the first `N` operands of `node`.
    pub fn operands<const N: usize>(&mut self, node: Node) -> [ir::Value; N] {
        let operands = self.graph[node].operands();
        operands.map(|operand| self.value(operand))
    }

    /// The same, each with its node.
    pub fn inputs<const N: usize>(&mut self, node: Node) -> [Input; N] {
        let operands = self.graph[node].operands();
        operands.map(|operand| self.input(operand))
    }
}

fn may_give_any_nan(op: Op) -> bool {
    if let Op::Float64Constant(bits) = op {
        return f64::from_bits(bits).is_nan();
    }
    op.result() == Rep::Float64 && op.effects().reads == Reads::Buffer
}

fn machine_type(rep: Rep) -> ir::Type {
    match rep {
        Rep::Int32 => types::I32,
        Rep::Float64 => types::F64,
        Rep::Bool => types::I8,
        Rep::Tagged | Rep::Word | Rep::State | Rep::Nothing => types::I64,
    }
}
