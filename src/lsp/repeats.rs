//! TOML may spell one key many times, as in `[a.b]` and `[a.c]`. The tree keeps only one of them.

use std::collections::{BTreeMap, HashMap};

use toml_parser::Source;
use toml_parser::parser::{Event, EventKind, parse_document};

use super::index::unquoted;
use crate::diagnostic::{FileId, SourceMap, Span};
use crate::limits::Limits;
use crate::load::Format;

const TOP: usize = 0;

/// Every key in a world's TOML files.
#[derive(Default)]
pub(super) struct Repeats {
    /// For each key or table, the places where it is written, without quotes.
    places: Vec<Vec<Span>>,
    /// For each place: its key, and whether it is written without quotes.
    keys: BTreeMap<Span, (usize, bool)>,
}

impl Repeats {
    pub fn new(sources: &SourceMap) -> Repeats {
        let mut repeats = Repeats {
            places: vec![Vec::new()],
            ..Repeats::default()
        };
        for (id, file) in sources.files().enumerate() {
            if Format::of(&file.name) == Some(Format::Toml) {
                repeats.read(sources, FileId(id as u32));
            }
        }
        repeats
    }

    fn fresh(&mut self) -> usize {
        self.places.push(Vec::new());
        self.places.len() - 1
    }

    fn read(&mut self, sources: &SourceMap, file: FileId) {
        let source = Source::new(&sources.file(file).text);
        let mut children: HashMap<(usize, String), usize> = HashMap::new();
        // The table that each array of tables has come to.
        let mut newest: HashMap<usize, usize> = HashMap::new();
        let (mut table, mut key, mut outer) = (TOP, TOP, Vec::new());
        let mut is_dotted = false;
        for event in events(source) {
            match event.kind() {
                EventKind::StdTableOpen | EventKind::ArrayTableOpen => table = TOP,
                EventKind::StdTableClose => table = key,
                EventKind::ArrayTableClose => {
                    table = self.fresh();
                    newest.insert(key, table);
                }
                EventKind::InlineTableOpen => {
                    outer.push(std::mem::replace(&mut table, self.fresh()))
                }
                EventKind::InlineTableClose => table = outer.pop().unwrap_or(TOP),
                EventKind::KeySep => is_dotted = true,
                EventKind::SimpleKey => {
                    let above = newest.get(&key).copied().unwrap_or(key);
                    let parent = if std::mem::take(&mut is_dotted) {
                        above
                    } else {
                        table
                    };
                    let mut name = String::new();
                    if let Some(raw) = source.get(event) {
                        raw.decode_key(&mut name, &mut ());
                    }
                    key = *children
                        .entry((parent, name))
                        .or_insert_with(|| self.fresh());
                    let written = Span::new(file, event.span().start()..event.span().end());
                    let span = unquoted(sources, written);
                    self.places[key].push(span);
                    self.keys.insert(span, (key, span == written));
                }
                _ => {}
            }
        }
    }

    /// A place, and the same place in every other spelling of the key that it lies in, if any.
    pub fn all(&self, sources: &SourceMap, span: Span) -> Vec<Span> {
        let Some((whole, &(key, _))) = around(&self.keys, span) else {
            return vec![span];
        };
        let places = self.places[key].iter().copied();
        if whole == span {
            return places.collect();
        }
        let parts = places.filter_map(|other| same_part(sources, span, whole, other));
        parts.collect()
    }

    pub fn is_bare_key(&self, span: Span) -> bool {
        self.keys.get(&span).is_some_and(|&(_, is_bare)| is_bare)
    }
}

/// The one of some places that a span lies in.
pub(super) fn around<T>(places: &BTreeMap<Span, T>, span: Span) -> Option<(Span, &T)> {
    let latest = Span {
        end: u32::MAX,
        ..span
    };
    let (&whole, value) = places.range(..=latest).next_back()?;
    (whole.file == span.file && span.end <= whole.end).then_some((whole, value))
}

/// What is to `other` as `part` is to `whole`, if those two are written alike.
pub(super) fn same_part(sources: &SourceMap, part: Span, whole: Span, other: Span) -> Option<Span> {
    (sources.text(other) == sources.text(whole)).then(|| Span {
        start: other.start + (part.start - whole.start),
        end: other.start + (part.end - whole.start),
        ..other
    })
}

fn events(source: Source) -> Vec<Event> {
    let mut events = Vec::new();
    let depth = u32::try_from(Limits::default().nesting).unwrap_or(u32::MAX);
    let mut guarded = toml_parser::parser::RecursionGuard::new(&mut events, depth);
    parse_document(&source.lex().into_vec(), &mut guarded, &mut ());
    events
}
