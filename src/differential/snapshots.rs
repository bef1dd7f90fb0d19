//! Shows that a checkpoint is a whole snapshot, and that taking one changes nothing.

use super::compare::between_engines;
use super::engine::{self, Variant};
use super::{GENERATED_FRAMES, generate, load, seeds, shipped_worlds};
use crate::api::World;
use crate::value::Stream;

const SHIPPED_FRAMES: u64 = 120;

/// Takes a snapshot after a random frame, runs on, and goes back to it: in the same engine, and in a new one.
fn go_back(world: &World, frames: u64, seed: u64) -> Result<(), String> {
    let variant = Variant::ALL[seed as usize % Variant::ALL.len()];
    let mut last = engine::configure(world, variant);
    let undisturbed = engine::run(world, &mut last, 0..=frames);
    let taken = Stream::seeded(seed).between(0, frames as i64 - 1) as u64;
    let (before, after) = undisturbed.split_at(undisturbed.len().min(taken as usize + 1));

    let mut first = engine::configure(world, variant);
    between_engines(world, before, &engine::run(world, &mut first, 0..=taken))?;
    // Its memory has held a later state, none of which may show through.
    let mut snapshot = last.checkpoint();
    first.overwrite(&mut snapshot);
    let run_on = |engine: &mut _, how: &str| {
        let run = engine::run(world, engine, taken + 1..=frames);
        between_engines(world, after, &run)
            .map_err(|why| format!("{how} frame {taken}, then {why}"))
    };
    run_on(&mut first, "holding")?;
    first.roll_back(&snapshot);
    run_on(&mut first, "back at")?;
    let mut second = engine::configure(world, variant);
    second.roll_back(&snapshot);
    run_on(&mut second, "another engine at")
}

#[test]
fn generated_worlds_run_the_same_from_a_snapshot() {
    for seed in seeds() {
        let world = load(&generate::world(seed)).unwrap();
        go_back(&world, GENERATED_FRAMES / 2, seed)
            .unwrap_or_else(|why| panic!("seed {seed}: {why}"));
    }
}

/// The halt comes while a removal and a telegram wait, and while an entity is half made.
#[test]
fn a_snapshot_from_before_a_halt_runs_the_same() {
    let text = r#"
world = "halting"
messages.Ping = {}
entities.a.components.c = {}
entities.b = {}
prefabs.pebble = {}
prefabs.egg.components.stuck = {}
components.stuck.on_create = "while true { }"

[components.c]
on.Ping = "print('ping')"
update = "print(@b); if frame == 3 { despawn @b; send Ping to self; spawn egg }; let made = spawn pebble; despawn made"
"#;
    let world = load(text).unwrap();
    for seed in 0..16 {
        go_back(&world, 3, seed).unwrap_or_else(|why| panic!("seed {seed}: {why}"));
    }
}

#[test]
fn shipped_worlds_run_the_same_from_a_snapshot() {
    for (seed, path) in (0..).zip(shipped_worlds()) {
        let world = World::load(&path).unwrap();
        go_back(&world, SHIPPED_FRAMES, seed)
            .unwrap_or_else(|why| panic!("{}: {why}", path.display()));
    }
}
