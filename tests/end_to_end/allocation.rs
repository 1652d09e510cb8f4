//! Which allocations of optimized code move the allocator's cursor together.

use crate::Sandbox;

/// For each allocation of `f(a)`, whether it has its own call to refill the allocator.
fn refills_of(body: &str) -> Vec<bool> {
    let source = format!(
        "function f(a) {{ {body} }}
        for (let i = 0; i < 20; i++) f(i);
        %OptimizeFunctionOnNextCall(f);
        f(3);"
    );
    let outcome = Sandbox::new()
        .write("a.js", &source)
        .run("dump a.js --allow-natives-syntax --function f --format clif");
    outcome
        .stdout
        .split("\n  ; n")
        .filter(|node| node.lines().next().unwrap().contains("= Allocate["))
        .map(|node| node.contains("call_indirect"))
        .collect()
}

#[test]
fn cells_of_one_size_are_allocated_together() {
    let body = "return { x: { x: a, y: 1 }, y: { x: 2, y: a } }";
    assert_eq!(refills_of(body), [true, false, false]);
}

#[test]
fn cells_of_different_sizes_are_allocated_apart() {
    let body = "return { x: { p: a, q: 1, r: 2, s: 3, t: 4, u: 5 } }";
    assert_eq!(refills_of(body), [true, true]);
}

#[test]
fn no_cell_is_left_unwritten_while_a_collection_may_start() {
    let body = "const unit = a & 255;
        return { x: { x: unit, y: 1 }, y: String.fromCharCode(unit) }";
    assert_eq!(refills_of(body), [true, true]);
}
