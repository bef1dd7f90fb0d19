//! Forged saves, whose checksums are right.
//!
//! `WORLDLOOM_SEEDS=0..100000 cargo test --lib save::` tries more of them.

mod amplifying;
mod forge;
mod impossible;
mod mods;

use std::collections::BTreeSet;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::snapshot::{Keeper, Snapshot, Task};
use super::{describe, envelope, from_bytes, rebuild};
use crate::run::StandIns;
use crate::run::rules::resume::resume;
use crate::state::audit;
use crate::value::Stream;
use crate::{ErrorKind, Files, Limits, Loader, Loss, Runtime, World};

const SEEDS: Range<u64> = 0..300;
/// Each holds some of everything that its format can. The second's world has all of the first's.
const FORMAT_1: &[u8] = include_bytes!("../../tests/saves/1/harbour/game.save");
const SAVE: &[u8] = include_bytes!("../../tests/saves/2/harbour/game.save");
const ROOT: &str = include_str!("../../tests/saves/2/harbour/world.toml");
const SHIPS: &str = include_str!("../../tests/saves/2/harbour/ships.toml");
const STORES: &str = include_str!("../../tests/saves/2/harbour/stores.toml");
const CREW: &str = include_str!("../../tests/saves/2/harbour/crew.toml");
const FOG: &str = include_str!("../../tests/saves/2/harbour/mods/fog.toml");
const TERNS: &str = include_str!("../../tests/saves/2/harbour/mods/terns/mod.toml");
const NESTS: &str = include_str!("../../tests/saves/2/harbour/mods/terns/nests.toml");
/// More than any forgery of so small a save has reason to take.
const MOST_BYTES: u64 = 16 << 20;

fn seeds() -> Range<u64> {
    let Ok(text) = std::env::var("WORLDLOOM_SEEDS") else {
        return SEEDS;
    };
    let (first, end) = text.split_once("..").expect("a range such as 0..100");
    first.parse().unwrap()..end.parse().unwrap()
}

fn world() -> World {
    let files = Files::new()
        .with("world.toml", ROOT)
        .with("ships.toml", SHIPS)
        .with("stores.toml", STORES)
        .with("crew.toml", CREW)
        .with("mods/fog.toml", FOG)
        .with("mods/terns/mod.toml", TERNS)
        .with("mods/terns/nests.toml", NESTS);
    // A forged period can be as short as a true one, and then only this ends the frame.
    let limits = Limits {
        steps: 5_000,
        ..Limits::default()
    };
    let loader = Loader::from_source(&files, "world.toml").limits(limits);
    loader.mods_from(&files, "mods").load().unwrap()
}

fn snapshot() -> Snapshot {
    envelope::open(SAVE).unwrap().1
}

/// A state is legal if a restore finds nothing in it to put right.
fn assert_legal(game: &Runtime) {
    let save = game.save().unwrap();
    match Runtime::builder(game.world(), ()).restore(&save, Loss::Allow) {
        Ok((again, changes)) => {
            assert_eq!(changes, []);
            assert!(again.save().unwrap() == save, "it saves differently");
        }
        // A counter that was forged to its greatest has been counted past it.
        Err(error) => assert!(is_at_the_end_of_a_counter(&save), "{error}"),
    }
}

fn is_at_the_end_of_a_counter(save: &[u8]) -> bool {
    let snapshot = envelope::open(save).unwrap().1;
    let spawns = snapshot.catalog.prefabs.iter().map(|prefab| prefab.spawns);
    let offspring = snapshot.entities.iter().map(|it| it.random.offspring);
    let time = snapshot.frame.saturating_mul(crate::value::FRAME as u64);
    let own = [snapshot.timer_ids, snapshot.random.offspring, time];
    let clocks = snapshot.entities.iter().filter_map(|it| it.clock);
    let readings = clocks.chain([snapshot.clock]).map(|it| it.reading as u64);
    spawns
        .chain(readings)
        .chain(offspring)
        .chain(own)
        .any(|count| count > 1 << 62)
}

/// Does all that can be done with a save, and gives whether it was accepted.
fn exercise(world: &World, bytes: &[u8]) -> bool {
    if let Ok(saved) = from_bytes(bytes, &world.limits) {
        assert!(describe(&saved, bytes.len()).starts_with("world "));
    }
    let Ok((mut game, _)) = Runtime::builder(world, ()).restore(bytes, Loss::Allow) else {
        return false;
    };
    assert_legal(&game);
    for line in [
        "world show",
        "world schedules",
        "world telegrams",
        "world entities",
    ] {
        drop(game.command(line));
    }
    match (0..16).try_for_each(|_| game.step()) {
        Ok(()) => assert_legal(&game),
        Err(error) => assert_eq!(error.kind(), ErrorKind::Halted),
    }
    true
}

fn try_forgeries(forge: impl Fn(&mut Stream) -> Vec<u8>) {
    let (world, mut outcomes) = (world(), BTreeSet::new());
    for seed in seeds() {
        let bytes = forge(&mut Stream::seeded(seed));
        let memory = allocation_counter::measure(|| {
            let outcome = catch_unwind(AssertUnwindSafe(|| exercise(&world, &bytes)));
            outcomes.insert(outcome.unwrap_or_else(|_| panic!("seed {seed}")));
        });
        assert!(memory.bytes_max < MOST_BYTES, "seed {seed}: {memory:?}");
    }
    assert_eq!(outcomes.len(), 2, "some should pass, and some be refused");
}

