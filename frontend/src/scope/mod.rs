//! Scopes and variables: what each name means, and where each variable lives.
//!
//! `collect` walks the syntax once, and `resolve` then matches uses with declarations. What the
//! language keeps out of sight, such as `this` or a home object, is a variable too, with a name
//! from [`hidden`] that no identifier can have.

mod collect;
mod declare;
mod outer;
mod resolve;

use std::ops::{Index, IndexMut};

use oxc_allocator::Allocator;
use oxc_ast::ast::Function;
use oxc_span::Span;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

pub use outer::OuterScope;

pub(crate) use self::outer::Placement;
use self::outer::Restored;
use crate::preparse::BodyId;
use crate::tree::FunctionKind;

pub(crate) mod hidden {
    pub const THIS: &str = "this";
    /// It stands for the home object of the method around it, and is no variable itself.
    pub const SUPER: &str = "super";
    pub const NEW_TARGET: &str = "new.target";
    /// The derived constructor whose parent `super()` calls.
    pub const CALLEE: &str = "%callee";
    /// The object of a `with`, or the one that holds a function's `var`s from `eval`.
    pub const HOLDER: &str = "%holder";
    /// The method that adds a class's fields to an instance.
    pub const FIELDS: &str = "%fields";
    pub const DEFAULT_EXPORT: &str = "*default*";
    pub const MODULE: &str = "import.meta";

    pub fn home(is_static: bool) -> &'static str {
        if is_static { "%static home" } else { "%home" }
    }

    /// The private name that marks an object as having a class's private methods.
    pub fn brand(is_static: bool) -> &'static str {
        if is_static { "%static brand" } else { "%brand" }
    }

    /// Whether a hidden name is one of those above. The others are made from keys.
    pub fn is_implicit(name: &str) -> bool {
        let of_members = [home(false), home(true), brand(false), brand(true)];
        matches!(name, THIS | NEW_TARGET | CALLEE | HOLDER | FIELDS | MODULE)
            || of_members.contains(&name)
    }
}

pub(crate) struct Scopes<'a> {
    allocator: &'a Allocator,
    scopes: Vec<Scope<'a>>,
    variables: Vec<Variable<'a>>,
    /// By the start of the syntax that opens them.
    by_position: FxHashMap<(u32, ScopeKind), ScopeId>,
    /// The outermost scope of the code that is being compiled.
    pub top: ScopeId,
    /// One for each scope before `top`: those around a direct `eval` or a deferred function.
    restored: Vec<Restored<'a>>,
    /// What a script or a sloppy `eval` declares outside itself.
    pub escaping: Escaping<'a>,
    /// The starts of the functions in blocks that are also copied to a `var` (Annex B.3.3).
    pub hoisted_from_blocks: FxHashSet<u32>,
}

#[derive(Default)]
pub(crate) struct Escaping<'a> {
    pub variables: Vec<&'a str>,
    pub functions: Vec<&'a str>,
    pub block_functions: Vec<&'a str>,
    pub lets: Vec<&'a str>,
    pub constants: Vec<&'a str>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct ScopeId(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct VariableId(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum ScopeKind {
    Script,
    Module,
    Eval,
    /// The parameters, and the body too unless a parameter holds an expression.
    Function(FunctionKind),
    /// The method that initializes a class's fields and runs its static blocks.
    Initializer {
        is_static: bool,
    },
    /// A static block, or the body of a function with an expression among its parameters.
    Body,
    Block,
    /// A block that control can enter in the middle.
    Switch,
    /// A class or an object literal.
    Members,
}

