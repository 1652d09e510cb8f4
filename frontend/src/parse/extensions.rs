//! Refuses what oxc accepts in a JavaScript source although it is TypeScript, a proposal, or no
//! language at all.

use oxc_ast::AstKind;
use oxc_ast::ast::*;
use oxc_span::{GetSpan, Span};

use super::SyntaxError;
use crate::nesting::Lexer;

/// Checks one node, without its children.
#[inline]
pub fn check(node: AstKind, text: &str, is_module: bool) -> Result<(), SyntaxError> {
    let cursor = |position: u32| Cursor {
        text,
        is_module,
        position,
    };
    let message = match node {
        AstKind::MethodDefinition(method) => {
            return check_method(method, cursor(method.span.start));
        }
        AstKind::PropertyDefinition(field) => return check_field(field, cursor(field.span.start)),
        AstKind::ObjectProperty(it)
            if it.kind == PropertyKind::Get && has_rest_parameter(&it.value) =>
        {
            GETTER
        }
        AstKind::LogicalExpression(it) if mixes_coalescing(it) => {
            "`??` cannot be mixed with `&&` or `||` without parentheses"
        }
        AstKind::ExportNamedDeclaration(it) if ends_with_from(it, cursor(it.span.start)) => {
            "Expected a string after `from`"
        }
        AstKind::Decorator(_) => "Decorators are not supported",
        AstKind::AccessorProperty(_) => "`accessor` fields are not supported",
        AstKind::ImportExpression(ImportExpression { phase: Some(_), .. })
        | AstKind::ImportDeclaration(ImportDeclaration { phase: Some(_), .. }) => {
            "Import phases are not supported"
        }
        AstKind::WithClause(it) if it.keyword == WithClauseKeyword::Assert => {
            "Import attributes follow `with`, not `assert`"
        }
        AstKind::Class(it) if it.r#abstract => TYPESCRIPT,
        AstKind::TSIndexSignature(_)
        | AstKind::TSInterfaceDeclaration(_)
        | AstKind::TSImportEqualsDeclaration(_)
        | AstKind::TSTypeParameterInstantiation(_) => TYPESCRIPT,
        _ => return Ok(()),
    };
    Err(SyntaxError::new(message, node.span()))
}

const TYPESCRIPT: &str = "TypeScript's syntax is not JavaScript";
const GETTER: &str = "A getter cannot have parameters";

fn check_method(method: &MethodDefinition, cursor: Cursor) -> Result<(), SyntaxError> {
    if method.optional {
        return Err(SyntaxError::new(TYPESCRIPT, method.key.span()));
    }
    if method.kind == MethodDefinitionKind::Get && method.value.params.rest.is_some() {
        return Err(SyntaxError::new(GETTER, method.value.params.span));
    }
    let modifiers = [
        ("static", method.r#static),
        ("async", method.value.r#async),
        ("*", method.value.generator),
        ("get", method.kind == MethodDefinitionKind::Get),
        ("set", method.kind == MethodDefinitionKind::Set),
    ];
    check_modifiers(&modifiers, &method.key, method.computed, cursor)
}

fn check_field(field: &PropertyDefinition, cursor: Cursor) -> Result<(), SyntaxError> {
    if field.optional || field.definite {
        return Err(SyntaxError::new(TYPESCRIPT, field.key.span()));
    }
    check_modifiers(
        &[("static", field.r#static)],
        &field.key,
        field.computed,
        cursor,
    )
}

/// oxc leaves some modifiers out of its tree, so the text before the key must be just those that
/// the element has.
fn check_modifiers(
    modifiers: &[(&str, bool)],
    key: &PropertyKey,
    is_computed: bool,
    mut cursor: Cursor,
) -> Result<(), SyntaxError> {
    let mut is_as_expected = true;
    for &(modifier, is_present) in modifiers {
        if is_present {
            is_as_expected &= cursor.eat(modifier);
        }
    }
    if is_computed {
        is_as_expected &= cursor.eat("[");
    }
    if is_as_expected && cursor.position == key.span().start {
        return Ok(());
    }
    Err(SyntaxError::new(
        "A class element cannot have this modifier",
        Span::empty(cursor.position),
    ))
}

fn has_rest_parameter(value: &Expression) -> bool {
    matches!(value, Expression::FunctionExpression(function) if function.params.rest.is_some())
}

/// oxc misses this in `(a) || b ?? c`, where an operand merely begins with a parenthesis.
fn mixes_coalescing(expression: &LogicalExpression) -> bool {
    let is_other_kind = |operand: &Expression| match operand {
        Expression::LogicalExpression(inner) => {
            inner.operator.is_coalesce() != expression.operator.is_coalesce()
        }
        _ => false,
    };
    is_other_kind(&expression.left) || is_other_kind(&expression.right)
}

/// oxc takes `export { a } from;` for `export { a };`.
fn ends_with_from(export: &ExportNamedDeclaration, mut cursor: Cursor) -> bool {
    if let Some(last) = export.specifiers.last() {
        cursor.position = last.span.end;
    }
    // Each of these that is there is skipped, and with the empty one any comment at the start.
    for token in ["", "export", "{", ",", "}"] {
        cursor.eat(token);
    }
    cursor.position < export.span.end && cursor.eat("from")
}

/// A place in the source.
struct Cursor<'a> {
    text: &'a str,
    is_module: bool,
    position: u32,
}

impl Cursor<'_> {
    /// Moves past `token` to the next one, if `token` is here.
    fn eat(&mut self, token: &str) -> bool {
        if !self.text[self.position as usize..].starts_with(token) {
            return false;
        }
        let mut lexer = Lexer::new(
            self.text,
            self.position as usize + token.len(),
            self.is_module,
        );
        lexer.skip_trivia();
        self.position = lexer.position as u32;
        true
    }
}

/// The characters in a source that oxc skips although they are not white space. Only literals and
/// comments may hold them.
pub struct FalseSpaces<'a> {
    text: &'a str,
    /// The literals and comments that hold one. It is `None` if the source has none.
    allowed: Option<Vec<Span>>,
}

const FALSE_SPACES: [char; 2] = ['\u{85}', '\u{200b}'];

impl<'a> FalseSpaces<'a> {
    pub fn find(text: &'a str) -> Self {
        let has_any = !text.is_ascii() && FALSE_SPACES.iter().any(|&space| text.contains(space));
        FalseSpaces {
            text,
            allowed: has_any.then(Vec::new),
        }
    }

    pub fn allow(&mut self, span: Span) {
        if let Some(allowed) = &mut self.allowed
            && span.source_text(self.text).contains(FALSE_SPACES)
        {
            allowed.push(span);
        }
    }

    pub fn check(self) -> Result<(), SyntaxError> {
        let Some(mut allowed) = self.allowed else {
            return Ok(());
        };
        allowed.sort_unstable_by_key(|span| span.start);
        allowed.push(Span::empty(self.text.len() as u32));
        let mut start = 0;
        for span in allowed {
            let code = &self.text[start..start.max(span.start as usize)];
            if let Some((offset, space)) = code
                .char_indices()
                .find(|(_, it)| FALSE_SPACES.contains(it))
            {
                let message = format!("Invalid character U+{:04X}", u32::from(space));
                return Err(SyntaxError::new(
                    message,
                    Span::sized((start + offset) as u32, space.len_utf8() as u32),
                ));
            }
            start = start.max(span.end as usize);
        }
        Ok(())
    }
}
