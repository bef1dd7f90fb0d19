//! Saving, restoring and reloading.

use std::collections::BTreeSet;
use std::path::Path;

use super::{Entity, Error, ErrorKind, Event, Runtime, World};
use crate::run::Engine;
use crate::run::rules::resume::resume;
use crate::save::{self, Change, Checked, Rebuilt, Refusal};
use crate::value::EntityRef;

/// How many losses the error of a refused restore lists.
const MOST_LISTED: usize = 20;

/// Whether a restore or a reload may drop what no longer fits the files.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Loss {
    /// Give an error that lists what would be lost, and change nothing.
    #[default]
    Refuse,
    /// Go ahead. Each loss is marked among the changes.
    Allow,
}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Error {
        let kind = match refusal {
            Refusal::Newer(_) => ErrorKind::NewerSave,
            Refusal::OtherWorld(..) => ErrorKind::OtherWorld,
            Refusal::TooLarge(_) => ErrorKind::OutOfRange,
            Refusal::NotASave | Refusal::CutShort | Refusal::Damaged(_) => ErrorKind::DamagedSave,
        };
        Error::new(kind, refusal.to_string())
    }
}

fn refuse_losses(changes: &[Change]) -> Result<(), Error> {
    let losses: Vec<&Change> = changes.iter().filter(|change| change.is_loss()).collect();
    if losses.is_empty() {
        return Ok(());
    }
    let mut lines = vec!["the files have changed, and some of the state would be lost".to_owned()];
    lines.extend(losses.iter().take(MOST_LISTED).map(|loss| loss.to_string()));
    lines.extend(
        (losses.len() > MOST_LISTED).then(|| format!("and {} more", losses.len() - MOST_LISTED)),
    );
    Error::gather(
        lines
            .into_iter()
            .map(|line| Error::new(ErrorKind::Loss, line))
            .collect(),
    )
}

/// The spawns of a prefab that has been renamed keep their handles.
fn carry_marks(old: &Engine, new: &mut Engine) {
    let (old_prefabs, new_prefabs) = (old.program.prefabs.iter(), new.program.prefabs.iter());
    let successors = save::find_renamed(
        old_prefabs.map(|prefab| prefab.declared.name.as_str()),
        new_prefabs.map(|prefab| &prefab.declared),
    );
    for (spawns, successor) in old.state.entities.spawns_by_prefab.iter().zip(successors) {
        if let Some(at) = successor {
            new.state.entities.spawns_by_prefab[at].mark = spawns.mark;
        }
    }
}

