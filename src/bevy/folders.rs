//! Loading again when a folder that a glob or a search for mods has listed gains or loses a file.
//!
//! Bevy tells only a `LoadedFolder` of that, which loads all that is in it and fails on a file that
//! has no loader. So the folders are listed again from time to time.

use std::io::{self, ErrorKind};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use bevy_asset::Assets;
use bevy_asset::io::AssetSourceId;
use bevy_ecs::system::Res;
use bevy_tasks::IoTaskPool;

use super::asset::{Request, SharedReaders};
use super::fetched::Fetched;
use super::readers::Readers;
use super::{Loom, WorldAsset};

pub(super) const INTERVAL: Duration = Duration::from_millis(500);

/// What a folder held that a load could use.
#[derive(Debug, PartialEq)]
pub(super) struct Listing {
    source: AssetSourceId<'static>,
    folder: String,
    names: Vec<String>,
}

impl Listing {
    /// A folder that is missing counts as empty. After any other error there is nothing to compare.
    pub fn new(
        source: &AssetSourceId<'static>,
        folder: &str,
        listed: &io::Result<Vec<String>>,
    ) -> Option<Listing> {
        let mut names = match listed {
            Ok(names) => names.clone(),
            Err(why) if why.kind() == ErrorKind::NotFound => Vec::new(),
            Err(_) => return None,
        };
        names.retain(|name| {
            let name = name.to_ascii_lowercase();
            ["/", ".toml", ".ron"].iter().any(|end| name.ends_with(end))
        });
        names.sort_unstable();
        Some(Listing {
            source: source.clone(),
            folder: folder.to_owned(),
            names,
        })
    }

    /// Lists it again, and gives whether it has changed.
    async fn renew(&mut self, readers: &Readers) -> bool {
        let listed = Fetched::new(readers, &self.source).list(&self.folder).await;
        let now = Listing::new(&self.source, &self.folder, &listed);
        let changed = now.filter(|now| now != self);
        changed.map(|now| *self = now).is_some()
    }
}

/// The listings of one load. It is empty while a task has them.
#[derive(Clone, Debug)]
pub(super) struct Listings(Arc<Mutex<Vec<Listing>>>);

impl Listings {
    pub fn new(listings: Vec<Listing>) -> Listings {
        Listings(Arc::new(Mutex::new(listings)))
    }

    fn lock(&self) -> MutexGuard<'_, Vec<Listing>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub(super) fn watch(
    readers: Res<SharedReaders>,
    assets: Res<Assets<WorldAsset>>,
    request: Res<Request>,
    loom: Res<Loom>,
) {
    let watched = assets.get(&loom.asset);
    let Some(asset) = watched.filter(|_| readers.0.server.watching_for_changes()) else {
        return;
    };
    let home = asset.listings().clone();
    let mut listings = std::mem::take(&mut *home.lock());
    if listings.is_empty() {
        return;
    }
    let (readers, path) = (readers.0.clone(), request.asset.clone());
    let look = async move {
        let mut has_changed = false;
        for listing in &mut listings {
            has_changed |= listing.renew(&readers).await;
        }
        *home.lock() = listings;
        if has_changed {
            readers.server.reload(path);
        }
    };
    IoTaskPool::get().spawn(look).detach();
}
