//! A world with its includes and mods, as one asset.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use bevy_app::App;
use bevy_asset::io::embedded::{EMBEDDED, EmbeddedAssetRegistry};
use bevy_asset::io::{Reader, VecReader};
use bevy_asset::{Asset, AssetApp, AssetLoader, AssetPath, AssetServerMode, LoadContext};
use bevy_ecs::error::BevyError;
use bevy_ecs::resource::Resource;
use bevy_reflect::TypePath;

use super::WorldMods;
use super::fetch::Fetcher;
use super::folders::Listings;
use super::readers::Readers;
use crate::{Diagnostics, Limits, World};

/// A root file and its includes, checked and compiled. The plugin's own root has its mods too.
///
/// Files with mistakes still load, and give their problems: Bevy does not watch the includes of an
/// asset that has failed. The loader claims no extension, so ask for this type by name.
#[derive(Asset, TypePath, Clone, Debug)]
pub struct WorldAsset(Arc<Load>);

#[derive(Debug)]
struct Load {
    outcome: Result<World, Diagnostics>,
    mods: WorldMods,
    listings: Listings,
}

impl WorldAsset {
    /// The world.
    ///
    /// # Errors
    ///
    /// Every problem in the files, if any is an error.
    pub fn world(&self) -> Result<&World, &Diagnostics> {
        self.0.outcome.as_ref()
    }

    /// What it was loaded with.
    pub(super) fn mods(&self) -> &WorldMods {
        &self.0.mods
    }

    pub(super) fn listings(&self) -> &Listings {
        &self.0.listings
    }

    pub(super) fn is_same_load(&self, other: &WorldAsset) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

/// What the app wants loaded, shared with the loader's tasks.
#[derive(Resource, Clone)]
pub(super) struct Request {
    root: AssetPath<'static>,
    /// What the server is asked for: the root, or its [stand-in](stand_in).
    pub asset: AssetPath<'static>,
    mods: Arc<Mutex<WorldMods>>,
}

impl Request {
    pub fn mods(&self) -> MutexGuard<'_, WorldMods> {
        self.mods.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The server owns its loaders, so one that owned the server would keep it alive for ever.
#[derive(Resource)]
pub(super) struct SharedReaders(pub Arc<Readers>);

/// Embeds an empty file to load in place of the root.
///
/// Bevy's processor copies a file whose extension no loader claims, and marks it as one not to load.
/// If another loader claims the extension, it marks the file as that loader's.
fn stand_in(app: &App) -> AssetPath<'static> {
    let path = Path::new("worldloom/world");
    let embedded = app.world().resource::<EmbeddedAssetRegistry>();
    embedded.insert_asset(PathBuf::new(), path, Vec::<u8>::new());
    AssetPath::from_path(path).with_source(EMBEDDED)
}

pub(super) fn register(app: &mut App, root: AssetPath<'static>, limits: Limits) {
    let shared = SharedReaders(Arc::new(Readers::new(app.world())));
    let asset = match shared.0.server.mode() {
        AssetServerMode::Unprocessed => root.clone(),
        AssetServerMode::Processed => stand_in(app),
    };
    let mods = Arc::default();
    let request = Request { root, asset, mods };
    let readers = Arc::downgrade(&shared.0);
    app.insert_resource(shared)
        .insert_resource(request.clone())
        .init_asset::<WorldAsset>()
        .register_asset_loader(WorldLoader {
            readers,
            request,
            limits,
        })
        .init_asset::<Dependency>()
        .register_asset_loader(DependencyLoader);
}

#[derive(TypePath)]
struct WorldLoader {
    readers: Weak<Readers>,
    request: Request,
    limits: Limits,
}

impl AssetLoader for WorldLoader {
    type Asset = WorldAsset;
    type Settings = ();
    type Error = BevyError;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        _: &(),
        context: &mut LoadContext<'_>,
    ) -> Result<WorldAsset, BevyError> {
        let readers = self.readers.upgrade().ok_or("the app has ended")?;
        let own = context.path().clone();
        let (root, mods) = match own == self.request.asset {
            true => (&self.request.root, self.request.mods().clone()),
            false => (&own, WorldMods::default()),
        };
        let mut fetcher = Fetcher::new(&readers, root, &mods, self.limits);
        let outcome = fetcher.load((*root == own).then_some(reader)).await;
        let listings = fetcher.listings();
        for path in fetcher.files().into_iter().filter(|path| *path != own) {
            let mut nothing = VecReader::new(Vec::new());
            context
                .load_builder()
                .load_value_from_reader::<Dependency>(path, &mut nothing)
                .await?;
        }
        Ok(WorldAsset(Arc::new(Load {
            outcome,
            mods,
            listings,
        })))
    }
}

/// Loading this in a file's name makes Bevy watch the file. `read_asset_bytes` would too, but it
/// reads without a limit, and forgets a file that is not there yet.
#[derive(Asset, TypePath)]
struct Dependency;

#[derive(TypePath)]
struct DependencyLoader;

impl AssetLoader for DependencyLoader {
    type Asset = Dependency;
    type Settings = ();
    type Error = io::Error;

    async fn load(
        &self,
        _: &mut dyn Reader,
        _: &(),
        _: &mut LoadContext<'_>,
    ) -> io::Result<Dependency> {
        Ok(Dependency)
    }
}
