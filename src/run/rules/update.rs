//! The update: group by group, component by component, oldest first.
//!
//! The loop over a list's members is compiled. It opens an entity's turn only on reaching something
//! that could tell, and returns if that turn or its operation has anything left to do.

use std::collections::BTreeSet;
use std::ops::Range;

use super::sweep::{self, Aged, Sweep};
use super::turn;
use crate::program::ComponentId;
use crate::run::code::{CodeId, Reg};
use crate::run::{Flow, Machine, View, interpreter};
use crate::state::Progress as Script;
use crate::state::regroup::regroup;
use crate::state::{Address, Cause, Flag, Instance, ListId};
use crate::value::{EntityRef, Word};

/// How far the update has got with a group.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Stage {
    #[default]
    Updating,
    Settling,
    /// Its descendants are done too.
    Closing,
}

#[derive(Default)]
pub(super) struct Progress {
    /// While an update runs: how many entities had been made when it began.
    made_before: Option<u64>,
    /// Groups that have yet to run their `update_after`, outermost first.
    open: Vec<Range<usize>>,
    /// Members that gained an `always` during this update, by path. They are in no list for it
    /// yet, but settle with their group.
    latecomers: BTreeSet<(Vec<i64>, Aged)>,
    /// A list of the group at work, or with `None` a group of latecomers alone, whose path is kept.
    reached: Option<ListId>,
    late_path: Vec<i64>,
    stage: Stage,
    /// The members of a group that have an `update_after`.
    members: Vec<Aged>,
    pub sweep: Sweep,
}

fn list_at(machine: &Machine, position: usize) -> ListId {
    machine.state.lists.order()[position]
}

fn path_at<'m>(machine: &'m Machine, position: usize) -> Option<&'m [i64]> {
    let lists = &machine.state.lists;
    Some(&lists[*lists.order().get(position)?].path)
}

fn reached_path<'m>(machine: &'m Machine) -> &'m [i64] {
    let progress = &machine.work.rules.update;
    progress
        .reached
        .map_or(&progress.late_path, |id| &machine.state.lists[id].path)
}

fn reach(machine: &mut Machine, list: ListId, stage: Stage) {
    let progress = &mut machine.work.rules.update;
    (progress.reached, progress.stage) = (Some(list), stage);
}

pub(super) fn update(machine: &mut Machine) -> Flow {
    regroup(
        machine.state,
        machine.layout,
        &mut machine.work.rules.regroup,
    );
    machine.state.changed_since_update = false;
    if machine.state.clock_of(EntityRef::NONE).rate == 0 && !machine.state.rates_differ() {
        return Ok(());
    }
    machine.work.rules.update.made_before = Some(machine.state.entities.made);
    let mut next = 0;
    loop {
        let (progress, group) = (&machine.work.rules.update, path_at(machine, next));
        let late = progress.latecomers.first().map(|(path, _)| path.as_slice());
        let late = late.filter(|&late| group.is_none_or(|group| late < group));
        if let Some(open) = progress.open.last().cloned()
            && late
                .or(group)
                .zip(path_at(machine, open.start))
                .is_none_or(|(path, open)| !path.starts_with(open))
        {
            machine.work.rules.update.open.pop();
            update_after(machine, open)?;
        } else if let Some(path) = late.map(<[i64]>::to_vec) {
            let progress = &mut machine.work.rules.update;
            (progress.reached, progress.late_path, progress.stage) = (None, path, Stage::Settling);
            settle_group(machine, 0..0)?;
        } else if group.is_some() {
            next = update_group(machine, next)?;
        } else {
            machine.work.rules.update.made_before = None;
            return Ok(());
        }
    }
}

/// Updates and settles the group whose lists start at a position, and gives where they end.
fn update_group(machine: &mut Machine, start: usize) -> Flow<usize> {
    reach(machine, list_at(machine, start), Stage::Updating);
    let (mut end, mut updates_after) = (start, false);
    while let Some(&id) = machine.state.lists.order().get(end)
        && machine.state.lists[id].group == start
    {
        let code = &machine.code.components[machine.state.lists[id].component.index()];
        if let Some(function) = code.update {
            run_list(machine, function, id, Flag::Update)?;
        }
        (end, updates_after) = (end + 1, updates_after || code.update_after.is_some());
    }
    if machine.layout.has_always {
        machine.work.rules.update.stage = Stage::Settling;
        settle_group(machine, start..end)?;
    }
    if updates_after {
        machine.work.rules.update.open.push(start..end);
    }
    Ok(end)
}

