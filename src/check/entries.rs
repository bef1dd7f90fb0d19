//! Prefabs, entities and children as they are written, with their bases looked up.

use std::collections::HashSet;
use std::sync::LazyLock;

use indexmap::IndexMap;

use super::names::{Kind, Lookup, words};
use super::patches::Edit;
use super::{Checker, Namespace, is_damaged};
use crate::diagnostic::{Code, Span};
use crate::digraph::Dependencies;
use crate::model::{self, AmendedEntry, Entry, EntryEdit, Text};
use crate::program::{Declared, PrefabId};
use crate::value::id;

id! {
    /// A prefab, an entity or a child, as written.
    EntryId
}

pub(super) struct Written<'a> {
    pub name: &'a str,
    pub declared: Declared,
    /// `None` if it could not be read.
    pub keys: Option<&'a model::Entity>,
    /// The prefab that this is, or is a child in.
    pub within: Option<PrefabId>,
    /// Following these never leads in a circle.
    pub extends: Vec<(PrefabId, Span)>,
    pub children: Vec<EntryId>,
    pub count: Option<u32>,
    /// Its own `remove` and `add`, and then what those of its ancestors say of it.
    pub edits: Vec<(Edit, &'a model::Edits)>,
    /// What mods have done to it.
    pub amended: Option<&'a AmendedEntry>,
    /// It is a child that only edits name.
    pub is_only_edited: bool,
    /// A part of it was not understood.
    pub is_doubtful: bool,
}

impl<'a> Written<'a> {
    pub fn amendments(&self) -> &'a [EntryEdit] {
        self.amended.map_or(&[], |it| &it.edits)
    }

    /// Those that mods have removed, and whether it wrote each itself.
    pub fn removed_children(&self) -> &'a [(Text, bool)] {
        self.amended.map_or(&[], |it| &it.removed_children)
    }
}

#[derive(Default)]
pub(super) struct Entries<'a> {
    pub all: Vec<Written<'a>>,
    /// By prefab ID.
    pub prefabs: Vec<EntryId>,
    /// Each after those that it extends or contains.
    pub prefab_order: Vec<PrefabId>,
    pub entities: Vec<EntryId>,
    /// Misspelt bases, for which the nearest name was taken.
    guesses: HashSet<Span>,
}

impl<'a> std::ops::Index<EntryId> for Entries<'a> {
    type Output = Written<'a>;

    fn index(&self, id: EntryId) -> &Written<'a> {
        &self.all[id.index()]
    }
}

impl Entries<'_> {
    /// The prefab that an entry declares. Its children declare none.
    pub fn prefab_of(&self, id: EntryId) -> Option<PrefabId> {
        let within = self[id].within;
        within.filter(|prefab| self.prefabs[prefab.index()] == id)
    }
}

pub(super) fn read_entries<'a>(checker: &mut Checker<'a>) -> Entries<'a> {
    let mut entries = Entries::default();
    let prefabs = checker.distinct(Kind::Prefab, checker.entries(|file| &file.prefabs));
    for (id, entry) in prefabs.iter().enumerate() {
        checker.program.names.prefabs.add(&entry.name, id.into());
    }
    for (id, entry) in prefabs.into_iter().enumerate() {
        let id = read_entry(
            checker,
            &mut entries,
            entry,
            Kind::Prefab,
            Some(id.into()),
            Vec::new(),
        );
        entries.prefabs.push(id);
    }
    order_prefabs(checker, &mut entries);
    for entry in checker.distinct(Kind::Entity, checker.entries(|file| &file.entities)) {
        let id = read_entry(checker, &mut entries, entry, Kind::Entity, None, Vec::new());
        entries.entities.push(id);
    }
    entries
}

fn read_entry<'a>(
    checker: &mut Checker<'a>,
    entries: &mut Entries<'a>,
    entry: &'a Entry<model::Entity>,
    kind: Kind,
    within: Option<PrefabId>,
    from_above: Vec<(Edit, &'a model::Edits)>,
) -> EntryId {
    let amended = checker.amendments.entries.get(&entry.span);
    let mut written = Written {
        name: &entry.name,
        declared: checker.declared(kind, entry),
        keys: entry.value.get(),
        within,
        extends: Vec::new(),
        children: Vec::new(),
        count: None,
        edits: Vec::new(),
        amended,
        is_only_edited: amended.is_some_and(|it| it.is_only_edited),
        is_doubtful: is_damaged(&entry.value) || checker.doubts.redefined.contains(&entry.span),
    };
    if let Some(keys) = written.keys {
        read_bases(checker, &mut written, &keys.extends, &mut entries.guesses);
        written.count = keys
            .count
            .as_ref()
            .and_then(|count| read_count(checker, count, kind));
        written.is_doubtful |= keys.children.is_broken
            || keys.components.is_broken
            || keys.count.is_some() != written.count.is_some();
        for (edit, edits) in [(Edit::Remove, &keys.remove), (Edit::Add, &keys.add)] {
            written
                .edits
                .extend(edits.as_ref().and_then(|it| Some((edit, it.get()?))));
        }
    }
    written.edits.extend(from_above);
    add_with_children(checker, entries, written)
}

