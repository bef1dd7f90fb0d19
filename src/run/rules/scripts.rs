//! Running scripts from one wait to the next.

use super::calls::Fields;
use super::turn::{self, Settling};
use super::{causes, choice, timers, tracing, transition};
use crate::program::{Script, StateId, StateKind, Until};
use crate::run::machine::contain;
use crate::run::{Flow, Machine, interpreter, objects};
use crate::state::{Address, Cause, Handle, Instance, Progress, TimerQueue, list};
use crate::value::{EntityRef, Word};

/// A script that will go on when its entity settles.
#[derive(Clone, Copy)]
pub(super) struct Ready {
    at: Instance,
    state: StateId,
    /// From the telegram that it waited for. It holds the record.
    sender: EntityRef,
    heard: Handle,
    cause: Cause,
}

/// The word of a script's progress.
fn address(machine: &Machine, at: Instance, state: StateId) -> Address {
    at.address() + machine.layout.chart(at.component).states[state.index()].script
}

/// Has a script start, or go on from a wait that gives nothing.
pub(crate) fn make_ready(machine: &mut Machine, at: Instance, state: StateId) {
    enqueue(machine, at, state, EntityRef::NONE, 0);
}

fn enqueue(machine: &mut Machine, at: Instance, state: StateId, sender: EntityRef, heard: Handle) {
    let ready = Ready {
        at,
        state,
        sender,
        heard,
        cause: machine.cause,
    };
    turn::inbox(machine, at.entity).scripts.push_back(ready);
}

#[inline]
pub(super) fn is_at(machine: &Machine, at: Instance, state: StateId, wait: usize) -> bool {
    let is_active = machine.state.active(machine.layout, at).contains(state);
    is_active && machine.state.progress(machine.layout, at, state) == Progress::Waiting(wait)
}

/// Takes the handler that stands for a wait, unless another has left its state.
pub(super) fn end_wait(
    machine: &mut Machine,
    at: Instance,
    state: StateId,
    wait: usize,
    telegram: Fields,
) -> Flow {
    let script = machine.program[at.component].state(state).script.as_ref();
    let Some(written) = script
        .map(|it| &it.waits[wait])
        .filter(|_| is_at(machine, at, state, wait))
    else {
        return Ok(());
    };
    let Until::Telegram(_, record) = written.until else {
        make_ready(machine, at, state);
        return Ok(());
    };
    let mut heard = 0;
    if let Some(ty) = record.map(|id| machine.layout.records[id.index()]) {
        objects::pay_for(machine, ty, 1, 1, &written.span)?;
        let fields = &machine.work.stack[telegram.0 + 1..][..machine.state.heap.types()[ty].stride];
        heard = list::create(&mut machine.state.heap, ty, 1, fields);
    }
    enqueue(
        machine,
        at,
        state,
        EntityRef(machine.work.stack[telegram.0]),
        heard,
    );
    Ok(())
}

/// Runs a script to its next wait, as a transition. Past the limit on those, it fails.
pub(super) fn run(machine: &mut Machine, ready: Ready, settling: &mut Settling) -> Flow {
    let Ready {
        at, state, heard, ..
    } = ready;
    let Some(script) = &machine.program[at.component].state(state).script else {
        return Ok(());
    };
    machine.cause = ready.cause;
    tracing::script_runs(machine, at, state)?;
    let outcome = match turn::may_take(machine, settling, at, &machine.program[script.block].span)?
    {
        true => contain(go_on(machine, ready, script))?,
        false => None,
    };
    machine.state.heap.release(heard);
    match outcome.unwrap_or(Progress::Failed) {
        Progress::Waiting(_) => {
            transition::finish(machine, at);
            tracing::script_rests(machine, at, state)
        }
        last => end(machine, at, state, last),
    }
}

fn go_on(machine: &mut Machine, mut ready: Ready, script: &Script) -> Flow<Progress> {
    let Ready { at, state, .. } = ready;
    let (address, base) = (address(machine, at, state), machine.top);
    loop {
        machine.charge(1, &machine.program[script.block].span)?;
        let place = match machine.state.progress(machine.layout, at, state) {
            Progress::Waiting(wait) => wait as Word + 1,
            _ => 0,
        };
        // The code takes over the locals, and writes both words if it comes to a wait.
        let words = machine.state.heap.words_mut();
        words[address] = Progress::Finished.to_word();
        let locals = std::mem::take(&mut words[address + Progress::LOCALS]);
        let parameters = [
            at.entity.0,
            at.row.into(),
            ready.sender.0,
            place,
            locals,
            ready.heard,
        ];
        machine.reserve_stack(base, parameters.len())[..parameters.len()]
            .copy_from_slice(&parameters);
        interpreter::call(machine, script.block.into(), base)?;
        let progress = machine.state.progress(machine.layout, at, state);
        let Progress::Waiting(position) = progress else {
            return Ok(progress);
        };
        let wait = &script.waits[position];
        match wait.until {
            Until::Time => {
                let (now, delay) = (
                    machine.state.time_of(at.entity),
                    machine.work.stack[base] as i64,
                );
                let due = timers::due_after(machine, now, delay, at.entity, &wait.span)?;
                machine.state.arm(timer_of(machine, at, state), at, due);
                return machine
                    .grow(TimerQueue::BYTES_PER_TIMER, &wait.span)
                    .map(|()| progress);
            }
            Until::Condition => match choice::ask(machine, wait.guard, at, Fields::default())? {
                Some(true) => ready.sender = EntityRef::NONE,
                Some(false) => {
                    causes::denied(machine, at, state, wait.guard);
                    return Ok(progress);
                }
                None => return Ok(Progress::Failed),
            },
            Until::Telegram(..) => return Ok(progress),
        }
    }
}

/// The entry of `Layout::timers` for a script's waits.
pub(crate) fn timer_of(machine: &Machine, at: Instance, state: StateId) -> usize {
    let timers = machine.program[at.component].state(state).timers.len();
    machine.layout.chart(at.component).states[state.index()].first_timer + 2 * timers
}

fn reset(machine: &mut Machine, at: Instance, state: StateId, progress: Progress) {
    let (address, heap) = (address(machine, at, state), &mut machine.state.heap);
    heap.words_mut()[address] = progress.to_word();
    let locals = std::mem::take(&mut heap.words_mut()[address + Progress::LOCALS]);
    heap.release(locals);
}

/// Finishes a script's state, and raises its `done` and those of the parallel states that this finishes.
pub(super) fn end(machine: &mut Machine, at: Instance, id: StateId, last: Progress) -> Flow {
    reset(machine, at, id, last);
    transition::finish(machine, at);
    tracing::script_rests(machine, at, id)?;
    let component = &machine.program[at.component];
    let done = (at, id, machine.cause);
    turn::inbox(machine, at.entity).dones.push_back(done);
    let parent = component.state(id).parent;
    let region = parent.filter(|&it| component.state(it).kind != StateKind::Parallel);
    transition::announce_done(machine, at, region.unwrap_or(id));
    Ok(())
}

/// Ends the script of a state that is being left.
pub(super) fn cancel(machine: &mut Machine, at: Instance, state: StateId) {
    reset(machine, at, state, Progress::Idle);
    let Some(inbox) = turn::waiting(machine, at.entity) else {
        return;
    };
    inbox.dones.retain(|done| (done.0, done.1) != (at, state));
    let position = inbox
        .scripts
        .iter()
        .position(|it| (it.at, it.state) == (at, state));
    if let Some(ready) = position.and_then(|position| inbox.scripts.remove(position)) {
        machine.state.heap.release(ready.heard);
    }
}
