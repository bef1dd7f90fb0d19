//! Types and parameters.

use super::ast::{Comparison, Expr, Parameter, TextRange, TypeExpr, TypeKind};
use super::hints::quoted;
use super::parser::{Attempt, Parser};
use super::token::{Bracket, Kind};
use super::{expressions, statements};

const LESS: Kind = Kind::Comparison(Comparison::Less);
const FORMS: &str = "types are written as `int`, `list<T>`, `map<K, T>` or `fn(int) -> bool`";

pub(super) fn whole_type<'a>(parser: &mut Parser<'a>) -> TypeExpr<'a> {
    let parsed = parser.whole("the end of the type", type_expression);
    parsed.unwrap_or_else(|_| broken_type(parser))
}

pub(super) fn whole_parameter<'a>(parser: &mut Parser<'a>) -> Option<Parameter<'a>> {
    let name = parser.word("a parameter's name").ok()?;
    if parser.previous().kind != Kind::Name {
        statements::reserved(parser, name, "a parameter");
    }
    let (annotation, default) = if parser.eat_operator(Kind::Colon) {
        let parsed = parser.whole("the end of the type", type_and_default);
        parsed.unwrap_or_else(|_| (broken_type(parser), None))
    } else {
        parser.expected_with("`:` and a type", "a parameter is written as `amount: int`");
        (broken_type(parser), None)
    };
    Some(Parameter {
        name,
        annotation,
        default,
    })
}

fn type_and_default<'a>(parser: &mut Parser<'a>) -> Attempt<(TypeExpr<'a>, Option<Expr<'a>>)> {
    let ty = type_expression(parser)?;
    let has_default = parser.eat_operator(Kind::Assign(None));
    let default = has_default.then(|| expressions::expression(parser));
    Ok((ty, default.transpose()?))
}

fn broken_type<'a>(parser: &Parser<'a>) -> TypeExpr<'a> {
    TypeExpr {
        kind: TypeKind::Error,
        range: parser.whole_range(),
    }
}

pub(super) fn type_expression<'a>(parser: &mut Parser<'a>) -> Attempt<TypeExpr<'a>> {
    if !parser.peek().is_word() {
        return Err(parser.expected_with("a type", FORMS));
    }
    let name = parser.bump_name();
    let (kind, last) = match (name.text, parser.peek()) {
        ("list", LESS) => parser.nested(parser.lines_matter, list_type)?,
        ("map", LESS) => parser.nested(parser.lines_matter, map_type)?,
        ("prefab", LESS) => prefab_type(parser)?,
        ("fn", Kind::Open(Bracket::Round)) => function_type(parser)?,
        (_, LESS | Kind::Open(Bracket::Round | Bracket::Square)) => {
            let bracket = parser.token().range;
            let message = format!(
                "{} cannot take `{}`",
                quoted(name.text),
                parser.slice(bracket)
            );
            return Err(parser.error(name.range.to(bracket), &message, FORMS));
        }
        _ => (TypeKind::Named(name), name.range),
    };
    let range = name.range.to(last);
    Ok(TypeExpr { kind, range })
}

/// This and the rules below also give the place of the last thing that they read.
fn list_type<'a>(parser: &mut Parser<'a>) -> Attempt<(TypeKind<'a>, TextRange)> {
    parser.bump_operator();
    let element = Box::new(type_expression(parser)?);
    Ok((TypeKind::List(element), close_angle(parser)?))
}

fn prefab_type<'a>(parser: &mut Parser<'a>) -> Attempt<(TypeKind<'a>, TextRange)> {
    parser.bump_operator();
    let mut components = vec![parser.word("a component's name")?];
    while parser.eat_operator(Kind::Comma) {
        components.push(parser.word("a component's name")?);
    }
    Ok((TypeKind::Prefab(components), close_angle(parser)?))
}

fn map_type<'a>(parser: &mut Parser<'a>) -> Attempt<(TypeKind<'a>, TextRange)> {
    parser.bump_operator();
    let key = Box::new(type_expression(parser)?);
    if !parser.eat_operator(Kind::Comma) {
        return Err(parser.expected_with("`,`", "a map has two types: `map<string, int>`"));
    }
    let value = Box::new(type_expression(parser)?);
    Ok((TypeKind::Map { key, value }, close_angle(parser)?))
}

fn function_type<'a>(parser: &mut Parser<'a>) -> Attempt<(TypeKind<'a>, TextRange)> {
    let parameters = parser.list(Bracket::Round, |parser| {
        if parser.ahead(1).kind == Kind::Colon {
            let help = "a `fn` type lists only the types: `fn(int, string)`";
            return Err(parser.expected_with("a type", help));
        }
        type_expression(parser)
    })?;
    let mut last = parser.previous().range;
    let mut returns = None;
    if parser.eat_operator(Kind::Arrow) {
        let result = parser.nested(parser.lines_matter, type_expression)?;
        last = result.range;
        returns = Some(Box::new(result));
    }
    Ok((
        TypeKind::Function {
            parameters,
            returns,
        },
        last,
    ))
}

fn close_angle(parser: &mut Parser) -> Attempt<TextRange> {
    match parser.peek() {
        Kind::Comparison(Comparison::Greater) => Ok(parser.bump()),
        // In `let a: list<int>= []`, the `=` is left for the statement.
        Kind::Comparison(Comparison::GreaterOrEqual) => {
            let token = &mut parser.tokens[parser.position];
            token.kind = Kind::Assign(None);
            token.range.start += 1;
            Ok(TextRange::new(token.range.start - 1, token.range.start))
        }
        _ => Err(parser.expected_with("`>`", FORMS)),
    }
}
