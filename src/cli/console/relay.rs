//! Printing above the prompt.
//!
//! The editor's printer blocks while the editor is busy, and the editor may be busy waiting for
//! the world's completions. So the world hands its text to a third thread, which can afford to block.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, Sender};
use std::time::Duration;

use rustyline::ExternalPrinter;

use crate::cli::clock::Stopwatch;

/// How many bytes may wait for the terminal before the world waits too.
const MOST_WAITING: usize = 64 << 10;
/// How long text that is on its way is given to arrive.
const PATIENCE: Duration = Duration::from_millis(100);

pub(super) struct Relay {
    texts: Sender<String>,
    waiting: Arc<AtomicUsize>,
}

impl Relay {
    pub fn new(mut printer: impl ExternalPrinter + Send + 'static) -> Relay {
        let (texts, queue) = mpsc::channel::<String>();
        let waiting = Arc::new(AtomicUsize::new(0));
        let unprinted = waiting.clone();
        std::thread::spawn(move || {
            while let Ok(mut text) = queue.recv() {
                text.extend(queue.try_iter());
                let bytes = text.len();
                // With the terminal gone there is nobody left to tell.
                let _ = printer.print(text);
                unprinted.fetch_sub(bytes, Ordering::Relaxed);
            }
        });
        Relay { texts, waiting }
    }

    pub fn print(&self, text: String) {
        if !text.is_empty() {
            self.waiting.fetch_add(text.len(), Ordering::Relaxed);
            let _ = self.texts.send(text);
        }
    }

    pub fn is_full(&self) -> bool {
        self.waiting.load(Ordering::Relaxed) > MOST_WAITING
    }

    /// Lets what was relayed go before what is written directly. It gives up after a moment,
    /// since a blocked printer goes on only at the next prompt.
    pub fn settle(&self) {
        let stopwatch = Stopwatch::start();
        while self.waiting.load(Ordering::Relaxed) > 0 && stopwatch.elapsed() < PATIENCE {
            std::thread::sleep(Duration::from_millis(1));
        }
    }
}
