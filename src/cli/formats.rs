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
        true => format!("file:///{}", escaped.trim_start_matches('/')),
        false => escaped,
    }
}

/// Plain text in SARIF, where braces mark placeholders and square brackets links.
fn sarif_message(text: &str) -> Value {
    let text = text.replace('{', "{{").replace('}', "}}");
    json!({ "text": text.replace("](", "\\](") })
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
        json!({
            "id": code.name(),
            "shortDescription": { "text": code.name().replace('-', " ") },
            "help": sarif_message(&explanation(code)),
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
