//! The parser's place among the tokens, and the moves that every rule shares.

use super::ast::{Name, Statement, SyntaxError, TextRange};
use super::lexer::{TextEnds, lex};
use super::token::{Bracket, Flaw, Kind, Token};

/// A rule failed, and its error has been recorded.
pub(super) struct Reported;

pub(super) type Attempt<T> = Result<T, Reported>;

pub(super) struct Parser<'a> {
    pub text: &'a str,
    pub tokens: Vec<Token>,
    /// The index of the next token. It never passes [`Kind::End`].
    pub position: usize,
    pub errors: Vec<SyntaxError>,
    pub has_unclosed_text: bool,
    /// An earlier fault has hidden or replaced a brace, so unpaired ones are no news.
    pub braces_unreliable: bool,
    /// Whether a line end stops what is being read.
    pub lines_matter: bool,
    pub depth: usize,
    pub is_script: bool,
    /// A wait from within the statement being read, which goes before it.
    pub hoisted: Option<Statement<'a>>,
    nesting: usize,
    was_too_deep: bool,
    /// The position at which a line end is passed over.
    continued_at: usize,
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a str, nesting: usize, text_ends: TextEnds) -> Self {
        let tokens = lex(text, text_ends);
        let has_unclosed_text = tokens.iter().any(|token| {
            matches!(
                token.kind,
                Kind::Flawed(Flaw::UnclosedText | Flaw::UnclosedHole)
            )
        });
        Self {
            text,
            tokens,
            position: 0,
            errors: Vec::new(),
            has_unclosed_text,
            braces_unreliable: false,
            lines_matter: false,
            depth: 0,
            is_script: false,
            hoisted: None,
            nesting,
            was_too_deep: false,
            continued_at: 0,
        }
    }

    /// The next token, on whatever line.
    pub fn token(&self) -> Token {
        self.ahead(0)
    }

    pub fn ahead(&self, distance: usize) -> Token {
        self.tokens[(self.position + distance).min(self.tokens.len() - 1)]
    }

    /// The last token taken, or the first of all if none has been.
    pub fn previous(&self) -> Token {
        self.tokens[self.position.saturating_sub(1)]
    }

    /// What comes next, which may be a line end.
    pub fn peek(&self) -> Kind {
        let token = self.token();
        if token.starts_line && self.lines_matter && self.continued_at != self.position {
            Kind::LineEnd
        } else {
            token.kind
        }
    }

    pub fn slice(&self, range: TextRange) -> &'a str {
        &self.text[range.start..range.end]
    }

    /// From the token at `start` to the last one taken.
    pub fn range_from(&self, start: usize) -> TextRange {
        let first = self.tokens[start].range;
        if self.position > start {
            first.to(self.previous().range)
        } else {
            TextRange::new(first.start, first.start)
        }
    }

    pub fn bump(&mut self) -> TextRange {
        let token = self.token();
        if token.kind != Kind::End {
            self.position += 1;
        }
        token.range
    }

    /// Lets the next token stand on a later line.
    pub fn go_on(&mut self) {
        self.continued_at = self.position;
    }

    /// Takes a token after which the line goes on.
    pub fn bump_operator(&mut self) -> TextRange {
        let range = self.bump();
        self.go_on();
        range
    }

    pub fn eat_operator(&mut self, kind: Kind) -> bool {
        let found = self.peek() == kind;
        if found {
            self.bump_operator();
        }
        found
    }

    /// Whether a free word such as `after` is next.
    pub fn at_word(&self, word: &str) -> bool {
        self.peek() == Kind::Name && self.slice(self.token().range) == word
    }

    pub fn eat_word(&mut self, word: &str) -> bool {
        let found = self.at_word(word);
        if found {
            self.bump();
        }
        found
    }

    pub fn bump_name(&mut self) -> Name<'a> {
        let range = self.bump();
        let text = self.slice(range);
        Name { text, range }
    }

    /// Takes any word: a message, a state or a prefab may be named with a reserved one.
    pub fn word(&mut self, what: &str) -> Attempt<Name<'a>> {
        match self.peek() {
            kind if kind.is_word() => Ok(self.bump_name()),
            Kind::Open(Bracket::Quote) => {
                Err(self.expected_with(what, "write the name without quotes"))
            }
            _ => Err(self.expected(what)),
        }
    }

    /// Reads one level further in. All recursion passes through here.
    pub fn nested<T>(
        &mut self,
        lines_matter: bool,
        rule: impl FnOnce(&mut Self) -> Attempt<T>,
    ) -> Attempt<T> {
        if self.depth >= self.nesting {
            return Err(self.too_deep());
        }
        let outer = std::mem::replace(&mut self.lines_matter, lines_matter);
        self.depth += 1;
        let result = rule(self);
        self.depth -= 1;
        self.lines_matter = outer;
        result
    }

    fn too_deep(&mut self) -> Reported {
        if !std::mem::replace(&mut self.was_too_deep, true) {
            self.errors.push(SyntaxError {
                range: self.token().range,
                message: format!("this is nested more than {} levels deep", self.nesting),
                help: Some("move the inner part into a local or a function".to_owned()),
                meant: None,
                too_deep: true,
            });
        }
        self.braces_unreliable = true;
        Reported
    }

    /// Reads what is inside the `(` or `[` that is next. `expected` is what may follow it.
    pub fn bracketed<T>(
        &mut self,
        bracket: Bracket,
        expected: &str,
        rule: impl FnOnce(&mut Self) -> Attempt<T>,
    ) -> Attempt<T> {
        let opener = self.token();
        // An unclosed bracket must not swallow the statements after it.
        self.nested(opener.reach == 0, |parser| {
            parser.bump_operator();
            let inside = rule(parser)?;
            parser.close(opener, bracket, expected)?;
            Ok(inside)
        })
    }

    fn close(&mut self, opener: Token, bracket: Bracket, expected: &str) -> Attempt<()> {
        match self.peek() {
            next if next == Kind::Close(bracket) => {
                self.bump();
                Ok(())
            }
            next if opener.reach == 0 && next.ends_statement() => Err(self.unclosed(opener)),
            _ => Err(self.expected(expected)),
        }
    }

    /// Reads the items, between commas, inside the `(` or `[` that is next.
    pub fn list<T>(
        &mut self,
        bracket: Bracket,
        item: fn(&mut Self) -> Attempt<T>,
    ) -> Attempt<Vec<T>> {
        let expected = match bracket {
            Bracket::Square => "`,` or `]`",
            _ => "`,` or `)`",
        };
        self.bracketed(bracket, expected, |parser| {
            let mut items = Vec::new();
            while parser.has_item(bracket) {
                items.push(item(parser)?);
                if !parser.eat_operator(Kind::Comma) {
                    break;
                }
            }
            Ok(items)
        })
    }

    /// Whether something more stands before a closing bracket.
    pub fn has_item(&self, bracket: Bracket) -> bool {
        self.peek() != Kind::Close(bracket) && !self.peek().ends_statement()
    }

    /// Asks something of what follows, and then comes back as if nothing had been read.
    pub fn look_ahead(&mut self, ask: impl FnOnce(&mut Self) -> bool) -> bool {
        let (position, continued_at, errors) =
            (self.position, self.continued_at, self.errors.len());
        let flags = (self.was_too_deep, self.braces_unreliable);
        let answer = ask(self);
        (self.position, self.continued_at) = (position, continued_at);
        (self.was_too_deep, self.braces_unreliable) = flags;
        self.errors.truncate(errors);
        answer
    }

    /// Applies a rule that must use up the text.
    pub fn whole<T>(&mut self, end: &str, rule: fn(&mut Self) -> Attempt<T>) -> Attempt<T> {
        let tree = rule(self)?;
        match self.peek() {
            Kind::End => Ok(tree),
            _ => Err(self.expected(end)),
        }
    }

    pub fn whole_range(&self) -> TextRange {
        TextRange::new(0, self.text.len())
    }
}
