//! Diagnostics for machines: JSON lines, GitHub's annotations and SARIF.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::explain::explanation;
use crate::diagnostic::Code;
use crate::{Diagnostic, Location};

fn with_place(mut object: Value, location: &Location) -> Value {
    object["file"] = location.file().into();
    object["line"] = location.line().into();
    object["column"] = location.column().into();
    object["end_line"] = location.end_line().into();
    object["end_column"] = location.end_column().into();
    object
}

pub(super) fn json(diagnostic: &Diagnostic) -> Value {
    let head = json!({
        "severity": diagnostic.severity().to_string(),
        "code": diagnostic.code(),
        "message": diagnostic.message(),
        "help": diagnostic.help(),
    });
    let related = diagnostic.related().iter();
    let related =
        related.map(|other| with_place(json!({ "message": other.message() }), other.location()));
    let mut object = with_place(head, diagnostic.location());
    object["related"] = related.collect();
    object["mod_at_fault"] = diagnostic.mod_at_fault().into();
    object
}

fn message_and_help(diagnostic: &Diagnostic) -> String {
    match diagnostic.help() {
        Some(help) => format!("{}\nhelp: {help}", diagnostic.message()),
        None => diagnostic.message().to_owned(),
    }
}

/// A workflow command. What it quotes is escaped, so that it cannot start another.
pub(super) fn github(diagnostic: &Diagnostic) -> String {
    let data = |text: &str| {
        text.replace('%', "%25")
            .replace('\r', "%0D")
            .replace('\n', "%0A")
    };
    let place = diagnostic.location();
    let file = data(place.file()).replace(':', "%3A").replace(',', "%2C");
    let (line, end_line) = (place.line(), place.end_line());
    // An annotation may have columns only if it is on one line.
    let columns = match line == end_line {
        true => format!(",col={},endColumn={}", place.column(), place.end_column()),
        false => String::new(),
    };
    let mut message = message_and_help(diagnostic);
    for other in diagnostic.related() {
        message += &format!("\n{}: {}", other.location(), other.message());
    }
    let (severity, code, message) = (diagnostic.severity(), diagnostic.code(), data(&message));
    format!(
        "::{severity} file={file},line={line},endLine={end_line}{columns},title={code}::{message}"
    )
}

/// A path as a URI reference.
fn uri(path: &str) -> String {
    let escape = |byte: u8| match byte.is_ascii_alphanumeric() || b"-._~/".contains(&byte) {
        true => char::from(byte).to_string(),
        false => format!("%{byte:02X}"),
    };
    let escaped: String = path.bytes().map(escape).collect();
    match std::path::Path::new(path).is_absolute() {
        true => file_uri(&escaped),
        false => escaped,
    }
}

/// From an absolute path that is already escaped. On Windows it starts with a drive or a host.
fn file_uri(path: &str) -> String {
    match path.strip_prefix('/') {
        None => format!("file:///{}", path.replacen("%3A", ":", 1)),
        Some(rest) if cfg!(windows) && rest.starts_with('/') => format!("file:{path}"),
        Some(rest) => format!("file:///{}", rest.trim_start_matches('/')),
    }
}

/// Plain text in SARIF, where braces mark placeholders and square brackets links.
fn sarif_message(text: &str) -> Value {
    let mut text = text.replace('{', "{{").replace('}', "}}");
    // Escapes are optional where nothing looks like a link, and some viewers show them.
    if text.contains("](") {
        text = text
            .replace('\\', r"\\")
            .replace('[', r"\[")
            .replace(']', r"\]");
    }
    json!({ "text": text })
}

fn sarif_location(location: &Location) -> Value {
    json!({
        "physicalLocation": {
            "artifactLocation": { "uri": uri(location.file()) },
            "region": {
                "startLine": location.line(),
                "startColumn": location.column(),
                "endLine": location.end_line(),
                "endColumn": location.end_column(),
            },
        },
    })
}

fn sarif_result(diagnostic: &Diagnostic) -> Value {
    let related = diagnostic.related().iter().enumerate().map(|(id, other)| {
        let mut location = sarif_location(other.location());
        location["id"] = id.into();
        location["message"] = sarif_message(other.message());
        location
    });
    json!({
        "ruleId": diagnostic.code(),
        "level": diagnostic.severity().to_string(),
        "message": sarif_message(&message_and_help(diagnostic)),
        "locations": [sarif_location(diagnostic.location())],
        "relatedLocations": related.collect::<Value>(),
    })
}

/// A SARIF 2.1.0 log.
pub(super) fn sarif(diagnostics: &[Diagnostic]) -> Value {
    let codes: BTreeSet<Code> = diagnostics.iter().map(Diagnostic::kind).collect();
    let rules = codes.into_iter().map(|code| {
        let help = explanation(code);
        let first_paragraph = help.split("\n\n").next().unwrap_or_default();
        json!({
            "id": code.name(),
            "shortDescription": { "text": code.name().replace('-', " ") },
            // GitHub's code scanning requires it.
            "fullDescription": sarif_message(&first_paragraph.replace('\n', " ")),
            "help": sarif_message(&help),
            "defaultConfiguration": { "level": code.severity().to_string() },
        })
    });
    let driver = json!({
        "name": env!("CARGO_PKG_NAME"),
        "version": env!("CARGO_PKG_VERSION"),
        "rules": rules.collect::<Value>(),
    });
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": driver },
            "columnKind": "unicodeCodePoints",
            "results": diagnostics.iter().map(sarif_result).collect::<Value>(),
        }],
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_never_becomes_a_sarif_link() {
        assert_eq!(sarif_message("a[0]")["text"], "a[0]");
        assert_eq!(sarif_message("f[2](0)")["text"], r"f\[2\](0)");
        assert_eq!(sarif_message(r"[x\](0)")["text"], r"\[x\\\](0)");
    }

    #[test]
    fn only_a_drive_keeps_its_colon() {
        assert_eq!(file_uri("C%3A/w.toml"), "file:///C:/w.toml");
        assert_eq!(file_uri("/a%3A/w.toml"), "file:///a%3A/w.toml");
    }

    #[test]
    fn a_rule_has_the_texts_that_code_scanning_requires() {
        let problems = crate::World::load("no such world.toml").unwrap_err();
        let log = sarif(&problems);
        let rule = &log["runs"][0]["tool"]["driver"]["rules"][0];
        for key in ["shortDescription", "fullDescription", "help"] {
            assert_ne!(rule[key]["text"].as_str().expect(key), "");
        }
    }
}
