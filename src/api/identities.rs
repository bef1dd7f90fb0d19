//! Between the game's handles and what they stand for in a running world.
//!
//! A restore or a reload moves entities to other slots, and a reload renumbers what is declared.
//! A handle holds a number that outlasts both, and this keeps the tables for it.

use std::collections::BTreeMap;
use std::marker::PhantomData;

use super::handle::RuntimeId;
use super::members::Members;
use super::{Entity, Error, ErrorKind, Field, Function, Timer};
use crate::program::{FieldId, Program};
use crate::run::View;
use crate::state::Tag;
use crate::value::{EntityRef, FunctionId};

#[derive(Clone)]
pub(super) struct Identities {
    runtime: RuntimeId,
    /// How often a restore or a reload has replaced the state.
    era: u32,
    /// By position, the identity of each declared entity. Until a reload it is the position.
    declared: Vec<u64>,
    /// The identity of each spawned entity whose tag a reload has changed, by that tag.
    retagged: BTreeMap<u64, u64>,
    /// The highest identity that a declared entity has had.
    last_declared: u64,
    /// The entities that came with the last replacement, sorted by identity.
    carried: Vec<Carried>,
    /// A restore rewinds the timer counter, so later IDs are reused. For an era, this has the
    /// highest ID that no restore since has rewound past. Both numbers rise along the list.
    timer_cuts: Vec<(u32, u64)>,
    fields: Members,
    functions: Members,
}

#[derive(Clone, Copy)]
struct Carried {
    identity: u64,
    reference: EntityRef,
    /// The first era whose handles are valid. An older one with this identity names an
    /// entity whose spawn a restore has undone.
    since: u32,
}

#[cold]
fn stale(what: &str) -> Error {
    Error::new(
        ErrorKind::StaleHandle,
        format!("this {what} has been removed"),
    )
}

impl Identities {
    pub fn new(program: &Program) -> Identities {
        Identities {
            runtime: RuntimeId::fresh(),
            era: 0,
            declared: Vec::new(),
            retagged: BTreeMap::new(),
            last_declared: program.entities.size,
            carried: Vec::new(),
            timer_cuts: Vec::new(),
            fields: Members::default(),
            functions: Members::default(),
        }
    }

    #[inline]
    fn check_own(&self, runtime: RuntimeId) -> Result<(), Error> {
        let foreign = || Error::new(ErrorKind::ForeignHandle, "this handle is another runtime's");
        (runtime == self.runtime).then_some(()).ok_or_else(foreign)
    }

    #[inline]
    fn identity(&self, tag: Tag) -> u64 {
        let position = usize::try_from(tag.0).ok();
        position
            .and_then(|at| self.declared.get(at))
            .or_else(|| self.retagged.get(&tag.0))
            .copied()
            .unwrap_or(tag.0)
    }

    /// The handle of an entity, which may since have been removed.
    #[inline]
    pub fn entity(&self, reference: EntityRef, tag: Tag) -> Entity {
        Entity {
            runtime: self.runtime,
            identity: self.identity(tag),
            reference: reference.0,
            era: self.era,
        }
    }

    fn carried(&self, identity: u64) -> Option<Carried> {
        let at = self
            .carried
            .binary_search_by_key(&identity, |carried| carried.identity);
        at.ok().map(|at| self.carried[at])
    }

    #[inline]
    pub fn reference(&self, view: View, entity: Entity) -> Result<EntityRef, Error> {
        self.check_own(entity.runtime)?;
        let entities = &view.state.entities;
        let reference = match entity.era == self.era {
            true => Some(EntityRef(entity.reference)),
            false => self
                .carried(entity.identity)
                .filter(|it| it.since <= entity.era)
                .map(|it| it.reference),
        };
        let is_it = |&found: &EntityRef| {
            entities.exists(found) && self.identity(entities.tag(found)) == entity.identity
        };
        reference.filter(is_it).ok_or_else(|| stale("entity"))
    }

    pub fn timer(&self, id: u64) -> Timer {
        Timer {
            runtime: self.runtime,
            id,
            era: self.era,
        }
    }

