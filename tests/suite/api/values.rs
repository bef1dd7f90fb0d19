//! `Value`, for code that knows no types.

use std::time::Duration;

use worldloom::ErrorKind::{OutOfRange, UnknownName, WrongType};
use worldloom::{Entity, Event, Runtime, Telegram, Value};

use super::refused;
use crate::support::{lines, world};

const FIELDS: &str = r#"{ lit = false, n = { default = 0, max = 9 }, speed = 0.0, at.type = "vec2", up.type = "vec3", rest.type = "duration", debt.type = "duration", title = "", mood.type = "mood", held.type = "item", pet.type = "prefab", curse.type = "component", friend.type = "entity", nobody.type = "entity", alarm.type = "timer", plain.type = "fn()", bound.type = "fn()", marks.type = "list<vec2>", grudges.type = "map<entity, mood>", slots.type = "map<int, slot>" }"#;

const REST: &str = r#"
enums.mood = ["calm", "wild"]
tables.item = { fields.price = 1, rows.coin = {} }
records.slot.fields = { item.type = "item", n = 1 }
globals.spare.type = "slot"
functions.greet = "print('hello')"
functions.echo = { host = true, params = ["it: map<int, slot>"], returns = "map<int, slot>" }
prefabs.wolf = {}
entities = { a.components.c = {}, b.components.c = {}, friend.components.voice = {} }
components.voice.fields.say = { type = "fn()", default = "speak" }
components.voice.methods.speak = "print('{self} speaks')"
components.c.methods.try = "let f = bound; f()"
components.c.methods.fill = """
lit = true; n = 3; speed = 0.5; at = vec2(1, 2); up = vec3(1, 2, 3); rest = 1.5s; debt = -1 frame
title = 'calm'; mood = 'wild'; held = 'coin'; pet = 'wolf'; curse = 'voice'; friend = @friend
alarm = schedule greet() after 1h; plain = 'greet'; bound = @friend.voice.say
marks = [at]; grudges[@friend] = 'wild'; slots[-1] = slot(n: 2)
"""
"#;

/// `a` has a value in each field, and `b` the defaults.
fn filled() -> (Runtime, Entity, Entity) {
    let text = format!("components.c.fields = {FIELDS}\nmessages.All.fields = {FIELDS}{REST}");
    let builder = Runtime::builder(&world(&text), ()).bind("echo", |_: &mut (), it: Value| it);
    let mut game = builder.start().unwrap();
    let [a, b] = ["a", "b"].map(|name| game.entity(name).unwrap());
    game.call::<()>(a, "fill", ()).unwrap();
    (game, a, b)
}

fn record<const N: usize>(fields: [(&str, Value); N]) -> Value {
    Value::Record(fields.map(|(name, value)| (name.to_owned(), value)).into())
}

fn expected(game: &Runtime) -> Value {
    let friend = game.entity("friend").unwrap();
    let name = |name: &str| Value::Name(name.to_owned());
    let function = |path: &str, entity| Value::Function {
        path: path.to_owned(),
        entity,
    };
    let slot = record([("item", Value::None), ("n", 2.into())]);
    record([
        ("lit", true.into()),
        ("n", 3.into()),
        ("speed", 0.5.into()),
        ("at", [1.0, 2.0].into()),
        ("up", [1.0, 2.0, 3.0].into()),
        ("rest", Duration::from_millis(1500).into()),
        (
            "debt",
            Value::NegativeDuration(Duration::from_nanos(16_666_667)),
        ),
        ("title", "calm".into()),
        ("mood", name("wild")),
        ("held", name("coin")),
        ("pet", name("wolf")),
        ("curse", name("voice")),
        ("friend", friend.into()),
        ("nobody", Value::None),
        ("alarm", game.pending()[0].timer.into()),
        ("plain", function("greet", None)),
        ("bound", function("voice.speak", Some(friend))),
        ("marks", vec![Value::Vec2([1.0, 2.0])].into()),
        ("grudges", Value::Map(vec![(friend.into(), name("wild"))])),
        ("slots", Value::Map(vec![((-1).into(), slot)])),
    ])
}

#[test]
fn an_inspector_reads_and_writes_every_field() {
    let (mut game, a, b) = filled();
    let (declared, expected) = (game.world().clone(), expected(&game));
    for meta in declared.component("c").unwrap().fields() {
        let field = game.field::<Value>(&format!("c.{}", meta.name())).unwrap();
        let value = game.get(a, field).unwrap();
        assert_eq!(Some(&value), expected.field(meta.name()));
        game.set(b, field, value).unwrap();
    }
    assert_eq!(game.extract(b, "c"), Ok(expected));
    game.call::<()>(b, "try", ()).unwrap();
    assert_eq!(lines(&mut game), ["friend speaks"]);
}

