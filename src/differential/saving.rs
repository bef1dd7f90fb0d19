//! Shows that saving changes nothing, by running worlds with and without breaks.
//!
//! `WORLDLOOM_SEEDS` chooses the generated worlds here too, and `WORLDLOOM_CASES` another folder of cases.

use std::collections::HashMap;
use std::fs;
use std::ops::Range;

use super::{GENERATED_FRAMES, cases, generate, is_large, load, shipped_worlds};
use crate::run::Jit;
use crate::value::Stream;
use crate::{Builder, ErrorKind, Event, Loss, Runtime, World};

/// A run up to this long is broken at every frame, and a longer one at a few.
const SHORT: u64 = 12;
const FEW: usize = 4;
const MOST_CASE_FRAMES: u64 = 200;
const SHIPPED_FRAMES: u64 = 200;
/// How many bytes of the last save of a run are changed, each on its own.
const VARIANTS: usize = 40;

/// Generated worlds are slow to save, so fewer are tried unless more are asked for.
fn seeds() -> Range<u64> {
    match super::seeds() {
        usual if usual == super::SEEDS => 0..5,
        chosen => chosen,
    }
}

/// A world and how it is run. The trace gives places, but turns some shortcuts off.
struct Trial<'w> {
    name: String,
    world: &'w World,
    is_traced: bool,
}

/// The hashes and the checksums of some states of one world, which must tell the same ones apart.
#[derive(Default)]
struct Sightings {
    checksums: HashMap<u64, u64>,
    hashes: HashMap<u64, u64>,
}

impl Sightings {
    fn note(&mut self, game: &Runtime, place: &str) {
        let (Ok(hash), Ok(checksum)) = (game.state_hash(), game.checksum()) else {
            return;
        };
        let known = *self.checksums.entry(hash).or_insert(checksum);
        assert_eq!(checksum, known, "{place}: one state has two checksums");
        let known = *self.hashes.entry(checksum).or_insert(hash);
        assert_eq!(hash, known, "{place}: two states have one checksum");
    }
}

/// Runs a frame, and gives its events.
fn step(game: &mut Runtime) -> Vec<String> {
    if game.step().is_err() {
        // The exact point of a halt is no promise.
        return vec!["halted".to_owned()];
    }
    let line = |event| match event {
        Event::Reply(reply) => format!(
            "{:?} {reply}",
            reply.location.as_ref().map(|at| at.to_string())
        ),
        Event::Fault(fault) => fault.to_string(),
        Event::Trace(mut trace) => {
            // A save does not keep the names of entities that have been removed.
            if trace.text.ends_with("the recipient is not there") {
                trace.entity = None;
            }
            trace.to_string()
        }
        other => format!("{other:?}"),
    };
    game.events().map(line).collect()
}

impl Trial<'_> {
    fn builder(&self) -> Builder<()> {
        let builder = Runtime::builder(self.world, ()).stand_ins();
        builder.trace(self.is_traced)
    }

    /// `None` if frame 0 halts.
    fn start(&self) -> Option<Runtime> {
        let mut game = self.builder().start().ok()?;
        game.events().for_each(drop);
        Some(game)
    }

    fn restored(&self, save: &[u8]) -> Runtime {
        let restored = self.builder().restore(save, Loss::Refuse);
        let (mut game, changes) = restored.unwrap_or_else(|why| panic!("{}: {why}", self.name));
        let place = format!("{}, frame {}", self.name, game.frame());
        assert_eq!(changes, [], "{place}");
        assert!(
            game.save().unwrap() == save,
            "{place}: it saves differently"
        );
        let is_arrival = |event| matches!(event, Event::Spawned(_));
        assert!(game.events().all(is_arrival), "{place}: something ran");
        game
    }

    /// A save with one byte changed is often that of a state which differs in one thing.
    /// Gives how many such states were found.
    fn vary(&self, game: &Runtime, variants: usize, dice: &mut Stream) -> usize {
        let (Ok(save), mut sightings) = (game.save(), Sightings::default()) else {
            return 0;
        };
        sightings.note(game, &self.name);
        let unsealed = &save[..save.len() - size_of::<u64>()];
        for _ in 0..variants {
            let mut bytes = unsealed.to_vec();
            let at = dice.between(0, bytes.len() as i64 - 1) as usize;
            bytes[at] ^= dice.between(1, 3) as u8;
            bytes.extend(xxhash_rust::xxh64::xxh64(&bytes, 0).to_le_bytes());
            if let Ok((varied, _)) = self.builder().restore(&bytes, Loss::Allow) {
                sightings.note(&varied, &format!("{}, byte {at}", self.name));
            }
        }
        sightings.hashes.len() - 1
    }

    /// Gives how many saves were restored.
    fn run(&self, frames: u64, seed: u64) -> usize {
        let (Some(mut unbroken), Some(mut reloaded)) = (self.start(), self.start()) else {
            return 0;
        };
        let mut dice = Stream::seeded(seed);
        let chosen = [(); FEW].map(|()| dice.between(0, frames as i64) as u64);
        let (name, mut restored) = (&self.name, Vec::new());
        for frame in 0..=frames {
            let Ok(save) = unbroken.save() else {
                break;
            };
            if frames <= SHORT || chosen.contains(&frame) {
                let game = self.restored(&save);
                assert_eq!(game.checksum(), unbroken.checksum(), "{name}, at {frame}");
                restored.push((frame, game));
            }
            let changes = reloaded.reload(self.world, Loss::Refuse);
            assert_eq!(changes, Ok(vec![]), "{name}, reloaded at {frame}");
            let step = |game: &mut Runtime| (step(game), game.checksum().ok());
            let wanted = step(&mut unbroken);
            assert_eq!(step(&mut reloaded), wanted, "{name}, reloaded at {frame}");
            for (saved, game) in &mut restored {
                assert_eq!(
                    step(game),
                    wanted,
                    "{name}, saved at {saved}, after {frame}"
                );
            }
        }
        let wanted = unbroken.state_hash().ok();
        assert_eq!(reloaded.state_hash().ok(), wanted, "{name}, reloaded");
        for (saved, game) in &restored {
            assert_eq!(game.state_hash().ok(), wanted, "{name}, saved at {saved}");
        }
        if !self.is_traced && !is_large(self.world) {
            self.vary(&unbroken, VARIANTS, &mut dice);
        }
        restored.len()
    }
}

