//! The resource through which systems reach the world.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Mutex, PoisonError};

use bevy_asset::Handle;
use bevy_ecs::entity::Entity as BevyEntity;
use bevy_ecs::resource::Resource;

use super::links::Link;
use super::{Host, WorldAsset};
use crate::{Entity, Error, Runtime, Telegram};

pub(super) type Deferred = Box<dyn FnOnce(&mut Runtime<Host>) -> Result<(), Error> + Send>;

/// The running world. The resource is there from the first, and the runtime once it has started.
#[derive(Resource)]
pub struct Loom {
    pub(super) asset: Handle<WorldAsset>,
    pub(super) links: BTreeMap<Entity, Link>,
    /// A resource has to be `Sync`. This is only reached through `&mut`, so it is never locked.
    unshared: Mutex<Unshared>,
}

#[derive(Default)]
pub(super) struct Unshared {
    pub runtime: Option<Runtime<Host>>,
    pub deferred: Vec<Deferred>,
}

impl Loom {
    pub(super) fn new() -> Loom {
        Loom {
            asset: Handle::default(),
            links: BTreeMap::new(),
            unshared: Mutex::default(),
        }
    }

    pub(super) fn unshared(&mut self) -> &mut Unshared {
        self.unshared
            .get_mut()
            .unwrap_or_else(PoisonError::into_inner)
    }

    /// The runtime, for calls that are answered at once. Leave its stepping and its events to the
    /// plugin.
    ///
    /// It is `None` until the world has started, and inside the closures, hooks and observers that
    /// the plugin's own work sets off.
    pub fn runtime(&mut self) -> Option<&mut Runtime<Host>> {
        self.unshared().runtime.as_mut()
    }

    /// Sends a telegram before the next frame. A refusal is logged.
    pub fn send(&mut self, telegram: Telegram) {
        self.defer(move |runtime| runtime.send(&telegram).map(drop));
    }

    /// Calls the runtime before the next frame, when closures can [reach](Host::with_ecs) Bevy's
    /// `World`. Calls keep their order, and wait for the world to start. An `Err` is logged.
    pub fn defer(
        &mut self,
        action: impl FnOnce(&mut Runtime<Host>) -> Result<(), Error> + Send + 'static,
    ) {
        self.unshared().deferred.push(Box::new(action));
    }

    /// The Bevy entity that stands for an entity of the world. For the other way there is the
    /// component [`WorldEntity`](super::WorldEntity).
    pub fn bevy_entity(&self, entity: Entity) -> Option<BevyEntity> {
        self.links.get(&entity).map(|link| link.twin)
    }

    /// The world's files as they were last loaded, with their problems.
    pub fn asset(&self) -> &Handle<WorldAsset> {
        &self.asset
    }
}

impl fmt::Debug for Loom {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Loom")
            .field("asset", &self.asset)
            .finish_non_exhaustive()
    }
}
