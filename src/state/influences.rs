//! The components whose modifiers and `scales_time` count, by the entity that they bear on.

use std::collections::BTreeMap;

use super::entities::Entities;
use super::rows::Instance;
use crate::program::ComponentId;
use crate::value::EntityRef;

/// After the entity, what orders its sources: 0 for its own, or one more than a child's age.
type Key = (EntityRef, u64, ComponentId);

#[derive(Clone, Debug, Default)]
pub(crate) struct Influences(BTreeMap<Key, Instance>);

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
        self.0.is_empty()
    }

    /// Notes whether a component bears on its entity, or on that one's parent.
    pub fn set(&mut self, entities: &Entities, target: EntityRef, source: Instance, counts: bool) {
        match counts {
            true => self.0.insert(key(entities, target, source), source),
            false => self.0.remove(&key(entities, target, source)),
        };
    }

    /// An entity's own in component order, and then its children's, oldest first.
    pub fn on(&self, target: EntityRef) -> impl Iterator<Item = Instance> {
        let sources = self.0.range((target, 0, ComponentId(0))..);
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
        self.0.len() * Influences::BYTES_EACH
    }
}
