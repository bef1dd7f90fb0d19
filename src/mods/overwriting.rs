//! Which parts of what is written for one value a later edit undoes.
//!
//! Only *stale* parts are looked for: those that have the name of something that has been removed.
//! The rest do no harm, and an editor still finds the names in them.

use std::collections::{HashMap, HashSet};

use crate::diagnostic::Span;
use crate::model::{Entry, Raw, Spanned, Table, Verb};

/// How many parts and letters are looked at in all. What lies beyond is left for the checker to report.
const MOST_WORK: usize = 4_000_000;

/// A value, or an edit of it.
#[derive(Clone, Copy)]
pub(super) struct Writing<'a> {
    verb: Verb,
    name: &'a str,
    key: Span,
    value: &'a Spanned<Raw>,
}

impl<'a> Writing<'a> {
    pub fn of(verb: Verb, entry: &'a Entry<Raw>) -> Writing<'a> {
        Writing {
            verb,
            name: &entry.name,
            key: entry.span,
            value: &entry.value,
        }
    }

    pub fn default_of(value: &'a Spanned<Raw>) -> Writing<'a> {
        Writing {
            verb: Verb::Declare,
            name: "",
            key: value.span,
            value,
        }
    }

    fn entries(self) -> &'a [Entry<Raw>] {
        self.value.get().and_then(Raw::as_table).unwrap_or_default()
    }

    fn elements(self) -> &'a [Spanned<Raw>] {
        self.value.get().and_then(Raw::as_list).unwrap_or_default()
    }
}

pub(super) struct Overwritten<'a> {
    removed: &'a HashSet<String>,
    /// The places of keys and elements.
    forgotten: HashSet<Span>,
    /// By the place of a key that has to stay, since an edit looks for it.
    replaced: HashMap<Span, Spanned<Raw>>,
    work: usize,
}

impl<'a> Overwritten<'a> {
    pub fn new(removed: &'a HashSet<String>) -> Overwritten<'a> {
        Overwritten {
            removed,
            forgotten: HashSet::new(),
            replaced: HashMap::new(),
            work: 0,
        }
    }

    fn afford(&mut self, work: usize) -> bool {
        self.work = self.work.saturating_add(work);
        self.work <= MOST_WORK
    }

    pub fn forget(&mut self, place: Span) {
        self.forgotten.insert(place);
    }

    pub fn keeps(&self, place: Span) -> bool {
        !self.forgotten.contains(&place)
    }

    /// The text may be a name, a path or an expression.
    pub fn names_removed(&mut self, text: &str) -> bool {
        let mut words = text.split(|it: char| !unicode_ident::is_xid_continue(it));
        self.afford(1 + text.len()) && words.any(|word| self.removed.contains(word))
    }

    /// It looks at all of the value, so that the work also covers a copy.
    fn is_stale(&mut self, value: &Spanned<Raw>) -> bool {
        match value.get() {
            _ if !self.afford(1) => false,
            Some(Raw::Text(text)) => self.names_removed(text),
            Some(Raw::List(list)) => list.iter().filter(|it| self.is_stale(it)).count() > 0,
            Some(Raw::Table(table)) => table.iter().filter(|it| self.has_stale(it)).count() > 0,
            _ => false,
        }
    }

    fn has_stale(&mut self, entry: &Entry<Raw>) -> bool {
        self.names_removed(&entry.name) | self.is_stale(&entry.value)
    }

    /// Undoes all that has been written, and gives whether that is forgotten.
    pub fn erase(&mut self, earlier: &mut Vec<Writing>) -> bool {
        let mut writings = earlier.iter();
        let is_stale = writings.any(|it| self.names_removed(it.name) || self.is_stale(it.value));
        if is_stale {
            self.forgotten.extend(earlier.drain(..).map(|it| it.key));
        }
        is_stale
    }

    /// Adds an edit to what has been written.
    pub fn write<'w>(&mut self, earlier: &mut Vec<Writing<'w>>, edit: Writing<'w>) {
        let is_partial = edit.value.get().and_then(Raw::as_table).is_some();
        if edit.verb == Verb::Change && !is_partial {
            self.erase(earlier);
        } else if edit.verb != Verb::Add {
            self.edit_parts(earlier, edit);
        }
        earlier.push(edit);
    }

