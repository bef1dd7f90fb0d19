//! A Bevy entity, its twin, for each entity of the world.

use std::collections::{BTreeMap, BTreeSet};
use std::{iter, mem};

use bevy_ecs::component::Component;
use bevy_ecs::entity::Entity as BevyEntity;
use bevy_ecs::hierarchy::ChildOf;
use bevy_ecs::name::Name;
use bevy_ecs::world::World as Ecs;

use super::changes::{Follower, Removals};
use super::{Host, Loom};
use crate::{Entity, Runtime};

/// Marks a Bevy entity that stands for an entity of the world.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[component(immutable)]
pub struct WorldEntity(Entity);

impl WorldEntity {
    /// The world's handle.
    pub fn get(self) -> Entity {
        self.0
    }
}

/// A twin, with what it was last given. The game's own changes to those last until the world's.
pub(super) struct Link {
    pub twin: BevyEntity,
    name: String,
    parent: Option<BevyEntity>,
}

pub(super) fn twin(ecs: &Ecs, entity: Entity) -> Option<BevyEntity> {
    ecs.resource::<Loom>().bevy_entity(entity)
}

/// The handle that has a twin, and that twin. A stale handle may be equal to the one that is good.
pub(super) fn pair(ecs: &Ecs, entity: Entity) -> Option<(Entity, BevyEntity)> {
    let found = ecs.resource::<Loom>().links.get_key_value(&entity);
    found.map(|(&entity, link)| (entity, link.twin))
}

/// Keeps the links that [`Loom`] holds up to date.
pub(super) struct Linker {
    follower: Follower,
    removals: Removals,
    /// Twins that have lost their `WorldEntity`, so that no despawn of theirs will be heard of.
    unmarked: BTreeSet<(Entity, BevyEntity)>,
    /// Those whose twins the game has despawned since the last update.
    abandoned: Vec<Entity>,
}

impl Linker {
    pub fn new(ecs: &mut Ecs) -> Linker {
        Linker {
            follower: Follower::default(),
            removals: Removals::of::<WorldEntity>(ecs),
            unmarked: BTreeSet::new(),
            abandoned: Vec::new(),
        }
    }

    /// Forgets the twins that the game has despawned, and gives the entities that they stood for.
    pub fn take_abandoned(&mut self, ecs: &mut Ecs) -> Vec<Entity> {
        let removals = self.removals.take().into_iter();
        self.unmarked
            .extend(removals.map(|(twin, entity)| (entity, twin)));
        self.unmarked
            .retain(|&(entity, unmarked)| twin(ecs, entity) == Some(unmarked));
        let despawned = (self.unmarked.iter()).filter(|(_, twin)| ecs.get_entity(*twin).is_err());
        let abandoned: Vec<Entity> = despawned.map(|&(entity, _)| entity).collect();
        for entity in &abandoned {
            ecs.resource_mut::<Loom>().links.remove(entity);
        }
        self.abandoned.extend(&abandoned);
        abandoned
    }

    /// Gives each entity a twin with its name and parent, and gives the twins of those that have gone.
    pub fn update(&mut self, ecs: &mut Ecs, runtime: &Runtime<Host>) -> Departed {
        let track = || Some(runtime.track_entities());
        let mut changed = self.follower.changed(ecs, runtime, track);
        // A halt or a restore may have kept one in the world, and then it gets a new twin.
        for entity in mem::take(&mut self.abandoned) {
            if let Ok(children) = runtime.children(entity) {
                changed.push(entity);
                changed.extend(children);
            }
        }
        // These go first. A spawn after a restore may have a handle equal to that of one which the
        // restore undid, and must not inherit its twin.
        let mut departed = BTreeMap::new();
        for &entity in &changed {
            if let Some((linked, twin)) = pair(ecs, entity)
                && !runtime.contains(linked)
            {
                ecs.resource_mut::<Loom>().links.remove(&linked);
                departed.insert(linked, twin);
            }
        }
        changed.retain(|&entity| runtime.contains(entity));
        // With parents first, no loop is ever made.
        changed.sort_by_cached_key(|&it| (depth(runtime, it), runtime.order(it).ok()));
        for entity in changed {
            link(ecs, runtime, entity);
            // An observer may have despawned it before it could be marked.
            let lost = twin(ecs, entity).filter(|&twin| ecs.get_entity(twin).is_err());
            self.unmarked.extend(lost.map(|twin| (entity, twin)));
        }
        Departed(departed)
    }
}

/// Twins that are about to be despawned.
pub(super) struct Departed(BTreeMap<Entity, BevyEntity>);

impl Departed {
    /// The twin of an entity that is either there or among these.
    pub fn or_present(
        &self,
        ecs: &Ecs,
        runtime: &Runtime<Host>,
        entity: Entity,
    ) -> Option<BevyEntity> {
        match runtime.contains(entity) {
            true => twin(ecs, entity),
            false => self.0.get(&entity).copied(),
        }
    }

    pub fn twins(&self) -> impl Iterator<Item = BevyEntity> {
        self.0.values().copied()
    }

    pub fn despawn(self, ecs: &mut Ecs) {
        for twin in self.twins() {
            // It may have gone with its parent.
            if let Ok(twin) = ecs.get_entity_mut(twin) {
                twin.despawn();
            }
        }
    }
}

fn depth(runtime: &Runtime<Host>, entity: Entity) -> usize {
    iter::successors(Some(entity), |&it| runtime.parent(it).ok().flatten()).count()
}

fn link(ecs: &mut Ecs, runtime: &Runtime<Host>, entity: Entity) {
    let (Ok(name), Ok(parent)) = (runtime.name(entity), runtime.parent(entity)) else {
        return;
    };
    let parent = parent.and_then(|parent| twin(ecs, parent));
    let (twin, is_new, is_renamed, has_moved) = match ecs.resource::<Loom>().links.get(&entity) {
        Some(link) => (link.twin, false, link.name != name, link.parent != parent),
        None => (ecs.spawn_empty().id(), true, true, parent.is_some()),
    };
    if !is_renamed && !has_moved {
        return;
    }
    let link = Link {
        twin,
        name: name.clone(),
        parent,
    };
    ecs.resource_mut::<Loom>().links.insert(entity, link);
    if has_moved {
        set_parent(ecs, twin, parent);
    }
    if is_renamed && let Ok(mut twin) = ecs.get_entity_mut(twin) {
        twin.insert(Name::new(name));
    }
    // Last, so that an observer of it finds the rest.
    if is_new && let Ok(mut twin) = ecs.get_entity_mut(twin) {
        twin.insert(WorldEntity(entity));
    }
}

fn set_parent(ecs: &mut Ecs, twin: BevyEntity, parent: Option<BevyEntity>) {
    let parent = parent.filter(|&parent| ecs.get_entity(parent).is_ok());
    if let Ok(mut twin) = ecs.get_entity_mut(twin) {
        match parent {
            Some(parent) => twin.insert(ChildOf(parent)),
            None => twin.remove::<ChildOf>(),
        };
    }
}
