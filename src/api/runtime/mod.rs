//! A running world: its time, events, terminal and saves.

mod calls;
mod checksum;
mod clocks;
mod components;
mod data;
mod entities;
mod fields;
mod telegrams;

use std::fmt;
use std::path::Path;
use std::time::Duration;

use super::bindings::{Bindings, Game};
use super::closure::IntoClosure;
use super::identities::Identities;
use super::inbox::Inbox;
use super::scope::Scope;
use super::{
    Builder, Completions, Error, ErrorKind, Event, HostFn, Line, Loss, ValueType, World, WorldView,
    saving,
};
use crate::diagnostic::Location;
use crate::run::rules::update;
use crate::run::{Engine, Flow, Machine, Role};
use crate::save::{self, Change};
use crate::terminal;

/// What [`Runtime::advance`] counts in: nanoseconds times the tick rate.
const PARTS_OF_A_FRAME: u128 = 1_000_000_000;

/// A running world, and the game's own state `S`, which it lends to the game's closures.
///
/// A call that is refused gives an [`Error`] and changes nothing. Every call that could change the
/// world is refused once the world has halted; every call that takes a handle, if that is stale or
/// belongs to another runtime. The methods' docs list only their other errors.
///
/// ```
/// use std::time::Duration;
/// use worldloom::{Event, Runtime, World};
///
/// let world = World::load("worlds/outpost/world.toml")?;
/// let mut game = Runtime::start(&world)?;
/// let hp = game.field::<i64>("health.hp")?;
///
/// game.advance(Duration::from_millis(100))?;
/// for event in game.events() {
///     if let Event::Print(line) = event {
///         println!("{line}");
///     }
/// }
/// for (entity, hp) in game.iter(hp)? {
///     println!("{} has {hp}", game.name(entity)?);
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Runtime<S = ()> {
    pub(in crate::api) world: World,
    pub(crate) engine: Engine,
    pub(in crate::api) identities: Identities,
    pub(in crate::api) bindings: Bindings<S>,
    pub(in crate::api) inbox: Inbox,
    pub(in crate::api) max_catch_up: Duration,
    /// Time given to `advance` that did not fill a frame, in parts of a frame.
    remainder: u128,
    state: S,
}

impl Runtime {
    /// Runs frame 0 of a world that has no host functions, with the default settings.
    ///
    /// # Errors
    ///
    /// As [`Builder::start`].
    pub fn start(world: &World) -> Result<Runtime, Error> {
        Runtime::builder(world, ()).start()
    }
}

impl<S> Runtime<S> {
    /// Begins the settings of a runtime. `state` is the game's own, or `()`: it is lent to the
    /// game's closures, and [`Runtime::host`] gives it back.
    pub fn builder(world: &World, state: S) -> Builder<S> {
        Builder::new(world, state)
    }

    pub(in crate::api) fn empty(world: &World, state: S, bindings: Bindings<S>) -> Runtime<S> {
        let mut engine = world.engine();
        engine.outbox.reports_spawns = true;
        Runtime {
            world: world.clone(),
            engine,
            identities: Identities::new(&world.program),
            bindings,
            inbox: Inbox::default(),
            max_catch_up: Duration::from_millis(250),
            remainder: 0,
            state,
        }
    }

    /// The world that it runs.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// The game's own state.
    pub fn host(&self) -> &S {
        &self.state
    }

    /// The game's own state, to change.
    pub fn host_mut(&mut self) -> &mut S {
        &mut self.state
    }

    /// Ends the run, and gives the game's state back.
    pub fn into_host(self) -> S {
        self.state
    }

    /// The number of the last frame that ran.
    pub fn frame(&self) -> u64 {
        self.engine.state.frame()
    }

    /// Whether no later frame can do anything, unless the game acts.
    pub fn is_at_rest(&self) -> bool {
        update::is_at_rest(self.engine.view())
    }

    /// Whether the world has passed a limit. It can then be read or restored, but not changed.
    pub fn is_halted(&self) -> bool {
        self.engine.state.halt.is_some()
    }

    /// Switches [`Event::Trace`] on or off. It is off by default, and slows a large world down.
    pub fn set_trace(&mut self, trace: bool) {
        self.engine.outbox.tracing = trace;
    }

    /// Runs one frame.
    ///
    /// # Errors
    ///
    /// The world has passed a limit and halted.
    pub fn step(&mut self) -> Result<(), Error> {
        self.inbox.begin_step();
        self.act(terminal::step).map(drop)
    }

    /// Runs the whole frames that fit in some real time, and gives how many. No pause or speed
    /// changes their number.
    ///
    /// The remainder counts towards the next call. Time beyond [`Builder::max_catch_up`] is dropped,
    /// so that after a stall the world runs late instead of racing to catch up.
    ///
    /// # Errors
    ///
    /// The world has passed a limit and halted.
    pub fn advance(&mut self, elapsed: Duration) -> Result<u64, Error> {
        self.check_running()?;
        self.inbox.begin_step();
        let rate = u128::from(self.world.tick_rate());
        let owed = self.remainder + elapsed.as_nanos() * rate;
        let most = (self.max_catch_up.as_nanos() * rate).div_ceil(PARTS_OF_A_FRAME);
        let frames = (owed / PARTS_OF_A_FRAME).min(most.clamp(1, u64::MAX.into())) as u64;
        self.remainder = owed % PARTS_OF_A_FRAME;
        (0..frames).try_for_each(|_| self.act(terminal::step).map(drop))?;
        Ok(frames)
    }

