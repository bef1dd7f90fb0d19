//! The source lines that a page quotes, each once.

use indexmap::IndexMap;

use super::recording::Quote;
use crate::diagnostic::{Location, SourceMap, Span};

/// Characters of each of a line's three parts that are kept.
const SHOWN: usize = 160;

#[derive(Default)]
pub(super) struct Quotes(IndexMap<Span, Quote>);

impl Quotes {
    pub fn note(&mut self, sources: &SourceMap, span: Span) -> usize {
        let entry = self.0.entry(span);
        let at = entry.index();
        entry.or_insert_with(|| quote(sources, span));
        at
    }

    /// What was typed has no place.
    pub fn note_if_any(&mut self, sources: &SourceMap, span: Span) -> Option<usize> {
        (span != Span::default()).then(|| self.note(sources, span))
    }

    pub fn into_list(self) -> Vec<Quote> {
        self.0.into_values().collect()
    }
}

fn quote(sources: &SourceMap, span: Span) -> Quote {
    let (location, file) = (Location::new(sources, span), sources.file(span.file));
    let line = file.line(location.line()).unwrap_or_default();
    let [start, end] = [span.start, span.end].map(|at| (at as usize).clamp(line.start, line.end));
    let part = |from: usize, to: usize| file.text.get(from..to).unwrap_or_default();
    let before = part(line.start, start).trim_start();
    let cut = before
        .char_indices()
        .nth_back(SHOWN)
        .map_or(0, |(at, _)| at);
    let before = format!("{}{}", if cut > 0 { "…" } else { "" }, &before[cut..]);
    Quote {
        name: location.to_string(),
        text: [
            before,
            shorten(part(start, end)),
            shorten(part(end, line.end)),
        ],
    }
}

pub(super) fn shorten(text: &str) -> String {
    match text.char_indices().nth(SHOWN) {
        Some((at, _)) => format!("{}…", &text[..at]),
        None => text.to_owned(),
    }
}
