//! Gives each phi the narrowest representation that holds all that reaches it, and the narrowest
//! type.
//!
//! ```text
//! for (let i = start; …; i++)
//!
//!                                          n0 = CheckedToInt32(start) @before
//! Loop                                     Loop
//!   n1 = Phi[Tagged](start, n4)     =>       n1 = Phi[Int32](n0, n3)
//!   n2 = CheckedToInt32(n1)                  n2 = CheckedToInt32(Tag[Int32](n1))
//!   n3 = CheckedInt32[Add](n2, 1)            n3 = CheckedInt32[Add](n2, 1)
//!   n4 = Tag[Int32](n3)
//! ```
//!
//! The builder makes every phi tagged. This pass finds the least fixed point of their
//! representations, and replaces each phi that can be raw by a `Tag` of a raw one. `propagate` then
//! folds the checks of those tags, such as `n2`.
//!
//! Nothing is known of `start` above. But the loop checks the variable anyway, so the pass checks
//! it once on entry instead. That needs the `LoopEntry`, so it must run before `hoist`.

mod unsigned;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::{Accepts, Edge, Graph, Node, Nodes, Op, Rep, Simplified, Type};

/// The index of a loop phi's value that comes from before the loop.
const ENTRY: usize = 0;

pub(super) fn run(graph: &mut Graph) {
    let mut phis = graph.nodes_where(|op| op == Op::Phi(Rep::Tagged));
    let reps = choose_reps(graph, &phis);

    // Phis feed each other, so all are replaced before any input is unboxed.
    let mut raw_phis = Vec::new();
    for &phi in &phis {
        if let rep @ (Rep::Int32 | Rep::Float64 | Rep::Bool) = reps[&phi] {
            raw_phis.push(replace_by_raw_phi(graph, phi, rep, Op::Tag(rep)));
        }
    }
    let mut guessed = FxHashSet::default();
    for &phi in &raw_phis {
        let on_entry = graph[phi].values()[ENTRY];
        if natural_rep(graph, on_entry) == Rep::Tagged && entry_of(graph, phi).is_some() {
            guessed.insert(phi);
        }
        let ways = 0..graph[phi].values().len();
        let values: Nodes = ways.map(|way| unbox_input(graph, phi, way)).collect();
        graph.set_inputs(phi, Edge::Value, &values);
    }

    raw_phis.retain(|&phi| graph[phi].rep() == Rep::Float64);
    unsigned::run(graph, &raw_phis, &guessed);

    phis.retain(|&phi| !graph[phi].is_dead());
    narrow_types(graph, &phis);
}

fn choose_reps(graph: &Graph, phis: &[Node]) -> FxHashMap<Node, Rep> {
    let mostly_ints: FxHashSet<Node> = phis
        .iter()
        .copied()
        .filter(|&phi| is_mostly_int(graph, phi))
        .collect();
    let mut guesses = FxHashMap::default();
    for &phi in phis {
        if let Some(guess) = guess_at_entry(graph, phi) {
            guesses.insert(phi, guess);
        }
    }
    solve(graph, phis, Rep::Nothing, |so_far, input| {
        let rep = input
            .solution
            .unwrap_or_else(|| natural_rep(graph, input.value));
        match guesses.get(&input.phi) {
            Some(&guess) if input.way == ENTRY && rep == Rep::Tagged => common_rep(so_far, guess),
            _ if rep == Rep::Float64 && mostly_ints.contains(&input.phi) => Rep::Tagged,
            _ => common_rep(so_far, rep),
        }
    })
}

/// Whether an int32 reaches this phi of a merge, and the code goes on to check for one. As a float
/// it would be converted there and back.
fn is_mostly_int(graph: &Graph, phi: Node) -> bool {
    let is_int = |&value: &Node| natural_rep(graph, value) == Rep::Int32;
    let mut users = graph.users(phi, Edge::Value);
    graph[graph[phi].control()].op == Op::Merge
        && graph[phi].values().iter().any(is_int)
        && users.any(|user| graph[user].op == Op::CheckedToInt32)
}

fn narrow_types(graph: &mut Graph, phis: &[Node]) {
    let types = solve(graph, phis, Type::NONE, |so_far, input| {
        so_far | input.solution.unwrap_or(graph[input.value].ty)
    });
    for &phi in phis {
        graph[phi].ty = types[&phi];
    }
}

/// One value of a phi.
struct Input<T> {
    phi: Node,
    way: usize,
    value: Node,
    /// What has been found so far for the value, if it is one of the phis too.
    solution: Option<T>,
}

