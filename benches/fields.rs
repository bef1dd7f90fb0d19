//! What a typed field handle costs beside a plain `Vec`: `cargo bench --bench fields`.

use std::hint::black_box;
use std::time::Instant;

use worldloom::{Files, Runtime, World};

const ENTITIES: usize = 100_000;
/// The best of this many counts.
const ROUNDS: usize = 50;

/// The nanoseconds that a pass over all entities takes for each.
#[expect(clippy::disallowed_methods, reason = "a benchmark reads the clock")]
fn time(mut pass: impl FnMut()) -> f64 {
    let rounds = (0..ROUNDS).map(|_| {
        let start = Instant::now();
        pass();
        start.elapsed().as_secs_f64()
    });
    rounds.fold(f64::INFINITY, f64::min) * 1e9 / ENTITIES as f64
}

fn report(name: &str, ours: f64, plain: f64) {
    println!(
        "{name:<4} {ours:>7.2} ns  Vec {plain:>5.2} ns  {:>6.1}x",
        ours / plain
    );
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let text = format!(
        "components.health.fields.hp = 10
        entities.crowd = {{ count = {ENTITIES}, components.health = {{}} }}"
    );
    let world = World::load_from(&Files::new().with("world.toml", text), "world.toml")?;
    let mut game = Runtime::start(&world)?;
    let (hp, entities) = (game.field::<i64>("health.hp")?, game.all("health")?);
    // The `Vec` is reached through a list of indices, as the world is through a list of handles.
    let (mut column, indices) = (vec![10_i64; ENTITIES], Vec::from_iter(0..ENTITIES));
    let check = |sum: i64| assert_eq!(sum, 10 * ENTITIES as i64);

    report(
        "iter",
        time(|| check(black_box(&game).iter(hp).unwrap().map(|(_, hp)| hp).sum())),
        time(|| check(black_box(&column).iter().sum())),
    );
    report(
        "get",
        time(|| {
            check(
                black_box(&entities)
                    .iter()
                    .map(|&entity| game.get(entity, hp).unwrap())
                    .sum(),
            )
        }),
        time(|| check(black_box(&indices).iter().map(|&at| column[at]).sum())),
    );
    report(
        "set",
        time(|| {
            for (&entity, value) in black_box(&entities).iter().zip(0..) {
                game.set(entity, hp, value).unwrap();
            }
        }),
        time(|| {
            for (&at, value) in black_box(&indices).iter().zip(0..) {
                column[at] = value;
            }
            black_box(&mut column);
        }),
    );
    assert!(game.iter(hp)?.map(|(_, hp)| hp).eq(column));
    Ok(())
}
