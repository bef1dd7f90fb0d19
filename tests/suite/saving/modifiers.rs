//! Modifiers, `lasts`, and fields that follow others.

use worldloom::{Limits, Loss, Runtime};

use super::{Live, NOTHING, live, unbroken};
use crate::support::world_with;

const HERO: &str = r#"
    entities.ada.components.health = {}
    entities.ada.children.ring.components.amulet = {}
    components.amulet.modifies_parent.health.most.add = 20
    [components.health.fields]
    level = 1
    most = { type = "int", formula = "40 + level * 10" }
    hp = { type = "int", default = "= most", min = 0, max = "= most" }
"#;

const BOG: &str = r#"
    entities.ada.components.body = {}
    components.body.fields.speed = 4.0
    [components.mired]
    lasts = "3s"
    modifies.body.speed.times = 0.5
    on_detach = "print('free at {time}')"
"#;

fn mired() -> Live {
    let mut live = live(BOG);
    live.ask("ada attach mired");
    live.run(2);
    live
}

#[test]
fn bases_are_saved_and_nothing_drifts() {
    let text = format!(
        "{BOG}
         every.1s = 'print(self.body.speed)'
         [entities.bob.components.walker]
         [components.walker]
         requires = 'body'
         script = 'attach mired; wait 1500ms; body.speed += 2.0; wait 3s; print(body.speed)'"
    );
    assert_eq!(
        unbroken(&text, 6),
        ["2.0", "3.0", "3.0", "free at 3s", "6.0"]
    );
}

#[test]
fn an_edited_modifier_counts_at_once() {
    let mut live = mired();
    assert_eq!(live.edit(&[("times = 0.5", "add = 3")]), NOTHING);
    assert_eq!(live.ask("ada get speed"), "7.0");
    assert_eq!(live.edit(&[("modifies.body", "# ")]), NOTHING);
    assert_eq!(live.ask("ada get speed"), "4.0");
}

#[test]
fn a_buff_ends_on_time_through_a_reload() {
    let mut live = mired();
    assert_eq!(
        live.edit(&[("\"3s\"", "'9s'"), ("speed = 4.0", "speed = 6.0")])
            .len(),
        1
    );
    assert_eq!(live.ask("ada get speed"), "3.0");
    assert_eq!(live.run(1), ["free at 3s"]);
    assert_eq!(live.ask("ada get speed"), "6.0");
}

#[test]
fn a_buff_that_a_reload_takes_away_leaves_the_base() {
    let mut live = mired();
    assert_eq!(
        live.edit(&[("mired", "other")]),
        ["lost: the component `mired`, which is no longer declared (`ada`)"]
    );
    assert_eq!(live.ask("ada get speed"), "4.0");
    assert_eq!(live.run(5), NOTHING);
}

#[test]
fn lasts_can_be_lost_and_gained() {
    let mut live = mired();
    assert_eq!(
        live.edit(&[("lasts", "# lasts")]),
        ["changed: `mired` has lost its `lasts`, and stays (`ada`)"]
    );
    assert_eq!(live.run(5), NOTHING);
    assert_eq!(
        live.edit(&[("# lasts", "lasts")]),
        ["changed: `mired` has gained a `lasts`, which counts from now (`ada`)"]
    );
    assert_eq!(live.run(5), ["free at 10s"]);
}

#[test]
fn what_has_worn_off_is_not_given_again() {
    let text = BOG.replace(
        "components.body = {}",
        "components = { body = {}, mired = {} }",
    );
    assert_eq!(unbroken(&text, 8), ["free at 3s"]);
}

#[test]
fn a_value_is_not_clamped_while_its_range_is_being_put_back() {
    let mut live = live(HERO);
    assert_eq!(live.edit(&[]), NOTHING);
    assert_eq!(live.ask("ada get hp"), "70");
    // The old child goes, and the new one starts only after all else is back.
    let changes = live.edit(&[("children.ring", "children.chain")]);
    assert_eq!(changes.len(), 2, "{changes:?}");
    assert_eq!(live.ask("ada get hp"), "70");
}

#[test]
fn a_range_that_stays_narrow_clamps() {
    let mut live = live(HERO);
    assert_eq!(
        live.edit(&[("add = 20", "add = 5")]),
        ["changed: `health.hp` is clamped to its new range (`ada`)"]
    );
    assert_eq!(live.edit(&[("add = 5", "add = 20")]), NOTHING);
    assert_eq!(live.ask("ada get hp"), "55");
    assert_eq!(live.edit(&[(", max = \"= most\"", "")]), NOTHING);
    assert_eq!(live.ask("ada set hp 99; ada get hp"), "99");
}

