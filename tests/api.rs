//! The library, as a game uses it.

pub mod support;

use support::{lines, world};
use worldloom::{ErrorKind, Event, Files, Runtime, Sent, Telegram, World};

const ARENA: &str = r#"
messages.Hit.fields = { damage = { default = 1, max = 50 } }
messages.Wave = {}
components.health.fields = { hp = 10, title = "sir" }
components.health.on.Hit = "hp -= msg.damage; print('{self} has {hp}'); if hp <= 0 { despawn self }"
components.health.update = "hp += 1"
entities.alice.components.health = {}
entities.rock = {}
"#;

#[derive(serde::Serialize)]
struct Hit {
    damage: i64,
}

#[test]
fn a_game_steps_reads_sends_and_drains() {
    let mut game = Runtime::start(&world(ARENA)).unwrap();
    let (alice, hp) = (
        game.entity("alice").unwrap(),
        game.field::<i64>("health.hp").unwrap(),
    );
    game.step().unwrap();
    assert_eq!((game.frame(), game.get(alice, hp)), (1, Ok(11)));
    assert_eq!(
        game.send(&Telegram::direct("Hit", alice).with_fields(Hit { damage: 4 })),
        Ok(Sent::Handled)
    );
    assert_eq!(
        game.send(&Telegram::direct("Wave", alice)),
        Ok(Sent::Ignored)
    );
    assert_eq!(lines(&mut game), ["alice has 7"]);
    assert!(lines(&mut game).is_empty());
}

#[test]
fn each_mistake_of_the_game_has_its_kind() {
    let world = world(ARENA);
    let (mut game, other) = (
        Runtime::start(&world).unwrap(),
        Runtime::start(&world).unwrap(),
    );
    let (alice, hp) = (
        game.entity("alice").unwrap(),
        game.field::<i64>("health.hp").unwrap(),
    );
    assert_eq!(
        game.entity("alcie").unwrap_err().to_string(),
        "there is no entity `alcie`; did you mean `alice`?"
    );
    assert_eq!(
        game.field::<f64>("health.hp").unwrap_err().kind(),
        ErrorKind::WrongType
    );
    assert_eq!(
        game.get(game.entity("rock").unwrap(), hp)
            .unwrap_err()
            .kind(),
        ErrorKind::MissingComponent
    );
    assert_eq!(
        other.get(alice, hp).unwrap_err().kind(),
        ErrorKind::ForeignHandle
    );
    assert_eq!(
        game.send(&Telegram::direct("Hit", alice).with_fields(Hit { damage: 51 }))
            .unwrap_err()
            .kind(),
        ErrorKind::OutOfRange
    );
    assert_eq!(game.get(alice, hp), Ok(10));
    game.send(&Telegram::direct("Hit", alice).with_fields(Hit { damage: 50 }))
        .unwrap();
    assert_eq!(
        game.get(alice, hp).unwrap_err().kind(),
        ErrorKind::StaleHandle
    );
}

#[test]
fn a_world_with_errors_gives_them_all_and_does_not_load() {
    let files = Files::new().with(
        "w.toml",
        "components.a.requires = 'b'\nentities.e.extends = 'p'",
    );
    let errors = World::load_from(&files, "w.toml").unwrap_err();
    let found: Vec<_> = errors
        .iter()
        .map(|error| (error.code(), error.location().line()))
        .collect();
    assert_eq!(found, [("unknown-component", 1), ("unknown-prefab", 2)]);
}

#[test]
fn worlds_and_runtimes_cross_threads() {
    fn shared<T: Send + Sync>() {}
    shared::<World>();
    let mut game = Runtime::start(&world(ARENA)).unwrap();
    let stepped = std::thread::spawn(move || game.step().map(|()| game.frame()));
    assert_eq!(stepped.join().unwrap(), Ok(1));
}

#[test]
fn an_always_guard_reports_its_fault_once_for_each_entry() {
    let toml = "entities.e.components.c = {}
        [components.c]
        initial = 'a'
        states.a.always = { if = '1 // (frame - frame) > 0', to = 'b' }
        states.a.after.'3 frames' = { to = 'a' }
        states.b = {}";
    let mut game = Runtime::start(&world(toml)).unwrap();
    (0..7).for_each(|_| game.step().unwrap());
    let frame_of = |event| match event {
        Event::Fault(fault) => fault.frame,
        other => panic!("{other:?}"),
    };
    assert_eq!(game.events().map(frame_of).collect::<Vec<_>>(), [0, 3, 6]);
}
