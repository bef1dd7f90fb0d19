//! Finding the root files that may include a file.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use super::documents::{Overlay, name_of, real_path};
use crate::load::{Format, Source};
use crate::model;

/// How many folders are searched from a file upwards, inside the workspace and outside it.
const LEVELS_INSIDE: usize = 32;
const LEVELS_OUTSIDE: usize = 4;
/// How many names the search of a whole workspace folder looks at.
const MOST_NAMES: usize = 20_000;

/// The root files of worlds and mods: first those beside and above `path`, nearest first, then the others in its
/// workspace folder. Each is looked for only when it is asked for, and may come twice.
pub(super) fn roots_around<'a>(
    source: &'a Overlay,
    path: &'a str,
    folders: &'a [PathBuf],
) -> impl Iterator<Item = String> + 'a {
    let real = real_path(path);
    let holding = folders
        .iter()
        .filter(|folder| real.starts_with(real_path(&name_of(folder))));
    let top = holding.min_by_key(|folder| folder.components().count());
    let real_top = top.map(|top| real_path(&name_of(top)));
    let above = Path::new(path).ancestors().skip(1);
    let above = above
        .take(top.map_or(LEVELS_OUTSIDE, |_| LEVELS_INSIDE))
        .take_while(move |folder| {
            real_top
                .as_ref()
                .is_none_or(|top| real_path(&name_of(folder)).starts_with(top))
        });
    let near = above.flat_map(|folder| paths_in(source, &name_of(folder)));
    let far = top.into_iter().flat_map(|top| files_below(source, top));
    near.chain(far)
        .filter(|path| Format::of(path).is_some() && is_any_root(source, path))
}

pub(super) fn is_any_root(source: &Overlay, path: &str) -> bool {
    model::is_root(source, path) || model::is_mod(source, path)
}

/// The folder that a mod's files are confined to.
pub(super) fn folder_of_mod(root: &str) -> PathBuf {
    real_path(crate::load::path::parent(root))
}

/// Sorted, and without hidden ones. A folder's path ends with `/`.
fn paths_in(source: &Overlay, folder: &str) -> Vec<String> {
    let names = source.list(folder).unwrap_or_default().into_iter();
    let folder = folder.trim_end_matches('/');
    let shown = names.filter(|name| !name.starts_with('.'));
    shown.map(|name| format!("{folder}/{name}")).collect()
}

pub(super) fn files_below(source: &Overlay, top: &Path) -> Vec<String> {
    let (mut files, mut folders) = (Vec::new(), VecDeque::from([name_of(top)]));
    let mut names_left = MOST_NAMES;
    while let Some(folder) = folders.pop_front().filter(|_| names_left > 0) {
        for path in paths_in(source, &folder).into_iter().take(names_left) {
            names_left -= 1;
            match path.strip_suffix('/').map(Path::new) {
                None => files.push(path),
                Some(inner) if inner.is_symlink() || inner.join("CACHEDIR.TAG").exists() => {}
                Some(_) => folders.push_back(path),
            }
        }
    }
    files
}
