//! Text into one flat list of tokens, those of interpolated values included.

use super::ast::{Arithmetic, Comparison, TextRange};
use super::hints::FOREIGN_OPERATORS;
use super::token::{Bracket, Flaw, Kind, Token, pair_brackets};
use super::words::{keyword, leading_name, verb};

/// Where one symbol starts with another, the longer comes first.
const SYMBOLS: [(&str, Kind); 30] = [
    ("(", Kind::Open(Bracket::Round)),
    (")", Kind::Close(Bracket::Round)),
    ("[", Kind::Open(Bracket::Square)),
    ("]", Kind::Close(Bracket::Square)),
    ("{", Kind::Open(Bracket::Curly)),
    ("}", Kind::Close(Bracket::Curly)),
    ("..", Kind::DotDot),
    (".", Kind::Dot),
    (",", Kind::Comma),
    (":", Kind::Colon),
    (";", Kind::Semicolon),
    ("->", Kind::Arrow),
    ("==", Kind::Comparison(Comparison::Equal)),
    ("!=", Kind::Comparison(Comparison::NotEqual)),
    ("<=", Kind::Comparison(Comparison::LessOrEqual)),
    (">=", Kind::Comparison(Comparison::GreaterOrEqual)),
    ("<", Kind::Comparison(Comparison::Less)),
    (">", Kind::Comparison(Comparison::Greater)),
    ("=", Kind::Assign(None)),
    ("+=", Kind::Assign(Some(Arithmetic::Add))),
    ("-=", Kind::Assign(Some(Arithmetic::Subtract))),
    ("*=", Kind::Assign(Some(Arithmetic::Multiply))),
    ("/=", Kind::Assign(Some(Arithmetic::Divide))),
    ("++", Kind::Flawed(Flaw::Increment)),
    ("+", Kind::Arithmetic(Arithmetic::Add)),
    ("-", Kind::Arithmetic(Arithmetic::Subtract)),
    ("*", Kind::Arithmetic(Arithmetic::Multiply)),
    ("//", Kind::Arithmetic(Arithmetic::FloorDivide)),
    ("/", Kind::Arithmetic(Arithmetic::Divide)),
    ("%", Kind::Arithmetic(Arithmetic::Remainder)),
];

const BLANKS: [char; 3] = [' ', '\t', '\r'];

/// Where quoted text must find its closing quote.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum TextEnds {
    WithinLine,
    Anywhere,
}

/// The tokens of `text`. The last one is always [`Kind::End`].
pub(super) fn lex(text: &str, text_ends: TextEnds) -> Vec<Token> {
    let mut lexer = Lexer {
        text,
        text_ends,
        offset: 0,
        starts_line: false,
        tokens: Vec::new(),
        modes: Vec::new(),
    };
    while let Some(next) = lexer.rest().chars().next() {
        lexer.step(next);
    }
    lexer.abandon_text();
    lexer.push(Kind::End, 0);
    pair_brackets(&mut lexer.tokens);
    lexer.tokens
}

/// What the lexer is inside of. `opener` is the index of the token that began it.
#[derive(Clone, Copy)]
enum Mode {
    Text { opener: usize, quote: char },
    Hole { opener: usize, open_braces: usize },
}

struct Lexer<'a> {
    text: &'a str,
    text_ends: TextEnds,
    offset: usize,
    starts_line: bool,
    tokens: Vec<Token>,
    modes: Vec<Mode>,
}

