//! Leaving an edit for the checker: one of a value that has a type, or that may be inherited.

use super::draft::{Slot, Table, Tree, into_items, is_table};
use super::editor::{Editor, Target};
use super::elements;
use super::shape::{Shape, Thing};
use crate::diagnostic::Span;
use crate::load::{Kind, Node, Pair};
use crate::model::{self, AmendedEntry, Entry, EntryEdit, Raw, Text, ValueEdit, Verb};

impl Editor<'_> {
    /// Takes an edit of one key if it is for the checker, and else gives it back. `retypes` is for
    /// an edit that has a `type` beside this key.
    pub(super) fn queue(
        &mut self,
        outer: Target,
        target: Target,
        table: &Table,
        (edit, retypes): (Pair<'static>, bool),
    ) -> Option<Pair<'static>> {
        let Shape::One(thing) = outer.shape else {
            return Some(edit);
        };
        match &*edit.key {
            "components" if thing.is_entry() => self.queue_components(target, edit.value),
            "listens" | "observes" if thing.is_entry() => self.queue_subscriptions(target, edit),
            // Whether `None` is a value depends on the field's type.
            "default"
                if thing.is_field()
                    && !retypes
                    && (edit.value.is_none() || builds_on(target.verb, table, &edit)) =>
            {
                let edit = self.read_value(target, edit).map(|it| (target.verb, it));
                let field = self.amendments.fields.entry(outer.declared).or_default();
                field.edits.extend(edit);
            }
            "default" if thing.is_field() && target.verb == Verb::Change => {
                self.drop_default(outer.declared, table);
                return Some(edit);
            }
            key if outer.shape.has_cell(key) => {
                let edit = self.read_value(target, edit);
                let row = self.amendments.rows.entry(outer.declared).or_default();
                row.extend(edit.map(|it| ValueEdit::Write(target.verb, it)));
            }
            _ => return Some(edit),
        }
        None
    }

    /// Tells the checker of a key that is removed, and gives whether it will judge that.
    pub(super) fn queue_removal(&mut self, outer: Target, table: &Table, name: &Text) -> bool {
        let key = name.as_str().unwrap_or_default();
        match outer.shape {
            Shape::Names(Thing::Child) => {
                let is_written = table.get(key).is_some_and(|child| {
                    let amended = self.amendments.entries.get(&child.span);
                    amended.is_none_or(|it| !it.is_only_edited)
                });
                let removed = &mut self.entry(outer.owner).removed_children;
                removed.push((name.clone(), is_written));
                true
            }
            shape if shape.has_cell(key) => {
                let row = self.amendments.rows.entry(outer.declared).or_default();
                row.push(ValueEdit::Erase(name.clone()));
                true
            }
            Shape::One(thing) if thing.is_field() && key == "default" => {
                self.drop_default(outer.declared, table);
                false
            }
            _ => false,
        }
    }

    /// Notes an entry that is made for a child that its parent does not write, but may inherit.
    pub(super) fn stand_in(&mut self, target: Target, edit: &Tree) {
        match target.verb {
            Verb::Add => self.record(target, edit),
            _ => self.entry(target.span).is_only_edited = true,
        }
    }

    fn entry(&mut self, declared: Span) -> &mut AmendedEntry {
        self.amendments.entries.entry(declared).or_default()
    }

    /// A field that loses its default keeps the type that this implied.
    fn drop_default(&mut self, declared: Span, table: &Table) {
        let default = table.get("default").map(|slot| slot.value.to_node());
        let default = default.and_then(|it| model::read_part(it, "default", self.problems));
        let field = self.amendments.fields.entry(declared).or_default();
        field.first_default = field.first_default.take().or(default);
        field.edits.clear();
    }

    fn queue_components(&mut self, target: Target, edit: Tree) {
        let (declared, verb) = (target.declared, target.verb);
        let pairs = self.pairs_or_names(target, edit, |editor, name| {
            if editor.admit_removal(target, &name) {
                editor.entry(declared).edits.push(EntryEdit::Drop(name));
            }
        });
        for Pair { key, span, value } in pairs.unwrap_or_default() {
            let Some(component) = self.enter(target, &key, span) else {
                continue;
            };
            let mut values = Vec::new();
            let fields = self.pairs_or_names(component, value, |editor, name| {
                if editor.admit_removal(component, &name) {
                    values.push(ValueEdit::Erase(name));
                }
            });
            if verb == Verb::Add && fields.as_ref().is_some_and(Vec::is_empty) {
                self.record(component, &Node::new(span, Kind::Empty));
            }
            for field in fields.unwrap_or_default() {
                let target = self.enter(component, &field.key, field.span);
                let value = target.and_then(|target| self.read_value(target, field));
                values.extend(value.map(|it| ValueEdit::Write(verb, it)));
            }
            let name = Text {
                span,
                value: Some(key.into_owned()),
                has_unknown_key: false,
            };
            let edit = EntryEdit::Component(verb, name, values);
            self.entry(declared).edits.push(edit);
        }
    }

    fn admit_removal(&mut self, outer: Target, name: &Text) -> bool {
        let target = self.enter(outer, name.as_str().unwrap_or_default(), name.span);
        target
            .inspect(|it| self.ledger.remove(it.at, it.span, self.problems))
            .is_some()
    }

    fn queue_subscriptions(&mut self, target: Target, edit: Pair<'static>) {
        let (span, items) = (edit.value.span, into_items(edit.value, Shape::List));
        let list = self.sift(target, Node::new(span, Kind::List(items)));
        if let Some(list) = list.and_then(|it| model::read_part(it, &edit.key, self.problems)) {
            self.entry(target.declared).edits.push(match &*edit.key {
                "listens" => EntryEdit::Listens(target.verb, list),
                _ => EntryEdit::Observes(target.verb, list),
            });
        }
    }

    fn read_value(&mut self, target: Target, edit: Pair<'static>) -> Option<Entry<Raw>> {
        let value = self.sift(target, edit.value)?;
        Some(Entry {
            value: model::read_part(value, &edit.key, self.problems)?,
            name: edit.key.into_owned(),
            span: target.span,
        })
    }

    /// Enters each part of an edit in the ledger, and leaves out those that are to be skipped.
    fn sift(&mut self, target: Target, mut edit: Tree) -> Option<Tree> {
        match &mut edit.kind {
            Kind::Table(pairs) if !pairs.is_empty() => {
                let sift = |pair: Pair<'static>| {
                    let inner = self.enter(target, &pair.key, pair.span)?;
                    let value = self.sift(inner, pair.value)?;
                    Some(Pair { value, ..pair })
                };
                *pairs = std::mem::take(pairs).into_iter().filter_map(sift).collect();
                (!pairs.is_empty()).then_some(edit)
            }
            Kind::List(items) if target.verb == Verb::Remove => {
                self.note_excuses(target, items);
                items.retain(|item| {
                    let inner = self.enter(target, &elements::label(item), item.span);
                    inner
                        .inspect(|it| self.ledger.remove(it.at, it.span, self.problems))
                        .is_some()
                });
                Some(edit)
            }
            Kind::Table(_) if target.verb == Verb::Remove => {
                self.report_no_parts(target);
                None
            }
            _ if target.verb == Verb::Remove => Some(edit),
            _ => {
                self.record(target, &edit);
                Some(edit)
            }
        }
    }
}

/// Whether an edit of a field's default is one of its parts, which only its type can tell apart.
fn builds_on(verb: Verb, field: &Table, edit: &Pair) -> bool {
    let has_parts = |node: &Node| match &node.kind {
        Kind::Text(text) => text.starts_with('='),
        Kind::List(_) => verb != Verb::Change,
        _ => is_table(node),
    };
    let default_has_parts = |slot: &Slot| slot.value.written().is_none_or(has_parts);
    let is_partial = is_table(&edit.value) || verb != Verb::Change && has_parts(&edit.value);
    let is_declared = field.get("type").is_some() && field.get("required").is_none();
    is_partial && is_declared && field.get("default").is_none_or(default_has_parts)
}
