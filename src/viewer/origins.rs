//! Which line of the trace set each timer of a `wait` or a `lasts`.

use std::collections::BTreeMap;

use crate::run::{Happening, Subject, TraceEntry};
use crate::state::Cause;

/// By an entity's name and what the timer is for.
#[derive(Default)]
pub(super) struct Origins(BTreeMap<(String, Subject), Cause>);

impl Origins {
    /// Remembers a line that sets such a timer, and gives one that fires it its cause.
    pub fn link(&mut self, entry: &mut TraceEntry) {
        let (Some(name), Subject::Wait(..) | Subject::Lasts(_)) = (&entry.entity, &entry.subject)
        else {
            return;
        };
        if entry.happening == Happening::StateTimer {
            entry.cause = self.of(name, entry.subject.clone());
        } else {
            self.0
                .insert((name.clone(), entry.subject.clone()), entry.id);
        }
    }

    pub fn of(&self, name: &str, subject: Subject) -> Cause {
        let found = self.0.get(&(name.to_owned(), subject));
        found.copied().unwrap_or_default()
    }
}
