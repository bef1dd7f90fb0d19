//! Settling a group's members after their update, without visiting those whose `always` sleeps.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use super::{read_ahead, turn, update};
use crate::run::{Flow, Machine};
use crate::state::regroup::gallop;
use crate::state::{Flag, Instance, ListId, Listing, rows};
use crate::value::EntityRef;

/// An entity after its age, so that sorting puts the oldest first.
pub(super) type Aged = (u64, EntityRef);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Candidate {
    /// One that was woken, or gained an `always`, after the sweep's lists were read.
    Entity(EntityRef),
    /// The due members of a list from a place on.
    Rest(Listing),
}

#[derive(Default)]
pub(super) struct Sweep {
    /// While one is under way: its group, and the least age that has yet to settle.
    progress: Option<(Option<usize>, u64)>,
    /// Each after the age of its first entity.
    candidates: BinaryHeap<Reverse<(u64, Candidate)>>,
}

impl Sweep {
    pub fn add(&mut self, (age, entity): Aged) {
        self.candidates
            .push(Reverse((age, Candidate::Entity(entity))));
    }

    /// Has a member of the group under way settle, if its place is yet to come.
    pub fn add_if_ahead(&mut self, member: Aged) {
        if self
            .progress
            .is_some_and(|(_, least_age)| member.0 >= least_age)
        {
            self.add(member);
        }
    }
}

/// Makes sure that an entity settles at its next place in an update.
pub(crate) fn wake(machine: &mut Machine, entity: EntityRef) {
    let mut row = machine.state.entities.status(entity).first_always;
    while row != 0 {
        let at;
        (at, row) = rows::follow_always(machine.state.heap.words(), entity, row);
        wake_component(machine, at);
    }
}

/// The same, if only this component's `always` can have come true.
#[inline]
pub(crate) fn wake_component(machine: &mut Machine, at: Instance) {
    if let Some(listing) = machine.state.listing(machine.layout, at) {
        machine.state.set_flag(listing, Flag::Dirty);
        join(machine, listing, at.entity);
    }
}

/// Has a listed entity settle in the sweep under way, if its place there is yet to come.
#[inline]
pub(super) fn join(machine: &mut Machine, listing: Listing, entity: EntityRef) {
    let sweep = &mut machine.work.rules.update.sweep;
    let list = &machine.state.lists[listing.list];
    if sweep
        .progress
        .is_some_and(|(group, _)| group == Some(list.group))
    {
        sweep.add_if_ahead((
            list.ages(machine.state.heap.words())[listing.position],
            entity,
        ));
    }
}

/// Settles, oldest first, the members of some lists that may have an `always` that holds.
pub(super) fn sweep(machine: &mut Machine, lists: Range<usize>) -> Flow {
    for position in lists.clone() {
        let id = machine.state.lists.order()[position];
        read_ahead::for_dirty(machine, id);
        let state = &mut *machine.state;
        let (list, words) = (&mut state.lists[id], state.heap.words_mut());
        if list.count(Flag::Polled) + list.count(Flag::Dirty) > 0 {
            list.make_due(words, &[Flag::Polled, Flag::Dirty]);
            list.clear(words, Flag::Dirty);
            add_rest(machine, id, 0);
        }
    }
    machine.work.rules.update.sweep.progress =
        Some(((!lists.is_empty()).then_some(lists.start), 0));
    while let Some(Reverse((age, candidate))) = machine.work.rules.update.sweep.candidates.pop() {
        let found = match candidate {
            Candidate::Entity(entity) => Some((age, entity)),
            Candidate::Rest(listing) => scan(machine, listing)?,
        };
        if let Some((age, entity)) = found
            && let Some((_, least_age)) = &mut machine.work.rules.update.sweep.progress
            && age >= *least_age
        {
            *least_age = age + 1;
            settle(machine, entity)?;
        }
    }
    machine.work.rules.update.sweep.progress = None;
    Ok(())
}

#[inline]
fn add_rest(machine: &mut Machine, id: ListId, from: usize) {
    let (list, words) = (&machine.state.lists[id], machine.state.heap.words());
    if let Some(position) = list.next(words, Flag::Due, from) {
        let rest = Candidate::Rest(Listing { list: id, position });
        machine
            .work
            .rules
            .update
            .sweep
            .candidates
            .push(Reverse((list.ages(words)[position], rest)));
    }
}

/// Looks for a member whose guard holds, as far as the next other candidate. That one's turn could
/// change what later guards say.
#[inline]
fn scan(machine: &mut Machine, Listing { list: id, position }: Listing) -> Flow<Option<Aged>> {
    let (list, words) = (&machine.state.lists[id], machine.state.heap.words());
    let (next, found) = match machine.code.components[list.component.index()].scan {
        Some(function) => {
            let end = machine.work.rules.update.sweep.candidates.peek().map_or(
                list.len(),
                |Reverse((bound, _))| {
                    position + 1 + gallop(&list.ages(words)[position + 1..], |age| age < bound)
                },
            );
            match update::run_loop(machine, function, (id, Flag::Due), position..end)? {
                (next, found @ Some(_)) => (next, found),
                (_, None) => (end, None),
            }
        }
        None => {
            let row = Some(list.row(words, position)).filter(|&row| row != 0);
            (
                position + 1,
                row.map(|row| Instance::at(words, list.component, row).entity),
            )
        }
    };
    add_rest(machine, id, next);
    let ages = machine.state.lists[id].ages(machine.state.heap.words());
    Ok(found.map(|entity| (ages[next - 1], entity)))
}

/// Gives an entity a turn in which it only settles.
#[inline]
pub(super) fn settle(machine: &mut Machine, entity: EntityRef) -> Flow {
    let status = machine.state.entities.status_if_exists(entity);
    let Some(row) = status
        .map(|status| status.first_always)
        .filter(|&row| row != 0)
    else {
        return Ok(());
    };
    if machine.state.clock_of(entity).rate == 0 {
        // It is left out of the update, and settles in the first that it is not.
        wake(machine, entity);
        return Ok(());
    }
    let (first, _) = rows::follow_always(machine.state.heap.words(), entity, row);
    let span = &machine.program[first.component].declared.span;
    turn::operation(machine, |machine| {
        turn::take(machine, entity, span, |_| Ok(()))
    })
    .map(drop)
}