    /// How much of the next frame [`Runtime::advance`] has been given, from 0 up to 1.
    /// A game can draw between two frames with it.
    pub fn frame_fraction(&self) -> f64 {
        self.remainder as f64 / PARTS_OF_A_FRAME as f64
    }

    /// Takes everything that has happened since this was last called, oldest first.
    ///
    /// The iterator does not borrow the runtime. A game that calls this after each step misses
    /// nothing. Of older events only the last 65,536 or 64 MiB are kept, and never
    /// more than [`Limits::memory`](crate::Limits::memory): see [`Event::Missed`].
    pub fn events(&mut self) -> impl Iterator<Item = Event> + use<S> {
        self.inbox.take()
    }

    #[cfg(feature = "cli")]
    pub(crate) fn has_events(&self) -> bool {
        !self.inbox.is_empty()
    }

    #[inline]
    pub(in crate::api) fn view(&self) -> WorldView<'_> {
        WorldView(self.scope())
    }

    #[inline]
    pub(in crate::api) fn scope(&self) -> Scope<'_> {
        Scope::new(self.engine.view(), &self.identities, &self.engine.limits)
    }

    #[inline]
    pub(in crate::api) fn check_running(&self) -> Result<(), Error> {
        let Some(halt) = &self.engine.state.halt else {
            return Ok(());
        };
        let message = format!("halt: {} ({})", halt.message, halt.circumstances());
        let location = Location::new(&self.engine.program.sources, halt.span);
        Err(Error::new(ErrorKind::Halted, message).at(location))
    }

    /// Lets the machine work. Gives `None` if a fault cut it short.
    pub(crate) fn act<T>(
        &mut self,
        action: impl FnOnce(&mut Machine) -> Flow<T>,
    ) -> Result<Option<T>, Error> {
        self.check_running()?;
        let result = self.work(action);
        self.collect_events();
        self.check_running()?;
        Ok(result)
    }

    /// As [`Runtime::act`], leaving a halt and the output for the caller to find.
    pub(in crate::api) fn work<T>(
        &mut self,
        action: impl FnOnce(&mut Machine) -> Flow<T>,
    ) -> Option<T> {
        let mut game = Game {
            state: &mut self.state,
            bindings: &mut self.bindings,
            identities: &self.identities,
            limits: self.engine.limits,
            arguments: Vec::new(),
        };
        action(&mut self.engine.machine(&mut game)).ok()
    }

    pub(in crate::api) fn collect_events(&mut self) {
        if !self.engine.outbox.is_empty() {
            self.inbox.collect(&mut self.engine, &self.identities);
        }
    }

    /// Does one operation for the game. A fault that cuts it short is also its error.
    pub(in crate::api) fn operate<T>(
        &mut self,
        action: impl FnOnce(&mut Machine) -> Flow<T>,
    ) -> Result<T, Error> {
        let mut fault = None;
        let result = self.act(|machine| {
            machine.operation(|machine| {
                action(machine).inspect_err(|_| fault = machine.last_fault().cloned())
            })
        })?;
        result.flatten().ok_or_else(|| match fault {
            Some(fault) => {
                let location = Location::new(&self.engine.program.sources, fault.span);
                Error::new(ErrorKind::Fault, fault.message).at(location)
            }
            None => Error::new(ErrorKind::Fault, "a fault cut this short"),
        })
    }
}

/// The terminal.
impl<S> Runtime<S> {
    /// Runs a terminal line at once, and gives its reply.
    ///
    /// # Errors
    ///
    /// The line is wrong, a closure of the game refused it, or a fault cut it short.
    pub fn command(&mut self, line: impl Into<Line>) -> Result<Option<String>, Error> {
        let Line(line) = line.into();
        let outcome = self.operate(|machine| terminal::read_and_run(machine, &line))?;
        outcome.map_err(|why| Error::new(ErrorKind::Command, why))
    }

    /// Queues a terminal line for the end of the next frame. What comes of it is an
    /// [`Event::Reply`](crate::Event::Reply).
    pub fn queue_command(&mut self, line: impl Into<Line>) -> Result<(), Error> {
        self.check_running()?;
        self.engine.state.commands.push_back(line.into().0);
        Ok(())
    }

    /// The objects, commands, attributes or values that could finish a partial line.
    pub fn complete(&self, partial: &str) -> Completions {
        let (start, words) = terminal::complete(self.engine.view(), &self.bindings.offers, partial);
        Completions { start, words }
    }

