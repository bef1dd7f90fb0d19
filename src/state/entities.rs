//! The slots that entities live in.

use super::clocks::ClockId;
use super::reuse::clone_in_place;
use crate::program::{PrefabId, Program};
use crate::value::{EntityRef, Stream};

/// How far an entity is on its way out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[repr(u8)]
pub(crate) enum Fate {
    Alive,
    Doomed,
    /// It is having its last turn.
    Leaving,
    /// Its children have been removed, and it takes no more.
    Childless,
    /// The slot is empty.
    Gone,
}

/// What nearly every turn reads, kept apart from the rest so that it stays in the cache. None lies
/// across two of its lines.
#[derive(Clone, Copy, Debug)]
#[repr(align(32))]
pub(crate) struct Status {
    pub generation: u32,
    /// The address of the list of its rows, or 0 until it needs one, and how many that has.
    pub(super) directory: u32,
    pub components: u32,
    /// Its number in a `count`.
    pub index: u32,
    /// Its parent's slot, or 0 at the top level.
    pub parent: u32,
    /// Its first row that has an `always`, or 0.
    pub first_always: u32,
    /// Where its mail and `goto`s wait, or 0 while there are none.
    pub inbox: u32,
    pub busy: bool,
    pub fate: Fate,
    /// Its parent or order has changed since the last update began.
    pub has_moved: bool,
    /// The size class of the directory's block.
    pub(super) directory_class: u8,
}

impl Status {
    /// Whether it could have a turn now.
    #[inline]
    pub fn is_ready(&self) -> bool {
        self.fate == Fate::Alive && !self.busy
    }

    /// Whether it is sure to have nothing to do as a turn ends.
    #[inline]
    pub fn is_settled(&self) -> bool {
        self.inbox == 0 && self.first_always == 0
    }

    /// An entity's status, unless it has been removed.
    #[inline]
    pub fn of(statuses: &[Status], entity: EntityRef) -> Option<&Status> {
        let status = statuses.get(entity.slot() as usize);
        status.filter(|status| status.generation == entity.generation())
    }

    /// The entity in a slot that is in use, or `NONE` for slot 0.
    #[inline]
    pub fn occupant(statuses: &[Status], slot: u32) -> EntityRef {
        match slot {
            0 => EntityRef::NONE,
            _ => EntityRef::new(slot, statuses[slot as usize].generation),
        }
    }
}

/// Where an entity came from, which is what its name spells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Origin {
    pub prefab: PrefabId,
    /// Its position among the declared entities, or within its spawn.
    pub position: u32,
    /// Which of the prefab's spawns, from 1. For a declared entity 0.
    pub spawn: u64,
}

#[derive(Clone, Debug)]
pub(crate) struct Record {
    /// How many entities were made before it.
    pub age: u64,
    pub order: i64,
    pub origin: Origin,
    pub stream: Stream,
    /// How many entities it has spawned.
    pub offspring: u64,
    /// Its entry in the tree's table of children plus one, or 0 until it has had a child.
    pub(super) family: u32,
    /// Its own clock, or else the one that its parent goes by.
    pub(super) clock: ClockId,
}

/// What the game's handles know an entity by. It reaches no result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Tag {
    /// At first its [`Entities::fingerprint`]. An empty slot has 0.
    pub id: u64,
    /// Tells a spawn from the very same one made again after time has gone back. A declared entity has 0.
    pub era: u32,
}

impl Tag {
    const SPAWNED: u64 = 1 << 63;

    pub fn is_spawned(self) -> bool {
        self.id & Tag::SPAWNED != 0
    }
}

/// What a new entity is given.
pub(crate) struct NewEntity {
    pub origin: Origin,
    pub index: u32,
    pub order: i64,
    pub stream: Stream,
}

/// The spawns of one prefab.
#[derive(Debug, Default)]
pub(crate) struct Spawns {
    pub count: u64,
    /// Stands for the prefab in its spawns' tags. It follows from the first name that it had.
    pub mark: u64,
    /// By spawn and position, to find one by name. Removed ones are swept out as it grows.
    members: Vec<(u64, u32, EntityRef)>,
    sweep_at: usize,
}

clone_in_place!(Spawns {
    count,
    mark,
    members,
    sweep_at
});

/// Slot 0 holds no entity. Its record has the world's own stream.
#[derive(Debug)]
pub(crate) struct Entities {
    statuses: Vec<Status>,
    records: Vec<Record>,
    tags: Vec<Tag>,
    free: Vec<u32>,
    /// The slots up to this one began with the declared entities.
    declared: u32,
    pub spawns_by_prefab: Vec<Spawns>,
    /// How many there are, and how many there have been.
    pub count: u64,
    pub made: u64,
    /// That of the tags of new spawns.
    pub era: u32,
}

