//! Numbers and quoted text.

use std::borrow::Cow;

use super::ast::{ExprKind, TextPart, TextRange};
use super::parser::{Attempt, Parser};
use super::token::{Bracket, Kind};

const MOST_DECIMALS: u8 = 17;

impl<'a> Parser<'a> {
    pub fn int(&mut self, negative: bool) -> Attempt<ExprKind<'a>> {
        let range = self.bump();
        let size = self.slice(range).replace('_', "").parse::<u64>().ok();
        let sign = if negative { -1 } else { 1 };
        let value = size.and_then(|size| i64::try_from(sign * i128::from(size)).ok());
        value.map(ExprKind::Int).ok_or_else(|| {
            let help = format!("an int lies between {} and {}", i64::MIN, i64::MAX);
            self.error(range, "this number is too large for an int", &help)
        })
    }

    pub fn float(&mut self) -> Attempt<ExprKind<'a>> {
        let range = self.bump();
        match self.slice(range).replace('_', "").parse::<f64>() {
            Ok(value) if value.is_finite() => Ok(ExprKind::Float(value)),
            _ => {
                let help = "the largest float is about `1.8e308`";
                Err(self.error(range, "this number is too large for a float", help))
            }
        }
    }

    pub fn quoted_text(&mut self) -> Attempt<ExprKind<'a>> {
        self.bump();
        let mut parts = Vec::new();
        loop {
            parts.push(match self.token().kind {
                Kind::Characters => TextPart::Literal(self.characters()?),
                Kind::Open(Bracket::Hole) => self.nested(false, Self::hole)?,
                _ => break,
            });
        }
        self.bump();
        Ok(match parts.as_mut_slice() {
            [] => ExprKind::Text(Cow::Borrowed("")),
            [TextPart::Literal(text)] => ExprKind::Text(std::mem::take(text)),
            _ => ExprKind::Interpolated(parts),
        })
    }

    fn hole(&mut self) -> Attempt<TextPart<'a>> {
        let opener = self.bump();
        if self.peek() == Kind::Close(Bracket::Hole) {
            let range = opener.to(self.token().range);
            let help = "put the value inside, as in `{hp}`, or write `{{}}` for braces";
            return Err(self.error(range, "these braces hold no value", help));
        }
        let value = self.expression()?;
        let decimals = self.end_of_hole()?;
        Ok(TextPart::Value { value, decimals })
    }

    fn end_of_hole(&mut self) -> Attempt<Option<u8>> {
        let decimals = match self.peek() {
            Kind::Decimals => Some(self.decimals()?),
            _ => None,
        };
        match self.peek() {
            Kind::Close(Bracket::Hole) => {
                self.bump();
                Ok(decimals)
            }
            Kind::Colon => {
                let help = "the only format is a number of decimals, `{x:.2}`; `{{` is a brace";
                Err(self.error(self.token().range, "unknown format", help))
            }
            _ => Err(self.expected("`}`")),
        }
    }

    fn decimals(&mut self) -> Attempt<u8> {
        let range = self.bump();
        match self.slice(range).trim_start_matches([':', '.']).parse() {
            Ok(count @ ..=MOST_DECIMALS) => Ok(count),
            _ => {
                let help = format!("a float shows at most {MOST_DECIMALS}");
                Err(self.error(range, "too many decimals", &help))
            }
        }
    }

    fn characters(&mut self) -> Attempt<Cow<'a, str>> {
        let range = self.bump();
        let written = self.slice(range);
        if !written.contains(['\\', '{', '}', '\r']) {
            return Ok(Cow::Borrowed(written));
        }
        decode(written).map(Cow::Owned).map_err(|fault| {
            let place = TextRange::new(range.start + fault.start, range.start + fault.end);
            let (message, help) = match self.slice(place) {
                "}" => ("this `}` closes nothing", "write `}}` for a brace"),
                "\\{" | "\\}" => ("unknown escape", "write `{{` or `}}` for a brace"),
                _ => (
                    "unknown escape",
                    r#"the escapes are `\n`, `\t`, `\\`, `\'` and `\"`"#,
                ),
            };
            self.error(place, message, help)
        })
    }
}

/// The text with its escapes replaced, or the place within it of a bad one.
fn decode(written: &str) -> Result<String, TextRange> {
    let mut decoded = String::with_capacity(written.len());
    let mut letters = written.char_indices().peekable();
    while let Some((at, letter)) = letters.next() {
        let second = letters.peek().map(|(_, second)| *second);
        let escaped = match (letter, second) {
            ('\\', Some('n')) | ('\r', Some('\n')) => '\n',
            ('\\', Some('t')) => '\t',
            ('\\', Some(itself @ ('\\' | '\'' | '"'))) => itself,
            ('\\', _) => {
                return Err(TextRange::new(
                    at,
                    at + 1 + second.map_or(0, char::len_utf8),
                ));
            }
            ('{', Some('{')) | ('}', Some('}')) => letter,
            ('}', _) => return Err(TextRange::new(at, at + 1)),
            _ => {
                decoded.push(letter);
                continue;
            }
        };
        decoded.push(escaped);
        letters.next();
    }
    Ok(decoded)
}
