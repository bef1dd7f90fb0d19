//! A coarser hash, for a search that takes states for one if nothing in the world could tell them apart.

use std::cell::RefCell;
use std::collections::HashMap;

use super::digest::{Digest, Sum};
use super::ranks::Ranks;
use super::values::Values;
use super::{Checksum, with_clock, with_random};
use crate::program::{FieldId, Owner};
use crate::run::View;
use crate::save::agenda::Agenda;
use crate::save::capture::{clock, own_clock};
use crate::save::snapshot::Clock;
use crate::state::{Instance, Origin, Waiting};
use crate::value::EntityRef;

/// What counts, of all that need not. Timers count by the time left.
#[derive(Debug, Default)]
pub(crate) struct Lens {
    pub time: bool,
    pub frame: bool,
    /// The random streams of the world and the declared entities.
    pub streams: bool,
    /// Those of spawned entities, and what those of later spawns will follow from.
    pub spawned_streams: bool,
    /// The order of setting among timers that are not level, which a change of speed can make them.
    pub timer_order: bool,
    /// Each with whose it is, or `NONE` for anyone's.
    pub ignored: Vec<(FieldId, EntityRef)>,
    /// Which of the timers that are no longer pending are equal.
    pub spent_timers: bool,
    /// The only spawns and timers whose numbers count, since something names them.
    pub named_spawns: Vec<Origin>,
    pub named_timers: Vec<u64>,
}

/// Something that states can differ in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Aspect {
    Field(FieldId),
    Random,
    Time,
    Entities,
    Timers,
}

/// What stands for timer IDs.
pub(super) struct TimerPlaces {
    /// Their places in order, from 1.
    pending: HashMap<u64, u64>,
    /// The order in which the others have been met, unless they all count as one.
    spent: Option<RefCell<HashMap<u64, u64>>>,
}

impl TimerPlaces {
    pub fn of(&self, id: u64) -> u64 {
        match (id, self.pending.get(&id), &self.spent) {
            (0, ..) => 0,
            (_, Some(&place), _) => place,
            (_, None, None) => u64::MAX,
            (_, None, Some(spent)) => {
                let next = u64::MAX - spent.borrow().len() as u64;
                *spent.borrow_mut().entry(id).or_insert(next)
            }
        }
    }
}

enum Task {
    Alarm(Digest),
    Job(Box<Waiting>),
}

impl Lens {
    pub(super) fn ignores(&self, field: FieldId, entity: EntityRef) -> bool {
        let is_it = |whose: EntityRef| whose == entity || whose == EntityRef::NONE;
        self.ignored.iter().any(|it| it.0 == field && is_it(it.1))
    }

    /// Whether some entities' fields count and others' do not.
    pub(super) fn is_selective(&self) -> bool {
        self.ignored.iter().any(|it| it.1 != EntityRef::NONE)
    }

    fn look<T>(&self, view: View, read: impl FnOnce(&mut Checksum, Digest) -> T) -> T {
        let ranks = &Ranks::new(&view.state.entities);
        let tasks = self.tasks(view, ranks);
        let mut values = Values::new(view, ranks);
        let places = (1..).zip(&tasks).filter_map(|(place, it)| match &it.1 {
            Task::Job(waiting) => Some((waiting.id, place)),
            Task::Alarm(_) => None,
        });
        values.timers = Some(TimerPlaces {
            pending: places.collect(),
            spent: self.spent_timers.then(RefCell::default),
        });
        let mut it = Checksum {
            view,
            ranks,
            values,
            lens: Some(self),
        };
        let living = view.state.timers.living_keepers(&view.state.entities);
        let mut pending = Digest::EMPTY;
        for (left, task) in &tasks {
            pending = pending.then_signed(*left).then(match task {
                Task::Alarm(digest) => *digest,
                Task::Job(waiting) => it.job(waiting, &living),
            });
        }
        for &id in &self.named_timers {
            let given = view.state.timers.ids().min(id);
            pending = pending.then(given).then(it.values.timer(id));
        }
        read(&mut it, pending)
    }

    pub fn key(&self, view: View) -> u64 {
        self.look(view, |it, pending| {
            let digest = pending.then(self.times(it)).then(self.streams(it));
            let digest = digest.then(self.entities(it)).then(it.parts());
            let digest = digest.then(it.subscribers()).then(it.holders());
            digest.then(it.commands()).into()
        })
    }