    fn edit_parts(&mut self, earlier: &[Writing], edit: Writing) {
        let size = |it: &Writing| 1 + it.entries().len() + it.elements().len();
        if !self.afford(earlier.len()) {
            return;
        }
        if !self.afford(
            earlier
                .iter()
                .map(size)
                .sum::<usize>()
                .saturating_mul(size(&edit)),
        ) {
            return;
        }
        let earlier = earlier.iter().filter(|it| it.verb != Verb::Remove);
        let earlier: Vec<Writing> = earlier.copied().collect();
        for part in edit.entries() {
            let inner = Vec::from_iter(under(&earlier, &part.name));
            if edit.verb == Verb::Remove || part.value.get().and_then(Raw::as_table).is_some() {
                self.edit_parts(&inner, Writing::of(edit.verb, part));
                continue;
            }
            for old in inner {
                if self.is_stale(old.value) {
                    self.is_stale(&part.value);
                    self.replaced.insert(old.key, part.value.clone());
                }
            }
        }
        for pattern in edit.elements() {
            self.remove(&earlier, pattern);
        }
    }

    /// An element or a key goes together with the edit that removes it.
    fn remove(&mut self, earlier: &[Writing], pattern: &Spanned<Raw>) {
        let mut places = Vec::new();
        let (mut is_stale, mut is_own) = (false, false);
        for element in earlier.iter().flat_map(|it| it.elements()) {
            if self.keeps(element.span) && self.matches(pattern, element) {
                places.push(element.span);
                is_stale |= self.is_stale(element);
                is_own = true;
            }
        }
        let key = match pattern.get() {
            Some(Raw::Text(text)) => text.clone(),
            Some(Raw::Int(number)) => number.to_string(),
            _ => String::new(),
        };
        for entry in under(earlier, &key) {
            places.push(entry.key);
            is_stale |= self.names_removed(&key) || self.is_stale(entry.value);
            // A key that was only changed is inherited, and still has to be removed.
            is_own |= entry.verb != Verb::Change && self.keeps(entry.key);
        }
        if is_stale {
            self.forgotten.extend(places);
            self.forgotten.extend(is_own.then_some(pattern.span));
        }
    }

    /// A record matches on the fields that the pattern names.
    fn matches(&mut self, pattern: &Spanned<Raw>, value: &Spanned<Raw>) -> bool {
        match (pattern.get(), value.get()) {
            _ if !self.afford(1) => false,
            (Some(Raw::List(a)), Some(Raw::List(b))) => {
                a.len() == b.len() && a.iter().zip(b).all(|(a, b)| self.matches(a, b))
            }
            (Some(Raw::Table(a)), Some(Raw::Table(b))) => a.iter().all(|named| {
                let found = b.iter().find(|it| it.name == named.name);
                self.afford(b.len())
                    && found.is_some_and(|it| self.matches(&named.value, &it.value))
            }),
            (a, b) => a == b,
        }
    }

    pub fn retain<T>(&self, items: &mut Box<[T]>, place: impl Fn(&T) -> Span) {
        let all = std::mem::take(items).into_iter();
        *items = all.filter(|item| self.keeps(place(item))).collect();
    }

    /// Takes out of a value what has been forgotten or replaced.
    pub fn sweep(&mut self, value: &mut Spanned<Raw>) {
        match &mut value.value {
            Some(Raw::List(list)) => self.retain(list, |element| element.span),
            Some(Raw::Table(table)) => self.sweep_table(table),
            _ => {}
        }
    }

    pub fn sweep_table(&mut self, table: &mut Table<Raw>) {
        self.retain(&mut table.entries, |entry| entry.span);
        for entry in &mut table.entries {
            if let Some(value) = self.replaced.remove(&entry.span) {
                entry.value = value;
            }
            self.sweep(&mut entry.value);
        }
    }
}

/// What some writings have under one key.
fn under<'a>(writings: &[Writing<'a>], key: &str) -> impl Iterator<Item = Writing<'a>> {
    writings.iter().filter_map(move |writing| {
        let entry = writing.entries().iter().find(|it| it.name == key)?;
        Some(Writing::of(writing.verb, entry))
    })
}
