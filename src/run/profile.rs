//! Where the work of a run goes, by component.

use std::time::Duration;

use crate::program::ComponentId;

/// The work of one component.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Account {
    pub time: Duration,
    /// Blocks that the scalar machine ran, and turns that the batch machine took.
    pub blocks: u64,
    pub batched: u64,
    pub transitions: u64,
}

/// Time goes to the component that last ran anything, so that its turns count with its actions,
/// and the clock is read only when another takes over.
pub(crate) struct Profile {
    /// The first is for what belongs to no component.
    accounts: Vec<Account>,
    current: usize,
    since: Duration,
    clock: Box<dyn Fn() -> Duration + Send>,
}

impl Profile {
    pub fn new(components: usize, clock: Box<dyn Fn() -> Duration + Send>) -> Profile {
        Profile {
            accounts: vec![Account::default(); components + 1],
            current: 0,
            since: clock(),
            clock,
        }
    }

    pub fn account(&mut self, component: Option<ComponentId>) -> &mut Account {
        &mut self.accounts[component.map_or(0, |id| id.index() + 1)]
    }

    /// Gives the time from now on to a component, and says whose it was.
    pub fn switch(&mut self, component: Option<ComponentId>) -> Option<ComponentId> {
        let (old, new) = (self.current, component.map_or(0, |id| id.index() + 1));
        if old != new {
            let now = (self.clock)();
            self.accounts[old].time += now.saturating_sub(self.since);
            (self.current, self.since) = (new, now);
        }
        old.checked_sub(1).map(ComponentId::from)
    }
}