fn add_with_children<'a>(
    checker: &mut Checker<'a>,
    entries: &mut Entries<'a>,
    mut written: Written<'a>,
) -> EntryId {
    static NO_KEYS: LazyLock<model::Entity> = LazyLock::new(model::Entity::default);
    let mut edited: IndexMap<&str, (Span, Vec<_>)> = IndexMap::new();
    for &(edit, edits) in &written.edits {
        for child in &edits.children {
            let (first, list) = edited
                .entry(&child.name)
                .or_insert((child.span, Vec::new()));
            checker.mentions.note_merge(*first, child.span);
            list.extend(child.value.get().map(|edits| (edit, edits)));
        }
    }
    for (name, _) in written.removed_children() {
        edited.swap_remove(name.as_str().unwrap_or_default());
    }
    for child in written.keys.into_iter().flat_map(|keys| &keys.children) {
        let edits = edited.swap_remove(&*child.name);
        let (first, edits) = edits.unwrap_or((child.span, Vec::new()));
        checker.mentions.note_merge(first, child.span);
        let child = read_entry(checker, entries, child, Kind::Entity, written.within, edits);
        written.children.push(child);
    }
    for (name, (span, edits)) in edited {
        let child = Written {
            name,
            declared: Declared {
                span,
                ..Declared::named(name)
            },
            keys: Some(&NO_KEYS),
            within: written.within,
            extends: Vec::new(),
            children: Vec::new(),
            count: None,
            edits,
            amended: None,
            is_only_edited: true,
            is_doubtful: false,
        };
        written
            .children
            .push(add_with_children(checker, entries, child));
    }
    entries.all.push(written);
    EntryId::from(entries.all.len() - 1)
}

fn read_bases(
    checker: &mut Checker,
    written: &mut Written,
    list: &[model::Text],
    guesses: &mut HashSet<Span>,
) {
    let prefabs = &checker.program.names.prefabs;
    let scope = checker.doubts.top_level_scope(Kind::Prefab, prefabs);
    for (word, span) in words(list) {
        checker.mentions.note(Namespace::Prefabs, word, span);
        let lookup = scope.find(word, span, checker.problems);
        if let Lookup::Guessed(_) = lookup {
            guesses.insert(span);
            written.is_doubtful = true;
        }
        written
            .extends
            .extend(lookup.or_guess().map(|id| (id, span)));
    }
    written.is_doubtful |= written.extends.len() < list.len();
}

fn read_count(checker: &mut Checker, written: &model::Spanned<i64>, kind: Kind) -> Option<u32> {
    let &count = written.get()?;
    if kind == Kind::Prefab {
        checker
            .problems
            .report(
                Code::MisplacedKey,
                written.span,
                "a prefab cannot have `count`",
            )
            .help("put it on the entity or child that extends this prefab");
    } else if count < 0 {
        let message = format!("`count` must be at least 0, but is {count}");
        checker
            .problems
            .report(Code::OutOfRange, written.span, message);
    } else if let Ok(count) = u32::try_from(count) {
        return Some(count);
    } else {
        let message = format!("a `count` of {count} makes too many entities");
        checker.problems.report(Code::Limit, written.span, message);
    }
    None
}

/// Reports each cycle of `extends` and children, and cuts it.
fn order_prefabs(checker: &mut Checker, entries: &mut Entries) {
    let graph = prefab_graph(entries);
    let cycles = graph.cycles();
    let mut cycle_of = vec![None; entries.prefabs.len()];
    for (number, cycle) in cycles.iter().enumerate() {
        for &member in &cycle.members {
            cycle_of[member] = Some(number);
        }
        if cycle
            .steps
            .iter()
            .any(|(_, span)| entries.guesses.contains(span))
        {
            continue;
        }
        let prefab = |id: usize| &entries[entries.prefabs[id]];
        let is_own =
            |&(id, span): &(usize, Span)| prefab(id).extends.iter().any(|base| base.1 == span);
        let verb = if cycle.steps.iter().all(is_own) {
            "extends"
        } else {
            "contains"
        };
        let (name, round) = (
            prefab(cycle.members[0]).name,
            cycle.describe(|id| prefab(id).name),
        );
        let message = format!("prefab `{name}` {verb} itself, in a cycle: {round}");
        checker
            .problems
            .report(Code::PrefabCycle, cycle.span(), message);
    }
    for written in &mut entries.all {
        if let Some(number) = written.within.and_then(|id| cycle_of[id.index()]) {
            let before = written.extends.len();
            written
                .extends
                .retain(|(base, _)| cycle_of[base.index()] != Some(number));
            written.is_doubtful |= written.extends.len() < before;
        }
    }
    let graph = if cycles.is_empty() {
        graph
    } else {
        prefab_graph(entries)
    };
    entries.prefab_order = graph.order().into_iter().map(PrefabId::from).collect();
}

fn prefab_graph(entries: &Entries) -> Dependencies {
    let mut graph = Dependencies::new(entries.prefabs.len());
    for written in &entries.all {
        let Some(prefab) = written.within else {
            continue;
        };
        for &(base, span) in &written.extends {
            graph.add(prefab.index(), base.index(), span);
        }
    }
    graph
}
