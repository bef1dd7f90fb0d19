//! Mirrored components.

use std::collections::BTreeMap;

use bevy_app::FixedUpdate;
use bevy_ecs::prelude::*;
use serde::{Deserialize, Serialize};
use worldloom::Loss;
use worldloom::bevy::{Host, WorldloomSystems};

use crate::game::{Game, assert_logged_once, logged, plugin};

const BODIES: &str = "
components.health.fields = { hp = { default = 10, max = 999 }, rate = 0.1, hidden = 0 }
entities.alice.components.health = {}
entities.bob = {}
";

#[derive(Component, Deserialize, Serialize, Clone, Debug, PartialEq)]
struct Health {
    hp: i64,
    rate: f32,
}

#[derive(Component, Deserialize, PartialEq)]
struct Alive;

#[derive(Resource, Default)]
struct Seen(Vec<i64>);

fn note_changes(changed: Query<&Health, Changed<Health>>, mut seen: ResMut<Seen>) {
    seen.0.extend(changed.iter().map(|health| health.hp));
}

fn hp(game: &mut Game, name: &str) -> Option<i64> {
    game.get::<Health>(name).map(|health| health.hp)
}

fn set_hp(game: &mut Game, hp: i64) {
    let alice = game.twin("alice");
    game.ecs().get_mut::<Health>(alice).unwrap().hp = hp;
}

#[test]
fn a_mirror_comes_and_goes_with_its_component() {
    let plugin = plugin()
        .mirror::<Health>("health")
        .mirror::<Alive>("health");
    let mut game = Game::start(plugin, BODIES);
    assert_eq!(
        (hp(&mut game, "alice"), hp(&mut game, "bob")),
        (Some(10), None)
    );

    let [alice, bob] = ["alice", "bob"].map(|name| game.runtime().entity(name).unwrap());
    game.runtime().detach(alice, "health").unwrap();
    game.runtime().attach(bob, "health", ()).unwrap();
    game.frames(1);
    assert_eq!(
        (hp(&mut game, "alice"), hp(&mut game, "bob")),
        (None, Some(10))
    );
    assert!(game.get::<Alive>("alice").is_none() && game.get::<Alive>("bob").is_some());
}

#[test]
fn it_is_written_only_when_it_has_changed() {
    let mut game = Game::start(plugin().mirror_both_ways::<Health>("health"), BODIES);
    game.app
        .init_resource::<Seen>()
        .add_systems(FixedUpdate, note_changes.after(WorldloomSystems::Step));
    game.frames(3);
    game.command("alice set hidden 1");
    game.edit("world.toml", BODIES);
    game.frames(3);
    game.command("alice set hp 4");
    game.frames(1);
    assert_eq!(game.ecs().resource::<Seen>().0, [10, 4]);
}

#[test]
fn a_one_way_mirror_is_put_back() {
    let mut game = Game::start(plugin().mirror::<Health>("health"), BODIES);
    set_hp(&mut game, 3);
    game.frames(1);
    assert_eq!(hp(&mut game, "alice"), Some(10));

    let alice = game.twin("alice");
    game.ecs().entity_mut(alice).remove::<Health>();
    game.frames(1);
    assert_eq!(hp(&mut game, "alice"), Some(10));
}

#[test]
fn only_changed_fields_are_stored_and_before_the_frame() {
    let text = format!("tick_rate = 10\ncomponents.health.every.100ms = 'hp *= 2'\n{BODIES}");
    let mut game = Game::start(plugin().mirror_both_ways::<Health>("health"), &text);
    set_hp(&mut game, 3);
    game.frames(1);
    assert_eq!(hp(&mut game, "alice"), Some(6));
    assert_eq!(game.command("alice get rate"), "0.1");
}

#[test]
fn a_refused_change_is_logged_once_and_put_back() {
    let mut game = Game::start(plugin().mirror_both_ways::<Health>("health"), BODIES);
    for _ in 0..3 {
        set_hp(&mut game, 1000);
        game.frames(1);
        assert_eq!(hp(&mut game, "alice"), Some(10));
    }
    assert_logged_once("WARN a change to `health` of `alice` is put back");
}

