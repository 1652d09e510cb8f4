//! Loads and stores of named properties.
//!
//! The feedback lists the shapes that an access has seen. For each, the runtime's `resolve` gives
//! the [`Handler`] that an inline cache would use: a field, a constant, an accessor or a
//! transition. Shapes with the same handler share a case. The code branches on each case but the
//! last, which is a guard.
//!
//! ```text
//! function f(p) { return p.x; }     // has seen {y,x} and {x}
//!
//! b0: Start
//!   n10 = Load[Shape](n5)
//!   n11 = IsShape[{y,x}](n10)
//!   n12 = Branch(n11)
//! b1: IfTrue <- b0
//!   n15 = Load[.x at 1](n5)
//! b2: IfFalse <- b0
//!   n17 = Load[Shape](n5)
//!   n18 = IsShape[{x}](n17)
//!   n19 = Check[wrong-shape](n18) @n7
//!   n20 = Load[.x at 0](n5)
//! b3: Merge <- b1, b2
//!   n23 = Phi[Tagged](n15, n20)
//! ```
//!
//! A shape says nothing of the prototypes' properties. Where a handler depends on those, `resolve`
//! gives a watch with it, and the code assumes that watch.
//!
//! A load that has seen too many shapes is a `LookUp` in the shared cache.

use smallvec::{SmallVec, smallvec};
use tiderace_runtime::feedback::{Handler, PropertySlot, Query, resolve};
use tiderace_runtime::native::Helper;
use tiderace_runtime::object::{Location, PropertyKey, ShapeId};
use tiderace_runtime::tuning::speculation::{
    MAX_LOOKUP_FAILURES, MAX_PROPERTY_FAILURES, MAX_SHAPE_HINT_FAILURES,
};

use super::{Assembler, Builder};
use crate::ir::{Bias, ExitReason, Field, Node, Op, Type};

/// What an access does with the property that it finds.
#[derive(Clone, Copy)]
pub(super) enum Access {
    /// A getter is called with `receiver`.
    Get {
        receiver: Node,
    },
    Put {
        value: Node,
    },
}

/// The shapes for which an access does the same thing.
struct Case {
    handler: Handler,
    shapes: SmallVec<[ShapeId; 4]>,
}

impl Builder<'_, '_> {
    /// Looks the property up in `object`. A getter is called with `receiver`, which differs from
    /// `object` only in `super.x`.
    pub(super) fn get_property(
        &mut self,
        slot: &PropertySlot,
        object: Node,
        receiver: Node,
    ) -> Node {
        if let Some(constant) = self.asm.constant_object(object)
            && let Some(handler) = self.asm.assume_lookup(constant, slot.key)
        {
            return self.load_by_handler(handler, slot.key, object, receiver);
        }
        if let Some(constant) = self.asm.constant_object(object)
            && let Some((value, watch)) = self.asm.vm.constant_field(constant, slot.key)
            && self.asm.assume(&watch)
        {
            return self.asm.constant(value);
        }
        self.access_property(slot, object, Access::Get { receiver })
    }

    /// Assigns or defines the property, as the slot's mode says.
    pub(super) fn put_property(&mut self, slot: &PropertySlot, object: Node, value: Node) -> Node {
        self.access_property(slot, object, Access::Put { value })
    }

    fn access_property(&mut self, slot: &PropertySlot, object: Node, access: Access) -> Node {
        if let Some(handler) = self.check_accessor_of_constant(slot, object) {
            return self.access_by_handler(slot, handler, object, access);
        }
        let Some(cases) = self.cases(slot, object) else {
            return self.generic_property(slot, object, access);
        };
        self.dispatch(
            &cases,
            ExitReason::WrongShape,
            |asm, case| asm.has_shape(object, &case.shapes),
            |builder, case| builder.access_by_handler(slot, case.handler, object, access),
        )
    }

