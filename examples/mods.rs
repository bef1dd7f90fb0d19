//! Loading a world with strangers' mods, and going on without those that are broken.
//!
//! `cargo run --example mods` uses the mods in `examples/garden/mods`. Give it a folder to use others.

use std::error::Error;
use std::path::Path;

use worldloom::{Diagnostics, Limits, Loader, Runtime, World};

fn load(mods: &Path) -> Result<World, Diagnostics> {
    // These count the world and its mods together.
    let mut limits = Limits::default();
    limits.total_bytes = 1 << 20;
    limits.entities = 10_000;
    limits.steps = 100_000;
    limits.memory = 64 << 20;

    let mut loader = Loader::new("examples/garden/world.toml")
        .mods(mods)
        .limits(limits);
    loop {
        let problems = match loader.load() {
            Err(problems) if !problems.mods_at_fault().is_empty() => problems,
            outcome => return outcome,
        };
        eprintln!("{problems}");
        // A mod that needs one of these is at fault the next time round.
        for name in problems.mods_at_fault() {
            eprintln!("going on without `{name}`");
            loader = loader.without(name);
        }
    }
}

/// Gives the height of all the plants after ten seconds.
fn grow(world: &World) -> Result<i64, Box<dyn Error>> {
    let mut game = Runtime::start(world)?;
    for _ in 0..10 * world.tick_rate() {
        // A mod that passes a limit halts the world, which is an error here.
        game.step()?;
    }
    let height = game.field::<i64>("plant.height")?;
    Ok(game.iter(height)?.map(|(_, height)| height).sum())
}

fn main() -> Result<(), Box<dyn Error>> {
    let folder = std::env::args_os().nth(1);
    let world = load(Path::new(&folder.unwrap_or("examples/garden/mods".into())))?;
    for loaded in world.mods() {
        println!("with {} {}", loaded.name(), loaded.version().unwrap_or(""));
    }
    println!("the plants have grown {} in all", grow(&world)?);
    Ok(())
}

#[test]
fn the_mods_work_together() {
    let world = load(Path::new("examples/garden/mods")).unwrap();
    assert_eq!(grow(&world).unwrap(), 3 * 30 + 50);
}

#[test]
fn broken_mods_are_left_out() {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in [("a", "remove.prefabs = ['carot']"), ("b", "needs = 'a'")] {
        let root = folder.path().join(format!("{name}.toml"));
        std::fs::write(root, format!("mod = '{name}'\n{text}")).unwrap();
    }
    assert_eq!(grow(&load(folder.path()).unwrap()).unwrap(), 3 * 10);
}
