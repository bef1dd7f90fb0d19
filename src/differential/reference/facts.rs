//! Listing the state, to be compared with the engine's.

use super::clocks::Keeper;
use super::timers::{Task, Timer};
use super::values::Fields;
use super::world::{At, World};
use super::{derived, scripts};
use crate::differential::fact::{Alarm, Fact, Recorder, Stage};
use crate::program::StateId;
use crate::value::{EntityRef, Value};

pub(super) fn state<'p>(world: &mut World<'p>) -> Vec<Fact<'p>> {
    let everyone = Vec::from_iter(world.everyone());
    let number = |entity| match everyone.binary_search(&entity) {
        Ok(_) => entity,
        Err(_) => EntityRef::NONE,
    };
    let mut out = Recorder::new(world.program, &number, world.timer_ids);
    let root = &world[EntityRef::NONE];
    out.random(EntityRef::NONE, &root.stream, root.offspring);
    clock(world, EntityRef::NONE, &mut out);
    for field in world.program.names.globals.ids() {
        out.field(EntityRef::NONE, field, &world.globals[&field]);
    }
    for &id in &everyone {
        let entity = &world[id];
        out.entity(id, entity.name.clone(), entity.parent, entity.order);
        out.random(id, &entity.stream, entity.offspring);
        clock(world, id, &mut out);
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

fn clock(world: &World, owner: EntityRef, out: &mut Recorder) {
    let it = world[owner].clock;
    out.clock(owner, [it.reading, it.rate, it.speed], it.is_paused);
}

fn instance(world: &mut World, at: At, out: &mut Recorder) {
    let instance = &world[at];
    let active = instance.active.iter().copied();
    out.states(at.entity, at.component, StateId::ROOT, active.skip(1));
    for (&history, states) in &instance.history {
        out.states(at.entity, at.component, history, states.iter().copied());
    }
    for (&state, run) in &instance.scripts {
        let locals = match run.stage {
            Stage::Waiting(position) => {
                let script = scripts::written(world, at, state).unwrap();
                scripts::kept(run, &script.waits[position])
            }
            Stage::Finished | Stage::Failed => Vec::new(),
        };
        out.script((at.entity, at.component), state, run.stage, &locals);
    }
    for field in world.program[at.component].fields.ids() {
        let value = derived::read(world, at, field).unwrap_or_default();
        out.field(at.entity, field, &value);
        if world.program[field].is_modified {
            out.base(
                at.entity,
                field,
                &derived::base(world, at, field).unwrap_or_default(),
            );
        }
    }
}

fn timer(world: &World, timer: &Timer, out: &mut Recorder) {
    let keeper = match timer.keeper {
        Keeper::Of(entity) => Some(entity),
        Keeper::RealTime => None,
    };
    let timing = (timer.id.unwrap_or(0), timer.left(world), keeper);
    let mut alarm =
        |at: At, state, alarm| out.alarm(timing.1, (at.entity, at.component), state, alarm);
    match &timer.task {
        &Task::State(at, state, position) => alarm(at, state, Alarm::Handlers(position)),
        &Task::Retry(at, state, position) => alarm(at, state, Alarm::Retry(position)),
        &Task::Wait(at, state) => alarm(at, state, Alarm::Wait),
        &Task::Expiry(at) => alarm(at, StateId::ROOT, Alarm::Expiry),
        Task::Call(call) => out.call(timing, (call.function, call.entity), &call.args, call.every),
        Task::Telegram(it) => {
            let in_order = |fields: &Fields| -> Vec<Value> {
                let ids = world.program[it.message].fields.ids();
                ids.map(|id| fields[&id].clone()).collect()
            };
            out.telegram(
                timing,
                it.message,
                &in_order(&it.fields),
                (it.sender, it.route),
                it.receipt,
            );
        }
    }
}
