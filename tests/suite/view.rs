//! What `worldloom view` records. `.ci/pictures` tries the page itself in a browser.

use std::path::Path;

use serde_json::{Value, json};

use crate::support::{Finished, worldloom};

mod causes;

/// Runs `view` on a world, and gives the page and the recording in it.
fn view(world: &str) -> (Finished, String, Value) {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("w.toml"), world).unwrap();
    view_in(folder.path(), &[])
}

/// The same for a folder's `w.toml`.
fn view_in(folder: &Path, flags: &[&str]) -> (Finished, String, Value) {
    let args = [&["view", "w.toml", "-o", "run.html"], flags].concat();
    let finished = worldloom(folder, &args);
    let page = std::fs::read_to_string(folder.join("run.html"));
    let page = page.unwrap_or_else(|_| panic!("{finished:?}"));
    let (_, data) = page.split_once(r#"type="application/json">"#).unwrap();
    let recording = serde_json::from_str(data.split_once("</script>").unwrap().0).unwrap();
    (finished, page, recording)
}

/// The kinds of the last transition and of its causes.
fn story(recording: &Value) -> Vec<&str> {
    let events = recording["events"].as_array().unwrap();
    let last = events.iter().rfind(|event| event["kind"] == "transition");
    let chain = std::iter::successors(last, |event| {
        let cause = event.get("cause")?;
        events.iter().find(|other| other["id"] == *cause)
    });
    chain.map(|event| event["kind"].as_str().unwrap()).collect()
}

const DOOR: &str = r#"
messages = { Knock = {}, Other = {} }
entities.door.components.door = {}
[components.door]
initial = "shut"
states = { shut.on.Knock.to = "open", open = {} }
on.Other = "print('not this one')"
methods.knock = "send Other to self; send Knock to self"
methods.force = "goto open; send Other to self"
"#;

#[test]
fn a_cause_is_kept_through_a_schedule_and_a_mailbox() {
    let (_, _, recording) = view(&format!("{DOOR}on_attach = 'schedule knock() after 1s'"));
    assert_eq!(
        story(&recording),
        ["transition", "delivery", "send", "call", "schedule"]
    );
    assert_eq!(recording["last_frame"], 60);
    let pending = &recording["pending"][0];
    assert_eq!(
        [&pending["set"], &pending["over"], &pending["text"]],
        [&json!(0), &json!(60), &json!("call door.knock()")]
    );
}

#[test]
fn a_goto_comes_from_what_asked_for_it() {
    let (_, _, recording) = view(&format!("commands = ['door force']{DOOR}"));
    assert_eq!(story(&recording), ["transition", "call", "command"]);
}

#[test]
fn a_cause_is_kept_through_a_script_and_its_waits() {
    let (_, _, recording) = view(
        r#"
messages.Knock = {}
entities.e.components.c = {}
[components.c]
initial = "a"
states.a = { script = "wait 1s; send Knock to self after 1s; wait for Knock", done.to = "b" }
states.b = {}
"#,
    );
    let chain = "transition script script delivery send script timer script script transition";
    assert_eq!(story(&recording).join(" "), chain);
}

#[test]
fn a_done_comes_from_its_own_script() {
    let (_, _, recording) = view(
        r#"
entities.e.components.c = {}
[components.c]
type = "parallel"
states.left = { initial = "a", states = { a = { script = "", done.to = "b" }, b = {} } }
states.right.script = ""
"#,
    );
    let events = recording["events"].as_array().unwrap();
    let ending = events.iter().find(|it| it["text"] == "c.a: ends").unwrap();
    assert_eq!(events.last().unwrap()["text"], "c: a -> b");
    assert_eq!(events.last().unwrap()["cause"], ending["id"]);
}

#[test]
fn the_end_of_a_component_comes_from_its_lasts() {
    let (_, _, recording) = view("entities.e.components.c = {}\ncomponents.c.lasts = '1s'");
    let events = recording["events"].as_array().unwrap();
    let kinds: Vec<&Value> = events.iter().map(|event| &event["kind"]).collect();
    assert_eq!(kinds, ["clock", "timer", "detach"]);
    assert_eq!(events[1]["cause"], events[0]["id"]);
    assert_eq!(events[2]["cause"], events[1]["id"]);
    assert_eq!(recording["pending"][0]["cause"], events[0]["id"]);
}

#[test]
fn a_countdown_follows_its_clock_and_then_the_heir() {
    let (_, _, recording) = view(
        r#"
tick_rate = 1
entities.parent.components.boss = {}
entities.parent.children.child.components.slow = {}
components.slow = { scales_time.self = 0.5, on_attach = "schedule print('x') after 4s" }
[components.boss]
script = "wait 2s; pause(@'parent/child'); wait 2s; despawn @'parent/child'"
"#,
    );
    let all = recording["pending"].as_array().unwrap();
    let call = all.iter().find(|it| it["text"] == "call print(x)").unwrap();
    let countdown = json!([
        [0, { "left": 4_000_000, "rate": 500_000 }],
        [2, { "left": 3_000_000, "rate": 0 }],
        [4, { "left": 3_000_000, "rate": 1_000_000 }],
    ]);
    assert_eq!((&call["countdown"], &call["over"]), (&countdown, &json!(7)));
    assert_eq!(recording["clock"].as_array().unwrap().len(), 1);
}

#[test]
fn listing_modifiers_does_not_keep_a_world_from_resting() {
    let (_, _, recording) = view(
        r#"
globals.go = false
entities.e.components.c = {}
[components.c]
fields.n = 1
modifies.c.n.add = 2
script = "wait until world.go"
"#,
    );
    let field = &recording["entities"][0]["parts"][0]["fields"][0];
    assert_eq!(field["workings"], json!([[0, ["base 1", "add 2 from c"]]]));
    assert!(recording["last_frame"].as_u64().unwrap() < 3);
}

#[test]
fn a_halt_is_recorded_and_the_page_still_written() {
    let (finished, _, recording) =
        view("components.c.after.1s = 'for i in 0..100000000 {}'\nentities.e.components.c = {}");
    assert_eq!(finished.status, 1);
    assert!(
        finished.stderr.contains("halted in frame 60"),
        "{finished:?}"
    );
    assert_eq!(recording["events"][1]["kind"], "halt");
}

#[test]
fn a_record_is_followed_as_it_prints_and_a_removed_key_goes() {
    let (_, _, recording) = view(
        r#"
tables.item = { fields.price = 1, rows.coin = {} }
records.slot.fields = { item.type = "item", n = 0 }
entities = { a.components.bag = {}, b = {} }
[components.bag]
fields = { slot.type = "slot", grudges.type = "map<entity, int>" }
on_attach = "grudges[@b] = 1"
after.1s = "slot.item = 'coin'; slot.n += 1; despawn @b"
"#,
    );
    let fields = &recording["entities"][0]["parts"][0]["fields"];
    let slots = json!([
        [0, "slot(item: none, n: 0)"],
        [60, "slot(item: coin, n: 1)"]
    ]);
    assert_eq!(fields[0]["values"], slots);
    assert_eq!(fields[1]["values"], json!([[0, "{b: 1}"], [60, "{}"]]));
}

#[test]
fn text_cannot_end_the_recording() {
    let text = "</script><!-- {{script}}";
    let (_, page, recording) = view(&format!("world = '{text}'"));
    assert_eq!(recording["world"], text);
    assert_eq!(page.matches("</script>").count(), 2);
}

#[test]
fn a_page_never_replaces_a_world() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("w.toml"), DOOR).unwrap();
    for target in ["w.toml", "missing/run.html"] {
        assert_eq!(
            worldloom(folder.path(), &["view", "w.toml", "-o", target]).status,
            2
        );
    }
    assert_eq!(
        std::fs::read_to_string(folder.path().join("w.toml")).unwrap(),
        DOOR
    );
}

