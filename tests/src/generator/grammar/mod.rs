//! The rules that programs are made from.
//!
//! Each name has a usual type, which holds while a program warms up and which a change may break:
//! `a`, `b`, `x`, `y`, `g` and `i` are numbers, `s` is a string, `o` and `q` are objects and `r` is
//! an array. All are globals that a function may shadow, so any rule fits anywhere. A program ends,
//! since nothing assigns to `i`, and a function calls only those of a lower rank.

mod accessors;
mod bigints;
mod builtins;
mod callbacks;
mod containers;
mod coroutines;
mod expressions;
mod floats;
mod kernels;
mod lookups;
mod loops;
mod statements;
mod storage;
mod traces;
mod world;

use std::collections::HashMap;
use std::sync::LazyLock;

pub use builtins::calls_of;
use tiderace_runtime::library::Builtin;

pub struct Symbol {
    name: &'static str,
    pub role: Role,
    /// The rules that lead to an end. The first is the simplest.
    pub leaves: &'static [&'static str],
    /// The rules that get rarer with depth.
    pub branches: &'static [&'static str],
    /// The scope inside the symbol, if it is allowed in this one.
    pub enter: fn(Scope) -> Option<Scope>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Statement,
    Expression,
    /// Such as an operator or a name.
    Fragment,
}

#[derive(Clone, Copy, Default)]
pub struct Scope {
    pub statement_depth: u8,
    pub expression_depth: u8,
    /// Code of rank 0 calls nothing that was generated.
    rank: u8,
    loops: u8,
    may_jump: bool,
    may_yield: bool,
    may_await: bool,
}

impl Scope {
    fn function(rank: u8) -> Option<Scope> {
        Some(Scope {
            rank,
            ..Scope::default()
        })
    }

    fn only_if(self, condition: bool) -> Option<Scope> {
        condition.then_some(self)
    }
}

impl Symbol {
    const fn new(name: &'static str, role: Role, leaves: &'static [&'static str]) -> Symbol {
        Symbol {
            name,
            role,
            leaves,
            branches: &[],
            enter: Some,
        }
    }

    const fn or(self, branches: &'static [&'static str]) -> Symbol {
        Symbol { branches, ..self }
    }

    const fn within(self, enter: fn(Scope) -> Option<Scope>) -> Symbol {
        Symbol { enter, ..self }
    }

    /// Its branches are as rare as they are one level deeper.
    const fn seldom(self, branches: &'static [&'static str]) -> Symbol {
        self.or(branches).within(|scope| {
            Some(Scope {
                expression_depth: scope.expression_depth + 1,
                ..scope
            })
        })
    }

    /// Text that can stand for any use of it, other than a statement.
    pub fn simplest(&self) -> &'static str {
        match self.leaves[0] {
            rule if rule.contains('$') => "0",
            rule => rule,
        }
    }
}

const fn statement(name: &'static str, leaves: &'static [&'static str]) -> Symbol {
    Symbol::new(name, Role::Statement, leaves)
}

const fn expression(name: &'static str, leaves: &'static [&'static str]) -> Symbol {
    Symbol::new(name, Role::Expression, leaves)
}

const fn fragment(name: &'static str, leaves: &'static [&'static str]) -> Symbol {
    Symbol::new(name, Role::Fragment, leaves)
}

/// A call of any built-in that the compiler knows.
static BUILTIN_CALL: LazyLock<Symbol> = LazyLock::new(|| {
    let calls = Builtin::ALL.iter().flat_map(|&builtin| calls_of(builtin));
    let rules: Vec<&'static str> = calls.map(|call| &*call.leak()).collect();
    expression("builtin", rules.leak())
});

pub fn symbol(name: &str) -> &'static Symbol {
    static BY_NAME: LazyLock<HashMap<&str, &Symbol>> = LazyLock::new(|| {
        let written = [
            world::SYMBOLS,
            statements::SYMBOLS,
            expressions::SYMBOLS,
            floats::SYMBOLS,
            storage::SYMBOLS,
            traces::SYMBOLS,
            kernels::SYMBOLS,
            accessors::SYMBOLS,
            lookups::SYMBOLS,
            loops::SYMBOLS,
            callbacks::SYMBOLS,
            bigints::SYMBOLS,
            containers::SYMBOLS,
            coroutines::SYMBOLS,
        ];
        let symbols = written.into_iter().flatten().chain([&*BUILTIN_CALL]);
        symbols.map(|symbol| (symbol.name, symbol)).collect()
    });
    BY_NAME
        .get(name)
        .unwrap_or_else(|| panic!("there is no symbol ${name}"))
}
