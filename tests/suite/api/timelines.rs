//! Handles and events while time goes back, forward and sideways.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use worldloom::ErrorKind::StaleHandle;
use worldloom::{Entity, Event, Field, Loss, Runtime, Snapshot, Timer, Timing};

use super::start;
use crate::support::dice::Dice;
use crate::support::world;

const WORLD: &str = r#"
functions.f = "print(1)"
prefabs.p.components.c = {}
prefabs.q = { components.c = {}, children.tail.components.d = {} }
entities.a.components.c = {}
components.d.fields.x = 0

[components.c]
fields.mark = 0
initial = "up"
states.up = { initial = "high", states.high = {}, states.low = {} }
states.down = {}
"#;

fn later(game: &mut Runtime, seconds: u64) -> Timer {
    let timing = Timing::after(Duration::from_secs(1000 + seconds));
    game.schedule(None, "f", (), timing).unwrap()
}

#[test]
fn handles_are_good_in_each_of_two_saves_that_happen_to_be_equal() {
    let game = &mut start(WORLD);
    let empty = game.save().unwrap();
    let mut play = || {
        game.restore(&empty, Loss::Refuse).unwrap();
        let made = (game.spawn("p").unwrap(), later(game, 0));
        (made, game.save().unwrap())
    };
    let ((first, one), (second, other)) = (play(), play());
    assert_eq!(one, other);
    assert!(!game.contains(first.0));
    for (entity, timer) in [first, second] {
        game.events().for_each(drop);
        game.restore(&one, Loss::Refuse).unwrap();
        assert_eq!(game.events().count(), 0);
        assert_eq!(game.name(entity).unwrap(), "p#1");
        assert_eq!(game.cancel(timer), Ok(true));
    }
}

#[test]
fn a_strangers_save_revives_no_handle() {
    let (game, other) = (&mut start(WORLD), &mut start(WORLD));
    let snapshot = game.snapshot().unwrap();
    let undone = game.spawn("p").unwrap();
    game.roll_back(&snapshot).unwrap();
    other.spawn("p").unwrap();
    game.restore(&other.save().unwrap(), Loss::Refuse).unwrap();
    let present = game.entity("p#1").unwrap();
    game.restore(&other.save().unwrap(), Loss::Refuse).unwrap();
    assert_eq!([undone, present].map(|it| game.contains(it)), [false, true]);
}

/// Which of the handles made so far should be good, by their positions.
#[derive(Clone, Default)]
struct Living {
    entities: BTreeSet<usize>,
    timers: BTreeSet<usize>,
}

enum Slot {
    Save(Vec<u8>),
    Snapshot(Box<Snapshot>),
}

/// Components with an empty state, and states.
type Parts = BTreeSet<(String, String)>;

struct Trial {
    game: Runtime,
    mark: Field<i64>,
    dice: Dice,
    entities: Vec<Entity>,
    timers: Vec<Timer>,
    living: Living,
    slots: Vec<(Slot, Living)>,
    /// What the events have told, with the handles that they gave.
    told: BTreeMap<Entity, Parts>,
    marks: BTreeMap<Entity, i64>,
}

impl Trial {
    fn new(seed: u64) -> Trial {
        let builder = Runtime::builder(&world(WORLD), ()).watch_states("c");
        let mut game = builder
            .watch_attachments("c")
            .watch_attachments("d")
            .start()
            .unwrap();
        let (a, mark) = (game.entity("a").unwrap(), game.field("c.mark").unwrap());
        game.watch_field(mark).unwrap();
        Trial {
            game,
            mark,
            dice: Dice::new(seed),
            entities: vec![a],
            timers: Vec::new(),
            living: Living {
                entities: [0].into(),
                timers: [].into(),
            },
            slots: Vec::new(),
            told: [(a, Parts::new())].into(),
            marks: [(a, 0)].into(),
        }
    }

