//! Sending, watching, providing and subscribing.

use std::time::Duration;

use serde_json::json;
use worldloom::ErrorKind::{MissingComponent, OutOfRange, Refused, UnknownName, WrongType};
use worldloom::{Entity, Event, Route, Runtime, Sent, Telegram, Topic};

use super::{refused, start};
use crate::support::{lines, world};

const WORLD: &str = r#"tick_rate = 1
messages.Hi.fields.n = { default = 0, max = 9 }
messages.Named.fields.title = { type = "string", required = true }
messages.Died.fields.who.type = "entity"
entities.a = { components.ear = {}, listens = "Hi", children.kid.components.ear = {} }
entities.b = { components.ear = {}, observes = ["a"] }
entities.host.components.greeter = {}
components.greeter.provides.Hi = "send Hi(n: 7) to listener"
[components.ear]
on.Hi = "print('{self} {msg.n} {sender}')"
on_receipt.Hi = "print('{self} receipt')"
methods.die = "notify Died(who: self); despawn self"
"#;

/// The world once its greetings have been read, with `a` and `b`.
fn quiet() -> (Runtime, Entity, Entity) {
    let mut game = start(WORLD);
    assert_eq!(lines(&mut game), ["a 7 host"]);
    let (a, b) = (game.entity("a").unwrap(), game.entity("b").unwrap());
    (game, a, b)
}

fn watched<S>(game: &mut Runtime<S>) -> Vec<Telegram> {
    let telegram = |event| match event {
        Event::Telegram(telegram) => Some(telegram),
        _ => None,
    };
    game.events().filter_map(telegram).collect()
}

#[test]
fn each_kind_goes_now_or_later_with_sender_and_receipt() {
    let (mut game, a, b) = quiet();
    for (telegram, expected) in [
        (
            Telegram::direct("Hi", b).with_sender(a),
            &["b 4 a", "a receipt"][..],
        ),
        (
            Telegram::broadcast("Hi").with_sender(b),
            &["a 4 b", "b receipt"],
        ),
        (Telegram::notify("Hi", a), &["b 4 a", "a receipt"]),
        (
            Telegram::cascade("Hi", a).with_sender(b),
            &["a 4 b", "a/kid 4 b", "b receipt"],
        ),
    ] {
        let telegram = telegram.with_fields(json!({ "n": 4 })).with_receipt();
        assert_eq!(game.send(&telegram), Ok(Sent::Handled));
        assert_eq!(lines(&mut game), expected);

        let sent = game.send(&telegram.clone().with_delay(Duration::from_millis(1001)));
        assert_eq!(sent, Ok(Sent::Pending(game.pending()[0].timer)));
        game.step().unwrap();
        assert_eq!(lines(&mut game), [""; 0]);
        game.step().unwrap();
        assert_eq!(lines(&mut game), expected);

        game.watch("Hi").unwrap();
        game.send(&telegram).unwrap();
        assert_eq!(watched(&mut game), [telegram]);
        assert!(game.unwatch("Hi") && !game.unwatch("Hi"));
    }
}

#[test]
fn the_game_learns_what_became_of_a_telegram() {
    let (mut game, a, b) = quiet();
    assert_eq!(game.send(&Telegram::direct("Died", a)), Ok(Sent::Ignored));
    assert_eq!(game.send(&Telegram::notify("Hi", b)), Ok(Sent::Ignored));
    let briefly = Telegram::direct("Hi", a).with_delay(Duration::from_nanos(1));
    let Ok(Sent::Pending(timer)) = game.send(&briefly) else {
        panic!("the delay was lost");
    };
    assert_eq!(game.cancel(timer), Ok(true));
    game.send(&briefly).unwrap();
    game.step().unwrap();
    assert_eq!(lines(&mut game), ["a 0 none"]);
}

#[test]
fn a_wrong_telegram_is_not_sent() {
    let (mut game, a, _) = quiet();
    let hi = || Telegram::direct("Hi", a);
    for (kind, telegram) in [
        (UnknownName, Telegram::broadcast("Ho")),
        (UnknownName, hi().with_fields(json!({ "m": 1 }))),
        (WrongType, hi().with_fields(json!({ "n": true }))),
        (WrongType, hi().with_fields([1])),
        (WrongType, Telegram::direct("Named", a)),
        (OutOfRange, hi().with_fields(json!({ "n": 10 }))),
        (OutOfRange, hi().with_delay(Duration::MAX)),
        (Refused, hi().with_receipt()),
    ] {
        refused(&mut game, kind, |game| game.send(&telegram));
    }
    refused(&mut game, UnknownName, |game| game.watch("Ho"));
}

