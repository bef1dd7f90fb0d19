//! Reads the world, and decides what to draw where.

use macroquad::prelude::*;
use worldloom::{Error, Field, Runtime};

use crate::Host;
use crate::shapes::{self, Pose, centred};

/// The fields that every frame reads. Finding them once checks their names and types at the start,
/// and the handles outlast a reload.
pub struct Scene {
    spot: Field<[f32; 2]>,
    facing: Field<[f32; 2]>,
    tree_spot: Field<[f32; 2]>,
    tree_radius: Field<f32>,
    count: Field<i64>,
}

impl Scene {
    pub fn new(runtime: &Runtime<Host>) -> Result<Scene, Error> {
        Ok(Scene {
            spot: runtime.field("body.spot")?,
            facing: runtime.field("body.facing")?,
            tree_spot: runtime.field("tree.spot")?,
            tree_radius: runtime.field("tree.radius")?,
            count: runtime.field("menu.count")?,
        })
    }

    pub fn draw(&self, runtime: &Runtime<Host>) -> Result<(), Error> {
        let fire: [f32; 2] = runtime.global("fire")?;
        shapes::meadow(fire.into(), runtime.global("daylight")?);
        for bone in runtime.all("bone")? {
            shapes::bone(runtime.get(bone, self.spot)?.into());
        }
        for dog in runtime.all("eager")? {
            let left = runtime.remaining(dog, "eager")?;
            shapes::sparks(runtime.get(dog, self.spot)?.into(), left.as_secs_f32());
        }
        for kind in ["sheep", "wolf", "dog"] {
            self.draw_animals(runtime, kind)?;
        }
        for (tree, spot) in runtime.iter(self.tree_spot)? {
            shapes::tree(spot.into(), runtime.get(tree, self.tree_radius)?);
        }
        draw_scores(runtime)?;
        let menu = runtime.entity("menu")?;
        match runtime.states(menu, "menu")?.pop() {
            Some("open") => shapes::banner("PAUSED", "P to go on"),
            Some("counting") => {
                let count = runtime.get(menu, self.count)?;
                shapes::banner(&count.to_string(), "Get ready");
            }
            _ => draw_banner(runtime)?,
        }
        Ok(())
    }

    fn draw_animals(&self, runtime: &Runtime<Host>, kind: &str) -> Result<(), Error> {
        for animal in runtime.all(kind)? {
            let pose = Pose {
                spot: runtime.get(animal, self.spot)?.into(),
                facing: runtime.get(animal, self.facing)?.into(),
            };
            // Parents come first, so the last state is the innermost.
            let state = runtime.states(animal, kind)?.pop().unwrap_or_default();
            match kind {
                "sheep" => pose.sheep(),
                "wolf" => pose.wolf(),
                _ => pose.dog(state == "ready"),
            }
            if runtime.host().show_labels {
                let label = format!("{} {state}", runtime.name(animal)?);
                centred(&label, pose.spot + vec2(0.0, 32.0), 16.0, SKYBLUE);
            }
            if matches!(state, "crouching" | "caught") {
                centred("!", pose.spot - vec2(0.0, 20.0), 48.0, RED);
            }
        }
        Ok(())
    }
}

fn draw_scores(runtime: &Runtime<Host>) -> Result<(), Error> {
    let night: i64 = runtime.global("night")?;
    let score: i64 = runtime.global("score")?;
    let daylight: f32 = runtime.global("daylight")?;
    let flock = runtime.all("sheep")?.len();
    draw_rectangle(0.0, 0.0, screen_width(), 40.0, BLACK.with_alpha(0.45));
    draw_rectangle(0.0, 40.0, screen_width() * daylight, 3.0, GOLD);
    draw_text(format!("NIGHT {night}"), 16.0, 28.0, 32.0, SKYBLUE);
    centred(&format!("FLOCK {flock}"), vec2(450.0, 28.0), 32.0, WHITE);
    draw_text(format!("SCORE {score:05}"), 730.0, 28.0, 32.0, GOLD);
    Ok(())
}

fn draw_banner(runtime: &Runtime<Host>) -> Result<(), Error> {
    let best: i64 = runtime.global("best")?;
    let again = format!("Best score {best}. Enter to try again");
    let (title, hint) = match runtime.states(runtime.entity("game")?, "round")?.pop() {
        Some("title") => (
            "NIGHT WATCH",
            "Bark the wolves away until dawn. Enter to start",
        ),
        Some("morning") => ("DAWN", "The wolves will be back, and faster"),
        Some("lost") => ("THE FLOCK IS GONE", again.as_str()),
        _ => return Ok(()),
    };
    shapes::banner(title, hint);
    Ok(())
}