#[test]
fn a_whole_component_goes_through_a_telegram_unchanged() {
    let (mut game, a, b) = filled();
    let mut all: Value = game.extract(a, "c").unwrap();
    *all.field_mut("n").unwrap() = 4.into();
    game.watch("All").unwrap();
    game.send(&Telegram::broadcast("All").with_fields(&all))
        .unwrap();
    for _ in 0..2 {
        let Some(Event::Telegram(seen)) = game.events().next() else {
            panic!("nothing was watched");
        };
        assert_eq!(seen.fields().as_ref(), Ok(&all));
        assert_eq!(seen.field("mood").ok().as_ref(), all.field("mood"));
        assert_eq!(seen.field("bound"), Ok("speak".to_owned()));
        game.send(&seen).unwrap();
    }
    game.set_fields(b, "c", &all).unwrap();
    assert_eq!(game.extract(b, "c"), Ok(all));
}

#[test]
fn values_go_through_calls_host_functions_globals_and_rows() {
    let (mut game, ..) = filled();
    let slots = expected(&game).field("slots").unwrap().clone();
    assert_eq!(game.call(None, "echo", vec![&slots]).as_ref(), Ok(&slots));
    assert_eq!(game.call(None, "greet", ()), Ok(Value::None));
    game.set_global("spare", record([("item", "coin".into())]))
        .unwrap();
    assert_eq!(
        game.global::<Value>("spare").unwrap().to_string(),
        "(item: coin, n: 1)"
    );
    assert_eq!(game.row("item", "coin"), Ok(record([("price", 1.into())])));
}

#[test]
fn a_written_value_is_judged_by_the_declared_type() {
    let (mut game, _, b) = filled();
    let mut set = |field: &str, value: Value| {
        let field = game.field(&format!("c.{field}")).unwrap();
        game.set(b, field, value).unwrap();
        game.get(b, field).unwrap().to_string()
    };
    assert_eq!(set("speed", 2.into()), "2.0");
    assert_eq!(set("at", vec![1.into(), 2.into()].into()), "(1.0, 2.0)");
    assert_eq!(set("rest", "-2min".into()), "-120s");
    assert_eq!(set("held", Value::None), "none");
    for (kind, field, value) in [
        (WrongType, "n", Value::Float(1.0)),
        (WrongType, "mood", Value::None),
        (WrongType, "at", Value::Vec3([0.0; 3])),
        (WrongType, "bound", vec!["c.fill".into()].into()),
        (WrongType, "bound", vec!["echo".into(), Value::None].into()),
        (OutOfRange, "n", 10.into()),
        (OutOfRange, "speed", f64::NAN.into()),
        (UnknownName, "mood", "sad".into()),
    ] {
        let field = game.field(&format!("c.{field}")).unwrap();
        refused(&mut game, kind, |game| game.set(b, field, value));
    }
}

#[test]
fn a_method_of_a_removed_entity_stays_nobodys() {
    let (mut game, a, b) = filled();
    game.despawn(game.entity("friend").unwrap()).unwrap();
    let all: Value = game.extract(a, "c").unwrap();
    assert_eq!(all.field("grudges"), Some(&Value::Map(Vec::new())));
    game.set_fields(b, "c", &all).unwrap();
    assert_eq!(game.extract(b, "c"), Ok(all));
    assert!(game.call::<()>(b, "try", ()).is_err());
    let save = game.save().unwrap();
    game.restore(&save, worldloom::Loss::Refuse).unwrap();
}

#[test]
fn a_value_is_shown_and_comes_back_from_json() {
    let (mut game, a, b) = filled();
    let all = expected(&game);
    let shown =
        ["up", "debt", "bound", "marks", "slots"].map(|it| all.field(it).unwrap().to_string());
    let slots = "{-1: (item: none, n: 2)}";
    assert_eq!(
        shown,
        [
            "(1.0, 2.0, 3.0)",
            "-0.016666667s",
            "voice.speak",
            "[(1.0, 2.0)]",
            slots
        ]
    );

    let parsed: Value = serde_json::from_str(&serde_json::to_string(&all).unwrap()).unwrap();
    for same in ["friend", "alarm", "rest"] {
        assert_eq!(parsed.field(same), all.field(same));
    }
    game.set_fields(b, "c", parsed).unwrap();
    assert_eq!(game.extract::<Value>(b, "c"), game.extract(a, "c"));
}
