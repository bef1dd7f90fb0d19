//! Night Watch: a sheepdog keeps wolves off the flock until dawn.
//!
//! Play it with `cargo run --example game --features example-game`.
//!
//! Every rule is in `world/`. The Rust sends the keys in as telegrams, draws what it finds, and
//! answers one question, `clear_of_trees`. The key `` ` `` opens a console: try `dog set speed 500`,
//! or `view set labels true`.

mod console;
mod effects;
mod scene;
mod shapes;

use std::time::Duration;

use macroquad::prelude::*;
use serde_json::json;
use worldloom::{Diagnostics, Error, Event, Runtime, Telegram, World};

use console::Console;
use effects::Effects;
use scene::Scene;

/// What the closures that we give to the runtime can reach.
#[derive(Default)]
struct Host {
    /// The centre and radius of each tree.
    trees: Vec<(Vec2, f32)>,
    show_labels: bool,
}

struct Game {
    runtime: Runtime<Host>,
    scene: Scene,
    effects: Effects,
    console: Console,
    /// A line at the foot of the window.
    status: String,
}

fn load_world() -> Result<World, Diagnostics> {
    let package = env!("CARGO_MANIFEST_DIR");
    World::load(format!("{package}/examples/game/world/world.toml"))
}

/// The world's host function: pushes a body out of any tree that it overlaps.
fn clear_of_trees(host: &mut Host, spot: [f32; 2], girth: f32) -> [f32; 2] {
    let mut spot = Vec2::from(spot);
    for &(centre, radius) in &host.trees {
        if spot.distance(centre) < radius + girth {
            spot = centre + (spot - centre).normalize_or_zero() * (radius + girth);
        }
    }
    spot.into()
}

impl Game {
    fn start(world: &World) -> Result<Game, Error> {
        let runtime = Runtime::builder(world, Host::default())
            .seed(miniquad::date::now().to_bits())
            .bind("clear_of_trees", clear_of_trees)
            .watch("Woof")
            .watch("Scored")
            .watch("Taken")
            .register_attribute(
                "view",
                "labels",
                |host| host.show_labels,
                |host: &mut Host, show: bool| host.show_labels = show,
            )
            .start()?;
        Ok(Game {
            scene: Scene::new(&runtime)?,
            runtime,
            effects: Effects::default(),
            console: Console::default(),
            status: "Arrows or WASD: run   Space: bark   `: console".to_owned(),
        })
    }

    fn update(&mut self) -> Result<(), Error> {
        self.console.read_keys(&mut self.runtime);
        if !self.console.is_open {
            self.send_input()?;
            // A host function cannot read the world that calls it, so it works from a copy.
            self.runtime.host_mut().trees = self.scene.trees(&self.runtime)?;
            let elapsed = Duration::from_secs_f32(get_frame_time().max(0.0));
            self.runtime.advance(elapsed)?;
        }
        for event in self.runtime.events() {
            match event {
                Event::Telegram(telegram) => self.effects.add(&telegram)?,
                Event::Print(line) => self.console.log(&line),
                Event::Reply(reply) => self.console.log(&reply.to_string()),
                Event::Fault(fault) => self.report(&fault),
                _ => {}
            }
        }
        Ok(())
    }

    fn send_input(&mut self) -> Result<(), Error> {
        use KeyCode::{A, D, Down, Enter, Left, Right, S, Space, Up, W};
        let held = |keys: [KeyCode; 2]| f32::from(keys.into_iter().any(is_key_down));
        let x = held([Right, D]) - held([Left, A]);
        let y = held([Down, S]) - held([Up, W]);
        let steer = Telegram::broadcast("Steer").with_fields(json!({ "direction": [x, y] }));
        self.runtime.send(&steer)?;
        for (key, message) in [(Space, "Bark"), (Enter, "Start")] {
            if is_key_pressed(key) {
                self.runtime.send(&Telegram::broadcast(message))?;
            }
        }
        Ok(())
    }

    fn draw(&mut self) {
        if let Err(error) = self.scene.draw(&self.runtime) {
            self.report(&error);
        }
        self.effects.draw();
        draw_text(&self.status, 12.0, screen_height() - 12.0, 16.0, ORANGE);
        self.console.draw();
    }

    /// Shows a problem, and lets the game go on. The same text twice running is logged once.
    fn report(&mut self, problem: &dyn std::error::Error) {
        let text = problem.to_string().replace(env!("CARGO_MANIFEST_DIR"), ".");
        if text != self.status {
            self.console.log(&text);
            self.status = text;
        }
    }
}

fn window() -> Conf {
    Conf {
        window_title: "Night Watch".to_owned(),
        window_width: 900,
        window_height: 600,
        window_resizable: false,
        sample_count: 4,
        ..Conf::default()
    }
}

async fn play() -> Result<(), Box<dyn std::error::Error>> {
    let mut game = Game::start(&load_world()?)?;
    loop {
        if let Err(error) = game.update() {
            game.report(&error);
        }
        game.draw();
        next_frame().await;
    }
}

#[macroquad::main(window)]
async fn main() {
    while let Err(error) = play().await {
        let text = format!("The world cannot start. Mend it, and press Enter.\n\n{error}");
        let text = console::wrap(&text).join("\n");
        loop {
            draw_multiline_text(&text, 12.0, 24.0, 16.0, Some(1.2), ORANGE);
            next_frame().await;
            if is_key_pressed(KeyCode::Enter) {
                break;
            }
        }
    }
}
