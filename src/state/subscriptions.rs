//! Who listens, observes and provides, in the order that they began.

mod listing;

use super::heap::Heap;
use super::memory::{Address, Block};
use super::reuse::clone_in_place;
use super::sorted::{SortedMap, SortedSet};
use crate::program::{ComponentId, MessageId};
use crate::value::EntityRef;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Topic {
    Listen(MessageId),
    Provide(MessageId),
    Observe(EntityRef),
}

/// A place in a list. One that has been left holds `NONE` until the list is tidied.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Subscriber {
    pub entity: EntityRef,
    /// Rises along every list, and tells a subscription from a later one of the same entity.
    pub serial: u64,
    /// For a provider, the component that provides.
    pub holder: Holder,
}

/// What keeps a subscription: a component, or with `None` the entity's own entry.
type Holder = Option<ComponentId>;

#[derive(Debug, Default)]
struct SubscriberList {
    places: Vec<Subscriber>,
    left: usize,
    untidy: bool,
    /// A word for each of the first places, which a broadcast fills with how to deliver there.
    /// It is 0 until then, and again once that may have changed.
    routes: Option<Block>,
}

clone_in_place!(SubscriberList {
    places,
    left,
    untidy,
    routes
});

impl SubscriberList {
    fn position(&self, serial: u64) -> Option<usize> {
        self.places
            .binary_search_by_key(&serial, |place| place.serial)
            .ok()
    }

    fn forget_route(&self, position: usize, heap: &mut Heap) {
        if let Some(routes) = self.routes.filter(|routes| position < routes.size()) {
            heap.words_mut()[routes.address + position] = 0;
        }
    }
}

#[derive(Debug)]
pub(crate) struct Subscriptions {
    listeners: Vec<SubscriberList>,
    providers: Vec<SubscriberList>,
    observers: SortedMap<EntityRef, SubscriberList>,
    /// The serial of each subscription, under each of its holders.
    held: SortedMap<(EntityRef, Topic, Holder), u64>,
    /// The same, for finding all that one holder keeps.
    by_holder: SortedSet<(EntityRef, Holder, Topic)>,
    /// Lists with enough empty places to tidy, once nothing is going round them.
    untidy: Vec<Topic>,
    /// The next serial.
    pub serials: u64,
}

clone_in_place!(Subscriptions {
    listeners,
    providers,
    observers,
    held,
    by_holder,
    untidy,
    serials,
});

const FIRST_TOPIC: Topic = Topic::Listen(MessageId(0));
const LAST_HOLDER: Holder = Some(ComponentId(u32::MAX));

impl Subscriptions {
    pub const BYTES_EACH: usize = 96;

    pub fn new(messages: usize) -> Subscriptions {
        Subscriptions {
            listeners: vec![SubscriberList::default(); messages],
            providers: vec![SubscriberList::default(); messages],
            observers: SortedMap::default(),
            held: SortedMap::default(),
            by_holder: SortedSet::default(),
            untidy: Vec::new(),
            serials: 0,
        }
    }

    #[inline]
    pub fn subscribers(&self, topic: Topic) -> &[Subscriber] {
        match topic {
            Topic::Listen(message) => &self.listeners[message.index()].places,
            Topic::Provide(message) => &self.providers[message.index()].places,
            Topic::Observe(entity) => self.observers.get(&entity).map_or(&[], |r| &r.places),
        }
    }

