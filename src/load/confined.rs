//! One folder of a source, and nothing outside it.

use std::io::{self, ErrorKind};
use std::path::{Component, Path};

use super::{Source, path};

/// Paths are those of the whole source, so that they read the same in messages.
pub(crate) struct Confined<'a> {
    source: &'a dyn Source,
    folder: String,
    /// Nothing is inside a folder that has none.
    identity: io::Result<String>,
}

impl<'a> Confined<'a> {
    pub fn new(source: &'a dyn Source, folder: &str) -> Confined<'a> {
        Confined {
            source,
            folder: path::tidy(folder),
            identity: source.identity(folder),
        }
    }

    /// Refuses a path that leads out, by its own words or through a link. A missing file is judged
    /// by its nearest folder, so that an error never tells which files exist outside.
    fn admit(&self, path: &str) -> io::Result<()> {
        let home = self.identity.as_ref().map_err(|error| error.kind())?;
        let path = path::tidy(path);
        let is_plain = |rest: &Path| {
            let is_name = |part| matches!(part, Component::Normal(_));
            rest.components().all(is_name)
        };
        let mut upwards = Path::new(&path).ancestors().filter_map(Path::to_str);
        let is_inside = Path::new(&path)
            .strip_prefix(&self.folder)
            .is_ok_and(is_plain)
            && upwards
                .find_map(|path| self.source.identity(path).ok())
                .is_some_and(|real| Path::new(&real).starts_with(home));
        let reason = "it is outside the mod's folder";
        let refusal = || io::Error::new(ErrorKind::PermissionDenied, reason);
        is_inside.then_some(()).ok_or_else(refusal)
    }
}

impl Source for Confined<'_> {
    fn read(&self, path: &str, max_bytes: u64) -> io::Result<Vec<u8>> {
        self.admit(path)?;
        self.source.read(&path::tidy(path), max_bytes)
    }

    fn list(&self, folder: &str) -> io::Result<Vec<String>> {
        self.admit(folder)?;
        self.source.list(&path::tidy(folder))
    }

    fn identity(&self, path: &str) -> io::Result<String> {
        self.admit(path)?;
        self.source.identity(&path::tidy(path))
    }
}
