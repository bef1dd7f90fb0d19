//! Listing the state, to be compared with the engine's.

use super::timers::{Task, Timer};
use super::values::Fields;
use super::world::{At, World};
use crate::differential::fact::{Fact, Recorder};
use crate::program::StateId;
use crate::value::{EntityRef, Value};

pub(super) fn state<'p>(world: &World<'p>) -> Vec<Fact<'p>> {
    let number = |entity| world.live(entity);
    let mut out = Recorder::new(world.program, &number, world.timer_ids);
    let root = &world[EntityRef::NONE];
    out.random(EntityRef::NONE, &root.stream, root.offspring);
    for field in world.program.names.globals.ids() {
        out.field(EntityRef::NONE, field, &world.globals[&field]);
    }
    for id in world.everyone() {
        let entity = &world[id];
        out.entity(id, entity.name.clone(), entity.parent, entity.order);
        out.random(id, &entity.stream, entity.offspring);
        for at in world.instances(id) {
            instance(world, at, &mut out);
        }
    }
    let mut subscriptions = Vec::from_iter(&world.subscriptions);
    subscriptions.sort_by_key(|it| it.topic);
    for it in subscriptions {
        for &holder in &it.holders {
            out.subscription(it.topic, it.entity, holder);
        }
    }
    world
        .timers
        .iter()
        .for_each(|it| timer(world, it, &mut out));
    out.finish()
}

fn instance(world: &World, at: At, out: &mut Recorder) {
    let instance = &world[at];
    let active = instance.active.iter().copied();
    out.states(at.entity, at.component, StateId::ROOT, active.skip(1));
    for (&history, states) in &instance.history {
        out.states(at.entity, at.component, history, states.iter().copied());
    }
    for field in world.program[at.component].fields.ids() {
        out.field(at.entity, field, &instance.fields[&field]);
    }
}

fn timer(world: &World, timer: &Timer, out: &mut Recorder) {
    let (id, due) = (timer.id.unwrap_or(0), timer.due);
    match &timer.task {
        Task::State(at, state, position) => {
            out.state_timer(due, at.entity, at.component, *state, *position);
        }
        Task::Call(call) => out.call(
            (id, due),
            (call.function, call.entity),
            &call.args,
            call.every,
        ),
        Task::Telegram(it) => {
            let in_order = |fields: &Fields| -> Vec<Value> {
                let ids = world.program[it.message].fields.ids();
                ids.map(|id| fields[&id].clone()).collect()
            };
            out.telegram(
                (id, due),
                it.message,
                &in_order(&it.fields),
                (it.sender, it.route),
                it.receipt,
            );
        }
    }
}
