//! A hash of all that `capture` would save, read from the state where it lies.
//!
//! It stands for declarations by their numbers, so it compares only runs of the same files. Like a
//! snapshot, it must not depend on slots, rows, addresses, serial numbers or sharing.

mod digest;
#[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "used by `explore`"))]
pub(crate) mod lens;
mod parts;
mod pending;
mod ranks;
mod values;

use super::capture::{clock, own_clock};
use super::snapshot::{self, Clock, Snapshot};
use crate::run::View;
use crate::state::{Fate, Origin, State, Topic};
use crate::value::EntityRef;
use digest::{Digest, Sum};
use lens::Lens;
use ranks::Ranks;
use values::Values;

struct Checksum<'a> {
    view: View<'a>,
    ranks: &'a Ranks,
    values: Values<'a>,
    lens: Option<&'a Lens>,
}

pub(crate) fn checksum(view: View) -> u64 {
    let (state, ranks) = (view.state, &Ranks::new(&view.state.entities));
    let values = Values::new(view, ranks);
    let mut it = Checksum {
        view,
        ranks,
        values,
        lens: None,
    };
    let mut digest = Digest::of(state.frame()).then(state.timers.ids());
    for spawns in &state.entities.spawns_by_prefab {
        digest = digest.then(spawns.count);
    }
    digest = with_clock(digest, clock(state, EntityRef::NONE));
    digest = with_random(digest, state, EntityRef::NONE);
    digest = digest.then(it.entities()).then(it.parts());
    digest = digest.then(it.subscribers()).then(it.holders());
    digest.then(it.pending()).then(it.commands()).into()
}

/// Stops compiling when a save comes to hold more, which must then be hashed here and by a [`Lens`].
const _: fn(Snapshot, snapshot::Entity, snapshot::Part) = |snapshot, entity, part| {
    let Snapshot {
        // These follow from the files, or serve only what is below.
        world: _,
        tick_rate: _,
        mods: _,
        catalog: _,
        objects: _,
        places: _,
        // These are hashed.
        frame: _,
        clock: _,
        timer_ids: _,
        globals: _,
        random: _,
        entities: _,
        subscriptions: _,
        pending: _,
        commands: _,
    } = snapshot;
    let snapshot::Entity {
        spawn: _,
        position: _,
        parent: _,
        order: _,
        random: _,
        clock: _,
        parts: _,
    } = entity;
    let snapshot::Part {
        component: _,
        fields: _,
        active: _,
        memories: _,
        faulted: _,
        scripts: _,
        faulty: _,
    } = part;
};

fn with_clock(digest: Digest, clock: Clock) -> Digest {
    let Clock {
        reading,
        rate,
        speed,
        is_paused,
    } = clock;
    let digest = digest.then_signed(reading).then_signed(rate);
    digest.then_signed(speed).then(is_paused)
}

#[inline]
fn with_random(digest: Digest, state: &State, entity: EntityRef) -> Digest {
    let record = state.entities.record(entity);
    let [stream, position] = record.stream.parts();
    digest.then(stream).then(position).then(record.offspring)
}

impl Checksum<'_> {
    fn entities(&self) -> Sum {
        let (state, entities) = (self.view.state, &self.view.state.entities);
        let (has_clocks, mut sum) = (!state.clocks.is_shared(), Sum::default());
        for (slot, status) in (0..).zip(entities.statuses()) {
            if status.fate == Fate::Gone {
                continue;
            }
            let entity = EntityRef::new(slot, status.generation);
            let record = entities.record(entity);
            let Origin {
                prefab,
                position,
                spawn,
            } = record.origin;
            let (rank, parent) = (self.ranks.in_slot(slot), self.ranks.in_slot(status.parent));
            let mut digest = Digest::EMPTY.then_both(rank, parent);
            digest = match spawn {
                0 => digest.then_both(u32::MAX, position),
                _ => digest.then_both(prefab.0, position).then(spawn),
            };
            digest = with_random(digest.then_signed(record.order), state, entity);
            if has_clocks && let Some(own) = own_clock(state, entity) {
                digest = with_clock(digest, own);
            }
            sum.add(digest);
        }
        sum
    }

    #[inline]
    fn topic(&self, topic: Topic) -> Digest {
        let (kind, which): (u32, u32) = match topic {
            Topic::Listen(message) => (0, message.0),
            Topic::Provide(message) => (1, message.0),
            Topic::Observe(entity) => (2, self.ranks.of(entity)),
        };
        Digest::EMPTY.then_both(kind, which)
    }

    /// The order in each topic's list.
    fn subscribers(&self) -> Sum {
        let lists = self.view.state.subscriptions.lists();
        let digests = lists.filter_map(|(topic, places)| {
            let mut places = places
                .iter()
                .filter(|it| it.entity != EntityRef::NONE)
                .peekable();
            places.peek()?;
            let mut digest = self.topic(topic);
            for place in places {
                digest = digest.then(self.ranks.of(place.entity));
                // In other lists it is only whichever came first.
                if let (Topic::Provide(_), Some(holder)) = (topic, place.holder) {
                    digest = digest.then(holder.0);
                }
            }
            Some(digest)
        });
        digests.collect()
    }

    /// What keeps each subscription.
    fn holders(&self) -> Sum {
        let held = self.view.state.subscriptions.all_held();
        let digests = held.map(|(entity, topic, holder)| {
            let holder = holder.map_or(u32::MAX, |id| id.0);
            self.topic(topic).then_both(self.ranks.of(entity), holder)
        });
        digests.collect()
    }
}