#[test]
fn last_words_name_their_sender() {
    #[derive(serde::Deserialize)]
    struct Died {
        who: Entity,
    }
    let (mut game, a, _) = quiet();
    game.watch("Died").unwrap();
    game.call::<()>(a, "die", ()).unwrap();
    let died = watched(&mut game).remove(0);
    assert_eq!(
        (died.message(), died.route(), died.sender()),
        ("Died", Route::Notify, Some(a))
    );
    assert_eq!(died.fields::<Died>().unwrap().who, a);
    assert_eq!(died.fields::<i64>().unwrap_err().kind(), WrongType);
    assert!(!game.contains(a) && !died.has_receipt());
}

#[test]
fn a_crowds_last_words_are_all_watched_from_frame_0_on() {
    for handler in ["on_attach", "update", "after.'1 frame'", "on.Go"] {
        let world = world(&format!(
            "messages = {{ Died = {{}}, Go = {{}} }}
            telegrams = [{{ message = 'Go', after = '1 frame' }}]
            components.c.{handler} = 'notify Died; despawn self'
            entities.e = {{ count = 300, components.c = {{}}, listens = 'Go' }}"
        ));
        let mut game = Runtime::builder(&world, ()).watch("Died").start().unwrap();
        game.step().unwrap();
        let senders = watched(&mut game)
            .into_iter()
            .filter_map(|died| died.sender());
        assert_eq!(
            senders.collect::<std::collections::BTreeSet<_>>().len(),
            300,
            "{handler}"
        );
    }
}

#[test]
fn a_closure_greets_after_the_worlds_providers() {
    let greet = |greeted: &mut Vec<Entity>, listener| {
        greeted.push(listener);
        Some(json!({ "n": greeted.len() }))
    };
    let builder = Runtime::builder(&world(WORLD), Vec::new());
    let mut game = builder.provide("Hi", greet).start().unwrap();
    assert_eq!(lines(&mut game), ["a 7 host", "a 1 none"]);
    let (a, b) = (game.entity("a").unwrap(), game.entity("b").unwrap());
    game.clear_subscribers(Topic::Provide("Hi")).unwrap();
    let listen_anew = |game: &mut Runtime<Vec<Entity>>| {
        game.unsubscribe(b, Topic::Listen("Hi")).unwrap();
        game.subscribe(b, Topic::Listen("Hi")).unwrap();
        lines(game).join("\n")
    };
    assert_eq!(listen_anew(&mut game), "b 2 none");
    assert_eq!(game.host(), &[a, b]);
    game.provide("Hi", |_, _| None::<()>).unwrap();
    assert_eq!(listen_anew(&mut game), "");
    game.provide("Hi", |_, _| Some(json!({ "n": 10 }))).unwrap();
    assert!(listen_anew(&mut game).contains("the game's provider of `Hi` failed"));
    assert!(game.unprovide("Hi") && !game.unprovide("Hi"));
    assert_eq!(listen_anew(&mut game), "");
}

#[test]
fn subscriptions_are_added_removed_and_cleared() {
    let (mut game, a, b) = quiet();
    let host = game.entity("host").unwrap();
    for (topic, first) in [(Topic::Listen("Hi"), a), (Topic::Observe(a), b)] {
        game.subscribe(host, topic).unwrap();
        game.subscribe(host, topic).unwrap();
        assert_eq!(game.subscribers(topic).unwrap(), [first, host]);
        game.unsubscribe(first, topic).unwrap();
        assert_eq!(game.subscribers(topic).unwrap(), [host]);
        game.clear_subscribers(topic).unwrap();
        assert_eq!(game.subscribers(topic).unwrap(), []);
        game.subscribe(host, topic).unwrap();
    }
    game.unsubscribe_all(host).unwrap();
    for topic in [Topic::Listen("Hi"), Topic::Observe(a), Topic::Provide("Hi")] {
        assert_eq!(game.subscribers(topic).unwrap(), []);
    }
    game.subscribe(host, Topic::Provide("Hi")).unwrap();
    game.subscribe(b, Topic::Listen("Hi")).unwrap();
    game.send(&Telegram::broadcast("Hi")).unwrap();
    assert_eq!(lines(&mut game), ["b 7 host", "b 0 none"]);
    refused(&mut game, MissingComponent, |game| {
        game.subscribe(a, Topic::Provide("Hi"))
    });
    refused(&mut game, UnknownName, |game| {
        game.subscribe(a, Topic::Listen("Ho"))
    });
}

#[test]
fn the_order_that_fields_are_given_in_changes_nothing() {
    let (mut game, a, _) = quiet();
    let telegram = |names: [&str; 2]| {
        let with = |telegram: Telegram, name| telegram.with_field(name, 1);
        names.into_iter().fold(Telegram::direct("Hi", a), with)
    };
    let (one, other) = (telegram(["x", "y"]), telegram(["y", "x"]));
    assert_eq!(one, other);
    assert_eq!(game.send(&one), game.send(&other));
    assert_eq!(one.field("y"), Ok(1));
    assert_eq!(one.field::<i64>("z").unwrap_err().kind(), UnknownName);
}
