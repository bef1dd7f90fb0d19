//! The open documents, and the worlds and mods that they belong to.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::mem::take;
use std::path::{Path, PathBuf};

use super::analysis::{Analysis, Depth, Role};
use super::discovery::{folder_of_mod, is_any_root, roots_around};
use super::documents::{Documents, Overlay, real_path};
use crate::model;

/// A world, or a mod with its world.
struct KnownWorld {
    root: String,
    analyses: Vec<Analysis>,
    /// All the files that it reads, and whether each is its own. While it has errors, also those
    /// that it had before: a root that does not parse includes nothing.
    members: BTreeMap<PathBuf, bool>,
}

#[derive(Default)]
pub(super) struct Workspace {
    pub folders: Vec<PathBuf>,
    pub documents: Documents,
    /// By the real path of the root.
    worlds: BTreeMap<PathBuf, KnownWorld>,
    edited: BTreeSet<PathBuf>,
    /// Any file may have come, gone or changed.
    is_disturbed: bool,
}

impl KnownWorld {
    fn new(source: &Overlay, root: &str) -> KnownWorld {
        let analyses: Vec<Analysis> = Analysis::all(source, root, Depth::Plain).collect();
        let files = analyses.iter().flat_map(|it| &it.files);
        KnownWorld {
            root: root.to_owned(),
            members: files.map(|it| (it.real.clone(), it.is_own)).collect(),
            analyses,
        }
    }

    /// Checks it again, and tells whether its root still is one.
    fn reload(&mut self, source: &Overlay) -> bool {
        let fresh = KnownWorld::new(source, &self.root);
        let former = std::mem::replace(self, fresh);
        if self.analyses.iter().any(|it| !it.is_sound) {
            for (real, is_own) in former.members {
                self.members.entry(real).or_insert(is_own);
            }
        }
        let is_named = |it: &Analysis| !it.program.name.is_empty();
        self.analyses.iter().any(is_named) || exists_as_root(source, &self.root)
    }

    fn is_stale(&self, edited: &BTreeSet<PathBuf>) -> bool {
        // Any file may have become the world or the mod that it misses.
        let is_broken_mod = |it: &Analysis| !it.is_sound && !matches!(it.role, Role::World);
        edited.iter().any(|real| self.members.contains_key(real))
            || self.analyses.iter().any(is_broken_mod)
    }

    fn owns(&self, real: &Path) -> bool {
        self.members.get(real) == Some(&true)
    }

    fn reading(&self, real: &Path) -> Option<&Analysis> {
        self.analyses.iter().find(|it| it.file_id(real).is_some())
    }
}

fn exists_as_root(source: &Overlay, path: &str) -> bool {
    let real = real_path(path);
    (source.documents.contains_key(&real) || real.is_file()) && is_any_root(source, path)
}

impl Workspace {
    pub fn note_edit(&mut self, real: PathBuf) {
        self.edited.insert(real);
    }

    pub fn disturb(&mut self) {
        self.is_disturbed = true;
    }

    /// Brings the worlds up to date. Gives the edited documents, or `None` if nothing happened.
    pub fn refresh(&mut self) -> Option<BTreeSet<PathBuf>> {
        let (edited, is_disturbed) = (take(&mut self.edited), take(&mut self.is_disturbed));
        if edited.is_empty() && !is_disturbed {
            return None;
        }
        let housed = self.documents.keys().filter(|it| self.is_housed(it));
        let housed: BTreeSet<PathBuf> = housed.cloned().collect();
        let source = Overlay::new(&self.documents);
        self.worlds.retain(|_, world| {
            let is_stale = is_disturbed || world.is_stale(&edited);
            !is_stale || world.reload(&source)
        });
        for (real, document) in &self.documents {
            let may_have_moved = is_disturbed || housed.contains(real);
            if self.is_housed(real) || !may_have_moved && !edited.contains(real) {
                continue;
            }
            let found = if is_any_root(&source, &document.path) {
                Some(KnownWorld::new(&source, &document.path))
            } else if may_have_moved && !model::is_foreign(&source, &document.path) {
                self.search(&source, &document.path)
            } else {
                None
            };
            self.worlds
                .extend(found.map(|it| (real_path(&it.root), it)));
        }
        self.worlds
            .retain(|_, world| self.documents.keys().any(|real| world.owns(real)));
        Some(edited)
    }

    fn is_housed(&self, real: &Path) -> bool {
        self.worlds.values().any(|world| world.owns(real))
    }

    /// The nearest world or mod that a file belongs to, among those that are not known yet.
    fn search(&self, source: &Overlay, path: &str) -> Option<KnownWorld> {
        let real = real_path(path);
        let mut tried: BTreeSet<PathBuf> = self.worlds.keys().cloned().collect();
        let readers = self.worlds().filter(|it| it.file_id(&real).is_some());
        roots_around(source, path, &self.folders)
            .chain(readers.flat_map(|it| it.foundations().iter().cloned()))
            .filter(|root| tried.insert(real_path(root)))
            .filter(|root| real.starts_with(folder_of_mod(root)) || !model::is_mod(source, root))
            .map(|root| KnownWorld::new(source, &root))
            .find(|world| world.owns(&real))
    }

    /// A file's world or mod. Its own comes before a mod that builds on it, and one that reads the
    /// file now comes before one that once did.
    fn home_of(&self, real: &Path) -> Option<(&PathBuf, &KnownWorld)> {
        let holding = self
            .worlds
            .iter()
            .filter(|it| it.1.members.contains_key(real));
        holding.min_by_key(|(_, world)| (!world.owns(real), world.reading(real).is_none()))
    }

    pub fn root_of(&self, real: &Path) -> Option<&str> {
        Some(&self.home_of(real)?.1.root)
    }

    pub fn worlds(&self) -> impl Iterator<Item = &Analysis> {
        self.worlds.values().flat_map(|world| &world.analyses)
    }

    /// A file's world, with its index.
    pub fn indexed(&mut self, real: &Path) -> Option<&Analysis> {
        let key = self.home_of(real)?.0.clone();
        let world = self.worlds.get_mut(&key)?;
        if world.reading(real)?.index.is_none() {
            let source = Overlay::new(&self.documents);
            world.analyses = Analysis::all(&source, &world.root, Depth::Indexed).collect();
        }
        world.reading(real)
    }

    /// The file's own world, the other known ones, those at `more` roots, and all that the mods
    /// among them build on. Each is read afresh, with its index.
    pub fn related(&self, real: &Path, more: impl Iterator<Item = String>) -> Vec<Analysis> {
        let Some(own) = self.root_of(real) else {
            return Vec::new();
        };
        let known = self.worlds.values().map(|world| world.root.clone());
        let mut waiting =
            VecDeque::from_iter([own.to_owned()].into_iter().chain(known).chain(more));
        let source = Overlay::new(&self.documents);
        let (mut seen, mut worlds) = (BTreeSet::new(), Vec::new());
        while let Some(root) = waiting.pop_front() {
            if seen.insert(real_path(&root)) {
                for world in Analysis::all(&source, &root, Depth::Indexed) {
                    waiting.extend(world.foundations().iter().cloned());
                    worlds.push(world);
                }
            }
        }
        worlds
    }
}
