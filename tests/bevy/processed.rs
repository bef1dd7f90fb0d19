//! `AssetMode::Processed`, with the processor and without.

use std::{fs, io};

use bevy_asset::io::Reader;
use bevy_asset::{Asset, AssetApp, AssetLoader, AssetServer, LoadContext};
use bevy_reflect::TypePath;
use worldloom::bevy::{WorldMods, WorldloomPlugin};

use crate::disk::{Disk, Mode, finish_processing};
use crate::game::{assert_logged_once, plugin};

const USER_MOD: (&str, &str) = ("user/b/mod.toml", "mod = 'b'\nentities.user = {}");
const FILES: [(&str, &str); 8] = [
    (
        "assets/world.toml",
        "include = ['named.ron', 'parts/**']\nentities.root = {}",
    ),
    ("assets/named.ron", "(entities: { \"named\": () })"),
    ("assets/parts/a.toml", "entities.globbed = {}"),
    ("assets/parts/in/b.toml", "entities.deep = {}"),
    ("assets/mods/a/mod.toml", "mod = 'a'\ninclude = 'in/*.toml'"),
    ("assets/mods/a/in/a.toml", "entities.modded = {}"),
    ("assets/one.toml", "mod = 'one'\nentities.one = {}"),
    USER_MOD,
];
const NAMES: [&str; 7] = ["deep", "globbed", "modded", "named", "one", "root", "user"];

fn modded() -> WorldloomPlugin {
    plugin().mods("mods").mods("one.toml").mods("user://")
}

#[test]
fn a_world_starts_while_the_processor_runs_and_then_from_what_that_left() {
    let disk = Disk::new(&FILES);
    // The second run finds it all processed.
    for _ in 0..2 {
        let mut game = disk.game(modded(), Mode::Processing, false).started();
        assert_eq!(game.names(), NAMES);
        finish_processing(&mut game);
    }
    let meta = fs::read_to_string(disk.path("processed/world.toml.meta")).unwrap();
    assert!(meta.contains("Ignore"), "{meta}");

    let shipped = Disk::new(&[USER_MOD]);
    fs::rename(disk.path("processed"), shipped.path("processed")).unwrap();
    let game = shipped.game(modded(), Mode::Shipped, false);
    assert_eq!(game.started().names(), NAMES);
}

#[derive(Asset, TypePath)]
struct Settings;

#[derive(TypePath)]
struct SettingsLoader;

impl AssetLoader for SettingsLoader {
    type Asset = Settings;
    type Settings = ();
    type Error = io::Error;

    async fn load(
        &self,
        _: &mut dyn Reader,
        _: &(),
        _: &mut LoadContext<'_>,
    ) -> io::Result<Settings> {
        Ok(Settings)
    }

    fn extensions(&self) -> &[&str] {
        &["toml", "ron"]
    }
}

#[test]
fn a_loader_of_the_games_own_may_claim_the_extensions() {
    let disk = Disk::new(&FILES);
    disk.write("assets/settings.toml", "volume = 1");
    for mode in [Mode::Processing, Mode::Shipped] {
        let mut game = disk.game(modded(), mode, false);
        game.app
            .init_asset::<Settings>()
            .register_asset_loader(SettingsLoader);
        let mut game = game.started();
        assert_eq!(game.names(), NAMES);
        finish_processing(&mut game);

        let server = game.ecs().resource::<AssetServer>().clone();
        let settings = server.load::<Settings>("settings.toml");
        game.wait_until(|_| server.is_loaded(&settings));
    }
}

#[test]
fn a_shipped_game_changes_its_mods_and_loads_again_when_asked() {
    let disk = Disk::new(&FILES);
    finish_processing(&mut disk.game(modded(), Mode::Processing, false));
    let mut game = disk.game(modded(), Mode::Shipped, false).started();
    game.ecs().resource_mut::<WorldMods>().paths = vec!["user://".into()];
    game.wait_until(|game| game.names() == ["deep", "globbed", "named", "root", "user"]);

    disk.write("user/c/mod.toml", "mod = 'c'\nentities.new = {}");
    let path = game.loom().asset().path().unwrap().clone();
    game.ecs().resource::<AssetServer>().reload(path);
    game.wait_until(|game| game.names().contains(&"new".to_owned()));
}

#[test]
fn a_missing_file_is_named() {
    let cases = [
        ("assets/other.toml", "", "`world.toml`"),
        ("assets/world.toml", "include = 'a.toml'", "`a.toml`"),
    ];
    for (path, text, missing) in cases {
        let disk = Disk::new(&[(path, text)]);
        for mode in [Mode::Processing, Mode::Shipped] {
            let mut game = disk.game(plugin(), mode, false);
            game.wait_for_log("ERROR the world cannot start");
            assert_logged_once(&format!("{missing}: there is no such file"));
            finish_processing(&mut game);
        }
    }
}
