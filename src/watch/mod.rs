//! Loading a world again when its files are edited.
//!
//! `debounce` says when something may have changed, `folders` chooses the folders that it listens to,
//! and `record` remembers what a load was told, to find out whether anything really did.

mod debounce;
mod folders;
mod record;

use std::collections::BTreeMap;
use std::fmt;
use std::path::{self, Path, PathBuf};

use xxhash_rust::xxh64::xxh64;

use crate::load::Folder;
use crate::{Diagnostics, Error, ErrorKind, Limits, Loader, World};
use folders::WatchedFolders;
use record::{Record, Recorder};

/// Loads a world from disk, and again after each edit. It needs the feature `watch`.
///
/// It follows every included file, what each glob matches, and the [mods](Watcher::mods), however an
/// editor saves them. Its threads end when it is dropped.
///
/// ```
/// use worldloom::{Loss, Runtime, Watcher};
///
/// let mut watcher = Watcher::new("worlds/outpost/world.toml")?;
/// let mut game = Runtime::start(&watcher.load()?)?;
///
/// // Once a frame:
/// match watcher.poll() {
///     Some(Ok(world)) => println!("{} changes", game.reload(&world, Loss::Allow)?.len()),
///     Some(Err(problems)) => eprintln!("{problems}"),
///     None => {}
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Watcher {
    root: Anchored,
    mods: Vec<Anchored>,
    without: Vec<String>,
    limits: Limits,
    /// As that of a [`Loader`].
    #[cfg(feature = "cli")]
    pub(crate) keeps_declarations: bool,
    folders: WatchedFolders,
    /// What the latest load was told.
    record: Record,
    /// What it gave: a hash of the world's files, or why it failed.
    outcome: Option<Result<u64, String>>,
    stage: Stage,
}

/// What has become of the latest load.
#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Fresh,
    Deferred,
    /// It was deferred, and has been given again unchanged.
    Settled,
}

/// A path that outlasts the working folder, and keeps its spelling for diagnostics.
struct Anchored {
    /// Where `path` starts from.
    base: PathBuf,
    path: String,
}

impl Anchored {
    fn new(path: &Path) -> Anchored {
        // Without a working folder, only an absolute path leads anywhere.
        let mut base = std::env::current_dir().unwrap_or_default();
        // As in `World::load`, a path that is not text is cut down to its last name.
        if path.to_str().is_none() {
            base.push(path.parent().unwrap_or(path));
        }
        let (_, path) = Folder::around(path);
        Anchored { base, path }
    }
}

impl Watcher {
    /// A watcher of this root file, which need not exist yet. It starts at [`Watcher::load`].
    ///
    /// # Errors
    ///
    /// The path is empty, the working folder is gone, or the system cannot start a thread.
    pub fn new(path: impl AsRef<Path>) -> Result<Watcher, Error> {
        let path = path.as_ref();
        Watcher::create(path).map_err(|why| {
            let message = format!("cannot watch `{}`: {why}", path.display());
            Error::new(ErrorKind::Io, message)
        })
    }

    fn create(path: &Path) -> std::io::Result<Watcher> {
        let whole = path::absolute(path)?;
        let folder = whole.parent().unwrap_or(&whole);
        Ok(Watcher {
            root: Anchored::new(path),
            mods: Vec::new(),
            without: Vec::new(),
            limits: Limits::default(),
            #[cfg(feature = "cli")]
            keeps_declarations: false,
            folders: WatchedFolders::new(folder)?,
            record: Record::default(),
            outcome: None,
            stage: Stage::Fresh,
        })
    }

    /// Adds a mod's root file or a folder of mods, as [`Loader::mods`] does, from the next load on.
    /// A mod that is later put in the folder or taken out counts as an edit.
    #[must_use]
    pub fn mods(mut self, path: impl AsRef<Path>) -> Watcher {
        self.mods.push(Anchored::new(path.as_ref()));
        self
    }

