//! Writes TOML 1.0: headers for declarations, and dotted keys within them.
//!
//! A header takes in every key below it, so only the last entries of a table can have one. Those
//! before a plain key are written with dots, which keeps their order.

use toml_writer::{ToTomlKey, ToTomlValue, TomlKeyBuilder, TomlStringBuilder};

use super::item::{Entry, Item, Keys};
use super::{WIDTH, fits};

/// A longer path is not repeated for each key under it, lest the output be quadratic.
const LONGEST_PATH: usize = 4 * WIDTH;

pub(super) fn write(root: &Item) -> String {
    let Item::Table(_, entries) = root else {
        return inline(root);
    };
    let mut out = String::new();
    // The order of top-level keys means nothing, so here plain keys move above the headers.
    let (sections, plain): (Vec<_>, Vec<_>) = entries.iter().partition(|it| is_section(&it.1));
    for (name, item) in plain {
        assign(&mut out, &key(name), item);
    }
    for (name, item) in sections {
        match item {
            Item::List(tables) => {
                for table in tables {
                    out += &format!("\n[[{}]]\n", key(name));
                    assign_all(&mut out, entries_of(table));
                }
            }
            _ => section(&mut out, &key(name), name, item),
        }
    }
    out.trim_start().to_owned()
}

fn is_table(item: &Item) -> bool {
    matches!(item, Item::Table(..))
}

fn entries_of<'a>(item: &'a Item<'a>) -> &'a [Entry<'a>] {
    match item {
        Item::Table(_, entries) => entries,
        _ => &[],
    }
}

fn is_section(item: &Item) -> bool {
    match item {
        Item::List(items) => !items.is_empty() && items.iter().all(is_table),
        _ => is_table(item),
    }
}

/// Writes the table at `path`, whose last key is `name`.
fn section(out: &mut String, path: &str, name: &str, table: &Item) {
    let entries = entries_of(table);
    let last_plain = entries.iter().rposition(|entry| !is_table(&entry.1));
    let first_header = (last_plain.map_or(0, |at| at + 1)..entries.len())
        .find(|&at| path.len() <= LONGEST_PATH && wants_header(name, table, &entries[at]));
    let (plain, headed) = entries.split_at(first_header.unwrap_or(entries.len()));
    if !plain.is_empty() || headed.is_empty() {
        *out += &format!("\n[{path}]\n");
        assign_all(out, plain);
    }
    for (name, item) in headed {
        section(out, &format!("{path}.{}", key(name)), name, item);
    }
}

fn wants_header(parent_name: &str, parent: &Item, (name, item): &Entry) -> bool {
    match parent {
        Item::Table(Keys::Fixed, _) => matches!(*name, "states" | "children"),
        Item::Table(Keys::Named, _) => match parent_name {
            "components" | "prefabs" | "entities" | "tests" | "states" | "children" => true,
            "records" | "tables" => true,
            _ => !fits(&inline(item), name.len() + 3),
        },
        _ => false,
    }
}

fn assign_all(out: &mut String, entries: &[Entry]) {
    for (name, item) in entries {
        assign(out, &key(name), item);
    }
}

/// Writes `path = item`, or a dotted key for each of a table's entries.
fn assign(out: &mut String, path: &str, item: &Item) {
    let value = inline(item);
    let is_short = fits(&value, path.chars().count() + 3);
    match item {
        Item::Table(keys, entries) if path.len() <= LONGEST_PATH && !entries.is_empty() => {
            let is_flat = *keys != Keys::Named && !entries.iter().any(|it| is_table(&it.1));
            if is_short && is_flat {
                *out += &format!("{path} = {value}\n");
                return;
            }
            for (name, item) in entries {
                assign(out, &format!("{path}.{}", key(name)), item);
            }
        }
        Item::List(items) if !is_short || (items.len() > 1 && items.iter().any(is_table)) => {
            let lines = items.iter().map(|item| format!("  {},\n", inline(item)));
            *out += &format!("{path} = [\n{}]\n", lines.collect::<String>());
        }
        _ => *out += &format!("{path} = {value}\n"),
    }
}

fn key(name: &str) -> String {
    TomlKeyBuilder::new(name).as_default().to_toml_key()
}

fn inline(item: &Item) -> String {
    match item {
        Item::Bool(flag) => flag.to_string(),
        Item::Int(number) => number.to_string(),
        Item::Float(number) if number.is_nan() => "nan".to_owned(),
        Item::Float(number) => format!("{number:?}"),
        Item::Text(text) | Item::Word(text) => {
            TomlStringBuilder::new(text).as_default().to_toml_value()
        }
        Item::List(items) => {
            let items: Vec<_> = items.iter().map(inline).collect();
            format!("[{}]", items.join(", "))
        }
        Item::Table(_, entries) if entries.is_empty() => "{}".to_owned(),
        Item::Table(_, entries) => {
            let part = |(name, item): &Entry| format!("{} = {}", key(name), inline(item));
            let parts: Vec<_> = entries.iter().map(part).collect();
            format!("{{ {} }}", parts.join(", "))
        }
    }
}
