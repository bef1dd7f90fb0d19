//! Floats that the game holds as `f32`.

use serde::{Deserialize, Serialize};
use serde_json::json;
use worldloom::ErrorKind::OutOfRange;
use worldloom::{CustomType, Entity, Error, Event, Runtime, Serde, Telegram};

use super::{refused, start};

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Grip<T = f32> {
    grip: T,
}

#[derive(Serialize, Deserialize)]
struct Holder {
    held: Grip,
}

#[derive(Serialize, Deserialize)]
struct Car {
    c: Grip,
}

struct Friction(f32);

impl CustomType for Friction {
    type Repr = f32;

    fn from_repr(number: f32) -> Result<Friction, String> {
        Ok(Friction(number))
    }

    fn into_repr(self) -> f32 {
        self.0
    }
}

/// As an `f32`, 0.7 is less and 0.8 is more.
const MIN: f64 = 0.7;
const MAX: f64 = 0.8;

/// A world in which a component's bounds are constant, or move.
fn world(do_bounds_move: bool) -> (Runtime, Entity) {
    let grip = format!("{{ default = 0.75, min = {MIN}, max = {MAX} }}");
    let moving = "{ default = 0.75, min = '=least', max = '=most' }";
    let own = if do_bounds_move { moving } else { &grip };
    let mut game = start(&format!(
        "globals.grip = {grip}
        messages.M.fields.grip = {grip}
        records.r.fields.grip = {grip}
        components.c.fields = {{ grip = {own}, least = {MIN}, most = {MAX}, held.type = 'r' }}
        prefabs.car.components.c = {{}}
        entities.e.components.c = {{}}"
    ));
    game.watch("M").unwrap();
    let e = game.entity("e").unwrap();
    (game, e)
}

/// Writes a number, and gives what is stored.
type Route = fn(&mut Runtime, Entity, f32) -> Result<f64, Error>;

fn stored(game: &Runtime, entity: Entity) -> Result<f64, Error> {
    game.get(entity, game.field("c.grip")?)
}

fn held(game: &Runtime, entity: Entity) -> Result<f64, Error> {
    Ok(game
        .get(entity, game.field::<Serde<Grip<f64>>>("c.held")?)?
        .0
        .grip)
}

fn sent(game: &mut Runtime) -> Result<f64, Error> {
    match game.events().last() {
        Some(Event::Telegram(telegram)) => telegram.field("grip"),
        other => panic!("{other:?}"),
    }
}

/// These refuse a value outside the range, even if that moves.
const STRICT: &[Route] = &[
    |game, e, grip| {
        let field = game.field::<f32>("c.grip")?;
        game.query_mut(field.mutable(), |_, held| *held = grip)?;
        stored(game, e)
    },
    |game, e, grip| {
        game.set(e, game.field("c.grip")?, grip)
            .and(stored(game, e))
    },
    |game, e, grip| {
        game.set(e, game.field("c.grip")?, Friction(grip))
            .and(stored(game, e))
    },
    |game, e, grip| {
        game.set(e, game.field("c.grip")?, Serde(grip))
            .and(stored(game, e))
    },
    |game, e, grip| game.set_fields(e, "c", Grip { grip }).and(stored(game, e)),
    |game, e, grip| {
        game.set_fields(e, "c", json!({ "grip": grip }))
            .and(stored(game, e))
    },
    |game, e, grip| {
        game.component("c")?
            .set(game, e, &Grip { grip })
            .and(stored(game, e))
    },
    |game, _, grip| game.set_global("grip", grip).and(game.global("grip")),
    |game, _, grip| {
        game.global_handle("grip")?
            .set(game, grip)
            .and(game.global("grip"))
    },
    |game, e, grip| {
        game.set(e, game.field("c.held")?, Serde(Grip { grip }))
            .and(held(game, e))
    },
    |game, e, grip| {
        game.attach(
            e,
            "c",
            Holder {
                held: Grip { grip },
            },
        )
        .and(held(game, e))
    },
    |game, e, grip| {
        game.send(&Telegram::direct("M", e).with_field("grip", grip))?;
        sent(game)
    },
    |game, e, grip| {
        game.message("M")?.send(game, e, &Grip { grip })?;
        sent(game)
    },
];

/// These clamp it to a range that moves.
const CLAMPING: &[Route] = &[
    |game, e, grip| game.attach(e, "c", Grip { grip }).and(stored(game, e)),
    |game, e, grip| {
        game.component("c")?
            .attach(game, e, &Grip { grip })
            .and(stored(game, e))
    },
    |game, _, grip| {
        let car = game.spawn_with("car", None, json!({ "c": { "grip": grip } }))?;
        stored(game, car)
    },
    |game, _, grip| {
        let car = game
            .prefab("car")?
            .spawn_with(game, None, &Car { c: Grip { grip } })?;
        stored(game, car)
    },
];

#[test]
fn a_bound_that_was_read_as_an_f32_is_taken_back_by_every_route() {
    for do_bounds_move in [false, true] {
        let (mut game, e) = world(do_bounds_move);
        for (at, route) in STRICT.iter().chain(CLAMPING).enumerate() {
            for bound in [MIN, MAX] {
                assert_eq!(route(&mut game, e, bound as f32), Ok(bound), "route {at}");
            }
            let within = 0.71_f32;
            assert_eq!(route(&mut game, e, within), Ok(within.into()), "route {at}");
        }
    }
}

#[test]
fn the_next_f32_is_refused() {
    for (do_bounds_move, routes) in [(false, STRICT), (false, CLAMPING), (true, STRICT)] {
        let (mut game, e) = world(do_bounds_move);
        for route in routes {
            for beyond in [(MIN as f32).next_down(), (MAX as f32).next_up()] {
                refused(&mut game, OutOfRange, |game| route(game, e, beyond));
            }
        }
    }
}

#[test]
fn an_f64_is_held_to_the_exact_bound() {
    let (mut game, e) = world(false);
    let game = &mut game;
    let grip = f64::from(MAX as f32);
    refused(game, OutOfRange, |game| {
        game.set(e, game.field("c.grip")?, grip)
    });
    refused(game, OutOfRange, |game| game.set_global("grip", grip));
    refused(game, OutOfRange, |game| {
        game.component("c")?.set(game, e, &Grip { grip })
    });
    let grip = MAX.next_up();
    refused(game, OutOfRange, |game| {
        game.set_fields(e, "c", Grip { grip })
    });
}

#[test]
fn bounds_that_have_crossed_take_back_the_maximum() {
    let (mut game, e) = world(true);
    game.command("e set least 0.9").unwrap();
    for route in &STRICT[..7] {
        assert_eq!(route(&mut game, e, MAX as f32), Ok(MAX));
    }
}

#[test]
fn a_float_too_large_for_an_f32_is_not_read_as_an_infinity() {
    let game = &mut start(
        "components.c.fields = { grip = 1e300, at = { type = 'vec2', default = [0, -1e300] } }
        entities.e.components.c = {}",
    );
    let e = game.entity("e").unwrap();
    refused(game, OutOfRange, |game| {
        game.get(e, game.field::<f32>("c.grip")?)
    });
    refused(game, OutOfRange, |game| {
        game.get(e, game.field::<[f32; 2]>("c.at")?)
    });
    refused(game, OutOfRange, |game| {
        game.get(e, game.field::<Serde<(f32, f32)>>("c.at")?)
    });
    refused(game, OutOfRange, |game| game.extract::<Grip>(e, "c"));
    game.set_fields(e, "c", Grip { grip: f32::MAX }).unwrap();
    assert_eq!(game.extract::<Grip>(e, "c").unwrap().grip, f32::MAX);
}
