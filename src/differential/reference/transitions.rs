//! Taking transitions, by appendix D of the W3C's SCXML.

use std::collections::BTreeSet;

use super::statements::{Stimulus, act, react};
use super::world::{At, Flow, World};
use super::{scripts, timers};
use crate::diagnostic::Span;
use crate::differential::fact::Stage;
use crate::program::{BlockId, StateId, StateKind};

type States = BTreeSet<StateId>;

/// A handler or a `goto` that has been chosen.
pub(super) struct Transition {
    pub source: StateId,
    /// What is active below it is exited. `None` without targets.
    pub domain: Option<StateId>,
    pub targets: Vec<StateId>,
    pub actions: Option<BlockId>,
    /// The wait of its source's script that it ends.
    pub wait: Option<usize>,
    pub consumes: bool,
    pub span: Span,
}

pub(super) fn take(world: &mut World, at: At, chosen: &[Transition], stimulus: &Stimulus) -> Flow {
    world.charge(chosen.len())?;
    let exits: States = chosen
        .iter()
        .flat_map(|it| exit_set(world, at, it))
        .collect();
    exits
        .iter()
        .for_each(|&state| record_history(world, at, state));
    let mut entries = States::new();
    for transition in chosen {
        if let Some(domain) = transition.domain {
            let own = entry_set(world, at, domain, &transition.targets);
            let exited = exit_set(world, at, transition);
            record_previous(world, at, &exited, &own);
            entries.extend(own);
        }
    }
    exits
        .iter()
        .rev()
        .try_for_each(|&state| exit(world, at, state))?;
    for it in chosen {
        react(world, it.actions, at, stimulus)?;
        if it.wait.is_some() && scripts::stage(world, at, it.source) == it.wait.map(Stage::Waiting)
        {
            scripts::make_ready(world, at, it.source, stimulus.clone());
        }
    }
    entries
        .iter()
        .try_for_each(|&state| enter(world, at, state))
}

/// Starts a new component's own timers, and enters its initial states.
pub(super) fn start(world: &mut World, at: At) -> Flow {
    begin(world, at, StateId::ROOT)?;
    let entries = entry_set(world, at, StateId::ROOT, &[]);
    entries
        .iter()
        .try_for_each(|&state| enter(world, at, state))
}

/// Exits every state of a component that is leaving.
pub(super) fn exit_all(world: &mut World, at: At) -> Flow {
    let active = active_below(world, at, StateId::ROOT);
    active
        .iter()
        .rev()
        .try_for_each(|&state| exit(world, at, state))
}

/// Starts a state's timers and its script.
fn begin(world: &mut World, at: At, state: StateId) -> Flow {
    timers::start_state_timers(world, at, state)?;
    if scripts::written(world, at, state).is_some() {
        scripts::make_ready(world, at, state, Stimulus::default());
    }
    Ok(())
}

fn exit(world: &mut World, at: At, state: StateId) -> Flow {
    timers::stop_state_timers(world, at, state);
    scripts::cancel(world, at, state);
    world[at].faulted.retain(|&(owner, _)| owner != state);
    act(world, world.program[at.component].state(state).exit, at)?;
    world[at].active.remove(&state);
    Ok(())
}

fn enter(world: &mut World, at: At, state: StateId) -> Flow {
    let chart = &world.program[at.component];
    world[at].active.insert(state);
    act(world, chart.state(state).enter, at)?;
    begin(world, at, state)?;
    if chart.state(state).kind == StateKind::Final {
        raise_done_above(world, at, state);
    }
    Ok(())
}

/// Goes outwards for as long as the ancestors are finished.
pub(super) fn raise_done_above(world: &mut World, at: At, state: StateId) {
    for above in world.program[at.component].ancestors(state) {
        if !is_finished(world, at, above) {
            break;
        }
        world[at.entity].inbox.dones.push_back((at, above));
    }
}

