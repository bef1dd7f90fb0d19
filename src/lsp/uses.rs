//! Following a name through the edits of mods, and through worlds that share a file.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::Path;

use super::analysis::Analysis;
use super::symbols::SymbolId;
use crate::diagnostic::Span;

pub(super) struct Use<'a> {
    /// The one that `span` belongs to.
    pub world: &'a Analysis,
    pub span: Span,
    pub is_declaration: bool,
}

/// Worlds go by their position among those that were searched.
#[derive(Default)]
pub(super) struct Uses<'a> {
    /// By file, and by where they start.
    pub places: BTreeMap<(&'a Path, u32), Use<'a>>,
    /// What the name stands for in each world.
    pub symbols: BTreeSet<(usize, SymbolId)>,
    /// The worlds that read a file where it is written.
    pub readers: BTreeSet<usize>,
    waiting: Vec<(&'a Path, Range<usize>)>,
}

impl<'a> Uses<'a> {
    /// Those of the name that is written at some bytes of a file.
    pub fn of(worlds: &'a [Analysis], real: &'a Path, bytes: Range<usize>) -> Uses<'a> {
        let mut uses = Uses::default();
        uses.waiting.push((real, bytes));
        while let Some((path, bytes)) = uses.waiting.pop() {
            for (at, world) in worlds.iter().enumerate() {
                if let Some(file) = world.file_id(path) {
                    uses.visit(at, world, Span::new(file, bytes.clone()));
                }
            }
        }
        uses
    }

    fn visit(&mut self, at: usize, world: &'a Analysis, span: Span) {
        let Some(index) = &world.index else { return };
        self.readers.insert(at);
        // A place that only a run can tell apart does not make two things one.
        let is_known = index
            .meanings(span)
            .any(|it| self.symbols.contains(&(at, it)));
        if let Some(symbol) = index.meanings(span).last().filter(|_| !is_known) {
            self.symbols.insert((at, symbol));
            for found in index.of(symbol) {
                self.add(world, found.span, found.is_declaration);
            }
        }
        for other in index.links.alike(&world.program.sources, span) {
            self.add(world, other, false);
        }
    }

    fn add(&mut self, world: &'a Analysis, span: Span, is_declaration: bool) {
        let path = &*world.file(span.file).real;
        let place = self.places.entry((path, span.start)).or_insert_with(|| {
            self.waiting.push((path, span.range()));
            Use {
                world,
                span,
                is_declaration,
            }
        });
        place.is_declaration |= is_declaration;
    }
}
