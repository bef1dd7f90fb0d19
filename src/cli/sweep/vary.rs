//! Reading `--vary PATH=a,b,c`.

use toml_writer::ToTomlValue;

use super::trial::Cell;

/// How deeply the brackets of a value may nest.
const DEEPEST: usize = 32;

pub(super) struct Variation {
    pub path: String,
    pub choices: Vec<Choice>,
}

pub(super) struct Choice {
    pub typed: String,
    /// The file of a mod that makes the change.
    pub edit: String,
    pub cell: Cell,
}

pub(super) fn parse_all(arguments: &[String]) -> Result<Vec<Variation>, String> {
    let mut variations: Vec<Variation> = Vec::new();
    for argument in arguments {
        let refusal = |why: &str| format!("in `--vary {argument}`, {why}");
        let variation = parse(argument).map_err(|why| refusal(&why))?;
        if variations.iter().any(|it| it.path == variation.path) {
            return Err(refusal(
                "the path is varied twice; list all its values at once",
            ));
        }
        variations.push(variation);
    }
    Ok(variations)
}

fn parse(argument: &str) -> Result<Variation, String> {
    let (path, values) = match split_pair(argument, '=')? {
        Some((path, values)) if !path.is_empty() => (path, values),
        _ => return Err("a path, `=` and values are needed, as in `globals.lives=1,3,5`".into()),
    };
    let mut choices = Vec::new();
    for (typed, number) in split(values, ',')?.into_iter().map(str::trim).zip(1..) {
        if typed.is_empty() {
            return Err(format!(
                "value {number} is empty; write empty text as `\"\"`"
            ));
        }
        choices.push(Choice {
            typed: typed.to_owned(),
            edit: format!("change.{path} = {}", as_toml(typed)?),
            cell: match typed.parse() {
                Ok(toml::Value::Boolean(flag)) => Cell::Bool(flag),
                Ok(toml::Value::Integer(number)) => Cell::Int(number),
                Ok(toml::Value::Float(number)) if number.is_finite() => Cell::Float(number),
                Ok(toml::Value::String(text)) => Cell::Text(text),
                _ => Cell::Text(typed.to_owned()),
            },
        });
    }
    let path = path.to_owned();
    Ok(Variation { path, choices })
}

/// Puts quotes round what TOML has no bare form of, such as `2s` and `hard`, in lists and tables too.
fn as_toml(typed: &str) -> Result<String, String> {
    let inside = |open, close| typed.strip_prefix(open)?.strip_suffix(close);
    if let Some(list) = inside('[', ']') {
        let items: Result<Vec<String>, String> = items(list)?.into_iter().map(as_toml).collect();
        return Ok(format!("[{}]", items?.join(", ")));
    }
    if let Some(table) = inside('{', '}') {
        let mut entries = Vec::new();
        for entry in items(table)? {
            let Some((key, value)) = split_pair(entry, '=')? else {
                return Err(format!("`{entry}` needs `=` and a value"));
            };
            entries.push(format!("{key} = {}", as_toml(value)?));
        }
        return Ok(format!("{{ {} }}", entries.join(", ")));
    }
    // What is wrong within quotes is for the reader of TOML to point at.
    let is_toml = typed.starts_with(['"', '\''])
        || (typed.parse()).is_ok_and(|value: toml::Value| !value.is_datetime());
    Ok(match is_toml {
        true => typed.to_owned(),
        false => typed.to_toml_value(),
    })
}

/// What is between the commas of a list or a table, which may end with one.
fn items(text: &str) -> Result<Vec<&str>, String> {
    let mut items: Vec<&str> = split(text, ',')?.into_iter().map(str::trim).collect();
    items.pop_if(|last| last.is_empty());
    match items.contains(&"") {
        true => Err(format!("`{text}` has a comma too many")),
        false => Ok(items),
    }
}

fn split_pair(text: &str, separator: char) -> Result<Option<(&str, &str)>, String> {
    let key = split(text, separator)?[0];
    let value = text[key.len()..].strip_prefix(separator);
    Ok(value.map(|value| (key.trim(), value.trim())))
}

/// Splits at each separator that is outside quotes and brackets.
fn split(text: &str, separator: char) -> Result<Vec<&str>, String> {
    let (mut parts, mut start) = (Vec::new(), 0);
    let mut open: Vec<(usize, char)> = Vec::new();
    let mut letters = text.char_indices();
    while let Some((at, letter)) = letters.next() {
        // An apostrophe within a word opens nothing.
        let is_in_word = text[..at].ends_with(char::is_alphanumeric);
        match (open.last().map(|it| it.1), letter) {
            (Some('"'), '\\') => _ = letters.next(),
            (Some(closer), _) if letter == closer => _ = open.pop(),
            (Some('"' | '\''), _) => {}
            (_, '"' | '\'') if !is_in_word => open.push((at, letter)),
            (_, '[') => open.push((at, ']')),
            (_, '{') => open.push((at, '}')),
            (_, '(') => open.push((at, ')')),
            (None, _) if letter == separator => {
                parts.push(&text[start..at]);
                start = at + separator.len_utf8();
            }
            _ => {}
        }
        if open.len() > DEEPEST {
            return Err(format!("brackets are nested more than {DEEPEST} deep"));
        }
    }
    if let Some(&(at, closer)) = open.last() {
        return Err(format!("`{}` lacks its closing `{closer}`", &text[at..]));
    }
    parts.push(&text[start..]);
    Ok(parts)
}
