//! Writing a file whole or not at all.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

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
    let mut draft = create_draft(&target)?;
    fill(draft.as_file_mut(), old, bytes)?;
    draft.persist(&target)?;
    // The rename outlasts a power cut only once the folder is on disk. Not every system can ask for that.
    let _ = File::open(folder_of(&target)).and_then(|folder| folder.sync_all());
    Ok(())
}

fn folder_of(file: &Path) -> &Path {
    let named = file.parent().filter(|up| !up.as_os_str().is_empty());
    named.unwrap_or(Path::new("."))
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

fn fill(file: &mut File, old: Option<fs::Metadata>, bytes: &[u8]) -> io::Result<()> {
    old.map_or(Ok(()), |old| file.set_permissions(old.permissions()))?;
    file.write_all(bytes)?;
    file.sync_all()
}

/// A new file beside another, which is removed when it is dropped.
pub(crate) fn create_draft(beside: &Path) -> io::Result<NamedTempFile> {
    // `tempfile_in` would let only the owner read it.
    tempfile::Builder::new()
        .prefix(".worldloom-")
        .suffix(".tmp")
        .make_in(folder_of(beside), |path| File::create_new(path))
}
