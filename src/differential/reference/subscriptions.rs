//! Listening, observing and providing, and the greetings that follow.

use std::collections::BTreeSet;

use super::charts::{self, Trigger};
use super::statements::{Stimulus, react};
use super::telegrams;
use super::turns::{self, Mail};
use super::values::Fields;
use super::world::{At, Flow, World};
use crate::diagnostic::Span;
use crate::differential::fact::Topic;
use crate::program::{ComponentId, MessageId, StateId};
use crate::value::EntityRef;

/// What keeps a subscription: a component, or with `None` the entity's own entry.
pub(super) type Holder = Option<ComponentId>;

#[derive(Clone)]
pub(super) struct Subscription {
    pub serial: u64,
    pub entity: EntityRef,
    pub topic: Topic,
    /// A provider has just one.
    pub holders: BTreeSet<Holder>,
}

pub(super) struct Greeting {
    message: MessageId,
    provider: Subscription,
    listener: Subscription,
}

/// The subscriptions to a topic, oldest first.
pub(super) fn to(world: &World, topic: Topic) -> Vec<Subscription> {
    let all = world.subscriptions.iter();
    all.filter(|it| it.topic == topic).cloned().collect()
}

pub(super) fn lasts(world: &World, serial: u64) -> bool {
    let all = &world.subscriptions;
    all.binary_search_by_key(&serial, |it| it.serial).is_ok()
}

/// Gives the subscription if it is a new one.
pub(super) fn join(
    world: &mut World,
    entity: EntityRef,
    topic: Topic,
    holder: Holder,
) -> Option<Subscription> {
    if matches!(topic, Topic::Observe(other) if !world.exists(other)) {
        return None;
    }
    let is_same = |it: &&mut Subscription| it.entity == entity && it.topic == topic;
    if !matches!(topic, Topic::Provide(_))
        && let Some(existing) = world.subscriptions.iter_mut().find(is_same)
    {
        existing.holders.insert(holder);
        return None;
    }
    let new = Subscription {
        serial: world.next_serial(),
        entity,
        topic,
        holders: BTreeSet::from([holder]),
    };
    world.subscriptions.push(new.clone());
    Some(new)
}

/// The `listen` statement.
pub(super) fn listen(world: &mut World, message: MessageId, holder: Holder, span: Span) -> Flow {
    if !to(world, Topic::Provide(message)).is_empty() {
        world.check_depth(span)?;
    }
    let new = join(world, world.this, Topic::Listen(message), holder);
    greet(world, Vec::from_iter(new), world.serials)
}

/// The `unlisten` and `unobserve` statements.
pub(super) fn leave(world: &mut World, topic: Topic, holder: Holder) {
    release(world, world.this, holder, |other| other == topic);
}

/// Lets go of some of the subscriptions that one holder keeps.
pub(super) fn release(
    world: &mut World,
    entity: EntityRef,
    holder: Holder,
    is_chosen: impl Fn(Topic) -> bool,
) {
    world.subscriptions.retain_mut(|it| {
        if it.entity == entity && is_chosen(it.topic) {
            it.holders.remove(&holder);
        }
        !it.holders.is_empty()
    });
}

/// Has the providers up to a serial greet the listeners among some new subscriptions.
pub(super) fn greet(world: &mut World, new: Vec<Subscription>, last_serial: u64) -> Flow {
    for listener in new {
        let Topic::Listen(message) = listener.topic else {
            continue;
        };
        for provider in to(world, Topic::Provide(message)) {
            let greeting = Greeting {
                message,
                provider,
                listener: listener.clone(),
            };
            if greeting.provider.serial <= last_serial && is_wanted(world, &greeting) {
                turns::hand(world, greeting.provider.entity, Mail::Greeting(greeting))?;
            }
        }
    }
    Ok(())
}

fn is_wanted(world: &World, greeting: &Greeting) -> bool {
    lasts(world, greeting.provider.serial) && lasts(world, greeting.listener.serial)
}

pub(super) fn greet_now(world: &mut World, greeting: Greeting) -> Flow {
    if !is_wanted(world, &greeting) {
        return Ok(());
    }
    let Greeting {
        message,
        provider,
        listener,
    } = greeting;
    let at = At {
        entity: provider.entity,
        component: provider.holders.first().copied().flatten().unwrap(),
    };
    let stimulus = Stimulus {
        sender: listener.entity,
        fields: Fields::new(),
    };
    let handlers = telegrams::handlers(&world.program[at.component].provides, message);
    let found = charts::first_holding(
        world,
        at,
        StateId::ROOT,
        handlers,
        Trigger::Event(&stimulus),
    )?;
    react(world, found.and_then(|it| it.actions), at, &stimulus)
}
