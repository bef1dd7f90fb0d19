//! Reading all that is pending at once.

use super::TimerQueue;

impl TimerQueue {
    /// No more than this many state timers and jobs are set.
    pub fn most_pending(&self) -> usize {
        self.len() + self.compact.len()
    }
}
