//! A progress bar for a long run, on standard error if that is a terminal.

use std::io::IsTerminal;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use super::clock::Stopwatch;

/// A run that is shorter than this shows nothing.
const PATIENCE: Duration = Duration::from_secs(1);

pub(super) struct Progress {
    /// `None` if there is no terminal to draw on.
    started: Option<Stopwatch>,
    total: u64,
    template: &'static str,
    bar: Option<ProgressBar>,
}

impl Progress {
    pub fn new(frames: u64) -> Progress {
        Progress::with_template(frames, "{wide_bar} frame {pos} of {len}, {eta} left")
    }

    pub fn of_search() -> Progress {
        Progress::with_template(0, "{wide_bar} explored {pos} of the {len} states met")
    }

    pub fn with_template(total: u64, template: &'static str) -> Progress {
        Progress {
            started: std::io::stderr().is_terminal().then(Stopwatch::start),
            total,
            template,
            bar: None,
        }
    }

    /// For work whose total grows as it is done.
    pub fn reach_of(&mut self, done: u64, total: u64) {
        self.total = total;
        self.bar
            .iter()
            .for_each(|bar| bar.update(|it| it.set_len(total)));
        self.reach(done);
    }

    pub fn reach(&mut self, done: u64) {
        if self.bar.is_none()
            && self
                .started
                .is_some_and(|started| started.elapsed() > PATIENCE)
        {
            let style = ProgressStyle::with_template(self.template);
            let style = style.unwrap_or_else(|_| ProgressStyle::default_bar());
            self.bar = Some(
                ProgressBar::new(self.total)
                    .with_position(done)
                    .with_style(style),
            );
            self.bar.iter().for_each(ProgressBar::reset_eta);
        }
        if let Some(bar) = &self.bar {
            bar.set_position(done);
        }
    }

    /// Takes the bar away for other output. It comes back when that has been quiet for a while.
    pub fn clear(&mut self) {
        if let Some(bar) = self.bar.take() {
            bar.finish_and_clear();
        }
        self.started = self.started.map(|_| Stopwatch::start());
    }
}
