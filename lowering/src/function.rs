//! The walk over the scheduled blocks, and the nodes that end them.

use cranelift_codegen::ir::{self, Block, BlockArg, InstBuilder, SourceLoc, types};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext, Switch};
use tiderace_graph::cfg::{BlockId, Cfg};
use tiderace_graph::ir::{Bias, Class, Graph, Node, Op, Rep};
use tiderace_graph::passes::knowledge::{Here, Knowledge};

use crate::emit::Emitter;
use crate::entry::{FrameLayout, entry_signature};
use crate::exit::{ExitBuilder, Exits};
use crate::{Addresses, Target};

pub struct Lowered {
    /// The source location of each instruction is the number of the node that it came from.
    pub function: ir::Function,
    pub exits: Exits,
}

pub(crate) struct Lowering<'a> {
    pub graph: &'a Graph,
    pub cfg: &'a Cfg,
    pub addresses: Addresses,
    pub emit: Emitter<'a>,
    pub frame: FrameLayout,
    pub exits: ExitBuilder,
    pub knowledge: Knowledge,
    pub block: BlockId,
    pub blocks: Vec<Block>,
    values: Vec<Option<ir::Value>>,
}

/// `cfg` is the graph's schedule.
pub fn lower(graph: &Graph, cfg: &Cfg, addresses: Addresses, target: &Target) -> Lowered {
    let convention = target.isa.default_call_conv();
    let mut function =
        ir::Function::with_name_signature(Default::default(), entry_signature(convention));
    let mut context = FunctionBuilderContext::new();
    let mut emit = Emitter::new(
        FunctionBuilder::new(&mut function, &mut context),
        convention,
    );
    let mut lowering = Lowering {
        graph,
        cfg,
        addresses,
        frame: FrameLayout::new(&mut emit, graph, cfg),
        exits: ExitBuilder::new(&mut emit),
        knowledge: Knowledge::default(),
        block: BlockId(0),
        blocks: cfg.ids().map(|_| emit.create_block()).collect(),
        values: vec![None; graph.node_limit()],
        emit,
    };
    lowering.declare_blocks();
    lowering.prologue();
    cfg.ids().for_each(|id| lowering.lower_block(id));
    let exits = lowering.finish_exits();
    lowering.finish_frame();
    lowering.emit.finish(target);
    Lowered { function, exits }
}

pub(crate) fn machine_type(rep: Rep) -> ir::Type {
    match rep {
        Rep::Int32 => types::I32,
        Rep::Float64 => types::F64,
        Rep::Bool => types::I8,
        Rep::Tagged | Rep::Word | Rep::State | Rep::Nothing => types::I64,
    }
}

impl<'a> Lowering<'a> {
    fn declare_blocks(&mut self) {
        let (graph, cfg) = (self.graph, self.cfg);
        let mut is_cold = vec![false; cfg.blocks.len()];
        for id in cfg.ids().skip(1) {
            let (block, head) = (&cfg[id], &graph[cfg[id].head]);
            let is_unexpected = match head.op {
                Op::IfTrue | Op::IfFalse => {
                    graph[head.control()].op == Op::Branch(Bias::Toward(head.op == Op::IfFalse))
                }
                op => op == Op::IfException,
            };
            is_cold[id.index()] = is_unexpected
                || block
                    .end
                    .is_some_and(|end| matches!(graph[end].op, Op::Exit(_) | Op::Throw))
                || block
                    .predecessors
                    .iter()
                    .all(|&from| from >= id || is_cold[from.index()]);
            if is_cold[id.index()] {
                self.emit.set_cold_block(self.blocks[id.index()]);
            }
            for &phi in &block.parameters {
                let value = self
                    .emit
                    .append_block_param(self.blocks[id.index()], machine_type(graph[phi].rep()));
                self.define(phi, value);
            }
        }
    }

