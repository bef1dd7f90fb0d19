//! Which clock each entity goes by, and what that means for its timers as it comes, moves and goes.

use super::State;
use super::clocks::{ClockId, Keeper, REAL_TIME, RunningClock};
use super::heap::fixed;
use super::layout::Layout;
use super::rows::Instance;
use crate::value::{Clock, EntityRef, FRAME, Word};

impl State {
    #[inline]
    pub fn keeper(&self, entity: EntityRef) -> Keeper {
        Keeper {
            entity,
            clock: self.clocks.of(&self.entities, entity),
        }
    }

    /// The clock that an entity goes by. With `NONE` it is the world's.
    #[inline]
    pub fn clock_of(&self, entity: EntityRef) -> &RunningClock {
        &self.clocks[self.keeper(entity).clock]
    }

    #[inline]
    pub fn time_of(&self, entity: EntityRef) -> i64 {
        match self.clocks.is_shared() {
            true => self.now(),
            false => self.clock_of(entity).reading,
        }
    }

    /// An entity's own speed, in millionths, and whether it has been paused.
    pub fn speed_of(&self, entity: EntityRef) -> (i64, bool) {
        match self.clock_of(entity) {
            clock if clock.entity == entity => (clock.speed, clock.is_paused),
            _ => (FRAME, false),
        }
    }

    /// The rate that an entity would have if a frame began now, in millionths.
    pub fn next_rate(&self, entity: EntityRef) -> i64 {
        self.clocks
            .next_rate(&self.entities, self.keeper(entity).clock)
    }

    /// Whether that is 0.
    pub fn is_paused(&self, entity: EntityRef) -> bool {
        self.next_rate(entity) == 0
    }

    /// Whether any entity's rate in this frame is not the world's.
    #[inline]
    pub fn rates_differ(&self) -> bool {
        self.heap.words()[fixed::DT_DIFFERS] != 0
    }

    /// The `dt` for a rate.
    #[inline]
    pub fn dt(&self, rate: i64) -> Word {
        (rate as f64 / FRAME as f64 / self.tick_rate).to_bits()
    }

    /// Puts the world's clock where compiled code reads it.
    pub(super) fn publish_time(&mut self) {
        let RunningClock { reading, rate, .. } = self.clocks[ClockId::WORLD];
        let (dt, words) = (self.dt(rate), self.heap.words_mut());
        (words[fixed::TIME], words[fixed::DT]) = (reading as Word, dt);
        words[fixed::TIME_DIFFERS] = self.clocks.others().any(|it| it.reading != reading).into();
        words[fixed::DT_DIFFERS] = self.clocks.others().any(|it| it.rate != rate).into();
    }

    /// Notes a clock that may have just begun to differ from the world's.
    fn publish_clock(&mut self, id: ClockId) {
        let (clock, world, words) = (
            &self.clocks[id],
            &self.clocks[ClockId::WORLD],
            self.heap.words_mut(),
        );
        words[fixed::TIME_DIFFERS] |= Word::from(clock.reading != world.reading);
        words[fixed::DT_DIFFERS] |= Word::from(clock.rate != world.rate);
    }

    /// Sets the clock of a new entity, which has its parent and no children yet.
    #[inline]
    pub fn start_clock(&mut self, entity: EntityRef, is_independent: bool) {
        if self.clocks.is_shared() && !is_independent {
            return;
        }
        let mut id = self.keeper(self.entities.parent(entity)).clock;
        if is_independent {
            let mut clock = RunningClock::new(entity, self.clocks[id].reading, FRAME);
            clock.is_independent = true;
            id = self.clocks.add(clock);
            self.publish_clock(id);
        }
        self.entities.record_mut(entity).clock = id;
    }

    /// The clock of an existing entity or of the world, to be changed. An entity that had none of its own
    /// gets one, to which its timers and those of its descendants move.
    pub fn change_clock(&mut self, layout: &Layout, entity: EntityRef) -> &mut RunningClock {
        let old = self.keeper(entity).clock;
        if self.clocks[old].entity == entity {
            return self.clocks.change(old);
        }
        if old == ClockId::WORLD {
            self.timers
                .index_by_keeper(layout, self.heap.words(), &self.entities);
        }
        let RunningClock { reading, rate, .. } = self.clocks[old];
        let new = self.clocks.add(RunningClock::new(entity, reading, rate));
        let mut waiting = vec![entity];
        while let Some(entity) = waiting.pop() {
            if self.entities.record(entity).clock == old {
                self.entities.record_mut(entity).clock = new;
                self.timers
                    .hand_over(entity, Keeper { entity, clock: new }, 0);
                self.push_children(entity, &mut waiting);
            }
        }
        self.clocks.change(new)
    }

    /// To be called before an entity moves, so that its time does not jump.
    pub fn keep_clock(&mut self, layout: &Layout, entity: EntityRef, parent: EntityRef) {
        if self.keeper(entity).clock != self.keeper(parent).clock {
            self.change_clock(layout, entity);
        }
    }

    /// Passes the time that is left on what an entity has set to its heir, as it is removed.
    #[inline]
    pub(super) fn stop_clock(&mut self, entity: EntityRef) {
        let (id, parent) = (self.keeper(entity).clock, self.entities.parent(entity));
        let is_own = self.clocks[id].entity == entity;
        let heir = self.keeper(if is_own && self.clocks[id].is_independent {
            REAL_TIME
        } else {
            parent
        });
        let shift = self.clocks[heir.clock].reading - self.clocks[id].reading;
        self.timers.bequeath(entity, heir, shift);
        if is_own {
            self.clocks.remove(id);
        }
    }

    /// Sets a clock as it was in a save. The world's comes before any timer, and a parent's before
    /// its children's.
    pub fn restore_clock(
        &mut self,
        layout: &Layout,
        entity: EntityRef,
        [reading, rate, speed]: [i64; 3],
        is_paused: bool,
    ) {
        let clock = self.change_clock(layout, entity);
        (clock.reading, clock.rate, clock.speed, clock.is_paused) =
            (reading, rate, speed, is_paused);
        match entity {
            EntityRef::NONE => {
                self.timers = self.timers.at(Clock::frame_at(reading), self.timers.ids());
                self.publish_time();
            }
            _ => self.publish_clock(self.keeper(entity).clock),
        }
    }

    /// The keeper for something from a save, which is due at a time on its clock.
    pub fn restored_keeper(&mut self, layout: &Layout, entity: EntityRef, due: i64) -> Keeper {
        if entity == REAL_TIME {
            self.clocks.admit_real_time();
        }
        // Only the ledger holds back what is overdue while its clock stands still.
        if due <= self.time_of(entity) {
            self.timers
                .index_by_keeper(layout, self.heap.words(), &self.entities);
        }
        self.keeper(entity)
    }

    /// Sets an entry of [`Layout::timers`] for a time on its entity's clock.
    #[inline(always)]
    pub fn arm(&mut self, timer: usize, at: Instance, due: i64) {
        self.timers
            .arm((timer, at.row), self.keeper(at.entity), due, false);
    }
}
