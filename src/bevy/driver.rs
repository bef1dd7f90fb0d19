//! Starting, stepping and reloading the world.

use std::mem;
use std::sync::Arc;

use bevy_asset::{AssetServer, Assets};
use bevy_ecs::resource::Resource;
use bevy_ecs::system::{Res, ResMut};
use bevy_ecs::world::{Mut, World as Ecs};
use bevy_time::{Fixed, Time, Virtual};

use super::asset::Request;
use super::host::Shelf;
use super::links::Linker;
use super::messages::{self, Relay};
use super::mirror::Mirror;
use super::states::StateMirror;
use super::{Host, LOG, LoadFailed, Loom, WorldAsset, WorldMods};
use crate::{Builder, Diagnostics, Error, ErrorKind, Loss, Runtime, World};

pub(super) type Setup = Arc<dyn Fn(Builder<Host>) -> Builder<Host> + Send + Sync>;

#[derive(Resource)]
pub(super) struct Driver {
    setups: Vec<Setup>,
    linker: Linker,
    mirrors: Vec<Box<dyn Mirror>>,
    states: Vec<Box<dyn StateMirror>>,
    relays: Vec<Relay>,
    shelf: Arc<Shelf>,
    /// The load that was last tried, whether or not it could be used.
    tried: Option<WorldAsset>,
    has_logged_halt: bool,
}

/// Asks for the first load.
pub(super) fn request(
    server: Res<AssetServer>,
    request: Res<Request>,
    mods: Res<WorldMods>,
    mut loom: ResMut<Loom>,
) {
    request.mods().clone_from(&mods);
    loom.asset = server.load(request.asset.clone());
}

fn request_again(ecs: &Ecs) {
    let request = ecs.resource::<Request>();
    request.mods().clone_from(ecs.resource::<WorldMods>());
    ecs.resource::<AssetServer>().reload(request.asset.clone());
}

/// Takes up the files whenever they have been loaded.
pub(super) fn load(ecs: &mut Ecs) {
    let has_other_mods = *ecs.resource::<Request>().mods() != *ecs.resource::<WorldMods>();
    if has_other_mods {
        request_again(ecs);
    }
    with_driver(ecs, |driver, ecs, runtime| {
        let is_changed = driver.take_up_files(ecs, runtime);
        // No frame will come to do this, and a pause menu is where a save is restored.
        let is_paused = ecs.resource::<Time<Virtual>>().is_paused();
        if let Some(runtime) = runtime {
            if is_paused {
                driver.hear_game(ecs, runtime);
            }
            if is_paused || is_changed {
                driver.show(ecs, runtime);
            }
        }
    });
}

/// Runs one frame.
pub(super) fn step(ecs: &mut Ecs) {
    with_driver(ecs, |driver, ecs, runtime| {
        let Some(runtime) = runtime else { return };
        driver.hear_game(ecs, runtime);
        let stepped = driver.shelf.lend(ecs, || runtime.step());
        driver.show(ecs, runtime);
        let was_halted = mem::replace(&mut driver.has_logged_halt, stepped.is_err());
        if let Err(halt) = stepped
            && !was_halted
        {
            log::error!(target: LOG, "{halt}");
        }
    });
}

/// `Loom` stays in place without its runtime, for closures and observers to use.
fn with_driver(
    ecs: &mut Ecs,
    action: impl FnOnce(&mut Driver, &mut Ecs, &mut Option<Runtime<Host>>),
) {
    let mut runtime = ecs.resource_mut::<Loom>().unshared().runtime.take();
    ecs.resource_scope(|ecs, mut driver: Mut<Driver>| action(&mut driver, ecs, &mut runtime));
    ecs.resource_mut::<Loom>().unshared().runtime = runtime;
}

impl Driver {
    pub fn new(
        ecs: &mut Ecs,
        setups: Vec<Setup>,
        mirrors: Vec<Box<dyn Mirror>>,
        states: Vec<Box<dyn StateMirror>>,
        relays: Vec<Relay>,
    ) -> Driver {
        Driver {
            setups,
            linker: Linker::new(ecs),
            mirrors,
            states,
            relays,
            shelf: Arc::default(),
            tried: None,
            has_logged_halt: false,
        }
    }

    fn new_load(&mut self, ecs: &Ecs) -> Option<WorldAsset> {
        let assets = ecs.resource::<Assets<WorldAsset>>();
        let asset = assets.get(&ecs.resource::<Loom>().asset)?;
        let tried = self.tried.replace(asset.clone());
        let is_new = tried.is_none_or(|tried| !tried.is_same_load(asset));
        // Loads may end in any order, so one for an earlier list may have replaced the one wanted.
        if is_new && asset.mods() != ecs.resource::<WorldMods>() {
            request_again(ecs);
            return None;
        }
        is_new.then(|| asset.clone())
    }

    /// Gives whether the world has started or been reloaded.
    fn take_up_files(&mut self, ecs: &mut Ecs, runtime: &mut Option<Runtime<Host>>) -> bool {
        let Some(asset) = self.new_load(ecs) else {
            return false;
        };
        let outcome = match asset.world() {
            Ok(world) => self.run(ecs, runtime, world).map_err(|why| refused(&why)),
            Err(problems) => Err(broken(problems)),
        };
        let Err(failure) = outcome else { return true };
        let consequence = match runtime {
            Some(_) => "the world keeps its old files",
            None => "the world cannot start",
        };
        log::error!(target: LOG, "{consequence}:\n{}", failure.reason);
        ecs.write_message(failure);
        false
    }