    fn access_by_handler(
        &mut self,
        slot: &PropertySlot,
        handler: Handler,
        object: Node,
        access: Access,
    ) -> Node {
        if let Handler::OwnAccessor(location) = handler {
            return self.call_own_accessor(slot, object, location, access);
        }
        match access {
            Access::Get { receiver } => self.load_by_handler(handler, slot.key, object, receiver),
            Access::Put { value } => self.store_by_handler(handler, slot.key, object, value),
        }
    }

    pub(super) fn generic_property(
        &mut self,
        slot: &PropertySlot,
        object: Node,
        access: Access,
    ) -> Node {
        if matches!(access, Access::Get { .. })
            && slot.only_looks_up()
            && self.asm.failures() < MAX_LOOKUP_FAILURES
        {
            let key = self.asm.constant(slot.key);
            return self.asm.emit(Op::LookUp(Query::Named), &[object, key]);
        }

        let cache = self.address_of(slot);
        match access {
            Access::Get { receiver } => {
                self.generic(Helper::GetProperty, &[cache, object, receiver])
            }
            Access::Put { value } => self.generic(Helper::PutProperty, &[cache, object, value]),
        }
    }

    /// Groups the expected shapes by their handlers. None if there is no shape to expect, or one
    /// that has no handler; the access is then generic.
    fn cases(&mut self, slot: &PropertySlot, object: Node) -> Option<Vec<Case>> {
        let mut shapes = self.expected_shapes(slot, object)?;

        // Numbers and booleans come first, since loading a shape takes a guard that it is a cell.
        // For the same reason they share their case with no other shape.
        let is_cell = |asm: &Assembler<'_>, shape| asm.type_of_shape(shape).may_be(Type::CELL);
        shapes.sort_by_key(|&shape| is_cell(self.asm, shape));

        let mut cases: Vec<Case> = Vec::new();
        for shape in shapes {
            let handler = self.assume_handler(slot, shape)?;
            let same_case = cases
                .iter_mut()
                .find(|case| case.handler == handler && is_cell(self.asm, case.shapes[0]));
            match same_case {
                Some(case) => case.shapes.push(shape),
                None => cases.push(Case {
                    handler,
                    shapes: smallvec![shape],
                }),
            }
        }
        (!cases.is_empty()).then_some(cases)
    }

    /// The shapes that `object` is likely to have here. None if the access is megamorphic, or has
    /// failed too often.
    fn expected_shapes(&self, slot: &PropertySlot, object: Node) -> Option<Vec<ShapeId>> {
        let failures = self.asm.failures();
        if failures >= MAX_PROPERTY_FAILURES {
            return None;
        }

        // One shape from the graph is better than several from the feedback, unless the feedback
        // shows that this access has never met it.
        let seen = slot.shapes();
        let mut shapes = if let Some(hint) = self.asm.shape_hint(object)
            && failures < MAX_SHAPE_HINT_FAILURES
            && seen.as_ref().is_none_or(|seen| seen.contains(&hint))
        {
            vec![hint]
        } else {
            seen?
        };
        if shapes.contains(&ShapeId::NONE) {
            return None;
        }

        shapes.retain(|&shape| {
            let is_obsolete = self.asm.vm.shape(shape).is_obsolete();
            !is_obsolete && self.asm.type_of_shape(shape).may_be(self.type_of(object))
        });
        Some(shapes)
    }

    /// What the access does for a value of this shape, if the code can depend on that staying so.
    fn assume_handler(&mut self, slot: &PropertySlot, shape: ShapeId) -> Option<Handler> {
        let shape = self.asm.vm.shape(shape);
        let resolution = resolve(self.asm.vm, shape, slot.key, slot.mode)?;
        if let Some(watch) = &resolution.watch
            && !self.asm.assume(watch)
        {
            return None;
        }
        Some(resolution.handler)
    }

