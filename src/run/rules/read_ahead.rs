//! Reading rows and entities a little before their turns.
//!
//! In a large world each turn waits for memory. Loads that do not depend on each other overlap, so
//! reading for many at once costs little more than for one. Nothing here changes anything.

use std::hint::black_box;

use crate::program::ComponentId;
use crate::run::Machine;
use crate::state::layout::row;
use crate::state::{Address, Flag, ListId, index};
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

#[inline(never)]
pub(super) fn for_telegrams(machine: &Machine) {
    let words = machine.state.heap.words();
    // The telegrams come first, since all the rest depends on them.
    let recipients = machine
        .state
        .timers
        .upcoming_telegrams()
        .map(|it| it.to.0 ^ it.sender.0);
    black_box(recipients.fold(0, |all, word| all ^ word));
    for telegram in machine.state.timers.upcoming_telegrams() {
        let receiver = machine.code.receivers[telegram.message.index()][0].first();
        let row = receiver.and_then(|it| index::find(words, telegram.to, it.component));
        black_box(words[row.unwrap_or(0) as Address] ^ read_status(machine, telegram.to));
    }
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
