//! Escape analysis. A cell that is only loaded from, stored to and named in frame states is never
//! made: its fields become values, and the deoptimizer rebuilds it if it is needed after all.
//!
//! ```text
//! const p = { x: a }; if (c) p.x = b; return p.x + 1
//!
//! n1 = Allocate[.x](a)
//! Branch(c)                                Branch(c)
//!   n2 = Store[.x](n1, b)           =>
//! Merge                                    Merge
//! n3 = Load[.x](n1)                        n3 = Phi(b, a)
//! n4 = CheckedToInt32(n3) @(p: n1)         n4 = CheckedToInt32(n3) @(p: VirtualCell[.x](n3))
//! ```
//!
//! A round finds the cells that do not escape, by looking at their users. One sweep forward then
//! turns their fields into values, as one builds SSA form for variables.
//!
//! A cell that another one holds counts as escaping, and so does one that reaches a phi. When the
//! holder is gone, the next round finds that it does not.
//!
//! It relies on `eliminate` having removed the shape checks of fresh objects. Any use that it does
//! not know makes a cell escape.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};
use tiderace_runtime::Value;
use tiderace_runtime::tuning::passes::MAX_ESCAPE_ROUNDS;

use super::{eliminate, only_value, prune};
use crate::cfg::{BlockId, Cfg};
use crate::ir::{Class, Edge, Field, Graph, Layout, LayoutId, Node, Nodes, Op, Rep};

/// For the cost limit: each block keeps its own copy of what has been stored.
const BYTES_PER_STORED_FIELD: usize = 32;

/// The cells that do not escape, each with a layout that lists all the fields that it ever has.
type VirtualCells = BTreeMap<Node, LayoutId>;

pub(super) fn run(graph: &mut Graph) {
    for _ in 0..MAX_ESCAPE_ROUNDS {
        if !replace_virtual_cells(graph) || graph.cost.is_over() {
            return;
        }
        prune(graph);
        eliminate::run(graph);
        prune(graph);
    }
}

/// One round. Returns whether it has found a cell to replace.
pub(super) fn replace_virtual_cells(graph: &mut Graph) -> bool {
    let cells = find_virtual_cells(graph);
    if cells.is_empty() {
        return false;
    }
    let cfg = Cfg::new(graph);
    let states = states_naming(graph, cells.keys().copied());
    Replacement {
        graph,
        cfg: &cfg,
        cells,
        states,
    }
    .run();
    true
}

fn find_virtual_cells(graph: &mut Graph) -> VirtualCells {
    let mut cells = VirtualCells::new();
    for cell in graph.nodes_where(|op| matches!(op, Op::Allocate(_))) {
        let users = graph.users(cell, Edge::Value);
        let users = users.filter(|&user| graph[user].rep() != Rep::State);
        if let Some(layout) = layout_after(graph, cell, users) {
            cells.insert(cell, graph.tables.add(layout));
        }
    }
    cells
}

/// The layout of an allocation, extended by the fields that `users` store. None if the cell escapes
/// through one of them.
pub(super) fn layout_after(
    graph: &Graph,
    cell: Node,
    users: impl Iterator<Item = Node>,
) -> Option<Layout> {
    let Op::Allocate(layout) = graph[cell].op else {
        return None;
    };
    let mut layout = graph.tables[layout].clone();
    for user in users {
        let field = only_accesses(graph, user, cell)?;
        if graph[user].op.class() != Class::Write {
            continue;
        }
        if let Some(position) = position_of(field, &layout) {
            // Two keys that share a place make it a double field only if both are one. A plain
            // value is right for either kind, and a raw double is not.
            let named = &mut layout.fields[position];
            if graph.tables.is_double_field(*named) && !graph.tables.is_double_field(field) {
                *named = field;
            }
        } else if field.offset() + field.size() <= layout.size {
            layout.fields.push(field);
        } else {
            // Only code behind a guard that is bound to fail writes outside the cell.
            return None;
        }
    }
    Some(layout)
}

/// The field of `cell` that `user` loads or stores, if it does nothing else with the cell.
pub(super) fn only_accesses(graph: &Graph, user: Node, cell: Node) -> Option<Field> {
    let field = accessed_field(graph, user)?;
    let (_accessed, other_values) = graph[user].values().split_first()?;
    (!other_values.contains(&cell)).then_some(field)
}