    pub fn here(&self) -> Here<'a> {
        Here {
            graph: self.graph,
            cfg: self.cfg,
            block: self.block,
        }
    }

    pub fn define(&mut self, node: Node, value: ir::Value) {
        self.values[node.index()] = Some(value);
    }

    pub fn computed(&self, node: Node) -> Option<ir::Value> {
        self.values[node.index()]
    }

    /// The bits of a constant in its own representation.
    pub fn constant_bits(&self, node: Node) -> Option<u64> {
        Some(match self.graph[node].op {
            Op::Constant(value, _) => value.bits(),
            Op::Int32Constant(int) => (int as u32).into(),
            Op::Float64Constant(bits) => bits,
            Op::BoolConstant(boolean) => boolean.into(),
            Op::ShapeConstant(shape) => shape.0.into(),
            Op::Address(address) => address as u64,
            _ => return None,
        })
    }

    pub fn value(&mut self, node: Node) -> ir::Value {
        match (self.constant_bits(node), self.graph[node].rep()) {
            (Some(bits), Rep::Float64) => self.emit.ins().f64const(f64::from_bits(bits)),
            (Some(bits), rep) => self.emit.ins().iconst(machine_type(rep), bits as i64),
            (None, _) => self
                .computed(node)
                .expect("the schedule puts a value before its uses"),
        }
    }

    pub fn operands<const N: usize>(&mut self, node: Node) -> [ir::Value; N] {
        self.graph[node]
            .operands()
            .map(|operand| self.value(operand))
    }

    fn lower_block(&mut self, id: BlockId) {
        let (graph, block) = (self.graph, &self.cfg[id]);
        self.block = id;
        self.emit.switch_to_block(self.blocks[id.index()]);
        if let Some((condition, holds)) = self.cfg.entry_condition(graph, id) {
            self.knowledge.learn(self.here(), condition, holds);
        }
        if graph[block.head].op == Op::IfException {
            let exception = self.take_exception();
            self.define(block.head, exception);
        }
        for node in self.cfg.nodes(id) {
            self.emit.set_srcloc(SourceLoc::new(node.index() as u32));
            self.lower_node(node)
                .into_iter()
                .for_each(|value| self.define(node, value));
        }
        match block.end {
            None => self.go_to(block.successors[0]),
            Some(call) if graph[call].op.class() == Class::Call => {
                self.emit.jump(self.successor(Op::IfSuccess), &[])
            }
            Some(_) => {}
        }
    }

    fn lower_node(&mut self, node: Node) -> Option<ir::Value> {
        let data = &self.graph[node];
        if data.op.class() == Class::Guard {
            self.count_guard(node);
        }
        match (data.op, data.op.class(), data.rep()) {
            (_, _, Rep::State) | (Op::LoopEntry(_), ..) => {}
            (_, Class::Pure, Rep::Bool) => {
                return self.is_used_as_value(node).then(|| self.materialize(node));
            }
            (Op::Check(_), ..) => {
                let (exit, next) = (self.exit_of(node), self.emit.new_block());
                self.branch_on(data.operand(), next, exit);
                self.emit.switch_to_block(next);
                self.knowledge.learn(self.here(), data.operand(), true);
            }
            (Op::Poll, ..) => self.poll(),
            (Op::JSCall(_) | Op::JSConstruct(_) | Op::Generic(_), ..) => {
                return Some(self.lower_call(node));
            }
            (_, Class::End, _) => self.lower_end(node),
            (Op::StringOfUnit | Op::HasInChain | Op::ReserveElement, ..)
            | (_, Class::Read | Class::Write | Class::Unobservable, _) => {
                return self.lower_access(node);
            }
            _ => return Some(self.lower_number(node)),
        }
        None
    }

    /// The block that follows this one and has such a head.
    pub fn successor(&self, head: Op) -> Block {
        let mut successors = self.cfg[self.block].successors.iter();
        let found = successors.find(|&&next| self.graph[self.cfg[next].head].op == head);
        self.blocks[found.expect("each way out has a block").index()]
    }

    fn go_to(&mut self, next: BlockId) {
        let target = &self.cfg[next];
        let way = target
            .predecessors
            .iter()
            .position(|&from| from == self.block)
            .expect("edges go both ways");
        let values = target
            .parameters
            .iter()
            .map(|&phi| BlockArg::Value(self.value(self.graph[phi].values()[way])));
        let values: Vec<BlockArg> = values.collect();
        self.emit.ins().jump(self.blocks[next.index()], &values);
    }

    fn lower_end(&mut self, node: Node) {
        match self.graph[node].op {
            Op::Branch(_) => {
                // The way that stays in the loop, so that a turn takes one jump.
                let depth = |next: &&BlockId| self.cfg.loops_around(**next).count();
                let deepest = self.cfg[self.block]
                    .successors
                    .iter()
                    .rev()
                    .max_by_key(depth);
                self.emit.preferred = deepest.map(|next| self.blocks[next.index()]);
                self.branch_on(
                    self.graph[node].operand(),
                    self.successor(Op::IfTrue),
                    self.successor(Op::IfFalse),
                );
            }
            Op::Switch(table) => {
                let ([int], mut switch) = (self.operands(node), Switch::new());
                let mut arms =
                    vec![self.successor(Op::IfCase(0)); self.cfg[self.block].successors.len()];
                for &next in &self.cfg[self.block].successors {
                    if let Op::IfCase(arm) = self.graph[self.cfg[next].head].op {
                        arms[arm as usize] = self.blocks[next.index()];
                    }
                }
                for &(case, arm) in &self.graph.tables[table].cases {
                    switch.set_entry((case as u32).into(), arms[arm as usize]);
                }
                switch.emit(&mut self.emit, int, arms[0]);
            }
            Op::Return => {
                let [result] = self.operands(node);
                self.leave(result);
            }
            Op::Throw => {
                let [exception] = self.operands(node);
                self.throw(exception);
            }
            _ => {
                let exit = self.exit_of(node);
                self.emit.jump(exit, &[]);
            }
        }
    }
}
