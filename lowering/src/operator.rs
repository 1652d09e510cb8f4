//! How each operator is lowered.
//!
//! The `match` has no wildcard, so an operator without an arm does not compile. An arm names the
//! operands and calls a method of the operator's family. It either gives the node's value, or
//! returns because the node has none.
#![deny(clippy::wildcard_enum_match_arm)]

use cranelift_codegen::ir::InstBuilder;
use cranelift_codegen::ir::types::{F64, I32, I64};
use tiderace_graph::ir::{Node, Op, Rep};

use crate::condition::{Compare, Condition, Test};
use crate::function::Lowering;
use crate::number::NumberRep;

impl Lowering<'_> {
    pub fn lower_node(&mut self, node: Node) {
        let data = &self.graph[node];
        let result = match data.op {
            // The walk makes the blocks and their parameters, and the prologue those of the
            // function.
            Op::Dead
            | Op::Start
            | Op::Merge
            | Op::Loop
            | Op::IfTrue
            | Op::IfFalse
            | Op::IfCase(_)
            | Op::IfSuccess
            | Op::Phi(_)
            | Op::EffectPhi
            | Op::Parameter(_) => return,

            // These only describe the interpreter's state, which the exits read from the graph.
            Op::FrameState(_) | Op::VirtualCell(..) | Op::LoopEntry(_) => return,

            // Constants
            Op::Constant(value, _) => return self.define_constant(node, value.bits()),
            Op::Int32Constant(int) => return self.define_constant(node, (int as u32).into()),
            Op::Float64Constant(bits) => return self.define_constant(node, bits),
            Op::BoolConstant(boolean) => return self.define_constant(node, boolean.into()),
            Op::ShapeConstant(shape) => return self.define_constant(node, shape.0.into()),
            Op::Address(address) => return self.define_constant(node, address as u64),

            // Control
            Op::IfException => self.take_exception(),
            Op::Branch(bias) => return self.branch(data.operand(), bias),
            Op::Switch(table) => {
                let [int] = self.operands(node);
                return self.switch(table, int);
            }
            Op::Return => {
                let [result] = self.operands(node);
                self.emit.ins().return_(&[result]);
                return;
            }
            Op::Throw => {
                let [exception] = self.operands(node);
                return self.throw(exception);
            }
            Op::Exit(_) => {
                let exit = self.exit_of(node);
                return self.emit.jump(exit, &[]);
            }
            Op::Check(_) => {
                let exit = self.exit_of(node);
                return self.check(data.operand(), exit);
            }
            Op::Poll => return self.poll(node),

            // Changes of representation
            Op::Tag(Rep::Float64) if self.graph[data.operand()].op == Op::Uint32ToFloat64 => {
                let [unsigned] = self.operands(data.operand());
                self.tag_uint32(unsigned)
            }
            Op::Tag(rep) => {
                let [untagged] = self.operands(node);
                self.tag(rep, untagged)
            }
            Op::UntagInt32 => {
                let [tagged] = self.operands(node);
                self.emit.ins().ireduce(I32, tagged)
            }
            Op::Int32ToFloat64 => {
                let [int] = self.operands(node);
                self.emit.ins().fcvt_from_sint(F64, int)
            }
            Op::Uint32ToFloat64 => {
                let [unsigned] = self.operands(node);
                let wide = self.emit.widen(unsigned);
                self.emit.ins().fcvt_from_sint(F64, wide)
            }
            Op::Truncate => {
                let [float] = self.operands(node);
                self.truncate(float)
            }
            // It only tells the passes how an int32 is used.
            Op::LowBits(_) => self.value(data.operand()),
            Op::EncodeDouble => {
                let [float] = self.operands(node);
                self.encode_element(float)
            }
            Op::DecodeElement => {
                let [element] = self.operands(node);
                self.decode_element(element)
            }
            Op::CheckedToInt32 => {
                let [tagged] = self.operands(node);
                let exit = self.exit_of(node);
                self.checked_to_int32(tagged, exit)
            }
            Op::CheckedRawToInt32 => {
                let [raw] = self.operands(node);
                let exit = self.exit_of(node);
                self.checked_raw_to_int32(raw, exit)
            }
            Op::CheckedToFloat64(accepts) => {
                let [tagged] = self.operands(node);
                let exit = self.exit_of(node);
                self.checked_to_number(tagged, accepts, NumberRep::Float64, exit)
            }
            Op::CheckedTruncate(accepts) => {
                let [tagged] = self.operands(node);
                let exit = self.exit_of(node);
                self.checked_to_number(tagged, accepts, NumberRep::Truncated, exit)
            }
            Op::CheckedFloat64ToInt32 => {
                let [float] = self.operands(node);
                let exit = self.exit_of(node);
                self.checked_float64_to_int32(float, exit)
            }
            Op::CheckedDecodeDouble(_) => {
                let [element] = self.operands(node);
                let exit = self.exit_of(node);
                self.checked_decode_double(element, exit)
            }
            Op::CheckedTypedLength => {
                let [length] = self.operands(node);
                let exit = self.exit_of(node);
                self.checked_typed_length(length, exit)
            }

            // Arithmetic
            Op::Select(_) => {
                let [condition, if_true, if_false] = self.operands(node);
                self.emit.ins().select(condition, if_true, if_false)
            }
            Op::Int32(op) => {
                let [left, right] = self.operands(node);
                self.integer_operation(op, left, right)
            }
            Op::CheckedInt32(op) => {
                let [left, right] = self.inputs(node);
                let exit = self.exit_of(node);
                self.checked_operation(node, op, left, right, exit)
            }
            Op::Uint32Remainder(divisor) => {
                let [unsigned] = self.operands(node);
                self.unsigned_remainder(unsigned, divisor)
            }
            Op::CountLeadingZeros => {
                let [int] = self.operands(node);
                self.emit.ins().clz(int)
            }
            Op::Float64(op) => {
                let [left, right] = self.inputs(node);
                self.float64_operation(op, left, right)
            }
            Op::Float64Unary(op) => {
                let [float] = self.operands(node);
                self.float64_unary(op, float)
            }
            Op::Float64Function => {
                let [function, float] = self.operands(node);
                self.float64_function(function, float)
            }

            // Conditions, which are emitted where they are branched on
            Op::Not => return self.define_condition(node, Condition::Not(data.operand())),
            Op::CompareInt32(comparison) => {
                return self.define_comparison(node, Compare::Int32(comparison));
            }
            Op::CompareFloat64(comparison) => {
                return self.define_comparison(node, Compare::Float64(comparison));
            }
            Op::InBounds(length) => return self.define_comparison(node, Compare::InBounds(length)),
            Op::SameBits => return self.define_comparison(node, Compare::SameBits),
            Op::Is(ty) => return self.define_test(node, Test::Is(ty)),
            Op::IsShape(shapes) => return self.define_test(node, Test::IsShape(shapes)),
            Op::IsTypedArray(ty) => return self.define_test(node, Test::IsTypedArray(ty)),
            Op::IsClosureOf => {
                let [_, function] = data.operands();
                return self.define_test(node, Test::IsClosureOf(function));
            }
            Op::Truthy => return self.define_test(node, Test::Truthy),
            Op::LooselySame => {
                let [_, right] = data.operands();
                return self.define_test(node, Test::LooselySame(right));
            }
            Op::StrictEqual => {
                let [_, right] = data.operands();
                return self.define_test(node, Test::StrictEqual(right));
            }
            Op::EqualsAtom(length, _) => {
                let [_, atom] = data.operands();
                return self.define_test(node, Test::EqualsAtom(atom, length));
            }

            // Objects and their elements
            Op::Allocate(layout) => self.allocate(layout, data.values()),
            Op::Load(field) => {
                let [cell] = self.operands(node);
                self.load_field(field, cell)
            }
            Op::Store(field) => {
                let [cell, stored] = self.inputs(node);
                return self.store_field(field, cell, stored);
            }
            Op::LoadElement => {
                let [elements, index] = self.operands(node);
                self.load_element(elements, index)
            }
            Op::DecodeDouble => {
                let [element] = self.operands(node);
                self.decode_double(element)
            }
            Op::FollowsElement => {
                let [elements, index] = self.operands(node);
                self.follows_element(elements, index)
            }
            Op::StoreElement => {
                let [elements, index, stored] = self.inputs(node);
                return self.store_element(elements, index.value, stored);
            }
            Op::StoreAnyElement => {
                let [elements, index, stored] = self.inputs(node);
                return self.store_any_element(elements, index.value, stored);
            }
            Op::ReserveSlot(index) => {
                let [object] = self.operands(node);
                self.reserve_slot(object, index)
            }
            Op::ReserveElement => {
                let [array, index] = self.operands(node);
                self.reserve_element(node, array, index)
            }
            Op::LookUp(query) => {
                let [target, key] = self.inputs(node);
                self.look_up(node, query, target, key.value)
            }
            Op::HasInChain => {
                let [subject, prototype] = self.inputs(node);
                self.has_in_chain(node, subject, prototype.value)
            }

            // Buffers and strings
            Op::LoadTyped(element) => {
                let [data, index] = self.operands(node);
                self.load_typed(element, data, index)
            }
            Op::StoreTyped(element) => {
                let [data, index, number] = self.operands(node);
                return self.store_typed(element, data, index, number);
            }
            Op::LoadBytes(element) => {
                let [data, offset, is_little_endian] = self.operands(node);
                self.load_bytes(element, data, offset, is_little_endian)
            }
            Op::StoreBytes(element) => {
                let [data, offset, is_little_endian, number] = self.operands(node);
                return self.store_bytes(element, data, offset, is_little_endian, number);
            }
            Op::CodeUnitAt => {
                let [string, index] = self.operands(node);
                self.code_unit_at(string, index)
            }
            Op::StringOfUnit => {
                let [unit] = self.operands(node);
                self.string_of_unit(unit)
            }

            // BigInts
            Op::WordConstant(bits) => return self.define_constant(node, bits),
            Op::DeferredBigInt(_) => return,
            Op::Word(op) => {
                let [left, right] = self.operands(node);
                self.integer_operation(op, left, right)
            }
            Op::Int32ToWord => {
                let [int] = self.operands(node);
                self.emit.ins().sextend(I64, int)
            }
            Op::BigIntOfWord(signedness) => {
                let [word] = self.operands(node);
                self.bigint_of_word(signedness, word)
            }
            Op::ConstantBigInt(_) => {
                let [_, constant] = data.operands();
                self.value(constant)
            }
            Op::CheckedBigInt(op) => self.checked_bigint(node, op),
            Op::CheckedBigIntBits(bits) => self.checked_bigint_bits(node, bits),

            // Counting
            Op::Count => {
                let [address] = self.operands(node);
                return self.increment(address, 0);
            }
            Op::TakeProfile => {
                let [function, shared] = self.operands(node);
                self.take_profile(function, shared)
            }
            Op::CountInvocation => {
                let [vector] = self.operands(node);
                return self.count_invocation(vector);
            }
            Op::CountCall(slot, expected) => return self.count_call(node, slot, expected),
            Op::Tick(header) => return self.tick(node, header),
            Op::CountInCode(index) => return self.count_in_code(index),
            Op::ReportIfBusy(index) => return self.report_if_busy(node, index),

            // Calls
            Op::JSCall(call) => self.js_call(node, call.form),
            Op::JSConstruct(call) => self.js_construct(node, call.form),
            Op::CallDirect(_) => self.call_direct(node),
            Op::Generic(helper) => self.generic(node, helper),
        };
        self.define(node, result);
    }
}
