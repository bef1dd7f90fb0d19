//! Finding the entities that differ from when they were last looked at.
//!
//! Compiled code writes fields with plain stores, and must cost nothing more for a game that
//! follows none. So this keeps a digest for each entity, and compares when it is asked.

use super::field_digest::FieldDigest;
use crate::program::{ComponentId, FieldId};
use crate::run::View;
use crate::state::{Entities, Tag};
use crate::value::{EntityRef, mix};

/// Those that are no longer among the seen, as they were; and those that are new or differ, oldest first.
pub(super) type Differences = (Vec<(EntityRef, Tag)>, Vec<EntityRef>);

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
pub(super) struct Sightings {
    by_slot: Vec<Sighting>,
    looks: u64,
    /// How many the last look saw.
    count: usize,
}

impl Sightings {
    /// Looks at every entity, and its parent.
    pub fn of_tree(&mut self, entities: &Entities) -> Differences {
        let digests = entities.iter().map(|entity| {
            let parent = entities.tag(entities.parent(entity));
            (entity, mix(parent.id, parent.era.into()))
        });
        self.compare(entities, digests)
    }

    /// Looks at those that have a component, and some of its fields.
    pub fn of_fields(
        &mut self,
        view: View,
        component: ComponentId,
        ids: &[FieldId],
    ) -> Differences {
        let mut fields: Vec<FieldDigest> =
            ids.iter().map(|&id| FieldDigest::new(view, id)).collect();
        let digests = view.state.instances(view.layout, component).map(|at| {
            let digest = fields.iter_mut().fold(0, |sum, field| field.add(sum, at));
            (at.entity, digest)
        });
        self.compare(&view.state.entities, digests)
    }

    /// Looks at those that have a component, and its active states.
    pub fn of_states(&mut self, view: View, component: ComponentId) -> Differences {
        let digests = view.state.instances(view.layout, component).map(|at| {
            let states = view.active_states(at);
            (at.entity, states.fold(0, |sum, id| mix(sum, id.0.into())))
        });
        self.compare(&view.state.entities, digests)
    }

    fn compare(
        &mut self,
        entities: &Entities,
        present: impl Iterator<Item = (EntityRef, u64)>,
    ) -> Differences {
        let slots = self.by_slot.len().max(entities.slots());
        self.by_slot.resize(slots, Sighting::default());
        let (mut gone, mut differing) = Differences::default();
        let (last, mut unaccounted) = (self.looks, std::mem::take(&mut self.count));
        let is_from_last = |sighting: &Sighting| sighting.look == last && last != 0;
        self.looks += 1;
        for (entity, digest) in present {
            let tag = entities.tag(entity);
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
        differing.sort_unstable_by_key(|&entity| entities.age(entity));
        (gone, differing)
    }
}
