//! An in-game console, with a command and an attribute of the game's own.

use worldloom::{Files, Line, Runtime, World};

const WORLD: &str = r#"
components.hero.fields.title = ""
entities.alice.components.hero = {}
"#;

struct Camera {
    zoom: f64,
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let world = World::load_from(&Files::new().with("world.toml", WORLD), "world.toml")?;
    let set_zoom = |camera: &mut Camera, zoom: f64| camera.zoom = zoom;
    let mut game = Runtime::builder(&world, Camera { zoom: 1.0 })
        .register_attribute("camera", "zoom", |camera| camera.zoom, set_zoom)
        .register_command("camera", "closer", |camera: &mut Camera| camera.zoom *= 2.0)
        .start()?;

    // Whatever a player has written stays one argument.
    game.command(Line::new("alice set title").arg("the \"Bold\" #1"))?;

    for line in [
        "alice get title",
        "camera set zoom 1.5",
        "camera closer",
        "camera show",
        "camera closr",
    ] {
        println!("> {line}");
        match game.command(line) {
            Ok(Some(reply)) => println!("{reply}"),
            Ok(None) => {}
            Err(error) => println!("{error}"),
        }
    }
    println!(
        "Tab after `camera cl`: {:?}",
        game.complete("camera cl").words
    );
    Ok(())
}