    /// Adds a command to the terminal, in place of any with these names.
    ///
    /// `object` is a new name, such as `camera`, or an entity's, or `world`. The closure's
    /// parameters are read as a method's are. What it gives is the reply, and an `Err` fails the line.
    /// It hides a method or function of the same name from the terminal.
    ///
    /// ```
    /// # use worldloom::{Files, Runtime, World};
    /// # let world = World::load_from(&Files::new().with("w.toml", ""), "w.toml")?;
    /// let mut game = Runtime::builder(&world, 1.0).start()?;
    /// game.register_command("camera", "reset", |zoom: &mut f64| *zoom = 1.0)?;
    /// game.register_attribute("camera", "zoom", |zoom| *zoom, |zoom: &mut f64, to: f64| *zoom = to)?;
    ///
    /// game.command("camera set zoom 2.5")?;
    /// assert_eq!(*game.host(), 2.5);
    /// assert_eq!(game.complete("camera re").words, ["reset"]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// A name is not one plain word, or the command is called `get` or `set`.
    pub fn register_command<Params>(
        &mut self,
        object: &str,
        name: &str,
        command: impl HostFn<S, Params>,
    ) -> Result<(), Error> {
        self.bindings
            .offer((object, name), Role::Command, command.into_closure())
    }

    /// Adds an attribute to the terminal, for `get` and `set`. `set` may refuse with an `Err`.
    /// If the object is the game's own, `show` lists its attributes.
    ///
    /// # Errors
    ///
    /// A name is not one plain word.
    pub fn register_attribute<T: ValueType>(
        &mut self,
        object: &str,
        name: &str,
        get: impl FnMut(&mut S) -> T + Send + 'static,
        set: impl HostFn<S, (T,)>,
    ) -> Result<(), Error> {
        self.bindings.offer(
            (object, name),
            Role::Get,
            IntoClosure::<S, ()>::into_closure(get),
        )?;
        self.bindings
            .offer((object, name), Role::Set, set.into_closure())
    }

    /// Removes the game's command or attribute of this name, and gives whether there was one.
    pub fn unregister(&mut self, object: &str, name: &str) -> bool {
        self.bindings
            .withdraw(|offer| offer.object == object && offer.name == name)
    }

    /// Removes all that the game has registered for an object, and gives whether there was any.
    pub fn unregister_object(&mut self, object: &str) -> bool {
        self.bindings.withdraw(|offer| offer.object == object)
    }
}

/// Saving.
impl<S> Runtime<S> {
    /// The whole state of the world, as bytes. Equal states give equal bytes.
    ///
    /// The game's side is left out: its state `S`, its closures, what it watches, and unread events.
    ///
    /// ```
    /// use worldloom::{Loss, Runtime, World};
    ///
    /// let mut game = Runtime::start(&World::load("worlds/outpost/world.toml")?)?;
    /// let (bram, save) = (game.entity("bram")?, game.save()?);
    /// game.despawn(bram)?;
    ///
    /// let changes = game.restore(&save, Loss::Refuse)?;
    /// assert!(changes.is_empty());
    /// assert_eq!(game.name(bram)?, "bram");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn save(&self) -> Result<Vec<u8>, Error> {
        self.check_running()?;
        Ok(save::to_bytes(self.engine.view()))
    }

    /// Saves to a file, whole or not at all: after a crash or a full disk the old file is intact.
    ///
    /// # Errors
    ///
    /// The file cannot be written.
    pub fn save_to(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        saving::save_to(self, path)
    }

    /// A hash of the whole state, the same on every platform, for checking lockstep or a replay.
    /// It costs about as much as a save. It may change with the format of saves.
    pub fn state_hash(&self) -> Result<u64, Error> {
        self.check_running()?;
        Ok(save::hash(self.engine.view()))
    }

    /// Replaces the state with a saved one, even after a halt, and gives what had to change
    /// because the files have.
    ///
    /// Handles to what was there at the save stay good. Each entity that goes or comes back has an
    /// [`Event::Despawned`] or an [`Event::Spawned`].
    ///
    /// # Errors
    ///
    /// The save is damaged, newer, too large or another world's; something would be lost; or starting
    /// what the files have gained halted the world. Nothing has changed then.
    pub fn restore(&mut self, save: &[u8], loss: Loss) -> Result<Vec<Change>, Error> {
        let saved = save::from_bytes(save, &self.world.limits)?;
        saving::replace(self, &saved, None, loss)
    }

    /// Goes on under new files: a save and a restore in one. Gives what had to change.
    ///
    /// Every kind of handle stays good, through `was` too, while what it names is still declared.
    ///
    /// # Errors
    ///
    /// As [`Runtime::restore`], or the new files have a host function that is not bound.
    pub fn reload(&mut self, world: &World, loss: Loss) -> Result<Vec<Change>, Error> {
        self.check_running()?;
        let saved = save::from_running(self.engine.view(), &world.limits)?;
        saving::replace(self, &saved, Some(world), loss)
    }
}

impl<S> fmt::Debug for Runtime<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut summary = f.debug_struct("Runtime");
        summary
            .field("world", &self.world.name())
            .field("frame", &self.frame());
        summary.finish_non_exhaustive()
    }
}