#[test]
fn a_change_does_not_bring_back_a_detached_component() {
    let mut game = Game::start(plugin().mirror_both_ways::<Health>("health"), BODIES);
    let alice = game.runtime().entity("alice").unwrap();
    set_hp(&mut game, 3);
    game.runtime().detach(alice, "health").unwrap();
    game.frames(1);
    assert_eq!(hp(&mut game, "alice"), None);
}

#[test]
fn a_change_by_a_host_function_is_stored() {
    let bless = |host: &mut Host| {
        host.with_ecs(|ecs| ecs.query::<&mut Health>().single_mut(ecs).unwrap().hp = 77)
    };
    let plugin = plugin()
        .mirror_both_ways::<Health>("health")
        .setup(move |builder| builder.bind("bless", bless));
    let text = format!(
        "tick_rate = 10\nfunctions.bless.host = true\ncomponents.health.every.100ms = 'bless()'\n{BODIES}"
    );
    let mut game = Game::start(plugin, &text);
    game.frames(1);
    assert_eq!(game.command("alice get hp"), "77");
}

#[test]
fn what_does_not_fit_is_logged_once_for_each_load() {
    #[derive(Component, Deserialize, PartialEq)]
    struct Small {
        hp: u8,
    }
    let plugin = plugin().mirror::<Small>("health").mirror::<Alive>("helth");
    let mut game = Game::start(plugin, BODIES);
    game.command("alice set hp 300");
    game.frames(5);
    assert!(game.get::<Small>("alice").is_none());
    assert_logged_once("ERROR cannot mirror `health`");
    assert_logged_once("did you mean `health`?");

    game.command("alice set hp 30");
    game.edit("world.toml", BODIES);
    assert_eq!(game.get::<Small>("alice").unwrap().hp, 30);
    assert_eq!(logged("did you mean `health`?"), 2);
}

#[test]
fn a_spawn_after_a_restore_is_not_the_one_that_was_undone() {
    let text = format!("{BODIES}prefabs.imp.components.health = {{}}");
    let mut game = Game::start(plugin().mirror_both_ways::<Health>("health"), &text);
    let save = game.runtime().save().unwrap();
    game.runtime().spawn("imp").unwrap();
    game.frames(1);
    let undone = game.twin("imp#1");

    game.runtime().restore(&save, Loss::Refuse).unwrap();
    game.runtime().spawn("imp").unwrap();
    game.frames(1);
    assert!(game.ecs().get_entity(undone).is_err());

    let imp = game.twin("imp#1");
    game.ecs().get_mut::<Health>(imp).unwrap().hp = 2;
    game.frames(1);
    assert_eq!(game.command("imp#1 get hp"), "2");
}

const BAGS: &str = "
tables.item = { fields.price = 1, rows = { coin = {}, pearl = {} } }
records.stack.fields = { n = 1, weight = 0.1, hidden = 0 }
records.slot.fields = { item.type = 'item', stack.type = 'stack' }
components.bag.fields = { slot.type = 'slot', grudges.type = 'map<entity, int>' }
entities.alice.components.bag.slot.stack.hidden = 7
entities.bob = {}
";

#[derive(Component, Deserialize, Serialize, Clone, Debug, PartialEq)]
struct Bag {
    slot: Slot,
    grudges: BTreeMap<worldloom::Entity, i64>,
}

#[derive(Deserialize, Serialize, Clone, Debug, PartialEq)]
struct Slot {
    item: Option<String>,
    stack: Stack,
}

#[derive(Deserialize, Serialize, Clone, Debug, PartialEq)]
struct Stack {
    n: u32,
    weight: f32,
}

