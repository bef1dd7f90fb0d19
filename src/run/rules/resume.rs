//! Going on from a save: putting back what was running, and starting what the files have gained.

use std::collections::HashSet;

use super::{
    derived, fields, greeting, influence, lasting, scripts, start, timers, transition, turn,
};
use crate::diagnostic::Span;
use crate::limits::Limits;
use crate::program::{ComponentId, StateId, Until};
use crate::run::machine::contain;
use crate::run::{Flow, Machine};
use crate::state::layout::TimerKind;
use crate::state::{Importer, Instance, Progress, Topic, list};
use crate::value::{EntityRef, Value, Word};

/// What a restored entity does in a first turn, because its files have changed.
#[derive(Default)]
pub(crate) struct Additions {
    entity: EntityRef,
    /// Components that are there, and have yet to start.
    pub components: Vec<ComponentId>,
    pub subscriptions: Vec<(Topic, Option<ComponentId>)>,
    /// Components whose active states fall short of a configuration.
    pub charts: Vec<ComponentId>,
    /// New timers of active states, each by its position in its state.
    pub timers: Vec<(ComponentId, StateId, usize)>,
    /// Components that have gained a `lasts`.
    pub lasts: Vec<ComponentId>,
    /// Active states whose scripts start from the top.
    pub scripts: Vec<(ComponentId, StateId)>,
}

impl Additions {
    pub fn of(entity: EntityRef) -> Additions {
        Additions {
            entity,
            ..Additions::default()
        }
    }
}

/// Allows the steps for putting entities back, and some more. A low limit on frames is not meant
/// for that.
pub(crate) fn allow_restoring(machine: &mut Machine, entities: u64, more: u64) {
    let steps = Limits::default().steps_for(entities);
    let own = machine.limits.steps_per_entity * entities;
    let allowed = steps.max(own).saturating_add(more);
    machine.steps_left = machine.steps_left.saturating_add_unsigned(allowed);
}

/// Makes states active without entering them, ready for their timers.
pub(crate) fn reactivate(machine: &mut Machine, at: Instance, states: &[StateId]) {
    let component = &machine.program[at.component];
    let chart = machine.layout.chart(at.component);
    let words = machine.state.heap.words_mut();
    for &state in states {
        chart.set_active(words, at.address(), state, true);
    }
    for &state in states.iter().chain([&StateId::ROOT]) {
        if component.state(state).has_timers() {
            // A restored world has no cancelled timers, so every number is valid.
            words[at.address() + chart.states[state.index()].valid_from] = Word::MAX;
        }
    }
}

/// Puts the script of an active state at a place, with the locals that it keeps there.
pub(crate) fn restore_script(
    machine: &mut Machine,
    (at, state): (Instance, StateId),
    progress: Progress,
    locals: &[Value],
    importer: &mut Importer,
) -> Flow {
    let (layout, span) = (machine.layout, &Span::default());
    let place = layout.chart(at.component).states[state.index()];
    let address = at.address() + place.script;
    let Progress::Waiting(position) = progress else {
        machine.state.heap.words_mut()[address] = progress.to_word();
        return Ok(());
    };
    let (wait, types) = (
        layout.waits[place.first_wait + position],
        machine.code.heap.types(),
    );
    machine.state.heap.words_mut()[address] = wait.word;
    if locals.is_empty() {
        return Ok(());
    }
    let mut words = Vec::new();
    for ((ty, _), local) in types.members(wait.locals).zip(locals) {
        words.extend(&fields::import_with(machine, local, ty, importer, span)?[..types[ty].width]);
    }
    let heap = &mut machine.state.heap;
    let tuple = list::with_capacity(heap, wait.locals, 1);
    list::push(heap, tuple, &words);
    heap.words_mut()[address + Progress::LOCALS] = tuple;
    machine.grow(machine.state.heap.bytes(tuple), span)
}

