//! Finding the mods in a folder.

use std::collections::{HashSet, VecDeque};

use crate::diagnostic::Code;
use crate::limits::Limits;
use crate::load::{self, Confined, Format, Source, path};
use crate::model::{self, Mark};

/// A mod's root file, or else a place where the search failed.
#[derive(Clone, Debug)]
pub(crate) struct Found {
    pub root: String,
    /// `None` if it cannot be read.
    pub name: Option<String>,
    /// What it is blamed and left out by: its name, or failing that its path.
    pub label: String,
    pub refusal: Option<(Code, String)>,
}

impl Found {
    fn new(root: &str, name: Option<String>) -> Found {
        let name = name.filter(|name| !name.is_empty());
        Found {
            root: root.to_owned(),
            label: name.as_deref().unwrap_or(root).to_owned(),
            name,
            refusal: None,
        }
    }

    fn refused(path: &str, code: Code, message: String) -> Found {
        Found {
            refusal: Some((code, message)),
            ..Found::new(path, None)
        }
    }
}

/// The mod whose root file is at `path`, or those in that folder and below it, in order of name.
/// The folders in `without` are passed over.
pub(crate) fn search(
    source: &dyn Source,
    path: &str,
    limits: &Limits,
    without: &[String],
) -> Vec<Found> {
    let path = path::tidy(&path.replace(std::path::MAIN_SEPARATOR, "/"));
    let mut search = Search {
        limits,
        names: 0,
        bytes: 0,
    };
    let listing = source.list(&path);
    if Format::of(&path).is_some() && !listing.as_ref().is_ok_and(|it| !it.is_empty()) {
        let name = match search.mark(&Confined::new(source, path::parent(&path)), &path) {
            Mark::Named(name) => name,
            Mark::Absent | Mark::Unreadable => None,
        };
        return vec![Found::new(&path, name)];
    }
    let (folders, files) = match listing {
        Ok(names) => search.split(&path, names),
        Err(error) => {
            let message = format!("cannot look for mods in `{path}`: {}", load::reason(&error));
            return vec![Found::refused(&path, Code::UnreadableFile, message)];
        }
    };
    let mut found = search.mods_among(&Confined::new(source, &path), &path, files);
    // A player may link a mod into the folder, but a mod's own links never lead out of it.
    let is_in_mod = !found.is_empty();
    for folder in folders.iter().filter(|it| !without.contains(it)) {
        if search.is_spent() {
            break;
        }
        let confined = Confined::new(source, if is_in_mod { &path } else { folder });
        let files = search.files_below(&confined, folder);
        found.extend(search.mods_among(&confined, folder, files));
    }
    found.sort_by(|a, b| (&a.label, &a.root).cmp(&(&b.label, &b.root)));
    found
}

struct Search<'a> {
    limits: &'a Limits,
    /// How many folders and world files it has met, and how much it has read.
    names: usize,
    bytes: u64,
}

impl Search<'_> {
    fn is_spent(&self) -> bool {
        self.names > self.limits.files || self.bytes > self.limits.total_bytes
    }

    fn mark(&mut self, source: &dyn Source, file: &str) -> Mark {
        model::read_mark(source, file, "mod", self.limits, &mut self.bytes)
    }

    /// The paths of the folders and of the world files among a folder's names, without hidden ones.
    fn split(&mut self, folder: &str, mut names: Vec<String>) -> (Vec<String>, Vec<String>) {
        names.retain(|it| !it.starts_with('.') && (it.ends_with('/') || Format::of(it).is_some()));
        names.sort_unstable();
        self.names += names.len();
        let paths = |is_folder| {
            let alike = names.iter().filter(|it| it.ends_with('/') == is_folder);
            alike.map(|name| path::join(folder, name)).collect()
        };
        (paths(true), paths(false))
    }

    fn files_below(&mut self, source: &dyn Source, top: &str) -> Vec<String> {
        let (mut files, mut seen) = (Vec::new(), HashSet::new());
        let mut waiting = VecDeque::from([top.to_owned()]);
        while let Some(folder) = waiting.pop_front().filter(|_| !self.is_spent()) {
            if source.identity(&folder).is_ok_and(|it| seen.insert(it)) {
                let (folders, more) = self.split(&folder, source.list(&folder).unwrap_or_default());
                waiting.extend(folders);
                files.extend(more);
            }
        }
        files
    }

    /// A file that cannot be read may be a mod, unless there is one that it could belong to.
    fn mods_among(&mut self, source: &dyn Source, folder: &str, files: Vec<String>) -> Vec<Found> {
        let (mut found, mut unreadable) = (Vec::new(), Vec::new());
        for file in files {
            match (!self.is_spent()).then(|| self.mark(source, &file)) {
                Some(Mark::Named(name)) => found.push(Found::new(&file, name)),
                Some(Mark::Unreadable) => unreadable.push(Found::new(&file, None)),
                Some(Mark::Absent) | None => {}
            }
        }
        if self.is_spent() {
            let message = format!("`{folder}` takes the mods past the limits on files and bytes");
            return vec![Found::refused(folder, Code::Limit, message)];
        }
        if found.is_empty() { unreadable } else { found }
    }
}
