//! Which prefab, entity or row a place in a file belongs to.
//!
//! A TOML table may be spread all over its file, so this asks the tree and not the offsets.

use std::collections::HashMap;

use crate::cli::tree::pairs_at;
use crate::diagnostic::{FileId, Location, SourceMap, Span};
use crate::load::{self, Format, Kind, Node, Pair};

/// Who wrote a value, and how.
struct Author {
    /// `prefab wolf`.
    name: String,
    /// `add` or `remove`, if it is under one of them.
    edit: Option<&'static str>,
}

/// What a row writes for one of its cells.
#[derive(Clone, Copy)]
pub(super) struct Cell {
    pub span: Span,
    pub is_edit: bool,
    pub is_table: bool,
}

/// What one file says.
#[derive(Default)]
struct Survey {
    /// For each component's key, and each value of a field or a cell.
    authors: HashMap<Span, Author>,
    /// By the place of a row's name and the name of a field, in the order that they apply in.
    cells: HashMap<(Span, String), Vec<Cell>>,
}

pub(super) struct Origins<'a> {
    sources: &'a SourceMap,
    nesting: usize,
    /// The files that were asked about.
    surveys: HashMap<FileId, Survey>,
}

/// The keys that edit, in the order that they apply in.
const EDITS: [&str; 2] = ["remove", "add"];

impl<'a> Origins<'a> {
    pub fn new(sources: &'a SourceMap, nesting: usize) -> Origins<'a> {
        Origins {
            sources,
            nesting,
            surveys: HashMap::new(),
        }
    }

    /// `world.toml:12`.
    pub fn line(&self, span: Span) -> String {
        let place = Location::new(self.sources, span);
        format!("{}:{}", place.file(), place.line())
    }

    /// `from prefab wolf, world.toml:12`.
    pub fn source(&mut self, span: Span) -> String {
        let line = self.line(span);
        match self.survey(span.file).authors.get(&span) {
            Some(author) => format!("from {}, {line}", author.name),
            None => format!("from {line}"),
        }
    }

    /// ``then `add` in prefab wolf, world.toml:12``, for what builds on another value.
    pub fn change(&mut self, span: Span) -> String {
        let line = self.line(span);
        let Some(Author { name, edit }) = self.survey(span.file).authors.get(&span) else {
            return format!("then {line}");
        };
        match edit {
            Some(edit) => format!("then `{edit}` in {name}, {line}"),
            None => format!("then fields from {name}, {line}"),
        }
    }

    /// What the row that is declared at a place writes for a field.
    pub fn cells(&mut self, row: Span, field: &str) -> &[Cell] {
        let found = self.survey(row.file).cells.get(&(row, field.to_owned()));
        found.map_or(&[], Vec::as_slice)
    }

    fn survey(&mut self, file: FileId) -> &Survey {
        let read = || Survey::new(self.sources, file, self.nesting);
        self.surveys.entry(file).or_insert_with(read)
    }
}

impl Survey {
    fn new(sources: &SourceMap, id: FileId, nesting: usize) -> Survey {
        let (file, mut survey) = (sources.file(id), Survey::default());
        let parse = |format| load::parse(&file.text, id, format, nesting).ok();
        let Some(document) = Format::of(&file.name).and_then(parse) else {
            return survey;
        };
        for (section, noun) in [("prefabs", "prefab"), ("entities", "entity")] {
            for pair in pairs_at(&document.root, section) {
                survey.add_entry(&pair.value, &format!("{noun} {}", pair.key), None);
            }
        }
        for table in pairs_at(&document.root, "tables") {
            for row in pairs_at(&table.value, "rows") {
                survey.add_row(row);
            }
        }
        survey
    }

    fn claim(&mut self, span: Span, name: &str, edit: Option<&'static str>) {
        let name = name.to_owned();
        self.authors.insert(span, Author { name, edit });
    }

    fn add_entry(&mut self, entry: &Node, name: &str, edit: Option<&'static str>) {
        for component in pairs_at(entry, "components") {
            self.claim(component.span, name, edit);
            for field in component.value.pairs() {
                self.claim(field.value.span, name, edit);
            }
        }
        for child in pairs_at(entry, "children") {
            self.add_entry(&child.value, &format!("{name}/{}", child.key), edit);
        }
        for key in EDITS {
            if let Some(edits) = entry.pair(key) {
                self.add_entry(&edits.value, name, Some(key));
            }
        }
    }

    fn add_row(&mut self, row: &Pair) {
        let name = format!("row {}", row.key);
        let edits = EDITS.map(|key| (Some(key), pairs_at(&row.value, key)));
        for (edit, fields) in [(None, row.value.pairs())].into_iter().chain(edits) {
            for Pair { key, value, .. } in fields {
                self.claim(value.span, &name, edit);
                let cells = self.cells.entry((row.span, key.to_string())).or_default();
                cells.push(Cell {
                    span: value.span,
                    is_edit: edit.is_some(),
                    is_table: matches!(value.kind, Kind::Table(_) | Kind::Empty),
                });
            }
        }
    }
}
