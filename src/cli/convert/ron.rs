//! Writes RON: structs for fixed keys, and maps for named things.

use super::fits;
use super::item::{Entry, Item, Keys};

const INDENT: &str = "    ";

pub(super) fn write(root: &Item) -> String {
    value(root, 0, 0)
}

/// An item at some depth, after a key that takes `taken` columns.
fn value(item: &Item, depth: usize, taken: usize) -> String {
    let (open, close, parts): (_, _, Vec<String>) = match item {
        Item::Bool(flag) => return flag.to_string(),
        Item::Int(number) => return number.to_string(),
        Item::Float(number) => return format!("{number:?}"),
        Item::Text(text) => return string(text),
        Item::Word(word) => return (*word).to_owned(),
        Item::List(items) => {
            let parts = items.iter().map(|item| value(item, depth + 1, 0));
            ('[', ']', parts.collect())
        }
        Item::Table(Keys::Fixed, entries) if entries.iter().all(|entry| is_word(entry.0)) => {
            ('(', ')', keyed(entries, str::to_owned, depth))
        }
        Item::Table(Keys::Numbers, entries) if entries.iter().all(|entry| is_int(entry.0)) => {
            ('{', '}', keyed(entries, str::to_owned, depth))
        }
        Item::Table(_, entries) => ('{', '}', keyed(entries, quoted, depth)),
    };
    let margin = INDENT.repeat(depth);
    let line = format!("{open}{}{close}", parts.join(", "));
    // The file, and each of its tables of named things, has an entry to a line.
    let is_outline = depth == 0 || (depth == 1 && matches!(item, Item::Table(..)));
    if parts.is_empty() || (!is_outline && fits(&line, margin.len() + taken + 1)) {
        return line;
    }
    let lines = parts.iter().map(|it| format!("{margin}{INDENT}{it},\n"));
    format!("{open}\n{}{margin}{close}", lines.collect::<String>())
}

fn keyed(entries: &[Entry], spell: fn(&str) -> String, depth: usize) -> Vec<String> {
    let part = |(key, item): &Entry| {
        let key = spell(key) + ": ";
        let value = value(item, depth + 1, key.chars().count());
        key + &value
    };
    entries.iter().map(part).collect()
}

fn is_word(key: &str) -> bool {
    key.starts_with(|c: char| !c.is_ascii_digit())
        && key.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

fn is_int(key: &str) -> bool {
    key.parse::<i64>().is_ok_and(|it| it.to_string() == key)
}

/// Text is raw where that saves escapes.
fn string(text: &str) -> String {
    let is_plain = !text.contains(|c: char| c.is_control() && c != '\n');
    if is_plain && text.contains(['"', '\\']) && !text.contains("\"#") {
        format!("r#\"{text}\"#")
    } else {
        quoted(text)
    }
}

/// Line breaks stay as they are, so that actions keep their lines.
fn quoted(text: &str) -> String {
    let mut out = String::from('"');
    for c in text.chars() {
        if matches!(c, '"' | '\\') || (c.is_control() && c != '\n') {
            out.extend(c.escape_default());
        } else {
            out.push(c);
        }
    }
    out + "\""
}
