//! Forgetting what a mod has written over, where that names something that a mod has removed.
//!
//! The edits of a value wait for the checker, which reads the value that they replace as well. A hand
//! would have deleted that, so it must not keep a component or a row from being removed.

use std::collections::{HashMap, HashSet};

use super::overwriting::{Overwritten, Writing};
use crate::diagnostic::Span;
use crate::model::{
    Amendments, Entity, Entry, EntryEdit, Field, Form, Loaded, OneOrMany, Raw, Row, Table, Text,
    ValueEdit, Verb, WorldFile,
};

/// For each field, what has been written for it so far.
type Writings<'a> = HashMap<&'a str, Vec<Writing<'a>>>;

struct Sweeper<'a> {
    amendments: &'a mut Amendments,
    overwritten: Overwritten<'a>,
    /// Those that have been removed, and not declared again.
    lost_components: HashSet<&'a str>,
}

/// `removed` has the name of everything that the mods have taken out of the tree.
pub(super) fn forget(loaded: &mut Loaded, removed: &HashSet<String>) {
    let Some(world) = loaded.files.first_mut().filter(|_| !removed.is_empty()) else {
        return;
    };
    let mut lost_components: HashSet<&str> = removed.iter().map(String::as_str).collect();
    for component in &world.components {
        lost_components.remove(&*component.name);
    }
    let mut sweeper = Sweeper {
        amendments: &mut loaded.amendments,
        overwritten: Overwritten::new(removed),
        lost_components,
    };
    sweeper.world(world);
}

/// What could be read of a table's entries, each with the place of its key.
fn each<T>(table: &mut Table<T>) -> impl Iterator<Item = (Span, &mut T)> {
    let entries = table.entries.iter_mut();
    entries.filter_map(|entry| Some((entry.span, entry.value.value.as_mut()?)))
}

fn note<'a>(writings: &mut Writings<'a>, verb: Verb, values: &'a [Entry<Raw>]) {
    for entry in values {
        let earlier = writings.entry(&entry.name).or_default();
        earlier.push(Writing::of(verb, entry));
    }
}

impl Sweeper<'_> {
    fn world(&mut self, world: &mut WorldFile) {
        self.entries(&mut world.prefabs);
        self.entries(&mut world.entities);
        self.fields(&mut world.constants);
        self.fields(&mut world.globals);
        each(&mut world.components).for_each(|(_, it)| self.fields(&mut it.fields));
        each(&mut world.messages).for_each(|(_, it)| self.fields(&mut it.fields));
        each(&mut world.records).for_each(|(_, it)| self.fields(&mut it.fields));
        for (_, table) in each(&mut world.tables) {
            self.fields(&mut table.fields);
            each(&mut table.rows).for_each(|(key, row)| self.row(key, row));
        }
    }

    fn fields(&mut self, fields: &mut Table<Form<Field>>) {
        for (key, field) in each(fields) {
            let Some(amended) = self.amendments.fields.get_mut(&key) else {
                continue;
            };
            let default = &mut field.long.default;
            let mut earlier = Vec::from_iter(default.iter().map(Writing::default_of));
            for (verb, edit) in &amended.edits {
                self.overwritten
                    .write(&mut earlier, Writing::of(*verb, edit));
            }
            let edits = amended.edits.iter_mut().map(|(_, edit)| &mut edit.value);
            for value in default.iter_mut().chain(edits) {
                self.overwritten.sweep(value);
            }
        }
    }

    fn row(&mut self, key: Span, Row(cells): &mut Row) {
        let Some(edits) = self.amendments.rows.get_mut(&key) else {
            return;
        };
        let mut writings = Writings::new();
        for cell in &*cells {
            let parts = cell.value.get().and_then(Raw::as_table).unwrap_or_default();
            match &*cell.name {
                "remove" => note(&mut writings, Verb::Remove, parts),
                "add" => note(&mut writings, Verb::Add, parts),
                _ => note(&mut writings, Verb::Declare, std::slice::from_ref(cell)),
            }
        }
        follow_values(&mut self.overwritten, &mut writings, edits);
        self.overwritten.sweep_table(cells);
        sweep_values(&mut self.overwritten, edits);
    }

    fn entries(&mut self, entries: &mut Table<Entity>) {
        for (key, entry) in each(entries) {
            if let Some(amended) = self.amendments.entries.get_mut(&key) {
                let overwritten = &mut self.overwritten;
                follow_components(overwritten, &self.lost_components, entry, &amended.edits);
                follow_subscriptions(overwritten, entry, &amended.edits);
                sweep_entry(overwritten, entry, &mut amended.edits);
            }
            self.entries(&mut entry.children);
        }
    }
}

fn follow_values<'a>(
    overwritten: &mut Overwritten,
    writings: &mut Writings<'a>,
    edits: &'a [ValueEdit],
) {
    for edit in edits {
        let (name, span) = edit.name();
        let earlier = writings.entry(name).or_default();
        match edit {
            ValueEdit::Write(verb, entry) => overwritten.write(earlier, Writing::of(*verb, entry)),
            // With nothing left to erase, the erasure has to go too.
            ValueEdit::Erase(_) if overwritten.erase(earlier) => overwritten.forget(span),
            ValueEdit::Erase(_) => {}
        }
    }
}

