//! All that waits for a time, in one list that is searched for whatever comes next.

use std::cmp::Ordering;

use super::charts::{self, Trigger};
use super::clocks::{self, Keeper};
use super::statements::{self, Stimulus};
use super::telegrams::{self, Telegram};
use super::turns::Mail;
use super::values::int;
use super::world::{At, Flow, World, contain};
use super::{builtins, scripts, transitions, turns};
use crate::diagnostic::Span;
use crate::program::{BlockId, ComponentId, StateId};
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
    /// The same for an `every` whose period must be asked for again.
    Retry(At, StateId, usize),
    Wait(At, StateId),
    Expiry(At),
}

impl Task {
    /// The state that it ends with.
    fn owner(&self) -> Option<(At, StateId)> {
        match *self {
            Task::State(at, state, _) | Task::Retry(at, state, _) | Task::Wait(at, state) => {
                Some((at, state))
            }
            Task::Expiry(at) => Some((at, StateId::ROOT)),
            Task::Telegram(_) | Task::Call(_) => None,
        }
    }
}

pub(super) struct Timer {
    /// Only telegrams and calls have one.
    pub id: Option<u64>,
    pub keeper: Keeper,
    /// On its keeper's clock.
    pub due: i64,
    pub task: Task,
}

impl Timer {
    pub fn left(&self, world: &World) -> i64 {
        self.due - clocks::of(world, self.keeper).reading
    }
}

/// Sets a timer that has no ID, for a time on an entity's clock.
fn insert(world: &mut World, entity: EntityRef, due: i64, task: Task) {
    world.timers.push(Timer {
        id: None,
        keeper: Keeper::Of(entity),
        due,
        task,
    });
}

/// The same after a delay.
pub(super) fn set(world: &mut World, of: EntityRef, task: Task, delay: i64, span: Span) -> Flow {
    let due = world[of].clock.reading.checked_add(delay.max(1));
    let due = due.ok_or_else(|| world.fault_of(of, span))?;
    insert(world, of, due, task);
    Ok(())
}

/// Sets a timer that has an ID, on an entity's clock, and gives that ID.
pub(super) fn add(
    world: &mut World,
    keeper: EntityRef,
    task: Task,
    delay: i64,
    span: Span,
) -> Flow<u64> {
    let keeper = world.live(keeper);
    let due = world[keeper].clock.reading.checked_add(delay.max(1));
    let due = due.ok_or_else(|| world.fault(span))?;
    world.timer_ids += 1;
    world.timers.push(Timer {
        id: Some(world.timer_ids),
        keeper: Keeper::Of(keeper),
        due,
        task,
    });
    Ok(world.timer_ids)
}

pub(super) fn schedule(world: &mut World, call: Call, after: Option<i64>) -> Flow<u64> {
    let (delay, span) = (after.or(call.every).unwrap(), call.span);
    let keeper = match call.entity {
        EntityRef::NONE => world.this,
        owner => owner,
    };
    add(world, keeper, Task::Call(call), delay, span)
}

