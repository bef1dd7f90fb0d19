//! A quick look before parsing, for two things that the `toml` crate handles badly.
//!
//! It limits brackets and dotted keys separately; together they make tables thousands deep, which
//! overflow the stack when they are dropped. And it reads on after an error, taking time for each
//! repeated header that grows with the file.

use std::collections::HashSet;

/// The part of `text` that is worth parsing: all of it, or up to a header that is written twice.
/// The error is the offset of a bracket or dot that surely lies deeper than `nesting`.
pub(super) fn worth_parsing(text: &str, nesting: usize) -> Result<&str, usize> {
    let mut headers = Headers::default();
    let bytes = text.as_bytes();
    let mut open_depths = Vec::new();
    let mut dots = 0;
    let mut at = 0;
    while let Some(&byte) = bytes.get(at) {
        match byte {
            b'"' | b'\'' => at = string_end(bytes, at, byte),
            b'#' => at += bytes[at + 1..].iter().take_while(|&&b| b != b'\n').count(),
            b',' | b'\n' => dots = 0,
            b'.' => {
                dots += 1;
                if dots > nesting {
                    return Err(at);
                }
            }
            b'[' | b'{' => {
                if open_depths.is_empty()
                    && let Some(end) = headers.repeat_end(text, at)
                {
                    return Ok(&text[..end]);
                }
                let depth = open_depths.last().unwrap_or(&0) + dots + 1;
                if depth > nesting {
                    return Err(at);
                }
                open_depths.push(depth);
                dots = 0;
            }
            b']' | b'}' => {
                open_depths.pop();
            }
            _ => {}
        }
        at += 1;
    }
    Ok(text)
}

#[derive(Default)]
struct Headers<'a> {
    seen: HashSet<&'a str>,
    /// The first keys of `[[list]]` headers. Below these a header may rightly come again.
    lists: HashSet<&'a str>,
    /// A list's first key is not a plain word, so it could be any.
    is_unsure: bool,
}

impl<'a> Headers<'a> {
    /// Notes the outermost bracket at `at`. If it repeats a header, gives the end of its line.
    fn repeat_end(&mut self, text: &'a str, at: usize) -> Option<usize> {
        let before = text[..at].trim_end_matches([' ', '\t']);
        if !before.is_empty() && !before.ends_with('\n') {
            return None;
        }
        let line = text[at..].split_inclusive('\n').next()?;
        let first_key = line
            .trim_start_matches('[')
            .split(['.', ']'])
            .next()?
            .trim();
        let is_plain = !first_key.starts_with(['"', '\'']);
        if line.starts_with("[[") {
            self.lists.insert(first_key);
            self.is_unsure |= !is_plain;
        }
        let may_repeat = self.is_unsure || !is_plain || self.lists.contains(first_key);
        (!may_repeat && !self.seen.insert(line)).then_some(at + line.len())
    }
}

/// The offset of the last byte of the string that opens at `start`.
fn string_end(bytes: &[u8], start: usize, quote: u8) -> usize {
    let is_multi_line = bytes[start..].starts_with(&[quote; 3]);
    let mut at = start + if is_multi_line { 3 } else { 1 };
    while let Some(&byte) = bytes.get(at) {
        if !is_multi_line && (byte == quote || byte == b'\n') {
            break;
        }
        if byte == quote && bytes[at..].starts_with(&[quote; 3]) {
            // Up to two more quotes belong to the string.
            let extra = bytes[at + 3..].iter().take(2).take_while(|&&b| b == quote);
            return at + 2 + extra.count();
        }
        let is_escape = byte == b'\\' && quote == b'"' && bytes.get(at + 1) != Some(&b'\n');
        at += 1 + usize::from(is_escape);
    }
    at
}
