//! Tagging, untagging, and the conversions between int32 and float64.
//!
//! The encoding is that of `tiderace_runtime::value`. Its numbers are canonical, and tagging keeps
//! them so: the float 3.0 becomes the int32 3, and every NaN becomes the one NaN. Only double
//! elements and double fields hold a whole number in the encoding of a double, or another NaN.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{F64, F64X2, I32, I64, I64X2};
use cranelift_codegen::ir::{self, Block, InstBuilder};
use tiderace_graph::ir::{Accepts, Rep};
use tiderace_runtime::Value;
use tiderace_runtime::value::{DOUBLE_OFFSET, INT32_TAG, ROUNDING_BIAS, TRUE_BIT};

use crate::function::{BackEnd, Lowering};

const TWO_TO_32: f64 = (1u64 << 32) as f64;

/// The doubles from 2^31 up to 2^32 have one exponent. So the encoding of a whole one among them is
/// the number itself, shifted by this many bits, plus `UPPER_UINT32_BASE`.
const UPPER_UINT32_SHIFT: u32 = f64::MANTISSA_DIGITS - u32::BITS;
const UPPER_UINT32_BASE: u64 =
    (TWO_TO_32 / 2.0).to_bits() + DOUBLE_OFFSET - (1 << 31 << UPPER_UINT32_SHIFT);

/// What a tagged number is converted to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum NumberRep {
    Float64,
    /// An int32, by ToInt32.
    Truncated,
}

