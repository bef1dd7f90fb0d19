//! The components whose modifiers and `scales_time` count, by the entity that they bear on.

use super::entities::Entities;
use super::reuse::clone_in_place;
use super::rows::Instance;
use super::sorted::SortedMap;
use crate::program::ComponentId;
use crate::value::EntityRef;

/// After the entity, what orders its sources: 0 for its own, or one more than a child's age.
type Key = (EntityRef, u64, ComponentId);

#[derive(Debug, Default)]
pub(crate) struct Influences {
    sources: SortedMap<Key, Instance>,
}

clone_in_place!(Influences { sources });

fn key(entities: &Entities, target: EntityRef, source: Instance) -> Key {
    let rank = if target == source.entity {
        0
    } else {
        entities.age(source.entity) + 1
    };
    (target, rank, source.component)
}

impl Influences {
    pub const BYTES_EACH: usize = 2 * size_of::<(Key, Instance)>();

    pub fn is_empty(&self) -> bool {
        self.sources.is_empty()
    }

    /// Notes whether a component bears on its entity, or on that one's parent.
    pub fn set(&mut self, entities: &Entities, target: EntityRef, source: Instance, counts: bool) {
        match counts {
            true => self.sources.insert(key(entities, target, source), source),
            false => self.sources.remove(&key(entities, target, source)),
        };
    }

    /// An entity's own in component order, and then its children's, oldest first.
    pub fn on(&self, target: EntityRef) -> impl Iterator<Item = Instance> {
        let sources = self.sources.range((target, 0, ComponentId(0))..);
        sources
            .take_while(move |(key, _)| key.0 == target)
            .map(|(_, &source)| source)
    }

    /// Only its own.
    pub fn of(&self, entity: EntityRef) -> impl Iterator<Item = Instance> {
        self.on(entity)
            .take_while(move |source| source.entity == entity)
    }

    pub(super) fn bytes(&self) -> usize {
        self.sources.len() * Influences::BYTES_EACH
    }
}
