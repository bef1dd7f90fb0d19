//! The names of tests. Nothing refers to a test, so two mods may each have one of the same name.

use std::collections::HashMap;

use super::draft::Table;
use super::ledger::Ledger;

/// For each name, the mods that have declared a test of it, in load order. `None` is the world.
#[derive(Default)]
pub(super) struct TestNames(HashMap<String, Vec<Option<usize>>>);

impl TestNames {
    /// What a new test is to be found by. It meets a test of the world, so that the clash is reported.
    pub fn declare(&mut self, ledger: &Ledger, tests: &Table, name: &str) -> String {
        if tests.get(name).is_some() {
            return name.to_owned();
        }
        let author = ledger.author();
        self.0.entry(name.to_owned()).or_default().push(author);
        identity(author, name)
    }

    /// What an edit means: the last such test that its mod is declared to go after, or else the first.
    pub fn find(&self, ledger: &Ledger, name: &str) -> String {
        let authors = self.0.get(name).map_or(&[][..], Vec::as_slice);
        let is_known = |author: &&Option<usize>| author.is_none_or(|it| !ledger.is_rival(it));
        let meant = authors.iter().rfind(is_known).or(authors.first());
        identity(meant.copied().flatten(), name)
    }
}

fn identity(author: Option<usize>, name: &str) -> String {
    match author {
        Some(author) => format!("{name}\0{author}"),
        None => name.to_owned(),
    }
}
