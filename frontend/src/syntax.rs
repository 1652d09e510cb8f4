//! Questions about oxc's syntax tree that both the resolver and the lowering ask.

use oxc_ast::ast::*;
use oxc_span::Span;

use crate::number;
use crate::scope::hidden;
use crate::text::Text;
use crate::tree::{Flavor, FunctionKind};

/// A function, a method or an arrow.
#[derive(Clone, Copy)]
pub struct Callable<'a> {
    pub kind: FunctionKind,
    pub flavor: Flavor,
    pub span: Span,
    /// The name by which a function expression knows itself.
    pub own_name: Option<&'a str>,
    pub has_use_strict: bool,
    pub parameters: &'a FormalParameters<'a>,
    pub statements: &'a [Statement<'a>],
    /// Where the opening brace is, if the body may have been left out.
    pub body_start: Option<u32>,
    /// The body of an arrow without braces.
    pub result: Option<&'a Expression<'a>>,
}

impl<'a> Callable<'a> {
    pub fn function(function: &'a Function<'a>, kind: FunctionKind) -> Self {
        let flavor = match (function.r#async, function.generator) {
            (false, false) => Flavor::Plain,
            (false, true) => Flavor::Generator,
            (true, false) => Flavor::Async,
            (true, true) => Flavor::AsyncGenerator,
        };
        Callable {
            kind,
            flavor,
            span: function.span,
            own_name: function
                .id
                .as_ref()
                .filter(|_| function.is_expression())
                .map(|id| id.name.as_str()),
            has_use_strict: function.has_use_strict_directive(),
            parameters: &function.params,
            statements: function.body.as_ref().map_or(&[], |body| &body.statements),
            body_start: function.body.as_ref().map(|body| body.span.start),
            result: None,
        }
    }

    pub fn arrow(arrow: &'a ArrowFunctionExpression<'a>) -> Self {
        let body = match &arrow.body {
            ArrowFunctionBody::FunctionBody(body) => Some(body),
            _ => None,
        };
        Callable {
            kind: FunctionKind::Arrow,
            flavor: if arrow.r#async {
                Flavor::Async
            } else {
                Flavor::Plain
            },
            span: arrow.span,
            own_name: None,
            has_use_strict: arrow.has_use_strict_directive(),
            parameters: &arrow.params,
            statements: body.map_or(&[], |body| &body.statements),
            body_start: body.map(|body| body.span.start),
            result: arrow.body.as_expression(),
        }
    }

    pub fn has_simple_parameters(self) -> bool {
        let is_simple = |item: &FormalParameter| {
            item.pattern.is_binding_identifier() && item.initializer.is_none()
        };
        self.parameters.rest.is_none() && self.parameters.items.iter().all(is_simple)
    }

    /// Each with the span of its whole parameter. The rest parameter is included.
    pub fn parameter_patterns(self) -> impl Iterator<Item = (&'a BindingPattern<'a>, Span)> {
        let rest = self
            .parameters
            .rest
            .iter()
            .map(|rest| (&rest.rest.argument, rest.span));
        self.parameters
            .items
            .iter()
            .map(|item| (&item.pattern, item.span))
            .chain(rest)
    }
}

pub fn bound_names<'a>(
    pattern: &BindingPattern<'a>,
    visit: &mut dyn FnMut(&BindingIdentifier<'a>),
) {
    let mut inner = |pattern: &BindingPattern<'a>| crate::recurse(|| bound_names(pattern, visit));
    let rest = match pattern {
        BindingPattern::BindingIdentifier(identifier) => return visit(identifier),
        BindingPattern::AssignmentPattern(pattern) => return inner(&pattern.left),
        BindingPattern::ObjectPattern(pattern) => {
            pattern
                .properties
                .iter()
                .for_each(|property| inner(&property.value));
            &pattern.rest
        }
        BindingPattern::ArrayPattern(pattern) => {
            pattern.elements.iter().flatten().for_each(&mut inner);
            &pattern.rest
        }
    };
    rest.iter().for_each(|rest| inner(&rest.argument));
}

/// Visits the local name and the exported name of each export that has no `from`.
pub fn local_exports<'a>(
    declaration: &ModuleDeclaration<'a>,
    visit: &mut dyn FnMut(&'a str, Text),
) {
    match declaration {
        ModuleDeclaration::ExportDeclaration(export) => {
            let mut visit =
                |id: &BindingIdentifier<'a>| visit(id.name.as_str(), id.name.as_str().into());
            match &export.declaration {
                Declaration::VariableDeclaration(it) => it
                    .declarations
                    .iter()
                    .for_each(|it| bound_names(&it.id, &mut visit)),
                other => other.id().into_iter().for_each(visit),
            }
        }
        ModuleDeclaration::ExportNamedDeclaration(export) => {
            export
                .specifiers
                .iter()
                .for_each(|it| visit(it.local.name().as_str(), it.exported.name().as_str().into()));
        }
        ModuleDeclaration::ExportDefaultDeclaration(export) => {
            let id = match &export.declaration {
                ExportDefaultDeclarationKind::FunctionDeclaration(function) => function.id.as_ref(),
                ExportDefaultDeclarationKind::ClassDeclaration(class) => class.id.as_ref(),
                _ => None,
            };
            visit(
                id.map_or(hidden::DEFAULT_EXPORT, |id| id.name.as_str()),
                "default".into(),
            );
        }
        _ => {}
    }
}

