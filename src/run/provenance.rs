//! What a recording needs beside the trace: who wrote each field, and what each `always` went by.
//!
//! None of it is kept unless the trace is linked. It takes no steps, and is no part of a world's memory.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use super::View;
use crate::diagnostic::Span;
use crate::program::{ComponentId, FieldId, Program, StateId};
use crate::state::{Cause, Exporter, Instance};
use crate::value::{EntityRef, Value};

/// Elements of a value that are kept.
const KEPT: usize = 64;

/// Something about an entity that a condition can read. Globals belong to `NONE`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Aspect {
    /// A field as it reads.
    Value(FieldId),
    /// What was written to a field that modifiers or a moving range then work on.
    Base(FieldId),
    States(ComponentId),
    Has(ComponentId),
    Exists,
}

impl Aspect {
    /// What a write to a field changes.
    pub fn written(program: &Program, field: FieldId) -> Aspect {
        match program[field].is_modified || program[field].follows.has_bounds() {
            true => Aspect::Base(field),
            false => Aspect::Value(field),
        }
    }
}

/// A change to a field, numbered among the lines of the trace.
#[derive(Debug)]
#[cfg_attr(
    not(feature = "cli"),
    expect(dead_code, reason = "read by `worldloom view`")
)]
pub(crate) struct Write {
    pub id: Cause,
    pub cause: Cause,
    pub entity: Option<String>,
    pub field: FieldId,
    pub is_base: bool,
    pub value: Value,
    /// The `self` of the code that wrote it.
    pub writer: Option<String>,
    /// It follows from other fields, and nobody wrote it.
    pub is_derived: bool,
    pub span: Span,
}

/// The last change to an aspect.
#[derive(Debug, Default)]
pub(super) struct Change {
    pub line: Cause,
    /// A field's value, if all of it is known.
    pub value: Option<Value>,
    pub writer: EntityRef,
}

/// The time since a state was entered, or for the root since its component started.
#[derive(Debug, Default)]
pub(super) struct Stay {
    pub entry: Cause,
    /// By the place of each guard, how many lines there were when it was last false.
    pub denials: BTreeMap<Span, u32>,
}

/// What a guard has read so far.
#[derive(Debug, Default)]
pub(super) struct Reads {
    pub aspects: BTreeSet<(EntityRef, Aspect)>,
    /// It has also read what no line records, such as the time or a query.
    pub is_partial: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Provenance {
    /// Those that the recorder has yet to take, in order.
    pub writes: Vec<Write>,
    /// The same for the places of the handlers that each delivery took.
    pub handlers: BTreeMap<Cause, Vec<Span>>,
    /// What was behind the halt.
    pub halt: Cause,
    pub(super) changes: BTreeMap<(EntityRef, Aspect), Change>,
    pub(super) stays: BTreeMap<(EntityRef, ComponentId, StateId), Stay>,
    pub(super) reads: Option<Reads>,
    /// For each line in the queue of commands, its place and what queued it.
    pub(super) commands: VecDeque<(Span, Cause)>,
    /// The write whose consequences are being worked out.
    pub(super) trigger: Option<Cause>,
    /// Something may have gone by the writes up to this line, so a later one cannot replace them.
    pub(super) sealed: Cause,
    followed: BTreeSet<EntityRef>,
    /// Entities of this age or more are too new for the recorder to have chosen among them.
    first_newcomer: u64,
}

/// A field's value as it reads or as it was stored, and whether that is all of it.
pub(super) fn excerpt(view: View, at: Instance, field: FieldId, is_stored: bool) -> (Value, bool) {
    let mut exporter = Exporter::limited(KEPT);
    let value = match is_stored {
        true => view.read_stored(at, field, &mut exporter),
        false => view.read(at, field, &mut exporter),
    };
    (value, !exporter.is_cut())
}

impl Provenance {
    /// Whether changes to an existing entity, or with `NONE` to the globals, are noted.
    pub(super) fn covers(&self, view: View, entity: EntityRef) -> bool {
        entity == EntityRef::NONE
            || self.followed.contains(&entity)
            || view.state.entities.age(entity) >= self.first_newcomer
    }
}

#[cfg(feature = "cli")]
impl Provenance {
    /// Keeps to the globals, to these entities, and to any that are made from now on.
    pub fn follow(&mut self, view: View, entities: impl Iterator<Item = EntityRef>) {
        let now = entities.chain([EntityRef::NONE]).collect();
        let before = std::mem::replace(&mut self.followed, now);
        let now = &self.followed;
        // A guard may not learn of a removal until the next frame.
        (self.changes).retain(|(entity, _), _| now.contains(entity) || before.contains(entity));
        self.stays.retain(|(entity, ..), _| now.contains(entity));
        for entity in Vec::from_iter(now.difference(&before).copied()) {
            self.note_first_values(view, entity);
        }
        self.first_newcomer = view.state.entities.made;
        if self.commands.len() != view.state.commands.len() {
            let restored = view.state.commands.iter();
            let unexplained = restored.map(|it| (it.span.unwrap_or_default(), Cause::default()));
            self.commands = unexplained.collect();
        }
    }

    /// Lets a write that changes nothing be told from one that does.
    fn note_first_values(&mut self, view: View, entity: EntityRef) {
        let program = view.program;
        let holders: Vec<_> = match entity {
            EntityRef::NONE => vec![(view.globals(), &program.names.globals)],
            _ => (view.state.instances_of(entity))
                .map(|at| (at, &program[at.component].fields))
                .collect(),
        };
        for (at, fields) in holders {
            for field in fields.ids() {
                let (value, is_whole) = excerpt(view, at, field, false);
                let change = self.changes.entry((entity, Aspect::Value(field)));
                change.or_default().value = is_whole.then_some(value);
            }
        }
    }

    /// Goes on in a world that was rebuilt, given the new reference for each old one.
    pub fn rebind(&mut self, view: View, successors: &BTreeMap<EntityRef, EntityRef>) {
        let changes = std::mem::take(&mut self.changes).into_iter();
        let changes = changes.filter_map(|((entity, aspect), change)| {
            Some(((*successors.get(&entity)?, aspect), change))
        });
        self.changes = changes.collect();
        let stays = std::mem::take(&mut self.stays).into_iter();
        let stays = stays.filter_map(|((entity, component, state), stay)| {
            Some(((*successors.get(&entity)?, component, state), stay))
        });
        self.stays = stays.collect();
        self.followed.clear();
        self.follow(view, successors.values().copied());
    }
}
