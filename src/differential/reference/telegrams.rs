//! Sending and delivering telegrams, and their receipts.

use super::charts::{self, Trigger};
use super::statements::Stimulus;
use super::timers::{self, Task};
use super::turns::{self, Deferred, Mail};
use super::values::Fields;
use super::world::{Flow, World};
use super::{subscriptions, transitions, tree};
use crate::diagnostic::Span;
use crate::differential::fact::Topic;
use crate::program::{Handler, MessageId, Reaction, Route, State};
use crate::value::EntityRef;

/// With this many turns open, a telegram waits for the operation to end.
const MOST_OPEN_TURNS: usize = 32;

#[derive(Clone)]
pub(super) struct Telegram {
    pub message: MessageId,
    pub fields: Fields,
    pub sender: EntityRef,
    pub route: Route<EntityRef>,
    pub receipt: bool,
    pub span: Span,
}

/// A position among the world's receipts.
pub(super) type ReceiptId = usize;

pub(super) struct Receipt {
    telegram: Telegram,
    /// The copies in mailboxes, and one for the delivery itself while it lasts.
    awaited: usize,
}

/// Gives the timer's ID, or 0 if there is no delay. That goes by the clock of `keeper`.
pub(super) fn send(
    world: &mut World,
    telegram: Telegram,
    keeper: EntityRef,
    delay: i64,
) -> Flow<u64> {
    let span = telegram.span;
    if delay > 0 {
        return timers::add(world, keeper, Task::Telegram(telegram), delay, span);
    }
    let (waits, needs_turn) = match telegram.route {
        Route::Direct(to) => (false, world.is_alive(to) && !world[to].is_busy),
        Route::Broadcast => (world.is_broadcasting, true),
        Route::Notify => (false, true),
        Route::Cascade(_) => (true, true),
    };
    if waits || world.open_turns >= MOST_OPEN_TURNS {
        world.deferred.push_back(Deferred::Telegram(telegram));
        return Ok(0);
    }
    if needs_turn {
        world.check_depth(span)?;
    }
    dispatch(world, &telegram).map(|()| 0)
}

/// Delivers a telegram along its route.
pub(super) fn dispatch(world: &mut World, telegram: &Telegram) -> Flow {
    world.charge(1)?;
    let receipt = telegram.receipt.then(|| {
        world.receipts.push(Receipt {
            telegram: telegram.clone(),
            awaited: 1,
        });
        world.receipts.len() - 1
    });
    match telegram.route {
        Route::Direct(to) => _ = deliver(world, to, telegram, receipt)?,
        Route::Notify => publish(world, Topic::Observe(telegram.sender), telegram, receipt)?,
        Route::Broadcast => {
            world.is_broadcasting = true;
            publish(world, Topic::Listen(telegram.message), telegram, receipt)?;
            world.is_broadcasting = false;
        }
        Route::Cascade(top) => {
            for entity in tree::cascade_order(world, top) {
                if deliver(world, entity, telegram, receipt)? {
                    break;
                }
            }
        }
    }
    copy_done(world, receipt)
}

fn publish(
    world: &mut World,
    topic: Topic,
    telegram: &Telegram,
    receipt: Option<ReceiptId>,
) -> Flow {
    for subscription in subscriptions::to(world, topic) {
        if subscriptions::lasts(world, subscription.serial) {
            deliver(world, subscription.entity, telegram, receipt)?;
        }
    }
    Ok(())
}

/// Gives one entity its copy, and gives whether that was consumed.
fn deliver(
    world: &mut World,
    to: EntityRef,
    telegram: &Telegram,
    receipt: Option<ReceiptId>,
) -> Flow<bool> {
    if !world.is_alive(to) {
        return Ok(false);
    }
    if !world[to].is_busy {
        return turns::take(world, to, |world| offer(world, to, telegram));
    }
    if let Some(id) = receipt {
        world.receipts[id].awaited += 1;
    }
    turns::hand(world, to, Mail::Telegram(telegram.clone(), receipt))?;
    Ok(false)
}

/// Offers a telegram to each component, and gives whether one consumed it.
pub(super) fn offer(world: &mut World, to: EntityRef, telegram: &Telegram) -> Flow<bool> {
    let stimulus = Stimulus {
        sender: telegram.sender,
        fields: telegram.fields.clone(),
    };
    offer_to_components(world, to, &stimulus, |state| {
        handlers(&state.on, telegram.message)
    })
}

pub(super) fn offer_receipt(world: &mut World, telegram: Telegram) -> Flow {
    let stimulus = Stimulus {
        sender: EntityRef::NONE,
        fields: telegram.fields,
    };
    offer_to_components(world, telegram.sender, &stimulus, |state| {
        handlers(&state.on_receipt, telegram.message)
    })?;
    Ok(())
}

pub(super) fn handlers(reactions: &[Reaction], message: MessageId) -> &[Handler] {
    let reaction = reactions.iter().find(|it| it.message == message);
    reaction.map_or(&[], |it| &it.handlers)
}

fn offer_to_components<'p>(
    world: &mut World<'p>,
    to: EntityRef,
    stimulus: &Stimulus,
    handlers: impl Fn(&'p State) -> &'p [Handler],
) -> Flow<bool> {
    let mut is_consumed = false;
    for at in world.instances(to) {
        let chosen = charts::choose(world, at, &handlers, Trigger::Event(stimulus))?;
        is_consumed |= chosen.iter().any(|transition| transition.consumes);
        transitions::take(world, at, &chosen, stimulus)?;
    }
    Ok(is_consumed)
}

/// Notes that a copy has been offered, and sends the receipt after the last.
pub(super) fn copy_done(world: &mut World, receipt: Option<ReceiptId>) -> Flow {
    let Some(id) = receipt else {
        return Ok(());
    };
    world.receipts[id].awaited -= 1;
    if world.receipts[id].awaited > 0 {
        return Ok(());
    }
    let telegram = world.receipts[id].telegram.clone();
    if world.open_turns >= MOST_OPEN_TURNS {
        world.deferred.push_back(Deferred::Receipt(telegram));
        return Ok(());
    }
    return_receipt(world, telegram)
}

pub(super) fn return_receipt(world: &mut World, telegram: Telegram) -> Flow {
    match world.is_alive(telegram.sender) {
        true => turns::hand(world, telegram.sender, Mail::Receipt(telegram)),
        false => Ok(()),
    }
}
