//! What has been fetched from one asset source, and that as a [`Source`].

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, ErrorKind};
use std::path::{Component, Path};

use bevy_asset::io::{AssetReaderError, AssetSourceId, ErasedAssetReader, Reader};
use futures_lite::StreamExt;

use super::readers::Readers;
use crate::{Files, Folder, Source};

/// Each round reads every file again, so a long chain of includes is refused.
pub(super) const MOST_ROUNDS: usize = 64;
/// A name that no source is likely to have.
const NO_SUCH_FOLDER: &str = ".worldloom-no-such-folder";

pub(super) struct Fetched<'a> {
    pub id: AssetSourceId<'static>,
    /// Or why there is none.
    assets: Result<&'a dyn ErasedAssetReader, String>,
    /// Where it is on disk, if that is known.
    disk: Option<Folder>,
    pub files: BTreeMap<String, io::Result<Vec<u8>>>,
    pub folders: BTreeMap<String, io::Result<Vec<String>>>,
}

impl<'a> Fetched<'a> {
    pub fn new(readers: &'a Readers, id: &AssetSourceId) -> Fetched<'a> {
        Fetched {
            id: id.clone_owned(),
            assets: readers.get(id),
            disk: None,
            files: BTreeMap::new(),
            folders: BTreeMap::new(),
        }
    }

    fn assets(&self) -> io::Result<&'a dyn ErasedAssetReader> {
        self.assets.clone().map_err(io::Error::other)
    }

    /// Bevy's readers follow links without a word, so a link could lead a mod out of its folder.
    /// Only in an error does the reader of files say where it is, so that the disk can be asked.
    pub async fn find_disk(&mut self) {
        let Ok(assets) = self.assets() else { return };
        let listed = assets.read_directory(Path::new(NO_SUCH_FOLDER)).await;
        if let Err(AssetReaderError::NotFound(path)) = listed
            && path.is_absolute()
            && path.ends_with(NO_SUCH_FOLDER)
        {
            self.disk = path.parent().filter(|it| it.is_dir()).map(Folder::new);
        }
    }

    pub async fn open<'p>(&self, path: &'p str) -> io::Result<Box<dyn Reader + 'p>>
    where
        'a: 'p,
    {
        self.assets()?.read(Path::new(path)).await.map_err(io_error)
    }

    pub async fn list(&self, folder: &str) -> io::Result<Vec<String>> {
        let assets = self.assets()?;
        let names = names_in(assets, Path::new(folder)).await;
        if names.as_ref().is_ok_and(|names| !names.is_empty()) {
            return names;
        }
        // A source that cannot list says that every folder is empty or missing, even a file's own.
        let Some((file, _)) = self.files.iter().find(|(_, bytes)| bytes.is_ok()) else {
            return names;
        };
        let home = Path::new(file).parent().unwrap_or(Path::new(""));
        match names_in(assets, home).await {
            Ok(at_home) if !at_home.is_empty() => names,
            _ => Err(io::Error::other("this asset source cannot list folders")),
        }
    }

    pub fn round(&self, is_last: bool) -> Round<'_> {
        Round {
            fetched: self,
            is_last,
            lacked: RefCell::default(),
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
pub(super) struct Lacked {
    pub files: BTreeSet<String>,
    pub folders: BTreeSet<String>,
}

impl Lacked {
    pub fn is_empty(&self) -> bool {
        self.files.is_empty() && self.folders.is_empty()
    }
}

pub(super) struct Round<'a> {
    fetched: &'a Fetched<'a>,
    is_last: bool,
    pub lacked: RefCell<Lacked>,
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
        let not_yet = || match self.is_last {
            true => too_deep(),
            false => ErrorKind::NotFound.into(),
        };
        look_up(&self.fetched.folders, folder, lacked, not_yet).cloned()
    }

    fn identity(&self, path: &str) -> io::Result<String> {
        let Some(disk) = &self.fetched.disk else {
            return Files::new().identity(path);
        };
        check_inside(path)?;
        // A missing file will not be read, and must be watched all the same.
        disk.identity(path)
            .inspect_err(|_| drop(self.read(path, 0)))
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
    check_inside(path)?;
    lacked.insert(path.to_owned());
    Err(not_yet())
}

fn check_inside(path: &str) -> io::Result<()> {
    let is_name = |part| matches!(part, Component::Normal(_));
    match Path::new(path).components().all(is_name) {
        true => Ok(()),
        false => Err(io::Error::other("it is outside the asset source")),
    }
}
