//! Finding what has changed, in the world and in Bevy.

use std::mem;
use std::sync::{Arc, Mutex, PoisonError};

use bevy_ecs::change_detection::Tick;
use bevy_ecs::component::Component;
use bevy_ecs::entity::Entity as BevyEntity;
use bevy_ecs::entity_disabling::DefaultQueryFilters;
use bevy_ecs::lifecycle::Remove;
use bevy_ecs::observer::On;
use bevy_ecs::query::{Changed, FilteredAccess, QueryBuilder, QueryState};
use bevy_ecs::world::World as Ecs;

use super::{Host, Loom, WorldEntity};
use crate::{Entity, Runtime, Tracker};

/// A tracker that is made again after a reload, or for another runtime.
///
/// Events would not do: the game may take them, and would be sent the plugin's with its own.
#[derive(Default)]
pub(super) struct Follower(Option<Tracker>);

impl Follower {
    /// The entities that may have changed in the world. When a tracker is lost, that is all of them.
    pub fn changed(
        &mut self,
        ecs: &Ecs,
        runtime: &Runtime<Host>,
        track: impl FnOnce() -> Option<Tracker>,
    ) -> Vec<Entity> {
        let mut all = Vec::new();
        if let Some(tracker) = &mut self.0 {
            match runtime.changed(tracker) {
                Ok(changed) => return changed,
                Err(_) => all.extend(ecs.resource::<Loom>().links.keys()),
            }
        }
        self.0 = track();
        if let Some(tracker) = &mut self.0 {
            all.extend(runtime.changed(tracker).unwrap_or_default());
        }
        all
    }
}

/// The twins that have lost a Bevy component, if only by being despawned, each with its entity.
///
/// Bevy's `RemovedComponents` would forget them between two frames of a slow world.
pub(super) struct Removals(Arc<Mutex<Vec<(BevyEntity, Entity)>>>);

impl Removals {
    pub fn of<T: Component>(ecs: &mut Ecs) -> Removals {
        let removals = Removals(Arc::default());
        let shared = removals.0.clone();
        ecs.add_observer(move |removal: On<Remove<T>>, ecs: &Ecs| {
            if let Some(entity) = ecs.get::<WorldEntity>(removal.entity) {
                let mut noted = shared.lock().unwrap_or_else(PoisonError::into_inner);
                noted.push((removal.entity, entity.get()));
            }
        });
        removals
    }

    pub fn take(&self) -> Vec<(BevyEntity, Entity)> {
        mem::take(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

/// The Bevy entities whose `T` has been marked as changed.
pub(super) struct Writes<T: Component> {
    /// Made at its first use, when every plugin has said what disables an entity.
    query: Option<QueryState<BevyEntity, Changed<T>>>,
    since: Tick,
}

impl<T: Component> Writes<T> {
    pub fn new(ecs: &mut Ecs) -> Writes<T> {
        Writes {
            query: None,
            since: ecs.increment_change_tick(),
        }
    }

    /// Those since the last call, in order.
    pub fn take(&mut self, ecs: &mut Ecs) -> Vec<BevyEntity> {
        let query = self.query.get_or_insert_with(|| even_if_disabled(ecs));
        let mut written: Vec<BevyEntity> =
            ecs.last_change_tick_scope(self.since, |ecs| query.iter(ecs).collect());
        self.since = ecs.increment_change_tick();
        written.sort_unstable();
        written
    }

    /// Leaves out what the plugin has written since [`Writes::take`]. If the tick has moved, an
    /// observer has run, and may have written too.
    pub fn skip_own(&mut self, ecs: &mut Ecs) {
        if ecs.change_tick().get() == self.since.get().wrapping_add(1) {
            self.since = ecs.increment_change_tick();
        }
    }
}

fn even_if_disabled<T: Component>(ecs: &mut Ecs) -> QueryState<BevyEntity, Changed<T>> {
    let mut access = FilteredAccess::default();
    let filters = ecs.get_resource::<DefaultQueryFilters>().into_iter();
    for id in filters.flat_map(|it| it.disabling_ids()) {
        // As `Allow` does, for a component that is known only by its ID.
        access.access_mut().add_archetypal(id);
    }
    let mut builder = QueryBuilder::new(ecs);
    builder.extend_access(access);
    builder.build()
}
