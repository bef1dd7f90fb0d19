//! Active states, history and `previous` under the new files.

use super::scripts::{self, Site};
use super::{Rebuild, alarms};
use crate::program::{Component, StateId, StateKind};
use crate::run::Flow;
use crate::run::rules::resume;
use crate::save::matching;
use crate::save::snapshot::{Part, Thing, Who};
use crate::state::Instance;

/// What some states are to a chart.
#[derive(PartialEq)]
enum Fit {
    /// They are exactly one of its configurations.
    Whole,
    /// They can be active together, with others.
    Partial,
    Impossible,
}

/// `states` are sorted and distinct, and do not include the component itself.
fn fit(component: &Component, states: &[StateId]) -> Fit {
    let mut all = states.to_vec();
    for &state in states {
        all.extend(
            component.ancestors(state).take_while(|above| {
                *above != StateId::ROOT && states.binary_search(above).is_err()
            }),
        );
    }
    all.sort_unstable();
    all.dedup();
    let mut parents: Vec<StateId> = all
        .iter()
        .filter_map(|&id| component.state(id).parent)
        .collect();
    parents.sort_unstable();
    let is_parallel = |id: StateId| component.state(id).kind == StateKind::Parallel;
    let has_rivals = parents
        .windows(2)
        .any(|pair| pair[0] == pair[1] && !is_parallel(pair[0]));
    if has_rivals || all.iter().any(|&id| component.state(id).kind.is_history()) {
        return Fit::Impossible;
    }
    let wanted = |id: &StateId| match component.state(*id).children.len() {
        regions if is_parallel(*id) => regions,
        children => children.min(1),
    };
    let is_whole = all.len() == states.len()
        && all
            .iter()
            .chain([&StateId::ROOT])
            .map(wanted)
            .sum::<usize>()
            == all.len();
    if is_whole { Fit::Whole } else { Fit::Partial }
}

/// Today's states, sorted, or the first saved one that has no successor.
fn successors(saved: &[u32], matched: &matching::Component) -> Result<Vec<StateId>, u32> {
    let states = saved
        .iter()
        .map(|&state| matched.states[state as usize].ok_or(state));
    let mut states = states.collect::<Result<Vec<StateId>, u32>>()?;
    states.sort_unstable();
    states.dedup();
    Ok(states)
}

pub(super) fn fill_chart(
    rebuild: &mut Rebuild,
    who: Who,
    at: Instance,
    part: &Part,
    matched: &matching::Component,
) -> Flow {
    let (component, saved) = (
        &rebuild.program[at.component],
        &rebuild.snapshot.catalog.components[part.component as usize],
    );
    let name = &component.declared.name;
    let active = successors(&part.active, matched).map(|states| (fit(component, &states), states));
    let (is_whole, kept) = match active {
        Ok((Fit::Whole, states)) => (true, states),
        Ok((Fit::Partial, states)) => {
            rebuild.changed(
                who,
                format!("`{name}` enters the new states around or inside its active ones"),
            );
            (false, states)
        }
        Ok((Fit::Impossible, _)) => {
            rebuild.lost(
                who,
                format!(
                    "the states of `{name}`, which cannot be active together now; it starts afresh"
                ),
                None,
            );
            (false, Vec::new())
        }
        Err(state) => {
            let subject = format!("the active state `{}` of `{name}`", saved.state_name(state));
            let text = format!("{subject}, which is no longer declared; it starts afresh");
            rebuild.lost(who, text, [Thing::State(part.component, state)]);
            (false, Vec::new())
        }
    };
    resume::reactivate(&mut rebuild.machine, at, &kept);
    let is_active = |state: StateId| state == StateId::ROOT || kept.binary_search(&state).is_ok();
    for &old in [0].iter().chain(&part.active) {
        let state = matched.states[old as usize].filter(|&state| is_active(state));
        if let Some(state) = state.filter(|_| matched.goes_on(part, old)) {
            for &position in &matched.timers.gained[old as usize] {
                alarms::arm_afresh(rebuild, who, (at.component, state, position));
            }
            scripts::fill_script(rebuild, Site { who, at, state }, part, old)?;
        }
    }
    // A mod puts its handlers in front, so with other mods a position may be another handler's.
    let faulted = part.faulted.iter().filter(|_| rebuild.mods.are_same);
    for &(state, position) in faulted.filter(|it| matched.goes_on(part, it.0)) {
        let state = matched.states[state as usize].filter(|&state| is_active(state));
        let guard =
            state.and_then(|state| component.state(state).always.get(position as usize)?.guard);
        if let Some(guard) = guard {
            let faulted = &mut rebuild.machine.state.faulted_guards;
            faulted.insert((at.row, guard));
        }
    }
    if !is_whole {
        rebuild.additions_to(who).charts.push(at.component);
    }
    fill_memories(rebuild, who, at, part, matched);
    Ok(())
}

fn fill_memories(
    rebuild: &mut Rebuild,
    who: Who,
    at: Instance,
    part: &Part,
    matched: &matching::Component,
) {
    let (component, chart) = (
        &rebuild.program[at.component],
        rebuild.machine.layout.chart(at.component),
    );
    let saved = &rebuild.snapshot.catalog.components[part.component as usize];
    let keeps = |id: &StateId| {
        component.state(*id).kind.is_history() || chart.states[id.index()].remembers_previous
    };
    let mut memories: Vec<_> = (part.memories.iter())
        .map(|memory| (memory, matched.states[memory.0 as usize].filter(keeps)))
        .collect();
    // Where two keepers have been merged, the one with the better claim comes first.
    memories.sort_by_key(|((state, _), _)| matched.betters[*state as usize].len());
    for ((state, remembered), keeper) in memories {
        // Nothing could ever ask for it.
        let Some(keeper) = keeper else {
            continue;
        };
        let declared = component.state(keeper);
        let scope = declared
            .parent
            .filter(|_| declared.kind.is_history())
            .unwrap_or(StateId::ROOT);
        let is_target = |states: &Vec<StateId>| {
            states.iter().all(|&id| component.holds(scope, id))
                && fit(component, states) != Fit::Impossible
        };
        let is_taken = rebuild
            .machine
            .state
            .memories
            .contains_key(&(at.row, keeper));
        let states = successors(remembered, matched).ok().filter(is_target);
        match states.filter(|_| !is_taken) {
            Some(states) => drop(
                rebuild
                    .machine
                    .state
                    .memories
                    .insert((at.row, keeper), states),
            ),
            None => rebuild.lost(
                who,
                format!(
                    "what `{}` of `{}` remembered",
                    saved.state_name(*state),
                    component.declared.name
                ),
                (remembered.iter()).map(|&state| Thing::State(part.component, state)),
            ),
        }
    }
}
