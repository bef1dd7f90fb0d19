//! The clocks: the world's, real time, and one for each entity that has ever needed its own.
//!
//! Any other entity goes by its parent's, whose reading and rate it therefore shares.

use std::cmp::Ordering;
use std::ops::Index;

use super::entities::Entities;
use super::reuse::clone_in_place;
use super::sorted::SortedMap;
use crate::value::{EntityRef, FASTEST, FRAME, id};

id! {
    /// One of the clocks.
    ClockId
}

impl ClockId {
    pub const WORLD: ClockId = ClockId(0);
    pub const REAL: ClockId = ClockId(1);
}

/// Keeps the time of what an entity with `own_clock` has left behind. No entity is equal to it.
pub(crate) const REAL_TIME: EntityRef = EntityRef(u32::MAX as u64);

/// Whose clock a timer goes by, which for `NONE` is the world's, and that clock.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Keeper {
    pub entity: EntityRef,
    pub clock: ClockId,
}

/// Speeds and rates are in millionths, and so in units of time for each frame.
#[derive(Debug)]
pub(crate) struct RunningClock {
    /// `GONE` once it is free for another.
    pub entity: EntityRef,
    pub reading: i64,
    /// How far it has advanced in this frame.
    pub rate: i64,
    pub speed: i64,
    pub is_paused: bool,
    /// Its rate leaves that of the parent out.
    pub is_independent: bool,
    /// The bits of each `scales_time` on it, with how many there are of that.
    scales: SortedMap<u64, u64>,
}

clone_in_place!(RunningClock {
    entity,
    reading,
    rate,
    speed,
    is_paused,
    is_independent,
    scales,
});

impl RunningClock {
    pub(super) fn new(entity: EntityRef, reading: i64, rate: i64) -> RunningClock {
        RunningClock {
            entity,
            reading,
            rate,
            speed: FRAME,
            is_paused: false,
            is_independent: false,
            scales: SortedMap::default(),
        }
    }

    pub fn add_scale(&mut self, factor: f64) {
        *self.scales.get_or_default(factor.to_bits()) += 1;
    }

    pub fn remove_scale(&mut self, factor: f64) {
        match self.scales.get_mut(&factor.to_bits()) {
            Some(count @ 2..) => *count -= 1,
            _ => _ = self.scales.remove(&factor.to_bits()),
        }
    }

    fn rate_under(&self, parents: i64) -> i64 {
        let speed = if self.is_paused { 0 } else { self.speed };
        // In order of size, so that the order in which they came makes no difference.
        let factors = self
            .scales
            .iter()
            .map(|(&bits, &count)| libm::pow(f64::from_bits(bits), count as f64));
        let rate = factors.fold(speed as f64 * parents as f64, |rate, factor| rate * factor);
        (libm::round(rate / FRAME as f64) as i64).min(FASTEST as i64 * FRAME)
    }
}

/// How far into a frame something fell due, as an exact fraction.
#[derive(Clone, Copy, Debug)]
pub(super) struct Moment {
    elapsed: i64,
    rate: i64,
}

impl Ord for Moment {
    fn cmp(&self, other: &Moment) -> Ordering {
        let scaled = |a: &Moment, b: &Moment| i128::from(a.elapsed) * i128::from(b.rate);
        scaled(self, other).cmp(&scaled(other, self))
    }
}

impl PartialOrd for Moment {
    fn partial_cmp(&self, other: &Moment) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Moment {
    fn eq(&self, other: &Moment) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Moment {}

#[derive(Debug)]
pub(crate) struct Clocks {
    all: Vec<RunningClock>,
    free: Vec<ClockId>,
    /// Something has changed that the rates of the next frame follow from.
    is_stale: bool,
}

clone_in_place!(Clocks {
    all,
    free,
    is_stale
});

impl Index<ClockId> for Clocks {
    type Output = RunningClock;

    #[inline]
    fn index(&self, id: ClockId) -> &RunningClock {
        &self.all[id.index()]
    }
}

impl Clocks {
    /// Those that belong to no entity.
    const FIXED: usize = 2;

    pub(super) fn at(time: i64) -> Clocks {
        let mut all = [EntityRef::NONE, REAL_TIME].map(|it| RunningClock::new(it, time, FRAME));
        all.iter_mut().for_each(|it| it.is_independent = true);
        Clocks {
            all: all.into(),
            free: Vec::new(),
            is_stale: false,
        }
    }

    /// Whether everything goes by the world's clock, and always has.
    #[inline]
    pub fn is_shared(&self) -> bool {
        self.all.len() == Clocks::FIXED
    }

    pub fn is_stale(&self) -> bool {
        self.is_stale
    }

    /// The clock of an entity, or of `REAL_TIME`. For one that does not exist it is the world's.
    #[inline]
    pub fn of(&self, entities: &Entities, entity: EntityRef) -> ClockId {
        match entity {
            _ if self.is_shared() => ClockId::WORLD,
            REAL_TIME => ClockId::REAL,
            _ if entities.exists(entity) => entities.record(entity).clock,
            _ => ClockId::WORLD,
        }
    }

    /// For a change that counts from the next frame.
    pub fn change(&mut self, id: ClockId) -> &mut RunningClock {
        self.is_stale = true;
        &mut self.all[id.index()]
    }

    pub(super) fn add(&mut self, clock: RunningClock) -> ClockId {
        let id = self.free.pop().unwrap_or(self.all.len().into());
        if id.index() == self.all.len() {
            self.all.push(clock.clone());
        }
        *self.change(id) = clock;
        id
    }

    /// Makes real time a clock that timers can go by, as it is once any entity has had its own.
    pub(super) fn admit_real_time(&mut self) {
        if self.is_shared() {
            let spare = self.add(RunningClock::new(EntityRef::GONE, 0, 0));
            self.free.push(spare);
        }
    }

    pub(super) fn remove(&mut self, id: ClockId) {
        self.all[id.index()] = RunningClock::new(EntityRef::GONE, 0, 0);
        self.free.push(id);
    }

    /// The rate that a clock would have if a frame began now.
    pub fn next_rate(&self, entities: &Entities, id: ClockId) -> i64 {
        let clock = &self[id];
        clock.rate_under(match clock.is_independent {
            true => FRAME,
            false => self.next_rate(entities, self.of(entities, entities.parent(clock.entity))),
        })
    }

    pub(super) fn advance(&mut self, entities: &Entities) {
        let is_stale = std::mem::take(&mut self.is_stale);
        for id in (0..self.all.len()).map(ClockId::from) {
            if is_stale && self[id].entity != EntityRef::GONE {
                self.all[id.index()].rate = self.next_rate(entities, id);
            }
            let clock = &mut self.all[id.index()];
            clock.reading = clock.reading.saturating_add(clock.rate);
        }
    }

    /// Those of entities.
    pub(super) fn others(&self) -> impl Iterator<Item = &RunningClock> {
        self.all[Clocks::FIXED..]
            .iter()
            .filter(|it| it.entity != EntityRef::GONE)
    }

    /// Where in this frame a time on a clock lies, if it has come and the clock is running.
    pub(super) fn moment(&self, id: ClockId, due: i64) -> Option<Moment> {
        let RunningClock { reading, rate, .. } = self[id];
        let elapsed = due.saturating_sub(reading - rate).max(0);
        (rate > 0 && due <= reading).then_some(Moment { elapsed, rate })
    }

    pub(super) fn bytes(&self) -> usize {
        size_of_val(self.all.as_slice())
    }
}
