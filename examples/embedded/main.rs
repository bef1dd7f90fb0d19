//! A world that is built into the program, so that no file is read when it runs.

use std::time::Duration;

use worldloom::{Event, Files, Runtime, World};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let files = Files::new()
        .with("world.toml", include_str!("world.toml"))
        .with("lamp.toml", include_str!("lamp.toml"));
    let world = World::load_from(&files, "world.toml")?;
    let mut game = Runtime::start(&world)?;

    while game.time() < Duration::from_secs(6) {
        game.step()?;
        for event in game.events() {
            if let Event::Print(line) = event {
                println!("{line}");
            }
        }
    }
    Ok(())
}
