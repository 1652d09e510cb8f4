//! Computed keys: the elements of arrays, typed arrays and strings.

use tiderace_runtime::Value;
use tiderace_runtime::feedback::{ElementSlot, Seen};
use tiderace_runtime::heap::{CellKind, ElementKind};
use tiderace_runtime::native::Helper;
use tiderace_runtime::object::{ElementType, TypedArray};
use tiderace_runtime::tuning::speculation::MAX_ELEMENT_FAILURES;

use super::{Assembler, Builder};
use crate::ir::*;

#[derive(Clone, Copy)]
enum Storage {
    Typed(ElementType),
    String,
    Dense,
}

impl Builder<'_, '_> {
    /// Reads the element, or writes `value`.
    pub(super) fn access_element(
        &mut self,
        slot: &ElementSlot,
        object: Node,
        key: Node,
        value: Option<Node>,
    ) -> Node {
        let seen = if self.asm.failures() < MAX_ELEMENT_FAILURES {
            slot.seen()
        } else {
            Seen::OTHER
        };
        if let Some(named) = slot.named().filter(|_| seen == Seen::NAMED) {
            self.asm
                .check_same(key, named.key.into(), ExitReason::WrongKey);
            return match value {
                Some(value) => self.put_property(named, object, value),
                None => self.get_property(named, object, object),
            };
        }
        let Some(storages) = self.storages(seen) else {
            let slot = self.address_of(slot);
            return match value {
                Some(value) => self.generic(Helper::PutElement, &[slot, object, key, value]),
                None => self.generic(Helper::GetElement, &[slot, object, key]),
            };
        };
        let index = self.asm.emit(Op::CheckedToInt32, &[key]);
        let condition = |asm: &mut Assembler<'_>, storage: &Storage| match *storage {
            Storage::Typed(element) => asm.is_typed_array(object, element),
            Storage::String => asm.is(object, Type::STRING),
            Storage::Dense if seen.intersects(Seen::MISSING) => asm.is(object, Type::CELL),
            Storage::Dense => asm.is(object, Type::OBJECT),
        };
        self.dispatch(
            &storages,
            ExitReason::WrongType,
            condition,
            |this, storage| match (*storage, value) {
                (Storage::Typed(element), None) => this.asm.load_typed(element, object, index),
                (Storage::Typed(element), Some(value)) => {
                    this.asm.store_typed(element, object, index, value)
                }
                (Storage::String, _) => {
                    let unit = this.asm.checked_code_unit(object, index);
                    this.asm.pure(Op::StringOfUnit, &[unit])
                }
                (Storage::Dense, None) => this.asm.load_dense(object, index, seen),
                (Storage::Dense, Some(value)) => this.asm.store_dense(object, index, value, seen),
            },
        )
    }

    fn storages(&mut self, seen: Seen) -> Option<Vec<Storage>> {
        let typed = ElementType::ALL
            .into_iter()
            .filter(|&element| seen.intersects(Seen::typed(element)));
        if seen == Seen::NOTHING
            || seen.intersects(Seen::NAMED | Seen::OTHER)
            || !typed.clone().all(Rep::holds_element)
        {
            return None;
        }
        let protectors = &self.asm.vm.protectors;
        let needed = [
            (Seen::TYPED, &protectors.no_detached_buffers),
            (Seen::MISSING, &protectors.no_inherited_elements),
        ];
        for (access, watch) in needed.map(|(access, watch)| (access, watch.clone())) {
            if seen.intersects(access) {
                self.asm.assume(&watch)?;
            }
        }
        let string = seen.intersects(Seen::STRING).then_some(Storage::String);
        let dense = seen
            .intersects(Seen::DENSE | Seen::MISSING)
            .then_some(Storage::Dense);
        Some(
            typed
                .map(Storage::Typed)
                .chain(string)
                .chain(dense)
                .collect(),
        )
    }

    /// `in` has no feedback. The built-ins that skip holes ask it of every index, and seldom meet
    /// one.
    pub(super) fn has_in(&mut self, key: Node, object: Node) -> Node {
        if !self.tree.source.is_builtin || self.asm.failures() > 0 {
            return self.generic(Helper::In, &[key, object]);
        }
        self.asm.check_type(object, Type::OBJECT);
        let index = self.asm.emit(Op::CheckedToInt32, &[key]);
        self.asm.existing_element(object, index);
        self.asm.graph.boolean(true)
    }
}

