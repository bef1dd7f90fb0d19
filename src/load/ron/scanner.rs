//! RON's tokens. Their ends are found here, and what they mean is left to the `ron` crate.

use std::borrow::Cow;

use ron::{Number, Value};

use super::super::Kind;
use super::super::literal::ron_escape;
use crate::diagnostic::{Code, FileId, Problem, Span};

const FLOAT_WORDS: [&str; 6] = ["inf", "inff32", "inff64", "NaN", "NaNf32", "NaNf64"];

pub(super) struct Scanner<'a> {
    text: &'a str,
    file: FileId,
    at: usize,
}

fn is_space(c: char) -> bool {
    matches!(
        c,
        ' ' | '\t'..='\r' | '\u{85}' | '\u{200E}' | '\u{200F}' | '\u{2028}' | '\u{2029}'
    )
}

/// Generous outside ASCII, where `ron` has the last word.
fn is_in_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || !(c.is_ascii() || is_space(c))
}

/// The number or raw identifier that `text` starts with.
fn leading_token(text: &str) -> &str {
    let rest = text.trim_start_matches(|c| is_in_word(c) || matches!(c, '.' | '+' | '-'));
    &text[..text.len() - rest.len()]
}

fn plain_line_ends(text: &str) -> Cow<'_, str> {
    if text.contains('\r') {
        text.replace("\r\n", "\n").into()
    } else {
        text.into()
    }
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str, file: FileId) -> Scanner<'a> {
        Scanner { text, file, at: 0 }
    }

    pub fn offset(&self) -> usize {
        self.at
    }

    pub fn rewind(&mut self, offset: usize) {
        self.at = offset;
    }

    pub fn span_from(&self, start: usize) -> Span {
        Span::new(self.file, start..self.at)
    }

    pub fn text_from(&self, start: usize) -> &'a str {
        &self.text[start..self.at]
    }

    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    /// A syntax error in the next `length` bytes.
    fn fault(&self, length: usize, message: impl Into<String>, help: &str) -> Problem {
        let end = self.text.ceil_char_boundary(self.at + length);
        let mut problem = Problem::new(Code::Syntax, Span::new(self.file, self.at..end), message);
        problem.help = (!help.is_empty()).then(|| help.to_owned());
        problem
    }

    pub fn expected(&self, what: &str) -> Problem {
        let Some(found) = self.rest().chars().next() else {
            return self.fault(0, format!("expected {what}, but the file ends"), "");
        };
        let help = match found {
            '=' => "RON has `:` between a key and its value",
            '#' => "a comment starts with `//` in RON",
            _ => "",
        };
        let rest = self.rest();
        let word = rest.find(|c: char| !c.is_alphanumeric() && c != '_');
        let found = &rest[..word.unwrap_or(rest.len()).max(found.len_utf8())];
        let message = format!("expected {what}, found `{found}`");
        self.fault(found.len(), message, help)
    }

    /// Passes white space and comments, and gives the next byte.
    pub fn peek(&mut self) -> Result<Option<u8>, Problem> {
        loop {
            let rest = self.rest().trim_start_matches(is_space);
            self.at = self.text.len() - rest.len();
            match rest.as_bytes() {
                [b'/', b'/', ..] => self.at += rest.find('\n').unwrap_or(rest.len()),
                [b'/', b'*', ..] => self.skip_block_comment()?,
                bytes => return Ok(bytes.first().copied()),
            }
        }
    }

    fn skip_block_comment(&mut self) -> Result<(), Problem> {
        let mut rest = &self.rest().as_bytes()[2..];
        let mut open = 1_usize;
        while open > 0 {
            (open, rest) = match rest {
                [b'/', b'*', rest @ ..] => (open + 1, rest),
                [b'*', b'/', rest @ ..] => (open - 1, rest),
                [_, rest @ ..] => (open, rest),
                [] => return Err(self.fault(2, "this comment is not closed", "end it with `*/`")),
            };
        }
        self.at = self.text.len() - rest.len();
        Ok(())
    }

    pub fn eat(&mut self, byte: u8) -> Result<bool, Problem> {
        let is_next = self.peek()? == Some(byte);
        self.at += usize::from(is_next);
        Ok(is_next)
    }

    pub fn expect(&mut self, byte: u8, what: &str) -> Result<(), Problem> {
        if self.eat(byte)? {
            Ok(())
        } else {
            Err(self.expected(what))
        }
    }

    pub fn eat_word(&mut self, word: &str) -> Result<bool, Problem> {
        self.peek()?;
        let after = self.rest().strip_prefix(word);
        let is_next = after.is_some_and(|after| !after.starts_with(is_in_word));
        if is_next {
            self.at += word.len();
        }
        Ok(is_next)
    }

    /// Passes `#![enable(...)]` and its like. What the extensions allow is always allowed here.
    pub fn skip_attributes(&mut self) -> Result<(), Problem> {
        while self.peek()? == Some(b'#') {
            let start = self.at;
            self.at += 1;
            if !self.eat(b'!')? {
                self.at = start;
                return Ok(());
            }
            while !self.eat(b']')? && !self.rest().is_empty() {
                if self.string()?.is_none() {
                    self.at = self.text.ceil_char_boundary(self.at + 1);
                }
            }
            if ron::from_str::<()>(&format!("{}()", self.text_from(start))).is_err() {
                self.at = start;
                let help = "an attribute looks like `#![enable(implicit_some)]`";
                return Err(self.fault(2, "this is not an attribute that RON knows", help));
            }
        }
        Ok(())
    }

    /// Whether something that is meant as a key, and then a colon, come next.
    pub fn is_at_key(&mut self) -> Result<bool, Problem> {
        let start = self.at;
        if self.string()?.is_none() {
            self.at += if self.rest().starts_with("r#") { 2 } else { 0 };
            self.at += leading_token(self.rest()).len();
        }
        let is_key = self.eat(b':')?;
        self.at = start;
        Ok(is_key)
    }

    /// An identifier, without any `r#`.
    pub fn word(&mut self) -> Result<Option<&'a str>, Problem> {
        let rest = self.rest();
        let raw = rest.strip_prefix("r#");
        let word = leading_token(raw.unwrap_or(rest));
        let starts_well = word.starts_with(|c: char| is_in_word(c) && !c.is_ascii_digit());
        if word.is_empty() || !(starts_well || raw.is_some()) {
            return Ok(None);
        }
        let length = word.len() + raw.map_or(0, |_| 2);
        let is_plain = word.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_');
        if !is_plain && ron::from_str::<Value>(&rest[..length]) != Ok(Value::Unit) {
            let message = format!("`{word}` is not a plain word");
            return Err(self.fault(length, message, "put text between straight double quotes"));
        }
        self.at += length;
        Ok(Some(word))
    }

    /// A number. A whole one that no int can hold is [`Kind::Broken`].
    pub fn number(&mut self) -> Result<Option<Kind<'a>>, Problem> {
        let token = leading_token(self.rest());
        let starts_well = token.starts_with(|c| matches!(c, '0'..='9' | '+' | '-' | '.'));
        if !starts_well && !FLOAT_WORDS.contains(&token) {
            return Ok(None);
        }
        let is_whole = || {
            token
                .bytes()
                .skip(1)
                .all(|b| b.is_ascii_digit() || b == b'_')
        };
        let kind = match token.parse().map_err(|_| ron::from_str(token)) {
            Ok(int) => Kind::Int(int),
            Err(Ok(Value::Number(float @ (Number::F32(_) | Number::F64(_))))) => {
                if is_whole() && !token.starts_with('.') {
                    Kind::Broken
                } else {
                    Kind::Float(float.into_f64())
                }
            }
            Err(Ok(Value::Number(int))) => {
                let plain = ron::to_string(&int).unwrap_or_default();
                plain.parse().map_or(Kind::Broken, Kind::Int)
            }
            Err(_) => {
                let help = "put text and durations in quotes, as in `\"3s\"`";
                return Err(self.fault(token.len(), format!("`{token}` is not a number"), help));
            }
        };
        self.at += token.len();
        Ok(Some(kind))
    }

    /// A string, a raw string or a character.
    pub fn string(&mut self) -> Result<Option<Cow<'a, str>>, Problem> {
        let rest = self.rest();
        match rest.as_bytes() {
            [b'"', ..] => self.quoted('"').map(Some),
            [b'\'', ..] => self.character().map(Some),
            [b'r', ..] if rest[1..].trim_start_matches('#').starts_with('"') => {
                self.raw().map(Some)
            }
            [b'b', b'"' | b'\'', ..] | [b'b', b'r', b'"' | b'#', ..] => {
                Err(self.fault(1, "a world cannot hold bytes", "leave out the `b`"))
            }
            _ => Ok(None),
        }
    }

    fn character(&mut self) -> Result<Cow<'a, str>, Problem> {
        let start = self.at;
        if self.rest().starts_with("'''") {
            self.at += 3;
            return Ok("'".into());
        }
        match self.quoted('\'') {
            Ok(text) if text.chars().count() == 1 => Ok(text),
            _ => {
                self.at = start;
                let message = "single quotes hold only one character in RON";
                Err(self.fault(1, message, "put text between double quotes"))
            }
        }
    }

    fn raw(&mut self) -> Result<Cow<'a, str>, Problem> {
        let (hashes, inside) = self.rest()[1..].split_once('"').unwrap_or_default();
        let close = format!("\"{hashes}");
        let Some(length) = inside.find(&close) else {
            let help = format!("end it with `{close}`");
            return Err(self.fault(1 + close.len(), "this text is not closed", &help));
        };
        self.at += 1 + length + 2 * close.len();
        Ok(plain_line_ends(&inside[..length]))
    }

    fn quoted(&mut self, quote: char) -> Result<Cow<'a, str>, Problem> {
        let start = self.at;
        self.at += 1;
        let mut decoded = String::new();
        while let Some(length) = self.rest().find([quote, '\\']) {
            let plain = plain_line_ends(&self.rest()[..length]);
            self.at += length;
            if self.rest().starts_with(quote) {
                self.at += 1;
                return Ok(if decoded.is_empty() {
                    plain
                } else {
                    (decoded + &plain).into()
                });
            }
            decoded += &plain;
            decoded += &self.escape()?;
        }
        self.at = start;
        Err(self.fault(1, "this text is not closed", "add the closing quote"))
    }

    /// Decoding escapes one by one gives a faulty one its own place.
    fn escape(&mut self) -> Result<String, Problem> {
        let (length, _) = ron_escape(self.rest());
        let written = self.rest().get(..length);
        let decoded = written.and_then(|escape| ron::from_str(&format!("\"{escape}\"")).ok());
        let Some(decoded) = decoded else {
            let help = "write `\\\\` for a backslash, or use a raw string: `r#\"...\"#`";
            return Err(self.fault(2, "this is not an escape that RON knows", help));
        };
        self.at += length;
        Ok(decoded)
    }
}
