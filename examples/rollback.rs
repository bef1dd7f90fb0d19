//! Rollback netcode with ggrs. Its sync-test session goes back seven frames in every frame, and
//! fails if a replay gives another checksum. A session between peers makes the same requests.

use std::collections::BTreeMap;
use std::error::Error;

use ggrs::{Config, GgrsRequest, PredictRepeatLast, SessionBuilder};
use serde::{Deserialize, Serialize};
use worldloom::{Entity, Event, Field, Files, Runtime, Snapshot, Telegram, World, WorldView};

const PLAYERS: usize = 2;
/// The most frames that ggrs may go back.
const WINDOW: usize = 8;
const FRAMES: u32 = 600;

type Outcome<T> = Result<T, Box<dyn Error>>;

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
struct Input {
    steer: i8,
    fire: bool,
    pause: bool,
}

#[derive(Serialize)]
struct Orders {
    steer: i8,
    fire: bool,
}

struct Duel;

impl Config for Duel {
    type Input = Input;
    type InputPredictor = PredictRepeatLast;
    /// The snapshots stay in a ring of our own, so that their memory is used again.
    type State = ();
    type Address = ();
}

struct Game {
    /// Its own state is the sounds that have been played.
    runtime: Runtime<Vec<String>>,
    snapshots: Vec<Snapshot>,
    ships: [Entity; PLAYERS],
    position: Field<[f64; 2]>,
    velocity: Field<[f64; 2]>,
    /// What a renderer would show: the prefab of each spawned entity.
    sprites: BTreeMap<Entity, String>,
}

fn play(played: &mut Vec<String>, world: &WorldView, sound: String) {
    if !world.is_replaying() {
        played.push(sound);
    }
}

impl Game {
    fn new() -> Outcome<Game> {
        let files = Files::new().with("duel.toml", include_str!("duel.toml"));
        let world = World::load_from(&files, "duel.toml")?;
        let runtime = Runtime::builder(&world, Vec::new())
            .bind("play", play)
            .start()?;
        Ok(Game {
            snapshots: vec![runtime.snapshot()?; WINDOW + 1],
            ships: [runtime.entity("left")?, runtime.entity("right")?],
            position: runtime.field("body.position")?,
            velocity: runtime.field("body.velocity")?,
            sprites: BTreeMap::new(),
            runtime,
        })
    }

    fn handle(&mut self, request: GgrsRequest<Duel>) -> Outcome<()> {
        let place = |frame: ggrs::Frame| frame as usize % (WINDOW + 1);
        match request {
            GgrsRequest::SaveGameState { cell, frame } => {
                self.runtime
                    .snapshot_into(&mut self.snapshots[place(frame)])?;
                cell.save(frame, None, Some(self.runtime.checksum()?.into()));
            }
            GgrsRequest::LoadGameState { frame, .. } => {
                self.runtime.roll_back(&self.snapshots[place(frame)])?;
            }
            GgrsRequest::AdvanceFrame { inputs } => {
                self.advance(inputs.into_iter().map(|(input, _)| input))?;
            }
        }
        Ok(())
    }

    /// All that changes the world happens here, so that a replay does it again.
    fn advance(&mut self, inputs: impl IntoIterator<Item = Input>) -> Outcome<()> {
        for (ship, Input { steer, fire, pause }) in self.ships.into_iter().zip(inputs) {
            let orders = Telegram::direct("Input", ship).with_fields(Orders { steer, fire });
            self.runtime.send(&orders)?;
            if pause {
                self.runtime.send(&Telegram::broadcast("Pause"))?;
            }
        }
        if !self.runtime.is_paused(None)? {
            let dt = 1.0 / f64::from(self.runtime.world().tick_rate());
            let bodies = (self.position.mutable(), self.velocity);
            self.runtime.query_mut(bodies, |_, (position, velocity)| {
                position[0] += velocity[0] * dt;
                position[1] += velocity[1] * dt;
            })?;
        }
        Ok(self.runtime.step()?)
    }

