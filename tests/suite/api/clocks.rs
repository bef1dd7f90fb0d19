//! Pausing and slow motion, from the game and from the terminal.

use std::time::Duration;

use worldloom::{Entity, Error, ErrorKind, Loss, Runtime, Telegram, Timing, WorldView};

use super::{refused, start};
use crate::support::{lines, world};

const CAMP: &str = "
tick_rate = 10
messages.Bell.host = true
functions.toll = \"print('toll')\"
components.ear.methods.ring = \"print('{self} rings at {time}')\"
components.ear.on.Bell = \"print('{self} hears at {time}')\"
entities.guard = { components.ear = {}, children.torch.components.ear = {} }
entities.snail.components.ear = {}
entities.menu = { own_clock = true, components.ear = {} }
";

fn millis(count: u64) -> Duration {
    Duration::from_millis(count)
}

fn camp() -> (Runtime, [Entity; 4]) {
    let game = start(CAMP);
    let entities = ["guard", "guard/torch", "snail", "menu"].map(|it| game.entity(it).unwrap());
    (game, entities)
}

fn run(game: &mut Runtime, frames: u32) {
    (0..frames).for_each(|_| game.step().unwrap());
}

fn reply<S>(game: &mut Runtime<S>, line: &str) -> String {
    game.command(line).unwrap().unwrap_or_default()
}

#[test]
fn advance_goes_by_real_time_whatever_the_clocks_do() {
    let (mut game, [guard, .., menu]) = camp();
    game.set_speed(None, 3.0).unwrap();
    assert_eq!(game.advance(millis(200)), Ok(2));
    game.pause(None).unwrap();
    assert_eq!(game.advance(millis(200)), Ok(2));
    assert_eq!((game.time(), game.real_time()), (millis(600), millis(400)));
    let times = [None, Some(guard), Some(menu)].map(|it| game.time_of(it).unwrap());
    assert_eq!(times, [600, 600, 400].map(millis));
}

#[test]
fn a_pause_is_a_switch_that_reaches_descendants_and_keeps_the_speed() {
    let (mut game, [guard, torch, snail, _]) = camp();
    game.set_speed(guard, 0.5).unwrap();
    game.pause(guard).unwrap();
    game.pause(guard).unwrap();
    let paused = [Some(guard), Some(torch), Some(snail), None].map(|it| game.is_paused(it));
    assert_eq!(paused, [true, true, false, false].map(Ok));
    assert_eq!(
        [guard, torch].map(|it| game.speed_of(it)),
        [0.5, 1.0].map(Ok)
    );
    run(&mut game, 5);
    game.resume(guard).unwrap();
    run(&mut game, 2);
    assert_eq!(game.time_of(torch), Ok(millis(100)));
}

#[test]
fn a_bad_speed_or_a_stale_handle_is_refused() {
    let (mut game, [guard, _, snail, _]) = camp();
    for speed in [-0.1, 1000.1, f64::NAN, f64::INFINITY] {
        let set = |game: &mut Runtime| game.set_speed(guard, speed);
        assert!(refused(&mut game, ErrorKind::OutOfRange, set).contains("from 0 to 1000"));
    }
    for (line, words) in [
        ("guard set_speed 1001", "from 0 to 1000"),
        ("world set_speed nan", "not a value of type `float`"),
        ("world set_speed", "write it as `world set_speed SPEED`"),
        ("guard pause 2s", "write it as `guard pause`"),
        ("guard resme", "did you mean `resume`?"),
    ] {
        let why = refused(&mut game, ErrorKind::Command, |game| game.command(line));
        assert!(why.contains(words), "{why}");
    }
    game.despawn(snail).unwrap();
    refused(&mut game, ErrorKind::StaleHandle, |game| game.pause(snail));
    refused(&mut game, ErrorKind::StaleHandle, |game| {
        game.time_of(snail)
    });
}

#[test]
fn what_is_pending_is_told_by_its_own_clock_and_in_the_order_that_it_happens() {
    let (mut game, [guard, _, snail, menu]) = camp();
    game.set_speed(snail, 0.25).unwrap();
    run(&mut game, 4);
    game.pause(guard).unwrap();
    for (entity, delay) in [(guard, 100), (snail, 300), (menu, 1000)] {
        let timing = Timing::after(millis(delay));
        game.schedule(entity, "ring", (), timing).unwrap();
    }
    let bell = Telegram::direct("Bell", menu).with_sender(snail);
    game.send(&bell.with_delay(millis(200))).unwrap();
    run(&mut game, 4);

    let left: Vec<Duration> = game.pending().iter().map(|it| it.remaining).collect();
    assert_eq!(left, [100, 600, 200, 100].map(millis));
    assert_eq!(
        reply(&mut game, "world schedules"),
        "3: in 0.6s, menu ear.ring()\n\
         2: in 0.2s (at rate 0.25), snail ear.ring()\n\
         1: in 0.1s (paused), guard ear.ring()"
    );
    run(&mut game, 20);
    assert_eq!(
        lines(&mut game),
        [
            "menu hears at 1.2s",
            "menu rings at 1.4s",
            "snail rings at 0.4s"
        ]
    );
}

