//! Removes checks for overflow, minus zero and bounds that the ranges of integers, or the uses of a result, make needless.

use rustc_hash::FxHashMap;
use tiderace_runtime::object::ElementType;
use tiderace_runtime::string::MAX_STRING_LENGTH;

use super::knowledge::Dominated;
use crate::cfg::{BlockId, Cfg};
use crate::ir::*;
use crate::recurse;

/// A sum may wrap only while JavaScript's own, in doubles, would be exact: this many levels over products of this size.
const MAX_WRAPPED_DEPTH: u32 = 8;
const MAX_WRAPPED_PRODUCT: i64 = 1 << 36;

#[derive(Clone, Copy)]
struct Range {
    min: i64,
    max: i64,
}

impl Range {
    const INT32: Range = Range { min: i32::MIN as i64, max: i32::MAX as i64 };

    fn up_to(max: i64) -> Range {
        Range { min: 0, max }
    }

    fn around(values: impl IntoIterator<Item = i64>) -> Range {
        let empty = Range { min: i64::MAX, max: i64::MIN };
        values.into_iter().fold(empty, |range, value| Range { min: range.min.min(value), max: range.max.max(value) })
    }

    /// For an operation that is monotonic in each operand.
    fn combine(self, other: Range, op: impl Fn(i64, i64) -> i64) -> Range {
        Range::around([
            op(self.min, other.min),
            op(self.min, other.max),
            op(self.max, other.min),
            op(self.max, other.max),
        ])
    }

    fn is_int32(self) -> bool {
        Range::INT32.min <= self.min && self.max <= Range::INT32.max
    }

    fn has_zero(self) -> bool {
        self.min <= 0 && 0 <= self.max
    }

    fn wrapped(self) -> Range {
        if self.is_int32() { self } else { Range::INT32 }
    }
}

pub(super) fn run(graph: &mut Graph) {
    let cfg = Cfg::new(graph);
    let mut ranges = Ranges { graph, known: FxHashMap::default(), bounded: Dominated::default() };
    // First, while every unchecked sum is one whose result is meant to wrap.
    let mut depths = FxHashMap::default();
    cfg.ids().rev().flat_map(|id| cfg.nodes(id).rev()).for_each(|node| ranges.let_wrap(node, &mut depths));
    ranges.known.clear();
    for id in cfg.ids() {
        cfg.entry_condition(ranges.graph, id)
            .into_iter()
            .for_each(|(condition, holds)| ranges.learn(id, condition, holds));
        cfg.nodes(id).for_each(|node| ranges.remove_needless(&cfg, id, node));
    }
}

struct Ranges<'a> {
    graph: &'a mut Graph,
    /// These hold wherever the value is used.
    known: FxHashMap<Node, Range>,
    /// The integers that can take a step of 1 or of -1, because a comparison found another on that side.
    bounded: Dominated<(Node, i32), ()>,
}

fn unchecked(op: CheckedOp) -> Option<IntOp> {
    match op {
        CheckedOp::Add => Some(IntOp::Add),
        CheckedOp::Subtract => Some(IntOp::Subtract),
        CheckedOp::Multiply => Some(IntOp::Multiply),
        CheckedOp::Divide | CheckedOp::Remainder => None,
    }
}

