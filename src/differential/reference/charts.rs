//! Choosing transitions, by appendix D of the W3C's SCXML.

use std::collections::btree_map::{BTreeMap, Entry};

use super::scripts;
use super::statements::{self, Stimulus};
use super::transitions::{Transition, exit_set, is_finished, resolve};
use super::turns::Goto;
use super::values::{float, is_true};
use super::world::{At, Flow, World, contain};
use crate::differential::fact::Stage;
use crate::program::{Component, Handler, State, StateId, StateKind, Target};
use crate::value::EntityRef;

/// Why handlers are being tried.
#[derive(Clone, Copy)]
pub(super) enum Trigger<'a> {
    Event(&'a Stimulus),
    Always,
}

impl Trigger<'_> {
    fn stimulus(&self) -> &Stimulus {
        static NOTHING: Stimulus = Stimulus {
            sender: EntityRef::NONE,
            fields: BTreeMap::new(),
        };
        match self {
            Trigger::Event(stimulus) => stimulus,
            Trigger::Always => &NOTHING,
        }
    }
}

/// Lets each active leaf supply a handler, and gives those that survive their conflicts.
pub(super) fn choose<'p>(
    world: &mut World<'p>,
    at: At,
    handlers: impl Fn(&'p State) -> &'p [Handler],
    trigger: Trigger,
) -> Flow<Vec<Transition>> {
    let chart = &world.program[at.component];
    let mut leaves = world[at].active.clone();
    leaves.retain(|&state| chart.state(state).children.is_empty());
    let (mut has_held, mut chosen) = (BTreeMap::new(), Vec::new());
    for leaf in leaves {
        for state in [leaf].into_iter().chain(chart.ancestors(leaf)) {
            if let Entry::Vacant(unasked) = has_held.entry(state) {
                let found = first_holding(world, at, state, handlers(chart.state(state)), trigger)?;
                unasked.insert(found.is_some());
                if let Some(transition) = found {
                    propose(world, at, &mut chosen, transition);
                }
            }
            if has_held[&state] {
                break;
            }
        }
    }
    Ok(chosen)
}

/// Of two that would exit the same state, the nested one is kept, or else the first.
fn propose(world: &World, at: At, chosen: &mut Vec<Transition>, new: Transition) {
    let exits = exit_set(world, at, &new);
    let conflicts = |old: &Transition| !exit_set(world, at, old).is_disjoint(&exits);
    let is_outer = |old: &Transition| world.program[at.component].holds(old.source, new.source);
    if chosen.iter().filter(|old| conflicts(old)).all(is_outer) {
        chosen.retain(|old| !conflicts(old));
        chosen.push(new);
    }
}

/// The `always` handlers of the first component in which one holds.
pub(super) fn choose_always(
    world: &mut World,
    entity: EntityRef,
) -> Flow<Option<(At, Vec<Transition>)>> {
    for at in world.instances(entity) {
        let chosen = choose(world, at, |state| &state.always, Trigger::Always)?;
        if !chosen.is_empty() {
            return Ok(Some((at, chosen)));
        }
    }
    Ok(None)
}

pub(super) fn choose_done(world: &mut World, at: At, state: StateId) -> Flow<Vec<Transition>> {
    if !is_finished(world, at, state) {
        return Ok(Vec::new());
    }
    let written = world.program[at.component].state(state);
    let handlers = match scripts::stage(world, at, state) {
        Some(Stage::Failed) if !written.failed.is_empty() => &written.failed,
        _ => &written.done,
    };
    let found = first_holding(
        world,
        at,
        state,
        handlers,
        Trigger::Event(&Stimulus::default()),
    )?;
    Ok(Vec::from_iter(found))
}

pub(super) fn choose_goto(world: &World, goto: &Goto) -> Vec<Transition> {
    let Some(targets) = targets(world, goto.at, goto.written_in, &goto.target) else {
        return Vec::new();
    };
    let is_active = |state: &StateId| world[goto.at].active.contains(state);
    let chart = &world.program[goto.at.component];
    let domain = common_ancestors(chart, &resolve(world, goto.at, &targets)).find(is_active);
    vec![Transition {
        source: goto.written_in,
        domain: Some(domain.unwrap_or(StateId::ROOT)),
        targets,
        actions: None,
        wait: None,
        consumes: false,
        span: goto.span,
    }]
}

