//! Nodes as text. They keep their numbers from phase to phase, and no address is shown.

use tiderace_runtime::Vm;
use tiderace_runtime::object::ShapeId;

use crate::cfg::{BlockId, Cfg};
use crate::ir::*;

/// It looks into the cells that the graph names, so they must still be alive.
pub struct Printer<'a> {
    pub graph: &'a Graph,
    pub vm: &'a Vm,
}

impl Printer<'_> {
    /// The nodes of a block that get a line.
    pub fn rows<'a>(&self, cfg: &'a Cfg, id: BlockId) -> impl Iterator<Item = Node> + use<'a> {
        let exception = Some(cfg[id].head).filter(|&head| self.graph[head].op == Op::IfException);
        exception
            .into_iter()
            .chain(cfg[id].parameters.iter().copied())
            .chain(cfg.nodes(id))
    }

    pub fn row(&self, node: Node) -> String {
        let data = &self.graph[node];
        let mut operands: Vec<String> = data
            .values()
            .iter()
            .map(|&value| self.operand(value))
            .collect();
        if let Op::FrameState(layout) = data.op {
            let registers = self.graph.tables[layout].registers.iter();
            operands
                .iter_mut()
                .zip(registers)
                .for_each(|(operand, register)| *operand = format!("{register}: {operand}"));
        }
        let states = data
            .inputs(Edge::State)
            .iter()
            .map(|state| format!(" @n{}", state.index()));
        format!(
            "n{} = {}({}){}",
            node.index(),
            self.label(node),
            operands.join(", "),
            states.collect::<String>()
        )
    }

    /// A constant is written out.
    pub fn operand(&self, node: Node) -> String {
        match self.graph[node].op {
            Op::Constant(value, _) => format!("{value:?}"),
            Op::Int32Constant(int) => format!("{int}i"),
            Op::Float64Constant(bits) => format!("{}f", f64::from_bits(bits)),
            Op::BoolConstant(boolean) => format!("{boolean}b"),
            Op::ShapeConstant(shape) => self.shape(shape),
            Op::Address(_) => "<address>".to_owned(),
            _ => format!("n{}", node.index()),
        }
    }

    /// The operator with its parameters, such as `JSCall[4, 30]`.
    pub fn label(&self, node: Node) -> String {
        let (op, tables) = (self.graph[node].op, &self.graph.tables);
        let parameters = match op {
            _ if op.class() == Class::Constant => self.operand(node),
            Op::JSCall(call) | Op::JSConstruct(call) => {
                format!("{}, {}", call.arity, call.frequency)
            }
            Op::Check(reason) | Op::Exit(reason) => reason.name().to_owned(),
            Op::Load(field) | Op::Store(field) => self.field(field),
            Op::Allocate(layout) | Op::VirtualCell(layout, _) => tables[layout]
                .fields
                .iter()
                .map(|&field| self.field(field))
                .collect::<Vec<_>>()
                .join(", "),
            Op::IsShape(shapes) => tables[shapes]
                .ids
                .iter()
                .map(|&id| self.shape(id))
                .collect::<Vec<_>>()
                .join(" "),
            Op::FrameState(layout) => {
                let StateLayout {
                    place, is_in_call, ..
                } = tables[layout];
                let point = if is_in_call { "in" } else { "before" };
                format!(
                    "{} {point} #{}",
                    tables[place.frame].tree.display_name, place.operation.0
                )
            }
            Op::Switch(table) => format!("{:?}", tables[table].cases),
            Op::Branch(Bias::Even) => return op.name().to_owned(),
            _ => match format!("{op:?}")
                .split_once('(')
                .and_then(|(_, rest)| rest.strip_suffix(')'))
            {
                Some(parameters) => parameters.to_owned(),
                None => return op.name().to_owned(),
            },
        };
        format!("{}[{parameters}]", op.name())
    }

    fn field(&self, field: Field) -> String {
        let name = |key: KeyId| {
            let key = self.graph.tables[key];
            key.as_string()
                .map_or_else(|| format!("{key:?}"), |name| name.to_string())
        };
        match field {
            Field::Inline(index, key) => format!(".{} at {index}", name(key)),
            Field::Overflow(index, key) => format!(".{} at overflow {index}", name(key)),
            _ => format!("{field:?}"),
        }
    }

    fn shape(&self, id: ShapeId) -> String {
        const MAX_KEYS: usize = 8;
        let shape = self.vm.shape(id);
        if shape.is_unique() {
            return "{unique}".to_owned();
        }
        let keys = (0..shape.slot_count().min(MAX_KEYS))
            .map(|index| shape.property_at(index).0.to_string());
        let keys: Vec<String> = keys
            .chain((shape.slot_count() > MAX_KEYS).then(|| "…".to_owned()))
            .collect();
        let class = if shape.class == tiderace_runtime::object::Class::Array {
            "array"
        } else {
            ""
        };
        format!("{class}{{{}}}", keys.join(","))
    }
}