impl<'a> Lexer<'a> {
    fn rest(&self) -> &'a str {
        &self.text[self.offset..]
    }

    fn push(&mut self, kind: Kind, length: usize) {
        self.tokens.push(Token {
            kind,
            range: TextRange::new(self.offset, self.offset + length),
            starts_line: std::mem::take(&mut self.starts_line),
            reach: 0,
        });
        self.offset += length;
    }

    fn step(&mut self, next: char) {
        if next == '\n' && self.text_ends == TextEnds::WithinLine {
            self.abandon_text();
        }
        match self.modes.last().copied() {
            Some(Mode::Text { quote, .. }) => self.in_text(next, quote),
            Some(Mode::Hole { .. }) => self.in_hole(next),
            None if next == '#' => {
                let rest = self.rest();
                self.offset += rest.find('\n').unwrap_or(rest.len());
            }
            None => self.in_code(next),
        }
    }

    fn in_code(&mut self, next: char) {
        match next {
            '\n' => {
                self.starts_line = true;
                self.offset += 1;
            }
            '\'' | '"' => {
                let opener = self.tokens.len();
                self.modes.push(Mode::Text {
                    opener,
                    quote: next,
                });
                self.push(Kind::Open(Bracket::Quote), 1);
            }
            _ if BLANKS.contains(&next) => self.offset += 1,
            _ if self.at_decrement() => self.push(Kind::Flawed(Flaw::Increment), 2),
            _ => {
                let (kind, length) = scan(self.rest(), next);
                self.push(kind, length);
            }
        }
    }

    /// `x--` at a statement's end. Elsewhere two minus signs are a subtraction of a negation.
    fn at_decrement(&self) -> bool {
        let Some(after) = self.rest().strip_prefix("--") else {
            return false;
        };
        let follows_target = self.tokens.last().is_some_and(|last| {
            last.range.end == self.offset
                && matches!(last.kind, Kind::Name | Kind::Close(Bracket::Square))
        });
        let next = after.trim_start_matches(BLANKS).chars().next();
        follows_target && matches!(next, None | Some('\n' | ';' | '}' | '#'))
    }

    fn in_hole(&mut self, next: char) {
        if let Some(length) = decimals_length(self.rest()) {
            return self.push(Kind::Decimals, length);
        }
        if let Some(Mode::Hole { open_braces, .. }) = self.modes.last_mut() {
            match next {
                '}' if *open_braces == 0 => {
                    self.modes.pop();
                    return self.push(Kind::Close(Bracket::Hole), 1);
                }
                '}' => *open_braces -= 1,
                '{' => *open_braces += 1,
                _ => {}
            }
        }
        self.in_code(next);
    }

    fn in_text(&mut self, next: char, quote: char) {
        if next == quote {
            self.modes.pop();
            self.push(Kind::Close(Bracket::Quote), 1);
        } else if next == '{' && !self.rest().starts_with("{{") {
            self.modes.push(Mode::Hole {
                opener: self.tokens.len(),
                open_braces: 0,
            });
            self.push(Kind::Open(Bracket::Hole), 1);
        } else {
            self.push(Kind::Characters, self.characters_length(quote));
        }
    }

    fn characters_length(&self, quote: char) -> usize {
        let rest = self.rest();
        let mut letters = rest.char_indices().peekable();
        while let Some((at, letter)) = letters.next() {
            let stops = match letter {
                '\\' => {
                    letters.next_if(|(_, escaped)| *escaped != '\n');
                    false
                }
                '{' => letters.next_if(|(_, second)| *second == '{').is_none(),
                '\n' => self.text_ends == TextEnds::WithinLine,
                _ => letter == quote,
            };
            if stops {
                return at;
            }
        }
        rest.len()
    }

    /// Replaces text that is still open with one flawed token. Text left open inside a hole is
    /// blamed on the hole, whose missing `}` made a closing quote look like an opening one.
    fn abandon_text(&mut self) {
        let (first, culprit, flaw) = match self.modes[..] {
            [
                Mode::Text { opener: first, .. },
                Mode::Hole { opener, .. },
                _,
                ..,
            ] => (first, opener, Flaw::UnclosedHole),
            [Mode::Text { opener, .. }, ..] => (opener, opener, Flaw::UnclosedText),
            _ => return,
        };
        self.tokens[first].kind = Kind::Flawed(flaw);
        self.tokens[first].range = self.tokens[culprit].range;
        self.tokens.truncate(first + 1);
        self.modes.clear();
    }
}

/// The kind and length of the token that `rest` starts with. `first` is its first character.
fn scan(rest: &str, first: char) -> (Kind, usize) {
    let word = leading_name(rest);
    if !word.is_empty() {
        let reserved = keyword(word).map(Kind::Keyword);
        let reserved = reserved.or_else(|| verb(word).map(Kind::Verb));
        return (reserved.unwrap_or(Kind::Name), word.len());
    }
    match first {
        '0'..='9' => number(rest),
        '.' if digits_length(&rest[1..]) > 0 => {
            (Kind::Flawed(Flaw::BarePoint), 1 + digits_length(&rest[1..]))
        }
        '@' if rest[1..].starts_with(['\'', '"']) => (Kind::At, 1),
        '@' => match path_length(&rest[1..]) {
            0 => (Kind::Flawed(Flaw::EmptyPath), 1),
            length => (Kind::Path, 1 + length),
        },
        // An escaped quote outside text must not open any.
        '\\' if rest[1..].starts_with(['\'', '"']) => (Kind::Flawed(Flaw::Character), 2),
        _ => symbol(rest).unwrap_or((Kind::Flawed(Flaw::Character), first.len_utf8())),
    }
}

