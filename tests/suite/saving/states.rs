//! Active states, history and state timers after an edit.

use super::{NOTHING, live};

const DOOR: &str = r#"
messages.Go = {}
entities.e.components.door = {}
[components.door]
initial = "shut"
states.shut = { enter = "print('shut')", on.Go.to = "open" }
states.open = { exit = "print('exit')", after.3s = "print('3s at {frame}')" }
"#;

#[test]
fn was_carries_a_state_and_its_timer() {
    let mut live = live(DOOR);
    live.ask("e send Go");
    live.run(1);
    let edits = [("open", "ajar"), ("exit =", "was = 'open', exit =")];
    assert_eq!(
        live.edit(&edits),
        ["changed: the state `open` of `door` is now called `ajar`"]
    );
    assert_eq!(live.run(5), ["3s at 3"]);
}

#[test]
fn a_lost_active_state_starts_the_chart_afresh_with_no_exit() {
    let mut live = live(DOOR);
    live.ask("e send Go");
    assert_eq!(
        live.edit(&[("open", "ajar")]),
        [
            "lost: the active state `open` of `door`, which is no longer declared; it starts afresh (`e`)"
        ]
    );
    assert_eq!(live.run(5), ["shut"]);
}

#[test]
fn a_state_that_is_not_active_can_go() {
    let mut live = live(DOOR);
    assert_eq!(live.edit(&[("open", "ajar")]), NOTHING);
    assert_eq!(live.run(1), NOTHING);
}

#[test]
fn a_timer_with_another_key_is_armed_afresh() {
    let mut live = live(DOOR);
    live.ask("e send Go");
    live.run(2);
    assert_eq!(
        live.edit(&[("3s", "4s")]),
        [
            "changed: the timer `4s` of `open` is armed afresh (`e`)",
            "changed: the timer `3s` of `open` is no longer declared (`e`)"
        ]
    );
    assert_eq!(live.run(9), ["4s at 6"]);
}

#[test]
fn a_timer_keeps_its_time_beside_a_new_one_and_does_not_fire_twice() {
    let mut live = live(DOOR);
    live.ask("e send Go");
    live.run(2);
    live.edit(&[(
        "after.3s",
        "after.2s = \"print('2s at {frame}')\", after.3s",
    )]);
    assert_eq!(live.run(2), ["3s at 3", "2s at 4"]);
    assert_eq!(live.edit(&[("exit'", "left'")]), NOTHING);
    assert_eq!(live.run(9), NOTHING);
}

#[test]
fn what_the_active_states_lack_is_entered() {
    let mut live = live(DOOR);
    let inner = "states.open.states.wide.enter = \"print('wide')\"\nstates.open.exit = \"print('exit')\"\nstates.open.after.3s";
    live.ask("e send Go");
    live.run(1);
    let changes = live.edit(&[
        ("states.open = { exit = \"print('exit')\", after.3s", inner),
        ("{frame}')\" }", "{frame}')\""),
    ]);
    assert_eq!(
        changes,
        ["changed: `door` enters the new states around or inside its active ones (`e`)"]
    );
    assert_eq!(live.run(0), ["wide"]);

    let around = "states.both.type = 'parallel'
        states.both.enter = \"print('both')\"
        states.both.states.lamp.enter = \"print('lamp')\"
        ";
    live.edit(&[
        ("states.open", "states.both.states.open"),
        ("states.shut", &format!("{around}states.shut")),
    ]);
    assert_eq!(live.run(5), ["both", "lamp", "3s at 3"]);
}

#[test]
fn states_that_have_become_rivals_are_a_loss() {
    let mut live = live(
        "entities.e.components.c = {}
         components.c = { type = 'parallel', states = { a = {}, b.enter = 'print(2)' } }",
    );
    assert_eq!(
        live.edit(&[("type = 'parallel'", "initial = 'b'")]),
        ["lost: the states of `c`, which cannot be active together now; it starts afresh (`e`)"]
    );
    assert_eq!(live.run(0), ["2"]);
}

#[test]
fn history_outlasts_a_rename_but_not_a_removal() {
    let mut live = live(
        "entities.e.components.c = {}
         [components.c]
         initial = 'work'
         states.rest = {}
         states.work.initial = 'dig'
         states.work.states = { back.type = 'history', dig.enter = 'print(1)', haul = { enter = 'print(2)' } }",
    );
    live.ask("e goto c haul; e goto c rest");
    live.edit(&[("haul = {", "drag = { was = 'haul',")]);
    live.ask("e goto c back; e goto c rest");
    assert_eq!(live.run(0), ["2"]);
    assert_eq!(
        live.edit(&[("drag", "push")]),
        ["lost: what `back` of `c` remembered (`e`)"]
    );
    live.ask("e goto c back");
    assert_eq!(live.run(0), ["1"]);
}

#[test]
fn a_new_always_is_seen_in_the_next_frame() {
    let mut live = live(DOOR);
    live.run(2);
    assert_eq!(live.edit(&[("on.Go.to", "always.to")]), NOTHING);
    assert_eq!(live.run(4), ["3s at 6"]);
}
