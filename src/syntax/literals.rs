//! Numbers and quoted text.

use std::borrow::Cow;

use super::ast::{ExprKind, TextPart, TextRange};
use super::expressions;
use super::parser::{Attempt, Parser};
use super::token::{Bracket, Kind};

const MOST_DECIMALS: u8 = 17;

pub(super) fn int<'a>(parser: &mut Parser<'a>, negative: bool) -> Attempt<ExprKind<'a>> {
    let range = parser.bump();
    let size = parser.slice(range).replace('_', "").parse::<u64>().ok();
    let sign = if negative { -1 } else { 1 };
    let value = size.and_then(|size| i64::try_from(sign * i128::from(size)).ok());
    value.map(ExprKind::Int).ok_or_else(|| {
        let help = format!("an int lies between {} and {}", i64::MIN, i64::MAX);
        parser.error(range, "this number is too large for an int", &help)
    })
}

pub(super) fn float<'a>(parser: &mut Parser<'a>) -> Attempt<ExprKind<'a>> {
    let range = parser.bump();
    match parser.slice(range).replace('_', "").parse::<f64>() {
        Ok(value) if value.is_finite() => Ok(ExprKind::Float(value)),
        _ => {
            let help = "the largest float is about `1.8e308`";
            Err(parser.error(range, "this number is too large for a float", help))
        }
    }
}

pub(super) fn quoted_text<'a>(parser: &mut Parser<'a>) -> Attempt<ExprKind<'a>> {
    parser.bump();
    let mut parts = Vec::new();
    loop {
        parts.push(match parser.token().kind {
            Kind::Characters => TextPart::Literal(characters(parser)?),
            Kind::Open(Bracket::Hole) => parser.nested(false, hole)?,
            _ => break,
        });
    }
    parser.bump();
    Ok(match parts.as_mut_slice() {
        [] => ExprKind::Text(Cow::Borrowed("")),
        [TextPart::Literal(text)] => ExprKind::Text(std::mem::take(text)),
        _ => ExprKind::Interpolated(parts),
    })
}

fn hole<'a>(parser: &mut Parser<'a>) -> Attempt<TextPart<'a>> {
    let opener = parser.bump();
    if parser.peek() == Kind::Close(Bracket::Hole) {
        let range = opener.to(parser.token().range);
        let help = "put the value inside, as in `{hp}`, or write `{{}}` for braces";
        return Err(parser.error(range, "these braces hold no value", help));
    }
    let value = expressions::expression(parser)?;
    let decimals = end_of_hole(parser)?;
    Ok(TextPart::Value { value, decimals })
}

fn end_of_hole(parser: &mut Parser) -> Attempt<Option<u8>> {
    let decimals = match parser.peek() {
        Kind::Decimals => Some(decimals(parser)?),
        _ => None,
    };
    match parser.peek() {
        Kind::Close(Bracket::Hole) => {
            parser.bump();
            Ok(decimals)
        }
        Kind::Colon => {
            let help = "the only format is a number of decimals, `{x:.2}`; `{{` is a brace";
            Err(parser.error(parser.token().range, "unknown format", help))
        }
        _ => Err(parser.expected("`}`")),
    }
}

fn decimals(parser: &mut Parser) -> Attempt<u8> {
    let range = parser.bump();
    match parser.slice(range).trim_start_matches([':', '.']).parse() {
        Ok(count @ ..=MOST_DECIMALS) => Ok(count),
        _ => {
            let help = format!("a float shows at most {MOST_DECIMALS}");
            Err(parser.error(range, "too many decimals", &help))
        }
    }
}

fn characters<'a>(parser: &mut Parser<'a>) -> Attempt<Cow<'a, str>> {
    let range = parser.bump();
    let written = parser.slice(range);
    if !written.contains(['\\', '{', '}', '\r']) {
        return Ok(Cow::Borrowed(written));
    }
    decode(written).map(Cow::Owned).map_err(|fault| {
        let place = TextRange::new(range.start + fault.start, range.start + fault.end);
        let (message, help) = match parser.slice(place) {
            "}" => ("this `}` closes nothing", "write `}}` for a brace"),
            "\\{" | "\\}" => ("unknown escape", "write `{{` or `}}` for a brace"),
            _ => (
                "unknown escape",
                r#"the escapes are `\n`, `\t`, `\\`, `\'` and `\"`"#,
            ),
        };
        parser.error(place, message, help)
    })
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
