//! Expressions, with one rule for each precedence from the loosest to the tightest.

use super::ast::{
    Arithmetic, Branch, Comparison, Expr, ExprKind, Name, Operator, StateTest, Step, StepKind,
    TextRange,
};
use super::parser::{Attempt, Parser, Reported};
use super::token::{Bracket, Kind};
use super::words::Keyword;
use super::{literals, loops, statements, verbs};

const MINUS: Kind = Kind::Arithmetic(Arithmetic::Subtract);

type Rule<'a> = fn(&mut Parser<'a>) -> Attempt<Expr<'a>>;

pub(super) fn whole_expression<'a>(parser: &mut Parser<'a>) -> Expr<'a> {
    let parsed = parser.whole("the end of the expression", expression);
    parsed.unwrap_or(Expr {
        kind: ExprKind::Error,
        range: parser.whole_range(),
    })
}

/// An expression made of everything taken since `start`.
pub(super) fn node<'a>(parser: &Parser<'a>, start: usize, kind: ExprKind<'a>) -> Expr<'a> {
    let range = parser.range_from(start);
    Expr { kind, range }
}

pub(super) fn expression<'a>(parser: &mut Parser<'a>) -> Attempt<Expr<'a>> {
    logical(parser, Keyword::Or, conjunction, ExprKind::Or)
}

fn conjunction<'a>(parser: &mut Parser<'a>) -> Attempt<Expr<'a>> {
    logical(parser, Keyword::And, inversion, ExprKind::And)
}

fn logical<'a>(
    parser: &mut Parser<'a>,
    word: Keyword,
    operand: Rule<'a>,
    join: fn(Vec<Expr<'a>>) -> ExprKind<'a>,
) -> Attempt<Expr<'a>> {
    let start = parser.position;
    let first = operand(parser)?;
    if parser.peek() != Kind::Keyword(word) {
        return Ok(first);
    }
    let mut operands = vec![first];
    while parser.eat_operator(Kind::Keyword(word)) {
        operands.push(operand(parser)?);
    }
    Ok(node(parser, start, join(operands)))
}

fn count_prefixes(parser: &mut Parser, prefix: Kind) -> usize {
    let start = parser.position;
    while parser.eat_operator(prefix) {}
    parser.position - start
}

fn inversion<'a>(parser: &mut Parser<'a>) -> Attempt<Expr<'a>> {
    let start = parser.position;
    let count = count_prefixes(parser, Kind::Keyword(Keyword::Not));
    if count == 0 {
        return comparison(parser);
    }
    let operand = Box::new(comparison(parser)?);
    Ok(node(parser, start, ExprKind::Not { count, operand }))
}

fn at_comparison(parser: &Parser) -> bool {
    matches!(
        parser.peek(),
        Kind::Comparison(_) | Kind::Keyword(Keyword::In | Keyword::Has | Keyword::Is)
    )
}

fn comparison<'a>(parser: &mut Parser<'a>) -> Attempt<Expr<'a>> {
    let start = parser.position;
    let left = sum(parser)?;
    if !at_comparison(parser) {
        return Ok(left);
    }
    let operator = parser.peek();
    let at = parser.bump_operator();
    let kind = match operator {
        Kind::Keyword(Keyword::Has) => component_test(parser, left),
        Kind::Keyword(Keyword::Is) => state_test(parser, left),
        Kind::Comparison(comparison) => compare(parser, left, comparison, at),
        _ => compare(parser, left, Comparison::In, at),
    }?;
    if at_comparison(parser) {
        let help = "join two with `and`, as in `a < b and b < c`";
        return Err(parser.error(parser.token().range, "comparisons do not chain", help));
    }
    Ok(node(parser, start, kind))
}

fn compare<'a>(
    parser: &mut Parser<'a>,
    left: Expr<'a>,
    comparison: Comparison,
    at: TextRange,
) -> Attempt<ExprKind<'a>> {
    Ok(ExprKind::Compare {
        left: Box::new(left),
        comparison,
        at,
        right: Box::new(sum(parser)?),
    })
}

fn component_test<'a>(parser: &mut Parser<'a>, entity: Expr<'a>) -> Attempt<ExprKind<'a>> {
    Ok(ExprKind::Has {
        entity: Box::new(entity),
        component: tested_name(parser, "a component's name", "write `not e has health`")?,
    })
}

fn state_test<'a>(parser: &mut Parser<'a>, subject: Expr<'a>) -> Attempt<ExprKind<'a>> {
    let range = subject.range;
    let Some((entity, component)) = split_component(subject) else {
        let help = "write `guard is alert` or `e.guard is alert`; to compare, write `==`";
        return Err(parser.error(range, "expected a component before `is`", help));
    };
    let help = "write `not guard is alert`; to compare, write `!=`";
    let state = tested_name(parser, "a state's name", help)?;
    Ok(ExprKind::Is(Box::new(StateTest {
        entity,
        component,
        state,
    })))
}

