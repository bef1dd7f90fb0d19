//! The plugin and its settings.

use std::any::TypeId;
use std::fmt;
use std::sync::Arc;

use bevy_app::{App, FixedUpdate, Plugin, PreStartup, PreUpdate};
use bevy_asset::{AssetPath, AssetTrackingSystems};
use bevy_ecs::component::Component;
use bevy_ecs::schedule::{IntoScheduleConfigs, SystemSet};
use bevy_ecs::world::World as Ecs;
use bevy_time::common_conditions::on_real_timer;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::driver::{self, Driver, Setup};
use super::messages::Relay;
use super::mirror::{Mirror, OneWay, TwoWay};
use super::states::{StateMirror, StatesAs};
use super::{Host, LOG, LoadFailed, Loom, WorldEvent, WorldMods, asset, folders};
use crate::{Builder, Limits};

type NewMirror = fn(&mut Ecs, &str) -> Box<dyn Mirror>;
type NewStateMirror = fn(&mut App, &str) -> Box<dyn StateMirror>;

/// Runs a world in an app. Add it after Bevy's `AssetPlugin` and `TimePlugin`.
#[must_use]
pub struct WorldloomPlugin {
    root: AssetPath<'static>,
    mods: WorldMods,
    limits: Limits,
    setups: Vec<Setup>,
    mirrors: Vec<(String, NewMirror)>,
    states: Vec<(String, TypeId, NewStateMirror)>,
    relays: Vec<Relay>,
}

/// The plugin's systems, to order others by.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum WorldloomSystems {
    /// In `PreUpdate`: starts the world, or reloads it.
    Load,
    /// In `FixedUpdate`: brings the game's changes in, runs one frame, and brings the world's out.
    Step,
}

impl WorldloomPlugin {
    /// Runs the world whose root file is this asset.
    pub fn new(root: impl Into<AssetPath<'static>>) -> WorldloomPlugin {
        WorldloomPlugin {
            root: root.into(),
            mods: WorldMods::default(),
            limits: Limits::default(),
            setups: Vec::new(),
            mirrors: Vec::new(),
            states: Vec::new(),
            relays: Vec::new(),
        }
    }

    /// Adds a mod's root file or a folder of mods, from any asset source, as
    /// [`Loader::mods`](crate::Loader::mods) does. The resource [`WorldMods`] changes the list later.
    pub fn mods(mut self, path: impl Into<AssetPath<'static>>) -> WorldloomPlugin {
        self.mods.paths.push(path.into());
        self
    }

    /// Leaves out the mod of this name.
    pub fn without(mut self, name: impl Into<String>) -> WorldloomPlugin {
        self.mods.without.insert(name.into());
        self
    }

    /// Loads and runs worlds with other limits.
    pub fn limits(self, limits: Limits) -> WorldloomPlugin {
        WorldloomPlugin { limits, ..self }
    }

    /// Binds host functions, or changes any other setting of the runtime. It is called for each
    /// attempt to start, after any that were given earlier.
    pub fn setup(
        mut self,
        setup: impl Fn(Builder<Host>) -> Builder<Host> + Send + Sync + 'static,
    ) -> WorldloomPlugin {
        self.setups.push(Arc::new(setup));
        self
    }

    /// Keeps a copy of a component, as a `T`, on each entity that has it. The copy is written only
    /// when it differs, so a system's change to it is undone.
    ///
    /// Types are as for [`Runtime::extract`](crate::Runtime::extract). A unit struct fits any component.
    pub fn mirror<T>(mut self, component: &str) -> WorldloomPlugin
    where
        T: Component + DeserializeOwned + PartialEq,
    {
        let new: NewMirror = |ecs, component| Box::new(OneWay::<T>::new(ecs, component));
        self.mirrors.push((component.to_owned(), new));
        self
    }

    /// As [`WorldloomPlugin::mirror`], but the fields that a system changes are stored in the world
    /// before its next frame. A change that the world refuses is logged and put back.
    ///
    /// `T` holds each field's [base](crate::Runtime::get_base), so no modifier is ever stored. A
    /// field with a formula cannot be written, and is shown with its modifiers.
    pub fn mirror_both_ways<T>(mut self, component: &str) -> WorldloomPlugin
    where
        T: Component + DeserializeOwned + Serialize + Clone + PartialEq,
    {
        let new: NewMirror = |ecs, component| Box::new(TwoWay::<T>::new(ecs, component));
        self.mirrors.push((component.to_owned(), new));
        self
    }

    /// Shows a component's states: as an [`ActiveStates<S>`](super::ActiveStates) on each entity
    /// that has it, and as an [`Entered<S>`](super::Entered) or a [`Left<S>`](super::Left) for
    /// each change.
    ///
    /// `S` is read from a state's name. An enum may leave states out, and a `String` or a struct
    /// around one takes them all. Each component needs a type of its own.
    pub fn states<S>(mut self, component: &str) -> WorldloomPlugin
    where
        S: DeserializeOwned + Clone + PartialEq + Send + Sync + 'static,
    {
        let new: NewStateMirror = |app, component| Box::new(StatesAs::<S>::new(app, component));
        self.states
            .push((component.to_owned(), TypeId::of::<S>(), new));
        self
    }

    /// Writes each telegram of a message as a [`Heard<T>`](super::Heard), whoever sends it.
    pub fn telegram<T>(mut self, message: &str) -> WorldloomPlugin
    where
        T: DeserializeOwned + Send + Sync + 'static,
    {
        self.relays.push(Relay::new::<T>(message));
        self
    }

    fn state_mirrors(&self, app: &mut App) -> Vec<Box<dyn StateMirror>> {
        let mut mirrors = Vec::new();
        for (at, (component, ty, new)) in self.states.iter().enumerate() {
            match self.states[..at].iter().find(|earlier| earlier.1 == *ty) {
                None => mirrors.push(new(app, component)),
                Some((other, ..)) if other == component => {}
                Some((other, ..)) => log::error!(
                    target: LOG,
                    "the states of `{component}` are not shown: they need another type than those of `{other}`"
                ),
            }
        }
        mirrors
    }
}

impl Plugin for WorldloomPlugin {
    fn build(&self, app: &mut App) {
        asset::register(app, self.root.clone(), self.limits);
        for relay in &self.relays {
            (relay.register)(app);
        }
        let states = self.state_mirrors(app);
        let ecs = app.world_mut();
        let mirrors = self.mirrors.iter().map(|(name, new)| new(ecs, name));
        let mirrors = mirrors.collect();
        let (setups, relays) = (self.setups.clone(), self.relays.clone());
        let driver = Driver::new(ecs, setups, mirrors, states, relays);

        let watch = folders::watch.run_if(on_real_timer(folders::INTERVAL));
        let load = (driver::load, watch)
            .chain()
            .in_set(WorldloomSystems::Load)
            .after(AssetTrackingSystems);
        app.insert_resource(driver)
            .insert_resource(Loom::new())
            .insert_resource(self.mods.clone())
            .add_message::<WorldEvent>()
            .add_message::<LoadFailed>()
            // Not at once, since a later plugin may embed the files.
            .add_systems(PreStartup, driver::request)
            .add_systems(PreUpdate, load)
            .add_systems(FixedUpdate, driver::step.in_set(WorldloomSystems::Step));
    }
}

impl fmt::Debug for WorldloomPlugin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("WorldloomPlugin")
            .field("root", &self.root)
            .finish_non_exhaustive()
    }
}
