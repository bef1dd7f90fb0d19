//! What the world says, as Bevy messages and in the log.

use std::any::type_name;

use bevy_app::App;
use bevy_ecs::entity::Entity as BevyEntity;
use bevy_ecs::message::Message;
use bevy_ecs::world::World as Ecs;
use serde::de::DeserializeOwned;

use super::links::Departed;
use super::{Host, LOG, or_marker};
use crate::{Entity, Error, Event, Route, Runtime, Telegram, World};

/// A telegram of a [registered](super::WorldloomPlugin::telegram) message.
///
/// Its entities may have been despawned since, as the sender of a last word has. One that came and
/// went within a frame never had a Bevy entity, and is `None`.
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct Heard<T: Send + Sync + 'static> {
    /// Its fields.
    pub fields: T,
    /// Who sent it.
    pub sender: Option<BevyEntity>,
    /// Whom it was sent to, or the top of a cascade. A broadcast or a `notify` has none.
    pub recipient: Option<BevyEntity>,
    /// The telegram in the world's terms.
    pub telegram: Telegram,
}

/// Each [`Event`] of the runtime, such as the reply to a queued command.
#[derive(Message, Clone, Debug, PartialEq)]
pub struct WorldEvent(pub Event);

/// Finds the Bevy entity for one that is there or has just gone.
type Twins<'a> = &'a dyn Fn(&Ecs, Entity) -> Option<BevyEntity>;

/// Turns the telegrams of one message into Bevy messages of one type.
#[derive(Clone)]
pub(super) struct Relay {
    pub message: String,
    pub register: fn(&mut App),
    write: fn(&mut Ecs, Twins, &Telegram) -> Result<(), Error>,
    type_name: &'static str,
    has_complained: bool,
}

impl Relay {
    pub fn new<T: DeserializeOwned + Send + Sync + 'static>(message: &str) -> Relay {
        Relay {
            message: message.to_owned(),
            register: |app| {
                app.add_message::<Heard<T>>();
            },
            write: write::<T>,
            type_name: type_name::<T>(),
            has_complained: false,
        }
    }

    /// Meets new files, and gives whether they have its message.
    pub fn meet(&mut self, world: &World) -> bool {
        self.has_complained = false;
        let (message, type_name) = (self.message.as_str(), self.type_name);
        let is_declared = world.message(message).is_some();
        if !is_declared {
            log::error!(target: LOG, "there is no message `{message}` for `{type_name}`");
        }
        is_declared
    }

    fn pass_on(&mut self, ecs: &mut Ecs, twins: Twins, telegram: &Telegram) {
        if telegram.message() == self.message
            && let Err(why) = (self.write)(ecs, twins, telegram)
            && !std::mem::replace(&mut self.has_complained, true)
        {
            let (message, type_name) = (&self.message, self.type_name);
            log::error!(target: LOG, "`{message}` does not fit `{type_name}`: {why}");
        }
    }
}

fn write<T: DeserializeOwned + Send + Sync + 'static>(
    ecs: &mut Ecs,
    twins: Twins,
    telegram: &Telegram,
) -> Result<(), Error> {
    let recipient = match telegram.route() {
        Route::Direct(to) | Route::Cascade(to) => to,
        _ => None,
    };
    let heard = Heard::<T> {
        fields: or_marker(telegram.fields())?,
        sender: telegram.sender().and_then(|it| twins(ecs, it)),
        recipient: recipient.and_then(|it| twins(ecs, it)),
        telegram: telegram.clone(),
    };
    ecs.write_message(heard);
    Ok(())
}

pub(super) fn publish(
    ecs: &mut Ecs,
    runtime: &Runtime<Host>,
    relays: &mut [Relay],
    departed: &Departed,
    event: Event,
) {
    match &event {
        Event::Print(line) => log::info!(target: LOG, "{line}"),
        Event::Fault(fault) => log::error!(target: LOG, "{fault}"),
        Event::Reply(reply) if reply.result.is_err() => log::error!(target: LOG, "{reply}"),
        Event::Reply(reply) => log::info!(target: LOG, "{reply}"),
        Event::Trace(trace) => log::debug!(target: LOG, "{trace}"),
        Event::Missed(count) => log::warn!(target: LOG, "{count} events were dropped unread"),
        Event::Telegram(telegram) => {
            let twins = |ecs: &Ecs, entity| departed.or_present(ecs, runtime, entity);
            for relay in relays {
                relay.pass_on(ecs, &twins, telegram);
            }
        }
        _ => {}
    }
    ecs.write_message(WorldEvent(event));
}
