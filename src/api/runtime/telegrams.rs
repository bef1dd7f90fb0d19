//! The methods of [`Runtime`] for telegrams and subscriptions.

use serde::Serialize;

use super::Runtime;
use crate::api::{Entity, Error, Sent, Telegram, Topic, messaging};
use crate::value::EntityRef;

/// Telegrams.
impl<S> Runtime<S> {
    /// Sends a telegram. One without a delay is delivered before this returns.
    ///
    /// # Errors
    ///
    /// The message or a field is unknown, a value does not fit, or a required one is missing.
    pub fn send(&mut self, telegram: &Telegram) -> Result<Sent, Error> {
        telegram.send(self)
    }

    /// Reports each telegram of a message as an [`Event::Telegram`](crate::Event::Telegram), when
    /// its delivery begins, whoever sends it and whomever it goes to.
    ///
    /// # Errors
    ///
    /// The message is unknown.
    pub fn watch(&mut self, message: &str) -> Result<(), Error> {
        messaging::message_id(self, message)?;
        self.bindings.watched.insert(message.to_owned());
        self.engine.watched = self.bindings.watch_list(&self.engine.program);
        Ok(())
    }

    /// Ends a [`Runtime::watch`], and gives whether there was one.
    pub fn unwatch(&mut self, message: &str) -> bool {
        let was_watched = self.bindings.watched.remove(message);
        self.engine.watched = self.bindings.watch_list(&self.engine.program);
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
        messaging::message_id(self, message)?;
        self.bindings.provide(message, provider);
        Ok(())
    }

    /// Ends a [`Runtime::provide`], and gives whether there was one.
    pub fn unprovide(&mut self, message: &str) -> bool {
        self.bindings.providers.remove(message).is_some()
    }

    /// Subscribes an entity, as its own `listens` or `observes` would. Providers greet a new listener.
    ///
    /// # Errors
    ///
    /// The message is unknown, or the entity has no component that provides it.
    pub fn subscribe(&mut self, entity: Entity, topic: Topic) -> Result<(), Error> {
        messaging::subscribe(self, entity, topic)
    }

    /// Ends an entity's subscription, whichever of its components began it.
    ///
    /// # Errors
    ///
    /// The message is unknown.
    pub fn unsubscribe(&mut self, entity: Entity, topic: Topic) -> Result<(), Error> {
        messaging::unsubscribe(self, entity, topic)
    }

    /// Ends all of an entity's listening, observing and providing.
    pub fn unsubscribe_all(&mut self, entity: Entity) -> Result<(), Error> {
        messaging::unsubscribe_all(self, entity)
    }

    /// The entities that are subscribed to a topic, in the order that they began. An entity
    /// that provides through several components is listed for each.
    ///
    /// # Errors
    ///
    /// The message is unknown.
    pub fn subscribers(&self, topic: Topic) -> Result<Vec<Entity>, Error> {
        let subscribers = self
            .engine
            .state
            .subscriptions
            .subscribers(messaging::resolve_topic(self, topic)?);
        let entities = subscribers.iter().map(|place| place.entity);
        Ok(self.handles(entities.filter(|&entity| entity != EntityRef::NONE)))
    }

    /// Ends every subscription to a topic.
    ///
    /// # Errors
    ///
    /// The message is unknown.
    pub fn clear_subscribers(&mut self, topic: Topic) -> Result<(), Error> {
        messaging::clear_subscribers(self, topic)
    }
}