    fn list_mut(&mut self, topic: Topic) -> &mut SubscriberList {
        match topic {
            Topic::Listen(message) => &mut self.listeners[message.index()],
            Topic::Provide(message) => &mut self.providers[message.index()],
            Topic::Observe(entity) => self.observers.get_or_default(entity),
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
        let same = match is_shared {
            true => self.holders(entity, topic).next().map(|held| held.1),
            false => self.held.get(&(entity, topic, holder)).copied(),
        };
        let serial = same.unwrap_or(self.serials);
        self.held.insert((entity, topic, holder), serial);
        self.by_holder.insert((entity, holder, topic));
        if same.is_some() {
            return None;
        }
        self.serials += 1;
        self.list_mut(topic).places.push(Subscriber {
            entity,
            serial,
            holder,
        });
        Some(serial)
    }

    /// The address of a word for each place among a message's listeners. See [`SubscriberList::routes`].
    pub fn routes(&mut self, message: MessageId, heap: &mut Heap) -> Address {
        let list = &mut self.listeners[message.index()];
        if let Some(outgrown) = list
            .routes
            .take_if(|routes| routes.size() < list.places.len())
        {
            heap.memory.free(outgrown);
        }
        let fresh = || heap.memory.allocate_zeroed(list.places.len());
        list.routes.get_or_insert_with(fresh).address
    }

    /// Notes that an entity's components have changed.
    pub(super) fn forget_routes(&self, entity: EntityRef, heap: &mut Heap) {
        for (&(subscriber, topic, _), &serial) in self.held.range((entity, FIRST_TOPIC, None)..) {
            let (Topic::Listen(message), true) = (topic, subscriber == entity) else {
                return;
            };
            let list = &self.listeners[message.index()];
            if let Some(position) = list.routes.and_then(|_| list.position(serial)) {
                list.forget_route(position, heap);
            }
        }
    }

    pub fn leave(&mut self, entity: EntityRef, topic: Topic, holder: Holder, heap: &mut Heap) {
        let Some(serial) = self.held.remove(&(entity, topic, holder)) else {
            return;
        };
        self.by_holder.remove(&(entity, holder, topic));
        if !matches!(topic, Topic::Provide(_)) && self.lasts(entity, topic, serial) {
            return;
        }
        let list = self.list_mut(topic);
        if let Some(at) = list.position(serial) {
            list.forget_route(at, heap);
            list.places[at].entity = EntityRef::NONE;
            list.left += 1;
        }
        if list.left * 2 > list.places.len() && !std::mem::replace(&mut list.untidy, true) {
            self.untidy.push(topic);
        }
    }

    /// Ends everything that one holder keeps.
    pub fn leave_all(&mut self, entity: EntityRef, holder: Holder, heap: &mut Heap) {
        let first = (entity, holder, FIRST_TOPIC);
        while let Some(&(subscriber, keeper, topic)) = { self.by_holder.range(first..).next() }
            && (subscriber, keeper) == (entity, holder)
        {
            self.leave(entity, topic, holder, heap);
        }
    }

    /// Ends every subscription to a topic.
    pub fn clear(&mut self, topic: Topic, heap: &mut Heap) {
        for at in 0..self.subscribers(topic).len() {
            self.expel(self.subscribers(topic)[at].entity, topic, heap);
        }
    }

    /// Ends an entity's subscription, whoever holds it.
    pub fn expel(&mut self, entity: EntityRef, topic: Topic, heap: &mut Heap) {
        while let Some((holder, _)) = { self.holders(entity, topic).next() } {
            self.leave(entity, topic, holder, heap);
        }
    }

    /// Closes up empty places. No list may be in use.
    #[inline]
    pub fn tidy(&mut self, heap: &mut Heap) {
        if !self.untidy.is_empty() {
            self.close_gaps(heap);
        }
    }

    fn close_gaps(&mut self, heap: &mut Heap) {
        while let Some(topic) = self.untidy.pop() {
            let list = self.list_mut(topic);
            list.places.retain(|place| place.entity != EntityRef::NONE);
            (list.left, list.untidy) = (0, false);
            if let Some(routes) = list.routes.take() {
                heap.memory.free(routes);
            }
            if let (true, Topic::Observe(entity)) = (list.places.is_empty(), topic) {
                self.observers.remove(&entity);
            }
        }
    }

    /// The memory that it takes with no subscription.
    #[cfg(feature = "cli")]
    pub(super) fn room(&self) -> usize {
        2 * size_of_val(self.listeners.as_slice())
    }

    pub(super) fn bytes(&self) -> usize {
        self.held.len() * Subscriptions::BYTES_EACH
    }
}
