//! Mods, from the world's asset source and from others.

use bevy_app::{App, Startup, Update};
use bevy_asset::io::AssetSourceId;
use bevy_asset::io::memory::MemoryAssetReader;
use bevy_asset::{AssetServer, Assets};
use bevy_ecs::prelude::*;
use worldloom::Limits;
use worldloom::bevy::{LoadFailed, WorldAsset, WorldMods, WorldloomPlugin};

use crate::game::{Game, Store, assert_logged_once, logged, plugin};

const WORLD: (&str, &str) = ("world.toml", "globals.score = 0\nentities.own = {}");
const A: &str = "mod = 'a'\nentities.a = {}";
const B: &str = "mod = 'b'\nentities.b = {}";

/// A game whose source `user` holds these files.
fn with_user_files(plugin: WorldloomPlugin, texts: &[(&str, &str)]) -> (Game, Store) {
    let mut app = App::new();
    let mut store = |texts: &[(&str, &str)], id| {
        Store::new(&mut app, texts, id, |root| {
            Box::new(MemoryAssetReader { root })
        })
    };
    let own = store(&[WORLD], AssetSourceId::Default);
    let user = store(texts, "user".into());
    (Game::in_app(app, plugin, own), user)
}

fn mods(game: &mut Game) -> &mut WorldMods {
    game.ecs().resource_mut::<WorldMods>().into_inner()
}

#[track_caller]
fn wait_for_names(game: &mut Game, names: &[&str]) {
    game.wait_until(|game| game.names() == names);
}

#[track_caller]
fn failure(game: &mut Game) -> LoadFailed {
    game.wait_until(|game| !game.ecs().resource::<Messages<LoadFailed>>().is_empty());
    game.take::<LoadFailed>().remove(0)
}

fn drop_broken_mods(mut failures: MessageReader<LoadFailed>, mut mods: ResMut<WorldMods>) {
    for failure in failures.read() {
        mods.without.extend(failure.mods_at_fault.iter().cloned());
    }
}

#[test]
fn mods_come_from_files_and_folders_and_are_reloaded() {
    let files = [
        WORLD,
        ("mods/x/mod.toml", "mod = 'a'\ninclude = 'parts/*.toml'"),
        ("mods/x/parts/1.toml", "entities.a = {}"),
        ("mods/x/picture.png", "not text"),
        ("mods/off/mod.toml", "mod = 'off'\nentities.off = {}"),
        ("hard.ron", "(mod: \"hard\", entities: { \"hard\": () })"),
    ];
    let plugin = plugin().mods("mods").mods("hard.ron").without("off");
    let mut game = Game::new(plugin, &files).started();
    assert_eq!(game.names(), ["a", "hard", "own"]);

    game.command("world set score 7");
    game.edit("mods/x/parts/1.toml", "entities.c = {}");
    assert_eq!(game.names(), ["c", "hard", "own"]);
    assert_eq!(game.command("world get score"), "7");

    game.write("mods/new/mod.toml", B);
    game.ecs().resource::<AssetServer>().reload("world.toml");
    wait_for_names(&mut game, &["b", "c", "hard", "own"]);
}

#[test]
fn another_source_is_searched_and_watched() {
    // The world's own root has this path too, in its source.
    let files = [("a/mod.toml", A), ("world.toml", B)];
    let (game, user) = with_user_files(plugin().mods("user://"), &files);
    let mut game = game.started();
    assert_eq!(game.names(), ["a", "b", "own"]);

    user.write("world.toml", "mod = 'b'\nentities.c = {}");
    wait_for_names(&mut game, &["a", "c", "own"]);
}

#[test]
fn a_source_may_hold_no_mods_but_must_exist() {
    let (game, _) = with_user_files(plugin().mods("user://"), &[]);
    assert_eq!(game.started().names(), ["own"]);

    let mut game = Game::new(plugin().mods("nowhere://mods"), &[WORLD]);
    let reason = failure(&mut game).reason;
    assert!(reason.contains("nowhere"), "{reason}");
}

#[test]
fn a_broken_mod_is_named_and_leaves_the_game_running() {
    let files = [WORLD, ("mods/a/mod.toml", A), ("mods/b/mod.toml", B)];
    let mut game = Game::new(plugin().mods("mods"), &files).started();
    game.command("world set score 7");
    game.write("mods/b/mod.toml", "mod = 'b'\nchange.globals.scroe = 1");
    assert_eq!(failure(&mut game).mods_at_fault, ["b"]);
    assert_logged_once("the world keeps its old files");
    assert_eq!(game.names(), ["a", "b", "own"]);

    mods(&mut game).without.insert("b".into());
    wait_for_names(&mut game, &["a", "own"]);
    assert_eq!(game.command("world get score"), "7");
    assert_logged_once("INFO changed: the mod `b` is missing");
    assert_logged_once("that came from the missing mod `b`");
}

#[test]
fn an_app_can_start_without_all_that_are_at_fault() {
    let files = [
        WORLD,
        ("mods/a/mod.toml", A),
        ("mods/b/mod.toml", "mod = 'b'\nentities.b.extends = 'no'"),
        ("mods/c/mod.toml", "mod = 'c'\nneeds = 'b'"),
        ("mods/d/mod.toml", "mod = 'd'\nfunctions.beep.host = true"),
    ];
    let mut game = Game::new(plugin().mods("mods"), &files);
    game.app.add_systems(Update, drop_broken_mods);
    let mut game = game.started();
    assert_eq!(game.names(), ["a", "own"]);
    assert_eq!(Vec::from_iter(&mods(&mut game).without), ["b", "c", "d"]);
}