/// The field of its first value that `node` loads or stores, if that is fixed.
fn accessed_field(graph: &Graph, node: Node) -> Option<Field> {
    match graph[node].op {
        Op::Load(field) | Op::Store(field) => Some(field),
        Op::LoadElement | Op::StoreElement => {
            let [elements, index] = graph[node].operands();
            let capacity = graph.as_int32(graph.initial_value(elements, Field::Capacity)?)?;
            let index = graph.as_int32(index)?;
            (0..capacity)
                .contains(&index)
                .then_some(Field::Element(index as u32))
        }
        _ => None,
    }
}

/// It goes by offset, since different paths may use one place in an object for different keys.
fn position_of(field: Field, layout: &Layout) -> Option<usize> {
    let is_same_place =
        |other: &Field| other.offset() == field.offset() && other.rep() == field.rep();
    layout.fields.iter().position(is_same_place)
}

/// The states that name one of `cells`, directly or through another state.
pub(super) fn states_naming(
    graph: &Graph,
    cells: impl IntoIterator<Item = Node>,
) -> FxHashSet<Node> {
    let mut states = FxHashSet::default();
    let mut pending: Vec<Node> = cells.into_iter().collect();
    while let Some(node) = pending.pop() {
        for user in graph.users(node, Edge::Value) {
            if graph[user].rep() == Rep::State && states.insert(user) {
                pending.push(user);
            }
        }
    }
    states
}

/// One field of a virtual cell.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Variable {
    cell: Node,
    /// Among the fields of the cell's layout.
    position: usize,
}

/// The variables that have been stored to, at one place. The others have their initial values.
type Stored = BTreeMap<Variable, Node>;

/// What a node does to a virtual cell.
enum Access {
    Store(Variable),
    Load(Variable),
    /// It loads a field that nothing ever stores, which is zero.
    LoadOfZero,
}

/// A phi whose value on the back edge is not known yet.
struct OpenPhi {
    phi: Node,
    variable: Variable,
    back_edge: BlockId,
}

struct Replacement<'a> {
    graph: &'a mut Graph,
    cfg: &'a Cfg,
    cells: VirtualCells,
    /// The states that name one of the cells.
    states: FxHashSet<Node>,
}

