//! The replies of the commands that only look.

use super::command::Command;
use super::show::{self, Modifiers};
use crate::run::{Task, Upcoming, View};
use crate::state::Exporter;
use crate::value::{EntityRef, FRAME};

/// `None` for a command of any other kind.
pub(super) fn of(view: View, command: &Command, modifiers: &Modifiers) -> Option<Vec<String>> {
    Some(match *command {
        Command::Show(entity) => show::lines(view, entity, modifiers),
        Command::Entities => entities(view),
        Command::Schedules => schedules(view),
        Command::Telegrams => telegrams(view),
        Command::SpeedOf(entity) => vec![show::speed(view.state.speed_of(entity).0)],
        Command::Paused(entity) => vec![view.state.is_paused(entity).to_string()],
        _ => return None,
    })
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
    let line = |upcoming: Upcoming| {
        let task = describe(&upcoming.pending.task)?;
        let left = view.program.clock.format(upcoming.left.max(0));
        let pace = match upcoming.rate {
            FRAME => String::new(),
            0 => " (paused)".to_owned(),
            rate => format!(" (at rate {})", show::speed(rate)),
        };
        Some(format!("{}: in {left}{pace}, {task}", upcoming.pending.id))
    };
    let all = view.upcoming(&mut Exporter::unlimited());
    all.into_iter().filter_map(line).collect()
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
