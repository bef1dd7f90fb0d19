//! What happened inside a value as it was fitted to new files, and the words for it.

use super::Rebuild;
use crate::program::FieldId;
use crate::save::changes::brief;
use crate::save::snapshot::{Holder, Thing, Who};
use crate::value::EnumId;

/// Bare numbers are positions in the saved catalog: mostly an enum, and one of its values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Note {
    Gone(u32, u32),
    /// A prefab or a component that is declared, but is no longer of the type.
    Refused(u32, u32),
    FunctionGone(u32),
    Unfit,
    /// A key that has been merged into one that has an entry too.
    Displaced((u32, u32), (EnumId, u32)),
    /// A record, and one of its fields.
    Dropped(u32, usize),
    Reset(FieldId),
    Renamed((u32, u32), (EnumId, u32)),
    New(FieldId),
    Widened(FieldId),
    Clamped(FieldId),
}

impl Note {
    /// What has gone from the files, if that is what it tells of.
    pub fn cause(self) -> Option<Thing> {
        match self {
            Note::Gone(id, at) => Some(Thing::Value(id, at)),
            Note::FunctionGone(id) => Some(Thing::Function(id)),
            Note::Dropped(record, at) => Some(Thing::Field(Holder::Record(record), at as u32)),
            _ => None,
        }
    }

    fn is_loss(self) -> bool {
        !matches!(
            self,
            Note::Renamed(..) | Note::New(_) | Note::Widened(_) | Note::Clamped(_)
        )
    }
}

/// Each once.
#[derive(Clone, Default)]
pub(super) struct Notes(Vec<Note>);

impl Notes {
    /// Of losses, and again of the rest. Every holder of a shared value is told all its notes.
    pub const MOST: usize = 8;

    pub fn add(&mut self, note: Note) {
        let alike = self.0.iter().filter(|it| it.is_loss() == note.is_loss());
        if alike.count() < Notes::MOST && !self.0.contains(&note) {
            self.0.push(note);
        }
    }

    pub fn extend(&mut self, other: &Notes) {
        other.0.iter().for_each(|&note| self.add(note));
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn has_loss(&self) -> bool {
        self.0.iter().any(|note| note.is_loss())
    }
}

impl Rebuild<'_> {
    /// `` `health.hp` ``, or for a global `` `world.score` ``.
    pub(super) fn path(&self, id: FieldId) -> String {
        let field = &self.program[id];
        let owner = self.program.fields_of(field.owner);
        let owner = owner.map_or("world", |owner| &owner.0.name);
        format!("`{owner}.{}`", field.declared.name)
    }

    /// Reports the notes of a value, given the words for what holds it.
    pub(super) fn tell(&mut self, who: Who, notes: &Notes, holder: impl Fn(&Self) -> String) {
        for &note in &notes.0 {
            let text = self.describe(note, &holder(self));
            match note.is_loss() {
                true => self.lost(who, text, note.cause()),
                false => self.changed(who, text),
            }
        }
    }

    fn describe(&self, note: Note, holder: &str) -> String {
        let catalog = &self.snapshot.catalog;
        let old = |(id, at): (u32, u32)| brief(catalog.value_name(id, at));
        let new = |(set, at): (EnumId, u32)| &self.program[set].values[at as usize].name;
        let gone = |name: &str| format!("`{name}` in {holder}, which is no longer declared");
        let field = |id: FieldId| format!("{} in {holder}", self.path(id));
        let ty = |id: FieldId| self.program.type_name(&self.program[id].ty);
        match note {
            Note::Gone(id, at) => gone(old((id, at))),
            Note::FunctionGone(id) => gone(&catalog.function_name(Some(id))),
            Note::Refused(id, at) => {
                let name = old((id, at));
                format!("`{name}` in {holder}, which no longer fits its type")
            }
            Note::Unfit => format!("a part of {holder}, which no longer fits its type"),
            Note::Displaced(from, to) => {
                let (from, to) = (old(from), new(to));
                format!("the entry for `{from}` in {holder}, which already has one for `{to}`")
            }
            Note::Dropped(record, at) => {
                let record = &catalog.records[record as usize];
                let (owner, name) = (brief(&record.name), brief(&record.fields[at].name));
                format!("the field {}", gone(&format!("{owner}.{name}")))
            }
            Note::Reset(id) => {
                let (field, ty) = (field(id), ty(id));
                format!("the value of {field}, which does not fit the type `{ty}`")
            }
            Note::Renamed(from, to) => {
                format!("`{}` in {holder} is now called `{}`", old(from), new(to))
            }
            Note::New(id) => format!("{} is new", field(id)),
            Note::Widened(id) => format!("{} is now a `{}`", field(id), ty(id)),
            Note::Clamped(id) => format!("{} is clamped to its new range", field(id)),
        }
    }
}
