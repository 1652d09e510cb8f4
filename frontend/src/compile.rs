//! The entry points: from each kind of source to its tree.

use std::sync::Arc;

use oxc_allocator::Allocator;
use oxc_ast::ast::{Expression, Statement};
use oxc_span::{GetSpan, Span};

use crate::lower::Unit;
use crate::module::ModuleTree;
use crate::parse::{Goal, ParseOptions, SyntaxError, parse_builtin, parse_program};
use crate::scope::{OuterScope, ScopeKind, Scopes};
use crate::source::Source;
use crate::tree::{FunctionKind, FunctionTree};

type Compiled = Result<Arc<FunctionTree>, SyntaxError>;

/// The tree is called with the global object as `this` and no context, and returns the completion value.
pub fn compile_script(source: Arc<Source>, options: ParseOptions) -> Compiled {
    let allocator = Allocator::new();
    let program = parse_program(&allocator, &source.text, Goal::Script, options)?;
    let scopes = Scopes::of_program(&allocator, program, ScopeKind::Script, None)?;
    Unit::new(&source, &scopes).script(program)
}

/// An indirect `eval`, which has no `caller`, is run like a script. A direct one closes over its caller's context.
pub fn compile_eval(source: Arc<Source>, caller: Option<&OuterScope>, options: ParseOptions) -> Compiled {
    let allocator = Allocator::new();
    let goal = caller.map_or(Goal::Script, |caller| Goal::DirectEval { is_strict: caller.is_strict() });
    let program = parse_program(&allocator, &source.text, goal, options)?;
    let scopes = Scopes::of_program(&allocator, program, ScopeKind::Eval, caller)?;
    Unit::new(&source, &scopes).script(program)
}

pub fn compile_module(source: Arc<Source>, options: ParseOptions) -> Result<ModuleTree, SyntaxError> {
    let allocator = Allocator::new();
    let program = parse_program(&allocator, &source.text, Goal::Module, options)?;
    let scopes = Scopes::of_program(&allocator, program, ScopeKind::Module, None)?;
    Unit::new(&source, &scopes).module(program)
}

/// What the `Function` constructor makes, where `keyword` is `function`, `async function*` or the like. It has no context.
pub fn compile_function(
    keyword: &str,
    parameters: &str,
    body: &str,
    referrer: String,
    options: ParseOptions,
) -> Compiled {
    let head = format!("{keyword} anonymous({parameters}\n) ");
    let source = Arc::new(Source::new("<function>", format!("{head}{{\n{body}\n}}")).with_referrer(referrer));
    let allocator = Allocator::new();
    let program = parse_program(&allocator, &source.text, Goal::Script, options)?;
    // Neither part may reach into the other, with an open comment or a stray bracket.
    let body_span = Span::new(head.len() as u32, source.text.len() as u32);
    match program.body.as_slice() {
        [Statement::FunctionDeclaration(function)] if function.body.as_ref().is_some_and(|it| it.span == body_span) => {
            let scopes = Scopes::of_function(&allocator, function, FunctionKind::Ordinary, false)?;
            Unit::new(&source, &scopes).lone_function(function)
        }
        _ => Err(SyntaxError::new("The parameters and the body of a function must each be complete", program.span)),
    }
}

/// The source is one function expression, taken as strict, in which `%Name(…)` calls a runtime function. The result is
/// that function, which is no constructor and has no context.
pub fn compile_builtin(source: Arc<Source>) -> Compiled {
    let allocator = Allocator::new();
    match parse_builtin(&allocator, &source.text)?.without_parentheses() {
        Expression::FunctionExpression(function) => {
            let scopes = Scopes::of_function(&allocator, function, FunctionKind::Method, true)?;
            Unit::new(&source, &scopes).with_intrinsics().lone_function(function)
        }
        other => Err(SyntaxError::new("A built-in must be one function expression", other.span())),
    }
}