/// The name after `has` or `is`, where a `not` before it is a common slip.
fn tested_name<'a>(parser: &mut Parser<'a>, what: &str, help_for_not: &str) -> Attempt<Name<'a>> {
    let after = parser.ahead(1);
    let is_operand = matches!(after.kind, Kind::Name | Kind::Keyword(Keyword::None));
    if parser.peek() == Kind::Keyword(Keyword::Not) && is_operand && !after.starts_line {
        return Err(parser.expected_with(what, help_for_not));
    }
    parser.word(what)
}

fn sum<'a>(parser: &mut Parser<'a>) -> Attempt<Expr<'a>> {
    arithmetic(parser, &[Arithmetic::Add, Arithmetic::Subtract], product)
}

fn product<'a>(parser: &mut Parser<'a>) -> Attempt<Expr<'a>> {
    use Arithmetic::{Divide, FloorDivide, Multiply, Remainder};
    arithmetic(
        parser,
        &[Multiply, Divide, FloorDivide, Remainder],
        negation,
    )
}

fn arithmetic<'a>(
    parser: &mut Parser<'a>,
    operators: &[Arithmetic],
    operand: Rule<'a>,
) -> Attempt<Expr<'a>> {
    let start = parser.position;
    let first = operand(parser)?;
    let mut rest = Vec::new();
    while let Kind::Arithmetic(kind) = parser.peek()
        && operators.contains(&kind)
    {
        let range = parser.bump_operator();
        rest.push((Operator { kind, range }, operand(parser)?));
    }
    if rest.is_empty() {
        return Ok(first);
    }
    let first = Box::new(first);
    Ok(node(parser, start, ExprKind::Arithmetic { first, rest }))
}

fn negation<'a>(parser: &mut Parser<'a>) -> Attempt<Expr<'a>> {
    let start = parser.position;
    let mut count = count_prefixes(parser, MINUS);
    let operand = if count > 0 && parser.peek() == Kind::Int {
        count -= 1;
        negative_int(parser)
    } else {
        postfix(parser)
    }?;
    if count == 0 {
        return Ok(operand);
    }
    let operand = Box::new(operand);
    Ok(node(parser, start, ExprKind::Negate { count, operand }))
}

/// The sign joins the digits because the most negative int has no positive twin.
fn negative_int<'a>(parser: &mut Parser<'a>) -> Attempt<Expr<'a>> {
    let sign = parser.position - 1;
    let kind = literals::int(parser, true)?;
    Ok(node(parser, sign, kind))
}

pub(super) fn postfix<'a>(parser: &mut Parser<'a>) -> Attempt<Expr<'a>> {
    let start = parser.position;
    let base = primary(parser)?;
    let mut steps = Vec::new();
    while let Some(step) = step(parser)? {
        steps.push(step);
    }
    if steps.is_empty() {
        return Ok(base);
    }
    refuse_computed_path(parser, &base, &steps)?;
    let base = Box::new(base);
    Ok(node(parser, start, ExprKind::Postfix { base, steps }))
}

fn step<'a>(parser: &mut Parser<'a>) -> Attempt<Option<Step<'a>>> {
    let start = parser.position;
    let kind = match parser.peek() {
        Kind::Dot => {
            parser.bump_operator();
            parser.word("a name").map(StepKind::Member)
        }
        Kind::Open(Bracket::Square) => parser
            .bracketed(Bracket::Square, "`]`", expression)
            .map(StepKind::Index),
        Kind::Open(Bracket::Round)
            if parser.ahead(1).kind.is_word() && parser.ahead(2).kind == Kind::Colon =>
        {
            parser
                .list(Bracket::Round, verbs::field_value)
                .map(StepKind::Fields)
        }
        Kind::Open(Bracket::Round) => parser.list(Bracket::Round, expression).map(StepKind::Call),
        _ => return Ok(None),
    }?;
    let range = parser.range_from(start);
    Ok(Some(Step { kind, range }))
}

/// `@wolf[i]/tail` looks like a path, but would be read as dividing an entity.
fn refuse_computed_path<'a>(
    parser: &mut Parser<'a>,
    base: &Expr<'a>,
    steps: &[Step<'a>],
) -> Attempt<()> {
    if let (ExprKind::Entity(_), [index]) = (&base.kind, steps)
        && matches!(index.kind, StepKind::Index(_))
        && parser.peek() == Kind::Arithmetic(Arithmetic::Divide)
        && parser.ahead(1).kind == Kind::Name
        && parser.ahead(1).range.start == index.range.end + 1
    {
        let message = "a path cannot go on after a computed index";
        return Err(parser.error(index.range, message, "write `child(@wolf[i], 'tail')`"));
    }
    Ok(())
}

