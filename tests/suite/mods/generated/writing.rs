//! Writing a tree as a file, in any of the ways that mean the same.

use ordered_json::{Map, Value};

use crate::support::dice::Dice;

/// Gives the extension and the text.
pub fn write(tree: &Value, dice: &mut Dice) -> (&'static str, String) {
    let tree = shortened(tree, &mut Vec::new(), dice);
    if dice.one_in(3) {
        return ("ron", ron(&tree, dice));
    }
    let mut lines = Vec::new();
    toml_lines(&tree, "", dice, &mut lines);
    ("toml", lines.join("\n"))
}

/// Uses short forms here and there. The tree has only long ones.
fn shortened<'a>(tree: &'a Value, path: &mut Vec<&'a str>, dice: &mut Dice) -> Value {
    if let Some(short) = short_form(tree, path, dice).filter(|_| !dice.one_in(3)) {
        return short.clone();
    }
    let Some(table) = tree.as_object() else {
        return tree.clone();
    };
    let mut short = Map::new();
    for (key, value) in table {
        path.push(key);
        short.insert(key.clone(), shortened(value, path, dice));
        path.pop();
    }
    Value::Object(short)
}

fn short_form<'a>(tree: &'a Value, path: &[&str], dice: &mut Dice) -> Option<&'a Value> {
    let only = |tree: &'a Value, key: &str| tree.as_object().filter(|it| it.len() == 1)?.get(key);
    let single = || tree.as_array().filter(|it| it.len() == 1)?.first();
    match path {
        [.., "enums", _] => only(tree, "values"),
        ["remove", ..] => None,
        [.., "fields" | "globals" | "constants", _] => {
            only(tree, "default").filter(|it| it.is_number())
        }
        [.., "methods" | "functions", _] => only(tree, "do"),
        [.., "on" | "after" | "every", _] => {
            let handler = single()?;
            only(handler, "do")
                .filter(|_| dice.one_in(2))
                .or(Some(handler))
        }
        [.., "extends" | "listens" | "without"] => single(),
        _ => None,
    }
}

fn is_word(key: &str) -> bool {
    key.starts_with(char::is_alphabetic) && key.chars().all(|it| it.is_alphanumeric() || it == '_')
}

fn toml_key(key: &str) -> String {
    match is_word(key) {
        true => key.to_owned(),
        false => Value::from(key).to_string(),
    }
}

fn toml_lines(table: &Value, prefix: &str, dice: &mut Dice, lines: &mut Vec<String>) {
    for (key, value) in table.as_object().into_iter().flatten() {
        let key = format!("{prefix}{}", toml_key(key));
        let has_keys = value.as_object().is_some_and(|it| !it.is_empty());
        if has_keys && (prefix.is_empty() || !dice.one_in(4)) {
            toml_lines(value, &format!("{key}."), dice, lines);
        } else {
            lines.push(format!("{key} = {}", toml(value)));
        }
    }
}

fn joined(parts: impl Iterator<Item = String>) -> String {
    parts.collect::<Vec<String>>().join(", ")
}

fn toml(value: &Value) -> String {
    match value {
        Value::Array(list) => format!("[{}]", joined(list.iter().map(toml))),
        Value::Object(table) => {
            let pair = |(key, value): (&String, _)| format!("{} = {}", toml_key(key), toml(value));
            format!("{{ {} }}", joined(table.iter().map(pair)))
        }
        plain => plain.to_string(),
    }
}

fn ron(value: &Value, dice: &mut Dice) -> String {
    match value {
        Value::Array(list) => format!("[{}]", joined(list.iter().map(|it| ron(it, dice)))),
        Value::Object(table) if table.keys().all(|it| is_word(it)) && dice.one_in(2) => {
            let pair = |(key, value)| format!("{key}: {}", ron(value, dice));
            format!("({})", joined(table.iter().map(pair)))
        }
        Value::Object(table) => {
            let pair = |(key, value)| format!("{key:?}: {}", ron(value, dice));
            format!("{{{}}}", joined(table.iter().map(pair)))
        }
        plain => plain.to_string(),
    }
}
