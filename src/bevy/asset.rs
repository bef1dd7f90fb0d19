//! A world and its includes, as one asset.

use std::io;
use std::sync::{Arc, Weak};

use bevy_app::App;
use bevy_asset::io::{Reader, VecReader};
use bevy_asset::{
    Asset, AssetApp, AssetLoader, AssetPath, AssetServer, AssetServerMode, LoadContext,
};
use bevy_ecs::error::BevyError;
use bevy_ecs::resource::Resource;
use bevy_reflect::TypePath;

use super::fetch::Fetched;
use crate::{Diagnostics, Limits, World};

/// A root file and its includes, checked and compiled.
///
/// Files with mistakes still load, and give their problems: Bevy does not watch the includes of an
/// asset that has failed. The loader claims no extension, so ask for this type by name.
#[derive(Asset, TypePath, Clone, Debug)]
pub struct WorldAsset(Arc<Result<World, Diagnostics>>);

impl WorldAsset {
    /// The world.
    ///
    /// # Errors
    ///
    /// Every problem in the files, if any is an error.
    pub fn world(&self) -> Result<&World, &Diagnostics> {
        (*self.0).as_ref()
    }

    pub(super) fn is_same_load(&self, other: &WorldAsset) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

/// The server owns its loaders, so one that owned the server would keep it alive for ever.
#[derive(Resource)]
struct SharedServer(Arc<AssetServer>);

pub(super) fn register(app: &mut App, limits: Limits) {
    let shared = SharedServer(Arc::new(app.world().resource::<AssetServer>().clone()));
    let server = Arc::downgrade(&shared.0);
    app.insert_resource(shared)
        .init_asset::<WorldAsset>()
        .register_asset_loader(WorldLoader { server, limits })
        .init_asset::<Dependency>()
        .register_asset_loader(DependencyLoader);
}

#[derive(TypePath)]
struct WorldLoader {
    server: Weak<AssetServer>,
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
        let server = self.server.upgrade().ok_or("the app has ended")?;
        let source_id = context.path().source().clone_owned();
        let source = server.get_source(source_id.clone())?;
        let assets = match server.mode() {
            AssetServerMode::Unprocessed => source.reader(),
            AssetServerMode::Processed => source.processed_reader()?,
        };
        let mut fetched = Fetched::new(context.path().path(), reader, self.limits).await;
        let outcome = fetched.load(assets).await;
        for include in fetched.includes() {
            let path = AssetPath::from_path(include).with_source(source_id.clone());
            let mut nothing = VecReader::new(Vec::new());
            context
                .load_builder()
                .load_value_from_reader::<Dependency>(path, &mut nothing)
                .await?;
        }
        Ok(WorldAsset(Arc::new(outcome)))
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
