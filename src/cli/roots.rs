//! From the paths on a command line to the root files of worlds and mods.

use std::path::{Path, PathBuf};

use super::output::{Failure, Verdict};
use crate::diagnostic::{Code, Diagnostics, counted};
use crate::load::{Folder, Format};
use crate::model;

#[derive(Clone)]
pub(super) enum Root {
    World(PathBuf),
    Mod(PathBuf),
}

impl Root {
    pub fn path(&self) -> &Path {
        let (Root::World(path) | Root::Mod(path)) = self;
        path
    }
}

/// The files that a path stands for.
#[derive(Default)]
pub(super) struct Found {
    /// Root files.
    pub worlds: Vec<PathBuf>,
    pub mods: Vec<PathBuf>,
    /// The other `.toml` and `.ron` files of a folder.
    pub others: Vec<PathBuf>,
}

fn unreadable(path: &Path, error: &std::io::Error) -> Failure {
    Failure::Call(format!("cannot read `{}`: {error}", path.display()))
}

/// Whether writing to a path could overwrite a world, by its own name or through a link.
pub(super) fn leads_to_world_file(path: &Path) -> bool {
    let is_named_so = |path: &Path| Format::of(&path.to_string_lossy()).is_some();
    is_named_so(path) || path.canonicalize().is_ok_and(|target| is_named_so(&target))
}

/// The `.toml` and `.ron` files in a folder and below it, sorted, without hidden ones
/// and caches.
fn world_files(folder: &Path) -> Result<Vec<PathBuf>, Failure> {
    let (mut files, mut folders) = (Vec::new(), vec![folder.to_owned()]);
    while let Some(folder) = folders.pop() {
        for entry in folder
            .read_dir()
            .map_err(|error| unreadable(&folder, &error))?
        {
            let entry = entry.map_err(|error| unreadable(&folder, &error))?;
            let name = entry.file_name().to_string_lossy().into_owned();
            if name.starts_with('.') {
                continue;
            }
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                // Cargo marks `target` so, and it may hold copies of worlds.
                let is_cache = entry.path().join("CACHEDIR.TAG").exists();
                folders.extend((!is_cache).then(|| entry.path()));
            } else if Format::of(&name).is_some() && entry.path().is_file() {
                files.push(entry.path());
            }
        }
    }
    files.sort();
    Ok(files)
}

/// A path with its links followed, if it leads anywhere.
pub(super) fn real(path: impl AsRef<Path>) -> PathBuf {
    let path = path.as_ref();
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

pub(super) fn is_folder(path: &Path) -> Result<bool, Failure> {
    let metadata = path.metadata().map_err(|error| unreadable(path, &error))?;
    Ok(metadata.is_dir())
}

/// A file that is named is a root whatever it holds.
pub(super) fn search(path: &Path) -> Result<Found, Failure> {
    let is_named = !is_folder(path)?;
    let files = match is_named {
        true => vec![path.to_owned()],
        false => world_files(path)?,
    };
    let mut found = Found::default();
    for file in files {
        let (folder, name) = Folder::around(&file);
        if model::is_mod(&folder, &name) {
            found.mods.push(file);
        } else if is_named || model::is_root(&folder, &name) {
            found.worlds.push(file);
        } else {
            found.others.push(file);
        }
    }
    Ok(found)
}

/// What diagnostics mean for the exit status.
pub(super) fn verdict_of(diagnostics: &Diagnostics) -> Verdict {
    let is_unreadable = diagnostics
        .iter()
        .any(|found| found.kind() == Code::UnreadableFile);
    if is_unreadable {
        Verdict::Unreadable
    } else {
        Verdict::Wrong
    }
}

/// The root file that `WORLD` stands for. A world's folder may also hold mods, and a mod's folder
/// may hold a world further down, to try it on.
pub(super) fn only_root(path: &Path) -> Result<Root, Failure> {
    let Found { worlds, mods, .. } = search(path)?;
    let is_on_top = |root: &PathBuf| root.parent() == Some(path);
    if let [only] = &mods[..]
        && (worlds.is_empty() || is_on_top(only) && !worlds.iter().any(is_on_top))
    {
        return Ok(Root::Mod(only.clone()));
    }
    let too_many = |count, noun, example: &Path| {
        let (path, all, example) = (path.display(), counted(count, noun), example.display());
        format!("`{path}` holds {all}; name one, such as `{example}`")
    };
    let why = match (&worlds[..], &mods[..]) {
        ([only], _) => return Ok(Root::World(only.clone())),
        ([.., last], _) => too_many(worlds.len(), "world", last),
        ([], [.., last]) => {
            too_many(mods.len(), "mod", last) + ", or name their world and give this to `--mod`"
        }
        ([], []) => no_world(path),
    };
    Err(Failure::Call(why))
}

pub(super) fn no_world(path: &Path) -> String {
    format!(
        "no file in `{}` has a top-level `world` key, or a `mod` key",
        path.display()
    )
}
