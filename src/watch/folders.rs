//! Which folders to watch.
//!
//! A watch on a file ends when an editor saves by renaming, so it is each file's folder that is
//! watched, and each folder on the way there, which may be replaced too.

use std::collections::BTreeSet;
use std::io;
use std::path::{Component, Path, PathBuf};

use notify::{RecommendedWatcher, RecursiveMode, Watcher, WatcherKind};

use super::debounce::{Debouncer, EventSource, Interests};

/// How many links one path may lead through, as on Linux.
const MOST_LINKS: u32 = 40;

pub(super) struct WatchedFolders {
    event_source: EventSource,
    pub debouncer: Debouncer,
    /// The folder that holds the world's. Those above it are watched only for a link or a gap.
    top: PathBuf,
    watched: BTreeSet<PathBuf>,
    /// What has been watched afresh since the round began, and what for.
    renewed: BTreeSet<PathBuf>,
    interests: Interests,
}

impl WatchedFolders {
    pub fn new(home: &Path) -> io::Result<WatchedFolders> {
        let (debouncer, event_source) = Debouncer::new()?;
        let home = resolve(home, &mut |_, _| {});
        Ok(WatchedFolders {
            event_source,
            debouncer,
            top: home.parent().unwrap_or(&home).to_owned(),
            watched: BTreeSet::new(),
            renewed: BTreeSet::new(),
            interests: Interests::default(),
        })
    }

    pub fn has_changes(&self) -> bool {
        self.debouncer.take()
    }

    /// From here on each folder is watched afresh, since it may be a new one under an old name.
    pub fn begin_round(&mut self) {
        self.renewed.clear();
        self.interests = Interests::default();
        // kqueue does not say that a file in a watched folder was written to.
        let must_poll = RecommendedWatcher::kind() == WatcherKind::Kqueue;
        self.debouncer.set_polling(must_poll);
    }

    /// Stops watching what this round has not asked for.
    pub fn forget_the_rest(&mut self) {
        if let Some(system) = &mut self.event_source.system {
            for folder in self.watched.difference(&self.renewed) {
                // The watch of a deleted folder has ended already.
                let _ = system.unwatch(folder);
            }
        }
        self.watched.clone_from(&self.renewed);
        *self.debouncer.interests() = self.interests.clone();
    }

    /// Watches whatever could change what is at an absolute path, and gives where that leads.
    pub fn follow(&mut self, path: &Path) -> PathBuf {
        resolve(path, &mut |folder, entry| {
            if self.interests.add_entry(entry) {
                self.debouncer.interests().add_entry(entry);
            }
            let is_plain_folder = || entry.symlink_metadata().is_ok_and(|it| it.is_dir());
            if !(self.top.starts_with(entry) && is_plain_folder()) {
                self.watch(folder);
            }
        })
    }

    /// Also watches for new names in a folder.
    pub fn follow_contents(&mut self, folder: &Path) {
        let real = self.follow(folder);
        self.interests.add_listing(&real);
        self.debouncer.interests().add_listing(&real);
        self.watch(&real);
    }

    fn watch(&mut self, folder: &Path) {
        // If a missing folder is created, the watch on its parent reports it.
        if self.renewed.contains(folder) || !folder.is_dir() {
            return;
        }
        self.renewed.insert(folder.to_owned());
        let Some(system) = &mut self.event_source.system else {
            self.debouncer.set_polling(true);
            return;
        };
        if !self.watched.insert(folder.to_owned()) {
            let _ = system.unwatch(folder);
        }
        let outcome = system.watch(folder, RecursiveMode::NonRecursive);
        if outcome.is_err() {
            self.debouncer.set_polling(true);
        }
    }
}

/// Follows an absolute path and its links, whether or not it all exists. `visit` is given each
/// folder, and the entry in it that is about to be looked at.
fn resolve(path: &Path, visit: &mut dyn FnMut(&Path, &Path)) -> PathBuf {
    let (mut real, mut links_left) = (PathBuf::new(), MOST_LINKS);
    walk(&mut real, path, &mut links_left, visit);
    real
}

fn walk(
    real: &mut PathBuf,
    path: &Path,
    links_left: &mut u32,
    visit: &mut dyn FnMut(&Path, &Path),
) {
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir => _ = real.pop(),
            Component::Prefix(_) | Component::RootDir => real.push(part),
            Component::Normal(name) => {
                let entry = real.join(name);
                visit(real, &entry);
                match entry.read_link() {
                    Ok(target) if *links_left > 0 => {
                        *links_left -= 1;
                        walk(real, &target, links_left, visit);
                    }
                    _ => *real = entry,
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn without_the_systems_watcher_it_looks_by_itself() {
        let folder = tempfile::tempdir().unwrap();
        let mut folders = WatchedFolders::new(folder.path()).unwrap();
        folders.event_source.system = None;
        folders.begin_round();
        folders.follow(&folder.path().join("world.toml"));
        assert!((0..3000).any(|_| {
            std::thread::sleep(Duration::from_millis(10));
            folders.has_changes()
        }));
    }
}
