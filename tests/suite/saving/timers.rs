//! State timers whose durations are edited.

use super::{Live, NOTHING, live};

fn chest(timers: &str) -> Live {
    live(&format!(
        "constants.wait = {{ type = 'duration', default = '5s' }}
         entities.e.components.c = {{}}
         components.c.fields.delay = '5s'
         [components.c.states.open]
         {timers}"
    ))
}

#[test]
fn a_timer_that_has_fired_stays_fired() {
    let mut live = chest("after.'2s' = 'print(frame)'");
    assert_eq!(live.run(3), ["2"]);
    for edit in [("'2s'", "'2.5s'"), ("'2.5s'", "'1h'"), ("'1h'", "'delay'")] {
        assert_eq!(live.edit(&[edit]), NOTHING);
        assert_eq!(live.run(9), NOTHING);
    }
    live.ask("e goto c open");
    assert_eq!(live.run(9), ["35"]);
}

#[test]
fn a_timer_of_equal_duration_keeps_its_time() {
    for kind in ["after", "every"] {
        for key in ["5000ms", "5 frames", "wait", "2 * 2.5s"] {
            let mut live = chest(&format!("{kind}.\"5s\" = 'print(frame)'"));
            live.run(3);
            assert_eq!(live.edit(&[("\"5s\"", &format!("'{key}'"))]), NOTHING);
            assert_eq!(live.run(4), ["5"], "{kind} {key}");
        }
    }
    let mut live = chest("after.'delay*2' = 'print(frame)'");
    live.run(3);
    assert_eq!(live.edit(&[("delay*2", "delay * 2")]), NOTHING);
    assert_eq!(live.run(20), ["10"]);
}

#[test]
fn equal_durations_are_found_at_another_tick_rate() {
    let mut live = chest("after.\"5s\" = 'print(time)'");
    live.run(3);
    let changes = live.edit(&[("\"5s\"", "5000ms"), ("tick_rate = 1", "tick_rate = 2")]);
    assert_eq!(changes.len(), 1, "{changes:?}");
    assert_eq!(live.run(20), ["5s"]);
}

#[test]
fn each_entity_remembers_whether_its_own_has_fired() {
    let mut live = chest("after.2s = 'print(self)'\n[prefabs.late.components.c]");
    assert_eq!(live.run(2), ["e"]);
    live.ask("world spawn late");
    live.edit(&[("after.2s", "after.3s")]);
    assert_eq!(live.run(9), ["late#1"]);
}

#[test]
fn several_edited_timers_are_paired_in_order_or_else_by_nearness() {
    let timers = "after.2s = 'print(1)'\nafter.9s = 'print(2)'";
    let mut live = chest(timers);
    live.run(3);
    live.edit(&[("after.2s", "after.8s"), ("after.9s", "after.20s")]);
    assert_eq!(live.run(30), ["2"]);

    let mut live = chest(timers);
    live.run(3);
    live.edit(&[("after.2s", "after.7s = 'print(3)'\nafter.3s")]);
    assert_eq!(live.run(30), ["2", "3"]);
}
