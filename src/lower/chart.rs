//! Where a component's states are kept, and code that asks which are active.

use super::Lowerer;
use super::watch::Dependence;
use crate::program::{Component, ComponentId, State, StateId, StateKind, Target};
use crate::run::code::{Label, Op, Reg, Switch};
use crate::state::Progress;
use crate::state::layout::{ChartLayout, StateLayout, StateSet, TimerKind, TimerSite};
use crate::value::Word;

/// With more alternatives than this, a table is quicker than asking each.
const MOST_ASKED_IN_TURN: usize = 3;
/// A table has no more entries than this for each alternative.
const SPARSEST_TABLE: usize = 16;

/// Adds the words that a chart needs to those of a row, and its timers to the program's.
pub(super) fn lay_out(
    component: &Component,
    id: ComponentId,
    dependence: &Dependence,
    row: &mut Vec<Word>,
    timers: &mut Vec<TimerSite>,
) -> ChartLayout {
    let those = |test: &dyn Fn(&State) -> bool| -> StateSet {
        let states = component.states.iter().enumerate();
        states
            .filter(|(_, state)| test(state))
            .map(|(id, _)| id.into())
            .collect()
    };
    let first = row.len();
    if component.states.len() > 1 {
        row.resize(first + component.states.len().div_ceil(64), 0);
        row[first] = 1 << StateId::ROOT.0;
    }
    let active = first..row.len();
    let mut states = lay_out_timers(component, id, row, timers);
    let first_script = row.len();
    let offsets = share(component, row, |state| {
        Progress::WORDS * usize::from(state.script.is_some())
    });
    states
        .iter_mut()
        .zip(offsets)
        .for_each(|(state, offset)| state.script = offset);
    for (state, _) in component
        .handlers()
        .filter(|(_, handler)| handler.target == Some(Target::Previous))
    {
        states[state.index()].remembers_previous = true;
    }
    for (id, state) in component.states.iter().enumerate().rev() {
        states[id].default_leaf = state
            .initial
            .first()
            .map_or(id.into(), |initial| states[initial.index()].default_leaf);
    }
    let kinds = || component.states.iter().map(|state| state.kind);
    ChartLayout {
        active,
        scripts: first_script..row.len(),
        is_plain: !component
            .states
            .iter()
            .any(|it| it.script.is_some() || it.has_influence()),
        has_parallel: kinds().any(|kind| kind == StateKind::Parallel),
        remembers: kinds().any(StateKind::is_history)
            || states.iter().any(|state| state.remembers_previous),
        update: those(&|state| !state.update.is_empty()),
        update_after: those(&|state| !state.update_after.is_empty()),
        always: those(&|state| !state.always.is_empty()),
        polled: those(&|state| dependence.must_poll(state)),
        timed: those(&|state| dependence.is_timed(state)),
        states,
    }
}

/// Adds some words to a row for each state, and gives where they start. States that are never active
/// together have the same.
fn share(component: &Component, row: &mut Vec<Word>, own: fn(&State) -> usize) -> Vec<usize> {
    // How many words each state and its descendants need at once.
    let mut needs = vec![0; component.states.len()];
    for (at, state) in component.states.iter().enumerate().rev() {
        let below = state.children.iter().map(|child| needs[child.index()]);
        needs[at] = own(state)
            + match state.kind {
                StateKind::Parallel => below.sum(),
                _ => below.max().unwrap_or(0),
            };
    }
    let mut offsets = vec![row.len(); component.states.len()];
    row.resize(row.len() + needs[0], 0);
    for (at, state) in component.states.iter().enumerate() {
        let mut next = offsets[at] + own(state);
        for child in &state.children {
            offsets[child.index()] = next;
            if state.kind == StateKind::Parallel {
                next += needs[child.index()];
            }
        }
    }
    offsets
}

