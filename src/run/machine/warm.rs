//! Reading ahead what some turns are about to need.
//!
//! In a large world a turn waits on memory for one column after another. Loads that do not depend
//! on each other overlap, so fetching for many turns at once costs little more than for one.

use std::hint::black_box;

use super::Machine;
use super::update::Aged;
use crate::program::ComponentId;
use crate::value::Word;

/// Turns that are fetched for together.
pub(super) const WARMED: usize = 64;
/// With fewer entities than this, everything is in the cache already.
const LARGE_WORLD: usize = 16_384;
/// Of a wide component only the first columns are fetched: a turn reads few of the others.
const MOST_COLUMNS: usize = 12;

impl Machine<'_> {
    fn is_large(&self) -> bool {
        self.state.entities.slots() >= LARGE_WORLD
    }

    /// Fetches for the state timers that are due next.
    #[inline]
    pub(super) fn warm_timers(&self) {
        if !self.is_large() {
            return;
        }
        let (mut rows, mut count, mut first) = ([0; WARMED], 0, None);
        for (timer, row) in self.state.agenda.upcoming_timers(WARMED) {
            let component = self.layout.timers[timer].component;
            if *first.get_or_insert(component) == component {
                (rows[count], count) = (row, count + 1);
            }
        }
        if let Some(component) = first {
            self.warm(component, &rows[..count]);
        }
    }

    /// Fetches for the first few of some entities that are about to settle.
    pub(super) fn warm_settlers(&self, settlers: &[Aged]) {
        let settlers = &settlers[..settlers.len().min(WARMED)];
        let Some(&(_, first)) = settlers.first().filter(|_| self.is_large()) else {
            return;
        };
        let shape = self.state.entities.status(first).shape;
        let Some(&component) = self.state.shapes.with_always(shape).first() else {
            return;
        };
        let by_slot = self.state.store.tables[component.index()].rows_by_slot();
        let mut rows = [0; WARMED];
        for (row, (_, entity)) in rows.iter_mut().zip(settlers) {
            *row = by_slot.get(entity.slot() as usize).copied().unwrap_or(0);
        }
        self.warm(component, &rows[..settlers.len()]);
    }

    fn warm(&self, component: ComponentId, rows: &[u32]) {
        let store = &self.state.store;
        let owners = &store.tables[component.index()].owners;
        let mut fetched: Word = 0;
        for owner in rows.iter().filter_map(|&row| owners.get(row as usize)) {
            fetched ^= owner.0;
        }
        for (column, _) in self.layout.components[component.index()]
            .words
            .iter()
            .take(MOST_COLUMNS)
        {
            let column = store.words[column.index()].as_slice();
            for word in rows.iter().filter_map(|&row| column.get(row as usize)) {
                fetched ^= word;
            }
        }
        for &owner in rows.iter().filter_map(|&row| owners.get(row as usize)) {
            let status = self.state.entities.status(owner);
            fetched ^= Word::from(status.generation) ^ Word::from(status.busy);
        }
        black_box(fetched);
    }
}
