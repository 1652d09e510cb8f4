//! Gives each phi the narrowest representation that holds all that reaches it, and the narrowest
//! type.
//!
//! A loop that keeps a number in a variable, and checks that variable, checks it once on entry
//! instead.

use rustc_hash::FxHashMap;

use crate::ir::*;

pub(super) fn run(graph: &mut Graph) {
    let phis: Vec<Node> = graph
        .live_nodes()
        .filter(|&node| graph[node].op == Op::Phi(Rep::Tagged))
        .collect();
    let guesses: FxHashMap<Node, Rep> = phis
        .iter()
        .filter_map(|&phi| Some((phi, guess_at_entry(graph, phi)?)))
        .collect();
    let reps = solve(graph, &phis, Rep::Nothing, |so_far, phi, way, known| {
        let rep = known.unwrap_or_else(|| natural_rep(graph, graph[phi].values()[way]));
        join(
            so_far,
            guesses
                .get(&phi)
                .copied()
                .filter(|_| way == 0 && rep == Rep::Tagged)
                .unwrap_or(rep),
        )
    });
    let mut unboxed = Vec::new();
    for &phi in &phis {
        if let rep @ (Rep::Int32 | Rep::Float64 | Rep::Bool) = reps[&phi] {
            graph.origin = graph[phi].origin;
            let raw = graph.add(Op::Phi(rep), &Nodes::from_slice(graph[phi].values()));
            graph.set_inputs(raw, Edge::Control, &[graph[phi].control()]);
            let tagged = graph.tag(raw);
            graph.replace(phi, Edge::Value, tagged);
            unboxed.push(raw);
        }
    }
    for phi in unboxed {
        let values: Nodes = (0..graph[phi].values().len())
            .map(|way| unbox_input(graph, phi, way))
            .collect();
        graph.set_inputs(phi, Edge::Value, &values);
    }
    let phis: Vec<Node> = phis
        .into_iter()
        .filter(|&phi| !graph[phi].is_dead())
        .collect();
    let types = solve(graph, &phis, Type::NONE, |so_far, phi, way, known| {
        so_far | known.unwrap_or(graph[graph[phi].values()[way]].ty)
    });
    phis.into_iter().for_each(|phi| graph[phi].ty = types[&phi]);
}

/// The least fixed point of a property of phis. `widen` adds one input, and is given its property
/// if it is such a phi.
fn solve<T: Copy + PartialEq>(
    graph: &Graph,
    phis: &[Node],
    least: T,
    widen: impl Fn(T, Node, usize, Option<T>) -> T,
) -> FxHashMap<Node, T> {
    let mut solution: FxHashMap<Node, T> = phis.iter().map(|&phi| (phi, least)).collect();
    let mut pending: Vec<Node> = phis.iter().rev().copied().collect();
    while let Some(phi) = pending.pop() {
        let inputs = graph[phi].values().iter().enumerate();
        let wider = inputs.fold(solution[&phi], |so_far, (way, input)| {
            widen(so_far, phi, way, solution.get(input).copied())
        });
        if solution.insert(phi, wider) != Some(wider) {
            pending.extend(
                graph
                    .users(phi, Edge::Value)
                    .filter(|user| solution.contains_key(user)),
            );
        }
    }
    solution
}

fn natural_rep(graph: &Graph, value: Node) -> Rep {
    match (graph[value].op, graph[value].ty) {
        (Op::Tag(rep), _) => rep,
        (_, Type::INT32) => Rep::Int32,
        (Op::Constant(..), Type::DOUBLE) => Rep::Float64,
        (_, Type::BOOLEAN) => Rep::Bool,
        _ => Rep::Tagged,
    }
}

fn join(left: Rep, right: Rep) -> Rep {
    match (left, right) {
        (Rep::Nothing, other) | (other, Rep::Nothing) => other,
        (Rep::Int32, Rep::Float64) | (Rep::Float64, Rep::Int32) => Rep::Float64,
        _ if left == right => left,
        _ => Rep::Tagged,
    }
}

fn loop_entry(graph: &Graph, phi: Node) -> Option<Node> {
    let header = Some(graph[phi].control()).filter(|&header| graph[header].op == Op::Loop)?;
    Some(graph[graph.effect_phi(header)].effect())
        .filter(|&entry| graph[entry].op == Op::LoopEntry(true))
}

/// What the checks on a loop's phi say that it holds.
fn guess_at_entry(graph: &Graph, phi: Node) -> Option<Rep> {
    loop_entry(graph, phi).filter(|_| graph[graph[phi].operand()].ty.may_be(Type::NUMBER))?;
    let checks = graph
        .users(phi, Edge::Value)
        .map(|user| match graph[user].op {
            Op::CheckedToInt32 => Rep::Int32,
            Op::CheckedToFloat64(Accepts::Numbers) => Rep::Float64,
            Op::CheckedToFloat64(Accepts::Oddballs) | Op::Is(_) => Rep::Tagged,
            _ => Rep::Nothing,
        });
    Some(checks.fold(Rep::Nothing, join)).filter(|&rep| rep != Rep::Nothing)
}

fn unbox_input(graph: &mut Graph, phi: Node, way: usize) -> Node {
    let (value, rep) = (graph[phi].values()[way], graph[phi].rep());
    let check = match rep {
        Rep::Bool => return graph.pure(Op::Truthy, &[value]),
        Rep::Int32 => Op::CheckedToInt32,
        _ => Op::CheckedToFloat64(Accepts::Numbers),
    };
    if let Some(Simplified::Gone(Some(known))) = graph.simplify(check, &[value]) {
        return known;
    }
    let entry = loop_entry(graph, phi)
        .filter(|_| way == 0)
        .expect("only the entry of a loop is guessed at");
    graph.origin = graph[entry].origin;
    let guard = graph.add(check, &[value]);
    graph.set_inputs(guard, Edge::State, &[graph[entry].state_before()]);
    graph.pin_before(guard, entry);
    guard
}
