//! A Bevy entity, its twin, for each entity of the world.
//!
//! The two sides are compared, rather than events followed: a change of parent has no event, and
//! events can be missed.

use std::collections::BTreeMap;

use bevy_ecs::component::Component;
use bevy_ecs::entity::Entity as BevyEntity;
use bevy_ecs::hierarchy::ChildOf;
use bevy_ecs::name::Name;
use bevy_ecs::world::World as Ecs;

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

/// Forgets the twins that the game has despawned, and gives the entities that they stood for.
pub(super) fn take_abandoned(ecs: &mut Ecs) -> Vec<Entity> {
    let abandoned = unlink(ecs, |ecs, _, twin| ecs.get_entity(twin).is_err());
    abandoned.into_keys().collect()
}

/// Forgets the entities that have gone, and gives their twins.
///
/// This comes before [`update`]. A spawn after a restore may have a handle equal to that of one
/// which the restore undid, and must not inherit its twin.
pub(super) fn take_departed(ecs: &mut Ecs, runtime: &Runtime<Host>) -> Departed {
    Departed(unlink(ecs, |_, entity, _| !runtime.contains(entity)))
}

/// Twins that are about to be despawned.
pub(super) struct Departed(BTreeMap<Entity, BevyEntity>);

impl Departed {
    /// The twin of an entity that is either there or among these.
    pub fn or_present(&self, ecs: &Ecs, entity: Entity) -> Option<BevyEntity> {
        twin(ecs, entity).or_else(|| self.0.get(&entity).copied())
    }

    pub fn despawn(self, ecs: &mut Ecs) {
        for twin in self.0.into_values() {
            // It may have gone with its parent.
            if let Ok(twin) = ecs.get_entity_mut(twin) {
                twin.despawn();
            }
        }
    }
}

fn unlink(
    ecs: &mut Ecs,
    is_chosen: impl Fn(&Ecs, Entity, BevyEntity) -> bool,
) -> BTreeMap<Entity, BevyEntity> {
    let links = ecs.resource::<Loom>().links.iter();
    let chosen: BTreeMap<Entity, BevyEntity> = links
        .map(|(&entity, link)| (entity, link.twin))
        .filter(|&(entity, twin)| is_chosen(ecs, entity, twin))
        .collect();
    for entity in chosen.keys() {
        ecs.resource_mut::<Loom>().links.remove(entity);
    }
    chosen
}

/// Gives each entity a twin with its name and parent. Parents come first, so no loop is ever made.
pub(super) fn update(ecs: &mut Ecs, runtime: &Runtime<Host>) {
    for entity in runtime.entities() {
        let (Ok(name), Ok(parent)) = (runtime.name(entity), runtime.parent(entity)) else {
            continue;
        };
        let parent = parent.and_then(|parent| twin(ecs, parent));
        let (twin, is_new, is_renamed, has_moved) = match ecs.resource::<Loom>().links.get(&entity)
        {
            Some(link) => (link.twin, false, link.name != name, link.parent != parent),
            None => (ecs.spawn_empty().id(), true, true, parent.is_some()),
        };
        if !is_renamed && !has_moved {
            continue;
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
