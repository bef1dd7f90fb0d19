//! Which entities there are after an edit.

use worldloom::{ErrorKind, Limits, Loss};

use super::{NOTHING, live};
use crate::support::{world, world_with};

const FARM: &str = r#"
components.c = { fields.n = 0, on_attach = "print('{self} starts')", on_destroy = "print('ends')" }
prefabs.hen = { components.c = {} }
entities.barn = { components.c = {}, children.door.components.c = {} }
entities.cow = { components.c = {}, count = 2 }
"#;

#[test]
fn new_entities_children_and_counts_start_as_usual() {
    let mut live = live(FARM);
    let changes = live.edit(&[
        (
            "entities.barn",
            "entities.ant.extends = 'hen'\nentities.barn",
        ),
        (
            "children.door",
            "children.loft.extends = 'hen', children.door",
        ),
        ("count = 2", "count = 3"),
    ]);
    assert_eq!(
        changes,
        ["changed: a newly declared entity starts (`ant` and 2 more)"]
    );
    assert_eq!(
        live.run(1),
        ["ant starts", "cow[2] starts", "barn/loft starts"]
    );
}

#[test]
fn a_new_entity_draws_what_it_would_have_from_the_start() {
    let roller = "components.die.methods.roll = { returns = 'float', do = 'return random()' }\n";
    let late = "entities.late.components.die = {}\n";
    let mut edited = live(roller);
    edited.edit(&[(roller, &format!("{roller}{late}"))]);
    let wanted = live(&format!("{roller}{late}")).ask("late roll");
    assert_eq!(edited.ask("late roll"), wanted);
}

#[test]
fn a_child_that_a_prefab_gains_is_given_to_its_spawns() {
    let mut live = live(FARM);
    live.ask("world spawn hen; world spawn hen; hen#1 despawn");
    live.edit(&[("hen = {", "hen = { children.egg.components.c = {},")]);
    assert_eq!(live.run(0), ["hen#2/egg starts"]);
    assert_eq!(live.ask("hen#2/egg get n; world spawn hen"), "0; hen#3");
}

#[test]
fn the_despawned_stay_gone_and_gain_no_children() {
    let mut live = live(FARM);
    live.ask("barn despawn; cow[0] despawn");
    let edits = [("children.door", "children.loft = {}, children.door")];
    assert_eq!(live.edit(&edits), NOTHING);
    assert_eq!(live.names(), ["cow[1]"]);
}

#[test]
fn was_carries_an_entity_a_child_and_a_prefab() {
    let mut live = live(FARM);
    live.ask("world spawn hen c.n=1; barn/door set n 2; cow[1] set n 3");
    let changes = live.edit(&[
        ("hen = {", "duck = { was = 'hen',"),
        ("children.door", "children.gate.was = 'door', children.gate"),
        ("cow = {", "ox = { was = 'cow',"),
    ]);
    assert_eq!(
        changes,
        [
            "changed: the prefab `hen` is now called `duck`",
            "changed: an entity is now called `gate` (`barn/door`)",
            "changed: an entity is now called `ox` (`cow[0]` and 1 more)"
        ]
    );
    assert_eq!(live.run(0), NOTHING);
    let all = "duck#1 get n; barn/gate get n; ox[1] get n; world spawn duck";
    assert_eq!(live.ask(all), "1; 2; 3; duck#2");
}

#[test]
fn what_is_no_longer_declared_vanishes_without_actions() {
    let mut live = live(FARM);
    live.ask("world spawn hen");
    assert_eq!(
        live.edit(&[("hen", "fox"), ("count = 2", "count = 1")]),
        [
            "lost: an entity that is no longer declared (`cow[1]`)",
            "lost: an entity whose prefab `hen` is no longer declared (`hen#1`)"
        ]
    );
    assert_eq!(live.run(1), NOTHING);
    assert_eq!(live.names(), ["barn", "barn/door", "cow[0]"]);
}

#[test]
fn an_entity_outlives_a_parent_that_it_was_moved_to() {
    let mut live = live(FARM);
    let [barn, door, cow] = ["barn", "barn/door", "cow[0]"].map(|it| live.game.entity(it).unwrap());
    live.game.set_parent(cow, door).unwrap();
    assert_eq!(
        live.edit(&[(", children.door.components.c = {}", "")]),
        [
            "lost: an entity that is no longer declared (`barn/door`)",
            "changed: an entity moves up, since its parent has gone (`cow[0]`)"
        ]
    );
    assert_eq!(live.game.parent(cow), Ok(Some(barn)));
}

#[test]
fn order_follows_the_files_unless_it_was_set() {
    let mut live = live(FARM);
    let cows = ["cow[0]", "cow[1]"].map(|it| live.game.entity(it).unwrap());
    live.game.set_order(cows[1], 9).unwrap();
    assert_eq!(
        live.edit(&[("count", "order = 4, count")]),
        ["changed: `order` is now 4 (`cow[0]`)"]
    );
    assert_eq!(cows.map(|cow| live.game.order(cow).unwrap()), [4, 9]);
}

#[test]
fn a_reload_whose_new_entities_halt_leaves_the_old_world_running() {
    let mut live = live(FARM);
    let (cow, save) = (live.game.entity("cow[1]").unwrap(), live.game.save());
    let mut limits = Limits::default();
    limits.steps = 1000;
    let spinner = "components.spin.on_attach = 'print(1); for i in 0..1000000000000 { }'
        entities.top.components.spin = {}";
    let new = world_with(&format!("{spinner}\n{}", live.text), limits);
    let error = live.game.reload(&new, Loss::Allow).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Halted);
    assert!(error.to_string().starts_with("world.toml:1:"), "{error}");
    assert_eq!(live.game.save(), save);
    assert_eq!(live.game.name(cow).unwrap(), "cow[1]");
    assert_eq!(live.run(1), NOTHING);
}

#[test]
fn a_world_that_fits_a_low_limit_on_steps_can_be_reloaded() {
    let text = "entities.crowd.count = 500\nentities.eye.observes = 'crowd'";
    let mut limits = Limits::default();
    limits.steps = 100;
    let tight = world_with(text, limits);
    let mut game = worldloom::Runtime::start(&tight).unwrap();
    assert_eq!(game.reload(&tight, Loss::Refuse), Ok(vec![]));
}

#[test]
fn more_entities_than_the_limit_are_refused() {
    let mut game = worldloom::Runtime::start(&world("prefabs.p = {}")).unwrap();
    (0..3).for_each(|_| _ = game.spawn("p").unwrap());
    let mut limits = Limits::default();
    limits.entities = 2;
    let error = game.reload(&world_with("prefabs.p = {}", limits), Loss::Allow);
    assert_eq!(error.unwrap_err().kind(), ErrorKind::OutOfRange);
}
