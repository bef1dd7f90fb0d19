//! Which symbol each written name stands for.

use super::commands;
use super::links::Links;
use super::repeats::Repeats;
use super::symbols::{Symbol, SymbolId, Symbols};
use crate::check::{Mention, Record};
use crate::diagnostic::{FileId, SourceMap, Span};
use crate::load::LiteralMap;
use crate::program::Program;

/// One place where a symbol's name is written.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Occurrence {
    /// The name alone, without quotes.
    pub span: Span,
    pub symbol: SymbolId,
    pub is_declaration: bool,
}

pub(super) struct Index {
    pub symbols: Symbols,
    /// Sorted. A place is there more than once if only a run can tell what it means.
    pub occurrences: Vec<Occurrence>,
    /// The lookups that found nothing.
    pub misses: Vec<Mention>,
    pub repeats: Repeats,
    pub links: Links,
}

/// What lies between the quotes of a literal, in a file or within an action.
pub(super) fn unquoted(sources: &SourceMap, span: Span) -> Span {
    let text = sources.text(span);
    if text.len() >= 4 && text.starts_with("\\\"") && text.ends_with("\\\"") {
        return Span {
            start: span.start + 2,
            end: span.end - 2,
            ..span
        };
    }
    LiteralMap::new(sources, span).span(0..usize::MAX)
}

impl Index {
    pub fn new(program: &Program, mut record: Record) -> Index {
        commands::add_mentions(program, &mut record);
        let sources = &program.sources;
        let repeats = Repeats::new(sources);
        let mut index = Index {
            symbols: Symbols::new(program, &record),
            occurrences: Vec::new(),
            misses: Vec::new(),
            links: Links::new(sources, &repeats, &record.edited),
            repeats,
        };
        let mut add = |span, symbol, is_declaration| {
            let places = index.repeats.all(sources, unquoted(sources, span));
            index
                .occurrences
                .extend(places.into_iter().map(|span| Occurrence {
                    span,
                    symbol,
                    is_declaration,
                }));
        };
        for (id, symbol) in index.symbols.all.iter().enumerate() {
            for &span in &symbol.declarations {
                add(span, id, true);
            }
        }
        for mention in record.uses {
            let found = index.symbols.find(mention.among, &mention.name);
            for &id in found {
                add(mention.span, id, false);
            }
            if found.is_empty() {
                index.misses.push(mention);
            }
        }
        index.occurrences.sort_unstable();
        index.occurrences.dedup();
        index
    }

    pub fn symbol(&self, id: SymbolId) -> &Symbol {
        &self.symbols.all[id]
    }

    /// The name that a cursor is in, or just behind.
    pub fn at(&self, file: FileId, offset: usize) -> Option<Occurrence> {
        let is_before = |it: &Occurrence| (it.span.file, it.span.start as usize) <= (file, offset);
        let last = self.occurrences[..self.occurrences.partition_point(is_before)].last()?;
        (last.span.file == file && offset <= last.span.end as usize).then_some(*last)
    }

    /// All that a written name may stand for.
    pub fn meanings(&self, span: Span) -> impl Iterator<Item = SymbolId> {
        let from = &self.occurrences[self.occurrences.partition_point(|it| it.span < span)..];
        let here = from.iter().take_while(move |it| it.span == span);
        here.map(|it| it.symbol)
    }

    pub fn of(&self, symbol: SymbolId) -> impl Iterator<Item = &Occurrence> {
        self.occurrences
            .iter()
            .filter(move |it| it.symbol == symbol)
    }
}
