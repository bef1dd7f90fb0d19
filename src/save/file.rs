//! Writing a file whole or not at all.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

/// Names to try for the file that is written first. Others may be saving, or may have crashed.
const MOST_ATTEMPTS: u32 = 1000;
const MOST_LINKS: u32 = 40;

/// Writes beside the file, and then renames. A link is followed, not replaced.
pub(crate) fn write_whole(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let target = follow_links(path)?;
    let old = fs::metadata(&target).ok();
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        return Err(io::Error::other("it is not a regular file"));
    }
    if old.as_ref().is_some_and(|old| old.permissions().readonly()) {
        return Err(io::Error::new(
            ErrorKind::PermissionDenied,
            "it is read-only",
        ));
    }
    let folder = target
        .parent()
        .filter(|up| !up.as_os_str().is_empty())
        .unwrap_or(Path::new("."));
    let (draft, file) = create_draft(folder)?;
    let outcome = fill(file, old, bytes).and_then(|()| fs::rename(&draft, &target));
    match outcome {
        // The rename outlasts a power cut only once the folder is on disk. Not every system can ask for that.
        Ok(()) => drop(File::open(folder).and_then(|folder| folder.sync_all())),
        Err(_) => drop(fs::remove_file(&draft)),
    }
    outcome
}

/// Where a path leads, whether or not a file is there yet.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = path.to_owned();
    for _ in 0..MOST_LINKS {
        match fs::read_link(&path) {
            Ok(next) => path = path.parent().unwrap_or(Path::new("")).join(next),
            Err(_) => return Ok(path),
        }
    }
    Err(io::Error::other("it leads through too many links"))
}

fn fill(mut file: File, old: Option<fs::Metadata>, bytes: &[u8]) -> io::Result<()> {
    old.map_or(Ok(()), |old| file.set_permissions(old.permissions()))?;
    file.write_all(bytes)?;
    file.sync_all()
}

fn create_draft(folder: &Path) -> io::Result<(PathBuf, File)> {
    for attempt in 0..MOST_ATTEMPTS {
        let path = folder.join(format!(".worldloom-{attempt}.tmp"));
        match File::create_new(&path) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
            created => return created.map(|file| (path, file)),
        }
    }
    Err(io::Error::other(
        "its folder is full of `.worldloom-*.tmp` files",
    ))
}