    /// Builds a chain of `if`s over `cases`, and returns the tagged result of the one that runs.
    /// The condition of the last case is a guard, which fails with `reason`.
    pub(super) fn dispatch<C>(
        &mut self,
        cases: &[C],
        reason: ExitReason,
        condition: impl Fn(&mut Assembler<'_>, &C) -> Node,
        mut build: impl FnMut(&mut Self, &C) -> Node,
    ) -> Node {
        let mut arms = Vec::new();
        let mut build_arm = |builder: &mut Self, case: &C| {
            let value = build(builder, case);
            let tagged = builder.asm.graph.tag(value);
            arms.push(builder.asm.arm(tagged));
        };

        let (last, earlier) = cases.split_last().expect("an access has a case");
        for case in earlier {
            let applies = condition(self.asm, case);
            let next_case = self.asm.branch(applies, Bias::Even);
            build_arm(self, case);
            self.asm.at = next_case;
        }
        let applies = condition(self.asm, last);
        self.asm.check(applies, reason);
        build_arm(self, last);

        self.asm.join(&arms)
    }

    /// Does the load that `handler` describes. The caller has made sure that it applies.
    pub(super) fn load_by_handler(
        &mut self,
        handler: Handler,
        key: PropertyKey,
        object: Node,
        receiver: Node,
    ) -> Node {
        match handler {
            Handler::Field(location) => self.asm.load_property(object, key, location),
            Handler::HolderField(holder, location) => {
                let holder = self.asm.constant(holder);
                self.asm.load_property(holder, key, location)
            }
            Handler::Constant(value) => self.asm.constant(value),
            Handler::Getter(getter) => {
                let getter = self.asm.constant(getter);
                self.call_accessor(key, getter, None, object, Access::Get { receiver })
            }
            Handler::StringLength => self.asm.string_length(object),
            Handler::ArrayLength => self.asm.checked_array_length(object),
            Handler::OwnAccessor(_) => unreachable!("it needs the feedback of its access"),
            Handler::Setter(_) | Handler::Add(..) => unreachable!("only a store resolves to it"),
        }
    }

    /// Does the store that `handler` describes, and returns `value`. The caller has made sure that
    /// it applies.
    pub(super) fn store_by_handler(
        &mut self,
        handler: Handler,
        key: PropertyKey,
        object: Node,
        value: Node,
    ) -> Node {
        match handler {
            Handler::Field(location) => self.asm.store_property(object, key, location, value),
            Handler::HolderField(holder, location) => {
                let holder = self.asm.constant(holder);
                self.asm.store_property(holder, key, location, value);
            }
            Handler::Add(location, new_shape) => {
                let storage = self.asm.transition(object, new_shape, location);
                let field = self.asm.property_field(key, location);
                self.asm.store(field, storage, value);
            }
            Handler::Setter(setter) => {
                let setter = self.asm.constant(setter);
                self.call_accessor(key, setter, None, object, Access::Put { value });
            }
            Handler::OwnAccessor(_) => unreachable!("it needs the feedback of its access"),
            Handler::Constant(_)
            | Handler::Getter(_)
            | Handler::ArrayLength
            | Handler::StringLength => unreachable!("only a load resolves to it"),
        }
        value
    }
}

impl Assembler<'_> {
    pub(super) fn load_property(
        &mut self,
        object: Node,
        key: PropertyKey,
        location: Location,
    ) -> Node {
        self.vm.settle_representation(key);
        let field = self.property_field(key, location);
        let storage = self.property_storage(object, location);
        self.load(field, storage)
    }

    fn store_property(&mut self, object: Node, key: PropertyKey, location: Location, value: Node) {
        let field = self.property_field(key, location);
        let storage = self.property_storage(object, location);
        self.store(field, storage, value);
    }

    /// Moves `object` to a shape with one more property, at `location`. Returns the cell that is to
    /// hold its value.
    fn transition(&mut self, object: Node, new_shape: ShapeId, location: Location) -> Node {
        let storage = match location {
            Location::Inline(_) => object,
            Location::Overflow(index) => self.emit(Op::ReserveSlot(index), &[object]),
        };
        let new_shape = self.shape_constant(new_shape);
        self.store(Field::Shape, object, new_shape);
        storage
    }
}