fn settle_group(machine: &mut Machine, lists: Range<usize>) -> Flow {
    while let Some((path, _)) = machine.work.rules.update.latecomers.first()
        && path == reached_path(machine)
    {
        let progress = &mut machine.work.rules.update;
        if let Some((_, member)) = progress.latecomers.pop_first() {
            progress.sweep.add(member);
        }
    }
    sweep::sweep(machine, lists)
}

/// Fills the registers of a loop over entities, at the top of the stack.
#[inline]
pub(super) fn prepare_loop(
    machine: &mut Machine,
    positions: Range<usize>,
    members: Address,
    wanted: Address,
) {
    let registers = machine.reserve_stack(machine.top, 0);
    registers[Reg::POSITION.index()] = positions.start as Word;
    registers[Reg::END.index()] = positions.end as Word;
    registers[Reg::MEMBERS.index()] = members as Word;
    registers[Reg::WANTED.index()] = wanted as Word;
    registers[Reg::STOPS.index()] = 0;
}

/// The position after the last that a loop visited, and the entity that it stopped for, if any.
#[inline]
pub(super) fn loop_outcome(machine: &Machine) -> (usize, Option<EntityRef>) {
    let registers = &machine.work.stack[machine.top..];
    let entity =
        (registers[Reg::STOPS.index()] != 0).then(|| EntityRef(registers[Reg::THIS.index()]));
    (registers[Reg::POSITION.index()] as usize, entity)
}

/// Runs a compiled loop over the members with a flag among some positions, until it stops.
#[inline]
pub(super) fn run_loop(
    machine: &mut Machine,
    function: CodeId,
    (id, flag): (ListId, Flag),
    positions: Range<usize>,
) -> Flow<(usize, Option<EntityRef>)> {
    let list = &machine.state.lists[id];
    prepare_loop(machine, positions, list.rows(), list.bits(flag).start);
    machine.cause = Cause::UPDATE;
    machine.depth += 1;
    interpreter::call(machine, function, machine.top)?;
    machine.depth -= 1;
    Ok(loop_outcome(machine))
}

/// Gives a turn to each member with a flag. It settles only if a `goto` or mail is waiting.
#[inline]
fn run_list(machine: &mut Machine, function: CodeId, id: ListId, flag: Flag) -> Flow {
    let mut from = 0;
    while let Some((positions, rate)) = next_stretch(machine.view(), (id, flag), from) {
        from = positions.end;
        if rate > 0 {
            run_stretch(
                machine,
                function,
                (id, flag),
                positions,
                machine.state.dt(rate),
            )?;
        }
    }
    machine.state.subscriptions.tidy(&mut machine.state.heap);
    Ok(())
}

fn rate_at(view: View, id: ListId, position: usize) -> i64 {
    let (list, words) = (&view.state.lists[id], view.state.heap.words());
    view.state
        .clock_of(Instance::at(words, list.component, list.row(words, position)).entity)
        .rate
}

/// The next positions whose members with a flag all have one rate, and that rate.
#[inline]
fn next_stretch(
    view: View,
    (id, flag): (ListId, Flag),
    from: usize,
) -> Option<(Range<usize>, i64)> {
    let (list, words) = (&view.state.lists[id], view.state.heap.words());
    if !view.state.rates_differ() {
        return (from < list.len())
            .then(|| (from..list.len(), view.state.clock_of(EntityRef::NONE).rate));
    }
    let first = list.next(words, flag, from)?;
    let rate = rate_at(view, id, first);
    // One that lacks the flag may yet gain it.
    let is_alike = |&it: &usize| list.has(words, flag, it) && rate_at(view, id, it) == rate;
    Some((
        first..first + (first..list.len()).take_while(is_alike).count(),
        rate,
    ))
}

#[inline]
fn run_stretch(
    machine: &mut Machine,
    function: CodeId,
    (id, flag): (ListId, Flag),
    positions: Range<usize>,
    dt: Word,
) -> Flow {
    let (mut from, end) = (positions.start, positions.end);
    while from < end && machine.state.lists[id].count(flag) > 0 {
        machine.reserve_stack(machine.top, 0)[Reg::DT.index()] = dt;
        let (position, Some(entity)) = run_loop(machine, function, (id, flag), from..end)? else {
            break;
        };
        if turn::waiting(machine, entity).is_some() {
            machine.depth += 1;
            turn::settle(machine, entity)?;
            machine.depth -= 1;
        }
        turn::close(machine, entity);
        turn::end_operation(machine)?;
        from = position;
    }
    Ok(())
}

