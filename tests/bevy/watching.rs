//! Bevy's own file watcher, on a real folder.

use std::fs;

use crate::disk::{Disk, Mode};
use crate::game::{Game, logged, plugin};

const ROOT: &str = "include = ['named.toml', 'parts/*.toml']\nglobals.score = 0";

fn start(mode: Mode) -> (Disk, Game) {
    let disk = Disk::new(&[
        ("assets/world.toml", ROOT),
        ("assets/named.toml", "entities.named = {}"),
        ("assets/parts/a.toml", "entities.a = {}"),
        ("assets/mods/m/mod.toml", "mod = 'm'\nentities.m = {}"),
    ]);
    let plugin = plugin().mods("mods").mods("user://");
    let mut game = disk.game(plugin, mode, true).started();
    assert_eq!(game.names(), ["a", "m", "named"]);
    game.command("world set score 7");
    if mode == Mode::Processing {
        wait_until_the_processor_listens(&disk, &mut game);
    }
    (disk, game)
}

/// Its first copies are edits too, and would bring in whatever else had changed by then.
fn wait_until_the_processor_listens(disk: &Disk, game: &mut Game) {
    disk.write("assets/named.toml", "entities.ready = {}");
    wait_for_names(game, &["a", "m", "ready"]);
    disk.write("assets/named.toml", "entities.named = {}");
    wait_for_names(game, &["a", "m", "named"]);
}

/// No time passes in the app, so only the watcher can bring this about.
#[track_caller]
fn wait_for_names(game: &mut Game, names: &[&str]) {
    game.wait_until(|game| game.names() == names);
}

fn edits_are_taken_up(mode: Mode) {
    let (disk, mut game) = start(mode);
    disk.write(
        "assets/world.toml",
        &format!("{ROOT}\nentities.root = {{}}"),
    );
    wait_for_names(&mut game, &["a", "m", "named", "root"]);
    disk.write("assets/named.toml", "entities.other = {}");
    wait_for_names(&mut game, &["a", "m", "other", "root"]);
    disk.write("assets/parts/a.toml", "entities.b = {}");
    wait_for_names(&mut game, &["b", "m", "other", "root"]);
    disk.write("assets/mods/m/mod.toml", "mod = 'm'\nentities.n = {}");
    wait_for_names(&mut game, &["b", "n", "other", "root"]);

    // As many editors save.
    disk.write("assets/named.tmp", "entities.saved = {}");
    fs::rename(
        disk.path("assets/named.tmp"),
        disk.path("assets/named.toml"),
    )
    .unwrap();
    wait_for_names(&mut game, &["b", "n", "root", "saved"]);
    assert_eq!(game.command("world get score"), "7");
}

fn a_broken_edit_is_mended(mode: Mode) {
    let (disk, mut game) = start(mode);
    disk.write("assets/named.toml", "entities.named.extends = 'wolf'");
    game.wait_for_log("named.toml:1:");
    assert!(logged("ERROR the world keeps its old files") > 0);
    assert_eq!(game.names(), ["a", "m", "named"]);
    disk.write("assets/named.toml", "entities.mended = {}");
    wait_for_names(&mut game, &["a", "m", "mended"]);

    disk.write("assets/world.toml", "include = [");
    game.wait_for_log("world.toml:1:");
    disk.write(
        "assets/world.toml",
        &format!("{ROOT}\nentities.root = {{}}"),
    );
    wait_for_names(&mut game, &["a", "m", "mended", "root"]);
    assert_eq!(game.command("world get score"), "7");
}

fn files_and_mods_come_and_go(mode: Mode) {
    let (disk, mut game) = start(mode);
    disk.write("assets/parts/b.toml", "entities.b = {}");
    game.run_until_names(&["a", "b", "m", "named"]);
    fs::remove_file(disk.path("assets/parts/a.toml")).unwrap();
    game.run_until_names(&["b", "m", "named"]);

    disk.write("download/mod.toml", "mod = 'n'\nentities.n = {}");
    fs::rename(disk.path("download"), disk.path("assets/mods/n")).unwrap();
    game.run_until_names(&["b", "m", "n", "named"]);
    disk.write("download/mod.toml", "mod = 'u'\nentities.u = {}");
    fs::rename(disk.path("download"), disk.path("user/u")).unwrap();
    game.run_until_names(&["b", "m", "n", "named", "u"]);
    fs::remove_dir_all(disk.path("assets/mods/m")).unwrap();
    game.run_until_names(&["b", "n", "named", "u"]);

    disk.write("assets/parts/b.toml", "entities.c = {}");
    wait_for_names(&mut game, &["c", "n", "named", "u"]);
    assert_eq!(game.command("world get score"), "7");
}

macro_rules! in_both_modes {
    ($($test:ident),*) => {$(
        mod $test {
            #[test]
            fn unprocessed() {
                super::$test(super::Mode::Unprocessed);
            }

            #[test]
            fn processed() {
                super::$test(super::Mode::Processing);
            }
        }
    )*};
}

in_both_modes!(
    edits_are_taken_up,
    a_broken_edit_is_mended,
    files_and_mods_come_and_go
);