/// The time left on a timer, if it is pending.
pub(super) fn left(world: &World, id: u64) -> Option<i64> {
    let timer = world.timers.iter().find(|timer| timer.id == Some(id));
    timer.map(|timer| timer.left(world).max(0))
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

/// Passes the time that is left on the timers of a removed entity to another clock.
pub(super) fn bequeath(world: &mut World, entity: EntityRef) {
    let heir = match world[entity].clock.is_own {
        true => Keeper::RealTime,
        false => Keeper::Of(world[entity].parent),
    };
    let shift = clocks::of(world, heir).reading - world[entity].clock.reading;
    for timer in &mut world.timers {
        if timer.keeper == Keeper::Of(entity) {
            (timer.keeper, timer.due) = (heir, timer.due.saturating_add(shift));
        }
    }
}

fn is_expiry(timer: &Timer, of: At) -> bool {
    matches!(timer.task, Task::Expiry(at) if at == of)
}

/// Works out a component's `lasts`, if it has one. After a fault the time stays as it was.
pub(super) fn renew(world: &mut World, at: At) -> Flow {
    let Some(block) = world.program[at.component].lasts else {
        return Ok(());
    };
    let (span, old) = (world.program[block].span, world.timers.len());
    let outcome = duration(world, at, block)
        .and_then(|delay| set(world, at.entity, Task::Expiry(at), delay, span));
    if contain(outcome)?.is_some() {
        let stale = world.timers.extract_if(..old, |it| is_expiry(it, at));
        stale.for_each(drop);
    }
    Ok(())
}

pub(super) fn lasts(world: &World, at: At) -> i64 {
    let timer = world.timers.iter().find(|it| is_expiry(it, at));
    timer.map_or(0, |it| it.left(world).max(0))
}

fn duration(world: &mut World, at: At, block: BlockId) -> Flow<i64> {
    let value = statements::run(world, block, at.entity, &Stimulus::default(), Vec::new())?;
    Ok(int(&value))
}

pub(super) fn start_state_timers(world: &mut World, at: At, state: StateId) -> Flow {
    let now = world[at.entity].clock.reading;
    for position in 0..world.program[at.component].state(state).timers.len() {
        contain(arm(world, at, state, position, now))?;
    }
    Ok(())
}

pub(super) fn stop_state_timers(world: &mut World, at: At, state: StateId) {
    let stopped = Some((at, state));
    world.timers.retain(|timer| timer.task.owner() != stopped);
}

fn arm(world: &mut World, at: At, state: StateId, position: usize, from: i64) -> Flow {
    let timer = &world.program[at.component].state(state).timers[position];
    let delay = duration(world, at, timer.delay)?;
    if timer.repeats && delay <= 0 {
        let retry = Task::Retry(at, state, position);
        set(world, at.entity, retry, 0, timer.span)?;
        return Err(world.fault_of(at.entity, timer.span));
    }
    let due = from.checked_add(delay.max(1));
    let due = due.ok_or_else(|| world.fault_of(at.entity, timer.span))?;
    insert(world, at.entity, due, Task::State(at, state, position));
    Ok(())
}

/// Asks for a period in silence.
fn retry(world: &mut World, at: At, state: StateId, position: usize) -> Flow {
    let timer = &world.program[at.component].state(state).timers[position];
    let (now, events) = (world[at.entity].clock.reading, world.events.len());
    world.charge(1)?;
    let period = contain(duration(world, at, timer.delay))?.filter(|&it| it > 0);
    world.events.truncate(events);
    match period.and_then(|it| now.checked_add(it)) {
        Some(due) => insert(world, at.entity, due, Task::State(at, state, position)),
        None => insert(world, at.entity, now + 1, Task::Retry(at, state, position)),
    }
    Ok(())
}

/// How far into this frame a timer fell due, as a fraction, if it has.
fn moment(world: &World, timer: &Timer) -> Option<(i128, i128)> {
    let clock = clocks::of(world, timer.keeper);
    let elapsed = || (timer.due - (clock.reading - clock.rate)).max(0);
    (clock.rate > 0 && timer.due <= clock.reading).then(|| (elapsed().into(), clock.rate.into()))
}

/// Of equals it takes the one that was set first, but an expiry only after all else.
fn take_next(world: &mut World) -> Option<Timer> {
    let all = world.timers.iter().enumerate();
    let due = all.filter_map(|(position, timer)| {
        let is_last = matches!(timer.task, Task::Expiry(_));
        Some((moment(world, timer)?, is_last, position))
    });
    let compare = |a: (i128, i128), b: (i128, i128)| -> Ordering { (a.0 * b.1).cmp(&(b.0 * a.1)) };
    let (.., position) = due.min_by(|a, b| compare(a.0, b.0).then(a.1.cmp(&b.1)))?;
    Some(world.timers.remove(position))
}

pub(super) fn fire_due(world: &mut World) -> Flow {
    while let Some(timer) = take_next(world) {
        turns::operation(world, |world| fire(world, timer))?;
    }
    Ok(())
}

fn fire(world: &mut World, timer: Timer) -> Flow {
    match timer.task {
        Task::Telegram(telegram) => telegrams::dispatch(world, &telegram),
        Task::Call(call) => {
            world.timers.extend(call.every.map(|period| Timer {
                due: timer.due.saturating_add(period),
                task: Task::Call(call.clone()),
                ..timer
            }));
            fire_call(world, call)
        }
        Task::State(at, state, position) => turns::take(world, at.entity, |world| {
            fire_state_timer(world, at, state, position, timer.due)
        }),
        Task::Retry(at, state, position) => retry(world, at, state, position),
        Task::Wait(at, state) => turns::take(world, at.entity, |world| {
            scripts::make_ready(world, at, state, Stimulus::default());
            Ok(())
        }),
        Task::Expiry(at) => {
            let span = world.program[at.component].declared.span;
            turns::hand(world, at.entity, Mail::Detach(at, span))
        }
    }
}

fn fire_call(world: &mut World, call: Call) -> Flow {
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
