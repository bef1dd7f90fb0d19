//! Hover, definitions, references and the symbols of a file.

use std::collections::HashSet;
use std::iter::empty;
use std::path::Path;

use serde_json::{Value, json};
use unicode_ident::is_xid_continue;

use super::analysis::Analysis;
use super::index::{Index, Occurrence, unquoted};
use super::keys::{self, KeyOrValue};
use super::lines::Range;
use super::signatures;
use super::symbols::SymbolId;
use super::uses::Uses;
use super::workspace::Workspace;
use crate::check::Kind;
use crate::diagnostic::{FileId, Span};
use crate::limits::Limits;
use crate::load::{self, Format, Node};
use crate::model::Verb;
use crate::syntax::is_name;

/// A cursor in a file of an indexed world.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    pub world: &'a Analysis,
    index: &'a Index,
    file: FileId,
    offset: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(world: &'a Analysis, real: &Path, offset: usize) -> Option<Cursor<'a>> {
        Some(Cursor {
            world,
            index: world.index.as_ref()?,
            file: world.file_id(real)?,
            offset,
        })
    }

    /// In the first of some worlds that reads the file.
    pub fn in_first(worlds: &'a [Analysis], real: &Path, offset: usize) -> Option<Cursor<'a>> {
        worlds.iter().find_map(|it| Cursor::new(it, real, offset))
    }

    fn name(self) -> Option<Occurrence> {
        self.index.at(self.file, self.offset)
    }

    /// The key or element of an edit that it is in, and what that matched.
    fn link(self) -> Option<(Span, Span)> {
        let here = Span::new(self.file, self.offset..self.offset);
        self.index.links.matched(here)
    }

    /// The name that it is in. In an edit, that may be one which this world no longer has.
    pub fn word(self) -> Option<Span> {
        if let Some(name) = self.name() {
            return Some(name.span);
        }
        let (whole, text) = (self.link()?.0.range(), self.world.text(self.file));
        let before = text.get(whole.start..self.offset)?;
        let after = text.get(self.offset..whole.end)?;
        let start = whole.start + before.trim_end_matches(is_xid_continue).len();
        let end = whole.end - after.trim_start_matches(is_xid_continue).len();
        is_name(&text[start..end]).then(|| Span::new(self.file, start..end))
    }

    fn tree(self) -> Option<Node<'a>> {
        let file = self.world.program.sources.file(self.file);
        let (format, nesting) = (Format::of(&file.name)?, Limits::default().nesting);
        Some(
            load::parse(&file.text, self.file, format, nesting)
                .ok()?
                .root,
        )
    }

    fn about_key(self) -> Option<(Span, String)> {
        let (sources, root) = (&self.world.program.sources, self.tree()?);
        // The tree has only one of the places where a key is written.
        let here = Span::new(self.file, self.offset..self.offset + 1);
        let places = self.index.repeats.all(sources, here);
        let found = places
            .iter()
            .take(SPELLINGS_TRIED)
            .find_map(|it| keys::locate(&root, it.start as usize))?;
        let KeyOrValue::Key { table, pair, .. } = found else {
            return None;
        };
        let (_, description) = table.keys().find(|(key, _)| *key == pair.key)?;
        let is_here = pair.span.range().contains(&self.offset);
        Some((
            if is_here { pair.span } else { here },
            description.to_owned(),
        ))
    }

    pub fn definition(self) -> Option<Value> {
        let Some(name) = self.name() else {
            return Some(json!([self.world.location(self.link()?.1)]));
        };
        let places = self.index.symbol(name.symbol).declarations.iter();
        let places = places.map(|&span| unquoted(&self.world.program.sources, span));
        Some(places.map(|span| self.world.location(span)).collect())
    }

    /// A flat list, since TOML may scatter the parts of one declaration over a file.
    pub fn document_symbols(self) -> Value {
        let mut found = Vec::new();
        for symbol in &self.index.symbols.all {
            if symbol.kind != Kind::Parameter && !symbol.name.trim().is_empty() {
                let here = symbol.declarations.iter().filter(|it| it.file == self.file);
                found.extend(here.map(|&span| (span, symbol)));
            }
        }
        // A child counts as declared wherever it is named, but these edits declare nothing.
        let (root, mut named) = (self.tree(), HashSet::new());
        for verb in [Verb::Change, Verb::Remove] {
            let edit = root.as_ref().and_then(|root| root.pair(verb.word()));
            named.extend(edit.into_iter().flat_map(|it| keys::places(&it.value)));
        }
        found.retain(|(span, symbol)| symbol.kind != Kind::Entity || !named.contains(span));
        found.sort_by_key(|&(span, _)| span);
        let entries = found.into_iter().map(|(span, symbol)| {
            json!({
                "name": symbol.name,
                "kind": symbol_kind(symbol.kind),
                "location": self.world.location(unquoted(&self.world.program.sources, span)),
                "containerName": symbol.owner.as_deref().unwrap_or(""),
            })
        });
        entries.collect()
    }
}

