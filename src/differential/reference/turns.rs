//! Turns, mailboxes, settling and operations.

use std::collections::VecDeque;

use super::scripts::{self, Ready};
use super::subscriptions::{self, Greeting};
use super::telegrams::{self, ReceiptId, Telegram};
use super::values::Fields;
use super::world::{At, Flow, Stop, World, contain};
use super::{charts, derived, life_cycle, transitions};
use crate::diagnostic::Span;
use crate::differential::fact::Stage;
use crate::program::{StateId, Target};
use crate::value::EntityRef;

pub(super) struct Goto {
    pub at: At,
    pub target: Target,
    pub written_in: StateId,
    pub span: Span,
}

pub(super) enum Mail {
    Telegram(Telegram, Option<ReceiptId>),
    Receipt(Telegram),
    Attach(At, Fields, Span),
    Detach(At, Span),
    Greeting(Greeting),
}

/// What waits for an entity to settle.
#[derive(Default)]
pub(super) struct Inbox {
    pub gotos: VecDeque<Goto>,
    pub scripts: VecDeque<Ready>,
    pub dones: VecDeque<(At, StateId)>,
    pub mail: VecDeque<Mail>,
}

/// What waits for the end of an operation.
pub(super) enum Deferred {
    Removal(EntityRef),
    Telegram(Telegram),
    Receipt(Telegram),
}

/// Does an outermost piece of work, and then all that it put off.
pub(super) fn operation<'p>(
    world: &mut World<'p>,
    body: impl FnOnce(&mut World<'p>) -> Flow,
) -> Flow {
    contain(body(world))?;
    derived::conclude(world)?;
    while let Some(deferred) = world.deferred.pop_front() {
        contain(match deferred {
            Deferred::Removal(entity) => life_cycle::remove(world, entity),
            Deferred::Telegram(telegram) => telegrams::dispatch(world, &telegram),
            Deferred::Receipt(telegram) => telegrams::return_receipt(world, telegram),
        })?;
        derived::conclude(world)?;
    }
    Ok(())
}

/// Keeps an entity busy while something is done.
pub(super) fn occupy<'p, T>(
    world: &mut World<'p>,
    entity: EntityRef,
    body: impl FnOnce(&mut World<'p>) -> Flow<T>,
) -> Flow<T> {
    world[entity].is_busy = true;
    world.open_turns += 1;
    world.depth += 1;
    let result = body(world);
    world.depth -= 1;
    world.open_turns -= 1;
    world[entity].is_busy = false;
    result
}

/// A turn. The entity settles even if the body faults.
pub(super) fn take<'p, T>(
    world: &mut World<'p>,
    entity: EntityRef,
    body: impl FnOnce(&mut World<'p>) -> Flow<T>,
) -> Flow<T> {
    world.charge(1)?;
    occupy(world, entity, |world| {
        let result = contain(body(world))?;
        settle(world, entity)?;
        result.ok_or(Stop::Fault)
    })
}

pub(super) fn settle(world: &mut World, entity: EntityRef) -> Flow {
    let (limit, mut asked) = (world.limits.transitions, 0);
    loop {
        let (at, chosen) = if let Some(goto) = world[entity].inbox.gotos.pop_front() {
            (goto.at, charts::choose_goto(world, &goto))
        } else if let Some(ready) = world[entity].inbox.scripts.pop_front() {
            let script = scripts::written(world, ready.at, ready.state).unwrap();
            match may_take(world, entity, &mut asked, world.program[script.block].span) {
                true => scripts::run(world, ready)?,
                false => scripts::end(world, ready.at, ready.state, Stage::Failed),
            }
            continue;
        } else if asked <= limit
            && let Some(found) = charts::choose_always(world, entity)?
        {
            found
        } else if let Some((at, state)) = world[entity].inbox.dones.pop_front() {
            (at, charts::choose_done(world, at, state)?)
        } else if let Some(mail) = world[entity].inbox.mail.pop_front() {
            contain(open(world, entity, mail))?;
            continue;
        } else {
            return Ok(());
        };
        if let Some(first) = chosen.first()
            && may_take(world, entity, &mut asked, first.span)
        {
            transitions::take(world, at, &chosen, &Default::default())?;
        }
    }
}

/// Counts a transition or a run of a script. The first that is past the limit is a fault.
fn may_take(world: &mut World, entity: EntityRef, asked: &mut u64, span: Span) -> bool {
    *asked += 1;
    if *asked == world.limits.transitions + 1 {
        world.fault_of(entity, span);
    }
    *asked <= world.limits.transitions
}

/// Puts mail in a busy entity's mailbox, or else gives the entity a turn for it.
pub(super) fn hand(world: &mut World, entity: EntityRef, mail: Mail) -> Flow {
    if world[entity].is_busy {
        world[entity].inbox.mail.push_back(mail);
        return world.charge(1);
    }
    take(world, entity, |world| open(world, entity, mail))
}

fn open(world: &mut World, entity: EntityRef, mail: Mail) -> Flow {
    match mail {
        Mail::Telegram(telegram, receipt) => {
            telegrams::offer(world, entity, &telegram)?;
            telegrams::copy_done(world, receipt)
        }
        Mail::Receipt(telegram) => telegrams::offer_receipt(world, telegram),
        Mail::Attach(at, values, span) => life_cycle::attach_now(world, at, values, span),
        Mail::Detach(at, span) => life_cycle::detach_now(world, at, span),
        Mail::Greeting(greeting) => subscriptions::greet_now(world, greeting),
    }
}
