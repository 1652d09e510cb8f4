//! The entry points: from each kind of source to its tree.

use std::rc::Rc;
use std::sync::Arc;

use oxc_allocator::Allocator;
use oxc_ast::ast::{Expression, Program, Statement};
use oxc_span::{GetSpan, Span};

use crate::budget::Budget;
use crate::lower::Unit;
use crate::module::ModuleTree;
use crate::parse::{Cause, Excerpt, Goal, ParseOptions, SyntaxError, parse_builtin, parse_program};
use crate::preparse::{Origin, Outline, preparse};
use crate::scope::{OuterScope, ScopeKind, Scopes};
use crate::source::Source;
use crate::tree::{FunctionKind, FunctionTree};

type Compiled = Result<Arc<FunctionTree>, SyntaxError>;

/// An `eval` inside more scopes is lowered at once, since its own could then be too many.
const MAX_DEPTH_TO_DEFER: u32 = 100;

/// The tree is called with the global object as `this` and no context, and returns the completion
/// value.
pub fn compile_script(source: Arc<Source>, options: ParseOptions) -> Compiled {
    compile_top_level(&source, Goal::Script, ScopeKind::Script, None, options)
}

/// An indirect `eval`, which has no `caller`, is run like a script. A direct one closes over its
/// caller's context.
pub fn compile_eval(
    source: Arc<Source>,
    caller: Option<&Arc<OuterScope>>,
    mut options: ParseOptions,
) -> Compiled {
    let goal = caller.map_or(Goal::Script, |caller| Goal::DirectEval {
        is_strict: caller.is_strict(),
    });
    options.is_eager |= caller.is_some_and(|caller| caller.depth() > MAX_DEPTH_TO_DEFER);
    compile_top_level(&source, goal, ScopeKind::Eval, caller, options)
}

fn compile_top_level(
    source: &Arc<Source>,
    goal: Goal,
    kind: ScopeKind,
    caller: Option<&Arc<OuterScope>>,
    options: ParseOptions,
) -> Compiled {
    compile(source, goal, options, |syntax| {
        let scopes = syntax.scopes(kind, caller)?;
        Unit::new(syntax.origin, &scopes, syntax.budget).script(syntax.program)
    })
}

pub fn compile_module(
    source: Arc<Source>,
    options: ParseOptions,
) -> Result<ModuleTree, SyntaxError> {
    compile(&source, Goal::Module, options, |syntax| {
        let scopes = syntax.scopes(ScopeKind::Module, None)?;
        Unit::new(syntax.origin, &scopes, syntax.budget).module(syntax.program)
    })
}

/// What the `Function` constructor makes. `source` is one function declaration, whose body must
/// start at `body_start` and reach to the end. It has no context.
pub fn compile_function(source: Arc<Source>, body_start: usize, options: ParseOptions) -> Compiled {
    // Neither the parameters nor the body may reach into the other, with an open comment or a stray
    // bracket.
    let body_span = Span::new(body_start as u32, source.text.len() as u32);
    compile(&source, Goal::Script, options, |syntax| {
        let function = match syntax.program.body.as_slice() {
            [Statement::FunctionDeclaration(function)]
                if function
                    .body
                    .as_ref()
                    .is_some_and(|it| it.span == body_span) =>
            {
                function
            }
            _ => {
                return Err(SyntaxError::new(
                    "The parameters and the body of a function must each be complete",
                    syntax.program.span,
                ));
            }
        };
        let kind = FunctionKind::Ordinary;
        let scopes = Scopes::of_function(syntax.allocator, syntax.origin, function, kind, false)?;
        Unit::new(syntax.origin, &scopes, syntax.budget).lone_function(function)
    })
}

/// A source that has been parsed, perhaps without the bodies of its functions.
struct Syntax<'a> {
    allocator: &'a Allocator,
    origin: Origin<'a>,
    program: &'a Program<'a>,
    budget: &'a Rc<Budget>,
}

impl<'a> Syntax<'a> {
    fn scopes(
        &self,
        kind: ScopeKind,
        caller: Option<&'a Arc<OuterScope>>,
    ) -> Result<Scopes<'a>, SyntaxError> {
        Scopes::of_program(self.allocator, self.origin, self.program, kind, caller)
    }
}

/// Parses `source`, and calls `lower` with enough stack for it. Every syntax error comes from a
/// parse of the whole source, so that it is the first one, and in oxc's words.
fn compile<T>(
    source: &Arc<Source>,
    goal: Goal,
    options: ParseOptions,
    lower: impl Fn(Syntax<'_>) -> Result<T, SyntaxError>,
) -> Result<T, SyntaxError> {
    if !options.is_eager {
        let budget = budget_for(source, options.clone())?;
        if let Some(outline) = preparse(source, goal, &budget)? {
            let outline = Arc::new(outline);
            match compile_with(source, Some(&outline), goal, &budget, &lower) {
                Err(error) if error.cause == Cause::Syntax => {}
                result => return result,
            }
        }
    }
    compile_with(source, None, goal, &budget_for(source, options)?, &lower)
}

fn compile_with<T>(
    source: &Arc<Source>,
    outline: Option<&Arc<Outline>>,
    goal: Goal,
    budget: &Rc<Budget>,
    lower: impl Fn(Syntax<'_>) -> Result<T, SyntaxError>,
) -> Result<T, SyntaxError> {
    let allocator = Allocator::new();
    let excerpt = outline.map(|outline| Excerpt::of_top_level(source, outline));
    let parsed = match &excerpt {
        Some(excerpt) => excerpt.parse(&allocator, goal, budget)?,
        None => parse_program(&allocator, source, goal, budget)?,
    };
    budget.with_stack(parsed.stack_bytes, || {
        lower(Syntax {
            allocator: &allocator,
            origin: Origin { source, outline },
            program: parsed.program,
            budget,
        })
    })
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
            let origin = Origin {
                source: &source,
                outline: None,
            };
            let scopes =
                Scopes::of_function(&allocator, origin, function, FunctionKind::Method, true)?;
            let budget = Rc::new(Budget::new(ParseOptions::default()));
            Unit::new(origin, &scopes, &budget)
                .with_intrinsics()
                .lone_function(function)
        }
        other => Err(SyntaxError::new(
            "A built-in must be one function expression",
            other.span(),
        )),
    }
}
