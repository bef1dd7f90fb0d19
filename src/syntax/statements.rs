//! Blocks, and the statements that do not start with a verb.

use super::ast::{
    Block, Branch, Comparison, Expr, ExprKind, Name, Operator, RightSide, Statement, StatementKind,
};
use super::expressions::{self, is_call};
use super::hints::{self, foreign_statement_hint, quoted};
use super::parser::{Attempt, Parser, Reported};
use super::token::{Bracket, Kind};
use super::words::{Keyword, statement_words};
use super::{loops, types, verbs, waits};
use crate::diagnostic::{did_you_mean, nearest};

const LET_HELP: &str = "a local is declared as `let x = 1` or `let x: int = 1`";

pub(super) fn whole_block<'a>(parser: &mut Parser<'a>) -> Block<'a> {
    parser.lines_matter = true;
    Block {
        statements: statements(parser),
        range: parser.whole_range(),
    }
}

pub(super) fn block<'a>(parser: &mut Parser<'a>) -> Attempt<Block<'a>> {
    require_body(parser)?;
    parser.nested(true, |parser| {
        let (start, opener) = (parser.position, parser.token());
        parser.bump();
        let statements = statements(parser);
        if parser.token().kind == Kind::End && !parser.braces_unreliable {
            parser.unclosed(opener);
            parser.braces_unreliable = true;
        }
        parser.bump();
        let range = parser.range_from(start);
        Ok(Block { statements, range })
    })
}

/// Fails unless a `{` is next.
pub(super) fn require_body(parser: &mut Parser) -> Attempt<()> {
    let brace = parser.token();
    match (parser.peek(), brace.kind) {
        (Kind::Open(Bracket::Curly), _) => Ok(()),
        (_, Kind::Open(Bracket::Curly)) => {
            let help = "move it to the end of the line before";
            Err(parser.error(brace.range, "a `{` cannot start a line", help))
        }
        (kind, _) if kind.opens_statement() || kind == Kind::Colon => {
            Err(parser.expected_with("`{`", "a block stands between braces: `{ ... }`"))
        }
        _ => Err(parser.expected("`{`")),
    }
}

fn statements<'a>(parser: &mut Parser<'a>) -> Vec<Statement<'a>> {
    let mut statements = Vec::new();
    loop {
        parser.go_on();
        match parser.peek() {
            Kind::End => return statements,
            Kind::Close(Bracket::Curly) if parser.depth > 0 => return statements,
            Kind::Semicolon => parser.position += 1,
            _ => statement(parser, &mut statements),
        }
    }
}

fn statement<'a>(parser: &mut Parser<'a>, statements: &mut Vec<Statement<'a>>) {
    let start = parser.position;
    let parsed = match parser.peek() {
        Kind::Keyword(Keyword::If) => if_statement(parser),
        Kind::Keyword(Keyword::For) => loops::for_statement(parser),
        Kind::Name if loops::at_while(parser) => loops::while_statement(parser),
        Kind::Name if parser.is_script && parser.at_word("wait") => waits::wait(parser, false),
        _ => simple_statement(parser),
    };
    statements.extend(parser.hoisted.take());
    let mut is_sound = false;
    if let Ok(kind) = parsed {
        let range = parser.range_from(start);
        is_sound = end_of_statement(parser).is_ok();
        // What follows a block cannot change its meaning, so the block is still checked.
        if is_sound
            || matches!(
                kind,
                StatementKind::If { .. } | StatementKind::For { .. } | StatementKind::While(_)
            )
        {
            statements.push(Statement { kind, range });
        }
    }
    if !is_sound {
        parser.skip_statement(start);
        statements.push(Statement {
            kind: StatementKind::Error,
            range: parser.range_from(start),
        });
    }
}

fn at_statement_end(parser: &Parser) -> bool {
    let token = parser.token();
    token.starts_line || token.kind.ends_statement()
}

fn end_of_statement(parser: &mut Parser) -> Attempt<()> {
    if at_statement_end(parser) {
        Ok(())
    } else {
        Err(parser.expected("the end of the statement"))
    }
}

