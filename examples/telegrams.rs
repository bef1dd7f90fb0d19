//! The game sends one message, and watches for another.

use serde::{Deserialize, Serialize};
use worldloom::{Event, Files, Runtime, Telegram, World};

const WORLD: &str = r#"
messages.Hit = { host = true, fields.damage = 0 }
messages.Died = { host = true, fields.loot = 0 }
entities.wolf.components.health = {}

[components.health]
fields.hp = 10
on.Hit = "hp -= msg.damage; if hp <= 0 { notify Died(loot: 3); despawn self }"
"#;

#[derive(Serialize)]
struct Hit {
    damage: i64,
}

#[derive(Deserialize)]
struct Died {
    loot: u32,
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let world = World::load_from(&Files::new().with("world.toml", WORLD), "world.toml")?;
    let mut game = Runtime::builder(&world, ()).watch("Died").start()?;
    let wolf = game.entity("wolf")?;

    let hit = Telegram::direct("Hit", wolf).with_fields(Hit { damage: 4 });
    while game.contains(wolf) {
        println!("a hit: {:?}", game.send(&hit)?);
    }
    for event in game.events() {
        if let Event::Telegram(died) = event
            && died.sender() == Some(wolf)
        {
            println!("the wolf drops {} coins", died.fields::<Died>()?.loot);
        }
    }
    Ok(())
}
