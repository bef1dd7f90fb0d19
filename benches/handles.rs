//! What typed handles cost beside the same calls by name: `cargo bench --bench handles`.

use std::hint::black_box;
use std::time::Instant;

use serde::{Deserialize, Serialize};
use worldloom::{Entity, Error, Files, Runtime, Telegram, World};

const WORLD: &str = r#"
enums.mood = ["calm", "wild"]
globals.score = 0
messages.Hit.fields = { damage = 1, from.type = "vec2" }
prefabs.wolf.components.body = {}
entities.crowd = { count = 1000, components.body = {} }

[components.body]
fields = { hp = { default = 10, min = 0 }, speed = 1.5, at.type = "vec2", mood.type = "mood" }
methods.heal = { params = ["by: int"], returns = "int", do = "hp += by; return hp" }
on.Hit = "hp -= msg.damage"
initial = "idle"
states = { idle = {}, alert = {} }
"#;

/// The best of this many counts.
const ROUNDS: usize = 200;

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Mood {
    Calm,
    Wild,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Body {
    hp: u32,
    speed: f32,
    at: [f32; 2],
    mood: Mood,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Hit {
    damage: u32,
    from: [f32; 2],
}

#[derive(Serialize, Deserialize)]
struct Wolf {
    body: Body,
}

/// The nanoseconds that something takes for each entity.
#[expect(clippy::disallowed_methods, reason = "a benchmark reads the clock")]
fn time<T>(game: &mut Runtime, act: impl Fn(&mut Runtime, Entity) -> Result<T, Error>) -> f64 {
    let crowd = game.entities();
    let rounds = (0..ROUNDS).map(|_| {
        let start = Instant::now();
        for &entity in &crowd {
            black_box(act(black_box(game), entity).unwrap());
        }
        let elapsed = start.elapsed().as_secs_f64();
        game.events().for_each(drop);
        elapsed
    });
    rounds.fold(f64::INFINITY, f64::min) * 1e9 / crowd.len() as f64
}

fn compare<T>(
    game: &mut Runtime,
    name: &str,
    by_handle: impl Fn(&mut Runtime, Entity) -> Result<T, Error>,
    by_name: impl Fn(&mut Runtime, Entity) -> Result<T, Error>,
) {
    let (handle, named) = (time(game, by_handle), time(game, by_name));
    let ratio = named / handle;
    println!("{name:<10} handle {handle:>6.1} ns  name {named:>6.1} ns  {ratio:>4.1}x");
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let world = World::load_from(&Files::new().with("world.toml", WORLD), "world.toml")?;
    let game = &mut Runtime::start(&world)?;
    let (body, alert) = (game.component::<Body>("body")?, game.state("body.alert")?);
    let (hit, wolf) = (game.message::<Hit>("Hit")?, game.prefab::<Wolf>("wolf")?);
    let heal = game.callable::<(i64,), i64>("body.heal")?;
    let score = game.global_handle::<i64>("score")?;
    let fields = Body {
        hp: 5,
        speed: 2.0,
        at: [1.0, 2.0],
        mood: Mood::Wild,
    };
    let (start, blow) = (
        Wolf { body: fields },
        Hit {
            damage: 1,
            from: [3.0, 4.0],
        },
    );

    compare(
        game,
        "get",
        |game, it| body.get(game, it),
        |game, it| game.extract(it, "body"),
    );
    compare(
        game,
        "set",
        |game, it| body.set(game, it, &fields),
        |game, it| game.set_fields(it, "body", fields),
    );
    compare(
        game,
        "is_on",
        |game, it| body.is_on(game, it),
        |game, it| game.has(it, "body"),
    );
    compare(
        game,
        "is_active",
        |game, it| alert.is_active(game, it),
        |game, it| game.is_in(it, "body", "alert"),
    );
    compare(
        game,
        "call",
        |game, it| heal.call(game, it, (1,)),
        |game, it| game.call(it, "heal", (1,)),
    );
    compare(
        game,
        "send",
        |game, it| hit.send(game, it, &blow),
        |game, it| game.send(&Telegram::direct("Hit", it).with_fields(blow)),
    );
    compare(
        game,
        "global",
        |game, _| score.get(game),
        |game, _| game.global("score"),
    );
    compare(
        game,
        "spawn",
        |game, _| {
            wolf.spawn_with(game, None, &start)
                .and_then(|it| game.despawn(it))
        },
        |game, _| {
            game.spawn_with("wolf", None, &start)
                .and_then(|it| game.despawn(it))
        },
    );
    Ok(())
}
