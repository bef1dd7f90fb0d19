//! Remembering the rows of a broadcast's listeners, which seldom change from one to the next.

use std::ops::Range;

use super::chunk::{CHUNK, Chunk};
use super::feeds::delivery;
use crate::program::MessageId;
use crate::run::machine::Machine;
use crate::run::state::{Fate, ShapeId};
use crate::run::{Topic, View};

/// What held for a message's listeners while nothing has joined, left or changed its shape.
#[derive(Default)]
pub(super) struct Audience {
    /// The counts of changes to entities and to subscriptions that it was last asked at.
    as_of: (u64, u64),
    /// For each whole chunk of places that has been looked at, its shape if it has only one.
    shapes: Vec<Option<ShapeId>>,
    rows: Vec<u32>,
}

impl Audience {
    fn learn(&mut self, view: View, message: MessageId, places: Range<usize>) {
        let entities = &view.state.entities;
        let listeners = &view.state.subscriptions.roster(Topic::Listen(message))[places.clone()];
        let mut shapes = listeners.iter().map(|place| {
            let status = entities.status_if_exists(place.entity)?;
            (status.fate == Fate::Alive).then_some(status.shape)
        });
        let first = shapes.next().flatten();
        let only = first.filter(|_| shapes.all(|shape| shape == first));
        if let Some((_, component)) = only.and_then(|shape| delivery(view, shape, message, true)) {
            let rows = view.state.store.tables[component.index()].rows_by_slot();
            self.rows.extend(
                listeners
                    .iter()
                    .map(|place| rows[place.entity.slot() as usize]),
            );
        }
        self.rows.resize(places.end, 0);
        self.shapes.push(only);
    }
}

impl Machine<'_> {
    /// Sorts some places of a roster into a chunk, if they are known to be alike and none is busy.
    pub(super) fn sort_known_audience(
        &mut self,
        chunk: &mut Chunk,
        topic: Topic,
        places: Range<usize>,
    ) -> bool {
        let Topic::Listen(message) = topic else {
            return false;
        };
        let view = View {
            program: self.program,
            layout: self.layout,
            state: self.state,
        };
        let audience = self.work.batch.audiences.entry(message).or_default();
        let now = (
            view.state.entities.changes,
            view.state.subscriptions.changes,
        );
        if std::mem::replace(&mut audience.as_of, now) != now {
            // Learning pays only once things have stood still.
            audience.shapes.clear();
            audience.rows.clear();
            return false;
        }
        if !places.start.is_multiple_of(CHUNK) || !self.work.newborn.is_empty() {
            return false;
        }
        if audience.rows.len() == places.start {
            audience.learn(view, message, places.clone());
        }
        let is_busy = |shape: ShapeId| {
            let mut open = self.work.turns.open.iter();
            open.any(|&entity| view.state.entities.status(entity).shape == shape)
        };
        let shape = audience.shapes.get(places.start / CHUNK).copied().flatten();
        let plan = shape
            .filter(|&shape| !is_busy(shape))
            .and_then(|shape| delivery(view, shape, message, true));
        let (Some((job, component)), Some(rows)) = (plan, audience.rows.get(places)) else {
            return false;
        };
        chunk.rows[..rows.len()].copy_from_slice(rows);
        chunk.sort(view, job, component, 0..rows.len());
        true
    }
}
