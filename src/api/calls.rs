//! Calling and scheduling, and what is pending.

use std::time::Duration;

use serde::Serialize;

use super::error::look_up;
use super::scope::Scope;
use super::{Entity, Error, ErrorKind, Function, Runtime, Telegram, Timer};
use crate::program::{Program, lookup};
use crate::run::{self, Call};
use crate::state::{Cause, Exporter};
use crate::value::{EntityRef, FunctionId, Value};

/// What to call: a name as a `&str`, or a [`Function`] that was found earlier.
///
/// A method is `health.heal`, or just `heal` where only one of the entity's components has one.
#[expect(private_bounds, reason = "the trait is sealed")]
pub trait Callee: Names {}

impl Callee for &str {}
impl Callee for Function {}

trait Names {
    fn resolve(self, scope: &Scope, entity: EntityRef) -> Result<FunctionId, Error>;
}

impl Names for Function {
    fn resolve(self, scope: &Scope, _: EntityRef) -> Result<FunctionId, Error> {
        scope.identities.function_id(self)
    }
}

impl Names for &str {
    fn resolve(self, scope: &Scope, entity: EntityRef) -> Result<FunctionId, Error> {
        let view = scope.view;
        if entity == EntityRef::NONE || self.contains('.') {
            return function_id(view.program, self);
        }
        let components = view.components(entity);
        let found = lookup::member(view.program, &components, self, |component| {
            &component.methods
        });
        found
            .map_err(|why| Error::new(ErrorKind::UnknownName, why))?
            .ok_or_else(|| {
                Error::unknown(
                    "method",
                    self,
                    components
                        .iter()
                        .flat_map(|&id| view.program[id].methods.names()),
                )
            })
    }
}

pub(super) fn function_id(program: &Program, path: &str) -> Result<FunctionId, Error> {
    let Some((owner, name)) = path.split_once('.') else {
        return look_up(&program.names.functions, "function", path);
    };
    let component = look_up(&program.names.components, "component", owner)?;
    look_up(&program[component].methods, "method", name)
}

/// When a scheduled call runs, counting from the last frame that ran.
///
/// A method goes by its entity's clock, and a function by the world's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Timing {
    after: Duration,
    every: Option<Duration>,
}

impl Timing {
    /// Once. With no delay, in the next frame.
    pub fn after(delay: Duration) -> Timing {
        Timing {
            after: delay,
            every: None,
        }
    }

    /// Again and again, starting after one period.
    pub fn every(period: Duration) -> Timing {
        Timing::after(period).then_every(period)
    }

    /// The same start, and then again and again.
    pub fn then_every(self, period: Duration) -> Timing {
        Timing {
            every: Some(period),
            ..self
        }
    }
}

/// A delayed telegram or a scheduled call, from [`Runtime::pending`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Pending {
    /// What cancels it.
    pub timer: Timer,
    /// The time until it is due, on the clock that it goes by.
    pub remaining: Duration,
    /// What will happen then.
    pub task: Task,
}

/// What a [`Pending`] will do.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Task {
    /// Deliver a telegram.
    Telegram(Telegram),
    /// Make a call.
    #[non_exhaustive]
    Call {
        /// `reset` for a function, `health.heal` for a method, or `print`.
        function: String,
        /// Whose method it is.
        entity: Option<Entity>,
        /// The period, if it repeats.
        every: Option<Duration>,
    },
}

/// Finds what is to be called and on whom, and adds the arguments that the game gives.
pub(super) trait Prepare:
    FnOnce(&Scope, &mut Vec<Value>) -> Result<(FunctionId, EntityRef), Error>
{
}

impl<F: FnOnce(&Scope, &mut Vec<Value>) -> Result<(FunctionId, EntityRef), Error>> Prepare for F {}

/// For arguments that are any serde tuple.
pub(super) fn untyped(
    entity: Option<Entity>,
    callee: impl Callee,
    args: impl Serialize,
) -> impl Prepare {
    move |scope: &Scope, into: &mut Vec<Value>| {
        let id = callee.resolve(scope, scope.reference_or_none(entity)?)?;
        let entity = receiver(scope, id, entity)?;
        scope.import_arguments(id, &args, into)?;
        Ok((id, entity))
    }
}

