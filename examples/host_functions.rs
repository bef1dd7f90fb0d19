//! The world calls the game: once to ask, and once to act.

use worldloom::{Files, Runtime, World};

const WORLD: &str = r#"
functions.is_night = { host = true, pure = true, returns = "bool" }
functions.play = { host = true, params = ["sound: string", "volume: float"] }
entities.owl.components.bird = {}

[components.bird]
initial = "asleep"
states.asleep.always = { if = "is_night()", to = "awake" }
states.awake.enter = "play('hoot', 0.5)"
"#;

struct Sky {
    hour: u32,
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let world = World::load_from(&Files::new().with("world.toml", WORLD), "world.toml")?;
    let mut game = Runtime::builder(&world, Sky { hour: 18 })
        .bind("is_night", |sky: &mut Sky| sky.hour >= 21)
        .bind("play", |sky: &mut Sky, sound: String, volume: f32| {
            println!("{}:00 plays `{sound}` at volume {volume}", sky.hour);
        })
        .start()?;

    while game.host().hour < 23 {
        game.host_mut().hour += 1;
        game.step()?;
    }
    Ok(())
}