fn primary<'a>(parser: &mut Parser<'a>) -> Attempt<Expr<'a>> {
    let start = parser.position;
    let kind = match parser.peek() {
        Kind::Open(Bracket::Round) => {
            return parser.bracketed(Bracket::Round, "`)`", expression);
        }
        Kind::Open(Bracket::Square) => loops::list(parser),
        Kind::At => named_entity(parser),
        Kind::Open(Bracket::Quote) => literals::quoted_text(parser),
        Kind::Keyword(Keyword::If) => parser.nested(parser.lines_matter, choice),
        Kind::Int => literals::int(parser, false),
        Kind::Float => literals::float(parser),
        _ => atom(parser),
    }?;
    Ok(node(parser, start, kind))
}

fn named_entity<'a>(parser: &mut Parser<'a>) -> Attempt<ExprKind<'a>> {
    parser.bump();
    Ok(ExprKind::NamedEntity(Box::new(primary(parser)?)))
}

fn atom<'a>(parser: &mut Parser<'a>) -> Attempt<ExprKind<'a>> {
    let range = parser.token().range;
    let text = parser.slice(range);
    let kind = match parser.peek() {
        Kind::Verb(_) if verbs::verb(parser).is_some() => {
            return Err(verbs::misplaced_verb(parser));
        }
        Kind::Name | Kind::Verb(_) => ExprKind::Name(Name { text, range }),
        Kind::Duration => ExprKind::Duration(text),
        Kind::Path => ExprKind::Entity(Name {
            text: &text[1..],
            range: TextRange::new(range.start + 1, range.end),
        }),
        Kind::Keyword(Keyword::True) => ExprKind::Bool(true),
        Kind::Keyword(Keyword::False) => ExprKind::Bool(false),
        Kind::Keyword(Keyword::None) => ExprKind::None,
        Kind::Keyword(Keyword::SelfEntity) => ExprKind::SelfEntity,
        Kind::Keyword(Keyword::Msg) => ExprKind::Msg,
        Kind::Keyword(Keyword::Sender) => ExprKind::Sender,
        Kind::Keyword(Keyword::Listener) => ExprKind::Listener,
        Kind::Keyword(Keyword::World) => ExprKind::World,
        _ => return Err(missing_value(parser)),
    };
    parser.bump();
    Ok(kind)
}

fn missing_value(parser: &mut Parser) -> Reported {
    if parser.peek() == Kind::Open(Bracket::Curly) && parser.previous().kind == Kind::Assign(None) {
        parser.expected_with(
            "a value",
            "a map starts as `[]` and gains keys by assignment",
        )
    } else {
        parser.expected("a value")
    }
}

/// An `if` that gives a value.
fn choice<'a>(parser: &mut Parser<'a>) -> Attempt<ExprKind<'a>> {
    let keyword = parser.token().range;
    let mut branches = Vec::new();
    while parser.peek() == Kind::Keyword(Keyword::If) {
        parser.bump();
        let condition = expression(parser)?;
        let body = branch_value(parser)?;
        branches.push(Branch { condition, body });
        if !statements::eat_else(parser) {
            let message = "an `if` that gives a value needs an `else`";
            return Err(parser.error(keyword, message, "write `if c { a } else { b }`"));
        }
    }
    let otherwise = Box::new(branch_value(parser)?);
    Ok(ExprKind::If {
        branches,
        otherwise,
    })
}

fn branch_value<'a>(parser: &mut Parser<'a>) -> Attempt<Expr<'a>> {
    statements::require_body(parser)?;
    let opener = parser.token();
    parser.bump_operator();
    let outer = std::mem::replace(&mut parser.lines_matter, true);
    let value = expression(parser);
    parser.lines_matter = outer;
    let value = value?;
    if opener.reach == 0 {
        return Err(parser.unclosed(opener));
    }
    parser.go_on();
    if parser.peek() != Kind::Close(Bracket::Curly) {
        let help = "each branch of an `if` that gives a value is one expression";
        return Err(parser.expected_with("`}`", help));
    }
    parser.bump();
    Ok(value)
}

/// Whether the last thing that an expression does is a call.
pub(super) fn is_call(expression: &Expr) -> bool {
    let ExprKind::Postfix { steps, .. } = &expression.kind else {
        return false;
    };
    matches!(
        steps.last().map(|step| &step.kind),
        Some(StepKind::Call(_) | StepKind::Fields(_))
    )
}

/// Takes `e.guard` apart into the entity and the component.
fn split_component<'a>(subject: Expr<'a>) -> Option<(Option<Expr<'a>>, Name<'a>)> {
    let (base, mut steps) = match subject.kind {
        ExprKind::Name(component) => return Some((None, component)),
        ExprKind::Postfix { base, steps } => (base, steps),
        _ => return None,
    };
    let StepKind::Member(component) = steps.pop()?.kind else {
        return None;
    };
    let entity = match steps.last() {
        None => *base,
        Some(last) => Expr {
            range: subject.range.to(last.range),
            kind: ExprKind::Postfix { base, steps },
        },
    };
    Some((Some(entity), component))
}
