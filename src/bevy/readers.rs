//! Choosing between an asset source's own files and its processed ones.

use bevy_asset::io::{AssetSourceId, ErasedAssetReader};
use bevy_asset::processor::AssetProcessor;
use bevy_asset::{AssetServer, AssetServerMode};
use bevy_ecs::world::World as Ecs;

pub(super) struct Readers {
    pub server: AssetServer,
    has_processor: bool,
}

impl Readers {
    pub fn new(ecs: &Ecs) -> Readers {
        Readers {
            server: ecs.resource::<AssetServer>().clone(),
            has_processor: ecs.contains_resource::<AssetProcessor>(),
        }
    }

    /// The reader for a source, or why there is none.
    pub fn get(&self, id: &AssetSourceId) -> Result<&dyn ErasedAssetReader, String> {
        let source = self.server.get_source(id.clone_owned());
        let source = source.map_err(|why| why.to_string())?;
        // Bevy 0.20 panics if a processed folder is listed while the processor is at work on an edit.
        let is_being_processed = self.has_processor && source.should_process();
        if self.server.mode() == AssetServerMode::Unprocessed || is_being_processed {
            return Ok(source.reader());
        }
        // A source of the player's own mods is never processed.
        Ok(source.processed_reader().unwrap_or(source.reader()))
    }
}
