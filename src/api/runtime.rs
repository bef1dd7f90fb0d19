//! A running world.

use std::fmt;
use std::marker::PhantomData;

use serde::Serialize;

use super::convert::{self, sealed::Carried};
use super::handle::RuntimeId;
use super::{Entity, Error, ErrorKind, Event, Fault, Field, FieldType, Reply, Trace, World};
use crate::diagnostic::Location;
use crate::program::Route;
use crate::run::{
    Dispatch, Engine, Flow, Machine, Output, Payload, QueuedLine, StandIns, Telegram,
};
use crate::terminal;
use crate::value::EntityRef;

/// The settings of a runtime that has not started.
#[derive(Debug)]
#[must_use]
pub struct Builder<S> {
    world: World,
    state: S,
    seed: u64,
    trace: bool,
}

impl<S> Builder<S> {
    /// Uses this random seed instead of the world's own.
    pub fn seed(self, seed: u64) -> Builder<S> {
        Builder { seed, ..self }
    }

    /// Switches [`Event::Trace`] on or off. It is off by default.
    pub fn trace(self, trace: bool) -> Builder<S> {
        Builder { trace, ..self }
    }

    /// Runs frame 0.
    ///
    /// # Errors
    ///
    /// The world halted.
    pub fn start(self) -> Result<Runtime<S>, Error> {
        let (runtime, outcome) = self.start_keeping_events();
        outcome.map(|()| runtime)
    }

    /// Runs frame 0, and gives the runtime even if it halted.
    pub(crate) fn start_keeping_events(self) -> (Runtime<S>, Result<(), Error>) {
        let World {
            program,
            layout,
            limits,
            ..
        } = self.world;
        let mut engine = Engine::new(program, layout, self.seed, limits);
        engine.state.outbox.tracing = self.trace;
        let mut runtime = Runtime {
            id: RuntimeId::fresh(),
            engine,
            state: self.state,
        };
        let outcome = runtime.act(terminal::start);
        (runtime, outcome)
    }
}

/// A running world, and the game's own state `S`.
pub struct Runtime<S = ()> {
    id: RuntimeId,
    pub(crate) engine: Engine,
    state: S,
}

impl Runtime {
    /// Runs frame 0 of a world with the default settings.
    ///
    /// # Errors
    ///
    /// The world halted.
    pub fn start(world: &World) -> Result<Runtime, Error> {
        Runtime::builder(world, ()).start()
    }
}

impl<S> Runtime<S> {
    /// Begins the settings of a runtime.
    pub fn builder(world: &World, state: S) -> Builder<S> {
        Builder {
            world: world.clone(),
            state,
            seed: world.program.seed,
            trace: false,
        }
    }

    /// The game's own state.
    pub fn state(&self) -> &S {
        &self.state
    }

    /// The number of the last frame that ran.
    pub fn frame(&self) -> u64 {
        self.engine.state.frame
    }

    /// Whether no later frame can do anything, unless the game acts.
    pub fn is_at_rest(&self) -> bool {
        self.engine.view().is_at_rest()
    }

    fn check_running(&self) -> Result<(), Error> {
        let Some(halt) = &self.engine.state.halt else {
            return Ok(());
        };
        let message = format!("halt: {} ({})", halt.message, halt.circumstances());
        let location = Location::new(&self.engine.program.sources, halt.span);
        Err(Error::new(ErrorKind::Halted, message).at(location))
    }

    fn act<T: Default>(
        &mut self,
        action: impl FnOnce(&mut Machine) -> Flow<T>,
    ) -> Result<T, Error> {
        self.check_running()?;
        let result = action(&mut self.engine.machine(&mut StandIns));
        self.check_running()?;
        Ok(result.unwrap_or_default())
    }

    /// Runs one frame.
    ///
    /// # Errors
    ///
    /// The world has halted.
    pub fn step(&mut self) -> Result<(), Error> {
        self.act(terminal::step)
    }

    /// Takes what has happened since this was last called, oldest first.
    pub fn events(&mut self) -> impl Iterator<Item = Event> {
        let sources = &self.engine.program.sources;
        let unread = &mut self.engine.state.outbox.unread;
        std::iter::from_fn(move || unread.pop_front()).filter_map(move |output| match output {
            Output::Print(line) => Some(Event::Print(line)),
            Output::Reply {
                line,
                span,
                outcome,
            } => Some(Event::Reply(Reply {
                line,
                location: span.map(|span| Location::new(sources, span)),
                result: outcome.transpose()?,
            })),
            Output::Fault(incident) => Some(Event::Fault(Fault::new(sources, incident))),
            Output::Trace(entry) => Some(Event::Trace(Trace::new(sources, entry))),
            Output::Telegram(_) | Output::Spawned(..) | Output::Despawned(..) => None,
        })
    }