pub(crate) struct Scope<'a> {
    pub kind: ScopeKind,
    pub parent: Option<ScopeId>,
    /// The scope of the function or top level whose frame holds this scope's registers.
    pub function: ScopeId,
    pub is_strict: bool,
    pub variables: Vec<VariableId>,
    names: FxHashMap<&'a str, VariableId>,
    /// The [`name_bit`]s of the names, which spare most lookups the hashing.
    name_bits: u64,
    /// An object that may bind any name, which is asked after the scope's own variables.
    pub holder: Option<VariableId>,
    /// Declarations that are instantiated on entry.
    pub functions: Vec<(&'a str, &'a Function<'a>)>,
    /// No slots means no context.
    pub context_size: u32,
    /// How many contexts there are from here outwards.
    pub context_depth: u32,
    /// For a method, the variable of the scope around it that holds its home object.
    pub home: Option<&'static str>,
    pub has_mapped_arguments: bool,
    /// For a function whose body has been left out. Its scope then has no variables.
    pub deferred_body: Option<BodyId>,
    has_separate_body: bool,
    /// For a function, the positions of its `yield`s and `await`s in ascending order.
    pub suspensions: Vec<u32>,
    /// For a function, a position that control has passed whenever the function runs.
    runs_after: u32,
    start: u32,
    depth: u32,
    loop_depth: u32,
    is_visible_to_eval: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum VariableKind {
    Var,
    Parameter,
    Arguments,
    /// Also a class declaration, a function in a block, and a name in a `catch` pattern.
    Let,
    Const,
    CatchParameter,
    /// The name of a function expression, as seen from inside.
    FunctionName,
    Import,
    Private(PrivateKind),
    Hidden,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum PrivateKind {
    /// The variable holds the private name.
    Field,
    /// The variable holds the closure.
    Method { is_static: bool },
    /// The closures are in the variables that [`Scopes::accessor_name`] names.
    Accessor { is_static: bool },
}

pub(crate) struct Variable<'a> {
    pub name: &'a str,
    pub kind: VariableKind,
    pub scope: ScopeId,
    /// Its place in the scope's context, if it is captured.
    pub slot: Option<u32>,
    /// The slot holds a cell, which holds the value: see [`crate::module`].
    pub is_in_cell: bool,
    /// Some use may come before the initialization.
    pub needs_hole: bool,
    /// Where the dead zone ends.
    initialized_at: u32,
    is_captured: bool,
    /// Where its last use ends.
    used_until: u32,
    /// How often it may be written in one instance of its scope, where 2 stands for any greater
    /// number too.
    write_count: u8,
    /// The positions of assignments, in ascending order.
    assignments: Vec<u32>,
}

/// What an identifier may mean.
pub(crate) struct Resolution {
    /// The objects to ask first, innermost first.
    pub holders: SmallVec<[VariableId; 2]>,
    /// `None` for a global.
    pub variable: Option<VariableId>,
}

impl<'a> Scopes<'a> {
    /// The scope that the syntax at `start` opens, if it opens one.
    pub fn opened_at(&self, start: u32, kind: ScopeKind) -> Option<ScopeId> {
        self.by_position.get(&(start, kind)).copied()
    }

    pub fn ancestors(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(scope), |&scope| self[scope].parent)
    }

    pub fn own(&self, scope: ScopeId, name: &str) -> Option<VariableId> {
        let scope = &self[scope];
        if scope.name_bits & name_bit(name) == 0 {
            None
        } else {
            scope.names.get(name).copied()
        }
    }

    /// Looks up a name that no `with` or `eval` can shadow.
    pub fn find(&self, scope: ScopeId, name: &str) -> Option<VariableId> {
        self.ancestors(scope)
            .find_map(|scope| self.own(scope, name))
    }

    pub fn resolve(&self, scope: ScopeId, name: &str) -> Resolution {
        let mut holders = SmallVec::new();
        for scope in self.ancestors(scope) {
            let variable = self.own(scope, name);
            // A function's name lies outside its `var`s.
            if variable.is_none_or(|variable| self[variable].kind == VariableKind::FunctionName) {
                holders.extend(self[scope].holder);
            }
            if variable.is_some() {
                return Resolution { holders, variable };
            }
        }
        Resolution {
            holders,
            variable: None,
        }
    }

    /// The scope that gives `this` its value.
    pub fn this_scope(&self, scope: ScopeId) -> ScopeId {
        let mut function = self[scope].function;
        while let (ScopeKind::Function(FunctionKind::Arrow) | ScopeKind::Eval, Some(parent)) =
            (self[function].kind, self[function].parent)
        {
            function = self[parent].function;
        }
        function
    }

    /// The scope that receives a `var`, or `None` if that is global.
    pub fn var_scope(&self, scope: ScopeId) -> Option<ScopeId> {
        self.ancestors(scope).find(|&scope| match self[scope].kind {
            ScopeKind::Function(_)
            | ScopeKind::Initializer { .. }
            | ScopeKind::Body
            | ScopeKind::Module => true,
            ScopeKind::Eval => self[scope].is_strict,
            ScopeKind::Script | ScopeKind::Block | ScopeKind::Switch | ScopeKind::Members => false,
        })
    }

    /// Whether `scope` belongs to code that was compiled earlier, and so can no longer change.
    pub fn is_outer(&self, scope: ScopeId) -> bool {
        scope < self.top
    }

    /// Whether a use at `position` in `scope` may find the variable in its dead zone.
    pub fn may_be_uninitialized(
        &self,
        variable: VariableId,
        scope: ScopeId,
        mut position: u32,
    ) -> bool {
        let variable = &self[variable];
        if variable.initialized_at == 0 {
            return false;
        }
        let owner = &self[variable.scope];
        let mut function = self[scope].function;
        while let Some(parent) = self[function].parent.filter(|_| function != owner.function) {
            position = self[function].runs_after;
            function = self[parent].function;
        }
        position < variable.initialized_at || owner.kind == ScopeKind::Switch
    }

    pub fn private_name(&self, name: &str) -> &'a str {
        self.allocator.alloc_concat_strs_array(["#", name])
    }

    /// The variable that holds one half of a private accessor, where `prefix` is `"get "` or
    /// `"set "`.
    pub fn accessor_name(&self, prefix: &str, private_name: &str) -> &'a str {
        self.allocator
            .alloc_concat_strs_array([prefix, private_name])
    }

    /// The variable that holds the computed key of the field at `start`.
    pub fn field_key_name(&self, start: u32) -> &'a str {
        self.allocator.alloc_str(&format!("%key {start}"))
    }
}

