//! Naming entities as a save does, by their places in order of age.

use crate::save::radix;
use crate::state::{Entities, Fate};
use crate::value::EntityRef;

/// For each slot, the generation of its entity and that one's rank.
pub(super) struct Ranks(Vec<(u32, u32)>);

impl Ranks {
    pub fn new(entities: &Entities) -> Ranks {
        let statuses = entities.statuses();
        let slots = 0..statuses.len() as u32;
        let ages: Vec<u64> = slots
            .map(|slot| entities.age(EntityRef::new(slot, 0)))
            .collect();
        let (mut by_slot, mut rank) = (vec![(0, 0); statuses.len()], 0);
        for slot in radix::ascending(&ages) {
            let status = &statuses[slot as usize];
            if status.fate != Fate::Gone {
                rank += 1;
                by_slot[slot as usize] = (status.generation, rank);
            }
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

    /// That of whoever is in a slot now.
    #[inline]
    pub fn in_slot(&self, slot: u32) -> u32 {
        self.0[slot as usize].1
    }
}
