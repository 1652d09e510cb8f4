//! Loads and stores of the dense elements of arrays and other objects.
//!
//! The code relies on three things that the runtime keeps true:
//!
//! - Past an array's length its storage holds only holes. So an access needs no length: it checks
//!   the capacity, and that the element is no hole.
//! - Sparse and frozen elements look like storage without any capacity, so they fail that check. An
//!   element that passes it is a plain, writable value, whatever the object's shape.
//! - The storage has a kind: int32, double or generic. Int32 and generic storage hold tagged
//!   values. Double storage holds even a whole number in the encoding of a double, which is no
//!   valid tagged value until `DecodeElement` has made it canonical.
//! - In packed double storage no hole comes before an element. A store that adds one keeps it so.

use tiderace_runtime::feedback::Seen;
use tiderace_runtime::heap::{CellKind, ElementKind};

use super::Assembler;
use crate::ir::{Accepts, Bias, Comparison, ExitReason, Field, IntOp, Node, Op, Rep, Type};

/// An element that guards have shown to exist.
pub(crate) struct ExistingElement {
    /// The object's storage.
    pub elements: Node,
    /// The element as it is stored, which may be an encoded double.
    pub encoded: Node,
}

impl Assembler<'_> {
    pub(super) fn load_dense(&mut self, object: Node, index: Node, seen: Seen) -> Node {
        if seen.intersects(Seen::MISSING) {
            return self.load_or_undefined(object, index, seen);
        }
        if has_seen(seen, ElementKind::Generic) {
            let element = self.existing_element(object, index);
            return self.decode_element(element.elements, element.encoded, seen);
        }

        // Only numbers have been seen. The guard that converts one also rules out the hole, and
        // tells the encodings apart, so the kind of the storage need not be checked.
        let elements = self.checked_elements(object, index);
        let encoded = self.emit(Op::LoadElement, &[elements, index]);
        let conversion = if !seen.intersects(Seen::DOUBLES) {
            Op::CheckedToInt32
        } else if has_seen(seen, ElementKind::Int32) {
            Op::CheckedToFloat64(Accepts::Numbers)
        } else if has_seen(seen, ElementKind::HoleyDouble) {
            Op::CheckedDecodeDouble(ElementKind::HoleyDouble)
        } else {
            Op::CheckedDecodeDouble(ElementKind::PackedDouble)
        };
        self.emit(conversion, &[encoded])
    }

    /// A load that has met a hole, or an index past the end. Both give `undefined`.
    fn load_or_undefined(&mut self, array: Node, index: Node, seen: Seen) -> Node {
        self.check_plain_array(array);
        let elements = self.load(Field::Elements, array);
        let capacity = self.load(Field::Capacity, elements);
        let is_within = self.pure(Op::InBounds(Rep::Int32), &[index, capacity]);
        let if_beyond = self.branch(is_within, Bias::Even);

        let undefined = self.undefined();
        let encoded = self.emit(Op::LoadElement, &[elements, index]);
        let decoded = self.decode_element(elements, encoded, seen);
        let is_present = self.is(encoded, Type::VALUE);
        let value = self.pure(Op::Select(Rep::Tagged), &[is_present, decoded, undefined]);
        let within = self.arm(value);

        // A negative index is a named property, and a sparse array has its elements elsewhere.
        self.at = if_beyond;
        self.check_not_negative(index, ExitReason::OutOfBounds);
        self.check_dense(elements);
        let beyond = self.arm(undefined);

        self.join(&[within, beyond])
    }

    pub(super) fn store_dense(&mut self, object: Node, index: Node, value: Node, seen: Seen) {
        if !seen.intersects(Seen::MISSING) {
            let elements = self.existing_element(object, index).elements;
            self.store_element(elements, index, value, seen);
            return;
        }

        // The store may add an element, and so make the array longer.
        self.check_plain_array(object);
        let elements = self.emit(Op::ReserveElement, &[object, index]);
        self.store_element(elements, index, value, seen);
        let old_length = self.load(Field::ArrayLength, object);
        let end = self.int_op(IntOp::Add, index, 1);
        let new_length = self.pure(Op::Int32(IntOp::MaxUnsigned), &[old_length, end]);
        self.store(Field::ArrayLength, object, new_length);
    }

    /// Stores into a place that exists, in the cheapest way for the kinds that have been seen.
    fn store_element(&mut self, elements: Node, index: Node, value: Node, seen: Seen) {
        if let Some(kind) = only_kind(seen) {
            match kind {
                // Generic storage holds an int32 in the same way, so it may pass too.
                ElementKind::Int32 => self.check_not_double(elements),
                ElementKind::PackedDouble | ElementKind::HoleyDouble => {
                    let takes_double = self.takes_double(elements, index, seen);
                    self.check(takes_double, ExitReason::WrongElementKind);
                }
                ElementKind::Generic => {
                    let actual = self.load(Field::ElementKind, elements);
                    let is_generic = self.compare_int(actual, Comparison::Equal, kind as i32);
                    self.check(is_generic, ExitReason::WrongElementKind);
                }
            }
            let encoded = self.encode_element(value, kind);
            self.emit(Op::StoreElement, &[elements, index, encoded]);
            return;
        }

        let expects_number =
            !has_seen(seen, ElementKind::Generic) || self.graph[value].ty.is(Type::NUMBER);
        if seen.intersects(Seen::DOUBLES) && expects_number {
            self.store_number(elements, index, value, seen);
        } else {
            self.emit(Op::StoreAnyElement, &[elements, index, value]);
        }
    }

    /// Stores into storage of any kind, with a path of its own for doubles. An array of doubles has
    /// usually begun as one of integers, so most sites that write to one have seen both kinds.
    pub fn store_number(&mut self, elements: Node, index: Node, value: Node, seen: Seen) {
        let takes_double = self.takes_double(elements, index, seen);
        let if_other_kind = self.branch(takes_double, Bias::Even);
        let encoded = self.encode_element(value, ElementKind::PackedDouble);
        self.emit(Op::StoreElement, &[elements, index, encoded]);
        let stored_double = self.at;

        self.at = if_other_kind;
        self.emit(Op::StoreAnyElement, &[elements, index, value]);

        self.merge(&[stored_double, self.at]);
    }

    /// Loads an element, after guards that it is within the storage and no hole.
    pub fn existing_element(&mut self, object: Node, index: Node) -> ExistingElement {
        let elements = self.checked_elements(object, index);
        let encoded = self.emit(Op::LoadElement, &[elements, index]);
        let is_present = self.is(encoded, Type::VALUE);
        self.check(is_present, ExitReason::Hole);
        ExistingElement { elements, encoded }
    }

    /// The storage of `object`, after a guard that `index` is within its capacity.
    fn checked_elements(&mut self, object: Node, index: Node) -> Node {
        let elements = self.load(Field::Elements, object);
        let capacity = self.load(Field::Capacity, elements);
        self.check_bounds(index, capacity);
        elements
    }

    /// The length of an array, after a guard that an int32 holds it. The field is unsigned.
    pub fn checked_array_length(&mut self, array: Node) -> Node {
        let length = self.load(Field::ArrayLength, array);
        self.check_not_negative(length, ExitReason::Overflow);
        length
    }

    /// Checks that `elements` are not sparse. Only code that goes on past the capacity needs this.
    pub fn check_dense(&mut self, elements: Node) {
        let cell_kind = self.load(Field::CellKind, elements);
        let is_dense = self.compare_int(cell_kind, Comparison::Equal, CellKind::Values as i32);
        self.check(is_dense, ExitReason::WrongElementKind);
    }

    /// Whether a double can be stored at `index` without a change of kind.
    fn takes_double(&mut self, elements: Node, index: Node, seen: Seen) -> Node {
        if !seen.intersects(Seen::MISSING) {
            return self.holds_doubles(elements);
        }

        // Packed storage is as good as holey if the new element leaves no gap.
        let kind = self.load(Field::ElementKind, elements);
        let as_holey = self.int_op(IntOp::Or, kind, ElementKind::HOLEY_BIT.into());
        let leaves_no_gap = self.emit(Op::FollowsElement, &[elements, index]);
        let kind = self.pure(Op::Select(Rep::Int32), &[leaves_no_gap, as_holey, kind]);
        self.compare_int(kind, Comparison::Equal, ElementKind::HoleyDouble as i32)
    }

    fn holds_doubles(&mut self, elements: Node) -> Node {
        let kind = self.load(Field::ElementKind, elements);
        let double_bit = self.int_op(IntOp::And, kind, ElementKind::DOUBLE_BIT.into());
        let is_other_kind = self.compare_int(double_bit, Comparison::Equal, 0);
        self.not(is_other_kind)
    }

    fn check_not_double(&mut self, elements: Node) {
        let holds_doubles = self.holds_doubles(elements);
        self.check_not(holds_doubles, ExitReason::WrongElementKind);
    }

    /// `value` as storage of this kind holds it, after a guard that it can.
    pub(super) fn encode_element(&mut self, value: Node, kind: ElementKind) -> Node {
        // The hole is the same in every kind.
        if self.graph[value].ty == Type::HOLE {
            return value;
        }
        match kind {
            ElementKind::Int32 => {
                let int = self.emit(Op::CheckedToInt32, &[value]);
                self.graph.tag(int)
            }
            ElementKind::PackedDouble | ElementKind::HoleyDouble => {
                let float = self.emit(Op::CheckedToFloat64(Accepts::Numbers), &[value]);
                self.pure(Op::EncodeDouble, &[float])
            }
            ElementKind::Generic => value,
        }
    }

    /// The value of a loaded element. If the site has never seen doubles, a guard on the kind takes
    /// the place of decoding.
    fn decode_element(&mut self, elements: Node, encoded: Node, seen: Seen) -> Node {
        if seen.intersects(Seen::DOUBLES) {
            return self.pure(Op::DecodeElement, &[encoded]);
        }
        self.check_not_double(elements);
        encoded
    }
}

fn has_seen(seen: Seen, kind: ElementKind) -> bool {
    seen.intersects(Seen::dense(kind))
}

/// The kind of storage that a store has seen, if it has seen nothing else and never had to widen
/// the kind.
/// The two kinds of doubles count as one.
fn only_kind(seen: Seen) -> Option<ElementKind> {
    if seen.intersects(Seen::WIDENING) {
        return None;
    }
    if seen.intersects(Seen::DOUBLES) && seen.within(Seen::DOUBLES | Seen::MISSING) {
        return Some(ElementKind::HoleyDouble);
    }
    [ElementKind::Int32, ElementKind::Generic]
        .into_iter()
        .find(|&kind| seen.within(Seen::dense(kind) | Seen::MISSING))
}