pub(super) fn hover(workspace: &mut Workspace, real: &Path, offset: usize) -> Option<Value> {
    let cursor = Cursor::new(workspace.indexed(real)?, real, offset)?;
    let world = cursor.world;
    if let Some(name) = cursor.name() {
        return Some(tooltip(
            world.range(name.span),
            &about_symbol(world, name.symbol)?,
        ));
    }
    if let Some((span, text)) = cursor.about_key() {
        return Some(tooltip(world.range(span), &text));
    }
    let word = cursor.word()?;
    let range = world.range(word);
    let here = about_name(std::slice::from_ref(world), real, word);
    // What a mod removes is known only to what it builds on.
    let text = here.or_else(|| about_name(&workspace.related(real, empty()), real, word))?;
    Some(tooltip(range, &text))
}

/// As plain text, an author's `doc` shows as it is written.
fn tooltip(range: Range, text: &str) -> Value {
    json!({ "contents": { "kind": "plaintext", "value": text }, "range": range })
}

fn about_name(worlds: &[Analysis], real: &Path, word: Span) -> Option<String> {
    let &(at, symbol) = Uses::of(worlds, real, word.range()).symbols.first()?;
    about_symbol(&worlds[at], symbol)
}

fn about_symbol(world: &Analysis, id: SymbolId) -> Option<String> {
    let symbol = world.index.as_ref()?.symbol(id);
    // An error may have left any cell unknown.
    let row = symbol.row.filter(|_| world.is_sound);
    let cells = row.map(|row| signatures::cells(&world.program, row));
    let parts = [Some(symbol.summary()), symbol.doc.clone(), cells];
    let parts = parts.into_iter().flatten().filter(|it| !it.is_empty());
    Some(parts.collect::<Vec<String>>().join("\n\n"))
}

/// In all the worlds and mods that have an open file, and all that those build on.
pub(super) fn references(
    workspace: &Workspace,
    (real, offset): (&Path, usize),
    with_declarations: bool,
) -> Option<Value> {
    let worlds = workspace.related(real, empty());
    let word = Cursor::in_first(&worlds, real, offset)?.word()?;
    let mut all = Vec::from_iter(Uses::of(&worlds, real, word.range()).places.into_values());
    all.retain(|it| with_declarations || !it.is_declaration);
    all.sort_by_key(|it| it.span);
    Some(all.iter().map(|it| it.world.location(it.span)).collect())
}

/// Each try walks the whole tree.
const SPELLINGS_TRIED: usize = 64;

/// The protocol's `SymbolKind`.
fn symbol_kind(kind: Kind) -> u8 {
    match kind {
        Kind::Component => 5,
        Kind::Method => 6,
        Kind::Field | Kind::Column => 8,
        Kind::Enum | Kind::Table => 10,
        Kind::Function | Kind::Test => 12,
        Kind::Global | Kind::Parameter => 13,
        Kind::Constant => 14,
        Kind::Entity => 19,
        Kind::EnumValue | Kind::Row | Kind::State => 22,
        Kind::Prefab | Kind::Record => 23,
        Kind::Message => 24,
    }
}
