//! Named properties, and the other questions that an object's shape or prototypes answer.

use smallvec::SmallVec;
use tiderace_runtime::Value;
use tiderace_runtime::feedback::{
    AccessMode, CallSlot, Handler, Hints, PropertySlot, resolve, resolve_inherited,
};
use tiderace_runtime::heap::Gc;
use tiderace_runtime::library::Original;
use tiderace_runtime::native::Helper;
use tiderace_runtime::object::{IntoKey, Location, Object, Property, PropertyKey, ShapeId};
use tiderace_runtime::realm::CommonShape;
use tiderace_runtime::string::{Name, WellKnown};
use tiderace_runtime::tuning::speculation::MAX_PROPERTY_FAILURES;

use super::{Assembler, Builder, Cursor};
use crate::inlining::SiteKind;
use crate::ir::*;

/// The shapes for which an access does the same thing.
type Case = (Handler, SmallVec<[ShapeId; 4]>);

impl Assembler<'_> {
    /// What reading `key` from this very object does, for as long as the code is valid.
    pub fn inherited(&mut self, object: Gc<Object>, key: impl IntoKey) -> Option<Handler> {
        let key = key.into_key(self.vm);
        let (handler, watch) = resolve_inherited(self.vm, object, key)?;
        self.assume(&watch).map(|()| handler)
    }

    pub fn constant_prototype_property(&mut self, constructor: Gc<Object>) -> Option<Gc<Object>> {
        if let Handler::Constant(prototype) = self.inherited(constructor, Name::prototype)? {
            return prototype.as_object();
        }
        None
    }
}

impl Builder<'_, '_> {
    pub(super) fn get_property(
        &mut self,
        slot: &PropertySlot,
        object: Node,
        receiver: Node,
    ) -> Node {
        let constant = self
            .asm
            .graph
            .as_constant(object)
            .and_then(Value::as_object);
        if let Some(handler) = constant.and_then(|constant| self.asm.inherited(constant, slot.key))
        {
            return self.read(handler, slot.key, object, receiver);
        }
        if let Some(getter) = self.own_accessor(slot, object, Property::getter) {
            return self.call_accessor(SiteKind::Getter, getter, &[receiver]);
        }
        match self.cases(slot, object) {
            Some(cases) => self.by_shape(object, &cases, |this, handler| {
                this.read(handler, slot.key, object, receiver)
            }),
            None => {
                let slot = self.address_of(slot);
                self.generic(Helper::GetProperty, &[slot, object, receiver])
            }
        }
    }

    pub(super) fn put_property(&mut self, slot: &PropertySlot, object: Node, value: Node) -> Node {
        if let Some(setter) = self.own_accessor(slot, object, Property::setter) {
            return self.write(Handler::Setter(setter), slot.key, object, value);
        }
        match self.cases(slot, object) {
            Some(cases) => self.by_shape(object, &cases, |this, handler| {
                this.write(handler, slot.key, object, value)
            }),
            None => {
                let slot = self.address_of(slot);
                self.generic(Helper::PutProperty, &[slot, object, value])
            }
        }
    }

    /// Objects of one shared shape may have different accessors, so only those of a constant are
    /// known.
    fn own_accessor(
        &mut self,
        slot: &PropertySlot,
        object: Node,
        half: fn(Property) -> Value,
    ) -> Option<Value> {
        let constant = self
            .asm
            .graph
            .as_constant(object)?
            .as_object()
            .filter(|it| it.exotic(self.asm.vm).is_none())?;
        let shape = Some(constant.shape(self.asm.vm))
            .filter(|shape| !shape.is_unique() && slot.mode != AccessMode::Define)?;
        let (_, attributes, location) = (0..shape.slot_count())
            .map(|it| shape.property_at(it))
            .find(|it| it.0 == slot.key)?;
        let property = Some(Property {
            value: constant.load(location),
            attributes,
        })
        .filter(|it| it.is_accessor())?;
        let accessor = Some(half(property))
            .filter(|accessor| accessor.is_callable() && self.asm.failures() < 2)?;
        self.asm.check_shape(object, &[shape.id]);
        let pair = self.read(Handler::Field(location), slot.key, object, object);
        self.asm
            .check_same(pair, property.value, ExitReason::WrongTarget);
        Some(accessor)
    }

