//! Stepping, advancing, and the events that come of it.

use std::time::Duration;

use worldloom::{Event, Runtime, TraceKind};

use super::start;
use crate::support::{lines, world};

#[test]
fn a_step_runs_one_frame_and_its_events_are_read_once() {
    let mut game = start(
        "tick_rate = 4\nfunctions.f = 'print(frame)'
        schedules = [{ call = 'f', after = '0.5s' }]",
    );
    game.step().unwrap();
    assert!(!game.is_at_rest());
    game.step().unwrap();
    assert_eq!((game.frame(), game.time()), (2, Duration::from_millis(500)));
    assert_eq!(lines(&mut game), ["2"]);
    assert!(lines(&mut game).is_empty());
    assert!(game.is_at_rest());
}

#[test]
fn advance_does_not_drift_in_an_hour() {
    for rate in [7, 60] {
        let mut game = start(&format!("tick_rate = {rate}"));
        let (mut given, mut frames) = (Duration::ZERO, 0);
        for nanos in [16_666_667, 1, 33_333_333, 6_944_444, 199_999_999]
            .iter()
            .cycle()
        {
            let slice = Duration::from_nanos(*nanos).min(Duration::from_secs(3600) - given);
            if slice.is_zero() {
                break;
            }
            given += slice;
            frames += game.advance(slice).unwrap();
            assert_eq!(u128::from(frames), given.as_nanos() * rate / 1_000_000_000);
        }
        assert_eq!((game.time(), game.frame_fraction()), (given, 0.0));
    }
}

#[test]
fn a_stall_is_not_caught_up() {
    let mut game = start("tick_rate = 100");
    assert_eq!(game.advance(Duration::from_millis(60_005)), Ok(25));
    assert_eq!(game.frame_fraction(), 0.5);
    assert_eq!(game.advance(Duration::ZERO), Ok(0));
    assert_eq!(game.advance(Duration::MAX), Ok(25));
    for (most, frames) in [(0, 1), (15, 2), (1000, 100)] {
        let builder = Runtime::builder(game.world(), ()).max_catch_up(Duration::from_millis(most));
        assert_eq!(
            builder.start().unwrap().advance(Duration::from_secs(9)),
            Ok(frames)
        );
    }
}

#[test]
fn the_trace_can_be_switched() {
    let world =
        world("messages.M = {}\nentities.e = {}\ntelegrams = [{ message = 'M', to = 'e' }]");
    let mut game = Runtime::builder(&world, ()).trace(true).start().unwrap();
    let Some(Event::Trace(trace)) = game.events().last() else {
        panic!("nothing was traced");
    };
    assert_eq!(
        (trace.kind, trace.entity.as_deref()),
        (TraceKind::Delivery, Some("e"))
    );
    game.set_trace(false);
    game.command("e send M").unwrap();
    assert_eq!(game.events().count(), 0);
}

#[test]
fn an_always_guard_reports_its_fault_once_for_each_entry() {
    let mut game = start(
        "entities.e.components.c = {}
        [components.c]
        initial = 'a'
        states.a.always = { if = '1 // (frame - frame) > 0', to = 'b' }
        states.a.after.'3 frames' = { to = 'a' }
        states.b = {}",
    );
    (0..7).for_each(|_| game.step().unwrap());
    let frame_of = |event| match event {
        Event::Fault(fault) => fault.frame,
        other => panic!("{other:?}"),
    };
    assert_eq!(game.events().map(frame_of).collect::<Vec<_>>(), [0, 3, 6]);
}
