//! `for`, `while`, and lists that are built by a loop.

use super::ast::{Branch, Comprehension, Expr, ExprKind, LoopHead, LoopSource, StatementKind};
use super::expressions::expression;
use super::parser::{Attempt, Parser};
use super::statements::{block, head, local_name};
use super::token::{Bracket, Kind};
use super::words::Keyword;

const HELP: &str = "write `for x in list { ... }` or `for i in 0..n { ... }`";

pub(super) fn for_statement<'a>(parser: &mut Parser<'a>) -> Attempt<StatementKind<'a>> {
    let head = loop_head(parser, |parser| head(parser, source, LoopSource::List))?;
    Ok(StatementKind::For {
        head: Box::new(head),
        body: block(parser)?,
    })
}

/// Reads from `for` up to the end of what it goes over.
fn loop_head<'a>(
    parser: &mut Parser<'a>,
    source: fn(&mut Parser<'a>) -> Attempt<LoopSource<'a>>,
) -> Attempt<LoopHead<'a>> {
    parser.bump();
    let name = |parser: &mut Parser<'a>| match parser.peek().is_word() {
        true => local_name(parser),
        false => Err(parser.expected_with("a name", HELP)),
    };
    let first = name(parser)?;
    let (position, variable) = match parser.eat_operator(Kind::Comma) {
        true => (Some(first), name(parser)?),
        false => (None, first),
    };
    if !parser.eat_operator(Kind::Keyword(Keyword::In)) {
        return Err(parser.expected_with("`in`", HELP));
    }
    Ok(LoopHead {
        position,
        variable,
        source: source(parser)?,
    })
}

fn source<'a>(parser: &mut Parser<'a>) -> Attempt<LoopSource<'a>> {
    let from = expression(parser)?;
    if !parser.eat_operator(Kind::DotDot) {
        return Ok(LoopSource::List(from));
    }
    let until = expression(parser)?;
    Ok(LoopSource::Range { from, until })
}

/// Whether a loop starts here. `while` is not reserved, so it may also be assigned to or called.
pub(super) fn at_while(parser: &mut Parser) -> bool {
    if !parser.at_word("while") {
        return false;
    }
    parser.look_ahead(|parser| {
        parser.bump();
        match parser.peek() {
            Kind::Open(Bracket::Round | Bracket::Square) => {
                expression(parser).is_ok() && parser.token().kind == Kind::Open(Bracket::Curly)
            }
            Kind::Assign(_) | Kind::Dot => false,
            _ => true,
        }
    })
}

pub(super) fn while_statement<'a>(parser: &mut Parser<'a>) -> Attempt<StatementKind<'a>> {
    parser.bump();
    let condition = head(parser, expression, |error| error)?;
    let body = block(parser)?;
    Ok(StatementKind::While(Box::new(Branch { condition, body })))
}

/// Reads what is between square brackets: some elements, or one and the loop that repeats it.
pub(super) fn list<'a>(parser: &mut Parser<'a>) -> Attempt<ExprKind<'a>> {
    parser.bracketed(Bracket::Square, "`,` or `]`", |parser| {
        let mut elements = Vec::new();
        while parser.has_item(Bracket::Square) {
            let element = expression(parser)?;
            if elements.is_empty() && parser.peek() == Kind::Keyword(Keyword::For) {
                return comprehension(parser, element);
            }
            elements.push(element);
            if !parser.eat_operator(Kind::Comma) {
                break;
            }
        }
        Ok(ExprKind::List(elements))
    })
}

fn comprehension<'a>(parser: &mut Parser<'a>, element: Expr<'a>) -> Attempt<ExprKind<'a>> {
    let head = loop_head(parser, source)?;
    let has_condition = parser.eat_operator(Kind::Keyword(Keyword::If));
    let condition = has_condition.then(|| expression(parser)).transpose()?;
    if parser.has_item(Bracket::Square) {
        let help =
            "a list is built by one `for`, and at most one `if`: `[x * 2 for x in xs if x > 0]`";
        return Err(parser.expected_with("`]`", help));
    }
    Ok(ExprKind::Comprehension(Box::new(Comprehension {
        element,
        head,
        condition,
    })))
}
