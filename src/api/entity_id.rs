//! Numbers for entities that are equal on every peer.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Error, ErrorKind};
use crate::program::{PrefabId, Program};
use crate::state::{Entities, Origin};
use crate::value::EntityRef;

/// An entity's name as a number, to send to other peers, from [`Runtime::id_of`](crate::Runtime::id_of).
///
/// It is equal in all runtimes that have the same files and mods, whatever their history. Like a
/// name it is not reused, unless going back undoes a spawn. An edit of the files may change it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct EntityId(u64);

impl EntityId {
    /// The number. It is never 0, so a packet can use that for none.
    pub const fn to_bits(self) -> u64 {
        self.0
    }

    /// Any number will do: one that is no entity's gives an error when it is looked up.
    pub const fn from_bits(bits: u64) -> EntityId {
        EntityId(bits)
    }
}

impl fmt::Display for EntityId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// The declared entities come first. Then comes a round with the first spawn of each prefab, a
/// round with the second, and so on, which keeps the numbers small.
#[derive(Clone)]
pub(super) struct Numbering {
    declared: u64,
    /// Where each prefab's entities start within a round.
    starts: Vec<u64>,
    round: u64,
}

impl Numbering {
    pub fn new(program: &Program) -> Numbering {
        let (mut starts, mut round) = (Vec::new(), 0);
        for prefab in program.prefabs.iter() {
            starts.push(round);
            round += program[prefab.template].children.size.min(u32::MAX.into()) + 1;
        }
        Numbering {
            declared: program.entities.size,
            starts,
            round,
        }
    }

    pub fn id(&self, origin: Origin) -> Result<EntityId, Error> {
        let position = u64::from(origin.position);
        let Some(rounds) = origin.spawn.checked_sub(1) else {
            return Ok(EntityId(position));
        };
        let first = self.declared + 1 + self.starts[origin.prefab.index()] + position;
        let number = rounds.checked_mul(self.round);
        let number = number.and_then(|before| before.checked_add(first));
        let why = "so many entities have been spawned that their IDs no longer fit 64 bits";
        number
            .map(EntityId)
            .ok_or_else(|| Error::new(ErrorKind::OutOfRange, why))
    }

    pub fn find(&self, entities: &Entities, EntityId(number): EntityId) -> Option<EntityRef> {
        let Some(spawned) = number.checked_sub(self.declared + 1) else {
            return Some(EntityRef::declared(number as u32)).filter(|&it| entities.exists(it));
        };
        let place = spawned.checked_rem(self.round)?;
        let prefab = self.starts.partition_point(|&start| start <= place) - 1;
        entities.spawned(Origin {
            prefab: PrefabId::from(prefab),
            position: (place - self.starts[prefab]) as u32,
            spawn: spawned / self.round + 1,
        })
    }
}