#[test]
fn no_mod_is_blamed_for_the_worlds_own_fault() {
    let files = [("world.toml", "entities.x.extends = 'no'"), ("a.toml", A)];
    let failure = failure(&mut Game::new(plugin().mods("a.toml"), &files));
    assert!(failure.reason.contains("unknown-prefab"));
    assert_eq!(failure.mods_at_fault, [""; 0]);
}

#[test]
fn the_list_can_change_at_the_start_and_at_any_time() {
    let files = [WORLD, ("a.toml", A), ("b.toml", B)];
    let mut game = Game::new(plugin().mods("a.toml"), &files);
    let choose = |mut mods: ResMut<WorldMods>| mods.paths = vec!["b.toml".into()];
    game.app.add_systems(Startup, choose);
    let mut game = game.started();
    assert_eq!(game.names(), ["b", "own"]);
    assert_eq!(logged("the mod `a`"), 0);

    // Each is replaced before it can have been loaded.
    for path in ["a.toml", "b.toml"].repeat(5) {
        mods(&mut game).paths = vec![path.into()];
        game.app.update();
    }
    mods(&mut game).paths.push("a.toml".into());
    wait_for_names(&mut game, &["a", "b", "own"]);
    game.edit("a.toml", "mod = 'a'\nentities.c = {}");
    wait_for_names(&mut game, &["b", "c", "own"]);
    mods(&mut game).paths.clear();
    wait_for_names(&mut game, &["own"]);
}

#[test]
fn another_world_that_the_app_loads_has_no_mods() {
    let files = [WORLD, ("other.toml", ""), ("a.toml", A)];
    let mut game = Game::new(plugin().mods("a.toml"), &files).started();
    let server = game.ecs().resource::<AssetServer>().clone();
    let other = server.load::<WorldAsset>("other.toml");
    game.wait_until(|_| server.is_loaded(&other));
    let other = game.ecs().resource::<Assets<WorldAsset>>().get(&other);
    assert_eq!(other.unwrap().world().unwrap().mods().count(), 0);
}

#[test]
fn there_may_be_more_mods_than_levels_of_includes() {
    let mut files = vec![("world.toml".to_owned(), String::new())];
    for at in 0..100 {
        let root = format!("mod = 'm{at}'\ninclude = 'in/*.toml'\nwith.first = 'last.toml'");
        files.extend([
            (format!("mods/{at}/mod.toml"), root),
            (
                format!("mods/{at}/in/a.toml"),
                format!("entities.a{at} = {{}}"),
            ),
            (
                format!("mods/{at}/last.toml"),
                format!("entities.b{at} = {{}}"),
            ),
        ]);
    }
    files.push(("mods/first/mod.toml".into(), "mod = 'first'".into()));
    let files: Vec<(&str, &str)> = files.iter().map(|(a, b)| (&**a, &**b)).collect();
    let mut game = Game::new(plugin().mods("mods"), &files).started();
    assert_eq!(game.names().len(), 200);
}

#[test]
fn limits_count_the_files_of_every_source() {
    let mut limits = Limits::default();
    limits.files = 2;
    let plugin = plugin().limits(limits).mods("user://a.toml");
    let files = [("a.toml", "mod = 'a'\ninclude = 'b.toml'"), ("b.toml", "")];
    let failure = failure(&mut with_user_files(plugin, &files).0);
    assert!(failure.reason.contains("limit of 2 files"), "{failure:?}");
}

#[cfg(unix)]
#[test]
fn a_mod_on_disk_cannot_leave_its_folder_even_by_a_link() {
    use std::fs;
    use std::os::unix::fs::symlink;

    use bevy_asset::io::file::FileAssetReader;

    let folder = tempfile::tempdir().unwrap();
    let at = |path: &str| folder.path().join(path);
    fs::create_dir_all(at("mods/a")).unwrap();
    fs::create_dir(at("private")).unwrap();
    fs::write(at("world.toml"), "").unwrap();
    fs::write(at("private/x.toml"), "entities.secret = {}").unwrap();
    symlink("../../private/x.toml", at("mods/a/file.toml")).unwrap();
    symlink("../../private", at("mods/a/folder")).unwrap();
    let including = |include: &str| {
        let root = format!("mod = 'a'\ninclude = '{include}'");
        fs::write(at("mods/a/mod.toml"), root).unwrap();
        let (plugin, top) = (plugin().mods("mods"), at(""));
        Game::with_source(plugin, &[], AssetSourceId::Default, move |_| {
            Box::new(FileAssetReader::new(&top))
        })
    };
    for include in ["../../private/x.toml", "file.toml", "folder/*.toml"] {
        let failure = failure(&mut including(include));
        assert!(failure.reason.contains("outside"), "{failure:?}");
        assert_eq!(failure.mods_at_fault, ["a"]);
    }

    // A file that is not there yet is watched.
    let mut game = including("later.toml");
    assert!(failure(&mut game).reason.contains("no such file"));
    fs::write(at("mods/a/later.toml"), "entities.a = {}").unwrap();
    game.write("mods/a/later.toml", "");
    assert_eq!(game.started().names(), ["a"]);
}
