//! Night Watch: a sheepdog keeps wolves off the flock until dawn.
//!
//! Play it with `cargo run --example game --features example-game`.
//!
//! Every rule is in `world/`. The Rust sends the keys in as telegrams, draws what it finds, and
//! answers one question, `nearest_tree`. Edit those files while you play, and the game goes on
//! under the new rules. F5 saves and F9 restores. The key `` ` `` opens a console: try
//! `dog set speed 500`, or `view set labels true`.

mod console;
mod effects;
mod scene;
mod shapes;

use std::time::Duration;

use macroquad::prelude::*;
use worldloom::{
    Change, Entity, Error, ErrorKind, Event, Loss, Runtime, Telegram, Watcher, World, WorldView,
};

use console::Console;
use effects::Effects;
use scene::Scene;

const ROOT: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/examples/game/world/world.toml"
);
const KEYS: &str =
    "Arrows or WASD: run   Space: bark   P: pause   F5: save   F9: restore   `: console";

/// What the closures that we give to the runtime can reach.
#[derive(Default)]
struct Host {
    show_labels: bool,
}

struct Game {
    runtime: Runtime<Host>,
    scene: Scene,
    effects: Effects,
    console: Console,
    quick_save: Option<Vec<u8>>,
    /// A line at the foot of the window.
    status: String,
}

/// The world's host function. A bigger game would ask its physics engine.
fn nearest_tree(_: &mut Host, world: &WorldView, spot: [f32; 2]) -> Result<Option<Entity>, Error> {
    let centres = world.field::<[f32; 2]>("tree.spot")?;
    let radii = world.field::<f32>("tree.radius")?;
    let (mut nearest, mut least) = (None, f32::INFINITY);
    for tree in world.all("tree")? {
        let centre = Vec2::from(world.get(tree, centres)?);
        let gap = centre.distance(spot.into()) - world.get(tree, radii)?;
        if gap < least {
            (nearest, least) = (Some(tree), gap);
        }
    }
    Ok(nearest)
}

impl Game {
    fn start(world: &World) -> Result<Game, Error> {
        let runtime = Runtime::builder(world, Host::default())
            .seed(miniquad::date::now().to_bits())
            .bind("nearest_tree", nearest_tree)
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
            quick_save: None,
            status: KEYS.to_owned(),
        })
    }

    /// Takes up an edit. After a broken one the old world plays on.
    fn follow_edits(&mut self, watcher: &mut Watcher) -> Result<(), Box<dyn std::error::Error>> {
        if let Some(loaded) = watcher.poll() {
            // A file that is only half saved must cost no state.
            let loss = match watcher.is_settled() {
                true => Loss::Allow,
                false => Loss::Refuse,
            };
            match self.runtime.reload(&loaded?, loss) {
                Err(refusal) if refusal.kind() == ErrorKind::Loss => watcher.defer(),
                changes => self.announce("Reloaded", &changes?),
            }
        }
        Ok(())
    }

    fn save_or_restore(&mut self) -> Result<(), Error> {
        if is_key_pressed(KeyCode::F5) {
            self.quick_save = Some(self.runtime.save()?);
            self.announce("Saved", &[]);
        } else if is_key_pressed(KeyCode::F9) {
            let Some(save) = &self.quick_save else {
                self.show("Nothing is saved yet: press F5 first");
                return Ok(());
            };
            // The files may have been edited since the save.
            let changes = self.runtime.restore(save, Loss::Allow)?;
            self.announce("Restored", &changes);
        }
        Ok(())
    }

    fn update(&mut self) -> Result<(), Error> {
        self.console.read_keys(&mut self.runtime);
        self.save_or_restore()?;
        if !self.console.is_open {
            self.send_input()?;
            let elapsed = Duration::from_secs_f32(get_frame_time().max(0.0));
            self.runtime.advance(elapsed)?;
        }
        for event in self.runtime.events() {
            match event {
                Event::Telegram(telegram) => self.effects.add(&telegram)?,
                Event::Print(line) => self.console.log(&line),
                Event::Reply(reply) => self.console.log(&reply.to_string()),
                Event::Fault(fault) => self.show(fault),
                _ => {}
            }
        }
        Ok(())
    }

    fn send_input(&mut self) -> Result<(), Error> {
        use KeyCode::{A, D, Down, Enter, Left, P, Right, S, Space, Up, W};
        let held = |keys: [KeyCode; 2]| f32::from(keys.into_iter().any(is_key_down));
        let x = held([Right, D]) - held([Left, A]);
        let y = held([Down, S]) - held([Up, W]);
        let steer = Telegram::broadcast("Steer").with_field("direction", [x, y]);
        self.runtime.send(&steer)?;
        for (key, message) in [(Space, "Bark"), (Enter, "Start"), (P, "Pause")] {
            if is_key_pressed(key) {
                self.runtime.send(&Telegram::broadcast(message))?;
            }
        }
        Ok(())
    }

    fn draw(&mut self) {
        if let Err(error) = self.scene.draw(&self.runtime) {
            self.show(error);
        }
        self.effects.draw();
        for (line, row) in console::wrap(&self.status).iter().take(3).rev().zip(0u8..) {
            let y = screen_height() - 12.0 - 16.0 * f32::from(row);
            draw_text(line, 12.0, y, 16.0, ORANGE);
        }
        self.console.draw();
    }

    fn announce(&mut self, done: &str, changes: &[Change]) {
        let mut lines = vec![format!("{done} at frame {}", self.runtime.frame())];
        lines.extend(changes.iter().map(Change::to_string));
        self.show(lines.join("\n"));
    }

    /// The status shows the first lines, and the console has all. The same text twice running is logged once.
    fn show(&mut self, text: impl ToString) {
        let text = text.to_string().replace(env!("CARGO_MANIFEST_DIR"), ".");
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
    let mut watcher = Watcher::new(ROOT)?;
    let mut game = Game::start(&watcher.load()?)?;
    loop {
        if let Err(error) = game.follow_edits(&mut watcher) {
            game.show(error);
        }
        if let Err(error) = game.update() {
            game.show(error);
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