fn symbol(rest: &str) -> Option<(Kind, usize)> {
    let own = SYMBOLS.iter().find(|(symbol, _)| rest.starts_with(symbol));
    let own = own.map(|(symbol, kind)| (*kind, symbol.len()));
    let mut foreign = FOREIGN_OPERATORS.iter().map(|(symbol, _)| *symbol);
    match foreign.find(|symbol| rest.starts_with(symbol)) {
        Some(symbol) if own.is_none_or(|(_, length)| length < symbol.len()) => {
            Some((Kind::Flawed(Flaw::ForeignOperator), symbol.len()))
        }
        _ => own,
    }
}

/// The length of a run of digits and `_` that starts with a digit.
fn digits_length(text: &str) -> usize {
    if !text.starts_with(|first: char| first.is_ascii_digit()) {
        return 0;
    }
    let is_part = |byte: &u8| byte.is_ascii_digit() || *byte == b'_';
    text.bytes().take_while(is_part).count()
}

fn exponent_length(text: &str) -> usize {
    let Some(signed) = text.strip_prefix(['e', 'E']) else {
        return 0;
    };
    let digits = signed.strip_prefix(['+', '-']).unwrap_or(signed);
    match digits_length(digits) {
        0 => 0,
        length => text.len() - digits.len() + length,
    }
}

fn number(rest: &str) -> (Kind, usize) {
    let whole = digits_length(rest);
    let mut length = whole;
    if rest[whole..].starts_with('.') && !rest[whole..].starts_with("..") {
        match digits_length(&rest[whole + 1..]) {
            0 => return (Kind::Flawed(Flaw::BarePoint), whole + 1),
            fraction => length += 1 + fraction,
        }
    }
    let exponent = exponent_length(&rest[length..]);
    length += exponent;
    let unit = unit(&rest[length..]);
    let kind = match unit.trim_start() {
        "" if length == whole => Kind::Int,
        "" => Kind::Float,
        "ms" | "s" | "min" | "h" | "frame" | "frames" => match exponent {
            0 => Kind::Duration,
            _ => Kind::Flawed(Flaw::DurationExponent),
        },
        _ => Kind::Flawed(Flaw::UnknownUnit),
    };
    (kind, length + unit.len())
}

/// The word that belongs to the number before it. Only frames may stand apart.
fn unit(text: &str) -> &str {
    let apart = text.trim_start_matches([' ', '\t']);
    match leading_name(apart) {
        word @ ("frame" | "frames") => &text[..text.len() - apart.len() + word.len()],
        _ => leading_name(text),
    }
}

fn path_length(text: &str) -> usize {
    let mut length = segment_length(text);
    while length > 0
        && let Some(rest) = text[length..].strip_prefix('/')
        && let segment @ 1.. = segment_length(rest)
    {
        length += 1 + segment;
    }
    length
}

/// A name, with its index if that is written as in an entity's own name: `wolf[3]`.
fn segment_length(text: &str) -> usize {
    let name = leading_name(text).len();
    let Some(index) = text[name..].strip_prefix('[').filter(|_| name > 0) else {
        return name;
    };
    let digits = index.bytes().take_while(u8::is_ascii_digit).count();
    let is_plain = digits == 1 || (digits > 1 && !index.starts_with('0'));
    if is_plain && index[digits..].starts_with(']') {
        name + digits + 2
    } else {
        name
    }
}

/// The length of the `:.2` that `text` starts with, if that ends its hole.
fn decimals_length(text: &str) -> Option<usize> {
    let digits = text.strip_prefix(":.")?;
    let count = digits.bytes().take_while(u8::is_ascii_digit).count();
    let ends_hole = digits[count..].trim_start_matches(BLANKS).starts_with('}');
    (count > 0 && ends_hole).then_some(2 + count)
}