    fn act(&mut self) {
        let (game, dice, living) = (&mut self.game, &mut self.dice, &mut self.living);
        let chosen = dice.below(living.entities.len().max(1));
        let chosen = living
            .entities
            .iter()
            .nth(chosen)
            .map(|&at| (at, self.entities[at]));
        match (dice.below(14), chosen) {
            (0 | 1, _) => {
                // The marks and the times differ, so that no two saves are equal by chance.
                let entity = game.spawn(["p", "q"][dice.below(2)]).unwrap();
                game.set(entity, self.mark, self.entities.len() as i64)
                    .unwrap();
                living.entities.insert(self.entities.len());
                self.entities.push(entity);
            }
            (2, Some((at, entity))) => {
                game.despawn(entity).unwrap();
                living.entities.remove(&at);
            }
            (3, Some((_, entity))) => game
                .goto(entity, "c", ["high", "low", "down"][dice.below(3)])
                .unwrap(),
            (4, Some((_, entity))) => game.attach(entity, "d", ()).unwrap(),
            (5, Some((_, entity))) => game.detach(entity, "d").unwrap(),
            (6, _) => {
                living.timers.insert(self.timers.len());
                self.timers
                    .push(later(game, self.timers.len() as u64 * 100));
            }
            (7, _) => self
                .slots
                .push((Slot::Save(game.save().unwrap()), living.clone())),
            (8, _) => {
                let snapshot = Box::new(game.snapshot().unwrap());
                self.slots.push((Slot::Snapshot(snapshot), living.clone()));
            }
            (9 | 10, _) if !self.slots.is_empty() => {
                let (slot, then) = &self.slots[dice.below(self.slots.len())];
                match slot {
                    Slot::Save(save) => drop(game.restore(save, Loss::Refuse).unwrap()),
                    Slot::Snapshot(snapshot) => game.roll_back(snapshot).unwrap(),
                }
                living.clone_from(then);
            }
            (11, _) if dice.one_in(8) => {
                game.reload(&world(WORLD), Loss::Refuse).unwrap();
                self.slots.retain(|it| matches!(it.0, Slot::Save(_)));
            }
            (12, _) => self.check_events(),
            _ => game.step().unwrap(),
        }
    }

    fn check_handles(&mut self) {
        for (at, &entity) in self.entities.iter().enumerate() {
            let mark = self.game.get(entity, self.mark).map_err(|it| it.kind());
            let is_living = self.living.entities.contains(&at);
            assert_eq!(mark, is_living.then_some(at as i64).ok_or(StaleHandle));
        }
        let marks = self.game.iter(self.mark).unwrap().map(|it| it.1 as usize);
        assert!(marks.eq(self.living.entities.iter().copied()));
    }

    fn check_events(&mut self) {
        for event in self.game.events() {
            let (entity, component, state, has_come) = match &event {
                &Event::Spawned(entity) => {
                    assert_eq!(self.told.insert(entity, Parts::new()), None);
                    continue;
                }
                Event::Despawned(entity) => {
                    assert_eq!(self.told.remove(entity), Some(Parts::new()));
                    assert!(self.game.origin(*entity).is_ok());
                    continue;
                }
                Event::Changed(it) => {
                    let mark = self.game.get(it.entity(), self.mark).unwrap();
                    self.marks.insert(it.entity(), mark);
                    continue;
                }
                Event::Attached(it) => (it.entity(), it.component(), "", true),
                Event::Detached(it) => (it.entity(), it.component(), "", false),
                Event::Entered(it) => (it.entity(), it.component(), it.state(), true),
                Event::Left(it) => (it.entity(), it.component(), it.state(), false),
                other => panic!("{other:?}"),
            };
            let parts = self.told.get_mut(&entity).unwrap();
            let part = (component.to_owned(), state.to_owned());
            assert!(if has_come {
                parts.insert(part)
            } else {
                parts.remove(&part)
            });
        }
        assert_eq!(self.told.len(), self.game.entities().len());
        for (&entity, told) in &self.told {
            let mut parts = Parts::new();
            for component in self.game.components(entity).unwrap() {
                let states = self
                    .game
                    .states(entity, component)
                    .unwrap()
                    .into_iter()
                    .chain([""]);
                parts.extend(states.map(|state| (component.to_owned(), state.to_owned())));
            }
            assert_eq!(*told, parts);
        }
        for (entity, mark) in self.game.iter(self.mark).unwrap() {
            assert_eq!(self.marks[&entity], mark);
        }
    }
}

#[test]
fn handles_and_events_stay_true_whatever_time_does() {
    for seed in 0..60 {
        let mut trial = Trial::new(seed);
        for _ in 0..150 {
            trial.act();
            trial.check_handles();
        }
        trial.check_events();
        for (at, timer) in trial.timers.into_iter().enumerate() {
            let is_living = trial.living.timers.contains(&at);
            let cancelled = trial.game.cancel(timer).map_err(|it| it.kind());
            assert_eq!(
                cancelled,
                is_living.then_some(true).ok_or(StaleHandle),
                "{seed}"
            );
        }
    }
}
