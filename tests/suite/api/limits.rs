//! Worlds that ask for too much, and games that do not read.

use std::time::Duration;

use serde_json::Value as Data;
use worldloom::ErrorKind::{Halted, OutOfRange};
use worldloom::{Event, Limits, Runtime, Task, Telegram, Timing, Topic, World};

use super::start;
use crate::support::{lines, world_with};

fn with_few_steps(toml: &str) -> World {
    let mut limits = Limits::default();
    limits.steps = 100_000;
    world_with(toml, limits)
}

#[test]
fn a_halted_world_can_be_read_but_not_changed() {
    let world = with_few_steps(
        "components.c.update = 'print(1); n = 2; for i in 0..1000000000 { for j in 0..i { n += j % 2 } }'
        components.c.fields.n = 0
        messages.M = {}
        functions.f = 'print(2)'
        prefabs.p = {}
        entities.e.components.c = {}",
    );
    let mut game = Runtime::start(&world).unwrap();
    let (e, n) = (game.entity("e").unwrap(), game.field::<i64>("c.n").unwrap());
    let halt = game.advance(Duration::from_secs(1)).unwrap_err();
    assert_eq!((halt.kind(), halt.location().unwrap().line()), (Halted, 1));
    assert!(halt.to_string().contains("steps"), "{halt}");
    let held = game.get(e, n).unwrap();
    for outcome in [
        game.step(),
        game.advance(Duration::ZERO).map(drop),
        game.set(e, n, -1),
        game.spawn("p").map(drop),
        game.despawn(e),
        game.detach(e, "c"),
        game.set_order(e, 1),
        game.send(&Telegram::direct("M", e)).map(drop),
        game.subscribe(e, Topic::Listen("M")),
        game.call(None, "f", ()),
        game.schedule(None, "f", (), Timing::after(Duration::ZERO))
            .map(drop),
        game.command("e set n -1").map(drop),
        game.queue_command("e set n -1"),
    ] {
        assert_eq!(outcome, Err(halt.clone()));
    }
    assert_eq!((game.get(e, n), game.entities()), (Ok(held), vec![e]));
    assert_eq!(lines(&mut game), ["1"]);
}

const CHATTER: &str = "functions.chat = 'for i in 0..10000 { print(i) }'
components.c.update = 'chat()'
entities.e.components.c = {}";

/// How many events were missed, and how many kept.
fn missed_and_kept(game: &mut Runtime) -> (u64, u64) {
    let mut events = game.events();
    match events.next() {
        Some(Event::Missed(missed)) => (missed, events.count() as u64),
        _ => (0, events.count() as u64 + 1),
    }
}

#[test]
fn unread_events_are_dropped_and_counted() {
    let mut game = start(CHATTER);
    assert_eq!(game.advance(Duration::from_millis(250)), Ok(15));
    assert_eq!(missed_and_kept(&mut game), (0, 150_000));
    (0..20).for_each(|_| game.step().unwrap());
    let kept = 65_536 + 20_000;
    assert_eq!(missed_and_kept(&mut game), (200_000 - kept, kept));
}

#[test]
fn events_are_bounded_in_a_game_that_never_steps() {
    let mut limits = Limits::default();
    limits.memory = 4 << 20;
    let mut game = Runtime::start(&world_with(CHATTER, limits)).unwrap();
    (0..20).for_each(|_| game.call(None, "chat", ()).unwrap());
    let (missed, kept) = missed_and_kept(&mut game);
    assert_eq!(missed + kept, 200_000);
    assert!((10_000..100_000).contains(&kept), "{kept}");
}

