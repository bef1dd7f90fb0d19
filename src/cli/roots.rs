//! From the paths on a command line to loaded worlds.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use super::output::{Failure, Output, Verdict, counted, draw};
use crate::World;
use crate::diagnostic::{Code, Diagnostic, Diagnostics, Problem, SourceMap};
use crate::load::{self, Format, Kind, Node};
use crate::model;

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

/// Parses one file on its own, and asks something of its tree.
fn inspect<T>(path: &Path, ask: impl FnOnce(&Node, &SourceMap) -> T) -> Result<T, Problem> {
    let (folder, name) = load::Folder::around(path);
    model::peek(&folder, &name, ask)
}

fn is_root(path: &Path) -> bool {
    let (folder, name) = load::Folder::around(path);
    model::is_root(&folder, &name)
}

/// The warning for a file that no root includes, unless it is no part of a world, as
/// `Cargo.toml` is not, or allows it.
pub(super) fn orphan_warning(path: &Path) -> Option<Diagnostic> {
    let warn = |root: &Node, sources: &SourceMap| {
        let Kind::Table(pairs) = &root.kind else {
            return None;
        };
        let is_allowed = root
            .pair("allow")
            .is_some_and(|pair| lists(&pair.value, Code::OrphanFile));
        let first = pairs
            .first()
            .filter(|_| pairs.iter().all(model::is_world_key) && !is_allowed)?;
        let mut problem = Problem::new(Code::OrphanFile, first.span, "no world includes this file");
        problem.help("add it to an `include`, or make it a root with a top-level `world`");
        Some(Diagnostic::new(sources, &problem))
    };
    inspect(path, warn).ok().flatten()
}

fn lists(node: &Node, code: Code) -> bool {
    match &node.kind {
        Kind::Text(text) => text == code.name(),
        Kind::List(items) => items.iter().any(|item| lists(item, code)),
        _ => false,
    }
}

/// The file itself; or the root files in a folder, and its other `.toml` and `.ron` files.
pub(super) fn search(path: &Path) -> Result<(Vec<PathBuf>, Vec<PathBuf>), Failure> {
    if !path
        .metadata()
        .map_err(|error| unreadable(path, &error))?
        .is_dir()
    {
        return Ok((vec![path.to_owned()], Vec::new()));
    }
    Ok(world_files(path)?
        .into_iter()
        .partition(|file| is_root(file)))
}

pub(super) fn roots(path: &Path) -> Result<Vec<PathBuf>, Failure> {
    Ok(search(path)?.0)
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

/// Loads a world, or shows why it does not load.
pub(super) fn load(root: &Path, output: &mut Output) -> Result<Result<World, Verdict>, Failure> {
    match World::load(root) {
        Ok(world) => Ok(Ok(world)),
        Err(diagnostics) => {
            output.remark(draw(&diagnostics, std::io::stderr().is_terminal()))?;
            Ok(Err(verdict_of(&diagnostics)))
        }
    }
}

/// The root file that `WORLD` stands for.
pub(super) fn only_root(path: &Path) -> Result<PathBuf, Failure> {
    let mut roots = roots(path)?;
    match roots.pop() {
        Some(root) if roots.is_empty() => Ok(root),
        Some(last) => Err(Failure::Call(format!(
            "`{}` holds {}; name one, such as `{}`",
            path.display(),
            counted(roots.len() + 1, "world"),
            last.display()
        ))),
        None => Err(Failure::Call(no_world(path))),
    }
}

pub(super) fn no_world(path: &Path) -> String {
    format!(
        "no file in `{}` has a top-level `world` key",
        path.display()
    )
}