fn try_world(name: &dyn std::fmt::Debug, world: &World, is_traced: bool, frames: u64) -> usize {
    let name = format!("{name:?}");
    let seed = frames + u64::from(is_traced);
    let trial = Trial {
        name,
        world,
        is_traced,
    };
    trial.run(frames, seed)
}

#[test]
fn generated_worlds_go_on_from_a_save() {
    let restore = |seed: u64| {
        let world = load(&generate::world(seed)).unwrap();
        try_world(&seed, &world, seed % 4 == 1, GENERATED_FRAMES / 2)
    };
    let restored: usize = seeds().map(restore).sum();
    assert!(restored > 0, "nothing was saved");
}

#[test]
fn checksums_tell_the_same_states_apart_as_hashes_with_either_backend() {
    let mut found = 0;
    for seed in seeds() {
        let trial = Trial {
            name: format!("seed {seed}"),
            world: &load(&generate::world(seed)).unwrap(),
            is_traced: false,
        };
        let (Some(mut plain), Some(mut native)) = (trial.start(), trial.start()) else {
            continue;
        };
        (plain.engine.jit, native.engine.jit) = (Jit::Off, Jit::Eager);
        for _ in 0..SHORT {
            assert_eq!(step(&mut plain), step(&mut native), "{seed}");
            assert_eq!(plain.checksum().ok(), native.checksum().ok(), "{seed}");
        }
        found += trial.vary(&native, 2 * VARIANTS, &mut Stream::seeded(seed));
    }
    assert!(found > VARIANTS, "only {found} saves could be varied");
}

#[test]
fn cases_go_on_from_a_save() {
    let mut restored = 0;
    for path in cases() {
        let text = fs::read_to_string(&path).unwrap();
        // A file without a command is only included.
        let Some((_, rest)) = text.split_once("$ run") else {
            continue;
        };
        let command = rest.lines().next().unwrap();
        let frames = command.split_once("--frames ").map_or(SHORT, |(_, rest)| {
            rest.split_whitespace().next().unwrap().parse().unwrap()
        });
        let world = World::load(&path);
        if world.is_err() && text.contains("\n#! ") {
            continue;
        }
        let world = world.unwrap();
        let most = if is_large(&world) {
            1
        } else {
            MOST_CASE_FRAMES
        };
        for is_traced in [false, true] {
            restored += try_world(&path, &world, is_traced, frames.min(most));
        }
    }
    println!("{restored} saves were restored");
    assert!(restored > 0, "no case was found");
}

#[test]
fn shipped_worlds_go_on_from_a_save() {
    for path in shipped_worlds() {
        let world = World::load(&path).unwrap();
        assert!(try_world(&path, &world, true, SHIPPED_FRAMES) > 0);
    }
}

/// Generated worlds share their names, so one is a drastic edit of another.
#[test]
fn a_generated_world_can_be_reloaded_as_another() {
    let mut reloads = 0;
    for seed in seeds() {
        let [old, new] = [seed, seed + 1].map(|seed| load(&generate::world(seed)).unwrap());
        // Some halt in frame 0.
        let Ok(mut game) = Runtime::builder(&old, ()).stand_ins().start() else {
            continue;
        };
        step(&mut game);
        match game.reload(&new, Loss::Allow) {
            Ok(_) => reloads += 1,
            Err(error) => assert_eq!(error.kind(), ErrorKind::Halted, "{seed}: {error}"),
        }
        // Nothing is left to put right, at once or after a frame.
        for _ in 0..2 {
            let (Ok(save), world) = (game.save(), &game.world().clone()) else {
                break;
            };
            let trial = Trial {
                name: format!("seed {seed}"),
                world,
                is_traced: false,
            };
            let mut restored = trial.restored(&save);
            step(&mut restored);
            step(&mut game);
            assert_eq!(restored.state_hash().ok(), game.state_hash().ok(), "{seed}");
            assert_eq!(restored.checksum().ok(), game.checksum().ok(), "{seed}");
        }
    }
    assert!(reloads > 0, "nothing was reloaded");
}
