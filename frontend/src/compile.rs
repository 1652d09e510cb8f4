//! The entry points: from each kind of source to its tree.

use std::rc::Rc;
use std::sync::Arc;

use oxc_allocator::Allocator;
use oxc_ast::ast::{Expression, Statement};
use oxc_span::{GetSpan, Span};

use crate::budget::Budget;
use crate::lower::Unit;
use crate::module::ModuleTree;
use crate::parse::{Goal, ParseOptions, Parsed, SyntaxError, parse_builtin, parse_program};
use crate::scope::{OuterScope, ScopeKind, Scopes};
use crate::source::Source;
use crate::tree::{FunctionKind, FunctionTree};

type Compiled = Result<Arc<FunctionTree>, SyntaxError>;

/// The tree is called with the global object as `this` and no context, and returns the completion
/// value.
pub fn compile_script(source: Arc<Source>, options: ParseOptions) -> Compiled {
    compile_top_level(&source, Goal::Script, ScopeKind::Script, None, options)
}

/// An indirect `eval`, which has no `caller`, is run like a script. A direct one closes over its
/// caller's context.
pub fn compile_eval(
    source: Arc<Source>,
    caller: Option<&OuterScope>,
    options: ParseOptions,
) -> Compiled {
    let goal = caller.map_or(Goal::Script, |caller| Goal::DirectEval {
        is_strict: caller.is_strict(),
    });
    compile_top_level(&source, goal, ScopeKind::Eval, caller, options)
}

fn compile_top_level(
    source: &Arc<Source>,
    goal: Goal,
    kind: ScopeKind,
    caller: Option<&OuterScope>,
    options: ParseOptions,
) -> Compiled {
    let allocator = Allocator::new();
    let budget = budget_for(source, options)?;
    let Parsed {
        program,
        stack_bytes,
    } = parse_program(&allocator, source, goal, &budget)?;
    budget.with_stack(stack_bytes, || {
        let scopes = Scopes::of_program(&allocator, program, kind, caller)?;
        Unit::new(source, &scopes, &budget).script(program)
    })
}

pub fn compile_module(
    source: Arc<Source>,
    options: ParseOptions,
) -> Result<ModuleTree, SyntaxError> {
    let allocator = Allocator::new();
    let budget = budget_for(&source, options)?;
    let Parsed {
        program,
        stack_bytes,
    } = parse_program(&allocator, &source, Goal::Module, &budget)?;
    budget.with_stack(stack_bytes, || {
        let scopes = Scopes::of_program(&allocator, program, ScopeKind::Module, None)?;
        Unit::new(&source, &scopes, &budget).module(program)
    })
}

/// What the `Function` constructor makes. `source` is one function declaration, whose body must
/// start at `body_start` and reach to the end. It has no context.
pub fn compile_function(source: Arc<Source>, body_start: usize, options: ParseOptions) -> Compiled {
    let allocator = Allocator::new();
    let budget = budget_for(&source, options)?;
    let Parsed {
        program,
        stack_bytes,
    } = parse_program(&allocator, &source, Goal::Script, &budget)?;
    // Neither the parameters nor the body may reach into the other, with an open comment or a stray
    // bracket.
    let body_span = Span::new(body_start as u32, source.text.len() as u32);
    match program.body.as_slice() {
        [Statement::FunctionDeclaration(function)]
            if function
                .body
                .as_ref()
                .is_some_and(|it| it.span == body_span) =>
        {
            budget.with_stack(stack_bytes, || {
                let scopes =
                    Scopes::of_function(&allocator, function, FunctionKind::Ordinary, false)?;
                Unit::new(&source, &scopes, &budget).lone_function(function)
            })
        }
        _ => Err(SyntaxError::new(
            "The parameters and the body of a function must each be complete",
            program.span,
        )),
    }
}

fn budget_for(source: &Source, options: ParseOptions) -> Result<Rc<Budget>, SyntaxError> {
    let budget = Rc::new(Budget::new(options));
    budget.spend(source.text.len())?;
    Ok(budget)
}

/// The source is one function expression, taken as strict, in which `%Name(…)` calls a runtime
/// function. The result is that function, which is no constructor and has no context.
pub fn compile_builtin(source: Arc<Source>) -> Compiled {
    let allocator = Allocator::new();
    match parse_builtin(&allocator, &source.text)?.without_parentheses() {
        Expression::FunctionExpression(function) => {
            let scopes = Scopes::of_function(&allocator, function, FunctionKind::Method, true)?;
            let budget = Rc::new(Budget::new(ParseOptions::default()));
            Unit::new(&source, &scopes, &budget)
                .with_intrinsics()
                .lone_function(function)
        }
        other => Err(SyntaxError::new(
            "A built-in must be one function expression",
            other.span(),
        )),
    }
}
