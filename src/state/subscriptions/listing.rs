//! Reading every subscription at once.

use super::{Holder, Subscriber, Subscriptions, Topic};
use crate::program::MessageId;
use crate::value::EntityRef;

impl Subscriptions {
    /// Each topic's list, in no particular order. Some may be empty.
    pub fn lists(&self) -> impl Iterator<Item = (Topic, &[Subscriber])> {
        let messages = (0..self.listeners.len()).map(MessageId::from);
        let topics = messages.flat_map(|id| [Topic::Listen(id), Topic::Provide(id)]);
        let observers = self.observers.iter();
        topics
            .map(|topic| (topic, self.subscribers(topic)))
            .chain(observers.map(|(&entity, list)| (Topic::Observe(entity), &list.places[..])))
    }

    /// Each subscription, once for each of its holders.
    pub fn all_held(&self) -> impl Iterator<Item = (EntityRef, Topic, Holder)> {
        self.held.iter().map(|(&key, _)| key)
    }
}