    fn run(
        &mut self,
        ecs: &mut Ecs,
        runtime: &mut Option<Runtime<Host>>,
        world: &World,
    ) -> Result<(), Error> {
        if !world.warnings().is_empty() {
            log::warn!(target: LOG, "{}", world.warnings());
        }
        let old_rate = runtime.as_ref().map(|old| old.world().tick_rate());
        let has_halted = runtime.as_mut().is_some_and(|runtime| runtime.is_halted());
        match runtime.as_mut() {
            Some(running) if !has_halted => self.reload(ecs, running, world)?,
            Some(halted) => {
                *halted = self.start(ecs, world)?;
                log::info!(target: LOG, "the world had halted, and starts again");
            }
            None => *runtime = Some(self.start(ecs, world)?),
        }
        if old_rate != Some(world.tick_rate()) {
            let mut time = ecs.resource_mut::<Time<Fixed>>();
            time.set_timestep_hz(world.tick_rate().into());
        }
        self.has_logged_halt = false;
        for mirror in &mut self.mirrors {
            mirror.forget_complaints();
        }
        for states in &mut self.states {
            states.forget_complaints();
        }
        Ok(())
    }

    fn start(&mut self, ecs: &mut Ecs, world: &World) -> Result<Runtime<Host>, Error> {
        let mut builder = Runtime::builder(world, self.shelf.host());
        for setup in &self.setups {
            builder = setup(builder);
        }
        for relay in &mut self.relays {
            if relay.meet(world) {
                builder = builder.watch(&relay.message);
            }
        }
        for component in self.with_states_shown(world) {
            builder = builder.watch_states(component);
        }
        self.shelf.lend(ecs, || builder.start())
    }

    fn with_states_shown<'a>(&'a self, world: &'a World) -> impl Iterator<Item = &'a str> {
        let components = self.states.iter().map(|states| states.component());
        components.filter(|&component| world.component(component).is_some())
    }

    fn reload(
        &mut self,
        ecs: &mut Ecs,
        runtime: &mut Runtime<Host>,
        world: &World,
    ) -> Result<(), Error> {
        self.store(ecs, runtime);
        let changes = self
            .shelf
            .lend(ecs, || runtime.reload(world, Loss::Allow))?;
        log::info!(target: LOG, "reloaded the world");
        for change in changes {
            match change.is_loss() {
                true => log::warn!(target: LOG, "{change}"),
                false => log::info!(target: LOG, "{change}"),
            }
        }
        for relay in &mut self.relays {
            if relay.meet(world) {
                runtime.watch(&relay.message)?;
            }
        }
        Ok(())
    }

    /// Brings all that systems have done and asked for to the world.
    fn hear_game(&mut self, ecs: &mut Ecs, runtime: &mut Runtime<Host>) {
        // The game may have ended a watch, or put in other files or another runtime.
        for component in self.with_states_shown(&runtime.world().clone()) {
            log_refusal(runtime.watch_states(component));
        }
        self.store(ecs, runtime);
        let deferred = mem::take(&mut ecs.resource_mut::<Loom>().unshared().deferred);
        self.shelf.lend(ecs, || {
            for action in deferred {
                log_refusal(action(runtime));
            }
        });
    }

    /// Brings the game's changes to components, and its despawns, to the world.
    fn store(&mut self, ecs: &mut Ecs, runtime: &mut Runtime<Host>) {
        for mirror in &mut self.mirrors {
            mirror.store(ecs, runtime);
        }
        let abandoned = self.linker.take_abandoned(ecs);
        self.shelf.lend(ecs, || {
            for entity in abandoned {
                if runtime.contains(entity) {
                    log_refusal(runtime.despawn(entity));
                }
            }
        });
    }

    /// Brings the world's state and events to Bevy.
    fn show(&mut self, ecs: &mut Ecs, runtime: &mut Runtime<Host>) {
        // The game's closures may have changed what is about to be overwritten.
        self.store(ecs, runtime);
        let departed = self.linker.update(ecs, runtime);
        // Before the states, whose observers may read them.
        for mirror in &mut self.mirrors {
            mirror.show(ecs, runtime);
        }
        for states in &mut self.states {
            states.look(ecs, runtime);
        }
        for event in runtime.events() {
            for states in &mut self.states {
                states.hear(ecs, runtime, &departed, &event);
            }
            messages::publish(ecs, runtime, &mut self.relays, &departed, event);
        }
        for states in &mut self.states {
            states.catch_up(ecs, runtime, &departed);
        }
        // Only now have the children that outlive them moved away.
        departed.despawn(ecs);
    }
}

fn broken(problems: &Diagnostics) -> LoadFailed {
    let names = problems.mods_at_fault().into_iter();
    LoadFailed {
        reason: problems.to_string(),
        mods_at_fault: names.map(str::to_owned).collect(),
    }
}

/// A mod is at fault if it declares a host function that is not bound, or halts the start.
fn refused(why: &Error) -> LoadFailed {
    let name = why.location().and_then(|place| place.mod_name());
    LoadFailed {
        reason: why.to_string(),
        mods_at_fault: name.into_iter().map(str::to_owned).collect(),
    }
}

/// A fault also comes as an event, and a halt from the next step: each is logged there.
fn log_refusal(result: Result<(), Error>) {
    if let Err(why) = result
        && !matches!(why.kind(), ErrorKind::Fault | ErrorKind::Halted)
    {
        log::error!(target: LOG, "a call to the world was refused: {why}");
    }
}
