//! A queue for timers on any clock, in which those of one entity can be found.
//!
//! It is slower than a wheel, and is used only once clocks have parted ways.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::clocks::{ClockId, Clocks, Keeper, Moment};
use super::reuse::clone_in_place;
use super::sorted::{SortedMap, SortedSet};
use super::wheel::Entry;
use crate::value::EntityRef;

/// A clock, a time on it, and an entry's number.
type Key = (ClockId, i64, u64);

#[derive(Debug, Default)]
pub(super) struct Ledger<T> {
    entries: SortedMap<Key, (T, EntityRef)>,
    by_keeper: SortedSet<(EntityRef, Key)>,
    /// For each clock, a time before which nothing is due.
    earliest: Vec<i64>,
    /// Entries that may be due in this frame, and are not yet on the agenda.
    fresh: Vec<Key>,
    /// Those that are, by when they fell due and then by number. Some may since have left.
    agenda: BinaryHeap<Reverse<(Moment, u64, Key)>>,
}

clone_in_place!(Ledger [T] where [T: Clone] { entries, by_keeper, earliest, fresh, agenda });

impl<T: Copy> Ledger<T> {
    pub const BYTES_EACH: usize = 3 * size_of::<(Key, T, EntityRef)>();

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    #[inline(never)]
    pub fn insert(&mut self, entry: Entry<T>, keeper: Keeper) {
        let (key, clock) = (
            (keeper.clock, entry.due, entry.number),
            keeper.clock.index(),
        );
        self.entries.insert(key, (entry.item, keeper.entity));
        self.by_keeper.insert((keeper.entity, key));
        self.earliest
            .resize(self.earliest.len().max(clock + 1), i64::MAX);
        self.earliest[clock] = self.earliest[clock].min(entry.due);
        self.fresh.push(key);
    }

    fn remove(&mut self, key: Key) -> Option<(Entry<T>, Keeper)> {
        let value = self.entries.remove(&key)?;
        self.by_keeper.remove(&(value.1, key));
        Some(unpack((&key, &value)))
    }

    /// Takes out all that an entity keeps.
    pub fn take_kept(&mut self, entity: EntityRef) -> Vec<Entry<T>> {
        let kept = self.by_keeper.range((entity, (ClockId(0), i64::MIN, 0))..);
        let keys: Vec<Key> = kept
            .take_while(|it| it.0 == entity)
            .map(|it| it.1)
            .collect();
        keys.into_iter()
            .filter_map(|key| Some(self.remove(key)?.0))
            .collect()
    }

    pub fn iter(&self) -> impl Iterator<Item = (Entry<T>, Keeper)> {
        self.entries.iter().map(unpack)
    }

    pub fn retain(&mut self, keep: impl Fn(&Entry<T>, Keeper) -> bool) {
        self.entries.retain(|key, value| {
            let (entry, keeper) = unpack((key, value));
            keep(&entry, keeper)
        });
        self.by_keeper
            .retain(|(_, key)| self.entries.contains_key(key));
    }

    /// Finds what has come due as the clocks have advanced, and gives whether there is anything.
    pub fn begin_frame(&mut self, clocks: &Clocks) -> bool {
        self.fresh.clear();
        for (id, earliest) in self.earliest.iter_mut().enumerate() {
            let clock = ClockId::from(id);
            if clocks.moment(clock, *earliest).is_none() {
                continue;
            }
            *earliest = i64::MAX;
            for (&key, _) in self
                .entries
                .range((clock, i64::MIN, 0)..=(clock, i64::MAX, u64::MAX))
            {
                if key.1 > clocks[clock].reading {
                    *earliest = key.1;
                    break;
                }
                self.fresh.push(key);
            }
        }
        !self.fresh.is_empty()
    }

    /// Takes the next entry that is due in this frame.
    pub fn pop(&mut self, clocks: &Clocks) -> Option<(Entry<T>, Keeper)> {
        let due = self
            .fresh
            .drain(..)
            .filter_map(|key| Some(Reverse((clocks.moment(key.0, key.1)?, key.2, key))));
        self.agenda.extend(due);
        loop {
            let Reverse((.., key)) = self.agenda.pop()?;
            if let found @ Some(_) = self.remove(key) {
                return found;
            }
        }
    }
}

fn unpack<T: Copy>(
    (&(clock, due, number), &(item, entity)): (&Key, &(T, EntityRef)),
) -> (Entry<T>, Keeper) {
    (Entry { due, number, item }, Keeper { entity, clock })
}
