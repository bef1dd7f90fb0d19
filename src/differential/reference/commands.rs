//! The few terminal lines that most cases set themselves going with: those without arguments,
//! and those on clocks.

use super::telegrams::{self, Telegram};
use super::turns::{self, Goto};
use super::values::with_defaults;
use super::world::{At, Flow, World};
use super::{clocks, statements};
use crate::diagnostic::Span;
use crate::program::{MessageId, Program, Route, StateId, Target};
use crate::value::{EntityRef, FunctionId};

pub(super) enum Command {
    Call(EntityRef, FunctionId),
    Send(Route<EntityRef>, MessageId),
    Goto(At, StateId),
    SetPaused(EntityRef, bool),
    SetSpeed(EntityRef, i64),
}

/// `None` for any other kind of line.
pub(super) fn parse(program: &Program, line: &str) -> Option<Command> {
    let declared = |path| {
        let found = program.find_path(&program.entities, path)?;
        found.group.member(0).filter(|_| !found.is_list)
    };
    let message = |name| {
        let id = program.names.messages.get(name)?;
        let mut fields = program[id].fields.ids();
        fields.all(|field| !program[field].required).then_some(id)
    };
    // A function or a method hides a built-in command.
    let clock = |path, verb| match path {
        _ if program.functions.iter().any(|it| it.declared.name == verb) => None,
        "world" => Some(EntityRef::NONE),
        _ => declared(path),
    };
    let words: Vec<&str> = line.split_whitespace().collect();
    Some(match words[..] {
        [path, verb @ ("pause" | "resume")] if let Some(owner) = clock(path, verb) => {
            Command::SetPaused(owner, verb == "pause")
        }
        [path, verb @ "set_speed", speed] => {
            Command::SetSpeed(clock(path, verb)?, clocks::millionths(speed.parse().ok()?)?)
        }
        ["world", name] => call(program, EntityRef::NONE, name)?,
        [path, name] => call(program, declared(path)?, name)?,
        ["world", "broadcast", name] => Command::Send(Route::Broadcast, message(name)?),
        [path, "send", name] => Command::Send(Route::Direct(declared(path)?), message(name)?),
        [path, "goto", component, state] => {
            let (entity, component) = (declared(path)?, program.names.components.get(component)?);
            Command::Goto(
                At { entity, component },
                program[component].state_names.get(state)?,
            )
        }
        _ => return None,
    })
}

/// A call of the only function or method with a name.
fn call(program: &Program, entity: EntityRef, name: &str) -> Option<Command> {
    let all = (0..program.functions.len()).map(FunctionId::from);
    let named: Vec<FunctionId> = all
        .filter(|&id| program[id].declared.name == name)
        .collect();
    let [id] = named[..] else {
        return None;
    };
    let fits = program[id].component.is_none() == (entity == EntityRef::NONE);
    (fits && program[id].params.is_empty()).then_some(Command::Call(entity, id))
}

/// A line for something that has gone does nothing.
pub(super) fn run(world: &mut World, command: Command, span: Span) -> Flow {
    let program = world.program;
    match command {
        Command::Call(entity, id)
            if program[id].component.is_none_or(|it| world.has(entity, it)) =>
        {
            statements::call(world, id, entity, Vec::new(), span).map(drop)
        }
        Command::Send(route, message) => {
            let telegram = Telegram {
                message,
                fields: with_defaults(program, &program[message].fields, []),
                sender: EntityRef::NONE,
                route,
                receipt: false,
                span,
            };
            telegrams::dispatch(world, &telegram)
        }
        Command::Goto(at, state) if world.has(at.entity, at.component) => {
            let goto = Goto {
                at,
                target: Target::States(vec![state]),
                written_in: StateId::ROOT,
                span,
            };
            world[at.entity].inbox.gotos.push_back(goto);
            turns::take(world, at.entity, |_| Ok(()))
        }
        Command::SetPaused(owner, is_paused) => {
            world[owner].clock.is_paused = is_paused;
            Ok(())
        }
        Command::SetSpeed(owner, speed) => {
            world[owner].clock.speed = speed;
            Ok(())
        }
        Command::Call(..) | Command::Goto(..) => Ok(()),
    }
}
