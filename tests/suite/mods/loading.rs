//! Loading a world and some mods, each written as one text.

use worldloom::{Diagnostics, Files, Loader, Runtime, World};

use crate::support::lines;

/// The mods are given in this order, as `0/mod.toml` and so on.
pub fn load(world: &str, mods: &[&str]) -> Result<World, Diagnostics> {
    let paths: Vec<String> = (0..mods.len()).map(|at| format!("{at}/mod.toml")).collect();
    let mut files = Files::new().with("world.toml", world.to_owned());
    for (path, &text) in paths.iter().zip(mods) {
        files = files.with(path, text.to_owned());
    }
    let mut loader = Loader::from_source(&files, "world.toml");
    for path in &paths {
        loader = loader.mods_from(&files, path);
    }
    loader.load()
}

#[track_caller]
pub fn errors(world: &str, mods: &[&str]) -> Diagnostics {
    load(world, mods)
        .err()
        .unwrap_or_else(|| panic!("these load: {mods:#?}"))
}

/// What is printed in frame 0 and some more.
#[track_caller]
pub fn printed(world: &str, mods: &[&str], frames: u32) -> Vec<String> {
    let world = load(world, mods).unwrap_or_else(|found| panic!("{mods:#?}\n{found}"));
    let mut game = Runtime::start(&world).unwrap();
    for _ in 0..frames {
        game.step().unwrap();
    }
    lines(&mut game)
}
