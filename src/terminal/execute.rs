//! Carrying out a command.

use super::Outcome;
use super::command::{Command, Directory, Reader};
use super::listing;
use super::show::Modifiers;
use crate::diagnostic::{Span, one_line};
use crate::program::ComponentId;
use crate::run::rules::{attach, causes, derived, removal, text};
use crate::run::{Dispatch, Flow, Happening, Machine, Subject, View};
use crate::state::QueuedLine;
use crate::value::{EntityRef, Value};

/// What reading a line costs beside its bytes, and what failing does, in steps.
const STEPS_PER_LINE: usize = 20;
const STEPS_PER_FAILURE: usize = View::SUGGESTED_NAMES;

impl Directory for View<'_> {
    fn find(&self, name: &str) -> Option<EntityRef> {
        View::find(self, name)
    }

    fn components(&self, entity: EntityRef) -> Vec<ComponentId> {
        View::components(self, entity)
    }

    fn some_names(&self) -> Vec<String> {
        View::some_names(self)
    }

    fn has_timer(&self, id: u64) -> bool {
        (1..=self.state.timers.ids()).contains(&id)
    }
}

/// Reads a line and carries it out, within an operation.
pub(crate) fn read_and_run(machine: &mut Machine, line: &QueuedLine) -> Flow<Outcome> {
    let span = line.span.unwrap_or_default();
    let bytes: usize = line.pieces.iter().map(|piece| piece.text().len()).sum();
    machine.charge(STEPS_PER_LINE + bytes, &span)?;
    machine.state.changed_since_update = true;
    causes::dequeued(machine, &span);
    let cause = machine.link(Happening::Command, EntityRef::NONE, &span, |_| {
        (line.text(), Subject::Nothing)
    })?;
    machine.follow_from(cause);
    let view = machine.view();
    let reader = Reader::new(view.program, &view, machine.host.offers());
    let command = reader
        .read(line)
        .and_then(|command| permitted(view, command));
    let record_fields = reader.record_fields.get();
    machine.charge(record_fields, &span)?;
    match command {
        Ok(Some(Command::Offered(offer, args))) => Ok(take_up(machine, offer, &args)),
        Ok(Some(Command::ShowOffered(getters))) => Ok(show_offered(machine, &getters)),
        Ok(Some(command)) => run(machine, command, line.span).map(Ok),
        Ok(None) => Ok(Ok(None)),
        Err(why) => {
            let entities = machine.state.entities.count as usize;
            machine.charge(STEPS_PER_FAILURE.min(entities) + entities / 100, &span)?;
            Ok(Err(one_line(&why)))
        }
    }
}

fn take_up(machine: &mut Machine, offer: usize, args: &[Value]) -> Outcome {
    let result = machine.ask_host(|host, view| host.take_up(offer, args, view));
    Ok(result
        .map_err(|why| one_line(&why))?
        .map(|value| machine.view().show(&value)))
}

fn show_offered(machine: &mut Machine, getters: &[usize]) -> Outcome {
    let mut lines = Vec::new();
    for &getter in getters {
        let value = take_up(machine, getter, &[])?.unwrap_or_default();
        lines.push(format!("{} = {value}", machine.host.offers()[getter].name));
    }
    Ok((!lines.is_empty()).then(|| lines.join("\n")))
}

fn permitted(view: View, command: Option<Command>) -> Result<Option<Command>, String> {
    let refusal = match command {
        Some(Command::Attach(entity, component, _)) => attach::refusal(view, entity, component),
        Some(Command::Detach(entity, component)) => {
            removal::detach_refusal(view, entity, component)
        }
        Some(Command::Set(entity, field, ref value)) => view
            .holder(entity, field)
            .and_then(|at| derived::range_refusal(view, at, field, value)),
        _ => None,
    };
    refusal.map_or(Ok(command), Err)
}

/// A line that the host typed has no place, so what it names stands in.
fn run(machine: &mut Machine, command: Command, place: Option<Span>) -> Flow<Option<String>> {
    let program = machine.program;
    let span = place.unwrap_or_default();
    let modifiers = match command {
        Command::Show(entity) => Modifiers::on(machine, entity)?,
        _ => Modifiers::default(),
    };
    if let Some(listing) = listing::of(machine.view(), &command, &modifiers) {
        machine.charge(listing.iter().map(String::len).sum(), &span)?;
        return Ok((!listing.is_empty()).then(|| listing.join("\n")));
    }
    match command {
        Command::Call(entity, function, args) => {
            let span = place.unwrap_or(program[function].declared.span);
            let result = machine.call(function, entity, &args, &span)?;
            result
                .map(|value| text::printed(machine, &value, &span))
                .transpose()
        }
        Command::Get(entity, field) => {
            let value = machine
                .view()
                .field(entity, field, usize::MAX)
                .unwrap_or_default();
            text::printed(machine, &value, &span).map(Some)
        }
        Command::Spawn(prefab, values) => {
            let span = place.unwrap_or(program[prefab].declared.span);
            let entity = machine.spawn(prefab, &values, EntityRef::NONE, &span)?;
            Ok(Some(machine.view().name(entity)))
        }
        silent => run_silent(machine, silent, place).map(|()| None),
    }
}

fn run_silent(machine: &mut Machine, command: Command, place: Option<Span>) -> Flow {
    let program = machine.program;
    let of = |component: ComponentId| place.unwrap_or(program[component].declared.span);
    match command {
        Command::Set(entity, field, value) => {
            let holder = machine.view().holder(entity, field);
            holder.map_or(Ok(()), |at| machine.set(at, field, &value))
        }
        Command::Send(route, message, values) => {
            let (fields, span) = (
                program.message_fields(message, values),
                place.unwrap_or(program[message].declared.span),
            );
            machine
                .dispatch(&Dispatch::new(message, route, fields, span))
                .map(drop)
        }
        Command::Goto(entity, component, state) => {
            machine.goto(entity, component, state, &of(component))
        }
        Command::Attach(entity, component, values) => {
            machine.attach(entity, component, &values, &of(component))
        }
        Command::Detach(entity, component) => {
            removal::detach(machine, entity, component, &of(component))
        }
        Command::Despawn(entity) => removal::despawn(machine, entity, &place.unwrap_or_default()),
        Command::Cancel(Value::Timer(id)) => {
            machine.cancel(id);
            Ok(())
        }
        Command::SetPaused(entity, is_paused) => {
            machine.set_paused(entity, is_paused, &place.unwrap_or_default())
        }
        Command::SetSpeed(entity, speed) => {
            machine.set_speed(entity, speed, &place.unwrap_or_default())
        }
        _ => Ok(()),
    }
}
