//! Saving, restoring and reloading.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::{Entity, Error, ErrorKind, Event, Runtime, World};
use crate::program::Program;
use crate::run::Engine;
use crate::run::rules::resume::resume;
use crate::save::{self, Change, Checked, Rebuilt, Refusal, SaveSummary};
use crate::value::EntityRef;

/// How many losses the error of a refused restore lists, and how many differences in the mods.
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

impl SaveSummary {
    /// Reads it from a save. That takes time in proportion to the save's size.
    ///
    /// # Errors
    ///
    /// The bytes are no save, or one that is damaged or newer.
    pub fn read(save: &[u8]) -> Result<SaveSummary, Error> {
        Ok(SaveSummary::new(save)?)
    }
}

fn refuse_losses(changes: &[Change]) -> Result<(), Error> {
    if !changes.iter().any(Change::is_loss) {
        return Ok(());
    }
    let mut lines = vec!["the files have changed, and some of the state would be lost".to_owned()];
    for is_listed in [Change::is_of_a_mod, Change::is_loss] {
        let mut listed = changes.iter().filter(|change| is_listed(change));
        lines.extend(listed.by_ref().take(MOST_LISTED).map(Change::to_string));
        let more = listed.count();
        lines.extend((more > 0).then(|| format!("and {more} more")));
    }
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

/// An old name, and the new one.
type Rename = [String; 2];

/// Those that have been merged come last.
fn renamed_messages(old: &Program, new: &Program) -> Vec<Rename> {
    let names = old.messages.iter().map(|it| it.declared.name.as_str());
    let heirs = save::find_merged(names.clone(), new.messages.iter().map(|it| &it.declared));
    let pairs = names.zip(heirs).filter_map(|(old, it)| Some((old, it?)));
    let mut pairs: Vec<_> = pairs.collect();
    pairs.sort_by_key(|(_, heir)| heir.is_merged);
    let renames = pairs
        .into_iter()
        .map(|(old, heir)| [old, &new.messages[heir.to].declared.name]);
    renames
        .filter(|[old, new]| old != new)
        .map(|names| names.map(str::to_owned))
        .collect()
}

/// Gives what was watched before.
fn follow_watches(watched: &mut BTreeSet<String>, renames: &[Rename]) -> BTreeSet<String> {
    let before = watched.clone();
    for [old, new] in renames {
        if watched.remove(old) {
            watched.insert(new.clone());
        }
    }
    before
}

/// Moves entries to names that have none, and gives those that have moved.
fn move_entries<T>(
    map: &mut BTreeMap<String, T>,
    renames: impl IntoIterator<Item = Rename>,
) -> Vec<Rename> {
    let mut moved = Vec::new();
    for [old, new] in renames {
        if !map.contains_key(&new)
            && let Some(entry) = map.remove(&old)
        {
            map.insert(new.clone(), entry);
            moved.push([old, new]);
        }
    }
    moved
}

pub(super) fn save_to<S>(runtime: &Runtime<S>, path: impl AsRef<Path>) -> Result<(), Error> {
    let path = path.as_ref();
    save::write_whole(path, &runtime.save()?).map_err(|why| {
        Error::new(
            ErrorKind::Io,
            format!("cannot write `{}`: {why}", path.display()),
        )
    })
}

pub(super) fn replace<S>(
    runtime: &mut Runtime<S>,
    saved: &Checked,
    new: Option<&World>,
    loss: Loss,
) -> Result<Vec<Change>, Error> {
    let world = new.unwrap_or(&runtime.world).clone();
    let (bound, unlinked) = runtime.bindings.link(&world.program);
    Error::gather(unlinked)?;
    let mut engine = world.engine();
    let Rebuilt {
        mut changes,
        additions,
        entities,
        ranged,
    } = save::rebuild(saved, &mut engine)?;
    carry_marks(&runtime.engine, &mut engine);
    if loss == Loss::Refuse {
        refuse_losses(&changes)?;
    }
    engine.hosted = bound.iter().map(Option::is_some).collect();
    let (outbox, old) = (&mut engine.outbox, &runtime.engine.outbox);
    (outbox.tracing, outbox.reports_spawns) = (old.tracing, old.reports_spawns);
    engine.jit = runtime.engine.jit;

    let (before, mut identities) = (
        runtime.identities.all_entities(runtime.engine.view()),
        runtime.identities.clone(),
    );
    if new.is_some() {
        identities.follow_reload(
            &runtime.world.program,
            &world.program,
            &saved.declared_successors(&world.program),
        );
        identities.follow_merges(&before, &entities, engine.view());
    }
    identities.follow_restore(&before, engine.view());
    let after = identities.all_entities(engine.view());

    let renames = renamed_messages(&runtime.world.program, &world.program);
    let watched = follow_watches(&mut runtime.bindings.watched, &renames);
    let moved = move_entries(&mut runtime.bindings.providers, renames);
    engine.watched = runtime.bindings.watch_list(&world.program);
    let old = (
        std::mem::replace(&mut runtime.engine, engine),
        std::mem::replace(&mut runtime.identities, identities),
        std::mem::replace(&mut runtime.bindings.bound, bound),
    );
    runtime.work(|machine| resume(machine, &additions));
    if let Err(halt) = runtime.check_running() {
        (runtime.engine, runtime.identities, runtime.bindings.bound) = old;
        runtime.bindings.watched = watched;
        let back = moved.into_iter().map(|[from, to]| [to, from]);
        move_entries(&mut runtime.bindings.providers, back);
        return Err(halt);
    }
    runtime.world = world;
    changes.extend(ranged.clamps(runtime.engine.view()));
    if runtime.engine.outbox.reports_spawns {
        report_entity_changes(runtime, &old.0, &before, &after);
    }
    runtime.collect_events();
    Ok(changes)
}

fn report_entity_changes<S>(
    runtime: &mut Runtime<S>,
    replaced: &Engine,
    before: &[Entity],
    after: &[Entity],
) {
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
        .for_each(|event| runtime.inbox.push(event, size_of::<Event>()));
}