fn update_after(machine: &mut Machine, group: Range<usize>) -> Flow {
    reach(machine, list_at(machine, group.start), Stage::Closing);
    let mut members = std::mem::take(&mut machine.work.rules.update.members);
    let mut working = 0;
    for position in group.clone() {
        let (id, state) = (list_at(machine, position), &mut *machine.state);
        state.lists[id].make_due(state.heap.words_mut(), &[Flag::UpdateAfter]);
        let (list, words) = (&state.lists[id], state.heap.words());
        working += usize::from(
            machine.code.components[list.component.index()]
                .update_after
                .is_some(),
        );
        let entity =
            |position| Instance::at(words, list.component, list.row(words, position)).entity;
        members.extend(
            list.positions(words, Flag::Due)
                .map(|position| (list.ages(words)[position], entity(position))),
        );
    }
    if working > 1 {
        members.sort();
        members.dedup();
        members
            .iter()
            .for_each(|&(_, entity)| make_all_due(machine, entity));
    }
    for position in group {
        let id = list_at(machine, position);
        if let Some(function) =
            machine.code.components[machine.state.lists[id].component.index()].update_after
        {
            run_list(machine, function, id, Flag::Due)?;
        }
    }
    if machine.layout.has_always {
        members.retain(|&(_, entity)| {
            machine
                .state
                .entities
                .status_if_exists(entity)
                .is_some_and(|it| it.first_always != 0)
        });
        members
            .iter()
            .try_for_each(|&(_, entity)| sweep::settle(machine, entity))?;
    }
    members.clear();
    machine.work.rules.update.members = members;
    Ok(())
}

/// One component's `update_after` may bring another of the same entity to a state that has one.
fn make_all_due(machine: &mut Machine, entity: EntityRef) {
    let first = machine.work.rules.instances.len();
    machine
        .work
        .rules
        .instances
        .extend(machine.state.instances_of(entity));
    for at in machine.work.rules.instances.drain(first..) {
        if let Some(listing) = machine.state.listing(machine.layout, at) {
            machine.state.set_flag(listing, Flag::Due);
        }
    }
}

/// Whether [`note_latecomer`] may yet ask where an entity was when this update began.
pub(super) fn may_have_latecomers(machine: &Machine) -> bool {
    machine.layout.attaches_always && machine.work.rules.update.made_before.is_some()
}

/// Notes a component that has just been attached.
pub(super) fn note_latecomer(machine: &mut Machine, entity: EntityRef, component: ComponentId) {
    let progress = &machine.work.rules.update;
    let age = machine.state.entities.age(entity);
    if progress.made_before.is_none_or(|made| age >= made)
        || machine.layout.chart(component).always.is_empty()
    {
        return;
    }
    let mut path = Vec::new();
    machine
        .state
        .lists
        .push_path(&machine.state.entities, entity, &mut path);
    let (reached, stage) = (reached_path(machine), progress.stage);
    if path == reached && stage != Stage::Updating {
        machine.work.rules.update.sweep.add_if_ahead((age, entity));
    } else if path.as_slice() >= reached && !(stage == Stage::Closing && path.starts_with(reached))
    {
        machine
            .work
            .rules
            .update
            .latecomers
            .insert((path, (age, entity)));
    }
}

/// Whether no later frame can do anything, unless the game acts.
pub(crate) fn is_at_rest(view: View) -> bool {
    let (state, words) = (view.state, view.state.heap.words());
    let is_working = |&id: &ListId| {
        let list = &state.lists[id];
        let chart = view.layout.chart(state.lists[id].component);
        let is_timed = |position| {
            let row = list.row(words, position) as Address;
            chart.active(words, row).meets(&chart.timed)
                || chart.is_waiting(words, row, Script::TIMED)
        };
        let running = |flag| {
            list.positions(words, flag)
                .filter(move |&it| rate_at(view, id, it) > 0)
        };
        [Flag::Update, Flag::UpdateAfter, Flag::Dirty]
            .into_iter()
            .any(|flag| running(flag).next().is_some())
            || running(Flag::Polled)
                .any(|position| state.changed_since_update || is_timed(position))
    };
    state.commands.is_empty()
        && !state.clocks.is_stale()
        && !state.lists.has_arrivals()
        && !state.lists.order().iter().any(is_working)
        && !state.timers.may_fall_due(&state.clocks, view.layout, words)
}
