//! The least and the greatest value of each int32 node. A range holds wherever the node is used.

use rustc_hash::FxHashMap;
use tiderace_runtime::object::ElementType;
use tiderace_runtime::string::MAX_STRING_LENGTH;

use crate::ir::{CheckedOp, Field, Graph, IntOp, Node, Op};
use crate::recurse;

#[derive(Clone, Copy)]
pub(super) struct Range {
    pub min: i64,
    pub max: i64,
}

impl Range {
    const INT32: Range = Range {
        min: i32::MIN as i64,
        max: i32::MAX as i64,
    };

    fn up_to(max: i64) -> Range {
        Range { min: 0, max }
    }

    /// The smallest range that holds all of `values`.
    fn around(values: impl IntoIterator<Item = i64>) -> Range {
        let mut range = Range {
            min: i64::MAX,
            max: i64::MIN,
        };
        for value in values {
            range.min = range.min.min(value);
            range.max = range.max.max(value);
        }
        range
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

    pub fn is_int32(self) -> bool {
        Range::INT32.min <= self.min && self.max <= Range::INT32.max
    }

    pub fn has_zero(self) -> bool {
        self.min <= 0 && 0 <= self.max
    }

    /// The greatest absolute value.
    pub fn magnitude(self) -> i64 {
        self.min.abs().max(self.max.abs())
    }

    /// The range of the low 32 bits.
    fn wrapped(self) -> Range {
        if self.is_int32() { self } else { Range::INT32 }
    }

    /// The part that passes a check for overflow.
    fn checked(self) -> Range {
        Range::around([self.min, self.max].map(|end| end.clamp(Range::INT32.min, Range::INT32.max)))
    }
}

/// The operation that gives the same result as `op` whenever its check passes, if there is one.
pub(super) fn unchecked(op: CheckedOp) -> Option<IntOp> {
    match op {
        CheckedOp::Add => Some(IntOp::Add),
        CheckedOp::Subtract => Some(IntOp::Subtract),
        CheckedOp::Multiply => Some(IntOp::Multiply),
        CheckedOp::Divide | CheckedOp::Remainder => None,
    }
}

/// Computes each range when it is first asked for.
#[derive(Default)]
pub(super) struct Ranges {
    known: FxHashMap<Node, Range>,
}

impl Ranges {
    pub fn of(&mut self, graph: &Graph, node: Node) -> Range {
        if let Some(&range) = self.known.get(&node) {
            return range;
        }
        let range = recurse(|| self.compute(graph, node));
        self.known.insert(node, range);
        range
    }

    fn compute(&mut self, graph: &Graph, node: Node) -> Range {
        let data = &graph[node];
        match data.op {
            Op::Int32Constant(int) => Range::around([int.into()]),
            Op::Int32(op) => {
                let [left, right] = data.operands();
                self.exact(graph, op, left, right).wrapped()
            }
            Op::CheckedInt32(op) => {
                let [left, right] = data.operands();
                match unchecked(op) {
                    Some(op) => self.exact(graph, op, left, right).checked(),
                    None if op == CheckedOp::Remainder => self.remainder(graph, left, right),
                    None => Range::INT32,
                }
            }
            Op::LowBits(_) => match graph[data.operand()].op {
                // Its check may yet be dropped.
                Op::CheckedInt32(op) if unchecked(op).is_some() => Range::INT32,
                _ => self.of(graph, data.operand()),
            },
            Op::Phi(_) if graph[data.control()].op == Op::Merge => self.union(graph, data.values()),
            Op::Select(_) => {
                let [_condition, yes, no] = data.operands();
                self.union(graph, &[yes, no])
            }
            Op::LoadTyped(ElementType::Uint8 | ElementType::Uint8Clamped) => {
                Range::up_to(u8::MAX.into())
            }
            Op::LoadTyped(ElementType::Uint16) | Op::CodeUnitAt => Range::up_to(u16::MAX.into()),
            Op::LoadTyped(ElementType::Int8 | ElementType::Int16) => Range {
                min: i16::MIN.into(),
                max: i16::MAX.into(),
            },
            Op::Load(Field::StringLength) => Range::up_to(MAX_STRING_LENGTH as i64),
            Op::Uint32Remainder(divisor) => Range::up_to(i64::from(divisor) - 1),
            Op::CountLeadingZeros => Range::up_to(32),
            _ => Range::INT32,
        }
    }

    fn union(&mut self, graph: &Graph, values: &[Node]) -> Range {
        let ranges = values.iter().map(|&value| self.of(graph, value));
        Range::around(ranges.flat_map(|range| [range.min, range.max]))
    }

    /// A remainder is smaller than the divisor, and has the sign of the dividend.
    fn remainder(&mut self, graph: &Graph, dividend: Node, divisor: Node) -> Range {
        let max = (self.of(graph, divisor).magnitude() - 1).max(0);
        let min = if self.of(graph, dividend).min < 0 {
            -max
        } else {
            0
        };
        Range { min, max }
    }

    /// The range of a result before it wraps.
    pub fn exact(&mut self, graph: &Graph, op: IntOp, left: Node, right: Node) -> Range {
        let shift = graph.as_int32(right).map(|shift| shift & 31);
        let left = self.of(graph, left);
        let right = self.of(graph, right);
        let max_if_natural = |range: Range| (range.min >= 0).then_some(range.max);
        match (op, shift) {
            (IntOp::Add, _) => left.combine(right, |left, right| left + right),
            (IntOp::Subtract, _) => left.combine(right, |left, right| left - right),
            (IntOp::Multiply, _) => left.combine(right, |left, right| left * right),
            (IntOp::Min, _) => left.combine(right, i64::min),
            (IntOp::Max, _) => left.combine(right, i64::max),
            (IntOp::And, _) => {
                let smaller_mask = [left, right].into_iter().filter_map(max_if_natural).min();
                smaller_mask.map_or(Range::INT32, Range::up_to)
            }
            (IntOp::Or | IntOp::Xor, _) if left.min >= 0 && right.min >= 0 => {
                let all_ones = (left.max.max(right.max) as u64 + 1).next_power_of_two() - 1;
                Range::up_to(all_ones as i64)
            }
            (IntOp::ShiftLeft, Some(shift)) => {
                Range::around([left.min << shift, left.max << shift])
            }
            (IntOp::ShiftRight, Some(shift)) => {
                Range::around([left.min >> shift, left.max >> shift])
            }
            (IntOp::ShiftRight, None) => Range::around([left.min, left.max, 0]),
            (IntOp::ShiftRightUnsigned, _) => {
                let max = max_if_natural(left).unwrap_or(u32::MAX.into());
                Range::up_to(max >> shift.unwrap_or(0))
            }
            (IntOp::Or | IntOp::Xor | IntOp::ShiftLeft | IntOp::MaxUnsigned, _) => Range::INT32,
        }
    }
}
