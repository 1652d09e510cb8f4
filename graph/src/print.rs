//! Nodes as text. They keep their numbers from phase to phase, and no address is shown.

use tiderace_runtime::Vm;
use tiderace_runtime::object::{self, ShapeId};

use crate::cfg::{BlockId, Cfg};
use crate::ir::{Bias, Class, Edge, Field, Graph, KeyId, Node, Op, StateId};

/// A shape is shown by at most so many of its keys.
const MAX_KEYS: usize = 8;

/// It looks into the cells that the graph names, so they must still be alive.
pub struct Printer<'a> {
    pub graph: &'a Graph,
    pub vm: &'a Vm,
}

impl Printer<'_> {
    /// The nodes of a block that get a line.
    pub fn rows<'a>(&self, cfg: &'a Cfg, id: BlockId) -> impl Iterator<Item = Node> + use<'a> {
        let head = cfg[id].head;
        let has_value = self.graph[head].op == Op::IfException;
        has_value
            .then_some(head)
            .into_iter()
            .chain(cfg.parameters_and_nodes(id))
    }

    /// A node's line, such as `n9 = CheckedInt32[Add](n7, 1i) @n4`.
    pub fn row(&self, node: Node) -> String {
        let data = &self.graph[node];
        let mut operands: Vec<String> = data
            .values()
            .iter()
            .map(|&value| self.operand(value))
            .collect();
        if let Op::FrameState(layout) = data.op {
            let registers = &self.graph.tables[layout].registers;
            for (operand, register) in operands.iter_mut().zip(registers) {
                *operand = format!("{register}: {operand}");
            }
        }
        let mut row = format!(
            "n{} = {}({})",
            node.index(),
            self.label(node),
            operands.join(", ")
        );
        for state in data.inputs(Edge::State) {
            row += &format!(" @n{}", state.index());
        }
        row
    }

    /// A constant is written out.
    pub fn operand(&self, node: Node) -> String {
        match self.graph[node].op {
            Op::Constant(value, _) => format!("{value:?}"),
            Op::Int32Constant(int) => format!("{int}i"),
            Op::Float64Constant(bits) => format!("{}f", f64::from_bits(bits)),
            Op::BoolConstant(boolean) => format!("{boolean}b"),
            Op::ShapeConstant(shape) => self.shape(shape),
            Op::WordConstant(bits) => format!("{bits:#x}w"),
            Op::Address(_) => "<address>".to_owned(),
            _ => format!("n{}", node.index()),
        }
    }

    /// The operator with its parameters, such as `JSCall[4, 30]`.
    pub fn label(&self, node: Node) -> String {
        let name = self.graph[node].op.name();
        match self.parameters(node) {
            Some(parameters) => format!("{name}[{parameters}]"),
            None => name.to_owned(),
        }
    }

    fn parameters(&self, node: Node) -> Option<String> {
        let op = self.graph[node].op;
        let tables = &self.graph.tables;
        let text = match op {
            _ if op.class() == Class::Constant => self.operand(node),
            Op::JSCall(call) | Op::JSConstruct(call) => {
                format!("{}, {}", call.arity, call.frequency)
            }
            Op::Check(reason) | Op::Exit(reason) => reason.name().to_owned(),
            Op::Load(field) | Op::Store(field) => self.field(field),
            Op::Allocate(layout) | Op::VirtualCell(layout, _) => {
                let fields = tables[layout].fields.iter().map(|&field| self.field(field));
                Vec::from_iter(fields).join(", ")
            }
            Op::IsShape(shapes) => {
                let shapes = tables[shapes].ids.iter().map(|&id| self.shape(id));
                Vec::from_iter(shapes).join(" ")
            }
            Op::FrameState(layout) => self.state(layout),
            Op::Switch(table) => format!("{:?}", tables[table].cases),
            Op::Branch(Bias::Even) => return None,
            // What `Debug` puts between the parentheses.
            _ => {
                let debug = format!("{op:?}");
                let (_name, rest) = debug.split_once('(')?;
                rest.strip_suffix(')')?.to_owned()
            }
        };
        Some(text)
    }

    fn state(&self, layout: StateId) -> String {
        let tables = &self.graph.tables;
        let layout = &tables[layout];
        let function = &tables[layout.place.frame].tree.display_name;
        let point = if layout.is_in_call { "in" } else { "before" };
        format!("{function} {point} #{}", layout.place.operation.0)
    }

    fn field(&self, field: Field) -> String {
        match field {
            Field::Inline(index, key) => format!(".{} at {index}", self.key(key)),
            Field::Overflow(index, key) => format!(".{} at overflow {index}", self.key(key)),
            _ => format!("{field:?}"),
        }
    }

    fn key(&self, key: KeyId) -> String {
        let key = self.graph.tables[key].value;
        match key.as_string() {
            Some(name) => name.to_string(),
            None => format!("{key:?}"),
        }
    }

    fn shape(&self, id: ShapeId) -> String {
        let shape = self.vm.shape(id);
        if shape.is_unique() {
            return "{unique}".to_owned();
        }
        let mut keys = Vec::new();
        for index in 0..shape.slot_count().min(MAX_KEYS) {
            let (key, ..) = shape.property_at(index);
            keys.push(key.to_string());
        }
        if shape.slot_count() > MAX_KEYS {
            keys.push("…".to_owned());
        }
        let prefix = if shape.class == object::Class::Array {
            "array"
        } else {
            ""
        };
        format!("{prefix}{{{}}}", keys.join(","))
    }
}
