//! Time, reloads and the log.

use std::time::Duration;

use bevy_time::{Time, Virtual};
use worldloom::{Limits, Loss};

use crate::game::{Game, assert_logged_once, logged, plugin};

const COUNTER: &str = "
components.counter = { fields.n = 0, fields.spare = 0, every.100ms = 'n += 1' }
entities.clock.components.counter = {}
";

#[test]
fn the_world_runs_at_its_tick_rate_and_follows_a_new_one() {
    let mut game = Game::start(plugin(), &format!("tick_rate = 10\n{COUNTER}"));
    assert_eq!(game.runtime().frame(), 0);
    game.pass(Duration::from_millis(200));
    assert_eq!(game.runtime().frame(), 2);

    game.edit("world.toml", &format!("tick_rate = 50\n{COUNTER}"));
    let before = game.runtime().frame();
    game.pass(Duration::from_millis(200));
    assert_eq!(game.runtime().frame() - before, 10);
    assert_eq!(game.command("clock get n"), "4");
}

#[test]
fn a_reload_keeps_state_and_logs_losses() {
    let mut game = Game::start(plugin(), COUNTER);
    game.command("clock set n 7");
    game.command("clock set spare 1");
    let clock = game.twin("clock");

    game.edit("world.toml", &COUNTER.replace("fields.spare = 0,", ""));
    assert_eq!(game.command("clock get n"), "7");
    assert_eq!(game.twin("clock"), clock);
    assert_logged_once("WARN lost: ");
}

#[test]
fn a_broken_edit_leaves_the_game_running() {
    let mut game = Game::start(plugin(), &format!("tick_rate = 10\n{COUNTER}"));
    let edits = [
        ("entities = [", "world.toml:1:"),
        (
            "functions.play.host = true",
            "has not bound the host function `play`",
        ),
        ("world = 'other'", "`other`"),
    ];
    for (done, (text, words)) in (1..).zip(edits) {
        game.write("world.toml", text);
        game.wait_until(|_| logged("ERROR the world keeps its old files") == done);
        assert!(logged(words) > 0, "{words}");
        game.frames(1);
        assert_eq!(game.command("clock get n"), done.to_string());
    }
    game.edit("world.toml", &format!("{COUNTER}entities.extra = {{}}"));
    assert_eq!(game.names(), ["clock", "extra"]);
}

#[test]
fn prints_faults_and_failed_commands_are_logged() {
    let text = r#"
    components.odd = { fields.n = 0, on_attach = "print('hello'); n = 1 % n" }
    entities.a.components.odd = {}
    "#;
    let mut game = Game::start(plugin(), text);
    game.runtime().queue_command("nobody get n").unwrap();
    game.frames(2);
    assert_logged_once("INFO hello");
    assert_logged_once("ERROR world.toml:2:");
    assert_logged_once("ERROR the command `nobody get n` failed");
}

#[test]
fn a_halt_is_logged_once_and_a_restore_or_an_edit_ends_it() {
    let text = "
    tick_rate = 10
    prefabs.imp = {}
    components.nest.every.100ms = 'spawn imp'
    entities.nest.components.nest = {}
    ";
    let mut limits = Limits::default();
    limits.entities = 3;
    let mut game = Game::start(plugin().limits(limits), text);
    let save = game.runtime().save().unwrap();
    game.frames(10);
    assert_logged_once("halt: ");

    game.runtime().restore(&save, Loss::Refuse).unwrap();
    game.frames(1);
    assert_eq!(game.names(), ["imp#1", "nest"]);
    game.frames(10);
    assert_eq!(logged("halt: "), 2);

    game.write("world.toml", "entities.calm = {}");
    game.wait_for_log("starts again");
    game.frames(1);
    assert_eq!(game.names(), ["calm"]);
    assert_eq!(game.runtime().frame(), 1);
}

#[test]
fn calls_are_made_and_shown_while_time_is_paused() {
    let mut game = Game::start(plugin(), "prefabs.imp = {}");
    game.ecs().resource_mut::<Time<Virtual>>().pause();
    game.loom().defer(|runtime| runtime.spawn("imp").map(drop));
    game.frames(3);
    assert_eq!(game.names(), ["imp#1"]);
    assert_eq!(game.runtime().frame(), 0);
}

#[test]
fn a_paused_world_goes_on_for_what_has_its_own_clock() {
    let text = "tick_rate = 10\nentities = { guard = {}, menu.own_clock = true }";
    let mut game = Game::start(plugin(), text);
    game.loom().defer(|runtime| runtime.pause(None));
    game.frames(5);
    game.loom().defer(|runtime| runtime.set_speed(None, 2.0));
    game.loom().defer(|runtime| runtime.resume(None));
    game.frames(1);
    let runtime = game.runtime();
    let time = |name| runtime.time_of(runtime.entity(name).unwrap()).unwrap();
    assert_eq!(["guard", "menu"].map(|it| time(it).as_millis()), [200, 600]);
}
