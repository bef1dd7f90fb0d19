//! Completing partial terminal lines.

use proptest::prelude::*;
use worldloom::{Runtime, World};

const WORLD: &str = r#"
enums.Mood = ["happy", "hangry", "sad"]
globals.score = 0
messages.Hit.fields = { damage = 1, mood = { type = "Mood" } }
functions.reset = { params = ["hard: bool"], do = "world.score = 0" }
functions.tick = { do = "world.score += 1" }
schedules = [{ call = "tick", every = "1s" }]
prefabs.cub.components.health = {}

[components.health]
fields = { hp = 5, level = 1, mood = { type = "Mood" }, "größe" = 1 }
methods.heal = { params = ["amount: int", "by: entity"], do = "hp += amount" }
methods.greet = { params = ["whom: list<entity>"], do = "print(whom)" }

[components.guard]
fields.level = 1
initial = "idle"
states = { idle = {}, alert = {} }

[entities]
alice = { components = { health = {}, guard = {} }, children.sword = {} }
"éloïse".components.health = {}
"#;

fn game() -> Runtime {
    Runtime::start(&crate::support::world(WORLD)).unwrap()
}

/// The completions, each as the text that it would leave in place of the last word.
fn endings<S>(game: &Runtime<S>, partial: &str) -> String {
    let found = game.complete(partial);
    let kept = partial[..found.start].rsplit(' ').next().unwrap();
    let words = found.words.iter().map(|word| format!("{kept}{word}"));
    words.collect::<Vec<String>>().join(" ")
}

#[track_caller]
fn check<S>(game: &Runtime<S>, cases: &[(&str, &str)]) {
    for (partial, expected) in cases {
        assert_eq!(endings(game, partial), *expected, "after `{partial}`");
    }
}

#[test]
fn objects_commands_attributes_and_values() {
    let cases = [
        ("", "alice alice/sword world éloïse"),
        ("  alice/", "alice/sword"),
        ("@a", "@alice @alice/sword"),
        ("@w", ""),
        ("alice g", "get goto greet"),
        ("world re", "reset resume"),
        ("alice s", "send set set_speed show speed_of"),
        ("world reset ", "false true"),
        ("world get ", "score"),
        ("world cancel ", "1"),
        ("alice get h", "health.level hp"),
        ("alice get l", ""),
        ("alice get health.h", "health.hp"),
        ("alice set mood ha", "hangry happy"),
        ("alice set mood happy ", ""),
        ("alice heal ", ""),
        ("alice heal 5 n", "none"),
        ("alice greet alice éloïse al", "alice alice/sword"),
        ("alice goto ", "guard"),
        ("alice goto guard ", "alert idle"),
        ("alice detach ", "guard health"),
        ("nobody ", ""),
    ];
    check(&game(), &cases);
}

#[test]
fn fields_are_named_once_and_only_where_they_belong() {
    let cases = [
        ("alice send ", "Hit"),
        ("alice send Hit ", "damage= mood="),
        ("alice send Hit damage=2 ", "mood="),
        ("world broadcast Hit mood=s", "mood=sad"),
        ("alice attach health mo", "mood="),
        ("world spawn c", "cub"),
        ("world spawn cub h", "hp="),
        ("world spawn cub health.mood=s", "health.mood=sad"),
        ("x=al", ""),
        ("alice set mood x=ha", ""),
    ];
    check(&game(), &cases);
}

#[test]
fn accents_quotes_brackets_and_comments() {
    let cases = [
        ("é", "éloïse"),
        ("éloïse get grö", "größe"),
        ("'éloïse' get grö", "größe"),
        ("alice set mood \"s", "\"sad\""),
        ("alice send Hit mood='s", "mood='sad'"),
        ("alice greet 'some al", ""),
        ("alice greet [alice, al", "alice alice/sword"),
        ("alice greet (", ""),
        ("alice # ", ""),
        ("alice # g", ""),
        ("# al", ""),
    ];
    check(&game(), &cases);
    assert_eq!(
        game().complete("éloïse\u{a0}sh").start,
        "éloïse\u{a0}".len()
    );
}

const DATA: &str = r#"
tables.item = { fields.price = 1, rows = { coin = {}, pearl = {} } }
records.drop.fields = { item.type = "item", weight = 1, "größe" = false }
prefabs = { wolf.components.health = {}, rock = {} }
components = { health = {}, keyed.fields.code = { type = "int", required = true } }
messages.Found.fields.drop.type = "drop"
functions.rake = { params = ["n: int", "drops: list<drop>"], do = "print(drops)" }

[globals]
held.type = "item"
pet.type = "prefab<health>"
curse.type = "component"
drop.type = "drop"
loot.type = "map<item, list<drop>>"
"#;

