//! Lending Bevy's `World` to the game's closures.

use std::fmt;
use std::mem;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bevy_ecs::world::World as Ecs;

/// What a closure is given as its state: the way to Bevy's `World`.
pub struct Host(Arc<Shelf>);

/// A closure asked for Bevy's `World` while a system was calling the runtime itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct NotLent;

impl Host {
    /// Works on Bevy's `World`. Give the result to the world, and an `Err` is a fault there.
    ///
    /// # Errors
    ///
    /// The call came through [`Loom::runtime`](super::Loom::runtime), whose system holds the
    /// `World`. One through [`Loom::send`](super::Loom::send) or
    /// [`Loom::defer`](super::Loom::defer) always has it.
    pub fn with_ecs<T>(&mut self, action: impl FnOnce(&mut Ecs) -> T) -> Result<T, NotLent> {
        if !self.0.is_lent.load(Ordering::Relaxed) {
            return Err(NotLent);
        }
        Ok(action(&mut self.0.ecs()))
    }
}

impl fmt::Debug for Host {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Host").finish_non_exhaustive()
    }
}

impl fmt::Display for NotLent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(
            "Bevy's `World` is in use by a system: call through `Loom::send` or `Loom::defer`",
        )
    }
}

impl std::error::Error for NotLent {}

/// Holds the real `World` while it is lent, and otherwise an empty one to swap it with.
///
/// A runtime's state cannot borrow. Nor can it own the `World`, which a failed start would drop.
#[derive(Default)]
pub(super) struct Shelf {
    ecs: Mutex<Ecs>,
    is_lent: AtomicBool,
}

impl Shelf {
    pub fn host(self: &Arc<Shelf>) -> Host {
        Host(self.clone())
    }

    pub fn lend<T>(&self, ecs: &mut Ecs, action: impl FnOnce() -> T) -> T {
        self.swap(ecs);
        let _loan = Loan { shelf: self, ecs };
        action()
    }

    fn swap(&self, ecs: &mut Ecs) {
        mem::swap(&mut *self.ecs(), ecs);
        self.is_lent.fetch_not(Ordering::Relaxed);
    }

    fn ecs(&self) -> MutexGuard<'_, Ecs> {
        self.ecs.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Gives the `World` back, even if a closure panics.
struct Loan<'a> {
    shelf: &'a Shelf,
    ecs: &'a mut Ecs,
}

impl Drop for Loan<'_> {
    fn drop(&mut self) {
        self.shelf.swap(self.ecs);
    }
}
