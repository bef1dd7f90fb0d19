//! The command terminal: every method is a command, and every field an attribute.

mod argument;
mod command;
mod complete;
mod execute;
#[cfg(feature = "cli")]
mod inspect;
mod listing;
mod offered;
mod opening;
mod preview;
mod show;

pub(crate) use complete::complete;
pub(crate) use execute::read_and_run;
#[cfg(feature = "cli")]
pub(crate) use inspect::inspect;
pub(crate) use preview::check_commands;
#[cfg(feature = "cli")]
pub(crate) use show::{Modifiers, workings};

use crate::run::{Flow, Machine, Output};
#[cfg(feature = "cli")]
use crate::state::QueuedLine;

/// What a line came to: its reply, if it has one, or why it changed nothing.
pub(crate) type Outcome = Result<Option<String>, String>;

/// Runs one line as an operation.
#[cfg(feature = "cli")]
pub(crate) fn run_line(machine: &mut Machine, line: &QueuedLine) -> Flow<Outcome> {
    let outcome = machine.operation(|machine| execute::read_and_run(machine, line))?;
    Ok(outcome.unwrap_or(Ok(None)))
}

/// Runs the queue. A line that is queued meanwhile waits for the next frame.
fn run_queue(machine: &mut Machine) -> Flow {
    for _ in 0..machine.state.commands.len() {
        let Some(line) = machine.state.commands.pop_front() else {
            break;
        };
        machine.operation(|machine| {
            let outcome = execute::read_and_run(machine, &line)?;
            if outcome == Ok(None) {
                return Ok(());
            }
            let reply = Output::Reply {
                line: line.text(),
                span: line.span,
                outcome,
            };
            machine.emit(reply, &line.span.unwrap_or_default())
        })?;
    }
    Ok(())
}

/// Frame 0, with its commands.
pub(crate) fn start(machine: &mut Machine) -> Flow {
    machine.start()?;
    run_queue(machine)
}

/// Frame 0 as a test has it.
#[cfg(feature = "cli")]
pub(crate) fn start_as(machine: &mut Machine, test: &crate::program::Test) -> Flow {
    match test.is_quiet {
        true => machine.start_quietly().and_then(|()| run_queue(machine)),
        false => start(machine),
    }
}

/// A later frame, with its commands.
pub(crate) fn step(machine: &mut Machine) -> Flow {
    machine.advance()?;
    run_queue(machine)
}
