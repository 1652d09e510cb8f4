//! From a seed to a program. Each program favours a few rules and leaves others out, so that the
//! rare ones get to meet.

mod grammar;
mod tree;

use std::collections::HashMap;

use fastrand::Rng;
use grammar::{Role, Scope, Symbol};
use tiderace_runtime::library::Builtin;
pub use tree::Tree;

/// The chance of a branch at each depth, in percent. A small program hides fewer faults, and
/// compiles sooner.
const GROWTH: [u8; 4] = [80, 40, 20, 8];

pub fn program(seed: u64) -> Tree {
    let mut generator = Generator {
        random: Rng::with_seed(seed),
        weights: HashMap::new(),
    };
    generator.expand(grammar::symbol("program"), Scope::default())
}

/// A program of one kernel, which makes the plainest call of `builtin`.
pub fn kernel_calling(builtin: Builtin) -> String {
    let mut generator = Generator {
        random: Rng::with_seed(0),
        weights: HashMap::new(),
    };
    let call = grammar::calls_of(builtin).swap_remove(0);
    let rule = format!("$fixtures drill((a, b, v, i) => {call}, [1, 1], []);");
    generator
        .apply(rule.leak(), Scope::default())
        .iter()
        .map(Tree::to_string)
        .collect()
}

struct Generator {
    random: Rng,
    /// By the rule, and whether it is a leaf.
    weights: HashMap<(&'static str, bool), u32>,
}

impl Generator {
    fn expand(&mut self, symbol: &'static Symbol, outer: Scope) -> Tree {
        let mut scope =
            (symbol.enter)(outer).expect("only rules whose symbols are allowed are chosen");
        let depth = if symbol.role == Role::Statement {
            &mut scope.statement_depth
        } else {
            &mut scope.expression_depth
        };
        let grows = !symbol.branches.is_empty()
            && GROWTH
                .get(usize::from(*depth))
                .is_some_and(|&percent| self.random.u8(..100) < percent);
        *depth += u8::from(grows);
        let branch = if grows {
            self.choose(symbol, false, scope)
        } else {
            None
        };
        let rule = branch.or_else(|| self.choose(symbol, true, scope));
        Tree::Rule(
            symbol,
            self.apply(
                rule.expect("a leaf is allowed wherever its symbol is"),
                scope,
            ),
        )
    }

    fn apply(&mut self, rule: &'static str, scope: Scope) -> Vec<Tree> {
        let children = pieces(rule).map(|piece| match piece {
            Piece::Text(text) => Tree::Text(text),
            Piece::Symbol(symbol) => self.expand(symbol, scope),
        });
        children.collect()
    }

    /// A rule gets a weight when it is first considered, and keeps it.
    fn choose(&mut self, symbol: &Symbol, is_leaf: bool, scope: Scope) -> Option<&'static str> {
        let (rules, weights) = if is_leaf {
            (symbol.leaves, [1, 1, 1, 1, 4])
        } else {
            (symbol.branches, [0, 0, 1, 1, 4])
        };
        let is_allowed =
            |piece| !matches!(piece, Piece::Symbol(symbol) if (symbol.enter)(scope).is_none());
        let (mut chosen, mut total) = (None, 0);
        for &rule in rules {
            let weight = *self
                .weights
                .entry((rule, is_leaf))
                .or_insert_with(|| weights[self.random.usize(..weights.len())]);
            if weight > 0 && pieces(rule).all(is_allowed) {
                total += weight;
                chosen = Some(rule)
                    .filter(|_| self.random.u32(..total) < weight)
                    .or(chosen);
            }
        }
        chosen
    }
}

enum Piece {
    Text(&'static str),
    Symbol(&'static Symbol),
}

/// In a rule, `$` and a word in lower case stand for a symbol.
fn pieces(rule: &'static str) -> impl Iterator<Item = Piece> {
    let parts = rule.split('$').enumerate().flat_map(|(index, part)| {
        let end = if index == 0 {
            0
        } else {
            part.find(|next: char| !next.is_ascii_lowercase())
                .unwrap_or(part.len())
        };
        let (name, text) = part.split_at(end);
        let head = if name.is_empty() {
            Piece::Text("$")
        } else {
            Piece::Symbol(grammar::symbol(name))
        };
        [
            Some(head).filter(|_| index > 0),
            Some(Piece::Text(text)).filter(|_| !text.is_empty()),
        ]
    });
    parts.flatten()
}
