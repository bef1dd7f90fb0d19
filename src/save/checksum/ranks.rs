//! Naming entities as a save does, by their places in order of age.

use crate::state::Entities;
use crate::value::EntityRef;

/// For each slot, the generation of its entity and that one's rank.
pub(super) struct Ranks(Vec<(u32, u32)>);

impl Ranks {
    pub fn new(entities: &Entities) -> Ranks {
        let mut by_slot = vec![(0, 0); entities.slots()];
        for (rank, entity) in (1..).zip(entities.by_age()) {
            by_slot[entity.slot() as usize] = (entity.generation(), rank);
        }
        Ranks(by_slot)
    }

    /// From 1 for the oldest. It is 0 for `none`, and for an entity that has been removed.
    #[inline]
    pub fn of(&self, entity: EntityRef) -> u32 {
        match self.0.get(entity.slot() as usize) {
            Some(&(generation, rank)) if generation == entity.generation() => rank,
            _ => 0,
        }
    }
}
