//! Checks the bounds of a counted loop once, before it starts.
//!
//! ```text
//! for (let i = 0; i < n; i++) sum += a[i]
//!
//!                                          Check(0 >= n, or InBounds(n - 1, length)) @before
//! Loop                                     Loop
//!   i = Phi(0, i + 1)               =>       i = Phi(0, i + 1)
//!   Branch(i < n)                            Branch(i < n)
//!     Check(InBounds(i, length))               LoadElement(elements, i)
//!     LoadElement(elements, i)
//! ```
//!
//! A *counter* is an int32 that goes up or down by 1 in each turn. A loop is counted if its header
//! compares a counter with a value that does not change. Any counter is then in bounds on every
//! turn if it is on the first and on the last.
//!
//! The pass takes only the checks that run on every turn of a loop with no other way out. So the
//! new guard fails only if an old one would have. A loop that is known to be short may also lose
//! its poll.
//!
//! In the same way, packed doubles are checked once for their kind and for holes.
//!
//! No pass may move a load after this one.

use tiderace_runtime::tuning::passes::{MAX_COUNTER_DEPTH, MAX_TURNS_WITHOUT_POLL};

use super::memory::LoopWrites;
use crate::cfg::{BlockId, Cfg};
use crate::ir::{
    CheckedOp, Class, Comparison, Edge, ExitReason, Field, Graph, IntOp, Node, Op, Rep,
};
use tiderace_runtime::heap::ElementKind;

pub(super) fn run(graph: &mut Graph) {
    let cfg = Cfg::new(graph);
    let loops = cfg.blocks_of_loops();
    let writes = LoopWrites::of_loops(graph, &cfg);
    for header in cfg.ids() {
        if let Some(blocks) = loops.get(&header)
            && let Some(entry) = graph.speculative_entry(cfg[header].head)
        {
            graph.origin = graph[entry].origin;
            // Only `pop` removes an element, and it writes the length too.
            let changes = [Field::ElementKind, Field::ArrayLength];
            let keeps_elements = !changes.iter().any(|&field| writes[&header].includes(field));
            let mut counted = CountedLoop {
                graph,
                cfg: &cfg,
                header,
                entry,
                blocks,
                keeps_elements,
            };
            counted.simplify();
        }
    }

    // No later pass needs them, and their states would keep values alive.
    for entry in graph.nodes_where(|op| matches!(op, Op::LoopEntry(_))) {
        graph.remove(entry, None);
    }
}

/// Its values are `first`, `first + step` and so on, modulo 2^32.
#[derive(Clone, Copy)]
struct Counter {
    first: Node,
    step: i32,
}

/// What is known before a loop starts.
struct Turns {
    /// Whether there is any.
    is_entered: Node,
    /// If so, one less than their number, unsigned.
    last_turn: Node,
    /// Whether the test can ever fail. `i <= n` cannot if `n` is the greatest int32.
    ends: Node,
}

/// The values that an index takes in a loop that is entered.
struct Span {
    index: Node,
    /// None of them is larger, as an unsigned number.
    largest: Node,
    length: Node,
}

struct CountedLoop<'a> {
    graph: &'a mut Graph,
    cfg: &'a Cfg,
    header: BlockId,
    entry: Node,
    blocks: &'a [BlockId],
    /// It removes no element, and changes the kind of none.
    keeps_elements: bool,
}