/// Sets something of a state for a time, if the state is active and has any use for it.
pub(crate) fn rearm(
    machine: &mut Machine,
    at: Instance,
    state: StateId,
    kind: TimerKind,
    due: i64,
) {
    if !machine.state.active(machine.layout, at).contains(state) {
        return;
    }
    let first = machine.layout.chart(at.component).states[state.index()].first_timer;
    let written = machine.program[at.component].state(state).timers.len();
    let timer = match kind {
        TimerKind::Handlers(position) => first + position,
        TimerKind::Retry(position) => first + written + position,
        TimerKind::Wait => match machine.view().wait(at, state).map(|wait| wait.until) {
            Some(Until::Time) => scripts::timer_of(machine, at, state),
            _ => return,
        },
        TimerKind::Expiry => return lasting::set(machine, at, due),
    };
    machine.state.arm(timer, at, due);
}

/// Starts the new entities and components, in the steps of frame 0.
pub(crate) fn resume(machine: &mut Machine, additions: &[Additions]) -> Flow {
    let span = &Span::default();
    let resume = |machine: &mut Machine| {
        let mut listenings = Vec::new();
        restore_derived(machine, additions)?;
        machine.work.rules.is_resuming = true;
        for added in additions {
            machine.state.entities.status_mut(added.entity).busy = true;
        }
        for Additions {
            entity,
            components,
            subscriptions,
            ..
        } in additions
        {
            start::register(
                machine,
                *entity,
                components.iter().copied(),
                &mut listenings,
            )?;
            for &(topic, holder) in subscriptions {
                listenings.extend(greeting::register(machine, *entity, topic, holder, span)?);
            }
            start::create(machine, *entity, components.iter().copied())?;
        }
        start::wire_newborn(machine, 0, span)?;
        let newborn = start::prepare_newborn(machine, 0, span, &mut listenings)?;
        let providers_before = machine.state.subscriptions.serials;
        for added in additions {
            turn::take(machine, added.entity, span, |machine| {
                start_additions(machine, added)
            })?;
        }
        machine.work.rules.is_resuming = false;
        start::give_first_turns(machine, newborn, span)?;
        greeting::greet_all(machine, listenings, providers_before, span)
    };
    turn::operation(machine, resume).map(drop)
}

/// Lets the components that were running count again, and works out all that follows.
fn restore_derived(machine: &mut Machine, additions: &[Additions]) -> Flow {
    let added = additions
        .iter()
        .flat_map(|it| it.components.iter().map(|&id| (it.entity, id)));
    let added: HashSet<(EntityRef, ComponentId)> = added.collect();
    let newborn: HashSet<u32> = machine
        .work
        .rules
        .newborn
        .iter()
        .map(|it| it.slot)
        .collect();
    for (id, row) in machine.layout.components.iter().enumerate() {
        if !row.has_influence && row.tended.is_empty() {
            continue;
        }
        let rows = machine.state.instances(machine.layout, id.into());
        for at in rows.collect::<Vec<Instance>>() {
            let is_new = || {
                newborn.contains(&at.entity.slot()) || added.contains(&(at.entity, at.component))
            };
            if row.has_influence && !is_new() {
                influence::restore(machine, at);
            }
            derived::note_new(machine, at.entity, at.component);
        }
    }
    // This is the work of many frames, and leaves what starts its whole allowance.
    let steps = machine.steps_left;
    allow_restoring(machine, machine.state.entities.count, 0);
    derived::flush(machine)?;
    machine.steps_left = steps;
    Ok(())
}

fn start_additions(machine: &mut Machine, added: &Additions) -> Flow {
    for &(component, state, position) in &added.timers {
        if let Some(at) = machine.state.instance(added.entity, component) {
            let id = machine.layout.chart(component).states[state.index()].first_timer + position;
            let timer = &machine.program[component].state(state).timers[position];
            contain(timers::arm(
                machine,
                at,
                id,
                timer,
                machine.state.time_of(at.entity),
            ))?;
        }
    }
    for &component in &added.lasts {
        if let Some(at) = machine.state.instance(added.entity, component) {
            lasting::renew(machine, at)?;
        }
    }
    for &(component, state) in &added.scripts {
        if let Some(at) = machine.state.instance(added.entity, component) {
            scripts::make_ready(machine, at, state);
        }
    }
    for &component in &added.charts {
        if let Some(at) = machine.state.instance(added.entity, component) {
            transition::complete_states(machine, at)?;
        }
    }
    start::start(machine, added.entity, added.components.iter().copied())
}
