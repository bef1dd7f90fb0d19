//! Calling and scheduling, and what is pending.

use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value as Data;

use super::error::look_up;
use super::{Entity, Error, ErrorKind, Function, Runtime, Telegram, Timer, data};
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
    fn resolve<S>(self, runtime: &Runtime<S>, entity: EntityRef) -> Result<FunctionId, Error>;
}

impl Names for Function {
    fn resolve<S>(self, runtime: &Runtime<S>, _: EntityRef) -> Result<FunctionId, Error> {
        runtime.identities.function_id(self)
    }
}

impl Names for &str {
    fn resolve<S>(self, runtime: &Runtime<S>, entity: EntityRef) -> Result<FunctionId, Error> {
        let view = runtime.engine.view();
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

pub(super) fn call<S, T: DeserializeOwned>(
    runtime: &mut Runtime<S>,
    entity: impl Into<Option<Entity>>,
    callee: impl Callee,
    args: impl Serialize,
) -> Result<T, Error> {
    let (function, call) = prepare(runtime, entity.into(), callee, args)?;
    let result =
        runtime.operate(|machine| machine.call(function, call.entity, &call.args, &call.span))?;
    // `()` takes any result, and throws it away.
    let result = result.filter(|_| size_of::<T>() > 0);
    data::decode(&result.map_or(Ok(Data::Null), |value| runtime.scope().export(&value))?)
}

pub(super) fn schedule<S>(
    runtime: &mut Runtime<S>,
    entity: impl Into<Option<Entity>>,
    callee: impl Callee,
    args: impl Serialize,
    timing: Timing,
) -> Result<Timer, Error> {
    let ((_, call), scope) = (
        prepare(runtime, entity.into(), callee, args)?,
        runtime.scope(),
    );
    let after = scope.units(timing.after)?;
    let every = timing.every.map(|period| scope.units(period)).transpose()?;
    if every == Some(0) {
        return Err(Error::new(
            ErrorKind::OutOfRange,
            "a period must be above zero",
        ));
    }
    let id =
        runtime.operate(|machine| machine.schedule(&Call { every, ..call }, Some(after), true))?;
    Ok(runtime.identities.timer(id))
}

fn prepare<S>(
    runtime: &Runtime<S>,
    entity: Option<Entity>,
    callee: impl Callee,
    args: impl Serialize,
) -> Result<(FunctionId, Call), Error> {
    let (scope, program) = (runtime.scope(), &runtime.engine.program);
    let reference = scope.reference_or_none(entity)?;
    let id = callee.resolve(runtime, reference)?;
    let wrong = |why: &str| {
        Error::new(
            ErrorKind::WrongType,
            format!("`{}` {why}", program.function_name(id)),
        )
    };
    match (program[id].component, entity) {
        (Some(component), Some(entity)) => drop(runtime.scope().instance(entity, component)?),
        (Some(_), None) => return Err(wrong("is a method, and needs an entity")),
        (None, Some(_)) => return Err(wrong("is a function, and takes no entity")),
        (None, None) => {}
    }
    let (data, params) = (data::encode(args)?, &program[id].params);
    let given = data
        .as_array()
        .map(Vec::as_slice)
        .or(data.is_null().then_some(&[]));
    let arity = program[id].arity();
    let given = given.filter(|given| arity.contains(&given.len()));
    let given = given.ok_or_else(|| {
        let optional = match params.get(*arity.start()) {
            Some(first) => format!(", which may end before `{}`", first.name),
            None => String::new(),
        };
        let all = program.parameter_list(id);
        wrong(&format!("takes the tuple `({all})`{optional}"))
    })?;
    let args = params.iter().zip(given).map(|(param, data)| {
        scope
            .import(data, &param.ty, None)
            .map_err(|error| error.within(&param.name))
    });
    let args = args.chain(program.default_arguments(id, given.len()).map(Ok));
    let call = Call {
        function: Some(id),
        entity: reference,
        args: args.collect::<Result<Vec<Value>, Error>>()?,
        every: None,
        span: program[id].declared.span,
        cause: Cause::default(),
    };
    Ok((id, call))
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
