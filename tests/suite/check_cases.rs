//! Checks every world under `tests/cases/check`. `tests/cases/README.md` explains their marks.

use std::path::{Path, PathBuf};

use worldloom::{Diagnostic, Files, Severity, World};

use crate::support::{files_under, marks, repository, worldloom};

const CASES: &str = "tests/cases/check";

/// Each file that has a command, with its text.
fn cases() -> Vec<(PathBuf, String)> {
    let read = |path: PathBuf| {
        let text = String::from_utf8_lossy(&std::fs::read(&path).unwrap()).into_owned();
        (path, text.trim_start_matches('\u{feff}').to_owned())
    };
    let files = files_under(&repository(CASES)).into_iter().map(read);
    let cases: Vec<_> = files
        .filter(|(_, text)| !marks(text, '$').is_empty())
        .collect();
    assert!(!cases.is_empty(), "no case was found");
    cases
}

/// Splits at white space, except within quotes.
fn split_words(mark: &str) -> Vec<String> {
    let (mut words, mut word, mut quote) = (Vec::new(), String::new(), None);
    for letter in mark.chars().chain([' ']) {
        match quote {
            Some(open) if open == letter => quote = None,
            None if letter == '"' || letter == '\'' => quote = Some(letter),
            None if letter.is_whitespace() => words.push(std::mem::take(&mut word)),
            _ => word.push(letter),
        }
    }
    words.retain(|word| !word.is_empty());
    words
}

/// A `#~` mark.
struct Expected<'a> {
    line: usize,
    source: &'a str,
    severity: Severity,
    words: Vec<String>,
}

impl Expected<'_> {
    fn on(line: usize, source: &str) -> Option<Expected<'_>> {
        let (_, mark) = source.split_once("#~ ").or(source.split_once("//~ "))?;
        let mut words = split_words(mark);
        let severity = match words.remove(0).as_str() {
            "error" => Severity::Error,
            "warning" => Severity::Warning,
            other => panic!("line {line}: `{other}` is no severity"),
        };
        Some(Expected {
            line,
            source,
            severity,
            words,
        })
    }

    fn fits(&self, case: &Path, found: &Diagnostic) -> bool {
        let place = found.location();
        let said = format!("{} {}", found.message(), found.help().unwrap_or_default());
        let word_fits = |word: &String| match word.strip_prefix('^') {
            Some(word) => said.contains(word) && self.points_at(word, place.column()),
            None => said.contains(word),
        };
        Path::new(place.file()).file_name() == case.file_name()
            && place.line() == self.line
            && found.severity() == self.severity
            && self.words.iter().all(word_fits)
    }

    /// Whether a column is that of a word's first use on the line, or of the quote before it.
    fn points_at(&self, word: &str, column: usize) -> bool {
        let (before, _) = self.source.split_once(word).unwrap();
        let before = before.chars().count();
        (before..=before + 1).contains(&column)
    }
}

/// Each way in which a case's diagnostics differ from its marks.
fn judge(case: &Path, text: &str) -> Vec<String> {
    let loaded = World::load(case);
    let diagnostics = loaded.as_ref().map_or_else(|all| all, World::warnings);
    let mut left: Vec<&Diagnostic> = diagnostics.iter().collect();
    let mut failures = Vec::new();
    let lines = (1..).zip(text.lines());
    for expected in lines.filter_map(|(line, source)| Expected::on(line, source)) {
        if let Some(at) = left.iter().position(|found| expected.fits(case, found)) {
            left.remove(at);
        } else {
            let Expected { line, words, .. } = expected;
            failures.push(format!("line {line}: no diagnostic for {words:?}"));
        }
    }
    for found in left {
        let line = found.location().line();
        failures.push(format!("line {line}: unexpected: {}", found.message()));
    }
    failures
}

#[test]
fn every_case_gives_exactly_the_marked_diagnostics() {
    let mut failures = Vec::new();
    for (case, text) in cases() {
        let found = judge(&case, &text).into_iter();
        failures.extend(found.map(|why| format!("{}: {why}", case.display())));
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn every_case_is_rendered_as_in_its_snapshot() {
    for (case, text) in cases() {
        let mut args: Vec<&str> = marks(&text, '$')[0].split_whitespace().collect();
        args.push(case.file_name().unwrap().to_str().unwrap());
        let run = worldloom(case.parent().unwrap(), &args);
        let within = case.strip_prefix(repository(CASES)).unwrap();
        let name = within.to_str().unwrap().replace(['/', '\\', '.'], "_");
        let output = format!("{}{}exit status {}", run.stdout, run.stderr, run.status);
        insta::assert_snapshot!(name, output);
    }
}

#[test]
fn the_outpost_has_no_warnings() {
    let world = World::load(repository("worlds/outpost/world.toml")).unwrap();
    let warnings: Vec<&str> = world.warnings().iter().map(Diagnostic::message).collect();
    assert!(warnings.is_empty(), "{warnings:#?}");
}

#[test]
fn an_allow_does_not_reach_into_included_files() {
    let root = "world = 'w'\ninclude = 'part.toml'\nallow = 'unused-prefab'\nprefabs.a = {}";
    let files = Files::new()
        .with("world.toml", root)
        .with("part.toml", "prefabs.b = {}");
    let world = World::load_from(&files, "world.toml").unwrap();
    let warnings: Vec<&str> = world.warnings().iter().map(Diagnostic::message).collect();
    assert_eq!(warnings, ["prefab `b` is never used"]);
}

#[test]
fn a_syntax_error_does_not_hide_a_fault_in_another_file() {
    let root = "world = 'w'\ninclude = ['broken.toml', 'faulty.toml']\nentities.a.extends = 'wolf'";
    let faulty = "[components.health]\nfields.hp = 1\nupdate = 'hp = true'";
    let files = Files::new()
        .with("world.toml", root)
        .with("broken.toml", "[prefabs.wolf")
        .with("faulty.toml", faulty);
    let errors = World::load_from(&files, "world.toml").unwrap_err();
    let found: Vec<_> = errors
        .iter()
        .map(|it| (it.location().file(), it.code()))
        .collect();
    let expected = [("broken.toml", "syntax"), ("faulty.toml", "type-mismatch")];
    assert_eq!(found, expected);
}
