//! Splitting a line into words, and a word into the elements of a list.

use crate::state::{LinePiece, QueuedLine};
use crate::value::Value;

/// A typed character, or a whole interpolated value, which has no special characters.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Letter<'a> {
    Typed(char),
    Data(&'a Value, &'a str),
}

pub(crate) fn letters(line: &QueuedLine) -> Vec<Letter<'_>> {
    let mut letters = Vec::new();
    for piece in &line.pieces {
        match piece {
            LinePiece::Text(text) => letters.extend(text.chars().map(Letter::Typed)),
            LinePiece::Data(value, printed) => letters.push(Letter::Data(value, printed)),
        }
    }
    letters
}

/// Follows quotes and brackets along a line.
#[derive(Default)]
struct Nesting {
    quote: Option<char>,
    brackets: usize,
}

/// What a letter is to the word that it stands in.
#[derive(PartialEq)]
enum Role {
    /// Typed outside every quote and bracket, so it may be a separator.
    Bare(char),
    /// A quote that is not inside brackets.
    Quote,
    Content,
}

impl Nesting {
    fn pass(&mut self, letter: Letter) -> Role {
        let Letter::Typed(typed) = letter else {
            return Role::Content;
        };
        let was_bare = self.quote.is_none() && self.brackets == 0;
        let was_quoted = self.quote.is_some();
        match (self.quote, typed) {
            (Some(quote), _) if quote == typed => self.quote = None,
            (Some(_), _) => {}
            (None, '\'' | '"') => self.quote = Some(typed),
            (None, '[' | '(' | '{') => self.brackets += 1,
            (None, ']' | ')' | '}') => self.brackets = self.brackets.saturating_sub(1),
            (None, _) => {}
        }
        if was_quoted != self.quote.is_some() && self.brackets == 0 {
            Role::Quote
        } else if was_bare {
            Role::Bare(typed)
        } else {
            Role::Content
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Word<'a>(pub &'a [Letter<'a>]);

/// The words of a line, up to any comment.
pub(crate) struct Split<'a> {
    pub words: Vec<Word<'a>>,
    /// What is still open at its end.
    nesting: Nesting,
}

impl<'a> Split<'a> {
    /// The words, unless the last is unfinished.
    pub fn whole(self) -> Result<Vec<Word<'a>>, String> {
        match self.nesting {
            Nesting {
                quote: Some(quote), ..
            } => Err(format!("the quote {quote} is never closed")),
            Nesting { brackets: 1.., .. } => Err("a bracket is never closed".to_owned()),
            _ => Ok(self.words),
        }
    }
}

pub(crate) fn split<'a>(letters: &'a [Letter<'a>]) -> Split<'a> {
    let (mut words, mut start, mut nesting) = (Vec::new(), 0, Nesting::default());
    for (at, &letter) in letters.iter().enumerate() {
        match nesting.pass(letter) {
            Role::Bare('#') if at == start => return Split { words, nesting },
            Role::Bare(typed) if typed.is_whitespace() => {
                words.extend((at > start).then(|| Word(&letters[start..at])));
                start = at + 1;
            }
            _ => {}
        }
    }
    words.extend((start < letters.len()).then(|| Word(&letters[start..])));
    Split { words, nesting }
}

impl<'a> Word<'a> {
    fn roles(self) -> impl Iterator<Item = (Letter<'a>, Role)> {
        let mut nesting = Nesting::default();
        self.0
            .iter()
            .map(move |&letter| (letter, nesting.pass(letter)))
    }

    /// Its text, without the quotes that kept it whole.
    pub fn text(self) -> String {
        let mut text = String::new();
        for (letter, _) in self.roles().filter(|(_, role)| *role != Role::Quote) {
            match letter {
                Letter::Typed(typed) => text.push(typed),
                Letter::Data(_, printed) => text.push_str(printed),
            }
        }
        text
    }

    /// The value, if the word is one interpolation and nothing else.
    pub fn data(self) -> Option<&'a Value> {
        match self.0 {
            [Letter::Data(value, _)] => Some(value),
            _ => None,
        }
    }

    /// Where it stands among the letters that it was split from.
    #[cfg(feature = "cli")]
    pub fn within(self, letters: &[Letter]) -> std::ops::Range<usize> {
        let start = (self.0.as_ptr().addr() - letters.as_ptr().addr()) / size_of::<Letter>();
        start..start + self.0.len()
    }

    fn trim(self) -> Word<'a> {
        let is_solid = |letter: &Letter| !matches!(letter, Letter::Typed(c) if c.is_whitespace());
        let start = self.0.iter().position(is_solid).unwrap_or(0);
        let end = self
            .0
            .iter()
            .rposition(is_solid)
            .map_or(start, |last| last + 1);
        Word(&self.0[start..end])
    }

    /// What stands before and after the first of some separators.
    pub fn split_once(self, separators: &[char]) -> Option<(Word<'a>, Word<'a>)> {
        let mut roles = self.roles();
        let at =
            roles.position(|(_, role)| matches!(role, Role::Bare(c) if separators.contains(&c)))?;
        Some((Word(&self.0[..at]).trim(), Word(&self.0[at + 1..]).trim()))
    }

    /// What stands before its first round bracket, and the rest from there: `drop` and `(weight: 5)`.
    pub fn applied(self) -> Option<(Word<'a>, Word<'a>)> {
        let at = self.roles().position(|(_, role)| role == Role::Bare('('))?;
        Some((Word(&self.0[..at]).trim(), Word(&self.0[at..])))
    }

    /// The elements so far and the last of them, if the word starts with a bracket that it leaves open.
    pub fn unfinished(self, open: char) -> Option<(Vec<Word<'a>>, Word<'a>)> {
        Some(self.inside(open)?.between_commas())
    }

    /// What follows its first letter, if that is this bracket and nothing follows the one that closes it.
    fn inside(self, open: char) -> Option<Word<'a>> {
        let [Letter::Typed(first), inside @ ..] = self.0 else {
            return None;
        };
        let closes_early = self.roles().skip(1).any(|(_, role)| role != Role::Content);
        (*first == open && !closes_early).then_some(Word(inside))
    }

    /// What stands before each comma, and after the last.
    fn between_commas(self) -> (Vec<Word<'a>>, Word<'a>) {
        let (mut elements, mut rest) = (Vec::new(), self.trim());
        while let Some((element, after)) = rest.split_once(&[',']) {
            elements.push(element);
            rest = after;
        }
        (elements, rest)
    }

    /// What stands between the commas, if the word is one pair of these brackets.
    pub fn elements(self, open: char, close: char) -> Option<Vec<Word<'a>>> {
        let [inside @ .., Letter::Typed(last)] = self.inside(open)?.0 else {
            return None;
        };
        if *last != close {
            return None;
        }
        let (mut elements, rest) = Word(inside).between_commas();
        elements.extend((!rest.0.is_empty()).then_some(rest));
        Some(elements)
    }
}
