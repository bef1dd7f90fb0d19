//! From the paths on a command line to loaded worlds.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use super::output::{Failure, Output, Verdict, counted, draw};
use super::schema;
use crate::diagnostic::{Code, Diagnostic, Diagnostics, Problem, SourceMap};
use crate::load::{self, Format, Kind, Node, Pair};
use crate::{Limits, Source, World};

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
    inspect_in(&folder, &name, ask)
}

fn inspect_in<T>(
    source: &dyn Source,
    name: &str,
    ask: impl FnOnce(&Node, &SourceMap) -> T,
) -> Result<T, Problem> {
    let (mut sources, limits) = (SourceMap::default(), Limits::default());
    let (file, format) = load::read_text(source, name, &limits, &mut sources)?;
    let document = load::parse(&sources.file(file).text, file, format, limits.nesting)?;
    Ok(ask(&document.root, &sources))
}

fn is_root(path: &Path) -> bool {
    let (folder, name) = load::Folder::around(path);
    is_root_in(&folder, &name)
}

/// Whether a file has keys, and none that a world's file may have.
pub(crate) fn is_foreign(source: &dyn Source, name: &str) -> bool {
    let ask = |root: &Node, _: &SourceMap| match &root.kind {
        Kind::Table(pairs) => !pairs.is_empty() && !pairs.iter().any(is_ours),
        _ => false,
    };
    inspect_in(source, name, ask).unwrap_or(false)
}

fn is_ours(pair: &Pair) -> bool {
    schema::general()["properties"].get(&*pair.key).is_some()
}

/// Whether a file has a top-level `world`. One that does not parse is judged by its looks, so
/// that a broken root is reported rather than passed over.
pub(crate) fn is_root_in(source: &dyn Source, name: &str) -> bool {
    let is_name = |pair: &Pair| !matches!(pair.value.kind, Kind::Table(_));
    inspect_in(source, name, |root, _| {
        root.pair("world").is_some_and(is_name)
    })
    .unwrap_or_else(|_| {
        source
            .read(name, Limits::default().file_bytes)
            .map_or(true, names_a_world)
    })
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
            .filter(|_| pairs.iter().all(is_ours) && !is_allowed)?;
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

fn names_a_world(mut bytes: Vec<u8>) -> bool {
    // What is left of UTF-16, of a byte order mark and of quotes reads as plain text.
    bytes.retain(|byte| byte.is_ascii() && !b"\0\"' \t".contains(byte));
    let mut entries = bytes.split(|byte| b"\n({,".contains(byte));
    entries.any(|entry| entry.starts_with(b"world=") || entry.starts_with(b"world:"))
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