pub(super) fn is_finished(world: &World, at: At, id: StateId) -> bool {
    let (chart, active) = (&world.program[at.component], &world[at].active);
    let (kind, children) = (chart.state(id).kind, &chart.state(id).children);
    let is_active_final =
        |child: &StateId| active.contains(child) && chart.state(*child).kind == StateKind::Final;
    match kind {
        StateKind::Final => active.contains(&id),
        StateKind::Parallel => {
            let is_over = |&region: &StateId| {
                is_finished(world, at, region) || is_at_end_of_script(world, at, region)
            };
            !children.is_empty() && children.iter().all(is_over)
        }
        _ => children.iter().any(is_active_final) || scripts::has_ended(world, at, id),
    }
}

/// To a parallel state, a region's child whose script has ended is as good as a final one.
fn is_at_end_of_script(world: &World, at: At, region: StateId) -> bool {
    let region = world.program[at.component].state(region);
    let mut children = region.children.iter();
    region.kind != StateKind::Parallel && children.any(|&it| scripts::has_ended(world, at, it))
}

fn active_below(world: &World, at: At, above: StateId) -> States {
    let (chart, active) = (&world.program[at.component], world[at].active.iter());
    active
        .copied()
        .filter(|&state| chart.holds(above, state))
        .collect()
}

pub(super) fn exit_set(world: &World, at: At, transition: &Transition) -> States {
    let below = transition
        .domain
        .map(|domain| active_below(world, at, domain));
    below.unwrap_or_default()
}

/// The states to enter below one, so as to reach some targets.
fn entry_set(world: &World, at: At, domain: StateId, targets: &[StateId]) -> States {
    let mut entries = States::new();
    add_ways(world, at, domain, targets, &mut entries);
    add_defaults(world, at, domain, &mut entries);
    entries
}

/// Adds some targets, and the states between them and one above.
fn add_ways(world: &World, at: At, top: StateId, targets: &[StateId], entries: &mut States) {
    let chart = &world.program[at.component];
    for target in resolve(world, at, targets) {
        let way = [target].into_iter().chain(chart.ancestors(target));
        entries.extend(way.filter(|&state| chart.holds(top, state)));
    }
}

/// Gives a state its initial descendants unless it has others, and a parallel one all its regions.
fn add_defaults(world: &World, at: At, id: StateId, entries: &mut States) {
    let state = world.program[at.component].state(id);
    if !state.children.iter().any(|child| entries.contains(child)) {
        add_ways(world, at, id, &state.initial, entries);
    }
    if state.kind == StateKind::Parallel {
        entries.extend(&state.children);
    }
    for child in &state.children {
        if entries.contains(child) {
            add_defaults(world, at, *child, entries);
        }
    }
}

/// Replaces each history state among some targets by what it stands for.
pub(super) fn resolve(world: &World, at: At, targets: &[StateId]) -> Vec<StateId> {
    let chart = &world.program[at.component];
    let stands_for = |&id: &StateId| {
        let state = chart.state(id);
        let Some(parent) = state.parent.filter(|_| state.kind.is_history()) else {
            return vec![id];
        };
        let defaults = [
            &state.initial,
            &chart.state(parent).initial,
            &chart.state(parent).children,
        ];
        let mut choices = world[at].history.get(&id).into_iter().chain(defaults);
        resolve(
            world,
            at,
            choices.find(|states| !states.is_empty()).unwrap(),
        )
    };
    targets.iter().flat_map(stands_for).collect()
}

fn record_history(world: &mut World, at: At, parent: StateId) {
    let chart = &world.program[at.component];
    for &history in &chart.state(parent).histories {
        let is_noted = |&state: &StateId| match chart.state(history).kind {
            StateKind::DeepHistory => chart.state(state).children.is_empty(),
            _ => chart.state(state).parent == Some(parent),
        };
        let noted = active_below(world, at, parent).into_iter().filter(is_noted);
        world[at].history.insert(history, noted.collect());
    }
}

fn record_previous(world: &mut World, at: At, exits: &States, entries: &States) {
    let chart = &world.program[at.component];
    let is_leaf = |state: &StateId| chart.state(*state).children.is_empty();
    let leaves: Vec<StateId> = exits.iter().copied().filter(is_leaf).collect();
    let changed = (exits != entries).then_some(&StateId::ROOT);
    for &state in entries.difference(exits).chain(changed) {
        world[at].previous.insert(state, leaves.clone());
    }
}