    /// A hash of each aspect that counts, to find which of them vary.
    pub fn aspects(&self, view: View) -> Vec<(Aspect, u64)> {
        self.look(view, |it, pending| {
            let mut all = vec![
                (Aspect::Random, self.streams(it).into()),
                (Aspect::Time, self.times(it).into()),
                (Aspect::Entities, self.entities(it).into()),
                (Aspect::Timers, pending.into()),
            ];
            for id in (0..view.program.fields.len()).map(FieldId::from) {
                all.extend(
                    self.field(it, id)
                        .map(|sum| (Aspect::Field(id), sum.into())),
                );
            }
            all
        })
    }

    fn field(&self, it: &mut Checksum, id: FieldId) -> Option<Sum> {
        let (view, field) = (it.view, &it.view.program[id]);
        let holders: Vec<Instance> = match field.owner {
            _ if field.follows.formula.is_some() => return None,
            Owner::Component(component) => view.state.instances(view.layout, component).collect(),
            Owner::Global => vec![view.globals()],
            _ => return None,
        };
        let (place, words) = (view.layout.field(id), view.state.heap.words());
        let counted = holders
            .into_iter()
            .filter(|at| !self.ignores(id, at.entity));
        let value = |at: Instance| {
            let words = &words[at.address() + place.stored..];
            it.values.stored(Digest::EMPTY, words, place.ty)
        };
        Some(counted.map(value).collect())
    }

    /// Each after the time that is left of it.
    fn tasks(&self, view: View, ranks: &Ranks) -> Vec<(i64, Task)> {
        let (state, mut tasks) = (view.state, Vec::new());
        let agenda = Agenda::new(
            view,
            |alarm, at| (at.entity, Err(alarm.timer as u32)),
            |waiting| (waiting.keeper, Ok(waiting.clone())),
        );
        for (due, (keeper, task)) in agenda.in_order() {
            let task = match task {
                Ok(waiting) => Task::Job(Box::new(waiting.clone())),
                Err(timer) => Task::Alarm(Digest::EMPTY.then_both(ranks.of(*keeper), *timer)),
            };
            tasks.push((due.saturating_sub(state.time_of(*keeper)), task));
        }
        if !self.timer_order {
            tasks.sort_by_key(|it| it.0);
        }
        tasks
    }

    fn times(&self, it: &Checksum) -> Digest {
        let state = it.view.state;
        let seen = |clock: Clock| Clock {
            reading: if self.time { clock.reading } else { 0 },
            ..clock
        };
        let own = |entity: EntityRef| {
            let own = seen(own_clock(state, entity)?);
            let inherited = seen(clock(state, state.entities.parent(entity)).follower());
            (own != inherited).then(|| with_clock(Digest::of(it.ranks.of(entity)), own))
        };
        let others: Sum = match state.clocks.is_shared() {
            true => Sum::default(),
            false => state.entities.iter().filter_map(own).collect(),
        };
        let frame = Digest::of(if self.frame { state.frame() } else { 0 });
        with_clock(frame, seen(clock(state, EntityRef::NONE))).then(others)
    }

    fn streams(&self, it: &Checksum) -> Sum {
        let (state, entities) = (it.view.state, &it.view.state.entities);
        let stream = |entity: EntityRef| {
            let (rank, record) = (Digest::of(it.ranks.of(entity)), entities.record(entity));
            match self.spawned_streams {
                true => Some(with_random(rank, state, entity)),
                false => (record.origin.spawn == 0).then(|| rank.then(record.stream.parts()[1])),
            }
        };
        match self.streams {
            true => entities
                .iter()
                .chain([EntityRef::NONE])
                .filter_map(stream)
                .collect(),
            false => Sum::default(),
        }
    }

    fn entities(&self, it: &Checksum) -> Digest {
        let entities = &it.view.state.entities;
        let entity = |entity: EntityRef| {
            let (record, parent) = (entities.record(entity), entities.parent(entity));
            let digest = Digest::EMPTY.then_both(it.ranks.of(entity), it.ranks.of(parent));
            let Origin {
                prefab,
                position,
                spawn,
            } = record.origin;
            let prefab = if spawn == 0 { u32::MAX } else { prefab.0 };
            digest.then_both(prefab, position).then_signed(record.order)
        };
        let mut digest = Digest::of(entities.iter().map(entity).collect::<Sum>());
        for &origin in &self.named_spawns {
            let made = entities.spawns_by_prefab[origin.prefab.index()].count;
            let found = entities
                .spawned(origin)
                .map_or(0, |found| it.ranks.of(found));
            digest = digest.then(made.min(origin.spawn)).then(found);
        }
        digest
    }
}
