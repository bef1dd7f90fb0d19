//! Which prefab or entity a place in a file belongs to.
//!
//! A TOML table may be spread all over its file, so this asks the tree and not the offsets.

use std::collections::HashMap;

use crate::cli::tree::{pairs, pairs_at};
use crate::diagnostic::{FileId, Location, SourceMap, Span};
use crate::load::{self, Format, Node};

pub(super) struct Origins<'a> {
    sources: &'a SourceMap,
    nesting: usize,
    /// For each file that was asked about, the owner of each component's key and field's value.
    owners: HashMap<FileId, HashMap<Span, String>>,
}

impl<'a> Origins<'a> {
    pub fn new(sources: &'a SourceMap, nesting: usize) -> Origins<'a> {
        Origins {
            sources,
            nesting,
            owners: HashMap::new(),
        }
    }

    /// `world.toml:12`.
    pub fn line(&self, span: Span) -> String {
        let place = Location::new(self.sources, span);
        format!("{}:{}", place.file(), place.line())
    }

    /// `prefab wolf, world.toml:12`.
    pub fn describe(&mut self, span: Span) -> String {
        let line = self.line(span);
        let owners = self.owners.entry(span.file);
        let owners = owners.or_insert_with(|| survey(self.sources, span.file, self.nesting));
        match owners.get(&span) {
            Some(owner) => format!("{owner}, {line}"),
            None => line,
        }
    }
}

fn survey(sources: &SourceMap, id: FileId, nesting: usize) -> HashMap<Span, String> {
    let (file, mut owners) = (sources.file(id), HashMap::new());
    let parsed = Format::of(&file.name).map(|format| load::parse(&file.text, id, format, nesting));
    if let Some(Ok(document)) = parsed {
        for (section, noun) in [("prefabs", "prefab"), ("entities", "entity")] {
            for pair in pairs_at(&document.root, section) {
                claim(&mut owners, &pair.value, &format!("{noun} {}", pair.key));
            }
        }
    }
    owners
}

fn claim(owners: &mut HashMap<Span, String>, entry: &Node, owner: &str) {
    for component in pairs_at(entry, "components") {
        owners.insert(component.span, owner.to_owned());
        for field in pairs(&component.value) {
            owners.insert(field.value.span, owner.to_owned());
        }
    }
    for child in pairs_at(entry, "children") {
        claim(owners, &child.value, &format!("{owner}/{}", child.key));
    }
}
