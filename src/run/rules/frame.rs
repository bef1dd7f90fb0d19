//! The start, and the parts of a frame that come before its commands.

use super::{causes, compact, fields, messages, purge, read_ahead, spawn, timers, turn, update};
use crate::diagnostic::Span;
use crate::program::{InitialCall, InitialTelegram, Route};
use crate::run::{Call, Dispatch, Flow, Machine, Subject, TraceKind};
use crate::state::{Cause, Due, Job, QueuedLine};

/// Frame 0, up to the point where its commands run. A quiet one only starts the entities.
pub(in crate::run) fn start(machine: &mut Machine, is_quiet: bool) -> Flow {
    let program = machine.program;
    let span = program
        .entities
        .list
        .first()
        .map_or(Span::default(), |child| child.declared.span);
    begin(machine, |machine| spawn::start_declared(machine, &span))?;
    if is_quiet {
        machine.state.timers.note_all_set();
        return Ok(());
    }
    for call in &program.schedules {
        begin(machine, |machine| set_initial_call(machine, call))?;
    }
    for telegram in &program.telegrams {
        begin(machine, |machine| send_initial_telegram(machine, telegram))?;
    }
    machine.state.timers.note_all_set();
    machine.cause = Cause::START;
    for line in &program.commands {
        let queued = QueuedLine::typed(&line.text, Some(line.span));
        machine.state.commands.push_back(queued);
        causes::queued(machine, &line.span);
    }
    Ok(())
}

/// An operation that is part of the start.
fn begin(machine: &mut Machine, body: impl FnOnce(&mut Machine) -> Flow) -> Flow {
    let outcome = turn::operation(machine, |machine| {
        machine.cause = Cause::START;
        body(machine)
    });
    outcome.map(drop)
}

fn set_initial_call(machine: &mut Machine, initial: &InitialCall) -> Flow {
    let mut call = Call {
        function: Some(initial.function),
        entity: initial.entity,
        args: initial.args.clone(),
        every: initial.every,
        span: initial.span,
        cause: Cause::default(),
    };
    let component = machine.program[initial.function].component;
    if component.is_some_and(|id| machine.state.instance(call.entity, id).is_none()) {
        return machine.trace(TraceKind::Drop, call.entity, &call.span, |view| {
            (
                format!(
                    "{}: its owner has gone",
                    view.show_call(call.function, &call.args)
                ),
                Subject::Nothing,
            )
        });
    }
    for arg in &mut call.args {
        fields::bind(machine, arg, initial.entity, &initial.span)?;
    }
    machine.schedule(&call, initial.after, false).map(drop)
}

fn send_initial_telegram(machine: &mut Machine, initial: &InitialTelegram) -> Flow {
    let data = initial
        .data
        .iter()
        .map(|given| (given.field, given.value.clone()));
    let fields = machine.program.message_fields(initial.message, data);
    let route = initial.to.map_or(Route::Broadcast, Route::Direct);
    let telegram = Dispatch {
        sender: initial.from,
        receipt: initial.receipt,
        ..Dispatch::new(initial.message, route, fields, initial.span)
    };
    machine.send(&telegram, initial.after, false).map(drop)
}

/// Moves on one frame, fires what is due in it, and updates.
pub(in crate::run) fn advance(machine: &mut Machine) -> Flow {
    machine.state.advance(machine.layout);
    if machine
        .state
        .frame()
        .is_multiple_of(purge::PERIOD * u64::from(machine.program.clock.tick_rate))
    {
        purge::purge(machine)?;
    }
    fire_all(machine)?;
    update::update(machine)?;
    if let Some(profile) = &mut machine.work.profile {
        profile.switch(None);
    }
    Ok(())
}

/// While only the world's clock has anything due, the wheel puts it in order.
fn fire_all(machine: &mut Machine) -> Flow {
    while !machine.state.timers.needs_ledger() {
        while fire_next(machine)? {}
        if !machine.state.timers.turn_wheel() {
            break;
        }
    }
    while machine.state.timers.needs_ledger() {
        let state = &mut *machine.state;
        match state
            .timers
            .next_on_any_clock(&state.clocks, machine.layout, &mut state.heap)
        {
            Some(due) => fire(machine, &due)?,
            None => break,
        }
    }
    Ok(())
}

/// Fires the next thing in the wheel that is due, and gives whether there was one.
#[inline(always)]
fn fire_next(machine: &mut Machine) -> Flow<bool> {
    if machine.state.timers.next_compact().is_some() {
        compact::deliver_due(machine)?;
    }
    if machine.state.timers.has_new_rows() {
        read_ahead::for_timers(machine);
    }
    let (layout, state) = (machine.layout, &mut *machine.state);
    let Some(due) = state.timers.next_due(layout, &mut state.heap) else {
        return Ok(false);
    };
    fire(machine, &due).map(|()| true)
}

#[inline(always)]
fn fire(machine: &mut Machine, due: &Due) -> Flow {
    turn::operation(machine, |machine| match due {
        Due::StateTimer(alarm) => timers::fire_state_timer(machine, *alarm),
        Due::Job(job) => fire_job(machine, job),
        Due::Cancelled => Ok(()),
    })
    .map(drop)
}

#[inline(never)]
fn fire_job(machine: &mut Machine, job: &Job) -> Flow {
    match job {
        Job::Telegram(envelope) => messages::dispatch_and_release(machine, envelope).map(drop),
        Job::Call(call) => timers::fire_call(machine, call),
    }
}