#[test]
fn a_record_keeps_the_fields_that_a_system_leaves_alone() {
    let mut game = Game::start(plugin().mirror_both_ways::<Bag>("bag"), BAGS);
    let alice = game.twin("alice");
    assert_eq!(game.get::<Bag>("alice").unwrap().slot.item, None);
    let mut bag = game.ecs().get_mut::<Bag>(alice).unwrap();
    bag.slot.item = Some("pearl".to_owned());
    bag.slot.stack.n = 2;
    game.frames(1);
    assert_eq!(
        game.command("alice get slot"),
        "slot(item: pearl, stack: stack(n: 2, weight: 0.1, hidden: 7))"
    );
}

#[test]
fn a_map_keyed_by_entities_goes_both_ways() {
    let mut game = Game::start(plugin().mirror_both_ways::<Bag>("bag"), BAGS);
    let (alice, bob) = (game.twin("alice"), game.runtime().entity("bob").unwrap());
    let mut bag = game.ecs().get_mut::<Bag>(alice).unwrap();
    bag.grudges.insert(bob, 3);
    game.frames(1);
    assert_eq!(game.command("alice get grudges"), "{bob: 3}");
    assert_eq!(game.get::<Bag>("alice").unwrap().grudges, [(bob, 3)].into());

    game.command("bob despawn");
    game.frames(1);
    assert!(game.get::<Bag>("alice").unwrap().grudges.is_empty());
}

const BOG: &str = r#"
tick_rate = 10
records.gear.fields = { belt = 1, boots = 1 }
entities.alice.components = { body = {}, mired = {} }

[components.body.fields]
speed = 4.0
gear.type = "gear"
stride = { type = "float", formula = "base(speed) / 2" }

[components.mired]
fields.stacks = 1
lasts = "1s"
on_reattach = "stacks += 10"
modifies.body = { speed.times = 0.5, stride.add = 10, gear.set = "= gear(belt: 9, boots: 9)" }
"#;

#[derive(Component, Deserialize, Serialize, Clone, Debug, PartialEq)]
struct Body {
    speed: f64,
    stride: f64,
    gear: Belted,
}

#[derive(Deserialize, Serialize, Clone, Debug, PartialEq)]
struct Belted {
    belt: i64,
}

fn change_body(game: &mut Game, change: impl FnOnce(&mut Body)) {
    let alice = game.twin("alice");
    change(&mut game.ecs().get_mut::<Body>(alice).unwrap());
    game.frames(1);
}

#[test]
fn a_two_way_mirror_holds_bases_and_a_one_way_mirror_modified_values() {
    #[derive(Component, Deserialize, PartialEq)]
    struct Pace {
        speed: f64,
    }
    let plugin = plugin()
        .mirror_both_ways::<Body>("body")
        .mirror::<Pace>("body");
    let mut game = Game::start(plugin, BOG);
    change_body(&mut game, |body| body.speed += 2.0);
    change_body(&mut game, |body| body.gear.belt += 1);
    let body = game.get::<Body>("alice").unwrap();
    assert_eq!((body.speed, body.stride), (6.0, 13.0));
    assert_eq!(game.get::<Pace>("alice").unwrap().speed, 3.0);

    game.frames(10);
    assert_eq!(game.command("alice get speed"), "6.0");
    assert_eq!(game.command("alice get gear"), "gear(belt: 2, boots: 1)");
    assert_eq!(logged("is put back"), 0);
}

#[test]
fn a_change_to_a_formula_is_put_back() {
    let mut game = Game::start(plugin().mirror_both_ways::<Body>("body"), BOG);
    change_body(&mut game, |body| body.stride = 1.0);
    assert_eq!(game.get::<Body>("alice").unwrap().stride, 12.0);
    assert_logged_once("`stride` has a formula");
}

#[test]
fn a_change_is_no_second_dose() {
    #[derive(Component, Deserialize, Serialize, Clone, PartialEq)]
    struct Mired {
        stacks: i64,
    }
    let mut game = Game::start(plugin().mirror_both_ways::<Mired>("mired"), BOG);
    let alice = game.twin("alice");
    game.frames(5);
    game.ecs().get_mut::<Mired>(alice).unwrap().stacks = 2;
    game.frames(1);
    assert_eq!(game.command("alice get stacks"), "2");
    game.frames(4);
    assert!(game.get::<Mired>("alice").is_none());
}
