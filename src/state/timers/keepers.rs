//! Whose clock each timer goes by.
//!
//! The wheel serves the world's clock, and cannot find the timers of one entity. So the first entity
//! to leave that clock moves them all to the ledger. Until then, the heirs of removed entities are
//! only noted, and looked up when they are needed.

use super::{Alarm, Due, JOB, TimerQueue, is_set, posted};
use crate::state::REAL_TIME;
use crate::state::clocks::{ClockId, Clocks, Keeper};
use crate::state::entities::Entities;
use crate::state::heap::Heap;
use crate::state::layout::{Layout, row};
use crate::state::memory::Address;
use crate::state::wheel::{Entry, Wheel};
use crate::value::{EntityRef, Word};

/// Notes of heirs that may be kept beyond twice the number of timers.
const SPARE_HEIRS: usize = 256;

/// A keeper or, if it has been removed, its nearest heir that has not. `heirs` are sorted.
fn living_heir(
    heirs: &[(EntityRef, EntityRef)],
    entities: &Entities,
    mut keeper: EntityRef,
) -> EntityRef {
    while keeper != REAL_TIME && !entities.exists(keeper) {
        match heirs.binary_search_by_key(&keeper, |it| it.0) {
            Ok(at) => keeper = heirs[at].1,
            Err(_) => return EntityRef::NONE,
        }
    }
    keeper
}

impl TimerQueue {
    /// Gives the entity whose clock a job now goes by, from its `keeper`.
    pub fn living_keepers(&self, entities: &Entities) -> impl Fn(EntityRef) -> EntityRef {
        let mut heirs = self.heirs.clone();
        heirs.sort_unstable();
        move |keeper| living_heir(&heirs, entities, keeper)
    }

    /// Drops the notes of heirs that no job needs, if they may be half of all.
    pub(super) fn tidy_heirs(&mut self, entities: &Entities) {
        if self.heirs.len() > 2 * (self.jobs.len() + self.compact.len()) + SPARE_HEIRS {
            self.name_heirs(entities);
        }
    }

    fn name_heirs(&mut self, entities: &Entities) {
        self.heirs.sort_unstable();
        let old = self.heirs.len();
        for waiting in self.jobs.iter_mut().flatten() {
            waiting.keeper = living_heir(&self.heirs, entities, waiting.keeper);
        }
        for setter in self.compact.iter().map(|entry| entry.item.setter) {
            let heir = living_heir(&self.heirs[..old], entities, setter);
            self.heirs
                .extend((heir != setter && heir != EntityRef::NONE).then_some((setter, heir)));
        }
        self.heirs.drain(..old);
    }

    /// Puts an entry of the world's clock in the ledger, unless it has been cancelled.
    fn enter(&mut self, entry: Entry<Alarm>, layout: &Layout, words: &[Word]) {
        if !is_set(&entry, &self.jobs, layout, words) {
            return;
        }
        let position = entry.item.position as usize;
        let entity = match entry.item.timer {
            JOB => self.jobs[position]
                .as_ref()
                .map_or(EntityRef::NONE, |it| it.keeper),
            _ => EntityRef(words[position as Address + row::OWNER]),
        };
        self.ledger.insert(
            entry,
            Keeper {
                entity,
                clock: ClockId::WORLD,
            },
        );
    }

    /// Moves every timer of the world's clock to the ledger, for good.
    pub(in crate::state) fn index_by_keeper(
        &mut self,
        layout: &Layout,
        words: &[Word],
        entities: &Entities,
    ) {
        if self.is_indexed {
            return;
        }
        self.gather();
        self.name_heirs(entities);
        let empty = Wheel::at(self.wheel.frame());
        let wheel = std::mem::replace(&mut self.wheel, empty);
        let early = self.ledger.iter().filter(|it| it.1.clock == ClockId::WORLD);
        let entries: Vec<Entry<Alarm>> =
            early.map(|it| it.0).chain(wheel.iter().copied()).collect();
        self.ledger
            .retain(|_, keeper| keeper.clock != ClockId::WORLD);
        entries
            .into_iter()
            .for_each(|entry| self.enter(entry, layout, words));
        self.is_indexed = true;
    }

    /// Gives an entity's timers in the ledger to a keeper, whose clock is this far ahead.
    pub(in crate::state) fn hand_over(&mut self, from: EntityRef, to: Keeper, shift: i64) {
        for mut entry in self.ledger.take_kept(from) {
            entry.due = entry.due.saturating_add(shift);
            let job = self
                .jobs
                .get_mut(entry.item.position as usize)
                .filter(|_| entry.item.timer == JOB);
            match job {
                Some(Some(waiting)) if waiting.number == entry.number => {
                    (waiting.keeper, waiting.due) = (to.entity, entry.due);
                }
                _ if from != to.entity => continue,
                _ => {}
            }
            self.ledger.insert(entry, to);
        }
    }

    /// The same for an entity that is being removed, wherever its timers are.
    #[inline]
    pub(in crate::state) fn bequeath(&mut self, from: EntityRef, to: Keeper, shift: i64) {
        if self.ledger.len() > 0 {
            self.hand_over(from, to, shift);
        }
        let may_be_in_wheel = !self.is_indexed && to.clock == ClockId::WORLD;
        let has_jobs = self.jobs.len() > self.free.len() || self.compact.len() > 0;
        if may_be_in_wheel && has_jobs && to.entity != EntityRef::NONE {
            self.heirs.push((from, to.entity));
        }
    }

    /// Whether things are due in this frame that the wheel alone cannot put in order.
    pub fn needs_ledger(&self) -> bool {
        self.is_mixed || self.is_indexed
    }

    /// Takes the next thing that is due on any clock, as [`TimerQueue::next_due`] does.
    pub fn next_on_any_clock(
        &mut self,
        clocks: &Clocks,
        layout: &Layout,
        heap: &mut Heap,
    ) -> Option<Due> {
        loop {
            while let Some(entry) = self.compact.next_sorted() {
                let waiting = posted(entry, &self.sites);
                self.compact.skip_sorted();
                self.keep(waiting, ClockId::WORLD, false);
            }
            while let Some(entry) = self.wheel.pop() {
                self.enter(entry, layout, heap.words());
            }
            if !self.turn_wheel() {
                break;
            }
        }
        let (entry, keeper) = self.ledger.pop(clocks)?;
        self.fall_due(entry, keeper.clock, layout, heap)
    }
}
