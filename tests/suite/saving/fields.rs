//! What fields and globals hold after an edit.

use super::{NOTHING, live};

const PACK: &str = r#"
components.beast.fields.hp = 1
prefabs.animal.components.beast.hp = 10
prefabs.canine.extends = "animal"
prefabs.wolf.extends = "canine"
entities.old = { extends = "wolf", count = 2 }
entities.own = { extends = "wolf", components.beast.hp = 3 }
"#;

#[test]
fn a_grandparents_value_reaches_those_that_had_not_changed_it() {
    let mut live = live(PACK);
    live.ask("world spawn wolf; world spawn wolf beast.hp=4; old[1] set hp 7");
    assert_eq!(
        live.edit(&[("hp = 10", "hp = 20")]),
        ["changed: `beast.hp` takes its new value from the files (`old[0]` and 1 more)"]
    );
    let all = "old[0] get hp; old[1] get hp; own get hp; wolf#1 get hp; wolf#2 get hp";
    assert_eq!(live.ask(all), "20; 7; 3; 20; 4");
}

#[test]
fn an_edit_that_reaches_no_state_lists_nothing() {
    let mut live = live(PACK);
    let hash = live.game.state_hash();
    let edits = [("fields.hp = 1\n", "fields.hp = 2 # unused\n\n")];
    assert_eq!(live.edit(&edits), NOTHING);
    assert_eq!(live.game.state_hash(), hash);
}

#[test]
fn was_carries_a_field_and_a_global() {
    let mut live = live(&format!("globals.score = 0{PACK}"));
    live.ask("own set hp 5; world set score 8");
    let changes = live.edit(&[
        ("fields.hp = 1", "fields.life = { default = 1, was = 'hp' }"),
        ("beast.hp", "beast.life"),
        ("score = 0", "points = { default = 0, was = 'score' }"),
    ]);
    assert_eq!(
        changes,
        [
            "changed: the field `hp` of `beast` is now called `life`",
            "changed: the field `score` of `world` is now called `points`"
        ]
    );
    assert_eq!(live.ask("own get life; world get points"), "5; 8");
}

#[test]
fn a_name_comes_before_a_was() {
    let mut live = live("globals.a = 0");
    live.ask("world set a 5");
    let edits = [(
        "globals.a",
        "globals.b = { default = 1, was = 'a' }\nglobals.a",
    )];
    assert_eq!(live.edit(&edits), ["changed: `world.b` is new"]);
    assert_eq!(live.ask("world get a; world get b"), "5; 1");
}

#[test]
fn a_removed_field_is_a_loss() {
    let mut live = live("components.c.fields.old = 1\nentities.e.components.c = {}");
    assert_eq!(
        live.edit(&[("old = 1", "new = 2")]),
        [
            "changed: `c.new` is new (`e`)",
            "lost: the field `c.old`, which is no longer declared (`e`)"
        ]
    );
    assert_eq!(live.ask("e get new"), "2");
}

#[test]
fn an_int_becomes_a_float() {
    let mut live = live("globals = { n = { type = 'int' }, all = { type = 'list<int>' } }");
    live.ask("world set n 3; world set all [1, 2]");
    assert_eq!(
        live.edit(&[("int", "float")]),
        [
            "changed: `world.n` is now a `float`",
            "changed: `world.all` is now a `list<float>`"
        ]
    );
    assert_eq!(live.ask("world get n; world get all"), "3.0; [1.0, 2.0]");
}

#[test]
fn a_value_is_clamped_to_a_new_range() {
    let mut live =
        live("globals.a = { default = 5, max = 99 }\nglobals.b = { default = 5, max = 99 }");
    live.ask("world set a 50; world set b 6");
    assert_eq!(
        live.edit(&[("99", "9")]),
        ["changed: `world.a` is clamped to its new range"]
    );
    assert_eq!(live.ask("world get a; world get b"), "9; 6");
}

#[test]
fn another_type_resets_a_field_which_is_a_loss_only_if_it_had_changed() {
    let mut live = live("globals = { moved = 0.5, still = 0.5 }");
    live.ask("world set moved 2.0");
    assert_eq!(
        live.edit(&[("0.5", "7")]),
        [
            "lost: the value of `world.moved`, which does not fit the type `int`",
            "changed: `world.still` takes its new value from the files"
        ]
    );
    assert_eq!(live.ask("world get moved; world get still"), "7; 7");
}

#[test]
fn enum_values_go_by_name() {
    let mut live = live(
        "enums.mood = ['calm', 'sad', 'glad']
         globals = { a.type = 'mood', b.type = 'mood', seen.type = 'map<mood, int>' }
         functions.see = \"world.seen['sad'] = 1; world.seen['calm'] = 2\"",
    );
    live.ask("world set a glad; world set b sad; world see");
    let all = "world get a; world get b; world get seen";
    assert_eq!(
        live.edit(&[("'calm', 'sad', 'glad'", "'glad', 'sad', 'calm'")]),
        NOTHING
    );
    assert_eq!(live.ask(all), "glad; sad; {sad: 1, calm: 2}");

    live.ask("world set b glad; world set a calm");
    assert_eq!(
        live.edit(&[("'glad', 'sad', 'calm'", "'sad', 'calm'")]),
        ["lost: the value of `world.b`, which does not fit the type `mood`"]
    );
    assert_eq!(live.ask(all), "calm; sad; {sad: 1, calm: 2}");
    assert_eq!(
        live.edit(&[("'calm'", "'wild'")]),
        [
            "lost: the value of `world.a`, which does not fit the type `mood`",
            "lost: `calm` in `world.seen`, which is no longer declared"
        ]
    );
    assert_eq!(live.ask(all), "sad; sad; {sad: 1}");
}

#[test]
fn a_field_can_be_given_an_entity_that_is_new() {
    let mut live = live("globals.boss = { type = 'entity' }\nentities.a = {}");
    let edits = [("'entity' }", "'entity', default = 'b' }\nentities.b = {}")];
    assert_eq!(
        live.edit(&edits),
        [
            "changed: a newly declared entity starts (`b`)",
            "changed: `world.boss` takes its new value from the files"
        ]
    );
    assert_eq!(live.ask("world get boss"), "b");
}
