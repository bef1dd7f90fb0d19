//! `wait`, which is a word only in a script.

use super::ast::{Block, Expr, ExprKind, Statement, StatementKind, Wait, WaitKind};
use super::expressions::{self, expression};
use super::parser::{Attempt, Parser};
use super::token::Kind;
use super::words::Keyword;

const HELP: &str = "write `wait 2s`, `wait until condition` or `wait for Message`";
pub(super) const ELSEWHERE: &str =
    "only a state's `script` can `wait`; elsewhere, use a state's `after`, or `schedule`";

pub(super) fn wait<'a>(parser: &mut Parser<'a>, is_wanted: bool) -> Attempt<StatementKind<'a>> {
    let start = parser.position;
    parser.bump();
    let kind = if parser.eat_operator(Kind::Keyword(Keyword::For)) {
        let message = parser.word("a message")?;
        let has_guard = parser.eat_operator(Kind::Keyword(Keyword::If));
        WaitKind::For(message, has_guard.then(|| expression(parser)).transpose()?)
    } else if parser.at_word("until") {
        parser.bump_operator();
        WaitKind::Until(expression(parser)?)
    } else if parser.token().starts_line || parser.token().kind.ends_statement() {
        return Err(parser.expected_with("what to wait for", HELP));
    } else {
        WaitKind::Time(expression(parser)?)
    };
    let words = parser.tokens[start..parser.position].iter();
    let words: Vec<&str> = words.map(|token| parser.slice(token.range)).collect();
    let has_label = parser.eat_word("as");
    let label = has_label.then(|| parser.word("a label")).transpose()?;
    let tokens = &parser.tokens[start..parser.position];
    let mut text = "wait".to_owned();
    for [before, token] in tokens.array_windows() {
        text.extend((before.range.end < token.range.start).then_some(' '));
        text += parser.slice(token.range);
    }
    Ok(StatementKind::Wait(Box::new(Wait {
        text,
        kind,
        label,
        wording: words.join(" "),
        is_wanted,
    })))
}

/// Whether a wait stands where a value does. No expression starts with these two words.
pub(super) fn at_value(parser: &Parser) -> bool {
    let next = parser.ahead(1);
    let follows = matches!(
        next.kind,
        Kind::Name | Kind::Keyword(Keyword::For) | Kind::Duration
    );
    parser.at_word("wait") && follows && !next.starts_line
}

/// Reads a wait after `=`, and sets it aside to go before its statement.
pub(super) fn value<'a>(parser: &mut Parser<'a>) -> Attempt<Expr<'a>> {
    let (start, word) = (parser.position, parser.token().range);
    if !parser.is_script {
        return Err(parser.error(word, "`wait` cannot be used here", ELSEWHERE));
    }
    if parser.ahead(1).kind != Kind::Keyword(Keyword::For) {
        return Err(parser.error(word, "this `wait` gives no value", "only `wait for` does"));
    }
    let kind = wait(parser, true)?;
    let range = parser.range_from(start);
    parser.hoisted = Some(Statement { kind, range });
    Ok(expressions::node(parser, start, ExprKind::Heard))
}

impl<'a> Block<'a> {
    /// Its waits, with those of the blocks inside it.
    pub fn waits(&self) -> Vec<&Wait<'a>> {
        let mut found = Vec::new();
        for statement in &self.statements {
            match &statement.kind {
                StatementKind::Wait(wait) => found.push(&**wait),
                StatementKind::If {
                    branches,
                    otherwise,
                } => {
                    let blocks = branches.iter().map(|it| &it.body).chain(otherwise);
                    found.extend(blocks.flat_map(Block::waits));
                }
                StatementKind::For { body, .. } => found.extend(body.waits()),
                StatementKind::While(written) => found.extend(written.body.waits()),
                _ => {}
            }
        }
        found
    }
}
