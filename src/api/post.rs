//! Sending and watching telegrams, and managing who listens, observes and provides.

use serde::Serialize;

use super::error::look_up;
use super::{Entity, Error, ErrorKind, Runtime, Telegram, Timer};
use crate::diagnostic::Span;
use crate::program::{ComponentId, MessageId};
use crate::run::rules::greeting;
use crate::state;
use crate::value::EntityRef;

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

/// Telegrams.
impl<S> Runtime<S> {
    fn message_id(&self, name: &str) -> Result<MessageId, Error> {
        look_up(&self.engine.program.names.messages, "message", name)
    }

    /// Sends a telegram. One without a delay is delivered before this returns.
    ///
    /// # Errors
    ///
    /// The message or a field is unknown, a value does not fit, or a required one is missing.
    pub fn send(&mut self, telegram: &Telegram) -> Result<Sent, Error> {
        let (dispatch, delay) = telegram.admit(&self.scope())?;
        let (is_handled, timer) = self.operate(|machine| match delay {
            0 => Ok((machine.dispatch(&dispatch)?, 0)),
            _ => Ok((false, machine.send(&dispatch, delay, true)?)),
        })?;
        Ok(match (is_handled, timer) {
            (true, _) => Sent::Handled,
            (false, 0) => Sent::Ignored,
            (false, id) => Sent::Pending(self.identities.timer(id)),
        })
    }

    /// Reports each telegram of a message as an [`Event::Telegram`](crate::Event::Telegram), when
    /// its delivery begins, whoever sends it and whomever it goes to.
    ///
    /// # Errors
    ///
    /// The message is unknown.
    pub fn watch(&mut self, message: &str) -> Result<(), Error> {
        self.message_id(message)?;
        self.bindings.watched.insert(message.to_owned());
        self.engine.outbox.watched = self.bindings.watch_list(&self.engine.program);
        Ok(())
    }

    /// Ends a [`Runtime::watch`], and gives whether there was one.
    pub fn unwatch(&mut self, message: &str) -> bool {
        let was_watched = self.bindings.watched.remove(message);
        self.engine.outbox.watched = self.bindings.watch_list(&self.engine.program);
        was_watched
    }

    /// Makes a closure the game's provider of a message, in place of any earlier one.
    ///
    /// It is called with each entity that starts listening from now on, after the world's own
    /// providers. If it gives fields, that entity is sent a telegram with them.
    ///
    /// # Errors
    ///
    /// The message is unknown.
    pub fn provide<T: Serialize>(
        &mut self,
        message: &str,
        provider: impl FnMut(&mut S, Entity) -> Option<T> + Send + 'static,
    ) -> Result<(), Error> {
        self.message_id(message)?;
        self.bindings.provide(message, provider);
        Ok(())
    }

    /// Ends a [`Runtime::provide`], and gives whether there was one.
    pub fn unprovide(&mut self, message: &str) -> bool {
        self.bindings.providers.remove(message).is_some()
    }

    fn topic(&self, topic: Topic) -> Result<state::Topic, Error> {
        Ok(match topic {
            Topic::Listen(message) => state::Topic::Listen(self.message_id(message)?),
            Topic::Observe(entity) => state::Topic::Observe(self.scope().reference(entity)?),
            Topic::Provide(message) => state::Topic::Provide(self.message_id(message)?),
        })
    }

    /// Subscribes an entity, as its own `listens` or `observes` would. Providers greet a new listener.
    ///
    /// # Errors
    ///
    /// The message is unknown, or the entity has no component that provides it.
    pub fn subscribe(&mut self, entity: Entity, topic: Topic) -> Result<(), Error> {
        let (view, entity, topic) = (
            self.engine.view(),
            self.scope().reference(entity)?,
            self.topic(topic)?,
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
        self.operate(|machine| {
            holders.into_iter().try_for_each(|holder| {
                greeting::subscribe(machine, entity, topic, holder, &Span::default())
            })
        })
    }

    /// Ends an entity's subscription, whichever of its components began it.
    ///
    /// # Errors
    ///
    /// The message is unknown.
    pub fn unsubscribe(&mut self, entity: Entity, topic: Topic) -> Result<(), Error> {
        let (entity, topic) = (self.scope().reference(entity)?, self.topic(topic)?);
        self.operate(|machine| {
            machine
                .state
                .subscriptions
                .expel(entity, topic, &mut machine.state.heap);
            Ok(())
        })
    }

    /// Ends all of an entity's listening, observing and providing.
    pub fn unsubscribe_all(&mut self, entity: Entity) -> Result<(), Error> {
        let entity = self.scope().reference(entity)?;
        let components = self.engine.view().components(entity);
        self.operate(|machine| {
            for holder in components.into_iter().map(Some).chain([None]) {
                machine
                    .state
                    .subscriptions
                    .leave_all(entity, holder, &mut machine.state.heap);
            }
            Ok(())
        })
    }

    /// The entities that are subscribed to a topic, in the order that they began. An entity
    /// that provides through several components is listed for each.
    ///
    /// # Errors
    ///
    /// The message is unknown.
    pub fn subscribers(&self, topic: Topic) -> Result<Vec<Entity>, Error> {
        let roster = self.engine.state.subscriptions.roster(self.topic(topic)?);
        let entities = roster.iter().map(|place| place.entity);
        Ok(self.handles(entities.filter(|&entity| entity != EntityRef::NONE)))
    }

    /// Ends every subscription to a topic.
    ///
    /// # Errors
    ///
    /// The message is unknown.
    pub fn clear_subscribers(&mut self, topic: Topic) -> Result<(), Error> {
        let topic = self.topic(topic)?;
        self.operate(|machine| {
            machine
                .state
                .subscriptions
                .clear(topic, &mut machine.state.heap);
            Ok(())
        })
    }
}
