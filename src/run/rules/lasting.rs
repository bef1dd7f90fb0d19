//! Components that leave when their time is up.

use super::calls::{self, Fields};
use super::{timers, tracing};
use crate::program::BlockId;
use crate::run::machine::contain;
use crate::run::{Flow, Machine, View};
use crate::state::{Instance, TimerQueue};
use crate::value::Word;

/// Works out a component's `lasts`, if it has one, and counts from now.
#[inline(always)]
pub(super) fn renew(machine: &mut Machine, at: Instance) -> Flow {
    let lasts = machine.program[at.component].lasts;
    lasts.map_or(Ok(()), |lasts| count_from_now(machine, at, lasts))
}

fn count_from_now(machine: &mut Machine, at: Instance, lasts: BlockId) -> Flow {
    let span = &machine.program[lasts].span;
    let due = calls::run(machine, lasts.into(), at, Fields::default()).and_then(|delay| {
        timers::due_after(
            machine,
            machine.state.time_of(at.entity),
            delay as i64,
            at.entity,
            span,
        )
    });
    if let Some(due) = contain(due)? {
        set(machine, at, due);
        tracing::lasts(machine, at, due, span)?;
    }
    machine.grow(TimerQueue::BYTES_PER_TIMER, span)
}

/// Has a component that has `lasts` leave at a time on its entity's clock, and at no other.
pub(crate) fn set(machine: &mut Machine, at: Instance, due: i64) {
    let Some(timer) = machine.layout.components[at.component.index()].expiry else {
        return;
    };
    let (state, address) = (
        &mut *machine.state,
        at.address() + machine.layout.timers[timer].valid_from,
    );
    let words = [state.timers.valid_from_now(), due as Word];
    state.heap.words_mut()[address..][..words.len()].copy_from_slice(&words);
    state
        .timers
        .arm((timer, at.row), state.keeper(at.entity), due, true);
}

pub(super) fn cancel(machine: &mut Machine, at: Instance) {
    if let Some(timer) = machine.layout.components[at.component.index()].expiry {
        machine.state.heap.words_mut()[at.address() + machine.layout.timers[timer].valid_from] = 0;
    }
}

/// How long a component has left, which is zero if it has no `lasts`.
pub(crate) fn remaining(view: View, at: Instance) -> i64 {
    let timer = view.layout.components[at.component.index()].expiry;
    let due = timer.map_or(0, |it| {
        view.state.heap.words()[at.address() + view.layout.timers[it].valid_from + 1]
    });
    (due as i64 - view.state.time_of(at.entity)).max(0)
}
