//! Testing the shape of a value, and finding the field in which a shape keeps a property.
//!
//! A test is three nodes, `Is[cell]`, `Load[Shape]` and `IsShape`, so that the passes can remove
//! each by itself. Primitives have shapes too, for the sake of feedback, but a test for them is a
//! test of the type. The code keeps alive every shape that it names, since the id of a dead shape
//! is given to a new one.

use tiderace_runtime::Value;
use tiderace_runtime::feedback::shape_of;
use tiderace_runtime::object::{Class as CellClass, Location, PropertyKey, ShapeId};
use tiderace_runtime::realm::CommonShape;
use tiderace_runtime::tuning::building::MAX_HINT_DISTANCE;

use super::Assembler;
use crate::ir::{Edge, ExitReason, Field, Node, Op, Shapes, ShapesId, Type};

impl Assembler<'_> {
    /// Whether `value` has one of `shapes`. If the shape of an object is among them, the code
    /// leaves unless `value` is a cell, so numbers and booleans must have been tested for before.
    pub fn has_shape(&mut self, value: Node, shapes: &[ShapeId]) -> Node {
        let mut ty = Type::NONE;
        for &shape in shapes {
            ty = ty | self.type_of_shape(shape);
        }
        if !ty.may_be(Type::OBJECT) {
            return self.is(value, ty);
        }

        self.check_type(value, Type::CELL);
        let expected = self.intern_shapes(shapes, ty);
        let actual = self.load(Field::Shape, value);
        self.pure(Op::IsShape(expected), &[actual])
    }

    fn intern_shapes(&mut self, shapes: &[ShapeId], ty: Type) -> ShapesId {
        for &shape in shapes {
            self.keep_alive(self.vm.shape(shape));
        }
        let tables = &mut self.graph.tables;
        *self.shape_sets.entry(shapes.into()).or_insert_with(|| {
            let ids = shapes.into();
            tables.add(Shapes { ids, ty })
        })
    }

    pub fn check_shape(&mut self, value: Node, shape: ShapeId) {
        let has_shape = self.has_shape(value, &[shape]);
        self.check(has_shape, ExitReason::WrongShape);
    }

    /// Checks that `value` is an array that can be extended, and whose holes read as `undefined`.
    /// Whoever decides to build this must first have seen that arrays inherit no elements.
    pub fn check_plain_array(&mut self, value: Node) {
        let inherits_nothing = self.assume_no_inherited_elements();
        debug_assert!(inherits_nothing, "no array is plain");
        let shape = self.vm.common_shape(CommonShape::Array).id;
        self.check_shape(value, shape);
    }

    /// The type of the values that have this shape.
    pub fn type_of_shape(&self, shape: ShapeId) -> Type {
        match shape {
            ShapeId::STRING => Type::STRING,
            ShapeId::SYMBOL => Type::SYMBOL,
            ShapeId::BIGINT => Type::BIGINT,
            ShapeId::NUMBER => Type::NUMBER,
            ShapeId::BOOLEAN => Type::BOOLEAN,
            _ => match self.vm.shape(shape).class {
                CellClass::Array => Type::ARRAY,
                CellClass::Closure => Type::CLOSURE,
                _ => Type::OTHER_OBJECT | Type::OTHER_CALLABLE,
            },
        }
    }

    pub fn shape_constant(&mut self, shape: ShapeId) -> Node {
        self.keep_alive(self.vm.shape(shape));
        self.pure(Op::ShapeConstant(shape), &[])
    }

    /// The shape that `value` was last seen to have, looking back along the effect chain as far as
    /// the nearest merge.
    ///
    /// It is only a guess, and still needs a guard, since a call may have changed the shape. But in
    /// an inlined body it is a guess about this caller, where the feedback mixes all callers.
    pub fn shape_hint(&self, value: Node) -> Option<ShapeId> {
        if let Some(constant) = self.graph.as_constant(value) {
            let shape = shape_of(constant);
            return (shape != ShapeId::NONE).then_some(shape);
        }

        let mut effect = self.at.effect;
        for _ in 0..MAX_HINT_DISTANCE {
            if let Some(shape) = self.shape_after(effect, value) {
                return Some(shape);
            }
            let &[previous] = self.graph[effect].inputs(Edge::Effect) else {
                return None;
            };
            effect = previous;
        }
        None
    }

    /// The shape of `value` just after `effect`, if that allocates it, gives it a shape, or checks
    /// that it has one certain shape.
    fn shape_after(&self, effect: Node, value: Node) -> Option<ShapeId> {
        let graph = &self.graph;
        let as_shape = |node: Node| match graph[node].op {
            Op::ShapeConstant(shape) => Some(shape),
            _ => None,
        };
        match graph[effect].op {
            Op::Allocate(_) if effect == value => {
                as_shape(graph.initial_value(value, Field::Shape)?)
            }
            Op::Store(Field::Shape) => {
                let [object, shape] = graph[effect].operands();
                if object != value {
                    return None;
                }
                as_shape(shape)
            }
            Op::Check(_) => {
                let condition = &graph[graph[effect].operand()];
                let Op::IsShape(shapes) = condition.op else {
                    return None;
                };
                let shape_load = &graph[condition.operand()];
                match graph.tables[shapes].ids[..] {
                    [only] if shape_load.values() == [value] => Some(only),
                    _ => None,
                }
            }
            _ => None,
        }
    }

    /// The field of a property. It includes the key, so that the passes know that properties with
    /// different keys never alias.
    pub fn property_field(&mut self, key: PropertyKey, location: Location) -> Field {
        let value = Value::from(key);
        let key_id = *self.keys.entry(value).or_insert_with(|| {
            let is_double_field = self.vm.is_double_field(key);
            self.graph.tables.add(crate::ir::Key {
                value,
                is_double_field,
            })
        });
        match location {
            Location::Inline(index) => Field::Inline(index, key_id),
            Location::Overflow(index) => Field::Overflow(index, key_id),
        }
    }

    /// The cell that holds an existing property: the object itself, or its overflow slots.
    pub fn property_storage(&mut self, object: Node, location: Location) -> Node {
        match location {
            Location::Inline(_) => object,
            Location::Overflow(_) => self.load(Field::Slots, object),
        }
    }
}
