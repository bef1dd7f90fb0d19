//! TOML into the tree.

mod errors;
mod survey;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::num::IntErrorKind::{NegOverflow, PosOverflow};

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::tree::{int_out_of_range, too_costly, too_deep};
use super::{Document, Kind, Node, Pair};
use crate::diagnostic::{Code, FileId, Problem, Span};

pub(super) fn parse(
    text: &str,
    file: FileId,
    nesting: usize,
    room: u64,
) -> Result<Document<'_>, Problem> {
    // Decoding has dropped one, and `toml` would drop another.
    if text.starts_with('\u{feff}') {
        let span = Span::new(file, 0..'\u{feff}'.len_utf8());
        return Err(Problem::new(Code::Syntax, span, "a second byte order mark"));
    }
    if let Some(offset) = survey::first_too_deep(text, nesting) {
        return Err(too_deep(Span::new(file, offset..offset + 1), nesting));
    }
    if survey::cost(text) > room {
        return Err(too_costly(file, room));
    }
    let table = DeTable::parse(text).map_err(|error| errors::explain(&error, text, file))?;
    let mut converter = Converter {
        text,
        file,
        nesting,
        problems: Vec::new(),
    };
    let pairs = converter.pairs(table.into_inner(), 0)?;
    Ok(Document {
        root: Node::new(Span::new(file, 0..0), Kind::Table(pairs)),
        problems: converter.problems,
    })
}

struct Converter<'a> {
    text: &'a str,
    file: FileId,
    nesting: usize,
    problems: Vec<Problem>,
}

impl<'a> Converter<'a> {
    fn pairs(&mut self, table: DeTable<'a>, depth: usize) -> Result<Vec<Pair<'a>>, Problem> {
        let mut pairs = Vec::with_capacity(table.len());
        for (key, value) in table {
            pairs.push(Pair {
                span: Span::new(self.file, key.span()),
                key: key.into_inner(),
                value: self.node(value, depth + 1)?,
            });
        }
        // `toml` does not keep the written order.
        if !pairs.is_sorted_by_key(first_appearance) {
            pairs.sort_by_cached_key(first_appearance);
        }
        Ok(pairs)
    }

    fn node(&mut self, value: Spanned<DeValue<'a>>, depth: usize) -> Result<Node<'a>, Problem> {
        let span = Span::new(self.file, value.span());
        let written = self.text.get(span.range()).unwrap_or("");
        let kind = match value.into_inner() {
            DeValue::Table(_) | DeValue::Array(_) if depth > self.nesting => {
                return Err(too_deep(span, self.nesting));
            }
            DeValue::Table(table) => Kind::Table(self.pairs(table, depth)?),
            DeValue::Array(items) => {
                let items = items.into_iter().map(|item| self.node(item, depth + 1));
                Kind::List(items.collect::<Result<_, _>>()?)
            }
            DeValue::String(text) => Kind::Text(without_crlf(text, written)),
            DeValue::Boolean(value) => Kind::Bool(value),
            DeValue::Integer(int) => match i64::from_str_radix(int.as_str(), int.radix()) {
                Ok(value) => Kind::Int(value),
                Err(error) if matches!(error.kind(), PosOverflow | NegOverflow) => {
                    self.broken(int_out_of_range(span))
                }
                // `toml` lets a bare `0x` through, and some digits of other scripts.
                Err(_) => self.not_a_number(span),
            },
            DeValue::Float(float) => match float.as_str().parse() {
                Ok(value) => Kind::Float(value),
                Err(_) => self.not_a_number(span),
            },
            DeValue::Datetime(_) => {
                let message = "a world cannot hold a date or a time of day";
                let mut problem = Problem::new(Code::WrongShape, span, message);
                problem.help("put text in quotes, and write a duration as `\"90s\"`");
                self.broken(problem)
            }
        };
        Ok(Node {
            span,
            is_header: matches!(kind, Kind::Table(_)) && written.starts_with('['),
            kind,
        })
    }

    fn not_a_number(&mut self, span: Span) -> Kind<'a> {
        self.broken(Problem::new(Code::Syntax, span, "this is not a number"))
    }

    fn broken(&mut self, problem: Problem) -> Kind<'a> {
        self.problems.push(problem);
        Kind::Broken
    }
}

/// Where a key is first written. The tables inside it are already in order.
fn first_appearance(pair: &Pair) -> u32 {
    match &pair.value.kind {
        Kind::Table(inner) if let Some(first) = inner.first() => {
            first_appearance(first).min(pair.span.start)
        }
        _ => pair.span.start,
    }
}

/// Decodes the literal again with plain line ends, so that an escaped `\r\n` survives.
fn without_crlf<'a>(decoded: Cow<'a, str>, written: &str) -> Cow<'a, str> {
    if !written.contains('\r') {
        return decoded;
    }
    match DeValue::parse(&written.replace("\r\n", "\n")).map(Spanned::into_inner) {
        Ok(DeValue::String(text)) => Cow::Owned(text.into_owned()),
        _ => decoded,
    }
}
