//! Saves that every later release must open. `tests/saves/README.md` describes them.

use std::fs;
use std::path::{Path, PathBuf};

use worldloom::{Loader, Loss, Runtime, World};

use crate::support::{lines, repository, world};

const SAVED_AT: u32 = 3;
const FRAMES: u32 = 40;

fn kept(name: &str) -> (PathBuf, World) {
    let folder = repository("tests/saves").join(name);
    let mut loader = Loader::new(folder.join("world.toml"));
    if folder.join("mods").exists() {
        loader = loader.mods(folder.join("mods"));
    }
    (folder, loader.load().unwrap())
}

fn played(world: &World) -> Runtime {
    let mut game = Runtime::start(world).unwrap();
    (0..SAVED_AT).for_each(|_| game.step().unwrap());
    game.events().for_each(drop);
    game
}

fn output(mut game: Runtime, folder: &Path) -> Vec<String> {
    (0..FRAMES).for_each(|_| game.step().unwrap());
    let place = format!("{}{}", folder.display(), std::path::MAIN_SEPARATOR);
    let told = lines(&mut game).into_iter();
    told.map(|line| line.replace(&place, "")).collect()
}

/// Gives the save, and its state in today's format.
#[track_caller]
fn assert_opens(folder: &Path, world: &World) -> [Vec<u8>; 2] {
    let save = fs::read(folder.join("game.save")).unwrap();
    let restored = Runtime::builder(world, ()).restore(&save, Loss::Refuse);
    let (game, changes) = restored.unwrap();
    assert_eq!(changes, []);
    let again = game.save().unwrap();

    let wanted = fs::read_to_string(folder.join("output.txt")).unwrap();
    assert_eq!(output(game, folder), wanted.lines().collect::<Vec<&str>>());
    [save, again]
}

#[test]
fn format_1_with_every_part_opens() {
    let (folder, world) = kept("1/harbour");
    let [old, new] = assert_opens(&folder, &world);
    assert_eq!((old[8], new[8]), (1, 2));
}

#[test]
fn format_1_follows_what_only_later_files_can_say() {
    let folder = repository("tests/saves/1/harbour");
    let read = |name: &str| fs::read_to_string(folder.join(name)).unwrap();
    let text = (read("world.toml") + &read("ships.toml"))
        .replace("include = \"ships.toml\"", "")
        .replace("tide.type = \"tide\"", "tide.type = \"sea\"")
        .replace("map<tide", "map<sea")
        .replace("'high'", "'flood'")
        .replace("every.\"1.5s\"", "every.\"1500ms\"")
        .replace(
            "enums.tide = [\"low\", \"high\"]",
            "tables.sea = { was = 'tide', rows = { flood.was = 'high', low = {} } }",
        );
    let save = fs::read(folder.join("game.save")).unwrap();
    let restored = Runtime::builder(&world(&text), ()).restore(&save, Loss::Refuse);
    let changes: Vec<String> = restored
        .unwrap()
        .1
        .iter()
        .map(|it| it.to_string())
        .collect();
    assert_eq!(
        changes,
        [
            "changed: `high` in `world.tide` is now called `flood`",
            "changed: `high` in `world.marks` is now called `flood`",
            "changed: `high` in a pending call of `print` is now called `flood`",
        ]
    );
}

#[test]
fn format_2_with_every_part_opens() {
    let (folder, world) = kept("2/harbour");
    let hash = format!("{:016x}", played(&world).state_hash().unwrap());
    if std::env::var_os("WORLDLOOM_WRITE_SAVES").is_some() {
        let game = played(&world);
        game.save_to(folder.join("game.save")).unwrap();
        fs::write(folder.join("hash.txt"), format!("{hash}\n")).unwrap();
        let told = output(game, &folder).join("\n") + "\n";
        fs::write(folder.join("output.txt"), told).unwrap();
    }
    let [save, again] = assert_opens(&folder, &world);
    assert!(again == played(&world).save().unwrap(), "the states differ");
    // These two hold for as long as this is the format that is written.
    assert!(save == again, "it saves differently");
    assert_eq!(
        fs::read_to_string(folder.join("hash.txt")).unwrap().trim(),
        hash
    );
}
