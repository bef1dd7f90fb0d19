//! Diagnostics for machines: JSON lines and GitHub's annotations.

use serde::Serialize;

use crate::{Diagnostic, Location};

#[derive(Serialize)]
pub(super) struct Place<'a> {
    file: &'a str,
    line: usize,
    column: usize,
    end_line: usize,
    end_column: usize,
}

#[derive(Serialize)]
struct Note<'a> {
    message: &'a str,
    #[serde(flatten)]
    place: Place<'a>,
}

#[derive(Serialize)]
struct Line<'a> {
    severity: String,
    code: &'a str,
    message: &'a str,
    help: Option<&'a str>,
    #[serde(flatten)]
    place: Place<'a>,
    related: Vec<Note<'a>>,
    mod_at_fault: Option<&'a str>,
}

pub(super) fn place(location: &Location) -> Place<'_> {
    Place {
        file: location.file(),
        line: location.line(),
        column: location.column(),
        end_line: location.end_line(),
        end_column: location.end_column(),
    }
}

pub(super) fn json(diagnostic: &Diagnostic) -> impl Serialize {
    let related = diagnostic.related().iter().map(|other| Note {
        message: other.message(),
        place: place(other.location()),
    });
    Line {
        severity: diagnostic.severity().to_string(),
        code: diagnostic.code(),
        message: diagnostic.message(),
        help: diagnostic.help(),
        place: place(diagnostic.location()),
        related: related.collect(),
        mod_at_fault: diagnostic.mod_at_fault(),
    }
}

pub(super) fn message_and_help(diagnostic: &Diagnostic) -> String {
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
