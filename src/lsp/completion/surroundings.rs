//! Which brackets and which string are open at the end of a file's first part.

use crate::load::Format;

/// A string that has begun.
pub(super) struct Quoted {
    /// Where its content starts.
    pub start: usize,
    pub closer: String,
    pub has_escapes: bool,
    ends_with_line: bool,
}

#[derive(Default)]
pub(super) struct Surroundings {
    /// Where each bracket is, and what closes it. Outermost first.
    pub brackets: Vec<(usize, char)>,
    pub string: Option<Quoted>,
}

pub(super) fn closer_of(letter: char) -> Option<char> {
    match letter {
        '(' => Some(')'),
        '[' => Some(']'),
        '{' => Some('}'),
        _ => None,
    }
}

impl Quoted {
    fn opening(text: &str, at: usize, format: Format) -> Option<Quoted> {
        let rest = &text[at..];
        let quoted = |opener: usize, closer: String, has_escapes| Quoted {
            start: at + opener,
            ends_with_line: format == Format::Toml && opener == 1,
            closer,
            has_escapes,
        };
        let quotes: &[&str] = match format {
            Format::Toml => &["\"\"\"", "'''", "\"", "'"],
            Format::Ron => &["\""],
        };
        if let Some(&quote) = quotes.iter().find(|&quote| rest.starts_with(quote)) {
            return Some(quoted(
                quote.len(),
                quote.to_owned(),
                quote.starts_with('"'),
            ));
        }
        let raw = rest.strip_prefix('r').filter(|_| format == Format::Ron)?;
        let (hashes, after) = raw.split_at(raw.len() - raw.trim_start_matches('#').len());
        after
            .starts_with('"')
            .then(|| quoted(hashes.len() + 2, format!("\"{hashes}"), false))
    }

    /// Where it stops in some of its content: `Ok` after its closer, `Err` at a line's end.
    pub fn end(&self, content: &str) -> Option<Result<usize, usize>> {
        let mut letters = content.char_indices();
        while let Some((at, letter)) = letters.next() {
            if content[at..].starts_with(&self.closer) {
                // The content of a long TOML string may end in quotes.
                let after = &content[at + self.closer.len()..];
                let is_long = matches!(&*self.closer, "\"\"\"" | "'''");
                let after = if is_long {
                    after.trim_start_matches(letter)
                } else {
                    after
                };
                return Some(Ok(content.len() - after.len()));
            } else if letter == '\n' && self.ends_with_line {
                return Some(Err(at));
            } else if letter == '\\' && self.has_escapes {
                letters.next();
            }
        }
        None
    }
}

impl Surroundings {
    /// `None` inside a comment.
    pub fn after(text: &str, format: Format) -> Option<Surroundings> {
        let (mut found, mut at) = (Surroundings::default(), 0);
        let line_comment = if format == Format::Toml { "#" } else { "//" };
        while let Some(letter) = text[at..].chars().next() {
            let rest = &text[at..];
            if rest.starts_with(line_comment) {
                at += rest.find('\n')?;
            } else if format == Format::Ron && rest.starts_with("/*") {
                at += rest.find("*/")? + 2;
            } else if let Some(string) = Quoted::opening(text, at, format) {
                let Some(Ok(length) | Err(length)) = string.end(&text[string.start..]) else {
                    found.string = Some(string);
                    break;
                };
                at = string.start + length;
            } else {
                found.brackets.extend(closer_of(letter).map(|it| (at, it)));
                found.brackets.pop_if(|(_, closer)| *closer == letter);
                at += letter.len_utf8();
            }
        }
        Some(found)
    }
}