#[test]
fn a_max_that_has_passed_the_min_changes_nothing() {
    let mut live = live(&HERO.replace("min = 0", "min = 45"));
    live.ask("ada set level -3");
    assert_eq!(live.edit(&[]), NOTHING);
    assert_eq!(live.ask("ada get hp"), "30");
}

#[test]
fn a_default_is_followed_only_by_what_is_new_or_untouched() {
    let mut live = live(&format!("{HERO}mana = 1\nrage = 1"));
    live.ask("ada set hp 0; ada set rage 2");
    let follower = "{ type = 'int', default = '= most' }";
    let changes = live.edit(&[
        (
            "mana = 1",
            &format!("mana = {follower}\nshield = {follower}"),
        ),
        ("rage = 1", &format!("rage = {follower}")),
    ]);
    assert_eq!(
        changes,
        [
            "changed: `health.mana` takes its new value from the files (`ada`)",
            "changed: `health.shield` is new (`ada`)"
        ]
    );
    live.ask("ada set level 5");
    let asked = "ada get hp; ada get mana; ada get shield; ada get rage";
    assert_eq!(live.ask(asked), "0; 70; 70; 2");
}

#[test]
fn a_component_that_is_added_follows_its_defaults() {
    let mut live = live(&HERO.replace("entities.ada.components", "# "));
    live.edit(&[("# .health", "entities.ada.components.health")]);
    assert_eq!(live.ask("ada get hp"), "70");
}

#[test]
fn a_formula_is_no_part_of_the_state() {
    let mut live = live(&format!("{HERO}armour = 1\npower = 1"));
    live.ask("ada set power 9");
    let (save, formula) = (live.game.save(), "{ type = 'int', formula = 'level * 2' }");
    let added = format!("level = 1\nspare = {formula}");
    assert_eq!(
        live.edit(&[("level = 1", &added), ("40 +", "50 +")]),
        NOTHING
    );
    assert_eq!(live.game.save(), save);
    assert_eq!(live.ask("ada get most; ada get hp"), "80; 70");

    let changes = live.edit(&[
        ("armour = 1", &format!("armour = {formula}")),
        ("power = 1", &format!("power = {formula}")),
    ]);
    assert_eq!(
        changes,
        [
            "changed: `health.armour` now has a formula (`ada`)",
            "lost: the value of `health.power`, which now has a formula (`ada`)"
        ]
    );
    assert_eq!(
        live.edit(&[(&format!("power = {formula}"), "power = 3")]),
        ["changed: `health.power` is new (`ada`)"]
    );
    assert_eq!(live.ask("ada get armour; ada get power"), "2; 3");
}

#[test]
fn working_out_a_grown_world_is_not_held_to_one_frames_steps() {
    let text = r#"
        entities.nest.components.nest = {}
        components.nest.update = "spawn egg"
        prefabs.egg.components.egg = {}
        components.egg.fields.n = 100
        components.egg.fields.size = { type = "int", formula = "len([i for i in 0..n])" }
    "#;
    let mut limits = Limits::default();
    (limits.steps, limits.steps_per_entity) = (1000, 1);
    let world = world_with(text, limits);
    let mut game = Runtime::start(&world).unwrap();
    (0..50).for_each(|_| game.step().unwrap());
    assert_eq!(game.reload(&world, Loss::Refuse).unwrap(), []);
}

const FAULTY: &str = r#"
    entities.e = { components.c = {}, children.kid.components.gear = {} }
    components.gear = { fields.n = 0, modifies_parent.c.v.add = "1 // n" }
    [components.c]
    fields.n = 0
    fields.f = { type = "int", formula = "1 // n" }
    fields.v = { default = 1, min = "= 1 // n", max = "= 9 // n" }
    states.s.modifies.c.f.add = "2 // n"
"#;

#[test]
fn a_fault_is_reported_again_only_after_it_has_gone() {
    let text = format!("{FAULTY}after.2s = 'n = 1'\nafter.4s = 'n = 0'");
    assert_eq!(unbroken(&text, 6).len(), 4);
}

#[test]
fn only_a_fault_that_an_edit_brings_is_reported() {
    let mut live = live(FAULTY);
    live.edit(&[
        ("fields.f = {", "fields.g = { was = 'f',"),
        ("c.f.add", "c.g.add"),
    ]);
    assert_eq!(live.run(1), NOTHING);
    live.edit(&[("\"2 // n\"", "'2 + n'")]);
    assert_eq!(live.run(1), NOTHING);
    live.edit(&[("'2 + n'", "'3 // n'")]);
    let told = live.run(1);
    assert!(told.len() == 1 && told[0].contains("zero"), "{told:?}");
}
