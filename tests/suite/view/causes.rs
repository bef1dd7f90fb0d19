//! Who wrote each field, and the chains that lead back from an event.

use std::fmt::Write;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

use super::{view, view_in};
use crate::support::worldloom;

/// The events, and then the writes in the same form.
fn happenings(recording: &Value) -> Vec<Value> {
    let name = |at: &Value| &recording["names"][at.as_u64().unwrap() as usize];
    let writes = recording["writes"].as_array().unwrap().iter().map(|it| {
        let field = name(&it[4]).as_str().unwrap();
        json!({
            "kind": if it[7] == 2 { "follows" } else { "write" },
            "id": it[0], "cause": it[1], "frame": it[2], "place": it[6],
            "entity": name(&it[3]), "writer": name(&it[5]),
            "text": format!("{field} = {}", it[8].as_str().unwrap()),
        })
    });
    let events = recording["events"].as_array().unwrap();
    events.iter().cloned().chain(writes).collect()
}

/// The last happening whose text starts like this, and its causes.
fn chain(recording: &Value, text: &str) -> Vec<Value> {
    let all = happenings(recording);
    let first = (all.iter()).rfind(|it| it["text"].as_str().unwrap().starts_with(text));
    let links = std::iter::successors(first, |link| {
        let cause = link["cause"].as_u64()?;
        all.iter().find(|other| other["id"] == cause)
    });
    links.cloned().collect()
}

/// The kind of each link, and where the last began.
fn kinds(chain: &[Value]) -> String {
    let kinds = chain.iter().map(|link| link["kind"].as_str().unwrap());
    let beginning = chain.last().unwrap()["cause"].as_str().unwrap_or("unknown");
    kinds.chain([beginning]).collect::<Vec<_>>().join(" ")
}

fn quoted<'a>(recording: &'a Value, place: &Value) -> &'a Value {
    &recording["places"][place.as_u64().unwrap() as usize]["text"][1]
}

/// One way for code to make other code run: the action, the declarations that go on to `NEXT`, and
/// the links that lead back. `%` is the hop's number. Its entity is `e%`, which has `c%`.
const HOPS: [(&str, &str, &str); 15] = [
    ("send Go to @e%", "components.c%.on.Go = NEXT", "delivery send"),
    ("send Go to @e% after 200ms", "components.c%.on.Go = NEXT", "delivery send"),
    ("@e%.c%.go()", "components.c%.methods.go = NEXT", "call"),
    ("schedule @e%.c%.go() after 200ms", "components.c%.methods.go = NEXT", "call schedule"),
    (
        "@e%.c%.n = 1; @e%.c%.n = 1",
        "components.c%.states.a.always = { if = 'n > 0', to = 'b' }\ncomponents.c%.states.b.enter = NEXT",
        "transition condition write",
    ),
    (
        "@e%.c%.n = 1",
        "components.c%.fields.twice = { type = 'int', formula = 'n * 2' }
        components.c%.states.a.always = { if = 'twice > 0', to = 'b' }\ncomponents.c%.states.b.enter = NEXT",
        "transition condition follows write",
    ),
    (
        "world.g% = true",
        "globals.g% = false\ncomponents.c%.methods.go = NEXT\ncomponents.c%.states.a.script = 'wait until world.g%; go()'",
        "script condition write",
    ),
    ("command('e% goto c% b')", "components.c%.states.b.enter = NEXT", "transition command"),
    (
        "command('e% set c%.n 1')",
        "components.c%.states.a.always = { if = 'n > 0', to = 'b' }\ncomponents.c%.states.b.enter = NEXT",
        "transition condition write command",
    ),
    ("attach x% to @e%", "components.x%.after.200ms = NEXT", "timer attach"),
    (
        "attach x% to @e%",
        "components.x% = {}\ncomponents.c%.states.b.enter = NEXT
        components.c%.states.a.always = { if = 'self has x%', to = 'b' }",
        "transition condition attach",
    ),
    // It waits in the mailbox, behind the noise.
    ("attach x%", "components.x%.after.200ms = NEXT", "timer attach"),
    (
        "spawn p%",
        "prefabs.p%.components.x% = {}\ncomponents.x%.after.200ms = NEXT",
        "timer spawn",
    ),
    (
        "despawn @e%",
        "components.c%.on_destroy = 'send Go to @f% after 100ms'
        entities.f%.components.x% = {}\ncomponents.x%.on.Go = NEXT",
        "delivery send despawn",
    ),
    (
        "send Go to @e%",
        "components.c%.states.a.on.Go.to = 'end'\ncomponents.c%.states.end.type = 'final'
        components.c%.done = NEXT",
        "transition delivery send",
    ),
];

/// A world in which one thing leads to the next among unrelated telegrams and writes, up to a
/// fault. Then the kinds of the links behind that.
fn relay(hops: &[(usize, bool)]) -> (String, String) {
    let mut text = "tick_rate = 10
        globals.zero = 0
        messages = { Go = {}, Noise = {} }
        entities.first.components.first = {}
        components.first.every.100ms = 'broadcast Noise'\n"
        .to_owned();
    let (mut next, mut links) = ("world.zero = 1 // world.zero".to_owned(), vec!["fault"]);
    for (number, &(hop, is_restless)) in hops.iter().enumerate() {
        let (action, declarations, kinds) = HOPS[hop];
        let key = if is_restless { "update" } else { "on_attach" };
        let own = format!(
            "entities.e%.components.c% = {{}}
            components.c%.fields.n = 0
            components.c%.fields.age = 0
            components.c%.listens = 'Noise'
            components.c%.on.Noise = 'age += 1'
            components.c%.{key} = 'age += 1'
            components.c%.initial = 'a'
            components.c%.states.a.exit = 'age += 1'
            {declarations}"
        );
        let numbered = |text: &str| text.replace('%', &number.to_string());
        let own = numbered(&own).replace("NEXT", &format!("{next:?}"));
        writeln!(text, "{own}").unwrap();
        next = format!(
            "send Noise to self; {}; send Noise to self",
            numbered(action)
        );
        links.push(kinds);
    }
    writeln!(text, "components.first.after.200ms = {next:?}").unwrap();
    (text, format!("{} timer start", links.join(" ")))
}

