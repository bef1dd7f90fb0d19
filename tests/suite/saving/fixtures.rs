//! Saves that earlier releases made, which every later one must open.
//!
//! Each folder under `tests/saves/FORMAT` has a world, its save, and what the next frames tell.
//! None of those files is ever changed: a new format gets a new folder.

use std::fs;

use worldloom::{Loss, Runtime, World};

use crate::support::{lines, repository};

const FRAMES: u32 = 40;

#[track_caller]
fn assert_opens(folder: &str, root: &str, hash: u64) {
    let folder = repository("tests/saves").join(folder);
    let world = World::load(folder.join(root)).unwrap();
    let save = fs::read(folder.join("game.save")).unwrap();
    let restored = Runtime::builder(&world, ()).restore(&save, Loss::Refuse);
    let (mut game, changes) = restored.unwrap();
    assert_eq!(changes, []);
    // These two hold for as long as this is the format that is written.
    assert_eq!(game.state_hash().unwrap(), hash);
    assert_eq!(game.save().unwrap(), save);

    (0..FRAMES).for_each(|_| game.step().unwrap());
    let place = format!("{}{}", folder.display(), std::path::MAIN_SEPARATOR);
    let told: Vec<String> = lines(&mut game)
        .iter()
        .map(|it| it.replace(&place, ""))
        .collect();
    let wanted = fs::read_to_string(folder.join("output.txt")).unwrap();
    assert_eq!(told, wanted.lines().collect::<Vec<&str>>());
}

#[test]
fn format_1_with_every_part_opens() {
    assert_opens("1/harbour", "world.toml", 4_612_437_680_341_516_698);
}
