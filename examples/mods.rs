//! Loading a stranger's world: its includes stay in its folder, and its appetite is limited.
//!
//! `cargo run --example mods -- FOLDER` loads `FOLDER/world.toml`.

use worldloom::{Folder, Limits, Runtime, World};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = std::env::args().nth(1).unwrap_or("worlds/outpost".into());
    let mut limits = Limits::default();
    limits.total_bytes = 1 << 20;
    limits.entities = 10_000;
    limits.steps = 100_000;
    limits.memory = 64 << 20;

    let world = World::load_with_limits(&Folder::confined(folder), "world.toml", limits)?;
    let mut game = Runtime::start(&world)?;
    for _ in 0..600 {
        // Passing a limit halts the mod's world, and is an error here.
        game.step()?;
    }
    let count = game.entities().len();
    println!(
        "`{}` has {count} entities after {:?}",
        world.name(),
        game.time()
    );
    Ok(())
}