impl CountedLoop<'_> {
    fn simplify(&mut self) {
        let Some(turns) = self.turns() else {
            return;
        };
        self.drop_poll_if_short(&turns);
        if self.has_other_exit() {
            return;
        }

        let cfg = self.cfg;
        let mut every_turn: Vec<Node> = Vec::new();
        for &block in &self.blocks[1..] {
            let is_on_every_turn = cfg[block].loop_header == Some(self.header)
                && cfg.dominates(block, cfg[self.header].back_edge());
            if is_on_every_turn {
                every_turn.extend(&cfg[block].body);
            }
        }
        let taken = every_turn
            .iter()
            .filter_map(|&node| self.take_check(node, &turns));
        let spans: Vec<Span> = taken.collect();
        if !spans.is_empty() {
            self.guard(turns.ends);
        }
        for span in &spans {
            let in_bounds = Op::InBounds(self.graph[span.length].rep());
            let fits = self.graph.pure(in_bounds, &[span.largest, span.length]);
            self.guard_if_entered(fits, &turns);
        }
        if self.keeps_elements {
            for span in &spans {
                self.trust_packed_doubles(span, &every_turn, &turns);
            }
        }
    }

    /// Takes the checks off the doubles that the loop reads within `span`. If their storage is packed,
    /// and has the last of them, then it has them all.
    fn trust_packed_doubles(&mut self, span: &Span, every_turn: &[Node], turns: &Turns) {
        let graph = &mut *self.graph;
        if graph[span.length].op != Op::Load(Field::Capacity) {
            return;
        }
        let elements = graph[span.length].operand();
        let mut has_trusted = false;
        for &node in every_turn {
            if graph[node].op != Op::CheckedDecodeDouble(ElementKind::PackedDouble) {
                continue;
            }
            let load = &graph[graph[node].operand()];
            if load.op == Op::LoadElement && load.values() == [elements, span.index] {
                graph[node].op = Op::DecodeDouble;
                graph.set_inputs(node, Edge::State, &[]);
                has_trusted = true;
            }
        }
        if !has_trusted {
            return;
        }

        let zero = graph.int32(0);
        let one = graph.int32(1);
        let end = graph.pure(Op::Int32(IntOp::Add), &[span.largest, one]);
        let end = graph.pure(Op::Select(Rep::Int32), &[turns.is_entered, end, zero]);
        let has_last = graph.add(Op::FollowsElement, &[elements, end]);
        graph.pin_before(has_last, self.entry);
        let kind = graph.add(Op::Load(Field::ElementKind), &[elements]);
        graph.pin_before(kind, self.entry);
        let packed = graph.int32(ElementKind::PackedDouble as i32);
        let is_packed = graph.pure(Op::CompareInt32(Comparison::Equal), &[kind, packed]);
        self.guard(has_last);
        self.guard_if_entered(is_packed, turns);
    }

    fn guard_if_entered(&mut self, condition: Node, turns: &Turns) {
        let always = self.graph.boolean(true);
        let holds = self.graph.pure(
            Op::Select(Rep::Bool),
            &[turns.is_entered, condition, always],
        );
        self.guard(holds);
    }

    fn guard(&mut self, condition: Node) {
        if self.graph.as_bool(condition) != Some(true) {
            let check = Op::Check(ExitReason::OutOfBounds);
            self.graph.guard_before_loop(self.entry, check, condition);
        }
    }

    fn turns(&mut self) -> Option<Turns> {
        let cfg = self.cfg;
        let mut inside = cfg[self.header]
            .successors
            .iter()
            .filter(|&&arm| self.contains(arm));
        let (Some(&body), None) = (inside.next(), inside.next()) else {
            return None;
        };
        let (mut condition, mut holds) = cfg.entry_condition(self.graph, body)?;
        if self.graph[condition].op == Op::Not {
            condition = self.graph[condition].operand();
            holds = !holds;
        }
        let is_strict = match self.graph[condition].op {
            Op::CompareInt32(Comparison::Less) => holds,
            Op::CompareInt32(Comparison::LessEqual) => !holds,
            _ => return None,
        };
        let [left, right] = self.graph[condition].operands();
        let [lesser, greater] = if holds { [left, right] } else { [right, left] };

        let counts_up = self.is_invariant(greater, MAX_COUNTER_DEPTH);
        let (counter, limit, step, extreme) = if counts_up {
            (lesser, greater, 1, i32::MAX)
        } else {
            (greater, lesser, -1, i32::MIN)
        };
        let counter = self.counter(counter, MAX_COUNTER_DEPTH)?;
        if counter.step != step || !self.is_invariant(limit, MAX_COUNTER_DEPTH) {
            return None;
        }
        let [low, high] = if counts_up {
            [counter.first, limit]
        } else {
            [limit, counter.first]
        };

        let graph = &mut *self.graph;
        let distance = graph.pure(Op::Int32(IntOp::Subtract), &[high, low]);
        if is_strict {
            let one = graph.int32(1);
            return Some(Turns {
                is_entered: graph.pure(Op::CompareInt32(Comparison::Less), &[low, high]),
                last_turn: graph.pure(Op::Int32(IntOp::Subtract), &[distance, one]),
                ends: graph.boolean(true),
            });
        }
        let extreme = graph.int32(extreme);
        let is_endless = graph.pure(Op::CompareInt32(Comparison::Equal), &[limit, extreme]);
        Some(Turns {
            is_entered: graph.pure(Op::CompareInt32(Comparison::LessEqual), &[low, high]),
            last_turn: distance,
            ends: graph.pure(Op::Not, &[is_endless]),
        })
    }

    /// The loop around it, or the next call, polls soon enough. A loop that writes keeps its poll:
    /// without that way out, Cranelift may drop a store that the code after the loop overwrites, even
    /// if the next turn reads it.
    fn drop_poll_if_short(&mut self, turns: &Turns) {
        let last_turn = self.graph.as_int32(turns.last_turn);
        let is_short = last_turn.is_some_and(|last| (0..MAX_TURNS_WITHOUT_POLL).contains(&last))
            && self.graph.as_bool(turns.ends) == Some(true);
        let is_plain = |&block: &BlockId| {
            let mut nodes = self.cfg.nodes(block);
            self.cfg[block].loop_header == Some(self.header)
                && nodes
                    .all(|node| !matches!(self.graph[node].op.class(), Class::Call | Class::Write))
        };
        if is_short && self.blocks.iter().all(is_plain) {
            for &node in &self.cfg[self.header].body {
                if self.graph[node].op == Op::Poll {
                    self.graph.remove(node, None);
                }
            }
        }
    }

    /// An exit to the interpreter does not count.
    fn has_other_exit(&self) -> bool {
        let arms = self.blocks[1..]
            .iter()
            .flat_map(|&block| &self.cfg[block].successors);
        arms.filter(|&&arm| !self.contains(arm)).any(|&arm| {
            let end = self.cfg[arm].end;
            !end.is_some_and(|end| matches!(self.graph[end].op, Op::Exit(_)))
        })
    }

    /// Removes `node` if it checks the bounds of a counter. The caller must check the span instead.
    fn take_check(&mut self, node: Node, turns: &Turns) -> Option<Span> {
        let Op::Check(_) = self.graph[node].op else {
            return None;
        };
        let condition = self.graph[node].operand();
        let Op::InBounds(_) = self.graph[condition].op else {
            return None;
        };
        let [index, length] = self.graph[condition].operands();
        if !self.is_invariant(length, MAX_COUNTER_DEPTH) {
            return None;
        }
        let Counter { first, step } = self.counter(index, MAX_COUNTER_DEPTH)?;

        // If the number of turns is in bounds too, the counter cannot have gone all the way round.
        let direction = if step > 0 {
            IntOp::Add
        } else {
            IntOp::Subtract
        };
        let max = Op::Int32(IntOp::MaxUnsigned);
        let mut largest = turns.last_turn;
        if step < 0 || self.graph.as_int32(first) != Some(0) {
            let last = self
                .graph
                .pure(Op::Int32(direction), &[first, turns.last_turn]);
            largest = self.graph.pure(max, &[first, last]);
            largest = self.graph.pure(max, &[largest, turns.last_turn]);
        }
        self.graph.remove(node, None);
        let index = self.drop_overflow_check(index).unwrap_or(index);
        Some(Span {
            index,
            largest,
            length,
        })
    }

    /// Adding a positive constant overflows only to a negative index, which has been ruled out. That
    /// says nothing of the header, which runs once more than the body.
    /// Gives the sum that takes the place of `index`, if one does.
    fn drop_overflow_check(&mut self, index: Node) -> Option<Node> {
        if self.graph[index].op != Op::CheckedInt32(CheckedOp::Add)
            || self.cfg.home(index) == self.header
        {
            return None;
        }
        let [left, right] = self.graph[index].operands();
        if self.graph.as_int32(right)? <= 0 {
            return None;
        }
        let entry_origin = self.graph.origin;
        self.graph.origin = self.graph[index].origin;
        let sum = self.graph.pure(Op::Int32(IntOp::Add), &[left, right]);
        self.graph.origin = entry_origin;
        self.graph.remove(index, Some(sum));
        Some(sum)
    }

    fn counter(&mut self, node: Node, depth: u32) -> Option<Counter> {
        let data = &self.graph[node];
        if data.op == Op::Phi(Rep::Int32) && data.control() == self.cfg[self.header].head {
            let [first, next] = data.operands();
            return Some(Counter {
                first,
                step: self.step_from(node, next)?,
            });
        }
        let (op, [left, right]) = as_sum(self.graph, node)?;
        let depth = depth.checked_sub(1)?;
        let (varying, fixed) = if self.is_invariant(right, depth) {
            (left, right)
        } else if op == IntOp::Add && self.is_invariant(left, depth) {
            (right, left)
        } else {
            return None;
        };
        let Counter { first, step } = self.counter(varying, depth)?;
        let first = self.graph.pure(Op::Int32(op), &[first, fixed]);
        Some(Counter { first, step })
    }

    fn step_from(&self, phi: Node, next: Node) -> Option<i32> {
        let (op, [left, right]) = as_sum(self.graph, next)?;
        let addend = self
            .graph
            .as_int32(right)
            .filter(|addend| matches!(addend, 1 | -1))?;
        (left == phi).then_some(if op == IntOp::Add { addend } else { -addend })
    }

    fn is_invariant(&self, node: Node, depth: u32) -> bool {
        let data = &self.graph[node];
        match data.op.class() {
            Class::Constant => true,
            Class::Pure => {
                depth > 0
                    && data
                        .values()
                        .iter()
                        .all(|&it| self.is_invariant(it, depth - 1))
            }
            _ => self
                .cfg
                .home_of(node)
                .is_some_and(|home| !self.contains(home)),
        }
    }

    fn contains(&self, block: BlockId) -> bool {
        self.cfg.is_in_loop(block, self.header)
    }
}

/// The operation and the operands of an addition or a subtraction, checked or not.
fn as_sum(graph: &Graph, node: Node) -> Option<(IntOp, [Node; 2])> {
    let op = match graph[node].op {
        Op::Int32(IntOp::Add) | Op::CheckedInt32(CheckedOp::Add) => IntOp::Add,
        Op::Int32(IntOp::Subtract) | Op::CheckedInt32(CheckedOp::Subtract) => IntOp::Subtract,
        Op::LowBits(_) => return as_sum(graph, graph[node].operand()),
        _ => return None,
    };
    Some((op, graph[node].operands()))
}