    /// Follows all that comes and goes, in replays too.
    fn draw(&mut self) -> Outcome<()> {
        for event in self.runtime.events() {
            match event {
                Event::Spawned(entity) => {
                    let origin = self.runtime.origin(entity)?;
                    let prefab = origin.prefab().unwrap_or_default();
                    self.sprites.insert(entity, prefab.to_owned());
                }
                Event::Despawned(entity) => drop(self.sprites.remove(&entity)),
                Event::Fault(fault) => return Err(fault.into()),
                _ => {}
            }
        }
        Ok(())
    }
}

/// Stands in for a player's controller.
fn input(player: usize, frame: u32) -> Input {
    let beat = frame + 17 * player as u32;
    Input {
        steer: [1, 0, -1, 0][beat as usize / 20 % 4],
        fire: beat % 7 < 2,
        pause: player == 0 && frame % 200 == 90,
    }
}

/// `each_frame` stands for the rest of the game.
fn run(mut each_frame: impl FnMut(&mut Game) -> Outcome<()>) -> Outcome<Game> {
    let mut session = SessionBuilder::<Duel>::new()
        .with_num_players(PLAYERS)?
        .with_max_prediction_window(WINDOW)
        .with_check_distance(WINDOW - 1)
        .start_synctest_session()?;
    let mut game = Game::new()?;
    for frame in 0..FRAMES {
        for player in 0..PLAYERS {
            session.add_local_input(player, input(player, frame))?;
        }
        for request in session.advance_frame()? {
            game.handle(request)?;
        }
        each_frame(&mut game)?;
    }
    Ok(game)
}

fn main() -> Outcome<()> {
    let game = run(Game::draw)?;
    let shots: i64 = game.runtime.global("shots")?;
    let heard = game.runtime.host().iter().filter(|&sound| sound == "shot");
    println!("{FRAMES} frames stayed in step");
    println!("{shots} shots were fired, and {} heard", heard.count());
    println!("{} bullets are in flight", game.sprites.len());
    Ok(())
}

#[test]
fn with_rollbacks_the_duel_goes_as_it_does_without() {
    let (mut straight, mut pauses) = (Game::new().unwrap(), 0);
    let game = run(|game| {
        let frame = straight.runtime.frame() as u32;
        straight.advance([0, 1].map(|player| input(player, frame)))?;
        game.draw()?;
        assert_eq!(game.runtime.save()?, straight.runtime.save()?);
        assert_eq!(game.runtime.host(), straight.runtime.host());

        let mut bullets = game.runtime.all("bullet")?;
        bullets.sort();
        assert!(game.sprites.keys().eq(&bullets));
        assert!(game.sprites.keys().all(|&it| game.runtime.contains(it)));
        for bullet in bullets {
            let theirs = straight.runtime.entity_by_id(game.runtime.id_of(bullet)?)?;
            assert_eq!(straight.runtime.name(theirs), game.runtime.name(bullet));
        }
        pauses += u32::from(game.runtime.is_paused(None)?);
        Ok(())
    });
    let runtime = game.unwrap().runtime;
    let heard = |sound: &str| runtime.host().iter().filter(|&it| it == sound).count();
    assert_eq!(runtime.global("shots"), Ok(heard("shot") as i64));
    assert!(heard("shot") > 20 && heard("blast") > 6 && pauses > 30);
}

#[test]
fn a_change_to_what_no_snapshot_holds_is_caught() {
    let outcome = run(|game| {
        if game.runtime.frame() == 50 {
            game.ships.reverse();
        }
        Ok(())
    });
    let error = outcome
        .err()
        .unwrap()
        .downcast::<ggrs::GgrsError>()
        .unwrap();
    assert!(matches!(*error, ggrs::GgrsError::MismatchedChecksum { .. }));
}