clone_in_place!(Entities {
    statuses,
    records,
    tags,
    free,
    declared,
    spawns_by_prefab,
    count,
    made,
    era,
});

impl NewEntity {
    fn into_slot(self, generation: u32, age: u64) -> (Status, Record) {
        let NewEntity {
            origin,
            index,
            order,
            stream,
        } = self;
        // It counts as busy until it has had its first turn.
        let status = Status {
            generation,
            directory: 0,
            components: 0,
            directory_class: 0,
            index,
            parent: 0,
            first_always: 0,
            inbox: 0,
            busy: true,
            fate: Fate::Alive,
            has_moved: false,
        };
        let record = Record {
            age,
            order,
            origin,
            stream,
            offspring: 0,
            family: 0,
            clock: ClockId::WORLD,
        };
        (status, record)
    }
}

impl Entities {
    pub const BYTES_EACH: usize = size_of::<Status>() + size_of::<Record>() + size_of::<Tag>();

    pub fn new(program: &Program) -> Entities {
        let world = NewEntity {
            origin: Origin {
                prefab: PrefabId(0),
                position: 0,
                spawn: 0,
            },
            index: 0,
            order: 0,
            stream: Stream::seeded(program.seed),
        };
        let (status, record) = world.into_slot(u32::MAX, 0);
        let spawns_by_prefab = program.prefabs.iter().map(|prefab| Spawns {
            mark: Stream::seeded(0).named(&prefab.declared.name).id(),
            ..Spawns::default()
        });
        Entities {
            statuses: vec![Status {
                fate: Fate::Gone,
                ..status
            }],
            records: vec![record],
            tags: vec![Tag::default()],
            free: Vec::new(),
            spawns_by_prefab: spawns_by_prefab.collect(),
            declared: program.entities.size as u32,
            count: 0,
            made: 0,
            era: 0,
        }
    }

    /// Replaces the world's own stream, from which those of later entities follow.
    pub fn seed(&mut self, seed: u64) {
        self.records[0].stream = Stream::seeded(seed);
    }

    /// Tells an existing entity from every other, in any save: a declared one by its position, and a
    /// spawned one by its name and its random stream, which follows from who spawned it.
    #[inline]
    pub fn fingerprint(&self, entity: EntityRef) -> u64 {
        let Record { origin, stream, .. } = self.record(entity);
        if origin.spawn == 0 {
            return origin.position.into();
        }
        let mark = self.spawns_by_prefab[origin.prefab.index()].mark;
        (stream.id() ^ mark.wrapping_add(origin.spawn)) | Tag::SPAWNED
    }

    /// That of whoever has an entity's slot now.
    #[inline]
    pub fn tag(&self, entity: EntityRef) -> Tag {
        let tag = self.tags.get(entity.slot() as usize);
        tag.copied().unwrap_or_default()
    }

    /// By slot.
    pub fn tags(&self) -> &[Tag] {
        &self.tags
    }

    pub fn set_tag(&mut self, entity: EntityRef, tag: Tag) {
        self.tags[entity.slot() as usize] = tag;
    }

    pub fn reserve(&mut self, more: usize) {
        self.statuses.reserve(more);
        self.records.reserve(more);
        self.tags.reserve(more);
    }

    /// Makes an entity at the top level.
    pub fn create(&mut self, new: NewEntity) -> EntityRef {
        let origin = new.origin;
        let (slot, generation) = match origin.spawn {
            0 => (origin.position, 0),
            _ => match self.free.pop() {
                Some(slot) => (slot, self.statuses[slot as usize].generation),
                None => (self.statuses.len() as u32, 0),
            },
        };
        let (status, record) = new.into_slot(generation, self.made);
        if (slot as usize) < self.statuses.len() {
            self.statuses[slot as usize] = status;
            self.records[slot as usize] = record;
        } else {
            self.statuses.push(status);
            self.records.push(record);
            self.tags.push(Tag::default());
        }
        self.count += 1;
        self.made += 1;
        let entity = EntityRef::new(slot, generation);
        let (id, mut era) = (self.fingerprint(entity), 0);
        if origin.spawn != 0 {
            self.index_by_name(origin, entity);
            era = self.era;
        }
        self.set_tag(entity, Tag { id, era });
        entity
    }

    /// Keeps the declared entities' slots for them, so that entities can be made in any order.
    pub fn begin_restoring(&mut self) {
        let slots = self.declared as usize + 1;
        self.statuses.resize(
            slots,
            Status {
                generation: 1,
                ..self.statuses[0]
            },
        );
        self.records.resize(slots, self.records[0].clone());
        self.tags.resize(slots, Tag::default());
    }

