//! Mirrors work only on what has changed, and miss none of it.

use std::cell::Cell;

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use serde::{Deserialize, Deserializer, Serialize};
use worldloom::bevy::{WorldEntity, WorldEvent, WorldloomPlugin};
use worldloom::{Event, Loss};

use crate::game::{Game, plugin};

const CROWD: &str = "
components.health = { fields = { hp = 10, age = 0 }, update = 'age += 1' }
prefabs.imp.components.health = {}
entities.wolf = { count = 100, components.health = {} }
";

thread_local! {
    static READS: Cell<usize> = const { Cell::new(0) };
    static COMPARISONS: Cell<usize> = const { Cell::new(0) };
}

#[derive(Component, Deserialize, Serialize, Clone, Debug)]
struct Health {
    #[serde(deserialize_with = "counted")]
    hp: i64,
}

fn counted<'de, D: Deserializer<'de>>(deserializer: D) -> Result<i64, D::Error> {
    READS.set(READS.get() + 1);
    i64::deserialize(deserializer)
}

impl PartialEq for Health {
    fn eq(&self, other: &Health) -> bool {
        COMPARISONS.set(COMPARISONS.get() + 1);
        self.hp == other.hp
    }
}

#[derive(Debug, Default, PartialEq)]
struct Work {
    reads: usize,
    /// Twins with any change mark.
    marks: usize,
}

type Marked = Or<(Changed<Health>, Changed<Name>, Changed<ChildOf>)>;

/// What a change and the frames after it cost.
fn work(game: &mut Game, change: impl FnOnce(&mut Game)) -> Work {
    let count = |marked: Query<(), Marked>| marked.iter().count();
    let count = game.ecs().register_system(count);
    game.ecs().run_system(count).unwrap();
    READS.set(0);
    COMPARISONS.set(0);
    change(game);
    game.frames(5);
    Work {
        reads: READS.get(),
        marks: game.ecs().run_system(count).unwrap(),
    }
}

const ONE: Work = Work { reads: 1, marks: 1 };

fn crowds() -> impl Iterator<Item = Game> {
    let plugins = [
        plugin().mirror::<Health>("health"),
        plugin().mirror_both_ways::<Health>("health"),
    ];
    plugins.into_iter().map(crowd)
}

fn crowd(plugin: WorldloomPlugin) -> Game {
    let mut game = Game::start(plugin, CROWD);
    game.frames(1);
    game
}

fn hp(game: &mut Game, name: &str) -> Option<i64> {
    game.get::<Health>(name).map(|health| health.hp)
}

fn set_hp(game: &mut Game, name: &str, hp: i64) {
    let twin = game.twin(name);
    game.ecs().get_mut::<Health>(twin).unwrap().hp = hp;
}

#[test]
fn nothing_is_read_or_compared_while_only_other_fields_change() {
    for mut game in crowds() {
        assert_eq!(work(&mut game, |_| {}), Work::default());
        assert_eq!(COMPARISONS.get(), 0);
        assert_eq!(game.command("wolf[7] get age"), "6");
    }
}

#[test]
fn a_change_in_the_world_costs_one_read() {
    for mut game in crowds() {
        let wound = |game: &mut Game| drop(game.command("wolf[7] set hp 3"));
        assert_eq!(work(&mut game, wound), ONE);
        assert!(COMPARISONS.get() <= 2);
        assert_eq!(hp(&mut game, "wolf[7]"), Some(3));

        let spawn = |game: &mut Game| drop(game.runtime().spawn("imp"));
        assert_eq!(work(&mut game, spawn), ONE);
        let despawn = |game: &mut Game| drop(game.command("wolf[8] despawn"));
        assert_eq!(work(&mut game, despawn), Work::default());

        let adopt = |game: &mut Game| {
            let [imp, wolf] = ["imp#1", "wolf[7]"].map(|it| game.runtime().entity(it).unwrap());
            game.runtime().set_parent(imp, wolf).unwrap();
        };
        assert_eq!(work(&mut game, adopt), Work { reads: 0, marks: 1 });
    }
}

#[test]
fn a_change_in_bevy_costs_one_read() {
    for (mut game, kept) in crowds().zip([10, 3]) {
        assert_eq!(work(&mut game, |game| set_hp(game, "wolf[7]", 3)), ONE);
        assert!(COMPARISONS.get() <= 2);
        assert_eq!(hp(&mut game, "wolf[7]"), Some(kept));
        assert_eq!(game.command("wolf[7] get hp"), kept.to_string());
    }
}

#[test]
fn going_back_reads_only_what_it_undoes() {
    for mut game in crowds() {
        let snapshot = game.runtime().snapshot().unwrap();
        let save = game.runtime().save().unwrap();
        let wound = |game: &mut Game| drop(game.command("wolf[7] set hp 3"));

        work(&mut game, wound);
        let roll_back = |game: &mut Game| game.runtime().roll_back(&snapshot).unwrap();
        assert_eq!(work(&mut game, roll_back), ONE);
        assert_eq!(hp(&mut game, "wolf[7]"), Some(10));

        work(&mut game, wound);
        let restore = |game: &mut Game| drop(game.runtime().restore(&save, Loss::Refuse));
        assert_eq!(work(&mut game, restore), ONE);
        assert_eq!(hp(&mut game, "wolf[7]"), Some(10));
    }
}

