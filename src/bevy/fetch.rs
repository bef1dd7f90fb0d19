//! Loading a world from readers that have to be awaited.
//!
//! A [`Source`](crate::Source) must answer at once. So the world is loaded in rounds, from what has
//! been fetched so far, and each round notes what it lacked. There is one for each level of includes
//! or folders.

use std::io;
use std::path::Path;

use bevy_asset::AssetPath;
use bevy_asset::io::{AssetSourceId, Reader};
use futures_lite::AsyncReadExt;

use super::WorldMods;
use super::fetched::{Fetched, Lacked, MOST_ROUNDS};
use super::folders::{Listing, Listings};
use super::readers::Readers;
use crate::{Diagnostics, Limits, Loader, World};

pub(super) struct Fetcher<'a> {
    readers: &'a Readers,
    root: &'a AssetPath<'static>,
    mods: &'a WorldMods,
    limits: Limits,
    /// The root's comes first.
    sources: Vec<Fetched<'a>>,
    bytes: u64,
}

fn as_text(path: &AssetPath) -> String {
    let text = path.path().to_string_lossy();
    text.replace(std::path::MAIN_SEPARATOR, "/")
}

impl<'a> Fetcher<'a> {
    pub fn new(
        readers: &'a Readers,
        root: &'a AssetPath<'static>,
        mods: &'a WorldMods,
        limits: Limits,
    ) -> Fetcher<'a> {
        Fetcher {
            readers,
            root,
            mods,
            limits,
            sources: vec![Fetched::new(readers, root.source())],
            bytes: 0,
        }
    }

    /// Takes the reader of the root file, if that is open already.
    pub async fn load(&mut self, reader: Option<&mut dyn Reader>) -> Result<World, Diagnostics> {
        let root = as_text(self.root);
        let bytes = match reader {
            Some(reader) => self.read_from(reader).await,
            None => self.read(0, &root).await,
        };
        self.sources[0].files.insert(root, bytes);
        let homes = self.find_homes().await;
        for _ in 0..MOST_ROUNDS {
            let (outcome, lacked) = self.round(&homes, false);
            if lacked.iter().all(Lacked::is_empty) {
                return outcome;
            }
            for (at, lacked) in lacked.into_iter().enumerate() {
                for path in lacked.files {
                    let bytes = self.read(at, &path).await;
                    self.sources[at].files.insert(path, bytes);
                }
                for folder in lacked.folders {
                    let names = self.list(at, &folder).await;
                    self.sources[at].folders.insert(folder, names);
                }
            }
        }
        self.round(&homes, true).0
    }

    /// The files that the load asked for, whether or not they are there.
    pub fn files(&self) -> Vec<AssetPath<'static>> {
        let mut paths = Vec::new();
        for source in &self.sources {
            for path in source.files.keys().filter(|path| !path.is_empty()) {
                let path = AssetPath::from_path(Path::new(path)).into_owned();
                paths.push(path.with_source(source.id.clone()));
            }
        }
        paths
    }

    /// The folders that the load asked for, with what they held.
    pub fn listings(&self) -> Listings {
        let mut listings = Vec::new();
        for source in &self.sources {
            for (folder, listed) in &source.folders {
                listings.extend(Listing::new(&source.id, folder, listed));
            }
        }
        Listings::new(listings)
    }

    /// For each path of mods, the position of its source.
    async fn find_homes(&mut self) -> Vec<usize> {
        let mut homes = Vec::new();
        for path in &self.mods.paths {
            let at = self.position_of(path.source());
            if !homes.contains(&at) {
                self.sources[at].find_disk().await;
            }
            homes.push(at);
        }
        homes
    }

    fn position_of(&mut self, id: &AssetSourceId) -> usize {
        let known = self.sources.iter().position(|source| source.id == *id);
        known.unwrap_or_else(|| {
            self.sources.push(Fetched::new(self.readers, id));
            self.sources.len() - 1
        })
    }

    fn round(&self, homes: &[usize], is_last: bool) -> (Result<World, Diagnostics>, Vec<Lacked>) {
        let rounds: Vec<_> = self.sources.iter().map(|it| it.round(is_last)).collect();
        let root = as_text(self.root);
        let paths: Vec<String> = self.mods.paths.iter().map(as_text).collect();
        let mut loader = Loader::from_source(&rounds[0], &root).limits(self.limits);
        for (&home, path) in homes.iter().zip(&paths) {
            loader = loader.mods_from(&rounds[home], path);
        }
        for name in &self.mods.without {
            loader = loader.without(name);
        }
        let outcome = loader.load();
        (outcome, rounds.iter().map(|it| it.lacked.take()).collect())
    }

    async fn read(&mut self, at: usize, path: &str) -> io::Result<Vec<u8>> {
        let files: usize = self.sources.iter().map(|it| it.files.len()).sum();
        // The first file past a limit is fetched, so that the load itself says which limit it is.
        if files > self.limits.files || self.bytes > self.limits.total_bytes {
            return Err(io::Error::other("the world is past its limits"));
        }
        let mut reader = self.sources[at].open(path).await?;
        self.read_from(&mut *reader).await
    }

    async fn read_from(&mut self, reader: &mut dyn Reader) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let mut bounded = reader.take(self.limits.file_bytes.saturating_add(1));
        bounded.read_to_end(&mut bytes).await?;
        self.bytes += bytes.len() as u64;
        Ok(bytes)
    }

    async fn list(&self, at: usize, folder: &str) -> io::Result<Vec<String>> {
        let folders: usize = self.sources.iter().map(|it| it.folders.len()).sum();
        if folders >= self.limits.files {
            return Err(io::Error::other("the search reaches too many folders"));
        }
        self.sources[at].list(folder).await
    }
}
