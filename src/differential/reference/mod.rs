//! A second implementation of the rules in `docs/`, as plain as it can be.
//!
//! It walks the typed tree, copies values freely, scans every entity, and asks every `always` each
//! frame. It shares the checked program, the scalar operators and the random streams with the
//! engine, and must share nothing else. It has little of the terminal, no host, and no limit on memory.

mod builtins;
mod charts;
mod clocks;
mod collections;
mod commands;
mod derived;
mod expressions;
mod facts;
mod life_cycle;
mod modifiers;
mod places;
mod prefabs;
mod scripts;
mod statements;
mod subscriptions;
mod telegrams;
mod timers;
mod transitions;
mod tree;
mod turns;
mod update;
mod values;
mod verbs;
mod world;

use super::fact::Frame;
use crate::limits::Limits;
use crate::program::tree::Verb;
use crate::program::{Block, InitialCall, InitialTelegram, Line, Program, Route};
use telegrams::Telegram;
use timers::Call;
use world::{Flow, World};

/// Whether a program needs no more of the terminal than the reference has.
pub(super) fn can_run(program: &Program) -> bool {
    let queues_command = |block: &Block| {
        let mut verbs = block.verbs().into_iter();
        verbs.any(|(verb, _)| matches!(verb, Verb::Command(_)))
    };
    let is_understood = |line: &Line| commands::parse(program, &line.text).is_some();
    program.commands.iter().all(is_understood) && !program.blocks.iter().any(queues_command)
}

/// Runs frame 0 and some more, or as far as a halt. Each frame comes with the steps that it took.
pub(super) fn run(program: &Program, limits: Limits, frames: u64) -> Vec<(Frame<'_>, u64)> {
    let mut world = World::new(program, limits);
    let mut run = Vec::new();
    for number in 0..=frames {
        (world.frame, world.steps, world.reckonings) = (number as i64, 0, 0);
        let outcome = match number {
            0 => start(&mut world),
            _ => step(&mut world),
        };
        let frame = Frame {
            events: std::mem::take(&mut world.events),
            state: outcome.is_ok().then(|| facts::state(&mut world)),
        };
        run.push((frame, world.steps + world.reckonings));
        if outcome.is_err() {
            break;
        }
    }
    run
}

fn step(world: &mut World) -> Flow {
    clocks::advance(world);
    timers::fire_due(world)?;
    update::update(world)
}

fn start(world: &mut World) -> Flow {
    let program = world.program;
    turns::operation(world, life_cycle::start_declared)?;
    for call in &program.schedules {
        turns::operation(world, |world| schedule_initial(world, call))?;
    }
    for telegram in &program.telegrams {
        turns::operation(world, |world| send_initial(world, telegram))?;
    }
    for line in &program.commands {
        let command = commands::parse(program, &line.text).unwrap();
        turns::operation(world, |world| commands::run(world, command, line.span))?;
    }
    Ok(())
}

fn schedule_initial(world: &mut World, initial: &InitialCall) -> Flow {
    let entity = initial.entity;
    let component = world.program[initial.function].component;
    if component.is_some_and(|component| !world.has(entity, component)) {
        return Ok(());
    }
    let args = initial.args.iter();
    let call = Call {
        function: Some(initial.function),
        entity,
        args: args.map(|arg| values::bind(world, arg, entity)).collect(),
        every: initial.every,
        span: initial.span,
    };
    timers::schedule(world, call, initial.after).map(drop)
}

fn send_initial(world: &mut World, initial: &InitialTelegram) -> Flow {
    let given = initial.data.iter().map(|it| (it.field, it.value.clone()));
    let telegram = Telegram {
        message: initial.message,
        fields: values::with_defaults(world.program, &world.program[initial.message].fields, given),
        sender: initial.from,
        route: initial.to.map_or(Route::Broadcast, Route::Direct),
        receipt: initial.receipt,
        span: initial.span,
    };
    telegrams::send(world, telegram, initial.from, initial.after).map(drop)
}
