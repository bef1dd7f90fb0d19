//! From a place in a string's decoded text back to its place in the file.

use std::ops::Range;

use super::Format;
use crate::diagnostic::{SourceMap, Span};

/// Maps byte offsets in the decoded text of a string or a key to the file.
#[derive(Clone, Debug)]
pub(crate) struct LiteralMap {
    /// What lies between the quotes.
    content: Span,
    escapes: Vec<Escape>,
    /// The stretches of the decoded text that offsets count in. With none, that is all of it.
    pieces: Vec<Range<usize>>,
}

/// A stretch that is not written as it reads. Both ranges count from the start of the content.
#[derive(Clone, Debug)]
struct Escape {
    decoded: Range<usize>,
    written: Range<usize>,
}

impl LiteralMap {
    /// `literal` is the span of a string, with its quotes, or of a key or a bare word.
    pub fn new(sources: &SourceMap, literal: Span) -> LiteralMap {
        if sources.file(literal.file).is_typed {
            return LiteralMap {
                content: literal,
                escapes: Vec::new(),
                pieces: Vec::new(),
            };
        }
        let format = Format::of(&sources.file(literal.file).name).unwrap_or(Format::Toml);
        let text = sources.text(literal);
        let (open, close, has_escapes) = match format {
            Format::Toml => toml_quotes(text),
            Format::Ron => ron_quotes(text),
        };
        let content = text
            .get(open..text.len().saturating_sub(close))
            .unwrap_or("");
        let start = literal.start as usize + open;
        LiteralMap {
            content: Span::new(literal.file, start..start + content.len()),
            escapes: find_escapes(content, has_escapes.then_some(format)),
            pieces: Vec::new(),
        }
    }

    /// Has offsets count only in some stretches of the decoded text, as if they were joined.
    pub fn keep_only(&mut self, pieces: &[Range<usize>]) {
        self.pieces = pieces.to_vec();
    }

    /// An end that lies between two pieces belongs to the first, and a start to the second.
    fn in_whole(&self, mut offset: usize, is_end: bool) -> usize {
        for piece in &self.pieces {
            if offset < piece.len() + usize::from(is_end) {
                return piece.start + offset;
            }
            offset -= piece.len();
        }
        self.pieces.last().map_or(offset, |last| last.end)
    }

    /// Where these bytes of the decoded text are written.
    pub fn span(&self, decoded: Range<usize>) -> Span {
        let decoded = self.in_whole(decoded.start, false)..self.in_whole(decoded.end, true);
        // A stretch that decodes to nothing is left out at both ends.
        let start = self.written(decoded.start, |escape| escape.decoded.end <= decoded.start);
        let end = self.written(decoded.end, |escape| escape.decoded.start < decoded.end);
        Span::new(self.content.file, start..end.max(start))
    }

    fn written(&self, offset: usize, is_before: impl Fn(&Escape) -> bool) -> usize {
        let before = &self.escapes[..self.escapes.partition_point(is_before)];
        let (decoded, written) = before
            .last()
            .map_or((0, 0), |last| (last.decoded.end, last.written.end));
        let content = self.content.range();
        let mapped = (content.start + written).saturating_add(offset.saturating_sub(decoded));
        mapped.min(content.end)
    }
}

/// The bytes before and after the content, and whether a backslash escapes in it.
fn toml_quotes(text: &str) -> (usize, usize, bool) {
    let (open, close) = match text.as_bytes() {
        [b'"', b'"', b'"', rest @ ..] | [b'\'', b'\'', b'\'', rest @ ..] => match rest {
            [b'\n', ..] => (4, 3),
            [b'\r', b'\n', ..] => (5, 3),
            _ => (3, 3),
        },
        [b'"' | b'\'', ..] => (1, 1),
        _ => (0, 0),
    };
    (open, close, text.starts_with('"'))
}

fn ron_quotes(text: &str) -> (usize, usize, bool) {
    match (text.as_bytes(), text.find('"')) {
        ([b'"' | b'\'', ..], _) => (1, 1, true),
        ([b'r', ..], Some(quote)) => (quote + 1, quote, false),
        ([b'r', b'#', ..], None) => (2, 0, false),
        _ => (0, 0, false),
    }
}