#[test]
fn forged_bytes_do_no_harm() {
    for save in [FORMAT_1, SAVE] {
        let (format, body) = envelope::unwrap(save).unwrap();
        try_forgeries(|dice| envelope::wrap(format, &forge::bytes(body, dice)));
    }
}

#[test]
fn forged_fields_do_no_harm() {
    let true_one = serde_json::to_value(snapshot()).unwrap();
    try_forgeries(|dice| envelope::seal(&forge::fields(&true_one, dice)));
}

#[test]
fn a_restored_object_counts_its_holders() {
    let world = world();
    let (saved, mut engine) = (from_bytes(SAVE, &world.limits).unwrap(), world.engine());
    let additions = rebuild(&saved, &mut engine).unwrap().additions;
    resume(&mut engine.machine(&mut StandIns), &additions).unwrap();
    let view = engine.view();
    assert_eq!(
        audit::miscounted(view.program, view.layout, view.state),
        [""; 0]
    );
}

/// It lacks only the order in which things were set, and who scheduled each function.
#[test]
fn format_1_gives_the_state_that_was_played() {
    let world = World::load(concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/tests/saves/1/harbour/world.toml"
    ))
    .unwrap();
    let mut game = Runtime::start(&world).unwrap();
    (0..3).for_each(|_| game.step().unwrap());
    let mut played = envelope::open(&game.save().unwrap()).unwrap().1;
    played.pending.sort_by_key(|due| due.time);
    for due in &mut played.pending {
        if let Task::Call(call) = &mut due.task {
            call.keeper = Keeper::Owner(call.entity);
        }
    }
    let [old, new] = [FORMAT_1, &envelope::seal(&played)].map(|save| {
        assert_eq!(game.restore(save, Loss::Refuse).unwrap(), []);
        game.save().unwrap()
    });
    assert!(old == new, "the states differ");
}

#[test]
fn a_save_is_described_in_its_own_format() {
    let text = |save: &[u8]| describe(&from_bytes(save, &Limits::default()).unwrap(), save.len());
    assert!(text(FORMAT_1).contains("  format 1;"));
    assert!(text(FORMAT_1).contains("marks: map<tide, entity> = {high: sloop#2} *"));
    let text = text(SAVE);
    for line in [
        "  format 2;",
        "  mod \"fog\"\n  mod \"terns\", version \"1.2\"\n",
        "sample: crate = crate(count: 1, loaded: low, owner: none, ware: salt)\n",
        "favourite: ware = none\n",
        "fitting: component = lookout *",
        "berths: map<int, ware> = {-2: salt, 10: silk} *",
        "debts: map<entity, int> = {tower: 8, hoist#1: 5} *",
        "orders: map<prefab, int> = {hoist: 1, sloop: 3} *",
        "hook: entity = hoist#1/hook\n",
        "Unload(what: crate(count: 7, loaded: high, owner: pier, ware: silk)) from depot",
        "  clock: 0.325s, rate 1.25, speed 1.25\n",
        "cook\n  clock: 0s, rate 0, speed 1, paused\n",
        "lighthouse, with its own clock\n",
        "the script of drill is at `wait 0.6s as shanty`, wait 2 of 2\n      order: Order = Order(knots: 4.0)\n",
        "the script of blunder has failed\n",
        "wage has a fault in its formula\n",
        "most has a fault in mate/locket's modifier of charm in charm\n",
        "at 1s on mate's clock: mate's `lasts` of grog\n",
        "at 0.7s: bosun's `wait` of bosun in drill\n",
        "timer `every 0.5s * share` of deckhand in deckhand asks for its period again\n",
        "at 2s of real time: timer ",
    ] {
        assert!(text.contains(line), "{line} is not in {text}");
    }
}

#[test]
fn the_kept_save_has_some_of_everything() {
    fn note(value: &serde_json::Value, filled: &mut BTreeSet<String>, all: &mut BTreeSet<String>) {
        for (key, inner) in value.as_object().into_iter().flatten() {
            all.insert(key.clone());
            if !matches!(inner.to_string().as_str(), "null" | "[]" | "0" | "false") {
                filled.insert(key.clone());
            }
            note(inner, filled, all);
        }
        filled.extend(value.as_str().map(str::to_owned));
        for inner in value.as_array().into_iter().flatten() {
            note(inner, filled, all);
        }
    }
    let (mut filled, mut all) = (BTreeSet::new(), BTreeSet::new());
    note(
        &serde_json::to_value(snapshot()).unwrap(),
        &mut filled,
        &mut all,
    );
    let variants = "Bool Int Float Duration Vec2 Vec3 Enum Entity Timer Fn Object Text List Map \
        NoneOf Record Named Prefabs Components \
        Listen Provide Observe StateTimer Telegram Call Direct Broadcast Notify Cascade \
        Alarm Retry Wait Expiry Owner RealTime Waiting Finished Failed Time Condition Message \
        Formula Min Max Modifier Own OfMod Value Field World Component State Function Prefab \
        Child Part";
    all.extend(variants.split(' ').map(str::to_owned));
    assert_eq!(all.difference(&filled).collect::<Vec<_>>(), [""; 0]);
}