#[test]
fn the_time_left_is_right_after_its_setter_has_gone() {
    let (mut game, [guard, torch, snail, menu]) = camp();
    game.set_speed(torch, 2.0).unwrap();
    game.pause(None).unwrap();
    run(&mut game, 3);
    game.resume(None).unwrap();
    for sender in [torch, menu] {
        let bell = Telegram::direct("Bell", snail).with_sender(sender);
        game.send(&bell.with_delay(millis(1000))).unwrap();
    }
    run(&mut game, 2);
    game.despawn(torch).unwrap();
    game.despawn(menu).unwrap();
    game.pause(guard).unwrap();
    assert_eq!(
        reply(&mut game, "world telegrams"),
        "2: in 0.8s, Bell from none to snail\n1: in 0.6s (paused), Bell from none to snail"
    );
}

#[test]
fn show_tells_of_a_clock_only_while_it_is_not_ordinary() {
    let (mut game, _) = camp();
    for line in ["guard pause", "guard resume"] {
        game.command(line).unwrap();
    }
    run(&mut game, 2);
    assert_eq!(reply(&mut game, "guard show"), "ear");
    assert_eq!(reply(&mut game, "world show"), "frame 2, at 0.2s");

    game.command("guard set_speed 0.5").unwrap();
    run(&mut game, 2);
    let torch = reply(&mut game, "guard/torch show");
    assert_eq!(torch, "clock: time 0.3s, rate 0.5\near");
    game.command("world pause").unwrap();
    run(&mut game, 1);
    let shown = ["world", "guard", "menu"].map(|it| reply(&mut game, &format!("{it} show")));
    assert_eq!(
        shown,
        [
            "frame 5, at 0.4s\nclock: real time 0.5s, rate 0.0, paused",
            "clock: time 0.3s, rate 0.0, speed 0.5\near",
            "clock: time 0.5s, rate 1.0, own_clock\near",
        ]
    );
}

#[test]
fn a_registered_command_hides_a_built_in_one() {
    let mut game = Runtime::builder(&world(CAMP), 0).start().unwrap();
    for object in ["world", "guard"] {
        let count = |count: &mut i64| *count += 1;
        game.register_command(object, "pause", count).unwrap();
        game.command(format!("{object} pause")).unwrap();
        assert_eq!(reply(&mut game, &format!("{object} paused")), "false");
    }
    assert_eq!(*game.host(), 2);
    assert_eq!(game.complete("guard pau").words, ["pause", "paused"]);
    assert_eq!(game.complete("world set_").words, ["set_speed"]);
}

#[test]
fn a_host_function_reads_the_clocks() {
    fn describe(_: &mut (), world: &WorldView, entity: Entity) -> Result<String, Error> {
        let times = (world.time_of(entity)?, world.time(), world.real_time());
        let (speed, is_paused) = (world.speed_of(entity)?, world.is_paused(entity)?);
        Ok(format!("{times:?} {speed} {is_paused}"))
    }
    let declared =
        "functions.describe = { host = true, params = ['e: entity'], returns = 'string' }";
    let builder = Runtime::builder(&world(&format!("{CAMP}{declared}")), ());
    let mut game = builder.bind("describe", describe).start().unwrap();
    game.command("world set_speed 2").unwrap();
    game.command("snail set_speed 0.25").unwrap();
    run(&mut game, 2);
    let described = reply(&mut game, "world describe snail");
    assert_eq!(described, "(100ms, 400ms, 200ms) 0.25 false");
}

#[test]
fn the_game_and_the_terminal_change_a_clock_alike() {
    let ((mut called, [guard, ..]), (mut typed, _)) = (camp(), camp());
    called.set_speed(guard, 0.1).unwrap();
    called.pause(None).unwrap();
    typed.command("guard set_speed 0.1").unwrap();
    typed.command("world pause").unwrap();
    run(&mut called, 1);
    run(&mut typed, 1);
    assert_eq!(called.state_hash(), typed.state_hash());

    let (mut restored, [guard, ..]) = camp();
    let save = called.save().unwrap();
    restored.restore(&save, Loss::Refuse).unwrap();
    assert_eq!(restored.speed_of(guard), Ok(0.1));
    assert_eq!(restored.is_paused(None), Ok(true));
}
