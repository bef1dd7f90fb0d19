//! Rings and words that mark the watched telegrams. They change nothing in the world.

use macroquad::prelude::*;
use worldloom::{Error, Telegram};

use crate::shapes::centred;

const LIFETIME: f64 = 0.8;

struct Effect {
    spot: Vec2,
    radius: f32,
    text: String,
    colour: Color,
    born: f64,
}

#[derive(Default)]
pub struct Effects(Vec<Effect>);

impl Effects {
    pub fn add(&mut self, telegram: &Telegram) -> Result<(), Error> {
        let spot: [f32; 2] = telegram.field("spot")?;
        let (radius, text, colour) = match telegram.message() {
            "Woof" => (telegram.field("reach")?, "WOOF!".to_owned(), WHITE),
            "Scored" => {
                let points: i64 = telegram.field("points")?;
                (30.0, format!("+{points}"), GOLD)
            }
            _ => (140.0, String::new(), RED),
        };
        self.0.push(Effect {
            spot: spot.into(),
            radius,
            text,
            colour,
            born: get_time(),
        });
        Ok(())
    }

    pub fn draw(&mut self) {
        let now = get_time();
        self.0.retain(|effect| now - effect.born < LIFETIME);
        for effect in &self.0 {
            let age = ((now - effect.born) / LIFETIME) as f32;
            let radius = effect.radius * (1.0 - (1.0 - age).powi(6));
            let colour = effect.colour.with_alpha(1.0 - age * age);
            let Vec2 { x, y } = effect.spot;
            draw_poly(x, y, 64, radius, 0.0, colour.with_alpha(0.15 * colour.a));
            draw_poly_lines(x, y, 64, radius, 0.0, 2.0, colour);
            centred(&effect.text, vec2(x, y - 20.0 - 30.0 * age), 32.0, colour);
        }
    }
}
