//! Gathering the declarations of every file in one tree.

use super::draft::{Table, Tree, into_items, into_pairs};
use super::editor::Editor;
use super::ledger::{PathId, TOP};
use super::shape::{Shape, Thing};
use crate::diagnostic::nearest;
use crate::load::{Kind, Pair};
use crate::model::{self, Verb, WorldFile};

impl Editor<'_> {
    /// Brings what a file has under one top-level key. Whatever is wrong with it has been reported.
    pub(super) fn declare_section(&mut self, world: &mut Table, written: &Pair<'static>) {
        let key = WorldFile::keys().find(|&key| key == written.key);
        let key = key.or_else(|| nearest(&written.key, WorldFile::keys()));
        let is_section = |key: &&str| WorldFile::SECTIONS.contains(key);
        let Some(key) = key.filter(|it| is_section(it) && !model::is_mod_key(&written.key)) else {
            return;
        };
        let (shape, at) = (
            Shape::One(Thing::World).under(key),
            self.ledger.below(TOP, key),
        );
        let section = &mut world.get_or(key, written.span, Kind::Empty).value;
        if shape == Shape::List {
            let mut items = into_items(written.value.clone(), shape);
            items.retain(|item| self.admit_item(at, item));
            if let Some(list) = section.items(shape) {
                list.append(&mut items);
            }
        } else if let Some(names) = section.open(shape, self.comparer.clock) {
            for pair in into_pairs(written.value.clone()).unwrap_or_default() {
                match shape {
                    _ if self.ledger.is_cut() => return,
                    Shape::Names(Thing::Table) => self.declare_table(names, at, pair),
                    Shape::Names(Thing::Test) => {
                        let identity = self.test_names.declare(&self.ledger, names, &pair.key);
                        self.declare_as(identity, Verb::Declare, names, at, pair);
                    }
                    _ => self.declare(Verb::Declare, names, at, pair),
                }
            }
        }
    }

    fn admit_item(&mut self, at: PathId, item: &Tree) -> bool {
        let is_wanted = !self.ledger.is_cut();
        if is_wanted {
            self.ledger.add(Verb::Declare, at, item.span, item);
        }
        is_wanted
    }

    fn declare(&mut self, verb: Verb, names: &mut Table, parent: PathId, pair: Pair<'static>) {
        self.declare_as(pair.key.to_string(), verb, names, parent, pair);
    }

    fn declare_as(
        &mut self,
        identity: String,
        verb: Verb,
        names: &mut Table,
        parent: PathId,
        pair: Pair<'static>,
    ) {
        if self.ledger.is_in_mod() {
            let at = self.ledger.below_as(parent, &identity, &pair.key);
            self.ledger.add(verb, at, pair.span, &pair.value);
        }
        match names.get_mut(&identity) {
            Some(first) => {
                first.is_contested = true;
                first.namesakes.push(pair);
            }
            None => names.push(identity, pair),
        }
    }

    /// Any file may write to a table. Its rows and its fields are put where an edit will look for them.
    fn declare_table(&mut self, tables: &mut Table, parent: PathId, mut part: Pair<'static>) {
        let (at, clock) = (self.ledger.below(parent, &part.key), self.comparer.clock);
        let has_fields = part.value.pair("fields").is_some();
        if !has_fields && !self.ledger.admits(at, part.span, self.problems) {
            return;
        }
        let first = tables.get_mut(&part.key);
        let (Some(first), Kind::Table(pairs)) = (first, &mut part.value.kind) else {
            return self.declare(Verb::Declare, tables, parent, part);
        };
        if let Some(table) = first.value.open(Shape::One(Thing::Table), clock) {
            let lacks_fields = table.get("fields").is_none();
            first.is_contested |= has_fields && !lacks_fields;
            for fields in pairs.extract_if(.., |it| it.key == "fields" && lacks_fields) {
                table.push("fields".to_owned(), fields);
            }
            for rows in pairs.extract_if(.., |it| it.key == "rows") {
                self.declare_rows(table, at, rows);
            }
        }
        first.namesakes.push(part);
    }

    fn declare_rows(&mut self, table: &mut Table, parent: PathId, written: Pair<'static>) {
        let at = self.ledger.below(parent, "rows");
        let rows = &mut table.get_or("rows", written.span, Kind::Empty).value;
        let Some(rows) = rows.open(Shape::Names(Thing::Row), self.comparer.clock) else {
            return;
        };
        for row in into_pairs(written.value).unwrap_or_default() {
            if !self.ledger.is_cut() {
                self.declare(Verb::Add, rows, at, row);
            }
        }
    }
}