fn follow_components(
    overwritten: &mut Overwritten,
    lost: &HashSet<&str>,
    entry: &Entity,
    edits: &[EntryEdit],
) {
    let mut tables = vec![(Verb::Declare, &entry.components)];
    for (verb, own) in [(Verb::Remove, &entry.remove), (Verb::Add, &entry.add)] {
        tables.extend(
            own.iter()
                .filter_map(|it| Some((verb, &it.get()?.components))),
        );
    }
    // For each component: where it is named, and its values.
    let mut parts: HashMap<&str, (Vec<Span>, Writings)> = HashMap::new();
    for (verb, table) in tables {
        for part in table {
            let (keys, writings) = parts.entry(&part.name).or_default();
            keys.push(part.span);
            note(writings, verb, part.value.get().map_or(&[], |it| it));
        }
    }
    for edit in edits {
        let (EntryEdit::Component(_, name, _) | EntryEdit::Drop(name)) = edit else {
            continue;
        };
        let word = name.as_str().unwrap_or_default();
        let (keys, writings) = parts.entry(word).or_default();
        keys.push(name.span);
        if let EntryEdit::Component(_, _, values) = edit {
            follow_values(overwritten, writings, values);
        } else if lost.contains(word) {
            keys.drain(..).for_each(|key| overwritten.forget(key));
        } else {
            let mut fields: Vec<_> = writings.drain().collect();
            fields.sort_by_key(|(name, _)| *name);
            for (_, mut earlier) in fields {
                overwritten.erase(&mut earlier);
            }
        }
    }
}

fn follow_subscriptions(overwritten: &mut Overwritten, entry: &Entity, edits: &[EntryEdit]) {
    let mut listens = vec![(Verb::Declare, &entry.listens)];
    let mut observes = vec![(Verb::Declare, &entry.observes)];
    let own = [&entry.remove, &entry.add].into_iter().flatten();
    for own in own.filter_map(|it| it.get()) {
        listens.push((Verb::Declare, &own.listens));
        observes.push((Verb::Declare, &own.observes));
    }
    for edit in edits {
        match edit {
            EntryEdit::Listens(verb, list) => listens.push((*verb, list)),
            EntryEdit::Observes(verb, list) => observes.push((*verb, list)),
            EntryEdit::Component(..) | EntryEdit::Drop(_) => {}
        }
    }
    follow_names(overwritten, &listens);
    follow_names(overwritten, &observes);
}

fn follow_names(overwritten: &mut Overwritten, lists: &[(Verb, &OneOrMany<String>)]) {
    let mut stale: HashMap<&str, Vec<Span>> = HashMap::new();
    for &(verb, list) in lists {
        if verb == Verb::Change {
            let places = stale.drain().flat_map(|(_, places)| places);
            places.for_each(|place| overwritten.forget(place));
        }
        for name in list {
            let Some(word) = name.as_str().filter(|it| overwritten.names_removed(it)) else {
                continue;
            };
            let places = stale.entry(word).or_default();
            places.push(name.span);
            if verb == Verb::Remove && places.len() > 1 {
                places.drain(..).for_each(|it| overwritten.forget(it));
            }
        }
    }
}

fn sweep_values(overwritten: &mut Overwritten, edits: &mut Vec<ValueEdit>) {
    edits.retain(|edit| overwritten.keeps(edit.name().1));
    for edit in edits {
        if let ValueEdit::Write(_, entry) = edit {
            overwritten.sweep(&mut entry.value);
        }
    }
}

fn sweep_entry(overwritten: &mut Overwritten, entry: &mut Entity, edits: &mut Vec<EntryEdit>) {
    let mut tables = vec![&mut entry.components];
    let mut lists = vec![&mut entry.listens, &mut entry.observes];
    let own = [&mut entry.remove, &mut entry.add].into_iter().flatten();
    for own in own.filter_map(|it| it.value.as_mut()) {
        tables.push(&mut own.components);
        lists.extend([&mut own.listens, &mut own.observes]);
    }
    edits.retain(|edit| match edit {
        EntryEdit::Component(_, name, _) | EntryEdit::Drop(name) => overwritten.keeps(name.span),
        EntryEdit::Listens(..) | EntryEdit::Observes(..) => true,
    });
    for edit in edits {
        match edit {
            EntryEdit::Component(_, _, values) => sweep_values(overwritten, values),
            EntryEdit::Listens(_, list) | EntryEdit::Observes(_, list) => lists.push(list),
            EntryEdit::Drop(_) => {}
        }
    }
    for list in lists {
        overwritten.retain(&mut list.items, |name: &Text| name.span);
    }
    for table in tables {
        overwritten.retain(&mut table.entries, |part| part.span);
        each(table).for_each(|(_, values)| overwritten.sweep_table(values));
    }
}
