//! Loading a world from a reader that has to be awaited.
//!
//! A [`Source`] must answer at once. So the world is loaded in rounds, from what has been fetched
//! so far, and each round notes what it lacked. There is one for each level of includes or folders.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, ErrorKind};
use std::path::{Component, Path};

use bevy_asset::io::{AssetReaderError, ErasedAssetReader, Reader};
use futures_lite::{AsyncReadExt, StreamExt};

use crate::{Diagnostics, Limits, Source, World};

/// Each round reads every file again, so a long chain of includes is refused.
const MOST_ROUNDS: usize = 64;

pub(super) struct Fetched {
    root: String,
    limits: Limits,
    files: BTreeMap<String, io::Result<Vec<u8>>>,
    folders: BTreeMap<String, io::Result<Vec<String>>>,
    bytes: u64,
    is_last_round: bool,
}

impl Fetched {
    pub async fn new(root: &Path, reader: &mut dyn Reader, limits: Limits) -> Fetched {
        let root = root
            .to_string_lossy()
            .replace(std::path::MAIN_SEPARATOR, "/");
        let mut fetched = Fetched {
            root: root.clone(),
            limits,
            files: BTreeMap::new(),
            folders: BTreeMap::new(),
            bytes: 0,
            is_last_round: false,
        };
        let bytes = fetched.read_from(reader).await;
        fetched.files.insert(root, bytes);
        fetched
    }

    pub async fn load(&mut self, assets: &dyn ErasedAssetReader) -> Result<World, Diagnostics> {
        for _ in 0..MOST_ROUNDS {
            let (outcome, lacked) = self.round();
            if lacked.files.is_empty() && lacked.folders.is_empty() {
                return outcome;
            }
            for path in lacked.files {
                let bytes = self.read(assets, &path).await;
                self.files.insert(path, bytes);
            }
            for folder in lacked.folders {
                let names = self.list(assets, &folder).await;
                self.folders.insert(folder, names);
            }
        }
        self.is_last_round = true;
        self.round().0
    }

    /// The files that the world names, whether or not they are there.
    pub fn includes(&self) -> Vec<&Path> {
        let paths = self.files.keys().filter(|&path| *path != self.root);
        paths.map(Path::new).collect()
    }

    fn round(&self) -> (Result<World, Diagnostics>, Lacked) {
        let round = Round {
            fetched: self,
            lacked: RefCell::default(),
        };
        let outcome = World::load_with_limits(&round, &self.root, self.limits);
        (outcome, round.lacked.into_inner())
    }

    async fn read(&mut self, assets: &dyn ErasedAssetReader, path: &str) -> io::Result<Vec<u8>> {
        // The first file past a limit is fetched, so that the load itself says which limit it is.
        if self.files.len() > self.limits.files || self.bytes > self.limits.total_bytes {
            return Err(io::Error::other("the world is past its limits"));
        }
        let mut reader = assets.read(Path::new(path)).await.map_err(io_error)?;
        self.read_from(&mut *reader).await
    }

    async fn read_from(&mut self, reader: &mut dyn Reader) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let mut bounded = reader.take(self.limits.file_bytes.saturating_add(1));
        bounded.read_to_end(&mut bytes).await?;
        self.bytes += bytes.len() as u64;
        Ok(bytes)
    }

    async fn list(&self, assets: &dyn ErasedAssetReader, folder: &str) -> io::Result<Vec<String>> {
        if self.folders.len() >= self.limits.files {
            return Err(io::Error::other("the globs reach too many folders"));
        }
        let names = names_in(assets, Path::new(folder)).await;
        if names.as_ref().is_ok_and(|names| !names.is_empty()) {
            return names;
        }
        // A source that cannot list says that every folder is empty or missing, even the root's.
        let home = Path::new(&self.root).parent().unwrap_or(Path::new(""));
        match names_in(assets, home).await {
            Ok(at_home) if !at_home.is_empty() => names,
            _ => Err(io::Error::other("this asset source cannot list folders")),
        }
    }
}

async fn names_in(assets: &dyn ErasedAssetReader, folder: &Path) -> io::Result<Vec<String>> {
    let mut paths = assets.read_directory(folder).await.map_err(io_error)?;
    let mut names = Vec::new();
    while let Some(path) = paths.next().await {
        let Some(name) = path.file_name().and_then(|name| name.to_str()) else {
            continue;
        };
        names.push(match assets.is_directory(&path).await {
            Ok(true) => format!("{name}/"),
            _ => name.to_owned(),
        });
    }
    Ok(names)
}

fn io_error(error: AssetReaderError) -> io::Error {
    match error {
        AssetReaderError::NotFound(_) => ErrorKind::NotFound.into(),
        AssetReaderError::Io(error) => copy_of(&error),
        AssetReaderError::HttpError(status) => io::Error::other(format!("HTTP status {status}")),
    }
}

fn copy_of(error: &io::Error) -> io::Error {
    match error.get_ref() {
        Some(words) => io::Error::new(error.kind(), words.to_string()),
        None => error.kind().into(),
    }
}

#[derive(Default)]
struct Lacked {
    files: BTreeSet<String>,
    folders: BTreeSet<String>,
}

struct Round<'a> {
    fetched: &'a Fetched,
    lacked: RefCell<Lacked>,
}

impl Source for Round<'_> {
    fn read(&self, path: &str, max_bytes: u64) -> io::Result<Vec<u8>> {
        let lacked = &mut self.lacked.borrow_mut().files;
        let bytes = look_up(&self.fetched.files, path, lacked, too_deep)?;
        if bytes.len() as u64 > max_bytes {
            return Err(ErrorKind::FileTooLarge.into());
        }
        Ok(bytes.clone())
    }

    fn list(&self, folder: &str) -> io::Result<Vec<String>> {
        let lacked = &mut self.lacked.borrow_mut().folders;
        // Unlike other errors this lets a glob go on, to the rest of the folders at this level.
        let not_yet = || match self.fetched.is_last_round {
            true => too_deep(),
            false => ErrorKind::NotFound.into(),
        };
        look_up(&self.fetched.folders, folder, lacked, not_yet).cloned()
    }
}

/// What is still lacking after the last round is reported in these words.
fn too_deep() -> io::Error {
    io::Error::other(format!(
        "includes and folders nest more than {MOST_ROUNDS} deep"
    ))
}

fn look_up<'a, T>(
    fetched: &'a BTreeMap<String, io::Result<T>>,
    path: &str,
    lacked: &mut BTreeSet<String>,
    not_yet: impl FnOnce() -> io::Error,
) -> io::Result<&'a T> {
    if let Some(found) = fetched.get(path) {
        return found.as_ref().map_err(copy_of);
    }
    let is_name = |part| matches!(part, Component::Normal(_));
    if !Path::new(path).components().all(is_name) {
        return Err(io::Error::other("it is outside the asset source"));
    }
    lacked.insert(path.to_owned());
    Err(not_yet())
}