fn lay_out_timers(
    component: &Component,
    id: ComponentId,
    row: &mut Vec<Word>,
    timers: &mut Vec<TimerSite>,
) -> Vec<StateLayout> {
    let offsets = share(component, row, |state| state.has_timers().into());
    let lay_out = |(at, (state, valid_from)): (usize, (&State, usize))| {
        let (first_timer, written) = (timers.len(), 0..state.timers.len());
        let kinds = written
            .clone()
            .map(TimerKind::Handlers)
            .chain(written.map(TimerKind::Retry));
        let kinds = kinds.chain(state.script.as_ref().map(|_| TimerKind::Wait));
        timers.extend(kinds.map(|kind| TimerSite {
            component: id,
            state: at.into(),
            kind,
            valid_from,
        }));
        StateLayout {
            valid_from,
            first_timer,
            ..StateLayout::default()
        }
    };
    component
        .states
        .iter()
        .zip(offsets)
        .enumerate()
        .map(lay_out)
        .collect()
}

/// Jumps if whether a state is active in a row equals `when`.
pub(super) fn jump_on_state(
    lowerer: &mut Lowerer,
    row: Reg,
    (id, state): (ComponentId, StateId),
    when: bool,
    label: Label,
) {
    let offset = lowerer.out.code.layout.chart(id).active.start + state.index() / 64;
    lowerer.out.emit(Op::JumpBit {
        base: row,
        offset: offset as u32,
        bit: (state.0 % 64) as u8,
        when,
        target: label.0,
    });
}

/// Whether some of a state's code comes before or after that of the states inside it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Visit {
    Before,
    After,
}

/// As [`for_active`], from the inside out.
pub(super) fn for_active_outwards(
    lowerer: &mut Lowerer,
    states: (ComponentId, &[StateId]),
    mut write: impl FnMut(&mut Lowerer, StateId),
) {
    for_active(lowerer, states, &mut |lowerer, state, visit| {
        if visit == Visit::After {
            write(lowerer, state);
        }
    });
}

/// Writes code for each of some states, in order, that runs only if it is active in the own row.
pub(super) fn for_active(
    lowerer: &mut Lowerer,
    (id, states): (ComponentId, &[StateId]),
    write: &mut dyn FnMut(&mut Lowerer, StateId, Visit),
) {
    let (component, chart) = (&lowerer.program[id], lowerer.out.code.layout.chart(id));
    let (are_exclusive, active) = (!chart.has_parallel, chart.active.clone());
    // The outermost of the states, each with those inside it.
    let (mut branches, mut rest) = (Vec::new(), states);
    while let Some((&state, later)) = rest.split_first() {
        let inside;
        (inside, rest) =
            later.split_at(later.partition_point(|&other| component.holds(state, other)));
        branches.push((state, inside, lowerer.out.label()));
    }
    let Some((&(lowest, ..), &(highest, ..))) = branches.first().zip(branches.last()) else {
        return;
    };
    let end = lowerer.out.label();
    let span = component.state(highest).end.index() - lowest.index();
    let has_table = are_exclusive
        && branches.len() > MOST_ASKED_IN_TURN
        && span <= SPARSEST_TABLE * branches.len();
    if has_table {
        let mut targets = vec![end.0; span];
        for &(state, _, label) in &branches {
            targets[state.index() - lowest.index()
                ..component.state(state).end.index() - lowest.index()]
                .fill(label.0);
        }
        let switch = Switch {
            active,
            first: lowest,
            targets: targets.into(),
            otherwise: end.0,
        };
        lowerer.out.switch(Reg::ROW, switch);
    }
    for (state, inside, label) in branches {
        if has_table {
            lowerer.out.land(label);
        } else if state != StateId::ROOT {
            jump_on_state(lowerer, Reg::ROW, (id, state), false, label);
        }
        write(lowerer, state, Visit::Before);
        for_active(lowerer, (id, inside), write);
        write(lowerer, state, Visit::After);
        if are_exclusive && state != highest {
            lowerer.out.jump(end);
        }
        if !has_table {
            lowerer.out.land_if_used(label);
        }
    }
    lowerer.out.land_if_used(end);
}