    pub fn timer_id(&self, timer: Timer) -> Result<u64, Error> {
        self.check_own(timer.runtime)?;
        let later = &self.timer_cuts[self.timer_cuts.partition_point(|cut| cut.0 < timer.era)..];
        let has_lasted = later.first().is_none_or(|cut| timer.id <= cut.1);
        let undone = || {
            Error::new(
                ErrorKind::StaleHandle,
                "this timer was set after the save that has been restored",
            )
        };
        has_lasted.then_some(timer.id).ok_or_else(undone)
    }

    pub fn field<T>(&self, id: FieldId) -> Field<T> {
        Field {
            runtime: self.runtime,
            number: self.fields.number(id.0),
            ty: PhantomData,
        }
    }

    #[inline]
    pub fn field_id<T>(&self, field: Field<T>) -> Result<FieldId, Error> {
        self.check_own(field.runtime)?;
        self.fields
            .id(field.number)
            .map(FieldId)
            .ok_or_else(|| stale("field"))
    }

    pub fn function(&self, id: FunctionId) -> Function {
        Function {
            runtime: self.runtime,
            number: self.functions.number(id.0),
        }
    }

    pub fn function_id(&self, function: Function) -> Result<FunctionId, Error> {
        self.check_own(function.runtime)?;
        self.functions
            .id(function.number)
            .map(FunctionId)
            .ok_or_else(|| stale("function"))
    }

    /// Follows a change of files. `successors` gives each old declared entity's new position.
    pub fn follow_reload(&mut self, old: &Program, new: &Program, successors: &[Option<u32>]) {
        let mut declared = vec![0; new.entities.size as usize + 1];
        for (position, successor) in (1..).zip(successors) {
            if let Some(successor) = successor {
                declared[*successor as usize] = self.identity(Tag(position));
            }
        }
        for identity in declared
            .iter_mut()
            .skip(1)
            .filter(|identity| **identity == 0)
        {
            self.last_declared += 1;
            *identity = self.last_declared;
        }
        self.declared = declared;
        self.fields.follow_fields(old, new);
        self.functions.follow_functions(old, new);
    }

    /// Follows spawned entities into the prefab that theirs has been merged with. The two lists
    /// have the same entities, before and after a reload.
    pub fn follow_merges(&mut self, before: &[Entity], after: &[EntityRef], view: View) {
        let entities = &view.state.entities;
        for (old, &new) in before.iter().zip(after) {
            let tag = entities.exists(new).then(|| entities.tag(new));
            if let Some(tag) = tag.filter(|&tag| self.identity(tag) != old.identity) {
                self.retagged.insert(tag.0, old.identity);
            }
        }
    }

    /// Every entity, oldest first.
    pub fn all_entities(&self, view: View) -> Vec<Entity> {
        let entities = &view.state.entities;
        let all = entities.by_age().into_iter();
        all.map(|entity| self.entity(entity, entities.tag(entity)))
            .collect()
    }

    /// Follows a replacement of the state, which had the entities `before`.
    pub fn follow_restore(&mut self, before: &[Entity], view: View) {
        let since = |entity: &Entity| match self.carried(entity.identity) {
            Some(carried) if carried.reference.0 == entity.reference => carried.since,
            _ => self.era,
        };
        let spawned = before
            .iter()
            .filter(|entity| Tag(entity.identity).is_spawned());
        let known: BTreeMap<u64, u32> = spawned
            .map(|entity| (entity.identity, since(entity)))
            .collect();
        let carried = self.all_entities(view).into_iter().map(|entity| Carried {
            identity: entity.identity,
            reference: EntityRef(entity.reference),
            since: known.get(&entity.identity).copied().unwrap_or(0),
        });
        self.carried = carried.collect();
        self.carried
            .sort_unstable_by_key(|carried| carried.identity);

        let ids = view.state.timers.ids();
        self.timer_cuts
            .truncate(self.timer_cuts.partition_point(|cut| cut.1 < ids));
        self.timer_cuts.push((self.era, ids));
        self.era = self.era.wrapping_add(1);
    }
}