fn find_escapes(content: &str, escaping: Option<Format>) -> Vec<Escape> {
    let bytes = content.as_bytes();
    let mut escapes = Vec::new();
    let (mut written, mut decoded) = (0, 0);
    while let Some(rest) = bytes.get(written..)
        && let Some(plain) = rest.iter().position(|byte| matches!(byte, b'\\' | b'\r'))
    {
        written += plain;
        decoded += plain;
        let rest = &content[written..];
        let (written_len, decoded_len) = match escaping {
            _ if rest.starts_with("\r\n") => (2, 1),
            Some(Format::Toml) if rest.starts_with('\\') => toml_escape(rest),
            Some(Format::Ron) if rest.starts_with('\\') => ron_escape(rest),
            _ => (1, 1),
        };
        if written_len != decoded_len {
            escapes.push(Escape {
                decoded: decoded..decoded + decoded_len,
                written: written..written + written_len,
            });
        }
        written += written_len;
        decoded += decoded_len;
    }
    escapes
}

/// The written and decoded lengths of the escape that `text` starts with.
fn toml_escape(text: &str) -> (usize, usize) {
    let digits = match text.as_bytes().get(1) {
        Some(b'x') => 2,
        Some(b'u') => 4,
        Some(b'U') => 8,
        Some(b' ' | b'\t' | b'\r' | b'\n') => return continuation(text),
        _ => return (2, 1),
    };
    (2 + digits, character_len(text.get(2..2 + digits)))
}

/// As [`toml_escape`]. For a faulty escape the written length is a guess, and may pass the end.
pub(super) fn ron_escape(text: &str) -> (usize, usize) {
    match text.as_bytes().get(1) {
        // One character is spelt as its UTF-8 bytes, and the first says how many there are.
        Some(b'x') => {
            let first = text
                .get(2..4)
                .and_then(|hex| u8::from_str_radix(hex, 16).ok());
            let bytes = first.map_or(1, u8::leading_ones).clamp(1, 4) as usize;
            (4 * bytes, bytes)
        }
        Some(b'u') => {
            let mut longest = text.bytes().take(r"\u{10FFFF}".len());
            let close = longest.position(|byte| byte == b'}').unwrap_or(1);
            (close + 1, character_len(text.get(3..close)))
        }
        Some(b'\r' | b'\n') => continuation(text),
        _ => (2, 1),
    }
}

/// A backslash that ends a line takes all the white space after it.
fn continuation(text: &str) -> (usize, usize) {
    let rest = text[1..].trim_start_matches([' ', '\t', '\r', '\n']);
    (text.len() - rest.len(), 0)
}

fn character_len(hex: Option<&str>) -> usize {
    let code = hex.and_then(|hex| u32::from_str_radix(hex, 16).ok());
    code.and_then(char::from_u32).map_or(1, char::len_utf8)
}

#[cfg(test)]
mod tests {
    use super::super::{Kind, parse};
    use super::*;

    /// Checks that `word`, in the first key or its string, maps to the text `written`.
    fn assert_maps(name: &str, text: &str, word: &str, written: &str) {
        let mut sources = SourceMap::default();
        let file = sources.add(name.to_owned(), text.to_owned());
        let document = parse(text, file, Format::of(name).unwrap(), 64).unwrap();
        let Kind::Table(pairs) = &document.root.kind else {
            panic!("not a table: {text}");
        };
        let (decoded, literal) = match &pairs[0].value.kind {
            Kind::Text(decoded) => (decoded, pairs[0].value.span),
            _ => (&pairs[0].key, pairs[0].span),
        };
        let start = decoded.find(word).unwrap();
        let span = LiteralMap::new(&sources, literal).span(start..start + word.len());
        assert_eq!(sources.text(span), written, "{text}");
    }

    #[test]
    fn every_toml_form_maps_back() {
        for text in [
            r#"a = "\"ż\" \u017c\U0001F600\xe9\e\\ word\n""#,
            r"a = '\n word'",
            "a = '''\r\n\\n\r\n'word'''''",
            "a = \"\"\"\nx\\r\\n\r\n \\  \r\n\r\n  word\\\n  \"\"\"",
            "a = \"\"\"\"word\"\"\"\"",
            "a-word = 1",
            r#""\tword" = 1"#,
        ] {
            assert_maps("w.toml", text, "word", "word");
        }
        assert_maps("w.TOML", r#"a = "\tx\u017cy""#, "ż", r"\u017c");
    }

    #[test]
    fn every_ron_form_maps_back() {
        for text in [
            r#"(a: "\"ż\" \u{17c}\xc5\xbc\x41\0\\ word\n")"#,
            "(a: Some(\"\r\n\\r\\n\r\nword\"))",
            "(a: r##\"\"#\\n\r\nword\"##)",
            r#"(a: r"\word")"#,
            "(a: \"x\\\n  y\\\r\n\r\n\tword\")",
            "(a: rword)",
            "(r#1.5word: 1)",
            r#"{"\tword": 1}"#,
        ] {
            assert_maps("w.ron", text, "word", "word");
        }
        assert_maps("w.ron", r#"(a: "x\xc5\xbcy")"#, "ż", r"\xc5\xbc");
    }
}