    /// None unless every shape that is expected decides the access.
    fn cases(&mut self, slot: &PropertySlot, object: Node) -> Option<Vec<Case>> {
        let failures =
            Some(self.asm.failures()).filter(|&failures| failures < MAX_PROPERTY_FAILURES)?;
        let seen = slot.shapes();
        let is_plausible =
            |hint: &ShapeId| failures < 2 && seen.as_ref().is_none_or(|seen| seen.contains(hint));
        let mut shapes = self
            .asm
            .shape_hint(object)
            .filter(is_plausible)
            .map(|hint| vec![hint])
            .or(seen)?;
        if shapes.contains(&ShapeId::NONE) {
            return None;
        }
        shapes.retain(|&shape| {
            !self.asm.vm.shape(shape).is_obsolete()
                && self.asm.type_of_shape(shape).may_be(self.type_of(object))
        });
        // What is no cell is told apart before any shape is loaded.
        shapes.sort_by_key(|&shape| self.asm.type_of_shape(shape).may_be(Type::CELL));
        let mut cases: Vec<Case> = Vec::new();
        for shape in shapes {
            let resolution = resolve(self.asm.vm, self.asm.vm.shape(shape), slot.key, slot.mode)?;
            resolution
                .watch
                .map_or(Some(()), |watch| self.asm.assume(&watch))?;
            let is_alike = |(handler, shapes): &&mut Case| {
                *handler == resolution.handler
                    && self.asm.type_of_shape(shapes[0]).may_be(Type::CELL)
            };
            match cases.iter_mut().find(is_alike) {
                Some((_, shapes)) => shapes.push(shape),
                None => cases.push((resolution.handler, SmallVec::from_slice(&[shape]))),
            }
        }
        (!cases.is_empty()).then_some(cases)
    }

    fn by_shape(
        &mut self,
        object: Node,
        cases: &[Case],
        mut access: impl FnMut(&mut Self, Handler) -> Node,
    ) -> Node {
        self.dispatch(
            cases,
            ExitReason::WrongShape,
            |asm, (_, shapes)| asm.has_shape(object, shapes),
            |this, &(handler, _)| access(this, handler),
        )
    }

