//! Lines that only look at a world.

use super::command::{Command, Reader};
use super::show::Modifiers;
use super::{Outcome, listing};
use crate::run::View;
use crate::state::QueuedLine;

/// The reply to a line that only looks, which even a halted world can give.
pub(crate) fn inspect(view: View, line: &str) -> Outcome {
    let reader = Reader::new(view.program, &view, &[]);
    let lines = match reader.read(&QueuedLine::typed(line, None))? {
        None => Vec::new(),
        Some(Command::Get(entity, field)) => {
            vec![view.show_field(entity, field)]
        }
        Some(command) => listing::of(view, &command, &Modifiers::default())
            .ok_or("the world has halted; only `get`, `show` and the listings work")?,
    };
    Ok((!lines.is_empty()).then(|| lines.join("\n")))
}
