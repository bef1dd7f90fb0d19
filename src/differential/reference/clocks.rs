//! Clocks. The world has one, and so has every entity.

use super::world::{Flow, World};
use crate::diagnostic::Span;
use crate::program::Scaled;
use crate::value::{EntityRef, FRAME, Value};

const FASTEST: f64 = 1000.0;

/// Speeds and rates are in millionths.
#[derive(Clone, Copy)]
pub(super) struct Clock {
    pub reading: i64,
    pub rate: i64,
    pub speed: i64,
    pub is_paused: bool,
    pub is_own: bool,
}

/// Whose clock a timer goes by.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Keeper {
    /// With `none` it is the world's.
    Of(EntityRef),
    RealTime,
}

impl Clock {
    /// One that nothing has ever held up.
    pub fn steady(reading: i64) -> Clock {
        Clock {
            reading,
            rate: FRAME,
            speed: FRAME,
            is_paused: false,
            is_own: true,
        }
    }

    /// The clock of a new child.
    pub fn offspring(self, is_own: bool) -> Clock {
        Clock {
            rate: if is_own { FRAME } else { self.rate },
            is_own,
            ..Clock::steady(self.reading)
        }
    }
}

pub(super) fn of(world: &World, keeper: Keeper) -> Clock {
    match keeper {
        Keeper::Of(entity) => world[entity].clock,
        Keeper::RealTime => Clock::steady(world.frame * FRAME),
    }
}

/// Fixes the rates of a frame, and moves each clock on by its own.
pub(super) fn advance(world: &mut World) {
    let scales = scales(world);
    let owners = Vec::from_iter([EntityRef::NONE].into_iter().chain(world.everyone()));
    for owner in owners {
        let rate = next_rate(world, &scales, owner);
        let clock = &mut world[owner].clock;
        (clock.rate, clock.reading) = (rate, clock.reading + rate);
    }
}

/// Every `scales_time` that counts, with whose clock it is on, smallest first.
fn scales(world: &World) -> Vec<(EntityRef, f64)> {
    let mut found = Vec::new();
    for entity in world.everyone() {
        world.influences(entity, |_, state| {
            for scale in &state.scales {
                let target = match scale.clock {
                    Scaled::World => EntityRef::NONE,
                    Scaled::Own => entity,
                    Scaled::Parent => world[entity].parent,
                };
                found.push((target, scale.factor));
            }
        });
    }
    found.sort_by(|a, b| a.1.total_cmp(&b.1));
    found
}

fn next_rate(world: &World, scales: &[(EntityRef, f64)], entity: EntityRef) -> i64 {
    let clock = world[entity].clock;
    let above = match clock.is_own {
        true => FRAME,
        false => next_rate(world, scales, world[entity].parent),
    };
    let speed = if clock.is_paused { 0 } else { clock.speed };
    let mut rate = speed as f64 * above as f64;
    for (_, factor) in scales.iter().filter(|it| it.0 == entity) {
        rate *= factor;
    }
    (rate / FRAME as f64).round().min(FASTEST * FRAME as f64) as i64
}

pub(super) fn dt(world: &World) -> f64 {
    let rate = world[world.this].clock.rate as f64 / FRAME as f64;
    rate / f64::from(world.program.clock.tick_rate)
}

/// `None` if it is out of range.
pub(super) fn millionths(speed: f64) -> Option<i64> {
    let is_sound = (0.0..=FASTEST).contains(&speed);
    is_sound.then(|| (speed * FRAME as f64).round() as i64)
}

/// One of the built-ins on clocks.
pub(super) fn call(world: &mut World, name: &str, args: &[Value], span: Span) -> Flow<Value> {
    let mut owner = EntityRef::NONE;
    if let Some(&Value::Entity(given)) = args.first() {
        world.require(world.exists(given), span)?;
        owner = given;
    }
    match (name, args.last()) {
        ("pause" | "resume", _) => world[owner].clock.is_paused = name == "pause",
        ("set_speed", Some(&Value::Float(speed))) => {
            world[owner].clock.speed = millionths(speed).ok_or_else(|| world.fault(span))?;
        }
        ("speed_of", _) => return Ok(Value::Float(world[owner].clock.speed as f64 / FRAME as f64)),
        ("paused", _) => return Ok(Value::Bool(next_rate(world, &scales(world), owner) == 0)),
        _ => panic!("the reference lacks `{name}` of {args:?}"),
    }
    Ok(Value::default())
}
