//! A running world and its time. Its other methods have a module for each topic.

mod calls;
mod checksum;
mod clocks;
mod components;
mod data;
mod entities;
mod events;
mod fields;
mod rollback;
mod saves;
mod telegrams;
mod terminal;
mod tracking;

pub(super) use events::by_component;
pub use rollback::Snapshot;

use std::any::Any;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

use super::bindings::{Bindings, Game};
use super::births::KnownSaves;
use super::identities::Identities;
use super::inbox::Inbox;
use super::scope::Scope;
use super::sightings::Sightings;
use super::{Builder, Error, ErrorKind, Field, World, WorldView};
use crate::diagnostic::Location;
use crate::run::rules::update;
use crate::run::{Engine, Flow, Interest, Machine};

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
    /// What the game watches of components, by name.
    pub(in crate::api) interests: BTreeMap<String, Interest>,
    pub(in crate::api) field_watches: Vec<(Field<()>, Sightings)>,
    saves: RefCell<KnownSaves>,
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
            interests: BTreeMap::new(),
            field_watches: Vec::new(),
            saves: RefCell::default(),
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

    /// Whether the world has passed a limit, or a closure of the game has panicked in the middle of
    /// a change. It can then be read, restored or rolled back, but not changed.
    #[inline]
    pub fn is_halted(&self) -> bool {
        self.engine.state.halt.is_some() || self.engine.is_interrupted
    }

    /// Switches [`Event::Trace`](crate::Event::Trace) on or off. It is off by default, and slows a large world down.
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
        self.run_frame(None)
    }

    /// As [`Runtime::step`], lending something to the closures that take a `&mut L` after the
    /// game's state. At any other time, calling such a closure is a fault.
    ///
    /// ```
    /// # use worldloom::{Files, Runtime, World};
    /// let text = r#"
    /// functions.push = { host = true, params = ["force: float"] }
    /// components.engine.update = "push(2.0)"
    /// entities.car.components.engine = {}
    /// "#;
    /// struct Physics {
    ///     force: f64,
    /// }
    /// # let world = World::load_from(&Files::new().with("w.toml", text), "w.toml")?;
    /// let mut game = Runtime::builder(&world, ())
    ///     .bind("push", |_: &mut (), physics: &mut Physics, force: f64| physics.force += force)
    ///     .start()?;
    /// let mut physics = Physics { force: 0.0 };
    /// game.step_with(&mut physics)?;
    /// assert_eq!(physics.force, 2.0);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn step_with<L: Any>(&mut self, lent: &mut L) -> Result<(), Error> {
        self.inbox.begin_step();
        self.run_frame(Some(lent))
    }

    fn run_frame(&mut self, lent: Option<&mut dyn Any>) -> Result<(), Error> {
        self.act_lending(lent, crate::terminal::step).map(drop)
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
        let frames = self.frames_in(elapsed)?;
        (0..frames).try_for_each(|_| self.run_frame(None))?;
        Ok(frames)
    }

    /// As [`Runtime::advance`], lending something as [`Runtime::step_with`] does.
    pub fn advance_with<L: Any>(&mut self, elapsed: Duration, lent: &mut L) -> Result<u64, Error> {
        let frames = self.frames_in(elapsed)?;
        (0..frames).try_for_each(|_| self.run_frame(Some(lent)))?;
        Ok(frames)
    }

    /// Takes in some real time, and gives how many frames are to run.
    fn frames_in(&mut self, elapsed: Duration) -> Result<u64, Error> {
        self.check_running()?;
        self.inbox.begin_step();
        let rate = u128::from(self.world.tick_rate());
        let owed = self.remainder + elapsed.as_nanos() * rate;
        let most = (self.max_catch_up.as_nanos() * rate).div_ceil(PARTS_OF_A_FRAME);
        let frames = (owed / PARTS_OF_A_FRAME).min(most.clamp(1, u64::MAX.into())) as u64;
        self.remainder = owed % PARTS_OF_A_FRAME;
        Ok(frames)
    }

    /// How much of the next frame [`Runtime::advance`] has been given, from 0 up to 1.
    /// A game can draw between two frames with it.
    pub fn frame_fraction(&self) -> f64 {
        self.remainder as f64 / PARTS_OF_A_FRAME as f64
    }

    /// The world as it is now, to read. Unlike the runtime, a view can be shared between threads.
    #[inline]
    pub fn view(&self) -> WorldView<'_> {
        WorldView::new(&self.scope())
    }

    #[inline]
    pub(in crate::api) fn scope(&self) -> Scope<'_> {
        Scope::new(self.engine.view(), &self.identities, &self.engine.limits)
    }

    #[inline]
    pub(in crate::api) fn check_running(&self) -> Result<(), Error> {
        match self.is_halted() {
            true => Err(self.why_halted()),
            false => Ok(()),
        }
    }

    #[cold]
    fn why_halted(&self) -> Error {
        let Some(halt) = &self.engine.state.halt else {
            let why =
                "a panic left the world in the middle of a change; restore a save or roll back";
            return Error::new(ErrorKind::Halted, why);
        };
        let message = format!("halt: {} ({})", halt.message, halt.circumstances());
        let location = Location::new(&self.engine.program.sources, halt.span);
        Error::new(ErrorKind::Halted, message).at(location)
    }

    /// Lets the machine work. Gives `None` if a fault cut it short.
    pub(crate) fn act<T>(
        &mut self,
        action: impl FnOnce(&mut Machine) -> Flow<T>,
    ) -> Result<Option<T>, Error> {
        self.act_lending(None, action)
    }

    fn act_lending<T>(
        &mut self,
        lent: Option<&mut dyn Any>,
        action: impl FnOnce(&mut Machine) -> Flow<T>,
    ) -> Result<Option<T>, Error> {
        self.check_running()?;
        let result = self.work(lent, action);
        self.collect_events();
        self.identities.timeline.note_frame(self.frame());
        self.check_running()?;
        Ok(result)
    }

    /// As [`Runtime::act`], leaving a halt and the output for the caller to find.
    pub(in crate::api) fn work<T>(
        &mut self,
        lent: Option<&mut dyn Any>,
        action: impl FnOnce(&mut Machine) -> Flow<T>,
    ) -> Option<T> {
        let mut game = Game {
            state: &mut self.state,
            bindings: &mut self.bindings,
            identities: &self.identities,
            limits: self.engine.limits,
            lent,
        };
        self.engine.is_interrupted = true;
        let result = action(&mut self.engine.machine(&mut game));
        self.engine.is_interrupted = false;
        result.ok()
    }

    pub(in crate::api) fn collect_events(&mut self) {
        if !self.engine.outbox.is_empty() && !self.engine.outbox.is_recorded {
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

impl<S> fmt::Debug for Runtime<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut summary = f.debug_struct("Runtime");
        summary
            .field("world", &self.world.name())
            .field("frame", &self.frame());
        summary.finish_non_exhaustive()
    }
}
