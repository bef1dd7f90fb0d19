//! Tokens, and the pairing of brackets among them.

use super::ast::{Arithmetic, Comparison, TextRange};
use super::words::{Keyword, Verb};

/// How many unclosed brackets a closing one looks past. The bound keeps pairing linear.
const UNCLOSED_SKIPPED: usize = 16;

#[derive(Clone, Copy, Debug)]
pub(super) struct Token {
    pub kind: Kind,
    pub range: TextRange,
    pub starts_line: bool,
    /// How many tokens on this bracket is closed; 0 if it never is, or is no opening bracket.
    pub reach: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Name,
    Keyword(Keyword),
    Verb(Verb),
    Int,
    Float,
    Duration,
    Path,
    /// The `@` before a quoted name.
    At,
    Open(Bracket),
    Close(Bracket),
    /// Quoted characters, with their escapes still in them.
    Characters,
    /// The `:.2` of an interpolation.
    Decimals,
    Arithmetic(Arithmetic),
    Comparison(Comparison),
    Assign(Option<Arithmetic>),
    Dot,
    DotDot,
    Comma,
    Colon,
    Semicolon,
    Arrow,
    /// Reported only if the parser comes to it.
    Flawed(Flaw),
    /// Never stored: the parser sees it before a token that starts a line, where that matters.
    LineEnd,
    End,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Bracket {
    Round,
    Square,
    Curly,
    Quote,
    /// The braces around an interpolated value.
    Hole,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Flaw {
    Character,
    /// An operator of another language, such as `&&`.
    ForeignOperator,
    /// `++` or `--`.
    Increment,
    BarePoint,
    UnknownUnit,
    DurationExponent,
    EmptyPath,
    UnclosedText,
    UnclosedHole,
}

impl Kind {
    pub fn is_word(self) -> bool {
        matches!(self, Kind::Name | Kind::Keyword(_) | Kind::Verb(_))
    }

    pub fn is_infix(self) -> bool {
        use Keyword::{And, Has, In, Is, Or};
        matches!(
            self,
            Kind::Arithmetic(_)
                | Kind::Comparison(_)
                | Kind::Assign(_)
                | Kind::DotDot
                | Kind::Keyword(And | Or | In | Is | Has)
                | Kind::Flawed(Flaw::ForeignOperator)
        )
    }

    pub fn opens_statement(self) -> bool {
        use Keyword::{For, Let, Return};
        matches!(self, Kind::Verb(_) | Kind::Keyword(Let | For | Return))
    }

    pub fn ends_statement(self) -> bool {
        matches!(
            self,
            Kind::LineEnd | Kind::End | Kind::Semicolon | Kind::Close(Bracket::Curly)
        )
    }
}

/// Sets the `reach` of each opening bracket, which lets the parser skip what it cannot read.
pub(super) fn pair_brackets(tokens: &mut [Token]) {
    let mut open = Vec::new();
    for index in 0..tokens.len() {
        match tokens[index].kind {
            Kind::Open(bracket) => open.push((bracket, index)),
            Kind::Close(bracket) => {
                if let Some(place) = find_opener(&open, bracket) {
                    let (_, opener) = open[place];
                    tokens[opener].reach = index - opener;
                    open.truncate(place);
                }
            }
            _ => {}
        }
    }
}

/// The lexer balances quotes and holes itself, and no other bracket pairs across one of them.
fn find_opener(open: &[(Bracket, usize)], wanted: Bracket) -> Option<usize> {
    let mut inside_out = open.iter().map(|(bracket, _)| *bracket).enumerate().rev();
    let is_wanted = |(_, bracket): &(usize, Bracket)| *bracket == wanted;
    let found = match wanted {
        Bracket::Quote | Bracket::Hole => inside_out.find(is_wanted),
        _ => inside_out
            .take(UNCLOSED_SKIPPED)
            .take_while(|(_, bracket)| *bracket != Bracket::Hole)
            .find(is_wanted),
    };
    found.map(|(place, _)| place)
}