/// `nest(n)` holds the fifth power of `n` ints, in five small lists.
const NEST: &str = r#"
messages.Big.fields.all.type = "list<list<list<list<list<int>>>>>"
messages.Small.fields.n = 4
functions.take = { host = true, params = ["all: list<list<list<list<list<int>>>>>"] }
entities.e.components.c = {}
entities.others = { count = 9, components.c = {} }
[components.c]
fields.all.type = "list<list<list<list<list<int>>>>>"
methods.share = "let it = nest(8); for each in all(c) { each.c.all = it }"
methods.keep = "all = nest(200)"
methods.give = { params = ["n: int"], do = "let it = nest(n); for i in 0..5000 { take(it) }" }
methods.tell = "let it = nest(8); for i in 0..2000 { broadcast Big(all: it) }; broadcast Small"
methods.post = "let it = nest(8); for i in 0..2000 { broadcast Big(all: it) after 1s }"
[functions.nest]
params = ["n: int"]
returns = "list<list<list<list<list<int>>>>>"
do = """
let a: list<int> = []; for i in 0..n { a.push(i) }
let b = [a]; for i in 1..n { b.push(a) }
let c = [b]; for i in 1..n { c.push(b) }
let d = [c]; for i in 1..n { d.push(c) }
let e = [d]; for i in 1..n { e.push(d) }
return e
"""
"#;

type Nest = Vec<Vec<Vec<Vec<Vec<i64>>>>>;

/// Its state counts the calls of `take`.
fn nesting() -> (Runtime<u32>, worldloom::Entity) {
    let builder = Runtime::builder(&with_few_steps(NEST), 0)
        .watch("Big")
        .watch("Small");
    let game = builder
        .bind("take", |calls: &mut u32, _: Nest| *calls += 1)
        .start()
        .unwrap();
    let e = game.entity("e").unwrap();
    (game, e)
}

#[test]
fn a_hugely_shared_list_is_not_copied_out() {
    let (mut game, e) = nesting();
    game.call::<()>(e, "keep", ()).unwrap();
    let all = game.field::<Nest>("c.all").unwrap();
    assert_eq!(game.get(e, all).unwrap_err().kind(), OutOfRange);
    assert!(game.iter(all).unwrap().all(|(entity, _)| entity != e));
    assert_eq!(game.extract::<Data>(e, "c").unwrap_err().kind(), OutOfRange);
    assert_eq!(
        game.call::<Data>(None, "nest", (200,)).unwrap_err().kind(),
        OutOfRange
    );
    let fault = game.call::<()>(e, "give", (200,)).unwrap_err();
    assert!(
        fault.to_string().contains("too large to copy out"),
        "{fault}"
    );
}

#[test]
fn iteration_shares_one_allowance() {
    let (mut game, e) = nesting();
    game.call::<()>(e, "share", ()).unwrap();
    let all = game.field::<Nest>("c.all").unwrap();
    assert_eq!(game.iter(all).unwrap().count(), 2);
}

#[test]
fn a_loop_of_host_calls_shares_one_allowance() {
    let (mut game, e) = nesting();
    for calls in [2, 4] {
        let fault = game.call::<()>(e, "give", (8,)).unwrap_err();
        assert!(
            fault.to_string().contains("too large to copy out"),
            "{fault}"
        );
        assert_eq!(*game.host(), calls);
    }
}

#[test]
fn watched_and_pending_telegrams_share_one_allowance() {
    let (mut game, e) = nesting();
    game.call::<()>(e, "tell", ()).unwrap();
    let whole = game.events().filter_map(|event| match event {
        Event::Telegram(seen) => seen
            .fields::<Data>()
            .map(|_| seen.message().to_owned())
            .ok(),
        _ => None,
    });
    assert_eq!(whole.collect::<Vec<_>>(), ["Big", "Big", "Small"]);

    game.call::<()>(e, "post", ()).unwrap();
    let is_whole = |task: &Task| matches!(task, Task::Telegram(it) if it.fields::<Data>().is_ok());
    let pending = game.pending();
    let whole = pending.iter().filter(|pending| is_whole(&pending.task));
    assert_eq!((pending.len(), whole.count()), (2000, 2));
}