/// The best of the handlers that have a score, or else the first that holds.
pub(super) fn first_holding(
    world: &mut World,
    at: At,
    source: StateId,
    handlers: &[Handler],
    trigger: Trigger,
) -> Flow<Option<Transition>> {
    let mut best: Option<(f64, Transition)> = None;
    for handler in handlers {
        if best.is_some() && handler.score.is_none() {
            break;
        }
        let targets = match &handler.target {
            Some(target) => targets(world, at, source, target),
            None => Some(Vec::new()),
        };
        let Some(targets) = targets else {
            continue;
        };
        if !guard_holds(world, at, source, handler, trigger)? {
            continue;
        }
        let transition = transition(world, at, source, handler, targets);
        let Some(block) = handler.score else {
            return Ok(Some(transition));
        };
        let score = statements::run(world, block, at.entity, trigger.stimulus(), Vec::new());
        if let Some(score) = contain(score)?.as_ref().map(float)
            && !score.is_nan()
            && best.as_ref().is_none_or(|best| score > best.0)
        {
            best = Some((score, transition));
        }
    }
    Ok(best.map(|it| it.1))
}

/// One with a score does nothing if it has targets, and all are active.
fn transition(
    world: &World,
    at: At,
    source: StateId,
    handler: &Handler,
    mut targets: Vec<StateId>,
) -> Transition {
    let is_there = !targets.is_empty() && targets.iter().all(|it| world[at].active.contains(it));
    let is_idle = handler.score.is_some() && is_there;
    if is_idle {
        targets.clear();
    }
    let (chart, resolved) = (&world.program[at.component], resolve(world, at, &targets));
    Transition {
        source,
        domain: (!targets.is_empty()).then(|| domain(chart, source, resolved, handler.reenter)),
        targets,
        actions: handler.actions.filter(|_| !is_idle),
        wait: handler.wait,
        consumes: handler.consume,
        span: handler.span,
    }
}

/// A guard that faults is false. Under `always` that is reported once for each entry of its state.
fn guard_holds(
    world: &mut World,
    at: At,
    source: StateId,
    handler: &Handler,
    trigger: Trigger,
) -> Flow<bool> {
    let stimulus = trigger.stimulus();
    if let Some(wait) = handler.wait {
        return scripts::may_go_on(world, at, source, wait, stimulus);
    }
    let Some(guard) = handler.guard else {
        return Ok(true);
    };
    let answer = contain(statements::run(
        world,
        guard,
        at.entity,
        stimulus,
        Vec::new(),
    ))?;
    if let (None, Trigger::Always) = (&answer, trigger)
        && !world[at].faulted.insert((source, guard))
    {
        world.events.pop();
    }
    Ok(answer.as_ref().is_some_and(is_true))
}

/// `None` for a `previous` that stands for nothing.
fn targets(world: &World, at: At, written_in: StateId, target: &Target) -> Option<Vec<StateId>> {
    match target {
        Target::States(states) => Some(states.clone()),
        Target::Previous => world[at].previous.get(&written_in).cloned(),
    }
}

/// The states above all of some others that are not parallel, innermost first.
fn common_ancestors(chart: &Component, states: &[StateId]) -> impl Iterator<Item = StateId> {
    chart.ancestors(states[0]).filter(|&above| {
        chart.state(above).kind != StateKind::Parallel
            && states.iter().all(|&state| chart.holds(above, state))
    })
}

/// The state below which a handler exits everything.
fn domain(chart: &Component, source: StateId, mut targets: Vec<StateId>, reenter: bool) -> StateId {
    let is_within_source = |&state: &StateId| state == source || chart.holds(source, state);
    let outermost_within = common_ancestors(chart, &targets)
        .filter(is_within_source)
        .last();
    if let (Some(state), false) = (outermost_within, reenter) {
        return state;
    }
    targets.push(source);
    common_ancestors(chart, &targets)
        .next()
        .unwrap_or(StateId::ROOT)
}