/// The least fixed point of a property of `phis`. `widen` adds one input to a phi's property.
fn solve<T: Copy + PartialEq>(
    graph: &Graph,
    phis: &[Node],
    least: T,
    widen: impl Fn(T, Input<T>) -> T,
) -> FxHashMap<Node, T> {
    let mut solutions: FxHashMap<Node, T> = phis.iter().map(|&phi| (phi, least)).collect();
    let mut pending: Vec<Node> = phis.iter().rev().copied().collect();
    while let Some(phi) = pending.pop() {
        let before = solutions[&phi];
        let mut wider = before;
        for (way, &value) in graph[phi].values().iter().enumerate() {
            let solution = solutions.get(&value).copied();
            wider = widen(
                wider,
                Input {
                    phi,
                    way,
                    value,
                    solution,
                },
            );
        }
        if wider != before {
            solutions.insert(phi, wider);
            let users = graph.users(phi, Edge::Value);
            pending.extend(users.filter(|user| solutions.contains_key(user)));
        }
    }
    solutions
}

/// The representation that a tagged value can take without a check.
fn natural_rep(graph: &Graph, value: Node) -> Rep {
    match (graph[value].op, graph[value].ty) {
        (Op::Tag(rep), _) => rep,
        (_, Type::INT32) => Rep::Int32,
        (Op::Constant(..), Type::DOUBLE) => Rep::Float64,
        (_, Type::BOOLEAN) => Rep::Bool,
        _ => Rep::Tagged,
    }
}

/// The narrowest representation that holds both.
fn common_rep(left: Rep, right: Rep) -> Rep {
    match (left, right) {
        (Rep::Nothing, other) | (other, Rep::Nothing) => other,
        (Rep::Int32, Rep::Float64) | (Rep::Float64, Rep::Int32) => Rep::Float64,
        _ if left == right => left,
        _ => Rep::Tagged,
    }
}

/// The `LoopEntry` of a loop's phi, if guards may be put there.
fn entry_of(graph: &Graph, phi: Node) -> Option<Node> {
    let header = graph[phi].control();
    if graph[header].op != Op::Loop {
        return None;
    }
    graph.speculative_entry(header)
}

/// The representation that the checks on a loop's phi expect of it.
fn guess_at_entry(graph: &Graph, phi: Node) -> Option<Rep> {
    entry_of(graph, phi)?;
    let on_entry = graph[phi].values()[ENTRY];
    if !graph[on_entry].ty.may_be(Type::NUMBER) {
        return None;
    }
    let mut guess = Rep::Nothing;
    for user in graph.users(phi, Edge::Value) {
        let expected = match graph[user].op {
            Op::CheckedToInt32 => Rep::Int32,
            Op::CheckedToFloat64(Accepts::Numbers) => Rep::Float64,
            // The tests for an initialized variable and for a primitive key say nothing either way.
            Op::Is(ty) if (Type::VALUE - Type::OBJECT).is(ty) => continue,
            // These expect more than numbers.
            Op::CheckedToFloat64(Accepts::Oddballs) | Op::Is(_) => Rep::Tagged,
            _ => continue,
        };
        guess = common_rep(guess, expected);
    }
    (guess != Rep::Nothing).then_some(guess)
}

/// Replaces `phi` by `widen` of a new phi in `rep`, which still has the values of the old one.
fn replace_by_raw_phi(graph: &mut Graph, phi: Node, rep: Rep, widen: Op) -> Node {
    graph.origin = graph[phi].origin;
    let values = Nodes::from_slice(graph[phi].values());
    let raw = graph.add(Op::Phi(rep), &values);
    graph.set_inputs(raw, Edge::Control, &[graph[phi].control()]);
    let widened = graph.pure(widen, &[raw]);
    graph.replace(phi, Edge::Value, widened);
    raw
}

/// One value of a raw phi, in the phi's representation.
fn unbox_input(graph: &mut Graph, phi: Node, way: usize) -> Node {
    let value = graph[phi].values()[way];
    let check = match graph[phi].rep() {
        Rep::Bool => return graph.pure(Op::Truthy, &[value]),
        Rep::Int32 => Op::CheckedToInt32,
        _ => Op::CheckedToFloat64(Accepts::Numbers),
    };
    if let Some(Simplified::Gone(Some(known))) = graph.simplify(check, &[value]) {
        return known;
    }

    assert_eq!(
        way, ENTRY,
        "only the value from before a loop is guessed at"
    );
    let entry = entry_of(graph, phi).expect("a guess needs a place for its guard");
    graph.guard_before_loop(entry, check, value)
}
