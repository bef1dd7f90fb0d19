//! The game's side of a restore and a reload.

use serde_json::json;
use worldloom::{ErrorKind, Event, Limits, Loss, Runtime};

use crate::support::{lines, world, world_with};

const WORLD: &str = r#"
messages.Hi = { host = true, fields.n = 0 }
functions.note = { host = true, params = ["n: int"] }
components.ear = { listens = "Hi", on.Hi = "note(msg.n)" }
entities.a.components.ear = {}
"#;

fn hosted() -> Runtime<Vec<i64>> {
    let mut game = Runtime::builder(&world(WORLD), Vec::new())
        .bind("note", |notes: &mut Vec<i64>, n: i64| notes.push(n))
        .provide("Hi", |_, _| Some(json!({ "n": 7 })))
        .register_command("game", "add", |notes: &mut Vec<i64>, n: i64| notes.push(n))
        .watch("Hi")
        .start()
        .unwrap();
    game.events().for_each(drop);
    game
}

#[test]
fn bindings_watches_providers_and_commands_outlast_a_reload() {
    let mut game = hosted();
    let first = "messages.First = {}\nfunctions.first = 'print(1)'\nentities.b.components.ear = {}";
    game.reload(&world(&format!("{first}{WORLD}")), Loss::Refuse)
        .unwrap();
    assert_eq!(game.host(), &[7, 7], "only `b` is greeted");
    game.events().for_each(drop);
    for line in ["world broadcast First", "a send Hi n=1", "game add 2"] {
        game.command(line).unwrap();
    }
    assert_eq!(game.host(), &[7, 7, 1, 2]);
    let events: Vec<Event> = game.events().collect();
    assert!(matches!(events[..], [Event::Telegram(_)]), "{events:?}");
}

#[test]
fn watches_and_providers_follow_was_unless_the_reload_fails() {
    let mut game = hosted();
    let renamed = WORLD
        .replace("Hi", "Ho")
        .replace("Ho = { host", "Ho = { was = 'Hi', host");
    let spinner = "components.spin.on_attach = 'while true { }'\nentities.s.components.spin = {}";
    let mut limits = Limits::default();
    limits.steps = 1000;
    let halting = world_with(&format!("{renamed}{spinner}"), limits);
    game.reload(&halting, Loss::Refuse).unwrap_err();

    for (text, message) in [
        (WORLD, "Hi"),
        (&renamed, "Ho"),
        (&WORLD.replace("Hi", "Ho"), "Ho"),
    ] {
        let greeted = game.host().len();
        let entity = format!("entities.e{greeted}.components.ear = {{}}");
        game.reload(&world(&format!("{text}{entity}")), Loss::Allow)
            .unwrap();
        game.events().for_each(drop);
        game.command(format!("a send {message} n=1")).unwrap();
        assert_eq!(game.host()[greeted..], [7, 1]);
        let events: Vec<Event> = game.events().collect();
        assert!(matches!(events[..], [Event::Telegram(_)]), "{events:?}");
    }
    assert!(game.unwatch("Ho") && game.unprovide("Ho"));
}

#[test]
fn new_files_that_the_game_cannot_serve_are_refused() {
    let mut game = hosted();
    let save = game.save();
    for (text, kind) in [
        (
            format!("functions.more.host = true{WORLD}"),
            ErrorKind::Binding,
        ),
        (WORLD.replace("n: int", "n: float"), ErrorKind::Binding),
        (format!("world = 'other'{WORLD}"), ErrorKind::OtherWorld),
    ] {
        assert_eq!(
            game.reload(&world(&text), Loss::Allow).unwrap_err().kind(),
            kind
        );
        assert_eq!(game.save(), save);
    }
    game.command("a send Hi n=1").unwrap();
    assert_eq!(game.host(), &[7, 1]);
}

#[test]
fn a_halted_runtime_can_be_restored_but_not_saved() {
    let mut limits = Limits::default();
    limits.steps = 1000;
    let world = world_with(
        "entities.a.components.c = {}
         components.c.update = 'print(frame)'
         components.c.methods.spin = 'despawn self; for i in 0..1000000000000 { }'",
        limits,
    );
    let mut game = Runtime::start(&world).unwrap();
    let (a, save) = (game.entity("a").unwrap(), game.save().unwrap());
    game.command("a spin").unwrap_err();
    assert_eq!(game.save().unwrap_err().kind(), ErrorKind::Halted);
    assert_eq!(game.state_hash().unwrap_err().kind(), ErrorKind::Halted);
    assert_eq!(game.checksum().unwrap_err().kind(), ErrorKind::Halted);
    assert_eq!(
        game.reload(&world, Loss::Allow).unwrap_err().kind(),
        ErrorKind::Halted
    );

    assert_eq!(game.restore(&save, Loss::Refuse), Ok(vec![]));
    game.step().unwrap();
    assert_eq!(lines(&mut game), ["1"]);
    assert!(game.contains(a));
}

#[test]
fn unread_events_and_the_trace_outlast_a_restore() {
    let world = world("entities.a = {}\nfunctions.say = 'print(1)'");
    let mut game = Runtime::start(&world).unwrap();
    let save = game.save().unwrap();
    game.command("world say").unwrap();
    game.set_trace(true);
    game.restore(&save, Loss::Refuse).unwrap();
    assert_eq!(lines(&mut game), ["1"]);
    game.command("a despawn").unwrap();
    assert!(game.events().any(|event| matches!(event, Event::Trace(_))));
}