fn simple_statement<'a>(parser: &mut Parser<'a>) -> Attempt<StatementKind<'a>> {
    if let Some(verb) = verbs::verb(parser) {
        return verbs::verb_statement(parser, verb);
    }
    match parser.peek() {
        Kind::Keyword(Keyword::Let) => let_statement(parser),
        Kind::Keyword(Keyword::Return) => Ok(return_statement(parser)),
        Kind::Keyword(Keyword::Else) => Err(stray(parser, "this `else` follows no `if`")),
        Kind::Close(Bracket::Curly) => Err(stray(parser, "this `}` closes nothing")),
        // The `end` of a block that was written without braces.
        Kind::Name if parser.braces_unreliable && at_lone(parser, "end") => Err(Reported),
        Kind::Name if at_lone(parser, "break") => Ok(lone(parser, StatementKind::Break)),
        Kind::Name if at_lone(parser, "continue") => Ok(lone(parser, StatementKind::Continue)),
        _ if hints::starts_foreign_comment(parser, parser.position) => {
            Err(parser.expected("a statement"))
        }
        _ => match foreign_declaration(parser) {
            Some(declaration) => Ok(declaration),
            None => assignment_or_call(parser),
        },
    }
}

fn lone<'a>(parser: &mut Parser, kind: StatementKind<'a>) -> StatementKind<'a> {
    parser.bump();
    kind
}

/// Whether a word is next, and is a whole statement.
fn at_lone(parser: &Parser, word: &str) -> bool {
    let after = parser.ahead(1);
    parser.at_word(word) && (after.starts_line || after.kind.ends_statement())
}

fn stray(parser: &mut Parser, message: &str) -> Reported {
    if parser.braces_unreliable {
        return Reported;
    }
    parser.record(parser.token().range, message.to_owned(), None)
}

fn let_statement<'a>(parser: &mut Parser<'a>) -> Attempt<StatementKind<'a>> {
    let start = parser.position;
    parser.bump();
    if parser.at_word("mut") && parser.ahead(1).kind == Kind::Name && !parser.ahead(1).starts_line {
        let range = parser.bump();
        parser.error(range, "`mut` is not needed", "every local can be assigned");
    }
    let name = local_name(parser)?;
    let mut annotation = None;
    let value = rest_of_statement(parser, start, |parser| {
        if parser.peek() == Kind::Colon {
            parser.bump();
            annotation = Some(Box::new(types::type_expression(parser)?));
        }
        if !parser.eat_operator(Kind::Assign(None)) {
            return Err(parser.expected_with("`=` and a value", LET_HELP));
        }
        verbs::right_side(parser)
    });
    Ok(StatementKind::Let {
        name,
        annotation,
        value,
    })
}

/// `var x = 1`, `int x = 1` and `x := 1` are refused, but still declare their name.
fn foreign_declaration<'a>(parser: &mut Parser<'a>) -> Option<StatementKind<'a>> {
    let start = parser.position;
    let [first, second, third] = [0, 1, 2].map(|distance| parser.ahead(distance));
    let is_habit = foreign_statement_hint(parser.slice(first.range)).is_some();
    if first.kind != Kind::Name || second.starts_line || third.starts_line || is_habit {
        return None;
    }
    match (second.kind, third.kind) {
        (Kind::Name, Kind::Assign(None)) => parser.position += 1,
        (Kind::Colon, Kind::Assign(None)) => {}
        _ => return None,
    }
    parser.error(first.range, "a local is declared with `let`", LET_HELP);
    Some(StatementKind::Let {
        name: parser.bump_name(),
        annotation: None,
        value: rest_of_statement(parser, start, |_| Err(Reported)),
    })
}

pub(super) fn local_name<'a>(parser: &mut Parser<'a>) -> Attempt<Name<'a>> {
    let name = parser.word("a name")?;
    match parser.previous().kind {
        Kind::Name => Ok(name),
        _ => Err(reserved(parser, name, "a local")),
    }
}

pub(super) fn reserved(parser: &mut Parser, name: Name, what: &str) -> Reported {
    let message = format!("`{}` is reserved, and cannot name {what}", name.text);
    parser.error(name.range, &message, "choose another name")
}

/// Reads a value that ends its statement. If it is broken, the statement around it is kept.
fn rest_of_statement<'a>(
    parser: &mut Parser<'a>,
    start: usize,
    rule: impl FnOnce(&mut Parser<'a>) -> Attempt<RightSide<'a>>,
) -> RightSide<'a> {
    let value_start = parser.position;
    match rule(parser) {
        Ok(value) if end_of_statement(parser).is_ok() => value,
        _ => {
            parser.skip_statement(start);
            RightSide::Expr(expressions::node(parser, value_start, ExprKind::Error))
        }
    }
}

