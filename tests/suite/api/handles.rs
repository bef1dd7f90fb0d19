//! Handles that are stale, or belong to another runtime.

use std::time::Duration;

use serde_json::json;
use worldloom::ErrorKind::{ForeignHandle, StaleHandle};
use worldloom::{Entity, ErrorKind, Runtime, Telegram, Timing, Topic};

use super::{refused, start};

const WORLD: &str = "
messages.M.fields.who.type = 'entity'
functions.f = 'print(1)'
components.c.fields = { n = 1, friend.type = 'entity', alarm.type = 'timer' }
components.c.methods.m = 'n += 1'
components.c.states.s = {}
prefabs.p.components.c = {}
entities.a.extends = 'p'
";

const SOON: Duration = Duration::from_millis(1);

#[track_caller]
fn assert_refused_everywhere(game: &mut Runtime, bad: Entity, kind: ErrorKind) {
    let (good, n) = (game.entity("a").unwrap(), game.field::<i64>("c.n").unwrap());
    let friend = game.field::<Entity>("c.friend").unwrap();
    assert!(!game.contains(bad));
    refused(game, kind, |game| game.name(bad));
    refused(game, kind, |game| game.get(bad, n));
    refused(game, kind, |game| game.set(bad, n, 2));
    refused(game, kind, |game| game.set(good, friend, bad));
    refused(game, kind, |game| game.extract::<()>(bad, "c"));
    refused(game, kind, |game| game.parent(bad));
    refused(game, kind, |game| game.children(bad));
    refused(game, kind, |game| game.set_parent(bad, good));
    refused(game, kind, |game| game.set_parent(good, bad));
    refused(game, kind, |game| game.order(bad));
    refused(game, kind, |game| game.set_order(bad, 1));
    refused(game, kind, |game| game.spawn_with("p", bad, ()));
    refused(game, kind, |game| game.despawn(bad));
    refused(game, kind, |game| game.components(bad).map(drop));
    refused(game, kind, |game| game.has(bad, "c"));
    refused(game, kind, |game| game.attach(bad, "c", ()));
    refused(game, kind, |game| game.detach(bad, "c"));
    refused(game, kind, |game| game.states(bad, "c").map(drop));
    refused(game, kind, |game| game.is_in(bad, "c", "s"));
    refused(game, kind, |game| game.goto(bad, "c", "s"));
    refused(game, kind, |game| game.call::<()>(bad, "m", ()));
    refused(game, kind, |game| {
        game.schedule(bad, "m", (), Timing::after(SOON))
    });
    refused(game, kind, |game| game.cancel_all(bad));
    refused(game, kind, |game| game.subscribe(bad, Topic::Listen("M")));
    refused(game, kind, |game| game.subscribe(good, Topic::Observe(bad)));
    refused(game, kind, |game| game.unsubscribe(bad, Topic::Listen("M")));
    refused(game, kind, |game| game.unsubscribe_all(bad));
    refused(game, kind, |game| game.subscribers(Topic::Observe(bad)));
    refused(game, kind, |game| {
        game.clear_subscribers(Topic::Observe(bad))
    });
    for telegram in [
        Telegram::direct("M", bad),
        Telegram::notify("M", bad),
        Telegram::cascade("M", bad),
        Telegram::broadcast("M").with_sender(bad),
        Telegram::broadcast("M").with_fields(json!({ "who": bad })),
    ] {
        refused(game, kind, |game| game.send(&telegram));
    }
}

#[test]
fn a_removed_entity_is_stale_even_once_another_takes_its_place() {
    let mut game = start(WORLD);
    let old = game.spawn("p").unwrap();
    game.despawn(old).unwrap();
    assert_refused_everywhere(&mut game, old, StaleHandle);
    game.step().unwrap();
    assert_ne!(game.spawn("p").unwrap(), old);
    assert_refused_everywhere(&mut game, old, StaleHandle);
}

#[test]
fn another_runtimes_entity_is_foreign() {
    let (mut game, other) = (start(WORLD), start(WORLD));
    assert_ne!(game.entity("a"), other.entity("a"));
    assert_refused_everywhere(&mut game, other.entity("a").unwrap(), ForeignHandle);
}

#[test]
fn another_runtimes_field_function_and_timer_are_foreign() {
    let (game, other) = (&mut start(WORLD), &mut start(WORLD));
    let (a, later) = (game.entity("a").unwrap(), Timing::after(SOON));
    let (n, f) = (
        other.field::<i64>("c.n").unwrap(),
        other.function("f").unwrap(),
    );
    let timer = other.schedule(None, f, (), later).unwrap();
    game.schedule(None, "f", (), later).unwrap();
    let alarm = game.field("c.alarm").unwrap();
    refused(game, ForeignHandle, |game| game.get(a, n));
    refused(game, ForeignHandle, |game| game.set(a, n, 2));
    refused(game, ForeignHandle, |game| game.iter(n).map(drop));
    refused(game, ForeignHandle, |game| game.call::<()>(None, f, ()));
    refused(game, ForeignHandle, |game| {
        game.schedule(None, f, (), later)
    });
    refused(game, ForeignHandle, |game| game.cancel(timer));
    refused(game, ForeignHandle, |game| game.set(a, alarm, Some(timer)));
}

#[test]
fn a_spent_timer_cancels_no_other() {
    let mut game = start(WORLD);
    let spent = game.schedule(None, "f", (), Timing::after(SOON)).unwrap();
    game.step().unwrap();
    game.schedule(None, "f", (), Timing::after(SOON)).unwrap();
    assert_eq!(game.cancel(spent), Ok(false));
    assert_eq!(game.pending().len(), 1);
}

#[test]
fn a_handle_that_was_edited_as_data_is_stale() {
    let mut game = start(WORLD);
    let mut data = json!(game.entity("a").unwrap());
    data["reference"] = json!(u64::MAX - 7);
    data["identity"] = json!(u64::MAX - 7);
    assert_refused_everywhere(
        &mut game,
        serde_json::from_value(data).unwrap(),
        StaleHandle,
    );
}