impl Scope<'_> {
    pub fn suspends_in(&self, span: Span) -> bool {
        has_position_in(&self.suspensions, span)
    }
}

impl Variable<'_> {
    pub fn is_written_once(&self) -> bool {
        self.write_count <= 1
    }

    pub fn is_assigned_in(&self, span: Span) -> bool {
        has_position_in(&self.assignments, span)
    }

    pub fn is_mutable(&self) -> bool {
        use VariableKind::*;
        matches!(
            self.kind,
            Var | Parameter | Arguments | Let | CatchParameter
        )
    }

    fn count_writes(&mut self, count: u8) {
        self.write_count = (self.write_count + count).min(2);
    }
}

fn name_bit(name: &str) -> u64 {
    let [first, last] =
        [name.bytes().next(), name.bytes().next_back()].map(|byte| usize::from(byte.unwrap_or(0)));
    1 << ((first * 5 + last * 2 + name.len() * 11) % 64)
}

fn has_position_in(positions: &[u32], span: Span) -> bool {
    positions
        .get(positions.partition_point(|&position| position < span.start))
        .is_some_and(|&next| next < span.end)
}

macro_rules! arena {
    ($field:ident[$id:ty]: $item:ident) => {
        impl<'a> Index<$id> for Scopes<'a> {
            type Output = $item<'a>;

            fn index(&self, id: $id) -> &$item<'a> {
                &self.$field[id.0 as usize]
            }
        }

        impl<'a> IndexMut<$id> for Scopes<'a> {
            fn index_mut(&mut self, id: $id) -> &mut $item<'a> {
                &mut self.$field[id.0 as usize]
            }
        }
    };
}

arena!(scopes[ScopeId]: Scope);
arena!(variables[VariableId]: Variable);
