//! Bases, formulas and ranges that move, from the game and from the terminal.

use std::time::Duration;

use serde_json::{Value, json};
use worldloom::{Entity, ErrorKind, Runtime};

use super::{refused, start};
use crate::support::lines;

const BOG: &str = r#"
tick_rate = 10
prefabs.imp.components.health = {}
entities.ada.components = { body = {}, health = {}, mired = {} }

[components.body.fields]
speed = 4.0
title = "Ada"
path = { type = "list<int>", default = [1] }

[components.health.fields]
level = 1
floor = 0
max_hp = { type = "int", formula = "40 + level * 10" }
hp = { type = "int", default = "= max_hp", min = "= floor", max = "= max_hp" }

[components.mired]
fields.stacks = 1
lasts = "3s"
on_reattach = "print('again')"
modifies.body = { speed.times = "pow(0.5, stacks)", title.set = "= 'Muddy {stacks}'", path.set = [2, 3] }
modifies.health.max_hp.add = 5
"#;

fn bog() -> (Runtime, Entity) {
    let game = start(BOG);
    let ada = game.entity("ada").unwrap();
    (game, ada)
}

#[test]
fn a_read_has_the_modifiers_and_a_write_is_to_the_base() {
    let (mut game, ada) = bog();
    let speed = game.field::<f64>("body.speed").unwrap();
    game.set(ada, speed, 10.0).unwrap();
    assert_eq!(game.get(ada, speed), Ok(5.0));
    assert_eq!(game.get_base(ada, speed), Ok(10.0));
    assert_eq!(game.iter(speed).unwrap().collect::<Vec<_>>(), [(ada, 5.0)]);
    game.command("ada set speed 6").unwrap();

    let modified = json!({ "speed": 3.0, "title": "Muddy 1", "path": [2, 3] });
    assert_eq!(game.extract::<Value>(ada, "body"), Ok(modified));
    let bases = json!({ "speed": 6.0, "title": "Ada", "path": [1] });
    assert_eq!(game.extract_base::<Value>(ada, "body"), Ok(bases));
    let title = game.field::<String>("body.title").unwrap();
    assert_eq!(game.get_base(ada, title).unwrap(), "Ada");
    let max_hp = game.field::<i64>("health.max_hp").unwrap();
    assert_eq!(game.get(ada, max_hp), Ok(55));
    assert_eq!(game.get_base(ada, max_hp), Ok(50));
}

#[test]
fn a_formula_takes_no_value_by_any_way() {
    let (mut game, ada) = bog();
    let health = game.world().component("health").unwrap();
    let formulas = health.fields().filter(|field| field.has_formula());
    assert_eq!(formulas.map(|it| it.name()).collect::<Vec<_>>(), ["max_hp"]);

    let max_hp = game.field::<i64>("health.max_hp").unwrap();
    let (given, kind) = (json!({ "level": 2, "max_hp": 9 }), ErrorKind::Refused);
    let mut reasons = vec![
        refused(&mut game, kind, |game| game.set(ada, max_hp, 9)),
        refused(&mut game, kind, |it| it.set_fields(ada, "health", &given)),
        refused(&mut game, kind, |game| game.attach(ada, "health", &given)),
        refused(&mut game, kind, |game| {
            game.spawn_with("imp", None, json!({ "health": given }))
        }),
    ];
    for line in [
        "ada set max_hp 9",
        "ada attach health max_hp=9",
        "world spawn imp health.max_hp=9",
    ] {
        let command = |game: &mut Runtime| game.command(line);
        reasons.push(refused(&mut game, ErrorKind::Command, command));
    }
    let expected = "`max_hp` has a formula, so it cannot be given a value";
    assert_eq!(reasons, [expected; 7]);
}

#[test]
fn a_formula_is_not_offered_for_writing() {
    let (game, _) = bog();
    assert_eq!(game.complete("ada get ma").words, ["max_hp"]);
    for start in ["ada set ", "ada attach health ", "world spawn imp "] {
        let words = game.complete(start).words.join(" ");
        assert!(
            words.contains("level") && !words.contains("max_hp"),
            "{words}"
        );
    }
}

#[test]
fn a_write_must_be_within_the_present_range() {
    let (mut game, ada) = bog();
    let (hp, kind) = (
        game.field::<i64>("health.hp").unwrap(),
        ErrorKind::OutOfRange,
    );
    game.set(ada, hp, 55).unwrap();
    let given = json!({ "floor": 1, "hp": 56 });
    let reasons = [
        refused(&mut game, kind, |game| game.set(ada, hp, 56)),
        refused(&mut game, kind, |it| it.set_fields(ada, "health", given)),
        refused(&mut game, ErrorKind::Command, |it| {
            it.command("ada set hp 56")
        }),
    ];
    assert_eq!(reasons, ["56 is above the maximum of `hp`, which is 55"; 3]);
    let why = refused(&mut game, kind, |game| game.set(ada, hp, -1));
    assert_eq!(why, "-1 is below the minimum of `hp`, which is 0");

    game.command("ada set level 2").unwrap();
    game.command("ada set hp 65").unwrap();
    // With the minimum past the maximum, only the maximum is left.
    game.command("ada set floor 100").unwrap();
    game.set(ada, hp, 65).unwrap();
    refused(&mut game, kind, |game| game.set(ada, hp, 100));
}

#[test]
fn a_value_for_a_spawn_is_clamped_to_a_moving_range() {
    let (mut game, _) = bog();
    let given = json!({ "health": { "hp": 90, "level": 2 } });
    let imp = game.spawn_with("imp", None, given).unwrap();
    assert_eq!(
        game.get(imp, game.field::<i64>("health.hp").unwrap()),
        Ok(60)
    );
}

#[test]
fn set_fields_is_no_second_dose_and_attach_is() {
    let (mut game, ada) = bog();
    game.advance(Duration::from_millis(200)).unwrap();
    game.set_fields(ada, "mired", json!({ "stacks": 2 }))
        .unwrap();
    assert_eq!(game.command("ada get speed").unwrap().unwrap(), "1.0");
    assert_eq!(
        game.remaining(ada, "mired"),
        Ok(Duration::from_millis(2800))
    );
    assert!(lines(&mut game).is_empty());

    game.attach(ada, "mired", ()).unwrap();
    assert_eq!(game.remaining(ada, "mired"), Ok(Duration::from_secs(3)));
    assert_eq!(lines(&mut game), ["again"]);

    game.detach(ada, "mired").unwrap();
    assert_eq!(game.remaining(ada, "mired"), Ok(Duration::ZERO));
    let store = |game: &mut Runtime| game.set_fields(ada, "mired", ());
    refused(&mut game, ErrorKind::MissingComponent, store);
}

#[test]
fn show_changes_nothing_and_reports_no_fault() {
    let faulty = "[components.cursed]\nfields.n = 0\nmodifies.body.speed.add = '1 // n'";
    let mut game = start(&format!("{BOG}{faulty}"));
    game.command("ada attach cursed").unwrap();
    assert_eq!(game.events().count(), 1);
    let before = game.state_hash();
    let shown = game.command("ada show").unwrap().unwrap();
    assert!(shown.contains("from mired") && !shown.contains("from cursed"));
    assert_eq!((game.events().count(), game.state_hash()), (0, before));
}
