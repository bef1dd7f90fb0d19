//! Lines that only look at a world.

use super::command::{Command, Reader};
use super::{Outcome, listing};
use crate::run::{QueuedLine, View};

impl View<'_> {
    /// The reply to a line that only looks, which even a halted world can give.
    pub(crate) fn inspect(self, line: &str) -> Outcome {
        let reader = Reader {
            program: self.program,
            directory: &self,
            offers: &[],
        };
        let lines = match reader.read(&QueuedLine::typed(line, None))? {
            None => Vec::new(),
            Some(Command::Get(entity, field)) => {
                vec![self.show(&self.field(entity, field).unwrap_or_default())]
            }
            Some(Command::Show(entity)) => listing::show(self, entity),
            Some(Command::Entities) => listing::entities(self),
            Some(Command::Schedules) => listing::schedules(self),
            Some(Command::Telegrams) => listing::telegrams(self),
            Some(_) => {
                return Err(
                    "the world has halted; only `get`, `show` and the listings work".into(),
                );
            }
        };
        Ok((!lines.is_empty()).then(|| lines.join("\n")))
    }
}
