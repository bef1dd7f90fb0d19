//! Scheduled calls, delayed telegrams and queued commands after an edit.

use super::{NOTHING, live};

const BELL: &str = r#"
messages.Ping.fields.n = { type = "int" }
entities.e.components.bell = {}
schedules = [{ entity = "e", call = "ring", args = [1], after = "2s" }]
telegrams = [{ message = "Ping", to = "e", data.n = 7, after = "3s" }]
[components.bell]
methods.ring = { params = ["times: int"], do = "print('ding {times} at {time}')" }
on.Ping = "print('ping {msg.n} at {time}')"
"#;

#[test]
fn a_pending_call_runs_the_new_text() {
    let mut live = live(BELL);
    assert_eq!(live.edit(&[("ding", "dong")]), NOTHING);
    assert_eq!(live.run(9), ["dong 1 at 2s", "ping 7 at 3s"]);
}

#[test]
fn schedules_telegrams_and_commands_do_not_run_again() {
    let mut live = live(&format!("commands = ['e ring 5']{BELL}"));
    live.run(9);
    let edits = [("ring 5", "ring 6"), ("[1]", "[2]"), ("n = 7", "n = 8")];
    assert_eq!(live.edit(&edits), NOTHING);
    assert_eq!(live.run(9), NOTHING);
}

#[test]
fn was_carries_a_message_its_field_and_a_method() {
    let mut live = live(BELL);
    let changes = live.edit(&[
        ("Ping", "Pong"),
        (
            "fields.n = {",
            "was = 'Ping'\nmessages.Pong.fields.m = { was = 'n',",
        ),
        ("data.n", "data.m"),
        ("msg.n", "msg.m"),
        ("ring", "toll"),
        ("params", "was = 'ring', params"),
    ]);
    assert_eq!(
        changes,
        [
            "changed: the message `Ping` is now called `Pong`",
            "changed: the field `n` of `Pong` is now called `m`",
            "changed: the method `ring` of `bell` is now called `toll`"
        ]
    );
    assert_eq!(live.run(9), ["ding 1 at 2s", "ping 7 at 3s"]);
}

#[test]
fn what_is_no_longer_declared_is_lost() {
    let mut live = live(BELL);
    assert_eq!(
        live.edit(&[("Ping", "Pong"), ("ring", "toll")]),
        [
            "lost: a pending call of `bell.ring`, which is no longer declared (`e`)",
            "lost: a pending `Ping`, which is no longer declared"
        ]
    );
    assert_eq!(live.run(9), NOTHING);
}

#[test]
fn pending_ints_become_floats_but_fit_no_other_type() {
    let mut live = live(BELL);
    live.edit(&[(": int", ": float"), ("\"int\"", "\"float\"")]);
    let save = live.game.save().unwrap();
    assert_eq!(live.run(9), ["ding 1.0 at 2s", "ping 7.0 at 3s"]);
    live.game.restore(&save, Default::default()).unwrap();
    assert_eq!(
        live.edit(&[("float", "int")]),
        [
            "lost: a pending call of `bell.ring`, whose arguments no longer fit (`e`)",
            "lost: a pending `Ping`, whose fields no longer fit"
        ]
    );
    assert_eq!(live.run(9), NOTHING);
}

#[test]
fn a_pending_telegram_is_clamped_and_gains_defaults() {
    let mut live = live(BELL);
    let changes = live.edit(&[
        (
            "\"int\" }",
            "\"int\", max = 5 }\nmessages.Ping.fields.more = 'yes'",
        ),
        ("n = 7", "n = 1"),
        ("{msg.n}", "{msg.n} {msg.more}"),
    ]);
    assert_eq!(
        changes,
        ["changed: the field `n` of a pending `Ping` is clamped to its new range"]
    );
    assert_eq!(live.run(9), ["ding 1 at 2s", "ping 5 yes at 3s"]);
}

#[test]
fn a_lost_entity_takes_its_calls_with_it() {
    let mut live = live(BELL);
    let changes = live.edit(&[("entities.e", "entities.f"), ("\"e\"", "\"f\"")]);
    let call = "lost: a pending call of `bell.ring`, whose owner has gone (`e`)";
    assert!(changes.iter().any(|change| change == call), "{changes:?}");
    assert_eq!(live.run(9), NOTHING);
}

#[test]
fn a_queued_command_is_read_under_the_new_files() {
    let mut live = live(BELL);
    live.game.queue_command("e ring 3").unwrap();
    live.edit(&[("ding", "dong")]);
    assert_eq!(live.run(1), ["dong 3 at 1s"]);
}

#[test]
fn a_new_tick_rate_rescales_times_rounding_up() {
    let mut live = live(&format!("globals = {{ given = '2s', moved = '0s' }}{BELL}"));
    live.ask("world set moved 1.5s");
    live.run(1);
    assert_eq!(
        live.edit(&[("tick_rate = 1", "tick_rate = 10")]),
        ["changed: the tick rate is now 10, not 1, and times are rounded up"]
    );
    assert_eq!(live.game.frame(), 10);
    assert_eq!(live.ask("world get given; world get moved"), "2s; 1.5s");
    assert_eq!(live.run(7), NOTHING);

    // 1.7s becomes 2s, so the call that was due then is due in the next frame.
    live.edit(&[("tick_rate = 10", "tick_rate = 2")]);
    assert_eq!(live.game.frame(), 4);
    assert_eq!(live.run(9), ["ding 1 at 2.5s", "ping 7 at 3s"]);
}
