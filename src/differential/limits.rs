//! Shows that the engine and the reference reach their limits together.

use super::compare::{Agreement, compare};
use super::{GENERATED_FRAMES, generate, load, seeds};
use crate::{Files, Limits, World};

const STEPS: u64 = 2_000;
/// Each world here is calm until this frame.
const BUSY_FRAME: u64 = 3;

const WORLD: &str = r#"
messages.Ping = {}
globals.text = "ab"
prefabs.egg = {}
prefabs.nest.children.egg = { count = 2 }
entities.crowd = { count = 3, components.worker = {} }

[functions.fib]
params = ["n: int"]
returns = "int"
do = "if n < 2 { return n }; return fib(n - 1) + fib(n - 2)"

[components.worker]
fields = { n = 0, left = 0, xs = { type = "list<int>" } }
listens = "Ping"
methods.tick = "n += 1"
on.Ping = { if = "left > 0", do = "left -= 1; AGAIN" }
update = "if frame == 3 { WORK }"
"#;

/// Compares the runs of a world in which each member does some work once, and gives its halt.
fn halt(work: &str, again: &str, entities: u64) -> Option<u64> {
    let mut world = load(&WORLD.replace("WORK", work).replace("AGAIN", again)).unwrap();
    (world.limits.steps, world.limits.entities) = (STEPS, entities);
    let Agreement {
        has_reference,
        halt,
    } = compare(&world, 5).unwrap_or_else(|why| panic!("{work}: {why}"));
    assert!(has_reference);
    halt
}

#[test]
fn work_halts_far_beyond_the_step_limit_and_not_far_within_it() {
    let kinds = [
        ("for i in 0..SIZE { n += 1 }", 20, 1_000_000),
        ("for i in 0..SIZE { for j in 0..SIZE { tick() } }", 3, 1_000),
        (
            "for i in 0..SIZE { xs.push(i); if -1 in xs { n += 1 } }",
            5,
            1_000,
        ),
        ("for i in 0..SIZE { world.text += world.text }", 1, 40),
        ("for i in 0..SIZE { send Ping to @crowd[0] }", 3, 100_000),
        ("n = fib(SIZE)", 4, 40),
    ];
    for (work, little, much) in kinds {
        let sized = |size: u64| halt(&work.replace("SIZE", &size.to_string()), "", 100);
        assert_eq!(sized(little), None, "{work}");
        assert_eq!(sized(much), Some(BUSY_FRAME), "{work}");
    }
}

#[test]
fn an_endless_exchange_halts() {
    for again in [
        "send Ping to self",
        "send Ping to @crowd[(index(self) + 1) % 3]",
        "broadcast Ping",
        "cascade Ping to self",
    ] {
        let work = format!("for each in @crowd {{ each.worker.left = 1_000_000_000 }}; {again}");
        assert_eq!(halt(&work, again, 100), Some(BUSY_FRAME), "{again}");
    }
}

#[test]
fn the_entity_limit_is_exact() {
    let kinds = [
        ("spawn egg", 6),
        ("spawn nest", 12),
        ("let made = spawn nest; despawn made", 6),
    ];
    for (work, most) in kinds {
        assert_eq!(halt(work, "", most), None, "{work}");
        assert_eq!(halt(work, "", most - 1), Some(BUSY_FRAME), "{work}");
    }
}

#[test]
fn a_map_that_is_always_shared_sheds_its_removed_keys() {
    let text = r#"
world = "shedding"
prefabs.egg = {}
entities.hen.components.layer = {}

[components.layer]
fields.laid = { type = "map<entity, int>" }
update = "for i in 0..10 { let before = laid; let made = spawn egg; laid[made] = i; despawn made }"
"#;
    let mut world = load(text).unwrap();
    (world.limits.steps, world.limits.steps_per_entity) = (STEPS, 0);
    assert_eq!(compare(&world, 60).unwrap().halt, None);
}

#[test]
fn generated_worlds_halt_together_under_tight_limits() {
    let mut halts = 0;
    for seed in seeds() {
        let mut world = load(&generate::world(seed)).unwrap();
        match seed % 2 {
            0 => world.limits.entities = world.program.entities.size + seed % 3,
            _ => (world.limits.steps, world.limits.steps_per_entity) = (200 << (seed % 7), 0),
        }
        let agreement = compare(&world, GENERATED_FRAMES / 2)
            .unwrap_or_else(|why| panic!("seed {seed}: {why}"));
        halts += usize::from(agreement.halt.is_some());
    }
    assert!(halts > 0, "no world halted");
}

#[test]
fn generated_worlds_fault_together_under_tight_limits() {
    for seed in seeds() {
        // The code is made for its limit on depth. The others would refuse the files themselves.
        let limits = Limits {
            call_depth: 1 + seed as usize % 5,
            ..Limits::default()
        };
        let files = Files::new().with("world.toml", generate::world(seed));
        let mut world = World::load_with_limits(&files, "world.toml", limits).unwrap();
        world.limits.transitions = 1 + seed % 3;
        world.limits.nesting = 2 + seed as usize % 2;
        compare(&world, GENERATED_FRAMES / 2).unwrap_or_else(|why| panic!("seed {seed}: {why}"));
    }
}
