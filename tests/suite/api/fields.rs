//! Typed fields, globals and extraction.

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::time::Duration;

use serde::Deserialize;
use serde_json::json;
use worldloom::ErrorKind::{MissingComponent, OutOfRange, UnknownName, WrongType};
use worldloom::{Entity, Runtime, ValueType};

use super::{refused, start};
use crate::support::lines;

const WORLD: &str = "
enums.mood = ['calm', 'wild']
constants.gravity = 9.5
globals.score = { default = 0, max = 9 }
entities.a.components.c = {}
entities.b.components.c.hp = 2
entities.rock = {}
[components.c]
initial = 'well'
states.well.always = { if = 'hp == 0', to = 'down' }
states.down.enter = 'print(\"{self} is down\")'
[components.c.fields]
hp = { default = 10, min = 0, max = 300, on_set = 'print(hp)' }
lit = false
speed = 0.5
title = 'sir'
mood.type = 'mood'
rest = '2s'
at.type = 'vec2'
up.type = 'vec3'
friend.type = 'entity'
marks.type = 'list<float>'
likes.type = 'map<mood, int>'
";

#[track_caller]
fn assert_stored<T: ValueType + Clone + Debug + PartialEq>(
    game: &mut Runtime,
    (name, value): (&str, T),
    shown: &str,
) {
    let (a, field) = (
        game.entity("a").unwrap(),
        game.field(&format!("c.{name}")).unwrap(),
    );
    game.set(a, field, value.clone()).unwrap();
    assert_eq!(game.get(a, field), Ok(value.clone()));
    assert_eq!(game.iter(field).unwrap().next(), Some((a, value)));
    assert_eq!(
        game.command(format!("a get {name}")).unwrap().unwrap(),
        shown
    );
}

#[test]
fn every_type_is_written_read_and_iterated() {
    let game = &mut start(WORLD);
    let b = game.entity("b").unwrap();
    assert_stored(game, ("hp", 300), "300");
    assert_stored(game, ("lit", true), "true");
    assert_stored(game, ("speed", -1.5_f64), "-1.5");
    assert_stored(game, ("speed", 0.25_f32), "0.25");
    assert_stored(game, ("title", "dame".to_owned()), "dame");
    assert_stored(game, ("mood", "wild".to_owned()), "wild");
    assert_stored(game, ("rest", Duration::from_micros(1500)), "0.0015s");
    assert_stored(game, ("at", [1.0_f32, 2.0]), "(1.0, 2.0)");
    assert_stored(game, ("up", [1.0_f64, 2.0, 3.0]), "(1.0, 2.0, 3.0)");
    assert_stored(game, ("friend", b), "b");
    assert_stored(game, ("friend", None::<Entity>), "none");
    assert_stored(game, ("marks", vec![1.0, 2.5]), "[1.0, 2.5]");
    assert_stored(
        game,
        ("likes", BTreeMap::from([("wild".to_owned(), 1)])),
        "{wild: 1}",
    );
    assert_eq!(lines(game), [""; 0]);
}

#[test]
fn a_write_is_seen_by_always_in_the_next_frame() {
    let mut game = start(WORLD);
    (0..3).for_each(|_| game.step().unwrap());
    game.set(game.entity("b").unwrap(), game.field("c.hp").unwrap(), 0)
        .unwrap();
    assert_eq!(lines(&mut game), [""; 0]);
    game.step().unwrap();
    assert_eq!(lines(&mut game), ["b is down"]);
}

#[test]
fn iteration_leaves_out_the_removed_and_none() {
    let mut game = start(WORLD);
    let (a, b) = (game.entity("a").unwrap(), game.entity("b").unwrap());
    let friend = game.field::<Entity>("c.friend").unwrap();
    game.set(b, friend, a).unwrap();
    assert!(game.iter(friend).unwrap().eq([(b, a)]));
    game.despawn(a).unwrap();
    assert!(
        game.iter(game.field::<i64>("c.hp").unwrap())
            .unwrap()
            .eq([(b, 2)])
    );
    refused(&mut game, WrongType, |game| game.get(b, friend));
}