/// Saving.
impl<S> Runtime<S> {
    /// The whole state of the world, as bytes. Equal states give equal bytes.
    ///
    /// The game's side is left out: its state `S`, its closures, what it watches, and unread events.
    ///
    /// ```
    /// use worldloom::{Loss, Runtime, World};
    ///
    /// let mut game = Runtime::start(&World::load("worlds/outpost/world.toml")?)?;
    /// let (bram, save) = (game.entity("bram")?, game.save()?);
    /// game.despawn(bram)?;
    ///
    /// let changes = game.restore(&save, Loss::Refuse)?;
    /// assert!(changes.is_empty());
    /// assert_eq!(game.name(bram)?, "bram");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn save(&self) -> Result<Vec<u8>, Error> {
        self.check_running()?;
        Ok(save::to_bytes(self.engine.view()))
    }

    /// Saves to a file, whole or not at all: after a crash or a full disk the old file is intact.
    ///
    /// # Errors
    ///
    /// The file cannot be written.
    pub fn save_to(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let path = path.as_ref();
        save::write_whole(path, &self.save()?).map_err(|why| {
            Error::new(
                ErrorKind::Io,
                format!("cannot write `{}`: {why}", path.display()),
            )
        })
    }

    /// A hash of the whole state, the same on every platform, for checking lockstep or a replay.
    /// It costs about as much as a save. It may change with the format of saves.
    pub fn state_hash(&self) -> Result<u64, Error> {
        self.check_running()?;
        Ok(save::hash(self.engine.view()))
    }

    /// Replaces the state with a saved one, even after a halt, and gives what had to change
    /// because the files have.
    ///
    /// Handles to what was there at the save stay good. Each entity that goes or comes back has an
    /// [`Event::Despawned`] or an [`Event::Spawned`].
    ///
    /// # Errors
    ///
    /// The save is damaged, newer, too large or another world's; something would be lost; or starting
    /// what the files have gained halted the world. Nothing has changed then.
    pub fn restore(&mut self, save: &[u8], loss: Loss) -> Result<Vec<Change>, Error> {
        let saved = save::from_bytes(save, &self.world.limits)?;
        self.replace(&saved, None, loss)
    }

    /// Goes on under new files: a save and a restore in one. Gives what had to change.
    ///
    /// Every kind of handle stays good, through `was` too, while what it names is still declared.
    ///
    /// # Errors
    ///
    /// As [`Runtime::restore`], or the new files have a host function that is not bound.
    pub fn reload(&mut self, world: &World, loss: Loss) -> Result<Vec<Change>, Error> {
        self.check_running()?;
        let saved = save::from_running(self.engine.view(), &world.limits)?;
        self.replace(&saved, Some(world), loss)
    }

    pub(super) fn replace(
        &mut self,
        saved: &Checked,
        new: Option<&World>,
        loss: Loss,
    ) -> Result<Vec<Change>, Error> {
        let world = new.unwrap_or(&self.world).clone();
        let (bound, unlinked) = self.bindings.link(&world.program);
        Error::gather(unlinked)?;
        let mut engine = world.engine();
        let Rebuilt { changes, renewals } = save::rebuild(saved, &mut engine)?;
        carry_marks(&self.engine, &mut engine);
        if loss == Loss::Refuse {
            refuse_losses(&changes)?;
        }
        engine.hosted = bound.iter().map(Option::is_some).collect();
        let (outbox, old) = (&mut engine.outbox, &self.engine.outbox);
        (outbox.tracing, outbox.census) = (old.tracing, old.census);
        outbox.watched = self.bindings.watch_list(&world.program);

        let (before, mut identities) = (
            self.identities.census(self.engine.view()),
            self.identities.clone(),
        );
        if new.is_some() {
            identities.follow_reload(
                &self.world.program,
                &world.program,
                &saved.declared_successors(&world.program),
            );
        }
        identities.follow_restore(&before, engine.view());
        let after = identities.census(engine.view());

        let old = (
            std::mem::replace(&mut self.engine, engine),
            std::mem::replace(&mut self.identities, identities),
            std::mem::replace(&mut self.bindings.bound, bound),
        );
        self.work(|machine| resume(machine, &renewals));
        if let Err(halt) = self.check_running() {
            (self.engine, self.identities, self.bindings.bound) = old;
            return Err(halt);
        }
        self.world = world;
        if self.engine.outbox.census {
            self.report_census(&old.0, &before, &after);
        }
        self.collect_events();
        Ok(changes)
    }

    fn report_census(&mut self, replaced: &Engine, before: &[Entity], after: &[Entity]) {
        if before == after {
            return;
        }
        let (old, new): (BTreeSet<&Entity>, BTreeSet<&Entity>) =
            (before.iter().collect(), after.iter().collect());
        let mut gone: Vec<&Entity> = before.iter().filter(|it| !new.contains(it)).collect();
        // Children go before their parents, which may be younger.
        let entities = &replaced.state.entities;
        gone.sort_by_cached_key(|entity| entities.lineage(EntityRef(entity.reference)).count());
        let gone = gone.into_iter().rev().map(|&it| Event::Despawned(it));
        let come = after
            .iter()
            .filter(|entity| !old.contains(entity))
            .map(|&entity| Event::Spawned(entity));
        gone.chain(come)
            .for_each(|event| self.inbox.push(event, size_of::<Event>()));
    }
}
