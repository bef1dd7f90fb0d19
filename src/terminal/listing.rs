//! The replies of the commands that only look.

use super::command::Command;
use crate::program::FieldId;
use crate::run::{Task, View};
use crate::state::Exporter;
use crate::value::{EntityRef, FRAME, Value};

/// `None` for a command of any other kind.
pub(super) fn of(view: View, command: &Command) -> Option<Vec<String>> {
    Some(match *command {
        Command::Show(entity) => show(view, entity),
        Command::Entities => entities(view),
        Command::Schedules => schedules(view),
        Command::Telegrams => telegrams(view),
        Command::SpeedOf(entity) => {
            let (speed, _) = view.state.speed_of(entity);
            vec![view.show(&Value::Float(speed as f64 / FRAME as f64))]
        }
        Command::Paused(entity) => vec![view.state.is_paused(entity).to_string()],
        _ => return None,
    })
}

fn assignment(view: View, entity: EntityRef, field: FieldId) -> String {
    format!(
        "{} = {}",
        view.program[field].declared.name,
        view.show_field(entity, field)
    )
}

/// An entity's components with their states and fields, or for `NONE` the globals.
fn show(view: View, entity: EntityRef) -> Vec<String> {
    let program = view.program;
    if entity == EntityRef::NONE {
        let clock = format!(
            "frame {}, at {}",
            view.state.frame(),
            program.clock.format(view.state.now())
        );
        let globals = program
            .names
            .globals
            .ids()
            .map(|global| assignment(view, entity, global));
        return std::iter::once(clock).chain(globals).collect();
    }
    let mut lines = Vec::new();
    for id in view.components(entity) {
        let component = &program[id];
        let at = view.state.instance(entity, id);
        let states = at.into_iter().flat_map(|at| view.active_states(at));
        let states: Vec<&str> = states
            .map(|id| component.state(id).declared.name.as_str())
            .collect();
        lines.push(match states.as_slice() {
            [] => component.declared.name.clone(),
            _ => format!("{} is {}", component.declared.name, states.join(", ")),
        });
        lines.extend(
            component
                .fields
                .ids()
                .map(|field| format!("  {}", assignment(view, entity, field))),
        );
    }
    lines
}

/// The entity tree, each entity with its components.
fn entities(view: View) -> Vec<String> {
    let lines = view.tree().into_iter().map(|(entity, level)| {
        let components = view.components(entity).into_iter();
        let names: Vec<&str> = components
            .map(|id| view.program[id].declared.name.as_str())
            .collect();
        format!(
            "{}{} ({})",
            "  ".repeat(level),
            view.name(entity),
            names.join(", ")
        )
    });
    lines.collect()
}

fn pending_lines(view: View, describe: impl Fn(&Task) -> Option<String>) -> Vec<String> {
    let lines = view
        .all_pending(&mut Exporter::unlimited())
        .into_iter()
        .filter_map(|pending| {
            let left = view
                .program
                .clock
                .format((pending.due - view.state.now()).max(0));
            Some(format!(
                "{}: in {left}, {}",
                pending.id,
                describe(&pending.task)?
            ))
        });
    lines.collect()
}

fn schedules(view: View) -> Vec<String> {
    pending_lines(view, |task| {
        let Task::Call(call) = task else {
            return None;
        };
        let owner = if call.entity == EntityRef::NONE {
            "world".to_owned()
        } else {
            view.name(call.entity)
        };
        let period = call
            .every
            .map(|period| format!(" every {}", view.program.clock.format(period)));
        Some(format!(
            "{owner} {}{}",
            view.show_call(call.function, &call.args),
            period.unwrap_or_default()
        ))
    })
}

fn telegrams(view: View) -> Vec<String> {
    pending_lines(view, |task| {
        let Task::Telegram(dispatch) = task else {
            return None;
        };
        Some(view.show_dispatch(dispatch))
    })
}
