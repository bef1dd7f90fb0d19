//! Where a world's files come from.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io::{self, ErrorKind};

use super::path::tidy;

/// A place that holds a world's files, such as a folder, an archive or an engine's assets.
///
/// Paths have `/` between their parts on every platform. The empty path is the top folder.
pub trait Source {
    /// The bytes of a file.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::FileTooLarge`] if it holds more than `max_bytes`, [`ErrorKind::NotFound`] if
    /// there is none, or whatever else kept it from being read.
    fn read(&self, path: &str, max_bytes: u64) -> io::Result<Vec<u8>>;

    /// The names directly inside a folder, in any order. A folder's name ends with `/`.
    /// Only an `include` with a wildcard needs this.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::Unsupported`] unless a source provides it.
    fn list(&self, _folder: &str) -> io::Result<Vec<String>> {
        Err(ErrorKind::Unsupported.into())
    }

    /// Text that is the same for every path to one file or folder, and differs between any two.
    /// It is the path itself unless a source provides it, as one with links has to. To keep a mod
    /// inside its folder, that of a file has to start with that of the folder that it is really in.
    ///
    /// # Errors
    ///
    /// Whatever kept the path from being followed.
    fn identity(&self, path: &str) -> io::Result<String> {
        Ok(tidy(path))
    }
}

/// Files held in memory, such as those that `include_str!` builds into a game.
#[derive(Clone, Debug, Default)]
pub struct Files {
    texts: BTreeMap<String, Cow<'static, str>>,
}

impl Files {
    /// No files yet.
    pub fn new() -> Files {
        Files::default()
    }

    /// Adds a file, in place of any that has this path.
    #[must_use]
    pub fn with(mut self, path: &str, text: impl Into<Cow<'static, str>>) -> Files {
        self.texts.insert(tidy(path), text.into());
        self
    }
}

impl Source for Files {
    fn read(&self, path: &str, max_bytes: u64) -> io::Result<Vec<u8>> {
        let text = self.texts.get(&tidy(path)).ok_or(ErrorKind::NotFound)?;
        if text.len() as u64 > max_bytes {
            return Err(ErrorKind::FileTooLarge.into());
        }
        Ok(text.as_bytes().to_vec())
    }

    fn list(&self, folder: &str) -> io::Result<Vec<String>> {
        let mut prefix = tidy(folder);
        if !prefix.is_empty() && !prefix.ends_with('/') {
            prefix.push('/');
        }
        let mut names: Vec<&str> = self
            .texts
            .range(prefix.clone()..)
            .map_while(|(path, _)| path.strip_prefix(&prefix))
            .filter_map(|inside| inside.split_inclusive('/').next())
            .filter(|&name| name != "/")
            .collect();
        names.dedup();
        Ok(names.into_iter().map(str::to_owned).collect())
    }
}
