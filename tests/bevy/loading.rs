//! The asset loader.

use std::path::Path;
use std::time::Duration;

use bevy_asset::Assets;
use bevy_asset::io::file::FileAssetReader;
use bevy_asset::io::memory::MemoryAssetReader;
use bevy_asset::io::{AssetReader, AssetReaderError, AssetSourceId, PathStream, Reader};
use worldloom::Limits;
use worldloom::bevy::{WorldAsset, WorldloomPlugin};

use crate::game::{Game, assert_logged_once, logged, plugin};

#[track_caller]
fn assert_refused(mut game: Game, words: &str) {
    game.wait_for_log("ERROR the world cannot start");
    assert_logged_once(words);
    assert!(game.loom().runtime().is_none());
}

#[test]
fn includes_and_globs_are_followed_in_a_named_source() {
    let files = [
        ("w/world.toml", "include = ['parts/**', '../b.ron']"),
        ("w/parts/a.toml", "\u{feff}entities.a = {}\r\n"),
        (
            "w/parts/in/c#1.toml",
            "include = ['../../world.toml', '../../d.toml']\nentities.c = {}",
        ),
        ("w/parts/notes.txt", "not a world"),
        ("w/d.toml", "entities.d = {}"),
        ("b.ron", "(entities: { \"b\": () })"),
    ];
    let plugin = WorldloomPlugin::new("mods://w/world.toml");
    let game = Game::with_source(plugin, &files, "mods".into(), |root| {
        Box::new(MemoryAssetReader { root })
    });
    let mut game = game.started();
    assert_eq!(game.names(), ["a", "b", "c", "d"]);

    game.edit("w/d.toml", "entities.e = {}");
    assert_eq!(game.names(), ["a", "b", "c", "e"]);
}

#[test]
fn an_include_cannot_leave_the_source() {
    let folder = tempfile::tempdir().unwrap();
    let assets = folder.path().join("assets");
    std::fs::create_dir(&assets).unwrap();
    std::fs::write(folder.path().join("out.toml"), "entities.a = {}").unwrap();
    for include in ["../out.toml", "in/../../*.toml"] {
        std::fs::write(
            assets.join("world.toml"),
            format!("include = ['{include}']"),
        )
        .unwrap();
        let assets = assets.clone();
        let game = Game::with_source(plugin(), &[], AssetSourceId::Default, move |_| {
            Box::new(FileAssetReader::new(&assets))
        });
        assert_refused(game, "it is outside the asset source");
    }
}

/// Lists nothing, as Bevy's reader for the web does.
struct Unlisted(MemoryAssetReader);

impl AssetReader for Unlisted {
    async fn read<'a>(&'a self, path: &'a Path) -> Result<impl Reader + 'a, AssetReaderError> {
        self.0.read(path).await
    }

    async fn read_meta<'a>(&'a self, path: &'a Path) -> Result<impl Reader + 'a, AssetReaderError> {
        self.0.read_meta(path).await
    }

    async fn read_directory<'a>(
        &'a self,
        _: &'a Path,
    ) -> Result<Box<PathStream>, AssetReaderError> {
        Ok(Box::new(futures_lite::stream::empty()))
    }

    async fn is_directory<'a>(&'a self, _: &'a Path) -> Result<bool, AssetReaderError> {
        Ok(false)
    }
}

#[test]
fn a_glob_says_whether_it_matches_nothing_or_cannot_list() {
    let files = [("world.toml", "include = ['parts/*.toml']")];
    assert_refused(
        Game::new(plugin(), &files),
        "matches no `.toml` or `.ron` file",
    );

    let game = Game::with_source(plugin(), &files, AssetSourceId::Default, |root| {
        Box::new(Unlisted(MemoryAssetReader { root }))
    });
    assert_refused(
        game,
        "cannot list folders (in place of `parts/*.toml`, name each file without wildcards)",
    );
}

#[test]
fn limits_hold() {
    let files = [
        ("world.toml", "include = ['?.toml']"),
        ("a.toml", "# a file that is longer than the root is"),
        ("b.toml", ""),
        ("c.toml", ""),
    ];
    let (mut small, mut few) = (Limits::default(), Limits::default());
    (small.file_bytes, few.files) = (30, 2);
    let game = Game::new(plugin().limits(small), &files);
    assert_refused(game, "`a.toml` is larger than the limit of 30 bytes");
    let game = Game::new(plugin().limits(few), &files);
    assert_refused(game, "past the limit of 2 files");
}

#[test]
fn includes_nest_64_deep() {
    let chain = |depth: usize| {
        let link = |at| {
            (
                format!("{at}.toml"),
                format!("include = ['{}.toml']", at + 1),
            )
        };
        let mut files: Vec<(String, String)> = (0..depth).map(link).collect();
        files.push((format!("{depth}.toml"), "entities.last = {}".into()));
        let files: Vec<(&str, &str)> = files.iter().map(|(a, b)| (&**a, &**b)).collect();
        Game::new(WorldloomPlugin::new("0.toml"), &files)
    };
    assert_eq!(chain(64).started().names(), ["last"]);
    assert_refused(chain(65), "nest more than 64 deep");
}

#[test]
fn a_broken_world_starts_when_an_include_is_made_and_mended() {
    let mut game = Game::new(plugin(), &[("world.toml", "include = ['a.toml']")]);
    game.wait_for_log(
        "world.toml:1:12: error[bad-include]: cannot read `a.toml`: there is no such file",
    );

    game.write("a.toml", "entities.rex.extends = 'wolf'");
    game.wait_for_log("error[unknown-prefab]");
    let handle = game.loom().asset().clone();
    let asset = game.ecs().resource::<Assets<WorldAsset>>().get(&handle);
    assert_eq!(
        asset.unwrap().world().unwrap_err()[0].code(),
        "unknown-prefab"
    );

    game.write("a.toml", "entities.rex = {}\nprefabs.spare = {}");
    assert_eq!(game.started().names(), ["rex"]);
    assert_logged_once("WARN a.toml:2:9: warning[unused-prefab]");
}

#[test]
fn a_folder_that_gains_a_file_of_a_world_is_loaded_again_once() {
    let files = [
        ("world.toml", "include = 'parts/**'"),
        ("parts/a.toml", "entities.a = {}"),
    ];
    let mut game = Game::new(plugin(), &files).started();
    let idle = |game: &mut Game| {
        for _ in 0..20 {
            game.pass(Duration::from_millis(250));
            std::thread::sleep(Duration::from_millis(5));
        }
    };
    game.write("parts/picture.png", "");
    idle(&mut game);
    assert_eq!(logged("reloaded the world"), 0);

    game.write("parts/in/b.toml", "entities.b = {}");
    game.run_until_names(&["a", "b"]);
    idle(&mut game);
    assert_logged_once("reloaded the world");
}