#[cfg(unix)]
#[test]
fn neither_a_page_nor_a_report_replaces_a_world_through_a_link() {
    let folder = tempfile::tempdir().unwrap();
    let world = folder.path().join("w.toml");
    std::fs::write(&world, DOOR).unwrap();
    std::os::unix::fs::symlink(&world, folder.path().join("out")).unwrap();
    for (command, flag) in [("view", "-o"), ("test", "--junit")] {
        assert_eq!(
            worldloom(folder.path(), &[command, "w.toml", flag, "out"]).status,
            2
        );
    }
    assert_eq!(std::fs::read_to_string(world).unwrap(), DOOR);
}

#[test]
fn a_run_goes_on_from_a_save() {
    let folder = tempfile::tempdir().unwrap();
    let text = format!("tick_rate = 10{DOOR}on_attach = 'schedule knock() after 2s'");
    std::fs::write(folder.path().join("w.toml"), text).unwrap();
    let saving = ["run", "w.toml", "--for", "1s", "--save", "a.save"];
    assert_eq!(worldloom(folder.path(), &saving).status, 0);
    let (_, _, recording) = view_in(folder.path(), &["--restore", "a.save", "--for", "3s"]);
    assert_eq!(recording["first_frame"], 10);
    assert_eq!(recording["last_frame"], 40);
    assert_eq!(recording["entities"][0]["born"], 10);
    assert_eq!(
        story(&recording),
        ["transition", "delivery", "send", "call"]
    );
    assert_eq!(recording["events"][0].get("cause"), None);

    std::fs::write(folder.path().join("a.save"), "nothing").unwrap();
    let args = ["view", "w.toml", "-o", "b.html", "--restore", "a.save"];
    assert_eq!(worldloom(folder.path(), &args).status, 1);
    assert!(!folder.path().join("b.html").exists());
}
