//! Reading rows and entities a little before their turns.
//!
//! In a large world each turn waits for memory. Loads that do not depend on each other overlap, so
//! reading for many at once costs little more than for one. Nothing here changes the state.

use std::hint::black_box;

use crate::program::ComponentId;
use crate::run::Machine;
use crate::state::layout::row;
use crate::state::{Address, Flag, ListId};
use crate::value::{EntityRef, Word};

/// With more members due than this, the first would leave the cache before their turns.
const MOST_MEMBERS: usize = 4096;

#[inline(always)]
fn read_status(machine: &Machine, entity: EntityRef) -> Word {
    machine.state.entities.exists(entity).into()
}

/// Reads both ends of a row, and its owner's status.
#[inline(always)]
fn read_row(machine: &Machine, component: ComponentId, row: u32) -> Word {
    let row = &machine.state.heap.words()[row as Address..];
    let last = machine.layout.components[component.index()].defaults.len() - 1;
    row[last] ^ read_status(machine, EntityRef(row[row::OWNER]))
}

#[inline(never)]
pub(super) fn for_timers(machine: &Machine) {
    for (timer, row) in machine.state.timers.upcoming_rows() {
        black_box(read_row(
            machine,
            machine.layout.timers[timer].component,
            row,
        ));
    }
}

/// It also notes the rows that it finds, which are likely to be right when their telegrams come.
#[inline(never)]
pub(super) fn for_telegrams(machine: &mut Machine) {
    let (state, recipients) = (&*machine.state, &mut machine.work.rules.recipients);
    let (words, telegrams) = (state.heap.words(), || state.timers.upcoming_telegrams());
    let sites = machine.layout.sends.as_slice();
    // The telegrams come first, since all the rest depends on them.
    let mut read = telegrams().fold(0, |all, it| all ^ it.to.0);
    recipients.clear();
    recipients.extend(telegrams().rev().map(|telegram| {
        let receiver = machine.code.receivers[telegram.site(sites).message.index()][0].first();
        let at = receiver.and_then(|it| state.instance(telegram.to, it.component));
        at.unwrap_or_default().entry()
    }));
    for (telegram, &entry) in telegrams().rev().zip(&*recipients) {
        read ^= words[entry as u32 as Address] ^ Word::from(state.entities.exists(telegram.to));
    }
    black_box(read);
}

/// For the members of a list that have been woken.
pub(super) fn for_dirty(machine: &Machine, id: ListId) {
    let (list, words) = (&machine.state.lists[id], machine.state.heap.words());
    if list.count(Flag::Dirty) > MOST_MEMBERS {
        return;
    }
    for position in list.positions(words, Flag::Dirty) {
        black_box(read_row(machine, list.component, list.row(words, position)));
    }
}
