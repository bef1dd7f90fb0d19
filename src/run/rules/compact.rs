//! The short way for the commonest delayed telegrams. Whatever is unusual goes to `messages`.

use super::{messages, read_ahead, turn};
use crate::diagnostic::Span;
use crate::program::MessageId;
use crate::run::code::CodeId;
use crate::run::machine::contain;
use crate::run::{Flow, Machine, interpreter};
use crate::state::{ClockId, CompactTelegram, Envelope, Instance, TimerQueue, rows};
use crate::value::{EntityRef, Word};

#[inline(always)]
pub(crate) fn send(
    machine: &mut Machine,
    telegram: CompactTelegram,
    delay: i64,
    span: &Span,
) -> Flow {
    let due = machine.state.now().saturating_add(delay);
    let goes_by_world = machine.state.keeper(telegram.setter).clock == ClockId::WORLD;
    if machine.outbox.linking || !goes_by_world || !machine.state.timers.is_soon(due) {
        std::hint::cold_path();
        return messages::send(
            machine,
            telegram.envelope(&machine.layout.sends),
            delay,
            false,
        )
        .map(drop);
    }
    machine.state.timers.post(telegram, due);
    machine.grow(TimerQueue::BYTES_PER_JOB, span)
}

/// Delivers compact telegrams for as long as one is the next thing that is due.
#[inline(never)]
pub(super) fn deliver_due(machine: &mut Machine) -> Flow {
    machine.reserve_stack(0, 0);
    let sites = machine.layout.sends.as_slice();
    while let Some(telegram) = machine.state.timers.next_compact() {
        let (site, to, [a, b, c]) = (telegram.site(sites), telegram.to, telegram.fields);
        let likely = machine.work.rules.recipients.pop().unwrap_or(0);
        let Some((row, function)) = only_receiver(machine, site.message, to, likely) else {
            deliver_by_rules(machine, telegram.envelope(sites))?;
            continue;
        };
        let parameters = [to.0, row.into(), telegram.sender(site).0, a, b, c];
        machine.work.stack[..parameters.len()].copy_from_slice(&parameters);
        skip(machine);
        contain(turn::take(
            machine,
            to,
            &site.span,
            #[inline(always)]
            |machine| interpreter::call(machine, function, 0),
        ))?;
        turn::end_operation(machine)?;
    }
    Ok(())
}

#[inline(always)]
fn skip(machine: &mut Machine) {
    machine.state.timers.skip_compact();
    if machine.state.timers.has_new_telegrams() {
        read_ahead::for_telegrams(machine);
    }
}

#[cold]
fn deliver_by_rules(machine: &mut Machine, envelope: Envelope) -> Flow {
    skip(machine);
    turn::operation(machine, |machine| {
        messages::dispatch_and_release(machine, &envelope)
    })
    .map(drop)
}

/// The row and the code of the one component that handles a telegram, if its recipient has that and
/// is free, and nobody is looking on. `likely` is a guess at the row, which saves looking it up.
#[inline(always)]
fn only_receiver(
    machine: &Machine,
    message: MessageId,
    to: EntityRef,
    likely: Word,
) -> Option<(u32, CodeId)> {
    let message = message.index();
    let [receiver] = &machine.code.receivers[message][0][..] else {
        return None;
    };
    let (component, row) = rows::split_entry(likely);
    let mut at = Instance::at(machine.state.heap.words(), component, row);
    if row == 0
        || component != receiver.component
        || at.entity != to
        || at.entity == EntityRef::NONE
    {
        std::hint::cold_path();
        at = machine.state.instance(to, receiver.component)?;
    }
    let is_ready = machine.state.entities.status(to).is_ready();
    let is_plain = is_ready && !machine.outbox.tracing && !machine.watched[message];
    Some((at.row, receiver.single.filter(|_| is_plain)?))
}
