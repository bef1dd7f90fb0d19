//! Dropping telegrams that wait for removed entities, so that they take no memory for hours.

use std::collections::BTreeSet;

use super::{messages, turn};
use crate::program::{Owner, Route, StateId, types};
use crate::run::{Call, Dispatch, Flow, Machine, Task, View};
use crate::state::{Envelope, Exporter, Job, LinePiece, Waiting};
use crate::value::{EntityRef, Type, Value};

/// How often, in seconds, telegrams for removed entities are looked for; and how far off one must
/// be due to be dropped early.
pub(super) const PERIOD: u64 = 10;
const HORIZON: i64 = 60;

/// Drops the far-off telegrams for removed entities that nothing is waiting for. It runs at fixed
/// times and goes by the state, so a restored world drops the same ones.
#[cold]
pub(super) fn purge(machine: &mut Machine) -> Flow {
    let view = machine.view();
    let horizon = |keeper| {
        view.state
            .time_of(keeper)
            .saturating_add(HORIZON * view.program.clock.second())
    };
    let undeliverable = |waiting: Waiting| match waiting.job {
        Job::Telegram(envelope)
            if waiting.due > horizon(waiting.keeper) && is_futile(view, &envelope) =>
        {
            Some((waiting.id, envelope))
        }
        _ => None,
    };
    let mut found: Vec<(u64, Envelope)> =
        view.state.timers.jobs().filter_map(undeliverable).collect();
    found.retain(|(_, envelope)| !machine.watched[envelope.message.index()]);
    if found.is_empty() {
        return Ok(());
    }
    let held = held_timers(view);
    found.retain(|(id, _)| !held.contains(id));
    found.sort_unstable_by_key(|(id, _)| *id);
    for (_, envelope) in &found {
        if let Some(&to) = envelope.route.target() {
            turn::operation(machine, |machine| {
                messages::drop_copy(machine, to, envelope)
            })?;
        }
    }
    let state = &mut *machine.state;
    state.timers.cancel_if(&mut state.heap, |waiting| {
        found
            .binary_search_by_key(&waiting.id, |(id, _)| *id)
            .is_ok()
    });
    Ok(())
}

/// Whether its delivery could do nothing at all.
fn is_futile(view: View, envelope: &Envelope) -> bool {
    let is_gone = |entity: EntityRef| !view.state.entities.exists(entity);
    let has_no_recipient = match envelope.route {
        Route::Direct(to) | Route::Cascade(to) => is_gone(to),
        Route::Notify => is_gone(envelope.sender),
        Route::Broadcast => false,
    };
    has_no_recipient
        && (!envelope.receipt || is_gone(envelope.sender))
        && !view.program[envelope.message].host
}

/// The timers that an action could still ask about, since some value holds them.
fn held_timers(view: View) -> BTreeSet<u64> {
    let (program, mut exporter, mut values) = (view.program, Exporter::unlimited(), Vec::new());
    let holds_timers = |ty: &Type| types::holds(program, ty).timers;
    for (id, field) in program
        .fields
        .iter()
        .enumerate()
        .filter(|(_, field)| holds_timers(&field.ty))
    {
        let holders: Vec<_> = match field.owner {
            Owner::Component(component) => view.state.instances(view.layout, component).collect(),
            Owner::Global => vec![view.globals()],
            _ => continue,
        };
        values.extend(
            holders
                .into_iter()
                .map(|at| view.read_stored(at, id.into(), &mut exporter)),
        );
    }
    for (id, component) in program.components.iter().enumerate() {
        if component.states.iter().any(|state| state.script.is_some()) {
            for at in view.state.instances(view.layout, id.into()) {
                for state in view.active_states(at).chain([StateId::ROOT]) {
                    values.extend(view.kept(at, state, &mut exporter));
                }
            }
        }
    }
    for waiting in view.state.timers.jobs() {
        let may_hold = match &waiting.job {
            Job::Telegram(envelope) => program[envelope.message]
                .fields
                .ids()
                .any(|id| holds_timers(&program[id].ty)),
            Job::Call(_) => true,
        };
        if may_hold {
            let (Task::Telegram(Dispatch { payload: args, .. }) | Task::Call(Call { args, .. })) =
                view.pending(&waiting, &mut exporter).task;
            values.extend(args);
        }
    }
    for piece in view.state.commands.iter().flat_map(|line| &line.pieces) {
        if let LinePiece::Data(value, _) = piece {
            values.push(value.clone());
        }
    }
    let (mut held, mut seen) = (BTreeSet::new(), BTreeSet::new());
    let mut waiting: Vec<&Value> = values.iter().collect();
    while let Some(value) = waiting.pop() {
        match value {
            Value::Timer(id) => _ = held.insert(*id),
            // What is shared is searched once.
            _ if value.address().is_some_and(|address| seen.insert(address)) => {
                waiting.extend(value.elements())
            }
            _ => {}
        }
    }
    held
}