impl Replacement<'_> {
    fn run(mut self) {
        let cfg = self.cfg;
        let mut stored_in_loops = self.stored_in_loops();
        let mut at_ends: Vec<Stored> = Vec::new();
        let mut open_phis = Vec::new();

        for block in cfg.ids() {
            let mut stored = self.merge(block, &at_ends);
            for variable in stored_in_loops.remove(&block).unwrap_or_default() {
                let on_entry = self.value(&stored, variable);
                let phi = self.graph.add_phi(cfg[block].head, &[on_entry]);
                stored.insert(variable, phi);
                open_phis.push(OpenPhi {
                    phi,
                    variable,
                    back_edge: cfg[block].back_edge(),
                });
            }
            for node in cfg.nodes(block) {
                if self.graph.cost.is_over() {
                    return;
                }
                self.visit(node, &mut stored);
            }
            self.graph
                .cost
                .add_bytes(stored.len() * BYTES_PER_STORED_FIELD);
            at_ends.push(stored);
        }

        for OpenPhi {
            phi,
            variable,
            back_edge,
        } in open_phis
        {
            let value = self.value(&at_ends[back_edge.index()], variable);
            self.graph.push_input(phi, Edge::Value, value);
        }
        for &cell in self.cells.keys() {
            self.graph.unlink(cell);
        }
    }

    fn access(&self, node: Node) -> Option<Access> {
        let field = accessed_field(self.graph, node)?;
        let cell = self.graph[node].operand();
        let layout = &self.graph.tables[*self.cells.get(&cell)?];
        let Some(position) = position_of(field, layout) else {
            return Some(Access::LoadOfZero);
        };
        let variable = Variable { cell, position };
        match self.graph[node].op.class() {
            Class::Write => Some(Access::Store(variable)),
            _ => Some(Access::Load(variable)),
        }
    }

    /// The variables that need a phi at each loop header: those that the loop stores to, of cells
    /// that are made before it.
    fn stored_in_loops(&self) -> FxHashMap<BlockId, Vec<Variable>> {
        let cfg = self.cfg;
        let mut loops: FxHashMap<BlockId, Vec<Variable>> = FxHashMap::default();
        let users = self
            .cells
            .keys()
            .flat_map(|&cell| self.graph.users(cell, Edge::Value));
        for user in users {
            let Some(Access::Store(variable)) = self.access(user) else {
                continue;
            };
            for header in cfg.loops_around(cfg.home(user)) {
                if cfg.is_in_loop(cfg.home(variable.cell), header) {
                    continue;
                }
                let variables = loops.entry(header).or_default();
                if !variables.contains(&variable) {
                    variables.push(variable);
                }
            }
        }
        loops
    }

    /// What is stored at the start of `block`, with a phi wherever its predecessors disagree.
    fn merge(&mut self, block: BlockId, at_ends: &[Stored]) -> Stored {
        // A back edge has no entry yet.
        let predecessors = self.cfg[block].predecessors.iter();
        let ways: Vec<&Stored> = predecessors
            .filter_map(|from| at_ends.get(from.index()))
            .collect();
        if let [only] = ways[..] {
            return only.clone();
        }

        let mut merged = Stored::new();
        for &variable in ways.iter().flat_map(|stored| stored.keys()) {
            let exists_here = self.cfg.dominates(self.cfg.home(variable.cell), block);
            if !exists_here || merged.contains_key(&variable) {
                continue;
            }
            let values: Nodes = ways
                .iter()
                .map(|stored| self.value(stored, variable))
                .collect();
            let value = match only_value(values.iter().copied()) {
                Some(only) => only,
                None => self.graph.add_phi(self.cfg[block].head, &values),
            };
            merged.insert(variable, value);
        }
        merged
    }

    fn value(&mut self, stored: &Stored, variable: Variable) -> Node {
        let Variable { cell, position } = variable;
        let initial = self.graph[cell].values().get(position);
        if let Some(&value) = stored.get(&variable).or(initial) {
            return value;
        }
        let field = self.graph.tables[self.cells[&cell]].fields[position];
        self.zero(field.rep())
    }

    /// What zeroed memory holds.
    fn zero(&mut self, rep: Rep) -> Node {
        match rep {
            Rep::Tagged => self.graph.constant(Value::HOLE),
            Rep::Word => self.graph.pure(Op::Address(0), &[]),
            _ => self.graph.int32(0),
        }
    }

    fn visit(&mut self, node: Node, stored: &mut Stored) {
        for index in 0..self.graph[node].inputs(Edge::State).len() {
            let state = self.graph[node].inputs(Edge::State)[index];
            let state = self.virtualize(state, stored, &mut FxHashMap::default());
            self.graph.set_input(node, Edge::State, index, state);
        }

        let Some(access) = self.access(node) else {
            return;
        };
        let result = match access {
            Access::Store(variable) => {
                stored.insert(variable, self.graph[node].stored_value());
                None
            }
            Access::Load(variable) => Some(self.value(stored, variable)),
            Access::LoadOfZero => Some(self.zero(self.graph[node].rep())),
        };
        self.graph.remove(node, result);
    }

    /// Copies a state, with a `VirtualCell` of the current fields in place of each cell. Value
    /// numbering keeps equal copies shared.
    fn virtualize(
        &mut self,
        node: Node,
        stored: &Stored,
        copies: &mut FxHashMap<Node, Node>,
    ) -> Node {
        if let Some(&copy) = copies.get(&node) {
            return copy;
        }
        let copy = if let Some(&layout) = self.cells.get(&node) {
            self.virtual_cell(node, layout, stored)
        } else if self.states.contains(&node) {
            let mut values = self.graph[node].values().to_vec();
            for value in &mut values {
                *value = self.virtualize(*value, stored, copies);
            }
            self.graph.pure(self.graph[node].op, &values)
        } else {
            return node;
        };
        copies.insert(node, copy);
        copy
    }

    fn virtual_cell(&mut self, cell: Node, layout: LayoutId, stored: &Stored) -> Node {
        let positions = 0..self.graph.tables[layout].fields.len();
        let variables = positions.map(|position| Variable { cell, position });
        let values: Vec<Node> = variables
            .map(|variable| self.value(stored, variable))
            .collect();
        let identity = cell.index() as u32;
        self.graph.pure(Op::VirtualCell(layout, identity), &values)
    }
}
