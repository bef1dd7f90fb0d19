//! The methods of [`Runtime`] that go back in time, and what netcode needs beside them.

use std::fmt;

use super::Runtime;
use crate::api::census::{self, Census};
use crate::api::handle::RuntimeId;
use crate::api::{Entity, EntityId, Error, ErrorKind};
use crate::run::{Checkpoint, View};

/// A runtime's whole world at one moment, in memory, for [`Runtime::roll_back`].
///
/// It is good in the runtime that it came from, any number of times, until that is reloaded. To
/// keep a world or to send it, [save](Runtime::save) it. Like a save, it leaves out the game's side.
#[derive(Clone)]
pub struct Snapshot {
    checkpoint: Checkpoint,
    source: Source,
}

/// How a runtime stood when a snapshot was taken.
#[derive(Clone)]
struct Source {
    runtime: RuntimeId,
    reloads: u64,
    moved_in: u32,
    events: u64,
}

impl Snapshot {
    /// The number of the last frame that had run.
    pub fn frame(&self) -> u64 {
        self.checkpoint.state.frame()
    }
}

impl fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Snapshot")
            .field("frame", &self.frame())
            .finish_non_exhaustive()
    }
}

/// Rollback.
impl<S> Runtime<S> {
    /// Copies the world as it is now.
    ///
    /// ```
    /// # use worldloom::{Runtime, World};
    /// let mut game = Runtime::start(&World::load("worlds/outpost/world.toml")?)?;
    /// let (bram, snapshot) = (game.entity("bram")?, game.snapshot()?);
    /// game.despawn(bram)?;
    /// game.step()?;
    ///
    /// game.roll_back(&snapshot)?;
    /// assert_eq!((game.frame(), game.contains(bram)), (0, true));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn snapshot(&self) -> Result<Snapshot, Error> {
        self.check_running()?;
        Ok(Snapshot {
            checkpoint: self.engine.checkpoint(),
            source: self.source(),
        })
    }

    /// As [`Runtime::snapshot`], in place of an earlier one and in its memory. Unless the world has
    /// grown, this allocates nothing.
    pub fn snapshot_into(&self, snapshot: &mut Snapshot) -> Result<(), Error> {
        self.check_running()?;
        self.engine.overwrite(&mut snapshot.checkpoint);
        snapshot.source = self.source();
        Ok(())
    }

    fn source(&self) -> Source {
        Source {
            runtime: self.identities.runtime(),
            reloads: self.identities.reloads,
            moved_in: self.identities.moved_in,
            events: self.inbox.total,
        }
    }

    /// Puts the world back as it was at a snapshot, even after a halt or a panic.
    ///
    /// Unread events that came after the snapshot are dropped. What the game has already heard of
    /// entities, components and states is put right by new events. Handles to what was there at the
    /// snapshot are good, and all others are stale.
    ///
    /// # Errors
    ///
    /// The snapshot is another runtime's, or from before a reload.
    pub fn roll_back(&mut self, snapshot: &Snapshot) -> Result<(), Error> {
        let Snapshot { checkpoint, source } = snapshot;
        if source.runtime != self.identities.runtime() {
            let why = "this snapshot is another runtime's; a save can go from one to another";
            return Err(Error::new(ErrorKind::ForeignHandle, why));
        }
        if source.reloads != self.identities.reloads {
            let why = "this snapshot is from before a reload; a save can outlast one";
            return Err(Error::new(ErrorKind::StaleHandle, why));
        }
        self.collect_events();
        let now = Census::of(&self.engine);
        let view = View {
            state: &checkpoint.state,
            ..now.view
        };
        let mut notices = self.inbox.take_back(source.events);
        notices.extend(census::between(
            now,
            Census { view, ..now },
            &self.identities,
        ));

        let timeline = &mut self.identities.timeline;
        timeline.replay_end = timeline.replay_end.max(self.engine.state.frame());
        timeline.note_frame(snapshot.frame());
        let corrections = census::net(notices, timeline);
        self.inbox.extend(corrections, snapshot.frame());
        self.engine.roll_back(checkpoint);
        let state = &mut self.engine.state;
        self.identities.follow_rollback(state, source.moved_in);
        Ok(())
    }

    /// Whether the next frame is one that has run before and was undone by [`Runtime::roll_back`].
    /// Calls from the game count with the frame that follows them.
    pub fn is_replaying(&self) -> bool {
        self.view().is_replaying()
    }

    /// Makes the frames from here on count as new, as a game wants whose player has turned time back.
    /// A restore or a reload does this too.
    pub fn end_replay(&mut self) {
        let timeline = &mut self.identities.timeline;
        (timeline.replay_end, timeline.heard_end) = (0, 0);
        timeline.note_frame(self.engine.state.frame());
    }

    /// The number by which every peer knows an entity.
    pub fn id_of(&self, entity: Entity) -> Result<EntityId, Error> {
        self.view().id_of(entity)
    }

    /// Finds an entity by that number.
    ///
    /// # Errors
    ///
    /// There is none, or it has been removed.
    pub fn entity_by_id(&self, id: EntityId) -> Result<Entity, Error> {
        self.view().entity_by_id(id)
    }
}
