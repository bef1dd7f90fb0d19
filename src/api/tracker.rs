//! Finding the entities that differ from when they were last looked at.

use std::fmt;
use std::sync::Arc;

use super::field_watch::FieldWatch;
use super::handle::RuntimeId;
use super::identities::Identities;
use super::{Entity, Error, ErrorKind};
use crate::program::{ComponentId, FieldId, Program};
use crate::run::Engine;
use crate::state::Tag;
use crate::value::{EntityRef, mix};

/// Remembers how some part of a world stood, for [`Runtime::changed`](crate::Runtime::changed).
///
/// It is for keeping a copy of the world up to date. Unlike a watch it makes no events and needs
/// none, so it misses nothing whoever takes those, and any number of them can track one thing.
/// It is good in the runtime that it came from, until that is reloaded.
pub struct Tracker {
    runtime: RuntimeId,
    program: Arc<Program>,
    subject: Subject,
    sightings: Sightings,
}

pub(super) enum Subject {
    /// With the [`tree_version`] of the last look.
    Tree(Option<[u64; 4]>),
    Fields(ComponentId, Vec<(FieldId, FieldWatch)>),
    States(ComponentId),
}

/// It differs whenever an entity has come, gone or moved.
fn tree_version(engine: &Engine) -> [u64; 4] {
    let (entities, moves) = (&engine.state.entities, engine.outbox.moves);
    [entities.era.into(), entities.made, entities.count, moves]
}

impl Tracker {
    pub(super) fn new(engine: &Engine, identities: &Identities, subject: Subject) -> Tracker {
        Tracker {
            runtime: identities.runtime(),
            program: engine.program.clone(),
            subject,
            sightings: Sightings::default(),
        }
    }

    pub(super) fn changed(
        &mut self,
        engine: &Engine,
        identities: &Identities,
    ) -> Result<Vec<Entity>, Error> {
        identities.check_own(self.runtime)?;
        if !Arc::ptr_eq(&self.program, &engine.program) {
            let why = "this tracker is from before a reload; make a new one";
            return Err(Error::new(ErrorKind::StaleHandle, why));
        }
        let (gone, mut differing) = self.look(engine);
        let entities = &engine.state.entities;
        differing.sort_unstable_by_key(|&entity| entities.age(entity));
        let differing = differing.into_iter().map(|it| (it, entities.tag(it)));
        let all = gone.into_iter().chain(differing);
        Ok(all.map(|(it, tag)| identities.entity(it, tag)).collect())
    }

    fn look(&mut self, engine: &Engine) -> Differences {
        let (view, sightings) = (engine.view(), &mut self.sightings);
        let entities = &view.state.entities;
        if sightings.by_slot.len() < entities.slots() {
            let slots = entities.slots();
            sightings.by_slot.resize(slots, Sighting::default());
        }
        match &mut self.subject {
            Subject::Tree(last) => {
                let version = tree_version(engine);
                if last.replace(version) == Some(version) {
                    return Differences::default();
                }
                sightings.compare(entities.iter().map(|entity| {
                    let parent = entities.tag(entities.parent(entity));
                    let digest = mix(parent.id, parent.era.into());
                    (entity, entities.tag(entity), digest)
                }))
            }
            Subject::Fields(component, watches) => {
                for (id, watch) in watches {
                    watch.look(view, *id, |at, _| sightings.spoil(at.entity));
                }
                let instances = view.state.instances(view.layout, *component);
                sightings.compare(instances.map(|at| (at.entity, entities.tag(at.entity), 0)))
            }
            Subject::States(component) => {
                let instances = view.state.instances(view.layout, *component);
                sightings.compare(instances.map(|at| {
                    let states = view.active_states(at);
                    let digest = states.fold(0, |sum, state| mix(sum, state.0.into()));
                    (at.entity, entities.tag(at.entity), digest)
                }))
            }
        }
    }
}

impl fmt::Debug for Tracker {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Tracker").finish_non_exhaustive()
    }
}

/// Those that are no longer among the tracked, as they were, and those that are new or differ.
type Differences = (Vec<(EntityRef, Tag)>, Vec<EntityRef>);

/// What was last seen in a slot.
#[derive(Clone, Copy)]
struct Sighting {
    entity: EntityRef,
    tag: Tag,
    digest: u64,
    /// The number of the look that saw it, or 0.
    look: u64,
}

impl Default for Sighting {
    fn default() -> Sighting {
        Sighting {
            entity: EntityRef::NONE,
            tag: Tag::default(),
            digest: 0,
            look: 0,
        }
    }
}

#[derive(Default)]
struct Sightings {
    by_slot: Vec<Sighting>,
    looks: u64,
    /// How many the last look saw.
    count: usize,
}

impl Sightings {
    /// Makes an entity whose digest is always 0 differ at the next look.
    fn spoil(&mut self, entity: EntityRef) {
        self.by_slot[entity.slot() as usize].digest = 1;
    }

    fn compare(&mut self, present: impl Iterator<Item = (EntityRef, Tag, u64)>) -> Differences {
        let (mut gone, mut differing) = Differences::default();
        let (last, mut unaccounted) = (self.looks, std::mem::take(&mut self.count));
        let is_from_last = |sighting: &Sighting| sighting.look == last && last != 0;
        self.looks += 1;
        for (entity, tag, digest) in present {
            let now = Sighting {
                entity,
                tag,
                digest,
                look: self.looks,
            };
            let before = std::mem::replace(&mut self.by_slot[entity.slot() as usize], now);
            let was_taken = is_from_last(&before);
            if was_taken && before.tag != tag {
                gone.push((before.entity, before.tag));
            }
            if !was_taken || before.tag != tag || before.digest != digest {
                differing.push(entity);
            }
            unaccounted -= usize::from(was_taken);
            self.count += 1;
        }
        let vacated = self.by_slot.iter().filter(|it| is_from_last(it));
        gone.extend(vacated.take(unaccounted).map(|it| (it.entity, it.tag)));
        (gone, differing)
    }
}
