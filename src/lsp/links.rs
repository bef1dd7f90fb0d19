//! The keys and elements in mods' edits, and what each matched. What is removed has no symbol, so
//! these join places and not meanings.

use std::collections::BTreeMap;

use super::index::unquoted;
use super::repeats::{Repeats, around, same_part};
use crate::diagnostic::{SourceMap, Span};

/// All places are without quotes.
#[derive(Default)]
pub(super) struct Links {
    /// From each place in an edit to what it matched.
    matched: BTreeMap<Span, Span>,
    /// The same both ways, and between the spellings of a key that is matched.
    joined: BTreeMap<Span, Vec<Span>>,
}

impl Links {
    pub fn new(sources: &SourceMap, repeats: &Repeats, pairs: &[[Span; 2]]) -> Links {
        let mut links = Links::default();
        for pair in pairs {
            let [edit, target] = pair.map(|span| unquoted(sources, span));
            let mut others = repeats.all(sources, edit);
            links.matched.extend(others.iter().map(|&it| (it, target)));
            if !links.joined.contains_key(&target) {
                others.extend(repeats.all(sources, target));
            }
            for other in others {
                links.joined.entry(other).or_default().push(target);
                links.joined.entry(target).or_default().push(other);
            }
        }
        links
    }

    /// The key or element of an edit that a place lies in, and what that matched.
    pub fn matched(&self, span: Span) -> Option<(Span, Span)> {
        around(&self.matched, span).map(|(whole, &target)| (whole, target))
    }

    /// The same place in all that is joined to what it lies in, and is written alike.
    pub fn alike(&self, sources: &SourceMap, span: Span) -> Vec<Span> {
        let Some((whole, others)) = around(&self.joined, span) else {
            return Vec::new();
        };
        let others = others.iter();
        others
            .filter_map(|&other| same_part(sources, span, whole, other))
            .collect()
    }
}
