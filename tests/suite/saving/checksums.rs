//! The checksum tells apart the same states as the hash does.

use worldloom::{Loss, Runtime};

use super::{Live, live};

const WORLD: &str = include_str!("checksums.toml");

/// Takes terminal lines separated by `;`, where `step` runs a frame.
#[track_caller]
fn after(lines: &str) -> Live {
    let mut live = live(WORLD);
    for line in lines.split(';').map(str::trim) {
        match line {
            "step" => drop(live.run(1)),
            _ => drop(live.ask(line)),
        }
    }
    live
}

/// The hash and the checksum, having checked that a save keeps them.
#[track_caller]
fn both(lines: &str) -> [u64; 2] {
    let game = after(lines).game;
    let builder = Runtime::builder(game.world(), ());
    let (restored, _) = builder
        .restore(&game.save().unwrap(), Loss::Refuse)
        .unwrap();
    assert_eq!(restored.checksum(), game.checksum(), "restored: {lines}");
    [game.state_hash().unwrap(), game.checksum().unwrap()]
}

#[track_caller]
fn assert_all_differ(pairs: &[[&str; 2]]) {
    for pair in pairs {
        let [one, other] = pair.map(both);
        assert_ne!(one[0], other[0], "the states are equal: {pair:?}");
        assert_ne!(one[1], other[1], "the checksums are equal: {pair:?}");
    }
}

#[test]
fn every_value_counts() {
    assert_all_differ(&[
        ["", "world set count 1"],
        ["", "a set flag true"],
        ["a set holder.n 1", "b set holder.n 1"],
        [
            "a set holder.n 1; b set holder.n 2",
            "a set holder.n 2; b set holder.n 1",
        ],
        ["a set x 1.0; b set x -1.0", "a set x -1.0; b set x 1.0"],
        ["", "a set x -0.0"],
        ["", "a set wait 1s"],
        ["a set text ab", "a set text ba"],
        ["a set at (1, 2, 3)", "a set at (1, 2, 4)"],
        ["", "a set mood wild"],
        ["a set who a", "a set who b"],
        ["a set act tick", "a set act tock"],
        ["a set pair pair(tag: x)", "a set pair pair(tag: y)"],
        ["a set ints [1, 2]", "a set ints [2, 1]"],
        ["a set ints [0]", "a set ints [0, 0]"],
        ["a set lists [[1], []]", "a set lists [[], [1]]"],
        ["", "a set by_mood {calm: 0}"],
        ["a set by_name {x: 1, y: 2}", "a set by_name {x: 2, y: 1}"],
        ["a note a", "a note b"],
        ["world nest 1", "world nest 2"],
    ]);
}

#[test]
fn all_about_entities_counts() {
    assert_all_differ(&[
        ["", "step"],
        ["", "loose despawn"],
        ["", "world spawn fly; fly#1 despawn"],
        [
            "world spawn fly; fly#1 despawn",
            "world spawn bee; bee#1 despawn",
        ],
        ["a hatch; fly#1 despawn", "b hatch; fly#1 despawn"],
        [
            "world spawn fly; world spawn bee",
            "world spawn bee; world spawn fly",
        ],
        ["a adopt loose", "b adopt loose"],
        ["", "a rank"],
        ["", "a draw"],
        ["a attach mark", "b attach mark"],
        ["", "world pause"],
        ["", "a pause"],
        ["a set_speed 2", "a set_speed 3"],
        ["step; step", "a pause; step; a resume; step"],
    ]);
}

#[test]
fn states_scripts_and_faults_count() {
    assert_all_differ(&[
        ["", "a goto chart in"],
        [
            "a goto chart one; a goto chart out",
            "a goto chart two; a goto chart out",
        ],
        [
            "a goto chart one; b goto chart two; a goto chart out; b goto chart out",
            "a goto chart two; b goto chart one; a goto chart out; b goto chart out",
        ],
        ["a send Stop", "a send Stop; a send Go"],
        ["a send Stop; a send Go n=1", "a send Stop; a send Go n=2"],
        ["", "a set flawed.n 0"],
        ["step", "a set m 0; step; a set m 1"],
    ]);
}

