//! Hover, definitions, references and the symbols of a file.

use std::path::Path;

use serde_json::{Value, json};

use super::analysis::Analysis;
use super::index::{Index, Occurrence, unquoted};
use super::keys::{self, KeyOrValue};
use super::signatures;
use crate::check::Kind;
use crate::diagnostic::{FileId, Span};
use crate::limits::Limits;
use crate::load::{self, Format};

/// A cursor in a file of an indexed world.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    pub world: &'a Analysis,
    pub index: &'a Index,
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

    pub fn name(self) -> Option<Occurrence> {
        self.index.at(self.file, self.offset)
    }

    pub fn hover(self) -> Option<Value> {
        let (span, text) = self.about_name().or_else(|| self.about_key())?;
        // As plain text, an author's `doc` shows as it is written.
        let contents = json!({ "kind": "plaintext", "value": text });
        Some(json!({ "contents": contents, "range": self.world.range(span) }))
    }

    fn about_name(self) -> Option<(Span, String)> {
        let name = self.name()?;
        let symbol = self.index.symbol(name.symbol);
        // An error may have left any cell unknown.
        let row = symbol.row.filter(|_| self.world.is_sound);
        let cells = row.map(|row| signatures::cells(&self.world.program, row));
        let parts = [Some(symbol.summary()), symbol.doc.clone(), cells];
        let parts = parts.into_iter().flatten().filter(|it| !it.is_empty());
        Some((name.span, parts.collect::<Vec<String>>().join("\n\n")))
    }

    fn about_key(self) -> Option<(Span, String)> {
        let sources = &self.world.program.sources;
        let file = sources.file(self.file);
        let document = load::parse(
            &file.text,
            self.file,
            Format::of(&file.name)?,
            Limits::default().nesting,
        )
        .ok()?;
        // The tree has only one of the places where a key is written.
        let here = Span::new(self.file, self.offset..self.offset + 1);
        let places = self.index.repeats.all(sources, here);
        let found = places
            .iter()
            .take(SPELLINGS_TRIED)
            .find_map(|it| keys::locate(&document.root, it.start as usize))?;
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
        let places = self.index.symbol(self.name()?.symbol).declarations.iter();
        let places = places.map(|&span| unquoted(&self.world.program.sources, span));
        Some(places.map(|span| self.world.location(span)).collect())
    }

    pub fn references(self, with_declarations: bool) -> Option<Value> {
        let all = self.index.of(self.name()?.symbol);
        let wanted = all.filter(|it| with_declarations || !it.is_declaration);
        Some(wanted.map(|it| self.world.location(it.span)).collect())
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
