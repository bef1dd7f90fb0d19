//! Keeping signals from ending the process while it has a file half written.

/// Signals that come meanwhile take effect once `work` is over.
///
/// A signal goes to any thread that will take it, so every thread that can be running then must be
/// started within this too. Such a thread never takes one.
#[cfg(unix)]
pub(super) fn uninterrupted<T>(work: impl FnOnce() -> T) -> T {
    use nix::sys::signal::Signal::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXFSZ};
    use nix::sys::signal::{SigSet, SigmaskHow};

    // A mask, unlike a handler, leaves a signal that `nohup` ignores ignored.
    let endings = SigSet::from_iter([SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXFSZ]);
    let before = endings.thread_swap_mask(SigmaskHow::SIG_BLOCK);
    let outcome = work();
    let _ = before.and_then(|mask| mask.thread_set_mask());
    outcome
}

#[cfg(not(unix))]
pub(super) fn uninterrupted<T>(work: impl FnOnce() -> T) -> T {
    work()
}