impl Ranges<'_> {
    fn of(&mut self, node: Node) -> Range {
        self.known.get(&node).copied().unwrap_or_else(|| {
            let range = recurse(|| self.compute(node));
            self.known.insert(node, range);
            range
        })
    }

    fn compute(&mut self, node: Node) -> Range {
        let values = Nodes::from_slice(self.graph[node].values());
        match self.graph[node].op {
            Op::Int32Constant(int) => Range::around([int.into()]),
            Op::Int32(op) => self.exact(op, values[0], values[1]).wrapped(),
            Op::CheckedInt32(CheckedOp::Remainder) => {
                let (dividend, divisor) = (self.of(values[0]), self.of(values[1]));
                let most = (divisor.min.abs().max(divisor.max.abs()) - 1).max(0);
                Range { min: if dividend.min < 0 { -most } else { 0 }, max: most }
            }
            Op::CheckedInt32(op) => unchecked(op).map_or(Range::INT32, |op| {
                let Range { min, max } = self.exact(op, values[0], values[1]);
                Range::around([min, max].map(|end| end.clamp(Range::INT32.min, Range::INT32.max)))
            }),
            Op::Phi(_) if self.graph[self.graph[node].control()].op == Op::Merge => self.union(&values),
            Op::Select(_) => self.union(&values[1..]),
            Op::LoadTyped(ElementType::Uint8 | ElementType::Uint8Clamped) => Range::up_to(u8::MAX.into()),
            Op::LoadTyped(ElementType::Uint16) | Op::CodeUnitAt => Range::up_to(u16::MAX.into()),
            Op::LoadTyped(ElementType::Int8 | ElementType::Int16) => {
                Range { min: i16::MIN.into(), max: i16::MAX.into() }
            }
            Op::Load(Field::StringLength) => Range::up_to(MAX_STRING_LENGTH as i64),
            Op::CountLeadingZeros => Range::up_to(32),
            _ => Range::INT32,
        }
    }

    fn union(&mut self, values: &[Node]) -> Range {
        Range::around(values.iter().map(|&value| self.of(value)).flat_map(|range| [range.min, range.max]))
    }

    /// The range of the result before it wraps.
    fn exact(&mut self, op: IntOp, left: Node, right: Node) -> Range {
        let shift = self.graph.as_int32(right).map(|shift| shift & 31);
        let (left, right) = (self.of(left), self.of(right));
        let natural_max = |range: Range| (range.min >= 0).then_some(range.max);
        match (op, shift) {
            (IntOp::Add, _) => left.combine(right, |left, right| left + right),
            (IntOp::Subtract, _) => left.combine(right, |left, right| left - right),
            (IntOp::Multiply, _) => left.combine(right, |left, right| left * right),
            (IntOp::Min, _) => left.combine(right, i64::min),
            (IntOp::Max, _) => left.combine(right, i64::max),
            (IntOp::And, _) => {
                [left, right].into_iter().filter_map(natural_max).min().map_or(Range::INT32, Range::up_to)
            }
            (IntOp::Or, _) if right.min == 0 && right.max == 0 => left,
            (IntOp::Or | IntOp::Xor, _) if left.min >= 0 && right.min >= 0 => {
                Range::up_to((left.max.max(right.max) as u64 + 1).next_power_of_two() as i64 - 1)
            }
            (IntOp::ShiftLeft, Some(shift)) => Range::around([left.min << shift, left.max << shift]),
            (IntOp::ShiftRight, Some(shift)) => Range::around([left.min >> shift, left.max >> shift]),
            (IntOp::ShiftRight, None) => Range::around([left.min, left.max, 0]),
            (IntOp::ShiftRightUnsigned, _) => {
                Range::up_to(natural_max(left).unwrap_or(u32::MAX.into()) >> shift.unwrap_or(0))
            }
            _ => Range::INT32,
        }
    }

    /// Drops the check of a result of which only the low 32 bits are used.
    fn let_wrap(&mut self, node: Node, depths: &mut FxHashMap<Node, u32>) {
        let Op::CheckedInt32(op) = self.graph[node].op else { return };
        let (Some(op), [left, right]) = (unchecked(op), self.graph[node].operands()) else { return };
        let depth_of = |user: Node| match self.graph[user].op {
            Op::Int32(IntOp::Multiply | IntOp::Min | IntOp::Max | IntOp::MaxUnsigned) => u32::MAX,
            Op::Int32(_) => depths.get(&user).copied().unwrap_or(0),
            Op::StoreTyped(_) if self.graph[user].values()[1] != node => 0,
            _ => u32::MAX,
        };
        let depth = self.graph.users(node, Edge::Value).map(depth_of).max().unwrap_or(0);
        let exact = self.exact(op, left, right);
        if depth < MAX_WRAPPED_DEPTH && exact.min.abs().max(exact.max.abs()) <= MAX_WRAPPED_PRODUCT {
            // A node of its own, so that the users that it was judged by are its only ones.
            self.graph.origin = self.graph[node].origin;
            let wrapping = self.graph.add(Op::Int32(op), &[left, right]);
            depths.insert(wrapping, depth + 1);
            self.graph.remove(node, Some(wrapping));
        }
    }

    fn learn(&mut self, block: BlockId, condition: Node, holds: bool) {
        let values = self.graph[condition].values();
        let (lesser, greater) = match (self.graph[condition].op, holds) {
            (Op::Not, _) => return self.learn(block, values[0], !holds),
            (Op::CompareInt32(Comparison::Less), true) => (values[0], Some(values[1])),
            (Op::CompareInt32(Comparison::LessEqual), false) => (values[1], Some(values[0])),
            (Op::InBounds(Rep::Int32), true) => (values[0], None),
            _ => return,
        };
        self.bounded.insert(block, (lesser, 1), ());
        greater.into_iter().for_each(|greater| self.bounded.insert(block, (greater, -1), ()));
    }

    fn decide(&mut self, condition: Node) -> Option<bool> {
        let (op, values) = (self.graph[condition].op, Nodes::from_slice(self.graph[condition].values()));
        let mut ranges = || (self.of(values[0]), self.of(values[1]));
        match op {
            Op::Not => self.decide(values[0]).map(|holds| !holds),
            Op::InBounds(Rep::Int32) => {
                let (index, length) = ranges();
                (index.min >= 0 && index.max < length.min).then_some(true)
            }
            Op::CompareInt32(Comparison::Less) => {
                let (left, right) = ranges();
                (left.max < right.min || left.min >= right.max).then_some(left.max < right.min)
            }
            _ => None,
        }
    }

    fn remove_needless(&mut self, cfg: &Cfg, block: BlockId, node: Node) {
        match self.graph[node].op {
            Op::Check(_) => match self.decide(self.graph[node].operand()) {
                Some(true) => self.graph.remove(node, None),
                _ => self.learn(block, self.graph[node].operand(), true),
            },
            Op::CheckedInt32(op) => {
                let (Some(op), [left, right]) = (unchecked(op), self.graph[node].operands()) else { return };
                let step = self.graph.as_int32(right).and_then(|step| match op {
                    IntOp::Add => Some(step),
                    IntOp::Subtract => step.checked_neg(),
                    _ => None,
                });
                let is_bounded = step.is_some_and(|step| self.bounded.get(cfg, block, &(left, step)).is_some());
                let (first, second) = (self.of(left), self.of(right));
                let may_be_minus_zero =
                    op == IntOp::Multiply && (first.has_zero() && second.min < 0 || second.has_zero() && first.min < 0);
                if is_bounded || (self.exact(op, left, right).is_int32() && !may_be_minus_zero) {
                    self.graph.origin = self.graph[node].origin;
                    let result = self.graph.pure(Op::Int32(op), &[left, right]);
                    self.graph.remove(node, Some(result));
                }
            }
            _ => {}
        }
    }
}