#[test]
fn the_games_events_and_watches_are_its_own() {
    for mut game in crowds() {
        game.command("wolf[7] set hp 3");
        game.command("wolf[8] detach health");
        game.frames(1);
        assert_eq!(game.take::<WorldEvent>(), []);

        let field = game.runtime().field::<i64>("health.hp").unwrap();
        game.runtime().watch_field(field).unwrap();
        game.command("wolf[7] set hp 4");
        game.frames(1);
        let events = game.take::<WorldEvent>();
        assert!(matches!(events[..], [WorldEvent(Event::Changed(_))]));

        let meddle = |game: &mut Game| {
            game.command("wolf[7] set hp 5");
            assert_eq!(game.runtime().events().count(), 1);
            assert!(game.runtime().unwatch_field(field));
        };
        assert_eq!(work(&mut game, meddle), ONE);
        assert_eq!(hp(&mut game, "wolf[7]"), Some(5));
    }
}

#[test]
fn another_runtime_is_shown_in_full() {
    for mut game in crowds() {
        let text = "components.health.fields.hp = 2\nentities.cub.components.health = {}";
        let mut other = Game::start(plugin(), text);
        std::mem::swap(game.runtime(), other.runtime());
        game.frames(1);
        assert_eq!(game.names(), ["cub"]);
        assert_eq!(hp(&mut game, "cub"), Some(2));
    }
}

#[test]
fn a_disabled_twin_is_still_mirrored() {
    for (mut game, kept) in crowds().zip([10, 3]) {
        let twin = game.twin("wolf[7]");
        game.ecs().entity_mut(twin).insert(Disabled);
        set_hp(&mut game, "wolf[7]", 3);
        game.frames(1);
        assert_eq!(hp(&mut game, "wolf[7]"), Some(kept));
        assert_eq!(game.command("wolf[7] get hp"), kept.to_string());

        game.ecs().despawn(twin);
        game.frames(1);
        assert!(game.runtime().entity("wolf[7]").is_err());
    }
}

#[test]
fn what_an_observer_writes_is_a_change_like_any_other() {
    for (mut game, kept) in crowds().zip([10, 3]) {
        let weaken = |added: On<Add<Health>>, mut all: Query<&mut Health>| {
            all.get_mut(added.entity).unwrap().hp = 3;
        };
        game.app.add_observer(weaken);
        game.runtime().spawn("imp").unwrap();
        game.frames(2);
        assert_eq!(hp(&mut game, "imp#1"), Some(kept));
        assert_eq!(game.command("imp#1 get hp"), kept.to_string());
    }
}

#[test]
fn removals_wait_for_a_frame_however_many_updates_pass() {
    for mut game in crowds() {
        let [stripped, cleared] = ["wolf[7]", "wolf[8]"].map(|name| game.twin(name));
        game.ecs().entity_mut(stripped).remove::<Health>();
        game.ecs().entity_mut(cleared).remove::<WorldEntity>();
        for _ in 0..5 {
            game.app.update();
        }
        game.frames(1);
        assert_eq!(hp(&mut game, "wolf[7]"), Some(10));

        game.ecs().despawn(cleared);
        game.frames(1);
        assert!(game.runtime().entity("wolf[8]").is_err());
    }
}

#[test]
fn a_type_that_does_not_list_its_fields_follows_them_all() {
    #[derive(Deserialize, PartialEq)]
    struct Inner {
        #[serde(alias = "age")]
        frames: i64,
    }
    #[derive(Component, Deserialize, PartialEq)]
    struct Flat {
        #[serde(flatten)]
        inner: Inner,
    }
    #[derive(Component, Deserialize, PartialEq)]
    #[serde(transparent)]
    struct Wrapped(Inner);

    let plugin = plugin().mirror::<Flat>("health");
    let mut game = crowd(plugin.mirror::<Wrapped>("health"));
    game.frames(2);
    assert_eq!(game.get::<Flat>("wolf[7]").unwrap().inner.frames, 3);
    assert_eq!(game.get::<Wrapped>("wolf[7]").unwrap().0.frames, 3);
}

#[test]
fn an_entity_that_a_restore_keeps_from_a_despawn_gets_a_new_twin() {
    for mut game in crowds() {
        let [parent, child] = ["wolf[7]", "wolf[8]"].map(|it| game.runtime().entity(it).unwrap());
        game.runtime().set_parent(child, parent).unwrap();
        game.frames(1);
        let (save, old) = (game.runtime().save().unwrap(), game.twin("wolf[7]"));
        game.ecs().entity_mut(old).detach_all_children();
        game.ecs().despawn(old);
        game.loom()
            .defer(move |runtime| runtime.restore(&save, Loss::Refuse).map(drop));
        game.frames(1);
        assert_eq!(hp(&mut game, "wolf[7]"), Some(10));
        let new = game.twin("wolf[7]");
        assert_eq!(game.get("wolf[8]"), Some(&ChildOf(new)));
    }
}
