//! The only place that reads the wall clock.

use std::time::{Duration, Instant};

#[derive(Clone, Copy)]
pub(super) struct Stopwatch(Instant);

impl Stopwatch {
    #[expect(
        clippy::disallowed_methods,
        reason = "it paces and measures runs, and reaches no result"
    )]
    pub fn start() -> Stopwatch {
        Stopwatch(Instant::now())
    }

    pub fn elapsed(self) -> Duration {
        self.0.elapsed()
    }
}

/// How far a run may fall behind the wall clock and still catch up. Beyond that it runs late.
const MOST_CATCH_UP: Duration = Duration::from_millis(250);

/// Says when each frame is due in real time.
pub(super) struct Pacer {
    stopwatch: Stopwatch,
    period: Duration,
    /// When the next frame is due, by the stopwatch.
    due: Duration,
}

impl Pacer {
    /// The first frame is due one period from now.
    pub fn new(tick_rate: u32) -> Pacer {
        let period = Duration::from_secs(1) / tick_rate.max(1);
        Pacer {
            stopwatch: Stopwatch::start(),
            period,
            due: period,
        }
    }

    pub fn time_left(&self) -> Duration {
        self.due.saturating_sub(self.stopwatch.elapsed())
    }

    /// Whether a frame is due. If so, it counts as run.
    pub fn take_frame(&mut self) -> bool {
        self.take_frame_at(self.stopwatch.elapsed())
    }

    fn take_frame_at(&mut self, now: Duration) -> bool {
        let is_due = self.due <= now;
        if is_due {
            self.due = self.due.max(now.saturating_sub(MOST_CATCH_UP)) + self.period;
        }
        is_due
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn frames_do_not_drift_and_a_long_stall_is_not_made_up() {
        let mut pacer = Pacer::new(10);
        let mut frames_at = |millis| {
            let now = Duration::from_millis(millis);
            (0..).take_while(|_| pacer.take_frame_at(now)).count()
        };
        let times = [99, 130, 200, 420, 60_000];
        assert_eq!(times.map(&mut frames_at), [0, 1, 1, 2, 3]);
    }
}
