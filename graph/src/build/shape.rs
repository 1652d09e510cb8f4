//! Testing shapes, and finding the places of properties.

use tiderace_runtime::Value;
use tiderace_runtime::feedback::shape_of;
use tiderace_runtime::object::{Class as CellClass, Location, PropertyKey, ShapeId};
use tiderace_runtime::realm::CommonShape;
use tiderace_runtime::tuning::building::MAX_HINT_DISTANCE;

use super::Assembler;
use crate::ir::*;

impl Assembler<'_> {
    pub fn type_of_shape(&self, shape: ShapeId) -> Type {
        match (shape, self.vm.shape(shape).class) {
            (ShapeId::STRING, _) => Type::STRING,
            (ShapeId::SYMBOL, _) => Type::SYMBOL,
            (ShapeId::BIGINT, _) => Type::BIGINT,
            (ShapeId::NUMBER, _) => Type::NUMBER,
            (ShapeId::BOOLEAN, _) => Type::BOOLEAN,
            (_, CellClass::Array) => Type::ARRAY,
            (_, CellClass::Closure) => Type::CLOSURE,
            _ => Type::OTHER_OBJECT | Type::OTHER_CALLABLE,
        }
    }

    pub fn shape_constant(&mut self, shape: ShapeId) -> Node {
        self.keep_alive(self.vm.shape(shape));
        self.pure(Op::ShapeConstant(shape), &[])
    }

    /// Unless `shapes` is the one shape of a primitive, `value` must be a cell.
    pub fn has_shape(&mut self, value: Node, shapes: &[ShapeId]) -> Node {
        let ty = shapes
            .iter()
            .fold(Type::NONE, |ty, &shape| ty | self.type_of_shape(shape));
        if !ty.may_be(Type::OBJECT) {
            return self.is(value, ty);
        }
        self.check_type(value, Type::CELL);
        shapes
            .iter()
            .for_each(|&shape| self.keep_alive(self.vm.shape(shape)));
        let tables = &mut self.graph.tables;
        let shapes = *self.shape_sets.entry(shapes.into()).or_insert_with(|| {
            tables.add(Shapes {
                ids: shapes.into(),
                ty,
            })
        });
        let shape = self.load(Field::Shape, value);
        self.pure(Op::IsShape(shapes), &[shape])
    }

    pub fn check_shape(&mut self, value: Node, shapes: &[ShapeId]) {
        let condition = self.has_shape(value, shapes);
        self.check(condition, ExitReason::WrongShape);
    }

    /// Checks that `value` is an array that can be extended and whose holes are `undefined`, if any
    /// array is.
    pub fn check_plain_array(&mut self, value: Node) -> Option<()> {
        self.assume(&self.vm.protectors.no_inherited_elements.clone())?;
        let shape = self.vm.common_shape(CommonShape::Array).id;
        self.check_shape(value, &[shape]);
        Some(())
    }

    /// The shape that `value` was last seen to have on the way here. It is a guess, since a call
    /// may have changed it, but one about this caller, where feedback is about all of them.
    pub fn shape_hint(&self, value: Node) -> Option<ShapeId> {
        let graph = &self.graph;
        let as_shape = |node: Node| {
            if let Op::ShapeConstant(shape) = graph[node].op {
                Some(shape)
            } else {
                None
            }
        };
        let previous = |&node: &Node| {
            (graph[node].inputs(Edge::Effect).len() == 1).then(|| graph[node].effect())
        };
        let seen_at = |node: Node| match graph[node].op {
            Op::Allocate(_) if node == value => as_shape(graph.initial_value(value, Field::Shape)?),
            Op::Store(Field::Shape) if graph[node].operand() == value => {
                as_shape(graph[node].values()[1])
            }
            Op::Check(_) => {
                let condition = &graph[graph[node].operand()];
                let Op::IsShape(shapes) = condition.op else {
                    return None;
                };
                let is_about_value = graph[condition.operand()].values() == [value];
                <[ShapeId; 1]>::try_from(&graph.tables[shapes].ids[..])
                    .ok()
                    .filter(|_| is_about_value)
                    .map(|[id]| id)
            }
            _ => None,
        };
        match graph.as_constant(value) {
            Some(constant) => Some(shape_of(constant)).filter(|&shape| shape != ShapeId::NONE),
            None => std::iter::successors(Some(self.at.effect), previous)
                .take(MAX_HINT_DISTANCE)
                .find_map(seen_at),
        }
    }

    pub fn property_field(&mut self, key: PropertyKey, location: Location) -> Field {
        let (key, tables) = (Value::from(key), &mut self.graph.tables);
        let key = *self.keys.entry(key).or_insert_with(|| tables.add(key));
        match location {
            Location::Inline(index) => Field::Inline(index, key),
            Location::Overflow(index) => Field::Overflow(index, key),
        }
    }

    /// The field of a property that exists, and the cell that has it.
    pub fn property_place(
        &mut self,
        object: Node,
        key: PropertyKey,
        location: Location,
    ) -> (Field, Node) {
        let is_inline = matches!(location, Location::Inline(_));
        (
            self.property_field(key, location),
            if is_inline {
                object
            } else {
                self.load(Field::Slots, object)
            },
        )
    }
}
