//! Telegrams, commands and host functions.

use bevy_app::FixedUpdate;
use bevy_ecs::prelude::*;
use serde::Deserialize;
use worldloom::bevy::{
    Heard, Host, Loom, WorldEntity, WorldEvent, WorldloomPlugin, WorldloomSystems,
};
use worldloom::{ErrorKind, Event, Telegram};

use crate::game::{Game, assert_logged_once, plugin};

const ARENA: &str = include_str!("../../examples/arena.toml");

#[derive(Deserialize)]
struct Hit {
    damage: i64,
}

#[derive(Deserialize)]
struct Died;

#[derive(Resource, Default)]
struct Sounds(Vec<String>);

fn with_sound() -> WorldloomPlugin {
    let play = |host: &mut Host, sound: String| {
        host.with_ecs(|ecs| ecs.get_resource_or_init::<Sounds>().0.push(sound))
    };
    plugin().setup(move |builder| builder.bind("play", play))
}

fn strike(mut loom: ResMut<Loom>, targets: Query<&WorldEntity>) {
    for target in &targets {
        loom.send(Telegram::direct("Hit", target.get()).with_field("damage", 10));
    }
}

#[test]
fn a_system_sends_and_hears_telegrams() {
    let plugin = with_sound().telegram::<Hit>("Hit").telegram::<Died>("Died");
    let mut game = Game::start(plugin, ARENA);
    let alice = game.twin("alice");
    game.app
        .add_systems(FixedUpdate, strike.before(WorldloomSystems::Step));
    game.frames(1);

    let [hit] = &game.take::<Heard<Hit>>()[..] else {
        panic!()
    };
    assert_eq!(
        (hit.fields.damage, hit.sender, hit.recipient),
        (10, None, Some(alice))
    );
    let [died] = &game.take::<Heard<Died>>()[..] else {
        panic!()
    };
    assert_eq!((died.sender, died.recipient), (Some(alice), None));
    assert!(game.ecs().get_entity(alice).is_err());
    assert_eq!(game.ecs().resource::<Sounds>().0, ["ouch"]);
}

#[test]
fn calls_wait_for_the_start_and_a_refusal_is_logged() {
    let mut game = Game::new(with_sound(), &[("world.toml", ARENA)]);
    game.loom().send(Telegram::broadcast("Hot"));
    game.loom()
        .defer(|runtime| runtime.queue_command("alice get hp"));
    let mut game = game.started();
    game.frames(1);
    let [WorldEvent(Event::Reply(reply))] = &game.take::<WorldEvent>()[..] else {
        panic!()
    };
    assert_eq!(reply.result.as_deref(), Ok("10"));
    assert_logged_once("ERROR a call to the world was refused: there is no message `Hot`");
}

#[test]
fn a_direct_call_cannot_lend_the_world() {
    let mut game = Game::start(with_sound(), ARENA);
    let error = game
        .runtime()
        .call::<()>(None, "play", ("ding".to_owned(),))
        .unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Fault);
    assert!(error.to_string().contains("`Loom::defer`"), "{error}");
}

#[test]
fn frame_0_reaches_the_game_after_a_failed_start() {
    let text = "
    functions.play = { host = true, params = ['sound: string'] }
    messages.Died.host = true
    components.bell.on_attach = \"play('ding'); notify Died\"
    entities.door.components.bell = {}
    ";
    let mut game = Game::new(with_sound().telegram::<Died>("Died"), &[("world.toml", "")]);
    game.wait_for_log("there is no function `play`");
    game.write("world.toml", text);
    let mut game = game.started();
    assert_eq!(game.ecs().resource::<Sounds>().0, ["ding"]);
    assert_eq!(
        game.take::<Heard<Died>>()[0].sender,
        Some(game.twin("door"))
    );
}

#[test]
fn a_message_may_be_missing_or_unfit_until_an_edit() {
    let mut game = Game::start(plugin().telegram::<Hit>("Hit"), "");
    assert_logged_once("ERROR there is no message `Hit`");

    game.edit("world.toml", "messages.Hit.fields.damage = 'much'");
    for _ in 0..3 {
        game.loom().send(Telegram::broadcast("Hit"));
        game.frames(1);
    }
    assert_logged_once("ERROR `Hit` does not fit");

    game.edit("world.toml", "messages.Hit.fields.damage = 2");
    game.loom().send(Telegram::broadcast("Hit"));
    game.frames(1);
    assert_eq!(game.take::<Heard<Hit>>()[0].fields.damage, 2);
}
