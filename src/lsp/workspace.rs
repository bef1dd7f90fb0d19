//! The open documents, and the worlds that they belong to.

use std::collections::{BTreeMap, BTreeSet};
use std::mem::take;
use std::path::{Path, PathBuf};

use super::analysis::Analysis;
use super::discovery::roots_around;
use super::documents::{Documents, Overlay, real_path};
use crate::model;

struct KnownWorld {
    analysis: Analysis,
    /// Its files. While it has errors, also those that it had before: a root that does not parse
    /// includes nothing.
    members: BTreeSet<PathBuf>,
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
    fn new(analysis: Analysis) -> KnownWorld {
        let members = analysis.files.iter().map(|it| it.real.clone()).collect();
        KnownWorld { analysis, members }
    }

    /// Checks it again, and tells whether its root still is one.
    fn reload(&mut self, source: &Overlay) -> bool {
        let fresh = KnownWorld::new(Analysis::plain(source, &self.analysis.root));
        let former = std::mem::replace(self, fresh);
        if !self.analysis.is_sound {
            self.members.extend(former.members);
        }
        let root = &self.analysis.root;
        !self.analysis.program.name.is_empty() || exists_as_root(source, root)
    }
}

fn exists_as_root(source: &Overlay, path: &str) -> bool {
    let real = real_path(path);
    (source.documents.contains_key(&real) || real.is_file()) && model::is_root(source, path)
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
        let housed = self
            .documents
            .keys()
            .filter(|it| self.root_of(it).is_some());
        let housed: BTreeSet<PathBuf> = housed.cloned().collect();
        let source = Overlay::new(&self.documents);
        self.worlds.retain(|_, world| {
            let is_stale = is_disturbed || !world.members.is_disjoint(&edited);
            !is_stale || world.reload(&source)
        });
        for (real, document) in &self.documents {
            let may_have_moved = is_disturbed || housed.contains(real);
            if self.root_of(real).is_some() || !may_have_moved && !edited.contains(real) {
                continue;
            }
            let found = if model::is_root(&source, &document.path) {
                Some(Analysis::plain(&source, &document.path))
            } else if may_have_moved && !model::is_foreign(&source, &document.path) {
                self.search(&source, &document.path)
            } else {
                None
            };
            let found = found.map(|it| (real_path(&it.root), KnownWorld::new(it)));
            self.worlds.extend(found);
        }
        let is_open = |member: &PathBuf| self.documents.contains_key(member);
        self.worlds
            .retain(|_, world| world.members.iter().any(is_open));
        Some(edited)
    }

    /// The nearest world that includes a file, among those that are not known yet.
    fn search(&self, source: &Overlay, path: &str) -> Option<Analysis> {
        let real = real_path(path);
        let mut tried: BTreeSet<PathBuf> = self.worlds.keys().cloned().collect();
        roots_around(source, path, &self.folders)
            .filter(|root| tried.insert(real_path(root)))
            .map(|root| Analysis::plain(source, &root))
            .find(|analysis| analysis.file_id(&real).is_some())
    }

    /// The root of a file's world. One that reads the file now comes before one that once did.
    pub fn root_of(&self, real: &Path) -> Option<&str> {
        let holding = self.worlds.values().filter(|it| it.members.contains(real));
        let best = holding.min_by_key(|world| world.analysis.file_id(real).is_none())?;
        Some(&best.analysis.root)
    }

    pub fn worlds(&self) -> impl Iterator<Item = &Analysis> {
        self.worlds.values().map(|world| &world.analysis)
    }

    /// A file's world, with its index.
    pub fn indexed(&mut self, real: &Path) -> Option<&Analysis> {
        let root = self.root_of(real)?.to_owned();
        let world = self
            .worlds
            .values_mut()
            .find(|it| it.analysis.root == root)?;
        if world.analysis.index.is_none() {
            world.analysis = Analysis::indexed(&Overlay::new(&self.documents), &root);
        }
        Some(&world.analysis)
    }
}