    /// Frees the slots that were not claimed, and gives whether all spawned entities differ in name.
    pub fn end_restoring(&mut self) -> bool {
        let is_vacant = |&slot: &u32| self.statuses[slot as usize].fate == Fate::Gone;
        self.free.extend((1..=self.declared).filter(is_vacant));
        self.spawns_by_prefab.iter_mut().all(|spawns| {
            spawns.members.sort_unstable();
            spawns.members.is_sorted_by(|a, b| (a.0, a.1) < (b.0, b.1))
        })
    }

    fn index_by_name(&mut self, origin: Origin, entity: EntityRef) {
        let statuses = &self.statuses;
        let spawns = &mut self.spawns_by_prefab[origin.prefab.index()];
        if spawns.members.len() >= spawns.sweep_at {
            let lives = |e: EntityRef| statuses[e.slot() as usize].generation == e.generation();
            spawns.members.retain(|member| lives(member.2));
            spawns.sweep_at = 2 * spawns.members.len() + 16;
        }
        spawns.members.push((origin.spawn, origin.position, entity));
    }

    /// The living entity that a spawn made at a position.
    pub fn spawned(&self, origin: Origin) -> Option<EntityRef> {
        let members = &self.spawns_by_prefab[origin.prefab.index()].members;
        let key = (origin.spawn, origin.position);
        let found = members
            .binary_search_by_key(&key, |member| (member.0, member.1))
            .ok()?;
        Some(members[found].2).filter(|&entity| self.exists(entity))
    }

    /// Empties the slot of an entity that has no components, and is out of the tree.
    pub(super) fn remove(&mut self, entity: EntityRef) {
        let status = self.status_mut(entity);
        status.generation += 1;
        status.fate = Fate::Gone;
        // A slot whose generations have run out is retired, so that no old handle revives.
        if status.generation < u32::MAX {
            self.free.push(entity.slot());
        }
        self.set_tag(entity, Tag::default());
        self.count -= 1;
    }

    /// A number above 0 that changes whenever an entity is removed.
    pub fn epoch(&self) -> u64 {
        1 + self.made - self.count
    }

    /// Whether it has not been removed. It may be doomed.
    #[inline]
    pub fn exists(&self, entity: EntityRef) -> bool {
        self.status_if_exists(entity).is_some()
    }

    #[inline]
    pub fn status_if_exists(&self, entity: EntityRef) -> Option<&Status> {
        Status::of(&self.statuses, entity)
    }

    #[inline]
    pub fn statuses(&self) -> &[Status] {
        &self.statuses
    }

    #[inline]
    pub fn statuses_mut(&mut self) -> &mut [Status] {
        &mut self.statuses
    }

    /// How many slots there are, in use or not.
    pub fn slots(&self) -> usize {
        self.statuses.len()
    }

    /// Whether it is neither doomed nor gone.
    #[inline]
    pub fn is_alive(&self, entity: EntityRef) -> bool {
        self.status_if_exists(entity)
            .is_some_and(|status| status.fate == Fate::Alive)
    }

    /// The entity, or `NONE` if it has been removed.
    #[inline]
    pub fn live(&self, entity: EntityRef) -> EntityRef {
        if self.exists(entity) {
            entity
        } else {
            EntityRef::NONE
        }
    }

    #[inline]
    pub fn parent(&self, entity: EntityRef) -> EntityRef {
        Status::occupant(&self.statuses, self.status(entity).parent)
    }

    /// The entity, then its parent, and so on to the top level. `NONE` has none.
    pub fn lineage(&self, entity: EntityRef) -> impl Iterator<Item = EntityRef> {
        let chain = std::iter::successors(Some(entity), |&below| Some(self.parent(below)));
        chain.take_while(|&above| above != EntityRef::NONE)
    }

    /// Every entity that exists, in no particular order.
    pub fn iter(&self) -> impl Iterator<Item = EntityRef> {
        let slots = (0..)
            .zip(&self.statuses)
            .filter(|(_, status)| status.fate != Fate::Gone);
        slots.map(|(slot, status)| EntityRef::new(slot, status.generation))
    }

    /// Every entity that exists, oldest first.
    pub fn by_age(&self) -> Vec<EntityRef> {
        let mut all: Vec<EntityRef> = self.iter().collect();
        all.sort_unstable_by_key(|&entity| self.age(entity));
        all
    }

    #[inline]
    pub fn status(&self, entity: EntityRef) -> &Status {
        &self.statuses[entity.slot() as usize]
    }

    #[inline]
    pub fn status_mut(&mut self, entity: EntityRef) -> &mut Status {
        &mut self.statuses[entity.slot() as usize]
    }

    #[inline]
    pub fn record(&self, entity: EntityRef) -> &Record {
        &self.records[entity.slot() as usize]
    }

    #[inline]
    pub fn record_mut(&mut self, entity: EntityRef) -> &mut Record {
        &mut self.records[entity.slot() as usize]
    }

    #[inline]
    pub fn age(&self, entity: EntityRef) -> u64 {
        self.record(entity).age
    }
}
