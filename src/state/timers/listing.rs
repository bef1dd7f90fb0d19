//! Visiting all that is pending, in loops that are tight enough to run in every frame.

use super::{Alarm, JOB, StateAlarm, TimerQueue, Waiting, is_set, posted, state_alarm};
use crate::state::layout::Layout;
use crate::state::wheel::Entry;
use crate::value::Word;

impl TimerQueue {
    /// No more than this many state timers and jobs are set.
    pub fn most_pending(&self) -> usize {
        self.len() + self.compact.len()
    }

    /// Visits the state timers that are set, in no particular order.
    #[inline(always)]
    pub fn visit_alarms(&self, layout: &Layout, words: &[Word], mut visit: impl FnMut(StateAlarm)) {
        let is_alarm =
            |entry: &Entry<Alarm>| entry.item.timer != JOB && is_set(entry, &[], layout, words);
        for slice in self.wheel.slices() {
            for entry in slice {
                if is_alarm(entry) {
                    visit(state_alarm(entry));
                }
            }
        }
        for (entry, _) in self.ledger.iter() {
            if is_alarm(&entry) {
                visit(state_alarm(&entry));
            }
        }
    }

    /// Visits what [`TimerQueue::jobs`] gives, with no copies.
    #[inline(always)]
    pub fn visit_jobs(&self, mut visit: impl FnMut(&Waiting)) {
        for waiting in self.jobs.iter().flatten() {
            visit(waiting);
        }
        for slice in self.compact.slices() {
            for entry in slice {
                visit(&posted(entry, &self.sites));
            }
        }
    }
}