pub fn may_declare_lexical(statement: &Statement) -> bool {
    match statement {
        Statement::VariableDeclaration(declaration) => !declaration.kind.is_var(),
        Statement::LabeledStatement(labeled) => {
            crate::recurse(|| may_declare_lexical(&labeled.body))
        }
        other => other.is_declaration(),
    }
}

pub fn may_be_direct_eval(call: &CallExpression) -> bool {
    !call.optional && call.callee.without_parentheses().is_specific_id("eval")
}

/// The key and the function of a method or accessor in an object literal.
pub fn literal_method<'r, 'a>(
    property: &'r ObjectPropertyKind<'a>,
) -> Option<(&'r PropertyKey<'a>, &'r Function<'a>)> {
    let ObjectPropertyKind::ObjectProperty(property) = property else {
        return None;
    };
    let Expression::FunctionExpression(function) = &property.value else {
        return None;
    };
    (property.method || property.kind != PropertyKind::Init).then_some((&property.key, function))
}

/// What comes before the key in the method's name.
pub fn method_prefix(kind: MethodDefinitionKind) -> &'static str {
    match kind {
        MethodDefinitionKind::Get => "get ",
        MethodDefinitionKind::Set => "set ",
        MethodDefinitionKind::Method | MethodDefinitionKind::Constructor => "",
    }
}

pub fn constructor<'r, 'a>(class: &'r Class<'a>) -> Option<&'r Function<'a>> {
    class.body.body.iter().find_map(|element| match element {
        ClassElement::MethodDefinition(method)
            if method.kind == MethodDefinitionKind::Constructor =>
        {
            Some(&*method.value)
        }
        _ => None,
    })
}

pub fn constructor_kind(class: &Class) -> FunctionKind {
    if class.heritage.is_some() {
        FunctionKind::DerivedConstructor
    } else {
        FunctionKind::BaseConstructor
    }
}

pub fn string_value(literal: &StringLiteral) -> Text {
    decode(&literal.value, literal.lone_surrogates)
}

/// `None` for a part of a tagged template with an invalid escape.
pub fn cooked_value(element: &TemplateElement) -> Option<Text> {
    element
        .value
        .cooked
        .map(|cooked| decode(&cooked, element.lone_surrogates))
}

/// In a string with lone surrogates, oxc writes each of them, and each U+FFFD, as U+FFFD and four
/// hex digits.
fn decode(value: &str, has_lone_surrogates: bool) -> Text {
    if !has_lone_surrogates {
        return value.into();
    }
    let mut parts = value.split('\u{fffd}');
    let mut units: Vec<u16> = parts.next().unwrap_or_default().encode_utf16().collect();
    for part in parts {
        let escaped = part
            .split_at_checked(4)
            .and_then(|(hex, rest)| Some((u16::from_str_radix(hex, 16).ok()?, rest)));
        let (unit, rest) = escaped.unwrap_or((0xfffd, part));
        units.push(unit);
        units.extend(rest.encode_utf16());
    }
    Text::from_units(&units)
}

/// Reads a long literal again, since oxc's value for it may be off.
pub fn literal_value(literal: &NumericLiteral) -> f64 {
    /// So few digits of any radix fit in 64 bits, which oxc rounds once.
    const SHORT_LITERAL: usize = 16;

    let text = literal.raw.as_deref().unwrap_or_default();
    if text.len() <= SHORT_LITERAL {
        return literal.value;
    }
    let radix = match literal.base {
        NumberBase::Binary => 2,
        NumberBase::Octal => 8,
        NumberBase::Hex => 16,
        NumberBase::Decimal | NumberBase::Float => {
            return number::from_decimal(&text.replace('_', "")).unwrap_or(literal.value);
        }
    };
    // A separator is no digit, and neither is the letter of the prefix.
    number::from_digits(
        text.chars()
            .filter_map(|character| character.to_digit(radix)),
        radix,
    )
}

/// The value of a number literal, with or without a minus sign.
pub fn number_value(expression: &Expression) -> Option<f64> {
    match expression.without_parentheses() {
        Expression::NumericLiteral(literal) => Some(literal_value(literal)),
        Expression::UnaryExpression(unary) if unary.operator == UnaryOperator::UnaryNegation => {
            match &unary.argument {
                Expression::NumericLiteral(literal) => Some(-literal_value(literal)),
                _ => None,
            }
        }
        _ => None,
    }
}

/// The key as a string, if it is known before the program runs.
pub fn static_key(key: &PropertyKey) -> Option<Text> {
    match key {
        PropertyKey::StaticIdentifier(identifier) => Some(identifier.name.as_str().into()),
        PropertyKey::StringLiteral(literal) => Some(string_value(literal)),
        PropertyKey::NumericLiteral(literal) => {
            Some(ryu_js::Buffer::new().format(literal_value(literal)).into())
        }
        PropertyKey::BigIntLiteral(literal) => Some(literal.value.as_str().into()),
        _ => None,
    }
}