    /// Builds the first of `cases` whose condition holds. That of the last is a guard.
    pub(super) fn dispatch<C>(
        &mut self,
        cases: &[C],
        reason: ExitReason,
        condition: impl Fn(&mut Assembler<'_>, &C) -> Node,
        mut build: impl FnMut(&mut Self, &C) -> Node,
    ) -> Node {
        let mut arms = Vec::new();
        for (index, case) in cases.iter().enumerate() {
            let condition = condition(self.asm, case);
            let next: Option<Cursor> =
                (index + 1 < cases.len()).then(|| self.asm.split(condition, Bias::Even));
            if next.is_none() {
                self.asm.check(condition, reason);
            }
            let value = build(self, case);
            arms.push((self.asm.at, self.asm.graph.tag(value)));
            self.asm.at = next.unwrap_or(self.asm.at);
        }
        self.asm.join(&arms)
    }

    pub(super) fn read(
        &mut self,
        handler: Handler,
        key: PropertyKey,
        object: Node,
        receiver: Node,
    ) -> Node {
        let (holder, location) = match handler {
            Handler::Field(location) => (object, location),
            Handler::HolderField(holder, location) => (self.asm.constant(holder), location),
            Handler::Constant(value) => return self.asm.constant(value),
            Handler::Getter(getter) => {
                return self.call_accessor(SiteKind::Getter, getter, &[receiver]);
            }
            Handler::StringLength => return self.asm.string_length(object),
            Handler::ArrayLength => {
                let length = self.asm.load(Field::ArrayLength, object);
                self.asm.check_not_negative(length, ExitReason::Overflow);
                return length;
            }
            Handler::Setter(_) | Handler::Add(..) => unreachable!("only a store resolves to it"),
        };
        let (field, cell) = self.asm.property_place(holder, key, location);
        self.asm.load(field, cell)
    }

    pub(super) fn write(
        &mut self,
        handler: Handler,
        key: PropertyKey,
        object: Node,
        value: Node,
    ) -> Node {
        let (field, cell) = match handler {
            Handler::Field(location) => self.asm.property_place(object, key, location),
            Handler::HolderField(holder, location) => {
                let holder = self.asm.constant(holder);
                self.asm.property_place(holder, key, location)
            }
            Handler::Add(location, shape) => {
                let cell = match location {
                    Location::Inline(_) => object,
                    Location::Overflow(index) => self.asm.emit(Op::ReserveSlot(index), &[object]),
                };
                let shape = self.asm.shape_constant(shape);
                self.asm.store(Field::Shape, object, shape);
                (self.asm.property_field(key, location), cell)
            }
            Handler::Setter(setter) => {
                self.call_accessor(SiteKind::Setter, setter, &[object, value]);
                return value;
            }
            _ => unreachable!("only a load resolves to it"),
        };
        self.asm.store(field, cell, value);
        value
    }

    pub(super) fn instance_of(&mut self, value: Node, constructor: Node, slot: &CallSlot) -> Node {
        let mut seen = slot.targets().filter(|target| target.count == slot.count());
        let expected = self
            .asm
            .graph
            .as_constant(constructor)
            .or_else(|| seen.next()?.callee.as_value());
        let expected = expected.filter(|_| self.asm.failures() < 2);
        match expected
            .and_then(|expected| Some((expected, self.prototype_for_instance_of(expected)?)))
        {
            Some((expected, prototype)) => {
                self.asm
                    .check_same(constructor, expected, ExitReason::WrongTarget);
                let prototype = self.asm.constant(prototype);
                self.asm.emit(Op::HasInChain, &[value, prototype])
            }
            None => self.generic(Helper::InstanceOf, &[value, constructor]),
        }
    }

    fn prototype_for_instance_of(&mut self, constructor: Value) -> Option<Gc<Object>> {
        // A bound function asks its target, and is an `Instance`.
        let constructor = constructor
            .as_object()
            .filter(|object| object.is_plain_function())?;
        let prototype = self.asm.constant_prototype_property(constructor)?;
        let original = Original::FunctionHasInstance;
        let watch = self
            .asm
            .vm
            .watch_original(constructor, WellKnown::HasInstance, original)?;
        self.asm.assume(&watch).map(|()| prototype)
    }

    pub(super) fn get_prototype(&mut self, object: Node) -> Node {
        let constant = self
            .asm
            .graph
            .as_constant(object)
            .and_then(Value::as_object);
        constant
            .into_iter()
            .for_each(|constant| constant.materialize(self.asm.vm));
        // Looking up a key that is missing depends on every link of the chain.
        match constant.filter(|&it| {
            self.asm.inherited(it, Name::empty) == Some(Handler::Constant(Value::UNDEFINED))
        }) {
            Some(constant) => self.asm.constant(
                constant
                    .shape(self.asm.vm)
                    .prototype
                    .map_or(Value::NULL, Value::from),
            ),
            None => self.generic(Helper::GetPrototype, &[object]),
        }
    }

    pub(super) fn iterates_as_array(&mut self, value: Node, hints: Hints) -> Node {
        let watch = self.asm.vm.array_iteration_watch();
        match self.trusted(hints) {
            Some(Hints::OTHER) => self.asm.graph.boolean(false),
            Some(Hints::OBJECT) if self.asm.assume(&watch).is_some() => {
                let shape = self.asm.vm.common_shape(CommonShape::Array).id;
                self.asm.check_shape(value, &[shape]);
                self.asm.graph.boolean(true)
            }
            _ => self.generic(Helper::IteratesAsArray, &[value]),
        }
    }
}
