//! Sending and watching telegrams, and managing who listens, observes and provides.

use serde::Serialize;

use super::error::look_up;
use super::handles::Finds;
use super::{Delivery, Entity, Error, ErrorKind, Runtime, Timer};
use crate::diagnostic::Span;
use crate::program::{ComponentId, MessageId, admission};
use crate::run::Dispatch;
use crate::run::rules::greeting;
use crate::state;

/// What became of a telegram that the game sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Sent {
    /// At least one recipient took a handler.
    Handled,
    /// Nobody took a handler.
    Ignored,
    /// It has a delay, and can be cancelled until then.
    Pending(Timer),
}

/// Something that an entity can be subscribed to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Topic<'a> {
    /// It receives the broadcasts of this message.
    Listen(&'a str),
    /// It receives what this entity sends with `notify`.
    Observe(Entity),
    /// Its components that have this message in `provides` greet new listeners.
    Provide(&'a str),
}

pub(super) fn message_id<S>(runtime: &Runtime<S>, name: &str) -> Result<MessageId, Error> {
    look_up(&runtime.engine.program.names.messages, "message", name)
}

#[inline]
pub(super) fn send<S>(
    runtime: &mut Runtime<S>,
    message: impl Finds<MessageId>,
    delivery: Delivery,
    fields: &impl Serialize,
) -> Result<Sent, Error> {
    runtime.with_buffers(|runtime, buffers| {
        let scope = runtime.scope();
        let (id, plan) = message.find(&scope)?;
        let names = &scope.view.program[id].fields;
        scope.import_fields((names, plan), None, fields, &mut buffers.fields)?;
        scope.check_filled(names, &buffers.fields)?;
        let (mut dispatch, delay) = delivery.admit(id, &scope)?;
        let given = buffers.fields.drain(..);
        admission::lay_out(scope.view.program, names, given, &mut buffers.values);
        dispatch.payload = std::mem::take(&mut buffers.values);
        let sent = post(runtime, &dispatch, delay);
        buffers.values = dispatch.payload;
        sent
    })
}

fn post<S>(runtime: &mut Runtime<S>, dispatch: &Dispatch, delay: i64) -> Result<Sent, Error> {
    let (is_handled, timer) = runtime.operate(|machine| match delay {
        0 => Ok((machine.dispatch(dispatch)?, 0)),
        _ => Ok((false, machine.send(dispatch, delay, true)?)),
    })?;
    Ok(match (is_handled, timer) {
        (true, _) => Sent::Handled,
        (false, 0) => Sent::Ignored,
        (false, id) => Sent::Pending(runtime.identities.timer(id)),
    })
}

pub(super) fn resolve_topic<S>(runtime: &Runtime<S>, topic: Topic) -> Result<state::Topic, Error> {
    Ok(match topic {
        Topic::Listen(message) => state::Topic::Listen(message_id(runtime, message)?),
        Topic::Observe(entity) => state::Topic::Observe(runtime.scope().reference(entity)?),
        Topic::Provide(message) => state::Topic::Provide(message_id(runtime, message)?),
    })
}

pub(super) fn subscribe<S>(
    runtime: &mut Runtime<S>,
    entity: Entity,
    topic: Topic,
) -> Result<(), Error> {
    let (view, entity, topic) = (
        runtime.engine.view(),
        runtime.scope().reference(entity)?,
        resolve_topic(runtime, topic)?,
    );
    let mut holders: Vec<Option<ComponentId>> = vec![None];
    if let state::Topic::Provide(message) = topic {
        let provides = |id: &ComponentId| {
            view.program[*id]
                .provides
                .iter()
                .any(|it| it.message == message)
        };
        holders = view
            .components(entity)
            .into_iter()
            .filter(provides)
            .map(Some)
            .collect();
        if holders.is_empty() {
            let message = &view.program[message].declared.name;
            let why = format!(
                "no component of `{}` provides `{message}`",
                view.name(entity)
            );
            return Err(Error::new(ErrorKind::MissingComponent, why));
        }
    }
    runtime.operate(|machine| {
        holders.into_iter().try_for_each(|holder| {
            greeting::subscribe(machine, entity, topic, holder, &Span::default())
        })
    })
}

pub(super) fn unsubscribe<S>(
    runtime: &mut Runtime<S>,
    entity: Entity,
    topic: Topic,
) -> Result<(), Error> {
    let (entity, topic) = (
        runtime.scope().reference(entity)?,
        resolve_topic(runtime, topic)?,
    );
    runtime.operate(|machine| {
        machine
            .state
            .subscriptions
            .expel(entity, topic, &mut machine.state.heap);
        Ok(())
    })
}

pub(super) fn unsubscribe_all<S>(runtime: &mut Runtime<S>, entity: Entity) -> Result<(), Error> {
    let entity = runtime.scope().reference(entity)?;
    let components = runtime.engine.view().components(entity);
    runtime.operate(|machine| {
        for holder in components.into_iter().map(Some).chain([None]) {
            machine
                .state
                .subscriptions
                .leave_all(entity, holder, &mut machine.state.heap);
        }
        Ok(())
    })
}

pub(super) fn clear_subscribers<S>(runtime: &mut Runtime<S>, topic: Topic) -> Result<(), Error> {
    let topic = resolve_topic(runtime, topic)?;
    runtime.operate(|machine| {
        machine
            .state
            .subscriptions
            .clear(topic, &mut machine.state.heap);
        Ok(())
    })
}
