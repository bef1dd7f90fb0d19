//! From the system's events to one dirty flag, which is set when a burst of them has gone quiet.

use std::collections::BTreeSet;
use std::io;
use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use notify::event::ModifyKind;
use notify::{Config, Event, EventKind, EventKindMask, RecommendedWatcher, Watcher};

use crate::load::Format;

/// How long the files must be left alone, so that a half-written one is not loaded.
const QUIET: Duration = Duration::from_millis(100);
/// How often to look at files that the system cannot watch.
const POLL_INTERVAL: Duration = Duration::from_secs(1);
/// After this many of those intervals without an event, no editor is still in the middle of saving.
const SETTLING_INTERVALS: u32 = 3;

/// The paths whose events count. A log that grows beside the world would otherwise never let it go quiet.
#[derive(Clone, Default)]
pub(super) struct Interests {
    entries: BTreeSet<String>,
    listings: BTreeSet<String>,
}

/// Some systems report a name in another case than it was asked for in.
fn key(path: &Path) -> String {
    path.to_string_lossy().to_lowercase()
}

impl Interests {
    /// Whether it is new.
    pub fn add_entry(&mut self, path: &Path) -> bool {
        self.entries.insert(key(path))
    }

    pub fn add_listing(&mut self, folder: &Path) {
        self.listings.insert(key(folder));
    }

    fn has(&self, path: &Path) -> bool {
        let is_listed = |folder: &Path| self.listings.contains(&key(folder));
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let could_match =
            || !name.starts_with('.') && (Format::of(&name).is_some() || path.is_dir());
        self.entries.contains(&key(path)) || (path.parent().is_some_and(is_listed) && could_match())
    }

    fn cover(&self, event: &Event) -> bool {
        // Windows calls a folder modified whenever a file in it is.
        let is_vague = event.kind == EventKind::Modify(ModifyKind::Any);
        let counts = |path: &Path| self.has(path) && !(is_vague && path.is_dir());
        event.need_rescan() || event.paths.iter().any(|path| counts(path))
    }
}

#[derive(Default)]
struct Shared {
    is_dirty: AtomicBool,
    is_polling: AtomicBool,
    intervals_to_settle: AtomicU32,
    interests: Mutex<Interests>,
}

/// What feeds a debouncer. Dropping it ends the debouncer's thread.
pub(super) struct EventSource {
    /// `None` where the system cannot make a watcher: under some emulators, or past a user's limit.
    pub system: Option<RecommendedWatcher>,
    /// Keeps the thread going without the system's watcher.
    _sender: SyncSender<()>,
}

#[derive(Clone, Default)]
pub(super) struct Debouncer(Arc<Shared>);

impl Debouncer {
    pub fn new() -> io::Result<(Debouncer, EventSource)> {
        let (debouncer, (sender, events)) = (Debouncer::default(), mpsc::sync_channel(1));
        let (listener, timer, signal) = (debouncer.clone(), debouncer.clone(), sender.clone());
        let hear = move |event: notify::Result<Event>| {
            // After an error, events may have been lost.
            if event.map_or(true, |event| listener.interests().cover(&event)) {
                // If the channel is full, a signal is already waiting.
                let _ = signal.try_send(());
            }
        };
        // Access events are left out, or each load would set off the next.
        let config = Config::default().with_event_kinds(EventKindMask::CORE);
        let source = EventSource {
            system: RecommendedWatcher::new(hear, config).ok(),
            _sender: sender,
        };
        std::thread::Builder::new()
            .name("worldloom watcher".to_owned())
            .spawn(move || timer.wait_for_quiet(&events))?;
        Ok((debouncer, source))
    }

    fn wait_for_quiet(&self, events: &Receiver<()>) {
        let Shared {
            is_dirty,
            is_polling,
            intervals_to_settle,
            ..
        } = &*self.0;
        loop {
            match events.recv_timeout(POLL_INTERVAL) {
                Ok(()) => {
                    is_dirty.store(false, Ordering::SeqCst);
                    self.unsettle();
                    while events.recv_timeout(QUIET).is_ok() {}
                }
                Err(RecvTimeoutError::Timeout) => {
                    let count_down = |left: u32| left.saturating_sub(1);
                    intervals_to_settle.update(Ordering::SeqCst, Ordering::SeqCst, count_down);
                    if !is_polling.load(Ordering::SeqCst) {
                        continue;
                    }
                }
                Err(RecvTimeoutError::Disconnected) => return,
            }
            is_dirty.store(true, Ordering::SeqCst);
        }
    }

    /// Whether the dirty flag was set. This clears it.
    pub fn take(&self) -> bool {
        self.0.is_dirty.swap(false, Ordering::SeqCst)
    }

    /// Begins the wait for [`Debouncer::has_settled`] again, as each event does.
    pub fn unsettle(&self) {
        (self.0.intervals_to_settle).store(SETTLING_INTERVALS, Ordering::SeqCst);
    }

    pub fn has_settled(&self) -> bool {
        self.0.intervals_to_settle.load(Ordering::SeqCst) == 0
    }

    /// Sets the flag at intervals, even without events.
    pub fn set_polling(&self, is_polling: bool) {
        self.0.is_polling.store(is_polling, Ordering::SeqCst);
    }

    pub fn interests(&self) -> MutexGuard<'_, Interests> {
        let locked = self.0.interests.lock();
        locked.unwrap_or_else(PoisonError::into_inner)
    }
}