#[test]
fn rows_prefabs_components_and_the_inside_of_a_record() {
    let cases = [
        ("world set held ", "coin none pearl"),
        ("world set pet ", "none wolf"),
        ("world set curse ", "health none"),
        ("world set drop ", "drop("),
        ("world set drop '", ""),
        ("world set drop drop(i", "drop(item:"),
        ("world set drop drop(item: ", "coin none pearl"),
        ("world set drop drop(item:p", "drop(item:pearl"),
        ("world set drop drop(item: coin, ", "größe: weight:"),
        ("world set drop drop(größe: t", "true"),
        ("world set drop drop(item: coin)", ""),
        ("world set drop other(", ""),
        ("world set loot { ", "coin pearl"),
        (
            "world set loot {coin: [], pearl: [drop(), drop(item: c",
            "coin",
        ),
        (
            "world broadcast Found drop=drop(item=c",
            "drop=drop(item=coin",
        ),
        ("world rake 1 ", "drop("),
        ("world rake 1 [d", "[drop("),
        ("world rake 1 drop() drop(w", "drop(weight:"),
    ];
    check(
        &Runtime::start(&crate::support::world(DATA)).unwrap(),
        &cases,
    );
}

#[test]
fn any_partial_value_is_safe_and_is_only_extended() {
    let game = Runtime::start(&crate::support::world(DATA)).unwrap();
    let pieces =
        r#"world (set loot |set drop |rake 1 )(drop\(|item|größe|coin|[ :,=#'\[\]{}()]){0,10}"#;
    let mut runner = proptest::test_runner::TestRunner::deterministic();
    let outcome = runner.run(&pieces, |partial| {
        let found = game.complete(&partial);
        let typed = &partial[found.start..];
        prop_assert!(found.words.iter().all(|word| word.starts_with(typed)));
        Ok(())
    });
    outcome.unwrap();
}

#[test]
fn what_is_offered_follows_the_world() {
    let mut game = game();
    for line in ["world spawn cub", "éloïse despawn", "alice detach health"] {
        game.command(line).unwrap();
    }
    let cases = [
        ("", "alice alice/sword cub#1 world"),
        ("cub#1 he", "heal"),
        ("alice he", ""),
        ("alice get ", "level"),
    ];
    check(&game, &cases);
}

#[test]
fn the_games_own_commands_and_attributes() {
    let mut game = Runtime::builder(&crate::support::world(WORLD), false)
        .register_command("camera", "follow", |_: &mut bool, _: worldloom::Entity| {})
        .register_command("alice", "glow", |_: &mut bool, _: bool| {})
        .register_attribute(
            "camera",
            "shaky",
            |it| *it,
            |it: &mut bool, to: bool| *it = to,
        )
        .start()
        .unwrap();
    let cases = [
        ("c", "camera"),
        ("camera ", "follow get set show"),
        ("camera follow é", "éloïse"),
        ("camera get ", "shaky"),
        ("camera get shaky ", ""),
        ("camera set shaky t", "true"),
        ("alice g", "get glow goto greet"),
        ("alice glow f", "false"),
    ];
    check(&game, &cases);
    game.unregister_object("camera");
    check(&game, &[("c", ""), ("camera ", "")]);
}

#[test]
fn a_crowd_hides_nobody() {
    let crowded = "prefabs.rat = {}
entities.wolf = { count = 50000, children.tail = {} }
entities.zebra = {}";
    let mut game = Runtime::start(&crate::support::world(crowded)).unwrap();
    for _ in 0..1500 {
        game.command("world spawn rat").unwrap();
    }
    game.command("wolf[0] despawn").unwrap();
    let everybody = "rat#1 rat#2 wolf[1] wolf[1]/tail wolf[2] wolf[2]/tail world zebra";
    let cases = [
        ("", everybody),
        ("wolf[49999", "wolf[49999] wolf[49999]/tail"),
        ("wolf[49999] sh", "show"),
        ("rat#150", "rat#150 rat#1500"),
    ];
    check(&game, &cases);
    assert_eq!(game.complete("wolf[").words.len(), 1000);
}

#[test]
fn any_partial_line_is_safe_and_is_only_extended() {
    let world: World = crate::support::world(WORLD);
    let game = Runtime::start(&world).unwrap();
    let pieces =
        "(alice |world |éloïse |set |send |spawn |Hit |cub |mood|[ =#@'\"é\\[\\](\u{a0}h]){0,8}";
    let mut runner = proptest::test_runner::TestRunner::deterministic();
    let outcome = runner.run(&pieces, |partial| {
        let found = game.complete(&partial);
        let typed = &partial[found.start..];
        prop_assert!(found.words.iter().all(|word| word.starts_with(typed)));
        Ok(())
    });
    outcome.unwrap();
}