#[test]
fn wrong_names_types_and_values_are_refused() {
    fn set<T: ValueType>(game: &mut Runtime, path: &str, value: T) -> Result<(), worldloom::Error> {
        game.set(game.entity("a")?, game.field(path)?, value)
    }
    let game = &mut start(WORLD);
    let why = refused(game, UnknownName, |game| set(game, "c.sped", 1.0));
    assert_eq!(why, "there is no field `sped`; did you mean `speed`?");
    refused(game, UnknownName, |game| set(game, "hp", 1));
    refused(game, UnknownName, |game| set(game, "d.hp", 1));
    refused(game, UnknownName, |game| {
        set(game, "c.mood", "sad".to_owned())
    });
    refused(game, UnknownName, |game| {
        set(game, "c.likes", BTreeMap::from([("x".to_owned(), 1)]))
    });
    let why = refused(game, WrongType, |game| set(game, "c.hp", 1.0));
    assert_eq!(why, "`hp` is of type `int`, not `float`");
    refused(game, WrongType, |game| set(game, "c.marks", vec![1]));
    refused(game, OutOfRange, |game| set(game, "c.hp", -1));
    refused(game, OutOfRange, |game| set(game, "c.hp", 301));
    refused(game, OutOfRange, |game| set(game, "c.speed", f32::NAN));
    refused(game, OutOfRange, |game| {
        set(game, "c.at", [0.0, f64::INFINITY])
    });
    refused(game, OutOfRange, |game| {
        set(game, "c.marks", vec![1.0, f64::NAN])
    });
    refused(game, OutOfRange, |game| set(game, "c.rest", Duration::MAX));
    let (rock, hp) = (game.entity("rock").unwrap(), game.field("c.hp").unwrap());
    refused(game, MissingComponent, |game| game.get(rock, hp));
    refused(game, MissingComponent, |game| game.set(rock, hp, 1));
}

#[test]
fn globals_and_constants() {
    let game = &mut start(WORLD);
    game.set_global("score", 9).unwrap();
    assert_eq!(
        (game.global("score"), game.global("gravity")),
        (Ok(9), Ok(9.5))
    );
    refused(game, OutOfRange, |game| game.set_global("score", 10));
    refused(game, WrongType, |game| game.set_global("score", true));
    refused(game, WrongType, |game| game.global::<bool>("gravity"));
    refused(game, UnknownName, |game| game.set_global("gravity", 1.0));
    refused(game, UnknownName, |game| game.global::<i64>("scor"));
}

#[test]
fn serde_types_go_in_and_come_out() {
    #[derive(Debug, Deserialize, PartialEq)]
    #[serde(rename_all = "lowercase")]
    enum Mood {
        Calm,
        Wild,
    }
    #[derive(Debug, Deserialize, PartialEq)]
    struct Part {
        hp: u8,
        mood: Mood,
        rest: Duration,
        at: (f32, f32),
        friend: Option<Entity>,
    }
    let game = &mut start(WORLD);
    let (a, b) = (game.entity("a").unwrap(), game.entity("b").unwrap());
    let given = json!({ "mood": "wild", "rest": "1min", "at": { "y": 2, "x": 1 }, "friend": "b" });
    game.attach(a, "c", given).unwrap();
    let (rest, friend) = (Duration::from_secs(60), Some(b));
    let expected = Part {
        hp: 10,
        mood: Mood::Wild,
        rest,
        at: (1.0, 2.0),
        friend,
    };
    assert_eq!(game.extract(a, "c"), Ok(expected));
    game.attach(a, "c", json!({ "hp": 300 })).unwrap();
    let why = refused(game, WrongType, |game| game.extract::<Part>(a, "c"));
    assert!(why.starts_with("in `hp`: "), "{why}");
    refused(game, UnknownName, |game| game.extract::<Part>(a, "d"));
}

#[test]
fn serde_values_that_do_not_fit_are_refused_whole() {
    let game = &mut start(WORLD);
    let a = game.entity("a").unwrap();
    for (kind, name, value) in [
        (WrongType, "hp", json!(1.5)),
        (WrongType, "rest", json!(2)),
        (WrongType, "rest", json!("soon")),
        (WrongType, "at", json!([1, 2, 3])),
        (WrongType, "at", json!({ "x": 1, "z": 2 })),
        (WrongType, "at", json!({ "x": 1, "y": 2, "w": 3 })),
        (OutOfRange, "hp", json!(301)),
        (OutOfRange, "hp", json!(u64::MAX)),
        (OutOfRange, "speed", json!(f64::NAN)),
        (OutOfRange, "at", json!([1.0, f64::NAN])),
        (UnknownName, "friend", json!("nobody")),
        (UnknownName, "hq", json!(1)),
    ] {
        let why = refused(game, kind, |game| {
            game.attach(a, "c", json!({ "lit": true, name: value }))
        });
        assert!(why.contains(name), "{why}");
    }
    refused(game, WrongType, |game| game.attach(a, "c", 5));
}
