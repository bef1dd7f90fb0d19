//! From the paths on a command line to loaded worlds.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use super::output::{Failure, Output, Verdict, counted, draw};
use crate::diagnostic::{Code, Diagnostics, SourceMap};
use crate::load::{self, Format};
use crate::{Limits, Source, World};

fn unreadable(path: &Path, error: &std::io::Error) -> Failure {
    Failure::Call(format!("cannot read `{}`: {error}", path.display()))
}

/// The `.toml` and `.ron` files in a folder and below it, sorted, without hidden ones.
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
                folders.push(entry.path());
            } else if Format::of(&name).is_some() && entry.path().is_file() {
                files.push(entry.path());
            }
        }
    }
    files.sort();
    Ok(files)
}

/// Whether a file has a top-level `world`. One that does not parse is judged by its looks, so
/// that a broken root is reported rather than passed over.
fn is_root(path: &Path) -> bool {
    let ((folder, name), limits) = (load::Folder::around(path), Limits::default());
    let mut sources = SourceMap::default();
    let parsed =
        load::read_text(&folder, &name, &limits, &mut sources).and_then(|(file, format)| {
            let document = load::parse(&sources.file(file).text, file, format, limits.nesting)?;
            Ok(document.root.pair("world").is_some())
        });
    parsed.unwrap_or_else(|_| {
        folder
            .read(&name, limits.file_bytes)
            .map_or(true, names_a_world)
    })
}

fn names_a_world(mut bytes: Vec<u8>) -> bool {
    // What is left of UTF-16, of a byte order mark and of quotes reads as plain text.
    bytes.retain(|byte| byte.is_ascii() && !b"\0\"' \t".contains(byte));
    let mut entries = bytes.split(|byte| b"\n({,".contains(byte));
    entries.any(|entry| entry.starts_with(b"world=") || entry.starts_with(b"world:"))
}

/// The file itself, or every root file in a folder.
pub(super) fn roots(path: &Path) -> Result<Vec<PathBuf>, Failure> {
    if !path
        .metadata()
        .map_err(|error| unreadable(path, &error))?
        .is_dir()
    {
        return Ok(vec![path.to_owned()]);
    }
    Ok(world_files(path)?
        .into_iter()
        .filter(|file| is_root(file))
        .collect())
}

/// What diagnostics mean for the exit status.
pub(super) fn verdict_of(diagnostics: &Diagnostics) -> Verdict {
    let is_unreadable = diagnostics
        .iter()
        .any(|found| found.code() == Code::UnreadableFile.name());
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
