//! Who listens, observes and provides, in the order that they began.

use std::collections::BTreeMap;

use crate::program::{ComponentId, MessageId};
use crate::value::EntityRef;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Topic {
    Listen(MessageId),
    Provide(MessageId),
    Observe(EntityRef),
}

/// A place in a roster. One that has been left holds `NONE` until the roster is tidied.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Subscriber {
    pub entity: EntityRef,
    /// Rises along every roster, and tells a subscription from a later one of the same entity.
    pub serial: u64,
    /// For a provider, the component that provides.
    pub holder: Holder,
}

/// What keeps a subscription: a component, or with `None` the entity's own entry.
type Holder = Option<ComponentId>;

#[derive(Clone, Debug, Default)]
struct Roster {
    places: Vec<Subscriber>,
    left: usize,
    untidy: bool,
}

#[derive(Debug)]
pub(crate) struct Subscriptions {
    listeners: Vec<Roster>,
    providers: Vec<Roster>,
    observers: BTreeMap<EntityRef, Roster>,
    /// The serial of each subscription, under each of its holders.
    held: BTreeMap<(EntityRef, Topic, Holder), u64>,
    /// Rosters with enough empty places to tidy, once nothing is going round them.
    untidy: Vec<Topic>,
    /// The next serial.
    pub serials: u64,
    /// How often a roster has been changed.
    pub changes: u64,
}

const LAST_HOLDER: Holder = Some(ComponentId(u32::MAX));

impl Subscriptions {
    pub const BYTES_EACH: usize = 96;

    pub fn new(messages: usize) -> Subscriptions {
        Subscriptions {
            listeners: vec![Roster::default(); messages],
            providers: vec![Roster::default(); messages],
            observers: BTreeMap::new(),
            held: BTreeMap::new(),
            untidy: Vec::new(),
            serials: 0,
            changes: 0,
        }
    }

    #[inline]
    pub fn roster(&self, topic: Topic) -> &[Subscriber] {
        match topic {
            Topic::Listen(message) => &self.listeners[message.index()].places,
            Topic::Provide(message) => &self.providers[message.index()].places,
            Topic::Observe(entity) => self.observers.get(&entity).map_or(&[], |r| &r.places),
        }
    }

    fn roster_mut(&mut self, topic: Topic) -> &mut Roster {
        self.changes += 1;
        match topic {
            Topic::Listen(message) => &mut self.listeners[message.index()],
            Topic::Provide(message) => &mut self.providers[message.index()],
            Topic::Observe(entity) => self.observers.entry(entity).or_default(),
        }
    }

    /// What keeps an entity subscribed to a topic, each with the serial.
    pub fn holders(&self, entity: EntityRef, topic: Topic) -> impl Iterator<Item = (Holder, u64)> {
        let held = self
            .held
            .range((entity, topic, None)..=(entity, topic, LAST_HOLDER));
        held.map(|(key, serial)| (key.2, *serial))
    }

    /// Whether this very subscription has not ended.
    pub fn lasts(&self, entity: EntityRef, topic: Topic, serial: u64) -> bool {
        self.holders(entity, topic).any(|held| held.1 == serial)
    }

    /// Gives the serial if the entity was not yet subscribed. Each component provides on its own.
    pub fn join(&mut self, entity: EntityRef, topic: Topic, holder: Holder) -> Option<u64> {
        let is_shared = !matches!(topic, Topic::Provide(_));
        let same = self
            .holders(entity, topic)
            .find(|held| is_shared || held.0 == holder);
        let serial = same.map_or(self.serials, |held| held.1);
        self.held.insert((entity, topic, holder), serial);
        if same.is_some() {
            return None;
        }
        self.serials += 1;
        self.roster_mut(topic).places.push(Subscriber {
            entity,
            serial,
            holder,
        });
        Some(serial)
    }

    pub fn leave(&mut self, entity: EntityRef, topic: Topic, holder: Holder) {
        let Some(serial) = self.held.remove(&(entity, topic, holder)) else {
            return;
        };
        if self.lasts(entity, topic, serial) {
            return;
        }
        let roster = self.roster_mut(topic);
        if let Ok(at) = roster
            .places
            .binary_search_by_key(&serial, |place| place.serial)
        {
            roster.places[at].entity = EntityRef::NONE;
            roster.left += 1;
        }
        if roster.left * 2 > roster.places.len() && !std::mem::replace(&mut roster.untidy, true) {
            self.untidy.push(topic);
        }
    }

    /// Ends everything that one holder keeps.
    pub fn leave_all(&mut self, entity: EntityRef, holder: Holder) {
        let mut from = (entity, Topic::Listen(MessageId(0)), None);
        loop {
            let mut held = self.held.range(from..).map(|(key, _)| *key);
            match held.find(|key| key.0 != entity || key.2 == holder) {
                Some(key) if key.0 == entity => from = key,
                _ => return,
            }
            self.leave(entity, from.1, holder);
        }
    }

    /// Ends every subscription to a topic.
    pub fn clear(&mut self, topic: Topic) {
        for at in 0..self.roster(topic).len() {
            self.expel(self.roster(topic)[at].entity, topic);
        }
    }

    /// Ends an entity's subscription, whoever holds it.
    pub fn expel(&mut self, entity: EntityRef, topic: Topic) {
        while let Some((holder, _)) = { self.holders(entity, topic).next() } {
            self.leave(entity, topic, holder);
        }
    }

    /// Closes up empty places. No roster may be in use.
    #[inline]
    pub fn tidy(&mut self) {
        while let Some(topic) = self.untidy.pop() {
            let roster = self.roster_mut(topic);
            roster
                .places
                .retain(|place| place.entity != EntityRef::NONE);
            (roster.left, roster.untidy) = (0, false);
            if let (true, Topic::Observe(entity)) = (roster.places.is_empty(), topic) {
                self.observers.remove(&entity);
            }
        }
    }

    pub(super) fn bytes(&self) -> usize {
        self.held.len() * Subscriptions::BYTES_EACH
    }
}