impl Assembler<'_> {
    fn check_bounds(&mut self, index: Node, length: Node) {
        let condition = self.pure(Op::InBounds(self.graph[length].rep()), &[index, length]);
        self.check(condition, ExitReason::OutOfBounds);
    }

    /// There are only holes past an array's length, so the capacity is the only bound.
    fn elements_having(&mut self, object: Node, index: Node) -> Node {
        let elements = self.load(Field::Elements, object);
        let capacity = self.load(Field::Capacity, elements);
        self.check_bounds(index, capacity);
        elements
    }

    /// The elements, and the one at `index` as it is stored.
    pub fn existing_element(&mut self, object: Node, index: Node) -> (Node, Node) {
        let elements = self.elements_having(object, index);
        let stored = self.emit(Op::LoadElement, &[elements, index]);
        let is_present = self.is(stored, Type::VALUE);
        self.check(is_present, ExitReason::Hole);
        (elements, stored)
    }

    fn check_kind(&mut self, elements: Node, kind: ElementKind, is_wanted: bool) {
        let actual = self.load(Field::ElementKind, elements);
        let is_kind = self.compare_int(actual, Comparison::Equal, kind as i32);
        let condition = if is_wanted {
            is_kind
        } else {
            self.not(is_kind)
        };
        self.check(condition, ExitReason::WrongElementKind);
    }

    fn load_dense(&mut self, object: Node, index: Node, seen: Seen) -> Node {
        let [ints, doubles] = [ElementKind::Int32, ElementKind::Double].map(Seen::dense);
        if seen.intersects(Seen::MISSING) {
            return self.load_or_undefined(object, index, seen.intersects(doubles));
        }
        if seen.intersects(Seen::dense(ElementKind::Generic)) {
            let (elements, stored) = self.existing_element(object, index);
            return self.decode(elements, stored, seen.intersects(doubles));
        }
        // Numbers tell their own kind, and the hole is none of them.
        let elements = self.elements_having(object, index);
        let stored = self.emit(Op::LoadElement, &[elements, index]);
        let conversion = match (seen.intersects(ints), seen.intersects(doubles)) {
            (_, false) => Op::CheckedToInt32,
            (false, true) => Op::CheckedDecodeDouble,
            (true, true) => Op::CheckedToFloat64(Accepts::Numbers),
        };
        self.emit(conversion, &[stored])
    }

    fn decode(&mut self, elements: Node, stored: Node, may_be_double: bool) -> Node {
        if may_be_double {
            return self.pure(Op::DecodeElement, &[stored]);
        }
        self.check_kind(elements, ElementKind::Double, false);
        stored
    }

    fn load_or_undefined(&mut self, array: Node, index: Node, may_be_double: bool) -> Node {
        self.check_plain_array(array);
        let elements = self.load(Field::Elements, array);
        let capacity = self.load(Field::Capacity, elements);
        let is_within = self.pure(Op::InBounds(Rep::Int32), &[index, capacity]);
        let (beyond, undefined) = (
            self.split(is_within, Bias::Even),
            self.constant(Value::UNDEFINED),
        );
        let stored = self.emit(Op::LoadElement, &[elements, index]);
        let (value, is_present) = (
            self.decode(elements, stored, may_be_double),
            self.is(stored, Type::VALUE),
        );
        let value = self.pure(Op::Select(Rep::Tagged), &[is_present, value, undefined]);
        let within = std::mem::replace(&mut self.at, beyond);
        self.check_not_negative(index, ExitReason::OutOfBounds);
        self.check_dense(elements);
        self.join(&[(within, value), (self.at, undefined)])
    }

    /// Sparse elements look like dense ones without any capacity.
    pub fn check_dense(&mut self, elements: Node) {
        let kind = self.load(Field::CellKind, elements);
        let is_dense = self.compare_int(kind, Comparison::Equal, CellKind::Values as i32);
        self.check(is_dense, ExitReason::WrongElementKind);
    }

    fn store_dense(&mut self, object: Node, index: Node, value: Node, seen: Seen) -> Node {
        let may_add = seen.intersects(Seen::MISSING);
        let elements = if may_add {
            self.check_plain_array(object);
            self.emit(Op::ReserveElement, &[object, index])
        } else {
            self.existing_element(object, index).0
        };
        let only = |kind| {
            !seen.intersects(Seen::WIDENING) && seen.within(Seen::dense(kind) | Seen::MISSING)
        };
        let kind = [
            ElementKind::Int32,
            ElementKind::Double,
            ElementKind::Generic,
        ]
        .into_iter()
        .find(|&kind| only(kind));
        match kind {
            Some(kind) => {
                // An int32 is at home among generic elements too.
                let is_int = kind == ElementKind::Int32;
                self.check_kind(
                    elements,
                    if is_int { ElementKind::Double } else { kind },
                    !is_int,
                );
                let stored = self.encode(value, kind);
                self.emit(Op::StoreElement, &[elements, index, stored])
            }
            None if seen.intersects(Seen::dense(ElementKind::Double)) => {
                self.store_mixed(elements, index, value, seen)
            }
            None => self.emit(Op::StoreAnyElement, &[elements, index, value]),
        };
        if may_add {
            let lengths = [
                self.load(Field::ArrayLength, object),
                self.int_op(IntOp::Add, index, 1),
            ];
            let length = self.pure(Op::Int32(IntOp::MaxUnsigned), &lengths);
            self.store(Field::ArrayLength, object, length);
        }
        value
    }

    /// An array of doubles has usually begun as one of integers, so most sites that write one have
    /// seen both.
    fn store_mixed(&mut self, elements: Node, index: Node, value: Node, seen: Seen) -> Node {
        if seen.intersects(Seen::dense(ElementKind::Generic))
            && !self.graph[value].ty.is(Type::NUMBER)
        {
            return self.emit(Op::StoreAnyElement, &[elements, index, value]);
        }
        let kind = self.load(Field::ElementKind, elements);
        let has_doubles = self.compare_int(kind, Comparison::Equal, ElementKind::Double as i32);
        let (other, stored) = (
            self.split(has_doubles, Bias::Even),
            self.encode(value, ElementKind::Double),
        );
        self.emit(Op::StoreElement, &[elements, index, stored]);
        let doubles = std::mem::replace(&mut self.at, other);
        self.emit(Op::StoreAnyElement, &[elements, index, value]);
        self.join(&[(doubles, value), (self.at, value)])
    }

    /// `value` as elements of this kind hold it.
    pub fn encode(&mut self, value: Node, kind: ElementKind) -> Node {
        match kind {
            _ if self.graph[value].ty == Type::HOLE => value,
            ElementKind::Int32 => {
                let int = self.emit(Op::CheckedToInt32, &[value]);
                self.graph.tag(int)
            }
            ElementKind::Double => {
                let float = self.emit(Op::CheckedToFloat64(Accepts::Numbers), &[value]);
                self.pure(Op::EncodeDouble, &[float])
            }
            ElementKind::Generic => value,
        }
    }

    pub fn string_length(&mut self, string: Node) -> Node {
        match self.graph.as_constant(string).and_then(Value::as_string) {
            Some(constant) => self.graph.int32(constant.length as i32),
            None => self.load(Field::StringLength, string),
        }
    }

    pub fn checked_code_unit(&mut self, string: Node, index: Node) -> Node {
        let length = self.string_length(string);
        self.check_bounds(index, length);
        self.emit(Op::CodeUnitAt, &[string, index])
    }

    fn is_typed_array(&mut self, value: Node, element: ElementType) -> Node {
        match self
            .graph
            .as_constant(value)
            .and_then(Value::cast::<TypedArray>)
        {
            Some(array) => self.graph.boolean(array.element_type == element),
            None => self.pure(Op::IsTypedArray(element), &[value]),
        }
    }

    /// The address of the elements, after checking that `index` is among them.
    pub fn typed_data(&mut self, array: Node, index: Node) -> Node {
        let constant = self
            .graph
            .as_constant(array)
            .and_then(Value::cast::<TypedArray>);
        let [length, data] = match constant
            .and_then(|it| Some((i32::try_from(it.fixed_length).ok()?, it.data)))
        {
            Some((length, data)) => [self.graph.int32(length), self.pure(Op::Address(data), &[])],
            None => [Field::TypedLength, Field::TypedData].map(|field| self.load(field, array)),
        };
        self.check_bounds(index, length);
        data
    }

    fn load_typed(&mut self, element: ElementType, array: Node, index: Node) -> Node {
        let data = self.typed_data(array, index);
        let loaded = self.emit(Op::LoadTyped(element), &[data, index]);
        self.number_of_element(element, loaded)
    }

    fn store_typed(&mut self, element: ElementType, array: Node, index: Node, value: Node) -> Node {
        let (data, number) = (
            self.typed_data(array, index),
            self.element_of_number(element, value),
        );
        self.emit(Op::StoreTyped(element), &[data, index, number]);
        value
    }

    pub fn number_of_element(&mut self, element: ElementType, loaded: Node) -> Node {
        if element == ElementType::Uint32 {
            self.pure(Op::Uint32ToFloat64, &[loaded])
        } else {
            loaded
        }
    }

    pub fn element_of_number(&mut self, element: ElementType, value: Node) -> Node {
        match (element, Rep::of_element(element)) {
            (ElementType::Uint8Clamped, _) => {
                let mut float = self.emit(Op::CheckedToFloat64(Accepts::Numbers), &[value]);
                for (extreme, limit) in [(FloatOp::Max, 0.0), (FloatOp::Min, 255.0)] {
                    let limit = self.graph.float64(limit);
                    float = self.pure(Op::Float64(extreme), &[float, limit]);
                }
                let rounded = self.pure(Op::Float64Unary(FloatUnaryOp::RoundToEven), &[float]);
                self.pure(Op::Truncate, &[rounded])
            }
            (_, Rep::Float64) => self.emit(Op::CheckedToFloat64(Accepts::Numbers), &[value]),
            _ => self.emit(Op::CheckedTruncate(Accepts::Numbers), &[value]),
        }
    }
}