    /// Leaves a mod out, as [`Loader::without`] does, from the next load on.
    #[must_use]
    pub fn without(mut self, name: impl Into<String>) -> Watcher {
        self.without.push(name.into());
        self
    }

    /// Sets other limits, as [`Loader::limits`] does, from the next load on.
    #[must_use]
    pub fn limits(self, limits: Limits) -> Watcher {
        Watcher { limits, ..self }
    }

    /// Loads the world now, as [`Loader::load`] does, and watches its files even if that fails.
    ///
    /// # Errors
    ///
    /// Every problem in the files, if any is an error.
    pub fn load(&mut self) -> Result<World, Diagnostics> {
        self.stage = Stage::Fresh;
        self.read_files()
    }

    fn read_files(&mut self) -> Result<World, Diagnostics> {
        let recorder = Recorder::new(&mut self.folders);
        // One source for each base, so that a mod which is given twice is one mod.
        let bases = self.mods.iter().chain([&self.root]).map(|it| &it.base);
        let sources: BTreeMap<_, _> = bases.map(|base| (base, recorder.source(base))).collect();
        let mut loader = Loader::from_source(&sources[&self.root.base], &self.root.path);
        loader.refuses_empty_root = true;
        for Anchored { base, path } in &self.mods {
            loader = loader.mods_from(&sources[base], path);
        }
        for name in &self.without {
            loader = loader.without(name);
        }
        #[cfg(feature = "cli")]
        {
            loader.keeps_declarations = self.keeps_declarations;
        }
        let loaded = loader.limits(self.limits).load();
        self.record = recorder.finish();
        self.outcome = Some(loaded.as_ref().map(hash_files).map_err(ToString::to_string));
        if loaded.is_ok() {
            // A broken file may hide its includes, so only a good load narrows the watch.
            self.folders.forget_the_rest();
        }
        loaded
    }

    /// Loads the world if its files differ from the last load's, and have been left alone for a
    /// tenth of a second. It never waits for an edit, and costs next to nothing without one.
    pub fn poll(&mut self) -> Option<Result<World, Diagnostics>> {
        if let Some(loaded) = self.load_if_edited() {
            self.stage = Stage::Fresh;
            return Some(loaded);
        }
        if self.stage != Stage::Deferred || !self.folders.debouncer.has_settled() {
            return None;
        }
        let before = self.outcome.take();
        let loaded = self.load();
        if self.outcome == before {
            self.stage = Stage::Settled;
        }
        Some(loaded)
    }

    /// Has [`Watcher::poll`] load the world again once the files have been left alone for about three
    /// seconds, unless an edit comes first. Call it when a reload would lose something, since a file
    /// may be empty or away for a moment while it is being saved.
    pub fn defer(&mut self) {
        self.stage = Stage::Deferred;
        self.folders.debouncer.unsettle();
    }

    /// Whether the latest load is one that was [deferred](Watcher::defer), and has stayed the same.
    pub fn is_settled(&self) -> bool {
        self.stage == Stage::Settled
    }

    fn load_if_edited(&mut self) -> Option<Result<World, Diagnostics>> {
        if !self.folders.has_changes() {
            return None;
        }
        if Recorder::new(&mut self.folders).confirms(&self.record) {
            return None;
        }
        let (record, outcome) = (std::mem::take(&mut self.record), self.outcome.take());
        let loaded = self.read_files();
        // A folder can gain a file that no glob matches, or one that turns out to be no mod.
        let is_same =
            self.outcome == outcome && (loaded.is_ok() || self.record.has_same_files(&record));
        (!is_same).then_some(loaded)
    }
}

fn hash_files(world: &World) -> u64 {
    let files = world.program.sources.files();
    let pieces = files.flat_map(|file| [&file.name, &file.text]);
    pieces.fold(0, |hash, piece| xxh64(piece.as_bytes(), hash))
}

impl fmt::Debug for Watcher {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Watcher")
            .field("root", &self.root.path)
            .finish_non_exhaustive()
    }
}