impl Lowering<'_> {
    pub fn tag(&mut self, rep: Rep, untagged: ir::Value) -> ir::Value {
        match rep {
            Rep::Int32 => self.tag_int32(untagged),
            Rep::Float64 => self.tag_float64(untagged),
            Rep::Bool => self.tag_bool(untagged),
            Rep::Tagged | Rep::Word | Rep::State | Rep::Nothing => {
                unreachable!("only numbers and booleans are unboxed")
            }
        }
    }

    fn tag_int32(&mut self, int: ir::Value) -> ir::Value {
        let wide = self.emit.widen(int);
        self.emit.ins().bor_imm_s(wide, INT32_TAG as i64)
    }

    /// Most floats that are tagged have a fraction, and so need none of the work on integers.
    fn tag_float64(&mut self, float: ir::Value) -> ir::Value {
        let (merge, tagged) = self.emit.merge_block(I64);
        let whole = self.emit.cold_block();
        let floor = self.emit.ins().floor(float);
        let has_fraction = self.emit.ins().fcmp(FloatCC::LessThan, floor, float);
        self.emit.branch_unless(has_fraction, whole);
        let as_double = self.add_double_offset(float);
        self.emit.jump(merge, &[as_double]);

        self.emit.switch_to_block(whole);
        let (int, is_exact) = self.float64_as_int32(float);
        let as_double = self.encode_double(float);
        let as_int = self.tag_int32(int);
        let canonical = self.emit.ins().select(is_exact, as_int, as_double);
        self.emit.jump(merge, &[canonical]);

        self.emit.switch_to_block(merge);
        tagged
    }

    pub fn tag_uint32(&mut self, unsigned: ir::Value) -> ir::Value {
        let wide = self.emit.widen(unsigned);
        let shifted = self
            .emit
            .ins()
            .ishl_imm_u(wide, i64::from(UPPER_UINT32_SHIFT));
        let as_double = self
            .emit
            .ins()
            .iadd_imm_s(shifted, UPPER_UINT32_BASE as i64);
        let as_int = self.tag_int32(unsigned);
        let is_upper = self.emit.compare(unsigned, IntCC::SignedLessThan, 0);
        self.emit.ins().select(is_upper, as_double, as_int)
    }

    fn tag_bool(&mut self, boolean: ir::Value) -> ir::Value {
        const { assert!(TRUE_BIT == true as u64) };
        let bit = self.emit.widen(boolean);
        self.emit.ins().bor_imm_u(bit, Value::FALSE.bits() as i64)
    }

    /// The form in which double elements hold `float`.
    ///
    /// Arithmetic makes only NaNs whose encoding is still that of a double, and whoever reads the
    /// element makes it canonical. A NaN from a buffer may have bits that would pass for a pointer.
    pub fn encode_element(&mut self, float: ir::Value) -> ir::Value {
        if self.may_meet_any_nan() {
            self.encode_double(float)
        } else {
            self.add_double_offset(float)
        }
    }

    /// The form in which double elements hold the int32 in `tagged`.
    pub fn encode_int32(&mut self, tagged: ir::Value) -> ir::Value {
        let float = self.convert_low_half(tagged, NumberRep::Float64);
        self.add_double_offset(float)
    }

    /// Gives `float` the encoding of a double, even if it is a whole number.
    fn encode_double(&mut self, float: ir::Value) -> ir::Value {
        let encoded = self.add_double_offset(float);
        let nan = self.emit.word(Value::NAN.bits());
        let is_nan = self.emit.ins().fcmp(FloatCC::Unordered, float, float);
        self.emit.ins().select(is_nan, nan, encoded)
    }

    fn add_double_offset(&mut self, float: ir::Value) -> ir::Value {
        let bits = self.emit.reinterpret(I64, float);
        // On x86-64 Cranelift subtracts a constant from memory, but would load one to add it.
        let negated = self.emit.word(DOUBLE_OFFSET.wrapping_neg());
        self.emit.ins().isub(bits, negated)
    }

    fn remove_double_offset(&mut self, tagged: ir::Value) -> ir::Value {
        let offset = self.emit.word(DOUBLE_OFFSET);
        self.emit.ins().isub(tagged, offset)
    }

    /// `element` is known to be in the encoding of a double. As a vector, it is loaded straight into
    /// a register for floats.
    pub fn decode_double(&mut self, element: ir::Value) -> ir::Value {
        if self.back_end == BackEnd::Quick {
            let bits = self.remove_double_offset(element);
            return self.emit.reinterpret(F64, bits);
        }
        let encoded = self.emit.ins().scalar_to_vector(I64X2, element);
        let offset = u128::from(DOUBLE_OFFSET).to_le_bytes();
        let offset = self.emit.func.dfg.constants.insert(offset[..].into());
        let offset = self.emit.ins().vconst(I64X2, offset);
        let bits = self.emit.ins().isub(encoded, offset);
        let floats = self.emit.reinterpret(F64X2, bits);
        self.emit.ins().extractlane(floats, 0)
    }

    /// Goes to `other` unless `tagged` is in the encoding of a double.
    fn decode_or_branch(&mut self, tagged: ir::Value, other: Block) -> ir::Value {
        let bits = self.remove_double_offset(tagged);
        self.float_or_branch(bits, other)
    }

    /// The same for a value whose offset has been removed.
    fn float_or_branch(&mut self, bits: ir::Value, other: Block) -> ir::Value {
        let is_double = self
            .emit
            .compare(bits, IntCC::UnsignedLessThan, INT32_TAG - DOUBLE_OFFSET);
        self.emit.branch_unless(is_double, other);
        self.emit.reinterpret(F64, bits)
    }

    /// Makes an element canonical: a double that an int32 can hold becomes that int32.
    pub fn decode_element(&mut self, element: ir::Value) -> ir::Value {
        let (merge, value) = self.emit.merge_block(I64);
        let not_double = self.emit.new_block();
        let float = self.decode_or_branch(element, not_double);
        let number = self.tag_float64(float);
        self.emit.jump(merge, &[number]);

        self.emit.switch_to_block(not_double);
        self.emit.jump(merge, &[element]);

        self.emit.switch_to_block(merge);
        value
    }

    /// Gives an int32, and whether it equals `float`. The comparison is of bits, so that minus zero
    /// does not pass for 0. `Value::number` does the same.
    fn float64_as_int32(&mut self, float: ir::Value) -> (ir::Value, ir::Value) {
        let bias = self.emit.ins().f64const(ROUNDING_BIAS);
        let biased = self.emit.ins().fadd(float, bias);
        let biased_bits = self.emit.reinterpret(I64, biased);
        let int = self.emit.ins().ireduce(I32, biased_bits);

        let round_trip = self.emit.ins().fcvt_from_sint(F64, int);
        let bits_before = self.emit.reinterpret(I64, float);
        let bits_after = self.emit.reinterpret(I64, round_trip);
        let is_exact = self.emit.ins().icmp(IntCC::Equal, bits_before, bits_after);
        (int, is_exact)
    }

    /// ToInt32: the low half of the float as an int64, or for a float that no int64 can hold, of
    /// its remainder modulo 2^32.
    pub fn truncate(&mut self, float: ir::Value) -> ir::Value {
        let (merge, whole) = self.emit.merge_block(I64);
        let huge = self.emit.cold_block();
        let wide = self.emit.ins().fcvt_to_sint_sat(I64, float);
        // As unsigned numbers, the two limits are neighbours.
        let is_saturated = self.emit.is_between(wide, i64::MAX as u64, i64::MIN as u64);
        self.emit.branch_if(is_saturated, huge);
        self.emit.jump(merge, &[wide]);

        // Each step is exact for so large a number. An infinity gives NaN, which converts to 0.
        self.emit.switch_to_block(huge);
        let modulus = self.emit.ins().f64const(TWO_TO_32);
        let quotient = self.emit.ins().fdiv(float, modulus);
        let floored = self.emit.ins().floor(quotient);
        let multiple = self.emit.ins().fmul(floored, modulus);
        let remainder = self.emit.ins().fsub(float, multiple);
        let remainder = self.emit.ins().fcvt_to_sint_sat(I64, remainder);
        self.emit.jump(merge, &[remainder]);

        self.emit.switch_to_block(merge);
        self.emit.ins().ireduce(I32, whole)
    }

    pub fn checked_to_int32(&mut self, tagged: ir::Value, exit: Block) -> ir::Value {
        let int = self.emit.ins().ireduce(I32, tagged);
        let is_int = self.is_int32(tagged);
        self.emit.branch_unless(is_int, exit);
        int
    }

    /// For what a double field holds: an int32, or seldom a whole double.
    pub fn checked_raw_to_int32(&mut self, raw: ir::Value, exit: Block) -> ir::Value {
        let (merge, result) = self.emit.merge_block(I32);
        let not_int = self.emit.cold_block();
        let int = self.checked_to_int32(raw, not_int);
        self.emit.jump(merge, &[int]);

        self.emit.switch_to_block(not_int);
        let float = self.decode_or_branch(raw, exit);
        let int = self.checked_float64_to_int32(float, exit);
        self.emit.jump(merge, &[int]);

        self.emit.switch_to_block(merge);
        result
    }

    pub fn checked_float64_to_int32(&mut self, float: ir::Value, exit: Block) -> ir::Value {
        let (int, is_exact) = self.float64_as_int32(float);
        self.emit.branch_unless(is_exact, exit);
        int
    }

    pub fn checked_decode_double(&mut self, element: ir::Value, exit: Block) -> ir::Value {
        self.decode_or_branch(element, exit)
    }

    pub fn checked_typed_length(&mut self, length: ir::Value, exit: Block) -> ir::Value {
        let int = self.emit.ins().ireduce(I32, length);
        let is_positive_int = self.emit.is_between(length, 1, i32::MAX as u64);
        self.emit.branch_unless(is_positive_int, exit);
        int
    }

    /// Converts an int32, a double, or if it `accepts` them an oddball. Anything else goes to
    /// `exit`.
    pub fn checked_to_number(
        &mut self,
        tagged: ir::Value,
        accepts: Accepts,
        rep: NumberRep,
        exit: Block,
    ) -> ir::Value {
        let not_number = match accepts {
            Accepts::Numbers => exit,
            Accepts::Oddballs => self.emit.cold_block(),
        };
        let (merge, result) = match rep {
            NumberRep::Float64 => self.number_as_float(tagged, not_number),
            NumberRep::Truncated => self.number_truncated(tagged, not_number),
        };

        if accepts == Accepts::Oddballs {
            self.emit.switch_to_block(not_number);
            let from_oddball = self.convert_oddball(tagged, rep, exit);
            self.emit.jump(merge, &[from_oddball]);
        }

        self.emit.switch_to_block(merge);
        result
    }

    /// Gives the block that a number goes on in, and its value there. The operation has seen
    /// doubles, so an int32 takes the longer way.
    fn number_as_float(&mut self, tagged: ir::Value, not_number: Block) -> (Block, ir::Value) {
        let (merge, result) = self.emit.merge_block(F64);
        let not_double = self.emit.cold_block();
        let bits = self.remove_double_offset(tagged);
        let float = self.float_or_branch(bits, not_double);
        self.emit.jump(merge, &[float]);

        // It looks only at `bits`, so that these can take the register of `tagged`.
        self.emit.switch_to_block(not_double);
        let is_int = self.emit.compare(bits, IntCC::UnsignedLessThan, INT32_TAG);
        self.emit.branch_unless(is_int, not_number);
        let float = self.convert_low_half(bits, NumberRep::Float64);
        self.emit.jump(merge, &[float]);
        (merge, result)
    }

    /// The same for ToInt32, where an int32 comes first.
    fn number_truncated(&mut self, tagged: ir::Value, not_number: Block) -> (Block, ir::Value) {
        let (merge, result) = self.emit.merge_block(I32);
        let not_int = self.emit.new_block();
        let word = self.upper_uint32_as_int32(tagged);
        let is_int = self.is_int32(word);
        self.emit.branch_unless(is_int, not_int);
        let int = self.convert_low_half(word, NumberRep::Truncated);
        self.emit.jump(merge, &[int]);

        self.emit.switch_to_block(not_int);
        let float = self.decode_or_branch(tagged, not_number);
        let int = self.truncate(float);
        self.emit.jump(merge, &[int]);
        (merge, result)
    }

    /// Turns a double from 2^31 up to 2^32 into the tagged int32 that it truncates to, and leaves
    /// any other value. A hash is such a double every other time, which no branch could predict.
    fn upper_uint32_as_int32(&mut self, tagged: ir::Value) -> ir::Value {
        let shifted = self
            .emit
            .ins()
            .iadd_imm_s(tagged, -(UPPER_UINT32_BASE as i64));
        let whole = self
            .emit
            .ins()
            .ushr_imm_u(shifted, i64::from(UPPER_UINT32_SHIFT));
        let as_int = self.emit.ins().bor_imm_s(whole, INT32_TAG as i64);
        let upper_bits = self.emit.ins().ushr_imm_u(whole, 31);
        let is_upper = self.emit.equals(upper_bits, 1);
        self.emit.ins().select(is_upper, as_int, tagged)
    }

    /// `true` gives 1, `undefined` gives NaN (which truncates to 0), and `null` and `false` give 0.
    fn convert_oddball(&mut self, tagged: ir::Value, rep: NumberRep, exit: Block) -> ir::Value {
        let [first, last] = Value::ODDBALLS;
        let is_oddball = self.emit.is_between(tagged, first.bits(), last.bits());
        self.emit.branch_unless(is_oddball, exit);

        let is_true = self.emit.ins().band_imm_u(tagged, TRUE_BIT as i64);
        let zero_or_one = self.convert_low_half(is_true, rep);
        if rep == NumberRep::Truncated {
            return zero_or_one;
        }
        let is_undefined = self.emit.equals(tagged, Value::UNDEFINED.bits());
        let nan = self.emit.ins().f64const(f64::NAN);
        self.emit.ins().select(is_undefined, nan, zero_or_one)
    }

    /// Converts the int32 in the low half of `word`.
    fn convert_low_half(&mut self, word: ir::Value, rep: NumberRep) -> ir::Value {
        let int = self.emit.ins().ireduce(I32, word);
        match rep {
            NumberRep::Float64 => self.emit.ins().fcvt_from_sint(F64, int),
            NumberRep::Truncated => int,
        }
    }
}
