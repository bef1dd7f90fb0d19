//! Delayed telegrams, scheduled calls and the timers of states, in one sorted list.

use super::charts::{self, Trigger};
use super::statements::{self, Stimulus};
use super::telegrams::{self, Telegram};
use super::values::int;
use super::world::{At, Flow, World, contain};
use super::{builtins, transitions, turns};
use crate::diagnostic::Span;
use crate::program::{ComponentId, StateId};
use crate::value::{EntityRef, FunctionId, Value};

#[derive(Clone)]
pub(super) struct Call {
    /// `None` for `print`.
    pub function: Option<FunctionId>,
    /// Whose method it is, or `none`.
    pub entity: EntityRef,
    pub args: Vec<Value>,
    pub every: Option<i64>,
    pub span: Span,
}

pub(super) enum Task {
    Telegram(Telegram),
    Call(Call),
    /// A position among a state's timers.
    State(At, StateId, usize),
}

pub(super) struct Timer {
    /// A state's timer has none.
    pub id: Option<u64>,
    pub due: i64,
    pub task: Task,
}

fn insert(world: &mut World, id: Option<u64>, due: i64, task: Task) {
    let position = world.timers.partition_point(|other| other.due <= due);
    world.timers.insert(position, Timer { id, due, task });
}

/// Sets a timer that has an ID, and gives that.
pub(super) fn add(world: &mut World, task: Task, delay: i64, span: Span) -> Flow<u64> {
    let due = world.now().checked_add(delay.max(1));
    let due = due.ok_or_else(|| world.fault(span))?;
    world.timer_ids += 1;
    insert(world, Some(world.timer_ids), due, task);
    Ok(world.timer_ids)
}

pub(super) fn schedule(world: &mut World, call: Call, after: Option<i64>) -> Flow<u64> {
    let (delay, span) = (after.or(call.every).unwrap(), call.span);
    add(world, Task::Call(call), delay, span)
}

pub(super) fn due(world: &World, id: u64) -> Option<i64> {
    let timer = world.timers.iter().find(|timer| timer.id == Some(id));
    timer.map(|timer| timer.due)
}

pub(super) fn cancel(world: &mut World, id: u64) {
    world.timers.retain(|timer| timer.id != Some(id));
}

/// Cancels the calls to the methods of one of an entity's components, or with `None` of all.
pub(super) fn cancel_calls(world: &mut World, entity: EntityRef, only: Option<ComponentId>) {
    let program = world.program;
    let is_chosen = |call: &Call| {
        let owner = call.function.and_then(|id| program[id].component);
        call.entity == entity && owner.is_some() && (only.is_none() || only == owner)
    };
    world
        .timers
        .retain(|timer| !matches!(&timer.task, Task::Call(call) if is_chosen(call)));
}

pub(super) fn start_state_timers(world: &mut World, at: At, state: StateId) -> Flow {
    for position in 0..world.program[at.component].state(state).timers.len() {
        contain(arm(world, at, state, position, world.now()))?;
    }
    Ok(())
}

pub(super) fn stop_state_timers(world: &mut World, at: At, state: StateId) {
    let is_chosen = |task: &Task| matches!(*task, Task::State(a, b, _) if (a, b) == (at, state));
    world.timers.retain(|timer| !is_chosen(&timer.task));
}

fn arm(world: &mut World, at: At, state: StateId, position: usize, from: i64) -> Flow {
    let timer = &world.program[at.component].state(state).timers[position];
    let delay = statements::run(
        world,
        timer.delay,
        at.entity,
        &Stimulus::default(),
        Vec::new(),
    )?;
    let is_sound = int(&delay) > 0 || !timer.repeats;
    let due = from.checked_add(int(&delay).max(1)).filter(|_| is_sound);
    let due = due.ok_or_else(|| world.fault_of(at.entity, timer.span))?;
    insert(world, None, due, Task::State(at, state, position));
    Ok(())
}

pub(super) fn fire_due(world: &mut World) -> Flow {
    let now = world.now();
    while let Some(Timer { id, due, task }) = world.timers.pop_front_if(|timer| timer.due <= now) {
        turns::operation(world, |world| match task {
            Task::Telegram(telegram) => telegrams::dispatch(world, &telegram),
            Task::Call(call) => fire_call(world, call, id, due),
            Task::State(at, state, position) => turns::take(world, at.entity, |world| {
                fire_state_timer(world, at, state, position, due)
            }),
        })?;
    }
    Ok(())
}

fn fire_call(world: &mut World, call: Call, id: Option<u64>, due: i64) -> Flow {
    if let Some(period) = call.every {
        insert(
            world,
            id,
            due.saturating_add(period),
            Task::Call(call.clone()),
        );
    }
    match call.function {
        Some(id) => statements::call(world, id, call.entity, call.args, call.span).map(drop),
        None => world
            .charge(1)
            .and_then(|()| builtins::print(world, &call.args[0])),
    }
}

fn fire_state_timer(world: &mut World, at: At, state: StateId, position: usize, due: i64) -> Flow {
    let timer = &world.program[at.component].state(state).timers[position];
    if timer.repeats {
        contain(arm(world, at, state, position, due))?;
    }
    let stimulus = Stimulus::default();
    let found =
        charts::first_holding(world, at, state, &timer.handlers, Trigger::Event(&stimulus))?;
    transitions::take(world, at, found.as_slice(), &stimulus)
}