#[cold]
fn misused(program: &Program, id: FunctionId, why: &str) -> Error {
    Error::wrong_type(format!("`{}` {why}", program.function_name(id)))
}

#[cold]
pub(super) fn miscounted(program: &Program, id: FunctionId) -> Error {
    let optional = match program[id].params.get(*program[id].arity().start()) {
        Some(first) => format!(", which may end before `{}`", first.name),
        None => String::new(),
    };
    let all = program.parameter_list(id);
    misused(program, id, &format!("takes the tuple `({all})`{optional}"))
}

/// The entity whose method is called, or `NONE` for a function.
#[inline]
pub(super) fn receiver(
    scope: &Scope,
    id: FunctionId,
    entity: Option<Entity>,
) -> Result<EntityRef, Error> {
    let program = scope.view.program;
    match (program[id].component, entity) {
        (Some(component), Some(entity)) => Ok(scope.instance(entity, component)?.entity),
        (Some(_), None) => Err(misused(program, id, "is a method, and needs an entity")),
        (None, Some(_)) => Err(misused(program, id, "is a function, and takes no entity")),
        (None, None) => Ok(EntityRef::NONE),
    }
}

/// Lends a call, with all its arguments, to what makes it or sets it.
#[inline]
fn with_call<S, T>(
    runtime: &mut Runtime<S>,
    prepare: impl Prepare,
    body: impl FnOnce(&mut Runtime<S>, FunctionId, &mut Call) -> Result<T, Error>,
) -> Result<T, Error> {
    runtime.with_buffers(|runtime, buffers| {
        let (program, args) = (&runtime.engine.program, &mut buffers.values);
        let (id, entity) = prepare(&runtime.scope(), args)?;
        args.extend(program.default_arguments(id, args.len()));
        let mut call = Call {
            function: Some(id),
            entity,
            args: std::mem::take(args),
            every: None,
            span: program[id].declared.span,
            cause: Cause::default(),
        };
        let outcome = body(runtime, id, &mut call);
        buffers.values = call.args;
        outcome
    })
}

#[inline]
pub(super) fn call<S>(
    runtime: &mut Runtime<S>,
    prepare: impl Prepare,
) -> Result<Option<Value>, Error> {
    with_call(runtime, prepare, |runtime, id, call| {
        runtime.operate(|machine| machine.call(id, call.entity, &call.args, &call.span))
    })
}

pub(super) fn schedule<S>(
    runtime: &mut Runtime<S>,
    prepare: impl Prepare,
    timing: Timing,
) -> Result<Timer, Error> {
    with_call(runtime, prepare, |runtime, _, call| {
        let scope = runtime.scope();
        let after = scope.units(timing.after)?;
        call.every = timing.every.map(|period| scope.units(period)).transpose()?;
        if call.every == Some(0) {
            return Err(Error::new(
                ErrorKind::OutOfRange,
                "a period must be above zero",
            ));
        }
        let id = runtime.operate(|machine| machine.schedule(call, Some(after), true))?;
        Ok(runtime.identities.timer(id))
    })
}

pub(super) fn pending<S>(runtime: &Runtime<S>) -> Vec<Pending> {
    let (view, scope) = (runtime.engine.view(), runtime.scope());
    let describe = |run::Upcoming { pending, left, .. }| {
        let task = match &pending.task {
            run::Task::Telegram(dispatch) => Task::Telegram(Telegram::seen(dispatch, &scope)),
            run::Task::Call(call) => Task::Call {
                function: call
                    .function
                    .map_or("print".to_owned(), |id| view.program.function_name(id)),
                entity: scope.entity(call.entity),
                every: call.every.map(|period| scope.duration(period)),
            },
        };
        Pending {
            timer: runtime.identities.timer(pending.id),
            remaining: scope.duration(left),
            task,
        }
    };
    view.upcoming(&mut Exporter::unlimited())
        .into_iter()
        .map(describe)
        .collect()
}

pub(super) fn cancel_all<S>(runtime: &mut Runtime<S>, entity: Entity) -> Result<(), Error> {
    let entity = runtime.scope().reference(entity)?;
    runtime.operate(|machine| {
        machine
            .state
            .timers
            .cancel_calls(entity, &mut machine.state.heap, |_| true);
        Ok(())
    })
}
