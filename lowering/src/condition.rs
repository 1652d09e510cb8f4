//! Conditions. Each is emitted where it is branched on, and becomes a value only if something needs
//! one.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{I8, I32, I64};
use cranelift_codegen::ir::{self, Block, InstBuilder};
use tiderace_graph::ir::{Comparison, Edge, Field, Node, Op, Rep, Type};
use tiderace_runtime::Value;
use tiderace_runtime::heap::{CellKind, Header};
use tiderace_runtime::native::SlowPath;
use tiderace_runtime::string::JsString;
use tiderace_runtime::value::{DOUBLE_OFFSET, INT32_TAG, NOT_CELL_MASK, UNDEFINED_BIT};

use crate::function::Lowering;

const NEGATIVE_ZERO: u64 = (-0.0f64).to_bits() + DOUBLE_OFFSET;

impl Lowering<'_> {
    /// With all that the checks on the way here have shown.
    pub fn type_of(&self, node: Node) -> Type {
        self.knowledge.type_of(self.here(), node)
    }

    pub fn is_used_as_value(&self, condition: Node) -> bool {
        self.graph
            .users(condition, Edge::Value)
            .any(|user| !matches!(self.graph[user].op, Op::Check(_) | Op::Branch(_) | Op::Not))
    }

    pub fn materialize(&mut self, condition: Node) -> ir::Value {
        self.without_branching(condition).unwrap_or_else(|| {
            let (yes, no) = (self.emit.new_block(), self.emit.new_block());
            self.branch_on(condition, yes, no);
            self.emit.answer(yes, no)
        })
    }

    fn without_branching(&mut self, condition: Node) -> Option<ir::Value> {
        let data = &self.graph[condition];
        let (op, values) = (data.op, data.values());
        let int_comparison = match op {
            Op::CompareInt32(Comparison::Equal) | Op::SameBits => IntCC::Equal,
            Op::CompareInt32(Comparison::Less) => IntCC::SignedLessThan,
            Op::CompareInt32(Comparison::LessEqual) => IntCC::SignedLessThanOrEqual,
            Op::InBounds(_) => IntCC::UnsignedLessThan,
            Op::CompareFloat64(comparison) => {
                let [left, right] = self.operands(condition);
                let comparison = match comparison {
                    Comparison::Equal => FloatCC::Equal,
                    Comparison::Less => FloatCC::LessThan,
                    Comparison::LessEqual => FloatCC::LessThanOrEqual,
                };
                return Some(self.emit.ins().fcmp(comparison, left, right));
            }
            Op::Not => {
                return self
                    .without_branching(values[0])
                    .map(|holds| self.emit.equals(holds, 0));
            }
            Op::Is(ty) if !(ty & self.type_of(values[0])).may_be(Type::CELL) => {
                let [value] = self.operands(condition);
                return Some(self.is_immediate(value, ty & self.type_of(values[0])));
            }
            _ if op.class() == tiderace_graph::ir::Class::Constant => {
                return Some(self.value(condition));
            }
            _ => return self.computed(condition),
        };
        let [mut left, right] = self.operands(condition);
        if op == Op::InBounds(Rep::Word) {
            left = self.emit.ins().sextend(I64, left);
        }
        Some(self.emit.ins().icmp(int_comparison, left, right))
    }

    /// Ends the current block.
    pub fn branch_on(&mut self, condition: Node, yes: Block, no: Block) {
        let data = &self.graph[condition];
        if data.op == Op::Not {
            return self.branch_on(data.operand(), no, yes);
        }
        if let Some(holds) = self.without_branching(condition) {
            return self.emit.branch(holds, yes, no);
        }
        let (value, ty) = (self.value(data.operand()), self.type_of(data.operand()));
        let holds = match data.op {
            Op::Is(asked) => return self.branch_on_type(value, ty, asked, yes, no),
            Op::Truthy => return self.branch_on_truth(value, ty, yes, no),
            Op::StrictEqual => return self.branch_on_equality(condition, yes, no),
            Op::IsShape(shapes) => {
                let (last, others) = self.graph.tables[shapes]
                    .ids
                    .split_last()
                    .expect("a set has a shape");
                for shape in others {
                    let is_shape = self.emit.equals(value, shape.0.into());
                    self.emit.leave_if(is_shape, yes);
                }
                self.emit.equals(value, last.0.into())
            }
            Op::IsTypedArray(element) => {
                // The kind and the flags are neighbours, and the low flags are not part of the
                // type.
                self.leave_unless_cell(value, ty, no);
                let both = self
                    .emit
                    .load(ir::types::I16, value, Field::CellKind.offset());
                let both = self.emit.ins().band_imm_u(both, 0xf0ff);
                self.emit.equals(
                    both,
                    Header::bits(CellKind::TypedArray, 0, element.flags()) >> 32,
                )
            }
            Op::IsClosureOf => {
                let closure = self.emit.new_block();
                self.branch_on_type(value, ty, Type::CLOSURE, closure, no);
                self.emit.switch_to_block(closure);
                let ([_, expected], actual) = (
                    self.operands(condition),
                    self.load_field(Field::ClosureData, value),
                );
                self.emit.ins().icmp(IntCC::Equal, actual, expected)
            }
            Op::LooselySame => {
                let [left, right] = self.operands(condition);
                let is_same = self.emit.ins().icmp(IntCC::Equal, left, right);
                self.emit.leave_if(is_same, yes);
                let both = self.emit.ins().bor(left, right);
                self.emit.equals(both, Value::UNDEFINED.bits())
            }
            op => unreachable!("{op:?} is no condition"),
        };
        self.emit.branch(holds, yes, no);
    }

    pub fn is_int32(&mut self, value: ir::Value) -> ir::Value {
        self.emit
            .compare(value, IntCC::UnsignedGreaterThanOrEqual, INT32_TAG)
    }

    pub fn is_number(&mut self, value: ir::Value) -> ir::Value {
        self.emit
            .compare(value, IntCC::UnsignedGreaterThanOrEqual, DOUBLE_OFFSET)
    }

    pub fn is_double(&mut self, value: ir::Value) -> ir::Value {
        self.emit.is_between(value, DOUBLE_OFFSET, INT32_TAG - 1)
    }

    /// Whether `value` is among the kinds in `ty` that are no cells.
    fn is_immediate(&mut self, value: ir::Value, ty: Type) -> ir::Value {
        let number = match ty & Type::NUMBER {
            Type::NUMBER => Some(self.is_number(value)),
            Type::INT32 => Some(self.is_int32(value)),
            Type::DOUBLE => Some(self.is_double(value)),
            _ => None,
        };
        let nullish = match ty & Type::NULLISH {
            Type::NULLISH => Some(self.emit.ins().band_imm_s(value, !UNDEFINED_BIT as i64))
                .zip(Some(Value::NULL)),
            Type::UNDEFINED => Some((value, Value::UNDEFINED)),
            Type::NULL => Some((value, Value::NULL)),
            _ => None,
        };
        let nullish = nullish.map(|(bits, expected)| self.emit.equals(bits, expected.bits()));
        let boolean = ty.may_be(Type::BOOLEAN).then(|| {
            self.emit
                .is_between(value, Value::FALSE.bits(), Value::TRUE.bits())
        });
        let hole = ty
            .may_be(Type::HOLE)
            .then(|| self.emit.equals(value, Value::HOLE.bits()));
        let any = [number, nullish, boolean, hole]
            .into_iter()
            .flatten()
            .reduce(|left, right| self.emit.ins().bor(left, right));
        any.unwrap_or_else(|| self.emit.ins().iconst(I8, 0))
    }

    fn leave_unless_cell(&mut self, value: ir::Value, ty: Type, block: Block) {
        if ty.may_be(Type::VALUE - Type::CELL) {
            let tags = self.emit.ins().band_imm_s(value, NOT_CELL_MASK as i64);
            self.emit.leave_if(tags, block);
        }
        if ty.may_be(Type::HOLE) {
            self.emit.leave_unless(value, block);
        }
    }

    /// `value` is known to be of type `ty`.
    pub fn branch_on_type(
        &mut self,
        value: ir::Value,
        ty: Type,
        asked: Type,
        yes: Block,
        no: Block,
    ) {
        let (passing, failing) = (ty & asked, ty - asked);
        let has_passing_immediates = !passing.is(Type::CELL);
        if has_passing_immediates && !failing.may_be(Type::CELL) {
            let fails = self.is_immediate(value, failing);
            return self.emit.branch(fails, no, yes);
        }
        let immediate = if has_passing_immediates {
            self.emit.new_block()
        } else {
            no
        };
        self.leave_unless_cell(value, ty, immediate);
        if failing.may_be(Type::CELL) {
            let passes = self.has_kind(value, passing);
            self.emit.branch(passes, yes, no);
        } else {
            self.emit.jump(yes, &[]);
        }
        if has_passing_immediates {
            self.emit.switch_to_block(immediate);
            let passes = self.is_immediate(value, passing);
            self.emit.branch(passes, yes, no);
        }
    }

    fn has_kind(&mut self, cell: ir::Value, ty: Type) -> ir::Value {
        let kinds = CellKind::ALL
            .into_iter()
            .filter(|&kind| Type::of_cell(kind).is(ty));
        let mask = kinds.fold(0u32, |mask, kind| mask | 1 << kind as u32);
        let (low, count, kind) = (
            mask.trailing_zeros(),
            mask.count_ones(),
            self.load_field(Field::CellKind, cell),
        );
        match count {
            0 => self.emit.ins().iconst(I8, 0),
            1 => self.emit.equals(kind, low.into()),
            _ if (mask >> low).trailing_ones() != count => {
                let mask = self.emit.ins().iconst(I32, i64::from(mask));
                let shifted = self.emit.ins().ushr(mask, kind);
                self.emit.ins().band_imm_u(shifted, 1)
            }
            _ if (low + count) as usize == CellKind::ALL.len() => {
                self.emit
                    .compare(kind, IntCC::UnsignedGreaterThanOrEqual, low.into())
            }
            _ => self
                .emit
                .is_between(kind, low.into(), (low + count - 1).into()),
        }
    }

    fn branch_on_truth(&mut self, value: ir::Value, ty: Type, yes: Block, no: Block) {
        if ty.may_be(Type::BOOLEAN) {
            let is_true = self.emit.equals(value, Value::TRUE.bits());
            self.emit.leave_if(is_true, yes);
        }
        if ty.is(Type::BOOLEAN | Type::NULLISH | Type::HOLE) {
            return self.emit.jump(no, &[]);
        }
        let is_small = self.emit.compare(
            value,
            IntCC::UnsignedLessThanOrEqual,
            Value::UNDEFINED.bits(),
        );
        self.emit.leave_if(is_small, no);
        let [number, primitive, double] = [(); 3].map(|()| self.emit.new_block());
        let (other, is_number) = (self.emit.cold_block(), self.is_number(value));
        self.emit.leave_if(is_number, number);
        let is_object = self.has_kind(value, Type::OBJECT);
        self.emit.branch(is_object, yes, primitive);

        self.emit.switch_to_block(primitive);
        let is_string = self.has_kind(value, Type::STRING);
        self.emit.leave_unless(is_string, other);
        let length = self.load_field(Field::StringLength, value);
        self.emit.branch(length, yes, no);

        self.emit.switch_to_block(other);
        let is_truthy = self.slow_path(SlowPath::Truthy, &[value]);
        self.emit.branch(is_truthy, yes, no);

        self.emit.switch_to_block(number);
        let (is_int, int) = (self.is_int32(value), self.emit.ins().ireduce(I32, value));
        self.emit.leave_unless(is_int, double);
        self.emit.branch(int, yes, no);

        self.emit.switch_to_block(double);
        let [is_nan, is_zero] =
            [Value::NAN.bits(), NEGATIVE_ZERO].map(|falsy| self.emit.equals(value, falsy));
        self.emit.leave_if(is_nan, no);
        self.emit.branch(is_zero, no, yes);
    }

    /// Numbers are canonical, so only NaN, the two zeroes, strings and BigInts need more than their
    /// bits compared.
    fn branch_on_equality(&mut self, condition: Node, yes: Block, no: Block) {
        let ([left, right], types) = (
            self.operands(condition),
            self.graph[condition]
                .operands::<2>()
                .map(|it| self.type_of(it)),
        );
        let both_may_be = |ty| types.iter().all(|operand| operand.may_be(ty));
        let (same, slow) = (
            if both_may_be(Type::DOUBLE) {
                self.emit.new_block()
            } else {
                yes
            },
            self.emit.cold_block(),
        );
        let difference = self.emit.ins().bxor(left, right);
        self.emit.leave_unless(difference, same);
        if both_may_be(Type::NUMBER) {
            let may_be_zeroes = self
                .emit
                .equals(difference, NEGATIVE_ZERO ^ Value::int(0).bits());
            self.emit.leave_if(may_be_zeroes, slow);
        }
        self.leave_unless_cell(left, types[0], no);
        self.leave_unless_cell(right, types[1], no);
        let strings = self.emit.new_block();
        for cell in [left, right]
            .into_iter()
            .zip(types)
            .filter(|(_, ty)| !(*ty & Type::CELL).is(Type::STRING))
        {
            let (is_string, other) = (self.has_kind(cell.0, Type::STRING), self.emit.new_block());
            let next = self.emit.new_block();
            self.emit.branch(is_string, next, other);
            self.emit.switch_to_block(other);
            let is_bigint = self.has_kind(cell.0, Type::BIGINT);
            self.emit.branch(is_bigint, slow, no);
            self.emit.switch_to_block(next);
        }
        self.emit.jump(strings, &[]);

        self.emit.switch_to_block(strings);
        let flags = [left, right].map(|string| self.load_field(Field::Flags, string));
        let shared = self.emit.ins().band(flags[0], flags[1]);
        let are_interned = self
            .emit
            .ins()
            .band_imm_u(shared, i64::from(JsString::INTERNED));
        self.emit.leave_if(are_interned, no);
        let lengths = [left, right].map(|string| self.load_field(Field::StringLength, string));
        let are_as_long = self.emit.ins().icmp(IntCC::Equal, lengths[0], lengths[1]);
        self.emit.branch(are_as_long, slow, no);

        self.emit.switch_to_block(slow);
        let are_equal = self.slow_path(SlowPath::StrictEqual, &[left, right]);
        self.emit.branch(are_equal, yes, no);
        if same != yes {
            self.emit.switch_to_block(same);
            let is_nan = self.emit.equals(left, Value::NAN.bits());
            self.emit.branch(is_nan, no, yes);
        }
    }
}
