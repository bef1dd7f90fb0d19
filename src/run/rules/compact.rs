//! The short way for the commonest delayed telegrams. Whatever is unusual goes to `messages`.

use super::{messages, turn};
use crate::program::ComponentId;
use crate::run::code::{CodeId, Receiver};
use crate::run::{Flow, Machine, interpreter};
use crate::state::{CompactTelegram, TimerQueue};

#[inline(always)]
pub(crate) fn send(machine: &mut Machine, telegram: CompactTelegram, delay: i64) -> Flow {
    let due = machine.state.now().saturating_add(delay);
    if machine.outbox.linking || !machine.state.timers.is_soon(due) {
        std::hint::cold_path();
        return messages::send(machine, telegram.envelope(), delay, false).map(drop);
    }
    machine.state.timers.post(telegram, due);
    machine.grow(TimerQueue::BYTES_PER_JOB, &{ telegram.span })
}

#[inline(always)]
pub(super) fn deliver(machine: &mut Machine, telegram: CompactTelegram) -> Flow {
    let CompactTelegram {
        to,
        span,
        fields: [a, b, c],
        ..
    } = telegram;
    let Some((component, function)) = only_receiver(machine, &telegram) else {
        return messages::dispatch_and_release(machine, &telegram.envelope()).map(drop);
    };
    let at = machine.state.instance(to, component);
    turn::take(
        machine,
        to,
        &span,
        #[inline(always)]
        |machine| {
            let Some(at) = at else { return Ok(()) };
            let parameters = [to.0, at.row.into(), telegram.sender.0, a, b, c];
            machine.reserve_stack(machine.top, 0)[..parameters.len()].copy_from_slice(&parameters);
            interpreter::call(machine, function, machine.top)
        },
    )
}

/// The one component that handles a telegram, if its recipient is free and nobody is looking on.
#[inline(always)]
fn only_receiver(machine: &Machine, telegram: &CompactTelegram) -> Option<(ComponentId, CodeId)> {
    let message = telegram.message.index();
    let is_ready = machine
        .state
        .entities
        .status_if_exists(telegram.to)?
        .is_ready();
    let is_plain = is_ready && !machine.outbox.tracing && !machine.watched[message];
    match machine.code.receivers[message][0][..] {
        [
            Receiver {
                component,
                single: Some(function),
                ..
            },
        ] if is_plain => Some((component, function)),
        _ => None,
    }
}