#[test]
fn subscriptions_and_their_order_count() {
    assert_all_differ(&[
        ["", "a hear"],
        ["a hear; b hear", "b hear; a hear"],
        ["a attach ear", "a attach ear; a hear"],
        ["a watch b", "a watch loose"],
        [
            "a watch loose; b watch loose",
            "b watch loose; a watch loose",
        ],
        [
            "a attach greeter; a attach other_greeter",
            "a attach other_greeter; a attach greeter",
        ],
    ]);
}

#[test]
fn what_is_pending_and_its_order_count() {
    let others = [
        "",
        "b post b 1 3s",
        "a post a 1 3s",
        "a post b 2 3s",
        "a post b 1 4s",
        "a post_stop",
        "a post_receipt",
        "a post_all",
        "a post_down",
    ];
    assert_all_differ(&others.map(|other| ["a post b 1 3s", other]));
    assert_all_differ(&[
        ["a post_all", "a post_watchers"],
        ["", "a post_all; world cancel 1"],
        ["a say x", "a say y"],
        ["a plan 1", "a plan 2"],
        ["a plan 1", "b plan 1"],
        ["a plan 1; free despawn", "free plan 1; free despawn"],
        ["a plan 1", "a plan_other"],
        ["a plan 1", "a plan_again"],
        ["a plan_print 1", "a plan_print 2"],
        ["a queue 1", "a queue 2"],
        ["a queue 1; a queue 2", "a queue 2; a queue 1"],
        ["a attach quick; step", "step; a attach quick"],
        ["a attach buff; step", "step; a attach buff"],
        [
            "a attach quick; b attach quick",
            "b attach quick; a attach quick",
        ],
        [
            "a attach quick; a attach also_quick",
            "a attach also_quick; a attach quick",
        ],
        ["a attach quick; a plan 1", "a plan 1; a attach quick"],
    ]);
}

#[test]
fn history_does_not_count() {
    for pair in [
        // Slots and rows.
        [
            "loose despawn; world spawn fly",
            "world spawn fly; loose despawn",
        ],
        [
            "a attach mark; b attach mark",
            "b attach mark; a attach mark",
        ],
        // References to what has gone.
        [
            "loose despawn",
            "a set who loose; a note loose; a watch loose; loose despawn",
        ],
        [
            "a set who loose; loose despawn; world spawn fly",
            "loose despawn; world spawn fly",
        ],
        [
            "a plan_name loose; loose despawn",
            "loose despawn; a plan_name none",
        ],
        // Addresses, room and sharing.
        ["", "a churn"],
        [
            "a name x; a name y; a name z",
            "a name z; a name y; a name x",
        ],
        ["a share", "a set lists [[1], [1]]"],
        // Serial numbers, and places that have been left.
        ["a hear; b hear", "b hear; a hear; b deafen; b hear"],
        [
            "a attach ear; a attach other_ear",
            "a attach other_ear; a attach ear",
        ],
        [
            "a attach quick",
            "a attach quick; a detach quick; a attach quick",
        ],
        // Where timers are kept.
        ["a post b 1 3s", "a post_kept"],
        [
            "a post b 1 3s; a attach quick",
            "a post b 1 3s; a attach quick; a pause; a resume",
        ],
        // Order that can never matter.
        [
            "a attach quick; a attach slow",
            "a attach slow; a attach quick",
        ],
        [
            "a attach buff; b attach quick",
            "b attach quick; a attach buff",
        ],
    ] {
        assert_eq!(both(pair[0]), both(pair[1]), "{pair:?}");
    }
}

/// It may change from one version to the next, but never with the platform.
#[test]
fn it_is_the_same_everywhere() {
    let live = after(
        "world spawn fly; a set text héllo; a set at (1.5, 2, -3); a name x; a name y; a note fly#1;
         a hear; a say words; a plan_print 1; a attach quick; b set_speed 0.5; a send Stop; step",
    );
    assert_eq!(
        format!("{:016x}", live.game.checksum().unwrap()),
        "64ddbe9feafa52d5"
    );
}
