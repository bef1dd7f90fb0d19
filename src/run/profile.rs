//! Where the work of a run goes.

use std::time::Duration;

use super::code::CodeId;
use crate::program::ComponentId;

/// Time goes to the function that the rules last ran, with all that it calls, so that turns count
/// with their actions. The clock is read only when another takes over.
pub(crate) struct Profile {
    /// For each function that has run, its time.
    pub times: Vec<Option<Duration>>,
    /// For each component, how often it has changed its states.
    pub transitions: Vec<u64>,
    current: Option<CodeId>,
    /// How many functions are running.
    open: usize,
    since: Duration,
    clock: Box<dyn Fn() -> Duration + Send>,
}

impl Profile {
    #[cfg(feature = "cli")]
    pub fn new(code: &super::code::Code, clock: Box<dyn Fn() -> Duration + Send>) -> Profile {
        Profile {
            times: vec![None; code.functions.len()],
            transitions: vec![0; code.components.len()],
            current: None,
            open: 0,
            since: clock(),
            clock,
        }
    }

    /// Gives the function that it interrupts, if any.
    pub(super) fn enter(&mut self, function: CodeId) -> Option<CodeId> {
        let outer = self.current.filter(|_| self.open > 0);
        self.open += 1;
        self.switch(Some(function));
        outer
    }

    pub(super) fn leave(&mut self, outer: Option<CodeId>) {
        self.open -= 1;
        if outer.is_some() {
            self.switch(outer);
        }
    }

    pub(super) fn count_transition(&mut self, component: ComponentId) {
        self.transitions[component.index()] += 1;
    }

    /// Gives the time from now on to a function, or to none.
    pub(super) fn switch(&mut self, function: Option<CodeId>) {
        if function == self.current {
            return;
        }
        let now = (self.clock)();
        if let Some(old) = self.current {
            *self.times[old.index()].get_or_insert_default() += now.saturating_sub(self.since);
        }
        (self.current, self.since) = (function, now);
    }
}