fn assert_whole(hops: &[(usize, bool)]) {
    let (text, expected) = relay(hops);
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("w.toml"), &text).unwrap();
    let (_, _, recording) = view_in(folder.path(), &["--for", "5s"]);
    let found = chain(&recording, "division by zero");
    assert_eq!(kinds(&found), expected, "{text}");
    let is_noise = |link: &Value| link["text"].as_str().unwrap().contains("Noise");
    assert!(!found.iter().any(is_noise), "{found:?}");
}

#[test]
fn a_chain_runs_through_every_kind_of_link() {
    assert_whole(&Vec::from_iter((0..HOPS.len()).map(|hop| (hop, false))));
}

proptest! {
    #![proptest_config(Config { cases: 40, max_shrink_iters: 30, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_chain_never_skips_or_stops_early(hops in prop::collection::vec((0..HOPS.len(), any::<bool>()), 1..8)) {
        assert_whole(&hops);
    }
}

const THEFT: &str = r#"
tick_rate = 10
messages = { Ping = {}, Other = {} }
entities = { guard.components.guard = {}, thief.components.thief = {} }
[components.thief]
after.1s = "@guard.guard.hp = 0; send Ping to @guard; send Other to @guard"
[components.guard]
fields = { hp = 10, age = 0 }
on.Ping = "print('purr')"
update = "age += 1"
initial = "fine"
states.dead = {}
"#;

fn theft(guard: &str) -> Value {
    view(&format!(
        "{THEFT}states.fine.always = {{ if = '{guard}', to = 'dead' }}"
    ))
    .2
}

#[test]
fn an_always_leads_to_the_write_and_not_to_the_telegram_that_woke_it() {
    let recording = theft("hp <= 0");
    let found = chain(&recording, "guard: fine -> dead");
    assert_eq!(kinds(&found), "transition condition write timer start");
    assert_eq!(found[1]["condition"]["partial"], false);
    assert_eq!(found[2]["text"], "guard.hp = 0");
    assert_eq!(found[2]["writer"], "thief");
    assert_eq!(
        quoted(&recording, &found[2]["place"]),
        "@guard.guard.hp = 0"
    );
}

#[test]
fn only_what_changed_since_a_guard_was_last_false_is_blamed() {
    let found = chain(&theft("hp <= 0 and age > 20"), "guard: fine -> dead");
    assert_eq!(kinds(&found), "transition condition write update");
    assert_eq!(found[2]["text"], "guard.age = 21");

    let found = chain(&theft("hp <= 0 and time > 2s"), "guard: fine -> dead");
    assert_eq!(kinds(&found), "transition condition unknown");
    assert_eq!(
        found[1]["condition"],
        json!({ "causes": [], "partial": true })
    );
}

#[test]
fn a_condition_with_two_causes_names_both() {
    let (_, _, recording) = view(
        "entities.e.components.c = {}
        [components.c]
        fields = { x = 0, y = 0 }
        after.1s = 'x = 1; y = 1'
        initial = 'a'
        states = { a.always = { if = 'x + y > 1', to = 'b' }, b = {} }",
    );
    let found = chain(&recording, "c: a -> b");
    let writes = &recording["writes"];
    assert_eq!(found.len(), 2);
    assert_eq!(
        found[1]["condition"]["causes"],
        json!([writes[0][0], writes[1][0]])
    );
}

#[test]
fn a_delivery_has_the_handlers_that_it_took() {
    let recording = theft("false");
    let handlers = |text| chain(&recording, text)[0]["delivery"]["handlers"].clone();
    let place = handlers("Ping from")[0].as_u64().unwrap() as usize;
    let name = recording["places"][place]["name"].as_str().unwrap();
    assert!(name.starts_with("w.toml:9:"), "{name}");
    assert_eq!(handlers("Other from"), json!([]));
}

#[test]
fn a_halted_frame_has_its_own_state_and_takes_the_steps_of_a_run() {
    let folder = tempfile::tempdir().unwrap();
    let text = "tick_rate = 10
        entities.e.components.c = {}
        [components.c]
        fields = { n = 0, twice = { type = 'int', formula = 'n * 2' } }
        initial = 'a'
        states.a.after.1s = { to = 'b' }
        states.b.always = { if = 'twice < 0', to = 'a' }
        states.b.update = '''for i in 0..100000000 {
            n += 1
            for j in 0..500 {}
            print(n)
        }'''";
    std::fs::write(folder.path().join("w.toml"), text).unwrap();
    let (_, _, recording) = view_in(folder.path(), &[]);
    let run = worldloom(folder.path(), &["run", "w.toml"]);
    let events = recording["events"].as_array().unwrap();
    let prints = events.iter().filter(|it| it["kind"] == "print").count();
    assert_eq!(prints, run.stdout.lines().count());
    let part = &recording["entities"][0]["parts"][0];
    assert_eq!(part["states"][1][0], 10);
    let last = (prints + 1).to_string();
    assert_eq!(part["fields"][0]["values"][1], json!([10, last]));
    // The rounds of the loop are one write, and one change to what follows from it.
    let writes = recording["writes"].as_array().unwrap();
    assert_eq!(writes.iter().filter(|it| it[2] == 10).count(), 2);
    assert_eq!(events.last().unwrap()["cause"], "update");
}
