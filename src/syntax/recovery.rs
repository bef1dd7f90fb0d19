//! Reporting an error, and finding where to read on after it.

use super::ast::{SyntaxError, TextRange};
use super::hints::{self, describe_flaw, quoted};
use super::parser::{Parser, Reported};
use super::token::{Bracket, Flaw, Kind, Token};
use super::words::Keyword;

impl Parser<'_> {
    pub fn error(&mut self, range: TextRange, message: &str, help: &str) -> Reported {
        self.record(range, message.to_owned(), Some(help.to_owned()))
    }

    pub fn record(&mut self, range: TextRange, message: String, help: Option<String>) -> Reported {
        self.errors.push(SyntaxError {
            range,
            message,
            help,
            meant: None,
            too_deep: false,
        });
        Reported
    }

    /// Reports that `what` is not next, with a guess at the author's intent.
    pub fn expected(&mut self, what: &str) -> Reported {
        self.unexpected(what, hints::guess_help(self))
    }

    pub fn expected_with(&mut self, what: &str, help: &str) -> Reported {
        self.unexpected(what, Some(help.to_owned()))
    }

    fn unexpected(&mut self, what: &str, help: Option<String>) -> Reported {
        let found = self.token();
        let next = self.peek();
        if let Kind::Flawed(flaw) = next {
            let (message, help) = describe_flaw(flaw, self.slice(found.range));
            let help = hints::comment_help(self, self.position).or(help);
            return self.record(found.range, message, help);
        }
        let is_missing = matches!(next, Kind::LineEnd | Kind::End)
            || (found.starts_line && next.opens_statement());
        let (range, message) = if is_missing && self.position > 0 {
            let last = self.previous().range;
            (
                last,
                format!("expected {what} after {}", quoted(self.slice(last))),
            )
        } else {
            let message = format!("expected {what}, found {}", self.describe(found));
            (found.range, message)
        };
        self.record(range, message, help)
    }

    fn describe(&self, token: Token) -> String {
        match token.kind {
            Kind::End => "nothing".to_owned(),
            Kind::Open(Bracket::Quote) => "text".to_owned(),
            _ => quoted(self.slice(token.range)),
        }
    }

    pub fn unclosed(&mut self, opener: Token) -> Reported {
        let (open, close) = match opener.kind {
            Kind::Open(Bracket::Round) => ('(', ')'),
            Kind::Open(Bracket::Square) => ('[', ']'),
            _ => ('{', '}'),
        };
        let message = format!("this `{open}` is never closed");
        self.error(
            opener.range,
            &message,
            &format!("add the missing `{close}`"),
        )
    }

    /// Moves past the broken statement that began at `start`.
    pub fn skip_statement(&mut self, start: usize) {
        self.position = self.find_from(start, |index| index > start && self.is_boundary(index));
        let last = self.previous().kind;
        // The rest of that line was taken for text, with any braces on it.
        if matches!(last, Kind::Flawed(Flaw::UnclosedText | Flaw::UnclosedHole)) {
            self.braces_unreliable = true;
        }
    }

    /// Moves to the `{` after the broken head of an `if` or a `for`, if it has one.
    pub fn skip_to_body(&mut self, start: usize) -> bool {
        let is_body = |index: usize| self.tokens[index].kind == Kind::Open(Bracket::Curly);
        let stop = self.find_from(start, |index| is_body(index) || self.is_boundary(index));
        let found = is_body(stop);
        if found {
            self.position = stop;
            self.go_on();
        } else {
            self.braces_unreliable = true;
        }
        found
    }

    /// The first wanted token not yet taken, outside every bracket opened since `start`.
    fn find_from(&self, start: usize, wanted: impl Fn(usize) -> bool) -> usize {
        let mut index = start;
        while self.tokens[index].kind != Kind::End && !(index >= self.position && wanted(index)) {
            index += self.tokens[index].reach + 1;
        }
        index
    }

    fn is_boundary(&self, index: usize) -> bool {
        let token = self.tokens[index];
        match token.kind {
            Kind::Semicolon => true,
            Kind::Close(Bracket::Curly) if self.depth > 0 => true,
            Kind::Keyword(Keyword::Else) | Kind::Open(Bracket::Curly) => false,
            kind if kind.opens_statement() => token.starts_line,
            _ => {
                let before = self.tokens[index.saturating_sub(1)].kind;
                let goes_on = matches!(before, Kind::Comma | Kind::Open(Bracket::Round));
                token.starts_line && !goes_on && !before.is_infix()
            }
        }
    }
}