fn return_statement<'a>(parser: &mut Parser<'a>) -> StatementKind<'a> {
    let start = parser.position;
    parser.bump();
    let has_value = !at_statement_end(parser);
    StatementKind::Return(has_value.then(|| rest_of_statement(parser, start, verbs::right_side)))
}

fn assignment_or_call<'a>(parser: &mut Parser<'a>) -> Attempt<StatementKind<'a>> {
    let start = parser.position;
    let target = expressions::expression(parser)?;
    let Kind::Assign(arithmetic) = parser.peek() else {
        return if is_call(&target) && at_statement_end(parser) {
            Ok(StatementKind::Call(target))
        } else {
            Err(not_a_statement(parser, start, &target))
        };
    };
    let range = parser.bump_operator();
    let value = rest_of_statement(parser, start, |parser| match arithmetic {
        Some(_) => expressions::expression(parser).map(RightSide::Expr),
        None => verbs::right_side(parser),
    });
    Ok(StatementKind::Assign {
        target: Box::new(target),
        operator: arithmetic.map(|kind| Operator { kind, range }),
        value,
    })
}

fn not_a_statement(parser: &mut Parser, start: usize, expression: &Expr) -> Reported {
    let first = parser.tokens[start].range;
    let word = parser.slice(first);
    let unknown = format!("{} is not a statement", quoted(word));
    if let Some(help) = foreign_statement_hint(word) {
        return parser.error(first, &unknown, help);
    }
    if at_statement_end(parser) {
        return unused_value(parser, expression);
    }
    let next = parser.peek();
    let has_operand = next.is_word() || matches!(next, Kind::Open(_) | Kind::Int | Kind::Path);
    if !has_operand || !matches!(expression.kind, ExprKind::Name(_)) {
        return parser.expected("the end of the statement");
    }
    let meant = nearest(word, statement_words());
    let help = match meant {
        Some(meant) => did_you_mean(meant),
        None => format!("a call needs brackets: {}", quoted(&format!("{word}(...)"))),
    };
    let reported = parser.error(first, &unknown, &help);
    if let Some(error) = parser.errors.last_mut() {
        error.meant = meant;
    }
    reported
}

fn unused_value(parser: &mut Parser, expression: &Expr) -> Reported {
    let help = match &expression.kind {
        ExprKind::Name(name) => {
            format!("to call it, write {}", quoted(&format!("{}()", name.text)))
        }
        ExprKind::Compare {
            comparison: Comparison::Equal,
            ..
        } => "to assign, write `=`; to give the result, put `return` before it".to_owned(),
        _ => hints::comment_help(parser, parser.position - 1).unwrap_or_else(|| {
            "assign it, or put `return` before it; a line goes on only after an operator".to_owned()
        }),
    };
    parser.error(expression.range, "this value is not used", &help)
}

/// Takes an `else`, which may start the next line.
pub(super) fn eat_else(parser: &mut Parser) -> bool {
    let found = parser.token().kind == Kind::Keyword(Keyword::Else);
    if found {
        parser.bump();
    }
    found
}

fn if_statement<'a>(parser: &mut Parser<'a>) -> Attempt<StatementKind<'a>> {
    let mut branches = Vec::new();
    let otherwise = loop {
        parser.bump();
        let condition = head(parser, expressions::expression, |error| error)?;
        let body = block(parser)?;
        branches.push(Branch { condition, body });
        if !eat_else(parser) {
            break None;
        }
        if parser.peek() != Kind::Keyword(Keyword::If) {
            break Some(block(parser)?);
        }
    };
    Ok(StatementKind::If {
        branches,
        otherwise,
    })
}

/// Reads what stands before a block. If it is broken, the block is still read.
pub(super) fn head<'a, T>(
    parser: &mut Parser<'a>,
    rule: fn(&mut Parser<'a>) -> Attempt<T>,
    broken: fn(Expr<'a>) -> T,
) -> Attempt<T> {
    let start = parser.position;
    if let Ok(head) = rule(parser)
        && require_body(parser).is_ok()
    {
        return Ok(head);
    }
    if parser.skip_to_body(start) {
        Ok(broken(expressions::node(parser, start, ExprKind::Error)))
    } else {
        Err(Reported)
    }
}