    /// Finds an entity by its full name, such as `alice/sword`, `wolf[3]` or `imp#1`.
    ///
    /// # Errors
    ///
    /// There is none, or it has been removed.
    pub fn entity(&self, name: &str) -> Result<Entity, Error> {
        let view = self.engine.view();
        let reference = view.find(name).ok_or_else(|| {
            Error::unknown("entity", name, view.some_names().iter().map(String::as_str))
        })?;
        Ok(Entity {
            runtime: self.id,
            reference,
        })
    }

    fn check_own(&self, runtime: RuntimeId) -> Result<(), Error> {
        let foreign = || Error::new(ErrorKind::ForeignHandle, "this handle is another runtime's");
        (runtime == self.id).then_some(()).ok_or_else(foreign)
    }

    fn reference(&self, entity: Entity) -> Result<EntityRef, Error> {
        self.check_own(entity.runtime)?;
        let stale = || Error::new(ErrorKind::StaleHandle, "this entity has been removed");
        let exists = self.engine.state.entities.exists(entity.reference);
        exists.then_some(entity.reference).ok_or_else(stale)
    }

    /// Finds a field, written as `health.hp`.
    ///
    /// # Errors
    ///
    /// There is none, or its type is not `T`.
    pub fn field<T: FieldType>(&self, path: &str) -> Result<Field<T>, Error> {
        let program = &self.engine.program;
        let (owner, name) = path.split_once('.').unwrap_or((path, ""));
        let components = &program.names.components;
        let component = components.get(owner);
        let component =
            component.ok_or_else(|| Error::unknown("component", owner, components.names()))?;
        let fields = &program[component].fields;
        let id = fields
            .get(name)
            .ok_or_else(|| Error::unknown("field", name, fields.names()))?;
        let declared = program.type_name(&program[id].ty);
        if declared != T::NAME {
            let message = format!("`{path}` is of type `{declared}`, not `{}`", T::NAME);
            return Err(Error::new(ErrorKind::WrongType, message));
        }
        Ok(Field {
            runtime: self.id,
            id,
            ty: PhantomData,
        })
    }

    /// Reads an entity's field.
    ///
    /// # Errors
    ///
    /// A handle is stale or foreign, or the entity lacks the component.
    pub fn get<T: FieldType>(&self, entity: Entity, field: Field<T>) -> Result<T, Error> {
        self.check_own(field.runtime)?;
        let (view, entity) = (self.engine.view(), self.reference(entity)?);
        let value = view
            .field(entity, field.id)
            .and_then(|value| T::from_value(Carried(value)));
        value.ok_or_else(|| {
            let name = &view.program[field.id].declared.name;
            let message = format!(
                "`{}` has no component with this `{name}`",
                view.name(entity)
            );
            Error::new(ErrorKind::MissingComponent, message)
        })
    }

    /// Sends a telegram at once, and gives whether it was handled.
    ///
    /// `fields` is any serde struct or map, or `()`. Those left out take their defaults.
    ///
    /// # Errors
    ///
    /// The message or a field is unknown, a value does not fit, or the handle is stale or foreign.
    pub fn send(
        &mut self,
        to: Entity,
        message: &str,
        fields: impl Serialize,
    ) -> Result<bool, Error> {
        let (view, to) = (self.engine.view(), self.reference(to)?);
        let (program, messages) = (view.program, &view.program.names.messages);
        let id = messages
            .get(message)
            .ok_or_else(|| Error::unknown("message", message, messages.names()))?;
        let values = convert::payload(view, &program[id], fields)?;
        let telegram = Telegram {
            message: id,
            sender: EntityRef::NONE,
            payload: Payload::with_values(program, id, values),
            span: program[id].declared.span,
        };
        let dispatch = Dispatch {
            telegram,
            route: Route::Direct(to),
            receipt: false,
        };
        let handled =
            self.act(|machine| machine.operation(|machine| machine.dispatch(&dispatch)))?;
        Ok(handled == Some(true))
    }

    /// Runs a terminal line at once, and gives its reply.
    ///
    /// # Errors
    ///
    /// The line is wrong, or the world has halted.
    pub fn command(&mut self, line: &str) -> Result<Option<String>, Error> {
        let line = QueuedLine::typed(line, None);
        let outcome = self.act(|machine| terminal::run_line(machine, &line).map(Some))?;
        outcome
            .unwrap_or(Ok(None))
            .map_err(|why| Error::new(ErrorKind::Command, why))
    }
}

impl<S> fmt::Debug for Runtime<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut summary = f.debug_struct("Runtime");
        summary
            .field("world", &self.engine.program.name)
            .field("frame", &self.frame());
        summary.finish_non_exhaustive()
    }
}
