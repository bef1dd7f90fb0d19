//! An app whose files are in a temporary folder, with Bevy's own readers.

use std::fs;
use std::path::PathBuf;

use bevy_app::App;
use bevy_asset::io::AssetSourceBuilder;
use bevy_asset::processor::{AssetProcessor, FileTransactionLogFactory, ProcessorState};
use bevy_asset::{AssetApp, AssetMode, AssetPlugin};
use futures_lite::future::{block_on, poll_once};
use tempfile::TempDir;
use worldloom::bevy::WorldloomPlugin;

use crate::game::Game;

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    #[cfg(feature = "test-bevy-watcher")]
    Unprocessed,
    /// The processor is running.
    Processing,
    /// There is only what the processor has left.
    Shipped,
}

/// Holds `assets`, `processed`, and the source `user`, which is never processed.
pub struct Disk(TempDir);

impl Disk {
    pub fn new(texts: &[(&str, &str)]) -> Disk {
        let disk = Disk(tempfile::tempdir().unwrap());
        fs::create_dir(disk.path("user")).unwrap();
        for (path, text) in texts {
            disk.write(path, text);
        }
        disk
    }

    pub fn path(&self, path: &str) -> PathBuf {
        // Bevy's watcher panics if the folder is reached by a link.
        self.0.path().canonicalize().unwrap().join(path)
    }

    pub fn write(&self, path: &str, text: &str) {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    pub fn game(&self, plugin: WorldloomPlugin, mode: Mode, is_watching: bool) -> Game {
        let text = |path| self.path(path).to_str().unwrap().to_owned();
        let mut app = App::new();
        let user = AssetSourceBuilder::platform_default(&text("user"), None);
        app.register_asset_source("user", user);
        let assets = AssetPlugin {
            file_path: text("assets"),
            processed_file_path: text("processed"),
            mode: match mode {
                #[cfg(feature = "test-bevy-watcher")]
                Mode::Unprocessed => AssetMode::Unprocessed,
                Mode::Processing | Mode::Shipped => AssetMode::Processed,
            },
            use_asset_processor_override: Some(mode == Mode::Processing),
            watch_for_changes_override: Some(is_watching),
            ..AssetPlugin::default()
        };
        let game = Game::with_assets(app, plugin, assets);
        if let Some(processor) = game.app.world().get_resource::<AssetProcessor>() {
            let file_path = self.path("log");
            let log = Box::new(FileTransactionLogFactory { file_path });
            processor.data().set_log_factory(log).unwrap();
        }
        game
    }
}

/// Waits for the processor, if there is one.
pub fn finish_processing(game: &mut Game) {
    if let Some(processor) = game.ecs().get_resource::<AssetProcessor>().cloned() {
        let state = || block_on(poll_once(processor.get_state()));
        game.wait_until(|_| state() == Some(ProcessorState::Finished));
    }
}
