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
    frames: u64,
    bar: Option<ProgressBar>,
}

impl Progress {
    pub fn new(frames: u64) -> Progress {
        Progress {
            started: std::io::stderr().is_terminal().then(Stopwatch::start),
            frames,
            bar: None,
        }
    }

    pub fn reach(&mut self, frame: u64) {
        if self.bar.is_none()
            && self
                .started
                .is_some_and(|started| started.elapsed() > PATIENCE)
        {
            let style = ProgressStyle::with_template("{wide_bar} frame {pos} of {len}, {eta} left");
            let style = style.unwrap_or_else(|_| ProgressStyle::default_bar());
            self.bar = Some(
                ProgressBar::new(self.frames)
                    .with_position(frame)
                    .with_style(style),
            );
            self.bar.iter().for_each(ProgressBar::reset_eta);
        }
        if let Some(bar) = &self.bar {
            bar.set_position(frame);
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
