//! Loading a world again when its files are edited.
//!
//! `debounce` says when something may have changed, `folders` chooses the folders that it listens to,
//! and `record` remembers what a load was told, to find out whether anything really did.

mod debounce;
mod folders;
mod record;

use std::fmt;
use std::path::{self, Path, PathBuf};

use crate::load::Folder;
use crate::{Diagnostics, Error, ErrorKind, World};
use folders::WatchedFolders;
use record::{Record, Recorder};

/// Loads a world from disk, and again after each edit. It needs the feature `watch`.
///
/// It follows every included file and what each glob matches, however an editor saves them.
/// Its threads end when it is dropped.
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
    /// Where `root` starts from. It is absolute, so that it outlasts the working folder.
    base: PathBuf,
    root: String,
    folders: WatchedFolders,
    /// What the latest load was told.
    record: Record,
    /// Why the latest load failed.
    problems: Option<String>,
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
        let (_, root) = Folder::around(path);
        let whole = path::absolute(path)?;
        let folder = whole.parent().unwrap_or(&whole);
        // As in `World::load`, a path that is not text is cut down to its file's name.
        let base = match path.to_str() {
            Some(_) if path.is_relative() => std::env::current_dir()?,
            _ => folder.to_owned(),
        };
        Ok(Watcher {
            base,
            root,
            folders: WatchedFolders::new(folder)?,
            record: Record::default(),
            problems: None,
        })
    }

    /// Loads the world now, as [`World::load`] does, and watches its files even if that fails.
    ///
    /// # Errors
    ///
    /// Every problem in the files, if any is an error.
    pub fn load(&mut self) -> Result<World, Diagnostics> {
        let recorder = Recorder::new(&self.base, &mut self.folders);
        let loaded = World::load_from(&recorder, &self.root);
        self.record = recorder.finish();
        self.problems = loaded.as_ref().err().map(Diagnostics::to_string);
        if loaded.is_ok() {
            // A broken file may hide its includes, so only a good load narrows the watch.
            self.folders.forget_the_rest();
        }
        loaded
    }

    /// Loads the world if its files differ from the last load's, and have been left alone for a
    /// tenth of a second. It never waits for an edit, and costs next to nothing without one.
    pub fn poll(&mut self) -> Option<Result<World, Diagnostics>> {
        if !self.folders.has_changes() {
            return None;
        }
        if Recorder::new(&self.base, &mut self.folders).confirms(&self.record) {
            return None;
        }
        let (record, problems) = (std::mem::take(&mut self.record), self.problems.take());
        let loaded = self.load();
        // A folder can gain a file that no glob matches.
        let is_same = self.record.has_same_files(&record) && self.problems == problems;
        (!is_same).then_some(loaded)
    }
}

impl fmt::Debug for Watcher {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Watcher")
            .field("root", &self.root)
            .finish_non_exhaustive()
    }
}
