//! Whatever a game does, Bevy shows after the next frame what the world holds.

use bevy_ecs::prelude::*;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde::{Deserialize, Serialize};
use worldloom::bevy::{ActiveStates, Entered, Left, WorldEntity};
use worldloom::{Files, Loss, Snapshot};

use crate::game::{Game, plugin};

const WORLD: &str = "
prefabs.imp = { components.body = {}, children.tail.components.body = {} }
entities.wolf = { count = 3, components.body = {}, children.fang = {} }
components.haste.modifies.body.hp.add = 5

[components.body]
fields = { hp = { default = 10, max = 50 }, foe.type = 'entity' }
initial = 'calm'
states.calm = { initial = 'walk', states = { walk = {}, rest = {} } }
states.alert.after.30ms = { to = 'rest' }
";

#[derive(Component, Deserialize, Debug, PartialEq)]
struct Shown {
    hp: i64,
    foe: Option<worldloom::Entity>,
}

#[derive(Component, Deserialize, Serialize, Clone, Debug, PartialEq)]
struct Base {
    hp: i64,
}

/// The states that observers have been told of, sorted.
#[derive(Component, Default)]
struct Told(Vec<String>);

fn enter(it: On<Entered<String>>, mut all: Query<&mut Told>) {
    let told = &mut all.get_mut(it.entity).unwrap().0;
    let at = told.binary_search(&it.state).unwrap_err();
    told.insert(at, it.state.clone());
}

fn leave(it: On<Left<String>>, mut all: Query<&mut Told>) {
    let told = &mut all.get_mut(it.entity).unwrap().0;
    told.remove(told.binary_search(&it.state).unwrap());
}

struct Trial {
    game: Game,
    save: Vec<u8>,
    snapshot: Snapshot,
}

impl Trial {
    fn new() -> Trial {
        let plugin = plugin()
            .mirror::<Shown>("body")
            .mirror_both_ways::<Base>("body")
            .states::<String>("body");
        let mut game = Game::new(plugin, &[("world.toml", WORLD)]);
        game.app
            .register_required_components::<WorldEntity, Told>()
            .add_observer(enter)
            .add_observer(leave);
        let mut game = game.started();
        let (save, snapshot) = (game.runtime().save(), game.runtime().snapshot());
        Trial {
            game,
            save: save.unwrap(),
            snapshot: snapshot.unwrap(),
        }
    }

    /// Many of these are refused, which is as good a test.
    fn act(&mut self, (action, a, b): (u8, usize, usize)) {
        let runtime = self.game.runtime();
        if runtime.entities().is_empty() {
            runtime.spawn("imp").unwrap();
        }
        let all = runtime.entities();
        let (one, other) = (all[a % all.len()], all[b % all.len()]);
        let fields = serde_json::json!({ "hp": b, "foe": other });
        match action {
            0 | 1 => drop(runtime.spawn("imp")),
            2 => drop(runtime.despawn(one)),
            3 => drop(runtime.set_parent(one, other)),
            4 => drop(runtime.set_parent(one, None)),
            5 => drop(runtime.attach(one, ["body", "haste"][b % 2], ())),
            6 => drop(runtime.detach(one, ["body", "haste"][b % 2])),
            7 => drop(runtime.set_fields(one, "body", fields)),
            8 => drop(runtime.goto(one, "body", ["walk", "rest", "alert"][b % 3])),
            9 => {
                (self.save, self.snapshot) = (runtime.save().unwrap(), runtime.snapshot().unwrap())
            }
            10 => drop(runtime.restore(&self.save, Loss::Allow).unwrap()),
            11 => drop(runtime.roll_back(&self.snapshot)),
            12 => runtime.events().for_each(drop),
            13 if a % 4 == 0 => {
                let text = WORLD.replace("count = 3", &format!("count = {}", b % 4 + 1));
                let world =
                    worldloom::World::load_from(&Files::new().with("w.toml", text), "w.toml");
                runtime.reload(&world.unwrap(), Loss::Allow).unwrap();
            }
            13..=16 => self.act_in_bevy(action, one, b),
            _ => self.check(),
        }
    }

    fn act_in_bevy(&mut self, action: u8, entity: worldloom::Entity, number: usize) {
        let twin = self.game.loom().bevy_entity(entity);
        let Some(mut twin) = twin.and_then(|it| self.game.ecs().get_entity_mut(it).ok()) else {
            return;
        };
        match action {
            13 => twin.despawn(),
            14 => {
                twin.remove::<(Shown, Base)>();
            }
            _ => {
                if let Some(mut base) = twin.get_mut::<Base>() {
                    base.hp = number as i64;
                }
                if let Some(mut shown) = twin.get_mut::<Shown>() {
                    shown.hp = -1;
                }
            }
        }
    }

    fn check(&mut self) {
        let game = &mut self.game;
        game.frames(1);
        let all = game.runtime().entities();
        assert_eq!(game.names().len(), all.len());
        for entity in all {
            let runtime = game.runtime();
            let name = runtime.name(entity).unwrap();
            let shown: Option<Shown> = runtime.extract(entity, "body").ok();
            let base: Option<Base> = runtime.extract_base(entity, "body").ok();
            let states = runtime.states(entity, "body").ok();
            let states: Option<Vec<_>> =
                states.map(|it| it.into_iter().map(String::from).collect());
            let parent = runtime.parent(entity).unwrap();
            let parent = parent.map(|it| game.loom().bevy_entity(it).unwrap());

            let handle = game.get::<WorldEntity>(&name).unwrap().get();
            assert_eq!(game.runtime().name(handle).unwrap(), name);
            assert_eq!(game.get::<Name>(&name).unwrap().as_str(), name);
            assert_eq!(game.get::<ChildOf>(&name).map(ChildOf::parent), parent);
            assert_eq!(game.get::<Shown>(&name), shown.as_ref());
            assert_eq!(game.get::<Base>(&name), base.as_ref());
            let active = game.get::<ActiveStates<String>>(&name);
            assert_eq!(active.map(|it| it.iter().cloned().collect()), states);
            let mut sorted = states.unwrap_or_default();
            sorted.sort();
            assert_eq!(game.get::<Told>(&name).unwrap().0, sorted);
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 48,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn bevy_keeps_up(actions in prop::collection::vec((0..21u8, 0..64usize, 0..64usize), 0..120)) {
        let mut trial = Trial::new();
        for action in actions {
            trial.act(action);
        }
        trial.check();
    }
}
