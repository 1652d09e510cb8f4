//! Making constants and recognising them, and boxing values.

use tiderace_runtime::Value;
use tiderace_runtime::object::ShapeId;

use super::{Field, Graph, Node, Op, Rep, Type};

impl Graph {
    /// A cell given here must be kept alive by the caller. Only the engine's thread may pass one.
    pub fn constant(&mut self, value: Value) -> Node {
        self.pure(Op::Constant(value, Type::of(value)), &[])
    }

    pub fn int32(&mut self, value: i32) -> Node {
        self.pure(Op::Int32Constant(value), &[])
    }

    pub fn float64(&mut self, value: f64) -> Node {
        self.pure(Op::Float64Constant(value.to_bits()), &[])
    }

    pub fn boolean(&mut self, value: bool) -> Node {
        self.pure(Op::BoolConstant(value), &[])
    }

    /// The value in its boxed representation.
    pub fn tag(&mut self, node: Node) -> Node {
        match self[node].rep() {
            rep @ (Rep::Int32 | Rep::Float64 | Rep::Bool) => self.pure(Op::Tag(rep), &[node]),
            _ => node,
        }
    }

    /// The value in the representation in which it was computed.
    pub fn untagged(&self, node: Node) -> Node {
        match self[node].op {
            Op::Tag(_) => self[node].operand(),
            _ => node,
        }
    }

    pub fn as_constant(&self, node: Node) -> Option<Value> {
        match self[node].op {
            Op::Constant(value, _) => Some(value),
            _ => None,
        }
    }

    pub fn as_int32(&self, node: Node) -> Option<i32> {
        match self[node].op {
            Op::Int32Constant(value) => Some(value),
            _ => None,
        }
    }

    pub fn as_float64(&self, node: Node) -> Option<f64> {
        match self[node].op {
            Op::Float64Constant(bits) => Some(f64::from_bits(bits)),
            _ => None,
        }
    }

    pub fn as_bool(&self, node: Node) -> Option<bool> {
        match self[node].op {
            Op::BoolConstant(value) => Some(value),
            _ => None,
        }
    }

    pub fn as_shape(&self, node: Node) -> Option<ShapeId> {
        match self[node].op {
            Op::ShapeConstant(shape) => Some(shape),
            _ => None,
        }
    }

    /// What `field` starts as, if `cell` is an allocation that gives it a value.
    pub fn initial_value(&self, cell: Node, field: Field) -> Option<Node> {
        let Op::Allocate(layout) = self[cell].op else {
            return None;
        };
        let fields = &self.tables[layout].fields;
        let index = fields.iter().position(|&other| other == field)?;
        Some(self[cell].values()[index])
    }
}
