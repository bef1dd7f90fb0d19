//! Calling, scheduling and cancelling.

use std::time::Duration;

use worldloom::ErrorKind::{Fault, MissingComponent, OutOfRange, UnknownName, WrongType};
use worldloom::{Route, Task, Timing};

use super::{refused, start};
use crate::support::lines;

const WORLD: &str = "tick_rate = 1
functions.divide = { params = ['a: int', 'b: int'], returns = 'int', do = 'return a // b' }
functions.say = { params = ['x: float'], do = 'print(\"{x} at {frame}\")' }
messages.Ping.fields.n = 0
entities.a.components = { health = {}, armour = {} }
entities.rock = {}
[components.armour]
methods.mend = 'print(1)'
[components.health]
fields.hp = 10
on.Ping = 'print(msg.n)'
methods.mend = 'print(2)'
methods.heal = { params = ['by: int'], returns = 'int', do = 'hp += by; return hp' }
methods.ping = 'for n in 1..4 { send Ping(n: n) to self after 2s }'
methods.left = { params = ['t: timer'], returns = 'duration', do = 'return remaining(t)' }
";

const SECOND: Duration = Duration::from_secs(1);

#[test]
fn methods_and_functions_are_called_by_name_or_handle() {
    let mut game = start(WORLD);
    let (a, heal) = (
        game.entity("a").unwrap(),
        game.function("health.heal").unwrap(),
    );
    assert_eq!(game.call(a, "heal", (1,)), Ok(11));
    assert_eq!(game.call(a, heal, (1,)), Ok(()));
    assert_eq!(game.call(a, "health.heal", [1]), Ok(13));
    assert_eq!(game.call(None, "divide", (7, 2)), Ok(3));
    assert_eq!(game.call(a, "armour.mend", ()), Ok(()));
    assert_eq!(lines(&mut game), ["1"]);
}

#[test]
fn a_wrong_call_does_not_run() {
    let game = &mut start(WORLD);
    let (a, rock) = (game.entity("a").unwrap(), game.entity("rock").unwrap());
    refused(game, UnknownName, |game| game.function("health.hael"));
    refused(game, UnknownName, |game| game.call::<()>(a, "hael", ()));
    let why = refused(game, UnknownName, |game| game.call::<()>(a, "mend", ()));
    assert!(
        why.contains("armour.mend") && why.contains("health.mend"),
        "{why}"
    );
    refused(game, MissingComponent, |game| {
        game.call::<()>(rock, "health.mend", ())
    });
    refused(game, WrongType, |game| {
        game.call::<()>(None, "health.mend", ())
    });
    refused(game, WrongType, |game| {
        game.call::<()>(a, game.function("say")?, (1,))
    });
    refused(game, WrongType, |game| game.call::<()>(a, "heal", ()));
    refused(game, WrongType, |game| game.call::<()>(a, "heal", 1));
    refused(game, WrongType, |game| game.call::<()>(a, "heal", ("1",)));
    refused(game, OutOfRange, |game| {
        game.call::<()>(None, "say", (f64::NAN,))
    });
    for timing in [Timing::every(Duration::ZERO), Timing::after(Duration::MAX)] {
        refused(game, OutOfRange, |game| {
            game.schedule(None, "say", (1,), timing)
        });
    }
}

#[test]
fn a_fault_is_the_calls_error() {
    let mut game = start(WORLD);
    let error = game.call::<i64>(None, "divide", (1, 0)).unwrap_err();
    assert_eq!((error.kind(), error.location().unwrap().line()), (Fault, 2));
    assert_eq!(game.call(None, "divide", (4, 2)), Ok(2));
}

#[test]
fn scheduled_calls_run_on_time() {
    let mut game = start(WORLD);
    game.schedule(None, "say", (1,), Timing::after(Duration::ZERO))
        .unwrap();
    let repeat = game
        .schedule(None, "say", (2,), Timing::every(2 * SECOND))
        .unwrap();
    game.schedule(
        None,
        "say",
        (3,),
        Timing::after(3 * SECOND).then_every(SECOND),
    )
    .unwrap();
    (0..4).for_each(|_| game.step().unwrap());
    assert_eq!(
        lines(&mut game),
        ["1.0 at 1", "2.0 at 2", "3.0 at 3", "2.0 at 4", "3.0 at 4"]
    );
    assert_eq!(
        (game.cancel(repeat), game.cancel(repeat)),
        (Ok(true), Ok(false))
    );
    (0..2).for_each(|_| game.step().unwrap());
    assert_eq!(lines(&mut game), ["3.0 at 5", "3.0 at 6"]);
}

#[test]
fn an_entitys_calls_are_listed_and_cancelled() {
    let mut game = start(WORLD);
    let a = game.entity("a").unwrap();
    let kept = game
        .schedule(None, "say", (1,), Timing::after(5 * SECOND))
        .unwrap();
    let timer = game
        .schedule(a, "heal", (1,), Timing::every(3 * SECOND))
        .unwrap();
    game.step().unwrap();
    let first = game.pending().remove(0);
    assert_eq!((first.timer, first.remaining), (timer, 2 * SECOND));
    let Task::Call {
        function,
        entity,
        every,
        ..
    } = first.task
    else {
        panic!("{first:?}");
    };
    assert_eq!(
        (function.as_str(), entity, every),
        ("health.heal", Some(a), Some(3 * SECOND))
    );
    game.cancel_all(a).unwrap();
    assert!(
        game.pending()
            .iter()
            .map(|pending| pending.timer)
            .eq([kept])
    );
}

#[test]
fn telegrams_that_actions_delayed_are_listed_and_cancelled() {
    let mut game = start(WORLD);
    let a = game.entity("a").unwrap();
    for _ in 0..2 {
        game.call::<()>(a, "ping", ()).unwrap();
        let pending = game.pending();
        let Task::Telegram(second) = &pending[1].task else {
            panic!("{pending:?}");
        };
        assert_eq!(
            (second.route(), second.sender()),
            (Route::Direct(Some(a)), Some(a))
        );
        assert_eq!(second.fields(), Ok(serde_json::json!({ "n": 2 })));
        assert_eq!(game.call(a, "left", (pending[0].timer,)), Ok(2 * SECOND));
        assert_eq!(game.cancel(pending[1].timer), Ok(true));
        assert_eq!(game.pending().len(), 2);
        (0..2).for_each(|_| game.step().unwrap());
        assert_eq!(lines(&mut game), ["1", "3"]);
    }
}
